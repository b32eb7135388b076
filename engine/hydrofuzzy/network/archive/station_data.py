"""One station's data in the archive: its exports, their values, and the user's corrections."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Times
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.joining.plan import JoinPlan
from hydrofuzzy.network.archive.database import Archive, now_stamp, stamp
from hydrofuzzy.project.data_changes import with_records
from hydrofuzzy.project.file.schema import from_plain, to_plain
from hydrofuzzy.project.project import Project
from hydrofuzzy.quality.inputs.corrections import Correction
from hydrofuzzy.series.align import to_unit
from hydrofuzzy.series.flags import Flag, Qualifier
from hydrofuzzy.series.imports import Coarsening
from hydrofuzzy.series.overlay import flagged, select_rows
from hydrofuzzy.series.preparation import Record
from hydrofuzzy.series.series import Series

_KEEP_READING = """
    INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET value = excluded.value, unit = excluded.unit,
        utc_offset = excluded.utc_offset, flags = excluded.flags, record = excluded.record,
        export = excluded.export
"""


class StationData:
    """One station's archived exports, readings and corrections. Its project is never changed."""

    def __init__(self, archive: Archive, station: str, project: Project) -> None:
        self._archive = archive
        self._station = station
        self._project = project
        self._records = {record.name: record for record in project.all_records}

    def holds(self, sha256: str) -> bool:
        """Return whether the station has already taken the export with this checksum."""
        query = (
            "SELECT 1 FROM receipts JOIN exports ON id = export WHERE station = ? AND sha256 = ?"
        )
        return bool(self._archive.rows(query, self._station, sha256))

    def keep(self, name: str, sha256: str, content: bytes, plan: JoinPlan) -> None:
        """Store an export and the values that it adds. Storing it a second time changes nothing."""
        packed = zlib.compress(content)
        with self._archive.writing() as connection:
            if self.holds(sha256):
                return
            connection.execute(
                "INSERT OR IGNORE INTO exports VALUES (NULL, ?, ?, ?, ?)",
                (name, sha256, now_stamp(), packed),
            )
            export = self._archive.value("SELECT id FROM exports WHERE sha256 = ?", sha256)
            connection.execute("INSERT INTO receipts VALUES (?, ?)", (self._station, export))
            for column in plan.columns:
                if column.joins and column.part is not None:
                    record = self._records[column.match.series]
                    self._keep_part(connection, record, column.part, export, is_unfinished=False)
                    if column.unfinished is not None:
                        self._keep_unfinished(connection, record, column.unfinished, export)
                    if column.coarsening is not None:
                        coarsening = json.dumps(to_plain(column.coarsening, str))
                        query = "INSERT OR REPLACE INTO coarsenings VALUES (?, ?, ?)"
                        connection.execute(query, (self._station, record.name, coarsening))

    def _keep_unfinished(
        self, connection: sqlite3.Connection, record: Record, part: Series, export: int
    ) -> None:
        unfinished_rows = "FROM readings WHERE station = ? AND series = ? AND is_unfinished"
        latest = self._archive.value(
            f"SELECT max(time) {unfinished_rows}", self._station, record.name
        )
        if latest is None or stamp(part.times[-1]) >= latest:
            connection.execute(f"DELETE {unfinished_rows}", (self._station, record.name))
            self._keep_part(connection, record, part, export, is_unfinished=True)

    def _keep_part(
        self,
        connection: sqlite3.Connection,
        record: Record,
        part: Series,
        export: int,
        is_unfinished: bool,
    ) -> None:
        flags: list[list[object]] = [[] for _ in part.times]
        for flag in part.flags:
            qualifier = asdict(flag.qualifier)
            for row in np.flatnonzero(np.isin(part.times, flag.times)):
                flags[row].append(qualifier)
        has_content = part.valid | flagged(part, "missing", "below", "above")
        row_key = self._station, record.name, is_unfinished
        version = _version(record)
        for time, value, flag_fields, is_stated in zip(
            part.times, part.values, flags, has_content, strict=True
        ):
            # An empty cell shows that the row exists, and takes no value away.
            query = _KEEP_READING if is_stated else _KEEP_READING + " WHERE 0"
            about = part.unit, part.utc_offset, json.dumps(flag_fields), version, export
            connection.execute(query, (*row_key, stamp(time), float(value), *about))

    def extended(self, leaving_out: Collection[tuple[str, np.datetime64]] = ()) -> Project:
        """Return the project with its archived readings, except some series at some times."""
        rows: dict[tuple[str, int], list[Any]] = defaultdict(list)
        query = (
            "SELECT series, is_unfinished, time, value, unit, utc_offset, flags, record "
            "FROM readings WHERE station = ? ORDER BY series, is_unfinished, time"
        )
        for series, is_unfinished, *row in self._archive.decoded(_reading, query, self._station):
            rows[series, is_unfinished].append(row)
        if not rows:
            return self._project
        query = "SELECT series, content FROM coarsenings WHERE station = ?"
        coarsenings = dict(self._archive.decoded(_coarsening, query, self._station))
        records = []
        for name, record in self._records.items():
            left_out = np.array([t for s, t in leaving_out if s == name], "datetime64[s]")
            parts = [_without(part, left_out) for part in self._parts(record, rows[name, 0])]
            if parts:
                record = replace(record, parts=(*record.parts, *parts))
            for unfinished in self._parts(self._records[name], rows[name, 1]):
                record = replace(record, unfinished=unfinished)
            if name in coarsenings:
                record = replace(record, coarsening=coarsenings[name])
            records.append(record)
        return with_records(self._project, records)

    def _parts(self, record: Record, rows: Sequence[Any]) -> list[Series]:
        """Return the archived rows in the record's unit, without those whose unit is damaged."""
        parts = []
        for part in _parts_by_unit(record, rows):
            try:
                parts.append(to_unit(part, record.parts[0].unit))
            except Refusal:
                self._archive.note_damage()
        return parts

    def corrections(self) -> tuple[Correction, ...]:
        """Return the values that the forecaster has accepted or typed, the oldest first."""
        query = (
            "SELECT series, time, reported, value FROM corrections WHERE station = ? ORDER BY id"
        )
        return tuple(self._archive.decoded(_correction, query, self._station))


def _reading(
    series: str,
    is_unfinished: int,
    time: str,
    value: float | None,
    unit: str,
    utc_offset: int | None,
    flags: str,
    version: str,
) -> tuple[Any, ...]:
    """Return a row of `readings` as it is, or raise an error if its flags are damaged."""
    _qualifiers(flags)
    return series, is_unfinished, time, value, unit, utc_offset, flags, version


@lru_cache(maxsize=1000)
def _qualifiers(text: str) -> list[Qualifier]:
    return [from_plain(plain, Qualifier, np.array) for plain in json.loads(text)]


def _coarsening(series: str, content: str) -> tuple[str, Coarsening]:
    return series, from_plain(json.loads(content), Coarsening, np.array)


def _correction(series: str, time: str, reported: float | None, value: float) -> Correction:
    return Correction(
        series=series,
        time=np.datetime64(time, "s"),
        reported=np.nan if reported is None else float(reported),
        value=float(value),
    )


def store_corrections(archive: Archive, station: str, corrections: Sequence[Correction]) -> None:
    """Store the values that the forecaster has accepted or typed."""
    with archive.writing() as connection:
        connection.executemany(
            "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [
                (
                    station,
                    correction.series,
                    stamp(correction.time),
                    correction.reported,
                    correction.value,
                    now_stamp(),
                )
                for correction in corrections
            ],
        )


def _version(record: Record) -> str:
    """Return a checksum that changes when the project is given other data for this series."""
    checksum = 0
    for part in record.parts:
        checksum = zlib.crc32(part.fingerprint.encode(), checksum)
    return f"{checksum:08x}"


def _without(part: Series, times: Times) -> Series:
    return part.without(np.isin(part.times, times)) if len(times) else part


def _parts_by_unit(record: Record, rows: Sequence[Any]) -> list[Series]:
    """Return a series for each unit and clock. Data that the project got later outranks them."""
    if not rows:
        return []
    first = record.parts[0]
    version = _version(record)
    own_end = max(part.times[-1] for part in record.parts if len(part.times))
    groups: dict[tuple[str, int | None], list[Any]] = defaultdict(list)
    for row in rows:
        groups[row[2], row[3]].append(row)
    parts = []
    for (unit, utc_offset), group in groups.items():
        stamps, values, _, _, flag_fields, versions = zip(*group, strict=True)
        times = np.array(stamps, "datetime64[s]")
        flags = []
        texts = np.array(flag_fields)
        for text in sorted(set(flag_fields)):
            flags += [Flag(qualifier, times[texts == text]) for qualifier in _qualifiers(text)]
        part = replace(
            first,
            times=times,
            values=np.array(values, dtype=float),
            unit=unit,
            utc_offset=utc_offset,
            source="Earlier exports",
            flags=tuple(flags),
            treatment=(),
            replicates=None,
        )
        part = select_rows(part, (np.array(versions) == version) | (times > own_end))
        if len(part.times):
            parts.append(part)
    return parts
