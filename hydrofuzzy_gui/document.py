"""The open project, where it is saved, and its history."""

import math
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from hydrofuzzy.project.file import save_project
from hydrofuzzy.project.paths import version_path
from hydrofuzzy.project.project import Project
from hydrofuzzy.workflows.comparison_report import AppliedBlocks

_UNDO_STEPS = 50


class Document(QObject):
    """The open project, with its file and its history for undo and redo."""

    changed = Signal()
    replaced = Signal()
    """Another project was opened, so work on the last one must stop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = self._saved = Project()
        self.path: Path | None = None
        self._stamp: tuple[int, int] | None = None
        self.past: list[Project] = []
        self.future: list[Project] = []
        self._applied: tuple[Project, AppliedBlocks] | None = None

    def keep_applied(self, blocks: AppliedBlocks | None) -> None:
        self._applied = (self.project, blocks) if blocks else None

    @property
    def applied(self) -> AppliedBlocks | None:
        """What the Apply page shows, for the report, until the data or the study changes."""
        if self._applied is None:
            return None
        project, blocks = self._applied
        return blocks if project.unedited == self.project.unedited else None

    @property
    def unsaved(self) -> bool:
        now, saved = self.project, self._saved
        parts = "name", "series", "studies", "table_edits"
        return any(getattr(now, part) != getattr(saved, part) for part in parts)

    @property
    def new_version_path(self) -> Path | None:
        """A name of its own beside the project's file, if a version was kept since it was saved."""
        saved = {(n.name, n.study.target): n.run.revision for n in self._saved.studies if n.run}
        for named in self.project.studies:
            saved_revision = saved.get((named.name, named.study.target), math.inf)
            if self.path and named.run and named.run.revision > saved_revision:
                return version_path(self.path, named.run.revision, self.path.absolute().parent)
        return None

    @property
    def is_changed_elsewhere(self) -> bool:
        """Whether another window or program wrote the file since this one read or wrote it."""
        return self._file_stamp() not in (None, self._stamp)

    def _file_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.path:
                status = self.path.stat()
                return status.st_mtime_ns, status.st_size
        return None

    def open(self, project: Project, path: Path | None = None, is_saved: bool = True) -> None:
        self.project = project
        self._saved = project if is_saved else Project()
        self.path = path
        self.past = []
        self.future = []
        self._stamp = self._file_stamp()
        self.replaced.emit()
        self.changed.emit()

    def edit(self, project: Project) -> None:
        if project != self.project:
            self.past = [*self.past, self.project][-_UNDO_STEPS:]
            self.future = []
            self.project = project
            self.changed.emit()

    def amend(self, project: Project) -> None:
        """Complete the last edit, so that one undo takes back both."""
        self.project = project
        self.changed.emit()

    def undo(self) -> None:
        self._move_in_history(self.past, self.future)

    def redo(self) -> None:
        self._move_in_history(self.future, self.past)

    def _move_in_history(self, source: list[Project], destination: list[Project]) -> None:
        if source:
            destination.append(self.project)
            self.project = source.pop()
            self.changed.emit()

    def save(self, path: Path) -> None:
        save_project(self.project, path)
        self.path, self._saved = path, self.project
        self._stamp = self._file_stamp()
        self.changed.emit()
