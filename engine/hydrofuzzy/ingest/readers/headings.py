"""What the lines above a table say about its times and its columns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hydrofuzzy.ingest.readers.cells import Numbered
from hydrofuzzy.ingest.readers.formats.entry import Format, read_facts
from hydrofuzzy.ingest.readers.layout import Layout
from hydrofuzzy.ingest.readers.numbers import is_number
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.series import header_terms
from hydrofuzzy.series.header_terms import has_term, words_of
from hydrofuzzy.series.units import Quantity, known_unit, recognise
from hydrofuzzy.series.zones import parse_zone, zone_text, zones_in

_ABOUT_TIMES = re.compile(
    r"\b(time|date|zeit|uhrzeit|datum|heure|hor[aá]|fecha|tijd|(utc|gmt) ?[-+−] ?\d)", re.I
)
_ENDS_IN_UTC = re.compile(r"^\W*(dates?|times?)\b.* in UTC\W*$", re.I | re.M)
_A_MOMENT = re.compile(r"(?<![-+−\d])(?<![-+−] )\d\d?:\d\d|\d{4}")
_WITH_SUMMER_TIME = {
    0: "Europe/London",
    1: "Europe/Paris",
    2: "Europe/Helsinki",
    10: "Australia/Sydney",
    12: "Pacific/Auckland",
    -5: "America/New_York",
    -6: "America/Chicago",
    -7: "America/Denver",
    -8: "America/Los_Angeles",
}
_SCALE = re.compile(
    r"(?:0[.,](0*)1|1/1(0+)|(?:tenths?|tiende?|zehntel|dixi[eè]mes?|d[eé]cim[ao]s?|(hundredths?))"
    r"(?:[ _](?:of|de))?(?: an?)?)[ _]?",
    re.I,
)
_SCALE_BEFORE = re.compile(
    rf"(?:[(\[_,]|(?<![<>≤≥]) )(?P<unit>{_SCALE.pattern}[^\d()\[\]][^()\[\]]*)(?:[)\]]|$)", re.I
)
_SCALE_AFTER = re.compile(r"[(\[_ ](?P<unit>mm|°C|degC) ?[/*x×] ?(?P<by>100?)[)\]]?$")
_TRACE = re.compile(r"(-\d+) (?:is |= ?|for |voor |means )(?:a )?(?:trace|<)", re.I)
_ABOUT_VALUES = re.compile(r"\W*(all )?(values|data|units?|werte|valeurs|valores|waarden)\b", re.I)
_ABOUT_THE_SITE = re.compile(r"datum\b|zero|nullpunkt|elevation|altitude|area|sea level", re.I)
_AMERICAN = re.compile(
    r"(?<!Australian )(Eastern|Central|Mountain|Pacific) (Standard|Daylight) Time(?! ?\()", re.I
)
_STATISTIC = re.compile(r"\b(min|max)imum", re.I)


def stated_zone(layout: Layout, format: Format, options: ReadOptions) -> str:
    """The zone of times that state none, or the station's where they do."""
    text = layout.facts.get("zone", "")
    text = re.sub(r"^([-+]\d\d?:\d\d):00$", r"\1", _abbreviated(text))
    if text and (parse_zone(text) or not zones_in(text) or re.fullmatch(r"\w+/[\w/+-]{5,}", text)):
        return text
    zones = zones_in(text) or zones_in(layout.about_time)
    if not zones and not format.signature:
        lines = layout.heading.splitlines()
        time_lines = [
            line for line in lines if _ABOUT_TIMES.search(line) and not _A_MOMENT.search(line)
        ]
        zones = zones_in(_abbreviated(" ".join(time_lines)))
        if not zones and _ENDS_IN_UTC.search(layout.heading):
            return "UTC"
    if len(zones) < 2:
        return zones[0] if zones else format.zone
    offsets = [parse_zone(zone) or (0, 0) for zone in zones]
    standard = {(offset - summer) / 3600 for offset, summer in offsets}
    if len(standard) == 1 and (place := _WITH_SUMMER_TIME.get(int(standard.pop()))):
        return place
    # As in “UTC (PDT+7)”, the others then say how to get the local time.
    if zones[0].upper() == "UTC" and re.search(r"(?i)UTC ?[:=(,]", f"{text} {layout.about_time}"):
        return "UTC"
    if options.time_zone:
        return options.time_zone
    choices = {
        zone_text(parsed[0]): f"They are in {z}" for z, parsed in zip(zones, offsets, strict=True)
    }
    raise Ambiguous("It names several time zones. In which are its times?", "time_zone", choices)


def _abbreviated(text: str) -> str:
    return _AMERICAN.sub(lambda name: f"{name[1][0]}{name[2][0]}T".upper(), text)


@dataclass(frozen=True)
class Legend:
    """What the heading says of one column."""

    quantity: Quantity | None
    """None if it does not say."""
    unit: str
    trace: float | None = None
    """The number that stands for too little to measure."""
    statistic: str = ""


def explanation(name: str, heading: str) -> str:
    """What follows a column's name in a line such as '17-21 RR : rain in 0.1 mm'."""
    # Most names have no legend, and compiling a pattern for each of thousands is slow.
    starts = _starts_of_lines(heading)
    marks = ("=", ":", " ", "\t=", "\t:", "\t\t", "\t ")
    if not any(f"{name}{mark}" in starts for mark in marks):
        return ""
    prefix = rf"^[# \t]*(?:\d+-\d+ +)?{re.escape(name)}"
    line = re.search(rf"{prefix}(?:[ \t]*[=:][ \t]*| {{2,}})(.+(?:/\n.+)?)", heading, re.M)
    return " ".join(line[1][:2000].split()) if line else ""


@lru_cache(maxsize=4)
def _starts_of_lines(heading: str) -> str:
    return "\n".join(line[:500] for line in heading.split("\n"))


def legend_of(name: str, heading: str) -> Legend | None:
    """Return what the heading says of a column, in a line of its own or as 'UNIT: m' under it."""
    pattern = rf"^{re.escape(name)}\nUNIT:[ \t]*(.+)"
    if "\nUNIT:" in heading and (under := re.search(pattern, heading, re.M)):
        return Legend(None, under[1].strip())
    if not (text := explanation(name, heading)):
        return None
    trace = _TRACE.search(text)
    statistic = _STATISTIC.search(text)
    quantity, unit = _measured_in(text)
    if quantity is None and has_term(
        f"{header_terms.OTHER_WEATHER}|{header_terms.NO_AMOUNT}", words_of(text)
    ):
        quantity = Quantity.UNKNOWN
    return Legend(
        quantity,
        unit,
        trace=float(trace[1]) if trace else None,
        statistic=statistic[0].lower() if statistic else "",
    )


def title_of(titles: Sequence[Numbered], quantity: Quantity) -> Legend | None:
    """The one quantity and unit that the heading names for a column of this quantity, or of any."""
    lines = [line for _, row in titles[:100] if len(line := " ".join(row)) < 200]
    legends = set()
    for line in lines:
        if _ABOUT_THE_SITE.search(line):
            continue
        if quantity is not Quantity.UNKNOWN and _ABOUT_VALUES.match(line):
            line = f"{quantity.label} {line}"
        named, unit = _measured_in(line)
        if named not in (None, Quantity.UNKNOWN) and quantity in (named, Quantity.UNKNOWN):
            legends.add(Legend(named, unit))
    return legends.pop() if len(legends) == 1 else None


def group_legend(group: str, unit: str) -> Legend | None:
    """Return the quantity and unit in a heading that spans several columns.

    `unit` is the column's own, if it has one.
    """
    quantity, stated = _measured_in(f"{group} ({unit})" if unit else group)
    if quantity is None or quantity is Quantity.UNKNOWN:
        return None
    if not unit or known_unit(split_scale(stated)[1]) == known_unit(unit):
        return Legend(quantity, stated)
    return Legend(quantity, unit) if known_unit(unit) in quantity.units else None


def corner_unit(layout: Layout, format: Format) -> str:
    """Return the unit of all the columns, where a cell such as 'Unit: mm' heads the dates."""
    corner = layout.names[min(layout.stamps.columns.values())]
    return known_unit(read_facts(format, corner).get("unit", "")) or ""


def _units_in(text: str) -> Iterator[tuple[str, str]]:
    """Each unit with its scale, such as '0.1 ' and 'mm'. That of '1.5 m high' is no value's."""
    tokens = re.findall(r"[^\s()\[\];]+", text)
    for start in range(len(tokens)):
        if start and is_number(tokens[start - 1]):
            continue
        for length in (5, 4, 3, 2, 1):
            divisor, bare = split_scale(" ".join(tokens[start : start + length]).rstrip(".,:"))
            is_word = bare.lower() in ("in", "c", "f", "k") and f"({bare})" not in text
            if not is_word and re.match(r"[^\W\d]|°", bare) and (unit := known_unit(bare)):
                yield f"{1 / divisor:g} " if divisor > 1 else "", unit


def _measured_in(text: str) -> tuple[Quantity | None, str]:
    """A quantity that the text names, with a unit of it. Failing that, just a scaled unit."""
    words = [word for word in words_of(text) if len(word) > 2]
    named = recognise(" ".join(words))[0]
    for scale, unit in _units_in(text):
        quantity = recognise(" ".join(words), unit)[0]
        if unit in Quantity.TEMPERATURE.units and has_term(header_terms.OTHER_TEMPERATURE, words):
            return Quantity.UNKNOWN, scale + unit
        if Quantity.UNKNOWN not in (named, quantity):
            return quantity, scale + unit
    scaled = re.search(r"\bin (0\.0*1 [^\s);]+)", text)
    return None, scaled[1] if scaled else ""


def split_scale(unit: str) -> tuple[int, str]:
    """Return the divisor and the unit of a scaled unit: '0.1 mm' gives 10 and 'mm'."""
    if not (match := _SCALE.match(unit)):
        return 1, unit
    zeros = len(match[2]) if match[2] else len(match[1] or "") + 1
    if match[3]:
        zeros = 2
    return 10**zeros, unit[match.end() :]


def scaled_unit(header: str) -> str:
    """The unit that ends 'Rain in 1/10 mm' or 'Rain [mm/10]'. In 'Temp (0.1 m)' it is a depth."""
    header = unicodedata.normalize("NFKC", header)
    if match := _SCALE_AFTER.search(header):
        unit = f"1/{match['by']} {match['unit']}"
    elif match := _SCALE_BEFORE.search(header):
        unit = match["unit"]
    else:
        return ""
    whole = known_unit(split_scale(unit)[1])
    quantity = recognise(header[: match.start()])[0]
    if quantity is not Quantity.UNKNOWN:
        # Runoff is often given as a depth.
        is_runoff = quantity is Quantity.DISCHARGE and whole in ("mm", "mm/day")
        return unit if whole in quantity.units or is_runoff else ""
    is_set_apart = match[0][0] in "([" or header[: match.start()].endswith((" in", " en"))
    return unit if is_set_apart and whole not in ("m", "ft") else ""
