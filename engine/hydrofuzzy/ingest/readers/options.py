"""The choices that a file can leave open, and the question asked when it does."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.series.timing import TimeStatistic
from hydrofuzzy.series.units import Quantity

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]
EndOfDay = Literal["same-day", "next-day"]
StampedAt = Literal["start", "end"]
Repeats = Literal["mean", "first", "last", "leave-out"]
Across = Literal["days", "hours", "series"]
Separator = Literal["comma", "semicolon", "tab", "bar", "space"]
Role = Literal[
    "date",
    "time",
    "zone",
    "year",
    "month",
    "year-month",
    "day",
    "day-of-year",
    "hour",
    "minute",
    "date-of-next",
    "value",
    "flag",
    "flag-of-next",
    "station",
    "variable",
    "detail",
    "unit",
    "limit",
    "limit-unit",
    "sample-type",
    "ignore",
]
"""What a column holds. Rows are sorted into series by station, variable, detail and unit.

'date-of-next' dates the columns after it, which are a table beside the first.
"""
DATE_PART_ROLES: tuple[Role, ...] = ("year", "month", "year-month", "day", "day-of-year")
TIME_ROLES: tuple[Role, ...] = ("date", "time", "zone", *DATE_PART_ROLES, "hour", "minute")
ALL_SHEETS = "all"
Meaning = Literal["good", "estimated", "below", "above", "rejected"]
"""What a qualifier says of the result beside it."""
NUMBERS_BY_SERIES = ("missing_in", "half_limit", "at_limit")
"""The options that give a list of numbers for each series."""
SEPARATORS: dict[Separator, str] = {
    "tab": "\t",
    "semicolon": ";",
    "comma": ",",
    "bar": "|",
    "space": " ",
}


@dataclass(frozen=True)
class ReadOptions:
    """The choices with which a file is read.

    None leaves the choice to the reader, which asks rather than guess.
    """

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    sheet: str | list[str] | None = None
    """The name of a sheet, a list of names, or `ALL_SHEETS`."""
    encoding: str | None = None
    separator: Separator | None = None
    header_row: int | None = None
    """Counted from 1. With 0, the table has no header."""
    time_zone: str | None = None
    """The zone of times that do not state their own: 'UTC+10' or 'Europe/Vienna'."""
    station_clock: str | None = None
    """The offset to which times are moved: 'UTC-5'."""
    end_of_day: EndOfDay | None = None
    """The date of values that are all stamped 24:00."""
    missing: list[float] = field(default_factory=list)
    """More numbers that stand for a missing value."""
    not_missing: list[float] = field(default_factory=list)
    """Numbers such as 9999 that look like markers, but are measurements."""
    columns: dict[str, Role] = field(default_factory=dict)
    quantities: dict[str, Quantity] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """What the columns of these names measure, in place of what their headings suggest."""
    stamped_at: StampedAt | None = None
    """Whether a total or a mean has the time, or the date, at which its period starts or ends."""
    day_starts: int | None = None
    """The hour at which the days of daily values start and end."""
    repeats: Repeats | None = None
    """What becomes of different values at one time."""
    across: Across | None = None
    """What a run of like columns stands for."""
    table: int | None = None
    """Which of several tables in the file to read, counted from 1."""
    missing_in: dict[str, list[float]] = field(default_factory=dict)
    """Markers of one series alone: 0 may be a gap in a stage, but is not in the rain beside it."""
    statistics: dict[str, TimeStatistic] = field(default_factory=dict)
    """By the name of a series, what its values are of their periods."""
    period: str | None = None
    """The length of the period of each total or mean: 'day' or '15 minutes'."""
    qualifiers: dict[str, Meaning] = field(default_factory=dict)
    """The meanings of qualifiers and sample types, which outrank those that the reader knows."""
    half_limit: dict[str, list[float]] = field(default_factory=dict)
    at_limit: dict[str, list[float]] = field(default_factory=dict)
    """By series, the numbers written for non-detects: half of the detection limit, or the limit."""

    @property
    def named_columns(self) -> set[str]:
        """The columns about which a choice is made."""
        return {*self.columns, *self.quantities, *self.units}

    def for_columns(self, names: Collection[str]) -> "ReadOptions":
        """Return the options without the choices about any other columns than these."""
        return replace(
            self,
            columns={name: role for name, role in self.columns.items() if name in names},
            quantities={name: kind for name, kind in self.quantities.items() if name in names},
            units={name: unit for name, unit in self.units.items() if name in names},
        )


class Ambiguous(Refusal):
    """The file can be read in several ways. `choices` maps values of `option` to their meaning.

    A choice that sets another option, or a value that is no text, has both in `settings`.
    """

    def __init__(
        self,
        question: str,
        option: str,
        choices: dict[str, str],
        settings: dict[str, tuple[str, Any]] | None = None,
    ) -> None:
        super().__init__(question)
        self.option = option
        self.choices = choices
        self._settings: dict[str, tuple[str, Any]] = {
            choice: (option, choice) for choice in choices
        }
        self._settings |= settings or {}

    @classmethod
    def about_column(cls, question: str, name: str, roles: dict[Role, str]) -> "Ambiguous":
        choices: dict[str, str] = dict(roles.items())
        return cls(question, "columns", choices, {r: ("columns", {name: r}) for r in roles})

    def answer(self, choice: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The `chosen` options with this answer. Those about other markers and columns stay."""
        option, value = self._settings[choice]
        if isinstance(value, list):
            value = chosen.get(option, []) + value
        elif option in NUMBERS_BY_SERIES:
            value = all_markers(chosen.get(option, {}), value)
        elif isinstance(value, dict):
            value = chosen.get(option, {}) | value
        return {**chosen, option: value}

    def answered(self, options: ReadOptions, choice: str) -> ReadOptions:
        """Return the options with this answer."""
        return ReadOptions(**self.answer(choice, vars(options)))

    def as_flags(self) -> str:
        """The answers as the command line takes them."""
        flags = []
        for option, value in self._settings.values():
            if option in NUMBERS_BY_SERIES:
                flag = option.replace("_", "-")
                flags += [f'--{flag} "{name}={numbers[0]:.10g}"' for name, numbers in value.items()]
            elif isinstance(value, dict):
                flag = option.removesuffix("s").replace("_", "-")
                flags += [f'--{flag} "{name}={choice}"' for name, choice in value.items()]
            elif isinstance(value, list):
                flags += [f"--{option.replace('_', '-')}={number:.10g}" for number in value]
            else:
                flags.append(f"--{option.replace('_', '-')} {value}")
        return " or ".join(flags)

    def as_arguments(self) -> str:
        """The answers as `hf.read` takes them."""
        return " or ".join(f"{option}={value!r}" for option, value in self._settings.values())

    def as_keys(self) -> str:
        """The answers as a study file takes them."""
        keys = []
        for option, value in self._settings.values():
            if isinstance(value, dict):
                keys += [f"{option}.{_toml(name)} = {_toml(role)}" for name, role in value.items()]
            else:
                keys.append(f"{option} = {_toml(value)}")
        return " or ".join(keys)


def all_markers(*choices: Mapping[str, list[float]]) -> dict[str, list[float]]:
    """Each series' markers from all the choices."""
    names = [name for choice in choices for name in choice]
    return {
        name: sorted({m for markers in choices for m in markers.get(name, [])}) for name in names
    }


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class ColumnsRefused(Refusal):
    """The table was found, but not understood. Other roles for its columns may mend that."""


class UnknownColumns(Refusal):
    """A choice is about a column that the table lacks. `names` are the columns that it has."""

    def __init__(self, unknown: Collection[str], names: list[str]) -> None:
        super().__init__(f"It has no column {quoted(sorted(unknown))}, only {quoted(names)}.")
        self.names = names


def number_list(text: str) -> list[float]:
    """The numbers in '-1; 8888'."""
    words = re.split(r"[; ]+|,(?= |-)", text.replace("−", "-"))
    if not all(re.fullmatch(r"(-?\d+(\.\d+)?(e[-+]?\d\d?)?)?", word) for word in words):
        raise Refusal(f"“{text}” is not a list of numbers such as -1; 8888.5.")
    return [float(word) for word in words if word]
