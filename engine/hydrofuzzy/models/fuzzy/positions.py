"""A fuzzy number as an array of ascending positions.

By default there are nine: the left bounds at α = 0, ¼, ½ and ¾, the kernel, and the right bounds
back down to α = 0.
"""

from collections.abc import Sequence

import numpy as np

from hydrofuzzy.core.arrays import Floats

ALPHAS = np.array([0, 0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25, 0])
LEFT = 0
KERNEL = 4
RIGHT = 8
POSITIONS = [
    "Kernel" if p == KERNEL else f"{'Left' if p < KERNEL else 'Right'} {alpha:g}"
    for p, alpha in enumerate(ALPHAS)
]


def alphas_of(levels: Sequence[float]) -> Floats:
    """Return the α of each position, given ascending levels from 0 to 1."""
    return np.array([*levels, *levels[-2::-1]], dtype=np.float64)


def triangular_number(
    left: Floats, centre: Floats, right: Floats, alphas: Floats = ALPHAS
) -> Floats:
    """Return triangular fuzzy numbers, with a last axis of the positions."""
    n_side = len(alphas) // 2
    ends = np.stack([left] * n_side + [centre] + [right] * n_side, axis=-1)
    return np.asarray(ends + alphas * (centre[..., None] - ends))
