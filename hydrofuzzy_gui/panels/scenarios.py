"""The Scenarios page: the target, its inputs, and the periods."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from hydrofuzzy.errors import Refusal
from hydrofuzzy.reports.data_views import correlation_figure, series_figure
from hydrofuzzy.reports.tables import findings_text
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.series import find, symbols
from hydrofuzzy.series.step import Step as TimeStep
from hydrofuzzy.studies import presets
from hydrofuzzy.studies.periods import Periods
from hydrofuzzy.studies.plan import Plan, make_plan
from hydrofuzzy.studies.search import Finding, search_inputs, with_findings
from hydrofuzzy.studies.study import Kind, Study
from hydrofuzzy.wording import listed
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.panels.lag_grid import LagGrid
from hydrofuzzy_gui.panels.page import Page, Step
from hydrofuzzy_gui.plots.card import FigureCard
from hydrofuzzy_gui.widgets.activity import Activity
from hydrofuzzy_gui.widgets.basics import (
    Card,
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    label,
    literal,
    row,
    styled,
)
from hydrofuzzy_gui.widgets.date_box import DateBox

_LEADS = (0, 1, 2, 3, 4, 5, 6, 7, 10, 12, 24)
_DATE_FIELDS = {"validation_from": "Validation from", "test_from": "Test from"}


class ScenariosPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "What should be estimated, and from what?", "")
        self._added: list[Input] = []
        """Columns of the grid that no scenario uses yet."""
        self._step = TimeStep("D")
        self._record: object = None
        self._symbols: dict[str, str] = {}
        self.target = Choice("Target", self._set_target)
        self.leads, self._add = (styled(QPushButton(text), "menu") for text in ("", "Add"))
        self._lead_menu, self._add_menu = QMenu(self), QMenu(self)
        self.leads.setMenu(self._lead_menu)
        self._add.setMenu(self._add_menu)
        aim = styled(QFrame(), "card")
        self._key = ElidedLabel("note")
        aim.setLayout(
            row(label("Estimate"), self.target, label("for"), self.leads, None, self._key)
        )

        self.grid = LagGrid()
        self.grid.edited.connect(lambda s: self.edit_study(replace(self.study, scenarios=s)))
        self.preset_button = button("Preset", self._use_preset)
        self.search_button = button("Find best inputs", self._search)
        self.search_button.setToolTip("Add lags one by one for each method, judged on validation")
        inputs = Card("Inputs", (self.grid, 1))
        remove = button("Remove scenario", self.grid.remove_current)
        fill(inputs.tools, [self._add, remove, self.preset_button, self.search_button], spacing=6)

        self.correlations = FigureCard()
        self._correlated = Choice("Series to correlate", lambda name: self._show_correlations())
        self._correlated.setFixedWidth(64)
        self._correlated.view().setMinimumWidth(220)
        self.correlations.tools.insertWidget(0, self._correlated)

        self.periods = FigureCard(
            "Drag the edges or type dates. The test period is never used for tuning."
        )
        self.periods.plot.edges_movable = True
        self.periods.plot.edge_moved.connect(self._drag_edge)
        self.dates = {
            field: DateBox(
                text, partial(self._set_date, field), partial(self.banner.say, tone="error")
            )
            for field, text in _DATE_FIELDS.items()
        }
        dates = [
            part
            for field, text in _DATE_FIELDS.items()
            for part in (label(text), self.dates[field])
        ]
        self.periods.tools.insertLayout(0, row(*dates, label()))

        self.top.addWidget(Activity(self.worker, "Comparing inputs"))
        self.worker.busy_changed.connect(
            lambda: self.search_button.setEnabled(not self.worker.busy)
        )
        self.set_body(column(aim, (row((inputs, 9), (self.correlations, 4)), 1), (self.periods, 1)))
        self.set_empty(False)

    def reset(self) -> None:
        super().reset()
        self._added = []

    def refresh(self) -> None:
        data, study = self.project.series, self.study
        plan: Plan | None = None
        with self.refusals_shown():
            plan = make_plan(data, study)
            self._step = plan.periods.step
            self._show_cautions(plan)
        self.set_next(Step.TRAIN, plan is not None and not all(f.obstacle for f in plan.frames))
        self.target.offer(((s.name, s.with_unit(s.name)) for s in data if s.count), study.target)
        self.preset_button.setText("Paper's S1–S7" if study.kind is Kind.SEDIMENT else "Preset")
        self._show_leads()
        self._show_grid(plan)
        self._show_correlations()
        self._show_periods(plan)

    def _show_cautions(self, plan: Plan) -> None:
        blocked = {f.scenario.name: f.obstacle for f in reversed(plan.frames) if f.obstacle}
        cautions = list(plan.notes)
        if blocked:
            names = list(reversed(blocked))
            cautions.append(f"{listed(names)} will be skipped. {names[0]}: {blocked[names[0]]}")
        self.banner.say(" ".join(cautions), "warning")

    def _show_leads(self) -> None:
        def text(lead: int) -> str:
            return f"{self._step.describe(lead)} ahead" if lead else f"the same {self._step.noun}"

        chosen = self.study.leads
        self.leads.setText(listed(map(text, chosen), 4))
        self.leads.setAccessibleName(f"Leads: {self.leads.text()}")
        self._lead_menu.clear()
        for lead in sorted({*_LEADS, *chosen}):
            action = self._lead_menu.addAction(text(lead), partial(self._toggle_lead, lead))
            action.setCheckable(True)
            action.setChecked(lead in chosen)

    def _show_grid(self, plan: Plan | None) -> None:
        data, study = self.project.series, self.study
        present = {series.name for series in data}
        inputs = presets.offered_inputs(
            data, study, [i for i in self._added if i.series in present]
        )
        names = list(dict.fromkeys(item.series for item in inputs))
        self._symbols = short = symbols([find(data, name) for name in names])
        self._key.setText(",  ".join(f"{short[n]} is {n}" for n in names if short[n] != n))
        usable = {
            frame.scenario.name: "too few"
            if frame.obstacle
            else f"{len(frame.samples.observed()):,}"
            for frame in reversed(plan.frames if plan else ())
        }
        self.grid.show_scenarios(
            study.scenarios, inputs, short, (f"Usable {self._step.noun}s", usable)
        )
        self._correlated.offer(((name, short[name]) for name in names), self._correlated.value)
        self._add_menu.clear()
        self._add_menu.addAction("Scenario", partial(self._add_scenario, inputs[:1]))
        self._add_menu.addSeparator()
        for series in (series for series in data if series.count):
            lag = 1 + max((item.lag for item in inputs if item.series == series.name), default=-1)
            text = f"Lag {lag} of {series.name}" if lag else f"Series {series.name}"
            self._add_menu.addAction(
                literal(text), partial(self._add_column, Input(series.name, lag))
            )

    def _show_correlations(self) -> None:
        with self.refusals_shown():
            name = self._correlated.value
            figure = correlation_figure(self.project.series, self.study, name, self._step)
            self.correlations.show_figure(figure)

    def _show_periods(self, plan: Plan | None) -> None:
        study, target = self.study, find(self.project.series, self.study.target)
        start = study.validation_from or study.test_from
        periods = plan.periods if plan else Periods(start, study.test_from, self._step)
        for field, box in self.dates.items():
            box.show_date(getattr(periods, field))
        self.periods.show_figure(series_figure(target, periods), keep_zoom=target is self._record)
        self._record = target

    def _set_target(self, name: str) -> None:
        if name != self.study.target:
            self.edit_study(presets.with_target(self.project.series, self.study, name))

    def _toggle_lead(self, lead: int) -> None:
        leads = set(self.study.leads) ^ {lead} or {lead}
        self.edit_study(presets.with_leads(self.project.series, self.study, leads))
        self._show_leads()

    def _use_preset(self) -> None:
        scenarios = presets.preset_scenarios(self.project.series, self.study)
        self.edit_study(replace(self.study, scenarios=scenarios))

    def _add_scenario(self, fallback: list[Input]) -> None:
        scenarios = self.study.scenarios
        self.edit_study(
            presets.with_scenario(self.study, scenarios[-1].inputs if scenarios else fallback)
        )
        self.grid.scrollToBottom()

    def _add_column(self, item: Input) -> None:
        self._added.append(item)
        self.refresh()

    def _drag_edge(self, edge: int, seconds: float) -> None:
        day = datetime(1970, 1, 1) + timedelta(days=round(seconds / 86_400))
        # The refresh replaces the dragged line, which must first finish with its mouse event.
        QTimer.singleShot(0, self, partial(self._set_date, list(_DATE_FIELDS)[edge], day))

    def _set_date(self, field: str, day: datetime) -> None:
        if field == "test_from":
            kept = self.study.validation_from
            kept = kept if kept and kept < day else None
            self.edit_study(replace(self.study, test_from=day, validation_from=kept))
        else:
            self.edit_study(replace(self.study, validation_from=day))

    def _search(self) -> None:
        data, study = self.project.series, self.study
        self.worker.start(partial(search_inputs, data, study), partial(self._take_findings, study))

    def _take_findings(self, searched: Study, findings: list[Finding]) -> None:
        if not self.project.studies or self.study != searched:
            raise Refusal("The study changed during the search. Press Find best inputs again.")
        self.edit_study(with_findings(searched, findings))
        text = findings_text(findings, self.study, symbols(self.project.series) | self._symbols)
        self.banner.say_lines([("Best inputs on validation.", text)])
