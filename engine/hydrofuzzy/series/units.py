"""Quantities and units, and how they are recognised in a column header."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from hydrofuzzy.errors import Refusal


class Quantity(StrEnum):
    DISCHARGE = "discharge"
    STAGE = "stage"
    LOAD = "load"
    CONCENTRATION = "concentration"
    PRECIPITATION = "precipitation"
    EVAPORATION = "evaporation"
    TEMPERATURE = "temperature"
    OXYGEN = "oxygen"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return _TERMS[self].label

    @property
    def symbol(self) -> str:
        return _TERMS[self].symbol

    @property
    def units(self) -> list[str]:
        return [unit.symbol for unit in _UNITS if unit.measures == _TERMS[self].measured_as]


SEDIMENT = (Quantity.LOAD, Quantity.CONCENTRATION)


@dataclass(frozen=True)
class _Terms:
    label: str
    symbol: str
    measured_as: str
    words: str
    """A pattern for the words of a header that name this quantity."""


# In the order tried: "sediment discharge" is a load, and "water temperature" is no water level.
_TERMS = {
    Quantity.LOAD: _Terms("Sediment load", "S", "mass rate", r"load|ssl|qs|sed\w* discharge"),
    Quantity.OXYGEN: _Terms("Dissolved oxygen", "DO", "density", r"do|odo|oxygen|o2"),
    Quantity.CONCENTRATION: _Terms(
        "Sediment concentration", "C", "density", r"ssc|tss|conc|concentration|silt"
    ),
    Quantity.TEMPERATURE: _Terms("Temperature", "T", "temperature", r"temp\w*|tmean|tavg"),
    Quantity.EVAPORATION: _Terms("Evaporation", "E", "length", r"pet|evap\w*"),
    Quantity.PRECIPITATION: _Terms("Precipitation", "P", "length", r"precip\w*|prcp|rain\w*"),
    Quantity.STAGE: _Terms("Stage", "H", "length", r"stage|level|(gauge|gage) height"),
    Quantity.DISCHARGE: _Terms(
        "Discharge", "Q", "volume rate", r"discharge|(stream|in|out)?flow|runoff|q|abfluss|caudal"
    ),
    Quantity.UNKNOWN: _Terms("Unknown", "", "", r"(?!)"),
}


@dataclass(frozen=True)
class _Unit:
    symbol: str
    measures: str
    in_si: float | None
    spellings: str
    """As `_fold` leaves them, separated by spaces."""


_UNITS = (
    _Unit("m³/s", "volume rate", 1.0, "m3s m3sec m3s1 cms cumec cumecs"),
    _Unit("ft³/s", "volume rate", 0.3048**3, "ft3s ft3sec cfs cusec cusecs"),
    _Unit("L/s", "volume rate", 1e-3, "ls lps"),
    _Unit("ML/day", "volume rate", 1000 / 86400, "mlday mld"),
    _Unit("t/day", "mass rate", 1000 / 86400, "tday td tpd tonnesday tonneday tonnesd"),
    _Unit("kg/s", "mass rate", 1.0, "kgs kgsec"),
    _Unit("kg/day", "mass rate", 1 / 86400, "kgday kgd"),
    _Unit("short tons/day", "mass rate", 907.18474 / 86400, "shorttonsday"),
    # Short tons in the United States and tonnes elsewhere, so it is never converted.
    _Unit("tons/day", "mass rate", None, "tonsday tonday tonsd"),
    _Unit("mg/L", "density", 1e-3, "mgl mgl1 gm3 ppm"),
    _Unit("g/L", "density", 1.0, "gl"),
    _Unit("kg/m³", "density", 1.0, "kgm3"),
    _Unit("m", "length", 1.0, "m metres meters"),
    _Unit("cm", "length", 0.01, "cm"),
    _Unit("mm", "length", 1e-3, "mm mmday mmd"),
    _Unit("ft", "length", 0.3048, "ft feet"),
    _Unit("in", "length", 0.0254, "in inches"),
    _Unit("°C", "temperature", None, "c degc celsius"),
    _Unit("°F", "temperature", None, "f degf fahrenheit"),
)
_BY_SPELLING = {spelling: unit for unit in _UNITS for spelling in unit.spellings.split()}
_RATES = {"volume rate": Quantity.DISCHARGE, "mass rate": Quantity.LOAD}


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower()
    return re.sub(r"\bper\b|[\W_]", "", text)


def known_unit(text: str) -> str | None:
    """The usual symbol of a unit however it is spelt: 'cumecs' gives 'm³/s'."""
    unit = _BY_SPELLING.get(_fold(text))
    return unit.symbol if unit else None


def si_factor(unit: str, quantity: Quantity) -> float:
    """What turns values into m³/s, kg/s, kg/m³ or m."""
    known = _BY_SPELLING.get(_fold(unit))
    if known is None or known.in_si is None or known.symbol not in quantity.units:
        what = f"“{unit}” cannot be converted" if unit else "it is not known"
        raise Refusal(f"The unit of {quantity.label.lower()} is needed, and {what}.")
    return known.in_si


def recognise(header: str, stated_unit: str = "") -> tuple[Quantity, str]:
    """The quantity and unit in a header such as 'Flow (cfs)' or 'load_tday'."""
    words = re.findall(r"[^\W_]+", header.lower())
    named = [
        q for q, terms in _TERMS.items() if re.search(rf"\b({terms.words})\b", " ".join(words))
    ]
    unit = _header_unit(header, words, named)
    if stated := stated_unit.strip("()[] -"):
        unit = known_unit(stated) or unit or stated
    known = _BY_SPELLING.get(_fold(unit))
    if known is None:
        return (named[0] if named else Quantity.UNKNOWN), unit
    if known.measures in _RATES:
        return _RATES[known.measures], unit
    if known.measures == "temperature":
        return Quantity.TEMPERATURE, unit
    if known.measures == "density" and re.match(r"(c|ss|sus\w*|sed\w*)\b", " ".join(words)):
        return Quantity.CONCENTRATION, unit
    fitting = [q for q in named if unit in q.units or q is Quantity.DISCHARGE]
    return (fitting[0] if fitting else Quantity.UNKNOWN), unit


def _header_unit(header: str, words: list[str], named: list[Quantity]) -> str:
    bracketed: list[str] = re.findall(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]", header)
    for text in reversed(bracketed):
        if (unit := known_unit(text)) and _plausible(unit, text, named):
            return unit
    # '(1000 m³/s)' must not read as m³/s, so a bracketed unit is taken whole or not at all.
    if bracketed and (len(bracketed[-1]) <= 4 or "/" in bracketed[-1]):
        return "" if known_unit(bracketed[-1]) else bracketed[-1]
    for start in range(max(1, len(words) - 3), len(words)):
        text = " ".join(words[start:])
        scaled = re.fullmatch(r"10+|x10+\d*|thousands?|k", words[start - 1])
        if (unit := known_unit(text)) and _plausible(unit, text, named):
            return f"{words[start - 1]} {unit}" if scaled else unit
    return ""


def _plausible(unit: str, text: str, named: list[Quantity]) -> bool:
    """In 'flow_in' and 'gauge_c' the ending is no unit: short spellings need the quantity named."""
    is_short = len(_fold(text)) <= 2 and text.isalpha() and unit not in ("mm", "t/day")
    return not is_short or any(unit in quantity.units for quantity in named)
