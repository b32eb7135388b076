"""One figure as a picture, on the scale and at the zoom that the user has chosen."""

from dataclasses import dataclass
from pathlib import Path

from hydrofuzzy.core.files import write_bytes
from hydrofuzzy.presentation.values import Figure
from hydrofuzzy.presentation.writers.export import figure_caution


@dataclass(frozen=True)
class FigureImage:
    """A figure to copy or save. Only a time axis keeps the `x_range` that is in view."""

    figure: Figure
    log: bool
    x_range: tuple[float, float] | None

    def content(self, format: str) -> bytes:
        # matplotlib takes most of a second to import, which the window's start need not pay.
        from hydrofuzzy.presentation.writers.images import image

        return image(self.figure, format, self.log, self.x_range if self.figure.x_is_time else None)

    def save(self, path: Path) -> None:
        """Write it in the format that the path's suffix names."""
        write_bytes(path, self.content(path.suffix[1:].lower()))

    @property
    def caution(self) -> str:
        """A sentence on any letters that the picture lacks."""
        return figure_caution([self.figure])
