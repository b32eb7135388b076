"""The study file: a TOML description of data and study, for the command line."""

import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import tomli_w

from hydrofuzzy.errors import Refusal
from hydrofuzzy.files import read_bytes, write_bytes
from hydrofuzzy.models.process import Site
from hydrofuzzy.models.scales import Scale
from hydrofuzzy.models.settings import Value
from hydrofuzzy.project.data_keys import DataKeys, read_data, write_data
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.strict import structure
from hydrofuzzy.series.samples import Input
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.studies.plan import make_plan
from hydrofuzzy.studies.presets import default_study, preset_scenarios
from hydrofuzzy.studies.study import Kind, Scenario, Study

_MAX_BYTES = 10**6


@dataclass(frozen=True)
class _Keys(DataKeys):
    kind: Kind
    target: str
    leads: list[int] | None = None
    test_from: datetime | None = None
    validation_from: datetime | None = None
    models: list[str] | None = None
    scales: list[Scale] = field(default_factory=lambda: list(Scale))
    threshold: float | None = None
    season: list[str] | None = None
    site: Site = field(default_factory=Site)
    find_inputs: bool = False
    scenarios: dict[str, dict[str, list[int]]] | None = None
    settings: dict[str, dict[str, Value]] = field(default_factory=dict)


@dataclass(frozen=True)
class StudyFile:
    project: Project
    find_inputs: bool


def read_study_file(path: Path) -> StudyFile:
    try:
        keys = structure(tomllib.loads(read_bytes(path, _MAX_BYTES).decode("utf-8-sig")), _Keys)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{path.name} is not a valid study file (TOML in UTF-8): {error}.") from error
    project = read_data(keys, path.parent)
    named = NamedStudy(keys.kind.label, _study(keys, project.series))
    return StudyFile(replace(project, name=path.stem, studies=(named,)), keys.find_inputs)


def _study(keys: _Keys, data: Sequence[Series]) -> Study:
    if keys.season is not None and len(keys.season) != 2:
        raise Refusal('“season” must be a first and a last day, such as ["06-01", "10-31"].')
    study = default_study(data, keys.kind, keys.target, keys.test_from)
    study = replace(
        study,
        validation_from=keys.validation_from,
        leads=study.leads if keys.leads is None else tuple(keys.leads),
        models=study.models if keys.models is None else tuple(map(str.lower, keys.models)),
        scales=tuple(scale for scale in Scale if scale in keys.scales),
        settings=keys.settings,
        threshold=keys.threshold,
        season=(keys.season[0], keys.season[1]) if keys.season else None,
        site=replace(
            keys.site, ratings={find(data, n).name: r for n, r in keys.site.ratings.items()}
        ),
    )
    if keys.scenarios is None:
        return replace(study, scenarios=preset_scenarios(data, study))
    scenarios = []
    for name, lags in keys.scenarios.items():
        inputs = (
            Input(find(data, series).name, k) for series in lags for k in sorted(lags[series])
        )
        scenarios.append(Scenario(name, tuple(dict.fromkeys(inputs))))
    return replace(study, scenarios=tuple(scenarios))


def data_path(study_path: Path) -> Path:
    return study_path.with_name(f"{study_path.stem}-data.csv")


def write_study_file(project: Project, path: Path) -> None:
    """Write the current study, and beside it the data that it uses."""
    study = project.current.study
    data = [find(project.series, s.name) for s in make_plan(project.series, study).data]
    document: dict[str, Any] = {
        "kind": study.kind.value,
        **write_data(data, data_path(path)),
        "target": study.target,
        "leads": study.leads,
        "test_from": _short(study.test_from),
        "validation_from": _short(study.validation_from),
        "models": study.models,
        "scales": [scale.value for scale in study.scales],
        "threshold": study.threshold,
        "season": study.season,
        "site": {key: v for key, v in asdict(study.site).items() if v not in (None, {})} or None,
        "scenarios": {scenario.name: _lags(scenario) for scenario in study.scenarios},
        "settings": study.settings or None,
    }
    text = tomli_w.dumps({key: value for key, value in document.items() if value is not None})
    write_bytes(path, text.encode())


def _lags(scenario: Scenario) -> dict[str, list[int]]:
    lags: dict[str, list[int]] = {}
    for item in scenario.inputs:
        lags.setdefault(item.series, []).append(item.lag)
    return lags


def _short(moment: datetime | None) -> date | None:
    return moment.date() if moment and moment.time() == datetime.min.time() else moment
