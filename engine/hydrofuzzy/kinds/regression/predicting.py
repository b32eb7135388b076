"""What a trained model says of any rows of inputs."""

from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.arrays import Floats, Mask
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.kinds.regression.fuzzy import position_names
from hydrofuzzy.kinds.regression.results import RegressionResult, RegressionRun
from hydrofuzzy.models.contract import ROWS_PER_CHUNK
from hydrofuzzy.presentation.values import Cell


@dataclass(frozen=True, eq=False)
class RowPredictions:
    """One model's predictions, with shape (n_rows,). They are NaN where an input is missing."""

    result: RegressionResult
    predicted: Floats
    extrapolated: Mask
    cuts: Floats | None
    """For a fuzzy regression, the positions of each fuzzy number, as (n_rows, n_positions)."""

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.result.bounds(self.predicted)

    def csv_columns(self, run: RegressionRun) -> dict[str, Cell | np.ndarray]:
        """Return the columns of `predictions.csv` that training and applying share."""
        lower, upper = self.bounds
        columns: dict[str, Cell | np.ndarray] = {
            "predicted": self.predicted,
            "lower": lower,
            "upper": upper,
            "extrapolated": self.extrapolated.astype(int),
            "answer": int(self.result is run.answer),
        }
        if (threshold := run.study.threshold) is not None:
            conformal = self.result.conformal
            spread = conformal.spread(self.predicted, np.zeros(len(lower)))
            above = conformal.exceedance(self.predicted, spread, threshold)
            columns["exceedance_probability"] = np.where(np.isnan(lower), np.nan, above)
        if any(result.fuzzy for result in run.results):
            for position, name in enumerate(position_names(run.study.levels)):
                columns[name] = None if self.cuts is None else self.cuts[:, position]
        return columns


def fuzzy_cuts(result: RegressionResult, x: Floats, spreads: Floats) -> Floats | None:
    """Return a fuzzy regression's positions for rows of all the study's inputs."""
    if result.fuzzy is None:
        return None
    estimator = result.estimator
    used = [estimator.inputs.index(item) for item in estimator.used_inputs]
    return result.fuzzy.cuts(x[:, used], spreads[:, used])


def predict_rows(
    result: RegressionResult, x: Floats, spreads: Floats, progress: Progress
) -> RowPredictions:
    """Predict from inputs of shape (n_rows, n_inputs), with spreads of (n_rows, n_inputs, 2)."""
    complete = np.flatnonzero(np.isfinite(x).all(axis=1))
    predicted, extrapolated = np.full(len(x), np.nan), np.zeros(len(x), dtype=bool)
    for piece in progress.chunks(len(complete), ROWS_PER_CHUNK):
        rows = complete[piece]
        predicted[rows], extrapolated[rows] = result.estimator.predict_with_flags(x[rows])
    cuts = fuzzy_cuts(result, x, spreads)
    if cuts is not None:
        cuts[np.isnan(cuts).any(axis=1) | np.isnan(predicted)] = np.nan
    return RowPredictions(result, predicted, extrapolated, cuts)


def case_predictions(run: RegressionRun, result: RegressionResult) -> RowPredictions:
    """Return a model's predictions of the study's own cases."""
    cuts = None
    if result.fuzzy:
        spreads = run.columns.spreads(run.study.inputs)[run.cases.rows]
        cuts = fuzzy_cuts(result, run.cases.x, spreads)
    return RowPredictions(result, result.predicted, result.extrapolated, cuts)
