"""Running a model that goes on learning: forecast first, and learn a sample once it is measured."""

from dataclasses import dataclass, replace

import numpy as np

from hydrofuzzy.arrays import Floats, Ints, Mask
from hydrofuzzy.models.contract import OnlineMethod
from hydrofuzzy.models.estimator import Estimator, Trainer
from hydrofuzzy.models.scales import Scale
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.progress import Progress
from hydrofuzzy.series.samples import Samples
from hydrofuzzy.series.step import Step


@dataclass(frozen=True, eq=False)
class Pass:
    estimator: Estimator
    """As it stands after the last observation."""
    samples: Samples
    """Those that came after the start-up, and so have a forecast."""
    predicted: Floats
    extrapolated: Mask
    rules: Ints
    start_up: int


def measured_by_issue(samples: Samples, lead: int, step: Step) -> Ints:
    """For each sample, how many observed targets had been measured when it was issued."""
    latest = step.shift(samples.times, -max(lead, 1))
    return np.searchsorted(samples.observed().times, latest, side="right").astype(np.int64)


def online_pass(
    method: OnlineMethod,
    trainer: Trainer,
    scale: Scale,
    settings: Settings,
    samples: Samples,
    known: Ints,
    progress: Progress,
) -> Pass:
    """The trainer's rows are the first observed samples. They alone give the scale and its bias."""
    transform, x, y = trainer.transformed(scale)
    model, observed = method.start(x, y, settings, progress), samples.observed()
    start_up, started = model.seen, known >= model.seen
    samples, known = samples[started], known[started]
    estimator = trainer.estimator(settings, transform, model)
    bounds = _Bounds(observed)
    moving = bounds.after(estimator, np.maximum(known, len(y)))
    lessons = (
        transform.inputs(observed.x[start_up:, estimator.used]),
        transform.target(observed.y[start_up:]),
    )
    model, forecasts = model.follow(
        *lessons, moving.model_inputs(samples.x), known - start_up, progress
    )

    # The errors of a model that has only just started say little about its bias later.
    settled = (
        (samples.times <= observed.times[len(y) - 1])
        & (known >= len(y) // 2)
        & np.isfinite(samples.y)
    )
    if scale is not Scale.RAW and settled.any():
        transform = transform.smeared(
            transform.target(samples.y[settled]) - forecasts.values[settled]
        )
    predicted, outside = replace(moving, transform=transform).finish(samples.x, forecasts.values)
    final = replace(
        bounds.after(estimator, np.array(len(observed))), transform=transform, model=model
    )
    return Pass(final, samples, predicted, outside | forecasts.uncovered, forecasts.rules, start_up)


def replay(
    method: OnlineMethod, final: Estimator, observed: Samples, training: int, learnt: int
) -> Estimator:
    """The model as it stood after `learnt` samples, of which the first `training` began it."""
    x, y = final.transform.inputs(observed.x[:, final.used]), final.transform.target(observed.y)
    model = method.start(x[:training], y[:training], method.settings(**final.settings), Progress())
    model = model.learn(x[model.seen : learnt], y[model.seen : learnt], Progress())
    return replace(_Bounds(observed).after(final, np.array(learnt)), model=model)


class _Bounds:
    """The range of what has been learnt, which widens with each new record."""

    def __init__(self, observed: Samples) -> None:
        values = np.column_stack([observed.x, observed.y])
        self._low, self._high = np.minimum.accumulate(values), np.maximum.accumulate(values)

    def after(self, estimator: Estimator, learnt: Ints) -> Estimator:
        low, high, used = self._low[learnt - 1], self._high[learnt - 1], estimator.used
        assert estimator.continuation is not None
        continuation = replace(
            estimator.continuation,
            low=low[..., used],
            high=high[..., used],
            lowest=low[..., -1],
            highest=high[..., -1],
        )
        return replace(estimator, low=low[..., :-1], high=high[..., :-1], continuation=continuation)
