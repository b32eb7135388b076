"""The morning's files, and the projects that each of them goes to."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hydrofuzzy.core.arrays import Times
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import quoted, time_text
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.ingest.readers.table import ImportedFile, read_table
from hydrofuzzy.network.archive.database import ARCHIVE_NAME
from hydrofuzzy.project.file import SUFFIX
from hydrofuzzy.series.series import Series

_DATE_IN_NAME = re.compile(
    r"(?<!\d)(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([T_ -]?\d\d[-_.]?\d\d)?(?!\d)"
)
_FAR_AHEAD = np.timedelta64(20, "D")
_MAX_MISTYPED_ROWS = 2


def station_key(name: str) -> str:
    """Return a name without case, punctuation, an agency's prefix or leading zeros."""
    return re.sub(r"^(usgs)?0*", "", re.sub(r"[\W_]+", "", name.casefold()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Export:
    """A data file of the morning, with the stations that it names and its newest time."""

    path: Path
    stations: frozenset[str] = frozenset()
    """The keys of those that its content names."""
    newest: np.datetime64 | None = None
    """None if it could not be read without a project's choices."""

    @property
    def stems(self) -> tuple[str, str]:
        """The file's name without its suffix, and the same without any date."""
        return self.path.stem.casefold(), station_key(_DATE_IN_NAME.sub("", self.path.stem))

    def is_named_for(self, time: np.datetime64) -> bool:
        """Whether the date in its name is that day's."""
        date_match = _DATE_IN_NAME.search(self.path.stem)
        day = str(time.astype("datetime64[D]")).replace("-", "")
        return date_match is not None and re.sub(r"\D", "", date_match[0]).startswith(day)


def files_in(paths: Iterable[Path]) -> list[Path]:
    """List these files and those in these folders, without hidden files, projects and archives."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        try:
            inside = sorted(path.iterdir())
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
        for child in inside:
            is_ours = child.suffix.lower() == SUFFIX or child.name.startswith(ARCHIVE_NAME)
            is_hidden = child.name.startswith((".", "~$")) or child.name in (
                "Thumbs.db",
                "desktop.ini",
            )
            if child.is_file() and not is_ours and not is_hidden:
                files.append(child)
    return list(dict.fromkeys(files))


def survey_export(path: Path, progress: Progress) -> Export:
    """Find a file's stations and newest time. A fault is left for the project that reads it."""
    with contextlib.suppress(Refusal):
        try:
            reading = read_table(path, None, progress)
            newest = max(series.times[-1] for series in reading.series)
        except Ambiguous as question:
            # Any answer shows the stations.
            options = question.answered(ReadOptions(), next(iter(question.choices)))
            reading = read_table(path, options, progress)
            newest = None
        stations = frozenset(station_key(series.station) for series in reading.series) - {""}
        return Export(path=path, stations=stations, newest=newest)
    return Export(path=path)


def columns_of_stations(reading: ImportedFile, stations: frozenset[str]) -> ImportedFile:
    """Of a file of several stations, those that a project has."""
    columns = tuple(series for series in reading.series if station_key(series.station) in stations)
    return replace(reading, series=columns) if columns else reading


def check_last_dates(export: Export, new: Times, record: Series, others: Sequence[Export]) -> None:
    """Refuse last rows whose dates seem mistyped, which would move the whole network's clock."""
    later = np.unique(new[new > record.times[-1]])
    if not len(later):
        return
    gaps = np.diff(later, prepend=record.times[-1])
    ahead = later[gaps.argmax() :]
    ends = _ends(export, others)
    is_far_ahead = (
        gaps.max() > max(_FAR_AHEAD, np.timedelta64(3 * record.step.seconds, "s"))
        and all(ahead[0] - end > _FAR_AHEAD for end in ends)
        and (bool(ends) or bool((new < ahead[0]).any()))
    )
    # Where the other exports are new too, they show the morning's date to within a step.
    leeway = _leeway(record)
    outruns_new_data = (
        gaps.max() > leeway and bool(ends) and record.times[-1] < max(ends) < ahead[0] - leeway
    )
    is_suspect = is_far_ahead or (outruns_new_data and not export.is_named_for(ahead[-1]))
    if len(ahead) <= _MAX_MISTYPED_ROWS and is_suspect:
        raise Refusal(
            f"Its row of {time_text(ahead[0])} lies far ahead of all the other data. "
            "If its date is mistyped, correct it. If not, export the rows before it too."
        )


def check_is_measured(
    export: Export, parts: Sequence[Series], target: str, others: Sequence[Export]
) -> None:
    """Refuse forecast rain that was typed under the readings, where it would pass for measured."""
    ends = _ends(export, others)
    last = {part.name: part.times[part.valid][-1] for part in parts if part.count}
    if not ends or target not in last or last[target] != max(ends):
        return
    ahead = [part for part in parts if last.get(part.name, max(ends)) > max(ends) + _leeway(part)]
    if ahead:
        raise Refusal(
            f"It has {quoted(part.name for part in ahead)} for times after "
            f"{time_text(last[target])}, where “{target}” and all the other data end. "
            "If that is a forecast, give it in a file of its own."
        )


def _ends(export: Export, others: Sequence[Export]) -> list[np.datetime64]:
    return [other.newest for other in others if other is not export and other.newest is not None]


def _leeway(series: Series) -> np.timedelta64:
    """Return how far one station's data may be ahead of the others': 1.5 days or steps."""
    return np.timedelta64(max(series.step.seconds, 86_400) * 3 // 2, "s")
