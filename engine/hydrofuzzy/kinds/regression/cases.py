"""The rows of a table that a regression uses, with their inputs, target and split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrofuzzy.core.arrays import Floats, Ints, Mask
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.notes import Note
from hydrofuzzy.core.wording import counted, quoted
from hydrofuzzy.kinds.regression import split
from hydrofuzzy.kinds.regression.notes import (
    CopiesOfTestRows,
    DatedRows,
    IncompleteRows,
    RepeatedRows,
)
from hydrofuzzy.kinds.regression.study import RegressionStudy, Wanted
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.table_columns import TableColumn, as_table, label_column
from hydrofuzzy.stats.folds import Fold

MIN_TRAINING_ROWS = 4


class Columns:
    """The columns of a table, as one study reads them."""

    def __init__(self, data: Sequence[Series], study: RegressionStudy) -> None:
        self.all = as_table(data)
        self._study = study

    def __len__(self) -> int:
        return len(self.all[0].values)

    def __getitem__(self, name: str) -> TableColumn:
        return self.all[self.all.index(find(self.all, name))]  # type: ignore[arg-type]

    @property
    def label(self) -> TableColumn | None:
        """The column that names the rows, if there is one."""
        study = self._study
        used = {study.target, *study.inputs, *study.test_where}
        return label_column([column for column in self.all if column.name not in used])

    def values(self, names: Sequence[str]) -> Floats:
        """Return these columns, with shape (n_rows, n_names)."""
        return np.column_stack([self[name].values for name in names])

    def spreads(self, names: Sequence[str]) -> Floats:
        """Return the left and right spreads of these columns, with shape (n_rows, n_names, 2)."""
        spreads = np.zeros((len(self), len(names), 2))
        for position, name in enumerate(names):
            if sides := self._study.spreads.get(name):
                spreads[:, position] = self.values([sides[0], sides[-1]])
            if len(negative := np.flatnonzero((spreads[:, position] < 0).any(axis=1))):
                raise Refusal(
                    f"A spread of “{name}” is negative in row {negative[0] + 1}. Spreads are "
                    "distances from the centre."
                )
        return spreads

    def matching(self, name: str, wanted: Wanted) -> Mask:
        """Return the rows in which a column has this number or text, in any letter case."""
        column = self[name]
        if column.is_numeric and not isinstance(wanted, str):
            return np.asarray(column.values == wanted)
        text = f"{wanted:.15g}" if type(wanted) is float else str(wanted).strip().casefold()
        return np.array([cell.casefold() == text for cell in column.cell_texts])


@dataclass(frozen=True, eq=False, kw_only=True)
class Cases:
    """The complete rows of a table, each in the test set or in one fold of the training set.

    Attributes
    ----------
    rows : ndarray of int, shape (n_cases,)
        Each case's position in the table, from 0.
    x : ndarray, shape (n_cases, n_inputs)
    y : ndarray, shape (n_cases,)
        The inputs and the target, in the user's units. Of a fuzzy number, this is the centre.
    fold : ndarray of int, shape (n_cases,)
        The fold's number from 1, or `split.TEST`.
    """

    rows: Ints
    x: Floats
    y: Floats
    fold: Ints

    @property
    def is_test(self) -> Mask:
        return np.asarray(self.fold == split.TEST)

    @property
    def is_training(self) -> Mask:
        return ~self.is_test

    @property
    def n_folds(self) -> int:
        return int(self.fold.max())

    @property
    def folds(self) -> list[Fold]:
        held_out = (self.fold == number for number in range(1, self.n_folds + 1))
        return [Fold(np.flatnonzero(self.is_training & ~h), np.flatnonzero(h)) for h in held_out]


def select_cases(
    columns: Columns, study: RegressionStudy, is_filled: Mask
) -> tuple[Cases, list[Note]]:
    """Return the study's cases with their split, and notes on the rows that were excluded.

    `is_filled` marks the rows that are not empty in the whole table. Only those are counted.
    """
    names = study.numeric_names
    is_missing = np.isnan(columns.values(names))
    rows = np.flatnonzero(~is_missing.any(axis=1))
    total, missing = int(is_filled.sum()), is_missing[is_filled].sum(axis=0).tolist()
    counts = {name: n for name, n in zip(names, missing, strict=True) if n}
    notes: list[Note] = [IncompleteRows(total - len(rows), total, counts)] if counts else []
    _require_rows(len(rows), notes)
    x, y = columns.values(study.inputs)[rows], columns[study.target].values[rows]
    # Each row of the table has its own draws, so excluding some hardly moves the others.
    draws = np.random.default_rng(study.seed).random((len(columns), 2))[rows]
    if study.test_where:
        is_test = _declared_test_rows(columns, study, rows)
        equal = split.first_of_equal_rows(np.column_stack([x, y]))
        if (is_copy := ~is_test & np.isin(equal, equal[is_test])).any():
            notes.append(CopiesOfTestRows(int(is_copy.sum())))
            rows, x, y = rows[~is_copy], x[~is_copy], y[~is_copy]
            draws, is_test = draws[~is_copy], is_test[~is_copy]
    else:
        is_test = split.draw_test_rows(split.repeat_groups(x, y), draws[:, 0], study.test_percent)
        if any(column.role == "date" for column in columns.all):
            notes.append(DatedRows())
    groups = split.repeat_groups(x[~is_test], y[~is_test]) if not is_test.all() else rows[:0]
    _require_rows(len(np.unique(groups)), notes)
    if not np.ptp(y[~is_test]):
        raise Refusal(f"“{study.target}” has the same value in every training row.")
    if repeats := len(rows) - len(np.unique(split.repeat_groups(x, y))):
        notes += [] if study.test_where else [RepeatedRows(repeats)]
    fold = np.full(len(rows), split.TEST, dtype=np.int64)
    fold[~is_test] = split.draw_folds(groups, draws[~is_test, 1], study.folds)
    return Cases(rows=rows, x=x, y=y, fold=fold), notes


def _declared_test_rows(columns: Columns, study: RegressionStudy, rows: Ints) -> Mask:
    matches = [columns.matching(name, wanted) for name, wanted in study.test_where.items()]
    is_test: Mask = np.all(matches, axis=0)[rows]
    if not is_test.any():
        name = next(iter(study.test_where))
        present = quoted(filter(None, dict.fromkeys(columns[name].cell_texts)), 6)
        raise Refusal(f"No complete row has {study.test_condition}. “{name}” has {present}.")
    return is_test


def _require_rows(count: int, notes: Sequence[Note]) -> None:
    if count < MIN_TRAINING_ROWS:
        text = (
            f"A regression needs at least {MIN_TRAINING_ROWS} distinct training rows, and this "
            f"one has {counted(count, 'row')}."
        )
        raise Refusal(" ".join([text, *map(str, notes)]))
