"""The training of a project's current study, as the Train page follows it."""

from collections.abc import Sequence
from typing import Any

from hydrofuzzy.comparison.tuning_record import LiveEpochs
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted, sentences
from hydrofuzzy.models.transformation import TUNED_TRANSFORMATIONS
from hydrofuzzy.presentation.values import Table
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.series import find
from hydrofuzzy.study.run import Run, Skip, Trained
from hydrofuzzy.workflows.run import train_targets
from hydrofuzzy.workflows.targets import failures, stacked_table, usability_warnings

SCALE_CAPTIONS: dict[Any, str] = {
    scale: scale.label.capitalize() for scale in TUNED_TRANSFORMATIONS
}
"""The transformations that the user may ask the tuning to try."""


class Training:
    """One training of the current study, with the table of the models that have arrived."""

    def __init__(self, project: Project) -> None:
        self.name = project.current.name
        self._project = project
        self._outcomes: dict[str, list[Trained | Skip]] = {
            named.study.target: [] for named in project.targets
        }

    def run(self, progress: Progress) -> dict[str, Run | Refusal]:
        """Train every target, and publish each model through `progress`, with its target."""
        return train_targets(self._project, progress)[0]

    def add_outcomes(self, outcomes: Sequence[tuple[str, Trained | Skip | LiveEpochs]]) -> None:
        for target, outcome in outcomes:
            if not isinstance(outcome, LiveEpochs):
                self._outcomes[target].append(outcome)

    def table(self) -> Table:
        project = self._project
        tables: dict[tuple[str, ...], Table] = {
            (name,): project.current.kind.training_table(outcomes, find(project.series, name))
            for name, outcomes in self._outcomes.items()
            if outcomes or name == project.current.study.target
        }
        if project.has_several_targets:
            return stacked_table(["Target"], tables)
        return next(iter(tables.values()))

    @staticmethod
    def warns(project: Project) -> bool:
        """Return whether the sentences of `result` must look like a warning."""
        return any(named.problem for named in project.targets) or bool(usability_warnings(project))

    @classmethod
    def result(cls, project: Project) -> tuple[str, Table]:
        """Return the sentences and the table for a study that has been trained."""
        training, runs = cls(project), project.trained_runs()
        for run in runs:
            training._outcomes[run.study.target] = [*run.skipped, *run.trained]
        trained = sum(len(run.trained) for run in runs)
        text = f"{counted(trained, 'model')} trained." if trained else "It is done."
        if skipped := sum(len(run.skipped) for run in runs):
            text += f" {skipped:,} could not be: see the table."
        return sentences(*usability_warnings(project), text, *failures(project)), training.table()
