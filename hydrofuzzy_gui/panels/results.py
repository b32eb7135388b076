"""The Results page: a plain sentence, then the tables and figures that the engine arranged."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QTabBar

from hydrofuzzy.errors import Refusal
from hydrofuzzy.reports.outline import Outline, Rows, Section, View
from hydrofuzzy.reports.present import outline
from hydrofuzzy.reports.sections import MODEL
from hydrofuzzy.studies.periods import as_datetime, as_time
from hydrofuzzy.wording import counted
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.panels.page import Page, Step
from hydrofuzzy_gui.panels.section_view import SectionView
from hydrofuzzy_gui.widgets.banner import Banner
from hydrofuzzy_gui.widgets.basics import Choice, column, holder, label, named, row, styled
from hydrofuzzy_gui.widgets.boxes import DateBox, NumberBox, RangeRow

NOT_TRAINED = "There are no results yet. Train the models first."
OUT_OF_DATE = "These results are out of date: the data or the study has changed since training."
_MOST_NOTES = 2


class ResultsPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Results", NOT_TRAINED)
        self._outline: Outline | None = None
        self._view = View()
        self._sections: list[Section] = []
        self._drawn: set[str] = set()
        self.summary, self.tabs, self._stack = Banner(), QTabBar(), QStackedWidget()
        self.views: dict[str, SectionView] = {}
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setAccessibleName("Results")
        self.tabs.currentChanged.connect(lambda: self._show_tab())
        self.group = Choice(
            "Lead or group of scenarios", lambda index: self._look(View(index, 0, self._view.time))
        )
        self.model = Choice("Model to show", self._choose_model)
        self.threshold = NumberBox(
            "Threshold", lambda v: self.edit(self.project.with_threshold(v)), self.complain
        )
        self.day = DateBox(
            "Time to show", lambda moment: self._choose_time(as_time(moment)), self.complain
        )
        self._threshold_name, self._unit = label(role="muted"), label(role="muted")
        self._threshold_row = holder(
            row(self._threshold_name, self.threshold, self._unit, spacing=5)
        )
        self._choices = holder(row(self._threshold_row, self.day, self.model, self.group))
        self.header.insertWidget(1, self._choices)
        self._summary_row = holder(row(self.summary))
        self.ranges = RangeRow(
            lambda ranges: self._look(replace(self._view, ranges=ranges)), self.complain
        )
        self.chapters = named(styled(QTabBar(), "chapters"), "Kind of results")
        self.chapters.setDrawBase(False)
        self.chapters.currentChanged.connect(lambda: self._open_chapter())
        self.set_body(
            column(
                row(self.chapters, self.tabs, None, spacing=16),
                self._summary_row,
                self.ranges,
                (self._stack, 1),
                spacing=6,
            )
        )

    def reset(self) -> None:
        super().reset()
        self._outline = None

    def refresh(self) -> None:
        current = self.project.current
        self.set_empty(current.run is None)
        self._choices.setVisible(current.run is not None)
        if current.run is None:
            self.set_next(Step.TRAIN, verb="Go to")
            return
        self.set_next(Step.REPORT)
        self._warn_if_stale()
        if self._outline is None or current.run is not self._outline.run:
            # A new threshold gives a new run of the same data, whose view stays as it was.
            same = self._outline is not None and current.run.data is self._outline.run.data
            self._outline = outline(current.run)
            self._look(self._view if same else View(), keep_zoom=same)

    def _warn_if_stale(self) -> None:
        if self.project.current.is_trained_on(self.project.series):
            self.banner.say("")
        else:
            self.banner.say(
                OUT_OF_DATE, "warning", {"Go to Train": partial(self.go_to.emit, Step.TRAIN)}
            )

    def _choose_model(self, index: int) -> None:
        if index != self._view.model:
            self._look(replace(self._view, model=index), keep_zoom=True)

    def _choose_time(self, time: np.datetime64) -> None:
        if self._section.time is not None:
            self._look(replace(self._view, time=time), keep_zoom=True)

    def _look(self, view: View, keep_zoom: bool = False) -> None:
        shown = self._outline
        assert shown is not None
        self._view, self._sections, self._drawn = view, shown.sections(view), set()
        self.group.offer(enumerate(title for title, _ in shown.groups()), view.group)
        self.model.offer(enumerate(shown.models(view.group)), view.model)
        self._threshold_name.setText(shown.threshold_label)
        self._unit.setText(shown.target.unit)
        lines, notes = shown.summary(view.group), shown.notes()
        more = [f"The report has {counted(len(notes) - _MOST_NOTES, 'more note')}."] * (
            len(notes) > _MOST_NOTES
        )
        self.summary.say_lines(lines + [("", " ".join(notes[:_MOST_NOTES] + more))] * bool(notes))
        chapters = list(dict.fromkeys(section.chapter for section in self._sections))
        self.chapters.setVisible(len(chapters) > 1)
        _retitle(self.chapters, chapters)
        self._open_chapter(keep_zoom)

    def _open_chapter(self, keep_zoom: bool = False) -> None:
        chapter = self.chapters.tabText(self.chapters.currentIndex())
        _retitle(
            self.tabs, [section.title for section in self._sections if section.chapter == chapter]
        )
        self._show_tab(keep_zoom)

    @property
    def titles(self) -> list[str]:
        return [section.title for section in self._sections]

    @property
    def _section(self) -> Section:
        return self._sections[self.titles.index(self.tabs.tabText(self.tabs.currentIndex()))]

    def show_section(self, title: str) -> SectionView:
        section = self._sections[self.titles.index(title)]
        for bar, text in ((self.chapters, section.chapter), (self.tabs, title)):
            bar.setCurrentIndex(_texts(bar).index(text))
        return self.views[title]

    def _show_tab(self, keep_zoom: bool = False) -> None:
        section, shown = self._section, self._outline
        assert shown is not None
        if section.title not in self.views:
            self.views[section.title] = view = SectionView()
            view.row_chosen.connect(self._choose_row)
            view.time_chosen.connect(self._choose_time)
            self._stack.addWidget(view)
        view = self.views[section.title]
        self._stack.setCurrentWidget(view)
        self._summary_row.setVisible(section is self._sections[0])
        self.group.setVisible(section.of_group and self.group.count() > 1)
        self.model.setVisible(section.of_model)
        self._threshold_row.setVisible(section.threshold is not None)
        self.threshold.show_number(section.threshold)
        self.ranges.show_ranges(section.ranges)
        self.day.setVisible(section.time is not None)
        if section.time is not None:
            self.day.show_date(as_datetime(section.time))
        self.worker.cancel()
        if section.title in self._drawn:
            return
        view.step_seconds = shown.run.periods.step.seconds
        self._warn_if_stale()
        draw = partial(self._draw, section, keep_zoom)
        if section.chapter == MODEL:
            # These run the model, which may take seconds or wait for the compiler.
            view.show_rows([[]])
            self.worker.start(lambda _: shown.rows(section), draw)
            return
        try:
            draw(shown.rows(section))
        except Refusal as refusal:
            self.show_refusal(refusal)
            view.show_rows([[]])

    def _draw(self, section: Section, keep_zoom: bool, rows: Rows) -> None:
        self._drawn.add(section.title)
        view = self.views[section.title]
        view.show_rows(rows, section.linked, keep_zoom)
        if self._lists_models():
            view.tables[0, 0].view.select(self._view.model)

    def _lists_models(self) -> bool:
        section = self._section
        card = self.views[section.title].tables.get((0, 0))
        return (
            section.of_model
            and card is not None
            and card.view.source.table.columns[0].label == "Model"
        )

    def _choose_row(self, row: int) -> None:
        if self._lists_models() and row < self.model.count():
            self._choose_model(row)


def _texts(bar: QTabBar) -> list[str]:
    return [bar.tabText(index) for index in range(bar.count())]


def _retitle(bar: QTabBar, titles: list[str]) -> None:
    """The open tab stays open if it is among the new ones."""
    if titles != _texts(bar):
        current = bar.tabText(bar.currentIndex())
        bar.blockSignals(True)
        while bar.count():
            bar.removeTab(0)
        for title in titles:
            bar.addTab(title)
        bar.setCurrentIndex(titles.index(current) if current in titles else 0)
        bar.blockSignals(False)
