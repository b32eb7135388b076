"""The forward pass of MARS, which scores every knot of a parent and variable in one sweep.

Given a parent B, the pair B·(x−t)₊, B·(t−x)₊ spans the same space as l = B·x and g = B·(x−t)₊.
With an orthonormal basis Z of the terms so far and their residual ε, adding a column v gains
(εᵀv)²/(vᵀv − ‖Zᵀv‖²). Products with g are running sums down the sorted rows, and each `Scan`
remembers what earlier columns of Z took, so a step costs only the columns that are new.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hydrofuzzy.arrays import Floats, Ints
from hydrofuzzy.models.compiled import dense, kernel
from hydrofuzzy.progress import Progress

_DEPENDENT = 1e-10
"""A column that keeps less than this share of its square outside the basis adds nothing."""
_BETTER = 1 + 1e-9
"""Gains within rounding error are ties, which go to the earlier candidate."""


class Hinge(NamedTuple):
    """(x − knot)₊ if `sign` is 1, and (knot − x)₊ if it is −1."""

    variable: int
    sign: int
    knot: float

    def of(self, x: Floats) -> Floats:
        return np.maximum(self.sign * (x[:, self.variable] - self.knot), 0)


Term = tuple[Hinge, ...]


def knot_positions(rows: int, inputs: int, interaction: bool, every_knot: bool) -> Ints:
    """Positions among a parent's sorted rows: every minspan-th, centred, and away from the ends."""
    if rows < 3:
        return np.empty(0, dtype=np.int64)
    endspan = int(7.32193 + math.log2(inputs)) * (3 if interaction else 1)
    minspan = max(1, int((2.9702 + math.log(inputs * rows)) / 1.7329))
    if every_knot:
        endspan = minspan = 1
    if not interaction:
        endspan = max(1, min(endspan, rows // 2 - 1))
    room = rows - 2 * endspan
    margin = (room % minspan or minspan) // 2
    return np.arange(endspan + margin, rows - endspan, minspan, dtype=np.int64)


class Scan:
    """All candidate knots of one variable under one parent."""

    def __init__(self, parent: Floats, x: Floats, descending: Ints, cuts: Ints) -> None:
        self._rows, self._cuts = descending, cuts
        self._parent, self._x = parent[descending], x[descending]
        self._knot_sums = np.empty((3, len(cuts)))
        self._line_sums = np.empty(2)
        self._absorbed = 0
        _own_products(self._parent, self._x, cuts, self._knot_sums, self._line_sums)

    def best(self, basis: Floats, residual: Floats) -> tuple[float, int]:
        """The largest fall in RSS, and its knot's row. A plain line has its knot at the minimum."""
        sorted_rows = self._rows, self._parent, self._x, self._cuts
        fresh, self._absorbed = basis[self._absorbed :], len(basis)
        gain, position = _best_knot(fresh, residual, *sorted_rows, self._knot_sums, self._line_sums)
        return gain, int(self._rows[position])


@dataclass
class _Basis:
    vectors: Floats
    size: int
    residual: Floats

    def add(self, column: Floats) -> bool:
        """Orthogonalise and add the column, unless it is dependent."""
        known, rest = self.vectors[: self.size], column
        for _ in range(2):
            rest = rest - (known @ rest) @ known
        if rest @ rest <= _DEPENDENT * (column @ column):
            return False
        self.vectors[self.size] = unit = rest / np.linalg.norm(rest)
        self.residual = self.residual - (unit @ self.residual) * unit
        self.size += 1
        return True


def forward_pass(
    x: Floats,
    y: Floats,
    degree: int,
    most_terms: int,
    threshold: float,
    every_knot: bool,
    from_line: bool,
    progress: Progress,
) -> list[Term]:
    """The terms, the constant first. `x` is standardised, and knots are values of it."""
    rows, inputs = x.shape
    columns = dense(x.T)
    descending = np.argsort(-columns, axis=1)
    basis = _Basis(np.empty((most_terms, rows)), 0, y.astype(float))
    terms: list[Term] = []
    scans: list[tuple[Term, Floats, int, Scan]] = []

    def add(term: Term, values: Floats, is_parent: bool = True) -> None:
        if len(terms) == most_terms or not basis.add(values):
            return
        terms.append(term)
        if is_parent and len(term) < degree:
            # A value that equals the knot but for rounding must not count in one unit only.
            live = values > 1e-10
            cuts = knot_positions(int(live.sum()), inputs, bool(term), every_knot)
            free = sorted(set(range(inputs)) - {hinge.variable for hinge in term})
            for variable in free if len(cuts) else []:
                order = descending[variable][live[descending[variable]]]
                scans.append((term, values, variable, Scan(values, columns[variable], order, cuts)))

    add((), np.ones(rows))
    for variable in range(inputs * from_line):
        line = Hinge(variable, 1, float(columns[variable].min()))
        add((line,), line.of(x), is_parent=False)
    total = basis.residual @ basis.residual
    while len(terms) < most_terms and basis.residual @ basis.residual > threshold * total:
        best_gain, best = threshold * float(total), None
        for parent, values, variable, scan in scans:
            progress.check()
            gain, row = scan.best(basis.vectors[: basis.size], basis.residual)
            if gain > best_gain * _BETTER:
                best_gain, best = gain, (parent, values, variable, float(x[row, variable]))
        if best is None:
            break
        parent, values, variable, knot = best
        before = len(terms)
        for hinge in (Hinge(variable, 1, knot), Hinge(variable, -1, knot)):
            add((*parent, hinge), values * hinge.of(x))
        if len(terms) == before:
            break
    return terms


@kernel
def _own_products(
    parent: Floats, x: Floats, cuts: Ints, knot_sums: Floats, line_sums: Floats
) -> None:
    """gᵀg (twice: the first is reduced later) and lᵀg for each knot, and lᵀl likewise."""
    weight = first = second = 0.0
    k = 0
    for j in range(len(x)):
        if j:
            drop = x[j - 1] - x[j]
            second += drop * (2 * first + drop * weight)
            first += drop * weight
        if k < len(cuts) and cuts[k] == j:
            knot_sums[0, k] = knot_sums[2, k] = second
            knot_sums[1, k] = second + (x[j] - x[-1]) * first
            k += 1
        weight += parent[j] ** 2
    line_sums[0] = line_sums[1] = second


@kernel
def _sweep(v: Floats, rows: Ints, parent: Floats, x: Floats, cuts: Ints, with_g: Floats) -> float:
    """Fill in vᵀg for each knot, and return vᵀl, with l measured from the lowest x."""
    weight = product = 0.0
    start = 1
    for k in range(len(cuts) + 1):
        stop = cuts[k] if k < len(cuts) else len(x) - 1
        for j in range(start, stop + 1):
            weight += v[rows[j - 1]] * parent[j - 1]
            product += (x[j - 1] - x[j]) * weight
        start = stop + 1
        if k < len(cuts):
            with_g[k] = product
    return product


@kernel
def _best_knot(
    fresh: Floats,
    residual: Floats,
    rows: Ints,
    parent: Floats,
    x: Floats,
    cuts: Ints,
    knot_sums: Floats,
    line_sums: Floats,
) -> tuple[float, int]:
    with_g = np.zeros(len(cuts))
    for m in range(len(fresh)):
        with_l = _sweep(fresh[m], rows, parent, x, cuts, with_g)
        line_sums[0] -= with_l**2
        for k in range(len(cuts)):
            knot_sums[0, k] -= with_g[k] ** 2
            knot_sums[1, k] -= with_g[k] * with_l
    with_l = _sweep(residual, rows, parent, x, cuts, with_g)
    inverse = 1 / line_sums[0] if line_sums[0] > _DEPENDENT * line_sums[1] else 0.0
    line_gain = with_l**2 * inverse
    best, position = line_gain, len(x) - 1
    for k in range(len(cuts)):
        square = knot_sums[0, k] - knot_sums[1, k] ** 2 * inverse
        if square > _DEPENDENT * knot_sums[2, k]:
            gain = line_gain + (with_g[k] - with_l * knot_sums[1, k] * inverse) ** 2 / square
            if gain > best * _BETTER:
                best, position = gain, cuts[k]
    return best, position
