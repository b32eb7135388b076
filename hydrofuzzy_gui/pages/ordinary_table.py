"""What the Data page shows of an ordinary table."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from hydrofuzzy.project.project import Project
from hydrofuzzy.workflows.pages.ordinary_table import TableOverview
from hydrofuzzy_gui.pages.notes import Notes
from hydrofuzzy_gui.widgets.basics import Card, button, column, row
from hydrofuzzy_gui.widgets.table import TableCard


class OrdinaryTableView(QWidget):
    """The columns of the table, its rows, and notes on how it was read."""

    def __init__(
        self, add_rows: Callable[[], None], replace: Callable[[], None], correct: Callable[[], None]
    ) -> None:
        super().__init__()
        self.columns, self.rows, self.notes = TableCard(), TableCard(), Notes()
        self.columns.tools.insertWidget(0, button("Add rows…", add_rows))
        self.columns.tools.insertWidget(1, button("Replace the table…", replace))
        self.reading_button = button("Header row and units…", correct)
        self.columns.tools.insertWidget(0, self.reading_button)
        layout = column(self.columns, (row((self.rows, 3), (Card("Notes", (self.notes, 1)), 1)), 1))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_project(self, project: Project) -> None:
        overview = TableOverview(project)
        self.columns.show_table(overview.columns_table(), max_rows=7)
        self.rows.show_table(overview.rows_table())
        self.notes.show_notes(overview.notes())
