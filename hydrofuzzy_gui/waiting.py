"""Work that the user must wait for. It is mostly instant, but takes seconds on a long record."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from hydrofuzzy.project.project import Project
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.widgets.activity import busy_sign

T = TypeVar("T")
Change = Callable[[Project], Project]
UNNOTICED_SECONDS = 0.5


class Notice(QDialog):
    def __init__(self, parent: QWidget, doing: str) -> None:
        super().__init__(parent, Qt.WindowType.CustomizeWindowHint | Qt.WindowType.WindowTitleHint)
        self.setWindowTitle("HydroFuzzy")
        self.setLayout(busy_sign(doing))

    def reject(self) -> None:
        """Only the end of the work closes it."""


def wait_for(parent: QWidget, doing: str, work: Callable[[], T]) -> T:
    """Run `work` on another thread. If it lasts, the window says so and goes on painting."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        if not wait([future], UNNOTICED_SECONDS).done:
            notice = Notice(parent, doing)
            timer = QTimer(notice, interval=30)
            timer.timeout.connect(lambda: notice.accept() if future.done() else None)
            timer.start()
            notice.exec()
            timer.stop()
            notice.deleteLater()
        return future.result()


def prepare_data(parent: QWidget, document: Document, change: Change) -> None:
    """If results arrive in the meantime, the change is made again on the project that has them."""
    before = None
    while before is not document.project:
        before = document.project
        after = wait_for(parent, "Preparing the data", partial(change, before))
    document.edit(after)
