"""The CSV files of a regression study."""

import itertools

import numpy as np

from hydrofuzzy.comparison.views.tuning import TRIAL_COLUMNS, trial_csv_rows
from hydrofuzzy.kinds.regression.fuzzy import position_names
from hydrofuzzy.kinds.regression.predicting import case_predictions
from hydrofuzzy.kinds.regression.results import SCENARIO, RegressionRun
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.tabs import KEY_COLUMNS, CsvRows

_SCORES = ("n", "rmse", "mae", "nse", "r2", "kge")


def score_rows(run: RegressionRun) -> CsvRows:
    """Yield `scores.csv`. Its period 'validation' is the cross-validation."""
    yield *KEY_COLUMNS, *_SCORES, "bias_percent", "coverage", "rules", "settings"
    for result, period in itertools.product(run.results, Period):
        if (scores := run.scores(result, period)).n:
            cells = [getattr(scores, name) for name in (*_SCORES, "bias")]
            more = run.coverage(result, period), result.rule_count, result.describe()
            yield result.model, SCENARIO, 0, period.value, *cells, *more


def prediction_rows(run: RegressionRun) -> CsvRows:
    """Yield the header of `predictions.csv`, and then each model's columns."""
    cases, label = run.cases, run.columns.label
    labels = None if label is None else np.array(label.cell_texts, dtype=object)[cases.rows]
    for index, result in enumerate(run.results):
        columns = {
            "period": np.where(cases.is_test, Period.TEST.value, Period.TRAIN.value),
            "observed": cases.y,
            **case_predictions(run, result).csv_columns(run),
            "fold": np.where(cases.is_test, None, cases.fold),  # type: ignore[call-overload]
            "cross_validated": result.cross_validated,
            "label": labels,
        }
        if index == 0:
            yield "row", "model", "scenario", "lead", *columns
        yield cases.rows + 1, result.model, SCENARIO, 0, *columns.values()


def trial_rows(run: RegressionRun) -> CsvRows:
    """Yield `trials.csv`, whose validation RMSE is that of the cross-validation."""
    yield TRIAL_COLUMNS
    for result in run.results:
        yield from trial_csv_rows(result.model, SCENARIO, 0, result.method, result.tuning)


def coefficient_rows(run: RegressionRun) -> CsvRows:
    """Yield `coefficients.csv`, which has each term of each fuzzy regression."""
    levels = run.study.levels
    yield "model", "term", "centre", "left_spread", "right_spread", *position_names(levels)
    for result in run.results:
        if result.fuzzy:
            terms = ["intercept", *(item.series for item in result.estimator.used_inputs)]
            for term, positions in zip(terms, result.fuzzy.coefficients.tolist(), strict=True):
                centre = positions[len(levels) - 1]
                spreads = centre - positions[0], positions[-1] - centre
                yield result.model, term, centre, *spreads, *positions
