"""A table for the clipboard: HTML for word processors and spreadsheets, and plain text.

A cell of the HTML shows its rounded text, which is what Word takes. Its attributes have the number
and its display format, which spreadsheets read in any locale. Excel (`x:num`) gets full precision.
LibreOffice (`sdval`) gets the rounded number, because Calc pastes only its built-in formats and
would otherwise show every digit.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

import numpy as np

from hydrofuzzy.presentation.values import Cell, Column, Table
from hydrofuzzy.presentation.writers import table_layout as layout
from hydrofuzzy.presentation.writers.delimited import inert, printable
from hydrofuzzy.presentation.writers.excel_cells import (
    DAY_ZERO,
    FIRST_DATE,
    NUMBERS,
    number_pattern,
    time_pattern,
)

_RULE = "1px solid #000000"
_OPENING = (
    '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head>'
    '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"><style>'
    'table {mso-displayed-decimal-separator:"\\."; mso-displayed-thousand-separator:"\\,"}'
    "</style></head><body>"
)


class _Value(NamedTuple):
    in_excel: float | None
    excel_format: str
    in_calc: float | None
    calc_format: str


_TEXT = _Value(None, "@", None, "@")


def table_html(table: Table) -> str:
    """Return the table with its caption and note, as an HTML document in ASCII."""
    count = len(table.columns)
    # As paragraphs, the caption and the note would be wrapped into a spreadsheet's first column.
    caption = _row([_cell(table.caption, "left", True, span=count)]) if table.caption else ""
    note = table.footnote and _row([_cell(table.footnote, "left", False, span=count)])
    parts = [
        _OPENING,
        '<table cellspacing="0" cellpadding="3" style="border-collapse:collapse">',
        f"<thead>{caption}{''.join(_heading_rows(table))}</thead>",
        f"<tbody>{''.join(_body_rows(table))}{note}</tbody></table></body></html>",
    ]
    # Programs disagree on the clipboard's encoding, but they all read character references.
    return "".join(parts).encode("ascii", "xmlcharrefreplace").decode()


def table_text(table: Table, decimal_mark: str = ".") -> str:
    """Return the headings and the rounded cells, separated by tabs.

    Numbers have no thousands marks and a hyphen for minus, so that a spreadsheet reads them.
    """

    def field(column: Column, cell: Cell) -> str:
        text = column.text(cell)
        if isinstance(cell, NUMBERS):
            return text.replace(",", "").replace("−", "-").replace(".", decimal_mark)
        return inert(printable(text))

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(inert(printable(column.heading)) for column in table.columns)
    writer.writerows(map(field, table.columns, row) for row in table.all_rows)
    return text.getvalue()


def _heading_rows(table: Table) -> Iterator[str]:
    top, bottom = f"border-top:{_RULE};", f"border-bottom:{_RULE};"
    if groups := layout.group_headings(table):
        yield _row(
            _cell(name, "center", True, top + bottom * bool(name), span=span)
            for name, span in groups
        )
    yield _row(
        _cell(heading, _side(column), True, top * (not groups) + bottom)
        for column, heading in zip(table.columns, layout.headings(table), strict=True)
    )


def _body_rows(table: Table) -> Iterator[str]:
    rows, bold = table.all_rows, layout.bold_rows(table)
    for r, row in enumerate(rows):
        rule = f"border-bottom:{_RULE};" if r == len(rows) - 1 else ""
        yield _row(
            _cell(column.text(cell), _side(column), r in bold, rule, _value(column, cell))
            for column, cell in zip(table.columns, row, strict=True)
        )


def _side(column: Column) -> str:
    return "right" if column.is_numeric else "left"


def _value(column: Column, cell: Cell) -> _Value:
    """Return a cell's value in a spreadsheet."""
    if isinstance(cell, NUMBERS):
        decimals = column.decimals_of(cell)
        pattern = number_pattern(decimals, column.style.shows_sign(cell))
        return _Value(float(cell), pattern, round(float(cell), decimals) + 0.0, pattern)
    if isinstance(cell, np.datetime64) and cell >= FIRST_DATE:
        days = float((cell - DAY_ZERO) / np.timedelta64(1, "D"))
        pattern = time_pattern(has_clock := days % 1 > 0)
        return _Value(days, pattern, days, pattern + ":ss" * has_clock)
    return _TEXT


def _row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>\n"


def _cell(
    text: str, side: str, bold: bool, rules: str = "", value: _Value = _TEXT, span: int = 1
) -> str:
    content = escape(printable(text))
    if content:
        content = f'<font size="2">{f"<b>{content}</b>" if bold else content}</font>'
    spans = f' colspan="{span}"' if span > 1 else ""
    number = "x:str"
    if value.in_excel is not None:
        number = f'nowrap x:num="{value.in_excel!r}" sdval="{value.in_calc!r}"'
    # The format is written as in English (1033), and is shown in the language of the PC (0).
    return (
        f'<td{spans} align="{side}" {number} sdnum="1033;0;{value.calc_format}" '
        f"style=\"{rules}mso-number-format:'{value.excel_format}'\">{content}</td>"
    )
