"""Estimates that another model has made, with simulated errors for the intervals of their sums."""

from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.load_estimation.concentration.contract import Concentrations, Simulation
from hydrofuzzy.load_estimation.concentration.covariates import Covariates

_MAX_LOG_ERROR = 3.0
_FLOOR_SHARE = 0.01
"""This share of the mean load is added before logarithms are taken, which allows zeros."""


@dataclass(frozen=True, kw_only=True)
class NestedErrors:
    """The standard deviations of ln(observed / estimated) by year, month and step.

    Each is a root mean square that is weighted by mass, about the error of the level above. That
    of the years is about zero, so it includes any bias, such as one from retransformation.
    """

    year: float
    month: float
    step: float
    n_years: int

    @classmethod
    def fit(cls, months: Ints, observed: Floats, estimated: Floats) -> "NestedErrors":
        """Fit them to loads that the model had not seen. `months` has the month of each."""
        floor = _FLOOR_SHARE * float(observed.mean()) or 1.0
        observed, estimated = observed + floor, estimated + floor
        years = (months - months.min()) // 12

        def log_ratios(groups: Ints) -> Floats:
            index = np.unique(groups, return_inverse=True)[1]
            return np.asarray(
                np.log(np.bincount(index, observed) / np.bincount(index, estimated))[index]
            )

        def rms(values: Floats) -> float:
            return float(np.sqrt(np.average(values**2, weights=observed + estimated)))

        by_year, by_month = log_ratios(years), log_ratios(months)
        return cls(
            year=rms(by_year),
            month=rms(by_month - by_year),
            step=rms(np.log(observed / estimated) - by_month),
            n_years=len(np.unique(years)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenEstimates:
    """A `RecordModel` whose means are given. Each array has a value for each step of the grid.

    A simulated record multiplies them by exp(e), where e sums one error for the whole record, one
    for each month and one for each step. The first has Student's t distribution, since few years
    were held out.
    """

    years: Floats
    """The times, as `Covariates.years` has them."""
    months: Ints
    concentration: Floats
    extrapolated: Mask
    errors: NestedErrors

    def _rows(self, covariates: Covariates) -> Ints:
        return np.searchsorted(self.years, covariates.years)

    def simulation(self, draws: int, progress: Progress) -> Simulation:
        errors = self.errors
        generator = np.random.default_rng(0)
        months = self.months - self.months[0]
        slow = errors.year * generator.standard_t(errors.n_years, draws)
        slow = slow + errors.month * generator.standard_normal((months[-1] + 1, draws))

        def advance(covariates: Covariates) -> Concentrations:
            rows = self._rows(covariates)
            fast = errors.step * generator.standard_normal((len(rows), draws)) - errors.step**2 / 2
            log_errors = np.clip(slow[months[rows]] + fast, -_MAX_LOG_ERROR, _MAX_LOG_ERROR)
            mean = self.concentration[rows]
            return Concentrations(mean, mean[:, None] * np.exp(log_errors))

        return advance

    def uses_surrogates(self, covariates: Covariates) -> Mask:
        return np.zeros(len(covariates), dtype=bool)

    def beyond_range(self, covariates: Covariates) -> Mask:
        return self.extrapolated[self._rows(covariates)]
