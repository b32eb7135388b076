"""The figures of a regression study."""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.core.wording import sentences, with_unit
from hydrofuzzy.kinds.regression.predicting import RowPredictions, case_predictions
from hydrofuzzy.kinds.regression.results import RegressionResult, RegressionRun
from hydrofuzzy.kinds.regression.tables import rows_text
from hydrofuzzy.presentation.values import Figure, Layer, Style
from hydrofuzzy.study.periods import Period

MAX_POINTS = 5000
_MAX_BAND_ROWS = 300


def drawn_rows(rows: Mask, most: int = MAX_POINTS) -> Ints:
    """Return the indices of these rows, or of evenly spaced ones if they are too many to draw."""
    indices = np.flatnonzero(rows)
    return indices[:: max(-(-len(indices) // most), 1)]


def thinning_text(rows: Mask, most: int = MAX_POINTS) -> str:
    """Return the words that say how many rows are drawn, if not all are."""
    drawn = len(drawn_rows(rows, most))
    return f"({drawn:,} drawn)" if drawn < rows.sum() else ""


def _crosses(x: Floats, y: Floats) -> list[Layer]:
    return [Layer("marks", "Extrapolated", x, y, "#000000", symbol="x")] if len(x) else []


def scatter(run: RegressionRun, result: RegressionResult) -> Figure:
    """Return the test or the cross-validated predictions against the observations."""
    period, unit = run.judged_on, run.target.unit
    is_shown = run.rows(period)
    rows, y = drawn_rows(is_shown), run.cases.y
    predicted = result.predicted if period is Period.TEST else result.cross_validated
    outside = rows[result.extrapolated[rows]]
    label, r2 = result.method.label, Style.SCORE.text(run.scores(result, period).r2)
    return Figure(
        f"Scatter {label}",
        sentences(f"{label} on {rows_text(run)}, R² {r2}", thinning_text(is_shown)),
        with_unit("Observed", unit),
        with_unit("Predicted", unit),
        [
            Layer("points", "", y[rows], predicted[rows], result.method.colour),
            *_crosses(y[outside], predicted[outside]),
        ],
        diagonal=True,
        may_be_log=True,
    )


def band_figure(
    run: RegressionRun, predictions: RowPredictions, observed: Floats, is_shown: Mask, subject: str
) -> Figure:
    """Return rows in the order of their predictions, with their intervals and observations."""
    rows = drawn_rows(is_shown, _MAX_BAND_ROWS)
    rows = rows[np.argsort(predictions.predicted[rows], kind="stable")]
    rank, predicted = np.arange(1.0, len(rows) + 1), predictions.predicted[rows]
    lower, upper = predictions.bounds
    method, interval = predictions.result.method, f"{run.study.interval:g} % interval"
    layers = [
        Layer("band", interval, rank, lower[rows], method.colour, upper=upper[rows], opacity=0.2)
    ]
    if (cuts := predictions.cuts) is not None:
        layers.append(Layer("line", "Support", rank, cuts[rows, 0], method.colour, dash=1))
        layers.append(Layer("line", "", rank, cuts[rows, -1], method.colour, dash=1))
    layers.append(Layer("line", "Predicted", rank, predicted, method.colour))
    if (has_value := np.isfinite(observed[rows])).any():
        layers.append(
            Layer("points", "Observed", rank[has_value], observed[rows][has_value], "#000000")
        )
    outside = predictions.extrapolated[rows]
    return Figure(
        f"Intervals {method.label}",
        sentences(f"{method.label} on {subject}", thinning_text(is_shown, _MAX_BAND_ROWS)),
        "Rows in order of prediction",
        run.axis_label(run.target),
        [*layers, *_crosses(rank[outside], predicted[outside])],
    )


def interval_figure(run: RegressionRun, result: RegressionResult) -> Figure:
    """Return a model's intervals on the test rows or, if there are none, on the training rows."""
    subject = rows_text(run) if run.judged_on is Period.TEST else "the training rows"
    shown = run.rows(run.judged_on)
    return band_figure(run, case_predictions(run, result), run.cases.y, shown, subject)


def residual_figure(run: RegressionRun, result: RegressionResult, column: int) -> Figure:
    """Return a model's test or cross-validated residuals against one input."""
    is_shown, name = run.rows(run.judged_on), run.study.inputs[column]
    rows = drawn_rows(is_shown)
    predicted = result.predicted if run.judged_on is Period.TEST else result.cross_validated
    residuals = (predicted - run.cases.y)[rows]
    return Figure(
        f"Residuals by input {column + 1}",
        sentences(
            f"Residuals of {result.method.label} against {run.caption(name).in_sentence}",
            thinning_text(is_shown),
        ),
        run.axis_label(run.columns[name]),
        with_unit("Predicted − observed", run.target.unit),
        [Layer("points", "", run.cases.x[rows, column], residuals, result.method.colour)],
        level=0,
    )
