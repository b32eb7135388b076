"""The risk that a fuzzy number, or the lowest reading of its day, lies below a limit."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.models.fuzzy.positions import KERNEL
from hydrofuzzy.stats.folds import Fold

DEFAULT_LIMIT = 5.0
"""In mg/L."""


def _strips_below(numbers: Floats, limit: float) -> Floats:
    """The share of each of the eight strips between positions that lies below the limit."""
    start = numbers[:, :-1]
    length = np.diff(numbers)
    shares = np.divide(limit - start, length, out=1.0 * (start < limit), where=length > 0)
    return np.asarray(shares.clip(0, 1))


def possibility(numbers: Floats, limit: float) -> Floats:
    """Return the possibility that oxygen is below the limit.

    Parameters
    ----------
    numbers : ndarray of shape (n_days, 9)
        Fuzzy numbers, in mg/L. The membership function μ is linear between their positions.
    limit : float
        In mg/L.

    Returns
    -------
    ndarray of shape (n_days,)
        Π = sup μ(x) over x < limit, which is 1 if the kernel is below the limit.
    """
    return np.asarray(_strips_below(numbers, limit)[:, :KERNEL].mean(axis=1))


def necessity(numbers: Floats, limit: float) -> Floats:
    """Return the necessity that oxygen is below the limit, N = 1 − sup μ(x) over x ≥ limit.

    It is 0 unless the kernel is below the limit. The arguments are those of `possibility`.
    """
    return np.asarray(_strips_below(numbers, limit)[:, KERNEL:].mean(axis=1))


def share_below(numbers: Floats, limit: float, median: bool = False) -> Floats:
    """Return the expected share of each day below the limit, without the regression's error.

    This inverts `fuzzify`: each slab between two α levels holds a quarter of the day, spread evenly
    over its two strips. With `median`, each strip holds an eighth.
    """
    below = _strips_below(numbers, limit)
    length = np.diff(numbers)
    slab = length + length[:, ::-1]
    weights = np.divide(
        length, slab, out=np.full(length.shape, 0.5), where=(slab > 0) & (not median)
    )
    return np.asarray((weights * below).sum(axis=1) / 4)


@dataclass(frozen=True, eq=False)
class ExcursionModel:
    """A model of the probability that the daily minimum is below a limit.

    It regresses the daily minimum on the left half of the predicted fuzzy number, and takes the
    probability from the empirical distribution of its cross-validated errors.
    """

    constant: float
    weights: Floats
    errors: Floats
    """Sorted, and each made by models that had not seen its day."""

    @classmethod
    def fit(cls, held_out: Floats, minima: Floats, folds: list[Fold]) -> "ExcursionModel":
        """Fit it to cross-validated fuzzy predictions (n_days, 9) and daily minima, in mg/L."""
        errors = [
            minima[test]
            - _fit_nonnegative(held_out[train], minima[train]).predict_minimum(held_out[test])
            for train, test in folds
        ]
        model = _fit_nonnegative(held_out, minima)
        return cls(model.constant, model.weights, np.sort(np.concatenate(errors)))

    def predict_minimum(self, numbers: Floats) -> Floats:
        return self.constant + numbers[:, : KERNEL + 1] @ self.weights

    def probability(self, numbers: Floats, limit: float) -> Floats:
        """Return the probability that each day's minimum is below the limit.

        It is (k + ½) / (n + 1), where k of the n errors would take the minimum below the limit, so
        a finite record never makes it 0 or 1.
        """
        n_below = np.searchsorted(self.errors, limit - self.predict_minimum(numbers))
        return np.asarray((n_below + 0.5) / (len(self.errors) + 1))


def _fit_nonnegative(numbers: Floats, minima: Floats) -> ExcursionModel:
    """Fit by non-negative least squares, so that less oxygen never means less risk."""
    left = numbers[:, : KERNEL + 1]
    weights = nnls(left - left.mean(axis=0), minima - minima.mean())[0]
    return ExcursionModel(float(minima.mean() - left.mean(axis=0) @ weights), weights, np.empty(0))


def oxygen_limit(threshold: float | None) -> float:
    """Return the study's threshold in mg/L, or the default limit if it has none."""
    return DEFAULT_LIMIT if threshold is None else threshold
