"""One study run on every file of a folder. A bad file fails alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.outputs import OutputFolder
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.ingest.joining.plan import Answers, Purpose
from hydrofuzzy.ingest.joining.planning import execute_plan, plan_join
from hydrofuzzy.ingest.readers.options import all_markers
from hydrofuzzy.presentation.values import Table
from hydrofuzzy.presentation.writers.delimited import table_csv
from hydrofuzzy.presentation.writers.export import export_workbook
from hydrofuzzy.project.data_changes import with_records
from hydrofuzzy.project.derived import with_load
from hydrofuzzy.project.file import SUFFIX, open_project, save_project
from hydrofuzzy.project.paths import data_files
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.study_file import read_study_file
from hydrofuzzy.series.series import find
from hydrofuzzy.study.run import Run
from hydrofuzzy.study.study import Study, takes_any_step
from hydrofuzzy.workflows.apply.new_data import needed_records
from hydrofuzzy.workflows.apply.rereading import read_like
from hydrofuzzy.workflows.run import run_study
from hydrofuzzy.workflows.station_files import StationFiles, station_files
from hydrofuzzy.workflows.summary import CommandSummary, command_summary
from hydrofuzzy.workflows.targets import Outcome, attempt, comparison_table, train_each


def project_name(station: StationFiles) -> str:
    return f"{station.name}{SUFFIX}"


def run_stations(
    template: Project,
    sites: Sequence[StationFiles],
    out: OutputFolder,
    progress: Progress,
    answers: Answers | None = None,
) -> list[Outcome]:
    """Run the study at each station, and save its project in `out`. Each join plan is published.

    There is an outcome for each station and target, labelled with both.
    """
    prepared: dict[StationFiles, Project | Refusal] = {}
    for site in sites:
        work = partial(_station_project, template, site, answers or {}, progress)
        prepared[site] = attempt(work, site.name)
    projects = {site: item for site, item in prepared.items() if isinstance(item, Project)}
    jobs = [
        (site.name, partial(run_study, project.series, named.study))
        for site, project in projects.items()
        for named in project.targets
    ]
    trained = iter(train_each(jobs, progress))
    outcomes = []
    for site, project in prepared.items():
        runs: dict[str, Run | Refusal] = {}
        if isinstance(project, Project):
            runs = {named.study.target: next(trained) for named in project.targets}
            if any(isinstance(run, Run) for run in runs.values()):
                with out.writing(project_name(site)) as path:
                    save_project(project.with_outcomes(project.current.name, runs), path, out.path)
        for study in _station_studies(template):
            lacking = Refusal(f"It lacks one of {quoted(study.series_names)}.")
            run = project if isinstance(project, Refusal) else runs.get(study.target, lacking)
            labels = site.name, study.target
            outcomes.append(
                Outcome(labels, run) if isinstance(run, Run) else Outcome(labels, None, str(run))
            )
    return outcomes


def _station_studies(template: Project) -> list[Study]:
    """Return the studies of the targets at the current target's site, for which a file stands."""
    sites = {series.name: series.site for series in template.series}
    site = sites[template.current.study.target]
    return [named.study for named in template.targets if sites[named.study.target] == site]


def _station_project(
    template: Project, site: StationFiles, answers: Answers, progress: Progress
) -> Project:
    """Return a station's data under the study's names, units and preparation."""
    publish, progress = progress.publish, progress.part()
    declared = [marker for source in template.sources for marker in source.options.missing]
    by_series = (source.options.missing_in for source in template.sources)
    chosen = {"missing_in": all_markers(*by_series)}
    files = [read_like(template, file, progress, declared, chosen) for file in site.files]
    studies = _station_studies(template)
    names = dict.fromkeys(name for study in studies for name in study.series_names)
    used = [find(template.series, name) for name in names]
    needed = [record.name for record in needed_records(template, used)]
    columns = [column.name for imported in files for column in imported.series]
    plan = plan_join(
        template.all_records,
        files,
        Purpose.OTHER_STATION,
        answers={name: answer for name, answer in answers.items() if name in columns},
        needed=needed,
        any_step=takes_any_step(studies),
        progress=progress,
    )
    records = [r for r in execute_plan(plan, template.all_records) if r.name in needed]
    present = {record.name for record in records}
    lacking = [_lacking(template, study, present) for study in studies]
    if all(lacking):
        raise Refusal(f"It has no series like {quoted(lacking[0])}, only {quoted(columns)}.")
    project = with_records(Project(site.title, plan.sources), records, progress)
    for series in used:
        if series.computed_from and present.issuperset(series.computed_from):
            project = with_load(
                project, series.computed_from[0], series.computed_from[1], series.name
            )
    kept = {series.name for series in project.series}
    members = (
        NamedStudy(template.current.name, study.keeping_series(kept).at_station(project.series))
        for study, absent in zip(studies, lacking, strict=True)
        if not absent
    )
    publish(plan)
    return replace(project, studies=tuple(members), sites=())


def _lacking(template: Project, study: Study, present: Collection[str]) -> list[str]:
    """Return the records that a study cannot do without, and that are not `present`."""
    used = [find(template.series, name) for name in study.series_names]
    needed = (record.name for record in needed_records(template, used))
    return [name for name in needed if name not in present and name not in study.optional_names]


@dataclass(frozen=True)
class StationsRun:
    """The outcome of running one study on a folder."""

    stations: list[Outcome]
    table: Table
    summary: CommandSummary
    """It has failures if no station could be run, or if an output had to take another name."""
    notes: list[str]
    """Where any earlier results were set apart."""


def run_folder(
    template: Project | Path,
    template_file: Path | None,
    folder: Path,
    out: Path,
    progress: Progress,
    answers: Answers | None = None,
) -> StationsRun:
    """Run one study on each station of a folder, and write the results into `out`.

    `template` is a project, or the path of a project or of a study file. `template_file` is the
    file that it came from, which is never replaced.
    """
    if out.resolve() == folder.resolve():
        raise Refusal("Choose another folder for the results, or they would be read as a station.")
    with OutputFolder(out, "stations", [template_file] if template_file else []) as results:
        if isinstance(template, Path):
            is_project = template.suffix.lower() == SUFFIX
            template = open_project(template) if is_project else read_study_file(template).project
        results.inputs += data_files(template)
        sites = station_files(folder, template.current.study, out)
        results.inputs += [file for site in sites for file in site.files]
        results.reserve(["stations.csv", "stations.xlsx", *map(project_name, sites)])
        stations = run_stations(template, sites, results, progress, answers)
        headings = ["File", "Target"][: len(_station_studies(template))]
        stations = [replace(s, labels=s.labels[: len(headings)]) for s in stations]
        table = comparison_table(headings, stations)
        results.write("stations.csv", table_csv(table))
        with results.writing("stations.xlsx") as path:
            export_workbook([table], path, Progress())
        failed = [
            f"{', '.join(station.labels)} failed. {station.problem}"
            for station in stations
            if station.run is None
        ]
        results.swap(keep_earlier=bool(failed))
    if len(failed) == len(stations):
        summary = command_summary(results, [], [f"No station could be run. {failed[0]}"])
    else:
        where = f"The summary is in {results.path_of('stations.csv')}."
        summary = command_summary(results, [*failed, where])
    return StationsRun(stations, table, summary, results.notes)
