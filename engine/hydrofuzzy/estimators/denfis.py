"""Offline and online DENFIS as a scikit-learn regressor."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.estimators.online import OnlineRegressor
from hydrofuzzy.models.methods import denfis, denfis_online
from hydrofuzzy.models.methods.denfis import DenfisSettings
from hydrofuzzy.models.methods.denfis_online import OnlineDenfis, OnlineDenfisSettings


class DENFISRegressor(OnlineRegressor):
    """The dynamic evolving neural-fuzzy inference system (DENFIS) of Kasabov and Song (2002).

    The evolving clustering method (ECM) puts a linear rule on each cluster of the features. A
    prediction blends the nearest rules by their triangular membership functions. The features
    need no scaling.

    Parameters
    ----------
    dthr : float, default=None
        The largest radius of a cluster, as a share of the features' range, from 0.005 to 1. Less
        gives more rules, and it is the parameter to tune. None is 0.1 for a model that starts
        offline, and 0.2 for one that starts online.
    active_rules : int, default=3
        How many of the nearest rules share each prediction, from 1 to 10.
    ecmc_epochs : int, default=0
        The passes of constrained optimisation (ECMc) of the cluster centres, from 0 to 50.
    ridge : float, default=0.1
        How strongly each rule is pulled towards the global linear model, from 0.0001 to 100.
    backpropagation_epochs : int, default=0
        The passes that refine all the consequents together, from 0 to 500. A model that has them
        cannot learn online.
    online : bool, default=False
        Whether `fit` learns the samples one by one, as `partial_fit` always does.
    start_up : int, default=365
        How many samples online learning fits offline at first, from 6 to 100000. They fix the
        scaling, and are at most half of the samples.
    forgetting : float, default=0.999
        In online learning, the weight that a rule's older samples keep at each use, from 0.8 to 1.

    Attributes
    ----------
    n_rules_ : int
    rules_ : list of str
        The rules, in which triangle(c, w) is the membership function max(0, 1 − |x − c|/w).
    centres_, widths_ : ndarray of shape (n_rules, n_features)
        Their c and w, in the units of X.
    consequents_ : ndarray of shape (n_rules, 1 + n_features)
        Each rule's constant and then its slopes, in the units of X and y.
    n_samples_seen_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        The names of the columns, if X had them.

    Notes
    -----
    ECM makes one pass, so the rules depend on the order of the samples even offline.

    A model that starts online keeps its samples until it has twice `start_up`, so that chunks give
    the same model as one pass. After an offline `fit`, `partial_fit` goes on from those rules and
    their scaling.

    References
    ----------
    Kasabov, N. K. and Song, Q. (2002). DENFIS: dynamic evolving neural-fuzzy inference system and
    its application for time-series prediction. IEEE Transactions on Fuzzy Systems 10(2), 144–154.
    doi:10.1109/91.995117

    Examples
    --------
    >>> import numpy as np
    >>> from hydrofuzzy.estimators import DENFISRegressor
    >>> X = np.random.default_rng(0).uniform([0, 0], [500, 3], (1000, 2))
    >>> y = np.sqrt(X[:, 0]) * np.sin(X[:, 1])
    >>> model = DENFISRegressor(dthr=0.08).fit(X[:800], y[:800])
    >>> model.score(X[800:], y[800:]) > 0.97
    True

    Learning in chunks gives the model of one online pass.

    >>> stream = DENFISRegressor()
    >>> for start in range(0, 1000, 100):
    ...     stream = stream.partial_fit(X[start : start + 100], y[start : start + 100])
    >>> np.allclose(stream.predict(X), DENFISRegressor(online=True).fit(X, y).predict(X))
    True
    """

    def __init__(
        self,
        *,
        dthr: float | None = None,
        active_rules: int = DenfisSettings.active_rules,
        ecmc_epochs: int = DenfisSettings.ecmc_epochs,
        ridge: float = DenfisSettings.ridge,
        backpropagation_epochs: int = DenfisSettings.backpropagation_epochs,
        online: bool = False,
        start_up: int = OnlineDenfisSettings.start_up,
        forgetting: float = OnlineDenfisSettings.forgetting,
    ) -> None:
        self.dthr = dthr
        self.active_rules = active_rules
        self.ecmc_epochs = ecmc_epochs
        self.ridge = ridge
        self.backpropagation_epochs = backpropagation_epochs
        self.online = online
        self.start_up = start_up
        self.forgetting = forgetting

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit new rules, offline or in one online pass.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            In any units. Fewer than 3·(n_features + 1) samples give a warning.
        y : array-like of shape (n_samples,)
        """
        if not isinstance(self.online, bool | np.bool_):
            raise ValueError("The setting “online” must be true or false.")
        x, target = self._training_data(X, y)
        if self.online:
            self._start_online(x, target)
        else:
            self._fit_offline(x, target)
        self.n_samples_seen_ = len(x)
        if len(x) < (needed := denfis.min_rows(x.shape[1])):
            warnings.warn(
                f"DENFIS needs {needed} samples to fit a rule, and has {len(x)}. "
                "Every rule is close to one ridge regression.",
                stacklevel=2,
            )
        return self

    def _fit_offline(self, x: Floats, y: Floats) -> None:
        settings = self._settings(DenfisSettings)
        online_settings = self._settings(OnlineDenfisSettings, dthr=settings.dthr)
        fitted = denfis.initialise_rules(x, y, settings, Progress(), allow_few_rows=True)
        if epochs := settings.backpropagation_epochs:
            self.model_ = denfis.backpropagate(fitted[0], x, y, epochs, Progress())
        else:
            self.model_ = OnlineDenfis(online_settings, *fitted, len(x))
        self._start_up_samples: tuple[Floats, Floats] | None = None

    def _start_online(self, x: Floats, y: Floats) -> None:
        settings = self._present_settings()
        model = denfis_online.start(x, y, settings, Progress(), allow_few_rows=True)
        rows = model.samples_seen
        self.model_ = model.learn(x[rows:], y[rows:], Progress())
        is_started = rows >= max(settings.start_up, denfis.min_rows(x.shape[1]))
        self._start_up_samples = None if is_started else (x.copy(), y.copy())

    def _present_settings(self) -> OnlineDenfisSettings:
        model = getattr(self, "model_", None)
        if self.backpropagation_epochs or not isinstance(model, OnlineDenfis | None):
            raise ValueError(
                "DENFIS cannot learn online with back-propagation. "
                "Fit it with backpropagation_epochs=0."
            )
        dthr = model.settings.dthr if model and self.dthr is None else self.dthr
        return self._settings(OnlineDenfisSettings, dthr=dthr)

    def _learn(self, x: Floats, y: Floats) -> None:
        if self._start_up_samples is None:
            super()._learn(x, y)
        else:
            earlier_x, earlier_y = self._start_up_samples
            self._start_online(np.vstack([earlier_x, x]), np.append(earlier_y, y))

    def _predict_then_learn(self, x: Floats, y: Floats) -> Floats:
        early: list[float] = []
        while self._start_up_samples is not None and len(early) < len(x):
            row = slice(len(early), len(early) + 1)
            early.append(self.model_.predict(x[row])[0])
            self._learn(x[row], y[row])
        return np.append(early, super()._predict_then_learn(x[len(early) :], y[len(early) :]))
