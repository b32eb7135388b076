"""The comparison of several studies, as pandas tables and figure files."""

import os
from itertools import chain
from pathlib import Path

import pandas as pd

from hydrofuzzy.comparison.views.differences import all_differences
from hydrofuzzy.comparison.views.pairwise import dropped_table
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.writers.figure_image import FigureImage
from hydrofuzzy.stats.scores import Undefined, number, score
from hydrofuzzy.study.tabs import View
from hydrofuzzy.workflows.study_comparison import StudyComparison


class ComparedStudies:
    """Studies of one target, on the rows that are in the test period of all of them.

    `OpenProject.compare` returns one.
    """

    def __init__(self, comparison: StudyComparison, group: str | None) -> None:
        groups = comparison.groups
        if group is not None and group not in groups:
            raise Refusal(f"There is no group “{group}”. The studies have {quoted(groups)}.")
        self._comparison = comparison
        self._group = group or groups[0]
        self._paired = comparison.paired(self._group)

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.scores}"

    @property
    def summary(self) -> str:
        """The sentences that say which rows are compared."""
        return self._paired.note

    @property
    def scores(self) -> pd.DataFrame:
        """The scores of each study's model, with the column names of ``scores.csv``."""
        rows = [
            {"model": model.name}
            | {k: number(v) for k, v in vars(score(model.observed, model.predicted)).items()}
            for model in self._paired.models
        ]
        return pd.DataFrame(rows).rename(columns={"bias": "bias_percent"})

    @property
    def differences(self) -> pd.DataFrame:
        """For each pair, the reduction of RMSE in percent and its 95 % confidence interval."""
        rows = [
            (d.model, d.reference, d.n, number(d.rmse_reduction))
            + ((float("nan"),) * 2 if isinstance(d.interval, Undefined) else d.interval)
            for d in all_differences(self._paired)
        ]
        columns = ["model", "against", "n", "rmse_reduction_percent", "lower", "upper"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def dropped(self) -> pd.DataFrame:
        """The stretches of rows that only some of the studies tested."""
        columns = ["from", "to", "rows", "lacking_in"]
        return pd.DataFrame(list(dropped_table(self._paired).rows), columns=columns)

    def save_figure(self, name: str, path: str | os.PathLike[str]) -> None:
        """Save one of the comparison's figures.

        Parameters
        ----------
        name : str
            Such as "Taylor diagram", "Duration curves" or "Residuals".
        path : str or path-like
            The file, whose suffix is .png, .tif, .pdf or .svg, or .csv for the plotted data.

        Raises
        ------
        Refusal
            If there is no such figure, in which case the message lists those that there are.
        """
        tabs = self._comparison.tabs(View().selecting("group", self._group))
        items = chain.from_iterable(row for tab in tabs for row in self._comparison.rows(tab))
        figures = {item.name: item for item in items if isinstance(item, Figure)}
        if name not in figures:
            raise Refusal(f"There is no figure “{name}”. The comparison has {quoted(figures)}.")
        FigureImage(figures[name]).save(Path(path))
