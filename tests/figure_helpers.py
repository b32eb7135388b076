"""Measuring the text that a matplotlib figure really draws."""

from itertools import combinations
from unittest.mock import patch

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D


def drawn_texts(canvas):
    texts, draw = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            texts.append(text)
        draw(text, renderer)

    with patch.object(Text, "draw", record):
        FigureCanvasAgg(canvas).draw()
    return list(dict.fromkeys(texts))


def outline(text):
    """The corners of a text, which if it is slanted are not those of its upright box."""
    angle = text.get_rotation() if text.get_rotation() % 90 else 0
    if angle:
        text.set_rotation(0)
    corners = text.get_window_extent().padded(-0.5).corners()[[0, 1, 3, 2, 0]]
    if angle:
        text.set_rotation(angle)
    anchor = text.get_transform().transform(text.get_unitless_position())
    return Path(Affine2D().rotate_deg_around(*anchor, angle).transform(corners))


def layout_faults(canvas):
    """Each text that is cut, that overlaps another, or that is a legend's and lies on the axes."""
    outlines = [(text.get_text(), outline(text)) for text in drawn_texts(canvas)]
    inside = canvas.bbox.contains
    faults = [
        ("cut", text) for text, path in outlines if not all(inside(*v) for v in path.vertices)
    ]
    for (first, a), (second, b) in combinations(outlines, 2):
        if a.intersects_path(b):
            faults.append((first, second))
    for legend in canvas.legends:
        if any(legend.get_window_extent().overlaps(axes.bbox) for axes in canvas.axes):
            faults.append(("legend", "axes"))
    return faults
