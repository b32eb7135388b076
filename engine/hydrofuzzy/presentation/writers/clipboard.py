"""A table for the clipboard: HTML for word processors and spreadsheets, and plain text.

A cell of the HTML shows its rounded text, which is what a word processor takes. Its attributes have
the full value and its display format, which Excel (`x:num`) and LibreOffice Calc (`sdval`) read in
any locale.
"""

import csv
import io
from collections.abc import Iterator
from html import escape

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
_TEXT_FORMAT = "@"
_OPENING = (
    '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head>'
    '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"><style>'
    'table {mso-displayed-decimal-separator:"\\."; mso-displayed-thousand-separator:"\\,"}'
    "</style></head><body>"
)


def table_html(table: Table) -> str:
    """Return the table with its caption and note, as an HTML document in ASCII."""
    parts = [
        _OPENING,
        _paragraph(table.caption, "<p><b>{}</b></p>"),
        '<table cellspacing="0" cellpadding="3" style="border-collapse:collapse">',
        f"<thead>{''.join(_heading_rows(table))}</thead>",
        f"<tbody>{''.join(_body_rows(table))}</tbody></table>",
        _paragraph(table.footnote, '<p><font size="2">{}</font></p>'),
        "</body></html>",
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


def _paragraph(text: str, template: str) -> str:
    # Outside the table no format can say that it is text.
    return template.format(escape(inert(printable(text)))) if text else ""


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
            _cell(column.text(cell), _side(column), r in bold, rule, *_value(column, cell))
            for column, cell in zip(table.columns, row, strict=True)
        )


def _side(column: Column) -> str:
    return "right" if column.is_numeric else "left"


def _value(column: Column, cell: Cell) -> tuple[float | None, str]:
    """Return a cell's number in a spreadsheet, if it has one, and its display format."""
    if isinstance(cell, NUMBERS):
        return float(cell), number_pattern(column.decimals_of(cell), column.style.shows_sign(cell))
    if isinstance(cell, np.datetime64) and cell >= FIRST_DATE:
        days = float((cell - DAY_ZERO) / np.timedelta64(1, "D"))
        return days, time_pattern(days % 1 > 0)
    return None, _TEXT_FORMAT


def _row(cells: Iterator[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>\n"


def _cell(
    text: str,
    side: str,
    bold: bool,
    rules: str,
    value: float | None = None,
    pattern: str = _TEXT_FORMAT,
    span: int = 1,
) -> str:
    content = escape(printable(text))
    if bold and content:
        content = f"<b>{content}</b>"
    spans = f' colspan="{span}"' if span > 1 else ""
    number = "x:str" if value is None else f'x:num="{value!r}" sdval="{value!r}"'
    # 1033 says that the pattern is written as in English, whatever the spreadsheet's language.
    return (
        f'<td{spans} align="{side}" {number} sdnum="1033;1033;{pattern}" '
        f"style=\"{rules}mso-number-format:'{pattern}'\">{content}</td>"
    )
