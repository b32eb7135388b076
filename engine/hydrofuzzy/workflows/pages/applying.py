"""What the Apply page does with new files, and what it shows of the result."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import sentences
from hydrofuzzy.ingest.joining.plan import Answers, JoinPlan
from hydrofuzzy.ingest.joining.wording import plan_summary
from hydrofuzzy.ingest.readers.options import Ambiguous
from hydrofuzzy.presentation.blocks import Block, Prose
from hydrofuzzy.presentation.writers.export import export_workbook
from hydrofuzzy.project.project import Project
from hydrofuzzy.study.tabs import Rows, Tab, View, labelled
from hydrofuzzy.workflows.apply.applying import Update, keep_update
from hydrofuzzy.workflows.apply.new_data import plan_new_data
from hydrofuzzy.workflows.apply.new_files import NewFiles, apply_data
from hydrofuzzy.workflows.apply.rereading import read_like
from hydrofuzzy.workflows.apply.targets import apply_targets, for_run
from hydrofuzzy.workflows.pages.importing import MAX_ANSWERS
from hydrofuzzy.workflows.pages.joining import JoinReview
from hydrofuzzy.workflows.targets import attempt


@dataclass(frozen=True)
class ApplyRequest:
    """A project whose current study is to be applied to new files."""

    project: Project
    data: NewFiles

    def review(self, progress: Progress) -> JoinReview:
        """Read the files, and plan how they would join the record."""
        project, data = self.project, self.data
        readings = [
            read_like(project, path, progress, chosen=data.reading_choices) for path in data.files
        ]

        def planner(answers: Answers, progress: Progress) -> JoinPlan:
            return plan_new_data(project, project.trained_run().data, readings, answers, progress)

        return JoinReview.make(planner, data.answers, progress)

    def answers(self, refusal: Refusal) -> dict[str, NewFiles]:
        """Return, by caption, the files with each answer, if the refusal is a question."""
        if not isinstance(refusal, Ambiguous):
            return {}
        return {
            meaning: self.data.with_reading_choice(refusal, choice)
            for choice, meaning in list(refusal.choices.items())[:MAX_ANSWERS]
        }

    def run(self, progress: Progress) -> "ApplyResult":
        return ApplyResult(self.data, apply_data(self.project, self.data, progress))

    def run_to_keep(self, progress: Progress) -> "ApplyResult":
        """Apply every target to all of the data, whatever issue time and forecast were given."""
        data = self.data.with_issue_time(None).without_forecast()
        first, *others = apply_targets(self.project, data, progress).updates
        return ApplyResult(self.data, first, tuple(others))


@dataclass(frozen=True)
class ApplyResult:
    """What the trained models say of new files."""

    data: NewFiles
    update: Update
    others: tuple[Update, ...] = ()
    """The updates of the study's other targets, which are kept with it."""

    @property
    def origin(self) -> str:
        """The sentences that say which data the result comes from."""
        if np.isnat(self.update.applied.issued):
            names = ", ".join(path.name for path in self.data.files)
            own = "The table is the project's own. Drop a new one here to predict its rows."
            return sentences(f"The table is {names}." if names else own, *self.update.notes)
        text = "This is from the project's own record. Drop a newer export here for today's values."
        if self.data.files:
            names = ", ".join(path.name for path in self.data.files)
            text = f"With {names}. {plan_summary(self.update.extension.plan)}"
        forcing = [f"The forecast of inputs is {path.name}." for path in self.data.forecasts]
        return sentences(text, *forcing, *self.update.notes)

    def rows(self, tab: Tab, view: View, progress: Progress) -> Rows:
        """Build the tables and figures of one tab, which may take long."""
        applied = self.update.applied
        applied.prepare(tab.code, view, progress)
        return labelled(tab.build(), applied.run.synthetic)

    def report_blocks(self, project: Project, view: View, target: str) -> list[Block]:
        """Return the report's section on the new data for any target of the current study."""
        if not project.has_several_targets or target == self.update.applied.run.study.target:
            return self.update.blocks(view)
        project = project.with_target_selected(target)
        data = for_run(project, self.data, project.trained_run())
        update = attempt(partial(apply_data, project, data, Progress()), target)
        if isinstance(update, Refusal):
            return [Prose(str(update), "It could not be applied.")]
        return update.blocks(view)

    def export(self, path: Path, view: View, progress: Progress) -> None:
        """Write its tables to a workbook."""
        export_workbook(self.update.applied.tables(view, progress), path, progress)

    def keep(self, project: Project) -> tuple[Project, NewFiles]:
        """Return the project with this result as a new version, and what then remains unkept."""
        updates = self.update, *self.others
        return keep_update(project, *updates), self.data.after_keeping(*updates)
