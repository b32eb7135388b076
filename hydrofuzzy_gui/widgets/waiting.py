"""Work that the user must wait for. It is mostly instant, but takes seconds on a long record."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from hydrofuzzy.core.errors import Cancelled
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.workflows.pages.edits import Change
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.widgets.activity import busy_indicator
from hydrofuzzy_gui.widgets.basics import button, column, row

T = TypeVar("T")

DIALOG_DELAY_SECONDS = 0.5


class WaitDialog(QDialog):
    """The modal dialog that says what the window is waiting for."""

    def __init__(self, parent: QWidget, caption: str, progress: Progress | None = None) -> None:
        super().__init__(parent, Qt.WindowType.CustomizeWindowHint | Qt.WindowType.WindowTitleHint)
        self.setWindowTitle("HydroFuzzy")
        self._progress = progress
        layout = column(busy_indicator(caption))
        if progress:
            layout.addLayout(row(None, button("Cancel", self.reject)))
        self.setLayout(layout)

    def reject(self) -> None:
        """Cancel the work. Only its end closes the dialog."""
        if self._progress:
            self._progress.cancel()


def wait_for(
    parent: QWidget, caption: str, work: Callable[[], T], progress: Progress | None = None
) -> T:
    """Run `work` on another thread. If it lasts, the window says so and goes on painting.

    With the `progress` that the work checks, it can be cancelled.
    """
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        if not wait([future], DIALOG_DELAY_SECONDS).done:
            dialog = WaitDialog(parent, caption, progress)
            timer = QTimer(dialog, interval=30)
            timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
            timer.start()
            dialog.exec()
            timer.stop()
            dialog.deleteLater()
        return future.result()


def prepare_data(parent: QWidget, document: Document, change: Change) -> None:
    """Make a change to the project on another thread, and wait for it.

    If results arrive in the meantime, the change is made again on the project that has them.
    """
    before = None
    progress = Progress()
    with suppress(Cancelled):
        while before is not document.project:
            before = document.project
            work = partial(change, before, progress)
            after = wait_for(parent, "Preparing the data", work, progress)
            progress.check()
        document.edit(after)
