"""GSETSK as a scikit-learn regressor."""

from typing import Self

from numpy.typing import ArrayLike

from hydrofuzzy.core.arrays import Floats
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.estimators.online import OnlineRegressor
from hydrofuzzy.models.methods.gsetsk import GSETSK, GsetskSettings


class GSETSKRegressor(OnlineRegressor):
    """The generic self-evolving Takagi–Sugeno–Kang model (GSETSK), after Ashrafi et al. (2019).

    It learns one sample at a time from the first, and its rules grow, merge and fade. The order of
    the samples therefore matters, and the latest count most. The features need no scaling. This is
    a reconstruction from the paper's prose, with HydroFuzzy's own formulas and defaults.

    Parameters
    ----------
    width : float, default=0.25
        The width of a new membership function, as a share of its feature's range, from 0.02 to 2.
        Less gives more rules, up to a limit of 50, and it is the parameter to tune.
    decay : float, default=0.997
        What an unused rule keeps of its potential at each sample, from 0.5 to 1. With 1, no rule
        fades, which suits samples that are not a time series.
    forgetting : float, default=0.9995
        The weight that older samples keep at each sample, from 0.8 to 1.
    shrinkage : float, default=5.0
        The pull of each rule towards the global linear model, in samples, from 0.001 to 1000.

    Attributes
    ----------
    n_rules_ : int
    rules_ : list of str
        The rules, in which gaussian(c, w) is the membership function exp(−((x − c)/w)²/2). A rule
        fires with the square of its least membership.
    centres_, widths_ : ndarray of shape (n_rules, n_features)
        Their c and w, in the units of X. The width is vast for a feature that has never varied.
    consequents_ : ndarray of shape (n_rules, 1 + n_features)
        Each rule's constant and then its slopes, in the units of X and y.
    n_samples_seen_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        The names of the columns, if X had them.

    References
    ----------
    Ashrafi, M., Chua, L. H. C. and Quek, C. (2019). The applicability of Generic Self-Evolving
    Takagi-Sugeno-Kang neuro-fuzzy model in modeling rainfall–runoff and river routing. Hydrology
    Research 50(4).

    Examples
    --------
    >>> import numpy as np
    >>> from hydrofuzzy.estimators import GSETSKRegressor
    >>> X = np.random.default_rng(0).uniform([0, 0], [500, 3], (1000, 2))
    >>> y = np.sqrt(X[:, 0]) * np.sin(X[:, 1])
    >>> model = GSETSKRegressor().fit(X[:400], y[:400]).partial_fit(X[400:800], y[400:800])
    >>> model.n_samples_seen_
    800
    >>> model.score(X[800:], y[800:]) > 0.9
    True
    """

    def __init__(
        self,
        *,
        width: float = GsetskSettings.width,
        decay: float = GsetskSettings.decay,
        forgetting: float = GsetskSettings.forgetting,
        shrinkage: float = GsetskSettings.shrinkage,
    ) -> None:
        self.width = width
        self.decay = decay
        self.forgetting = forgetting
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Start a new model, and learn the samples in order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            In any units.
        y : array-like of shape (n_samples,)
        """
        self._forget()
        return self.partial_fit(X, y)

    def _start_online(self, x: Floats, y: Floats) -> None:
        self.model_ = GSETSK.fit(x, y, self._present_settings(), Progress())

    def _present_settings(self) -> GsetskSettings:
        return self._settings(GsetskSettings)
