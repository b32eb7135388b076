"""Tables and figures of the data itself."""

import math
from collections.abc import Sequence

import numpy as np

from hydrofuzzy.arrays import Floats, Times
from hydrofuzzy.reports.values import Cell, Column, Figure, Layer, Span, Style, Table, seconds
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step
from hydrofuzzy.studies.periods import Period, Periods, as_time
from hydrofuzzy.studies.plan import lag_correlations
from hydrofuzzy.studies.presets import first_lag
from hydrofuzzy.studies.scores import statistics
from hydrofuzzy.studies.study import Study
from hydrofuzzy.wording import counted, listed, quoted

OBSERVED_COLOUR = "#14304a"
PERIOD_COLOURS = {Period.TRAIN: "#56b4e9", Period.VALIDATION: "#e69f00", Period.TEST: "#009e73"}
_PREVIEW_ROWS = 200


def line(label: str, times: Times, values: Floats, step: Step, colour: str, dash: int = 0) -> Layer:
    """A line that breaks at absent rows as well as at missing values."""
    absent = np.flatnonzero(np.diff(step.keys(times)) > step.count)
    x = seconds(times)
    x, y = np.insert(x, absent + 1, x[absent]), np.insert(values, absent + 1, np.nan)
    return Layer("line", label, x, y, colour, dash)


def gap_spans(series: Series) -> tuple[Span, ...]:
    """Sparse samples are drawn as dots, and the time between them is no gap worth marking."""
    before, after = series.gaps()
    if 2 * len(before) > series.count:
        return ()
    edges = zip(seconds(before), seconds(after), strict=True)
    return tuple(Span("Gap", start, end, "#d55e00") for start, end in edges)


def series_figure(series: Series, periods: Periods | None = None) -> Figure:
    times, spans = series.times[series.valid], []
    if periods and len(times):
        starts = as_time(periods.validation_from), as_time(periods.test_from)
        edges = seconds(np.array([min(times[0], starts[0]), *starts, max(times[-1], starts[1])]))
        spans = [
            Span(p.label, edges[i], edges[i + 1], PERIOD_COLOURS[p]) for i, p in enumerate(Period)
        ]
    return Figure(
        "Record",
        "Record and periods" if periods else series.name,
        "",
        series.label,
        [line("", times, series.values[series.valid], series.step, OBSERVED_COLOUR)],
        x_is_time=True,
        spans=tuple(spans),
        gaps=gap_spans(series),
        may_be_log=True,
        synthetic=series.synthetic,
    )


def correlation_figure(data: Sequence[Series], study: Study, name: str, step: Step) -> Figure:
    lags = range(first_lag(data, study, name), 11)
    r = lag_correlations(data, study, name, lags)
    unit = f"steps of {step.describe()}" if step.noun == "step" else f"{step.noun}s"
    bars = Layer("bars", "", np.array(lags, dtype=float), r, "#0072b2")
    axes, synthetic = (f"Lag ({unit})", "Correlation with the target"), find(data, name).synthetic
    return Figure("Lags", "Which lags matter", *axes, [bars], level=0, synthetic=synthetic)


def series_table(data: Sequence[Series]) -> Table:
    columns = [
        *map(Column, ("Series", "Quantity", "Unit", "Step")),
        Column("First", Style.TIME),
        Column("Last", Style.TIME),
        Column("Values", Style.COUNT),
        Column("Gaps", Style.COUNT),
        Column("Minimum", Style.AMOUNT),
        Column("Maximum", Style.AMOUNT),
    ]
    rows: list[list[Cell]] = []
    for series in data:
        times, values = series.times[series.valid], series.values[series.valid]
        row: list[Cell] = [series.name, series.quantity.label, series.unit or "unknown"]
        if series.count:
            row += [series.step.describe(), times[0], times[-1], series.count]
            row += [len(series.gaps()[0]), float(values.min()), float(values.max())]
        rows.append(row + [None] * (len(columns) - len(row)))
    return Table("Series", "Series", columns, rows, synthetic=any(s.synthetic for s in data))


def series_notes(series: Series) -> list[str]:
    notes = []
    if series.computed_from:
        notes.append(f"“{series.name}” is computed from {quoted(series.computed_from)}.")
    if series.missing:
        reasons = listed((f"{reason}, {n:,}×" for reason, n in series.missing.items()), 4)
        total = counted(sum(series.missing.values()), "value")
        notes.append(f"“{series.name}” has {total} treated as missing: {reasons}.")
    return notes


def preview_table(data: Sequence[Series]) -> Table:
    times = np.unique(np.concatenate([s.times[:_PREVIEW_ROWS] for s in data]))[:_PREVIEW_ROWS]
    values = [series.at(times, Step("s")).tolist() for series in data]
    rows: list[list[Cell]] = [
        [time, *(None if math.isnan(value) else value for value in row)]
        for time, *row in zip(times, *values, strict=True)
    ]
    columns = [
        Column("Time", Style.TIME),
        *(Column(s.name, Style.AMOUNT if s.computed_from else Style.READING) for s in data),
    ]
    return Table("Preview", "First rows", columns, rows, synthetic=any(s.synthetic for s in data))


def statistics_table(data: Sequence[Series], periods: Periods) -> Table:
    styles = {
        "Values": Style.COUNT,
        "Mean": Style.AMOUNT,
        "Minimum": Style.AMOUNT,
        "Maximum": Style.AMOUNT,
        "Skewness": Style.RATIO,
        "sd": Style.AMOUNT,
        "Max/mean": Style.RATIO,
        "Cv": Style.RATIO,
    }
    rows: list[list[Cell]] = []
    for series in data:
        parts = {"Whole record": series.values}
        parts |= {p.label: series.values[periods.rows(series.times, p)] for p in Period}
        for period, values in parts.items():
            rows.append([series.with_unit(series.name), period, *vars(statistics(values)).values()])
    return Table(
        "Data statistics",
        "Data statistics",
        [Column("Series"), Column("Period"), *(Column(*item) for item in styles.items())],
        rows,
        "sd is the sample standard deviation, and Cv is sd/mean.",
    )
