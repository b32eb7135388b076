"""The coverage of prediction intervals, and the significance of a difference between models."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.arrays import Times
from hydrofuzzy.stats.scores import Score, Undefined

_RESAMPLES = 2000
_MIN_BLOCKS = 8
_BLOCK_SECONDS = 30 * 86_400
"""A flood and its recession should fall within one block."""


@dataclass(frozen=True)
class Coverage:
    """The percentage of observations inside their prediction intervals, and the mean width."""

    overall: Score
    highest_tenth: Score
    """The coverage of the rows with the highest tenth of the predictions."""
    width: Score
    """In the target's unit."""


def coverage(result: Result, times: Times) -> Coverage:
    """Return the coverage of a result's intervals at these times."""
    rows = result.index(times)
    if not len(rows) or result.distribution is None:
        return Coverage(*[Undefined("there are no observations")] * 3)
    lower, upper = (bound[rows] for bound in result.bounds)
    # The validation day that set a bound lies on it, give or take a rounding error.
    observed = result.observed[rows]
    slack = 1e-9 * (upper - lower)
    inside = (lower - slack <= observed) & (observed <= upper + slack)
    high = result.predicted[rows] >= np.percentile(result.predicted[rows], 90)
    return Coverage(
        100 * float(inside.mean()), 100 * float(inside[high].mean()), float((upper - lower).mean())
    )


def rmse_gain_range(result: Result, other: Result, times: Times) -> tuple[float, float] | Undefined:
    """Return the 95 % confidence interval of 100·(1 − RMSE/RMSE of `other`).

    It comes from a bootstrap of non-overlapping blocks of up to 30 days, with a fixed seed.

    Parameters
    ----------
    result, other : Result
    times : ndarray of shape (n_rows,)
        Observed times that both results predict.
    """
    length = max(
        min(_BLOCK_SECONDS // result.periods.step.seconds, len(times) // 12),
        round(len(times) ** (1 / 3)),
        1,
    )
    starts = np.arange(0, len(times), length)
    if len(starts) < _MIN_BLOCKS:
        return Undefined("the test period is too short to resample")
    squares = [(r.observed - r.predicted)[r.index(times)] ** 2 for r in (result, other)]
    draws = np.random.default_rng(0).integers(len(starts), size=(_RESAMPLES, len(starts)))
    sse, other_sse = (np.add.reduceat(squared, starts)[draws].sum(axis=1) for squared in squares)
    if not other_sse.all():
        return Undefined("the other model has almost no error")
    # Plain percentiles of a few blocks are too narrow, so they are widened as Student's t is.
    tail = 100 * ndtr(stdtrit(len(starts) - 1, 0.025) * np.sqrt(len(starts) / (len(starts) - 1)))
    low, high = np.percentile(100 * (1 - np.sqrt(sse / other_sse)), [tail, 100 - tail])
    return float(low), float(high)
