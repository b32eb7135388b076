"""What can be said about a source's export. The table reader does the rest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hydrofuzzy.ingest.readers.options import DateOrder, DecimalMark, Role
from hydrofuzzy.ingest.readers.qualifiers import FlagTable
from hydrofuzzy.series.timing import TimeStatistic, Timing

Fact = Literal[
    "station",
    "place",
    "name",
    "unit",
    "zone",
    "marker",
    "header",
    "variant",
    "day_ends",
    "clock",
    "period",
]


@dataclass(frozen=True)
class Section:
    """A line that gives part of the date to the rows below it."""

    line: str
    first_cell: str
    """Matches the rest of the date, in each of those rows."""
    date: str
    """A template for the named groups of both patterns."""


@dataclass(frozen=True)
class Format:
    """A declarative description of one source's export, which the table reader follows.

    Patterns are regular expressions that ignore case. Those for the heading see its cells joined by
    tabs, and "(?!)" never matches. Every field after the first two is optional, and is described
    where it is declared.

    Attributes
    ----------
    name : str
        The name that is shown to the user.
    signature : str
        A pattern that identifies the format from its first lines. It is empty for a plain table.
    """

    name: str
    signature: str
    """Found in the first lines, whatever their separator."""
    separator: str = ""
    decimal: DecimalMark | None = "point"
    date_order: DateOrder | None = None
    last_title: str = ""
    """Matches the header, or the line above the data if there is no header."""
    header: tuple[str, ...] = ()
    """For a file that does not name its columns."""
    facts: Mapping[Fact, str] = field(default_factory=dict)
    """Patterns whose first group is the fact."""
    roles: Mapping[Role, str] = field(default_factory=dict)
    """Patterns for whole column names. If one is given for values, no other column holds any."""
    flags: FlagTable = field(default_factory=dict)
    legend: str = "(?!)"
    """Finds each `code` and its `meaning` in the heading."""
    variables: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The name and unit for a code, a column or a name."""
    definition: str = "(?!)"
    """Finds each `code` with its `name` and `unit` in the heading, which outranks `variables`."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Units that mean something particular here."""
    unit_ending: str = "(?!)"
    """Finds a unit at the end of a column's name, where the usual rules would not."""
    markers: tuple[float, ...] = ()
    variable_markers: Mapping[str, float] = field(default_factory=dict)
    """Markers that are real values in other columns than the one named."""
    in_blocks: bool = False
    """All its tables are read. A comment after the data begins another."""
    ragged: bool = False
    """Rows may have notes past the last column."""
    samples: bool = False
    """Results of samples, of which several may share a time."""
    widths: tuple[int, ...] = ()
    """Of the cells in lines that begin like `fixed_line`."""
    fixed_line: str = "(?!)"
    section: Section | None = None
    year_starts: int = 1
    """The month with which a year begins that is named after its end."""
    zone: str = ""
    """Of times that state none."""
    zones: Mapping[str, str] = field(default_factory=dict)
    """The offsets of names that mean something particular here."""
    flags_of: Mapping[str, FlagTable] = field(default_factory=dict)
    """For a column whose flags are not the usual ones."""
    details: Mapping[str, str] = field(default_factory=dict)
    """Words for the codes in a column of details."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """The quantity that the first part of a name such as P.radar stands for."""
    rank: str = "(?!)"
    """The column whose highest number wins among rows of one time."""
    period_column: str = "(?!)"
    """The column that says what stretch of time a value is for."""
    period_starts: str = "(?!)"
    period_ends: str = "(?!)"
    """Found in that column, or in the name and the rows under it, of values so stamped."""
    statistics: Mapping[TimeStatistic, str] = field(default_factory=dict)
    """Found in the same places, or in `support_column`. The first that is found counts."""
    support_column: str = "(?!)"
    """The column that gives the length of each value's period, such as '900 second'."""
    days_column: str = ""
    """The column that gives the number of days over which a total was collected."""
    earlier_offset: tuple[str, int] | None = None
    """A date before which the times are ahead of `zone`, and by how many seconds."""
    days: Timing | None = None
    """Of daily values, if the source has one rule for them."""
    days_of: str = ""
    """Found in the names of the columns that follow that rule. The others have calendar days."""


PLAIN = Format(
    "Table",
    "",
    decimal=None,
    period_column="interpolation.?type",
    period_starts=r"\b(Succ(Val|Tot)|(Average|Total|M[ai]\w+)Succ|succeeding (interval|period))\b",
    period_ends=r"\b(Prec(Val|Tot)|(Average|Total|M[ai]\w+)Prec|preceding (interval|period))\b",
)
# What any table's heading may say.
_DEFAULT_FACTS: dict[Fact, str] = {
    "station": r"^\W*(?:station|site|gauge|messstellen?)[ _-](?:id|n[or]\.?|number|code)"
    r"[:=\t ]+(\w.*)",
    "unit": r"^\W*(?:units?|einheit|unité|unidade?|eenheid|单位|單位|単位|단위) ?[:=\t\uff1a][\t ]*"
    r"(\S.*)",
    "zone": r"^\W*(?:time.?zone|zeitzone|zeitbezug|tijdzone|fuseau horaire|zona horaria"
    r"|fuso horário|(?:utc|gmt|time).offset(?= ?[:=\t]))[:=\t ]+(\S.*)",
    "marker": r"(?:^\W*(?:missing|no.?data|fehlwert)[a-z _]*[:=\t ]+(?=[\d.]+\s*$)"
    r"|(?:missing|no.?data|fehlwert|manquant|faltante|ontbrekend)[^\d\n]{0,120}?[:=\t (](?=-))"
    r"(-?\d+(?:\.\d+)?)",
    # A declaration in one column's heading says nothing of the other columns.
    "day_ends": r"(?!(?<=\[)24 hours to \d\d:\d\d\])"
    r"(?:24.h(?:ou)?rs? (?:to|ending(?: at)?|before|prior to)|days? end(?:s|ing)? at)"
    r" (\d\d?)(?:[:.]00| ?am)",
}


def read_facts(format: Format, heading: str) -> dict[Fact, str]:
    """Return what the heading states, such as the station, the unit and the time zone."""
    patterns = _DEFAULT_FACTS | dict(format.facts)
    # The last, since the heading of a table with no rows runs on into that of the next.
    matches = {
        fact: re.findall(pattern, heading, re.I | re.M) for fact, pattern in patterns.items()
    }
    return {fact: " ".join(texts[-1].split()) for fact, texts in matches.items() if texts}
