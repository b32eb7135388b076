"""Writing results to files."""

import re
from collections.abc import Sequence
from pathlib import Path

from hydrofuzzy.files import write_bytes
from hydrofuzzy.progress import Progress
from hydrofuzzy.reports.delimited import table_csv
from hydrofuzzy.reports.excel import workbook
from hydrofuzzy.reports.letterhead import PLAIN, Letterhead
from hydrofuzzy.reports.pages import Pages
from hydrofuzzy.reports.values import Figure, Item, Table
from hydrofuzzy.wording import listed


def file_stem(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "hydrofuzzy"


def item_path(item: Item, folder: Path, format: str) -> Path:
    synthetic = "-synthetic" if item.synthetic else ""
    return folder / f"{file_stem(item.name)}{synthetic}.{format}"


def export_workbook(
    items: Sequence[Item], path: Path, progress: Progress, letterhead: Letterhead = PLAIN
) -> None:
    """The tables among the items, one to a sheet."""
    tables = [item for item in items if isinstance(item, Table)]
    write_bytes(path, workbook(tables, progress, letterhead))


def export_document(
    pages: Pages, path: Path, progress: Progress, letterhead: Letterhead = PLAIN
) -> str:
    """As Word or, if the path ends in .pdf, as PDF. Returns any caution about what was written."""
    # Each library takes a moment to import, which the other commands need not pay.
    from hydrofuzzy.reports import fonts, pdf, word

    is_pdf = path.suffix.lower() == ".pdf"
    content = (pdf.pdf if is_pdf else word.word)(pages, letterhead)
    progress.check()
    write_bytes(path, content)
    lacking = fonts.lacking_letters(pages.text + letterhead.agency if is_pdf else pages.lettering)
    where = "the PDF. Word's text has them" if is_pdf else "the figures of the Word report"
    return f"Some letters ({listed(lacking, 5)}) cannot be drawn properly in {where}." * bool(
        lacking
    )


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
