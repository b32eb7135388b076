"""The Gaussian process of load estimation, fitted and scored like other models of sediment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.comparison.plan import Case, Plan, process_hosts
from hydrofuzzy.comparison.post_processing import PostProcessor
from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.arrays import Times, among
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.saved import saved
from hydrofuzzy.core.times import as_time
from hydrofuzzy.core.wording import listed
from hydrofuzzy.load_estimation.concentration.contract import VarianceComponent
from hydrofuzzy.load_estimation.sediment_inputs import SedimentInputs, fit_process, flow_series_for
from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.fitted import Predictions, PredictionTask
from hydrofuzzy.models.methods.gaussian_process import GAUSSIAN_PROCESS
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.series import find
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.run import Skip


@saved("gaussian-process")
@dataclass(frozen=True, eq=False, kw_only=True)
class FittedProcess:
    """A Gaussian process that knows the samples before a time.

    Such a model consists of its samples, so it is conditioned on them again for each record.
    """

    sources: tuple[str, ...]
    """The names of the flow and of any surrogates."""
    fitted_until: np.datetime64
    description: str
    variance_shares: dict[VarianceComponent, float]

    @property
    def rule_count(self) -> None:
        return None

    def describe(self, method: Method) -> str:
        return self.description

    def describe_inputs(self, scenario: Sequence[Input], symbols: Mapping[str, str]) -> str:
        return listed([*(symbols[name] for name in self.sources), "past flow", "date"], 6)

    def needed_inputs(self, target: str) -> Sequence[Input]:
        return [Input(self.sources[0], 0)]

    def predict_record(self, task: PredictionTask) -> Predictions:
        return _fit(task, self.fitted_until, Progress())[1]

    def why_not_ready(self, task: PredictionTask, issued: np.datetime64) -> str:
        return "the river is dry"


def _fit(
    task: PredictionTask, until: np.datetime64, progress: Progress
) -> tuple[FittedProcess, Predictions]:
    """Fit the process to the samples before `until`, and predict every step that has a flow.

    It would pass through the samples that it knows, so those steps get its smooth terms alone.
    """
    target = find(task.data, task.target)
    if (flow := flow_series_for(target, task.data, task.data)) is None:
        raise Refusal("It needs a flow, a stage or a sensor among the inputs.")
    sediment = SedimentInputs.of(target, flow, task.data, (), until)
    inputs = sediment.inputs
    model = fit_process(inputs, progress)
    concentration = np.full(len(inputs.times), np.nan)
    earlier = inputs.flowing & (inputs.times < until)
    concentration[earlier] = model.expected(inputs.covariates.take(earlier), progress)
    if (later := inputs.flowing & ~earlier).any():
        concentration[later] = model.means(inputs.covariates.take(later), progress)
    values = concentration * sediment.target_per_concentration
    if sediment.is_load:
        values[inputs.flow == 0] = 0.0
    sampled = inputs.observations.covariates.flow
    extrapolated = (inputs.flow < sampled.min()) | (inputs.flow > sampled.max())
    extrapolated = (extrapolated & inputs.flowing) | model.beyond_range(inputs.covariates)
    rows = np.isfinite(values)
    best = model.tiers[0].model
    fitted = FittedProcess(
        sources=sediment.sources,
        fitted_until=until,
        description=best.describe(),
        variance_shares=best.variance_shares(),
    )
    times = task.step.shift(inputs.times[rows], 0)
    return fitted, Predictions(times=times, values=values[rows], extrapolated=extrapolated[rows])


def processes_of(plan: Plan, case: Case) -> list[Method]:
    """Return the study's Gaussian process and its variants, if they are scored on this case."""
    runnable = {(c.scenario, c.lead): c for c in plan.cases if not c.skip_reason}

    def host(model: str) -> Case | None:
        hosts = process_hosts(plan.data, plan.study, model)
        return next((runnable[key] for key in hosts if key in runnable), None)

    methods = plan.study.with_variants({GAUSSIAN_PROCESS.name: GAUSSIAN_PROCESS})
    return [method for model, method in methods.items() if host(model) is case]


@dataclass(frozen=True)
class GaussianProcessJob:
    """The fitting of the process before each period, which it then predicts with no new sample."""

    post_processor: PostProcessor
    method: Method

    @property
    def plan(self) -> Plan:
        return self.post_processor.plan

    @property
    def cost(self) -> float:
        return self.method.cost * len(self.post_processor.case.samples) * 4

    def skips(self, reason: Note) -> list[Skip]:
        case = self.post_processor.case
        return [Skip(self.method.name, case.scenario.name, case.lead, reason)]

    def run(self, progress: Progress, share: float, threads: int | None) -> list[Result]:
        """Return its post-processed result. `share` is how far it moves the progress."""
        plan, case = self.plan, self.post_processor.case
        if case.lead or plan.conventions.target_is_measured:
            raise Refusal("It estimates sediment for the same step, and makes no forecasts.")
        periods = plan.periods
        _, early = _fit(plan.task(0), as_time(periods.validation_from), progress)
        progress.advance(share / 2)
        fitted, late = _fit(plan.task(0), as_time(periods.test_from), progress)
        progress.advance(share / 2)
        samples = case.samples[_has_both(case.samples.times, early, late)]
        is_validation = periods.rows(samples.times, Period.VALIDATION)
        first, second = (np.searchsorted(fit.times, samples.times) for fit in (early, late))
        is_observed = np.isfinite(samples.y)
        result = Result(
            model=self.method.name,
            variant_of=self.method.base_name,
            scenario=case.scenario.name,
            lead=0,
            estimator=fitted,
            periods=periods,
            times=samples.times,
            observed=samples.y,
            predicted=np.where(is_validation, early.values[first], late.values[second]),
            extrapolated=np.where(
                is_validation, early.extrapolated[first], late.extrapolated[second]
            ),
            scored=is_observed,
            fitted_rows=int((is_observed & ~periods.rows(samples.times, Period.TEST)).sum()),
        )
        return [self.post_processor.fit_apply(result)]


def _has_both(times: Times, early: Predictions, late: Predictions) -> np.ndarray:
    return np.asarray(among(times, early.times) & among(times, late.times))
