"""One method on one scenario: tune on validation, refit, and predict every row."""

import math
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Times
from hydrofuzzy.errors import Refusal
from hydrofuzzy.models.baselines import LINEAR, PERSISTENCE, RATING_CURVE
from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.estimator import Columns, Estimator, Trainer
from hydrofuzzy.models.registry import CHOOSABLE
from hydrofuzzy.models.scales import Scale
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.progress import Progress
from hydrofuzzy.series.samples import Input, Samples, build_samples
from hydrofuzzy.series.series import find
from hydrofuzzy.series.units import SEDIMENT, Quantity
from hydrofuzzy.studies.periods import Period
from hydrofuzzy.studies.plan import Frame, Plan
from hydrofuzzy.studies.results import Result
from hydrofuzzy.studies.scores import rmse
from hydrofuzzy.studies.study import Kind


@dataclass(frozen=True)
class Job:
    plan: Plan
    frame: Frame
    method: Method
    columns: Columns
    samples: Samples
    scored_times: Times

    @property
    def trials(self) -> list[tuple[Scale, list[Settings]]]:
        study = self.plan.study
        scales = (Scale.RAW,) if self.method.baseline else study.scales
        groups = self.method.settings.candidates(study.settings.get(self.method.name, {}))
        return [(scale, group) for scale in scales for group in groups]

    @property
    def cost(self) -> float:
        return (
            self.method.cost * len(self.trials) * len(self.samples) * (len(self.columns.used) + 2)
        )


def jobs_for(plan: Plan, frame: Frame) -> list[Job]:
    """The chosen methods and the baselines that apply, all to be scored on the same rows."""
    study, inputs = plan.study, frame.scenario.inputs
    useful = [item for item in inputs if item not in frame.useless]
    columns = _columns(plan, inputs, useful)
    chosen = [method for method in CHOOSABLE if method.name in study.models]
    entries = [(method, columns, frame.samples) for method in [*chosen, LINEAR]]
    if study.kind is Kind.SEDIMENT and (flows := columns.latest(Quantity.DISCHARGE)):
        entries.append((RATING_CURVE, _columns(plan, inputs, [inputs[flows[0]]]), frame.samples))
    scored = frame.samples.observed().times
    if (latest := _latest_target(plan, frame)) is not None:
        extended = tuple(dict.fromkeys([*inputs, latest]))
        samples = build_samples(plan.data, extended, study.target, frame.lead, plan.periods.step)
        both = samples.observed().times
        # With sparse samples there is rarely a latest value, and it must not thin the others' rows.
        choosing = [plan.periods.for_choosing(t, frame.lead).sum() for t in (both, scored)]
        if 2 * choosing[0] >= choosing[1]:
            entries.append((PERSISTENCE, _columns(plan, extended, [latest]), samples))
            scored = both
    return [Job(plan, frame, *entry, scored) for entry in entries]


def _columns(plan: Plan, inputs: tuple[Input, ...], used: list[Input]) -> Columns:
    quantities = tuple(find(plan.data, item.series).quantity for item in inputs)
    target = find(plan.data, plan.study.target).quantity
    return Columns(inputs, quantities, target, tuple(inputs.index(item) for item in used))


def _latest_target(plan: Plan, frame: Frame) -> Input | None:
    """What persistence repeats: always in a forecast, and otherwise if sediment is an input."""
    target = plan.study.target
    if plan.study.kind is Kind.FORECAST and frame.lead:
        return Input(target, 0)
    lags = [item.lag for item in frame.scenario.inputs if item.series == target] or [
        item.lag
        for item in frame.scenario.inputs
        if find(plan.data, item.series).quantity in SEDIMENT and item.lag + frame.lead > 0
    ]
    return Input(target, min(lags)) if lags else None


def run_job(job: Job, progress: Progress, share: float) -> Result:
    """`share` is how far this job moves the progress."""
    periods, lead, samples = job.plan.periods, job.frame.lead, job.samples
    observed = samples.observed()

    def trainer(period: Period) -> Trainer:
        known = observed[periods.known_before(observed.times, period, lead)]
        return Trainer(job.method, job.columns, known.x, known.y)

    scored = np.isin(samples.times, job.scored_times)
    validation = samples[scored & periods.for_choosing(samples.times, lead)]
    tuned = _tune(job, trainer(Period.VALIDATION), validation, progress, share)
    settings = job.method.settings(**tuned.settings)
    final = next(trainer(Period.TEST).fit_each(tuned.transform.scale, [settings], progress))

    predicted, extrapolated = final.predict(samples.x), final.extrapolated(samples.x)
    unseen = periods.rows(samples.times, Period.VALIDATION)
    predicted[unseen] = tuned.predict(samples.x[unseen])
    extrapolated[unseen] = tuned.extrapolated(samples.x[unseen])
    if not np.isfinite(predicted).all():
        raise Refusal("Some of its predictions are not finite numbers.")
    names = job.method.name, job.frame.scenario.name, lead
    return Result(*names, final, periods, samples.times, samples.y, predicted, extrapolated, scored)


def _tune(
    job: Job, trainer: Trainer, validation: Samples, progress: Progress, share: float
) -> Estimator:
    """The candidate of least RMSE in the user's units. Ties go to the earlier, simpler one."""
    best, least, refusals = None, math.inf, []
    tie, trials = 1e-9 * float(np.abs(validation.y).max()), job.trials
    for scale, group in trials:
        try:
            for estimator in trainer.fit_each(scale, group, progress):
                error = rmse(validation.y, estimator.predict(validation.x))
                if error < least - tie:
                    best, least = estimator, error
        except Refusal as refusal:
            refusals.append(refusal)
        progress.advance(share / len(trials))
    if best is None:
        raise refusals[0] if refusals else Refusal("No setting gave finite predictions.")
    return best
