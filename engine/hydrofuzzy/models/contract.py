"""What every method provides. A model sees only arrays: time belongs to the run loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from hydrofuzzy.arrays import Floats, Mask
from hydrofuzzy.errors import Refusal
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.progress import Progress
from hydrofuzzy.wording import counted

S = TypeVar("S", bound=Settings)


class Model(ABC):
    """A fitted model. Each is a frozen dataclass of arrays and numbers, and is saved as such."""

    @abstractmethod
    def predict(self, x: Floats) -> Floats:
        """One value for each row of `x`, whatever the other rows are."""

    @abstractmethod
    def describe(self) -> str:
        """Its size or equation in a few words: '12 rules'."""

    def uncovered(self, x: Floats) -> Mask:
        """Rows that the model itself knows to be far from all that it has learnt."""
        return np.zeros(len(x), dtype=bool)


FitEach = Callable[[Floats, Floats, Sequence[S], Progress], Iterator[Model]]
"""Yields a model for each of a group of settings that differ only in their staged field."""


def one_by_one(fit: Callable[[Floats, Floats, S, Progress], Model]) -> FitEach[S]:
    return lambda x, y, group, progress: (fit(x, y, settings, progress) for settings in group)


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    summary: str
    colour: str
    settings: type[Settings]
    model: type[Model]
    fit_each: FitEach[Any]
    cost: float = 1.0
    """The rough time of one fit beside other methods', for the estimate of time left."""
    baseline: bool = False
    """Baselines are fitted on the raw scale and extrapolate by their own equation."""

    def fit(self, x: Floats, y: Floats, settings: Settings, progress: Progress) -> Model:
        return next(self.fit_each(x, y, [settings], progress))


def require_rows(rows: int, needed: int, purpose: str) -> None:
    if rows < needed:
        raise Refusal(f"{purpose} needs at least {counted(needed, 'row')}, and has {rows:,}.")


@dataclass(frozen=True, eq=False)
class UnitBox:
    """u = (x − min)/(max − min), frozen at fitting. Later values may fall outside [0, 1]."""

    low: Floats
    span: Floats

    @classmethod
    def around(cls, x: Floats) -> "UnitBox":
        span = np.ptp(x, axis=0)
        return cls(x.min(axis=0), np.where(span > 0, span, 1.0))

    def scale(self, x: Floats) -> Floats:
        return np.ascontiguousarray((x - self.low) / self.span)


def with_constant(x: Floats) -> Floats:
    """The regressors [1, x]."""
    return np.column_stack([np.ones(len(x)), x])


def least_squares(design: Floats, y: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(design, y, rcond=None)[0], dtype=np.float64)
