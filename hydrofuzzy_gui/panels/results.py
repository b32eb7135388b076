"""The Results page: a plain sentence, then the tables and figures that the engine arranged."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QStackedWidget, QTabBar, QWidget

from hydrofuzzy.reports.sections import PEAKS, Section, sections
from hydrofuzzy.reports.summary import run_notes, summarise
from hydrofuzzy.reports.tables import peak_threshold, peak_times
from hydrofuzzy.reports.values import Figure, Style, Table, seconds
from hydrofuzzy.studies.ranking import Ranking, rankings
from hydrofuzzy.studies.results import Run
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.panels.page import Page, Step
from hydrofuzzy_gui.plots.card import FigureCard
from hydrofuzzy_gui.widgets.banner import Banner
from hydrofuzzy_gui.widgets.basics import Choice, column, holder, label, named, row
from hydrofuzzy_gui.widgets.table import TableCard

NOT_TRAINED = "There are no results yet. Train the models first."
OUT_OF_DATE = "These results are out of date: the data or the study has changed since training."
_STEPS_AROUND_PEAK = 15
_MOST_NOTES = 2


class SectionView(QWidget):
    """Its cards are built once and given new values, because destroying plots is not safe."""

    row_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.tables: dict[int, TableCard] = {}
        self.figures: dict[tuple[int, int], FigureCard] = {}
        self._rows: list[QHBoxLayout] = []
        self._column = column()
        self._column.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._column)

    def show_section(self, section: Section) -> None:
        shown: list[QWidget] = []
        for r, items in enumerate(section.rows):
            if r == len(self._rows):
                self._rows.append(row(None))
                self._column.addLayout(self._rows[r])
            alone = len(section.rows) == 1
            self._column.setStretch(r, int(alone or isinstance(items[0], Figure)))
            for c, item in enumerate(items):
                if isinstance(item, Table):
                    shown.append(self._table(r, item, alone))
                elif isinstance(item, Figure):
                    shown.append(self._figure(r, c, item))
            # A short last row of a grid keeps the width of the cells above it.
            self._rows[r].setStretch(
                self._rows[r].count() - 1, max(len(section.rows[0]) - len(items), 0)
            )
        for card in (*self.tables.values(), *self.figures.values()):
            card.setVisible(card in shown)
        for r in range(len(section.rows), len(self._rows)):
            self._column.setStretch(r, 0)

    def _table(self, r: int, table: Table, alone: bool) -> TableCard:
        if r not in self.tables:
            self.tables[r] = TableCard()
            self.tables[r].view.row_chosen.connect(self.row_chosen)
            self._rows[r].insertWidget(0, self.tables[r], 1)
        self.tables[r].show_table(table, None if alone else 9 if table.total else 8)
        return self.tables[r]

    def _figure(self, r: int, c: int, figure: Figure) -> FigureCard:
        if (r, c) not in self.figures:
            self.figures[r, c] = FigureCard()
            self._rows[r].insertWidget(c, self.figures[r, c], 2 if figure.x_is_time else 1)
        self.figures[r, c].show_figure(figure)
        return self.figures[r, c]


class ResultsPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Results", NOT_TRAINED)
        self._run: Run | None = None
        self._rankings: list[Ranking] = []
        self._sections: list[Section] = []
        self._drawn: set[int] = set()
        self.summary, self.tabs, self._stack = Banner(), QTabBar(), QStackedWidget()
        self.views: dict[str, SectionView] = {}
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setAccessibleName("Results")
        self.tabs.currentChanged.connect(self._show_tab)
        self.ranking = Choice("Group of scenarios", lambda index: self._choose_ranking())
        self.model = Choice("Model to plot", lambda index: self._arrange())
        self.threshold = named(QDoubleSpinBox(), "Peak threshold")
        self.threshold.setKeyboardTracking(False)
        self.threshold.setRange(-1e9, 1e9)
        self.threshold.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.threshold.valueChanged.connect(
            lambda value: self.edit(self.project.with_threshold(value))
        )
        self._threshold_row = holder(row(label("Peaks above", "muted"), self.threshold))
        self._summary_row = holder(row(self.summary))
        choices = row(self.tabs, None, self._threshold_row, self.model, self.ranking)
        self.set_body(column(choices, self._summary_row, (self._stack, 1), spacing=6))

    @property
    def _ranking(self) -> Ranking:
        return self._rankings[self.ranking.currentIndex()]

    def refresh(self) -> None:
        current = self.project.current
        self.set_empty(current.run is None)
        if current.run is None:
            self.set_next(Step.TRAIN, verb="Go to")
            return
        self.set_next(Step.REPORT)
        if not current.is_trained_on(self.project.series):
            self.banner.say(
                OUT_OF_DATE, "warning", {"Go to Train": partial(self.go_to.emit, Step.TRAIN)}
            )
        if current.run is not self._run:
            self._run, self._rankings = current.run, rankings(current.run)
            self.ranking.offer(enumerate(each.title for each in self._rankings), self.ranking.value)
            self.ranking.setVisible(len(self._rankings) > 1)
            self._choose_ranking()

    def _choose_ranking(self) -> None:
        run, ranking = self._run, self._ranking
        assert run is not None
        lines = []
        for each in (each for each in self._rankings if each.lead == ranking.lead):
            summary = summarise(run, each)
            lines.append((summary.headline, " ".join([summary.detail, *summary.cautions])))
        if notes := run_notes(run):
            more = [f"The report has {len(notes) - _MOST_NOTES} more notes."] * (
                len(notes) > _MOST_NOTES
            )
            lines.append(("", " ".join(notes[:_MOST_NOTES] + more)))
        self.summary.say_lines(lines)
        self.model.offer(enumerate(entry.result.method.label for entry in ranking.entries))
        threshold = peak_threshold(run, ranking) or 0
        self.threshold.blockSignals(True)
        self.threshold.setDecimals(max(Style.AMOUNT.decimals(threshold), 1))
        self.threshold.setSuffix(f" {run.target.unit}")
        self.threshold.setValue(threshold)
        self.threshold.blockSignals(False)
        self._arrange()

    def _arrange(self) -> None:
        assert self._run is not None
        entry = self._ranking.entries[self.model.currentIndex()]
        self._sections, self._drawn = (
            sections(self._run, self._rankings, self._ranking, entry),
            set(),
        )
        titles = [section.title for section in self._sections]
        if titles != [self.tabs.tabText(index) for index in range(self.tabs.count())]:
            self.tabs.blockSignals(True)
            while self.tabs.count():
                self.tabs.removeTab(0)
            for title in titles:
                self.tabs.addTab(title)
            self.tabs.blockSignals(False)
        self._show_tab(self.tabs.currentIndex())

    def _show_tab(self, index: int) -> None:
        section = self._sections[index]
        if section.title not in self.views:
            self.views[section.title] = view = SectionView()
            view.row_chosen.connect(self._choose_row)
            self._stack.addWidget(view)
        view = self.views[section.title]
        self._stack.setCurrentWidget(view)
        self._summary_row.setVisible(index == 0)
        self.model.setVisible(section.of_one_model)
        self._threshold_row.setVisible(section.title == PEAKS)
        if index not in self._drawn:
            self._drawn.add(index)
            view.show_section(section)
            if section.of_one_model and view.tables:
                view.tables[0].view.select(self.model.currentIndex())

    def _choose_row(self, row: int) -> None:
        """A model's row plots that model, and a peak's row zooms in on that peak."""
        run, section = self._run, self._sections[self.tabs.currentIndex()]
        assert run is not None
        if section.of_one_model and row != self.model.currentIndex():
            self.model.setCurrentIndex(row)
            self._arrange()
        elif section.title == PEAKS and row < len(peaks := peak_times(run, self._ranking)):
            time, reach = float(seconds(peaks[row])), _STEPS_AROUND_PEAK * run.periods.step.seconds
            self.views[PEAKS].figures[0, 0].plot.zoom_to(time - reach, time + reach)
