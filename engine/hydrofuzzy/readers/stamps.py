"""Which columns tell the time, and how their cells combine into one text for each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hydrofuzzy.readers.cells import Row
from hydrofuzzy.readers.dates import is_clock, is_date
from hydrofuzzy.readers.numbers import EXACT_POINT
from hydrofuzzy.readers.options import Role
from hydrofuzzy.series.zones import parse_zone

DATE_WORD = re.compile(
    r"(?<![a-z])(date|time|datum|fecha|data|zeit|yyyy|(?<!/)day(?![a-z)]))", re.I
)
NOT_WHEN_MEASURED = re.compile(r"modif|creat|updat|export|retriev|analy|enter|receiv|report", re.I)
_PARTS = {
    "year": "year|yr|yyyy|yy|jahr|année|año|år",
    "month": "month|mon|mnth|mo|mm|monat|mois|mes|månad",
    "day": "day|dd|dy|da|tag|jour|día|dia|dag|day.of.month",
    "ordinal": "doy|yday|jday|julian.?day|day.of.year",
    "hour": "hours?|hr|hh|stunde|heure|hora",
    "minute": "minutes?|mi|mn",
    "second": "seconds?|sec",
}
_TIME_NAME = re.compile(r"(time|hh:?mm|uhrzeit|zeit|tid|hour|hr|hh|heure|hora)( ?[(\[].*)?", re.I)
_MIDNIGHT = re.compile(r"[ T]00?:00(:00)?$")
_ZONE_NAME = re.compile(r"tz(_cd)?|time.?zone|zone|utc.?offset", re.I)


def cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


@dataclass(frozen=True)
class Stamps:
    columns: Mapping[str, int]
    """Where the date, time and zone are, or the year, month and so on."""
    numeric: bool = False
    """Dates are numbers such as 20240131."""
    time_as: Literal["clock", "hour", "hhmm", "fraction"] = "clock"

    def texts(self, rows: Sequence[Row]) -> Sequence[str]:
        return self.combine({c: [cell(row, c) for row in rows] for c in self.columns.values()})

    def combine(self, table: Mapping[int, Sequence[str]]) -> Sequence[str]:
        parts = {part: table[column] for part, column in self.columns.items()}
        if "date" in parts:
            dates = parts["date"]
        elif "ordinal" in parts and "month" not in parts:
            dates = list(map("{}-day-{}".format, parts["year"], parts["ordinal"]))
        else:
            days = parts.get("day") or ["1"] * len(parts["year"])
            dates = list(map("{}-{}-{}".format, parts["year"], parts["month"], days))
        if "minute" in parts:
            seconds = parts.get("second") or ["0"] * len(dates)
            times = list(map("{}:{:0>2}:{:0>2}".format, parts["time"], parts["minute"], seconds))
        elif "time" in parts:
            clocks = {text: self._clock(text.strip()) for text in set(parts["time"])}
            times = [clocks[text] for text in parts["time"]]
        else:
            times = []
        if times:
            bare = {date: _MIDNIGHT.sub("", date.strip()) for date in set(dates)}
            dates = [f"{bare[date]} {time}" for date, time in zip(dates, times, strict=True)]
        if "zone" in parts:
            pairs = zip(dates, parts["zone"], strict=True)
            dates = [f"{date} {zone}" if ":" in date else date for date, zone in pairs]
        return dates

    def _clock(self, text: str) -> str:
        if text in ("NA", "--:--"):
            return ""
        if self.time_as == "fraction" and re.fullmatch(rf"[01]([.,{EXACT_POINT}]\d+)?", text):
            minutes = round(float(re.sub(r"\D", ".", text)) * 1440)
            return f"{minutes // 60}:{minutes % 60:02}"
        if not text.isdigit():
            return text
        return f"{text}:00" if self.time_as == "hour" else f"{text[:-2] or 0}:{text[-2:]:0>2}"


def date_parts(names: Row) -> dict[str, int]:
    """The columns of a date that is given as year, month and day, or nothing."""
    parts = _named_parts(names)
    if "year" not in parts or not parts.keys() & {"month", "ordinal"}:
        return {}
    return {part: parts[part] for part in ("year", "month", "day", "ordinal") if part in parts}


def _named_parts(names: Row) -> dict[str, int]:
    found: dict[str, int] = {}
    for column, name in enumerate(names):
        # After the hour, these are minutes rather than a month or a minimum.
        if name.lower() in ("mm", "min") and found.get("hour") == column - 1:
            found["minute"] = column
        for part, pattern in _PARTS.items():
            if re.fullmatch(pattern, name.lstrip("# "), re.I):
                found.setdefault(part, column)
    return found


def time_columns(names: Row, roles: Mapping[int, Role], rows: Sequence[Row]) -> Stamps | None:
    """None if no column holds dates. `rows` are the first of the body."""
    rows = [row for row in rows if not row[0].startswith("#")][:300]
    free = [name if c not in roles else "" for c, name in enumerate(names)]
    given = {role: c for c, role in sorted(roles.items(), reverse=True)}
    date, numeric = _date_column(names, roles, rows)
    parts = date_parts(free)
    is_month = all(len(cell(row, date or 0)) < 8 for row in rows)
    if date is None or ("day" in parts and (numeric or is_month)):
        columns, numeric = parts, False
    else:
        columns = {"date": date}
    if not columns:
        return None
    stamps = Stamps(columns, numeric)
    pairs = list(zip(rows, stamps.texts(rows), strict=True))
    rows = [row for row, text in pairs if is_date(text, numeric)]
    if not rows:
        return None
    zones = (c for c, name in enumerate(free) if _ZONE_NAME.fullmatch(name))
    zone = next((c for c in zones if any(parse_zone(cell(row, c)) for row in rows)), None)
    if (zone := given.get("zone", zone)) is not None:
        columns["zone"] = zone
    if any(re.search(r"[1-9]\d?:\d|:\d?[1-9]", t) for _, t in pairs if is_date(t, numeric)):
        return stamps
    for column in [given["time"]] if "time" in given else range(len(names)):
        cells = [text for row in rows if (text := cell(row, column))]
        is_named = "time" in given or bool(_TIME_NAME.fullmatch(free[column]))
        if column in columns.values() or (column in roles and "time" not in given):
            continue
        # The peak of a daily row has its time too, which is not the row's.
        is_aside = re.search("max|min|peak|sun|dur", names[column], re.I)
        if "time" in given and not cells:
            return Stamps(columns | {"time": column}, numeric)
        if 2 * sum(map(is_clock, cells)) > len(cells) and not is_aside:
            return Stamps(columns | {"time": column}, numeric)
        if is_named and cells and all(text.isdigit() and len(text) <= 4 for text in cells):
            rest = {p: c for p, c in _named_parts(free).items() if p in ("minute", "second")}
            is_hour = max(map(int, cells)) <= 24 and max(map(len, cells)) <= 2
            columns |= {"time": column} | (rest if "minute" in rest else {})
            return Stamps(columns, numeric, "hour" if is_hour else "hhmm")
        if is_named and cells and all(re.fullmatch(r"0(\D\d+)?|1", text) for text in cells):
            return Stamps(columns | {"time": column}, numeric, "fraction")
    return stamps


def _date_column(
    names: Row, roles: Mapping[int, Role], rows: Sequence[Row]
) -> tuple[int | None, bool]:
    """Of several columns of dates, the one that tells most rows apart."""
    given = [c for c, role in sorted(roles.items()) if role == "date"]
    for columns in (given, [c for c in range(len(names)) if c not in roles]):
        for numeric in (False, True):
            dates = {
                c: [text for row in rows if is_date(text := cell(row, c), numeric)]
                for c in columns
                if not numeric or c in given or DATE_WORD.search(names[c])
            }
            most = max(map(len, dates.values()), default=0)
            full = [c for c in dates if len(dates[c]) >= max(0.5 * most, 0.1 * len(rows), 1)]
            full = [c for c in full if not NOT_WHEN_MEASURED.search(names[c])] or full
            if full:
                finest = max(len(set(dates[c])) for c in full)
                return next(c for c in full if len(set(dates[c])) > 0.6 * finest), numeric
    return None, False
