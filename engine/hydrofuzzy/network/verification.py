"""Issued forecasts against what came, beside persistence."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Floats, Times
from hydrofuzzy.network.archive.database import Archive, stamp
from hydrofuzzy.presentation.figure import Figure, Layer, seconds
from hydrofuzzy.presentation.values import Cell, Column, Style, Table
from hydrofuzzy.study.tabs import CsvRows

_PAIRS = """
    SELECT issues.station, issues.target, issues.unit, lead, ahead, name, forecasts.time,
        predicted, lower, upper, measured, value
    FROM issues JOIN forecasts ON issue = id
    LEFT JOIN observations ON observations.station = issues.station
        AND observations.target = issues.target AND observations.unit = issues.unit
        AND observations.time = forecasts.time
    WHERE is_verified AND NOT is_late AND issued >= ? AND forecasts.time <= ?
    ORDER BY issues.station, issues.target, issues.unit, lead, ahead, issued
"""


def _mean(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification:
    """One station's issued forecasts at one lead, with the observations or NaN."""

    station: str
    unit: str
    lead: int
    ahead: str
    """The lead in words."""
    times: Times
    predicted: Floats
    lower: Floats
    upper: Floats
    persisted: Floats
    """What was measured at the issue time."""
    observed: Floats

    @property
    def count(self) -> int:
        return int(np.isfinite(self.observed).sum())

    @property
    def mae(self) -> float | None:
        return _mean(abs(self.predicted - self.observed))

    @property
    def bias(self) -> float | None:
        """The mean of forecast less observed, which is positive if forecasts were too high."""
        return _mean(self.predicted - self.observed)

    @property
    def coverage(self) -> float | None:
        """The percentage of observations that lay inside their prediction interval."""
        judged = np.isfinite(self.observed + self.lower + self.upper)
        inside = (self.lower <= self.observed) & (self.observed <= self.upper)
        return _mean(np.where(inside[judged], 100.0, 0.0))

    @property
    def persistence_mae(self) -> float | None:
        return _mean(abs(self.persisted - self.observed))

    @property
    def error_percent(self) -> float | None:
        """The mean absolute error as a percentage of the mean observation."""
        size = _mean(abs(self.observed))
        return 100 * self.mae / size if size and self.mae is not None else None


def verify(
    archive: Archive, since: np.datetime64 | None = None, until: np.datetime64 | None = None
) -> list[Verification]:
    """Pair the forecasts that were issued in a period with the observations."""
    rows = archive.rows(
        _PAIRS, "0" if since is None else stamp(since), "9" if until is None else stamp(until)
    )
    names = {row[0]: row[5] for row in rows}
    all_names = list(names.values())
    for key, name in names.items():
        if all_names.count(name) > 1 and name != key:
            names[key] = f"{name} ({key})"
    groups = (list(group) for _, group in groupby(rows, lambda row: row[:5]))
    verifications = [_verification(names[group[0][0]], group) for group in groups]
    return sorted(verifications, key=lambda verification: verification.station.casefold())


def _verification(station: str, rows: Sequence[Any]) -> Verification:
    _, _, unit, lead, ahead = rows[0][:5]
    predicted, lower, upper, persisted, observed = np.array([row[7:] for row in rows], float).T
    return Verification(
        station=station,
        unit=unit,
        lead=lead,
        ahead=ahead,
        times=np.array([row[6] for row in rows], "datetime64[s]"),
        predicted=predicted,
        lower=lower,
        upper=upper,
        persisted=persisted,
        observed=observed,
    )


def verification_rows(verifications: Sequence[Verification]) -> CsvRows:
    """Yield the rows of `verification.csv`."""
    yield ["station", "lead", "n", "mae", "bias", "coverage", "persistence_mae", "unit"]
    for verification in verifications:
        scores = (
            verification.count,
            verification.mae,
            verification.bias,
            verification.coverage,
            verification.persistence_mae,
        )
        yield [verification.station, verification.lead, *scores, verification.unit]


def verification_table(verifications: Sequence[Verification]) -> Table:
    rows: list[list[Cell]] = []
    for verification in verifications:
        scores = (
            verification.count,
            verification.mae,
            verification.persistence_mae,
            verification.bias,
            verification.coverage,
        )
        rows.append([verification.station, verification.ahead, verification.unit, *scores])
    return Table(
        name="Verification",
        title="Issued forecasts against what came",
        columns=[
            Column("Station"),
            Column("Ahead"),
            Column("Unit"),
            Column("Forecasts", Style.COUNT),
            Column("Mean error", Style.AMOUNT),
            Column("Persistence's error", Style.AMOUNT),
            Column("Bias", Style.AMOUNT),
            Column("Inside the interval (%)", Style.COUNT),
        ],
        rows=rows,
        note="Persistence is the forecast of no change. A positive bias means too high a forecast.",
    )


def verification_figure(verification: Verification) -> Figure:
    x = seconds(verification.times)
    return Figure(
        name="Verification",
        title=f"{verification.station}, {verification.ahead} ahead",
        x_label="",
        y_label=verification.unit,
        y_style=Style.for_unit(verification.unit),
        layers=[
            Layer(
                "band",
                "Interval",
                x,
                verification.lower,
                "#0072b2",
                upper=verification.upper,
                opacity=0.16,
            ),
            Layer("line", "Measured", x, verification.observed, "#1b2733"),
            Layer("line", "Persistence", x, verification.persisted, "#55626f", dash=2),
            Layer("line", "As issued", x, verification.predicted, "#0072b2", symbol="o"),
        ],
        x_is_time=True,
    )
