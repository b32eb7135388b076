"""What a model predicts beyond the range of inputs that it was fitted on.

A flexible model may collapse or explode there. So it is only ever asked about inputs held to that
range, and its answer at the edge is continued by a global fit: the rating curve for a flow above
the record, and otherwise a line.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.models.methods.baselines import Line, RatingCurve, fit_rating_curve

MAX_FACTOR = 2.5
"""In a flood far beyond the record, a prediction stays within this factor of the global fits."""
FULL_EFFECT_EXCESS = 0.25
"""That limit takes full effect this far beyond the record, as a share of the fitted range."""


@dataclass(frozen=True, eq=False)
class Extrapolator:
    """The fitted range of a model, and the global fits that continue it beyond that range.

    For an online model, the four bounds may have one row for each prediction.
    """

    low: Floats
    high: Floats
    flows: Ints
    """The inputs that show a flood: the latest value of each flow or stage."""
    line: Line
    rating: RatingCurve | None
    """On the first of `flows`."""
    lowest: Floats
    highest: Floats
    high_water: float
    """The target's 95th percentile."""

    @classmethod
    def fit(cls, x: Floats, y: Floats, flows: Ints, use_rating: bool) -> "Extrapolator":
        rating = _rising_rating(x[:, flows[0]], y) if use_rating else None
        inputs = (x.min(axis=0), x.max(axis=0))
        targets = (y.min(keepdims=True), y.max(keepdims=True))
        return cls(
            *inputs, flows, _monotone_line(x, y), rating, *targets, float(np.percentile(y, 95))
        )

    def clip(self, x: Floats) -> Floats:
        return np.clip(x, self.low, self.high)

    def extrapolate(self, x: Floats, at_boundary: Floats) -> tuple[Floats, Mask]:
        """Continue a model's predictions from the boundary of its fitted range.

        To a first approximation, ŷ(x) = f(clip(x)) + g(x) − g(clip(x)) for the model f and the
        global fit g. Inputs that are each in range can still be a combination never seen, so a
        value further than one range of the target from those fitted is replaced by the line's.

        Parameters
        ----------
        x : ndarray, shape (n_rows, n_inputs)
            The model's inputs, in the user's units.
        at_boundary : ndarray, shape (n_rows,)
            The model's predictions at `clip(x)`, in the target's unit.

        Returns
        -------
        values : ndarray, shape (n_rows,)
        replaced : ndarray of bool, shape (n_rows,)
            Where the line's value replaced the model's.
        """
        span = self.highest - self.lowest
        margin = span + 1e-9 * abs(self.highest)
        replaced = np.asarray(
            (at_boundary < self.lowest - margin) | (at_boundary > self.highest + margin)
        )
        values = np.where(replaced, self.line.predict(self.clip(x)), at_boundary)
        beyond = np.flatnonzero(((x < self.low) | (x > self.high)).any(axis=1))
        if len(beyond):
            values[beyond] = self._for_rows(beyond)._extrapolate_rows(x[beyond], values[beyond])
        return values, replaced

    def _for_rows(self, rows: Ints) -> "Extrapolator":
        if self.low.ndim == 1:
            return self
        return replace(
            self,
            low=self.low[rows],
            high=self.high[rows],
            lowest=self.lowest[rows],
            highest=self.highest[rows],
        )

    def _extrapolate_rows(self, x: Floats, at_boundary: Floats) -> Floats:
        inside = self.clip(x)
        global_fit = self.line.predict(x)
        growth = global_fit - self.line.predict(inside)
        ranges = np.where(self.high > self.low, self.high - self.low, np.inf)
        excess = ((x - self.high) / ranges)[:, self.flows]
        lower_fit = global_fit
        if self.rating is not None:
            flow = self.flows[:1]
            flooded = excess[:, 0] > 0
            rated = self.rating.predict(x[:, flow])
            rated_at_boundary = self.rating.predict(inside[:, flow])
            # A model that lies below the rating curve at the edge grows in proportion.
            share = np.divide(
                at_boundary,
                rated_at_boundary,
                out=np.ones(len(x)),
                where=rated_at_boundary > np.maximum(at_boundary, 0),
            ).clip(0)
            growth = np.where(flooded, share * (rated - rated_at_boundary), growth)
            global_fit = np.where(flooded, rated, global_fit)
            lower_fit = np.minimum(lower_fit, global_fit)
        values = at_boundary + growth

        # Below the range a line soon reaches zero. Fall no faster than the inputs themselves.
        ratios = np.divide(x, inside, out=np.ones(x.shape), where=self.low > 0)
        floored = np.maximum(values, at_boundary * ratios.min(axis=1).clip(0, 1))
        values = np.where(self.lowest >= 0, floored, values)

        base = np.minimum(self.lowest, 0)
        height = np.maximum(global_fit - base, 0)
        floor = np.clip(
            self.high_water - base, np.maximum(lower_fit - base, 0) / MAX_FACTOR, height
        )
        banded = base + np.clip(values - base, floor, height * MAX_FACTOR)
        blend = np.clip(excess.max(axis=1, initial=0.0) / FULL_EFFECT_EXCESS, 0, 1)
        result: Floats = values + blend * (banded - values)
        return result


def _monotone_line(x: Floats, y: Floats) -> Line:
    """Least squares in which each slope has the sign of its input's own correlation.

    An ordinary fit to neighbouring lags has large slopes of opposite sign, which cancel only
    while the lags move together.
    """
    mean = x.mean(axis=0)
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
    z = (x - mean) / spread
    centred = y - y.mean()
    signs = np.where(centred @ z < 0, -1.0, 1.0)
    slopes = nnls(z * signs, centred)[0] * signs / spread
    return Line(float(y.mean() - slopes @ mean), slopes)


def _rising_rating(discharge: Floats, y: Floats) -> RatingCurve | None:
    try:
        rating = fit_rating_curve(discharge, y)
    except Refusal:
        return None
    return rating if rating.b > 0 else None
