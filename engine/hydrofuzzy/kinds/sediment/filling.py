"""A sediment record with its gaps filled, by the same estimate that a study of loads makes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from hydrofuzzy.core.arrays import Floats, Mask
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import time_text
from hydrofuzzy.load_estimation.concentration.registry import AUTO
from hydrofuzzy.load_estimation.concentration.surrogates import TieredModel
from hydrofuzzy.load_estimation.conversions import (
    in_cubic_metres_per_second,
    loads_as_concentrations,
    tonnes_per_day,
)
from hydrofuzzy.load_estimation.grid import grid_of, on_steps, step_of
from hydrofuzzy.load_estimation.inputs import LoadInputs
from hydrofuzzy.load_estimation.record import Basis, LoadRecord, estimate_record
from hydrofuzzy.series.align import alignment_of
from hydrofuzzy.series.input_choice import DISCHARGE, choose_input
from hydrofuzzy.series.sediment import at_load_step
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.units import SURROGATES, Quantity, convert

NO_TOTALS = "Totals need a load, or a concentration and a flow, in known units."
_MAX_OFF_STEP = 0.02
_MAX_SURROGATES = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class FilledRecord:
    """A sediment record in which each step has a sample or an estimate."""

    record: LoadRecord
    """Its loads are in t/day only if it `has_totals`."""
    has_totals: bool
    values: Floats
    """In the target's unit, and NaN where there is neither a sample nor a flow."""
    observed: Mask
    sources: tuple[str, ...]
    """The series from which it was estimated."""

    def flags(self) -> np.ndarray:
        """Return the origin of each step's value, as the exported record spells it."""
        record = self.record
        cases = {
            "observed": self.observed,
            "dry": np.isnan(self.values) & (record.basis == Basis.DRY),
            "missing": np.isnan(self.values),
            "estimated, extrapolated": record.extrapolated,
        }
        return np.select(list(cases.values()), list(cases), "estimated")


def _ingredients(load: Series, all_series: Sequence[Series]) -> list[Series]:
    """Return the concentration and the flow of a computed load, at its step."""
    return at_load_step(*(find(all_series, name) for name in load.computed_from))


def flow_series_for(
    target: Series, used: Sequence[Series], all_series: Sequence[Series]
) -> Series | None:
    """Return the target's flow, or else a series of the study that can stand in for it."""
    if target.computed_from:
        return _ingredients(target, all_series)[1]
    flow = choose_input(DISCHARGE, all_series, target, [series.name for series in used]).series
    # A daily input of a finer model runs a day late, which would misdate the loads.
    used = [
        find(all_series, series.name) if (note := alignment_of(series)) and note.is_held else series
        for series in used
    ]
    flows = of_quantity(used, Quantity.DISCHARGE) or ([flow] if flow else [])
    proxies = of_quantity(used, Quantity.STAGE, Quantity.UNKNOWN, *SURROGATES)
    return next((series for series in [*flows, *proxies] if series.name != target.name), None)


def fill_record(
    target: Series,
    flow_series: Series,
    used: Sequence[Series],
    all_series: Sequence[Series],
    level: float,
    progress: Progress,
) -> FilledRecord:
    """Estimate the target at every step that has a flow but no sample, with the Auto of loads.

    Parameters
    ----------
    target : Series
        The sediment load or concentration.
    flow_series : Series
        The flow or its proxy, from `flow_series_for`.
    used, all_series : sequence of Series
        The study's series, from which surrogates are taken, and all the project's series.
    level : float
        The nominal coverage of the intervals, in percent.
    progress : Progress
        It is started afresh.
    """
    _check(target, flow_series)
    flow, is_known = _as_flow(flow_series)
    is_load = target.quantity is not Quantity.CONCENTRATION
    to_tonnes = None
    with suppress(Refusal):
        if is_load:
            to_tonnes = convert(1.0, target.unit, "t/day")
        elif is_known:
            to_tonnes = tonnes_per_day(target)

    factor = to_tonnes or 1.0
    if target.computed_from:
        # Only the concentration has the limits of censored samples.
        sampled = _ingredients(target, all_series)[0]
        lab_samples = sampled.lab_samples()
        factor = tonnes_per_day(sampled)
    else:
        lab_samples = (
            loads_as_concentrations(target.lab_samples(), flow) if is_load else target.lab_samples()
        )
    surrogates = [s for s in of_quantity(used, *SURROGATES) if s.name != flow_series.name]
    surrogates = surrogates[:_MAX_SURROGATES]
    inputs = LoadInputs.from_series(
        flow, lab_samples, surrogates, keep_outliers=True, covering=target.times[target.valid]
    )
    progress.start(1)
    model = TieredModel.fit(AUTO, inputs.observations, progress)
    record = estimate_record(inputs, model, factor, level, progress)

    measured = _measured(target, inputs)
    observed = np.isfinite(measured) & (record.basis != Basis.CENSORED)
    if is_load:
        record = record.with_measured(np.where(observed, measured * (to_tonnes or 1.0), np.nan))
    estimates = record.load / (to_tonnes or 1.0) if is_load else record.concentration
    return FilledRecord(
        record=record,
        has_totals=to_tonnes is not None,
        values=np.where(observed, measured, estimates),
        observed=observed | (record.basis == Basis.SAMPLE),
        sources=(flow_series.name, *(series.name for series in surrogates)),
    )


def _check(target: Series, flow_series: Series) -> None:
    step = step_of(flow_series)
    if step.seconds > 86_400 and step != Step("M"):
        raise Refusal(
            f"Totals need flow for every day, and the record has a step of {step.describe()}."
        )
    if (target.values < 0).any():
        raise Refusal("A record with negative values, as a tidal river has, cannot be filled.")
    # Finer readings between the steps are not missed, but a logger whose clock moved would be.
    times = grid_of(flow_series)
    rows, late = np.divmod(step.keys(target.times[target.valid]) - step.keys(times[:1]), step.count)
    lost = np.setdiff1d(rows[(rows >= 0) & (rows < len(times))], rows[late == 0])
    if not target.is_sparse and len(lost) > _MAX_OFF_STEP * len(times):
        raise Refusal(
            f"Totals need times that keep to the step of {step.describe()}, and {len(lost):,} "
            f"values of “{target.name}” do not, from {time_text(times[lost[0]])} on. "
            "Resample the data to days."
        )


def _as_flow(flow_series: Series) -> tuple[Series, bool]:
    """Return the series as a flow, and whether that is in m³/s. A stage has no natural zero."""
    if flow_series.quantity is Quantity.DISCHARGE:
        with suppress(Refusal):
            return in_cubic_metres_per_second(flow_series), True
        return flow_series, False
    lowest = np.nanmin(flow_series.values)
    if flow_series.quantity is Quantity.UNKNOWN and lowest >= 0:
        return flow_series, False
    above_lowest = flow_series.values - lowest
    values = above_lowest + (0.5 * np.nanmean(above_lowest) or 1.0)
    # Flow goes about as the square of depth.
    return replace(
        flow_series, values=values**2 if flow_series.quantity is Quantity.STAGE else values
    ), False


def _measured(target: Series, inputs: LoadInputs) -> Floats:
    if target.step.seconds < inputs.step.seconds and not target.is_sparse:
        return on_steps(target, inputs.times, inputs.step)
    return target.at(inputs.times, inputs.step)
