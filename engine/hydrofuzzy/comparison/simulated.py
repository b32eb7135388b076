"""Series that another program simulated, which are scored beside the models but never used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from hydrofuzzy.comparison.ranking import RankedModel, Ranking
from hydrofuzzy.comparison.results import Comparison, Result
from hydrofuzzy.core.arrays import in_both
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.fitted import Predictions, PredictionTask
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.series.align import to_clock_of, to_timing_of, to_unit_of
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.resampling import Resampling, resample
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.study.run import fingerprints_of
from hydrofuzzy.study.study import ScenarioStudy

C = TypeVar("C", bound=Comparison)
_COLOURS = ("#117733", "#661100", "#6699cc")
_SUMMARY = "It was simulated by another program, and is not ranked."


@dataclass(frozen=True)
class _Simulation:
    """A simulated series in the place of a fitted model."""

    series: Series
    rule_count = None

    def describe(self, method: Method) -> str:
        return "simulated by another program"

    def describe_inputs(self, scenario: Sequence[Input], symbols: Mapping[str, str]) -> str:
        return "not known"

    def needed_inputs(self, target: str) -> Sequence[Input]:
        return ()

    def predict_record(self, task: PredictionTask) -> Predictions:
        times = find(task.data, task.target).times
        values = self.series.at(times, task.step)
        rows = np.isfinite(values)
        return Predictions(times=times[rows], values=values[rows], extrapolated=~rows[rows])

    def why_not_ready(self, task: PredictionTask, issued: np.datetime64) -> str:
        return "only the program that simulated it can continue it"


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulatedResult(Result):
    """A simulated series on the rows of one scenario and lead. It is made when it is shown."""

    source: Method

    @property
    def method(self) -> Method:
        return self.source


def _like_target(series: Series, target: Series, step: Step) -> Series:
    if series.name == target.name:
        raise Refusal("It is the target itself.")
    if target.unit and not series.unit:
        raise Refusal(f"Its unit is not known. State it, so that it can be put in {target.unit}.")
    if Quantity.UNKNOWN not in (kinds := {series.quantity, target.quantity}) and len(kinds) > 1:
        raise Refusal(f"It is of another quantity: {series.quantity_label.lower()}.")
    series = to_unit_of(to_clock_of(series, target), target, series.step)
    period = target.stated_period or step
    if series.step.seconds > max(period.seconds, target.step.seconds):
        raise Refusal(
            f"Its step of {series.step.describe()} is longer than the target's. Resample the "
            "target to that step."
        )
    # Readings within the day are matched with the values simulated for the same instants.
    if series.step.seconds >= period.seconds or (period.unit == "s" and not target.period):
        series = to_timing_of(series, target)
    else:
        rule = Resampling.to_step(period)
        if target.period and Step.parse(rule.step) != period:
            raise Refusal(f"It cannot be averaged over {period.describe()}. Give it at that step.")
        rule = replace(rule, statistic="sum" if series.statistic == "total" else "mean")
        series = to_timing_of(resample(series, rule, target.timing), target)
    values = series.at(target.times, period if period.seconds > step.seconds else step)
    if not np.isfinite(values[target.valid]).any():
        raise Refusal("It has no value at any time at which the target was measured.")
    return Series(series.name, target.times, values, target.quantity, target.unit)


def simulated_series(
    data: Sequence[Series], study: ScenarioStudy, step: Step
) -> tuple[Series, ...]:
    """Return the study's simulated series in the target's unit and at its times, or refuse one."""
    target = find(data, study.target)
    aligned = []
    for series in (find(data, name) for name in study.simulated):
        try:
            aligned.append(_like_target(series, target, step))
        except Refusal as refusal:
            raise Refusal(
                f"“{series.name}” cannot be scored as a simulation of “{target.name}”. {refusal}"
            ) from None
    return tuple(aligned)


def with_simulated(run: C, data: Sequence[Series]) -> C:
    """Return the run with its study's simulated series as the project now has them."""
    simulated = simulated_series(data, run.study, run.periods.step)
    fingerprints = run.fingerprints | fingerprints_of(data, simulated)
    return replace(run, simulated=simulated, fingerprints=fingerprints)


def _beside(run: Comparison, result: Result) -> list[SimulatedResult]:
    """Return each simulated series on those rows of a result's scenario and lead that it has."""
    peers = (r for r in run.results if (r.scenario, r.lead) == (result.scenario, result.lead))
    longest = max(peers, key=lambda peer: int(peer.scored.sum()))
    taken = run.methods
    results = []
    for index, series in enumerate(run.simulated):
        values = series.at(longest.times, run.periods.step)
        rows = np.isfinite(values)
        method = Method(
            name=f"{series.name} (simulated)" if series.name in taken else series.name,
            label=f"{series.name} (simulated)",
            summary=_SUMMARY,
            colour=_COLOURS[index % len(_COLOURS)],
            settings=Settings,
            ranked=False,
        )
        results.append(
            SimulatedResult(
                source=method,
                model=method.name,
                scenario=result.scenario,
                lead=result.lead,
                estimator=_Simulation(series),
                periods=run.periods,
                times=longest.times[rows],
                observed=longest.observed[rows],
                predicted=values[rows],
                extrapolated=np.zeros(rows.sum(), dtype=bool),
                scored=longest.scored[rows],
            )
        )
    return results


def simulated_results(run: Comparison) -> list[SimulatedResult]:
    """Return each simulated series on the rows of each scenario and lead."""
    cases = {(result.scenario, result.lead): result for result in run.results}
    return [simulated for result in cases.values() for simulated in _beside(run, result)]


def with_simulated_entries(run: Comparison, ranking: Ranking) -> Ranking:
    """Return the ranking with the simulated series listed after its models, on the same rows."""
    entries = (
        RankedModel(
            result,
            result.scores_at(in_both(ranking.validation_times, result.times)),
            result.scores_at(ranking.times_of(result)),
        )
        for result in _beside(run, ranking.chosen.result)
    )
    return replace(ranking, simulations=(*ranking.simulations, *entries))


def simulated_note(run: Comparison) -> str:
    """Return the caution that goes with any scores of simulated series."""
    if not run.simulated:
        return ""
    return (
        f"Another program simulated {quoted(series.name for series in run.simulated)}. We cannot "
        "know on what data it was calibrated, which may include the test period."
    )
