"""The typeface of PDF reports. It is wider than Word's, so a table that fits in it fits there."""

from pathlib import Path

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

for _name in (REGULAR, BOLD):
    _path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{_name}.ttf")
    pdfmetrics.registerFont(TTFont(_name, str(_path)))
pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)


def text_width(text: str, size: float, bold: bool) -> float:
    return float(pdfmetrics.stringWidth(text, BOLD if bold else REGULAR, size))


def can_draw(letter: str) -> bool:
    return ord(letter) in pdfmetrics.getFont(REGULAR).face.charToGlyph
