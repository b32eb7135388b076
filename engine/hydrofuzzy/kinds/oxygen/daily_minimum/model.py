"""Auto for oxygen: a robust regression of the daily minimum, as a change from the latest level.

It is the mean of two ridge regressions, one on the oxygen of the last hours and one that also has
the water temperature. The first stands alone on a day without temperature. Both have Huber's
weights, so that a few storms do not set the slopes. Nothing is tuned.

The interval and the probability of an excursion come from errors in blocked cross-validation, each
divided by a spread that grows with the expected fall and with the last day's variability. The
spread then follows the misses, by the adaptive conformal inference of `stats.conformal`.
"""

from dataclasses import dataclass, replace

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.kinds.oxygen.daily_minimum.features import MinimumFeatures, OxygenFeature
from hydrofuzzy.models.numerics import with_constant
from hydrofuzzy.stats.conformal import (
    adaptive_scale,
    error_quantiles,
    fit_spread_weights,
    interval_bounds,
    nonconformity_scores,
    tail_probability,
)
from hydrofuzzy.stats.folds import Fold

MIN_DAYS = 30
_RIDGE_PENALTY = 5.0
_HUBER_THRESHOLD = 3.0
"""Errors beyond this many times the median error weigh less."""
_IRLS_ITERATIONS = 6
_MIN_SPREAD = 0.01
"""In mg/L."""
_LOG_SCALE_LIMITS = (-0.5, 2.0)
_LEARNING_RATE = 0.06
"""A miss of the 90 % interval widens the spread by about this share, and a hit narrows it."""
MAX_RECOVERY = 1.0
"""In mg/L above the latest level. The model would otherwise take a spill for a brief dip."""
_EXTRAPOLATION_MARGIN = 0.1
"""An input is outside its training if it passes the range by more than this share of it."""


@dataclass(frozen=True, eq=False)
class HuberRidge:
    """A ridge regression with Huber's weights."""

    coefficients: Floats
    """The constant, then the slopes."""
    input_min: Floats
    input_max: Floats
    """The range of each input in training."""

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> "HuberRidge":
        """Fit by iteratively reweighted least squares.

        Parameters
        ----------
        x : ndarray of shape (n_days, n_features)
            The features, which are standardised for the fit.
        y : ndarray of shape (n_days,)
            The target, in mg/L.

        Notes
        -----
        Each iteration solves (XᵀWX + λI)β = XᵀWy, with no penalty on the constant. The next
        weights are min(1, k·median|r| / |r|) for the residuals r.

        References
        ----------
        Huber, P. J. (1964). Robust estimation of a location parameter. Annals of Mathematical
        Statistics 35(1), 73–101. doi:10.1214/aoms/1177703732
        """
        centres = x.mean(axis=0)
        scales = np.maximum(x.std(axis=0), 0.01)
        design = with_constant((x - centres) / scales)
        penalty = np.diag([0.0] + [_RIDGE_PENALTY] * x.shape[1])
        weights = np.ones(len(y))
        for _ in range(_IRLS_ITERATIONS):
            weighted = design.T * weights
            solved = np.linalg.solve(weighted @ design + penalty, weighted @ y)
            absolute_residuals = abs(y - design @ solved) + 1e-9
            weights = np.minimum(
                1, _HUBER_THRESHOLD * np.median(absolute_residuals) / absolute_residuals
            )
        slopes = solved[1:] / scales
        return cls(np.append(solved[0] - centres @ slopes, slopes), x.min(axis=0), x.max(axis=0))

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.coefficients[0] + (x * self.coefficients[1:]).sum(axis=1))

    def is_extrapolation(self, x: Floats) -> Mask:
        margin = _EXTRAPOLATION_MARGIN * (self.input_max - self.input_min)
        return np.asarray(
            ((x < self.input_min - margin) | (x > self.input_max + margin)).any(axis=1)
        )


def _all_inputs(features: MinimumFeatures) -> Floats:
    return np.hstack([features.oxygen, features.temperature])


@dataclass(frozen=True, eq=False)
class MinimumEnsemble:
    """The two regressions whose mean is the point forecast of the daily minimum."""

    on_oxygen: HuberRidge
    with_temperature: HuberRidge | None
    starts_at_issue: bool
    """Whether the day starts at the issue time, so that its minimum is at most the last reading."""

    @classmethod
    def fit(
        cls, features: MinimumFeatures, minima: Floats, starts_at_issue: bool
    ) -> "MinimumEnsemble":
        change = minima - features.level
        has_temperature = features.has_temperature
        second = None
        if has_temperature.sum() >= MIN_DAYS:
            second = HuberRidge.fit(_all_inputs(features)[has_temperature], change[has_temperature])
        return cls(HuberRidge.fit(features.oxygen, change), second, starts_at_issue)

    def predict(self, features: MinimumFeatures) -> Floats:
        change = self.on_oxygen.predict(features.oxygen)
        if self.with_temperature:
            second = self.with_temperature.predict(_all_inputs(features))
            change = np.where(features.has_temperature, (change + second) / 2, change)
        change = np.minimum(change, MAX_RECOVERY)
        if self.starts_at_issue:
            change = np.minimum(change, features.oxygen[:, OxygenFeature.LAST_READING])
        return np.asarray(np.maximum(features.level + change, 0))

    def is_extrapolation(self, features: MinimumFeatures) -> Mask:
        if self.with_temperature:
            return self.with_temperature.is_extrapolation(_all_inputs(features))
        return self.on_oxygen.is_extrapolation(features.oxygen)


@dataclass(frozen=True, eq=False)
class MinimumForecast:
    """The predictive distribution of the daily minimum, in mg/L, with a row for each day."""

    expected: Floats
    spread: Floats
    errors: Floats
    """Observed less expected, over the spread, on days that the model had not seen. Sorted."""
    extrapolated: Mask
    resolution: float
    """What the sonde's readings are rounded to."""

    def rows(self, rows: Ints | Mask) -> "MinimumForecast":
        return replace(
            self,
            expected=self.expected[rows],
            spread=self.spread[rows],
            extrapolated=self.extrapolated[rows],
        )

    def bounds(self, percent: float) -> tuple[Floats, Floats]:
        """Return the lower and upper bounds of the prediction interval with this coverage."""
        quantiles = error_quantiles(self.errors, percent, interpolate=True)
        return interval_bounds(self.expected, self.spread, quantiles, floor=0.0)

    def probability_below(self, limits: Floats | float) -> Floats:
        """Return the probability that each minimum reads below its limit. It is never 0 or 1."""
        # On a sonde that shows tenths, oxygen must be under 4.95 to read below 5.
        edges = (np.ceil(limits / self.resolution - 1e-6) - 0.5) * self.resolution
        n_below = np.searchsorted(self.errors, (edges - self.expected) / self.spread)
        return tail_probability(n_below, len(self.errors))

    def with_adaptive_spread(self, observed: Floats, n_known: Ints) -> "MinimumForecast":
        """Return the forecast with spreads that follow its earlier misses.

        Each day uses only its first `n_known` rows. An observation that is NaN is passed over.
        """
        quantiles = error_quantiles(self.errors, 90, interpolate=True)
        scores = nonconformity_scores(observed - self.expected, self.spread, quantiles)
        rates = np.full(len(scores), _LEARNING_RATE)
        scale = adaptive_scale(scores, n_known.astype(np.int64), rates, 0.1, _LOG_SCALE_LIMITS)
        return replace(self, spread=self.spread * scale)


@dataclass(frozen=True, eq=False)
class MinimumModel:
    """The fitted point forecast of the daily minimum, with the model of its errors."""

    ensemble: MinimumEnsemble
    spread_weights: Floats
    errors: Floats
    resolution: float

    def forecast(self, features: MinimumFeatures) -> MinimumForecast:
        expected = self.ensemble.predict(features)
        return MinimumForecast(
            expected=expected,
            spread=(_spread_terms(features, expected) * self.spread_weights).sum(axis=1),
            errors=self.errors,
            extrapolated=self.ensemble.is_extrapolation(features),
            resolution=self.resolution,
        )


def fit_minimum(
    features: MinimumFeatures, minima: Floats, folds: list[Fold], starts_at_issue: bool
) -> tuple[MinimumModel, Floats]:
    """Fit the forecast of the daily minimum.

    Parameters
    ----------
    features : MinimumFeatures
        Those of the training days, with n_days rows.
    minima : ndarray of shape (n_days,)
        The observed minimum of each day that is forecast, in mg/L.
    folds : list of Fold
        Blocked folds of these rows, from which the errors are taken.
    starts_at_issue : bool
        Whether the day that is forecast begins at the issue time.

    Returns
    -------
    model : MinimumModel
    held_out : ndarray of shape (n_days,)
        The cross-validated predictions, in mg/L.
    """
    held_out = np.empty(len(minima))
    for train, test in folds:
        ensemble = MinimumEnsemble.fit(features.rows(train), minima[train], starts_at_issue)
        held_out[test] = ensemble.predict(features.rows(test))
    errors = minima - held_out
    terms = _spread_terms(features, held_out)
    weights = fit_spread_weights(
        terms, abs(errors), _MIN_SPREAD, initial_spread=1.0, iterations=_IRLS_ITERATIONS
    )
    model = MinimumModel(
        ensemble=MinimumEnsemble.fit(features, minima, starts_at_issue),
        spread_weights=weights,
        errors=np.sort(errors / (terms @ weights)),
        resolution=_resolution(minima),
    )
    return model, held_out


def _resolution(minima: Floats) -> float:
    tenths = abs(minima - minima.round(1)) < 1e-9
    return 0.1 if tenths.mean() > 0.9 else 0.001


def _spread_terms(features: MinimumFeatures, expected: Floats) -> Floats:
    terms = [
        np.maximum(features.level - expected, 0),
        features.oxygen[:, OxygenFeature.MAXIMUM_24_HOURS]
        - features.oxygen[:, OxygenFeature.MINIMUM_SO_FAR],
        features.oxygen[:, OxygenFeature.LAG_24_HOURS],
        features.oxygen[:, OxygenFeature.LAG_1_HOUR],
    ]
    return with_constant(abs(np.column_stack(terms)))
