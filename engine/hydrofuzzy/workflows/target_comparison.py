"""The table and the figure that compare a study's targets on a page of its report."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hydrofuzzy.core.wording import sentences
from hydrofuzzy.presentation.blocks import Excerpt, FigureGroup
from hydrofuzzy.presentation.figure import Figure, Layer
from hydrofuzzy.presentation.values import Cell, Style, Table
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.captions import short_labels
from hydrofuzzy.study.kind import ComparedColumns
from hydrofuzzy.workflows.targets import SITE, TARGET

_COLOURS = "#0072b2", "#c5ccd3", "#d55e00", "#009e73"
_MAX_PANELS = 6
_Row = Mapping[str, Cell]
"""The cells of a row, by the codes of their columns."""


def fitted_to_page(table: Table) -> Excerpt:
    """Return a table of targets without the columns that would only repeat something.

    Those are the site, if the targets' names tell it, and any date that all the rows share, which
    goes to the note. The workbook keeps them.
    """
    codes = [column.code for column in table.columns]
    dropped, notes = set(), []
    if SITE in codes:
        site, target = codes.index(SITE), codes.index(TARGET)
        if all(str(row[site]).casefold() in str(row[target]).casefold() for row in table.rows):
            dropped.add(site)
    for index, column in enumerate(table.columns):
        if column.style is Style.TIME and index >= table.key_columns:
            texts = {column.style.text(row[index]) for row in table.rows} - {""}
            if len(texts) == 1:
                dropped.add(index)
                notes.append(f"{column.heading}: {texts.pop()}.")
    shown = table.with_columns([index for index in range(len(codes)) if index not in dropped])
    return Excerpt(table, replace(shown, note=sentences(*notes, table.note)))


def comparison_figure(project: Project) -> FigureGroup:
    """Return bars of the kind's `compared_columns` at each target.

    There is a panel for each row of the kind's table, such as a lead or a criterion, and each unit.
    A panel that would have only one target is left out.
    """
    kind, runs = project.current.kind, project.trained_runs()
    labels = short_labels([run.subject for run in runs])
    tables = {label: kind.station_table(run) for label, run in zip(labels, runs, strict=True)}
    is_synthetic = any(run.synthetic for run in runs)
    figures: list[Figure] = []
    for compared in kind.compared_columns:
        for (title, axis), rows in _panels(tables, compared).items():
            layers = _bars(rows, compared)
            if np.isfinite([layer.y for layer in layers]).any(axis=0).sum() > 1:
                name = f"Targets compared {len(figures) + 1}"
                figure = Figure(name, title or axis, "", axis, layers, categories=tuple(rows))
                figures.append(replace(figure, synthetic=is_synthetic))
    caption = "The targets compared"
    if len(figures) == 1:
        # A lone panel has no title of its own.
        caption += f": {figures[0].title}"
    if len(figures) > _MAX_PANELS:
        caption += f", in the first {_MAX_PANELS} of {len(figures)} groups"
    return FigureGroup(caption, figures[:_MAX_PANELS])


def _panels(
    tables: Mapping[str, Table], compared: ComparedColumns
) -> dict[tuple[str, str], dict[str, _Row]]:
    """Return each target's row, by the title and the axis of the panel that it belongs in."""
    panels: dict[tuple[str, str], dict[str, _Row]] = {}
    for target, table in tables.items():
        codes = [column.code for column in table.columns]
        axis = compared.axis or table.columns[codes.index(next(iter(compared.labels)))].heading
        for row in table.rows:
            title = ", ".join(map(str, row[: table.key_columns]))
            panels.setdefault((title, axis), {})[target] = dict(zip(codes, row, strict=True))
    return panels


def _bars(rows: Mapping[str, _Row], compared: ComparedColumns) -> list[Layer]:
    count = len(compared.labels)
    width = 0.7 / count
    layers = []
    for place, (code, label) in enumerate(compared.labels.items()):
        cells = (row[code] for row in rows.values())
        heights = np.array([c if isinstance(c, int | float) else np.nan for c in cells], float)
        x = np.arange(len(rows), dtype=np.float64) + (place - (count - 1) / 2) * width
        layers.append(Layer("bars", label, x, heights, _COLOURS[place], width=width))
    return layers
