"""Sound default studies, made from what the data holds."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hydrofuzzy.errors import Refusal
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.units import SEDIMENT, Quantity
from hydrofuzzy.studies.checks import gives_answer_away
from hydrofuzzy.studies.periods import default_test_start
from hydrofuzzy.studies.study import Kind, Scenario, Study

LONGEST_PRESET_LAG = 3


def likely_kind(data: Sequence[Series]) -> Kind:
    is_sediment = of_quantity(data, *SEDIMENT) or _named_sediment(data)
    return Kind.SEDIMENT if is_sediment else Kind.FORECAST


def _named_sediment(data: Sequence[Series]) -> list[Series]:
    return [s for s in of_quantity(data, Quantity.UNKNOWN) if "sed" in s.name.lower()]


def default_study(data: Sequence[Series], kind: Kind, target: str | None = None) -> Study:
    wanted = find(data, target) if target else _likely_target(data, kind)
    if not wanted.count:
        raise Refusal(f"The series “{wanted.name}” has no values.")
    test_from = default_test_start(wanted.times[wanted.valid])
    study = Study(kind, wanted.name, (), test_from, leads=(int(kind is Kind.FORECAST),))
    return replace(study, scenarios=preset_scenarios(data, study))


def _likely_target(data: Sequence[Series], kind: Kind) -> Series:
    if kind is Kind.SEDIMENT:
        candidates = of_quantity(data, *SEDIMENT) + _named_sediment(data)
    else:
        # Of several gauges, the one with most water lies furthest downstream.
        flows = of_quantity(data, Quantity.DISCHARGE)
        candidates = sorted(flows, key=lambda series: -series.values[series.valid].mean())
        candidates += of_quantity(data, Quantity.STAGE)
    candidates += reversed(of_quantity(data, *Quantity))
    if not candidates:
        raise Refusal("Add a data file first.")
    return candidates[0]


def first_lag(data: Sequence[Series], study: Study, name: str) -> int:
    """The shortest lag at which a series may be an input."""
    return int(0 in study.leads and gives_answer_away(data, study.target, name, study.test_from))


def preset_series(data: Sequence[Series], study: Study) -> list[str]:
    """The series that presets and searches draw on, in the order in which they are added."""
    if study.kind is Kind.SEDIMENT:
        others = of_quantity(data, Quantity.DISCHARGE, Quantity.STAGE, Quantity.UNKNOWN)
        flows = [s.name for s in others if s.name != study.target]
        return [*[name for name in flows if not first_lag(data, study, name)][:1], study.target]
    drivers = Quantity.PRECIPITATION, Quantity.DISCHARGE, Quantity.STAGE, Quantity.TEMPERATURE
    return list(dict.fromkeys([study.target, *(s.name for s in of_quantity(data, *drivers))]))[:5]


def preset_scenarios(data: Sequence[Series], study: Study) -> tuple[Scenario, ...]:
    """For sediment, S1–S7 of Adnan et al. (2019). For a forecast, one more series in each."""
    steps: list[list[Input]] = []
    for name in preset_series(data, study):
        first = first_lag(data, study, name)
        if study.kind is Kind.SEDIMENT:
            steps += [[Input(name, lag)] for lag in range(first, LONGEST_PRESET_LAG + 1)]
        else:
            lags = 1 if find(data, name).quantity is Quantity.TEMPERATURE else 2
            steps.append([Input(name, lag) for lag in range(first, first + lags)])
    sets = itertools.accumulate(steps)
    return tuple(Scenario(f"S{n}", tuple(inputs)) for n, inputs in enumerate(sets, 1))


def with_scenario(study: Study, inputs: Iterable[Input]) -> Study:
    """The study with one more scenario, under the next free name."""
    taken = {scenario.name for scenario in study.scenarios}
    name = next(f"S{n}" for n in itertools.count(len(taken) + 1) if f"S{n}" not in taken)
    return replace(study, scenarios=(*study.scenarios, Scenario(name, tuple(inputs))))


def with_target(data: Sequence[Series], study: Study, target: str) -> Study:
    """The study for another target, whose inputs start again from the preset."""
    study = replace(study, target=target, threshold=None)
    return replace(study, scenarios=preset_scenarios(data, study))


def with_leads(data: Sequence[Series], study: Study, leads: Iterable[int]) -> Study:
    """A preset follows the leads. Other scenarios only lose inputs that would be the answer."""
    changed = replace(study, leads=tuple(sorted(leads)))
    if study.scenarios == preset_scenarios(data, study):
        return replace(changed, scenarios=preset_scenarios(data, changed))
    first = {name: first_lag(data, changed, name) for name in study.series_names}
    return changed.keeping_inputs(lambda item: item.lag >= first[item.series])


def offered_inputs(
    data: Sequence[Series], study: Study, extra: Sequence[Input] = ()
) -> list[Input]:
    """The inputs to choose among: those in use, `extra`, and the short lags of their series."""
    wanted = [*(item for scenario in study.scenarios for item in scenario.inputs), *extra]
    names = [item.series for item in wanted] or preset_series(data, study)
    offered = []
    for name in dict.fromkeys([*names, study.target]):
        first = first_lag(data, study, name)
        used = {i.lag for s in study.scenarios for i in s.inputs if i.series == name}
        lags = {
            *range(LONGEST_PRESET_LAG + 1),
            *(item.lag for item in extra if item.series == name),
        }
        offered += [Input(name, lag) for lag in sorted(used | {k for k in lags if k >= first})]
    return offered
