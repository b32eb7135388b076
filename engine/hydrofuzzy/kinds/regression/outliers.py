"""The rows whose target is so far from its prediction that it may be mistyped."""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints
from hydrofuzzy.core.wording import counted, listed
from hydrofuzzy.kinds.regression.results import RegressionRun
from hydrofuzzy.presentation.values import Style

MAX_Z_SCORE = 6
_MAD_PER_DEVIATION = 0.6745
_LOG_OFFSET = 0.01
_MIN_ROWS = 10
_MAX_NAMED = 5


def outlying_rows(observed: Floats, predicted: Floats) -> Ints:
    """Return the positions of the extreme residuals, from the most extreme on.

    The residuals are raw or, if no value is negative, logarithmic: whichever differ less in size
    between the lower and the upper half of the predictions. One is extreme if its modified z-score
    exceeds `MAX_Z_SCORE`. It must also exceed the median absolute deviation of the target, so that
    the small errors of a nearly exact fit do not count.
    """
    if len(observed) < _MIN_ROWS:
        return np.zeros(0, np.int64)
    halves = np.array_split(np.argsort(predicted, kind="stable"), 2)
    scales = [(observed, predicted)]
    if observed.min() >= 0 and (offset := _LOG_OFFSET * np.median(observed)):
        scales.append(
            (np.log(observed + offset), np.log(np.maximum(predicted, observed.min()) + offset))
        )

    def evenness(scale: tuple[Floats, Floats]) -> float:
        smaller, larger = sorted(np.median(_deviations(scale[0] - scale[1])[h]) for h in halves)
        return float(smaller / larger) if larger else 1.0

    target, prediction = max(scales, key=evenness)
    sizes = _deviations(target - prediction)
    limit = max(MAX_Z_SCORE * np.median(sizes) / _MAD_PER_DEVIATION, np.median(_deviations(target)))
    rows = np.flatnonzero(sizes > limit) if limit else np.zeros(0, np.int64)
    return rows[np.argsort(-sizes[rows], kind="stable")]


def _deviations(values: Floats) -> Floats:
    return np.asarray(np.abs(values - np.median(values)))


def outlier_caution(run: RegressionRun) -> str:
    """Return a caution that names the rows with the most extreme residuals, if there are any.

    Each row is compared with a prediction by a fit that did not use it. A gross error distorts the
    RMSE, so the model is the one with the least median error in cross-validation.
    """
    cases, reading, amount = run.cases, Style.READING.text, Style.AMOUNT.text
    best = min(run.results, key=lambda r: np.nanmedian(np.abs(r.cross_validated - cases.y)))
    predicted = np.where(cases.is_test, best.predicted, best.cross_validated)
    if not len(rows := outlying_rows(cases.y, predicted)):
        return ""
    named = listed(
        f"row {cases.rows[i] + 1} ({reading(cases.y[i])}, predicted {amount(predicted[i])})"
        for i in rows[:_MAX_NAMED]
    )
    more = f"{counted(len(rows), 'row')}, most of all in " * (len(rows) > _MAX_NAMED)
    return (
        f"Check “{run.study.target}” for typing errors: the residual is extreme in {more}{named}. "
        "No row was excluded for this."
    )
