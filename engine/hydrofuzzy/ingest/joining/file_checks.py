"""Checks of a column against the rest of its file, where it would pass alone."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hydrofuzzy.core.wording import measurement_text
from hydrofuzzy.ingest.joining import columns, overlap
from hydrofuzzy.ingest.joining.plan import Answer, ColumnPlan, ConflictCode, JoinConflict
from hydrofuzzy.series.imports import Coarsening
from hydrofuzzy.series.preparation import Record
from hydrofuzzy.series.resampling import default_statistic
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity, convert, convertible

_MIN_LOG_JUMP = np.log(10)
_MAX_LOG_CHANGE = np.log(3)


def with_file_period_start(
    plan: ColumnPlan, record: Record, stored: Series, answer: Answer, openings: Collection[int]
) -> ColumnPlan:
    """Return the plan with its periods starting as those of the file's other columns do.

    A dry overlap cannot show that hours are dated by their start, but the flow beside it does.
    `openings` are those that the other columns have just shown, for records of this step.
    """
    is_open = plan.aggregation and not (plan.coarsening or record.coarsening)
    if not is_open or len(openings) != 1 or stored.step.unit != "s":
        return plan
    (opens,) = openings
    rule = record.recipe.resampling
    coarsening = Coarsening(
        rule.statistic if rule and rule.statistic else default_statistic(stored), opens
    )
    fresh = ColumnPlan(plan.key, plan.column, plan.match, is_needed=plan.is_needed)
    with_rule = replace(record, coarsening=coarsening)
    trial = columns.plan_continuation(fresh, with_rule, stored, answer, any_step=False)
    if trial.coarsening or trial.counts.revised > plan.counts.revised:
        return plan
    return replace(trial, coarsening=coarsening)


def unit_shown_by_file(
    plan: ColumnPlan, record: Record, stored: Series, answer: Answer, units: Sequence[str]
) -> JoinConflict | None:
    """Object to a jump in flow that the wrong unit of another column would explain.

    A flashy river's jump proves nothing alone. `units` are those that other columns, with the same
    stated unit, seem or are said to be in.
    """
    part = plan.part
    if part is None or not part.count or stored.quantity is not Quantity.DISCHARGE:
        return None
    is_settled = answer.unit or (plan.correction and plan.correction.unit)
    if is_settled or (plan.conflict and plan.conflict.unit):
        return None
    earlier = stored.values[stored.valid & (stored.times < part.times[part.valid][0])]
    first = float(part.values[part.valid][0])
    if not len(earlier) or min(first, earlier[-1]) <= 0:
        return None
    has_jumped = abs(np.log(first / earlier[-1])) > _MIN_LOG_JUMP
    if not has_jumped or len(overlap.shared_values(part, stored)[0]):
        return None
    read_in = columns.unit_of(plan.column, record, answer)
    for unit in (unit for unit in units if unit in convertible(stored.unit)):
        converted = convert(convert(first, stored.unit, read_in), unit, stored.unit)
        if abs(np.log(converted / earlier[-1])) < _MAX_LOG_CHANGE:
            text = (
                f"It begins at {measurement_text(first)} "
                f"where the stored record ends at {measurement_text(earlier[-1])}. "
                f"Like another column of its file, it seems to be in {unit}, not {read_in}."
            )
            return JoinConflict(ConflictCode.UNIT_JUMP, text, unit=unit)
    return None


def daily_total(plan: ColumnPlan, stored: Series) -> JoinConflict | None:
    """Object to totals with no time of day, where the record has a step under a day.

    A row or two have no step that would show them to be daily.
    """
    part = plan.part
    is_refused = plan.conflict and not plan.revises_old_values
    if is_refused or part is None or stored.step.unit != "s":
        return None
    if default_statistic(stored) != "sum" or not (part.values > 0).any():
        return None
    if (plan.column.times.astype(np.int64) % 86_400).any() or overlap.is_already_stored(
        part, stored
    ):
        return None
    return JoinConflict(
        ConflictCode.DAILY_TOTAL,
        "It has dates with no time of day, so it seems to hold a whole day's total, where the "
        f"record has one for each {stored.step.describe().removeprefix('1 ')}.",
    )
