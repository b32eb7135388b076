"""Writing results to files."""

import re
from collections.abc import Sequence
from pathlib import Path

from hydrofuzzy.files import write_bytes
from hydrofuzzy.progress import Progress
from hydrofuzzy.reports.delimited import table_csv
from hydrofuzzy.reports.excel import workbook
from hydrofuzzy.reports.values import Figure, Item, Table


def file_stem(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "hydrofuzzy"


def item_path(item: Item, folder: Path, format: str) -> Path:
    synthetic = "-synthetic" if item.synthetic else ""
    return folder / f"{file_stem(item.name)}{synthetic}.{format}"


def export_workbook(items: Sequence[Item], path: Path, progress: Progress) -> None:
    """The tables among the items, one to a sheet."""
    write_bytes(path, workbook([item for item in items if isinstance(item, Table)], progress))


def export_items(items: Sequence[Item], folder: Path, format: str, progress: Progress) -> None:
    """A file for each item: CSV for tables, and `format` for figures."""
    # matplotlib takes most of a second to import, which a run without figures need not pay.
    from hydrofuzzy.reports.images import image

    progress.start(len(items))
    for item in items:
        if isinstance(item, Table):
            write_bytes(item_path(item, folder, "csv"), table_csv(item))
        elif isinstance(item, Figure):
            write_bytes(item_path(item, folder, format), image(item, format))
        progress.advance(1)
