"""Rows of lagged inputs with their target, matched by clock time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Floats, Mask, Times
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step


@dataclass(frozen=True)
class Input:
    """A series, `lag` steps before the issue time."""

    series: str
    lag: int

    def label(self, symbols: Mapping[str, str]) -> str:
        return f"{symbols[self.series]}(t{f'−{self.lag}' if self.lag else ''})"


def describe_inputs(inputs: Sequence[Input], symbols: Mapping[str, str]) -> str:
    """'Q(t)…Q(t−3), S(t−1)'."""
    parts = []
    for name in dict.fromkeys(item.series for item in inputs):
        lags = sorted(item.lag for item in inputs if item.series == name)
        labels = [Input(name, lag).label(symbols) for lag in lags]
        unbroken = len(lags) > 2 and lags[-1] - lags[0] == len(lags) - 1
        parts += [f"{labels[0]}…{labels[-1]}"] if unbroken else labels
    return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class Samples:
    """One row for each predicted time at which every input exists. `y` is NaN if unobserved."""

    times: Times
    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Mask) -> "Samples":
        return Samples(self.times[rows], self.x[rows], self.y[rows])

    def observed(self) -> "Samples":
        return self[np.isfinite(self.y)]


def build_samples(
    data: Sequence[Series], inputs: Sequence[Input], target: str, lead: int, step: Step
) -> Samples:
    first = find(data, inputs[0].series)
    issued = step.shift(first.times[first.valid], inputs[0].lag)
    x = np.column_stack(
        [find(data, item.series).at(step.shift(issued, -item.lag), step) for item in inputs]
    )
    complete = np.isfinite(x).all(axis=1)
    times = step.shift(issued[complete], lead)
    return Samples(times, x[complete], find(data, target).at(times, step))
