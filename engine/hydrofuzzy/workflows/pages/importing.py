"""Adding files and pasted tables to a project, with the choices remembered for each source."""

from dataclasses import dataclass, replace
from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.plan import Answers, JoinPlan
from hydrofuzzy.ingest.joining.wording import plan_summary
from hydrofuzzy.ingest.readers.layout import NoTable
from hydrofuzzy.ingest.readers.memory import ChoiceMemory
from hydrofuzzy.ingest.readers.options import Ambiguous, ColumnsRefused, ReadOptions
from hydrofuzzy.ingest.readers.table import ImportedFile, Pasted, Source, read_table
from hydrofuzzy.ingest.records import unique_name
from hydrofuzzy.project.importing import plan_import, with_correction
from hydrofuzzy.project.project import Project
from hydrofuzzy.study.running_totals import ask_about_columns
from hydrofuzzy.workflows.apply.rereading import read_added
from hydrofuzzy.workflows.pages.joining import JoinReview

MAX_ANSWERS = 4
"""Of a question about reading a file that are offered as buttons."""


@dataclass(frozen=True)
class ImportRequest:
    """A file or a pasted table that is to be read."""

    file: Path | Pasted
    options: ReadOptions | None = None
    """With None, the options that are remembered for its source are used."""

    @property
    def name(self) -> str:
        return self.file.name

    def answers(self, refusal: Refusal) -> dict[str, "ImportRequest"]:
        """Return, by caption, the request with each answer, if the refusal is a question."""
        if not isinstance(refusal, Ambiguous):
            return {}
        return {
            meaning: replace(self, options=refusal.answered(self.options or ReadOptions(), choice))
            for choice, meaning in refusal.choices.items()
        }

    @staticmethod
    def needs_preview(refusal: Refusal) -> bool:
        """Return whether the remedy is to choose sheets, or to give columns their roles."""
        if isinstance(refusal, Ambiguous):
            return refusal.option == "sheet" or "date-of-next" in refusal.choices
        return isinstance(refusal, ColumnsRefused) or ImportRequest.lacks_dates(refusal)

    @staticmethod
    def lacks_dates(refusal: Refusal) -> bool:
        """Return whether there is a table of numbers, in which no dates were found."""
        return isinstance(refusal, NoTable) and bool(refusal.names)

    def first_answers(self, refusal: Refusal) -> dict[str, "ImportRequest"]:
        """Return as many of the `answers` as there is room for."""
        return dict(list(self.answers(refusal).items())[:MAX_ANSWERS])


@dataclass(frozen=True)
class PendingImport:
    """A file that has been read, but is not yet in the project."""

    reading: ImportedFile

    @property
    def name(self) -> str:
        return self.reading.source.name

    def review(self, project: Project, progress: Progress) -> JoinReview:
        """Plan how it would join the project's record."""

        def planner(answers: Answers, progress: Progress) -> JoinPlan:
            return plan_import(project, [self.reading], answers=answers, progress=progress)

        return JoinReview.make(planner, {}, progress)

    def replacing(self, source_name: str, project: Project, _: Progress) -> Project:
        """Return the project with this in place of an earlier import of the same file."""
        return with_correction(project, source_name, self.reading)


class Importer:
    """Reads files for one window. It holds the remembered choices and the pasted tables."""

    def __init__(self, saved_choices: str) -> None:
        self._memory = ChoiceMemory(saved_choices)
        self._pasted: dict[str, Pasted] = {}

    def paste(self, project: Project, text: str) -> ImportRequest:
        """Return the request for a pasted table, under a name that no other source has."""
        names = [*self._pasted, *(source.name for source in project.sources)]
        name = unique_name("Pasted table", names)
        self._pasted[name] = Pasted(name, text)
        return ImportRequest(self._pasted[name])

    def forget_pasted(self) -> None:
        self._pasted = {}

    def read(self, project: Project, request: ImportRequest, progress: Progress) -> PendingImport:
        if request.options is None and isinstance(request.file, Path):
            reading = read_added(project, request.file, self._memory, progress)
        else:
            reading = read_table(request.file, request.options, progress)
        ask_about_columns(reading.series, project.all_records)
        return PendingImport(reading)

    def remember(self, pending: PendingImport) -> str:
        """Keep the file's choices for the next one from its source, and return all to be saved."""
        self._memory.keep(pending.reading)
        return self._memory.text

    def request_for(self, source: Source) -> ImportRequest | None:
        """Return the request that reads a source again, or None if its place is not known."""
        if source.name in self._pasted:
            return ImportRequest(self._pasted[source.name], source.options)
        return ImportRequest(Path(source.path), source.options) if source.path else None

    def announcement(self, review: JoinReview) -> tuple[str, ImportRequest | None]:
        """Return what to say of a finished import, and a request if the user should check it."""
        (source,) = review.plan.sources
        if source.recalled:
            return f"{source.name}: {source.recalled}", self.request_for(source)
        if any(column.joins for column in review.plan.columns):
            return f"{source.name} was joined. {plan_summary(review.plan)}", None
        return "", None
