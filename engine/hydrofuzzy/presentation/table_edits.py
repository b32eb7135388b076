"""The user's changes to the look of a table."""

from dataclasses import dataclass

from hydrofuzzy.presentation.values import Table


@dataclass(frozen=True)
class TableEdits:
    """The changes to one table, which hold for whichever model it shows."""

    def applied_to(self, table: Table) -> Table:
        """Return the table with these changes. Its note and its label as synthetic stay."""
        return table
