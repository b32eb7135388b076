"""The window that shows every set of inputs that the latest search tried."""

from PySide6.QtWidgets import QDialog, QWidget

from hydrofuzzy.study.tabs import Rows
from hydrofuzzy_gui.pages.tab_view import TabView
from hydrofuzzy_gui.widgets.basics import button, column, row


class SearchTrailDialog(QDialog):
    """The figure and table of a search. It is kept when closed, as destroying plots is not safe."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The search for inputs")
        self.view = TabView()
        self.setLayout(column((self.view, 1), row(None, button("Close", self.accept))))
        self.resize(900, 680)

    def show_rows(self, rows: Rows) -> None:
        self.view.show_rows(rows)
        self.open()
