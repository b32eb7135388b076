"""A project's imports: adding a file, reading it another way, and withdrawing it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.core.wording import quoted
from hydrofuzzy.ingest.joining.history import imports_of
from hydrofuzzy.ingest.joining.plan import Answers, JoinPlan, Purpose
from hydrofuzzy.ingest.joining.planning import (
    execute_plan,
    plan_join,
    separate_unsure_columns,
)
from hydrofuzzy.ingest.joining.withdrawal import rejoined
from hydrofuzzy.ingest.readers.table import ImportedFile
from hydrofuzzy.kinds.registry import AnyKind, likely_kind
from hydrofuzzy.project.data_changes import with_records
from hydrofuzzy.project.derived import with_derived
from hydrofuzzy.project.export_checks import check_export
from hydrofuzzy.project.project import Project
from hydrofuzzy.study.running_totals import ask_about_exports
from hydrofuzzy.study.study import takes_any_step


def plan_import(
    project: Project,
    files: Sequence[ImportedFile],
    purpose: Purpose = Purpose.ADD,
    answers: Answers | None = None,
    needed: Collection[str] | None = None,
    progress: Progress | None = None,
) -> JoinPlan:
    """Plan how files would join the project, without changing it.

    Parameters
    ----------
    project : Project
        The project.
    files : sequence of ImportedFile
        The files, in order.
    purpose : Purpose
        Why they are joined.
    answers : mapping of str to Answer, optional
        What the user has said of their columns.
    needed : collection of str, optional
        The series whose unresolved columns stop the plan. By default all do.
    progress : Progress, optional
        It advances with each column.

    Returns
    -------
    JoinPlan
        The plan to show, and then to give to `with_join`.

    Raises
    ------
    Refusal
        If the files are added and the project already has all that they hold.
    """
    project.require_dates("Joining a file by its dates")
    plan = plan_join(
        project.all_records,
        files,
        purpose,
        answers=answers,
        needed=needed,
        sources=project.sources,
        any_step=takes_any_step([named.study for named in project.studies]),
        check=check_export,
        progress=progress,
    )
    ask_about_exports(plan)
    if purpose is Purpose.ADD and _already_has(project, plan):
        raise Refusal(f"{files[0].source.name} is already in this project.")
    return plan


def with_join(
    project: Project, plan: JoinPlan, kind: AnyKind | None = None, progress: Progress | None = None
) -> Project:
    """Return the project after a plan, with a load if one can newly be computed.

    Parameters
    ----------
    project : Project
        The project.
    plan : JoinPlan
        A plan that `plan_import` made for this project.
    kind : StudyKind, optional
        The kind of a first study, if the project has none. By default the data suggests it.
    progress : Progress, optional
        It advances with each series that is prepared.

    Raises
    ------
    UnresolvedPlan
        If a needed column still has a question or a conflict.
    """
    old_names = [series.name for series in project.series]
    records = execute_plan(plan, project.all_records, old_names)
    name = project.name if project.series else PurePath(plan.sources[0].name).stem
    now = datetime.now().replace(microsecond=0)
    sources = (*project.sources, *(replace(source, imported_at=now) for source in plan.sources))
    edited = with_records(replace(project, name=name, sources=sources), records, progress)
    edited = with_derived(edited, {record.name for record in records} - set(old_names))
    if edited.studies:
        return edited
    return edited.with_new_study(kind or likely_kind(edited.series))


def with_reading(project: Project, file: ImportedFile, kind: AnyKind | None = None) -> Project:
    """Add a file without asking the user. An unsure column becomes a series of its own."""
    return with_join(project, separate_unsure_columns(plan_import(project, [file])), kind)


def _already_has(project: Project, plan: JoinPlan) -> bool:
    """Return whether the plan only repeats earlier imports.

    A file that was added before may still take back what a later one changed.
    """
    known = {(c.station, c.fingerprint) for record in project.all_records for c in record.columns}
    return all(
        (column_plan.column.station, column_plan.column.fingerprint) in known
        and not (column_plan.match.series and column_plan.counts.changed)
        for column_plan in plan.columns
    )


def with_correction(project: Project, source: str, file: ImportedFile) -> Project:
    """Read one of its files another way. Series that keep their names keep their recipes."""
    fresh = {series.name: replace(series, source=source) for series in file.series}
    order = [old.name for old in project.sources]
    records = rejoined(project.all_records, order, source, fresh, Progress())
    for record in project.all_records:
        for column in record.columns:
            if column.source == source:
                fresh.pop(column.name, None)
    new = replace(file.source, name=source)
    if fresh:
        plan = plan_join(records, [ImportedFile(new, tuple(fresh.values()))], Purpose.ADD)
        records = execute_plan(separate_unsure_columns(plan), records)
    sources = tuple(
        replace(new, imported_at=old.imported_at) if old.name == source else old
        for old in project.sources
    )
    return with_derived(with_records(replace(project, sources=sources), records), fresh)


def without_import(project: Project, source: str, progress: Progress | None = None) -> Project:
    """Withdraw an import, which leaves what the remaining ones give.

    Parameters
    ----------
    project : Project
        The project.
    source : str
        The name of one of its `sources`.
    progress : Progress, optional
        It advances with each column that is joined again.

    Returns
    -------
    Project
        An empty one if no data remains.
    """
    project.require_dates("Withdrawing an import")
    order = [old.name for old in project.sources]
    if source not in order:
        raise Refusal(f"There is no import “{source}”. The project has {quoted(order)}.")
    progress = progress or Progress()
    records = rejoined(project.all_records, order, source, {}, progress)
    if not records:
        return Project()
    changed = {
        record.name
        for record in project.all_records
        if source in record.source_names
        if any(e.column.source == source and e.counts.changed for e in imports_of(record))
    }
    studies = tuple(named.after_withdrawal(changed) for named in project.studies)
    edited = with_records(replace(project, studies=studies), records, progress)
    if len(records) >= len(project.all_records):
        return edited
    # A series that is gone may have stood in the way of another's matching or load.
    later = order[order.index(source) + 1 :]
    names = [record.name for record in records if record.parts[0].source in later]
    remaining = {series.name for series in edited.series}
    names += [
        s.computed_from[0] for s in project.series if s.computed_from and s.name not in remaining
    ]
    return with_derived(edited, names)
