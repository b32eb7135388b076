"""A fitted model with all that surrounds it: its inputs, its scale and its limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.arrays import Floats, Ints, Mask
from hydrofuzzy.errors import Refusal
from hydrofuzzy.models.contract import Method, Model
from hydrofuzzy.models.extrapolation import Continuation
from hydrofuzzy.models.scales import Scale, Transform
from hydrofuzzy.models.settings import Settings, Value
from hydrofuzzy.progress import Progress
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.units import SEDIMENT, Quantity

_SIGNED = (Quantity.TEMPERATURE, Quantity.STAGE)
"""Their zero is arbitrary, so they are never transformed or clipped."""


@dataclass(frozen=True, eq=False)
class Estimator:
    """Takes and gives values in the user's units."""

    inputs: tuple[Input, ...]
    low: Floats
    high: Floats
    used: Ints
    """The inputs that the model sees."""
    settings: dict[str, Value]
    transform: Transform
    model: Model
    continuation: Continuation | None
    never_negative: bool

    def predict(self, x: Floats) -> Floats:
        return self._predict(x)[0]

    def extrapolated(self, x: Floats) -> Mask:
        outside = np.asarray(((x < self.low) | (x > self.high)).any(axis=1))
        return outside | self._predict(x)[1] | self.model.uncovered(self._model_inputs(x))

    def _model_inputs(self, x: Floats) -> Floats:
        used = x[:, self.used]
        return self.transform.inputs(self.continuation.inside(used) if self.continuation else used)

    def _predict(self, x: Floats) -> tuple[Floats, Mask]:
        values = self.transform.back(self.model.predict(self._model_inputs(x)))
        if self.never_negative:
            values = np.maximum(values, 0)
        if self.continuation is None:
            return values, np.zeros(len(x), dtype=bool)
        values, held = self.continuation.extend(x[:, self.used], values)
        return (np.maximum(values, 0) if self.never_negative else values), held


@dataclass(frozen=True)
class Columns:
    """What the columns of `x` and the target are."""

    inputs: tuple[Input, ...]
    quantities: tuple[Quantity, ...]
    target: Quantity
    used: tuple[int, ...]

    def latest(self, *quantities: Quantity) -> list[int]:
        """The shortest lag in use of each series of these quantities."""
        by_lag = sorted(self.used, key=lambda column: -self.inputs[column].lag)
        newest = sorted({self.inputs[column].series: column for column in by_lag}.values())
        return [column for q in quantities for column in newest if self.quantities[column] is q]


class Trainer:
    """Fits any number of candidates of one method to the same rows."""

    def __init__(self, method: Method, columns: Columns, x: Floats, y: Floats) -> None:
        self._method, self._columns, self._y = method, columns, y
        self._low, self._high = x.min(axis=0), x.max(axis=0)
        self._x = x[:, columns.used]
        self._never_negative = columns.target not in _SIGNED and bool(y.min() >= 0)
        self._continuation = None if method.baseline else self._fit_continuation()

    def _fit_continuation(self) -> Continuation:
        columns = self._columns
        flows = columns.latest(Quantity.DISCHARGE, Quantity.STAGE) or columns.latest(
            Quantity.UNKNOWN
        )
        use_rating = columns.target in SEDIMENT and bool(columns.latest(Quantity.DISCHARGE))
        positions = np.array([columns.used.index(column) for column in flows], dtype=np.int64)
        return Continuation.fit(self._x, self._y, positions, use_rating)

    def fit_each(
        self, scale: Scale, group: Sequence[Settings], progress: Progress
    ) -> Iterator[Estimator]:
        if scale is not Scale.RAW and not self._never_negative:
            raise Refusal(f"The {scale.label} scale needs a target that cannot be negative.")
        columns = self._columns
        unsigned = np.array([columns.quantities[column] not in _SIGNED for column in columns.used])
        transform = Transform.fit(scale, self._x, self._y, unsigned)
        x, y = transform.inputs(self._x), transform.target(self._y)
        for settings, model in zip(
            group, self._method.fit_each(x, y, group, progress), strict=True
        ):
            yield Estimator(
                columns.inputs,
                self._low,
                self._high,
                np.array(columns.used, dtype=np.int64),
                settings.values(),
                transform if scale is Scale.RAW else transform.smeared(y - model.predict(x)),
                model,
                self._continuation,
                self._never_negative,
            )
