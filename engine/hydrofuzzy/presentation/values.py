"""Tables and figures as plain values, which the window and every writer draw alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any, Literal

import numpy as np

from hydrofuzzy.core.arrays import Floats, Mask, Times, chunks
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import time_text
from hydrofuzzy.presentation.figure_edits import DOUBLE_COLUMN_MM, SINGLE_COLUMN_MM, FigureEdits
from hydrofuzzy.presentation.origin import Origin
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.stats.scores import Undefined

Cell = str | int | float | np.datetime64 | Undefined | None
CsvRow = Sequence[Cell | np.ndarray]
"""One with arrays stands for as many rows as they have, in which its other cells repeat."""
NOT_DEFINED = "not defined"
_WHOLE_UNITS = ("cm", "mm")
"""Units of stage in which whole numbers already show centimetres."""


class Magnitude(float):
    """A size, which takes no sign even among signed numbers."""


class Level(float):
    """A value that has `Style.LEVEL` even in a column of other amounts."""


class Style(Enum):
    """The format of a column's cells, which the window and every writer follow."""

    TEXT = auto()
    TIME = auto()
    COUNT = auto()
    AMOUNT = auto()
    """In the data's unit: at least three significant figures."""
    LEVEL = auto()
    """A height above an arbitrary datum, whose size says nothing of its precision.

    It has two decimals, or three below 1, so that 1,511.23 m is not rounded to 1,511 m.
    """
    READING = auto()
    """A measured value, with all its figures."""
    SCORE = auto()
    RATIO = auto()
    TENTHS = auto()
    SIGNED = auto()
    """A percentage with its sign."""

    @classmethod
    def for_unit(cls, unit: str, is_stage: bool = False) -> "Style":
        """Return the style of a variable's values, which follows what it is and not its size."""
        is_level = unit in ("m", "ft") or (is_stage and unit not in _WHOLE_UNITS)
        return cls.LEVEL if is_level else cls.AMOUNT

    @classmethod
    def of(cls, series: Series) -> "Style":
        """Return the style of this series' values, and of predictions of them."""
        return cls.for_unit(series.unit, series.quantity is Quantity.STAGE)

    def decimals(self, value: float) -> int:
        if self is Style.LEVEL or isinstance(value, Level):
            return 3 if 0 < abs(value) < 1 else 2
        if self is Style.READING:
            return len(
                np.format_float_positional(value, 10, fractional=False, trim="-").partition(".")[2]
            )
        if self is Style.AMOUNT:
            return min(max(2 - math.floor(math.log10(abs(value))), 0), 8) if value else 0
        return {Style.SCORE: 3, Style.RATIO: 2, Style.TENTHS: 1, Style.SIGNED: 1}.get(self, 0)

    def shows_sign(self, value: float) -> bool:
        return self is Style.SIGNED and not isinstance(value, Magnitude)

    def text(self, cell: Cell, decimals: int | None = None) -> str:
        """Return a cell as it is shown. Unless `decimals` are given, a number has its own."""
        if cell is None or isinstance(cell, str):
            return cell or ""
        if isinstance(cell, Undefined):
            return NOT_DEFINED
        if isinstance(cell, np.datetime64):
            return time_text(cell)
        sign = "+" if self.shows_sign(cell) else ""
        decimals = self.decimals(cell) if decimals is None else decimals
        return f"{cell:{sign}z,.{decimals}f}".replace("-", "−")


def rounded(value: float, figures: int, unit: str, is_stage: bool = False) -> float:
    """Return a value to so many significant figures, but a level at least to the centimetre."""
    if not value or not math.isfinite(value):
        return value
    decimals = figures - 1 - math.floor(math.log10(abs(value)))
    if Style.for_unit(unit, is_stage) is Style.LEVEL:
        decimals = Style.LEVEL.decimals(value)
    elif is_stage:
        decimals = max(decimals, 0)
    return round(value, decimals)


def rounded_style(unit: str, is_stage: bool = False) -> Style:
    """Return the style for `rounded` values. Only a level keeps its trailing zeros."""
    return Style.LEVEL if Style.for_unit(unit, is_stage) is Style.LEVEL else Style.READING


def rounded_text(value: float, figures: int, unit: str, is_stage: bool = False) -> str:
    """Return a `rounded` value as text, without its unit."""
    return rounded_style(unit, is_stage).text(rounded(value, figures, unit, is_stage))


@dataclass(frozen=True)
class Column:
    """A column's heading and format."""

    label: str
    style: Style = Style.TEXT
    group: str = ""
    """A heading that neighbouring columns share."""
    code: str = field(default="", kw_only=True)
    """The key by which it is found or dropped. A column that is only shown needs none."""
    decimals: int | None = field(default=None, kw_only=True)
    """The user's choice, in place of the style's own."""

    @property
    def heading(self) -> str:
        return f"{self.group} {self.label}".strip()

    @property
    def is_numeric(self) -> bool:
        return self.style not in (Style.TEXT, Style.TIME)

    def decimals_of(self, value: float) -> int:
        return self.style.decimals(value) if self.decimals is None else self.decimals

    def text(self, cell: Cell) -> str:
        """Return one of its cells as it is shown."""
        return self.style.text(cell, self.decimals)


@dataclass(frozen=True, eq=False)
class Item:
    """A table or a figure."""

    name: str
    """The key by which it is found, which also names its sheet or file. Only `title` is shown."""
    title: str
    synthetic: bool = field(default=False, kw_only=True)
    origin: Origin | None = field(default=None, kw_only=True, compare=False)
    """Where it is among a study's results. Without one, its edits are not kept."""

    @property
    def caption(self) -> str:
        return f"{self.title} (synthetic data)" if self.synthetic else self.title

    @property
    def is_wide(self) -> bool:
        """Whether it takes a double share of a row."""
        return True


class ArrayRows(Sequence[list[Cell]]):
    """Rows that are kept as an array for each column, at a fraction of the memory. NaN is empty."""

    def __init__(self, columns: Sequence[np.ndarray]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self[(row := range(len(self))[index]) : row + 1][0]
        parts = (column[index] for column in self.columns)
        return list(map(list, zip(*map(_cells, parts), strict=True)))

    def __iter__(self) -> Iterator[list[Cell]]:
        return (row for rows in chunks(len(self), 4096) for row in self[rows])


def _cells(column: np.ndarray) -> list[Cell]:
    cells: list[Cell] = list(column) if column.dtype.kind == "M" else column.tolist()
    for row in np.flatnonzero(column != column).tolist():
        cells[row] = None
    return cells


@dataclass(frozen=True)
class Table(Item):
    """A table as a value, which the window and every writer show alike.

    Attributes
    ----------
    name : str
        The stable key that names its sheet or file.
    title : str
        The caption, which may be reworded freely.
    columns : list of Column
        A column's label states its unit.
    rows : sequence of list of Cell
        Shape (n_rows, n_columns). Numbers have full precision, and are rounded only when shown.
        None is an empty cell, and `Undefined` is a score that has a reason in place of a value.
    note : str
        Text to show below it.
    marked : frozenset of int
        The rows to set in bold, such as the best model's.
    total : list of Cell, optional
        A last row, which is bold and is never sorted.
    sortable : bool
        Whether the user may reorder the rows.
    key_columns : int
        How many of the first columns together name a row, or 0 if that is not stated. A table that
        is too wide for the page repeats them in each part.
    """

    columns: list[Column]
    rows: Sequence[list[Cell]]
    note: str = ""
    marked: frozenset[int] = frozenset()
    total: list[Cell] | None = None
    sortable: bool = True
    key_columns: int = field(default=0, kw_only=True)

    @property
    def is_wide(self) -> bool:
        return len(self.columns) > 4 or any(column.style is Style.TEXT for column in self.columns)

    @property
    def all_rows(self) -> Sequence[list[Cell]]:
        return [*self.rows, self.total] if self.total else self.rows

    @staticmethod
    def tooltip(cell: Cell) -> str | None:
        """Return why a cell has no value, if it is a score that is not defined."""
        return f"Not defined, because {cell.reason}." if isinstance(cell, Undefined) else None

    def with_columns(self, columns: Sequence[int]) -> "Table":
        """Return the table with only the columns at these positions."""
        rows = self.rows
        return replace(
            self,
            columns=[self.columns[c] for c in columns],
            rows=ArrayRows([rows.columns[c] for c in columns])
            if isinstance(rows, ArrayRows) and columns
            else [[row[c] for c in columns] for row in rows],
            total=self.total and [self.total[c] for c in columns],
            key_columns=sum(c < self.key_columns for c in columns),
        )

    def with_rows(self, rows: Sequence[int]) -> "Table":
        """Return the table with only these of `all_rows`, in this order. A total stays last."""
        body = [row for row in rows if row < len(self.rows)]
        return replace(
            self,
            rows=ArrayRows([column[body] for column in self.rows.columns])
            if isinstance(self.rows, ArrayRows)
            else [self.rows[row] for row in body],
            marked=frozenset(place for place, row in enumerate(body) if row in self.marked),
            total=self.total if len(body) < len(rows) else None,
        )

    def column_index(self, code: str) -> int:
        """Return the position of the column with this code, or raise ValueError."""
        return [column.code for column in self.columns].index(code)

    def without(self, *codes: str) -> "Table":
        """Return the table without the columns that have these codes."""
        dropped = {self.column_index(code) for code in codes}
        return self.with_columns([i for i in range(len(self.columns)) if i not in dropped])

    def without_empty_columns(self) -> "Table":
        """Return the table without the columns in which no row has a value."""
        indices = range(len(self.columns))
        return self.with_columns(
            [index for index in indices if any(row[index] not in (None, "") for row in self.rows)]
        )

    @property
    def footnote(self) -> str:
        """The note, and the reason for each value that is not defined."""
        cells = (cell for row in self.all_rows for cell in row)
        reasons = dict.fromkeys(cell.reason for cell in cells if isinstance(cell, Undefined))
        if not reasons:
            return self.note.strip()
        return f"{self.note} A value is not defined where {', or where '.join(reasons)}.".strip()


@dataclass(frozen=True, eq=False)
class Layer:
    """One set of lines, points, bars or tiles in a figure.

    `x` and `y` have shape (n_points,). In a line, NaN is a break. A hatch is a polygon. Times are
    seconds since 1970 on the station's clock.
    """

    kind: Literal[
        "line", "band", "points", "marks", "bars", "whiskers", "tiles", "hatch", "texts", "labels"
    ]
    label: str
    x: Floats
    y: Floats
    colour: str
    dash: int = 0
    """0 is solid. Other numbers pick a pattern, so that nothing depends on colour alone."""
    symbol: str = ""
    """One of SYMBOLS or "x", for marks or at each value of a line."""
    upper: Floats | None = None
    """A band or a whisker runs from `y` up to this."""
    opacity: float = 1.0
    texts: tuple[str, ...] = ()
    """Those of "texts" are the boxes of a diagram, and those of "labels" stand alone."""
    tile_width: float = 0.92
    width: float | None = None
    """Of bars, if they should not fill most of the room between them."""
    size: float | None = None
    """Of marks that should stand out, in pixels."""

    @property
    def bar_width(self) -> float:
        if self.width is not None:
            return self.width
        return 0.75 * float(self.x[1] - self.x[0]) if len(self.x) > 1 else 0.5

    def lone(self) -> np.ndarray:
        """Return the rows of a line that get a dot: all with a symbol, else the isolated ones."""
        if self.symbol:
            return np.flatnonzero(np.isfinite(self.y))
        drawn = np.pad(np.isfinite(self.y), 1)
        return np.flatnonzero(drawn[1:-1] & ~drawn[:-2] & ~drawn[2:])


DASHES = [(), (6, 2), (2, 2), (6, 2, 2, 2), (10, 3)]
SYMBOLS = "os^Dv"


@dataclass(frozen=True)
class Shade:
    """A shaded stretch of a figure's horizontal axis."""

    label: str
    start: float
    end: float
    colour: str


SURFACE_COLOURS = "#f0f6fa", "#c6e3ee", "#8cc7e0", "#4f9fd0", "#2670b4", "#15408a"
"""From the lowest value to the highest. They darken evenly, so that they also read in grey."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Values on an even grid, which are drawn as colours behind a figure's layers."""

    label: str
    """Of the colour bar, with its unit."""
    x_extent: tuple[float, float]
    y_extent: tuple[float, float]
    values: Floats
    """Shape (n_y, n_x), from the lowest x and y to the highest."""
    limits: tuple[float, float]
    """The values at the ends of the colour bar. Those beyond take the colour of the end."""
    style: Style = Style.AMOUNT

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top of the cells, each of which is centred on its point."""
        (left, right), (bottom, top) = self.x_extent, self.y_extent
        dy, dx = np.array([top - bottom, right - left]) / (np.array(self.values.shape) - 1) / 2
        return left - dx, right + dx, bottom - dy, top + dy

    def nearest(self, x: float, y: float) -> tuple[float, float, float]:
        """Return the x, y and value of the grid point that is nearest to a position."""
        ys = np.linspace(*self.y_extent, self.values.shape[0])
        xs = np.linspace(*self.x_extent, self.values.shape[1])
        row, column = abs(ys - y).argmin(), abs(xs - x).argmin()
        return float(xs[column]), float(ys[row]), float(self.values[row, column])


@dataclass(frozen=True, eq=False)
class Figure(Item):
    """A figure as a value, which the window and the image writer draw alike.

    Attributes
    ----------
    name : str
        The stable key that names its file.
    title : str
        The caption, which may be reworded freely.
    x_label, y_label : str
        The axes' labels, with their units. A time axis needs none.
    layers : list of Layer
        What is drawn, from back to front, in the units of the axes. A layer with a label has an
        entry in the legend.
    x_is_time : bool
        Whether x is in seconds since 1970 on the station's clock.

    Notes
    -----
    The other attributes are options of the axes, and are described where they are declared.
    """

    x_label: str
    y_label: str
    layers: list[Layer]
    x_is_time: bool = False
    diagonal: bool = False
    """Equal axes and the 1:1 line."""
    to_scale: bool = False
    """Whether x and y have one scale and no axes, because its layers draw their own."""
    level: float | None = None
    """A horizontal line."""
    level_label: str = ""
    """Its entry in the legend of a picture, if it needs one."""
    spans: tuple[Shade, ...] = ()
    gaps: tuple[Shade, ...] = ()
    """Drawn at least a pixel wide, so that they show at every zoom."""
    categories: tuple[str, ...] = ()
    """Names for x = 0, 1, …"""
    row_names: tuple[str, ...] = ()
    """Names for y = 0, −1, …"""
    may_be_log: bool = False
    opens_log: bool = False
    """Whether it is on the log scale at first, and in reports."""
    x_may_be_log: bool = False
    """Whether the log scale is of both axes, as it always is with `diagonal`."""
    x_is_year: bool = False
    x_is_count: bool = False
    """Whether x takes only whole numbers, so that its ticks do too."""
    from_zero: bool = False
    """Whether the vertical axis includes zero, as it always does with bars."""
    y_style: Style = Style.AMOUNT
    """How a value that is read off the plot is written. With `diagonal`, it holds for x too."""
    opening: tuple[float, float] | None = None
    """The stretch of the time axis that the window shows first, if not all."""
    covers: Floats | None = None
    """Points of shape (n, 2) that the axes include, so that a series of figures keeps its axes."""
    surface: Surface | None = None
    edits: FigureEdits = field(default_factory=FigureEdits)
    """The user's changes, which files and reports follow."""

    @property
    def units(self) -> tuple[str, str]:
        """The unit of each axis, which is in brackets at the end of its label."""
        x, y = (label.rpartition(" (") for label in (self.x_label, self.y_label))
        return x[2].removesuffix(")") * bool(x[1]), y[2].removesuffix(")") * bool(y[1])

    @property
    def edits_in_force(self) -> FigureEdits:
        """Its edits, without the label and the limits of an axis whose unit has changed since."""
        edits = self.edits
        x_unit, y_unit = edits.units or self.units
        if x_unit != self.units[0]:
            edits = replace(edits, x_label=None, x_limits=(None, None))
        if y_unit != self.units[1]:
            edits = replace(edits, y_label=None, y_limits=(None, None))
        return replace(edits, units=None)

    @property
    def edited_title(self) -> str:
        return self.title if self.edits.title is None else self.edits.title.strip()

    @property
    def heading(self) -> str:
        """The text above it in a file, which no edit rids of the word synthetic."""
        if not self.edited_title:
            return "Synthetic data" if self.synthetic else ""
        return replace(self, title=self.edited_title).caption

    @property
    def width_mm(self) -> float:
        """Its width in a file, which by default is one column if it is square, and else two."""
        if self.edits.width_mm is not None:
            return self.edits.width_mm
        return SINGLE_COLUMN_MM if self.diagonal or self.to_scale else DOUBLE_COLUMN_MM

    @property
    def is_log(self) -> bool:
        """Whether files and reports have it on the log scale."""
        return self.opens_log if self.edits.log is None else self.edits.log and self.may_be_log

    def check_edits(self) -> None:
        """Refuse edits that cannot be followed."""
        self.edits.check()
        first, last = seconds(np.array(["1000", "3000"], "datetime64[Y]"))
        times = [limit for limit in self.edits.x_limits if self.x_is_time and limit is not None]
        if not all(first <= time <= last for time in times):
            raise Refusal("The limits of a time axis must be between the years 1000 and 3000.")
        if self.edits.log and not self.may_be_log:
            raise Refusal(f"The figure “{self.title}” has no logarithmic scale.")
        limits = (*self.edits.y_limits, *(self.edits.x_limits if self.logs_x else ()))
        if self.is_log and any(limit is not None and limit <= 0 for limit in limits):
            raise Refusal("The limits of a logarithmic axis must be above zero.")

    def within_x_limits(self, x: Floats) -> Mask:
        low, high = self.edits_in_force.x_limits
        return (x >= (-np.inf if low is None else low)) & (x <= (np.inf if high is None else high))

    def hidden_by_limits(self) -> str:
        """Return a note if the limits of an axis exclude all its data, or an empty text."""
        if self.surface or not self.layers:
            return ""
        edits = self.edits_in_force
        xs = [layer.x for layer in self.layers]
        ys = [y for layer in self.layers for y in (layer.y, layer.upper) if y is not None]
        for arrays, (low, high) in ((xs, edits.x_limits), (ys, edits.y_limits)):
            values = np.concatenate(arrays)
            values = values[np.isfinite(values)]
            is_below = low is not None and (values < low).all()
            is_above = high is not None and (values > high).all()
            if len(values) and (is_below or is_above):
                return "All values are outside the chosen limits"
        return ""

    def as_viewed(self, log: bool, x_range: tuple[float, float]) -> "Figure":
        """Return it with the scale and the zoom in time that a plot was moved to, as edits."""
        edits = self.edits_in_force
        if log != self.opens_log:
            edits = replace(edits, log=log)
        start, end = x_range
        if self.x_is_time and any(((a.x < start) | (a.x > end)).any() for a in self.layers):
            edits = replace(edits, x_limits=(start // 60 * 60, end // 60 * 60 + 60))
        return replace(self, edits=edits)

    @property
    def logs_x(self) -> bool:
        return self.diagonal or self.x_may_be_log

    @property
    def is_wide(self) -> bool:
        """Whether it wants as much of a row as a table does."""
        return self.x_is_time or self.x_is_year or self.opens_log or bool(self.row_names)

    @property
    def is_diagram(self) -> bool:
        return any(layer.texts for layer in self.layers)

    @property
    def lettering(self) -> str:
        """The text that is drawn in it, which may be the user's."""
        texts = [self.title, self.x_label, self.y_label, *self.categories, *self.row_names]
        texts += [text for layer in self.layers for text in (layer.label, *layer.texts)]
        texts += filter(None, [self.edits.title, self.edits.x_label, self.edits.y_label])
        return " ".join([*texts, self.surface.label] if self.surface else texts)

    def hidden_on_log(self) -> str:
        """Return a note of how many values a logarithmic axis hides, or "" if it hides none."""
        data = [layer for layer in self.layers if layer.kind not in ("marks", "band")]
        count = sum(int(((a.y <= 0) | ((a.x <= 0) & self.logs_x)).sum()) for a in data)
        values = (
            "1 value of zero or less is" if count == 1 else f"{count:,} values of zero or less are"
        )
        return f"{values} hidden on the log scale" if count else ""


def seconds(times: Times | np.datetime64) -> Floats:
    """Return times as seconds since 1970, which is the unit of a time axis."""
    return np.asarray(times).astype("datetime64[s]").astype(np.int64).astype(np.float64)


def moment_of(position: float) -> datetime:
    """Return the time at a position on a time axis."""
    return datetime(1970, 1, 1) + timedelta(seconds=round(position))
