"""The Gaussian process, explained by the components of the variance among its samples."""

from typing import cast

import numpy as np

from hydrofuzzy.comparison.explain.explanation import Breakdown, Explanation, Stage
from hydrofuzzy.comparison.explain.importance import Effect
from hydrofuzzy.comparison.gaussian_process_job import FittedProcess
from hydrofuzzy.comparison.results import Comparison, Result
from hydrofuzzy.load_estimation.concentration.contract import COMPONENT_LABELS
from hydrofuzzy.presentation.figure import Figure, Layer
from hydrofuzzy.presentation.values import Cell, Column, Style, Table
from hydrofuzzy.series.series import find

_SHARE = "Share of the variance (%)"


class VarianceExplanation(Explanation):
    """The explanation of the Gaussian process, which has no rules and no short equation."""

    def __init__(self, run: Comparison, result: Result) -> None:
        super().__init__(run, result)
        self.process = cast(FittedProcess, result.estimator)
        shares = self.process.variance_shares
        self.shares = {COMPONENT_LABELS[part]: share for part, share in shares.items()}

    def description(self) -> Table:
        label = self.result.method.label
        return Table(
            name=f"{label} terms",
            title=f"{label}: what explains the variance among the samples",
            columns=[Column("Component"), Column(_SHARE, Style.TENTHS)],
            rows=[[name, share] for name, share in self.shares.items()],
            note=f"{self.process.description}.",
        )

    def stages(self) -> list[Stage]:
        sources = [self.run.symbols[name] for name in self.process.sources]
        return [Stage("Inputs", [*sources, "Date"]), Stage("Components", list(self.shares))]

    def breakdown(self, time: np.datetime64) -> Breakdown:
        rows: list[list[Cell]] = []
        for series in (find(self.run.data, name) for name in self.process.sources):
            value = float(series.at(np.array([time]), self.run.periods.step)[0])
            rows.append([self.run.axis_label(series), value if np.isfinite(value) else None])
        return Breakdown(
            columns=[Column("Input"), Column("Value", Style.AMOUNT)],
            rows=rows,
            note="The estimate also depends on the past flow and on the date.",
        )

    def effects(self) -> list[Effect]:
        """Return none, because its terms share the flow, and so cannot be varied one at a time."""
        return []

    def importance(self) -> tuple[Figure, list[Figure]]:
        method = self.result.method
        shares = np.array(list(self.shares.values()))
        bars = Layer("bars", "", np.arange(float(len(shares))), shares, method.colour)
        title = f"{method.label}: the components of the variance"
        return Figure("Importance", title, "", _SHARE, [bars], categories=tuple(self.shares)), []
