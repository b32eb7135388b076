"""The grid of the rule viewer, with a row for each rule and a column for each input."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from hydrofuzzy.core.wording import counted
from hydrofuzzy.presentation.interactive import Inference, InputAxis
from hydrofuzzy_gui import theme

NAME_WIDTH = 62
_MIN_COLUMN_WIDTH, _MAX_LABEL_WIDTH = 92, 240
_GUTTER = 14
_MIN_ROW_HEIGHT, _MAX_ROW_HEIGHT = 38, 220
_TICKS_HEIGHT = 18
_WIDE = 800
_INPUT_COLOUR = "#d55e00"
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RuleGrid(QAbstractScrollArea):
    """The membership functions, firing strength and output of each rule.

    It scrolls by whole rules and inputs, and paints only those in view. The left and right arrow
    keys move an input's line, and with Ctrl they choose the input.
    """

    input_moved = Signal(int, float)
    columns_changed = Signal()
    extent_changed = Signal(str)
    """Says which of the rules and inputs are in view."""

    def __init__(self) -> None:
        super().__init__()
        self._axes: Sequence[InputAxis] = ()
        self._inference: Inference | None = None
        self._order: list[int] = []
        self._chosen = 0
        self._is_dragging = False
        self._columns = self._rows = 1
        self._row_height = _MIN_ROW_HEIGHT
        self.column_width = _MIN_COLUMN_WIDTH
        self.strength_width = self.output_width = 0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setViewportMargins(1, 0, 0, 0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Rules")
        keys = "The left and right arrows move an input, and with Ctrl they choose the input."
        self.setAccessibleDescription(keys)
        self.viewport().setMouseTracking(True)

    @property
    def right_margin(self) -> int:
        """The room to the right of the rule outputs."""
        return self.verticalScrollBar().sizeHint().width()

    def show_axes(self, axes: Sequence[InputAxis]) -> None:
        self._axes = axes
        self._inference = None
        self._order = []
        self._chosen = 0
        self._lay_out()
        self.horizontalScrollBar().setValue(0)

    def show_inference(self, inference: Inference, strongest_first: bool) -> None:
        count = len(self._order)
        self._inference = inference
        self._order = inference.order(strongest_first)
        if len(self._order) != count:
            self._lay_out()
        self.viewport().update()

    def choose_input(self, position: int) -> None:
        """Make an input the one that the arrow keys move, and bring it into view."""
        self._chosen = min(max(position, 0), len(self._axes) - 1)
        bar = self.horizontalScrollBar()
        bar.setValue(min(max(bar.value(), self._chosen - self._columns + 1), self._chosen))
        self.viewport().update()

    @property
    def visible_inputs(self) -> range:
        first = self.horizontalScrollBar().value()
        return range(len(self._axes))[first : first + self._columns]

    @property
    def visible_rules(self) -> list[int]:
        first = self.verticalScrollBar().value()
        return self._order[first : first + self._rows]

    def plot_area(self, position: int, place: int = 0) -> QRectF:
        """Return where an input's function is drawn, for a rule's place among those in view."""
        left = NAME_WIDTH + (position - self.visible_inputs.start) * self.column_width
        top = place * self._row_height + 5
        return QRectF(left, top, self.column_width - _GUTTER, self._row_height - 10)

    def _lay_out(self) -> None:
        width, height = self.viewport().width(), self.viewport().height() - _TICKS_HEIGHT
        self.strength_width, self.output_width = (150, 130) if width > _WIDE else (72, 84)
        room = width - NAME_WIDTH - self.strength_width - self.output_width
        labels = (1.08 * self.fontMetrics().horizontalAdvance(axis.label) for axis in self._axes)
        needed = max(min(int(max(labels, default=0)) + 4, _MAX_LABEL_WIDTH), _MIN_COLUMN_WIDTH)
        self._columns = max(min(room // needed, len(self._axes)), 1)
        self.column_width = max(room // self._columns, 2 * _GUTTER)
        self.strength_width += max(room - self._columns * self.column_width, 0)
        self._rows = max(min(height // _MIN_ROW_HEIGHT, len(self._order)), 1)
        self._row_height = min(height // self._rows, _MAX_ROW_HEIGHT)
        for bar, count, shown in (
            (self.horizontalScrollBar(), len(self._axes), self._columns),
            (self.verticalScrollBar(), len(self._order), self._rows),
        ):
            bar.setRange(0, max(count - shown, 0))
            bar.setPageStep(shown)
        scrolls = len(self._order) > self._rows
        hidden = "QScrollBar::handle { background: transparent; }"
        self.verticalScrollBar().setStyleSheet("" if scrolls else hidden)
        self.columns_changed.emit()
        self._announce_extent()

    def _announce_extent(self) -> None:
        rules = counted(len(self._order), "rule")
        if len(self._order) > self._rows:
            rules = f"{self._rows} of {rules} in view"
        inputs = self.visible_inputs
        if len(inputs) < len(self._axes):
            rules += f", inputs {inputs.start + 1}–{inputs.stop} of {len(self._axes)}"
        self.extent_changed.emit(rules)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._announce_extent()
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.themed(theme.CARD))
            if (inference := self._inference) is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, rule in enumerate(self.visible_rules):
                self._paint_numbers(painter, inference, rule, place)
                for position in self.visible_inputs:
                    area = self.plot_area(position, place)
                    self._paint_function(painter, inference, rule, position, area)
            for position in self.visible_inputs:
                self._paint_input(painter, inference, position)

    def _paint_numbers(
        self, painter: QPainter, inference: Inference, rule: int, place: int
    ) -> None:
        width, height = self.viewport().width(), self._row_height
        line = QRectF(0, place * height, width, height)
        strength = float(inference.strengths[rule])
        left = width - self.output_width - self.strength_width
        bar = QRectF(left, line.center().y() - 8, 2 + strength * (self.strength_width - 38), 16)
        painter.fillRect(bar, theme.themed(theme.ACCENT))
        painter.setPen(theme.themed(theme.TEXT))
        painter.drawText(line, _LEFT, f"Rule {rule + 1}")
        painter.drawText(line.adjusted(bar.right() + 4, 0, 0, 0), _LEFT, f"{strength:.2f}")
        painter.setPen(theme.themed(theme.TEXT if strength >= 0.005 else theme.MUTED))
        painter.drawText(line.adjusted(0, 0, -2, 0), _RIGHT, inference.output_text(rule))

    def _paint_function(
        self, painter: QPainter, inference: Inference, rule: int, position: int, area: QRectF
    ) -> None:
        x = area.left() + area.width() * inference.positions[:, rule, position]
        y = area.bottom() - area.height() * inference.curves[:, rule, position]
        grade = float(inference.grades[rule, position])
        if grade * area.height() > 0.2:
            under = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[area.bottom(), y, area.bottom()])
            painter.setClipRect(area.adjusted(0, (1 - grade) * area.height(), 0, 0))
            painter.fillPath(under, theme.themed(theme.ACCENT, 70))
            painter.setClipping(False)
        painter.setPen(theme.themed(theme.BORDER))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.drawLine(area.bottomLeft(), area.topLeft())
        painter.setPen(theme.themed(theme.ACCENT))
        painter.drawPath(pg.arrayToQPath(x, y))

    def _paint_input(self, painter: QPainter, inference: Inference, position: int) -> None:
        """Paint an input's line through all the rules, and its scale below them."""
        axis, area = self._axes[position], self.plot_area(position)
        bottom = len(self.visible_rules) * self._row_height
        x = area.left() + area.width() * axis.position(float(inference.inputs[position]))
        is_chosen = self.hasFocus() and position == self._chosen
        painter.setPen(QPen(theme.themed(_INPUT_COLOUR), 4 if is_chosen else 2))
        painter.drawLine(QLineF(x, 2, x, bottom - 4))

        painter.save()
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(theme.themed(theme.MUTED))
        strip = QRectF(area.left(), bottom, area.width(), _TICKS_HEIGHT)
        low, middle, high = (axis.style.text(axis.value(share)) for share in (0, 0.5, 1))
        painter.drawText(strip, _LEFT, low)
        painter.drawText(strip, _RIGHT, high)
        advance = painter.fontMetrics().horizontalAdvance
        if advance(middle) + 2 * max(advance(low), advance(high)) + 16 < strip.width():
            painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, middle)
            centre = strip.center().x()
            painter.drawLine(QLineF(centre, bottom - 5, centre, bottom - 1))
        painter.restore()

    def _input_at(self, x: float) -> int | None:
        inputs = self.visible_inputs
        position = inputs.start + int((x - NAME_WIDTH + _GUTTER / 2) // self.column_width)
        return position if position in inputs else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._input_at(event.position().x())
        if position is not None and event.button() == Qt.MouseButton.LeftButton:
            self._is_dragging = True
            self.choose_input(position)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._is_dragging:
            area = self.plot_area(self._chosen)
            value = self._axes[self._chosen].value((x - area.left()) / area.width())
            self.input_moved.emit(self._chosen, value)
        elif self._input_at(x) is None:
            self.viewport().unsetCursor()
        else:
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_dragging = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        directions: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        direction = directions.get(event.key())
        if direction is None or self._inference is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.choose_input(self._chosen + direction)
        else:
            self.choose_input(self._chosen)
            value = float(self._inference.inputs[self._chosen])
            self.input_moved.emit(self._chosen, self._axes[self._chosen].step(value, direction))
