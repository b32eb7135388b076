"""Figures as PNG, SVG or PDF, at print size."""

import io
import math
import textwrap
from dataclasses import replace
from typing import Any

import matplotlib.dates
import matplotlib.figure
import matplotlib.ticker
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.text import Text
from PIL import Image

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.presentation.blocks import FigureGroup
from hydrofuzzy.presentation.values import DASHES, SURFACE_COLOURS, Figure, Layer, Style, Surface
from hydrofuzzy.presentation.writers.delimited import printable
from hydrofuzzy.presentation.writers.fonts import figure_families

FORMATS = ("png", "svg", "pdf")
PAGE_INCHES = 6.7
_PAGE_DPI = 220
# A day carries its month, or it would be read as a day of the month at the axis's end.
_DATES = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%Y", "%Y-%m-%d", "%Y-%m-%d %H:%M"],
}


def image(
    figure: Figure, format: str, log: bool = False, x_range: tuple[float, float] | None = None
) -> bytes:
    """Return a figure as a PNG, SVG or PDF file. `x_range` zooms in on part of a time axis."""
    log = log and figure.may_be_log
    size = (4.6, 4.6) if figure.to_scale else (3.9, 3.9) if figure.diagonal else (PAGE_INCHES, 3.5)
    canvas = matplotlib.figure.Figure(size, layout="constrained")
    axes = canvas.subplots()
    _plot(axes, figure, size[0], log, x_range)
    _title(axes, figure.caption, size[0], 9)
    _legend(canvas, 3 if figure.diagonal or figure.to_scale else 4)
    _set_fonts(canvas, figure.lettering)
    content = io.BytesIO()
    canvas.savefig(content, format=format, dpi=300)
    return content.getvalue()


def figure_group(block: FigureGroup, synthetic: bool) -> tuple[bytes, float]:
    """A PNG as wide as a report's page, and its height in inches. A lone figure has no title."""
    first = block.figures[0]
    count = len(block.figures)
    across = 1 if first.x_is_time else 2 if count == 4 else min(count, 3)
    panels: list[tuple[Figure, tuple[float, float] | None]] = [(f, None) for f in block.figures]
    shares = [1 / across] * across
    panels += [(replace(first, title=title), ends) for title, ends in block.close_ups]
    # One close-up stands beside the whole, and several stand in a row below it.
    spanned = 1
    if len(block.close_ups) == 1:
        shares = [0.64, 0.36]
    elif block.close_ups:
        spanned = len(block.close_ups)
        shares = [1 / spanned] * spanned
    down = math.ceil((len(panels) + spanned - 1) / len(shares))
    row_height = (
        2.9 if first.is_diagram or (first.diagonal and across < 3) else 2.0 if down == 1 else 1.85
    )
    row_height += 0.5 * first.to_scale
    # Long names are slanted below the axis.
    row_height += 0.04 * max(max(map(len, first.categories), default=0) - 16, 0)
    height = min(max(row_height, 0.6 + 0.17 * len(first.row_names)) * down + 0.35, 8.0)
    canvas = matplotlib.figure.Figure((PAGE_INCHES, height), dpi=_PAGE_DPI, layout="constrained")
    grid = canvas.add_gridspec(down, len(shares), width_ratios=shares)
    for index, (figure, x_range) in enumerate(panels):
        if index == 0:
            axes = canvas.add_subplot(grid[0, :spanned])
            width = PAGE_INCHES * sum(shares[:spanned])
        else:
            place = index + spanned - 1
            axes = canvas.add_subplot(grid[place])
            width = PAGE_INCHES * shares[place % len(shares)]
        is_beside = x_range is not None and (index + spanned - 1) % len(shares) > 0
        _plot(
            axes,
            replace(figure, y_label="") if is_beside else figure,
            width,
            figure.opens_log,
            x_range,
        )
        if len(panels) > 1:
            # A fixed aspect defeats the layout, which then pushes titles off the picture.
            axes.set_aspect("equal" if figure.to_scale else "auto")
            _title(axes, f"({chr(ord('a') + index)}) {figure.title}", width, 7)
    if block.linked:
        limits = [axes.get_xlim() for axes in canvas.axes]
        for axes in canvas.axes:
            axes.set_xlim(min(low for low, _ in limits), max(high for _, high in limits))
    _legend(canvas, 5)
    if synthetic:
        canvas.suptitle("Synthetic data", x=0.99, ha="right", fontsize=6.5, color="#8a5a00")
    _set_fonts(canvas, " ".join(figure.lettering for figure in block.figures))
    return _opaque_png(canvas), height


def _opaque_png(canvas: matplotlib.figure.Figure) -> bytes:
    """Return the canvas as a PNG, drawing it once where `savefig` would draw it twice."""
    picture = FigureCanvasAgg(canvas)
    picture.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(picture.buffer_rgba())  # type: ignore[no-untyped-call]
    content = io.BytesIO()
    opaque = Image.fromarray(pixels).convert("RGB")
    opaque.save(content, "png", compress_level=3, dpi=(_PAGE_DPI, _PAGE_DPI))
    return content.getvalue()


def _set_fonts(canvas: matplotlib.figure.Figure, lettering: str) -> None:
    if families := figure_families(lettering):
        for text in canvas.findobj(Text):
            text.set_fontfamily(["DejaVu Sans", *families])


def _legend(canvas: matplotlib.figure.Figure, across: int) -> None:
    """Add one legend for all the panels."""
    entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in canvas.axes)
    handles = {label: handle for pairs in entries for handle, label in pairs}
    if handles:
        across = math.ceil(len(handles) / math.ceil(len(handles) / across))
        legend = canvas.legend(
            handles.values(),
            handles,
            loc="outside lower center",
            ncols=across,
            fontsize=7,
            frameon=False,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def _title(axes: Axes, text: str, inches: float, size: float) -> None:
    # parse_math is off wherever users' text appears, or a name with two $ would become a formula.
    lines = textwrap.fill(
        printable(text).replace("R² ", "R²\u00a0"), int((inches - 0.55) * 108 / size)
    )
    axes.set_title(lines, loc="left", fontsize=size, fontweight="bold", parse_math=False)


def _plot(
    axes: Axes, figure: Figure, inches: float, log: bool, x_range: tuple[float, float] | None
) -> None:
    if figure.surface:
        _draw_surface(axes, figure.surface)
    if figure.covers is not None:
        axes.update_datalim(figure.covers)
    for layer in figure.layers:
        _draw(axes, figure, _visible(layer, figure, log, x_range))
    _decorate(axes, figure, log)
    if x_range:
        axes.set_xlim(*_x(figure, np.array(x_range)))
    _label(axes, figure, inches, log)


def _draw_surface(axes: Axes, surface: Surface) -> None:
    picture = axes.imshow(
        surface.values,
        LinearSegmentedColormap.from_list("surface", SURFACE_COLOURS),
        Normalize(*surface.limits),
        aspect="auto",
        interpolation="bilinear",
        origin="lower",
        extent=surface.edges,
    )
    bar = axes.figure.colorbar(picture, ax=axes, extend="both")
    bar.set_label(printable(surface.label), fontsize=8, parse_math=False)
    bar.ax.tick_params(labelsize=7)
    bar.ax.yaxis.set_major_formatter(_number_text)


def _number_text(value: float, position: float) -> str:
    return Style.READING.text(round(value, 12))


def _x(figure: Figure, x: Floats) -> Floats:
    """Return x in matplotlib's units, which for times are days since 1970."""
    return x / 86_400 if figure.x_is_time else x


def _visible(layer: Layer, figure: Figure, log: bool, x_range: tuple[float, float] | None) -> Layer:
    hidden = log & ((layer.y <= 0) | ((layer.x <= 0) & figure.logs_x))
    layer = replace(layer, y=np.where(hidden, np.nan, layer.y))
    if x_range is None:
        return layer
    if layer.kind in ("line", "band"):
        start, stop = np.searchsorted(layer.x, x_range)
        rows = np.arange(max(start - 1, 0), min(stop + 1, len(layer.x)))
    else:
        rows = np.flatnonzero((layer.x >= x_range[0]) & (layer.x <= x_range[1]))
    upper = None if layer.upper is None else layer.upper[rows]
    return replace(layer, x=layer.x[rows], y=layer.y[rows], upper=upper)


def _draw(axes: Axes, figure: Figure, layer: Layer) -> None:
    x = _x(figure, layer.x)
    y = layer.y
    options: dict[str, Any] = {"color": layer.colour, "label": printable(layer.label)}
    if layer.kind == "line":
        dots: dict[str, Any] = {"marker": layer.symbol or ".", "markevery": layer.lone().tolist()}
        options |= dots if len(layer.lone()) else {}
        axes.plot(x, y, linewidth=0.7, linestyle=(0, DASHES[layer.dash]), markersize=3, **options)
    elif layer.kind == "band":
        axes.fill_between(
            x, y, np.asarray(layer.upper), alpha=layer.opacity, linewidth=0, **options
        )
    elif layer.kind == "whiskers":
        axes.vlines(x, y, np.asarray(layer.upper), linewidth=0.7, **options)
    elif layer.kind == "points":
        axes.plot(x, y, "o", markersize=3, markeredgewidth=0, alpha=0.5, **options)
    elif layer.kind == "marks":
        axes.plot(
            x, y, layer.symbol, markersize=(layer.size or 7) / 2, markeredgewidth=0.7, **options
        )
    elif layer.kind == "texts":
        box = {
            "boxstyle": "round,pad=0.35",
            "facecolor": "white",
            "edgecolor": layer.colour,
            "linewidth": 0.7,
        }
        for left, top, text in zip(x, y, layer.texts, strict=True):
            axes.text(
                left,
                top,
                printable(text),
                ha="center",
                va="center",
                fontsize=6,
                bbox=box,
                parse_math=False,
            )
        axes.set(
            xlim=(x.min() - 0.5, x.max() + 0.5), ylim=(y.min() - 0.6, y.max() + 0.6), yticks=[]
        )
        axes.spines[["left", "bottom"]].set_visible(False)
    elif layer.kind == "labels":
        style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7, "parse_math": False}
        for left, top, text in zip(x, y, layer.texts, strict=True):
            axes.text(left, top, printable(text), color=layer.colour, **style)
        axes.update_datalim(np.column_stack([x, y]))
    elif layer.kind == "hatch":
        axes.fill(
            x, y, hatch="//", fc=(1, 1, 1, 0.3), ec=layer.colour, lw=0, label=options["label"]
        )
    elif layer.kind == "tiles":
        axes.bar(x, 0.9, layer.tile_width, y - 0.45, **options)
    else:
        axes.bar(x, y, layer.bar_width, **options)


def _decorate(axes: Axes, figure: Figure, log: bool) -> None:
    if log and any((layer.y > 0).any() for layer in figure.layers):
        axes.set(yscale="log", xscale="log" if figure.logs_x else "linear")
    if figure.from_zero and not log:
        axes.set_ylim(bottom=min(axes.dataLim.ymin, 0), top=1.05 * axes.dataLim.ymax or 1)
    for span in figure.spans:
        start, end = _x(figure, np.array([span.start, span.end]))
        axes.axvspan(start, end, color=span.colour, alpha=0.15, linewidth=0, label=span.label)
    for index, gap in enumerate(figure.gaps):
        start, end = _x(figure, np.array([gap.start, gap.end]))
        label = gap.label if index == 0 else None
        axes.axvspan(start, end, 0, 0.025, color=gap.colour, linewidth=0.5, label=label)
    if figure.level is not None and (figure.level > 0 or not log):
        axes.axhline(
            figure.level, color="#55626f", linewidth=0.6, linestyle="--" if figure.level else "-"
        )
    if figure.to_scale:
        axes.autoscale_view()
        axes.set_aspect("equal")
        axes.set_axis_off()
    if figure.diagonal:
        limits = (*axes.get_xlim(), *axes.get_ylim())
        ends = min(limits), max(limits)
        axes.plot(ends, ends, color="#55626f", linewidth=0.6, label="1:1")
        axes.set(xlim=ends, ylim=ends, aspect="equal")


class _SpacedDates(matplotlib.dates.AutoDateLocator):
    """A date locator that drops a tick on the 31st, whose label would run into the 1st's."""

    def __call__(self) -> list[float]:
        ticks = np.asarray(super().__call__())  # type: ignore[no-untyped-call]
        if len(ticks) > 2:
            gaps = np.diff(ticks)
            ticks = ticks[np.append(gaps > 0.6 * gaps.max(), True)]
        return [float(tick) for tick in ticks]


def _label(axes: Axes, figure: Figure, inches: float, log: bool) -> None:
    hidden = figure.hidden_on_log() if log else ""
    x_label = textwrap.fill(printable(figure.x_label), int(13 * inches))
    axes.set_xlabel(f"{x_label}\n{hidden}".strip(), fontsize=8, parse_math=False)
    axes.set_ylabel(textwrap.fill(printable(figure.y_label), 30), fontsize=8, parse_math=False)
    axes.tick_params(labelsize=7)
    axes.xaxis.get_offset_text().set_fontsize(7)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="both" if figure.diagonal else "y", color="#e3e7eb", linewidth=0.5)
    axes.set_axisbelow(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_number_text)
        if axis.get_scale() == "log":
            axis.set_minor_formatter("")
            low, high = axis.get_view_interval()
            if high < 150 * low:
                axis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    if figure.x_is_time:
        locator = _SpacedDates(minticks=3 if inches > 3 else 2, maxticks=int(1.7 * inches) + 2)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator, **_DATES))  # type: ignore[no-untyped-call]
    elif figure.categories:
        whole = list(map(printable, figure.categories))
        room = min(int(13 * inches / len(whole)), 14) or 1
        names = [
            textwrap.fill(name, room, break_long_words=False, break_on_hyphens=False)
            for name in whole
        ]
        crowded = (
            len(names) * max(len(word) for name in names for word in name.split()) > 14 * inches
        )
        slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
        axes.set_xticks(range(len(names)), whole if crowded else names, parse_math=False, **slant)
    elif figure.x_is_year:
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:.0f}")
        axes.locator_params("x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10], nbins=2 * inches)
    elif not log:
        axes.locator_params(nbins=5 if inches > 3 else 3)
    if figure.row_names:
        axes.set_yticks(-np.arange(len(figure.row_names)), figure.row_names, parse_math=False)
        axes.grid(False)
