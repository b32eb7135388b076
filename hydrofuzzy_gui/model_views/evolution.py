"""A slider through the samples that an evolving model learnt."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from hydrofuzzy.presentation.interactive import EvolutionViewer
from hydrofuzzy_gui.model_views.axis_choices import AxisChoices
from hydrofuzzy_gui.plots.card import FigureCard
from hydrofuzzy_gui.widgets.basics import button, column, label, named, row

_PAGES = 50
_COUNTS_HEIGHT = 150


class EvolutionView(QWidget):
    """The widget of an `EvolutionViewer`."""

    def __init__(self) -> None:
        super().__init__()
        self._viewer: EvolutionViewer
        self.card = FigureCard()
        self.note = label(role="note", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.card.body.addWidget(self.note)
        self.counts = FigureCard()
        self.counts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.counts.setFixedHeight(_COUNTS_HEIGHT)
        self.counts.plot.time_clicked.connect(self._go_to_time)
        self.axes = AxisChoices(self._draw, no_vertical="The target")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Samples learnt")
        # Moves that come faster than they can be drawn are drawn as one.
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(lambda: self._draw(keep_zoom=True))
        self.slider.valueChanged.connect(lambda: self._pending.start())
        self.previous_button = button("Previous change", lambda: self._jump(-1))
        self.next_button = button("Next change", lambda: self._jump(1))
        controls = row(self.previous_button, (self.slider, 1), self.next_button)
        layout = column(self.axes, (self.card, 1), controls, self.counts, spacing=6)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_view(self, viewer: EvolutionViewer) -> None:
        self._viewer = viewer
        self.axes.offer(viewer.labels, viewer.axes)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, viewer.last_step)
            self.slider.setPageStep(viewer.last_step // _PAGES + 1)
            self.slider.setValue(viewer.last_step)
        self._draw()

    def _jump(self, direction: int) -> None:
        self.slider.setValue(self._viewer.next_change(self.slider.value(), direction))

    def _go_to_time(self, time: np.datetime64) -> None:
        self.slider.setValue(self._viewer.step_at(time))

    def _draw(self, keep_zoom: bool = False) -> None:
        viewer, step = self._viewer, self.slider.value()
        figure, counts, note = viewer.shown(step, *self.axes.chosen)
        for card, shown in ((self.card, figure), (self.counts, counts)):
            if keep_zoom:
                card.update_figure(shown)
            else:
                card.show_figure(shown)
        self.note.setText(note)
        self.note.setMinimumHeight(2 * self.note.fontMetrics().lineSpacing())
