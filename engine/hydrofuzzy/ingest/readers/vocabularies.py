"""Agencies' codes for variables and for the quality of values."""

import re
from collections.abc import Mapping

from hydrofuzzy.ingest.readers.qualifiers import ABOVE_LIMIT, BELOW_LIMIT, ESTIMATED
from hydrofuzzy.series.flags import Qualifier, QualityCode
from hydrofuzzy.series.units import known_unit

USGS_FLAGS: dict[str, Qualifier | None] = {
    "A": Qualifier(QualityCode.GOOD, "approved"),
    "P": Qualifier(QualityCode.PROVISIONAL, "provisional"),
    "R": Qualifier(QualityCode.REVISED, "revised"),
    "e": ESTIMATED,
    "E": ESTIMATED,
    "~": Qualifier(QualityCode.ESTIMATED, "interpolated"),
    "<": BELOW_LIMIT,
    ">": ABOVE_LIMIT,
}
USGS_PEAK_FLAGS: dict[str, Qualifier | None] = {
    "1": Qualifier(QualityCode.OTHER, "highest daily mean"),
    "2": ESTIMATED,
    "3": Qualifier(QualityCode.OTHER, "after a dam failure"),
    "4": BELOW_LIMIT,
    "5": Qualifier(QualityCode.OTHER, "regulated to an unknown degree"),
    "6": Qualifier(QualityCode.OTHER, "regulated or diverted"),
    "7": Qualifier(QualityCode.OTHER, "historic peak"),
    "8": ABOVE_LIMIT,
    "9": Qualifier(QualityCode.OTHER, "from snowmelt, a hurricane or a jam"),
    "A": Qualifier(QualityCode.SUSPECT, "year not certain"),
    "B": Qualifier(QualityCode.SUSPECT, "month or day not certain"),
    "Bd": Qualifier(QualityCode.SUSPECT, "day not certain"),
    "Bm": Qualifier(QualityCode.SUSPECT, "month not certain"),
    "C": Qualifier(QualityCode.OTHER, "changed basin"),
    "D": Qualifier(QualityCode.OTHER, "base discharge changed"),
    "E": Qualifier(QualityCode.OTHER, "only the annual peak is known"),
    "F": Qualifier(QualityCode.OTHER, "from another agency"),
    "R": Qualifier(QualityCode.REVISED, "revised"),
}
WQX_FLAGS: dict[str, Qualifier | None] = {
    "Actual": None,
    **dict.fromkeys(("U", "UJ", "BRL", "BQL", "DL", "LT", "<2B", "K"), BELOW_LIMIT),
    **dict.fromkeys(("GT", "L"), ABOVE_LIMIT),
    "R": Qualifier(QualityCode.REJECTED, "rejected"),
    **dict.fromkeys(("J", "J+", "J-", "EST", "ESD", "ECI"), ESTIMATED),
    **dict.fromkeys(("E", "EE"), Qualifier(QualityCode.OTHER, "past the calibrated range")),
    "B": Qualifier(QualityCode.SUSPECT, "also found in the blank"),
    "H": Qualifier(QualityCode.OTHER, "held too long"),
}
HYDROPORTAIL_STATUS: dict[str, Qualifier | None] = {
    "0": Qualifier(QualityCode.PROVISIONAL, "not validated"),
    "4": Qualifier(QualityCode.PROVISIONAL, "raw"),
    "8": Qualifier(QualityCode.REVISED, "corrected"),
    "12": Qualifier(QualityCode.PROVISIONAL, "pre-validated"),
    "16": Qualifier(QualityCode.GOOD, "validated"),
}
HYDROPORTAIL_QUALIFICATION: dict[str, Qualifier | None] = {
    "12": Qualifier(QualityCode.SUSPECT, "doubtful"),
    "16": Qualifier(QualityCode.OTHER, "not qualified"),
    "20": Qualifier(QualityCode.GOOD, "good"),
}
WATERML_FLAGS: dict[str, Qualifier | None] = {
    "good": None,
    "estimate": ESTIMATED,
    "BelowDetectionRange": BELOW_LIMIT,
    "AboveDetectionRange": ABOVE_LIMIT,
}
FEWS_SYMBOLS = {
    "Q": "discharge",
    "H": "stage",
    "P": "precipitation",
    "E": "evaporation",
    "T": "temperature",
}
US_TONS = dict.fromkeys(("tons/day", "tons per day", "ton/d", "tons/d"), "short tons/day")
FEWS_FLAGS: dict[str, Qualifier | None] = {
    "0": None,
    "1": Qualifier(QualityCode.REVISED, "corrected"),
    "2": Qualifier(QualityCode.ESTIMATED, "gap-filled"),
    "3": Qualifier(QualityCode.SUSPECT, "doubtful"),
    "4": Qualifier(QualityCode.SUSPECT, "corrected, doubtful"),
    "5": Qualifier(QualityCode.ESTIMATED, "gap-filled, doubtful"),
    "6": Qualifier(QualityCode.REJECTED, "unreliable"),
    "7": Qualifier(QualityCode.REJECTED, "corrected, unreliable"),
    "8": Qualifier(QualityCode.ESTIMATED, "gap-filled, unreliable"),
    "9": None,
}
# The zones of the USGS that mean something else, or nothing, in other files.
_USGS_OFFSETS = {
    "+12:00": "IDLE NZT",
    "+11:00": "AESST EASST ZP11",
    "+10:30": "ACSST CADT SADT",
    "+10:00": "EAST LIGT",
    "+09:30": "CAST SAT",
    "+09:00": "AWSST KST WDT",
    "+08:30": "MT",
    "+08:00": "CCT WST WADT",
    "+07:30": "JT",
    "+07:00": "WAST",
    "+06:00": "ZP6",
    "+05:00": "ZP5",
    "+04:30": "AFT",
    "+04:00": "ZP4",
    "+03:30": "IT",
    "+03:00": "BT EETDST",
    "+02:00": "CETDST FWT IST METDST SST",
    "+01:00": "DNT DST FST MEWT NOR SET SWT WETDST",
    "-01:00": "WAT",
    "-02:00": "ZP-2",
    "-03:00": "ZP-3",
    "-03:30": "NFT",
    "-11:00": "ZP-11",
    "-12:00": "IDLW",
}
USGS_ZONES = {name: offset for offset, names in _USGS_OFFSETS.items() for name in names.split()}
CANADIAN_FLAGS: dict[str, Qualifier | None] = {
    "A": Qualifier(QualityCode.OTHER, "partial day"),
    "B": Qualifier(QualityCode.ICE_ESTIMATED, "ice conditions"),
    "D": Qualifier(QualityCode.OTHER, "dry"),
    "E": ESTIMATED,
    "R": Qualifier(QualityCode.REVISED, "revised"),
    "S": Qualifier(QualityCode.OTHER, "sampled this day"),
    "Provisional/Provisoire": Qualifier(QualityCode.PROVISIONAL, "provisional"),
    "Final/Finales": Qualifier(QualityCode.GOOD, "final"),
}
BUREAU_FLAGS: dict[str, Qualifier | None] = {
    "10": Qualifier(QualityCode.GOOD, "best available"),
    "90": Qualifier(QualityCode.SUSPECT, "compromised"),
    "110": ESTIMATED,
    "140": Qualifier(QualityCode.OTHER, "of unknown quality"),
    "210": Qualifier(QualityCode.REJECTED, "not of release quality"),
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
    "608": ("Ammonia", "mg/L as N"),
    "618": ("Nitrate", "mg/L as N"),
    "631": ("Nitrate plus nitrite", "mg/L as N"),
    "665": ("Total phosphorus", "mg/L as P"),
    "940": ("Chloride", "mg/L"),
    "99133": ("Nitrate plus nitrite, by sensor", "mg/L as N"),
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
USGS_STATISTICS = {
    "": "",
    "1": "maximum",
    "2": "minimum",
    "3": "",
    "6": "sum",
    "8": "median",
    "11": "",
}
_FLOW, _LEVEL = ("Discharge", "m³/s"), ("Water level", "m")
CANADIAN_PARAMETERS = {
    **dict.fromkeys(("1", "6", "47", "flow", "discharge/débit", "discharge", "flow/débit"), _FLOW),
    **dict.fromkeys(("2", "3", "46", "level", "water level/niveau", "water level"), _LEVEL),
    "5": ("Water temperature", "°C"),
    "8": ("Discharge, by sensor", "m³/s"),
    "16": ("Secondary water level", "m"),
    "18": ("Accumulated precipitation", "mm"),
    "41": ("Secondary water temperature", "°C"),
    "52": ("Tertiary water level", "m"),
}
_AGENCY_MEASURE = re.compile(
    r".*/measures/(?P<station>.+?)-(?P<name>[a-z]+)-(?P<statistic>[a-z]+)-(?:\d+|subdaily)"
    r"-(?P<unit>[^-]+)(?:-\w+)?",
    re.I,
)
_MEASURE_NAMES = {"do": "Dissolved oxygen", "temp": "Water temperature", "gw": "Groundwater"}
_UNIT_WORDS = re.compile(r"\b(per|feet|meters|inches|degrees|percent|units|volts|millimeters)\b")


def plain_code(code: str) -> str:
    """Return a code in small letters and without leading zeros, which spreadsheets drop."""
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
    if not (
        code := re.fullmatch(
            r"(?:(\d+)_|p|X_(?:.+_)??)(\d{5})(?:_(\d{5}))?", column.replace(" ", "_"), re.I
        )
    ):
        return None
    series = rf"{code[1]}\s+" if code[1] else "P?"
    line = re.search(rf"^#\s+{series}{code[2]}\s[-\d\s]*(.+)", heading, re.M)
    description = " ".join(line[1].replace("\t", ", ").split()) if line else column
    parts = re.sub(r" \(\w+\)$", "", description).split(", ")
    at = next((i for i, part in enumerate(parts) if i and _UNIT_WORDS.search(part)), len(parts))
    name = ", ".join(parts[:at])
    unit = "".join(parts[at : at + 1])
    name, unit = known.get(plain_code(code[2]), (name, known_unit(unit) or unit))
    statistic = USGS_STATISTICS.get(plain_code(code[3] or "3"), f"statistic {code[3]}")
    return ", ".join(filter(None, [name, statistic])), unit
