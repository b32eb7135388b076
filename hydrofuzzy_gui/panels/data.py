"""The Data page: add files, see what was read, and say what each series is."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton

from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.readers.table import Reading, read_table
from hydrofuzzy.reports.data_views import preview_table, series_figure, series_notes, series_table
from hydrofuzzy.series.series import Series, of_quantity
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.studies.study import Kind
from hydrofuzzy_gui import dialogs
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.panels.calculator import Calculator
from hydrofuzzy_gui.panels.page import Page, Step
from hydrofuzzy_gui.plots.card import FigureCard
from hydrofuzzy_gui.widgets.activity import Activity
from hydrofuzzy_gui.widgets.basics import (
    Choice,
    ElidedLabel,
    button,
    column,
    label,
    literal,
    named,
    row,
    styled,
)
from hydrofuzzy_gui.widgets.table import TableCard

_MOST_NOTES = 5


class DataPage(Page):
    works_without_data = True

    def __init__(self, document: Document) -> None:
        super().__init__(
            document,
            "Check what was read",
            "Drop a CSV, TSV or Excel file here, or press Add file.\n"
            "It needs a column of dates and a column for each series, such as Flow (m³/s).",
        )
        self.kind: Kind | None = None
        """The kind of study that the first file should start, or None to tell from its series."""
        self._waiting: list[tuple[Path, ReadOptions]] = []
        self._asking: tuple[Path, ReadOptions] | None = None
        self._row = 0
        self.series_card, self.preview, self.figure = TableCard(), TableCard(), FigureCard()
        self.series_card.view.row_chosen.connect(self._choose)
        self._load_menu = QMenu(self)
        self.load_button = styled(QPushButton("Compute load"), "menu")
        self.load_button.setMenu(self._load_menu)
        tools = button("Add file…", self.ask_for_file), self.load_button
        for index, each in enumerate(
            [*tools, button("Field sample calculator…", self.open_calculator)]
        ):
            self.series_card.tools.insertWidget(index, each)
        self._name = ElidedLabel("heading")
        self.quantity = Choice("Quantity", lambda quantity: self._describe(quantity, None))
        self.unit = named(
            QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), "Unit"
        )
        self.unit.setMinimumWidth(130)
        self.unit.activated.connect(self._take_unit)
        if editor := self.unit.lineEdit():
            editor.setPlaceholderText("unknown")
            editor.editingFinished.connect(self._take_unit)
        hint = label("This describes the values. It does not convert them.", "note")
        remove = button("Remove series", self._remove)
        self.series_card.body.addLayout(
            row(self._name, label("is"), self.quantity, label("in"), self.unit, hint, None, remove)
        )
        self.top.addWidget(Activity(self.worker, "Reading"))
        self.set_body(column(self.series_card, (row((self.figure, 3), (self.preview, 2)), 1)))

    @property
    def _series(self) -> Series:
        return self.project.series[self._row]

    def ask_for_file(self) -> None:
        if path := dialogs.file_to_open(self, "Add a data file", dialogs.DATA_FILES):
            self.add_file(path)

    def add_file(self, path: Path, options: ReadOptions | None = None) -> None:
        self._waiting.append((path, options or ReadOptions()))
        if not self.worker.busy:
            self._read_next()

    def _read_next(self) -> None:
        if self._waiting:
            self._asking = path, options = self._waiting.pop(0)
            self.banner.say("")
            self.worker.start(lambda progress: read_table(path, options), self._take_reading)

    def _take_reading(self, reading: Reading) -> None:
        self.edit(self.project.with_reading(reading, self.kind))
        self._read_next()

    def show_refusal(self, refusal: Refusal) -> None:
        if isinstance(refusal, Ambiguous) and self._asking:
            answers = {
                meaning: partial(self._answer, {refusal.option: choice})
                for choice, meaning in refusal.choices.items()
            }
            self.banner.say(str(refusal), "warning", answers)
        else:
            unread = ", ".join(path.name for path, _ in self._waiting)
            self._waiting.clear()
            self.banner.say(
                f"{refusal} Not read after it: {unread}." if unread else str(refusal), "error"
            )

    def _answer(self, answer: dict[str, Any]) -> None:
        if self._asking:
            path, options = self._asking
            self._waiting.insert(0, (path, replace(options, **answer)))
            self._read_next()

    def reset(self) -> None:
        super().reset()
        self.kind, self._waiting, self._asking, self._row = None, [], None, 0

    def refresh(self) -> None:
        data = self.project.series
        self.set_empty(not data)
        if not data:
            self.set_main("Add file…", self.ask_for_file)
            return
        self.set_next(Step.SCENARIOS)
        self._row = min(self._row, len(data) - 1)
        self.series_card.show_table(series_table(data), most_rows=6)
        self.preview.show_table(preview_table(data))
        self.series_card.view.select(self._row)
        self._choose(self._row)
        self._offer_loads()
        notes = [
            f"{s.name}: {text}"
            for s in self.project.sources
            for text in (s.credit, *s.notes)
            if text
        ]
        notes = [note for series in data for note in series_notes(series)] + notes
        more = [f"There are {len(notes) - _MOST_NOTES} more notes in the report."]
        self.banner.say(" ".join(notes[:_MOST_NOTES] + more * (len(notes) > _MOST_NOTES)))

    def _choose(self, row: int) -> None:
        self._row = row
        series = self._series
        self._name.setText(series.name)
        self.quantity.offer(((each, each.label) for each in Quantity), series.quantity)
        self.unit.clear()
        self.unit.addItems(series.quantity.units)
        self.unit.setCurrentIndex(self.unit.findText(series.unit))
        self.unit.setEditText(series.unit)
        for control in (self.quantity, self.unit):
            control.setEnabled(not series.computed_from)
        self.figure.show_figure(series_figure(series))

    def _offer_loads(self) -> None:
        self._load_menu.clear()
        data = self.project.series
        for concentration in of_quantity(data, Quantity.CONCENTRATION):
            for flow in of_quantity(data, Quantity.DISCHARGE):
                action = partial(self._compute_load, concentration.name, flow.name)
                self._load_menu.addAction(literal(f"{concentration.name} × {flow.name}"), action)
        self.load_button.setVisible(not self._load_menu.isEmpty())

    def _compute_load(self, concentration: str, discharge: str) -> None:
        with self.refusals_shown():
            self.edit(self.project.with_load(concentration, discharge))

    def _take_unit(self) -> None:
        if self.project.series:
            self._describe(self._series.quantity, self.unit.currentText().strip())

    def _describe(self, quantity: Quantity, unit: str | None) -> None:
        series = self._series
        unit = series.unit if unit is None else unit
        if (quantity, unit) != (series.quantity, series.unit):
            self.edit(self.project.with_description(series.name, quantity, unit))

    def _remove(self) -> None:
        with self.refusals_shown():
            self.edit(self.project.without_series(self._series.name))

    def open_calculator(self) -> None:
        (self.findChild(Calculator) or Calculator(self)).show()
