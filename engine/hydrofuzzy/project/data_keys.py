"""The keys of a study file that say which data to read, and what its series are."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, time
from pathlib import Path
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Times
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.wording import iso_times, quoted
from hydrofuzzy.ingest.joining.plan import Purpose, answers_from
from hydrofuzzy.ingest.joining.planning import execute_plan, plan_join
from hydrofuzzy.ingest.joining.wording import UnresolvedPlan
from hydrofuzzy.ingest.readers.declarations import is_divided, with_declarations
from hydrofuzzy.ingest.readers.laboratory.substitution import runs_at_one_value
from hydrofuzzy.ingest.readers.layout import NoTable
from hydrofuzzy.ingest.readers.markers import possible_markers
from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions, StampedAt
from hydrofuzzy.ingest.readers.table import ImportedFile, read_table
from hydrofuzzy.ingest.records import daily_timing_of, named_by_file, with_samples_matched
from hydrofuzzy.presentation.values import Cell
from hydrofuzzy.presentation.writers.delimited import write_csv
from hydrofuzzy.project.data_changes import with_records
from hydrofuzzy.project.derived import with_load
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import (
    with_description,
    with_joined,
    with_recipe,
    with_series_at,
    with_time_bounds,
    with_variable,
)
from hydrofuzzy.series.bounds import impossible
from hydrofuzzy.series.corrections import corrected
from hydrofuzzy.series.decisions import Cause, Decision, Verdict, merge_decisions
from hydrofuzzy.series.flags import QualityCode
from hydrofuzzy.series.lab_samples import BELOW, MEASURED
from hydrofuzzy.series.notes import Censored
from hydrofuzzy.series.preparation import Exclusion, Recipe, TimeRange
from hydrofuzzy.series.resampling import Matching, Resampling
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.time_bounds import TimeBounds
from hydrofuzzy.series.timing import TimeStatistic
from hydrofuzzy.series.units import CONCENTRATIONS, CONSTITUENTS, Quantity, recognise
from hydrofuzzy.series.variable import Extreme, Medium, Variable


@dataclass(frozen=True)
class _LeaveOutKeys:
    reason: str = ""
    flag: str = ""
    first: datetime | None = None
    last: datetime | None = None


@dataclass(frozen=True)
class _DecisionKeys:
    time: datetime
    verdict: Verdict
    reported: float | None = None
    typed: float | None = None
    cause: Cause | None = None
    suspected_unit: str = ""
    reason: str = ""


@dataclass(frozen=True)
class _CorrectionKeys:
    time: datetime
    reason: str
    value: float | None = None


@dataclass(frozen=True)
class _SeriesKeys:
    quantity: Quantity | None = None
    unit: str | None = None
    site: str | None = None
    substance: str | None = None
    medium: Medium | None = None
    extreme: Extreme | None = None
    load_from: list[str] | None = None
    synthetic: bool = False
    extend_with: list[str] = field(default_factory=list)
    censored: Censored = "leave-out"
    leave_out: list[_LeaveOutKeys] = field(default_factory=list)
    convert_to: str | None = None
    resample: Resampling | None = None
    match: Matching | None = None
    keep_impossible: bool = False
    decisions: list[_DecisionKeys] = field(default_factory=list)
    corrections: list[_CorrectionKeys] = field(default_factory=list)
    statistic: TimeStatistic | None = None
    period: str | None = None
    stamped_at: StampedAt | None = None
    day_starts: float | None = None


@dataclass(frozen=True, kw_only=True)
class DataKeys:
    """The keys of a study file that describe its data."""

    data: list[str]
    series: dict[str, _SeriesKeys] = field(default_factory=dict)
    files: dict[str, ReadOptions] = field(default_factory=dict)
    match_samples: bool = True
    overrule: list[str] = field(default_factory=list)
    keep_old: list[str] = field(default_factory=list)


def read_data(keys: DataKeys, folder: Path) -> Project:
    """Return a project with the data that the keys describe, and no study yet."""
    if unused := keys.files.keys() - set(keys.data):
        raise Refusal(f"[files] names {quoted(sorted(unused))}, which “data” does not list.")
    if not keys.data:
        raise Refusal("“data” must list at least one file.")
    imported = [_read(folder, name, keys.files.get(name)) for name in dict.fromkeys(keys.data)]
    measured = {
        name: series_keys
        for name, series_keys in keys.series.items()
        if series_keys.load_from is None
    }
    try:
        project = _join_files(imported, keys)
        for name, series_keys in measured.items():
            project = _with_series_keys(project, name, series_keys, keys)
    except UnresolvedPlan as refusal:
        unresolved = refusal.plan.unresolved
        names = [f'"{c.key}"' for c in unresolved if c.conflict and c.conflict.can_overrule]
        if not names:
            raise
        text = (
            f"{refusal} To take it as it is, add overrule = [{', '.join(names)}] to the study file."
        )
        if revising := [f'"{c.key}"' for c in unresolved if c.revises_old_values]:
            text += f" To keep the old values, add keep_old = [{', '.join(revising)}]."
        raise Refusal(text) from None
    for name, series_keys in measured.items():
        project = _with_site_and_variable(project, name, series_keys)
    for name, series_keys in measured.items():
        if series_keys.match:
            matching = replace(
                series_keys.match, sensor=find(project.series, series_keys.match.sensor).name
            )
            project = with_recipe(
                project, name, replace(project.record(name).recipe, matching=matching)
            )
    if keys.match_samples:
        names = [series.name for series in project.series]
        project = with_records(
            project, with_samples_matched(project.records, project.series, names)
        )
    for name, series_keys in keys.series.items():
        if name not in measured:
            project = _with_load(project, name, series_keys)
    return project


def _with_site_and_variable(project: Project, name: str, keys: _SeriesKeys) -> Project:
    if keys.site is not None:
        project = with_series_at(project, name, keys.site)
    stated = {f.name: v for f in fields(Variable) if (v := getattr(keys, f.name)) is not None}
    if not stated:
        return project
    variable = find(project.series, name).variable or Variable()
    return with_variable(project, name, replace(variable, **stated))


def _site_and_variable_keys(series: Series) -> dict[str, str]:
    """Return the keys for a series' site, and for what its name would not say of its variable."""
    keys = {"site": series.site} if series.site else {}
    proposed = Variable.proposed(series.name)
    facts: tuple[str, ...]
    if series.quantity is Quantity.TEMPERATURE:
        facts = ("medium", "extreme")
    else:
        facts = ("substance",) if series.quantity in CONSTITUENTS else ()
    variable = series.variable or proposed
    return keys | {
        f: getattr(variable, f) for f in facts if getattr(variable, f) != getattr(proposed, f)
    }


def _join_files(imported: Sequence[ImportedFile], keys: DataKeys) -> Project:
    answers = answers_from({}, {}, (), keys.overrule, {}, keys.keep_old)
    plan = plan_join([], imported, Purpose.STUDY_FILE, answers=answers)
    records = named_by_file(execute_plan(plan, []))
    # What is impossible depends on the quantity and the unit, which the keys may yet put right.
    unchecked = Recipe(keep_impossible=True)
    records = [replace(r, recipe=unchecked) if r.name in keys.series else r for r in records]
    return with_records(Project(sources=plan.sources), records)


def write_data(data: Sequence[Series], path: Path, sampled: Collection[str] = ()) -> dict[str, Any]:
    """Write the series as one table, and return the keys that read it back.

    Those that are `sampled` keep their limits, and have a row for each replicate.
    """
    times = np.unique(np.concatenate([series.times for series in data]))
    texts = iso_times(times)
    columns = [series.at(times, Step("s")).tolist() for series in data]
    rows: list[list[Cell]] = [list(row) for row in zip(texts, *columns, strict=True)]
    places = list(range(len(rows)))
    for column, series in enumerate(data, start=1):
        taken = set()
        for row, cell in _sample_cells(series, times) if series.name in sampled else ():
            if row in taken:
                rows.append(rows[row].copy())
                places.append(row)
            rows[-1 if row in taken else row][column] = cell
            taken.add(row)
    in_order = (rows[index] for index in np.argsort(places, kind="stable"))
    headings = [with_declarations(s.name, s) if is_divided(s.name, s) else s.name for s in data]
    write_csv(path, [["time", *headings], *in_order])
    described = {
        s.name: {"quantity": s.quantity.value, "unit": s.unit}
        | _site_and_variable_keys(s)
        | ({"synthetic": True} if s.synthetic else {})
        | ({"keep_impossible": True} if impossible(s).any() else {})
        | _time_bound_keys(s)
        for s in data
    }
    # Every number here is a value, even one that looks like a marker for a missing one.
    repeated = {value for s in data for value in _repeated_values(s, s.name in sampled)}
    real = sorted({value for s in data for value in possible_markers(s.values)} | repeated)
    choices = {
        "decimal": "point",
        "not_missing": real,
        "columns": dict.fromkeys(headings, "value"),
    }
    files = {path.name: choices}
    return {"data": [path.name], "match_samples": False, "series": described, "files": files}


def _repeated_values(series: Series, is_sampled: bool) -> list[float]:
    """Return the values that the reader would ask about, as possible non-detects."""
    if series.quantity not in CONCENTRATIONS:
        return []
    times, values = series.times, series.values
    if is_sampled:
        samples = series.lab_samples()
        times, values = samples.times, np.where(samples.censoring == BELOW, 0, samples.values)
    return [run.value for run in runs_at_one_value(times, values)]


def _time_bound_keys(series: Series) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if series.stated_statistic:
        keys["statistic"] = series.stated_statistic
    if series.stated_period and series.stated_period != series.step:
        keys["period"] = series.stated_period.describe().replace(",", "")
    if (timing := series.timing) and series.step.unit == "s" and timing.stamped_at == "end":
        keys["stamped_at"] = "end"
    elif timing and series.step == Step("D") and timing.day_starts:
        keys |= {"stamped_at": timing.stamped_at, "day_starts": timing.day_starts / 3600}
    return keys


def _sample_cells(series: Series, times: Times) -> Iterator[tuple[int, Cell]]:
    """Yield each sample's row among these times, and its result as a laboratory writes it."""
    samples = series.lab_samples()
    rows = np.searchsorted(times, samples.times).tolist()
    results = zip(rows, samples.values.tolist(), samples.lower_bounds.tolist(), strict=True)
    for (row, value, lower), side in zip(results, samples.censoring, strict=True):
        if side == MEASURED:
            yield row, value
        elif math.isnan(value):
            yield row, "ND" if side == BELOW else None
        elif math.isnan(lower):
            yield row, f"{'<' if side == BELOW else '>'}{value!r}"
        else:
            yield row, f"{lower!r} to {value!r}"


def _read(folder: Path, name: str, options: ReadOptions | None) -> ImportedFile:
    try:
        return read_table(folder / name, options)
    except Ambiguous as question:
        answers = question.as_keys()
        raise Refusal(
            f'{question} In the study file, under [files."{name}"], set {answers}.'
        ) from question
    except NoTable as refusal:
        raise refusal.with_remedy(
            'columns = { "NAME" = "ROLE" } under the file\'s [files] table'
        ) from None


def _with_series_keys(
    project: Project, name: str, keys: _SeriesKeys, data_keys: DataKeys
) -> Project:
    old = find(project.series, name)
    quantity, unit = old.quantity, old.unit
    if keys.unit is not None:
        quantity = recognise(old.name, keys.unit)[0]
        unit = keys.unit
    project = with_description(project, old.name, keys.quantity or quantity, unit)
    bounds = TimeBounds(
        statistic=keys.statistic,
        period=keys.period,
        stamped_at=keys.stamped_at,
        day_starts=keys.day_starts,
    )
    if bounds != TimeBounds():
        project = with_time_bounds(project, old.name, bounds)
    for other in keys.extend_with:
        project = with_description(
            project, other, keys.quantity or quantity, find(project.series, other).unit or unit
        )
        column = project.record(other).parts[0].name
        project = with_joined(
            project, old.name, other, column in data_keys.overrule, column in data_keys.keep_old
        )
    record = project.record(old.name)
    parts = tuple(
        replace(part, synthetic=part.synthetic or keys.synthetic) for part in record.parts
    )
    leave_out = tuple(_exclusion(project.imported(old.name), item) for item in keys.leave_out)
    recipe = Recipe(
        censored=keys.censored,
        leave_out=leave_out,
        unit=keys.convert_to,
        resampling=keys.resample,
        keep_impossible=keys.keep_impossible,
    )
    decisions = merge_decisions((), (_decision(record.name, item) for item in keys.decisions))
    new = replace(record, parts=parts, recipe=replace(recipe, unit=None), decisions=decisions)
    for item in keys.corrections:
        if item.value is not None and parts[0].stated_statistic == "running-total":
            raise Refusal(
                f"“{record.name}” is a running total, so a corrected value could be a reading or "
                "an amount. Correct the reading in the data file, or exclude it with no value."
            )
        new = corrected(new, project.clock, item.time, item.value, item.reason)
    new = replace(new, recipe=recipe)
    return with_records(project, [new if r == record else r for r in project.all_records])


def _decision(name: str, keys: _DecisionKeys) -> Decision:
    is_typed = keys.verdict is Verdict.TYPED
    if is_typed != (keys.typed is not None) or not (
        is_typed or keys.reason or keys.reported is not None
    ):
        raise Refusal(
            f"Each of the decisions of “{name}” needs the value that was “reported”, unless there "
            "was none. It has a “typed” value if its verdict is “typed”, and otherwise not."
        )
    return Decision(**vars(keys))


def decision_keys(project: Project, name: str) -> list[dict[str, Any]]:
    """Return the keys that carry a series' decisions, for data written as it was prepared.

    That data has the typed values, so each is also accepted. The other decisions come into force if
    a later export repeats a wrong value.
    """
    decisions = project.decisions(name)
    if decisions:
        record, days = project.record(name), daily_timing_of(project.all_records)
        decisions = [
            decision for decision in decisions if record.is_on_prepared_value(decision, days)
        ]
    decisions += [
        Decision(
            time=decision.time,
            verdict=Verdict.ACCEPTED,
            reported=decision.typed,
            reason=decision.reason,
        )
        for decision in decisions
        if decision.verdict is Verdict.TYPED
    ]
    keys = [key_field.name for key_field in fields(_DecisionKeys)]
    return [
        {key: value for key in keys if (value := getattr(decision, key)) not in (None, "")}
        for decision in decisions
    ]


def _exclusion(series: Series, keys: _LeaveOutKeys) -> Exclusion:
    if keys.flag and not (keys.first or keys.last):
        is_flagged = any(flag.qualifier.is_named(keys.flag) for flag in series.flags)
        if keys.flag != QualityCode.ESTIMATED and not is_flagged:
            names = (qualifier.name for qualifier in series.flag_counts("quality"))
            known = quoted(dict.fromkeys([QualityCode.ESTIMATED, *names]))
            raise Refusal(f"“{series.name}” has no flag “{keys.flag}”. It can be {known}.")
        return Exclusion(keys.reason, keys.flag)
    first = keys.first
    last = keys.last or keys.first
    if keys.flag or first is None or last is None or last < first:
        raise Refusal(
            f"Each leave_out of “{series.name}” needs either a flag, or a first time and perhaps "
            "a later last one."
        )
    # A date alone means that whole day.
    if last.time() == time.min:
        last = datetime.combine(last, time(23, 59, 59))
    return Exclusion(keys.reason, stretches=(TimeRange(first, last),))


def _with_load(project: Project, name: str, keys: _SeriesKeys) -> Project:
    names = keys.load_from or []
    is_bare = keys == _SeriesKeys(keys.quantity, load_from=names, synthetic=keys.synthetic)
    if len(names) != 2 or not is_bare or any(series.name == name for series in project.series):
        raise Refusal(
            f"[series.{name}] makes a new series in t/day. It needs an unused name, "
            "load_from = [concentration, discharge], and no other key."
        )
    return with_load(project, names[0], names[1], name)
