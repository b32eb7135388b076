"""A model's prediction as a sequence of formulas, from which Python and workbooks are written.

The formulas describe one row of inputs, which is the vector `x`. They have the syntax of
spreadsheets, as the expressions of `models/forms.py` do, with names in place of cell addresses and
`==` for equality. They never hold the user's text.

A value is a number, a vector, or a matrix with a row for each rule. Values combine element by
element, as NumPy's arrays do. `[a, b]` makes a vector, and `v[0]`, `v[[0, 2]]` and `v[1:3]` select
from one. The functions are:

============================== =====================================================================
ABS EXP LN SQRT TANH           Of each element
IF AND OR MAX MIN              Of each element, with MAX and MIN taking two values
CLIP(v, low, high)             MIN(MAX(v, low), high)
ISNUMBER(v)                    Whether an optional input was given
SUM PRODUCT LARGEST SMALLEST   Over a vector, or along each row of a matrix
SORT(v)                        An earlier step in ascending order
NEAREST(v, m)                  The positions of the m least elements of an earlier step
ROWS(constant, positions)      The rows of a constant at those positions
============================== =====================================================================
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hydrofuzzy.core.arrays import Floats

INPUTS = "x"


def exact(value: float) -> str:
    """Write a number with every digit."""
    return repr(float(value))


def vector(formulas: Sequence[str]) -> str:
    return f"[{', '.join(formulas)}]"


def selection(index: ast.expr) -> int | list[int] | slice:
    """Return the positions that a subscript selects."""
    if isinstance(index, ast.Slice):
        return slice(*(end and ast.literal_eval(end) for end in (index.lower, index.upper)))
    positions: int | list[int] = ast.literal_eval(index)
    return positions


@dataclass(frozen=True, eq=False)
class Constant:
    """A fitted number, vector or matrix. `labels` names the elements along its last axis."""

    values: Floats
    meaning: str
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Step:
    """A named formula. If its value is a vector, `labels` may name the elements."""

    name: str
    formula: str
    meaning: str
    labels: Sequence[str] = ()

    def parsed(self) -> ast.expr:
        """Return the formula's syntax tree, which is translated and never run."""
        return ast.parse(self.formula.replace("^", "**"), mode="eval").body


@dataclass(eq=False)
class Calculation:
    """Constants, and steps that use them. Its value is that of the last step.

    Attributes
    ----------
    name : str
        An identifier, by which a calculation that includes it refers to its value.
    meaning : str
        What it gives, as a phrase.
    parts : list of Calculation
        The calculations on the same inputs whose values it uses. They have no parts of their own.
    """

    name: str
    meaning: str
    parts: list["Calculation"] = field(default_factory=list)
    constants: dict[str, Constant] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)

    def constant(
        self, name: str, values: ArrayLike, meaning: str, labels: Sequence[str] = ()
    ) -> str:
        """Add a constant, and return its name."""
        self.constants[name] = Constant(np.asarray(values, dtype=np.float64), meaning, labels)
        return name

    def step(self, name: str, formula: str, meaning: str, labels: Sequence[str] = ()) -> str:
        """Add a step, and return its name."""
        self.steps.append(Step(name, formula, meaning, labels))
        return name

    @property
    def result(self) -> str:
        return self.steps[-1].name
