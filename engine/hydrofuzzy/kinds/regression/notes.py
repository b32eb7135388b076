"""What a regression says of the rows that it used."""

from dataclasses import dataclass

from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.saved import saved
from hydrofuzzy.core.wording import counted, listed, quoted


@saved("incomplete-rows")
@dataclass(frozen=True)
class IncompleteRows(Note):
    """The rows that lack a value, with the number of missing values by column."""

    count: int
    total: int
    by_column: dict[str, int]

    def __str__(self) -> str:
        columns = listed((f"“{name}” in {n:,}" for name, n in self.by_column.items()), 5)
        verb = "is" if self.count == 1 else "are"
        return (
            f"{self.count:,} of {self.total:,} rows {verb} excluded for missing values: {columns}."
        )


@saved("repeated-rows")
@dataclass(frozen=True)
class RepeatedRows(Note):
    """The rows that repeat the inputs of an earlier one."""

    count: int

    def __str__(self) -> str:
        return (
            f"The inputs of an earlier row are repeated in {counted(self.count, 'row')}. Repeats "
            "are kept together, in the test set or in one fold."
        )


@saved("copies-of-test-rows")
@dataclass(frozen=True)
class CopiesOfTestRows(Note):
    """The rows outside a declared test set that are the same as one in it."""

    count: int

    def __str__(self) -> str:
        return f"Copies of test rows are excluded from training: {counted(self.count, 'row')}."


@saved("dated-rows")
@dataclass(frozen=True)
class DatedRows(Note):
    """A caution about a random split of rows that have dates."""

    def __str__(self) -> str:
        return (
            "The rows have dates, but are split at random. If neighbours in time are alike, the "
            "scores are better than those of a later period would be."
        )


@saved("constant-columns")
@dataclass(frozen=True)
class ConstantInputs(Note):
    """The inputs that have one value in all the training rows."""

    names: tuple[str, ...]

    def __str__(self) -> str:
        return f"No model uses {quoted(self.names)}, whose value is the same in every training row."
