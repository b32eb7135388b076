"""Making a canvas's text fit, by measuring it: wrapping, slanting, thinning and shrinking."""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from hydrofuzzy.presentation.figure_edits import LegendPlace
from hydrofuzzy.presentation.writers.plotting import SMALL, Panel

_MARGIN_POINTS = 4
_MIN_POINTS = 4.0
"""Text is never shrunk below this size."""
_MAX_ROUNDS = 5
_MAX_NAME_INCHES = 1.3
"""A slanted name that is longer than this at the default font size is wrapped."""
_LEGEND_PLACES = {"below": "lower center", "above": "upper center", "right": "center right"}


class TextFitter:
    """The layout of one canvas. Lengths are in its pixels, and all its text is plain text."""

    def __init__(
        self, canvas: matplotlib.figure.Figure, families: Sequence[str], font_size: float
    ) -> None:
        self.canvas = canvas
        self._families, self._size = list(families), font_size
        self._agg = FigureCanvasAgg(canvas)
        self._point = canvas.dpi / 72
        self._heading: Text | None = None
        self._legend_place = "none"
        self._tick_texts: dict[Axis, tuple[Any, list[str]]] = {}
        self._widths: dict[tuple[str, int], float] = {}

    @property
    def _room(self) -> float:
        return self.canvas.bbox.width - 2 * _MARGIN_POINTS * self._point

    def _styled(self, text: Text) -> Text:
        # Without this, a name with two $ would become a formula.
        text.set(parse_math=False, usetex=False, fontfamily=self._families)
        return text

    def _width(self, words: str, like: Text) -> float:
        font = like.get_fontproperties()
        if (key := (words, hash(font))) not in self._widths:
            renderer = self._agg.get_renderer()  # type: ignore[no-untyped-call]
            self._widths[key] = float(renderer.get_text_width_height_descent(words, font, False)[0])
        return self._widths[key]

    def _wrapped(self, words: str, like: Text, room: float) -> str:
        """Return the words in lines that fit. One that is too long for a line is broken."""
        parts = list(filter(None, words.replace("R² ", "R²\u00a0").split(" ")))
        if parts and self._width(line := " ".join(parts), like) <= room:
            return line
        lines: list[str] = []
        for word in parts:
            if lines and self._width(f"{lines[-1]} {word}", like) <= room:
                lines[-1] += f" {word}"
                continue
            rest = word
            while (width := self._width(rest, like)) > room and len(rest) > 1:
                count = max(int(0.9 * len(rest) * room / width), 1)
                lines.append(rest[:count])
                rest = rest[count:]
            lines.append(rest)
        return "\n".join(lines)

    def _wrap(self, text: Text, room: float, *paragraphs: str) -> bool:
        """Give a text its wrapped paragraphs, and return whether it changed."""
        before = text.get_text()
        self._styled(text)
        text.set_text("\n".join(self._wrapped(words, text, room) for words in paragraphs if words))
        return text.get_text() != before

    def add_heading(self, words: str, **style: Any) -> float:
        """Add text above everything else, and return its height."""
        pad = _MARGIN_POINTS * self._point
        x = pad / self.canvas.bbox.width
        self._heading = self.canvas.text(x, 1, "", ha="left", va="top", **style)
        self._wrap(self._heading, self._room, words)
        return self._heading.get_window_extent().height + pad

    def add_legend(self, panels: Sequence[Panel], place: LegendPlace) -> float:
        """Add one legend for all the panels, and return any height that it takes from them."""
        entries = {label: artist for panel in panels for label, artist in panel.entries.items()}
        if not entries or place == "none":
            return 0
        self._legend_place = place
        size = SMALL * self._size
        like, em = self._styled(Text(fontsize=size)), size * self._point
        share = {"right": 0.36, "inside": 0.6 / len(panels)}.get(place, 1)
        labels = [self._wrapped(label, like, share * self._room - 3.6 * em) for label in entries]
        widths = [max(self._width(s, like) for s in label.split("\n")) for label in labels]

        def fits(columns: int) -> bool:
            parts = np.array_split(widths, columns)
            return bool(sum(part.max() + 4.1 * em for part in parts) <= self._room)

        counts = range(1, len(labels) + 1) if share == 1 else [1]
        rows = math.ceil(len(labels) / max(filter(fits, counts), default=1))
        columns = math.ceil(len(labels) / rows)
        style: dict[str, Any] = {"ncols": columns if fits(columns) else 1, "borderaxespad": 0.2}
        style |= {"prop": like.get_fontproperties(), "handlelength": 2.4, "handletextpad": 0.5}
        style |= {"columnspacing": 1.1, "labelspacing": 0.35, "borderpad": 0.3}
        blank = [" "] * len(labels)
        if place == "inside":
            style |= {"loc": "best", "edgecolor": "0.8", "framealpha": 0.9}
            legend = panels[0].axes.legend(entries.values(), blank, **style)
            legend.set_in_layout(False)
        else:
            style |= {"loc": _LEGEND_PLACES[place], "frameon": False}
            legend = self.canvas.legend(entries.values(), blank, **style)
        # A label that is given at first would be dropped if it began with an underscore.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            self._styled(text).set_text(label)
        height = legend.get_window_extent().height
        return height if share == 1 else max(1.1 * height - self.canvas.bbox.height, 0)

    def arrange(self, panels: Sequence[Panel]) -> None:
        """Lay the panels out until their text fits, and fix them there for every format."""
        canvas, top = self.canvas, 1.0
        if self._heading:
            pad = _MARGIN_POINTS * self._point / canvas.bbox.height
            self._heading.set_y(1 - pad)
            top -= pad + self._heading.get_window_extent().height / canvas.bbox.height
        bottom, right = 0.0, 1.0
        for legend in canvas.legends:
            legend.set_bbox_to_anchor((0, 0, 1, top), canvas.transFigure)
            legend.set_in_layout(False)
            box = legend.get_window_extent().transformed(canvas.transFigure.inverted())
            bottom = box.y1 if self._legend_place == "below" else bottom
            top = box.y0 if self._legend_place == "above" else top
            right = box.x0 if self._legend_place == "right" else right
        for axes in canvas.axes:
            axes.tick_params(labelfontfamily=self._families)
            for text in (*axes.texts, axes.xaxis.get_offset_text()):
                self._styled(text)
        free = 0, bottom, max(right, 0.1), max(top - bottom, 0.1)
        engine = ConstrainedLayoutEngine(rect=free, w_pad=0.05, h_pad=0.05)
        for panel in panels:
            self._fit_labels(panel, slack=1.15)
            self._fit_names(panel)
        for _ in range(_MAX_ROUNDS):
            with warnings.catch_warnings():
                # A layout that has collapsed is found by `is_crowded`.
                warnings.filterwarnings("ignore", "constrained_layout not applied")
                engine.execute(canvas)
            changes = [self._fit_labels(panel) | self._fit_names(panel) for panel in panels]
            if not any(changes):
                break
        canvas.set_layout_engine("none")
        for panel in panels:
            self._finish(panel, is_alone=len(panels) == 1)

    def _fit_labels(self, panel: Panel, slack: float = 1.0) -> bool:
        """Wrap the title and the axis labels to the axes, and return whether the layout changes."""
        axes = panel.axes
        texts = [axes.xaxis.label, axes.yaxis.label, axes.title]
        width, height = axes.bbox.width * slack, axes.bbox.height * slack
        if panel.figure.diagonal:
            width = height = min(width, height)
        lines = [text.get_text().count("\n") for text in texts]
        if panel.figure.x_is_time and axes.xaxis.get_offset_text().get_text():
            axes.xaxis.labelpad = 4 + self._size
        self._wrap(texts[0], width, panel.x_label, panel.note)
        self._wrap(texts[1], height, panel.y_label)
        axes.title.set(x=0, ha="left", fontsize=SMALL * self._size, fontweight="bold")
        self._wrap(texts[2], axes.bbox.width * slack, panel.title)
        has_changed = lines != [text.get_text().count("\n") for text in texts]
        if panel.colour_bar and panel.figure.surface:
            bar_label = panel.colour_bar.yaxis.label
            has_changed |= self._wrap(bar_label, height, bar_label.get_text().replace("\n", " "))
        return has_changed

    def _fit_names(self, panel: Panel) -> bool:
        """Fit the names of categories and rows, and return whether any changed."""
        axes, has_changed = panel.axes, False
        for axis, names in (
            (axes.xaxis, panel.figure.categories),
            (axes.yaxis, panel.figure.row_names),
        ):
            if not names:
                continue
            before = [(text.get_text(), text.get_rotation()) for text in axis.get_ticklabels()]
            ticks, whole = self._tick_texts.setdefault(
                axis, (axis.get_ticklocs(), [text for text, _ in before])
            )
            like = self._styled(Text(fontsize=SMALL * self._size))
            low, high = axis.get_view_interval()
            if axis is axes.xaxis:
                texts, style = self._categories(whole, like, axes.bbox.width / (high - low))
            else:
                texts, style = [self._wrapped(n, like, 0.42 * self._room) for n in whole], {}
            axis.set_ticks(ticks, texts, parse_math=False, **style)
            has_changed |= before != [(text, style.get("rotation", 0)) for text in texts]
        return has_changed

    def _categories(
        self, names: list[str], like: Text, spacing: float
    ) -> tuple[list[str], dict[str, Any]]:
        """Return the names as they fit below an axis, level if they can be, and their style."""
        em = SMALL * self._size * self._point
        widest = max(
            (self._width(word, like) for name in names for word in name.split()), default=0
        )
        if widest <= spacing - 0.4 * em:
            level = [self._wrapped(name, like, spacing - 0.4 * em) for name in names]
            if max(text.count("\n") for text in level) < 4:
                return level, {
                    "rotation": 0,
                    "ha": "center",
                    "va": "top",
                    "rotation_mode": "default",
                }
        longest = max(_MAX_NAME_INCHES * self.canvas.dpi * self._size / 8, 4 * em)
        texts = [self._wrapped(name, like, longest) for name in names]
        lines = 1 + max(text.count("\n") for text in texts)
        if spacing * math.sin(math.pi / 4) >= 1.3 * em * lines:
            return texts, {"rotation": 45, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        size = max(min(spacing / lines / 1.3, em) / self._point, _MIN_POINTS)
        if size == _MIN_POINTS:
            texts, size = names, max(min(spacing / 1.3, em) / self._point, _MIN_POINTS)
        style = {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        return texts, style | {"fontsize": size}

    def _finish(self, panel: Panel, is_alone: bool) -> None:
        """Give the axes their shape, which only shrinks them, and part any text that meets."""
        axes = panel.axes
        if panel.figure.to_scale:
            axes.set_aspect("equal")
        elif panel.figure.diagonal and is_alone:
            axes.set_box_aspect(1)
        axes.apply_aspect()
        for axis in (axes.xaxis, axes.yaxis):
            self._thin_ticks(axis)
        if panel.colour_bar:
            self._thin_ticks(panel.colour_bar.yaxis)
        if any(layer.kind == "texts" for layer in panel.figure.layers):
            self._fit_boxes(panel)
        while (
            _any_meet(list(axes.texts), self._point)
            and float(axes.texts[0].get_fontsize()) > _MIN_POINTS
        ):
            for text in axes.texts:
                text.set_fontsize(float(text.get_fontsize()) - 0.25)

    def _fit_boxes(self, panel: Panel) -> None:
        """Wrap the boxes of a diagram to its columns."""
        low, high = panel.axes.get_xlim()
        room = 0.85 * panel.axes.bbox.width / (high - low)
        for text in panel.axes.texts:
            longest = max((self._width(word, text) for word in text.get_text().split()), default=0)
            self._wrap(text, max(room, longest), text.get_text())

    def _thin_ticks(self, axis: Axis) -> None:
        """Keep every second, third or further tick, until their labels stand apart."""
        ticks, labels = _shown_ticks(axis)
        if not labels or labels[0].get_rotation() == 45:
            return
        is_level = axis.axis_name == "x" and not labels[0].get_rotation()  # type: ignore[attr-defined]
        pad = self._point * (1.0 if is_level else 0.0)
        boxes = [label.get_window_extent().padded(pad) for label in labels]
        for step in range(1, len(boxes) + 1):
            if not any(first.overlaps(second) for first, second in pairwise(boxes[::step])):
                break
        if step > 1 and axis in self._tick_texts:
            texts = [label.get_text() for label in labels]
            axis.set_ticks(ticks[::step], texts[::step], parse_math=False)
        elif step > 1:
            axis.set_ticks(ticks[::step])


def _shown_ticks(axis: Axis) -> tuple[list[float], list[Text]]:
    """Return the ticks that are within the axis's ends, and their labels."""
    low, high = sorted(axis.get_view_interval())
    margin = 1e-10 * (high - low) * (axis.get_scale() != "log")
    pairs = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    shown = [pair for pair in pairs if low - margin <= pair[0] <= high + margin]
    if not axis.axes.axison:
        return [], []
    return [tick for tick, _ in shown], [label for _, label in shown]


def _box(text: Text, point: float) -> Bbox:
    return text.get_window_extent().padded(2.5 * point if text.get_bbox_patch() else -0.1 * point)


def _any_meet(texts: Sequence[Text], point: float) -> bool:
    """Return whether any texts overlap. Slanted ones are parallel, and were given their room."""
    boxes = [(_box(text, point), text.get_rotation() == 45) for text in texts]
    return any(a.overlaps(b) and not (s and t) for (a, s), (b, t) in combinations(boxes, 2))


def _texts(canvas: matplotlib.figure.Figure) -> Iterator[Text]:
    legends: list[Legend | None] = [*canvas.legends]
    yield from canvas.texts
    for axes in canvas.axes:
        legends.append(axes.get_legend())
        yield from (axes.title, *axes.texts)
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            yield from (axis.label, axis.get_offset_text(), *_shown_ticks(axis)[1])
    for legend in filter(None, legends):
        yield from legend.get_texts()


def is_crowded(canvas: matplotlib.figure.Figure) -> bool:
    """Return whether any text of a canvas that has been drawn overlaps other text or is cut."""
    texts = [text for text in _texts(canvas) if text.get_visible() and text.get_text().strip()]
    point = canvas.dpi / 72
    whole = Bbox.union([canvas.bbox, *(_box(text, point) for text in texts)])
    return bool(np.subtract(whole.size, canvas.bbox.size).max() > 1) or _any_meet(texts, point)
