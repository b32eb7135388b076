"""Writing results to files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from hydrofuzzy.files import write_bytes
from hydrofuzzy.progress import Progress
from hydrofuzzy.reports.delimited import delimited, iso_times, table_csv
from hydrofuzzy.reports.excel import workbook
from hydrofuzzy.reports.values import Cell, Figure, Item, Table
from hydrofuzzy.studies.periods import Period
from hydrofuzzy.studies.results import Run

_KEY = "model", "scenario", "lead", "period"


def file_stem(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "hydrofuzzy"


def item_path(item: Item, folder: Path, format: str) -> Path:
    synthetic = "-synthetic" if item.synthetic else ""
    return folder / f"{file_stem(item.name)}{synthetic}.{format}"


def export_workbook(items: Sequence[Item], path: Path, progress: Progress) -> None:
    """The tables among the items, one to a sheet."""
    write_bytes(path, workbook([item for item in items if isinstance(item, Table)], progress))


def export_items(items: Sequence[Item], folder: Path, format: str, progress: Progress) -> None:
    """A file for each item: CSV for tables, and `format` for figures."""
    # matplotlib takes most of a second to import, which a run without figures need not pay.
    from hydrofuzzy.reports.images import image

    progress.start(len(items))
    for item in items:
        if isinstance(item, Table):
            write_bytes(item_path(item, folder, "csv"), table_csv(item))
        elif isinstance(item, Figure):
            write_bytes(item_path(item, folder, format), image(item, format))
        progress.advance(1)


def scores_csv(run: Run) -> bytes:
    names = ["n", "rmse", "mae", "nse", "r2", "kge", "bias"]
    rows: list[list[Cell]] = [[*_KEY, *names[:-1], "bias_percent", "settings"]]
    for result in run.results:
        for period in Period:
            scores = result.scores(period)
            key: list[Cell] = [result.model, result.scenario, result.lead, period.value]
            rows.append([*key, *(getattr(scores, name) for name in names), result.describe()])
    return _csv(rows, run)


def predictions_csv(run: Run) -> bytes:
    return _csv(_prediction_rows(run), run)


def _csv(rows: Iterable[Sequence[Cell]], run: Run) -> bytes:
    if run.synthetic:
        rows = ([*row, "synthetic" if index else "data"] for index, row in enumerate(rows))
    return delimited(rows).encode()


def _prediction_rows(run: Run) -> Iterator[Sequence[Cell]]:
    yield ("time", *_KEY, "observed", "predicted", "lower", "upper", "extrapolated")
    for result in run.results:
        periods = np.select([result.rows(p) for p in Period], [p.value for p in Period], "")
        values = periods, result.observed, result.predicted, result.extrapolated.astype(int)
        key = result.model, result.scenario, result.lead
        for time, *row, beyond in zip(
            iso_times(result.times), *(v.tolist() for v in values), strict=True
        ):
            yield time, *key, *row, None, None, beyond
