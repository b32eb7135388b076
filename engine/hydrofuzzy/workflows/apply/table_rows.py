"""A study that needs no dates, applied to the rows of new tables. Nothing joins the project."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.plan import Answers, JoinPlan, Purpose
from hydrofuzzy.ingest.readers.options import ReadOptions
from hydrofuzzy.ingest.readers.ordinary_table import DatedFormat, read_ordinary_table
from hydrofuzzy.ingest.readers.table import ImportedFile
from hydrofuzzy.project.column_matching import match_columns
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.tables import with_rows
from hydrofuzzy.study.new_data import NewData
from hydrofuzzy.workflows.apply.applying import Update
from hydrofuzzy.workflows.apply.new_data import Extension
from hydrofuzzy.workflows.apply.rereading import read_like

_NO_TIME = np.datetime64("NaT", "s")


def apply_to_tables(
    project: Project,
    paths: Sequence[Path],
    chosen: Mapping[str, Any],
    answers: Answers,
    progress: Progress,
) -> Update:
    """Apply the current study's models to these files' rows or, with none, to its own table.

    `chosen` are options for reading the files. Of `answers`, a column's match and unit are used.
    """
    fitted = project.trained_run()
    table = Project()
    for path in dict.fromkeys(paths):
        table = with_rows(table, _read(project, path, chosen, progress))
    data, conversions = (
        match_columns(table.series, fitted.data, answers) if paths else (fitted.data, [])
    )
    new = NewData(data=data, first=_NO_TIME, newest=_NO_TIME)
    applied = project.current.kind.apply(fitted, new, progress)
    notes = tuple(f"{source.name}: {note}" for source in table.sources for note in source.notes)
    extension = Extension(project, JoinPlan(Purpose.EXTEND, (), ()), _NO_TIME, _NO_TIME, ())
    return Update(extension=extension, applied=applied, notes=(*conversions, *notes))


def _read(
    project: Project, path: Path, chosen: Mapping[str, Any], progress: Progress
) -> ImportedFile:
    """Read a new table, in which the same numbers mark missing values as in the project's."""
    earlier = [source.options for source in project.sources]
    markers = ReadOptions(
        missing=[value for options in earlier for value in options.missing],
        not_missing=[value for options in earlier for value in options.not_missing],
        missing_in={name: v for options in earlier for name, v in options.missing_in.items()},
    )
    try:
        return read_ordinary_table(path, replace(markers, **chosen), progress)
    except DatedFormat:
        return read_like(project, path, progress, chosen=chosen)
