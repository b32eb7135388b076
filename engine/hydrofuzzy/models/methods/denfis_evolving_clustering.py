"""The evolving clustering method (ECM), which places the rules of DENFIS.

The step for one sample is `_ecm_step` in `denfis_kernels.py`, beside the kernel of online DENFIS
that also calls it.
"""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints
from hydrofuzzy.core.compiled import dense
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.models.methods import denfis_kernels

_ROWS_PER_CHUNK = 8192


def evolving_clustering(u: Floats, dthr: float, progress: Progress) -> tuple[Floats, Floats]:
    """Cluster the samples in one pass by the evolving clustering method.

    The distance is d(u, v) = ‖u − v‖/√n for n inputs. A sample within a cluster's radius R changes
    nothing. Otherwise the cluster of least S = d + R grows to the radius S/2, and moves so that the
    sample is on its boundary. If S > 2·Dthr, the sample starts a new cluster instead.

    Parameters
    ----------
    u : ndarray, shape (n_rows, n_inputs)
        The inputs, scaled to [0, 1].
    dthr : float
        The distance threshold Dthr, which is the largest radius of a cluster.

    Returns
    -------
    centres : ndarray, shape (n_clusters, n_inputs)
    radii : ndarray, shape (n_clusters,)

    References
    ----------
    Kasabov, N. K. and Song, Q. (2002). DENFIS: dynamic evolving neural-fuzzy inference system and
    its application for time-series prediction. IEEE Transactions on Fuzzy Systems 10(2), 144–154.
    doi:10.1109/91.995117
    """
    columns = np.empty(u.shape[::-1])
    radii = np.empty(len(u))
    count = 0
    for rows in progress.chunks(len(u), _ROWS_PER_CHUNK):
        count = denfis_kernels.ecm_pass(dense(u[rows]), dthr, columns, radii, count)
    return columns[:, :count].T.copy(), radii[:count].copy()


def continue_clustering(
    u: Floats, dthr: float, centres: Floats, radii: Floats
) -> tuple[Floats, Floats, Ints]:
    """Go on with `evolving_clustering` from these clusters, one sample at a time.

    Returns the new centres and radii, and the number of clusters after each sample.
    """
    count = len(radii)
    columns = dense(np.pad(centres.T, ((0, 0), (0, len(u)))))
    radii = np.pad(radii, (0, len(u)))
    counts = np.empty(len(u), np.int64)
    for row, sample in enumerate(dense(u)[:, None]):
        counts[row] = count = denfis_kernels.ecm_pass(sample, dthr, columns, radii, count)
    return columns[:, :count].T.copy(), radii[:count].copy(), counts


def ecmc_epoch(u: Floats, centres: Floats, dthr: float) -> Floats:
    """Return the centres after one epoch of ECM with constrained optimisation (ECMc).

    Each centre moves towards its members' mean, as far as keeps them all within Dthr.
    """
    cluster_of_row = nearest_centres(u, centres, 1)[0][:, 0]
    sums = np.zeros_like(centres)
    np.add.at(sums, cluster_of_row, u)
    members = np.bincount(cluster_of_row, minlength=len(centres))
    means = sums / np.maximum(members, 1)[:, None]
    moved = centres.copy()
    unmoved = members > 0
    for share in (1, 1 / 2, 1 / 4, 1 / 8):
        trial = centres + share * (means - centres)
        farthest = np.zeros(len(centres))
        np.maximum.at(
            farthest, cluster_of_row, np.sqrt(((u - trial[cluster_of_row]) ** 2).mean(axis=1))
        )
        allowed = unmoved & (farthest <= dthr + denfis_kernels.TIE)
        moved[allowed] = trial[allowed]
        unmoved &= ~allowed
    return moved


def nearest_centres(u: Floats, centres: Floats, count: int) -> tuple[Ints, Floats]:
    """Return each row's nearest centres and their distances, with shape (n_rows, count)."""
    order = np.argsort(u @ np.ones(u.shape[1]))
    return denfis_kernels.nearest_centres(dense(u), order, dense(centres), count)
