"""Quality control of an export that continues a record, in the terms of a join's plan."""

from dataclasses import replace

import numpy as np

from hydrofuzzy.ingest.joining.plan import ConflictCode, JoinConflict, Note, NoteCode
from hydrofuzzy.quality.checks import check_series
from hydrofuzzy.quality.finding import QcFinding
from hydrofuzzy.quality.running_total import find_running_totals
from hydrofuzzy.quality.wording import by_cause, findings_text
from hydrofuzzy.series.decisions import Cause
from hydrofuzzy.series.overlay import merge_parts
from hydrofuzzy.series.series import Series


def _exceeds_record(new: Series, finding: QcFinding, stored: Series) -> bool:
    """Return whether the stretch adds up to more than any as long in the record.

    A storm may climb for hours, and a question about it would hold back a flood forecast.
    """
    depths = new.values[new.valid & finding.covers(new.times)]
    totals = np.concatenate([np.zeros(len(depths)), np.cumsum(stored.values[stored.valid])])
    return bool(depths.sum() > (totals[len(depths) :] - totals[: -len(depths)]).max(initial=0))


def check_export(new: Series, stored: Series) -> tuple[JoinConflict | None, list[Note]]:
    """Return a conflict for a running total, and a note on each other fault of the new values.

    They are tested as a part of the record, as the Data page will test them.
    """
    return _check(new, stored, merge_parts([stored, new]), "joined")


def check_other_station(new: Series, stored: Series) -> tuple[JoinConflict | None, list[Note]]:
    """Return what `check_export` does, for values that replace a record and so are tested alone."""
    return _check(new, stored, new, "used")


def _check(
    new: Series, stored: Series, record: Series, outcome: str
) -> tuple[JoinConflict | None, list[Note]]:
    # A word such as “cumul” is no evidence if the record's own amounts bear it.
    unnamed = replace(new, name="") if new.name == stored.name else new
    totals = [replace(finding, series=new.name) for finding in find_running_totals(unnamed)]
    totals = [finding for finding in totals if _exceeds_record(new, finding, stored)]
    if totals and not any(
        f.covers(stored.times[stored.valid]).all() for f in find_running_totals(stored)
    ):
        text = f"It seems to hold a {findings_text(totals)}. Export the amount of each step."
        return JoinConflict(ConflictCode.RUNNING_TOTAL, text), []
    # The plan has its own note on impossible values.
    findings = [
        finding
        for finding in check_series(record)
        if finding.cause not in (Cause.RANGE, Cause.RUNNING_TOTAL)
        and new.valid[finding.rows(new.times)].any()
    ]
    return None, [
        Note(NoteCode.SUSPECT_VALUES, f"Suspect, but {outcome}: {findings_text(group)}.")
        for group in by_cause(findings)
    ]
