"""The range, flat-line, spike and step tests, and that every user of them gives one answer."""

from dataclasses import replace

import numpy as np
import pytest

from hydrofuzzy.ingest.joining.plan import NoteCode, Purpose
from hydrofuzzy.ingest.readers.table import ImportedFile, Source
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.oxygen.assessment.sonde_faults import find_sonde_faults
from hydrofuzzy.project.importing import plan_import, with_join, with_reading
from hydrofuzzy.project.project import Project
from hydrofuzzy.quality.checks import check_series
from hydrofuzzy.quality.inputs.checking import check_inputs
from hydrofuzzy.quality.wording import exclusion_of, fault_label
from hydrofuzzy.series.decisions import Cause
from hydrofuzzy.series.overlay import select_rows
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.workflows.pages.data import SeriesDetail

START = np.datetime64("2001-01-01", "s")
COUNT = 900


def made(name, values, quantity, unit, seconds=86_400):
    times = START + np.arange(len(values)) * np.timedelta64(seconds, "s")
    return Series(name, times, values, quantity, unit, source="record.csv")


def flow(seed=0):
    random = np.random.default_rng(seed)
    rain = random.gamma(0.7, 9, COUNT) * (random.random(COUNT) < 0.3)
    rain[780:830] = 0
    values = 5 + np.convolve(rain, 0.9 ** np.arange(80) * (1 - 0.4 ** np.arange(1, 81)))[:COUNT]
    return made("flow", values * random.lognormal(0, 0.01, COUNT), Quantity.DISCHARGE, "m³/s")


def stage(seed=0):
    return made("stage", 0.25 * flow(seed).values ** 0.5, Quantity.STAGE, "m")


def oxygen():
    values = 8 + np.sin(np.arange(COUNT) * np.pi / 48) + 0.02 * np.sin(np.arange(COUNT))
    return made("oxygen", values, Quantity.OXYGEN, "mg/L", 900)


def changed(series, rows, change):
    values = series.values.copy()
    values[rows] = change(values[rows])
    return replace(series, values=values)


def found(series):
    rows = [(finding.cause, finding.rows(series.times)) for finding in check_series(series)]
    return [(cause, span.start, span.stop) for cause, span in rows]


def test_sound_records_seldom_have_a_finding():
    """Rain that happens to hold a flood's level for five days looks like a step."""
    assert not any(found(flow(seed)) for seed in range(8))
    assert sum(len(found(stage(seed))) for seed in range(8)) <= 1


def test_each_fault_is_found_where_it_is():
    faulty = changed(flow(), [300], lambda values: -900 * values)
    faulty = changed(faulty, slice(500, 510), lambda values: values[0])
    faulty = changed(faulty, [810], lambda values: 100 * values)
    assert found(faulty) == [
        (Cause.RANGE, 300, 301),
        (Cause.STUCK, 500, 510),
        (Cause.SPIKE, 810, 811),
    ]
    for finding in check_series(faulty):
        np.testing.assert_equal(exclusion_of([finding]).rows(faulty), finding.covers(faulty.times))


@pytest.mark.parametrize("unit", ["m", "ft"])
def test_a_stage_that_jumps_and_stays_is_a_step_or_a_shift(unit):
    def raised(rows, height):
        return found(changed(stage(), rows, lambda values: values + height).converted(unit))

    assert raised(slice(810, None), 1.5) == [(Cause.STEP, 810, 824)]
    assert raised(slice(810, 818), 1.5) == [(Cause.SHIFT, 810, 818)]
    assert raised(slice(810, None), 0.2) == []


def test_a_release_from_a_dam_and_a_dry_bed_are_no_faults():
    assert found(changed(flow(), slice(810, 818), lambda values: 100 * values)) == []
    assert found(changed(flow(), slice(800, 830), lambda _: 0)) == []


def test_a_flat_line_must_be_long_for_its_record():
    coarse = changed(flow(), slice(None), lambda values: 10 * np.ceil(values / 10))
    assert found(changed(coarse, slice(500, 506), lambda _: 30)) == []
    assert found(changed(flow(), slice(500, 506), lambda _: 30)) == [(Cause.STUCK, 500, 506)]


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        (changed(flow(), slice(810, 818), lambda values: values[0]), Cause.STUCK),
        (changed(stage(), slice(810, None), lambda values: values + 1.5), Cause.STEP),
        (changed(oxygen(), slice(810, 850), lambda values: values[0]), Cause.STUCK),
        (changed(oxygen(), [811], lambda values: values - 1.2), Cause.SPIKE),
    ],
    ids=["flow", "stage", "flat oxygen", "oxygen spike"],
)
def test_a_fault_has_one_answer_everywhere(series, cause):
    label, time = fault_label(cause), series.times[811]
    stored, new = (select_rows(series, (np.arange(COUNT) < 800) == old) for old in (True, False))
    project = with_reading(Project(), ImportedFile(Source("record.csv"), (stored,)), FORECAST_KIND)
    export = ImportedFile(Source("new.csv"), (replace(new, source="new.csv"),))
    plan = plan_import(project, [export], Purpose.EXTEND)
    (note,) = (note for note in plan.columns[0].notes if note.code is NoteCode.SUSPECT_VALUES)
    assert label.lower() in note.text
    ((text, _),) = SeriesDetail(with_join(project, plan), series.name).findings()
    assert text.startswith(label)
    since = new.times[0]
    inputs = check_inputs(
        [series], step=series.step, issued=series.times[-1], history_until=since, new_from=since
    )
    assert [finding.cause for finding in inputs.findings if finding.time == time] == [cause]
    if series.quantity is Quantity.OXYGEN:
        assert find_sonde_faults(series) == check_series(series)
