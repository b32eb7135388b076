"""Calibrations of a conceptual model, each made once for all the leads, scenarios and models."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hydrofuzzy.comparison.plan import Plan
from hydrofuzzy.core.arrays import Floats, Mask
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.models.conceptual import ConceptualMethod, ConceptualModel, Forcing
from hydrofuzzy.models.contract import require_rows
from hydrofuzzy.models.simulator import forcing_of
from hydrofuzzy.study.periods import Period, in_season

_MIN_ROWS = 60


@dataclass(frozen=True, eq=False)
class Calibrator:
    """The calibrations of one conceptual model on one set of driving series."""

    plan: Plan
    method: ConceptualMethod
    drivers: tuple[str, ...]
    _models: dict[Period, ConceptualModel] = field(default_factory=dict)

    @cached_property
    def forcing(self) -> Forcing:
        return forcing_of(self.plan.task(0), self.drivers)

    @cached_property
    def observed(self) -> Floats:
        return self.forcing.values_of(self.forcing.target)

    @cached_property
    def warm_up_days(self) -> float:
        return self.method.warm_up_days(self.forcing)

    @cached_property
    def settled(self) -> Mask:
        """The steps that come after a warm-up."""
        return self.forcing.is_warmed_up(self.warm_up_days)

    def known_before(self, period: Period) -> Mask:
        """Return the steps of the forcing that a calibration for `period` may use."""
        study, times = self.plan.study, self.forcing.times
        usable = self.settled & in_season(times, study.season) & np.isfinite(self.observed)
        return np.asarray(usable & self.plan.periods.known_before(times, period, max(study.leads)))

    def before(self, period: Period, progress: Progress) -> ConceptualModel:
        """Return the model calibrated on what was known before `period`."""
        if period not in self._models:
            self._models[period] = self.on(self.known_before(period), progress)
        return self._models[period]

    def on(self, rows: Mask, progress: Progress) -> ConceptualModel:
        """Return the model calibrated on these steps of the forcing."""
        method = self.method
        purpose = f"Calibration, after a warm-up of {self.warm_up_days:g} days with no long gap,"
        require_rows(int(rows.sum()), _MIN_ROWS, purpose)
        settings = method.settings.candidates(self.plan.study.specification(method.name).settings)[
            0
        ][0]
        observed = np.where(rows, self.observed, np.nan)
        return method.calibrate(self.forcing, observed, settings, progress)
