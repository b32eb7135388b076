"""A project whose data is one ordinary table, to which files can add rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import PlainNote
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.ingest.readers.markers import possible_markers
from hydrofuzzy.ingest.readers.table import ImportedFile
from hydrofuzzy.ingest.records import unique_name
from hydrofuzzy.kinds.registry import likely_kind
from hydrofuzzy.presentation.writers.delimited import write_csv
from hydrofuzzy.project.column_matching import match_columns
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.table_columns import FILE_COLUMN, TableColumn, as_table


class OtherColumns(Refusal):
    """A file's rows cannot be put under the table, since its columns are not the same."""


def with_rows(project: Project, file: ImportedFile) -> Project:
    """Return the project with a file's rows under those that it has. It makes no study.

    The file's columns take the names and the units of the table's.
    """
    name = file.source.name
    if any(source.sha256 == file.source.sha256 for source in project.sources):
        raise Refusal(f"{name} is already in this project.")
    source = replace(file.source, name=unique_name(name, [s.name for s in project.sources]))
    columns = as_table(file.series)
    if project.series:
        matched, conversions = match_columns(columns, project.series, {})
        columns = _stacked(as_table(project.series), as_table(matched), source.name)
        source = replace(source, notes=(*source.notes, *map(PlainNote, conversions)))
    title = project.name if project.series else PurePath(name).stem
    return replace(project, name=title, sources=(*project.sources, source), series=tuple(columns))


def with_table(project: Project, file: ImportedFile, replaces: bool = False) -> Project:
    """Return the project with a file's rows added, or in place of its own, and with a study.

    A study that names a column which is gone starts again from the defaults.
    """
    if project.series and project.is_dated:
        raise Refusal("This project holds dated series. Start a new project for an ordinary table.")
    edited = with_rows(replace(project, series=(), sources=()) if replaces else project, file)
    if not project.studies:
        return edited.with_new_study(likely_kind(edited.series))
    names = {column.name for column in edited.series}
    studies = tuple(
        replace(named, problem="")
        if names.issuperset(named.study.series_names)
        else replace(named, study=named.kind.default_study(edited.series), problem="")
        for named in project.studies
    )
    return replace(edited, studies=studies)


def _stacked(old: list[TableColumn], new: list[TableColumn], name: str) -> list[TableColumn]:
    numeric = [{c.name for c in columns if c.is_numeric} for columns in (old, new)]
    if numeric[0] != numeric[1]:
        raise OtherColumns(
            f"The rows of {name} cannot be added to the table, since only one of the two has "
            f"numbers under {quoted(sorted(numeric[0] ^ numeric[1]))}."
        )
    old_count, new_count = len(old[0].values), len(new[0].values)
    if all(column.name != FILE_COLUMN for column in old):
        old = [*old, TableColumn.of_texts(FILE_COLUMN, [old[0].source] * old_count)]
    by_name = {FILE_COLUMN: TableColumn.of_texts(FILE_COLUMN, [name] * new_count)}
    by_name |= {column.name: column for column in new}
    stacked = []
    for column in old:
        added = by_name.get(column.name)
        facts = {key: getattr(column, key) for key in ("role", "quantity", "unit", "source")}
        facts["synthetic"] = column.synthetic
        if added and added.unit != column.unit:
            raise Refusal(f"“{column.name}” has another unit in {name} than in the table.")
        if added and column.is_numeric:
            values = np.concatenate([column.values, added.values])
            stacked.append(TableColumn.of_numbers(column.name, values, **facts))
        else:
            cells = column.cell_texts + (added.cell_texts if added else [""] * new_count)
            stacked.append(TableColumn.of_texts(column.name, cells, **facts))
    return stacked


def with_column_facts(project: Project, name: str, **facts: Any) -> Project:
    """Return the project with the unit, quantity or other facts of one column set."""
    column = find(project.series, name)
    data = tuple(replace(c, **facts) if c is column else c for c in project.series)
    return replace(project, series=data)


def write_table(data: Sequence[Series], path: Path) -> dict[str, Any]:
    """Write the columns as a CSV file, and return the keys of a study file that read it back."""
    columns = as_table(data)
    write_csv(path, [[column.name for column in columns], [column.cells for column in columns]])
    # Every number here is a value, even one that looks like a marker for a missing one.
    real = sorted({value for column in columns for value in possible_markers(column.values)})
    choices = {"decimal": "point", "separator": "comma", "header_row": 1, "not_missing": real}
    described = {
        c.name: {"quantity": c.quantity.value, "unit": c.unit, "synthetic": c.synthetic}
        for c in columns
    }
    return {"data": [path.name], "series": described, "files": {path.name: choices}}
