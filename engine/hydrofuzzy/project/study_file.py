"""The study file: a TOML description of data and study, for the command line."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from hydrofuzzy.errors import Refusal
from hydrofuzzy.files import read_bytes, write_bytes
from hydrofuzzy.models.scales import Scale
from hydrofuzzy.models.settings import Value
from hydrofuzzy.project.project import NamedStudy, Project, combined
from hydrofuzzy.project.strict import structure
from hydrofuzzy.readers.options import Ambiguous, ReadOptions
from hydrofuzzy.readers.table import Reading, read_table
from hydrofuzzy.reports.delimited import delimited, iso_times
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.sediment import load_series
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.step import Step
from hydrofuzzy.series.units import Quantity, known_unit, recognise
from hydrofuzzy.studies.presets import default_study, preset_scenarios
from hydrofuzzy.studies.study import DEFAULT_MODELS, Kind, Scenario, Study
from hydrofuzzy.wording import quoted

_MAX_BYTES = 10**6


@dataclass(frozen=True)
class _SeriesKeys:
    quantity: Quantity | None = None
    unit: str | None = None
    load_from: list[str] | None = None
    synthetic: bool = False


@dataclass(frozen=True)
class _Keys:
    kind: Kind
    data: list[str]
    target: str
    leads: list[int] | None = None
    test_from: datetime | None = None
    validation_from: datetime | None = None
    models: list[str] = field(default_factory=lambda: list(DEFAULT_MODELS))
    scales: list[Scale] = field(default_factory=lambda: list(Scale))
    threshold: float | None = None
    find_inputs: bool = False
    scenarios: dict[str, dict[str, list[int]]] | None = None
    settings: dict[str, dict[str, Value]] = field(default_factory=dict)
    series: dict[str, _SeriesKeys] = field(default_factory=dict)
    files: dict[str, ReadOptions] = field(default_factory=dict)


@dataclass(frozen=True)
class StudyFile:
    project: Project
    find_inputs: bool


def read_study_file(path: Path) -> StudyFile:
    try:
        keys = structure(tomllib.loads(read_bytes(path, _MAX_BYTES).decode("utf-8-sig")), _Keys)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{path.name} is not a valid study file (TOML in UTF-8): {error}.") from error
    if unused := keys.files.keys() - set(keys.data):
        raise Refusal(f"[files] names {quoted(sorted(unused))}, which “data” does not list.")
    if not keys.data:
        raise Refusal("“data” must list at least one file.")
    readings = [_read(path.parent, name, keys.files.get(name)) for name in dict.fromkeys(keys.data)]
    data = _described(combined(readings), keys.series)
    sources = tuple(reading.source for reading in readings)
    named = NamedStudy(keys.kind.label, _study(keys, data))
    return StudyFile(Project(path.stem, sources, tuple(data), (named,)), keys.find_inputs)


def _read(folder: Path, name: str, options: ReadOptions | None) -> Reading:
    try:
        return read_table(folder / name, options)
    except Ambiguous as question:
        answers = " or ".join(f'{question.option} = "{choice}"' for choice in question.choices)
        raise Refusal(f'{question} In the study file, under [files."{name}"], set {answers}.') from None


def _described(data: list[Series], descriptions: dict[str, _SeriesKeys]) -> list[Series]:
    for name, keys in descriptions.items():
        if keys.load_from is None:
            old = find(data, name)
            quantity, unit = old.quantity, old.unit
            if keys.unit is not None:
                quantity, unit = recognise(old.name, keys.unit)[0], known_unit(keys.unit) or keys.unit
            new = replace(old, quantity=keys.quantity or quantity, unit=unit, synthetic=keys.synthetic)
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


def _study(keys: _Keys, data: Sequence[Series]) -> Study:
    study = default_study(data, keys.kind, keys.target)
    study = replace(
        study,
        test_from=keys.test_from or study.test_from,
        validation_from=keys.validation_from,
        leads=study.leads if keys.leads is None else tuple(keys.leads),
        models=tuple(name.lower() for name in keys.models),
        scales=tuple(scale for scale in Scale if scale in keys.scales),
        settings=keys.settings,
        threshold=keys.threshold,
    )
    if keys.scenarios is None:
        return replace(study, scenarios=preset_scenarios(data, study))
    scenarios = []
    for name, lags in keys.scenarios.items():
        inputs = (Input(find(data, series).name, k) for series in lags for k in sorted(lags[series]))
        scenarios.append(Scenario(name, tuple(dict.fromkeys(inputs))))
    return replace(study, scenarios=tuple(scenarios))


def data_path(study_path: Path) -> Path:
    return study_path.with_name(f"{study_path.stem}-data.csv")


def write_study_file(project: Project, path: Path) -> None:
    """Write the current study, and beside it the data that it uses, so that the pair stands alone."""
    study = project.current.study
    data = [find(project.series, name) for name in study.series_names]
    times = np.unique(np.concatenate([series.times for series in data]))
    columns = [series.at(times, Step("s")).tolist() for series in data]
    rows = [("time", *study.series_names), *zip(iso_times(times), *columns, strict=True)]
    document: dict[str, Any] = {
        "kind": study.kind.value,
        "data": [data_path(path).name],
        "target": study.target,
        "leads": study.leads,
        "test_from": _short(study.test_from),
        "validation_from": _short(study.validation_from),
        "models": study.models,
        "scales": [scale.value for scale in study.scales],
        "threshold": study.threshold,
        "scenarios": {scenario.name: _lags(scenario) for scenario in study.scenarios},
        "settings": study.settings or None,
        "series": {
            s.name: {"quantity": s.quantity.value, "unit": s.unit}
            | ({"synthetic": True} if s.synthetic else {})
            for s in data
        },
    }
    write_bytes(data_path(path), delimited(rows).encode())
    text = tomli_w.dumps({key: value for key, value in document.items() if value is not None})
    write_bytes(path, text.encode())


def _lags(scenario: Scenario) -> dict[str, list[int]]:
    lags: dict[str, list[int]] = {}
    for item in scenario.inputs:
        lags.setdefault(item.series, []).append(item.lag)
    return lags


def _short(moment: datetime | None) -> date | None:
    return moment.date() if moment and moment.time() == datetime.min.time() else moment
