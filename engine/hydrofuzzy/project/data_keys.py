"""The keys of a study file that say which data to read, and what its series are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hydrofuzzy.errors import Refusal
from hydrofuzzy.files import write_bytes
from hydrofuzzy.project.project import Project, combined
from hydrofuzzy.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.readers.table import Reading, read_table
from hydrofuzzy.reports.delimited import delimited, iso_times
from hydrofuzzy.series.sediment import load_series
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.units import Quantity, known_unit, recognise
from hydrofuzzy.wording import quoted


@dataclass(frozen=True)
class _SeriesKeys:
    quantity: Quantity | None = None
    unit: str | None = None
    load_from: list[str] | None = None
    synthetic: bool = False


@dataclass(frozen=True, kw_only=True)
class DataKeys:
    data: list[str]
    series: dict[str, _SeriesKeys] = field(default_factory=dict)
    files: dict[str, ReadOptions] = field(default_factory=dict)


def read_data(keys: DataKeys, folder: Path) -> Project:
    """A project with the data, and no study yet."""
    if unused := keys.files.keys() - set(keys.data):
        raise Refusal(f"[files] names {quoted(sorted(unused))}, which “data” does not list.")
    if not keys.data:
        raise Refusal("“data” must list at least one file.")
    readings = [_read(folder, name, keys.files.get(name)) for name in dict.fromkeys(keys.data)]
    data = _described(combined(readings), keys.series)
    return Project(sources=tuple(reading.source for reading in readings), series=tuple(data))


def write_data(data: Sequence[Series], path: Path) -> dict[str, Any]:
    """Write the series as one table, and return the keys that read it back."""
    times = np.unique(np.concatenate([series.times for series in data]))
    columns = [series.at(times, Step("s")).tolist() for series in data]
    rows = [("time", *(s.name for s in data)), *zip(iso_times(times), *columns, strict=True)]
    write_bytes(path, delimited(rows).encode())
    described = {
        s.name: {"quantity": s.quantity.value, "unit": s.unit}
        | ({"synthetic": True} if s.synthetic else {})
        for s in data
    }
    return {"data": [path.name], "series": described}


def _read(folder: Path, name: str, options: ReadOptions | None) -> Reading:
    try:
        return read_table(folder / name, options)
    except Ambiguous as question:
        answers = " or ".join(f'{question.option} = "{choice}"' for choice in question.choices)
        raise Refusal(
            f'{question} In the study file, under [files."{name}"], set {answers}.'
        ) from None


def _described(data: list[Series], descriptions: dict[str, _SeriesKeys]) -> list[Series]:
    for name, keys in descriptions.items():
        if keys.load_from is None:
            old = find(data, name)
            quantity, unit = old.quantity, old.unit
            if keys.unit is not None:
                quantity, unit = (
                    recognise(old.name, keys.unit)[0],
                    known_unit(keys.unit) or keys.unit,
                )
            new = replace(
                old, quantity=keys.quantity or quantity, unit=unit, synthetic=keys.synthetic
            )
            data[data.index(old)] = new
    for name, keys in descriptions.items():
        if keys.load_from is not None:
            if len(keys.load_from) != 2 or keys.unit or any(s.name == name for s in data):
                raise Refusal(
                    f"[series.{name}] makes a new series in t/day. It needs an unused name, no "
                    "unit, and load_from = [concentration, discharge]."
                )
            concentration, discharge = (find(data, source) for source in keys.load_from)
            data.append(load_series(concentration, discharge, name))
    return data
