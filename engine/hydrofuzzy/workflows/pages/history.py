"""What the Data page shows of the imports and of single values, with the edits that it offers."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrofuzzy.core.times import as_datetime, as_time
from hydrofuzzy.core.wording import time_text
from hydrofuzzy.presentation.values import Cell, Column, Style, Table
from hydrofuzzy.project.importing import without_import
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_value_corrected
from hydrofuzzy.series.align import to_unit
from hydrofuzzy.series.decisions import Decision
from hydrofuzzy.series.series import find
from hydrofuzzy.series.step import Step
from hydrofuzzy.workflows.history import import_table, reason_text, verdict_text
from hydrofuzzy.workflows.pages.edits import Change

_ROWS_SHOWN = 400


class ImportHistory:
    """The table of a project's imports, any of which can be withdrawn."""

    def __init__(self, project: Project) -> None:
        self.table = import_table(project)

    def file(self, row: int) -> str:
        return str(self.table.rows[row][0])

    def withdrawal(self, row: int) -> Change:
        """Return the change that withdraws the whole file of this row."""
        name = self.file(row)
        return lambda project, progress: without_import(project, name, progress)


@dataclass(frozen=True)
class CorrectionForm:
    """One value of a series that the user is about to correct or exclude."""

    name: str
    unit: str
    time: datetime
    value: float | None
    reason: str

    def change(self, time: datetime, value: float | None, reason: str) -> Change:
        """Return the change that sets the value at this time, or with None excludes it."""
        return lambda project, _: with_value_corrected(project, self.name, time, value, reason)


class ValueList:
    """A stretch of a series at its own times, as it was imported and as it is used.

    It lies around the time `around`, or by default at the end.
    """

    def __init__(self, project: Project, name: str, around: datetime | None = None) -> None:
        series = find(project.series, name)
        self.can_be_corrected = not series.computed_from
        self._series = series = project.at_own_times(name) if self.can_be_corrected else series
        imported = to_unit(project.imported(name), series.unit)
        moment = series.times[-1] if around is None else as_time(around)
        nearest = int(abs(series.times - moment).argmin())
        start = max(min(nearest - _ROWS_SHOWN // 2, len(series.times) - _ROWS_SHOWN), 0)
        self._times = times = series.times[start : start + _ROWS_SHOWN]
        self._values = series.values[start : start + _ROWS_SHOWN]
        self.nearest_row = nearest - start
        by_time = {d.time: d for d in project.decisions(name) if not d.resampling}
        self._decisions: list[Decision | None] = [by_time.get(time) for time in times.tolist()]
        flags: list[list[str]] = [[] for _ in times]
        for flag in imported.flags:
            for row in np.flatnonzero(np.isin(times, flag.times)):
                flags[row].append(flag.qualifier.description)
        rows: list[list[Cell]] = []
        for time, reported, used, decision, remarks in zip(
            times, imported.at(times, Step("s")), self._values, self._decisions, flags, strict=True
        ):
            if decision:
                remarks = [": ".join(filter(None, [verdict_text(decision), reason_text(decision)]))]
            elif np.isfinite(reported) and np.isnan(used):
                remarks.append("excluded")
            rows.append([time, _number(reported), _number(used), "; ".join(remarks)])
        columns = [Column(series.with_unit(label), Style.READING) for label in ("Imported", "Used")]
        self.table = Table(
            "Values",
            f"Values from {time_text(times[0])} to {time_text(times[-1])}",
            [Column("Time", Style.TIME), *columns, Column("Remarks")],
            rows,
            marked=frozenset(row for row, decision in enumerate(self._decisions) if decision),
        )

    def time(self, row: int) -> datetime:
        return as_datetime(self._times[row])

    def correction(self, row: int) -> CorrectionForm:
        decision, series = self._decisions[row], self._series
        reason = decision.reason if decision else ""
        value = _number(self._values[row])
        return CorrectionForm(series.name, series.unit, self.time(row), value, reason)


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
