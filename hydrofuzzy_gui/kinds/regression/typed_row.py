"""The tab of the Apply page in which one row of inputs is typed."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QGridLayout

from hydrofuzzy.kinds.regression.applied import TypedRow
from hydrofuzzy.workflows.pages.applying import ApplyResult
from hydrofuzzy_gui.applied_panel import AppliedPanel
from hydrofuzzy_gui.page import Page
from hydrofuzzy_gui.widgets.banner import Banner
from hydrofuzzy_gui.widgets.basics import Card, ElidedLabel, clear, column, label, row, scrolling
from hydrofuzzy_gui.widgets.fields import NumberBox
from hydrofuzzy_gui.widgets.key_figures import KeyFigureRow
from hydrofuzzy_gui.widgets.table import TableCard


class TypedRowPanel(AppliedPanel):
    """A box for each input, and what every model predicts from them."""

    def __init__(self, page: Page, settings: QSettings) -> None:
        super().__init__(page, settings)
        self._result: ApplyResult | None = None
        self._typed: dict[str, float] = {}
        self.boxes: dict[str, NumberBox] = {}
        self._grid = QGridLayout()
        self._grid.setColumnStretch(0, 1)
        self.key_figures, self.caution, self.table = KeyFigureRow(), Banner(), TableCard()
        note = label(
            "An empty box goes back to the median of the training rows.", "note", wrap=True
        )
        inputs = Card("Inputs, with their training ranges", (scrolling(self._grid, note), 1))
        inputs.setFixedWidth(420)
        layout = row(inputs, (column(self.key_figures, self.caution, (self.table, 1)), 1))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        page.document.replaced.connect(self._forget)

    def _forget(self) -> None:
        self._typed = {}

    def show_result(self, result: ApplyResult) -> None:
        self._result, self.tab_title = result, "One row"
        clear(self._grid)
        self.boxes = {}
        for index, (name, text, extent) in enumerate(self._row().fields()):
            self.boxes[name] = NumberBox(text, partial(self._take, name), self.page.show_error)
            self._grid.addWidget(ElidedLabel("", text), index, 0)
            self._grid.addWidget(self.boxes[name], index, 1)
            self._grid.addWidget(label(extent, "muted"), index, 2)
        self._show()

    def _row(self) -> TypedRow:
        assert self._result is not None
        return TypedRow(self._result.update.applied.run, self._typed)

    def _take(self, name: str, value: float | None) -> None:
        if value is None:
            self._typed.pop(name, None)
        else:
            self._typed[name] = value
        self._show()

    def _show(self) -> None:
        typed = self._row()
        for name, box in self.boxes.items():
            box.show_number(typed.values[name])
        self.key_figures.show_figures(typed.key_figures())
        self.caution.show_message(typed.caution, "warning")
        self.table.show_table(typed.table())
