"""Exports that write several files, and so may need the user's consent to replace some."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted
from hydrofuzzy.presentation.blocks import Chapter
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.values import Item, Table
from hydrofuzzy.presentation.writers.export import export_items, item_path, left_from_earlier
from hydrofuzzy.project.paths import check_not_data
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.study_file import data_path, paths_beside, write_study_file
from hydrofuzzy.workflows.report import Report


@dataclass(frozen=True)
class FolderExport:
    """A report's tables as CSV files, or its figures as pictures, in one folder."""

    items: Sequence[Item]
    folder: Path
    format: str

    @classmethod
    def of(
        cls,
        report: Report,
        chapters: Sequence[Chapter],
        everything: bool,
        folder: Path,
        format: str,
    ) -> "FolderExport":
        """Build the tables or figures, which may take long. Refuse if there are none."""
        kind = Table if format == "csv" else Figure
        items = [item for item in report.items(chapters, everything) if isinstance(item, kind)]
        if not items:
            raise Refusal(f"Tick at least one section that has a {kind.__name__.lower()}.")
        return cls(items, folder, format)

    def checked_paths(self, project: Project) -> list[Path]:
        """Return the files that it would write. Refuse if one is a data file of the project."""
        paths = [item_path(item, self.folder, self.format) for item in self.items]
        check_not_data(project, paths)
        return paths

    def leftovers(self, paths: Collection[Path]) -> list[Path]:
        """Return the files of an earlier export that would lie beside the new `paths`."""
        return left_from_earlier(paths, self.folder, self.format)

    def write(
        self, progress: Progress, agreed: Collection[Path] = (), spared: Collection[Path] = ()
    ) -> tuple[str, str]:
        """Write the files, and return a sentence that says so and any caution."""
        caution = export_items(
            self.items, self.folder, self.format, progress, agreed=agreed, spared=spared
        )
        files = counted(len(self.items), f"{self.format.upper()} file")
        return f"Saved {files} in {self.folder}.", caution


@dataclass(frozen=True)
class StudyFileExport:
    """A project's current study as a study file, with its data beside it."""

    project: Project
    path: Path

    def checked_paths(self) -> list[Path]:
        """Return the files beside the study file. Refuse if one is a data file of the project."""
        paths = paths_beside(self.project, self.path)
        check_not_data(self.project, paths)
        return paths

    def write(self) -> str:
        """Write the files, and return a sentence that says so."""
        write_study_file(self.project, self.path)
        return f"Saved {self.path}, with its data in {data_path(self.path).name}."
