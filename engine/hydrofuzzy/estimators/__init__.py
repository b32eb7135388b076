"""HydroFuzzy's methods as scikit-learn estimators. See docs/estimators.md.

This package alone needs scikit-learn, which is the optional extra `estimators`.
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "hydrofuzzy.estimators needs scikit-learn, which is not installed. "
        'Install it with: pip install "scikit-learn>=1.6"',
        name="sklearn",
    )

from hydrofuzzy.estimators.anfis import ANFISRegressor
from hydrofuzzy.estimators.denfis import DENFISRegressor
from hydrofuzzy.estimators.fuzzy_linear import FuzzyLinearRegressor
from hydrofuzzy.estimators.gsetsk import GSETSKRegressor
from hydrofuzzy.estimators.mars import MARSRegressor

__all__ = [
    "ANFISRegressor",
    "DENFISRegressor",
    "FuzzyLinearRegressor",
    "GSETSKRegressor",
    "MARSRegressor",
]
