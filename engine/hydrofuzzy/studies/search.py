"""The greedy lag search of Adnan et al. (2019), scored on validation instead of the test period.

Lags of the first series are added one at a time and the best set is kept. Then lags of the next
series are added to that set, and so on. Each method is searched and tuned separately.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hydrofuzzy.errors import Refusal
from hydrofuzzy.models.registry import CHOOSABLE
from hydrofuzzy.progress import Progress
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.series import Series
from hydrofuzzy.studies.jobs import jobs_for
from hydrofuzzy.studies.plan import make_plan
from hydrofuzzy.studies.presets import (
    LONGEST_PRESET_LAG,
    first_lag,
    preset_scenarios,
    preset_series,
    with_scenario,
)
from hydrofuzzy.studies.ranking import order_on_validation
from hydrofuzzy.studies.results import Result
from hydrofuzzy.studies.run import execute
from hydrofuzzy.studies.scores import Score
from hydrofuzzy.studies.study import Kind, Scenario, Study


@dataclass(frozen=True)
class Finding:
    model: str
    inputs: tuple[Input, ...]
    validation_nse: Score


def search_inputs(
    data: Sequence[Series], study: Study, progress: Progress, threads: int | None = None
) -> list[Finding]:
    """Each method's best inputs at the first lead. For sediment, those from flow alone come too."""
    models = [method.name for method in CHOOSABLE if method.name in study.models] or ["linear"]
    names = _search_order(data, study)
    study = replace(study, leads=study.leads[:1], scenarios=preset_scenarios(data, study))
    study = replace(study, validation_from=make_plan(data, study).periods.validation_from)
    progress.start(len(names))
    kept: dict[str, Result] = {}
    findings: list[Finding] = []
    for stage, name in enumerate(names):
        lags = range(first_lag(data, study, name), LONGEST_PRESET_LAG + 1)
        jobs = []
        for model in models:
            base = kept[model].estimator.inputs if model in kept else ()
            scenarios = tuple(
                Scenario(f"{stage}.{last}", (*base, *(Input(name, k) for k in lags if k <= last)))
                for last in lags
            )
            plan = make_plan(data, replace(study, scenarios=(*scenarios, *study.scenarios[:1])))
            frames = [frame for frame in plan.frames[: len(scenarios)] if not frame.obstacle]
            jobs += [j for frame in frames for j in jobs_for(plan, frame) if j.method.name == model]
        results = [r for r in execute(jobs, progress, threads) if isinstance(r, Result)]
        for model in models:
            if tried := [result for result in results if result.model == model]:
                ordered, rows = order_on_validation(
                    [kept[model], *tried] if model in kept else tried
                )
                kept[model] = best = ordered[0]
                findings.append(Finding(model, best.estimator.inputs, best.scores_at(rows).nse))
        if study.kind is not Kind.SEDIMENT or name != names[-1]:
            findings = list({finding.model: finding for finding in findings}.values())
    if not findings:
        raise Refusal("There are too few complete rows before the test period to compare inputs.")
    return list({(finding.model, finding.inputs): finding for finding in findings}.values())


def _search_order(data: Sequence[Series], study: Study) -> list[str]:
    """The study's own series. The target comes last for sediment, and first for a forecast."""
    others = [name for name in study.series_names if name != study.target]
    others = others or [name for name in preset_series(data, study) if name != study.target]
    return [*others, study.target] if study.kind is Kind.SEDIMENT else [study.target, *others]


def with_findings(study: Study, findings: Sequence[Finding]) -> Study:
    """The study with a scenario for each set of inputs that it lacks."""
    for finding in findings:
        if scenario_of(study, finding) is None:
            study = with_scenario(study, finding.inputs)
    return study


def scenario_of(study: Study, finding: Finding) -> Scenario | None:
    return next((s for s in study.scenarios if set(s.inputs) == set(finding.inputs)), None)
