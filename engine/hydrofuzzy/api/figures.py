"""A project's figures for Python, with edits that are given as keywords."""

import warnings
from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import listed, quoted
from hydrofuzzy.presentation.figure import Figure, seconds
from hydrofuzzy.presentation.figure_edits import FigureEdits
from hydrofuzzy.presentation.writers.figure_image import FigureImage

if TYPE_CHECKING:
    import matplotlib.figure

_TYPES: dict[str, type] = {
    **dict.fromkeys(("width_mm", "height_mm", "dpi", "font_size"), Real),
    **dict.fromkeys(("font", "title", "x_label", "y_label", "legend"), str),
    **dict.fromkeys(("log", "greyscale"), bool),
}


def figure_named(figures: Mapping[str, Figure], name: str, keys: Mapping[str, Any]) -> Figure:
    """Return the figure of this name with further edits. None gives a setting its default."""
    if name not in figures:
        raise Refusal(f"The study has no figure “{name}”. It has {quoted(figures)}.")
    figure = figures[name]
    changes = {key: _value(figure, key, value) for key, value in keys.items()}
    figure = replace(figure, edits=replace(figure.edits_in_force, **changes))
    figure.check_edits()
    return figure


def _value(figure: Figure, key: str, value: Any) -> Any:
    known = [field.name for field in fields(FigureEdits) if field.name != "units"]
    if key not in known:
        raise Refusal(f"A figure has no setting “{key}”. It has {listed(known, len(known))}.")
    if value is None:
        return getattr(FigureEdits(), key)
    if key in _TYPES:
        if not isinstance(value, _TYPES[key]):
            raise Refusal(f"The setting “{key}” of a figure cannot be {value!r}.")
        return value
    is_time = figure.x_is_time and key == "x_limits"
    try:
        low, high = (None if end is None else _limit(end, is_time) for end in value)
    except (TypeError, ValueError) as error:
        raise Refusal(f"“{key}” must be a pair of {'dates' if is_time else 'numbers'}.") from error
    return low, high


def _limit(value: Any, is_time: bool) -> float:
    if is_time:
        return float(seconds(pd.Timestamp(str(value)).tz_localize(None).to_datetime64()))
    return float(value)


def drawn(figure: Figure) -> "matplotlib.figure.Figure":
    """Return the figure in matplotlib."""
    # matplotlib takes most of a second to import, which `import hydrofuzzy` need not pay.
    from hydrofuzzy.presentation.writers.images import drawing

    _warn(figure)
    return drawing(figure)


def save(figure: Figure, path: Path) -> None:
    FigureImage(figure).save(path)
    _warn(figure)


def _warn(figure: Figure) -> None:
    if caution := FigureImage(figure).caution:
        warnings.warn(caution, stacklevel=4)
