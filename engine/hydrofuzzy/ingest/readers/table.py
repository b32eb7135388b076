"""The table reader: any export or saved table → series, and an account of how it was read."""

import contextlib
import csv
import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.files import read_bytes
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers import cells
from hydrofuzzy.ingest.readers.cells import Grid, Rows
from hydrofuzzy.ingest.readers.grid_reader import ImportDetails, read_grid
from hydrofuzzy.ingest.readers.netcdf import is_netcdf
from hydrofuzzy.ingest.readers.notes import ChoicesRecalled
from hydrofuzzy.ingest.readers.options import DateOrder, DecimalMark, ReadOptions
from hydrofuzzy.ingest.readers.sheets import read_workbook
from hydrofuzzy.ingest.readers.table_search import table_start
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.site_proposal import with_proposed_sites

SHOWN_LINES = 300
_PROBE_BYTES = 2**21


@dataclass(frozen=True)
class Source:
    """Where some series came from, and what was done while reading them."""

    name: str
    sha256: str = ""
    notes: tuple[Note, ...] = ()
    credit: str = ""
    path: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    date_order: DateOrder | None = None
    """The order that its dates were in, for a later export whose dates leave it open."""
    decimal: DecimalMark | None = None
    """Likewise, the mark that its numbers had."""
    imported_at: datetime | None = None
    """When it joined the project, on the PC's clock. Earlier formats and study files do not say."""

    @property
    def recalled(self) -> ChoicesRecalled | None:
        """The note that it was read with the choices made for another file, if it was."""
        return next((note for note in self.notes if isinstance(note, ChoicesRecalled)), None)


@dataclass(frozen=True)
class ImportedFile:
    """The series of one file, with their source and the details of how it was read."""

    source: Source
    series: tuple[Series, ...]
    account: ImportDetails = field(default_factory=ImportDetails)


@dataclass(frozen=True)
class Pasted:
    """Text from the clipboard, which reads like a file."""

    name: str
    text: str


def read_table(
    path: Path | Pasted, options: ReadOptions | None = None, progress: Progress | None = None
) -> ImportedFile:
    """Read a table of dated values from a file or from pasted text.

    Parameters
    ----------
    path : Path or Pasted
        Delimited or fixed-width text, a workbook, or one of the XML formats.
    options : ReadOptions, optional
        Choices that the file may leave open. By default they are detected.
    progress : Progress, optional
        Receives the share that has been read, and can cancel the reading.

    Returns
    -------
    ImportedFile
        A series for each column of values, station and variable. Each is in the file's own unit and
        on the station's clock.

    Raises
    ------
    Ambiguous
        If the file can be read in several ways. It names the option that decides between them.
    Refusal
        If the file cannot be read. The message names the file and the cause.
    """
    options = options or ReadOptions()
    progress = progress or Progress()
    progress.start(1)
    _refuse_early(path, options, progress)
    content = path.text.encode() if isinstance(path, Pasted) else read_bytes(path, cells.MAX_BYTES)
    digest = hashlib.sha256(content).hexdigest()
    with naming_file(path):
        if is_workbook(path):
            book = cells.Workbook(content, options.sheet)
            series, notes, account = read_workbook(book, options, progress)
        else:
            grid = cells.text_grid(content, decoding(path, options))
            del content
            series, notes, account = read_grid(grid, options, progress)
    place = str(path.absolute()) if isinstance(path, Path) else ""
    source = Source(path.name, digest, notes, "", place, options)
    series = with_proposed_sites([replace(s, source=path.name) for s in series])
    return ImportedFile(source, tuple(series), account)


def first_lines(path: Path | Pasted, options: ReadOptions) -> list[str]:
    """Return the first lines as they are written, or nothing if they cannot be shown."""
    try:
        if isinstance(path, Path) and is_workbook(path):
            lines = cells.workbook_grid(read_bytes(path, cells.MAX_BYTES), options).lines
        else:
            all_lines = cells.text_lines(_start(path), decoding(path, options))
            lines = list(itertools.islice(all_lines, SHOWN_LINES))
    except (Refusal, OSError):
        return []
    return [line.rstrip("\n")[:1000] for line in lines[:SHOWN_LINES]]


def first_grids(path: Path | Pasted, options: ReadOptions) -> list[Grid]:
    """Return the rows of each sheet of a workbook, or those at the start of a text file."""
    if not (isinstance(path, Path) and is_workbook(path)):
        start = _start(path)
        return [] if is_netcdf(start) else [cells.text_grid(start, decoding(path, options))]
    book = cells.Workbook(read_bytes(path, cells.MAX_BYTES), None)
    return [book.grid(name) for name in book.names]


@contextlib.contextmanager
def naming_file(path: Path | Pasted) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.name_file(path.name)
        raise
    except csv.Error as error:
        raise Refusal(
            f"{path.name}: It cannot be read as a table ({error}). A quotation mark that is not "
            "closed can cause this."
        ) from error


def decoding(path: Path | Pasted, options: ReadOptions) -> ReadOptions:
    """Return the options with the encoding of pasted text, which need not be guessed."""
    return replace(options, encoding="utf_8") if isinstance(path, Pasted) else options


def is_workbook(path: Path | Pasted) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in cells.WORKBOOK_SUFFIXES


def _start(path: Path | Pasted) -> bytes:
    if isinstance(path, Pasted):
        return path.text[:_PROBE_BYTES].encode()
    with path.open("rb") as file:
        start = file.read(_PROBE_BYTES)
    # The cut may have gone through a character.
    return start.rstrip(bytes(range(128, 256))) if len(start) == _PROBE_BYTES else start


def _refuse_early(path: Path | Pasted, options: ReadOptions, progress: Progress) -> None:
    """Refuse a large file that is no table, or has too many rows, before it is loaded."""
    if isinstance(path, Pasted) or is_workbook(path):
        return
    # Reading the whole file reports what cannot be opened.
    with contextlib.suppress(OSError), naming_file(path):
        size = path.stat().st_size
        cells.refuse_other_formats(_start(path))
        if not min(4 * _PROBE_BYTES, cells.MAX_ROWS) < size <= cells.MAX_BYTES:
            return
        if is_netcdf(_start(path)):
            return
        grid = cells.text_grid(_start(path), options)
        if grid.is_xml:
            return
        max_lines = cells.MAX_ROWS // table_start(Rows(grid.rows), grid, options).rows_a_line
        end = b"\n" if b"\n" in _start(path) else b"\r"
        lines = 0
        with path.open("rb") as file:
            while size > max_lines and (piece := file.read(_PROBE_BYTES)):
                progress.check()
                if (lines := lines + piece.count(end)) > max_lines:
                    raise Refusal(f"It has more than the limit of {cells.MAX_ROWS:,} rows.")
