"""A series that another program simulated, in the place of a method and its fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.models.contract import Method
from hydrofuzzy.models.fitted import Predictions, PredictionTask
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.series import Series, find

_COLOURS = ("#117733", "#661100", "#6699cc")


def external_method(series: str, index: int, taken: Mapping[str, Method]) -> Method:
    """Return the method of a study's simulated series. Its name differs from all that are taken."""
    label = f"{series} (simulated)"
    return Method(
        name=label if series in taken else series,
        label=label,
        summary="It was simulated by another program, and is not ranked.",
        colour=_COLOURS[index % len(_COLOURS)],
        settings=Settings,
        ranked=False,
    )


@dataclass(frozen=True)
class ExternalSimulation:
    """A simulated series as a `FittedModel`."""

    series: Series
    rule_count = None

    def describe(self, method: Method) -> str:
        return "simulated by another program"

    def describe_inputs(self, scenario: Sequence[Input], symbols: Mapping[str, str]) -> str:
        return "not known"

    def needed_inputs(self, target: str) -> Sequence[Input]:
        return ()

    def predict_record(self, task: PredictionTask) -> Predictions:
        times = find(task.data, task.target).times
        values = self.series.at(times, task.step)
        rows = np.isfinite(values)
        return Predictions(times=times[rows], values=values[rows], extrapolated=~rows[rows])

    def why_not_ready(self, task: PredictionTask, issued: np.datetime64) -> str:
        return "only the program that simulated it can continue it"
