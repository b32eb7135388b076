"""Where the table lies in a grid of cells: its header, units, date columns and data rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.cells import HEAD_ROWS, MAX_COLUMNS, Grid
from hydrofuzzy.readers.dates import is_clock, is_date, numeric_date
from hydrofuzzy.readers.numbers import Cell, is_number
from hydrofuzzy.series.units import known_unit
from hydrofuzzy.wording import listed

_DATE_WORD = re.compile(r"(?<![a-z])(date|time|datum|fecha|data|zeit|day(?!\)))", re.I)
_SUMMARY_WORD = re.compile(r"(sub|grand )?(total|sum|mean|average|min|max|count)", re.I)
_PARTS = {
    "year": ("year", "yr", "yyyy"),
    "month": ("month", "mon", "mnth", "mo", "mm"),
    "day": ("day", "dd", "dy"),
    "hour": ("hour", "hr", "hh"),
    "minute": ("minute",),
}
Row = list[Cell]


@dataclass(frozen=True)
class Layout:
    names: dict[int, str]
    """The header of each column that is not part of the date."""
    units: dict[int, str]
    rows: list[Row]
    row_numbers: list[int]
    stamps: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _DateSource:
    columns: list[int]
    stamp: Callable[[Row], str]


def find_layout(grid: Grid) -> Layout:
    filled = [(n, row) for n, row in enumerate(grid.rows, 1) if any(cell != "" for cell in row)]
    if not filled:
        raise Refusal("It is empty.")
    head = [row for _, row in filled[:HEAD_ROWS]]
    if max(map(len, head)) > MAX_COLUMNS:
        raise Refusal(f"It has more than the limit of {MAX_COLUMNS} columns.")
    source = _date_source(head)
    header_index, body_index = _find_header(head, source)
    header = head[header_index]
    units = head[header_index + 1] if body_index > header_index + 1 else []
    rows, numbers, stamps, skipped = _body(filled[body_index:], header, source, grid.separator)
    skipped = [n for n, _ in filled[:header_index]] + skipped
    notes = [f"Rows without data were skipped: {listed(map(str, skipped), 6)}."] if skipped else []
    names = _names(header, source.columns)
    return Layout(names, {c: _text(units, c) for c in names}, rows, numbers, stamps, notes)


def _text(row: Row, column: int) -> str:
    cell = row[column] if column < len(row) else ""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def _date_source(head: list[Row]) -> _DateSource:
    with_numbers = sum(any(map(is_number, row)) for row in head)
    dated = Counter(c for row in head for c, cell in enumerate(row) if is_date(cell))
    most = max(dated.values(), default=0)
    if most and 2 * most >= with_numbers:
        column = min(c for c, count in dated.items() if count >= 0.9 * most)
        return _with_clock(head, column, str)
    for row in head:
        words = [str(cell).lower() for cell in row]
        parts = {p: c for p, names in _PARTS.items() for c, w in enumerate(words) if w in names}
        if {"year", "month"} <= parts.keys():
            return _from_parts(parts)
        for column, word in enumerate(words):
            numeric = (is_date(numeric_date(_text(other, column))) for other in head)
            if _DATE_WORD.search(word) and 2 * sum(numeric) >= max(with_numbers, 1):
                return _with_clock(head, column, numeric_date)
    raise Refusal(
        "No rows with a date and a number were found. The table needs a column of dates, such as "
        "2024-01-31, and a column for each series."
    )


def _with_clock(head: list[Row], column: int, to_date: Callable[[str], str]) -> _DateSource:
    """Add the time of day, if it has a column of its own."""
    dated = [row for row in head if is_date(to_date(_text(row, column)))]
    clocked = Counter(c for row in dated for c, cell in enumerate(row) if is_clock(cell))
    clock = next((c for c, count in clocked.items() if 2 * count > len(dated)), None)
    if clock is None:
        return _DateSource([column], lambda row: to_date(_text(row, column)))

    def stamp(row: Row) -> str:
        date = to_date(_text(row, column)).removesuffix(" 00:00:00")
        return date if ":" in date else f"{date} {_text(row, clock)}".strip()

    return _DateSource([column, clock], stamp)


def _from_parts(parts: dict[str, int]) -> _DateSource:
    def stamp(row: Row) -> str:
        cells = {"day": "1", "hour": "0", "minute": "0"}
        cells |= {part: _text(row, column) for part, column in parts.items()}
        if not cells["year"].isdigit():
            return cells["year"]
        return "{year}-{month}-{day:0>2} {hour}:{minute:0>2}".format(**cells)

    return _DateSource(list(parts.values()), stamp)


def _find_header(head: list[Row], source: _DateSource) -> tuple[int, int]:
    """The indexes of the header and of the first row below it and its units."""
    dated = [is_date(source.stamp(row)) for row in head]
    # A title block may hold a date or two, but not three in a row.
    runs = (
        i for size in (3, 2, 1) for i in range(len(head)) if dated[i : i + size] == [True] * size
    )
    start = next(runs, None)
    if start is None:
        raise Refusal("It has a header but no rows with a date.")
    candidates = [
        i
        for i, row in enumerate(head[:start])
        if not dated[i]
        and any(cell != "" for c, cell in enumerate(row) if c not in source.columns)
        and not (any(map(is_number, row)) and not _DATE_WORD.search(source.stamp(row)))
    ]
    if not candidates:
        raise Refusal("It has no header. Add a row that names the columns above the data.")
    last = candidates[-1]
    if last - 1 in candidates and _is_units_row(head[last], head[last - 1], source):
        return last - 1, last + 1
    return last, last + 1


def _is_units_row(row: Row, above: Row, source: _DateSource) -> bool:
    cells = [_text(row, c) for c in range(len(row)) if c not in source.columns and row[c] != ""]
    if sum(cell != "" for cell in above) <= len(cells):
        return False
    if 2 * sum(bool(known_unit(cell)) or cell[0] in "([" for cell in cells) > len(cells):
        return True
    return bool(_DATE_WORD.search(source.stamp(above)) and not _DATE_WORD.search(source.stamp(row)))


def _body(
    filled: list[tuple[int, Row]], header: Row, source: _DateSource, separator: str
) -> tuple[list[Row], list[int], list[str], list[int]]:
    """The data rows, their numbers and their stamps, and the numbers of the rows skipped."""
    rows, numbers, stamps, skipped = [], [], [], []
    undated: list[tuple[int, Row]] = []
    for number, row in filled:
        stamp = source.stamp(row)
        if not is_date(stamp):
            undated.append((number, row))
            continue
        for above, other in undated:
            _check_skippable(above, other, header, source, inside=True)
            skipped.append(above)
        undated.clear()
        if len(row) != len(header):
            row = _fitted(number, row, len(header), separator)
        rows.append(row)
        numbers.append(number)
        stamps.append(stamp)
    for number, row in undated:
        _check_skippable(number, row, header, source, inside=False)
        skipped.append(number)
    return rows, numbers, stamps, skipped


def _fitted(number: int, row: Row, width: int, separator: str) -> Row:
    if separator == " " or any(cell != "" for cell in row[width:]):
        raise Refusal(
            f"Row {number} has {len(row)} cells, but the header has {width}, so its values cannot "
            "be matched to columns."
            + (" A comma inside a number can cause this." if separator == "," else "")
        )
    return (row + [""] * width)[:width]


def _check_skippable(number: int, row: Row, header: Row, source: _DateSource, inside: bool) -> None:
    """Remarks, totals and a repeated header may be skipped. Measurements may not."""
    stamp = source.stamp(row)
    if row == header or any(_SUMMARY_WORD.match(str(cell)) for cell in row):
        return
    if inside and stamp and stamp == source.stamp(header):
        raise Refusal(f"A second table, with other columns, begins in row {number}.")
    if any(map(is_number, row)) and (inside or stamp[:1].isdigit()):
        what = f"“{stamp}” is not a date" if stamp else "no date"
        raise Refusal(f"Row {number} has values, but {what}.")


def _names(header: Row, date_columns: list[int]) -> dict[int, str]:
    names: dict[int, str] = {}
    for column in range(len(header)):
        if column not in date_columns:
            # An apostrophe is how a spreadsheet is told that =… is text.
            name = re.sub(r"^'(?=[-=+@])", "", " ".join(_text(header, column).split()))
            if not name or name in names.values():
                name = f"{name} column {column + 1}".strip()
            names[column] = name
    return names
