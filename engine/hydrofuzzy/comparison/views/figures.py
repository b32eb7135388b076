"""The figures of a run. All show the test period."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrofuzzy.comparison.ranking import RankedModel, Ranking
from hydrofuzzy.comparison.results import Comparison, Result
from hydrofuzzy.comparison.views.data import gap_spans, line
from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.times import as_time
from hydrofuzzy.core.wording import with_unit
from hydrofuzzy.presentation.values import DASHES, Figure, Layer, Style, seconds
from hydrofuzzy.stats.scores import Undefined
from hydrofuzzy.study.periods import Period


def _label(result: Result) -> str:
    return f"{result.method.label} {result.scenario}"


def _crosses(x: Floats, y: Floats) -> list[Layer]:
    return [Layer("marks", "Extrapolated", x, y, "#000000", symbol="x")] if len(x) else []


def _axis(run: Comparison, text: str) -> str:
    return with_unit(text, run.target.unit)


def hydrograph(
    run: Comparison, results: Sequence[Result], threshold: float | None = None
) -> Figure:
    """Return the observed and predicted test period, with the interval if there is one result."""
    target = run.target
    step = run.periods.step
    start = as_time(run.periods.test_from)
    rows = run.periods.rows(target.times, Period.TEST)
    times = step.shift(target.times[rows], 0)
    layers = [line("Observed", times, target.values[rows], step, "#000000")]
    if len(results) == 1 and results[0].distribution is not None:
        only = results[0]
        rows = results[0].rows(Period.TEST)
        lower, upper = (
            line(
                f"{run.study.interval:g} % interval",
                only.times[rows],
                b[rows],
                step,
                only.method.colour,
            )
            for b in only.bounds
        )
        layers.insert(0, replace(lower, kind="band", upper=upper.y, opacity=0.25))
    extrapolated_x = []
    extrapolated_y = []
    for index, result in enumerate(results):
        rows = result.rows(Period.TEST)
        colour = result.method.colour
        dash = index % len(DASHES)
        layers.append(
            line(_label(result), result.times[rows], result.predicted[rows], step, colour, dash)
        )
        extrapolated_x.append(seconds(result.times[rows & result.extrapolated]))
        extrapolated_y.append(result.predicted[rows & result.extrapolated])
    end = max(seconds(result.times[-1]) for result in results)
    return Figure(
        "Hydrograph" if len(results) == 1 else "Hydrograph of all models",
        "Test period",
        "",
        target.label,
        layers + _crosses(np.concatenate(extrapolated_x), np.concatenate(extrapolated_y)),
        x_is_time=True,
        level=threshold,
        gaps=tuple(gap for gap in gap_spans(target) if seconds(start) <= gap.start <= end),
        y_style=Style.of(target),
        may_be_log=True,
    )


def scatter(run: Comparison, ranking: Ranking, entry: RankedModel) -> Figure:
    """Return the predictions plotted against the observations."""
    result = entry.result
    rows = result.index(ranking.times_of(result))
    observed = result.observed[rows]
    predicted = result.predicted[rows]
    extrapolated = result.extrapolated[rows]
    points = Layer("points", "", observed, predicted, result.method.colour)
    return Figure(
        f"Scatter {result.method.label}",
        f"{result.method.label}, R² {Style.SCORE.text(entry.test.r2)}",
        _axis(run, "Observed"),
        _axis(run, f"Predicted, {result.scenario}"),
        [points, *_crosses(observed[extrapolated], predicted[extrapolated])],
        diagonal=True,
        y_style=Style.of(run.target),
        may_be_log=True,
    )


def residuals(run: Comparison, ranking: Ranking, result: Result) -> list[Figure]:
    """Return plots of the residuals through time, against the prediction, and as a histogram."""
    rows = result.index(ranking.times_of(result))
    colour = result.method.colour
    predicted = result.predicted[rows]
    error = predicted - result.observed[rows]
    axis = _axis(run, "Predicted − observed")
    counts, edges = np.histogram(error, 41)
    through_time = line("", result.times[rows], error, run.periods.step, colour)
    against = Layer("points", "", predicted, error, colour)
    bars = Layer("bars", "", (edges[:-1] + edges[1:]) / 2, counts.astype(float), colour)

    def title(text: str) -> str:
        return f"Residuals of {_label(result)} {text}"

    return [
        Figure("Residuals", title("in the test period"), "", axis, [through_time], True, level=0),
        Figure(
            "Residuals by size", title("by size"), _axis(run, "Predicted"), axis, [against], level=0
        ),
        Figure("Residual counts", title("counted"), axis, f"Test {run.periods.step.noun}s", [bars]),
    ]


def error_bars(run: Comparison, ranking: Ranking) -> Figure:
    """Return a bar chart of each model's RMSE."""
    layers = [
        Layer("bars", "", np.array([float(i)]), np.array([e.test.rmse]), e.result.method.colour)
        for i, e in enumerate(ranking.entries)
        if not isinstance(e.test.rmse, Undefined)
    ]
    return Figure(
        "Errors",
        "Error in the test period",
        "",
        _axis(run, "RMSE"),
        layers,
        level=0,
        categories=tuple(_label(entry.result) for entry in ranking.entries),
    )


def exceedance(run: Comparison, result: Result, threshold: float) -> Figure:
    """Return the probability of exceeding a threshold, through time."""
    rows = result.rows(Period.TEST)
    method = result.method
    layer = line(
        "",
        result.times[rows],
        100 * result.exceedance(threshold)[rows],
        run.periods.step,
        method.colour,
    )
    title = f"Chance of more than {Style.READING.text(threshold)} {run.target.unit}".strip()
    return Figure(
        "Exceedance", f"{title}, by {method.label}", "", "Chance (%)", [layer], x_is_time=True
    )
