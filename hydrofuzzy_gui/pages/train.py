"""The Train page: choose methods, train them, and watch the results arrive."""

from typing import Any

from PySide6.QtCore import Qt

from hydrofuzzy.presentation.values import Table
from hydrofuzzy.project.project import Project
from hydrofuzzy.workflows.pages.training import Training
from hydrofuzzy_gui.document import Document
from hydrofuzzy_gui.page import Page, PageName
from hydrofuzzy_gui.pages.methods import MethodsCard
from hydrofuzzy_gui.widgets.basics import button, label, row
from hydrofuzzy_gui.widgets.table import TableCard

_CANCELLED = "Training was cancelled. Any earlier results are as they were."


class TrainPage(Page):
    """The page on which methods are chosen and trained."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Train the models")
        self._training: Training | None = None
        self.choices = MethodsCard(self)
        self.table = TableCard()
        self._hint = label(role="muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.body.insertWidget(1, self._hint, 1)
        self.retrain_button = button("Train again", self.train)
        self.header.insertWidget(self.header.count() - 1, self.retrain_button)
        self.activity = self.add_activity("Training")
        self.activity.cancel_button.clicked.connect(lambda: self.banner.show_message(_CANCELLED))
        self.worker.published.connect(self._add_outcomes)
        self.worker.busy_changed.connect(self.refresh)
        self.set_body(row(self.choices, (self.table, 1)))

    def refresh(self) -> None:
        if not self.project.studies:
            return
        current = self.project.current
        busy = self.worker.busy
        done = self.project.is_trained
        self.choices.refresh()
        self.choices.setEnabled(not busy)
        self.study_row.setEnabled(not busy)
        self.retrain_button.setVisible(done and not busy)
        hint = "Each model appears here when it is ready."
        self._hint.setText(hint if busy else f"Press Train. {hint}")
        if busy and self._training:
            self.set_main("Training…", self.train, enabled=False)
            name = self._training.name
            self.banner.show_message(
                "" if name == current.name else f"The study “{name}” is being trained."
            )
        elif done:
            self.set_next(PageName.RESULTS)
            text, table = Training.result(self.project)
            self.banner.show_message(text, "warning" if Training.warns(self.project) else "info")
            self._hint.setText("This study needed no model.")
            self._show(table)
        else:
            self.set_main("Train", self.train)
            self.banner.show_message(self.kind.training_note)
            self._show(Training(self.project).table())

    def train(self) -> None:
        self._training = training = Training(self.project)
        self._add_outcomes([])
        self.worker.start(
            training.run, lambda runs: self._finish(self.project.with_outcomes(training.name, runs))
        )

    def _add_outcomes(self, outcomes: list[Any]) -> None:
        if self._training:
            self._training.add_outcomes(outcomes)
            self._show(self._training.table())
            self.table.view.scrollToBottom()

    def _finish(self, trained: Project) -> None:
        self.edit(trained)
        if self.isVisible():
            self.focus_main()

    def _show(self, table: Table) -> None:
        self.table.show_table(table)
        self.table.view.setVisible(bool(table.rows))
        self._hint.setVisible(not table.rows)
