"""The decorator for inner loops.

Kernels release the GIL, so the window stays live and candidates run in parallel. They use plain
loops, since linear algebra takes numba many times longer to compile. Kernels that call each other
share a file, because numba's cache does not notice a change in another one.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np

from hydrofuzzy.arrays import Floats

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    return cast(Callable[P, R], numba.njit(function, nogil=True, cache=True, error_model="numpy"))


def dense(array: Floats) -> Floats:
    """The one memory layout that kernels are compiled for."""
    return np.require(array, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])
