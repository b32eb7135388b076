"""hydrofuzzy-cli: the command line, for scheduled runs and repeatable checks."""

import argparse
import io
import json
import math
import sys
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydrofuzzy import __version__
from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.options import Ambiguous, DateOrder, DecimalMark, ReadOptions
from hydrofuzzy.readers.table import read_table
from hydrofuzzy.series.series import Series


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A Windows task that logs to a file has an encoding that lacks − and ³.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("hydrofuzzy-cli", description="HydroFuzzy without its window.")
    parser.add_argument("--version", action="version", version=f"HydroFuzzy {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    inspect = commands.add_parser("inspect", help="say what was read from a data file")
    inspect.add_argument("file", type=Path)
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.add_argument("--date-order", choices=typing.get_args(DateOrder))
    inspect.add_argument("--decimal", choices=typing.get_args(DecimalMark))
    inspect.add_argument("--sheet", help="the sheet of a workbook")
    inspect.add_argument("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    inspect.set_defaults(command=_inspect)

    run = commands.add_parser("run", help="run a study file and write its results")
    run.add_argument("study", type=Path)
    run.add_argument("--out", type=Path, required=True, metavar="DIR")
    run.add_argument("--threads", type=int, choices=range(1, 65), metavar="N")
    run.set_defaults(command=_run)
    return parser


def _inspect(options: argparse.Namespace) -> None:
    choices = ReadOptions(options.date_order, options.decimal, options.sheet, options.encoding)
    try:
        reading = read_table(options.file, choices)
    except Ambiguous as question:
        flag = question.option.replace("_", "-")
        answers = " or ".join(f"--{flag} {choice}" for choice in question.choices)
        raise Refusal(f"{question} Add {answers}.") from None
    described = [_describe(series) for series in reading.series]
    if options.json:
        print(json.dumps({"series": described, "notes": reading.source.notes}, indent=2))
        return
    for item in described:
        print(f"{item['name']}: {item['quantity']}, {item['unit'] or 'unit unknown'}")
        print("  {count} values from {first} to {last}, step {step}, {gaps} gaps".format(**item))
        for reason, count in item["missing"].items():
            print(f"  {count} missing: {reason}")
    for note in reading.source.notes:
        print(note)


def _describe(series: Series) -> dict[str, Any]:
    return {
        "name": series.name,
        "quantity": series.quantity.value,
        "unit": series.unit or None,
        "count": series.count,
        "sum": math.fsum(series.values[series.valid]),
        "first": str(series.times[0]),
        "last": str(series.times[-1]),
        "step": series.step.describe(),
        "gaps": len(series.gaps()[0]),
        "missing": series.missing,
    }


def _run(options: argparse.Namespace) -> None:
    # Imported here so that `inspect` does not wait for the models to load.
    from hydrofuzzy.project.batch import run_study_file

    for line in run_study_file(options.study, options.out, options.threads):
        print(line)


if __name__ == "__main__":
    sys.exit(main())
