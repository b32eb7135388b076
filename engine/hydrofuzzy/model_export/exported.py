"""A fitted model as every format takes it: its inputs, its calculation and what to say of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Times
from hydrofuzzy.core.wording import with_unit
from hydrofuzzy.model_export.calculation import Calculation
from hydrofuzzy.models.estimator import Estimator
from hydrofuzzy.models.methods.auto import Ensemble
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.step import Step

ROWS_NOTE = "Export the model's rows of inputs (.csv) for their values over the study's record."


def one_line(text: str) -> str:
    """Return the text with a space for each line break or other character that does not print."""
    return "".join(character if character.isprintable() else " " for character in text)


def _label(name: str, unit: str) -> str:
    return name if name.endswith((f"({unit})", f"[{unit}]")) else with_unit(name, unit)


@dataclass(frozen=True)
class ModelInput:
    """One column of the rows that an exported model takes, with its fitted range."""

    name: str
    unit: str = ""
    low: float = -np.inf
    high: float = np.inf
    is_optional: bool = False

    @property
    def label(self) -> str:
        return _label(self.name, self.unit)


@dataclass(frozen=True, eq=False, kw_only=True)
class InputRows:
    """The study's own rows of the inputs, with what the program predicts from them.

    Attributes
    ----------
    keys : ndarray, shape (n_rows,)
        The times that are predicted, or the numbers of the rows in the user's table.
    x : ndarray, shape (n_rows, n_inputs)
    observed, predicted : ndarray, shape (n_rows,)
    """

    keys: Times | Ints
    x: Floats
    observed: Floats
    predicted: Floats


@dataclass(frozen=True)
class Lags:
    """How the inputs of a model are taken from series."""

    inputs: Sequence[Input]
    step: Step
    lead: int


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportedModel:
    """A fitted model that is a function of one row of inputs, in the user's units.

    Attributes
    ----------
    target, unit : str
        The name of what it predicts, and the unit of that.
    inputs : sequence of ModelInput
    calculation : Calculation
        It gives the prediction or, for a fuzzy regression, the vector of `positions`.
    load_rows : callable
        Gives `rows`, which may take long.
    notes : sequence of str
        Paragraphs that define the inputs, and say how the prediction relates to the study's.
    positions : sequence of str
        For a fuzzy regression, the names of the ends of its α-cuts. The middle one is the kernel,
        which is the crisp prediction.
    lags : Lags, optional
        For a model of lagged inputs, their definitions.
    estimator : Estimator, optional
        For a single model, that model. The inputs that it uses are the first of `inputs`.
    title : str
        The method and its settings.
    facts : mapping of str to str
        Where it comes from: the project, the study, the scenario and so on.
    """

    target: str
    unit: str
    inputs: Sequence[ModelInput]
    calculation: Calculation
    load_rows: Callable[[], InputRows]
    notes: Sequence[str] = ()
    positions: Sequence[str] = ()
    lags: Lags | None = None
    estimator: Estimator | None = None
    title: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def rows(self) -> InputRows:
        return self.load_rows()

    @property
    def target_label(self) -> str:
        return _label(self.target, self.unit)

    def is_outside(self, x: Floats) -> np.ndarray:
        """Flag the rows in which an input is outside its fitted range."""
        low, high = np.array([(item.low, item.high) for item in self.inputs]).T
        return np.asarray(((x < low) | (x > high)).any(axis=1))


def fitted_range(model: Estimator | Ensemble, item: Input) -> tuple[float, float]:
    """Return the lowest and the highest value of an input that a model was fitted on."""
    estimator = model.members[0].estimator if isinstance(model, Ensemble) else model
    column = estimator.inputs.index(item)
    return float(estimator.low[column]), float(estimator.high[column])
