"""A study that needs no dates, applied to the rows of new tables. Nothing joins the project."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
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
from hydrofuzzy.series.dimensions import conversion_factor, split_heading
from hydrofuzzy.series.series import Series, find, loose_name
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
    data, conversions = (
        _as_trained(table.series, fitted.data, answers) if paths else (fitted.data, [])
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


def _as_trained(
    columns: Sequence[Series], trained: Sequence[Series], answers: Answers
) -> tuple[tuple[Series, ...], list[str]]:
    """Return the columns under the names and in the units that the models know, with notes."""
    by_column = {find(columns, name).name: answer for name, answer in answers.items()}
    matched = {find(trained, a.series).name for a in by_column.values() if a.series}
    in_other_units = _in_other_units(columns, trained)
    data, notes = [], []
    for column in columns:
        answer = by_column.get(column.name, Answer())
        if answer != Answer(answer.series, unit=answer.unit):
            raise Refusal(f"Only a match and a unit can be given for the column “{column.name}”.")
        try:
            known = find(trained, answer.series or in_other_units.get(column.name, column.name))
        except Refusal:
            data.append(column)
            continue
        if answer.series or known.name not in matched:
            converted = _in_unit(column, known, answer.unit)
            data.append(replace(converted, name=known.name))
            if not np.array_equal(converted.values, column.values, equal_nan=True):
                notes.append(f"“{column.name}” was converted to {_unit(known)}.")
    return tuple(data), notes


def _in_other_units(columns: Sequence[Series], trained: Sequence[Series]) -> dict[str, str]:
    """Pair the headings that differ only in units which can be converted, if no other pair fits."""

    def unpaired(own: Sequence[Series], others: Sequence[Series]) -> list[tuple[str, Series]]:
        taken = {loose_name(other.name) for other in others}
        left = (s for s in own if loose_name(s.name) not in taken and _unit(s))
        return [(loose_name(split_heading(s.name)[0]), s) for s in left]

    pairs = [
        (new.name, known.name)
        for (name, new), (known_name, known) in product(
            unpaired(columns, trained), unpaired(trained, columns)
        )
        if name == known_name and _converted(new, _unit(new), _unit(known))
    ]
    uses = Counter(chain(*pairs))
    return {new: known for new, known in pairs if uses[new] == uses[known] == 1}


def _unit(column: Series) -> str:
    return column.unit or split_heading(column.name)[1]


def _converted(column: Series, unit: str, needed: str) -> Series | None:
    symbol, needed_symbol = (known_unit(text) or text for text in (unit, needed))
    if symbol == needed_symbol:
        return column
    if needed_symbol in convertible(symbol):
        return replace(column, unit=symbol).converted(needed_symbol)
    factor = conversion_factor(unit, needed)
    return None if factor is None else replace(column, values=column.values * factor)


def _in_unit(column: Series, known: Series, stated: str | None) -> Series:
    unit = (known_unit(stated) or stated) if stated else column.unit
    # The same heading has the same unit, even one that the user corrected for the training table.
    is_same_heading = loose_name(column.name) == loose_name(known.name)
    if not stated and unit == recognise(known.name)[1] and is_same_heading and not known.is_dated:
        return replace(column, unit=known.unit)
    converted = _converted(column, unit or _unit(column), _unit(known))
    if converted is None and unit and known.unit:
        raise Refusal(f"“{column.name}” is in {unit}, but the models need it in {known.unit}.")
    return replace(converted or column, unit=known.unit)
