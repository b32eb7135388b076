"""The fuzzy regressions on a table, whose observations are crisp or triangular."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.models.contract import require_rows
from hydrofuzzy.models.fuzzy.positions import ALPHAS, alphas_of, triangular_number
from hydrofuzzy.models.fuzzy.regression import FuzzyMethod, FuzzyModel
from hydrofuzzy.models.methods.baselines import Line
from hydrofuzzy.models.settings import Settings


def _triangles(centres: Floats, spreads: Floats, alphas: Floats) -> Floats:
    return triangular_number(centres - spreads[..., 0], centres, centres + spreads[..., 1], alphas)


@dataclass(frozen=True, eq=False)
class FuzzyFit:
    """A fitted fuzzy regression, with the α levels of its cuts.

    Centres have the shapes (n_rows, n_inputs) and (n_rows,), and spreads a further axis for the
    left and the right one.
    """

    model: FuzzyModel
    levels: tuple[float, ...]
    is_triangular: bool
    """Whether its predictions are triangles, so that the corners give every cut."""

    @classmethod
    def fit(
        cls,
        method: FuzzyMethod,
        settings: Settings,
        levels: Sequence[float],
        inputs: tuple[Floats, Floats],
        target: tuple[Floats, Floats],
    ) -> "FuzzyFit":
        """Fit a method to the centres and spreads of the inputs and of the target."""
        require_rows(len(target[0]), inputs[0].shape[1] + 2, "Fuzzy regression")
        alphas = ALPHAS if method.is_triangular else alphas_of(levels)
        model = method.fit(_triangles(*inputs, alphas), _triangles(*target, alphas), settings)
        return cls(model, tuple(levels), method.is_triangular)

    def _at_levels(self, numbers: Floats) -> Floats:
        if not self.is_triangular:
            return numbers
        left, centre, right = numbers[:, [0, numbers.shape[1] // 2, -1]].T
        return triangular_number(left, centre, right, alphas_of(self.levels))

    @property
    def coefficients(self) -> Floats:
        """The constant and each slope, with shape (1 + n_inputs, n_positions)."""
        return self._at_levels(self.model.coefficients)

    @property
    def centre_line(self) -> Line:
        """The linear model of the kernel, which gives the crisp prediction."""
        centres = self.coefficients[:, len(self.levels) - 1]
        return Line(float(centres[0]), centres[1:].copy())

    def cuts(self, x: Floats, spreads: Floats) -> Floats:
        """Return the predicted positions, with shape (n_rows, n_positions).

        Each side is sorted and held to its own side of the kernel, so that the cuts are nested.
        """
        alphas = ALPHAS if self.is_triangular else alphas_of(self.levels)
        numbers = self._at_levels(self.model.predict_unsorted(_triangles(x, spreads, alphas)))
        left, kernel, right = np.split(numbers, [len(self.levels) - 1, len(self.levels)], axis=1)
        return np.sort(np.hstack([np.minimum(left, kernel), kernel, np.maximum(right, kernel)]))


def position_names(levels: Sequence[float]) -> list[str]:
    """Return the CSV column of each position, from 'left_0' through 'kernel' to 'right_0'."""
    below = [f"{level:g}" for level in levels[:-1]]
    return [*(f"left_{a}" for a in below), "kernel", *(f"right_{a}" for a in reversed(below))]
