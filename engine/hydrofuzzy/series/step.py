"""The time step of a record, which gives lags and leads their length."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrofuzzy.core.arrays import Ints, Times
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import counted

_SECONDS = {"s": 1, "D": 86_400, "T": 876_600, "M": 2_629_800}
_WORDS = {"second": 1, "minute": 60, "min": 60, "hour": 3600, "day": 86_400, "month": 0}
MAX_LOGGER_STEP = 6 * 3600
_MIN_RUN = 12


@dataclass(frozen=True)
class Step:
    """A time step of so many seconds, calendar days, dekads or calendar months.

    Times are matched by their key, a whole number of that unit. So two daily series match even when
    one is stamped at noon, and a month's lag is a calendar month.

    Attributes
    ----------
    unit : {"s", "D", "T", "M"}
        Seconds, days, thirds of a month (dekads) or months.
    count : int
        The number of units in one step.
    """

    unit: Literal["s", "D", "T", "M"]
    count: int = 1

    @classmethod
    def of(cls, times: Times) -> "Step":
        """The most frequent spacing of ascending times."""
        if len(times) < 2:
            return cls("D")
        seconds = np.diff(cls("s").keys(times))
        if len(seconds) > 31 and (seconds == _SECONDS["D"]).all():
            return cls("D")
        step = cls("M") if _is_monthly(times) else cls("D")
        if step.unit == "D" and _is_by_thirds(times):
            return cls("T")
        if not np.diff(step.keys(times)).all() or np.median(seconds) < 43_200:
            step = cls("s")
        spacings, counts = np.unique(np.diff(step.keys(times)), return_counts=True)
        return cls(step.unit, int(spacings[counts.argmax()]))

    @classmethod
    def parse(cls, text: str) -> "Step":
        """Return the step that is written as 'day', 'month' or a part of a day, or refuse it."""
        match = re.fullmatch(rf"(\d{{1,5}})? ?({'|'.join(_WORDS)})s?", text.strip().lower())
        if match and match[2] == "month" and int(match[1] or 1) == 1:
            return cls("M")
        seconds = int(match[1] or 1) * _WORDS[match[2]] if match else 0
        if not seconds or _SECONDS["D"] % seconds:
            raise Refusal(
                f"“{text}” is not “day”, “month” or an even part of a day like “15 minutes”."
            )
        return cls("D") if seconds == _SECONDS["D"] else cls("s", seconds)

    def keys(self, times: Times) -> Ints:
        """Return the whole number of units from 1970 to each time, rounded down."""
        if self.unit == "T":
            months = times.astype("datetime64[M]")
            day = (times.astype("datetime64[D]") - months).astype(np.int64)
            thirds: Ints = 3 * months.astype(np.int64) + np.minimum(day // 10, 2)
            return thirds
        return times.astype(f"datetime64[{self.unit}]").astype(np.int64)

    def times(self, keys: Ints) -> Times:
        """Return the time at which each key starts. It is the inverse of `keys`."""
        if self.unit == "T":
            days = (keys // 3).astype("datetime64[M]").astype("datetime64[D]") + keys % 3 * 10
            starts: Times = days.astype("datetime64[s]")
            return starts
        return keys.astype(f"datetime64[{self.unit}]").astype("datetime64[s]")

    def before_gaps(self, times: Times, may_change: bool = False) -> Ints:
        """The rows that a gap follows.

        With `may_change`, a long run at one slower pace is a logger's other step, and no gap.
        """
        spacings = np.diff(self.keys(times))
        is_gap = spacings > self.count
        if may_change and self.unit == "s" and is_gap.any():
            runs = np.cumsum(np.diff(spacings, prepend=0) != 0)
            is_gap &= (np.bincount(runs)[runs] < _MIN_RUN) | (spacings > MAX_LOGGER_STEP)
        return np.flatnonzero(is_gap)

    def shift(self, times: Times, steps: int) -> Times:
        """Return the start of the unit that lies `steps` steps after each time."""
        return self.times(self.keys(times) + steps * self.count)

    @property
    def seconds(self) -> int:
        """The length in seconds, which is an average for months and dekads."""
        return _SECONDS[self.unit] * self.count

    @property
    def noun(self) -> str:
        """What one row is called: 'day', 'month', 'hour' or 'step'."""
        return {86_400: "day", _SECONDS["M"]: "month", 3600: "hour"}.get(self.seconds, "step")

    @property
    def plural(self) -> str:
        """The step as an axis's unit, such as 'days' or 'steps of 15 minutes'."""
        return f"steps of {self.describe()}" if self.noun == "step" else f"{self.noun}s"

    def describe(self, steps: int = 1) -> str:
        """Return the length of so many steps, such as '3 days' or '15 minutes'."""
        if self.unit == "M":
            return counted(self.count * steps, "month")
        if self.unit == "T":
            return counted(10 * self.count * steps, "day")
        seconds = self.seconds * steps
        sizes = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
        noun = next(noun for noun, size in sizes.items() if seconds % size == 0)
        return counted(seconds // sizes[noun], noun)


def _is_by_thirds(times: Times) -> bool:
    """Three values a month, all dated on one day of their third or all on its last."""
    if len(times) < 4 or (times[3] - times[0]).astype("timedelta64[D]").astype(int) < 27:
        return False
    thirds = Step("T")
    keys = thirds.keys(times)
    days = times.astype("datetime64[D]")
    after_start = (days - thirds.times(keys)).astype(np.int64)
    before_end = (thirds.times(keys + 1) - days).astype(np.int64)
    is_fixed = not np.ptp(after_start) or not np.ptp(before_end)
    return bool(is_fixed and np.diff(keys).all() and np.median(np.diff(keys)) == 1)


def _is_monthly(times: Times) -> bool:
    """One value a month, always on about the same day of it."""
    months = times.astype("datetime64[M]")
    day = (times.astype("datetime64[D]") - months).astype(np.int64)
    return bool(np.diff(months).astype(np.int64).all() and np.ptp(day) <= 3)
