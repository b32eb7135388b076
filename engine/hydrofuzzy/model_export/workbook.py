"""An exported model as a workbook, with live formulas for each row of inputs.

The user's text is written only as text cells. Formulas hold nothing but numbers and addresses.
"""

import ast
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.model_export.calculation import INPUTS, Calculation, Constant
from hydrofuzzy.model_export.cell_formulas import ROW, Cells, translate
from hydrofuzzy.model_export.exported import ExportedModel, one_line

FIRST_ROW = 5
"""The number of the first row of inputs on the sheet Model."""
_EXAMPLE_ROWS = 20
_COLUMN_WIDTH = 20
_MAX_COLUMNS = 16_384
_MAX_FORMULA_LENGTH = 8192
_MAX_ROW_NUMBER = "1048576"
_MAX_TEXT_LENGTH = 32_767
_TITLE = {"bold": True, "font_size": 13, "font_color": "#14304a"}
_NOTE = {"font_color": "#55626f"}
_HEADING = {"bold": True, "text_wrap": True, "bottom": 1, "align": "right", "valign": "bottom"}
_INPUT_FILL, _RESULT_FILL, _WORKING_FILL = "#fff8e1", "#e6f1f9", "#f2f2f2"


@dataclass(frozen=True)
class _Column:
    heading: str
    formula: str
    meaning: str = ""
    """That of the step which begins in this column."""


@dataclass(frozen=True, eq=False)
class _PlacedConstant:
    title: str
    constant: Constant
    top: int


class Layout:
    """The places of a model's constants and steps, and the formula of every column.

    On the sheet Model, the inputs come first, then the results, and then the workings.

    Raises
    ------
    Refusal
        If the model passes Excel's limit on columns, or on the length of a formula.
    """

    def __init__(self, model: ExportedModel) -> None:
        self.constants: list[_PlacedConstant] = []
        self.workings: list[_Column] = []
        self._next_top = 2
        self._first_working = len(model.inputs) + 2 + len(model.positions)
        self._inputs = _addresses(0, (len(model.inputs),))
        ranges = self._place_ranges(model)
        self.results = self._results(model, self._place(model.calculation, ""), ranges)
        if (columns := self._first_working + len(self.workings)) > _MAX_COLUMNS:
            raise Refusal(f"It needs {columns:,} columns, and Excel allows {_MAX_COLUMNS:,}.")
        formulas = (column.formula for column in (*self.results, *self.workings))
        length = max(len(formula.replace(ROW, _MAX_ROW_NUMBER)) for formula in formulas)
        if length >= _MAX_FORMULA_LENGTH:
            raise Refusal(
                f"It needs a formula of {length:,} characters, and Excel allows "
                f"{_MAX_FORMULA_LENGTH:,}."
            )

    def _place(self, calculation: Calculation, prefix: str) -> Cells:
        names = {INPUTS: self._inputs}
        for part in calculation.parts:
            names[part.name] = self._place(part, f"{part.name}: ")
        for name, constant in calculation.constants.items():
            names[name] = self._place_constant(prefix + name, constant)
        for step in calculation.steps:
            tree = step.parsed()
            cells = translate(tree, names)
            # A matrix would take too many columns, and a selection needs none of its own.
            if cells.texts.ndim < 2 and not isinstance(tree, ast.Subscript):
                formulas = cells.texts.ravel()
                labels = step.labels or range(1, len(formulas) + 1)
                suffixes = [f": {label}" for label in labels] if cells.texts.ndim else [""]
                cells = _addresses(self._first_working + len(self.workings), cells.texts.shape)
                self.workings += [
                    _Column(f"{prefix}{step.name}{suffix}", formula, "" if i else step.meaning)
                    for i, (suffix, formula) in enumerate(zip(suffixes, formulas, strict=True))
                ]
            names[step.name] = cells
        return names[calculation.result]

    def _place_constant(self, title: str, constant: Constant) -> Cells:
        """Reserve a row for its title, one for any labels, and then the rows of its values."""
        values = np.atleast_2d(constant.values)
        first = self._next_top + 1 + bool(constant.labels)
        self.constants.append(_PlacedConstant(title, constant, self._next_top))
        self._next_top = first + len(values) + 1
        addresses = [
            f"Parameters!{xl_rowcol_to_cell(first + row, 1 + column, True, True)}"
            for row, column in np.ndindex(values.shape)
        ]
        texts = np.array(addresses, dtype=object).reshape(constant.values.shape)
        return Cells(texts, is_block=texts.ndim == 1)

    def _place_ranges(self, model: ExportedModel) -> dict[str, Cells]:
        columns = [c for c, item in enumerate(model.inputs) if math.isfinite(item.low)]
        inputs = [model.inputs[column] for column in columns]
        labels = [item.label for item in inputs]
        names = {"given": Cells(self._inputs.texts[columns])}
        for name, values, meaning in (
            ("range_from", [item.low for item in inputs], "The start of each fitted range"),
            ("range_to", [item.high for item in inputs], "The end of each fitted range"),
        ):
            names[name] = self._place_constant(name, Constant(np.array(values), meaning, labels))
        return names

    def _results(
        self, model: ExportedModel, value: Cells, ranges: dict[str, Cells]
    ) -> list[_Column]:
        cells, everything = self._inputs.texts, self._inputs.range
        required = [c for c, item in zip(cells, model.inputs, strict=True) if not item.is_optional]
        numbers = everything if len(required) == len(cells) else ",".join(required)
        is_sound = f"AND(COUNT({numbers})={len(required)},COUNT({everything})=COUNTA({everything}))"
        if len(required) == len(cells):
            is_sound = f"COUNT({numbers})={len(required)}"

        def result(heading: str, formula: str) -> _Column:
            return _Column(heading, f'IF(COUNTA({everything})=0,"",IF({is_sound},{formula},NA()))')

        given, low, high = (ranges[name].texts for name in ("given", "range_from", "range_to"))
        is_outside = ",".join(
            f"AND(ISNUMBER({x}),OR({x}<{a},{x}>{b}))" if x not in required else f"{x}<{a},{x}>{b}"
            for x, a, b in zip(given, low, high, strict=True)
        )
        values = value.texts.ravel()
        return [
            result(f"Predicted {model.target_label}", values[len(values) // 2]),
            result("Outside the fitted range", f'IF(OR({is_outside}),"yes","no")'),
            *map(result, model.positions, values),
        ]


def _addresses(first: int, shape: tuple[int, ...]) -> Cells:
    names = [f"{xl_col_to_name(first + offset)}{ROW}" for offset in range(math.prod(shape))]
    return Cells(np.array(names, dtype=object).reshape(shape), is_block=bool(shape))


def workbook(model: ExportedModel) -> bytes:
    """Return a workbook whose first rows are examples from the study, spread over its record."""
    rows = model.rows
    count = min(_EXAMPLE_ROWS, len(rows.x))
    examples = np.linspace(0, len(rows.x) - 1, count).round().astype(int)
    return workbook_of_rows(model, rows.x[examples], rows.predicted[examples])


def workbook_of_rows(model: ExportedModel, x: Floats, predicted: Floats | None = None) -> bytes:
    """Return a workbook with these rows of inputs.

    A program that does not calculate shows the `predicted` values, and leaves the workings blank.
    """
    layout = Layout(model)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        formats = cache(lambda **options: book.add_format(options))
        sheet = book.add_worksheet("Model")
        _write_headings(sheet, model, layout, formats)
        _write_rows(sheet, layout, x, predicted, formats)
        _write_parameters(book.add_worksheet("Parameters"), layout.constants, formats)
        _write_about(book.add_worksheet("About"), model, formats)
    return content.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, cell_format: Any = None) -> None:
    sheet.write_string(row, column, one_line(text)[:_MAX_TEXT_LENGTH], cell_format)


def _instructions(model: ExportedModel) -> str:
    return (
        "Type or paste rows of inputs into the yellow columns. For more rows, select a row from "
        f"column {xl_col_to_name(len(model.inputs))} to its end (Ctrl+Shift+→), and fill down."
    )


def _write_headings(sheet: Any, model: ExportedModel, layout: Layout, formats: Any) -> None:
    _write_text(sheet, 0, 0, model.title, formats(**_TITLE))
    _write_text(sheet, 1, 0, _instructions(model), formats(**_NOTE))
    first = 0
    inputs = [_Column(item.label, "") for item in model.inputs]
    for title, columns, fill in (
        ("Inputs", inputs, _INPUT_FILL),
        ("Result", layout.results, _RESULT_FILL),
        ("", layout.workings, _WORKING_FILL),
    ):
        body = formats(bg_color=fill) if columns is inputs else None
        sheet.set_column(first, first + len(columns) - 1, _COLUMN_WIDTH, body)
        for offset, column in enumerate(columns):
            caption = column.meaning or ("" if offset else title)
            style = formats(**_NOTE, bg_color=fill, text_wrap=True, font_size=9, valign="top")
            _write_text(sheet, FIRST_ROW - 3, first + offset, caption, style)
            style = formats(**_HEADING, bg_color=fill)
            _write_text(sheet, FIRST_ROW - 2, first + offset, column.heading, style)
        first += len(columns)
    for row, height in enumerate((20, 18, 50, 48)):
        sheet.set_row(row, height, formats())
    sheet.freeze_panes(FIRST_ROW - 1, 0)


def _write_rows(
    sheet: Any, layout: Layout, x: Floats, predicted: Floats | None, formats: Any
) -> None:
    columns = [*layout.results, *layout.workings]
    styles = [formats(bold=True), *[formats(align="right")] * (len(layout.results) - 1)]
    styles += [formats(**_NOTE)] * len(layout.workings)
    for index, values in enumerate(x.tolist()):
        row = FIRST_ROW - 1 + index
        for position, value in enumerate(values):
            if math.isfinite(value):
                sheet.write_number(row, position, value)
        for offset, (column, style) in enumerate(zip(columns, styles, strict=True)):
            # LibreOffice calculates a formula on loading only if it has no stored value.
            stored = "" if offset or predicted is None else float(predicted[index])
            formula = column.formula.replace(ROW, str(row + 1))
            sheet.write_formula(row, len(values) + offset, formula, style, stored)


def _write_parameters(sheet: Any, constants: Sequence[_PlacedConstant], formats: Any) -> None:
    _write_text(sheet, 0, 0, "The fitted parameters, which the formulas use", formats(**_TITLE))
    sheet.set_column(0, 0, 26)
    sheet.set_column(1, max(len(placed.constant.labels) for placed in constants), _COLUMN_WIDTH)
    for placed in constants:
        constant, row = placed.constant, placed.top
        _write_text(sheet, row, 0, placed.title, formats(bold=True))
        _write_text(sheet, row, 1, constant.meaning, formats(**_NOTE))
        if constant.labels:
            lines = 1 + max(map(len, constant.labels)) // (_COLUMN_WIDTH - 3)
            sheet.set_row(row + 1, 15 * lines + 2)
        for column, label in enumerate(constant.labels, 1):
            _write_text(sheet, row + 1, column, label, formats(**_HEADING, bg_color=_RESULT_FILL))
        for index, values in enumerate(np.atleast_2d(constant.values).tolist()):
            line = row + 1 + bool(constant.labels) + index
            if constant.values.ndim == 2:
                _write_text(sheet, line, 0, f"rule {index + 1}")
            sheet.write_row(line, 1, values)


def _write_about(sheet: Any, model: ExportedModel, formats: Any) -> None:
    width = 110
    sheet.set_column(0, 0, width)
    _write_text(sheet, 0, 0, model.title, formats(**_TITLE))
    usage = (
        f"On the sheet Model: {_instructions(model)} The first rows are examples from the study, "
        "which you can overwrite. A row that lacks an input, or has text for one, gives #N/A."
    )
    facts = [f"{name}: {fact}" for name, fact in model.facts.items()]
    paragraphs = [text for paragraph in (usage, *model.notes) for text in ("", paragraph)]
    for row, text in enumerate([*facts, *paragraphs], 2):
        _write_text(sheet, row, 0, text, formats(text_wrap=True, valign="top"))
        sheet.set_row(row, 15 * (1 + len(text) // width))
