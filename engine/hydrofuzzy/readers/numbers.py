"""Columns of cells → numbers, with one decimal mark each and a reason for what is missing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Floats
from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.options import Ambiguous, DecimalMark

Cell = str | float
"""Only a workbook has cells that are numbers already."""


def _number(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}({group}\d\d\d?)*{group}\d{{3}}"
    return re.compile(rf"[-+]?(({grouped}|\d+)({point}\d*)?|{point}\d+)([eE][-+]?\d+)?", re.ASCII)


_THOUSANDS: dict[DecimalMark, str] = {"point": "[, '’]", "comma": "[. '’]"}
_NUMBER = {
    mark: _number(r"\." if mark == "point" else ",", group) for mark, group in _THOUSANDS.items()
}
_NINES = re.compile(r"-9{2,}\.(0|9+)|9{4,}\.(0|9+)|999\.9+")


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats
    missing: dict[str, int]


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or any(p.fullmatch(_plain(cell)) for p in _NUMBER.values())


def _parse(cell: Cell, mark: DecimalMark) -> float:
    if isinstance(cell, float):
        return cell
    text = _plain(cell)
    if not _NUMBER[mark].fullmatch(text):
        return math.nan
    text = re.sub(_THOUSANDS[mark], "", text)
    return float(text.replace(",", "."))


@dataclass(frozen=True)
class _Evidence:
    proof: dict[DecimalMark, str]
    """For each mark, a cell that can only be read with it."""
    doubtful: list[str]
    """Cells such as 1,234, which are numbers with either mark but not the same number."""
    has_whole_numbers: bool


def _evidence(column: Sequence[Cell]) -> _Evidence:
    proof: dict[DecimalMark, str] = {}
    doubtful, has_whole_numbers = [], False
    for text in (_plain(cell) for cell in dict.fromkeys(column) if isinstance(cell, str)):
        has_whole_numbers |= text.isdigit() and text != "0"
        if "." in text or "," in text:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text)]
            if len(marks) == 2:
                doubtful.append(text)
            elif marks:
                proof.setdefault(marks[0], text)
    return _Evidence(proof, doubtful, has_whole_numbers)


def _decimal_mark(name: str, own: _Evidence, file: set[DecimalMark], separator: str) -> DecimalMark:
    if len(own.proof) == 2:
        raise Refusal(
            f"Column “{name}” mixes decimal points and commas: "
            f"“{own.proof['point']}” and “{own.proof['comma']}”."
        )
    marks = set(own.proof) or file
    if len(marks) == 1:
        return next(iter(marks))
    if not own.doubtful:
        return "point"
    example = own.doubtful[0]
    if "." in example:
        # Whole numbers beside nothing but three-figure groups suggest thousands: 987, 1.204.
        if separator == "," or (separator != ";" and not own.has_whole_numbers):
            return "point"
    elif separator == "," and own.has_whole_numbers:
        return "point"
    raise Ambiguous(
        f"“{example}” in column “{name}” could have a decimal mark or a thousands mark.",
        "decimal",
        {mark: f"Decimal {mark}: it is {_parse(example, mark):g}" for mark in _NUMBER},
    )


def parse_columns(
    columns: dict[str, Sequence[Cell]], separator: str, decimal: DecimalMark | None
) -> dict[str, Numbers]:
    evidence = {name: _evidence(column) for name, column in columns.items()}
    proven = {mark for found in evidence.values() for mark in found.proof}
    parsed = {}
    for name, column in columns.items():
        found = evidence[name]
        for mark, example in found.proof.items():
            if decimal not in (None, mark):
                raise Refusal(f"“{example}” in column “{name}” has no decimal {decimal}.")
        parsed[name] = _parse_column(
            column, decimal or _decimal_mark(name, found, proven, separator)
        )
    return parsed


def _parse_column(column: Sequence[Cell], mark: DecimalMark) -> Numbers:
    counts = Counter(column)
    numbers = {cell: _parse(cell, mark) for cell in counts}
    markers = _markers({value for value in numbers.values() if math.isfinite(value)})
    missing: Counter[str] = Counter()
    for cell, value in numbers.items():
        if value in markers:
            missing[f"the missing-value marker {value:.10g}"] += counts[cell]
        elif str(cell).startswith(("<", ">")):
            missing[f"censored (“{cell}”)"] += counts[cell]
        elif cell != "" and not math.isfinite(value):
            missing[f"“{cell}” is not a number"] += counts[cell]
        else:
            continue
        numbers[cell] = math.nan
    return Numbers(np.array([numbers[cell] for cell in column], dtype=float), dict(missing))


def _markers(values: set[float]) -> set[float]:
    """Values such as −999 and 99999, unless real values come near them."""
    nines = {v for v in values if abs(v) > 98 and _NINES.fullmatch(repr(v))}
    low, high = min(values - nines, default=0.0), max(values - nines, default=0.0)
    return {v for v in nines if (v < 2 * low if v < 0 else v > 5 * high)}
