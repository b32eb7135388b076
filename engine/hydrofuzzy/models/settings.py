"""Settings of a method: frozen dataclasses whose fields carry range, default and help."""

import dataclasses
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted

Value = bool | int | float | str
V = TypeVar("V", bool, int, float, str)
Grid = Mapping[str, Sequence[Value]]
"""By setting, the values to try in place of those that it is usually tuned over."""
MAX_TRIALS = 2000
"""The most combinations that a method's grid may have."""


@dataclass(frozen=True)
class SettingSpec:
    """The label, default, range and tuning grid of one setting."""

    label: str
    help: str
    default: Value
    low: float
    high: float
    tuned_over: tuple[Value, ...]
    """The values tried on validation unless the user fixes one. Empty if it is not tuned."""
    staged: bool
    """Whether one fit passes through all of `tuned_over`, as it does through epochs."""
    symbol: str
    """Its short name within a sentence, such as 'Dthr', if that is not the label in lower case."""
    choices: Mapping[str, str]
    """For a choice among names, the text that is shown for each."""
    zero_is_automatic: bool
    """Whether the value 0 leaves the choice to the method."""

    @property
    def short_label(self) -> str:
        return self.symbol or self.label.lower()

    @property
    def is_number(self) -> bool:
        return not isinstance(self.default, bool | str)

    def text(self, value: Value) -> str:
        """Return a value as it is shown."""
        if isinstance(value, str):
            return self.choices[value]
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "automatic" if self.zero_is_automatic and not value else f"{value:.10g}"

    def ordered(self, values: Sequence[Value]) -> tuple[Value, ...]:
        """Return the distinct values with the simplest model's first, as `tuned_over` has them."""
        is_descending = list(self.tuned_over) != sorted(self.tuned_over)
        return tuple(sorted(set(values), reverse=is_descending))

    def first_grid(self, value: Value) -> tuple[Value, ...]:
        """Return the grid to offer when tuning is turned on for a setting that has this value."""
        if self.is_number:
            return self.tuned_over or (value,)
        return tuple(self.choices) or (False, True)

    @property
    def grid_help(self) -> str:
        """How to type a grid for `read_grid`."""
        if not self.is_number:
            return f"List any of {quoted(map(self.text, self.first_grid(self.default)))}."
        step = "2 to 8 by 2" if isinstance(self.default, int) else "0.1 to 0.3 by 0.05"
        return f"List numbers with commas between them, or give a range such as “{step}”."

    def grid_text(self, values: Sequence[Value]) -> str:
        return ", ".join(map(self.text, sorted(values)))

    def read_grid(self, text: str) -> tuple[Value, ...]:
        """Return the values in a list such as '0.05, 0.1 to 0.3 by 0.1', or if empty the usual."""
        parts = [part.strip() for part in re.split("[,;]", text.lower()) if part.strip()]
        values = [value for part in parts for value in self._read_part(part)]
        for value in values:
            self.check(self.label, value)
        return self.ordered(values or self.first_grid(self.default))

    def _read_part(self, part: str) -> list[Value]:
        in_words = (
            (0,) * self.zero_is_automatic if self.is_number else self.first_grid(self.default)
        )
        for value in in_words:
            if part in (self.text(value).lower(), str(value).lower()):
                return [value]
        span = re.fullmatch(r"(\S+) +to +(\S+)(?: +by +(\S+))?", part)
        try:
            numbers = [float(text) for text in (span.groups("1") if span else part.split())]
        except ValueError:
            numbers = [math.nan]
        if span:
            first, last, step = numbers if len(numbers) == 3 else [math.nan] * 3
            steps = (last - first) / step if step > 0 else math.nan
            count = int(steps + 1e-9) + 1 if 1 - 1e-9 <= steps < MAX_TRIALS else 0
            numbers = [float(f"{first + index * step:.10g}") for index in range(count)]
        if not (self.is_number and numbers and all(map(math.isfinite, numbers))):
            raise Refusal(f"“{part}” cannot be read. {self.grid_help}")
        is_whole = isinstance(self.default, int)
        return [int(number) if is_whole and number.is_integer() else number for number in numbers]

    def check(self, name: str, value: Value) -> None:
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise Refusal(f"The setting “{name}” must be one of {quoted(self.choices)}.")
            return
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise Refusal(f"The setting “{name}” must be true or false.")
            return
        whole = isinstance(self.default, int)
        right_type = not isinstance(value, bool) and isinstance(
            value, int if whole else int | float
        )
        if isinstance(value, str) or not right_type or not self.low <= value <= self.high:
            kind = "a whole number" if whole else "a number"
            raise Refusal(
                f"The setting “{name}” must be {kind} from {self.low:g} to {self.high:g}."
            )


def setting(
    default: V,
    label: str,
    help: str,
    within: tuple[float, float] = (0, 1),
    tuned_over: Sequence[V] = (),
    staged: bool = False,
    symbol: str = "",
    choices: Mapping[str, str] | None = None,
    zero_is_automatic: bool = False,
) -> V:
    """Declare a field of a `Settings` class. The arguments are those of `SettingSpec`."""
    spec = SettingSpec(
        label,
        help,
        default,
        *within,
        tuple(tuned_over),
        staged,
        symbol,
        choices or {},
        zero_is_automatic,
    )
    return dataclasses.field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """The base class of a method's hyperparameters, which are checked on construction."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            spec.check(name, getattr(self, name))

    @classmethod
    def specs(cls) -> dict[str, SettingSpec]:
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    @classmethod
    def options(
        cls, fixed: Mapping[str, Value], grid: Grid | None = None
    ) -> dict[str, tuple[Value, ...]]:
        """Return the values to try of each setting. A fixed value overrules the grid."""
        specs = cls.specs()
        given: dict[str, Sequence[Value]] = {**(grid or {}), **{n: [v] for n, v in fixed.items()}}
        if unknown := given.keys() - specs.keys():
            known = f"only {quoted(specs)}" if specs else "and no other"
            raise Refusal(f"There is no setting {quoted(sorted(unknown))}, {known}.")
        options = {name: spec.tuned_over or (spec.default,) for name, spec in specs.items()}
        for name, values in given.items():
            if not values:
                raise Refusal(f"The grid of “{name}” needs at least one value.")
            for value in values:
                specs[name].check(name, value)
            options[name] = specs[name].ordered(values)
        if (size := math.prod(map(len, options.values()))) > MAX_TRIALS:
            raise Refusal(f"The grid has {size:,} combinations, and the limit is {MAX_TRIALS:,}.")
        return options

    @classmethod
    def candidates(cls, fixed: Mapping[str, Value], grid: Grid | None = None) -> list[list[Self]]:
        """Return the tuning grid, in groups that one staged fit yields in turn."""
        specs = cls.specs()
        options = cls.options(fixed, grid)

        def combinations(staged: bool) -> list[dict[str, Any]]:
            names = [name for name, spec in specs.items() if spec.staged == staged]
            product = itertools.product(*(options[name] for name in names))
            return [dict(zip(names, values, strict=True)) for values in product]

        return [
            [cls(**fit, **stage) for stage in combinations(True)] for fit in combinations(False)
        ]

    def values(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in self.specs()}

    def describe(self) -> str:
        """Describe the settings that are tuned or differ from their default: 'Dthr 0.05'."""
        parts = []
        for name, spec in self.specs().items():
            value = getattr(self, name)
            if spec.tuned_over or value != spec.default:
                label, text = spec.short_label, spec.text(value)
                if spec.choices:
                    parts.append(f"{text} {label}")
                else:
                    parts.append(label if value is True else f"{label} {text}")
        return ", ".join(parts)
