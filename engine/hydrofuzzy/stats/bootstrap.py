"""The confidence interval of the difference in error between two models on the same rows."""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints
from hydrofuzzy.stats.folds import block_numbers
from hydrofuzzy.stats.scores import Undefined

_RESAMPLES = 2000
_MIN_BLOCKS = 8
_MAX_BLOCKS = 12
"""So few blocks are as long as the record allows, and hold whole floods and slow drifts."""
_MAX_GROUPS = 500
"""More independent rows than this are pooled at random, which leaves the interval as wide."""
_ROUNDING_ERROR = 1e-12
_MAX_HALF_WIDTH = np.log(100)
"""An interval that spans a factor of a hundred on each side says nothing."""


def error_blocks(n_rows: int, is_ordered: bool, rng: np.random.Generator) -> Ints:
    """Return the block of each row, such that the errors of different blocks are independent."""
    if not is_ordered:
        return rng.permutation(n_rows) % _MAX_GROUPS
    return block_numbers(np.arange(n_rows), min(round(n_rows ** (2 / 3)), _MAX_BLOCKS))


def _log_ratio(sums: Floats) -> tuple[Floats, Floats]:
    """Return the log of the ratio of two RMSEs, and its standard error by the delta method.

    `sums` holds each model's squared errors summed by block, with shape (2, ..., n_blocks).
    """
    totals = sums.sum(axis=-1)
    shares = sums / totals[..., None]
    return np.log(totals[0] / totals[1]) / 2, np.linalg.norm(shares[0] - shares[1], axis=-1) / 2


def rmse_reduction_interval(
    errors: Floats, reference_errors: Floats, *, is_ordered: bool
) -> tuple[float, float] | Undefined:
    """Return the 95 % confidence interval of 100·(1 − RMSE/RMSE of the reference).

    It is a symmetric studentised bootstrap interval of the logarithm of the ratio, since plain
    percentiles of skewed errors are too narrow. Both models are resampled together, with a fixed
    seed.

    Parameters
    ----------
    errors, reference_errors : ndarray of shape (n_rows,)
        The errors of the two models on the same rows, with no missing values.
    is_ordered : bool
        Whether the rows are in order of time. Neighbouring errors are then correlated, so
        non-overlapping blocks of consecutive rows are resampled in place of single rows.
    """
    too_few = Undefined("there are too few rows to resample")
    if len(errors) < _MIN_BLOCKS:
        return too_few
    rng = np.random.default_rng(0)
    blocks = error_blocks(len(errors), is_ordered, rng)
    if (count := int(blocks.max()) + 1) < _MIN_BLOCKS:
        return too_few
    sums = np.array(
        [np.bincount(blocks, values**2) for values in (errors, reference_errors)], float
    )
    resampled = sums.take(rng.integers(count, size=(_RESAMPLES, count)), axis=1)
    if not resampled.any(axis=-1).all():
        return Undefined("one of the models has almost no error")
    estimate, standard_error = _log_ratio(sums)
    half_width = 0.0
    if standard_error > _ROUNDING_ERROR:
        estimates, standard_errors = _log_ratio(resampled)
        t = abs(estimates - estimate) / np.maximum(standard_errors, _ROUNDING_ERROR)
        half_width = float(np.percentile(t, 95) * standard_error)
    if half_width > _MAX_HALF_WIDTH:
        return Undefined("too few rows decide the difference")
    low, high = -100 * np.expm1(estimate + np.array([half_width, -half_width]))
    return float(low), float(high)
