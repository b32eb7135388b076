"""The set-up of a regression: its target, inputs, split and any spreads."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.kinds.regression.setup_view import MAX_FIGURES, RegressionSetup
from hydrofuzzy_gui.page import Page, PageName
from hydrofuzzy_gui.plots.card import FigureCard
from hydrofuzzy_gui.setup.panel import SetupPanel
from hydrofuzzy_gui.widgets.basics import (
    Card,
    Choice,
    clear,
    column,
    label,
    literal,
    named,
    row,
    scrolling,
)
from hydrofuzzy_gui.widgets.fields import NumberBox


class RegressionPanel(SetupPanel):
    """The set-up panel of a regression."""

    has_input_controls = True

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.target = Choice("Target", lambda name: page.edit_study(self._setup.with_target(name)))
        self.inputs: dict[str, QCheckBox] = {}
        self._input_list = column(spacing=4)
        self.test_column = Choice(
            "Test rows", lambda name: page.edit_study(self._setup.with_test_column(name))
        )
        self.test_value = Choice("Value in the test rows", self._set_test_value)
        self.test_percent = self._number("Percentage of test rows", "test_percent", float)
        self.folds = self._number("Folds", "folds", round)
        self.seed = self._number("Seed", "seed", round)
        self.fuzzy_column = Choice("Fuzzy column", lambda _: self._show_spreads())
        self.left = Choice("Spread, or left spread", self._take_spreads)
        self.right = Choice("Right spread", self._take_spreads)
        self.levels = named(QLineEdit(), "α levels")
        self.levels.editingFinished.connect(self._take_levels)
        for choice in self._choices():
            choice.setMaximumWidth(210)
        self.figures = [FigureCard() for _ in range(MAX_FIGURES)]
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        for card in self.figures:
            self._grid.addWidget(card, 0, 0)
        self.set_content(row(self._card(), (self._grid, 1)))

    def _choices(self) -> list[Choice]:
        return [
            self.target,
            self.test_column,
            self.test_value,
            self.fuzzy_column,
            self.left,
            self.right,
        ]

    def _number(self, name: str, field: str, convert: Any) -> NumberBox:
        def take(value: float | None) -> None:
            if value is not None:
                self.page.edit_study(replace(self._setup.study, **{field: convert(value)}))
            box.show_number(getattr(self._setup.study, field))

        box = NumberBox(name, take, self.page.show_error)
        return box

    def _card(self) -> Card:
        self._split = QFormLayout()
        self._split.addRow("Test rows", self.test_column)
        self._split.addRow("Share (%)", self.test_percent)
        self._split.addRow("With the value", self.test_value)
        self._split.addRow("Folds", row(self.folds, label("Seed"), self.seed, None))
        fuzzy = QFormLayout()
        fuzzy.addRow("Centre", self.fuzzy_column)
        fuzzy.addRow("Spread", self.left)
        fuzzy.addRow("Right spread", self.right)
        fuzzy.addRow("α levels", self.levels)
        parts = scrolling(
            row(label("Target", "heading"), self.target, None),
            column(label("Inputs", "heading"), self._input_list, spacing=4),
            column(label("Split", "heading"), self._split, spacing=4),
            column(label("Fuzzy observations", "heading"), fuzzy, spacing=4),
            spacing=12,
        )
        card = Card("Columns", (parts, 1))
        card.setFixedWidth(350)
        return card

    @property
    def _setup(self) -> RegressionSetup:
        return RegressionSetup.of(self.page.project.series, self.page.study)

    def refresh(self) -> None:
        page, project = self.page, self.page.project
        self._show_choices()
        preview = self.compute(self._setup.preview)
        if project is not page.project:
            return
        page.set_next(PageName.TRAIN, not isinstance(preview, Refusal))
        if isinstance(preview, Refusal):
            page.show_refusal(preview)
            figures = []
        else:
            page.banner.show_message(preview.sentence)
            figures = preview.figures
        across = 3 if len(figures) > 4 else 2 if len(figures) > 1 else 1
        for index in range(3):
            self._grid.setColumnStretch(index, int(index < across))
        for index, card in enumerate(self.figures):
            card.setVisible(index < len(figures))
            if index < len(figures):
                self._grid.addWidget(card, *divmod(index, across))
                card.show_figure(figures[index])

    def _show_choices(self) -> None:
        setup = self._setup
        study, columns = setup.study, setup.numeric_columns()
        self.target.offer(columns.items(), study.target)
        self._show_inputs(setup.input_options())
        name = next(iter(study.test_where), "")
        self.test_column.offer(setup.test_columns().items(), name)
        self.test_value.offer(
            setup.test_values(name).items() if name else (), study.test_where.get(name)
        )
        self._split.setRowVisible(self.test_value, bool(name))
        self._split.setRowVisible(self.test_percent, not name)
        self.test_percent.show_number(study.test_percent)
        self.folds.show_number(study.folds)
        self.seed.show_number(study.seed)
        centres = [(n, columns.get(n, n)) for n in (study.target, *study.inputs)]
        self.fuzzy_column.offer(centres, self.fuzzy_column.value)
        self._show_spreads()
        self.levels.setText(setup.levels_text)

    def _show_inputs(self, offered: Mapping[str, str]) -> None:
        if list(offered) != list(self.inputs):
            clear(self._input_list)
            self.inputs = {name: QCheckBox() for name in offered}
            for box in self.inputs.values():
                box.clicked.connect(self._take_inputs)
                self._input_list.addWidget(box, alignment=Qt.AlignmentFlag.AlignLeft)
        for name, box in self.inputs.items():
            box.setText(literal(offered[name]))
            box.setChecked(name in self._setup.study.inputs)

    def _show_spreads(self) -> None:
        setup, centre = self._setup, self.fuzzy_column.value
        left, right, *_ = *setup.study.spreads.get(centre, ()), "", ""
        options = {name: text for name, text in setup.spread_options().items() if name != centre}
        self.left.offer((options | {"": "None: it is crisp"}).items(), left)
        self.right.offer((options | {"": "The same"}).items(), right)
        self.right.setEnabled(bool(left))

    def _take_inputs(self) -> None:
        ticked = [name for name, box in self.inputs.items() if box.isChecked()]
        self.page.edit_study(self._setup.study.with_inputs(ticked))

    def _set_test_value(self, value: Any) -> None:
        self.page.edit_study(replace(self._setup.study, test_where={self.test_column.value: value}))

    def _take_spreads(self, _: str) -> None:
        right = self.right.value if self.left.value else ""
        self.page.edit_study(
            self._setup.with_spreads(self.fuzzy_column.value, self.left.value, right)
        )

    def _take_levels(self) -> None:
        if self.levels.isModified():
            self.levels.setModified(False)
            with self.page.refusals_shown():
                self.page.edit_study(self._setup.with_levels(self.levels.text()))
            self.levels.setText(self._setup.levels_text)
