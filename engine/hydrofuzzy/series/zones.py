"""Offsets from UTC, as files and users write them."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import available_timezones

HOUR = 3600
# Each standard time with its summer time. Names with several meanings, such as IST, are left out.
_NAMED = {
    0: ("Z UTC UT TU GMT WET", "BST WEST"),
    1: ("CET MEZ MET", "CEST MESZ MEST"),
    2: ("EET OEZ", "EEST OESZ"),
    7: ("ICT", ""),
    8: ("AWST", ""),
    9: ("JST", ""),
    9.5: ("ACST", "ACDT"),
    10: ("AEST CHST GST", "AEDT"),
    12: ("NZST", "NZDT"),
    -3.5: ("NST", "NDT"),
    -4: ("AST", "ADT"),
    -5: ("EST", "EDT"),
    -6: ("CST", "CDT"),
    -7: ("MST", "MDT"),
    -8: ("PST", "PDT"),
    -9: ("AKST", "AKDT"),
    -10: ("HST HAST", "HDT HADT"),
}
_BY_NAME = {
    name: (int(hours * HOUR) + summer * HOUR, summer * HOUR)
    for hours, groups in _NAMED.items()
    for summer, names in enumerate(groups)
    for name in names.split()
}
_OFFSET = re.compile(r"(?:(?:etc/)?(?:utc|gmt) ?)?([-+−]|(?<=[ct])) ?(\d\d?)(?::?(\d\d))?", re.I)
_IN_TEXT = re.compile(
    rf"(?<![a-z])(?:(?:utc|gmt) ?[-+−] ?\d\d?(?::?\d\d)?|{'|'.join(_BY_NAME)})(?![a-z])", re.I
)
_WORD = re.compile("met|tu|est|west|wet|z|ut|hast|mest|ast", re.I)


def parse_zone(text: str) -> tuple[int, int] | None:
    """Return the seconds by which a zone is ahead of UTC, and how many are summer time.

    It takes forms such as 'UTC+10', '-0700' and 'EDT', and returns None for others.
    """
    text = text.strip("() ")
    if match := _OFFSET.fullmatch(text):
        hours = int(match[2])
        minutes = int(match[3] or 0)
        # The names under Etc/ count westwards.
        is_behind = (match[1] in ("-", "−")) != text.lower().startswith("etc/")
        seconds = (hours * HOUR + minutes * 60) * (-1 if is_behind else 1)
        return (seconds, 0) if hours <= 14 and minutes < 60 else None
    return _BY_NAME.get(text.upper())


def place_name(text: str) -> str:
    """Return a zone such as 'EUROPE/BERLIN' as the time zone database spells it, if it is one."""
    is_one_case = "/" in text and (text.isupper() or text.islower())
    return _places().get(text.lower(), text) if is_one_case else text


@cache
def _places() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def zones_in(text: str) -> list[str]:
    """The different zones that a header such as 'Date Time, GMT-07:00' names."""
    # “Met” and “tu” are also words.
    names = [name for name in _IN_TEXT.findall(text) if name.isupper() or not _WORD.fullmatch(name)]
    return list({parse_zone(name): name for name in names}.values())


def standard_offset(moment: datetime) -> int:
    """Return the seconds by which standard time is ahead of UTC, in the zone of `moment`.

    The time zone database calls Ireland's summer time standard, and its winter a negative daylight
    saving. The winter's offset is returned there too, as it is everywhere else.
    """
    none = timedelta()
    offsets = [(moment.utcoffset() or none) - (moment.dst() or none)]
    for weeks in range(-26, 27, 2):
        nearby = (moment.astimezone(UTC) + timedelta(weeks=weeks)).astimezone(moment.tzinfo)
        if (nearby.dst() or none) < none:
            offsets.append(nearby.utcoffset() or none)
    return int(min(offsets).total_seconds())


def zone_text(offset: int) -> str:
    """Return an offset as a zone, such as 'UTC+09:30'."""
    return f"UTC{iso_offset(offset)}" if offset else "UTC"


def iso_offset(offset: int) -> str:
    """Return an offset in ISO form, such as '+09:30'."""
    return f"{'-' if offset < 0 else '+'}{abs(offset) // HOUR:02}:{abs(offset) % HOUR // 60:02}"
