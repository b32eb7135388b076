"""Marks for a record's gaps, at least a pixel wide so that they show at every zoom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from hydrofuzzy.presentation.figure import Shade
from hydrofuzzy_gui import theme


class GapMarks(pg.GraphicsObject):  # type: ignore[misc]
    """The marks of a record's gaps: a faint band each, with a solid foot on the time axis."""

    def __init__(self, box: Any) -> None:
        super().__init__()
        self._box = box
        self._edges = np.empty((0, 2))
        self._colour = QColor()
        self.setParentItem(box)
        self.setZValue(-10)
        box.sigResized.connect(self.prepareGeometryChange)

    def show_gaps(self, gaps: Sequence[Shade]) -> None:
        self._edges = np.array([(gap.start, gap.end) for gap in gaps]).reshape(-1, 2)
        self._colour = theme.themed(gaps[0].colour) if gaps else QColor()
        self.update()

    def pixels(self) -> list[list[int]]:
        """The left and right edge of each mark in view."""
        (start, end) = self._box.viewRange()[0]
        width = self._box.width()
        edges = self._edges[(self._edges[:, 1] > start) & (self._edges[:, 0] < end)]
        edges = np.clip((edges - start) / (end - start) * width, 0, width).astype(int)
        edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 2)
        marks: list[list[int]] = np.unique(edges, axis=0).tolist()
        return marks

    def boundingRect(self) -> QRectF:
        return QRectF(self._box.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        height = self._box.height()
        faint = QColor(self._colour)
        faint.setAlpha(30)
        for left, right in self.pixels():
            painter.fillRect(QRectF(left, 0, right - left, height), faint)
            painter.fillRect(QRectF(left, height - 5, right - left, 5), self._colour)
