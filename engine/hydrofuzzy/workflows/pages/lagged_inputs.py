"""The lagged inputs of a comparison's scenarios, as a grid in which each can be ticked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from hydrofuzzy.comparison.kind import ComparisonKind
from hydrofuzzy.comparison.plan import Plan
from hydrofuzzy.comparison.simulated import simulated_series
from hydrofuzzy.comparison.views.input_search import SearchView, search_view
from hydrofuzzy.comparison.views.lags import correlation_figure, partial_autocorrelation_figure
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import sentences
from hydrofuzzy.kinds.registry import kind_of
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.lagged_table import SEASON, Input, series_of
from hydrofuzzy.series.series import find, of_quantity, symbols
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.study import presets
from hydrofuzzy.study.study import ScenarioStudy
from hydrofuzzy.workflows.pages.scenarios import ScenarioSetup

_MAX_INPUTS_PER_ROW = 9


@dataclass(frozen=True)
class InputCell:
    """A cell of the grid, which says whether a scenario uses an input."""

    input: Input
    is_used: bool
    description: str


@dataclass(frozen=True)
class GridRow:
    """A row of the grid, with the index of the scenario that it belongs to."""

    scenario: int
    cells: list[str | InputCell]


class ComparisonSetup:
    """The plan of a comparison, and the grid of its scenarios' inputs.

    Making one plans the study, which takes long on a long record. It takes over from `previous`
    the columns that the user added, and the step to show while the study is refused.
    """

    def __init__(self, project: Project, previous: "ComparisonSetup | None" = None) -> None:
        self._data = data = project.series
        self._sites = project.sites
        self.study = study = cast(ScenarioStudy, project.current.study)
        self._kind = kind = cast(ComparisonKind[ScenarioStudy, Any], kind_of(study))
        self._added_inputs: list[Input] = list(previous._added_inputs) if previous else []
        self._plan: Plan | None = None
        self.refusal: Refusal | None = None
        self.general: ScenarioSetup = ScenarioSetup(project)
        """Its target, leads, season, site and periods."""
        try:
            plan = kind.plan(data, study)
            simulated_series(data, study, plan.periods.step)
            self._plan = plan
            self.general = ScenarioSetup(project, plan.periods.step, plan.periods)
        except Refusal as refusal:
            self.refusal = refusal
            if previous:
                self.general = ScenarioSetup(project, previous.general.step)
        try:
            self.note = kind.inputs_note(data, study)
        except Refusal:
            self.note = ""
        present = {"", *(series.name for series in data)}
        added = [item for item in self._added_inputs if item.series in present]
        self._inputs = presets.offered_inputs(data, study, added)
        names = series_of(self._inputs)
        short_names = symbols([find(data, name) for name in names])
        self.symbols = {name: short_names[name] for name in names}

    @property
    def caution(self) -> str:
        return sentences(*self._plan.cautions()) if self._plan else ""

    @property
    def can_train(self) -> bool:
        return self._plan is not None and not all(case.skip_reason for case in self._plan.cases)

    @property
    def symbol_key(self) -> str:
        pairs = self.symbols.items()
        return ",  ".join(f"{symbol} is {name}" for name, symbol in pairs if symbol != name)

    @property
    def search(self) -> SearchView | None:
        """The view of the latest search for inputs, if there has been one."""
        return search_view(self.study, symbols(self._data) | self.symbols)

    def correlation_figure(self, name: str) -> Figure:
        return correlation_figure(self._data, self.study, name)

    def partial_autocorrelation_figure(self, name: str) -> Figure:
        return partial_autocorrelation_figure(self._data, self.study, name, self._sites)

    def addable_inputs(self) -> dict[str, list[tuple[str, Input]]]:
        """Return, by series, the columns that could be added to the grid, with their captions."""
        return {
            series.name: [
                (item.label(self.symbols), item)
                for item in presets.addable_inputs(
                    self._data, self.study, series.name, self._inputs
                )
            ]
            for series in self._data
            if series.count
        }

    def add_column(self, item: Input) -> None:
        """Give the grid of the next set-up a column that no scenario uses yet."""
        self._added_inputs.append(item)

    def add_season_column(self) -> None:
        self._added_inputs += SEASON

    def grid(self) -> tuple[list[str], list[GridRow]]:
        """Return the headings and the rows of the grid."""
        headings, layout = self._layout()
        usable = {
            case.scenario.name: "too few"
            if case.skip_reason
            else f"{len(case.samples.observed()):,}"
            for case in reversed(self._plan.cases if self._plan else ())
        }
        rows = []
        for index, scenario in enumerate(self.study.scenarios):
            name, count = scenario.name, usable.get(scenario.name, "")
            for line in layout:
                cells: list[str | InputCell] = [
                    item
                    if isinstance(item, str)
                    else InputCell(
                        item,
                        item in scenario.inputs,
                        f"{item.label(self.symbols)} in {scenario.name}",
                    )
                    for item in line
                ]
                rows.append(GridRow(index, [name, *cells, count]))
                name = count = ""
        return ["Scenario", *headings, f"Usable {self.general.step.noun}s"], rows

    def _layout(self) -> tuple[list[str], Sequence[Sequence[str | Input]]]:
        """A scenario has one row or, if that would be too wide, one for each series."""
        # One tick stands for the sine and the cosine of the season.
        inputs = [item for item in self._inputs if item != SEASON[1]]
        labels = [item.label(self.symbols) if item.series else "Season" for item in inputs]
        if len(inputs) <= _MAX_INPUTS_PER_ROW and sum(map(len, labels)) <= 8 * _MAX_INPUTS_PER_ROW:
            return labels, [inputs]
        columns = sorted(
            {replace(item, series="") for item in inputs},
            key=lambda item: (item.derived or "", item.lag),
        )
        layout: list[list[str | Input]] = []
        for name in dict.fromkeys(item.series for item in inputs):
            items = (replace(column, series=name) for column in columns)
            layout.append([name or "Calendar", *(item if item in inputs else "" for item in items)])
        return ["Series", *map(_heading, columns)], layout

    def simulation_options(self) -> dict[str, str]:
        """Return the text of each series that could be a simulation of the target, by its name."""
        target = find(self._data, self.study.target)
        alike = of_quantity(self._data, *{target.quantity, Quantity.UNKNOWN})
        return {
            series.name: series.with_unit(series.name)
            for series in self._data
            if series.name in self.study.simulated or (series in alike and series is not target)
        }

    def with_simulated_toggled(self, name: str) -> ScenarioStudy:
        names = [n for n in self.simulation_options() if (n in self.study.simulated) != (n == name)]
        return self._kind.with_simulated(self._data, self.study, names)

    def with_new_scenario(self) -> ScenarioStudy:
        """The new scenario starts as a copy of the last."""
        scenarios = self.study.scenarios
        return self.study.with_scenario(scenarios[-1].inputs if scenarios else self._inputs[:1])

    def without_scenario(self, index: int) -> ScenarioStudy:
        scenarios = self.study.scenarios
        return replace(self.study, scenarios=scenarios[:index] + scenarios[index + 1 :])

    def with_input_toggled(self, index: int, toggled: Input) -> ScenarioStudy:
        scenarios = list(self.study.scenarios)
        used = set(scenarios[index].inputs) ^ set(SEASON if toggled in SEASON else [toggled])
        inputs = tuple(item for item in self._inputs if item in used)
        scenarios[index] = replace(scenarios[index], inputs=inputs)
        return replace(self.study, scenarios=tuple(scenarios))


def _heading(column: Input) -> str:
    if column in SEASON:
        return "Season"
    lag = f"t−{column.lag}" if column.lag else "t"
    if column.derived:
        return f"{column.derived.noun} at {lag}".replace(" ", "\n", 1)
    return lag
