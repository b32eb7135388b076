"""The coverage of prediction intervals."""

from dataclasses import dataclass

import numpy as np

from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.arrays import Times
from hydrofuzzy.stats.scores import Score, Undefined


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
    if result.distribution is None:
        return Coverage(*[Undefined("the model gives no intervals")] * 3)
    if not len(rows):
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
