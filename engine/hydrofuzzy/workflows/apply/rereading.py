"""Reading newer exports with the choices that were made for a project's earlier files."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.matching import file_family
from hydrofuzzy.ingest.joining.plan import Purpose
from hydrofuzzy.ingest.readers.memory import ChoiceMemory
from hydrofuzzy.ingest.readers.notes import ChoicesRecalled
from hydrofuzzy.ingest.readers.options import (
    Ambiguous,
    DateOrder,
    ReadOptions,
    UnknownColumns,
    all_markers,
)
from hydrofuzzy.ingest.readers.table import ImportedFile, Source, read_table
from hydrofuzzy.project.importing import plan_import
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.overlay import is_same_station
from hydrofuzzy.series.step import Step

_AMBIGUOUS_OPTIONS = ("date_order", "decimal", "sheet", "end_of_day", "encoding")
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


def read_like(
    project: Project,
    path: Path,
    progress: Progress,
    missing: Sequence[float] = (),
    chosen: Mapping[str, Any] | None = None,
) -> ImportedFile:
    """Read a newer export with the choices made for the file that it follows.

    Any other file has the `missing` markers, and what it leaves open is settled as it was for the
    project's own files. Options that are `chosen` for this file override all those.
    """
    chosen = chosen or {}
    if imported := _read_as_before(project, project.sources, path, progress, chosen):
        return imported
    default_options = _with_chosen(ReadOptions(missing=list(missing)), chosen)
    try:
        return read_table(path, default_options, progress)
    except Ambiguous as question:
        for source in _nearest_first(project.sources, path):
            settled = {name: getattr(source.options, name) for name in _AMBIGUOUS_OPTIONS}
            settled["date_order"] = source.options.date_order or source.date_order
            settled["decimal"] = source.options.decimal or source.decimal
            with contextlib.suppress(Refusal):
                imported = read_table(
                    path, _with_chosen(replace(default_options, **settled), chosen), progress
                )
                # A wrong date order shows in the plan, but a wrong decimal mark may not.
                is_guess = question.option == "decimal" and not source.options.decimal
                if not is_guess or _follows(project, source, imported):
                    return _recalled(imported, source)
        if question.option == "date_order" and (
            imported := _read_in_fitting_date_order(project, path, default_options, progress)
        ):
            return imported
        raise


def read_added(
    project: Project, path: Path, memory: ChoiceMemory, progress: Progress
) -> ImportedFile:
    """Read a file that is added to a project.

    It may be from any source, so it takes a stored file's choices only if it is named like that
    file or has its columns.
    """
    alike = [s for s in project.sources if file_family(s.name) == file_family(path.name)]
    if imported := _read_as_before(project, alike, path, progress, {}):
        return imported
    try:
        return memory.read(path, progress)
    except Ambiguous:
        with contextlib.suppress(Refusal):
            imported = read_like(project, path, progress)
            if any(_follows(project, source, imported) for source in project.sources):
                return imported
        raise


def _with_chosen(options: ReadOptions, chosen: Mapping[str, Any]) -> ReadOptions:
    """Return the options with the chosen ones. Markers and columns add to the earlier ones."""
    new = replace(options, **chosen)
    return replace(
        new,
        missing=_merged(options.missing, new.missing, excluding=chosen.get("not_missing", [])),
        not_missing=_merged(
            options.not_missing, new.not_missing, excluding=chosen.get("missing", [])
        ),
        columns=options.columns | new.columns,
        statistics=options.statistics | new.statistics,
        quantities=options.quantities | new.quantities,
        units=options.units | new.units,
        missing_in=all_markers(options.missing_in, new.missing_in),
        qualifiers=options.qualifiers | new.qualifiers,
        half_limit=all_markers(options.half_limit, new.half_limit),
        at_limit=all_markers(options.at_limit, new.at_limit),
    )


def _merged(old: Sequence[float], new: Sequence[float], excluding: Sequence[float]) -> list[float]:
    return [number for number in dict.fromkeys([*old, *new]) if number not in excluding]


def _nearest_first(sources: Sequence[Source], path: Path) -> list[Source]:
    """Return the sources with those named like the file first, and among equals the newest."""
    family = file_family(path.name)
    return sorted(sources, key=lambda source: file_family(source.name) == family)[::-1]


def _recalled(imported: ImportedFile, source: Source) -> ImportedFile:
    notes = (ChoicesRecalled(source.name), *imported.source.notes)
    return replace(imported, source=replace(imported.source, notes=notes))


def _read_in_fitting_date_order(
    project: Project, path: Path, options: ReadOptions, progress: Progress
) -> ImportedFile | None:
    """Read a file in the one date order that gives its records' step, if there is one.

    Read the wrong way round, days become months, which do not continue a daily record.
    """
    fitting = []
    for order in _ORDERS:
        with contextlib.suppress(Refusal):
            imported = read_table(path, replace(options, date_order=order), progress)
            plan = plan_import(project, [imported], Purpose.EXTEND)
            steps = [
                Step.of(column_plan.column.times) == project.imported(column_plan.match.series).step
                for column_plan in plan.columns
                if column_plan.match.series and len(column_plan.column.times) > 1
            ]
            if steps and all(steps):
                fitting.append(imported)
    return fitting[0] if len(fitting) == 1 else None


def _read_as_before(
    project: Project,
    sources: Sequence[Source],
    path: Path,
    progress: Progress,
    chosen: Mapping[str, Any],
) -> ImportedFile | None:
    """Read a file with the choices of the source whose series it has.

    The result is None if no choice was made for any source, or if it has the series of none.
    """
    if all(source.options == ReadOptions() for source in sources):
        return None
    for source in _nearest_first(sources, path):
        candidates = [source.options]
        # A longer heading or a column fewer does not change what the cells mean.
        elsewhere = replace(source.options, sheet=None, header_row=None, columns={})
        if elsewhere != source.options:
            candidates.append(elsewhere)
        for options in candidates:
            with contextlib.suppress(Refusal):
                imported = _read_present_columns(path, options, chosen, progress)
                if _follows(project, source, imported):
                    return imported if options == ReadOptions() else _recalled(imported, source)
    return None


def _read_present_columns(
    path: Path, options: ReadOptions, chosen: Mapping[str, Any], progress: Progress
) -> ImportedFile:
    """Read a file with earlier options, except those about columns that it no longer has."""
    try:
        return read_table(path, _with_chosen(options, chosen), progress)
    except UnknownColumns as unknown:
        return read_table(path, _with_chosen(options.for_columns(unknown.names), chosen), progress)


def _follows(project: Project, source: Source, imported: ImportedFile) -> bool:
    parts = [c for record in project.all_records for c in record.columns if c.source == source.name]
    return any(
        old.name == new.name and (not (old.station and new.station) or is_same_station(old, new))
        for old in parts
        for new in imported.series
    )
