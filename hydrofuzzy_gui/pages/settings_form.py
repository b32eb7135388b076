"""A method's expert settings, built from the ranges and help in its dataclass."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QLineEdit, QWidget

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.settings import Grid, SettingSpec, Value
from hydrofuzzy_gui.widgets.basics import Choice, label, named

Editor = QCheckBox | QDoubleSpinBox | Choice


class _Number(QDoubleSpinBox):
    """A spin box that shows no trailing zeros."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        # The wheel scrolls the list of methods.
        event.ignore()

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


class _GridBox(QLineEdit):
    """The values over which one setting is tuned, typed as a list."""

    def __init__(self, spec: SettingSpec, take: Callable[[tuple[Value, ...]], None]) -> None:
        super().__init__()
        self._spec = spec
        self._take = take
        self.values: tuple[Value, ...] = ()
        self.editingFinished.connect(self._read)
        self.problem = label(role="tag", wrap=True)
        self.problem.hide()

    def show_values(self, values: tuple[Value, ...]) -> None:
        self.values = values
        self.setText(self._spec.grid_text(values))
        self.setCursorPosition(0)
        self.setToolTip(f"The values to try: {self.text()}.\n{self._spec.grid_help}")
        self.problem.hide()

    def _read(self) -> None:
        if self.text() == self._spec.grid_text(self.values):
            return
        try:
            self._take(self._spec.read_grid(self.text()))
        except Refusal as refusal:
            self.show_values(self.values)
            self.problem.setText(f"The grid was not changed. {refusal}")
            self.problem.show()


class SettingsForm(QWidget):
    """The form for one method's expert settings, each of which is either fixed or tuned.

    With `edits_grids`, any setting of a tuned method can be tuned, over values that the user types.
    """

    edited = Signal()

    def __init__(self, method: Method, edits_grids: bool = False) -> None:
        super().__init__()
        self._settings = method.settings
        self._specs = method.settings.specs()
        self.editors: dict[str, Editor] = {}
        self.tuned: dict[str, QCheckBox] = {}
        self.grids: dict[str, _GridBox] = {}
        layout = QGridLayout(self)
        layout.setContentsMargins(22, 2, 4, 4)
        layout.setColumnMinimumWidth(0, 100)
        layout.setColumnMinimumWidth(2, 56)
        layout.setColumnStretch(1, 1)
        # The settings that are usually tuned come first, where no scrolling hides them.
        specs = sorted(self._specs.items(), key=lambda pair: not pair[1].tuned_over)
        for index, (name, spec) in enumerate(specs):
            row = 2 * index
            self.editors[name] = editor = named(self._editor(spec), f"{method.label} {spec.label}")
            for column, widget in enumerate((label(spec.label, wrap=True), editor)):
                widget.setToolTip(spec.help)
                layout.addWidget(widget, row, column)
            if edits_grids and method.is_tuned:
                values = _GridBox(spec, partial(self._take_grid, name))
                self.grids[name] = named(values, f"{method.label} {spec.label} values to try")
                layout.addWidget(values, row, 1)
                layout.addWidget(values.problem, row + 1, 0, 1, 3)
            if spec.tuned_over or name in self.grids:
                self.tuned[name] = box = named(QCheckBox("Tune"), f"Tune {spec.label}")
                box.setToolTip("Try several values, and choose among them on validation.")
                box.clicked.connect(self.edited)
                layout.addWidget(box, row, 2)

    def _editor(self, spec: SettingSpec) -> Editor:
        if spec.choices:
            return Choice(spec.label, lambda _: self.edited.emit())
        if isinstance(spec.default, bool):
            box = QCheckBox()
            box.clicked.connect(self.edited)
            return box
        number = _Number()
        number.setKeyboardTracking(False)
        if isinstance(spec.default, int):
            number.setDecimals(0)
        else:
            number.setDecimals(10)
            number.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        number.setRange(spec.low, spec.high)
        if spec.zero_is_automatic:
            number.setSpecialValueText(spec.text(0))
        number.valueChanged.connect(self.edited)
        return number

    def _take_grid(self, name: str, values: tuple[Value, ...]) -> None:
        self._settings.options(self.fixed(), {**self.grid(), name: values})
        self.grids[name].show_values(values)
        self.edited.emit()

    def show_fixed(self, fixed: Mapping[str, Value], grid: Grid | None = None) -> None:
        """Show the settings that are fixed, and the grids that replace the usual ones."""
        grid = grid or {}
        self.blockSignals(True)
        for name, editor in self.editors.items():
            spec = self._specs[name]
            value = fixed.get(name, spec.default)
            if isinstance(editor, QCheckBox):
                editor.setChecked(bool(value))
            elif isinstance(editor, Choice):
                editor.offer(
                    ((key, text.capitalize()) for key, text in spec.choices.items()), value
                )
            else:
                editor.setValue(float(value))
        for name, box in self.tuned.items():
            spec = self._specs[name]
            is_tuned = name not in fixed and (name in grid or bool(spec.tuned_over))
            box.setChecked(is_tuned)
            self.editors[name].setEnabled(not is_tuned)
            if values := self.grids.get(name):
                first = spec.first_grid(fixed.get(name, spec.default))
                values.show_values(spec.ordered(grid.get(name, first)))
                values.setVisible(is_tuned)
                self.editors[name].setVisible(not is_tuned)
        self.blockSignals(False)

    def fixed(self) -> dict[str, Value]:
        """The settings that are neither tuned nor left as the method has them."""
        fixed: dict[str, Value] = {}
        for name, editor in self.editors.items():
            spec = self._specs[name]
            if name in self.tuned and self.tuned[name].isChecked():
                continue
            value: Value
            if isinstance(editor, QCheckBox):
                value = editor.isChecked()
            elif isinstance(editor, Choice):
                value = editor.value
            else:
                value = type(spec.default)(editor.value())
            if spec.tuned_over or value != spec.default:
                fixed[name] = value
        return fixed

    def grid(self) -> dict[str, list[Value]]:
        """The values of each tuned setting, where they are not the usual ones."""
        return {
            name: list(box.values)
            for name, box in self.grids.items()
            if self.tuned[name].isChecked() and box.values != self._specs[name].tuned_over
        }
