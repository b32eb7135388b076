"""The keys of a study file that say which data to read, and what its series are."""

from dataclasses import dataclass, field
from datetime import datetime

from hydrofuzzy.ingest.readers.options import ReadOptions, StampedAt
from hydrofuzzy.series.decisions import Cause, Verdict
from hydrofuzzy.series.notes import Censored
from hydrofuzzy.series.resampling import Matching, Resampling
from hydrofuzzy.series.timing import TimeStatistic
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.series.variable import Extreme, Medium


@dataclass(frozen=True)
class LeaveOutKeys:
    """One entry of a series' `leave_out`."""

    reason: str = ""
    flag: str = ""
    first: datetime | None = None
    last: datetime | None = None


@dataclass(frozen=True)
class DecisionKeys:
    """One entry of a series' `decisions`."""

    time: datetime
    verdict: Verdict
    reported: float | None = None
    typed: float | None = None
    cause: Cause | None = None
    suspected_unit: str = ""
    reason: str = ""


@dataclass(frozen=True)
class _CorrectionKeys:
    time: datetime
    reason: str
    value: float | None = None


@dataclass(frozen=True)
class SeriesKeys:
    """The table `[series.NAME]`."""

    quantity: Quantity | None = None
    unit: str | None = None
    site: str | None = None
    substance: str | None = None
    medium: Medium | None = None
    extreme: Extreme | None = None
    load_from: list[str] | None = None
    synthetic: bool = False
    extend_with: list[str] = field(default_factory=list)
    censored: Censored = "leave-out"
    leave_out: list[LeaveOutKeys] = field(default_factory=list)
    convert_to: str | None = None
    resample: Resampling | None = None
    match: Matching | None = None
    keep_impossible: bool = False
    decisions: list[DecisionKeys] = field(default_factory=list)
    corrections: list[_CorrectionKeys] = field(default_factory=list)
    statistic: TimeStatistic | None = None
    period: str | None = None
    stamped_at: StampedAt | None = None
    day_starts: float | None = None


@dataclass(frozen=True, kw_only=True)
class DataKeys:
    """The keys of a study file that describe its data."""

    data: list[str]
    series: dict[str, SeriesKeys] = field(default_factory=dict)
    files: dict[str, ReadOptions] = field(default_factory=dict)
    match_samples: bool = True
    overrule: list[str] = field(default_factory=list)
    keep_old: list[str] = field(default_factory=list)
