"""The inks of a figure's layers, in colour or in greys that differ by more than their shade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.colors import to_rgb

from hydrofuzzy.presentation.figure import DASHES, Figure, Layer, Shade

_BLACK = "#000000"
_PATTERNS = ((), (5, 2), (1.2, 1.6), (7, 2, 1.5, 2), (11, 3), (4, 1.5, 1.2, 1.5, 1.2, 1.5))
_MAX_GREY_CHROMA = 0.2
_MARKERS = "os^Dv<>p"
_HATCHES = ("", "//////", "....", "\\\\\\\\\\\\", "xxxx", "----", "||||")
_FILLS = ("0.35", "1.0", "0.85", "0.65", "1.0")


@dataclass(frozen=True)
class Ink:
    """How one layer or shade is drawn."""

    colour: str
    dashes: tuple[float, ...] = ()
    symbol: str = ""
    fill: str | None = None
    """Of markers and bars, if they are outlined in `colour`."""
    hatch: str = ""
    width: float = 0.7
    spaced_symbol: str = ""
    """A marker at intervals along a line."""


def grey(colour: str) -> str:
    """Return the grey of the same luma, by the weights of ITU-R BT.601."""
    return f"{np.dot(to_rgb(colour), (0.299, 0.587, 0.114)):.3f}"


class Inks:
    """The inks of figures that share a legend, in which a series looks the same in each."""

    def __init__(self, figures: Sequence[Figure], greyscale: bool) -> None:
        self.greyscale = greyscale
        self._series: dict[str, dict[str, str]] = {}
        """By kind of layer, the colour of each label."""
        for figure in figures:
            for layer in figure.layers:
                if layer.label:
                    self._series.setdefault(_kind(layer), {}).setdefault(layer.label, layer.colour)
            for span in figure.spans:
                self._series.setdefault("spans", {}).setdefault(span.label, span.colour)

    def plain(self, colour: str) -> str:
        return grey(colour) if self.greyscale else colour

    def of_span(self, span: Shade) -> Ink:
        if not self.greyscale:
            return Ink(span.colour)
        place = list(self._series["spans"]).index(span.label)
        return Ink(("0.55", "1.0", "0.0")[place % 3], hatch=("", "//", "", "\\\\")[place % 4])

    def of(self, layer: Layer) -> Ink:
        ink = Ink(self.plain(layer.colour), DASHES[layer.dash], layer.symbol)
        # A pale colour would become a faint grey, which only a layer that was grey is meant to be.
        is_thin = layer.kind in ("line", "points", "marks", "whiskers")
        if self.greyscale and is_thin and np.ptp(to_rgb(layer.colour)) > _MAX_GREY_CHROMA:
            ink = replace(ink, colour="0.15")
        elif self.greyscale and layer.kind in ("points", "band"):
            ink = replace(ink, colour=min(ink.colour, "0.400"))
        series = self._series.get(_kind(layer), {})
        # A layer without a label goes with the series of its colour.
        alike = (label for label, colour in series.items() if colour == layer.colour)
        label = layer.label or next(alike, "")
        if not self.greyscale or not label or len(series) == 1:
            return ink
        place = list(series).index(label)
        if layer.kind == "line":
            return _line(ink, label, series)
        if layer.kind in ("points", "marks"):
            fill = (_BLACK, "1.0", "0.6")[place % 3]
            return Ink(_BLACK, symbol=_MARKERS[place % len(_MARKERS)], fill=fill)
        if layer.kind == "bars":
            fill, hatch = _FILLS[place % len(_FILLS)], _HATCHES[place % len(_HATCHES)]
            return Ink(_BLACK, fill=fill, hatch=hatch)
        if layer.kind == "tiles":
            # Tiles are too small for a hatch, so their greys are spread evenly, in the same order.
            # None is so dark as to hide a black mark.
            rank = sorted(series, key=lambda name: grey(series[name])).index(label)
            return Ink(f"{0.3 + 0.6 * rank / (len(series) - 1):.3f}")
        if layer.kind == "band" and len(set(series.values())) > 1:
            return replace(ink, hatch=_HATCHES[place % len(_HATCHES)][:3])
        return replace(ink, dashes=_PATTERNS[place % len(_PATTERNS)])


def _kind(layer: Layer) -> str:
    """Return the kind of layer among which it must be told apart. A cross always can be."""
    return "crosses" if layer.symbol == "x" else "marks" if layer.kind == "points" else layer.kind


def _line(ink: Ink, label: str, series: dict[str, str]) -> Ink:
    """The first black line, which is what was measured, becomes a broad grey one."""
    measured = next((name for name, colour in series.items() if colour == _BLACK), None)
    if label == measured:
        return Ink("0.58", symbol=ink.symbol, width=1.4)
    others = [name for name in series if name != measured]
    place = others.index(label)
    marker = _MARKERS[place % len(_MARKERS)]
    return Ink(
        _BLACK,
        _PATTERNS[place % len(_PATTERNS)],
        marker if ink.symbol else "",
        fill="1.0" if place % 2 else _BLACK,
        width=0.6,
        spaced_symbol=marker if len(others) > 2 and not ink.symbol else "",
    )
