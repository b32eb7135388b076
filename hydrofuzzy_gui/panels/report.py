"""The Report page: preview each table and figure, and export those that are ticked."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QStackedWidget

from hydrofuzzy.reports.export import export_items, export_workbook, file_stem, item_path
from hydrofuzzy.reports.present import outline
from hydrofuzzy.reports.values import Figure, Item, Table
from hydrofuzzy.studies.results import Run
from hydrofuzzy.wording import counted
from hydrofuzzy_gui import dialogs, theme
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.panels.page import Page, Step
from hydrofuzzy_gui.panels.results import NOT_TRAINED, OUT_OF_DATE
from hydrofuzzy_gui.plots.card import IMAGE_KINDS, FigureCard
from hydrofuzzy_gui.widgets.activity import Activity
from hydrofuzzy_gui.widgets.basics import Card, button, named, row, styled
from hydrofuzzy_gui.widgets.table import TableCard


class ReportPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Tables and figures for your report", NOT_TRAINED)
        self._run: Run | None = None
        self.items: list[Item] = []
        self.contents = named(styled(QListWidget(), "plain"), "Tables and figures to export")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._preview)
        self.csv_button = button("Tables as CSV…", partial(self._ask_for_folder, "csv"))
        figures, menu = styled(QPushButton("Figures as"), "menu"), QMenu(self)
        for suffix, text in IMAGE_KINDS.items():
            menu.addAction(f"{text}s…", partial(self._ask_for_folder, suffix[1:]))
        figures.setMenu(menu)
        chooser = Card("Tick what to export", (self.contents, 1), row(self.csv_button, figures))
        chooser.body.setSpacing(8)
        chooser.setFixedWidth(340)
        self._table, self._figure, self._stack = TableCard(), FigureCard(), QStackedWidget()
        policy = self._stack.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._stack.setSizePolicy(policy)
        self._stack.addWidget(self._table)
        self._stack.addWidget(self._figure)
        self.top.addWidget(Activity(self.worker, "Working"))
        self.set_body(row(chooser, (self._stack, 1)))

    def refresh(self) -> None:
        current = self.project.current
        self.set_empty(current.run is None)
        if current.run is None:
            self.set_next(Step.TRAIN, verb="Go to")
            return
        self.set_main("Export to Excel…", self._ask_for_workbook)
        if not current.is_trained_on(self.project.series):
            self.banner.say(
                OUT_OF_DATE, "warning", {"Go to Train": partial(self.go_to.emit, Step.TRAIN)}
            )
        if (run := current.run) is not self._run:
            self._run, self.items, sources = None, [], self.project.sources
            self.contents.clear()
            self._stack.hide()
            self.main_button.setEnabled(False)
            self.worker.start(lambda _: outline(run).items(sources), partial(self._list, run))

    def _list(self, run: Run, items: list[Item]) -> None:
        self._run, self.items = run, items
        icons: dict[type[Item], QIcon] = {
            Table: theme.icon("table"),
            Figure: theme.icon("chart-line"),
        }
        for item in items:
            entry = QListWidgetItem(icons[type(item)], item.name, self.contents)
            entry.setCheckState(Qt.CheckState.Checked)
        self.contents.setCurrentRow(0)
        self._stack.show()
        self.main_button.setEnabled(True)

    def _preview(self, row: int) -> None:
        if not 0 <= row < len(self.items):
            return
        item = self.items[row]
        self._stack.setCurrentWidget(self._table if isinstance(item, Table) else self._figure)
        if isinstance(item, Table):
            self._table.show_table(item)
        elif isinstance(item, Figure):
            self._figure.show_figure(item)

    def _ticked(self, format: str) -> list[Item]:
        kind = Table if format in ("csv", "xlsx") else Figure
        states = (self.contents.item(row).checkState() for row in range(len(self.items)))
        ticked: list[Item] = [
            item
            for item, state in zip(self.items, states, strict=True)
            if state == Qt.CheckState.Checked and isinstance(item, kind)
        ]
        if not ticked:
            self.banner.say(f"Tick at least one {kind.__name__.lower()} to export.", "warning")
        return ticked

    def _ask_for_workbook(self) -> None:
        stem, kinds = file_stem(self.project.name), {".xlsx": "Excel workbook"}
        if self._ticked("xlsx") and (path := dialogs.file_to_save(self, "Export", stem, kinds)):
            self.export_workbook(path)

    def export_workbook(self, path: Path) -> None:
        items = self._ticked("xlsx")
        done = f"Saved {counted(len(items), 'table')} in {path}."
        self.worker.start(
            partial(export_workbook, items, path), lambda _: self._tell(done, path.parent)
        )

    def _ask_for_folder(self, format: str) -> None:
        items = self._ticked(format)
        folder = dialogs.folder_to_fill(self, "Export into a folder") if items else None
        if folder and dialogs.may_replace(
            self, [item_path(item, folder, format) for item in items]
        ):
            self.export_files(folder, format)

    def export_files(self, folder: Path, format: str) -> None:
        items = self._ticked(format)
        done = f"Saved {counted(len(items), f'{format.upper()} file')} in {folder}."
        self.worker.start(
            partial(export_items, items, folder, format), lambda _: self._tell(done, folder)
        )

    def _tell(self, text: str, folder: Path) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(str(folder)))
        if self.project.studies and not self.project.current.is_trained_on(self.project.series):
            self.banner.say(f"{text} {OUT_OF_DATE}", "warning", {"Open folder": show})
        else:
            self.banner.say(text, "info", {"Open folder": show})
