"""A project: data, studies and their results. It is immutable, and each change gives a new one."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from hydrofuzzy.errors import Refusal
from hydrofuzzy.readers.table import Reading, Source
from hydrofuzzy.series.sediment import load_series
from hydrofuzzy.series.series import Series, find, of_quantity
from hydrofuzzy.series.units import Quantity, known_unit
from hydrofuzzy.studies.presets import default_study, likely_kind
from hydrofuzzy.studies.results import Run
from hydrofuzzy.studies.study import Kind, Study


@dataclass(frozen=True)
class NamedStudy:
    name: str
    study: Study
    run: Run | None = None

    def is_trained_on(self, data: Sequence[Series]) -> bool:
        return self.run is not None and self.run.is_current(data, self.study)


@dataclass(frozen=True)
class Project:
    name: str = "Untitled"
    sources: tuple[Source, ...] = ()
    series: tuple[Series, ...] = ()
    studies: tuple[NamedStudy, ...] = ()
    selected: int = 0

    @property
    def current(self) -> NamedStudy:
        return self.studies[self.selected]

    def with_current(self, current: NamedStudy) -> "Project":
        studies = list(self.studies)
        studies[self.selected] = current
        return replace(self, studies=tuple(studies))

    def with_study(self, study: Study) -> "Project":
        return self.with_current(replace(self.current, study=study))

    def with_run(self, name: str, run: Run) -> "Project":
        """Give results to the study of this name, which need no longer be the current one."""
        studies = (
            replace(named, run=run) if named.name == name else named for named in self.studies
        )
        return replace(self, studies=tuple(studies))

    def with_threshold(self, threshold: float | None) -> "Project":
        """The threshold only picks the peaks, so it applies to results that exist already."""
        project, run = (
            self.with_study(replace(self.current.study, threshold=threshold)),
            self.current.run,
        )
        if run is None:
            return project
        return project.with_run(
            self.current.name, replace(run, study=replace(run.study, threshold=threshold))
        )

    def with_new_study(self, kind: Kind) -> "Project":
        name = _free(kind.label, [named.name for named in self.studies])
        studies = (*self.studies, NamedStudy(name, default_study(self.series, kind)))
        return replace(self, studies=studies, selected=len(self.studies))

    def without_current_study(self) -> "Project":
        studies = tuple(named for named in self.studies if named is not self.current)
        return replace(self, studies=studies, selected=0)

    def with_reading(self, reading: Reading, kind: Kind | None = None) -> "Project":
        """Add a file's series, load if it can be computed and is lacking, and a first study."""
        if self._holds(reading):
            raise Refusal(f"{reading.source.name} is already in this project.")
        series = list(self.series)
        for new in reading.series:
            taken = [item.name for item in series]
            name = _free(_qualified(new), taken) if new.name in taken else new.name
            series.append(replace(new, name=name))
        pair = [of_quantity(series, q) for q in (Quantity.CONCENTRATION, Quantity.DISCHARGE)]
        if list(map(len, pair)) == [1, 1] and not of_quantity(series, Quantity.LOAD):
            with contextlib.suppress(Refusal):
                series.append(_new_load(series, pair[0][0], pair[1][0]))
        name = self.name if self.series else PurePath(reading.source.name).stem
        sources = (*self.sources, reading.source)
        project = replace(self, name=name, sources=sources)._with_series(series)
        return project if project.studies else project.with_new_study(kind or likely_kind(series))

    def _holds(self, reading: Reading) -> bool:
        own = {series.fingerprint for series in self.series}
        return all(series.fingerprint in own for series in reading.series)

    def with_load(self, concentration: str, discharge: str) -> "Project":
        load = _new_load(
            self.series, find(self.series, concentration), find(self.series, discharge)
        )
        if not load.count:
            raise Refusal(f"“{concentration}” and “{discharge}” have no time in common.")
        return self._with_series([*self.series, load])

    def with_description(self, name: str, quantity: Quantity, unit: str) -> "Project":
        """Say what a series is. Its values stay as they were read."""
        described = replace(
            find(self.series, name), quantity=quantity, unit=known_unit(unit) or unit
        )
        return self._with_series([described if s.name == name else s for s in self.series])

    def without_series(self, name: str) -> "Project":
        return self._with_series([series for series in self.series if series.name != name])

    def _with_series(self, series: Sequence[Series]) -> "Project":
        """Computed loads and the studies follow a change of the data."""
        data = tuple(fresh for item in series if (fresh := _recomputed(item, series)))
        if not any(item.count for item in data):
            raise Refusal("A project needs at least one series with values.")
        sources = tuple(s for s in self.sources if any(item.source == s.name for item in data))
        studies = tuple(self._following(named, data) for named in self.studies)
        return replace(self, series=data, sources=sources, studies=studies)

    def _following(self, named: NamedStudy, data: tuple[Series, ...]) -> NamedStudy:
        study, names = named.study, {series.name for series in data}
        if named.run is None and study == default_study(self.series, study.kind):
            follows_data = len(self.studies) == 1 and study.kind is likely_kind(self.series)
            kind = likely_kind(data) if follows_data else study.kind
            name = kind.label if named.name == study.kind.label else named.name
            return NamedStudy(name, default_study(data, kind))
        if study.target not in names:
            return replace(named, study=default_study(data, study.kind))
        return replace(named, study=study.keeping_inputs(lambda item: item.series in names))


def combined(readings: Sequence[Reading]) -> list[Series]:
    """The series of several files, named `file stem/name` where two files share a name."""
    series = [item for reading in readings for item in reading.series]
    uses = Counter(item.name for item in series)
    named: list[Series] = []
    for item in series:
        name = _qualified(item) if uses[item.name] > 1 else item.name
        named.append(replace(item, name=_free(name, [other.name for other in named])))
    return named


def _qualified(series: Series) -> str:
    return f"{PurePath(series.source).stem}/{series.name}"


def _free(name: str, taken: Collection[str]) -> str:
    names = itertools.chain([name], (f"{name} {n}" for n in itertools.count(2)))
    return next(candidate for candidate in names if candidate not in taken)


def _new_load(data: Sequence[Series], concentration: Series, discharge: Series) -> Series:
    return load_series(concentration, discharge, _free("Load", [series.name for series in data]))


def _recomputed(series: Series, data: Sequence[Series]) -> Series | None:
    """None for a computed load whose ingredients have gone or can no longer be converted."""
    if not series.computed_from:
        return series
    try:
        concentration, discharge = (find(data, name) for name in series.computed_from)
        return load_series(concentration, discharge, series.name)
    except Refusal:
        return None
