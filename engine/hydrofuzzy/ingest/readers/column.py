"""A column of cells, held compactly enough for millions of rows."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int32]


class TextColumn:
    """A column of text cells.

    Each piece is some thousand cells joined by line breaks, at about a byte a character.
    """

    def __init__(self) -> None:
        self.pieces: list[str] = []

    def extend(self, cells: Sequence[str]) -> None:
        piece = "\n".join(cells)
        if piece.count("\n") >= len(cells):
            piece = "\n".join(cell.replace("\n", " ") for cell in cells)
        self.pieces.append(piece)

    def blocks(self) -> Iterator[list[str]]:
        return (piece.split("\n") for piece in self.pieces)

    def cell(self, index: int) -> str:
        for block in self.blocks():
            if index < len(block):
                return block[index].strip()
            index -= len(block)
        raise IndexError(index)

    def sample(self, enough: int = 200) -> set[str]:
        """Distinct cells that are not empty: all of them, or at least `enough`."""
        cells: set[str] = set()
        for block in self.blocks():
            distinct = list(dict.fromkeys(block))
            cells.update(map(str.strip, distinct[:: len(distinct) // (2 * enough) + 1]))
            if len(cells) > enough:
                break
        return cells - {""}

    def coded(self) -> tuple[Codes, list[str]]:
        """For each row, the position of its cell among the distinct cells, and those cells."""
        positions: dict[str, int] = {}
        parts = []
        for block in self.blocks():
            block_codes = {
                c: positions.setdefault(c.replace("\u00a0", " ").strip(), len(positions))
                for c in dict.fromkeys(block)
            }
            parts.append(np.fromiter(map(block_codes.__getitem__, block), np.int32, len(block)))
        return np.concatenate(parts), list(positions)
