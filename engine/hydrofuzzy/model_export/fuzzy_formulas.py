"""The formulas of a fuzzy linear regression."""

from collections.abc import Callable, Sequence

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.model_export.calculation import Calculation, exact, vector
from hydrofuzzy.models.forms import signed
from hydrofuzzy.models.fuzzy.regression import (
    AlphaCutRegression,
    DiamondRegression,
    FuzzyModel,
    TanakaRegression,
)

InputAt = Callable[[int, int], str]
"""Gives the formula of a regressor at a position, which is one of those that the model has."""


def add_fuzzy_regression(
    calculation: Calculation,
    model: FuzzyModel,
    input_at: InputAt,
    alphas: Floats,
    labels: Sequence[str],
) -> None:
    """Add the step `positions`, which is `model.predict_unsorted` at the positions of `alphas`."""
    meaning = "The ends of each α-cut, with the kernel between them"
    last = model.coefficients.shape[1] - 1
    if not isinstance(model, TanakaRegression | DiamondRegression):
        formulas = [_at_position(model, input_at, position) for position in range(last + 1)]
    else:
        for name, position in (("left", 0), ("centre", last // 2), ("right", last)):
            formula = _at_position(model, input_at, position)
            calculation.step(name, formula, f"The {name} corner of the predicted triangle")
        ends = ["left"] * (len(alphas) // 2) + ["centre"] + ["right"] * (len(alphas) // 2)
        formulas = [
            f"{end} + {exact(alpha)}*(centre - {end})" if 0 < alpha < 1 else end
            for end, alpha in zip(ends, alphas, strict=True)
        ]
    calculation.step("positions", vector(formulas), meaning, labels)


def _at_position(model: FuzzyModel, input_at: InputAt, position: int) -> str:
    constant, *slopes = model.coefficients
    last = len(constant) - 1
    kernel = last // 2
    formula = exact(constant[position])
    for regressor, slope in enumerate(slopes):
        if isinstance(model, AlphaCutRegression):
            paired = last - position if model.mirrored[regressor] else position
            formula += f"{signed(slope[position], exact)}*{input_at(regressor, paired)}"
            continue
        crisp = input_at(regressor, kernel)
        formula += f"{signed(slope[kernel], exact)}*{crisp}"
        if spread := slope[position] - slope[kernel]:
            formula += f"{signed(spread, exact)}*ABS({crisp})"
    return formula
