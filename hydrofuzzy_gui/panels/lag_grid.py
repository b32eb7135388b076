"""The grid of scenarios against lagged inputs, with a tick for each input in use."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel

from hydrofuzzy.series.samples import Input
from hydrofuzzy.studies.study import Scenario
from hydrofuzzy_gui.widgets.table import Grid


class LagGrid(Grid):
    edited = Signal(object)
    """The new scenarios."""

    def __init__(self) -> None:
        super().__init__()
        self._items = QStandardItemModel(self)
        self._scenarios: tuple[Scenario, ...] = ()
        self._inputs: Sequence[Input] = ()
        self.setModel(self._items)
        self.setAccessibleName("Inputs of each scenario")
        self.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.clicked.connect(self._toggle)

    def show_scenarios(
        self,
        scenarios: tuple[Scenario, ...],
        inputs: Sequence[Input],
        symbols: Mapping[str, str],
        usable: tuple[str, Mapping[str, str]],
    ) -> None:
        """`usable` is the last column's heading, and its text for each scenario."""
        self._scenarios, self._inputs = scenarios, inputs
        items, labels = self._items, [item.label(symbols) for item in inputs]
        items.setRowCount(len(scenarios))
        items.setColumnCount(len(inputs) + 2)
        items.setHorizontalHeaderLabels(["Scenario", *labels, usable[0]])
        for r, scenario in enumerate(scenarios):
            for c, text in enumerate(
                [scenario.name, *[""] * len(inputs), usable[1].get(scenario.name, "")]
            ):
                cell = QStandardItem(text)
                cell.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                if 0 < c <= len(inputs):
                    used = inputs[c - 1] in scenario.inputs
                    cell.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
                    cell.setAccessibleText(f"{labels[c - 1]} in {scenario.name}")
                items.setItem(r, c, cell)
        self.fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex())
        elif event.key() == Qt.Key.Key_Delete:
            self.remove_current()
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        if 0 < index.column() <= len(self._inputs):
            scenarios = list(self._scenarios)
            chosen = set(scenarios[index.row()].inputs) ^ {self._inputs[index.column() - 1]}
            inputs = tuple(item for item in self._inputs if item in chosen)
            scenarios[index.row()] = replace(scenarios[index.row()], inputs=inputs)
            self.edited.emit(tuple(scenarios))

    def remove_current(self) -> None:
        """The selected scenario, or else the last."""
        row = (
            self.currentIndex().row() if self.currentIndex().isValid() else len(self._scenarios) - 1
        )
        self.edited.emit(tuple(s for index, s in enumerate(self._scenarios) if index != row))
