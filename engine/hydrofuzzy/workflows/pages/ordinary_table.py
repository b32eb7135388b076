"""An ordinary table as the Data page imports and shows it."""

from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import counted
from hydrofuzzy.ingest.readers.ordinary_table import DatedFormat, read_ordinary_table
from hydrofuzzy.kinds.regression.kind import REGRESSION_KIND
from hydrofuzzy.kinds.regression.tables import shown_cells, table_column
from hydrofuzzy.presentation.values import ArrayRows, Cell, Column, Style, Table
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.tables import with_table
from hydrofuzzy.series.table_columns import as_table
from hydrofuzzy.workflows.pages.importing import ImportRequest

TABLE_KIND = REGRESSION_KIND
"""The kind of study that the user starts by saying that a table has no dates."""
_ROLES = {
    "number": "Numbers",
    "identifier": "Identifiers",
    "counter": "Row numbers",
    "text": "Text",
    "date": "Dates",
}


def import_rows(
    project: Project, request: ImportRequest, replaces: bool, progress: Progress
) -> Project | None:
    """Return the project with a table's rows, or None if its first file is a dated export."""
    try:
        file = read_ordinary_table(request.file, request.options, progress)
    except DatedFormat:
        if project.series:
            raise
        return None
    return with_table(project, file, replaces)


@dataclass(frozen=True, eq=False)
class TableOverview:
    """The columns and the rows of a project's table."""

    project: Project

    @property
    def _is_synthetic(self) -> bool:
        return any(series.synthetic for series in self.project.series)

    def columns_table(self) -> Table:
        rows: list[list[Cell]] = []
        for column in as_table(self.project.series):
            values = column.values[column.valid]
            missing = len(column.values) - len(values)
            if not column.is_numeric:
                missing = column.cell_texts.count("")
            extent: list[Cell] = [None] * 3
            if column.role == "number" and len(values):
                extent = [float(values.min()), float(values.mean()), float(values.max())]
            rows.append([column.name, _ROLES[column.role], column.unit, missing, *extent])
        columns = [*map(Column, ("Column", "Holds", "Unit")), Column("Missing", Style.COUNT)]
        columns += [Column(text, Style.AMOUNT) for text in ("Minimum", "Mean", "Maximum")]
        title = counted(len(rows), "column")
        return Table("Columns", title, columns, rows, synthetic=self._is_synthetic)

    def rows_table(self) -> Table:
        columns = as_table(self.project.series)
        count = len(columns[0].values)
        return Table(
            "Rows",
            counted(count, "row"),
            [Column("Row", Style.COUNT), *map(table_column, columns)],
            ArrayRows([np.arange(1, count + 1), *map(shown_cells, columns)]),
            synthetic=self._is_synthetic,
        )

    def notes(self) -> list[tuple[str, list[str]]]:
        """Return the notes on the table and on each of its files, under their headings."""
        about = [
            "It is read as an ordinary table: each row is a case, and their order has no meaning.",
            "Text, dates and identifiers name the rows, and are no inputs by default.",
        ]
        return [("This table", about)] + [
            (
                source.name,
                [*filter(None, [source.credit]), *map(str, source.notes)]
                or ["Every cell was read."],
            )
            for source in self.project.sources
        ]
