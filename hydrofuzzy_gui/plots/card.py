"""A plot with its title, legend and tools."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QCheckBox, QGridLayout, QSizePolicy, QToolButton

from hydrofuzzy.errors import Refusal
from hydrofuzzy.files import write_bytes
from hydrofuzzy.reports.export import file_stem
from hydrofuzzy.reports.values import DASHES, Figure
from hydrofuzzy_gui import dialogs
from hydrofuzzy_gui.plots.plot import Plot
from hydrofuzzy_gui.widgets.basics import (
    Card,
    clear,
    fill,
    holder,
    label,
    literal,
    row,
    styled,
    tool,
)

IMAGE_KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF document"}
_LEGEND_COLUMNS = 9


class FigureCard(Card):
    def __init__(self, hint: str = "") -> None:
        self.plot, self.hidden_note, self._legend = (
            Plot(),
            label(role="note", wrap=True),
            QGridLayout(),
        )
        self._legend.setSpacing(2)
        self._legend_row = holder(row(*[label(hint, "note")] * bool(hint), None, self._legend))
        self._legend_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        super().__init__("", self._legend_row, (self.plot, 1), self.hidden_note)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(150)
        self._figure, self._has_hint = self.plot.figure, bool(hint)
        self._switched_off: set[str] = set()
        self.log_box = QCheckBox("Log")
        self.log_box.setAccessibleName("Logarithmic scale")
        self.log_box.toggled.connect(lambda: self._draw(self._figure.x_is_time))
        tools = (
            tool(
                "fit-to-screen-outline",
                "Show all (scroll to zoom, drag to pan)",
                self.plot.reset_zoom,
            ),
            tool("content-copy", "Copy figure", self.copy),
            tool("tray-arrow-down", "Save figure", self._ask_to_save),
        )
        fill(self.tools, [self.log_box, *tools], spacing=2)

    def show_figure(self, figure: Figure, keep_zoom: bool = False) -> None:
        self._figure, self._switched_off = figure, set()
        self.show_title(figure)
        self.log_box.setVisible(figure.may_be_log)
        clear(self._legend)
        entries = [(a.label, str(a.kind), a.colour, a.dash) for a in figure.layers if a.label]
        entries += [(gap.label, "bars", gap.colour, 0) for gap in figure.gaps[:1]]
        for index, (text, kind, colour, dash) in enumerate(entries):
            entry = self._entry(text, _swatch(kind, colour, dash))
            self._legend.addWidget(entry, *divmod(index, _LEGEND_COLUMNS))
        self._legend_row.setVisible(bool(entries) or self._has_hint)
        self._draw(keep_zoom)

    def _entry(self, text: str, swatch: QIcon) -> QToolButton:
        entry = styled(QToolButton(), "legend")
        entry.setText(literal(text))
        entry.setIcon(swatch)
        entry.setIconSize(QSize(20, 10))
        entry.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        entry.setToolTip("Show or hide")
        entry.setCheckable(True)
        entry.setChecked(True)
        entry.toggled.connect(lambda: self._switch(text))
        return entry

    def _switch(self, text: str) -> None:
        self._switched_off ^= {text}
        self._draw(keep_zoom=True)

    def _draw(self, keep_zoom: bool) -> None:
        figure, off = self._figure, self._switched_off
        layers = [layer for layer in figure.layers if layer.label not in off]
        figure = replace(
            figure, layers=layers, gaps=tuple(g for g in figure.gaps if g.label not in off)
        )
        log = figure.may_be_log and self.log_box.isChecked()
        self.plot.show_figure(figure, log, keep_zoom)
        self.hidden_note.setText(figure.hidden_on_log() if log else "")
        self.hidden_note.setVisible(bool(self.hidden_note.text()))

    def _image(self, format: str) -> bytes:
        # Imported here so that matplotlib does not delay the first window.
        from hydrofuzzy.reports.images import image

        plot = self.plot
        return image(plot.figure, format, plot.log, plot.x_range if plot.figure.x_is_time else None)

    def copy(self) -> None:
        picture = QPixmap()
        picture.loadFromData(self._image("png"))
        QApplication.clipboard().setPixmap(picture)

    def save(self, path: Path) -> None:
        write_bytes(path, self._image(path.suffix[1:].lower()))

    def _ask_to_save(self) -> None:
        if path := dialogs.file_to_save(
            self, "Save figure", file_stem(self._figure.name), IMAGE_KINDS
        ):
            try:
                self.save(path)
            except Refusal as refusal:
                dialogs.message(self, str(refusal))


def _swatch(kind: str, colour: str, dash: int) -> QIcon:
    picture = QPixmap(40, 20)
    picture.fill(Qt.GlobalColor.transparent)
    pen = QPen(QColor(colour), 3, c=Qt.PenCapStyle.FlatCap)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if kind == "line":
            if DASHES[dash]:
                pen.setDashPattern([0.7 * length for length in DASHES[dash]])
            painter.setPen(pen)
            painter.drawLine(0, 10, 40, 10)
        elif kind == "crosses":
            painter.setPen(pen)
            painter.drawLines([QPointF(24, 4), QPointF(36, 16), QPointF(24, 16), QPointF(36, 4)])
        else:
            painter.fillRect(22, 3, 14, 14, QColor(colour))
    return QIcon(picture)
