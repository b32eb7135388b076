"""The table reader: a file with a date column and one column per series."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hydrofuzzy.arrays import Floats, Times
from hydrofuzzy.errors import Refusal
from hydrofuzzy.files import read_bytes
from hydrofuzzy.readers import cells
from hydrofuzzy.readers.dates import parse_dates
from hydrofuzzy.readers.layout import Layout, find_layout
from hydrofuzzy.readers.numbers import Cell, is_number, parse_columns
from hydrofuzzy.readers.options import ReadOptions
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import recognise
from hydrofuzzy.wording import counted, listed, quoted, time_text


@dataclass(frozen=True)
class Source:
    """Where some series came from, and what was done while reading them."""

    name: str
    sha256: str = ""
    notes: tuple[str, ...] = ()
    credit: str = ""


@dataclass(frozen=True)
class Reading:
    source: Source
    series: tuple[Series, ...]


def read_table(path: Path, options: ReadOptions | None = None) -> Reading:
    content = read_bytes(path, cells.MAX_BYTES)
    try:
        series, notes = _read(content, path, options or ReadOptions())
    except Refusal as refusal:
        refusal.args = (f"{path.name}: {refusal}",)
        raise
    return Reading(Source(path.name, hashlib.sha256(content).hexdigest(), notes), series)


def _read(
    content: bytes, path: Path, options: ReadOptions
) -> tuple[tuple[Series, ...], tuple[str, ...]]:
    is_workbook = path.suffix.lower() in cells.WORKBOOK_SUFFIXES
    grid = (cells.workbook_grid if is_workbook else cells.text_grid)(content, options)
    layout = find_layout(grid)
    dates = parse_dates(layout.stamps, layout.row_numbers, options.date_order)
    columns, ignored = _numeric_columns(layout)
    parsed = parse_columns(columns, grid.separator, options.decimal)
    notes = [*layout.notes, *dates.notes]
    if ignored:
        notes.append(f"Columns without numbers were left out: {quoted(ignored)}.")
    times, position = np.unique(dates.times, return_inverse=True)
    if repeats := len(dates.times) - len(times):
        notes.append(f"{counted(repeats, 'row')} with a repeated time were merged.")
    units = {name: layout.units[column] for column, name in layout.names.items()}
    series = []
    for name, numbers in parsed.items():
        values, conflicts = _merge(name, numbers.values, position.tolist(), times)
        quantity, unit = recognise(name, units[name])
        missing = numbers.missing | conflicts
        series.append(Series(name, times, values, quantity, unit, path.name, missing))
    if not any(item.count for item in series):
        raise Refusal("It has dates, but no column of numbers.")
    return tuple(series), tuple(notes)


def _numeric_columns(layout: Layout) -> tuple[dict[str, Sequence[Cell]], list[str]]:
    """The columns of measurements by name, and the names of those that hold text."""
    columns: dict[str, Sequence[Cell]] = {}
    ignored = []
    for index, name in layout.names.items():
        column = [row[index] for row in layout.rows]
        distinct = set(column) - {""}
        if 4 * sum(map(is_number, distinct)) >= len(distinct) > 0:
            columns[name] = column
        elif distinct or not name.startswith("column "):
            ignored.append(name)
    return columns, ignored


def _merge(
    name: str, values: Floats, position: list[int], times: Times
) -> tuple[Floats, dict[str, int]]:
    """One value for each time. Repeats that disagree are left out, since either may be wrong."""
    low, high = np.full(len(times), np.nan), np.full(len(times), np.nan)
    np.fmin.at(low, position, values)
    np.fmax.at(high, position, values)
    conflicts = times[low < high]
    if not len(conflicts):
        return low, {}
    when = listed(map(time_text, conflicts[:3]))
    if len(conflicts) > max(4, 0.02 * len(times)):
        raise Refusal(
            f"“{name}” has several different values at {counted(len(conflicts), 'time')}, such as "
            f"{when}. Give each station and variable a column of its own, and each row its time."
        )
    return np.where(low < high, np.nan, low), {f"repeated rows disagree ({when})": len(conflicts)}
