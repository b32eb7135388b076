"""What all the estimators share: validation, settings and the names of the features."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.compiled import dense
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.models.settings import Settings

S = TypeVar("S", bound=Settings)
T = TypeVar("T")


class Regressor(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor whose parameters are a method's settings.

    Its fitted attributes are worked out from `model_` when they are read, so that a fit in a
    search costs no more than the method itself.
    """

    model_: Any

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    @property
    def _fitted_model(self) -> Any:
        check_is_fitted(self)
        return self.model_

    def _settings(self, settings_class: type[S], **overrides: Any) -> S:
        """Return the parameters as checked settings. None stands for the method's default."""
        values = {name: getattr(self, name) for name in settings_class.specs()} | overrides
        given = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in values.items()
            if value is not None
        }
        with refusals_as_value_errors():
            return settings_class(**given)

    def _chosen(self, parameter: str, choices: Mapping[str, T]) -> T:
        name = getattr(self, parameter)
        if not isinstance(name, str) or name not in choices:
            raise ValueError(f"The setting “{parameter}” must be one of {quoted(choices)}.")
        return choices[name]

    def _forget(self) -> None:
        self.__dict__.pop("model_", None)

    def _training_data(
        self, X: ArrayLike, y: ArrayLike, reset: bool = True
    ) -> tuple[Floats, Floats]:
        """Validate the samples, and with `reset` forget the model of an earlier fit."""
        if reset:
            self._forget()
        x, target = _clean_array(X, 2), _clean_array(y, 1)
        if x is not None and target is not None and len(x) == len(target):
            validate_data(self, X, y, reset=reset, skip_check_array=True)
            return x, target
        x, target = validate_data(self, X, y, reset=reset, dtype=np.float64, y_numeric=True)
        # A target of text or objects is converted only after scikit-learn has looked for NaN.
        target = dense(target)
        if not np.isfinite(target).all():
            raise ValueError("Input y contains NaN or infinity.")
        return dense(x), target

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return dense(validate_data(self, X, reset=False, dtype=np.float64))

    def _feature_names(self, input_features: ArrayLike | None = None) -> list[str]:
        """Return the names of the fitted columns, or x0, x1, … if they had none."""
        check_is_fitted(self)
        return list(OneToOneFeatureMixin.get_feature_names_out(self, input_features))


def _clean_array(data: Any, dimensions: int) -> Floats | None:
    """Return plain, finite numbers as a dense array, and None for anything else.

    scikit-learn's `check_array` takes as long as a small MARS fit, so it is left to convert or
    refuse only what this does not accept.
    """
    if type(data) not in (np.ndarray, pd.DataFrame, pd.Series):
        return None
    array = data if isinstance(data, np.ndarray) else data.to_numpy()
    if array.dtype.kind not in "fiu" or array.ndim != dimensions or not array.size:
        return None
    array = dense(array)
    return array if np.isfinite(array).all() else None


@contextmanager
def refusals_as_value_errors(x: Floats | None = None) -> Iterator[None]:
    """Raise a method's `Refusal` as the ValueError that scikit-learn expects, with X's size."""
    try:
        yield
    except Refusal as refusal:
        size = "" if x is None else f" (n_samples={len(x)}, n_features={x.shape[1]})"
        raise ValueError(f"{refusal}{size}") from None
