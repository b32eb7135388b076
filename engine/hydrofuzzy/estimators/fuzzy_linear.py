"""Fuzzy linear regression as a scikit-learn regressor."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hydrofuzzy.comparison.explain.notation import readable, short
from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.estimators.base import Regressor, refusals_as_value_errors
from hydrofuzzy.models.fuzzy.positions import ALPHAS, KERNEL, LEFT, RIGHT, triangular_number
from hydrofuzzy.models.fuzzy.regression import (
    DIAMOND,
    KHAN_VALEO,
    TANAKA,
    FuzzyModel,
    KhanValeoSettings,
    TanakaSettings,
)

_METHODS = {"tanaka": TANAKA, "diamond": DIAMOND, "khan-valeo": KHAN_VALEO}


class FuzzyLinearRegressor(Regressor):
    """Fuzzy linear regression, by the method of Tanaka, of Diamond, or of Khan and Valeo.

    It predicts a fuzzy number for each sample. `predict` gives its kernel, and `predict_interval`
    its α-cut. X and y are the kernels of the data, and fuzzy data also have bounds (see `fit`).

    Parameters
    ----------
    method : {"tanaka", "diamond", "khan-valeo"}, default="tanaka"
        "tanaka" finds the narrowest band that contains every training sample, so outliers govern
        it. It takes the features as crisp. "diamond" is least squares on triangular numbers, for
        at most 10 fuzzy features. "khan-valeo" is least squares at each end of each α-cut. On
        crisp data, those two are ordinary least squares, and their intervals have no width.
    h : float, default=0.25
        For "tanaka", the α level at which the band contains every sample, from 0 to 0.99.
    plain_sum : bool, default=False
        For "tanaka", whether to minimise the sum of the coefficients' spreads instead of the mean
        width of the band. The result then depends on the units of X.
    signed : bool, default=False
        For "khan-valeo", whether a feature with a negative slope has its bounds swapped.

    Attributes
    ----------
    intercept_ : float
    coef_ : ndarray of shape (n_features,)
        The linear model of the kernel, which `predict` uses.
    fuzzy_coefficients_ : ndarray of shape (1 + n_features, 9)
        The constant and then each slope: for the left bounds at α = 0, ¼, ½ and ¾, for the kernel,
        and for the right bounds back down to α = 0.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        The names of the columns, if X had them.

    References
    ----------
    Tanaka, H., Uejima, S. and Asai, K. (1982). Linear regression analysis with fuzzy model. IEEE
    Transactions on Systems, Man, and Cybernetics 12, 903–907.

    Diamond, P. (1988). Fuzzy least squares. Information Sciences 46(3), 141–157.
    doi:10.1016/0020-0255(88)90047-3

    Khan and Valeo (2015). A new fuzzy linear regression approach for dissolved oxygen prediction.
    Hydrological Sciences Journal 60.

    Examples
    --------
    >>> from hydrofuzzy.estimators import FuzzyLinearRegressor
    >>> X, y = [[1], [1], [5], [5]], [2, 4, 10, 12]
    >>> model = FuzzyLinearRegressor(h=0.5).fit(X, y)
    >>> model.predict([[3]]).round(6)
    array([7.])
    >>> model.predict_interval([[3]], alpha=0.5).round(6)
    array([[6., 8.]])

    A fuzzy target, such as a day's median with its minimum and maximum:

    >>> bounds = [[1, 5], [3, 7], [9, 13], [11, 15]]
    >>> model = FuzzyLinearRegressor(method="diamond").fit(X, y, y_bounds=bounds)
    >>> model.predict_interval([[3]]).round(6)
    array([[ 6., 10.]])
    """

    model_: FuzzyModel

    def __init__(
        self,
        *,
        method: str = "tanaka",
        h: float = TanakaSettings.h,
        plain_sum: bool = TanakaSettings.plain_sum,
        signed: bool = KhanValeoSettings.signed,
    ) -> None:
        self.method = method
        self.h = h
        self.plain_sum = plain_sum
        self.signed = signed

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        X_bounds: ArrayLike | None = None,
        y_bounds: ArrayLike | None = None,
    ) -> Self:
        """Fit the fuzzy coefficients.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Crisp values, or the kernels of fuzzy numbers, in any units.
        X_bounds : array-like of shape (n_samples, n_features, 2 or 8), optional
        y_bounds : array-like of shape (n_samples, 2 or 8), optional
            The left and right ends of triangular fuzzy numbers. Eight values are the left bounds
            at α = 0, ¼, ½ and ¾, and then the right bounds back down to α = 0. A pipeline does
            not transform the bounds.
        """
        method = self._chosen("method", _METHODS)
        settings = self._settings(method.settings)
        x, target = self._training_data(X, y)
        fuzzy_x = _fuzzy_numbers(x, X_bounds, "X")
        fuzzy_y = _fuzzy_numbers(target, y_bounds, "y")
        # The solvers have absolute tolerances, so they are given values of about 1.
        depends_on_units = isinstance(settings, TanakaSettings) and settings.plain_sum
        x_scales = np.ones(x.shape[1]) if depends_on_units else _magnitude(x)
        y_scale = _magnitude(fuzzy_y.ravel())
        with refusals_as_value_errors(x):
            model: Any = method.fit(fuzzy_x / x_scales[:, None], fuzzy_y / y_scale, settings)
        units = y_scale / np.append(1, x_scales)
        self.model_ = replace(model, coefficients=model.coefficients * units[:, None])
        self._needs_bounds = X_bounds is not None and method is not TANAKA
        self._is_crisp = X_bounds is None and y_bounds is None and method is not TANAKA
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the kernel, which is `intercept_ + X @ coef_`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._inputs(X) @ self.coef_ + self.intercept_

    def predict_interval(
        self, X: ArrayLike, alpha: float = 0.0, *, X_bounds: ArrayLike | None = None
    ) -> Floats:
        """Predict the α-cut of each fuzzy number. It is not a confidence interval.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        alpha : float, default=0.0
            The membership level, from 0 for the support to 1 for the kernel. Between the levels
            0, ¼, ½, ¾ and 1, the bounds are interpolated linearly.
        X_bounds : array-like of shape (n_samples, n_features, 2 or 8), optional
            As in `fit`. A model that was fitted to fuzzy features needs them.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The left and right bounds. Where the regressions of "khan-valeo" cross, they are
            sorted so that the α-cuts are nested, and the cut at 1 may then differ from `predict`.
        """
        x = self._inputs(X)
        if not 0 <= alpha <= 1:
            raise ValueError(f"alpha must be a number from 0 to 1, and is {alpha}.")
        if X_bounds is None and self._needs_bounds:
            raise ValueError("The model was fitted with X_bounds, so its intervals need them too.")
        if X_bounds is None and self._is_crisp:
            warnings.warn(
                "Fitted to crisp data, this method gives intervals of no width. "
                "Give y_bounds to fit, or use method='tanaka'.",
                stacklevel=2,
            )
        positions = self.model_.predict(_fuzzy_numbers(x, X_bounds, "X"))
        levels = ALPHAS[: KERNEL + 1]
        weights = np.array([np.interp(alpha, levels, unit) for unit in np.eye(len(levels))])
        sides = positions[:, : KERNEL + 1], positions[:, : KERNEL - 1 : -1]
        return np.column_stack([side @ weights for side in sides])

    def summary(self) -> str:
        """Return a table of the coefficients at the ends of the support and at the kernel."""
        table = [("Left", "Kernel", "Right")] + [
            tuple(readable(short(value), []) for value in row)
            for row in self.fuzzy_coefficients_[:, [LEFT, KERNEL, RIGHT]]
        ]
        names = ["Term", "1", *self._feature_names()]
        return "\n".join(
            "".join(f"{cell:>12}" for cell in row) + f"  {name}"
            for row, name in zip(table, names, strict=True)
        )

    @property
    def fuzzy_coefficients_(self) -> Floats:
        """The constant and each slope at the nine positions of a fuzzy number."""
        return np.array(self._fitted_model.coefficients)

    @property
    def intercept_(self) -> float:
        """The constant of the kernel's linear model."""
        return float(self.fuzzy_coefficients_[0, KERNEL])

    @property
    def coef_(self) -> Floats:
        """The slopes of the kernel's linear model."""
        return self.fuzzy_coefficients_[1:, KERNEL]


def _magnitude(values: Floats) -> Floats:
    """Return the power of 2 above each column's largest size. Dividing by it loses no digit."""
    return np.asarray(np.ldexp(1.0, np.frexp(abs(values).max(axis=0))[1]))


def _fuzzy_numbers(kernels: Floats, bounds: ArrayLike | None, name: str) -> Floats:
    """Return the values as fuzzy numbers, with a last axis of the nine positions."""
    if bounds is None:
        return np.repeat(kernels[..., None], len(ALPHAS), axis=-1)
    ends = np.asarray(bounds, dtype=np.float64)
    shapes = [(*kernels.shape, count) for count in (2, len(ALPHAS) - 1)]
    if ends.shape not in shapes:
        raise ValueError(
            f"{name}_bounds must have the shape {shapes[0]} or {shapes[1]}, and has {ends.shape}."
        )
    if not np.isfinite(ends).all():
        raise ValueError(f"{name}_bounds contains NaN or infinity.")
    positions = np.insert(ends, ends.shape[-1] // 2, kernels, axis=-1)
    if len(disordered := np.argwhere(np.diff(positions) < 0)):
        raise ValueError(
            f"{name}_bounds must ascend, with {name} between the left and right bounds. "
            f"They do not in sample {disordered[0, 0]}, counted from 0."
        )
    is_triangle = ends.shape == shapes[0]
    return triangular_number(ends[..., 0], kernels, ends[..., 1]) if is_triangle else positions
