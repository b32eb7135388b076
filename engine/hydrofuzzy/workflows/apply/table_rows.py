"""A study that needs no dates, applied to the rows of new tables. Nothing joins the project."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.plan import Answer, Answers, JoinPlan, Purpose
from hydrofuzzy.ingest.readers.options import ReadOptions
from hydrofuzzy.ingest.readers.ordinary_table import DatedFormat, read_ordinary_table
from hydrofuzzy.ingest.readers.table import ImportedFile
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.tables import with_rows
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.units import convertible, known_unit, recognise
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
    data = _as_trained(table.series, fitted.data, answers) if paths else fitted.data
    new = NewData(data=data, first=_NO_TIME, newest=_NO_TIME)
    applied = project.current.kind.apply(fitted, new, progress)
    notes = tuple(f"{source.name}: {note}" for source in table.sources for note in source.notes)
    extension = Extension(project, JoinPlan(Purpose.EXTEND, (), ()), _NO_TIME, _NO_TIME, ())
    return Update(extension=extension, applied=applied, notes=notes)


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


def _as_trained(
    columns: Sequence[Series], trained: Sequence[Series], answers: Answers
) -> tuple[Series, ...]:
    """Return the columns under the names and in the units that the models know."""
    by_column = {find(columns, name).name: answer for name, answer in answers.items()}
    matched = {find(trained, a.series).name for a in by_column.values() if a.series}
    data = []
    for column in columns:
        answer = by_column.get(column.name, Answer())
        if answer != Answer(answer.series, unit=answer.unit):
            raise Refusal(f"Only a match and a unit can be given for the column “{column.name}”.")
        try:
            known = find(trained, answer.series or column.name)
        except Refusal:
            data.append(column)
            continue
        if answer.series or known.name not in matched:
            data.append(replace(_in_unit(column, known, answer.unit), name=known.name))
    return tuple(data)


def _in_unit(column: Series, known: Series, stated: str | None) -> Series:
    unit = (known_unit(stated) or stated) if stated else column.unit
    # The same heading has the same unit, even one that the user corrected for the training table.
    is_as_before = not stated and unit == recognise(known.name)[1] and column.name == known.name
    if (is_as_before and not known.is_dated) or unit in ("", known.unit) or not known.unit:
        return replace(column, unit=known.unit)
    if known.unit not in convertible(unit):
        raise Refusal(f"“{column.name}” is in {unit}, but the models need it in {known.unit}.")
    return replace(column, unit=unit).converted(known.unit)
