"""A column of dates → times on the station's clock, with one reading for the whole column."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Times
from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.numbers import Cell
from hydrofuzzy.readers.options import Ambiguous, DateOrder

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_MONTH = "|".join(_MONTHS)
_CLOCK = re.compile(
    r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?", re.I
)
_STAMP = re.compile(
    rf"""(?P<day>
        \d{{4}}([-/.])\d\d?\2\d\d? | \d\d?([-/.])\ ?\d\d?\3\ ?(?:\d{{4}}|\d\d)
        | (?:\d{{1,4}}[-/.\ ]*)?(?:{_MONTH})[-/.,\ ]*(?:\d\d?[-/.,\ ]+)?(?:\d{{4}}|\d\d)
        | \d{{4}}[-/]\d\d? | \d\d?/\d{{4}}
    )\.?(?:(?:T|,?\ +)(?P<clock>\d.*))?""",
    re.I | re.X,
)
_POSITIONS: dict[DateOrder, tuple[int, int, int]] = {
    "day-first": (2, 1, 0),
    "month-first": (2, 0, 1),
    "year-first": (0, 1, 2),
}
_EPOCH = datetime.date(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime.datetime(1899, 12, 30)


@dataclass(frozen=True, eq=False)
class Dates:
    times: Times
    notes: list[str]


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and _STAMP.fullmatch(cell) is not None


def is_clock(cell: Cell) -> bool:
    return isinstance(cell, str) and _CLOCK.fullmatch(cell) is not None


def numeric_date(cell: Cell) -> str:
    """20240131, 202401310915 or a spreadsheet's day number as ISO text; all else unchanged."""
    text = str(cell).removesuffix(".0")
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:[ T]?(\d\d):?(\d\d)?:?(\d\d)?)?", text):
        return "{}-{}-{} {}:{}:{}".format(*match.groups("00"))
    # Five figures span 1927–2173. Fewer could as well be years or row numbers.
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        minutes = round(float(text.replace(",", ".")) * 1440)
        return str(_SPREADSHEET_EPOCH + datetime.timedelta(minutes=minutes))
    return text


def parse_dates(cells: Sequence[str], rows: Sequence[int], order: DateOrder | None) -> Dates:
    """`rows` are the cells' row numbers, for messages."""
    days, clocks = [], []
    for cell, row in zip(cells, rows, strict=True):
        match = _STAMP.fullmatch(cell)
        if match is None:
            raise Refusal(f"“{cell}” in row {row} is not a date.")
        days.append(match["day"])
        clocks.append(match["clock"] or "0:00")
    first_rows = dict(zip(reversed(days), reversed(rows), strict=True))
    day_numbers, notes = _read_days({day: first_rows[day] for day in days}, order)
    read_clocks = {clock: _read_clock(clock) for clock in dict.fromkeys(clocks)}
    for clock, reading in read_clocks.items():
        if reading is None:
            raise Refusal(f"“{clock}” in row {rows[clocks.index(clock)]} is not a time of day.")
    seconds, offsets = np.array([read_clocks[clock] for clock in clocks], dtype=float).T
    if np.isfinite(offsets).any():
        standard = np.nanmin(offsets)
        notes.append(f"Times are on the file's clock, UTC{standard / 3600:+g}.")
        # Daily values stamped at one local hour keep their day through summer time.
        if np.ptp(seconds):
            seconds -= np.nan_to_num(offsets - standard)
    seconds += 86_400 * np.array([day_numbers[day] for day in days])
    return Dates(seconds.astype(np.int64).astype("datetime64[s]"), notes)


def _read_clock(text: str) -> tuple[int, float] | None:
    """Seconds since midnight, and the offset from UTC in seconds or NaN."""
    match = _CLOCK.fullmatch(text)
    if match is None:
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4] and hour <= 12:
        hour = hour % 12 + (12 if match[4].lower() == "pm" else 0)
    seconds = 3600 * hour + 60 * minute + second
    if minute > 59 or second > 59 or seconds > 86_400:
        return None
    if not match[5]:
        return seconds, np.nan
    digits = re.sub(r"\D", "", match[5]).ljust(4, "0")
    offset = 3600 * int(digits[:2]) + 60 * int(digits[2:])
    return seconds, -offset if match[5].startswith("-") else offset


def _read_days(rows: dict[str, int], order: DateOrder | None) -> tuple[dict[str, int], list[str]]:
    """Days since 1970 for each distinct text, which `rows` maps to its first row."""
    _refuse_half_converted(rows)
    readings = {
        name: [_read_day(text, name) for text in rows]
        for name in ([order] if order else _POSITIONS)
    }
    whole = {
        name: [(day - _EPOCH).days for day in days if day]
        for name, days in readings.items()
        if all(days)
    }
    if not whole:
        best = max(readings.values(), key=lambda days: sum(map(bool, days)))
        text = list(rows)[best.index(None)]
        raise Refusal(f"“{text}” in row {rows[text]} is not a real date, read like the others.")
    # 31/01/24 could be 24 January 1931, but not if that scatters the rows over more years.
    spans = {name: max(days) - min(days) for name, days in whole.items()}
    if spans.get("year-first", 0) > min(spans.values()):
        del whole["year-first"]
    distinct = {tuple(days): name for name, days in reversed(whole.items())}
    if len(distinct) > 1:
        index = next(i for i in range(len(rows)) if len({days[i] for days in distinct}) > 1)
        raise Ambiguous(
            f"The date “{list(rows)[index]}” is ambiguous, and no other date settles the order "
            "of day and month.",
            "date_order",
            {
                name: f"{name.capitalize().replace('-', ' ')}: {readings[name][index]:%d %B %Y}"
                for name in reversed(distinct.values())
            },
        )
    days = next(iter(distinct))
    notes = []
    if not all(re.search(r"\d{4}", text) for text in rows):
        first, last = (_EPOCH + datetime.timedelta(day) for day in (min(days), max(days)))
        notes.append(f"Two-figure years were read as {first.year}–{last.year}.")
    return dict(zip(rows, days, strict=True)), notes


def _refuse_half_converted(rows: dict[str, int]) -> None:
    """A spreadsheet in another locale converts 01/02 but not 13/02, and swaps what it converts."""
    year_first = next((text for text in rows if re.match(r"\d{4}\D\d", text)), None)
    year_last = next((text for text in rows if re.match(r"\d\d?\D\d\d?\D\d", text)), None)
    if year_first and year_last:
        raise Refusal(
            f"Dates are written in two ways: “{year_first}” in row {rows[year_first]} and "
            f"“{year_last}” in row {rows[year_last]}. Day and month may have been swapped in some."
        )


def _read_day(text: str, order: DateOrder) -> datetime.date | None:
    parts = re.findall(r"\d+|[a-z]+", text.lower())
    if len(parts) == 2:
        if not any(len(part) == 4 and part.isdigit() for part in parts):
            parts = ["1", *parts] if parts[0] in _MONTHS else []
        else:
            parts = [*sorted(parts, key=lambda p: not (len(p) == 4 and p.isdigit())), "1"]
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "year-first"
    elif parts[0] in _MONTHS:
        order = "month-first"
    elif parts[1] in _MONTHS:
        order = "day-first"
    year, month, day = (parts[position] for position in _POSITIONS[order])
    try:
        return datetime.date(_full_year(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None


def _full_year(text: str) -> int:
    """A two-figure year is the latest such year that is not in the future."""
    if len(text) == 4:
        return int(text)
    if len(text) != 2:
        raise ValueError(text)
    latest = datetime.date.today().year
    return latest - (latest - int(text)) % 100
