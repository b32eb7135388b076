"""Bytes → a grid of cells, from delimited text or from a workbook."""

import csv
import datetime
import io
import itertools
import zipfile
from dataclasses import dataclass

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.dates import is_date
from hydrofuzzy.readers.numbers import Cell, is_number
from hydrofuzzy.readers.options import Ambiguous, ReadOptions

MAX_BYTES = 100 * 10**6
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_UNPACKED_BYTES = 500 * 10**6
HEAD_ROWS = 1000
"""The table must begin within this many rows."""
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


@dataclass(frozen=True)
class Grid:
    rows: list[list[Cell]]
    separator: str = ""
    """Empty for a workbook."""
    sheet: str = ""


def text_grid(content: bytes, options: ReadOptions) -> Grid:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS:
        raise Refusal(f"It has more than the limit of {MAX_ROWS:,} rows.")
    encodings = [options.encoding] if options.encoding else _ENCODINGS
    text = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    if text is None:
        raise Refusal(
            f"It is not text in {options.encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as CSV UTF-8 or as an Excel workbook."
        )
    lines = list(io.StringIO(str(text), newline=None))
    try:
        separator = _separator(lines[:HEAD_ROWS])
        return Grid(_split(lines, separator), separator)
    except csv.Error as error:
        raise Refusal(f"It cannot be read as a table: {error}.") from error


def _split(lines: list[str], separator: str) -> list[list[Cell]]:
    if separator == " ":
        return [list(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[list[Cell]] = [[cell.strip() for cell in row] for row in reader]
    if len(rows) < len(lines):
        _refuse_swallowed_rows(rows, separator)
    return rows


def _refuse_swallowed_rows(rows: list[list[Cell]], separator: str) -> None:
    """A stray quotation mark turns the rows after it into one cell."""
    for number, row in enumerate(rows, 1):
        for line in itertools.chain.from_iterable(str(cell).split("\n")[1:] for cell in row):
            if separator in line and any(is_date(part.strip()) for part in line.split(separator)):
                raise Refusal(f"A quotation mark in row {number} is not closed.")


def _separator(lines: list[str]) -> str:
    """The separator that leaves the most whole dates and numbers."""

    def values(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator), []) for line in lines)
        cells = (cell.strip(' "') for row in rows if len(row) > 1 for cell in row)
        return sum(is_date(cell) or is_number(cell) for cell in cells)

    counts = {separator: values(separator) for separator in "\t;,|"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > values(" ") / 10 else " "


def workbook_grid(content: bytes, options: ReadOptions) -> Grid:
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise Refusal(f"It unpacks past the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise Refusal(f"It has no sheet “{options.sheet}”, only {', '.join(book.sheet_names)}.")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in ([options.sheet] if options.sheet else book.sheet_names)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"It is not a workbook that can be opened ({error}).") from error
    grids = [
        Grid([[_cell(value) for value in row] for row in rows], sheet=name)
        for name, rows in sheets.items()
    ]
    filled = [grid for grid in grids if _rows_with_numbers(grid) >= 3]
    if len(filled) > 1:
        choices = {grid.sheet: f"Sheet “{grid.sheet}”" for grid in filled}
        raise Ambiguous("Several sheets hold numbers. Which is the record?", "sheet", choices)
    return max(grids, key=_rows_with_numbers, default=Grid([]))


def _rows_with_numbers(grid: Grid) -> int:
    return sum(any(map(is_number, row)) for row in grid.rows[:HEAD_ROWS])


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, datetime.datetime):
        # Spreadsheets hold times as fractions of a day, so 10:00 may be stored as 09:59:59.999.
        return (value + datetime.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return str(value).strip()
