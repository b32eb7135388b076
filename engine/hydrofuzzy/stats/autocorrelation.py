"""The partial autocorrelation of a series that may have gaps."""

import numpy as np
from scipy.special import stdtrit

from hydrofuzzy.core.arrays import Floats

_MIN_DEGREES_OF_FREEDOM = 10


def partial_autocorrelation(lagged: Floats) -> tuple[Floats, Floats]:
    """Return the partial autocorrelation at each lag, and the half-width of its 95 % band.

    At lag k it is the correlation of x(t) and x(t−k) after both are regressed on the lags between.
    It uses the rows that have all those values, so no gap is filled or closed up. The band is that
    of Student's t-test of no partial correlation, which is about 1.96/√n for n such rows.

    Parameters
    ----------
    lagged : ndarray of shape (n_rows, n_lags + 1)
        Column k holds x(t−k), with NaN for a missing value.

    Returns
    -------
    values, half_widths : ndarray of shape (n_lags,)
        From lag 1. They are NaN where there are too few complete rows, or nothing left to explain.
    """
    values, half_widths = np.full((2, lagged.shape[1] - 1), np.nan)
    complete = np.logical_and.accumulate(np.isfinite(lagged), axis=1)
    for lag in range(1, lagged.shape[1]):
        rows = lagged[complete[:, lag], : lag + 1]
        if (freedom := len(rows) - lag - 1) < _MIN_DEGREES_OF_FREEDOM:
            break
        rows -= rows.mean(axis=0)
        ends, between = rows[:, [0, lag]], rows[:, 1:lag]
        residuals = ends - between @ np.linalg.lstsq(between, ends, rcond=None)[0]
        norms = np.linalg.norm(residuals, axis=0)
        if (norms <= 1e-9 * np.linalg.norm(ends, axis=0)).any():
            break
        t = stdtrit(freedom, 0.975)
        values[lag - 1] = residuals[:, 0] @ residuals[:, 1] / norms.prod()
        half_widths[lag - 1] = t / np.sqrt(freedom + t**2)
    return values, half_widths
