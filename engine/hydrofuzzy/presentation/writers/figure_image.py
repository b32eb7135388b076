"""One figure with its edits, as a preview, on the clipboard or in a file."""

from dataclasses import dataclass, replace
from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.files import write_bytes
from hydrofuzzy.core.wording import listed, sentences
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.writers.delimited import spreadsheet_csv
from hydrofuzzy.presentation.writers.export import figure_caution
from hydrofuzzy.presentation.writers.figure_data import figure_rows

IMAGE_KINDS = {
    ".png": "PNG picture",
    ".tif": "TIFF picture",
    ".pdf": "PDF document",
    ".svg": "SVG drawing",
}
_MAX_PREVIEW_DPI = 300
_CROWDED = "Some text overlaps or is cut. Enlarge the figure, or choose a smaller font."


@dataclass(frozen=True)
class Preview:
    """The PNG of a figure as it would be saved, with its size in words and any caution."""

    png: bytes
    height_mm: float
    size: str
    caution: str
    fonts: list[str]
    """The font families of this computer."""


@dataclass(frozen=True)
class FigureImage:
    """A figure to preview, copy or save."""

    figure: Figure

    def content(self, format: str) -> bytes:
        """Return it as a picture, or with "csv" its data."""
        if format == "csv":
            return spreadsheet_csv(figure_rows(self.figure))
        # matplotlib takes most of a second to import, which the window's start need not pay.
        from hydrofuzzy.presentation.writers.images import image

        return image(self.figure, format)

    def save(self, path: Path) -> None:
        """Write it in the format that the path's suffix names."""
        suffixes = [*IMAGE_KINDS, ".tiff", ".csv"]
        if path.suffix.lower() not in suffixes:
            raise Refusal(f"A figure's file must end in one of {listed(suffixes, 6)}: {path.name}.")
        write_bytes(path, self.content(path.suffix[1:].lower()))

    def preview(self) -> Preview:
        from hydrofuzzy.presentation.writers import fonts, images, text_fitting

        edits = self.figure.edits
        canvas = images.drawing(self.figure)
        inches = canvas.get_size_inches()
        (width, height), (across, down) = inches * images.MM_PER_INCH, inches * edits.dpi
        size = f"{width:.4g} × {height:.4g} mm, or {across:,.0f} × {down:,.0f} pixels"
        png = images.file_content(
            canvas, "png", replace(edits, dpi=min(edits.dpi, _MAX_PREVIEW_DPI))
        )
        caution = sentences(_CROWDED * text_fitting.is_crowded(canvas), self.caution)
        return Preview(png, round(height, 1), size, caution, fonts.installed_families())

    @property
    def caution(self) -> str:
        """A sentence on any font or letters that the picture lacks."""
        return figure_caution([self.figure])
