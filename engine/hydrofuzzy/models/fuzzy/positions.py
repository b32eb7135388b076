"""A fuzzy number as an array of ascending positions.

By default there are nine: the left bounds at α = 0, ¼, ½ and ¾, the kernel, and the right bounds
back down to α = 0.
"""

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


def triangular_number(left: Floats, centre: Floats, right: Floats) -> Floats:
    """Return triangular fuzzy numbers, with a last axis of the nine positions."""
    ends = np.stack([left] * 4 + [centre] + [right] * 4, axis=-1)
    return np.asarray(ends + ALPHAS * (centre[..., None] - ends))
