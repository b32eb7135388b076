"""The typeface of PDF reports. It is wider than Word's, so a table that fits in it fits there."""

import unicodedata
from pathlib import Path

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from hydrofuzzy.reports.delimited import printable

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

for _name in (REGULAR, BOLD):
    _path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{_name}.ttf")
    pdfmetrics.registerFont(TTFont(_name, str(_path)))
pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)


def text_width(text: str, size: float, bold: bool) -> float:
    return float(pdfmetrics.stringWidth(text, BOLD if bold else REGULAR, size))


def lacking_letters(text: str) -> list[str]:
    """Those that it does not have, such as Chinese or Thai, or that run from right to left."""
    known = pdfmetrics.getFont(REGULAR).face.charToGlyph
    return [
        letter
        for letter in dict.fromkeys(printable(text))
        if ord(letter) not in known or unicodedata.bidirectional(letter) in ("R", "AL")
    ]
