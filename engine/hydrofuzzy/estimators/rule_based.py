"""What the estimators of Takagi–Sugeno rule bases share."""

import numpy as np
from numpy.typing import ArrayLike

from hydrofuzzy.comparison.explain.notation import placeholders, readable, short
from hydrofuzzy.core.arrays import Floats, chunks
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted
from hydrofuzzy.estimators.base import Regressor
from hydrofuzzy.models.contract import in_chunks
from hydrofuzzy.models.forms import RuleBase, linear_expression

_ROWS_PER_CHUNK = 256
"""Few, since each row has a membership grade for every rule and feature."""


class RuleBasedRegressor(Regressor):
    """A regressor whose model is a first-order Takagi–Sugeno rule base."""

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the target, without learning.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        x = self._inputs(X)
        return np.asarray(in_chunks(self.model_.predict, x, Progress()))

    def firing_strengths(self, X: ArrayLike) -> Floats:
        """Return each rule's share in each prediction.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_rules)
            The normalised firing strengths. Each row sums to 1.
        """
        x = self._inputs(X)
        rules = self._rule_base
        return np.concatenate([rules.weights(x[rows]) for rows in chunks(len(x), _ROWS_PER_CHUNK)])

    def summary(self) -> str:
        """Return the rules as text, with their numbers rounded for reading."""
        rules = [f"{number}. {rule}" for number, rule in enumerate(self.rules_, 1)]
        name = type(self).__name__.removesuffix("Regressor")
        return "\n".join([f"{name} with {counted(len(rules), 'rule')}", *rules])

    @property
    def _rule_base(self) -> RuleBase:
        rules: RuleBase = self._fitted_model.form()
        return rules

    @property
    def n_rules_(self) -> int:
        """The number of rules."""
        return int(self._fitted_model.rule_count)

    @property
    def centres_(self) -> Floats:
        """The centres of the membership functions, with shape (n_rules, n_features)."""
        return np.array(self._rule_base.centres)

    @property
    def widths_(self) -> Floats:
        """The widths of the membership functions, with shape (n_rules, n_features)."""
        return np.array(self._rule_base.widths)

    @property
    def consequents_(self) -> Floats:
        """Each rule's constant and then its slopes, with shape (n_rules, 1 + n_features)."""
        return self._rule_base.coefficients

    @property
    def rules_(self) -> list[str]:
        """The rules as IF–THEN sentences, in the units of X and y."""
        rules, names = self._rule_base, self._feature_names()
        parts = [part for part in (rules.centres, rules.widths, rules.slopes) if part is not None]
        sentences = []
        for premise, consequent in zip(np.stack(parts, axis=2), rules.coefficients, strict=True):
            clauses = (
                f"{name} is {rules.shape}({readable(','.join(map(short, parameters)), [])})"
                for name, parameters in zip(names, premise, strict=True)
            )
            line = readable(linear_expression(consequent, placeholders(len(names)), short), names)
            sentences.append(f"IF {' AND '.join(clauses)} THEN y = {line}")
        return sentences
