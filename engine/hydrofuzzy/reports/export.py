"""Writing results to files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hydrofuzzy.files import write_bytes
from hydrofuzzy.progress import Progress
from hydrofuzzy.reports.delimited import delimited, iso_times, table_csv
from hydrofuzzy.reports.sections import Item
from hydrofuzzy.reports.values import Cell, Table
from hydrofuzzy.studies.periods import Period
from hydrofuzzy.studies.results import Run


def file_stem(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "hydrofuzzy"


def item_path(item: Item, folder: Path, format: str) -> Path:
    synthetic = "-synthetic" if item.title.endswith("(synthetic data)") else ""
    return folder / f"{file_stem(item.name)}{synthetic}.{format}"


def export_items(items: Sequence[Item], folder: Path, format: str, progress: Progress) -> None:
    """A file for each item: CSV for tables, and `format` for figures."""
    # matplotlib takes most of a second to import, which a run without figures need not pay.
    from hydrofuzzy.reports.images import image

    progress.start(len(items))
    for item in items:
        content = table_csv(item) if isinstance(item, Table) else image(item, format)
        write_bytes(item_path(item, folder, format), content)
        progress.advance(1)


def scores_csv(run: Run) -> bytes:
    names = ["n", "rmse", "mae", "nse", "r2", "kge", "bias"]
    rows: list[list[Cell]] = [
        ["model", "scenario", "lead", "period", *names[:-1], "bias_percent", "settings"]
    ]
    for result in run.results:
        for period in Period:
            scores = result.scores(period)
            key: list[Cell] = [result.model, result.scenario, result.lead, period.value]
            rows.append([*key, *(getattr(scores, name) for name in names), result.describe()])
    return delimited(rows).encode()


def predictions_csv(run: Run) -> bytes:
    return delimited(_prediction_rows(run)).encode()


def _prediction_rows(run: Run) -> Iterator[Sequence[Cell]]:
    yield "time model scenario lead period observed predicted lower upper extrapolated".split()  # noqa: SIM905
    for result in run.results:
        periods = np.select([result.rows(p) for p in Period], [p.value for p in Period], "")
        values = periods, result.observed, result.predicted, result.extrapolated.astype(int)
        key = result.model, result.scenario, result.lead
        for time, *row, beyond in zip(iso_times(result.times), *(v.tolist() for v in values), strict=True):
            yield time, *key, *row, None, None, beyond
