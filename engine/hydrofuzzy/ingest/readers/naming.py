"""The name, station, quantity and unit of each series that was found."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hydrofuzzy.ingest.readers import vocabularies
from hydrofuzzy.ingest.readers.formats.entry import Format
from hydrofuzzy.ingest.readers.headings import (
    corner_unit,
    group_legend,
    legend_of,
    scaled_unit,
    split_scale,
    title_of,
)
from hydrofuzzy.ingest.readers.layout import Layout
from hydrofuzzy.ingest.readers.options import Role
from hydrofuzzy.series.bases import basis_in, without_basis
from hydrofuzzy.series.notes import Rescaled
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity, known_unit, recognise

ONLY_VALUE = re.compile(
    r"(value|valeur|valor|(numerieke)?waarde|(mess)?wert|result|reading|obs\w*|column \d+"
    r"|(\w+\.)?val|\w+\.(value|result))"
    r"(/\w+|[_ ]?measure\w*|_va)?( ?[(\[].*)?",
    re.I,
)
_ONLY_STATISTIC = re.compile(
    r"(daily |tages)?(mean|average|total|sum(me|a)?|m[ií]n\w*|m[aá]x\w*|mittel(wert)?|moyenne"
    r"|m[eé]dia|gemiddelde)",
    re.I,
)
_LOGGER_NOTE = re.compile(r" ?[(\uff08]LGR S/N.*", re.I)


@dataclass(frozen=True)
class ParsedSeries:
    """A series while it is being read, with what is needed to name and scale it."""

    series: Series
    ends: tuple[str, str]
    details: tuple[str, ...]
    """What can tell it from another series of the same name, the most telling first."""
    divisor: int = 1
    """10 if the file has its values in tenths of the unit."""
    trace: float | None = None
    """The number that stands for too little to measure."""
    column: str = ""
    """The name of the column that holds its values."""

    def with_ends_moved(self, first: np.timedelta64, last: np.timedelta64) -> "ParsedSeries":
        ends = []
        for text, shift in zip(self.ends, (first, last), strict=True):
            offset = "" if self.series.utc_offset is None else text[19:]
            ends.append(f"{np.datetime64(text[:19]) + shift}{offset}")
        return replace(self, ends=(ends[0], ends[1]))


def identify_series(
    series: Series,
    column: int,
    keys: Sequence[tuple[Role, str, str]],
    ends: tuple[str, str],
    layout: Layout,
    format: Format,
) -> ParsedSeries:
    """Return the series with its name, station, quantity and unit.

    `keys` are the role, header and cell of each column by which its rows were picked.
    """

    def cells(role: Role) -> list[str]:
        return [text for key_role, _, text in keys if key_role == role]

    header, facts = series.name, layout.facts
    station = " ".join(cells("station")) or facts.get("station", "")
    variable = " ".join(filter(None, cells("variable")))
    name = _LOGGER_NOTE.sub("", header)
    unit = "".join(cells("unit")[:1]) or layout.units[column]
    unit = unit or series.unit
    stated = facts.get("name") or facts.get("variant", "")
    stated = variable or (stated.capitalize() if stated.isupper() and len(stated) > 8 else stated)
    if ONLY_VALUE.fullmatch(header):
        name = stated or header
        unit = unit or recognise(header)[1]
    elif stated:
        name = f"{stated}, {header}"
    variables = {**format.variables, **_defined_variables(format.definition, layout.heading)}
    known = variables.get(vocabularies.plain_code(variable or facts.get("name") or header))
    if known := known or vocabularies.usgs_column(header, layout.heading, format.variables):
        name = known[0]
        unit = unit or known[1]
    elif measure := vocabularies.measure(variable):
        station, name, unit = measure
    details = []
    for role, key, text in keys:
        if key == "statistic_id":
            statistic = vocabularies.USGS_STATISTICS.get(vocabularies.plain_code(text), text)
            name = f"{name}, {statistic}" if statistic else name
        elif role == "detail":
            details.append(format.details.get(text, text))
    legend = None
    if not known and not variable and not unit and not recognise(header)[1]:
        legend = legend_of(header, layout.heading)
        is_vague = ONLY_VALUE.fullmatch(header) or _ONLY_STATISTIC.fullmatch(header)
        quantity = recognise(header)[0]
        is_titled = is_vague or quantity is not Quantity.UNKNOWN or _are_alike(layout)
        if legend is None and is_titled and not format.signature:
            legend = title_of(layout.titles, quantity)
    if layout.groups[column] and not (known or variable or legend or scaled_unit(header)):
        own_quantity, own_unit = recognise(header, unit)
        if own_quantity is Quantity.UNKNOWN or not own_unit:
            legend = group_legend(layout.groups[column], own_unit)
    if legend:
        unit = legend.unit
        details.append(legend.statistic)
    if not unit and (format.signature or not recognise(name)[1]):
        # A unit in the heading of a plain table may be that of another column.
        is_alone = len(layout.names) - len(layout.stamps.columns) - len(keys) == 1
        unit = facts.get("unit", "") if format.signature or is_alone else ""
        unit = corner_unit(layout, format) or unit
    if not unit and (ending := re.search(format.unit_ending, header)):
        unit = ending[1]
    unit = format.units.get(unit.lower(), unit)
    # A row of units may give the mm of a column whose name says that they are tenths.
    scaled = scaled_unit(name)
    is_same_unit = bool(scaled) and known_unit(split_scale(scaled)[1]) == known_unit(unit)
    divisor, whole = split_scale(scaled if is_same_unit or not unit else unit)
    if divisor > 1 and known_unit(whole):
        unit = whole
    else:
        divisor = 1
    symbol = format.symbols.get(re.split(r"[._]|ACT|POT|REF", name.upper())[0], "")
    quantity, recognised = recognise(f"{symbol} {name}".strip(), unit)
    if legend and legend.quantity is not None:
        quantity = legend.quantity
    # The rows' own unit outranks one that the name seems to end in.
    unit = known_unit(unit) or unit if cells("unit") and unit else recognised
    if divisor > 1:
        series = replace(series, treatment=(Rescaled(divisor, whole),))
    details.append(facts.get("variant", ""))
    variant = ", ".join(filter(None, details))
    described = replace(
        series,
        name=name,
        quantity=quantity,
        unit=unit,
        station=station,
        site=station,
        variant=variant,
    )
    trace = legend.trace if legend else None
    # A basis that a column of details states is named as that column writes it.
    named_unit = without_basis(unit) if basis_in(variant) else unit
    return ParsedSeries(
        described,
        ends,
        (named_unit, *details, variable, header),
        divisor,
        trace,
        layout.names[column],
    )


@lru_cache(maxsize=4)
def _defined_variables(pattern: str, heading: str) -> dict[str, tuple[str, str]]:
    """Return the name and unit of each code that the heading defines."""
    return {m["code"]: (m["name"].capitalize(), m["unit"]) for m in re.finditer(pattern, heading)}


def _are_alike(layout: Layout) -> bool:
    """Whether one title can stand for all the columns, as for Gauge A and Gauge B."""
    times = layout.stamps.columns.values()
    names = [name for column, name in enumerate(layout.names) if column not in times]
    return len({re.split(r"[\W\d_]", name)[0] for name in names}) == 1


def with_unique_names(parsed: Sequence[ParsedSeries]) -> list[ParsedSeries]:
    """Return the series with unique names, which gain the station or other details as needed."""
    parsed = list(parsed)
    if len({item.series.station for item in parsed}) > 1:
        parsed = [_renamed(item, f"{item.series.station} {item.series.name}") for item in parsed]

    def extend(details: Sequence[str]) -> None:
        by_name = defaultdict(list)
        for index, item in enumerate(parsed):
            by_name[item.series.name].append(index)
        for name, indexes in by_name.items():
            texts = [details[index] for index in indexes]
            for index, text in zip(indexes, texts, strict=True):
                if text and len(set(texts)) > 1:
                    parsed[index] = _renamed(parsed[index], f"{name} ({text})")

    for level in range(max((len(item.details) for item in parsed), default=0)):
        extend(["".join(item.details[level : level + 1]) for item in parsed])
    extend([str(place) for place in range(1, len(parsed) + 1)])
    return parsed


def _renamed(item: ParsedSeries, name: str) -> ParsedSeries:
    return replace(item, series=replace(item.series, name=name.strip(), variable=None))
