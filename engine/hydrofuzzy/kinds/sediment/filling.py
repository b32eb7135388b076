"""A sediment record with its gaps filled, by the Gaussian process or by another model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.load_estimation.given_estimates import GivenEstimates, NestedErrors
from hydrofuzzy.load_estimation.inputs import LoadInputs
from hydrofuzzy.load_estimation.record import (
    Basis,
    LoadRecord,
    RecordModel,
    estimate_record,
    months_of,
)
from hydrofuzzy.load_estimation.sediment_inputs import SedimentInputs, fit_process
from hydrofuzzy.series.lab_samples import MEASURED
from hydrofuzzy.study.periods import Period

NO_TOTALS = "Totals need a load, or a concentration and a flow, in known units."


@dataclass(frozen=True, eq=False, kw_only=True)
class FilledRecord:
    """A sediment record in which each step has a sample or an estimate."""

    record: LoadRecord
    """Its loads are in t/day only if it `has_totals`."""
    has_totals: bool
    values: Floats
    """In the target's unit, and NaN where there is neither a sample nor an estimate."""
    observed: Mask
    sources: tuple[str, ...]
    """The flow, and the surrogates that the Gaussian process would use."""
    estimated_by: Ints
    """For each step, the index of the result that estimated it, or −1."""
    n_unfilled: int = 0
    """The steps with a flow that have no sample, and for which the model lacks an input."""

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


def fill_by_process(sediment: SedimentInputs, level: float, progress: Progress) -> FilledRecord:
    """Fill the record with the Gaussian process, conditioned on every sample.

    `level` is the nominal coverage of the intervals in percent, and `progress` is started afresh.
    """
    progress.start(1)
    inputs = sediment.inputs
    model = _no_estimates(inputs) if _is_all_measured(inputs) else fit_process(inputs, progress)
    return _filled(sediment, inputs, model, level, progress)


def _is_sampled(inputs: LoadInputs) -> Mask:
    """Return the steps of the grid that have a sample in use."""
    return np.isin(np.arange(len(inputs.times)), inputs.samples.rows[inputs.samples.used])


def _is_all_measured(inputs: LoadInputs) -> bool:
    samples = inputs.samples
    is_measured = samples.lab_samples.censoring[samples.used] == MEASURED
    has_sample = _is_sampled(inputs)[inputs.flowing]
    return bool(len(is_measured) and is_measured.all() and has_sample.all())


def _no_estimates(inputs: LoadInputs) -> GivenEstimates:
    """Return a model for a record whose samples replace every estimate, so none is fitted."""
    return GivenEstimates(
        years=inputs.covariates.years,
        months=months_of(inputs.times),
        concentration=np.zeros(len(inputs.times)),
        extrapolated=np.zeros(len(inputs.times), dtype=bool),
        errors=NestedErrors(year=0.0, month=0.0, step=0.0, n_years=1),
    )


def fill_by_results(
    sediment: SedimentInputs,
    fitted: Sequence[Result],
    repredicted: Sequence[Result],
    level: float,
    progress: Progress,
) -> FilledRecord:
    """Fill the record with a trained model's own estimates, which nothing adjusts.

    Parameters
    ----------
    sediment : SedimentInputs
        The record to fill.
    fitted : sequence of Result
        The results in the order in which a step tries them. The intervals come from the
        validation and test errors of the one that estimates the most mass.
    repredicted : sequence of Result
        The same results, over this record.
    level : float
        The nominal coverage of the intervals, in percent.
    progress : Progress
        It is started afresh.

    Notes
    -----
    Each step takes the first scenario whose inputs were all measured. An estimate is never fed
    back as past sediment, since the model was neither trained nor scored on its own output.
    """
    progress.start(1)
    inputs = sediment.inputs
    estimates = np.array([_concentrations(sediment, r, r.predicted) for r in repredicted])
    outside = np.array(
        [_on_grid(sediment, r, r.extrapolated.astype(float)) > 0 for r in repredicted]
    )
    choice = np.isfinite(estimates).argmax(axis=0)
    steps = np.arange(len(choice))
    concentration = estimates[choice, steps]
    is_sampled = _is_sampled(inputs)
    is_unfilled = inputs.flowing & np.isnan(concentration) & ~is_sampled
    concentration = np.nan_to_num(concentration)
    masses = np.where(is_sampled, 0, concentration * abs(np.nan_to_num(inputs.flow)))
    main = fitted[int(np.bincount(choice, masses).argmax())]
    model = GivenEstimates(
        years=inputs.covariates.years,
        months=months_of(inputs.times),
        concentration=concentration,
        extrapolated=outside[choice, steps],
        errors=_held_out_errors(sediment, main),
    )
    with_estimates = replace(inputs, flow=np.where(is_unfilled, np.nan, inputs.flow))
    filled = _filled(sediment, with_estimates, model, level, progress)
    return replace(
        filled,
        estimated_by=np.where(filled.estimated_by < 0, -1, choice),
        n_unfilled=int((is_unfilled & ~filled.observed).sum()),
    )


def _on_grid(sediment: SedimentInputs, result: Result, values: Floats) -> Floats:
    if not len(values):
        return np.full(len(sediment.inputs.times), np.nan)
    return sediment.on_grid(replace(sediment.target, times=result.times, values=values, flags=()))


def _concentrations(sediment: SedimentInputs, result: Result, values: Floats) -> Floats:
    """Return values of the target as concentrations on the grid, with NaN where it is dry."""
    divisors = np.where(sediment.inputs.flowing, sediment.target_per_concentration, np.nan)
    return np.maximum(_on_grid(sediment, result, values) / divisors, 0)


def _held_out_errors(sediment: SedimentInputs, result: Result) -> NestedErrors:
    is_held_out = result.scored & ~result.rows(Period.TRAIN)
    observed, estimated = (
        _concentrations(sediment, result, np.where(is_held_out, values, np.nan))
        * abs(sediment.inputs.flow)
        for values in (result.observed, result.predicted)
    )
    rows = np.isfinite(observed + estimated)
    if not rows.any():
        raise Refusal(
            f"No validation or test sample has a flow, so the totals of {result.method.label} "
            "would have no interval."
        )
    return NestedErrors.fit(months_of(sediment.inputs.times[rows]), observed[rows], estimated[rows])


def _filled(
    sediment: SedimentInputs,
    inputs: LoadInputs,
    model: RecordModel,
    level: float,
    progress: Progress,
) -> FilledRecord:
    record = estimate_record(inputs, model, sediment.factor, level, progress)
    measured = sediment.on_grid(sediment.target)
    observed = np.isfinite(measured) & (record.basis != Basis.CENSORED)
    estimates = record.concentration
    if sediment.is_load:
        in_tonnes = sediment.load_in_tonnes
        record = record.with_measured(np.where(observed, measured * in_tonnes, np.nan))
        estimates = record.load / in_tonnes
    values = np.where(observed, measured, estimates)
    observed |= record.basis == Basis.SAMPLE
    return FilledRecord(
        record=record,
        has_totals=sediment.has_totals,
        values=values,
        observed=observed,
        sources=sediment.sources,
        estimated_by=np.where(record.estimated & ~observed, 0, -1),
    )
