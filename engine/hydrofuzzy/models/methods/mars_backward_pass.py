"""The backward pass of MARS, which prunes terms by generalised cross-validation (GCV)."""

import math

import numpy as np
from scipy.linalg.lapack import dgeqrf

from hydrofuzzy.core.arrays import Floats


def gcv(rss: float, rows: int, terms: int, penalty: float) -> float:
    """Return GCV = RSS/(N·(1 − C/N)²) for N rows, with C = M + penalty·(M − 1)/2 for M terms."""
    parameters = terms + penalty * (terms - 1) / 2
    return rss / (rows * (1 - parameters / rows) ** 2) if parameters < rows else math.inf


def backward_pass(r_factor: Floats, rows: int, penalty: float) -> tuple[list[int], list[float]]:
    """Delete the term that raises the RSS least, one at a time, and return the subset of least GCV.

    Parameters
    ----------
    r_factor : ndarray, shape (at most n_terms + 1, n_terms + 1)
        R of the QR factors of the basis functions with the centred target as a last column.
    rows : int
        The number of training rows.
    penalty : float
        The cost of a knot, in effective parameters.

    Returns
    -------
    terms : list of int
        The indices of the terms to keep. The constant, term 0, is always among them.
    gcvs : list of float
        The GCV of the subsets of 1, 2, … terms. It is infinite where they have too many parameters.

    References
    ----------
    Friedman, J. H. (1991). Multivariate adaptive regression splines. The Annals of Statistics
    19(1), 1–67. doi:10.1214/aos/1176347963
    """
    lengths = np.linalg.norm(r_factor, axis=0)
    normalised = r_factor / np.append(lengths[:-1], 1)
    tie = 1e-12 * float(lengths[-1] ** 2)
    subset = list(range(len(lengths) - 1))
    best = subset
    gcvs: list[float] = []
    while True:
        size = len(subset)
        triangle = qr_triangle(normalised[:, [*subset, -1]])
        rss = float((triangle[size:, size] ** 2).sum())
        gcvs.insert(0, gcv(rss + tie, rows, size, penalty))
        if gcvs[0] <= min(gcvs):
            best = subset
        if size == 1:
            return best, gcvs
        inverse = np.linalg.inv(triangle[:size, :size])
        losses = ((inverse @ triangle[:size, size]) ** 2 / (inverse**2).sum(axis=1))[1:]
        weakest = 1 + np.flatnonzero(losses <= losses.min() + tie)[-1]
        subset = subset[:weakest] + subset[weakest + 1 :]


def qr_triangle(matrix: Floats) -> Floats:
    """Return R of the matrix's QR factors. NumPy's own `qr` takes three times as long."""
    return np.asarray(np.triu(dgeqrf(matrix)[0][: matrix.shape[1]]))
