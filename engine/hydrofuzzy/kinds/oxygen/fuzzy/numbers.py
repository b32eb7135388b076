"""Fuzzy numbers from a day's readings, by the probability–possibility transformation.

Each reading is spread evenly over its instrument error ± ε.
The kernel is the mode of their histogram, and the α-cut grows from it, always into the heavier
neighbouring bin, until it holds the probability 1 − α.
"""

import math
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints
from hydrofuzzy.core.compiled import dense, kernel
from hydrofuzzy.models.fuzzy.positions import KERNEL, LEFT, RIGHT

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class InstrumentError:
    """The measurement error ε of an instrument, in the unit of its readings.

    It is the larger of an absolute error and a percentage, which may step up with the value.
    """

    absolute: float = 0.0
    percent: float = 0.0
    above: tuple[tuple[float, float], ...] = ()
    """Ascending pairs of a value and the percentage that holds beyond it."""

    @property
    def percents(self) -> list[float]:
        return [self.percent, *(percent for _, percent in self.above)]

    def of(self, values: Floats) -> Floats:
        """Return ε for each value."""
        percent = np.full(len(values), float(self.percent))
        for limit, higher in self.above:
            percent[values > limit] = higher
        # A reading of zero has no relative error, and the histogram needs some width.
        return np.asarray(np.maximum(abs(values) * percent / 100, max(self.absolute, 1e-9)))


def histogram(values: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Return the edges of the bins of the readings, and the probability in each bin."""
    low, width, masses = _histogram(dense(values), dense(errors))
    return low + width * np.arange(len(masses) + 1), masses


def fuzzify(values: Floats, errors: Floats, starts: Ints, median: bool = False) -> Floats:
    """Return a fuzzy number for each day, by the probability–possibility transformation.

    Parameters
    ----------
    values : ndarray of shape (n_readings,)
        The readings in order of time, without NaN.
    errors : ndarray of shape (n_readings,)
        The instrument error ε of each reading, which is positive and in the same unit.
    starts : ndarray of shape (n_days + 1,)
        The first row of each day, and then the number of readings.
    median : bool
        Whether the kernel is the median in place of the mode. The α-cut then runs from the α/2
        to the 1 − α/2 quantile of the readings, each spread evenly over ± ε.

    Returns
    -------
    ndarray of shape (n_days, 9)
        The positions at which the membership function equals `ALPHAS`, in the readings' unit.

    Notes
    -----
    The α-cut [L, R] satisfies P(L ≤ X ≤ R) = 1 − α, and the support is
    [min(value − ε), max(value + ε)]. The rule for the histogram's bins is this project's own.

    References
    ----------
    Khan and Valeo (2015). A new fuzzy linear regression approach for dissolved oxygen prediction.
    Hydrological Sciences Journal 60.
    """
    numbers = np.empty((len(starts) - 1, 9))
    if not median:
        _cuts_around_modes(dense(values), dense(errors), starts, numbers)
        return numbers
    for number, start, stop in zip(numbers, starts, starts[1:], strict=False):
        readings, half_widths = values[start:stop], errors[start:stop]
        order = np.argsort(
            corners := np.concatenate([readings - half_widths, readings + half_widths])
        )
        density = np.cumsum(np.concatenate([1 / half_widths, -1 / half_widths])[order])[:-1].clip(0)
        mass = np.append(0, np.cumsum(density * np.diff(corners[order])))
        shares = np.arange(9) / 8 * mass[-1]
        # Where no reading lies, a quantile is the middle of the empty stretch.
        sides = (
            np.interp(shares + side * _TOLERANCE * mass[-1], mass, corners[order])
            for side in (-1, 1)
        )
        number[:] = sum(sides) / 2
    return numbers


@kernel
def _histogram(values: Floats, errors: Floats) -> tuple[float, float, Floats]:
    low = np.inf
    high = -np.inf
    widest = 0.0
    for t in range(len(values)):
        low = min(low, values[t] - errors[t])
        high = max(high, values[t] + errors[t])
        widest = max(widest, errors[t])
    bins = max(
        1, min(math.ceil(math.sqrt(len(values))), math.floor((high - low) / widest + _TOLERANCE))
    )
    width = (high - low) / bins
    masses = np.zeros(bins)
    for t in range(len(values)):
        for b in range(bins):
            overlap = min(values[t] + errors[t], low + (b + 1) * width) - max(
                values[t] - errors[t], low + b * width
            )
            masses[b] += max(overlap, 0.0) / (2 * errors[t] * len(values))
    return low, width, masses


@kernel
def _cuts_around_modes(values: Floats, errors: Floats, starts: Ints, numbers: Floats) -> None:
    for day in range(len(numbers)):
        rows = slice(starts[day], starts[day + 1])
        low, width, masses = _histogram(values[rows], errors[rows])
        heaviest = 0.0
        left = 0
        for b in range(len(masses)):
            if masses[b] > heaviest + _TOLERANCE:
                heaviest = masses[b]
                left = b
        right = left
        mass = 0.0
        while right < len(masses) and masses[right] > heaviest - _TOLERANCE:
            right, mass = right + 1, mass + masses[right]
        last_left = last_right = (left + right) / 2
        numbers[day, KERNEL] = low + width * last_left
        last_mass = 0.0
        cut = 1
        while cut < 4:
            if mass >= cut / 4:
                share = (cut / 4 - last_mass) / (mass - last_mass)
                numbers[day, KERNEL - cut] = low + width * (last_left + share * (left - last_left))
                numbers[day, KERNEL + cut] = low + width * (
                    last_right + share * (right - last_right)
                )
                cut += 1
                continue
            last_mass = mass
            last_left = left
            last_right = right
            before = masses[left - 1] if left > 0 else -1.0
            after = masses[right] if right < len(masses) else -1.0
            # No bin is left. Written so that it also ends the loop if a mass has overflowed.
            if not (before >= 0 or after >= 0):
                mass = 1.0
            if before >= max(after - _TOLERANCE, 0.0):
                left = left - 1
                mass = mass + before
            if after >= max(before - _TOLERANCE, 0.0):
                right = right + 1
                mass = mass + after
        numbers[day, LEFT] = low
        numbers[day, RIGHT] = low + width * len(masses)
