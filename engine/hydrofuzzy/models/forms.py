"""The two readable forms of a fitted model: a basis expansion and a fuzzy rule base.

Both are in the units of the model's own inputs. Expressions use the syntax of spreadsheets.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hydrofuzzy.core.arrays import Floats

NumberFormat = Callable[[float], str]
"""Writes a number: in full for a spreadsheet, or rounded for reading."""


def signed(value: float, number: NumberFormat) -> str:
    """Write a number with its sign, as '+3' or '-3', to follow an expression."""
    return ("-" if value < 0 else "+") + number(abs(value))


def linear_expression(
    coefficients: Sequence[float] | Floats, names: Sequence[str], number: NumberFormat
) -> str:
    """Write a linear model whose coefficients are the constant and then a slope for each name."""
    slopes = zip(coefficients[1:], names, strict=True)
    return number(coefficients[0]) + "".join(
        f"{signed(c, number)}*{name}" for c, name in slopes if c
    )


@dataclass(frozen=True, eq=False)
class BasisExpansion:
    """A constant plus a weighted sum of basis functions: ŷ = c + Σ βⱼ·Bⱼ(x)."""

    constant: float
    coefficients: Floats
    expressions: Callable[[Sequence[str], NumberFormat], list[str]]
    """Each term without its coefficient, given the names of the inputs."""
    values: Callable[[Floats], Floats]
    """The values of the basis functions, with shape (n_rows, n_terms)."""


@dataclass(frozen=True, eq=False)
class RuleBase:
    """A first-order Takagi–Sugeno rule base: ŷ = Σ w̄ₖ·θₖ·[1, x].

    With z = |x − centre|/width, a membership function is the Gaussian exp(−z²/2), the generalised
    bell 1/(1 + z^(2·slope)) or the triangle max(0, 1 − z). The centres, widths and slopes have
    shape (n_rules, n_inputs).
    """

    shape: Literal["gaussian", "bell", "triangle"]
    centres: Floats
    widths: Floats
    coefficients: Floats
    """The consequents θ, with shape (n_rules, 1 + n_inputs) and the constant first."""
    slopes: Floats | None = None
    min_t_norm: bool = False
    """Whether a rule fires with its least membership, squared, and not with the product."""
    nearest: int = 0
    """For triangles, how many of the nearest rules are active."""

    def subset(self, rules: list[int]) -> "RuleBase":
        return replace(
            self,
            centres=self.centres[rules],
            widths=self.widths[rules],
            coefficients=self.coefficients[rules],
            slopes=None if self.slopes is None else self.slopes[rules],
        )

    def log_memberships(self, x: Floats) -> Floats:
        """Return the log membership grades, with shape (n_rows, n_rules, n_inputs)."""
        z = abs(x[:, None] - self.centres) / self.widths
        if self.shape == "triangle":
            return np.log(1 - z, out=np.full(z.shape, -np.inf), where=z < 1 - 1e-12)
        if self.slopes is not None:
            return -np.log1p(z ** (2 * self.slopes))
        return np.asarray(-(z**2) / 2)

    def log_firings(self, x: Floats) -> Floats:
        """Return the logarithms of the firing strengths, with shape (n_rows, n_rules)."""
        logs = self.log_memberships(x)
        return np.asarray(2 * logs.min(axis=2) if self.min_t_norm else logs.sum(axis=2))

    def weights(self, x: Floats) -> Floats:
        """Return the normalised firing strengths w̄, with shape (n_rows, n_rules)."""
        firings = self.log_firings(x)
        if self.nearest:
            squares = (((x[:, None] - self.centres) / self.widths) ** 2).sum(axis=2)
            active = np.argsort(np.argsort(squares, kind="stable")) < self.nearest
            none_fires = ~np.isfinite(np.where(active, firings, -np.inf)).any(axis=1, keepdims=True)
            firings = np.where(
                active, np.where(none_fires, -np.log(squares + 1e-300), firings), -np.inf
            )
        weights = np.exp(firings - firings.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def outputs(self, x: Floats) -> Floats:
        """Return the output of each rule's consequent, with shape (n_rows, n_rules)."""
        return self.coefficients[:, 0] + x @ self.coefficients[:, 1:].T
