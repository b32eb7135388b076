"""MARS as a scikit-learn regressor and transformer."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin

from hydrofuzzy.comparison.explain.notation import placeholders, readable, short
from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted
from hydrofuzzy.estimators.base import Regressor, refusals_as_value_errors
from hydrofuzzy.models.contract import FitLog
from hydrofuzzy.models.forms import NumberFormat
from hydrofuzzy.models.methods import mars
from hydrofuzzy.models.methods.mars import Mars, MarsSettings


class MARSRegressor(TransformerMixin, Regressor):
    """Multivariate adaptive regression splines (MARS), following Friedman (1991).

    The model is a constant plus weighted products of the hinge functions max(0, x − t) and
    max(0, t − x). A forward pass adds pairs of hinges at the best knots t, and a backward pass
    prunes them by generalised cross-validation (GCV). The features need no scaling.

    Parameters
    ----------
    degree : int, default=1
        The most features that may interact in one basis function, from 1 to 4.
    max_terms : int, default=0
        The most basis functions in the forward pass, including the constant, from 0 to 201. With
        0, the limit is 21, or twice the features plus one if that is more.
    threshold : float, default=0.001
        The forward pass stops when a pair raises R² by less than this, from 1e-06 to 0.5.
    from_line : bool, default=False
        Whether the forward pass starts with a linear term for every feature.
    cubic : bool, default=False
        Whether to round the corners of the final hinges, which makes the slope continuous.
    every_knot : bool, default=False
        Whether to try a knot at every value, without Friedman's minimum span and end span.

    Attributes
    ----------
    basis_functions_ : list of str
        The basis functions that were kept. The first is the constant, "1".
    coefficients_ : ndarray of shape (n_terms,)
        Their coefficients, so that `predict(X)` is `transform(X) @ coefficients_`.
    gcv_ : float
        The GCV of the pruned model, in the squared unit of y. It precedes any cubic smoothing.
    gcv_path_ : ndarray
        The GCV of the backward pass's subsets of 1, 2, … basis functions.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        The names of the columns, if X had them.

    Notes
    -----
    GCV = RSS/(N·(1 − C/N)²) for N samples and M basis functions, with C = M + d·(M − 1)/2. The
    penalty d is 2 at degree 1 and otherwise 3. Above 50,000 samples, the knots are sought in a
    seeded subsample, and the terms are pruned and fitted on every sample.

    References
    ----------
    Friedman, J. H. (1991). Multivariate adaptive regression splines. The Annals of Statistics
    19(1), 1–67. doi:10.1214/aos/1176347963

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from hydrofuzzy.estimators import MARSRegressor
    >>> X = pd.DataFrame({"flow": np.arange(101.0)})
    >>> y = 2 + 3 * np.maximum(0, X["flow"] - 40)
    >>> model = MARSRegressor(every_knot=True).fit(X, y)
    >>> model.basis_functions_
    ['1', 'max(0, flow − 40)']
    >>> model.coefficients_.round(6)
    array([2., 3.])
    >>> model.predict(pd.DataFrame({"flow": [10, 50]})).round(6)
    array([ 2., 32.])
    """

    model_: Mars

    def __init__(
        self,
        *,
        degree: int = MarsSettings.degree,
        max_terms: int = MarsSettings.max_terms,
        threshold: float = MarsSettings.threshold,
        from_line: bool = MarsSettings.from_line,
        cubic: bool = MarsSettings.cubic,
        every_knot: bool = MarsSettings.every_knot,
    ) -> None:
        self.degree = degree
        self.max_terms = max_terms
        self.threshold = threshold
        self.from_line = from_line
        self.cubic = cubic
        self.every_knot = every_knot

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the basis functions and fit their coefficients.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            At least five samples, in any units.
        y : array-like of shape (n_samples,)
        """
        settings = self._settings(MarsSettings)
        x, target = self._training_data(X, y)
        log = FitLog()
        with refusals_as_value_errors(x):
            self.model_ = mars.fit(x, target, settings, Progress(), log)
        self.gcv_path_ = np.array(log.gcv)
        self.gcv_ = log.gcv[len(self.model_.coefficients) - 1]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the target.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        x = self._inputs(X)
        return self.model_.predict(x)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the values of the basis functions, as features for another model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_terms)
            The first column is the constant.
        """
        x = self._inputs(X)
        return self.model_.basis(x)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return the basis functions as the names of the columns of `transform`."""
        names = self._feature_names(input_features)
        return np.array(self._basis_functions(names, "{:.10g}".format), dtype=object)

    def summary(self) -> str:
        """Return the GCV and a table of the basis functions, rounded for reading."""
        terms = self._basis_functions(self._feature_names(), short)
        heading = f"MARS with {counted(len(terms), 'basis function')}, GCV {short(self.gcv_)}"
        coefficients = [readable(short(value), []) for value in self.coefficients_]
        rows = zip(["Coefficient", *coefficients], ["Basis function", *terms], strict=True)
        return "\n".join([heading, *(f"{coefficient:>12}  {term}" for coefficient, term in rows)])

    def _basis_functions(self, names: list[str], number: NumberFormat) -> list[str]:
        expressions = self.model_.form().expressions(placeholders(len(names)), number)
        return ["1", *(readable(expression, names) for expression in expressions)]

    @property
    def basis_functions_(self) -> list[str]:
        """The basis functions as text, with the constant first."""
        return list(self.get_feature_names_out())

    @property
    def coefficients_(self) -> Floats:
        """The coefficient of each of `basis_functions_`."""
        return np.array(self._fitted_model.coefficients)
