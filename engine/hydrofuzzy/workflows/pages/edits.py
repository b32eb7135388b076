"""Edits of a project that a page offers to the user."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_recipe

Change = Callable[[Project, Progress], Project]
"""It may be run on another thread, and on a later version of the project."""


@dataclass(frozen=True)
class Edit:
    """A change to the project, with the caption of the button or menu entry that makes it."""

    caption: str
    change: Change
    is_checked: bool | None = None
    """For one of several alternatives, whether it is the one in force."""


def recipe_change(name: str, **fields: Any) -> Change:
    """Return the change that sets these fields of a series' recipe."""
    return lambda project, progress: with_recipe(
        project, name, replace(project.record(name).recipe, **fields), progress
    )
