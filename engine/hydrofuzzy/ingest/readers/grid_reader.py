"""Reads the tables of a text file or of one sheet into series."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import listed, quoted
from hydrofuzzy.ingest.readers.assemble import TableReader
from hydrofuzzy.ingest.readers.body import Body, Skipped
from hydrofuzzy.ingest.readers.cells import Grid
from hydrofuzzy.ingest.readers.dates import has_time_of_day
from hydrofuzzy.ingest.readers.laboratory.meanings import QualifierUse, combined_uses
from hydrofuzzy.ingest.readers.layout import Layout
from hydrofuzzy.ingest.readers.limits import check_series_count
from hydrofuzzy.ingest.readers.naming import ParsedSeries, with_unique_names
from hydrofuzzy.ingest.readers.notes import (
    EmptySeries,
    FormatRecognised,
    PartialDates,
    RowsSkipped,
    SkipReason,
    StationNamed,
    VariantNamed,
)
from hydrofuzzy.ingest.readers.options import SEPARATORS, Ambiguous, ColumnsRefused, ReadOptions
from hydrofuzzy.ingest.readers.roles import ask_about_tables_side_by_side, column_roles
from hydrofuzzy.ingest.readers.side_by_side import tables_side_by_side
from hydrofuzzy.ingest.readers.table_search import TableStart, find_tables, single_table
from hydrofuzzy.ingest.readers.time_bounds import with_chosen_statistic
from hydrofuzzy.series.series import Series


@dataclass(frozen=True)
class ImportDetails:
    """What the reader made of a file, for the user to check."""

    format: str = ""
    detected: ReadOptions = field(default_factory=ReadOptions)
    """The choices that it made, in the form in which they can be corrected."""
    skipped: dict[int, SkipReason] = field(default_factory=dict)
    periods: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each series' first and last time in ISO form."""
    has_dates_alone: bool = False
    """Its first row has no time of day, so a row at midnight may stand for the whole day."""
    qualifiers: tuple[QualifierUse, ...] = ()
    """The qualifiers and sample types of laboratory results, with the meanings that they got."""


def read_grid(
    grid: Grid, options: ReadOptions, progress: Progress
) -> tuple[list[Series], tuple[Note, ...], ImportDetails]:
    """Return the series of a text file or of one sheet, with the notes and details of reading."""
    parsed: list[ParsedSeries] = []
    skipped = Skipped()
    notes: list[Note] = []
    detected = ReadOptions()
    has_times = False
    qualifiers: list[QualifierUse] = []
    for start, body in _tables_to_read(grid, options, skipped, progress):
        layout = start.layout
        for number, _ in layout.titles:
            skipped.add(number, SkipReason.HEADING)
        _refuse_lost_header(layout, body, grid, options)
        roles = column_roles(layout, body, start.grid.format)
        try:
            ask_about_tables_side_by_side(layout, body, roles, grid.format)
            table = TableReader(layout, body, roles, start.grid, options, progress)
            series = table.series()
            if start.rows_a_line > 1:
                series = map(_unpadded, series)
            elif not grid.format.signature:
                series = map(_from_first_result, series)
            parsed += series
        except Ambiguous:
            raise
        except Refusal as refusal:
            raise ColumnsRefused(*refusal.args) from None
        check_series_count(len(parsed))
        qualifiers += table.results.meanings.uses()
        notes += [*_station_notes(layout), *table.notes]
        has_times = has_times or has_time_of_day(body.cite(0)[0], layout.stamps.numeric)
        if not detected.columns:
            detected = _detected(table, layout, grid)
        elif start.columns:
            roles_of = {layout.names[column]: table.roles[column] for column in start.columns}
            detected = replace(detected, columns=detected.columns | roles_of | options.columns)
    parsed = _with_content(with_unique_names(parsed), notes)
    parsed = [with_chosen_statistic(item, options) for item in parsed]
    if grid.format.signature:
        notes.insert(0, FormatRecognised(grid.format.name))
    for reason, count in skipped.counts.items():
        rows = tuple(number for number, why in skipped.rows.items() if why is reason)
        notes.append(RowsSkipped(reason, count, () if reason is SkipReason.HEADING else rows))
    if skipped.partly_dated:
        notes.append(PartialDates(tuple(skipped.partly_dated)))
    periods = {item.series.name: item.ends for item in parsed}
    detected = _with_measures(detected, parsed)
    account = ImportDetails(
        grid.format.name,
        detected,
        skipped.rows,
        periods,
        has_dates_alone=not has_times,
        qualifiers=combined_uses(qualifiers),
    )
    return [item.series for item in parsed], tuple(dict.fromkeys(notes)), account


def _tables_to_read(
    grid: Grid, options: ReadOptions, skipped: Skipped, progress: Progress
) -> Iterable[tuple[TableStart, Body]]:
    if "date-of-next" in options.columns.values():
        return tables_side_by_side(grid, options, skipped, progress)
    tables = find_tables(grid, options, skipped, progress)
    return tables if grid.format.in_blocks else single_table(tables)


def _unpadded(parsed: ParsedSeries) -> ParsedSeries:
    """Return the series with its stated period cut to its first and last value.

    A row for a month or a day has room for times before and after the record.
    """
    series = parsed.series
    if not series.count:
        return parsed
    first, last = series.times[series.valid][[0, -1]]
    return parsed.with_ends_moved(first - series.times[0], last - series.times[-1])


def _from_first_result(parsed: ParsedSeries) -> ParsedSeries:
    """Return the series with its stated period beginning after any empty cells."""
    series = parsed.series
    if not series.count:
        return parsed
    reasons = (flag.times[0] for flag in series.flags if flag.kind != "quality")
    first = min([series.times[series.valid.argmax()], *reasons])
    return parsed.with_ends_moved(first - series.times[0], np.timedelta64(0, "s"))


def _refuse_lost_header(layout: Layout, body: Body, grid: Grid, options: ReadOptions) -> None:
    """Refuse a comma-separated table of whole numbers that has no header.

    Without a header, nothing shows whether 1,5 is one value or two.
    """
    is_bare = not any(layout.header[1]) and options.header_row is None
    others = [
        texts for c, texts in enumerate(body.columns) if c not in layout.stamps.columns.values()
    ]
    has_points = any("." in column.pieces[0] for column in others)
    if is_bare and grid.separator == "," and len(others) > 1 and not has_points:
        raise Refusal("It has no header. Add a row that names the columns above the data.")


def _station_notes(layout: Layout) -> list[Note]:
    notes: list[Note] = []
    if place := layout.facts.get("place"):
        notes.append(StationNamed(place, layout.facts.get("station", "")))
    if "name" in layout.facts and (variant := layout.facts.get("variant")):
        notes.append(VariantNamed(variant))
    return notes


def _with_content(parsed: list[ParsedSeries], notes: list[Note]) -> list[ParsedSeries]:
    """Return the series that have a value or a non-detect."""
    filled = [f for f in parsed if f.series.count or f.series.flag_counts("below", "above")]
    if not filled:
        reasons = [
            f"{count:,} × {qualifier.description}"
            for item in parsed
            for qualifier, count in item.series.missing.items()
        ]
        if not reasons:
            raise Refusal("It has dates, but no column of numbers, and so no valid values.")
        names = quoted(item.series.name for item in parsed)
        raise Refusal(f"It has no valid values. All of {names} is missing: {listed(reasons, 4)}.")
    names_filled = {item.series.name for item in filled}
    if empty := [item.series.name for item in parsed if item.series.name not in names_filled]:
        notes.append(EmptySeries(tuple(empty)))
    return filled


def _with_measures(detected: ReadOptions, parsed: list[ParsedSeries]) -> ReadOptions:
    """Add the quantity and unit of each column whose series all have the same."""
    measures = defaultdict(set)
    for item in parsed:
        measures[item.column].add((item.series.quantity, item.series.unit))
    single = {name: pairs.pop() for name, pairs in measures.items() if len(pairs) == 1}
    return replace(
        detected,
        quantities={name: quantity for name, (quantity, _) in single.items()},
        units={name: unit for name, (_, unit) in single.items()},
    )


def _detected(table: TableReader, layout: Layout, grid: Grid) -> ReadOptions:
    return ReadOptions(
        date_order=table.dates.order,
        decimal=next(iter(table.decimal_marks.values()), None),
        sheet=grid.sheet or None,
        separator=next((name for name, mark in SEPARATORS.items() if mark == grid.separator), None),
        header_row=None if grid.is_xml else max(layout.header[0], 0),
        columns={layout.names[column]: role for column, role in table.roles.items()},
    )
