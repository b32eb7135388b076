"""The units that are known, however they are spelt."""

import re
import unicodedata
from dataclasses import dataclass, replace

from hydrofuzzy.series.bases import BASIS_PATTERN, SPECIES_PATTERN, standard_basis


@dataclass(frozen=True)
class Unit:
    """A unit, with the dimension that it `measures` and its factor to SI, if it has one."""

    symbol: str
    measures: str
    in_si: float | None
    spellings: str
    """As `fold` leaves them, separated by spaces."""
    zero: float = 0.0
    """What the unit reads at 0 °C."""
    basis: str = ""
    """What a mass is expressed as: the N of 'mg/L as N'."""


_DAY = 86_400
_YEAR = 365.25 * _DAY
_POUND = 0.45359237
UNITS = (
    Unit("m³/s", "volume rate", 1.0, "m3s m3sec m3seg m3s1 cms cumec cumecs"),
    Unit("ft³/s", "volume rate", 0.3048**3, "ft3s ft3sec ft3s1 cfs cusec cusecs"),
    Unit("kcfs", "volume rate", 1000 * 0.3048**3, "kcfs kft3s"),
    Unit("L/s", "volume rate", 1e-3, "ls ls1 lps lsec lseg litress literss litressec literssec"),
    Unit("ML/day", "volume rate", 1000 / _DAY, "mlday mld mld1 megalitresday"),
    # Million US gallons a day.
    Unit("MGD", "volume rate", 3785.411784 / _DAY, "mgd mgald mgalday milliongallonsday"),
    Unit("m³/day", "volume rate", 1 / _DAY, "m3day m3d m3d1 m3j m3jour m3dia m3tag m3dag"),
    Unit("m³/h", "volume rate", 1 / 3600, "m3h m3hr m3h1 m3uur"),
    Unit(
        "t/day",
        "mass rate",
        1000 / _DAY,
        "tday td td1 tpd tonnesday tonneday tonnesd tj tjour tdia ttag tdag",
    ),
    Unit("kg/s", "mass rate", 1.0, "kgs kgs1 kgsec"),
    Unit("kg/day", "mass rate", 1 / _DAY, "kgday kgd kgd1 kgj kgjour kgdia kgtag kgdag"),
    Unit("short tons/day", "mass rate", 2000 * _POUND / _DAY, "shorttonsday"),
    # Short tons in the United States and tonnes elsewhere, so it is never converted.
    Unit("tons/day", "mass rate", None, "tonsday tonday tonsd"),
    Unit("lb/day", "mass rate", _POUND / _DAY, "lbday lbsday lbd lbsd poundsday"),
    Unit("g/s", "mass rate", 1e-3, "gs gs1 gsec"),
    Unit("g/day", "mass rate", 1e-3 / _DAY, "gday gd1"),
    Unit("kg/h", "mass rate", 1 / 3600, "kgh kghr"),
    Unit("t/year", "mass rate", 1000 / _YEAR, "tyear tyr tonnesyear"),
    Unit("kg/year", "mass rate", 1 / _YEAR, "kgyear kgyr"),
    Unit("mg/L", "density", 1e-3, "mgl mgl1 gm3 mgdm3 ppm milligramsliter milligramslitre"),
    Unit("g/L", "density", 1.0, "gl gl1"),
    Unit("kg/m³", "density", 1.0, "kgm3"),
    Unit("µg/L", "density", 1e-6, "μgl μgl1 ugl ugl1 mgm3 ppb microgramsliter microgramslitre"),
    Unit("ng/L", "density", 1e-9, "ngl ngl1 nanogramsliter nanogramslitre"),
    Unit("m", "length", 1.0, "m metres meters metre meter metros"),
    Unit("cm", "length", 0.01, "cm centimeter centimeters centimetres"),
    # A kilogram of water on a square metre is a millimetre deep.
    Unit("mm", "length", 1e-3, "mm kgm2 millimeter millimeters millimetre millimetres"),
    Unit("ft", "length", 0.3048, "ft feet foot"),
    Unit("in", "length", 0.0254, "in inch inches"),
    Unit("mm/day", "depth a day", 1e-3, "mmday mmd mmd1 mmday1 mmj mmjour mmdia mmtag mmdag"),
    Unit("in/day", "depth a day", 0.0254, "inday inchesday"),
    Unit("mm/h", "depth a day", 24e-3, "mmh mmh1 mmhr mmhr1 mmhour mmuur"),
    Unit("in/h", "depth a day", 24 * 0.0254, "inh inhr inhour incheshour"),
    Unit(
        "°C",
        "temperature",
        1.0,
        "c cel oc degc celsius degreesc degreescelsius degreecelsius gradc gradencelsius",
    ),
    Unit("°F", "temperature", 5 / 9, "f degf fahrenheit degreesf degreesfahrenheit", zero=32),
    Unit("K", "temperature", 1.0, "k degk kelvin", zero=273.15),
    Unit(
        "µS/cm",
        "conductance",
        1.0,
        "uscm μscm uscm1 μscm1 uscm25c μscm25c umhocm umhoscm μmhocm μmhoscm "
        "microsiemenscentimeter",
    ),
    Unit("mS/cm", "conductance", 1000.0, "mscm mscm1 dsm mmhocm mmhoscm"),
    Unit("mS/m", "conductance", 10.0, "msm"),
    # Each belongs to a kind of instrument, and none converts to another.
    *(
        Unit(symbol, "turbidity", None, symbol.lower())
        for symbol in ("NTU", "FNU", "FTU", "NTRU", "FNRU", "FBU", "FAU", "JTU")
    ),
    Unit("days", "time", None, "days"),
    Unit("%", "share", None, "% percent %sat %local %saturation percentofsaturation"),
)
_BY_SPELLING = {spelling: unit for unit in UNITS for spelling in unit.spellings.split()}
_BASIS = rf"(?:(?:{SPECIES_PATTERN})[- ]?(?=[NPS]))?(?P<basis>{BASIS_PATTERN})"
_WITH_BASIS = (
    re.compile(rf"(?P<mass>.+?)(?P<per>) ?(?:\bas |-| ){_BASIS}", re.I),
    re.compile(rf"(?P<mass>[mµμunk]?g)[ -]?{_BASIS} ?(?P<per>/.+)", re.I),
)
_ABOVE_DATUM = re.compile(
    r"(c?m|ft) ?(?:t\.o\.v\. |ü\.? ?|\+ ?)?(?:NAP|NGF|NH?N|TAW|AHD|A[OS]D|a\.?s\.?l\.?|NAVD ?88)"
)


def fold(text: str) -> str:
    """Return a spelling of a unit without its case, spacing and punctuation."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).lower().replace("í", "i")
    text = re.sub(r"cubic (?:(m)et(?:er|re)s?|f[eo]+t)", lambda m: "m3" if m[1] else "ft3", text)
    # Without its stroke, a speed in cm/s would read as cms, which is m³/s.
    text = text.replace("cm/s", "speed")
    # Likewise, a slope in m/m would read as mm.
    text = re.sub(r"\bm ?/ ?m\b", "slope", text)
    return re.sub(r"^(en|em)\s|\bper\b|(?<=sec)ond|[^\w%]|_", "", text)


def find_unit(text: str) -> Unit | None:
    """Return the unit that the text spells, or None."""
    if unit := _BY_SPELLING.get(fold(text)):
        return unit
    if level := _ABOVE_DATUM.fullmatch(text.strip()):
        return _BY_SPELLING[level[1]]
    for pattern in _WITH_BASIS:
        match = pattern.fullmatch(text.strip())
        unit = _BY_SPELLING.get(fold(match["mass"] + match["per"])) if match else None
        if match and unit and unit.measures in ("density", "mass rate"):
            if not (basis := standard_basis(match["basis"])):
                return unit
            return replace(unit, symbol=f"{unit.symbol} as {basis}", basis=basis)
    return None
