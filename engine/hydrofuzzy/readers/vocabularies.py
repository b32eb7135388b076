"""Agencies' codes for variables and for the quality of values."""

import re
from collections.abc import Mapping

from hydrofuzzy.series.units import known_unit

# In a table of flags, "<" and ">" mean that the value is a limit, and "" that nothing is said.
USGS_FLAGS = {
    "A": "approved",
    "P": "provisional",
    "R": "revised",
    "e": "estimated",
    "E": "estimated",
    "~": "interpolated",
    "<": "<",
    ">": ">",
}
CANADIAN_FLAGS = {
    "A": "partial day",
    "B": "ice conditions",
    "D": "dry",
    "E": "estimated",
    "R": "revised",
    "S": "sampled this day",
    "Provisional/Provisoire": "provisional",
    "Final/Finales": "final",
}
BUREAU_FLAGS = {
    "10": "best available",
    "90": "compromised",
    "110": "estimated",
    "140": "of unknown quality",
    "210": "not of release quality",
}
USGS_PARAMETERS = {
    "10": ("Water temperature", "°C"),
    "11": ("Water temperature", "°F"),
    "20": ("Air temperature", "°C"),
    "21": ("Air temperature", "°F"),
    "45": ("Precipitation", "in"),
    "60": ("Discharge", "ft³/s"),
    "61": ("Instantaneous discharge", "ft³/s"),
    "65": ("Gage height", "ft"),
    "95": ("Specific conductance", "µS/cm"),
    "300": ("Dissolved oxygen", "mg/L"),
    "301": ("Dissolved oxygen saturation", "%"),
    "400": ("pH", "standard units"),
    "530": ("Suspended solids", "mg/L"),
    "30207": ("Gage height", "m"),
    "30208": ("Discharge", "m³/s"),
    "63680": ("Turbidity", "FNU"),
    "80154": ("Suspended sediment concentration", "mg/L"),
    "80155": ("Suspended sediment discharge", "short tons/day"),
    "peak_va": ("Peak discharge", "ft³/s"),
    "discharge_va": ("Discharge", "ft³/s"),
    "gage_ht": ("Gage height", "ft"),
    "gage_height_va": ("Gage height", "ft"),
}
USGS_STATISTICS = {"1": "maximum", "2": "minimum", "3": "", "6": "sum", "8": "median", "11": ""}
_FLOW, _LEVEL = ("Discharge", "m³/s"), ("Water level", "m")
CANADIAN_PARAMETERS = {
    **dict.fromkeys(("1", "6", "47", "flow", "discharge/débit", "discharge", "flow/débit"), _FLOW),
    **dict.fromkeys(("2", "3", "46", "level", "water level/niveau", "water level"), _LEVEL),
    "5": ("Water temperature", "°C"),
}
_AGENCY_MEASURE = re.compile(
    r".*/measures/(?P<station>.+?)-(?P<name>[a-z]+)-(?P<statistic>[a-z]+)-(?:\d+|subdaily)"
    r"-(?P<unit>[^-]+)(?:-\w+)?",
    re.I,
)
_MEASURE_NAMES = {"do": "Dissolved oxygen", "temp": "Water temperature", "gw": "Groundwater"}
_UNIT_WORDS = re.compile(r"\b(per|feet|meters|inches|degrees|percent|units|volts|millimeters)\b")


def plain_code(code: str) -> str:
    """Spreadsheets drop the zeros from 00060."""
    return code.lstrip("0").lower() if code.isdigit() else code.lower()


def measure(address: str) -> tuple[str, str, str] | None:
    """Station, name and unit in the address of an Environment Agency measure."""
    if not (match := _AGENCY_MEASURE.fullmatch(address)):
        return None
    name = _MEASURE_NAMES.get(match["name"], match["name"].capitalize())
    statistic = {"min": ", minimum", "max": ", maximum"}.get(match["statistic"], "")
    unit = "m" if match["unit"].startswith(("mAOD", "mASD")) else match["unit"]
    return match["station"], name + statistic, unit


def usgs_column(
    column: str, heading: str, known: Mapping[str, tuple[str, str]]
) -> tuple[str, str] | None:
    """Name and unit of a column such as 51605_00060_00003, which the heading explains."""
    if not (code := re.fullmatch(r"(?:(\d+)_|p)(\d{5})(?:_(\d{5}))?", column)):
        return None
    series = rf"{code[1]}\s+" if code[1] else "P?"
    line = re.search(rf"^#\s+{series}{code[2]}\s[-\d\s]*(.+)", heading, re.M)
    description = " ".join(line[1].replace("\t", ", ").split()) if line else column
    parts = re.sub(r" \(\w+\)$", "", description).split(", ")
    at = next((i for i, part in enumerate(parts) if i and _UNIT_WORDS.search(part)), len(parts))
    name, unit = ", ".join(parts[:at]), "".join(parts[at : at + 1])
    name, unit = known.get(plain_code(code[2]), (name, known_unit(unit) or unit))
    statistic = USGS_STATISTICS.get(plain_code(code[3] or "3"), f"statistic {code[3]}")
    return ", ".join(filter(None, [name, statistic])), unit


def flag_words(cell: str, meanings: Mapping[str, str], column: str) -> list[str]:
    """'A:e' gives 'approved' and 'estimated'. A code that the source does not explain stays one."""
    if cell in meanings:
        return list(filter(None, [meanings[cell]]))
    codes = [code.strip(" '\"") for code in re.split(r"[:;,]", cell.strip("[]"))]
    if all(part in meanings for part in cell.split()):
        codes = cell.split()
    words = []
    for code in filter(None, codes):
        if code in meanings or code in ("<", ">"):
            words.append(meanings.get(code, code))
        elif len(code) > 3 and re.search(r"[^\W\d]{3}", code):
            words.append(code.lower())
        else:
            words.append(f"{'grade' if 'grade' in column.lower() else 'flag'} “{code}”")
    return [word for word in words if word not in ("", "none", "flag “NA”")]
