"""The fuzzy regressions of an oxygen study, with the baselines that they have to beat."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.models.fuzzy.positions import KERNEL
from hydrofuzzy.models.fuzzy.regression import (
    DIAMOND,
    KHAN_VALEO,
    TANAKA,
    AlphaCutRegression,
    FuzzyMethod,
    line_coefficients,
)
from hydrofuzzy.models.settings import Settings


def _fit_crisp(x: Floats, y: Floats, settings: Settings) -> AlphaCutRegression:
    """Fit ordinary least squares to daily means, which are given at all nine positions."""
    line = line_coefficients(x[:, :, KERNEL], y[:, KERNEL])
    return AlphaCutRegression(np.tile(line[:, None], 9), np.zeros(x.shape[1], bool), len(line))


def _fit_mean(x: Floats, y: Floats, settings: Settings) -> AlphaCutRegression:
    return AlphaCutRegression(
        np.vstack([y.mean(axis=0), np.zeros(x.shape[1:])]), np.zeros(x.shape[1], bool), 9
    )


def _fit_persistence(x: Floats, y: Floats, settings: Settings) -> AlphaCutRegression:
    """Return the model that repeats the last regressor, which is the target's own past."""
    coefficients = np.zeros((x.shape[1] + 1, 9))
    coefficients[-1] = 1
    return AlphaCutRegression(coefficients, np.zeros(x.shape[1], bool), 0)


def _baseline(
    name: str,
    label: str,
    export_name: str,
    colour: str,
    fit: Callable[[Floats, Floats, Any], AlphaCutRegression],
) -> FuzzyMethod:
    return FuzzyMethod(
        name=name,
        label=label,
        export_name=export_name,
        summary="",
        colour=colour,
        settings=Settings,
        fit=fit,
        baseline=True,
    )


CRISP = _baseline("linear", "Crisp regression", "Crisp regression", "#7f7f7f", _fit_crisp)
MEAN = _baseline("mean", "Training mean", "Training mean", "#8c6d31", _fit_mean)
PERSISTENCE = _baseline("persistence", "Persistence", "Persistence", "#a6a6c9", _fit_persistence)
FUZZY_METHODS = {m.name: m for m in (KHAN_VALEO, DIAMOND, TANAKA, CRISP, MEAN, PERSISTENCE)}
