"""Reads the sheets of a workbook, each of which holds a period, a variable or a site."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers import cells
from hydrofuzzy.ingest.readers.dates import MONTHS
from hydrofuzzy.ingest.readers.grid_reader import ImportDetails, read_grid
from hydrofuzzy.ingest.readers.laboratory.meanings import combined_uses
from hydrofuzzy.ingest.readers.layout import NoTable
from hydrofuzzy.ingest.readers.limits import check_series_count
from hydrofuzzy.ingest.readers.naming import ONLY_VALUE, ParsedSeries, with_unique_names
from hydrofuzzy.ingest.readers.notes import SheetsRead
from hydrofuzzy.ingest.readers.numbers import normal_form
from hydrofuzzy.ingest.readers.options import ReadOptions, UnknownColumns
from hydrofuzzy.series.overlay import merge_parts, select_rows
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity, recognise

_DEFAULT_NAME = re.compile(r"(sheet|tabelle|feuil|hoja|planilha|plan|blad|foglio|лист) ?\d+", re.I)


def read_workbook(
    book: cells.Workbook, options: ReadOptions, progress: Progress
) -> tuple[list[Series], tuple[Note, ...], ImportDetails]:
    """Read the chosen sheets. With no choice, read all, unless they have rival series."""
    if len(book.chosen) == 1:
        return read_grid(book.grid(book.chosen[0]), options, progress)
    by_sheet: dict[str, list[ParsedSeries]] = {}
    notes: list[Note] = []
    accounts = []
    undated: dict[str, NoTable] = {}
    for name in book.chosen:
        try:
            try:
                series, sheet_notes, account = read_grid(book.grid(name), options, progress)
            except UnknownColumns as unknown:
                own_options = options.for_columns(unknown.names)
                series, sheet_notes, account = read_grid(book.grid(name), own_options, progress)
        except Refusal as refusal:
            refusal.args = (f"Sheet “{name}”: {refusal}",)
            if isinstance(refusal, NoTable) and not book.is_named:
                undated[name] = refusal
                continue
            if options.sheet is None:
                raise book.question(offers_all=True) from None
            raise
        by_sheet[name] = [ParsedSeries(s, account.periods[s.name], ()) for s in series]
        notes += sheet_notes
        accounts.append(account)
    if not accounts:
        raise max(undated.values(), key=lambda refusal: len(refusal.names))
    columns = {n: role for account in accounts for n, role in account.detected.columns.items()}
    if absent := options.named_columns - columns.keys():
        raise UnknownColumns(absent, list(columns))
    parsed, has_rivals = combine_sheets(by_sheet)
    if has_rivals and options.sheet is None:
        raise book.question(offers_all=True)
    check_series_count(len(parsed))
    detected = replace(
        accounts[0].detected,
        sheet=list(by_sheet),
        columns=columns,
        quantities={n: q for account in accounts for n, q in account.detected.quantities.items()},
        units={n: unit for account in accounts for n, unit in account.detected.units.items()},
    )
    account = replace(
        accounts[0],
        detected=detected,
        periods={item.series.name: item.ends for item in parsed},
        has_dates_alone=all(account.has_dates_alone for account in accounts),
        qualifiers=combined_uses(use for account in accounts for use in account.qualifiers),
    )
    notes.insert(0, SheetsRead(tuple(by_sheet), tuple(undated)))
    return [item.series for item in parsed], tuple(dict.fromkeys(notes)), account


def combine_sheets(
    by_sheet: Mapping[str, Sequence[ParsedSeries]],
) -> tuple[list[ParsedSeries], bool]:
    """Return the series of all the sheets, and whether any two were rivals for one name.

    Like columns are joined if the names of their sheets differ only in the period, and they agree
    wherever they overlap. Rivals stay apart. They are named after their sheets, which are taken
    for sites unless they name a quantity.
    """
    alike: dict[tuple[object, ...], dict[str, ParsedSeries]] = defaultdict(dict)
    subjects = {sheet: _subject(sheet, items) for sheet, items in by_sheet.items()}
    for sheet, items in by_sheet.items():
        for item in items:
            item = _described(item, subjects[sheet])
            series = item.series
            facts = (series.station, series.unit, series.utc_offset, series.timing)
            alike[subjects[sheet].casefold(), normal_form(series.name).casefold(), *facts][
                sheet
            ] = item
    labelled: list[tuple[str, ParsedSeries]] = []
    for parts in alike.values():
        if all(_agree(a.series, b.series) for a, b in itertools.combinations(parts.values(), 2)):
            sheet = next(iter(parts))
            labelled.append((subjects[sheet] or sheet, _joined(list(parts.values()))))
        else:
            labelled += parts.items()
    counts = Counter(_identity(item) for _, item in labelled)
    rivals = {label for label, item in labelled if counts[_identity(item)] > 1}
    named = [_named_after(item, label) if label in rivals else item for label, item in labelled]
    return with_unique_names(named), bool(rivals)


def _identity(item: ParsedSeries) -> tuple[str, str]:
    return item.series.station, item.series.name.casefold()


def _subject(sheet: str, items: Sequence[ParsedSeries]) -> str:
    """Return a sheet's name without the years and months of its own rows."""
    if _DEFAULT_NAME.fullmatch(sheet):
        return ""
    first = min(item.series.times[0] for item in items).item()
    last = max(item.series.times[-1] for item in items).item()
    # A water year may be named after the year before or after its rows.
    years = range(first.year - 1, last.year + 2)
    periods = {*map(str, years), *(f"{year % 100:02}" for year in years)}
    if (last - first).days <= 31:
        for month in (first.month, last.month):
            periods |= {str(month), f"{month:02}", *(f"{year}{month:02}" for year in years)}
            periods |= {word for word, number in MONTHS.items() if number == month}
    subject = re.sub(r"\d+|[^\W\d_]+", lambda m: "" if m[0].lower() in periods else m[0], sheet)
    return subject.strip(" _-–.,/")


def _described(item: ParsedSeries, subject: str) -> ParsedSeries:
    """Return the series with the quantity that its sheet names, if its column is only 'Value'."""
    series = item.series
    quantity, unit = recognise(subject, series.unit)
    if not ONLY_VALUE.fullmatch(series.name) or recognise(subject)[0] is Quantity.UNKNOWN:
        return item
    if series.quantity is not Quantity.UNKNOWN:
        quantity = series.quantity
    unit = series.unit or unit
    return replace(item, series=replace(series, name=subject, quantity=quantity, unit=unit))


def _agree(one: Series, other: Series) -> bool:
    """Return whether two series have the same values wherever their periods overlap."""
    times = [series.times[series.valid] for series in (one, other)]
    if not all(map(len, times)):
        return True
    start, end = max(t[0] for t in times), min(t[-1] for t in times)
    a, b = (select_rows(s, s.valid & (s.times >= start) & (s.times <= end)) for s in (one, other))
    return np.array_equal(a.times, b.times) and np.array_equal(a.values, b.values)


def _joined(parts: list[ParsedSeries]) -> ParsedSeries:
    first = min(parts, key=lambda part: part.series.times[0])
    last = max(parts, key=lambda part: part.series.times[-1])
    treatment = dict.fromkeys(note for part in parts for note in part.series.treatment)
    series = replace(merge_parts([part.series for part in parts]), treatment=tuple(treatment))
    return replace(first, series=series, ends=(first.ends[0], last.ends[1]))


def _named_after(item: ParsedSeries, label: str) -> ParsedSeries:
    series = item.series
    if series.station or recognise(label)[0] is not Quantity.UNKNOWN:
        return replace(item, series=replace(series, name=f"{label} {series.name}"))
    return replace(item, series=replace(series, station=label, site=label))
