"""Standard errors of RMSEs whose errors are serially correlated, by the block jackknife.

References
----------
Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary observations. The
Annals of Statistics 17(3), 1217–1241. doi:10.1214/aos/1176347265
"""

import numpy as np

from hydrofuzzy.core.arrays import Floats

_BLOCK_SECONDS = 30 * 86_400
"""A flood and its recession should fall within one block."""


def block_length(n_rows: int, step_seconds: int) -> int:
    """Return the rows in a block: 30 days, or fewer to leave 12 blocks, but at least ∛n_rows."""
    return max(min(_BLOCK_SECONDS // step_seconds, n_rows // 12), round(n_rows ** (1 / 3)), 1)


def rmse_without_each_block(errors: Floats, length: int) -> Floats:
    """Return the RMSE of the other rows when each block is left out in turn.

    Parameters
    ----------
    errors : ndarray, shape (n_rows,)
        In order of time.
    length : int
        The rows in a block, which is 1 for independent rows. Spare rows are shared among blocks.

    Returns
    -------
    ndarray, shape (n_blocks,)
    """
    n_blocks = min(max(len(errors) // length, 2), len(errors))
    starts = np.arange(n_blocks) * len(errors) // n_blocks
    sums = np.add.reduceat(errors**2, starts)
    others = np.maximum(len(errors) - np.diff(starts, append=len(errors)), 1)
    return np.asarray(np.sqrt((sums.sum() - sums) / others))


def jackknife_standard_error(replicates: Floats) -> float:
    """Return √((B − 1)/B · Σ(θᵢ − θ̄)²), given a statistic θᵢ without each of B blocks."""
    return float(np.sqrt((len(replicates) - 1) * replicates.var()))
