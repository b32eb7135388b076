"""Columns of scores, and the table that fills as models are trained."""

from collections.abc import Mapping, Sequence

from hydrofuzzy.core.wording import with_unit
from hydrofuzzy.models.contract import Method
from hydrofuzzy.presentation.values import Cell, Column, Style, Table
from hydrofuzzy.stats.scores import Scores
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.run import Skip, Trained

IN_TARGET_UNIT = "in_target_unit"
"""The code of a column whose unit is given by `TARGET_UNIT_NOTE`, and not by its heading."""
TARGET_UNIT_NOTE = "RMSE is in the unit of the study's target."

_SCORES = {
    "n": ("n", Style.COUNT),
    "rmse": ("RMSE", Style.AMOUNT),
    "mae": ("MAE", Style.AMOUNT),
    "nse": ("NSE", Style.SCORE),
    "r2": ("R²", Style.SCORE),
    "kge": ("KGE", Style.SCORE),
    "bias": ("bias (%)", Style.SIGNED),
}


def score_columns(period: Period, names: Sequence[str], unit: str) -> list[Column]:
    return [
        Column(with_unit(label, unit if style is Style.AMOUNT else ""), style, period.label)
        for label, style in (_SCORES[name] for name in names)
    ]


def score_cells(scores: Scores, names: Sequence[str]) -> list[Cell]:
    return [getattr(scores, name) for name in names]


def training_table(
    outcomes: Sequence[Trained | Skip], methods: Mapping[str, Method], unit: str
) -> Table:
    """Return the outcomes so far. Test scores are withheld, so that they steer no choice."""
    names = ["nse", "rmse"]
    columns = [
        Column("Scenario"),
        Column("Lead", Style.COUNT, code="lead"),
        Column("Model", code="model"),
    ]
    columns += [*score_columns(Period.VALIDATION, names, unit), Column("Settings chosen")]
    rows: list[list[Cell]] = []
    for outcome in outcomes:
        row: list[Cell] = [outcome.scenario, outcome.lead]
        if isinstance(outcome, Skip):
            model = methods[outcome.model].label if outcome.model else "All"
            row += [model, None, None, f"Skipped. {outcome.reason}"]
        else:
            scores = score_cells(outcome.validation, names)
            row += [outcome.method.label, *scores, outcome.describe()]
        rows.append(row)
    table = Table("Training", "Models trained", columns, rows)
    return table if any(outcome.lead for outcome in outcomes) else table.without("lead")


def validation_table(models: Sequence[Trained], unit: str) -> Table:
    """Return some models' scores on values that they were not fitted to."""
    names = ["nse", "rmse", "mae", "bias", "n"]
    columns = [Column("Model", code="model"), *score_columns(Period.VALIDATION, names, unit)]
    rows: list[list[Cell]] = [
        [model.method.label, *score_cells(model.validation, names)] for model in models
    ]
    return Table("Scores", "Scores on values that were not fitted", columns, rows)
