"""Dimensional analysis of written units, for the quantities that only ordinary tables hold."""

import math
import re
import unicodedata
from typing import NamedTuple

from hydrofuzzy.series.unit_table import find_unit


class Measure(NamedTuple):
    """A unit's size in SI units, and its powers of length, mass and time."""

    size: float
    powers: tuple[int, ...]


_FOOT, _POUND, _GRAVITY = 0.3048, 0.45359237, 9.80665
_SIZES: dict[tuple[int, ...], dict[str, float]] = {
    (0, 0, 0): {"-": 1, "1": 1, "%": 1e-2, "‰": 1e-3},
    (1, 0, 0): {"μm": 1e-6, "um": 1e-6, "mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1, "hm": 100}
    | {"km": 1e3, "in": _FOOT / 12, "ft": _FOOT, "yd": 3 * _FOOT, "mi": 5280 * _FOOT},
    (2, 0, 0): {"ha": 1e4, "ac": 43560 * _FOOT**2, "acre": 43560 * _FOOT**2},
    (3, 0, 0): {"l": 1e-3, "L": 1e-3, "ML": 1e3},
    (0, 1, 0): {"μg": 1e-9, "mg": 1e-6, "g": 1e-3, "kg": 1, "t": 1e3, "lb": _POUND},
    (0, 0, 1): {"s": 1, "min": 60, "h": 3600, "hr": 3600, "d": 86400, "day": 86400},
    (1, 1, -2): {"N": 1, "kN": 1e3},
    (-1, 1, -2): {"Pa": 1, "hPa": 100, "kPa": 1e3, "MPa": 1e6, "bar": 1e5}
    | {"psi": 144 * _POUND * _GRAVITY / _FOOT**2, "psf": _POUND * _GRAVITY / _FOOT**2},
}
_SYMBOLS = {
    symbol: Measure(size, powers)
    for powers, sizes in _SIZES.items()
    for symbol, size in sizes.items()
}
_UNIT_AT_END = re.compile(r"(.+?)\s*(?:[(\[]([^()\[\]]+)[)\]]|,\s*([^,]+))|(.+)[\s_]([^\s_]+)")
_FACTOR = re.compile(r"([^\W\d]+|[-1%‰])\^?(-?[1-4])?")


def measure(unit: str) -> Measure | None:
    """The measure of a product or quotient of known symbols, such as ft/s, km² or kg m-3."""
    size = 1.0
    powers: tuple[int, ...] = (0, 0, 0)
    plain = unicodedata.normalize("NFKC", unit).replace("−", "-")
    for place, part in enumerate(plain.split("/")):
        for factor in re.split(r"[\s·*]+", part.strip()):
            match = _FACTOR.fullmatch(factor)
            if not match or match[1] not in _SYMBOLS:
                return None
            symbol, power = _SYMBOLS[match[1]], int(match[2] or 1) * (-1 if place else 1)
            size *= symbol.size**power
            powers = tuple(a + power * b for a, b in zip(powers, symbol.powers, strict=True))
    return Measure(size, powers)


def conversion_factor(source: str, target: str) -> float | None:
    """What a value in one unit is multiplied by to give the other, if their dimensions agree."""
    old, new = measure(source), measure(target)
    if old is None or new is None or old.powers != new.powers:
        return None
    return 1.0 if math.isclose(old.size, new.size) else old.size / new.size


def split_heading(heading: str) -> tuple[str, str]:
    """Return a heading's name and its unit, as in 'Area (km²)', 'Depth, m' or 'area_ha'.

    A last word that could be a time or a ratio, as in 'flow_min' or 'x_1', is part of the name.
    """
    if match := _UNIT_AT_END.fullmatch(heading.strip()):
        name, unit = match[1] or match[4], (match[2] or match[3] or match[5]).strip()
        known = measure(unit)
        if (not match[5] or any(known.powers[:2])) if known else find_unit(unit):
            return name, unit
    return heading, ""
