"""The seeded split of a table's rows into a test set and the folds of a cross-validation."""

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Mask

TEST = 0
"""In place of a fold's number, which counts from 1."""
_MIN_DISTINCT_INPUTS = 20


def first_of_equal_rows(table: Floats) -> Ints:
    """Return, for each row, the index of the first row that equals it."""
    # Adding zero makes −0 the same bytes as 0.
    rows = np.ascontiguousarray(table + 0.0).view(f"V{8 * table.shape[1]}").ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return np.asarray(first[inverse], dtype=np.int64)


def repeat_groups(x: Floats, y: Floats) -> Ints:
    """Return, for each row, the index of the first row of the group that must stay together.

    Rows with the same inputs are a group, so the target has no say in the split. Inputs with only a
    few distinct values are the levels of an experiment, which every fold needs, and there the
    target must be the same too.
    """
    groups = first_of_equal_rows(x)
    if len(np.unique(groups)) >= _MIN_DISTINCT_INPUTS:
        return groups
    return first_of_equal_rows(np.column_stack([x, y]))


def _shuffled(groups: Ints, draws: Floats) -> tuple[Ints, Ints]:
    """Return each row's group's place in a random order, and the sizes of the groups in it."""
    _, places, sizes = np.unique(draws[groups], return_inverse=True, return_counts=True)
    return places, sizes


def draw_test_rows(groups: Ints, draws: Floats, percent: float) -> Mask:
    """Return whole groups at random that make up about `percent` of the rows.

    Parameters
    ----------
    groups : ndarray of int, shape (n_rows,)
        As `repeat_groups` gives them.
    draws : ndarray, shape (n_rows,)
        A random number for each row.
    percent : float
    """
    places, sizes = _shuffled(groups, draws)
    middles = np.cumsum(sizes) - sizes / 2
    count = int((middles <= len(groups) * percent / 100).sum())
    return np.asarray(places < max(count, percent > 0))


def draw_folds(groups: Ints, draws: Floats, n_folds: int) -> Ints:
    """Return each row's fold, from 1. There are fewer folds if there are fewer groups."""
    places, _ = _shuffled(groups, draws)
    return np.asarray(places % n_folds + 1, dtype=np.int64)
