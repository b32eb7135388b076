"""A fitted model with its rows and their names, from which every view of a model is made.

Nothing here needs dates, so the same views serve records and ordinary tables.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from hydrofuzzy.comparison.online import replay
from hydrofuzzy.core.arrays import Floats, Ints, Mask, Times
from hydrofuzzy.core.wording import time_text, with_unit
from hydrofuzzy.models.contract import Method, OnlineMethod
from hydrofuzzy.models.estimator import Estimator
from hydrofuzzy.models.forms import RuleBase
from hydrofuzzy.models.methods.auto import Ensemble
from hydrofuzzy.presentation.values import Style
from hydrofuzzy.series.lagged_table import LaggedTable

_TYPICAL_ROWS = 600


@dataclass(frozen=True)
class Variable:
    """An input or the target of a model, as it is shown."""

    name: str
    unit: str = ""
    style: Style = Style.AMOUNT
    caption: str = ""
    """What figures call it, if not by the name that it has in equations."""

    @property
    def title(self) -> str:
        return self.caption or self.name

    @property
    def label(self) -> str:
        return with_unit(self.title, self.unit)

    def text(self, value: float) -> str:
        """Return a value with its unit."""
        return f"{self.style.text(value)} {self.unit}".strip()


@dataclass(frozen=True, eq=False)
class OnlineHistory:
    """What an online model learnt, from which any of its earlier states can be replayed."""

    observed: LaggedTable
    training: int
    """How many of the observed samples initialised it."""
    learnt: Ints
    """For each row of `ModelData.x`, how many samples it had learnt when it predicted that row."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelData:
    """The rows of a model, in the user's units.

    Attributes
    ----------
    inputs : sequence of Variable
        One for each column of `x`, which are the model's `inputs`.
    target : Variable
    x : ndarray, shape (n_rows, n_inputs)
    y : ndarray, shape (n_rows,)
        NaN where the target was not observed.
    fitted : ndarray of bool, shape (n_rows,)
        The rows that the model was fitted on.
    times : ndarray of datetime64, shape (n_rows,), optional
        The times predicted, in ascending order.
    row_numbers : ndarray of int, shape (n_rows,), optional
        Without times, each row's number in the user's table. The default counts from 1.
    reported : ndarray, shape (n_rows,), optional
        The study's prediction of each row, after any post-processing, or NaN.
    held_out : ndarray of bool, shape (n_rows,), optional
        The rows whose `reported` value came from an earlier fit that left them out.
    history : OnlineHistory, optional
        Only an online model has one.
    """

    inputs: Sequence[Variable]
    target: Variable
    x: Floats
    y: Floats
    fitted: Mask
    times: Times | None = None
    row_numbers: Ints | None = None
    reported: Floats | None = None
    held_out: Mask | None = None
    history: OnlineHistory | None = None

    @cached_property
    def keys(self) -> Times | Ints:
        """What identifies each row to the user: its time, or else its number."""
        if self.times is not None:
            return self.times
        return np.arange(1, len(self.x) + 1) if self.row_numbers is None else self.row_numbers

    def key_text(self, row: int) -> str:
        return key_text(self.keys[row])

    @cached_property
    def typical(self) -> Floats:
        """A sample of input rows, spread evenly over the fitted ones."""
        return evenly_spaced(self.x[self.fitted], _TYPICAL_ROWS)

    @cached_property
    def learnt(self) -> Mask:
        """The rows that the final model has learnt, which for an online model are all observed."""
        return np.isfinite(self.y) if self.history else self.fitted


@dataclass(frozen=True, eq=False)
class ExplainedModel:
    """A fitted model of rows, with its method and its data.

    The data is loaded only when a view is built, so that listing the views costs nothing.
    """

    model: Estimator | Ensemble
    method: Method
    load_data: Callable[[], ModelData]

    @cached_property
    def data(self) -> ModelData:
        return self.load_data()

    @property
    def estimator(self) -> Estimator:
        """The model, which must be a single one."""
        assert isinstance(self.model, Estimator)
        return self.model

    @cached_property
    def used(self) -> list[int]:
        """The columns of `data.x` that the model uses."""
        return [self.model.inputs.index(item) for item in self.model.used_inputs]

    @property
    def used_inputs(self) -> list[Variable]:
        return [self.data.inputs[column] for column in self.used]

    def model_at(self, row: int) -> Estimator | Ensemble:
        """Return the model as it stood at a row. Only an online model changes."""
        if (history := self.data.history) is None:
            return self.model
        method = cast(OnlineMethod, self.method)
        learnt = int(history.learnt[row])
        return replay(method, self.estimator, history.observed, history.training, learnt)

    def title(self, subject: str) -> str:
        """Return the title of a view of the final model, such as 'The rules of DENFIS'."""
        when = " at the end of the record" if self.method.learns_online else ""
        return f"{subject} of {self.method.label}{when}"


def key_text(key: np.datetime64 | np.int64) -> str:
    """Return a row's time, or its number as in 'row 12'."""
    return time_text(key) if isinstance(key, np.datetime64) else f"row {key:,}"


def rules_of(estimator: Estimator) -> RuleBase:
    """Return the rule base of a fuzzy model."""
    return cast(RuleBase, estimator.model.form())


def evenly_spaced(rows: Floats, max_rows: int) -> Floats:
    """Return at most so many of the rows, from the first to the last."""
    positions = np.linspace(0, len(rows) - 1, min(max_rows, len(rows)))
    return np.asarray(rows[positions.round().astype(int)])
