"""Writing a project's data beside a study file, with the keys that read it back."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from hydrofuzzy.core.arrays import Times
from hydrofuzzy.core.wording import iso_times
from hydrofuzzy.ingest.readers.declarations import is_divided, with_declarations
from hydrofuzzy.ingest.readers.laboratory.substitution import runs_at_one_value
from hydrofuzzy.ingest.readers.markers import possible_markers
from hydrofuzzy.ingest.records import daily_timing_of
from hydrofuzzy.presentation.values import Cell
from hydrofuzzy.presentation.writers.delimited import write_csv
from hydrofuzzy.project.data_keys import DecisionKeys
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.bounds import impossible
from hydrofuzzy.series.decisions import Decision, Verdict
from hydrofuzzy.series.lab_samples import BELOW, MEASURED
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.units import CONCENTRATIONS, CONSTITUENTS, Quantity
from hydrofuzzy.series.variable import Variable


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
    keys = [key_field.name for key_field in fields(DecisionKeys)]
    return [
        {key: value for key in keys if (value := getattr(decision, key)) not in (None, "")}
        for decision in decisions
    ]
