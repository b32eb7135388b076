"""A method's expert settings, built from the ranges and help in its dataclass."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.settings import SettingSpec, Value
from hydrofuzzy_gui.widgets.basics import label, named


class _Number(QDoubleSpinBox):
    """A spin box that shows no trailing zeros."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        # The wheel scrolls the list of methods.
        event.ignore()

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


class SettingsForm(QWidget):
    """The form for one method's expert settings."""

    edited = Signal()

    def __init__(self, method: Method) -> None:
        super().__init__()
        self._specs = method.settings.specs()
        self.editors: dict[str, QCheckBox | QDoubleSpinBox] = {}
        self.tuned: dict[str, QCheckBox] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(22, 2, 4, 4)
        grid.setColumnMinimumWidth(0, 100)
        grid.setColumnMinimumWidth(2, 70)
        grid.setColumnStretch(1, 1)
        for row, (name, spec) in enumerate(self._specs.items()):
            self.editors[name] = editor = named(self._editor(spec), f"{method.label} {spec.label}")
            caption = label(spec.label)
            for column, widget in enumerate((caption, editor)):
                widget.setToolTip(spec.help)
                grid.addWidget(widget, row, column)
            if spec.tuned_over:
                self.tuned[name] = box = named(QCheckBox("Tune"), f"Tune {spec.label}")
                box.setToolTip(
                    "Try " + ", ".join(spec.text(value) for value in sorted(spec.tuned_over))
                )
                box.clicked.connect(self.edited)
                grid.addWidget(box, row, 2)

    def _editor(self, spec: SettingSpec) -> QCheckBox | QDoubleSpinBox:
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
        number.valueChanged.connect(self.edited)
        return number

    def show_fixed(self, fixed: Mapping[str, Value]) -> None:
        self.blockSignals(True)
        for name, editor in self.editors.items():
            value = fixed.get(name, self._specs[name].default)
            if isinstance(editor, QCheckBox):
                editor.setChecked(bool(value))
            else:
                editor.setValue(float(value))
        for name, box in self.tuned.items():
            box.setChecked(name not in fixed)
            self.editors[name].setEnabled(name in fixed)
        self.blockSignals(False)

    def fixed(self) -> dict[str, Value]:
        """The settings that are neither tuned nor at their default."""
        fixed: dict[str, Value] = {}
        for name, editor in self.editors.items():
            default = self._specs[name].default
            value = (
                editor.isChecked()
                if isinstance(editor, QCheckBox)
                else type(default)(editor.value())
            )
            if not self.tuned[name].isChecked() if name in self.tuned else value != default:
                fixed[name] = value
        return fixed
