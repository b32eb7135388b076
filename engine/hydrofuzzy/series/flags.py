"""Quality codes, and the flags that attach them to the values of a series."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from hydrofuzzy.core.arrays import Times

FlagKind = Literal["quality", "missing", "below", "above"]
"""Whether a flag qualifies a value, explains a gap, or marks a left- or right-censored result."""


class QualityCode(StrEnum):
    """What a flag means, whatever the source's language and symbols."""

    GOOD = "good"
    PROVISIONAL = "provisional"
    REVISED = "revised"
    ESTIMATED = "estimated"
    """Not measured: estimated, interpolated, gap-filled or modelled."""
    ICE_ESTIMATED = "ice-estimated"
    """Estimated, because ice made the rating invalid."""
    SUSPECT = "suspect"
    REJECTED = "rejected"
    ICE = "ice"
    EQUIPMENT = "equipment"
    """A malfunction, or maintenance."""
    RATING = "rating"
    """The rating is being developed, or backwater affects it."""
    WITHHELD = "withheld"
    """An unknown word stands in place of the value, and is taken to be the source's reason."""
    NO_DATA = "no-data"
    """A placeholder such as NA, which gives no reason."""
    MARKER = "marker"
    """A number such as −999 that stands for a missing value."""
    UNREADABLE = "unreadable"
    """A malformed number."""
    BELOW = "below"
    ABOVE = "above"
    TRACE = "trace"
    """Too little precipitation to measure."""
    TYPED = "typed"
    REPLICATE_MEAN = "replicate-mean"
    FIRST_DUPLICATE = "first-duplicate"
    LAST_DUPLICATE = "last-duplicate"
    CONFLICTING_DUPLICATES = "conflicting-duplicates"
    SYMBOL = "symbol"
    GRADE = "grade"
    """A symbol or a grade that the source does not explain."""
    OTHER = "other"
    """Words that no other code covers."""


_NOT_MEASURED = (QualityCode.ESTIMATED, QualityCode.ICE_ESTIMATED)
_WITHDRAWING = (
    *_NOT_MEASURED,
    QualityCode.ICE,
    QualityCode.EQUIPMENT,
    QualityCode.RATING,
    QualityCode.SUSPECT,
    QualityCode.REJECTED,
    QualityCode.WITHHELD,
)
_DESCRIPTIONS = {
    QualityCode.MARKER: "the missing-value marker {number}",
    QualityCode.BELOW: "censored, below {number}",
    QualityCode.ABOVE: "censored, above {number}",
    QualityCode.TRACE: "a trace, taken as 0",
    QualityCode.TYPED: "corrected by hand",
    QualityCode.REPLICATE_MEAN: "mean of several samples",
    QualityCode.FIRST_DUPLICATE: "the first of rows that disagree",
    QualityCode.LAST_DUPLICATE: "the last of rows that disagree",
    QualityCode.CONFLICTING_DUPLICATES: "repeated rows disagree, so none is used ({text})",
    QualityCode.SYMBOL: "flag “{text}”",
    QualityCode.GRADE: "grade “{text}”",
    QualityCode.OTHER: "{text}",
}


@dataclass(frozen=True)
class Qualifier:
    """A quality code with the source's own text beside it.

    Attributes
    ----------
    code : QualityCode
        The meaning, on which all decisions are based.
    text : str
        What the source wrote, or its definition of the symbol that it wrote.
    number : float or None
        The censoring limit in the series' unit, if it is known, or the missing-value marker.
    is_missing : bool
        Whether it stands in place of a value. It is False for a censored result.
    lower : float or None
        The lower bound of an interval-censored result, which is BELOW its upper bound, `number`.
    """

    code: QualityCode
    text: str = ""
    number: float | None = None
    is_missing: bool = False
    lower: float | None = None

    @classmethod
    def censored(
        cls, kind: FlagKind, limit: float | None = None, lower: float | None = None
    ) -> "Qualifier":
        """Return the qualifier of a result that is "below" or "above" a limit.

        A bound that is None or NaN is not known.
        """
        limit, lower = (None if x is None or math.isnan(x) else float(x) for x in (limit, lower))
        return cls(QualityCode(kind), number=limit, lower=lower)

    def rescaled(self, convert: Callable[[float], float]) -> "Qualifier":
        """Return the qualifier with its censoring bounds in another unit."""
        if not self.is_censored or self.number is None:
            return self
        lower = None if self.lower is None else float(convert(self.lower))
        return replace(self, number=float(convert(self.number)), lower=lower)

    @classmethod
    def marker(cls, number: float) -> "Qualifier":
        """Return the qualifier of a number that stands for a missing value."""
        return cls(QualityCode.MARKER, number=float(number), is_missing=True)

    @property
    def kind(self) -> FlagKind:
        if self.code is QualityCode.BELOW:
            return "below"
        if self.code is QualityCode.ABOVE:
            return "above"
        return "missing" if self.is_missing else "quality"

    @property
    def is_censored(self) -> bool:
        return self.code in (QualityCode.BELOW, QualityCode.ABOVE)

    @property
    def withdraws(self) -> bool:
        """Whether it gives a reason for a gap, and so withdraws a value imported earlier."""
        return self.is_missing and self.code in _WITHDRAWING

    @property
    def description(self) -> str:
        """The phrase that is shown for it."""
        if self.lower is not None:
            return f"censored, between {self.lower:.10g} and {self.number:.10g}"
        if template := _DESCRIPTIONS.get(self.code):
            number = "a limit" if self.number is None else f"{self.number:.10g}"
            return template.format(text=self.text, number=number)
        if self.is_missing and self.code is not QualityCode.REJECTED:
            return f"“{self.text}” is not a number" if self.text else "other text"
        return self.text or self.code.value

    @property
    def name(self) -> str:
        """The value of `flag` by which a study file's `leave_out` selects it."""
        return self.text if self.code is QualityCode.SYMBOL else self.description

    def is_named(self, name: str) -> bool:
        """Return whether the user's `name` selects it. "estimated" selects by code."""
        name = name.casefold()
        if name == QualityCode.ESTIMATED:
            return self.code in _NOT_MEASURED
        return name in (self.name.casefold(), self.description.casefold())


@dataclass(frozen=True, eq=False)
class Flag:
    """A qualifier, and the ascending times of a series to which it applies."""

    qualifier: Qualifier
    times: Times

    @classmethod
    def beyond(cls, kind: FlagKind, limit: float | None, times: Times) -> "Flag":
        """Return the flag of results that are "below" or "above" a limit."""
        return cls(Qualifier.censored(kind, limit), times)

    @property
    def code(self) -> QualityCode:
        return self.qualifier.code

    @property
    def kind(self) -> FlagKind:
        return self.qualifier.kind

    @property
    def is_censored(self) -> bool:
        return self.qualifier.is_censored

    @property
    def limit(self) -> float | None:
        """The censoring limit, or None if there is none or the source does not give it."""
        return self.qualifier.number if self.is_censored else None


def described_counts(counts: Mapping[Qualifier, int]) -> dict[str, int]:
    """Return the counts under their qualifiers' descriptions, for display."""
    totals: Counter[str] = Counter()
    for qualifier, count in counts.items():
        totals[qualifier.description] += count
    return dict(totals)
