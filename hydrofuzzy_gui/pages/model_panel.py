"""The panel beside the model list, with the tabs of one model or of a comparison."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.study.origins import Origins
from hydrofuzzy.study.run import Trained, key_of
from hydrofuzzy.study.tabs import Rows, Tab, Tabs, View
from hydrofuzzy_gui.pages.tab_view import TabView
from hydrofuzzy_gui.widgets.basics import ElidedLabel, button, column, label, row
from hydrofuzzy_gui.widgets.selectors import SelectorRow
from hydrofuzzy_gui.widgets.tab_bar import WrappingTabs
from hydrofuzzy_gui.worker import Worker


class ModelPanel(QWidget):
    """Tabs that are built off the window's thread, one at a time, as they are opened."""

    def __init__(self, toggle_size: Callable[[], object]) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.title = ElidedLabel("heading")
        self.size_button = button("Maximise", toggle_size)
        self.tabs = WrappingTabs("Views of the model", self._draw)
        self.selectors = SelectorRow(
            lambda code, value: self._offer(self._view.selecting(code, value))
        )
        self.views: dict[str, TabView] = {}
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message)
        self._view = View()
        self._trained: Sequence[Trained] = ()
        self._results: Tabs | None = None
        self._offered: dict[str, Tab] = {}
        self.worker.refused.connect(self._show_refusal)
        layout = column(
            row((self.title, 1), self.size_button),
            self.tabs,
            self.selectors,
            (self._stack, 1),
            spacing=4,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_tabs(self, title: str, trained: Sequence[Trained], results: Tabs) -> None:
        """Show the tabs of one model or of several, unless they are already in view."""
        self.title.setText(title)
        keys = list(map(key_of, trained))
        if (keys, results) != (list(map(key_of, self._trained)), self._results):
            self._trained, self._results = trained, results
            self._offer(View())

    def show_message(self, title: str, text: str) -> None:
        self._clear(title)
        self._show_text(text)

    def show_curve(self, title: str, figure: Figure) -> None:
        """Show the training curve of a fit in progress."""
        self._clear(title)
        self._show_rows("training", False, [[figure]])

    def _clear(self, title: str) -> None:
        self.worker.cancel()
        self._results = None
        self.title.setText(title)
        self.tabs.hide()
        self.selectors.show_selectors(())

    def _offer(self, view: View) -> None:
        self._view = view
        tabs = self._results.tabs_of(self._trained, view) if self._results else []
        self._offered = {tab.code: tab for tab in tabs}
        self.tabs.offer({code: tab.title for code, tab in self._offered.items()})
        self.tabs.show()
        self._draw()

    def _draw(self) -> None:
        tab, results = self._offered.get(self.tabs.code), self._results
        if tab is None or results is None:
            return
        self.selectors.show_selectors(tab.selectors)
        self._show_text("Drawing…")
        build = partial(Origins(results).rows, tab, self._view, self._trained)
        self.worker.start(lambda _: build(), partial(self._show_rows, tab.code, tab.linked))

    def _show_rows(self, code: str, linked: bool, rows: Rows) -> None:
        if code not in self.views:
            self.views[code] = TabView()
            self.views[code].time_chosen.connect(self._choose_time)
            self._stack.addWidget(self.views[code])
        self.views[code].show_rows(rows, linked)
        self._stack.setCurrentWidget(self.views[code])

    def _choose_time(self, time: np.datetime64) -> None:
        tab = self._offered.get(self.tabs.code)
        if self._results and tab and tab.time is not None:
            self._offer(replace(self._view, time=time))

    def _show_refusal(self, refusal: Refusal) -> None:
        self._show_text(str(refusal))

    def _show_text(self, text: str) -> None:
        self.message.setText(text)
        self._stack.setCurrentWidget(self.message)
