"""Copying a table, saving it, and choosing its columns and decimals."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, QLocale, QMimeData, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView, QToolButton

from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.presentation.table_edits import TableEdits
from hydrofuzzy.presentation.values import Table
from hydrofuzzy.presentation.writers.clipboard import table_html, table_text
from hydrofuzzy.presentation.writers.export import file_stem
from hydrofuzzy.presentation.writers.table_files import TABLE_FORMATS, save_table
from hydrofuzzy.project.paths import check_not_data
from hydrofuzzy_gui import dialogs
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.widgets.basics import tool
from hydrofuzzy_gui.widgets.column_dialog import ColumnDialog
from hydrofuzzy_gui.widgets.item_tools import document_of
from hydrofuzzy_gui.widgets.waiting import wait_for


def _empty_mime_data() -> QMimeData:
    """Return one that Qt made. One made in Python crashes at exit if the clipboard still has it."""
    model = QStringListModel([""])
    content = model.mimeData([model.index(0)])
    content.clear()
    return content


class TableTools(QObject):
    """The commands of a view's table: its buttons, its context menu and Ctrl+C.

    Parameters
    ----------
    view : QTableView
        The view. On a project's page its edits are kept with the project, and elsewhere here.
    order : callable
        Returns the position in `Table.all_rows` of each row of the view.
    """

    edits_changed = Signal()

    def __init__(self, view: QTableView, order: Callable[[], Sequence[int]]) -> None:
        super().__init__(view)
        self.table = Table("", "", [], [])
        self.edits = TableEdits()
        self.keeps_first_column = False
        self._view, self._order = view, order
        self._document: Document | None = None
        self._own_edits: dict[str, TableEdits] = {}
        for text, command in (
            ("Copy selected &rows\tCtrl+C", self.copy_selection),
            ("&Copy table", self.copy),
            ("&Save table…", self.ask_to_save),
            ("Columns and &decimals…", self.choose_columns),
        ):
            action = QAction(text, view)
            action.triggered.connect(lambda _=False, command=command: command())
            view.addAction(action)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.installEventFilter(self)

    def buttons(self) -> list[QToolButton]:
        """Return new buttons for the heading of the view's card."""
        return [
            tool("tune", "Columns and decimals", self.choose_columns),
            tool("content-copy", "Copy table", self.copy),
            tool("tray-arrow-down", "Save table", self.ask_to_save),
        ]

    def offer(self, table: Table) -> None:
        """Take the table that the view now shows, and find its edits."""
        self.table = table
        self._find_edits()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._find_edits()
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if is_copy := event.matches(QKeySequence.StandardKey.Copy):
                self.copy_selection()
            return is_copy
        return False

    def _find_edits(self) -> None:
        if self._document is None and (document := document_of(self._view)):
            self._document = document
            document.changed.connect(self._find_edits)
        edits = self._own_edits.get(self.table.name, TableEdits())
        if self._document:
            edits = self._document.project.edits_of_table(self.table)
        if edits != self.edits:
            self.edits = edits
            self.edits_changed.emit()

    def choose_columns(self) -> ColumnDialog | None:
        if not self.table.columns:
            return None
        dialog = ColumnDialog(self._view, self.table, self.edits, self.keeps_first_column)
        dialog.chosen.connect(partial(self._keep, self.table))
        dialog.open()
        return dialog

    def _keep(self, table: Table, edits: TableEdits) -> None:
        if self._document:
            self._document.edit(self._document.project.with_table_edits(table, edits))
        else:
            self._own_edits[table.name] = edits
        self._find_edits()

    def shown(self, positions: Sequence[int] = ()) -> Table:
        """Return the table as the view shows it, with the rows at these positions or with all."""
        order = self._order()
        rows = [order[position] for position in positions] or order
        return self.edits.applied_to(self.table).with_rows(rows)

    def copy_selection(self) -> None:
        """Copy the selected rows or, if there are none, the whole table."""
        self.copy(sorted({index.row() for index in self._view.selectedIndexes()}))

    def copy(self, positions: Sequence[int] = ()) -> None:
        table, mark = self.shown(positions), QLocale.system().decimalPoint()
        html, text = wait_for(
            self._view, "Copying the table", lambda: (table_html(table), table_text(table, mark))
        )
        content = _empty_mime_data()
        content.setHtml(html)
        content.setText(text)
        QApplication.clipboard().setMimeData(content)

    def ask_to_save(self) -> None:
        view, table, progress = self._view, self.shown(), Progress()
        stem = file_stem(table.name) + "-synthetic" * table.synthetic
        path = dialogs.file_to_save(view, "Save table", stem, TABLE_FORMATS)
        if path is None or not table.columns:
            return
        with suppress(Cancelled):
            try:
                if self._document:
                    check_not_data(self._document.project, [path])
                work = partial(save_table, table, path, progress)
                caution = wait_for(view, "Saving the table", work, progress)
            except Refusal as refusal:
                caution = str(refusal)
            if caution:
                dialogs.message(view, caution)
