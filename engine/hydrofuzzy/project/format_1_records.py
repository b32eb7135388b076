"""The records of a format-1 project, put in the terms of today's joining and preparation."""

from dataclasses import replace

from hydrofuzzy.project.data_changes import with_records
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.series.align import to_clock
from hydrofuzzy.series.preparation import Record


def upgrade_format_1_records(project: Project) -> Project:
    """Return a format-1 project with its parts in order of import and no impossible values.

    Its series otherwise stay as they were saved.
    """
    clock = project.clock
    project = replace(project, records=tuple(_in_import_order(r, clock) for r in project.records))
    records = project.all_records
    faulty = [r.name for r in records if r.impossible_rows(r.imported(clock)).any()]
    if not faulty:
        return project
    # Only a record that differs from the project's own is prepared again.
    upgraded = with_records(
        project,
        [
            replace(r, parts=tuple(map(replace, r.parts))) if r.name in faulty else r
            for r in records
        ],
    )
    studies = tuple(_still_current(named, project, upgraded) for named in project.studies)
    return replace(upgraded, studies=studies)


def _in_import_order(record: Record, clock: int | None) -> Record:
    """Return the record with its parts in the order in which they override each other.

    In format 1 the part that ends last counted. The first still gives the name and the unit.
    """
    parts = sorted(record.parts, key=lambda part: to_clock(part, clock).times[-1])
    if parts[0] is not record.parts[0]:
        parts.insert(0, record.parts[0])
    return replace(record, parts=tuple(parts))


def _still_current(named: NamedStudy, saved: Project, upgraded: Project) -> NamedStudy:
    """Return the study with results that count as current, if it was trained on the same data.

    Training in format 1 excluded negative values itself.
    """
    if named.run is None or not named.is_trained_on(saved.series):
        return named
    seen = {series.name: series.fingerprint for series in named.run.data}
    if not seen.items() <= {series.name: series.fingerprint for series in upgraded.series}.items():
        return named
    return replace(named, run=replace(named.run, fingerprints=seen))
