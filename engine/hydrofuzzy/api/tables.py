"""A project's tables as the window shows them, for pandas and for files."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.presentation.table_edits import TableEdits, column_keys, takes_decimals
from hydrofuzzy.presentation.values import Table
from hydrofuzzy.presentation.writers.clipboard import table_html, table_text
from hydrofuzzy.presentation.writers.latex import table_latex
from hydrofuzzy.presentation.writers.table_files import save_table
from hydrofuzzy.project.paths import check_not_data
from hydrofuzzy.project.project import Project
from hydrofuzzy.stats.scores import Undefined


class ResultTable:
    """One table of a study's results, with the columns and decimals chosen in the window.

    `OpenProject.tables` has them all. In a notebook, it displays as a formatted table.

    Attributes
    ----------
    caption, note : str
        The text above it and below it.
    columns : list of str
        The headings, by which `select` takes columns.
    """

    def __init__(self, table: Table, project: Project) -> None:
        self._table, self._project = table, project
        self.caption, self.note = table.caption, table.footnote
        self.columns = column_keys(table)

    def __repr__(self) -> str:
        return f"{self.caption}\n{table_text(self._table)}{self.note}".strip()

    def _repr_html_(self) -> str:
        return self.to_html()

    def select(
        self,
        columns: Sequence[str] | None = None,
        decimals: int | Mapping[str, int] | None = None,
    ) -> "ResultTable":
        """Return the table with other columns or decimals.

        Parameters
        ----------
        columns : list of str, optional
            The headings of the columns to keep, which stay in the table's order.
        decimals : int or mapping of str to int, optional
            The decimals of every column that has any, or of the columns with these headings.

        Returns
        -------
        ResultTable

        Raises
        ------
        Refusal
            If there is no such column, in which case the message lists those that there are.
        """
        table = self._table
        if decimals is not None and not isinstance(decimals, Mapping):
            pairs = zip(self.columns, table.columns, strict=True)
            decimals = {key: decimals for key, column in pairs if takes_decimals(column)}
        shown = [columns] if isinstance(columns, str) else columns
        edits = TableEdits().with_choices(
            table, self.columns if shown is None else shown, decimals or {}
        )
        return ResultTable(edits.applied_to(table), self._project)

    def to_frame(self) -> pd.DataFrame:
        """Return the rows and any total at full precision. An undefined score is NaN."""
        rows = [
            [np.nan if cell is None or isinstance(cell, Undefined) else cell for cell in row]
            for row in self._table.all_rows
        ]
        return pd.DataFrame(rows, columns=self.columns)

    def to_html(self) -> str:
        """Return the HTML that the window copies to the clipboard."""
        return table_html(self._table)

    def to_latex(self) -> str:
        """Return the table as LaTeX in the booktabs style."""
        return table_latex(self._table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the table as the window does. A file of that name is replaced.

        Parameters
        ----------
        path : str or path-like
            The file, whose suffix is .xlsx, .csv, .docx or .tex.

        Raises
        ------
        Refusal
            If the suffix is another, or the file is one of the project's data files.

        Warns
        -----
        UserWarning
            If a LaTeX file has letters that pdflatex cannot set.
        """
        check_not_data(self._project, [Path(path)])
        if caution := save_table(self._table, Path(path), Progress()):
            warnings.warn(caution, stacklevel=2)
