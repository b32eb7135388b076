"""The user's choice of a table's columns and decimals."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.presentation.values import Column, Style, Table

MAX_DECIMALS = 10


@dataclass(frozen=True)
class TableEdits:
    """The changes to one table, which hold for whichever model it shows.

    A column is known by its key from `column_keys`. That has its unit, so decimals that were chosen
    for metres are not taken for millimetres.

    Attributes
    ----------
    hidden : tuple of str
        The columns that are left out.
    decimals : tuple of (str, int)
        The columns that have a chosen number of decimals.
    """

    hidden: tuple[str, ...] = ()
    decimals: tuple[tuple[str, int], ...] = ()

    def columns_of(self, table: Table) -> list[Column]:
        """Return all the table's columns, each with any decimals that were chosen for it."""
        decimals = dict(self.decimals)
        return [
            replace(column, decimals=decimals[key]) if key in decimals else column
            for key, column in zip(column_keys(table), table.columns, strict=True)
        ]

    def shown_in(self, table: Table) -> list[int]:
        """Return the positions of the columns that are shown, which are all if none would be."""
        keys = column_keys(table)
        shown = [position for position, key in enumerate(keys) if key not in self.hidden]
        return shown or list(range(len(keys)))

    def applied_to(self, table: Table) -> Table:
        """Return the table with these changes. Its note and its label as synthetic stay."""
        shown = self.shown_in(table)
        if self.decimals:
            table = replace(table, columns=self.columns_of(table))
        return table if len(shown) == len(table.columns) else table.with_columns(shown)

    def with_choices(
        self, table: Table, shown: Collection[str], decimals: Mapping[str, int | None]
    ) -> "TableEdits":
        """Return the edits with these choices for this table's columns.

        A column that `decimals` omits keeps its choice, and None restores its own decimals.
        """
        keys = column_keys(table)
        if unknown := [key for key in (*shown, *decimals) if key not in keys]:
            raise Refusal(f"The table has no column {quoted(unknown)}. It has {quoted(keys, 60)}.")
        if not shown:
            raise Refusal("A table needs at least one column.")
        for key, count in decimals.items():
            if count is not None and not takes_decimals(table.columns[keys.index(key)]):
                raise Refusal(f"The column “{key}” has no decimals to choose.")
            if count is not None and (type(count) is not int or not 0 <= count <= MAX_DECIMALS):
                raise Refusal(f"Decimals are a whole number from 0 to {MAX_DECIMALS}, not {count}.")
        hidden = {*self.hidden, *keys} - set(shown)
        counts = {**dict(self.decimals), **decimals}
        return TableEdits(
            tuple(sorted(hidden)),
            tuple(sorted((key, count) for key, count in counts.items() if count is not None)),
        )


def column_keys(table: Table) -> list[str]:
    """Return each column's heading, with a number after it if an earlier column has the same."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in (column.heading for column in table.columns):
        seen[heading] += 1
        keys.append(heading if seen[heading] == 1 else f"{heading} #{seen[heading]}")
    return keys


def takes_decimals(column: Column) -> bool:
    return column.is_numeric and column.style is not Style.COUNT
