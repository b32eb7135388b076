"""A figure's surface as a picture, and the colour bar that is its scale."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hydrofuzzy.presentation.figure import SURFACE_COLOURS, Surface
from hydrofuzzy.presentation.values import Style
from hydrofuzzy_gui import theme
from hydrofuzzy_gui.plots.axes import round_numbers

_INSET = 30
_BAR_HEIGHT = 10
_LINE_HEIGHT = 16
_ROOM_FOR_A_NUMBER = 70
_MAX_WIDTH = 520


def surface_item(surface: Surface) -> Any:
    """Return the picture of a surface, placed in the plot's coordinates."""
    colours = pg.ColorMap(None, [theme.themed(colour) for colour in SURFACE_COLOURS])
    item = _SmoothImage(surface.values.T, levels=surface.limits, lut=colours.getLookupTable())
    left, right, bottom, top = surface.edges
    item.setRect(QRectF(left, bottom, right - left, top - bottom))
    item.setZValue(-10)
    return item


class _SmoothImage(pg.ImageItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *args)


class ColourBar(QWidget):
    """The scale of a surface's colours, with its label and unit."""

    def __init__(self) -> None:
        super().__init__()
        self._surface: Surface | None = None
        self.setFixedHeight(2 * _LINE_HEIGHT + _BAR_HEIGHT + 4)
        self.hide()

    def show_surface(self, surface: Surface | None) -> None:
        self._surface = surface
        self.setVisible(surface is not None)
        self.setAccessibleName(surface.label if surface else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (surface := self._surface) is None:
            return
        width = min(self.width() - 2 * _INSET, _MAX_WIDTH)
        bar = QRectF((self.width() - width) / 2, _LINE_HEIGHT + 1, width, _BAR_HEIGHT)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for index, colour in enumerate(SURFACE_COLOURS):
            gradient.setColorAt(index / (len(SURFACE_COLOURS) - 1), theme.themed(colour))
        low, high = surface.limits
        centred = Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            painter.setPen(theme.themed(theme.MUTED))
            painter.drawText(QRectF(0, 0, self.width(), _LINE_HEIGHT), centred, surface.label)
            for tick in round_numbers(low, high, max(width / _ROOM_FOR_A_NUMBER, 5)):
                x = bar.left() + width * (tick - low) / (high - low)
                painter.drawLine(QLineF(x, bar.bottom(), x, bar.bottom() + 3))
                place = QRectF(x - 60, bar.bottom() + 3, 120, _LINE_HEIGHT)
                painter.drawText(place, centred, Style.READING.text(round(tick, 12)))
