"""The board: every station of a network on one morning, the worst first."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from hydrofuzzy.core.wording import sentences, time_text
from hydrofuzzy.kinds.forecast.issued.input_notes import accepted_note, input_qc_note
from hydrofuzzy.kinds.forecast.issued.station_forecast import StationForecast
from hydrofuzzy.kinds.forecast.issued.views import severity, usability_note
from hydrofuzzy.network.archive.database import Archive, now_stamp, stamp
from hydrofuzzy.network.archive.forecasts import read_issue
from hydrofuzzy.series.step import Step

WHOLE_NETWORK = ""
"""In place of a station, for the remarks on the first page."""

# A forecast that first reaches a board after its time has passed was never a forecast to anyone.
_MARK_LATE = """
    UPDATE forecasts SET is_late = 1 WHERE issue = ?1 AND time < ?2 AND NOT EXISTS (
        SELECT 1 FROM issues AS shown
        JOIN issues AS edition ON edition.station = shown.station AND edition.issued = shown.issued
        JOIN board ON board.issue = edition.id AND board.station = shown.station
        WHERE shown.id = ?1 AND morning >= shown.issued AND morning < ?3)
"""


class StationStatus(StrEnum):
    """Whether a station's forecast is sound, needs its inputs or model checked, or is absent."""

    GOOD = "good"
    CHECK = "check"
    NONE = "none"


@dataclass(frozen=True, kw_only=True)
class BoardEntry:
    """What a morning's run made of one project."""

    key: str
    """The stem of the project's file."""
    name: str
    forecast: StationForecast | None = None
    issue: int | None = None
    """The forecast's number in the archive."""
    problem: str = ""
    """What went wrong with the project or with its files."""
    newest: np.datetime64 | None = None
    """The time of its newest row, if no forecast could be issued then."""


@dataclass(frozen=True, kw_only=True)
class BoardRow:
    """One station as the board shows it."""

    key: str
    name: str
    status: StationStatus
    issued: np.datetime64 | None
    forecast: StationForecast | None
    """With only the leads that still lie ahead."""
    note: str
    is_stale: bool = False

    @property
    def is_at_risk(self) -> bool:
        return self.forecast is not None and self.forecast.is_at_risk

    @property
    def chance(self) -> float | None:
        """The exceedance probability of the forecast level or, if there is none, of the lowest."""
        if self.forecast is None:
            return None
        return self.forecast.max_exceedance_probability(
            self.forecast.level_of(self.forecast.crest.predicted) or 0
        )

    @property
    def urgency(self) -> tuple[float, ...]:
        """A sort key that puts the worst stations highest."""
        forecast = self.forecast
        if forecast is None:
            return (2,)
        if not forecast.is_at_risk:
            needs_check = self.status is StationStatus.CHECK
            return int(needs_check), int(forecast.is_unsure), self.chance or 0
        worst = forecast.worst_level
        if worst is None:
            return 3, self.chance or 0
        return 4, severity(forecast, worst), worst, forecast.max_exceedance_probability(worst) or 0


@dataclass(frozen=True, kw_only=True)
class Board:
    """Every station of a network at one issue time."""

    name: str
    time: np.datetime64 | None
    """The newest issue time of any station."""
    step: Step
    entries: tuple[BoardEntry, ...]
    rows: tuple[BoardRow, ...]
    problems: tuple[str, ...] = ()
    """With files that no station took."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """By a station's key."""

    def with_status(self, status: StationStatus) -> list[BoardRow]:
        return [row for row in self.rows if row.status is status]

    @property
    def at_risk(self) -> list[BoardRow]:
        return [row for row in self.rows if row.is_at_risk]


def make_board(
    name: str,
    entries: Sequence[BoardEntry],
    problems: Sequence[str] = (),
    time: np.datetime64 | None = None,
) -> Board:
    """Build the board at the time of the newest data of any station, and no earlier than `time`."""
    clocks = [(entry.forecast.issued, entry.forecast.step) for entry in entries if entry.forecast]
    for other in (time, *(entry.newest for entry in entries)):
        if other is not None and all(other > issued for issued, _ in clocks):
            clocks.append((other, Step("D" if other == other.astype("datetime64[D]") else "s")))
    newest, step = max(clocks, key=lambda clock: clock[0], default=(None, Step("D")))
    names = [entry.name for entry in entries]
    rows = []
    for entry in sorted(entries, key=lambda entry: entry.name.casefold()):
        if names.count(entry.name) > 1 and entry.name != entry.key:
            entry = replace(entry, name=f"{entry.name} ({entry.key})")
        rows.append(_row(entry, clocks))
    return Board(
        name=name,
        time=newest,
        step=step,
        entries=tuple(entries),
        rows=tuple(sorted(rows, key=lambda row: row.urgency, reverse=True)),
        problems=tuple(problems),
    )


def _due(forecast: StationForecast, clocks: Sequence[tuple[np.datetime64, Step]]) -> np.datetime64:
    """The issue time that this station should have.

    Beside hourly stations, a daily one is up to date with the last day that has ended.
    """
    step = forecast.step
    times = []
    for time, other_step in clocks:
        is_finer = step.unit != "s" and other_step.seconds < step.seconds
        behind = np.timedelta64(step.seconds if is_finer else 0, "s")
        times.append(step.keys(np.array([time - behind]))[0])
    issued = step.keys(np.array([forecast.issued]))[0]
    due: np.datetime64 = step.shift(
        np.array([forecast.issued]), (max(times) - issued) // step.count
    )[0]
    return due


def _row(entry: BoardEntry, clocks: Sequence[tuple[np.datetime64, Step]]) -> BoardRow:
    forecast = entry.forecast
    row = BoardRow(
        key=entry.key,
        name=entry.name,
        status=StationStatus.NONE,
        issued=forecast.issued if forecast else None,
        forecast=None,
        note=entry.problem,
    )
    if forecast is None:
        return row
    due = _due(forecast, clocks)
    ahead = tuple(lead for lead in forecast.leads if lead.time > due)
    is_stale = bool(forecast.issued < due)
    age = f"There is no data since {time_text(forecast.issued)}"
    if not ahead:
        ran_out = f"{age}, and the forecast of that time has run out."
        note = sentences(ran_out, _last_warning(forecast), entry.problem)
        return replace(row, note=note, is_stale=True)
    stale = f"{age}, so this is the forecast of that time." if is_stale else ""
    note = sentences(stale, entry.problem, input_qc_note(forecast))
    forecast = replace(forecast, leads=ahead, station=entry.name)
    return replace(
        row,
        status=StationStatus.GOOD
        if forecast.has_usable_model and not note
        else StationStatus.CHECK,
        forecast=forecast,
        note=sentences(note, usability_note(forecast), accepted_note(forecast)),
        is_stale=is_stale,
    )


def _last_warning(forecast: StationForecast) -> str:
    """Describe any flood in a forecast that has run out, since floods often silence gauges."""
    if forecast.worst_level is None:
        return ""
    name = forecast.levels[forecast.worst_level].name.removesuffix(" level")
    if forecast.level_of(forecast.now) == forecast.worst_level:
        return f"The river was then above the {name} level."
    return f"It had the river passing the {name} level."


def store_board(archive: Archive, board: Board) -> None:
    """Store a board. A station keeps any later edition that someone else has issued meanwhile."""
    if board.time is None:
        return
    morning = stamp(board.time)
    with archive.writing() as connection:
        connection.execute(
            "INSERT OR REPLACE INTO mornings VALUES (?, ?, ?)",
            (morning, now_stamp(), json.dumps(board.problems)),
        )
        query = "SELECT station, issue FROM board WHERE morning = ?"
        earlier = dict(archive.rows(query, morning))
        for key in earlier.keys() - {entry.key for entry in board.entries}:
            connection.execute(
                "DELETE FROM board WHERE morning = ? AND station = ?", (morning, key)
            )
        for entry in board.entries:
            if entry.issue is None or entry.issue >= (earlier.get(entry.key) or 0):
                connection.execute(
                    "INSERT OR REPLACE INTO board VALUES (?, ?, ?, ?, ?)",
                    (morning, entry.key, entry.name, entry.issue, entry.problem),
                )
        issues = {entry.key: entry.issue for entry in board.entries}
        for row in board.rows:
            if row.is_stale:
                ahead = row.forecast.leads[0].time if row.forecast else None
                connection.execute(
                    _MARK_LATE, (issues[row.key], stamp(ahead) if ahead else "9", morning)
                )


def morning_times(archive: Archive) -> list[np.datetime64]:
    """Return the times of the archived boards, the newest first."""
    rows = archive.rows("SELECT time FROM mornings ORDER BY time DESC")
    return [np.datetime64(time, "s") for (time,) in rows]


def read_board(archive: Archive, name: str, time: np.datetime64) -> Board:
    """Return an archived board as it was issued."""
    morning = stamp(time)
    rows = archive.rows(
        "SELECT station, name, issue, problem FROM board WHERE morning = ?", morning
    )
    entries = []
    for key, station, issue, problem in rows:
        forecast = None if issue is None else read_issue(archive, issue)
        if issue is not None and forecast is None:
            problem = sentences(problem, archive.damage_note)
        entries.append(
            BoardEntry(key=key, name=station, forecast=forecast, issue=issue, problem=problem)
        )
    query = "SELECT problems FROM mornings WHERE time = ?"
    problems = next(iter(archive.decoded(json.loads, query, morning)), [archive.damage_note])
    remarks = archive.rows("SELECT station, text FROM remarks WHERE morning = ?", morning)
    return replace(make_board(name, entries, problems, time), remarks=dict(remarks))


def keep_remarks(archive: Archive, time: np.datetime64, key: str, text: str) -> None:
    with archive.writing() as connection:
        connection.execute(
            "INSERT OR REPLACE INTO remarks VALUES (?, ?, ?)", (stamp(time), key, text.strip())
        )
