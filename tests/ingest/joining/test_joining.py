"""Plans for joining: matches, checks of the overlap, steps, and what many exports add up to."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import basin, forecast_study, series
from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.history import MAX_PARTS
from hydrofuzzy.ingest.joining.plan import Answer, MatchReason, Purpose
from hydrofuzzy.ingest.readers.table import ImportedFile, Pasted, Source, read_table
from hydrofuzzy.project.format_1_records import upgrade_format_1_records
from hydrofuzzy.project.importing import plan_import, with_join, with_reading
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_recipe, with_resampling
from hydrofuzzy.series.bounds import impossible
from hydrofuzzy.series.flags import Flag, Qualifier, QualityCode
from hydrofuzzy.series.imports import Counts
from hydrofuzzy.series.overlay import select_rows
from hydrofuzzy.series.preparation import Recipe, Record
from hydrofuzzy.series.resampling import Resampling
from hydrofuzzy.workflows.apply.applying import apply_project
from hydrofuzzy.workflows.run import run_study

DATA = basin()
RAIN, WARMTH, UPPER, OUTLET = DATA
HOUR = np.timedelta64(1, "h")
CFS = 0.3048**3


def cut(s, start=None, stop=None, factor=1, **changes):
    return replace(s, times=s.times[start:stop], values=s.values[start:stop] * factor, **changes)


def file(*data, name="new.csv"):
    return ImportedFile(Source(name), data)


def holding(*data):
    return with_reading(Project(), file(*data, name="old.csv"))


def planned(project, *data, answers=None):
    return plan_import(project, [file(*data)], Purpose.EXTEND, answers)


def extended(project, *data):
    return with_join(project, planned(project, *data))


@pytest.mark.parametrize("length", [1, 2, 5, 200])
@pytest.mark.parametrize(("factor", "passes"), [(0.7, True), (1.3, True), (2.5, False)])
def test_a_new_rating_passes_and_a_larger_river_does_not(length, factor, passes):
    plan = planned(holding(OUTLET), cut(OUTLET, -length, factor=factor))
    assert (not plan.unresolved) == passes


def test_another_river_of_the_same_size_is_refused():
    stranger = replace(cut(OUTLET, -200), values=OUTLET.values[-200:][::-1])
    assert planned(holding(OUTLET), stranger).unresolved


def test_one_corrected_typing_error_passes():
    typed = replace(OUTLET, values=np.append(OUTLET.values[:-1], OUTLET.values[-1] / 10))
    (column,) = planned(holding(typed), cut(OUTLET, -4)).columns
    assert column.joins
    assert column.counts == Counts(revised=1, unchanged=3)


@pytest.mark.parametrize(
    ("stored", "values", "unit"),
    [(RAIN, RAIN.values / 25.4, "in"), (WARMTH, WARMTH.values * 1.8 + 32, "°F")],
)
def test_the_unit_that_explains_a_contradiction_is_found(stored, values, unit):
    (column,) = planned(holding(stored), cut(replace(stored, values=values), -30)).unresolved
    assert column.conflict.unit == unit


def test_with_no_overlap_a_record_flood_passes_but_a_silent_change_of_unit_does_not():
    project = holding(cut(OUTLET, stop=-5, name="flow"))
    flood = extended(project, cut(OUTLET, -5, factor=500, name="flow"))
    assert flood.series[0].count == OUTLET.count
    (column,) = planned(project, cut(OUTLET, -5, factor=1000, name="flow", unit="")).unresolved
    assert column.conflict.unit == "L/s"


def test_a_dry_overlap_neither_proves_nor_refutes():
    project = holding(series("rain_mm", [3, 5, 8, 0, 0, 0, 0]))
    dry = series("rain_mm", [0, 0, 0, 0, 9], "2010-01-04")
    assert planned(project, dry).columns[0].counts == Counts(added=1, unchanged=4)
    assert plan_import(project, [file(dry)]).columns[0].match.basis is MatchReason.UNSURE


def test_renamed_columns_are_known_by_their_values_and_never_share_a_series():
    project = holding(cut(UPPER, stop=-5), cut(OUTLET, stop=-5))
    plan = planned(project, cut(OUTLET, -20, name="b"), cut(UPPER, -20, name="a"))
    assert [column.match.series for column in plan.columns] == ["outlet_m3s", "upper_m3s"]
    twins = cut(OUTLET, -20, name="a"), cut(OUTLET, -20, name="b")
    assert len(planned(project, *twins).unresolved) == 2
    with pytest.raises(Refusal, match="cannot both continue"):
        planned(project, *twins, answers=dict.fromkeys("ab", Answer("outlet_m3s")))


def test_files_with_one_header_are_told_apart_by_name_or_asked_about():
    up, down = (cut(s, stop=-5, name="flow") for s in (UPPER, OUTLET))
    project = with_reading(
        with_reading(Project(), file(up, name="up.csv")), file(down, name="dn.csv")
    )
    new = cut(OUTLET, -5, name="flow")
    plan = plan_import(project, [file(new, name="dn-2.csv")], Purpose.EXTEND)
    assert plan.columns[0].match.series == "dn/flow"
    assert planned(project, new).columns[0].match.candidates == ("flow", "dn/flow")


def test_two_files_in_one_call_are_checked_against_each_other():
    project, new = holding(cut(OUTLET, stop=-9)), cut(OUTLET, -9)
    twice = plan_import(project, [file(new), file(new)], Purpose.EXTEND)
    assert [column.counts for column in twice.columns] == [Counts(added=9), Counts(unchanged=9)]
    assert plan_import(project, [file(new), file(cut(new, factor=9))], Purpose.EXTEND).unresolved


def test_only_a_value_or_a_reason_replaces_a_stored_value():
    new = series("flow_m3s", [np.nan, np.nan, np.nan, -7, 5.5])
    flags = (
        Flag(Qualifier.marker(-999), new.times[1:2]),
        Flag(Qualifier(QualityCode.ICE, "Ice", is_missing=True), new.times[2:3]),
    )
    project = holding(series("flow_m3s", [1, 2, 3, 4, 5]))
    plan = planned(project, replace(new, flags=flags))
    assert plan.columns[0].counts == Counts(revised=1, withdrawn=1, excluded=1)
    np.testing.assert_equal(with_join(project, plan).series[0].values, [1, 2, np.nan, 4, 5.5])


@pytest.mark.parametrize(
    ("cell", "code", "withdrawn"),
    [
        *((cell, QualityCode.ICE, 1) for cell in ("Ice", "Eis", "Glace", "HIELO", "結氷")),
        ("Eqp", QualityCode.EQUIPMENT, 1),
        ("Bkw", QualityCode.RATING, 1),
        *((cell, QualityCode.WITHHELD, 1) for cell in ("Jää", "verkrautet", "лёд")),
        *((cell, QualityCode.NO_DATA, 0) for cell in ("NA", "n/a", "---", "M", "#VALUE!")),
        *((cell, QualityCode.NO_DATA, 0) for cell in ("Missing", "Lücke", "sin datos")),
        ("2..5", QualityCode.UNREADABLE, 0),
        ("-9999", QualityCode.MARKER, 0),
    ],
)
def test_a_reason_in_any_language_withdraws_a_stored_value(cell, code, withdrawn):
    project = holding(series("flow_m3s", [1, 2, 3]))
    text = f"date,flow_m3s\n2010-01-01,1\n2010-01-02,{cell}\n2010-01-03,3\n2010-01-04,4\n"
    (new,) = read_table(Pasted("new.csv", text)).series
    assert [flag.code for flag in new.flags] == [code]
    plan = planned(project, new)
    assert plan.columns[0].counts.withdrawn == withdrawn
    expected = [1, np.nan if withdrawn else 2, 3, 4]
    np.testing.assert_equal(with_join(project, plan).series[0].values, expected)


def test_a_non_detect_in_a_finer_export_makes_its_day_a_bound():
    hourly = series("rain_mm", [*np.ones(29), np.nan, *np.ones(18)], "2014-12-31", HOUR)
    hourly = replace(hourly, flags=(Flag.beyond("below", 0.5, hourly.times[29:30]),))
    project = extended(
        extended(holding(RAIN), select_rows(hourly, np.arange(48) < 31)),
        select_rows(hourly, np.arange(48) >= 31),
    )
    days = project.series[0].lab_samples()[RAIN.count :]
    assert (days.values.tolist(), days.censoring.tolist()) == ([24, 23.5], [0, -1])


def test_a_day_that_two_finer_exports_share_is_completed_by_the_second():
    hourly = series("rain_mm", np.ones(72), "2014-12-31", HOUR)
    project = extended(holding(RAIN), cut(hourly, stop=31))
    assert project.series[0].values[RAIN.count :].tolist() == [24]
    project = extended(extended(project, cut(hourly, 31, 40)), cut(hourly, 40))
    assert project.series[0].values[RAIN.count :].tolist() == [24, 24, 24]


def test_part_of_a_day_does_not_revise_its_mean():
    evening = series("outlet_m3s", np.full(22, OUTLET.values[-1] * 1.2), "2014-12-30", HOUR)
    np.testing.assert_equal(extended(holding(OUTLET), evening).series[0].values, OUTLET.values)


def test_a_lone_row_at_midnight_is_moved_to_the_stations_clock():
    stored = replace(series("flow_m3s", np.arange(19) + 1, step=HOUR), utc_offset=-5 * 3600)
    new = replace(series("flow_m3s", [20], "2010-01-02"), utc_offset=0)
    assert extended(holding(stored), new).series[0].times[-1] == np.datetime64("2010-01-01T19")


def test_many_mornings_leave_few_parts():
    project = holding(cut(OUTLET, stop=1000))
    for end in range(1001, 1080):
        project = extended(project, cut(OUTLET, end - 3, end))
    assert len(project.records[0].parts) <= MAX_PARTS
    assert len(project.sources) == len(project.records[0].imports) == 80
    np.testing.assert_equal(project.series[0].values, OUTLET.values[:1079])


def test_planning_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        plan_import(holding(OUTLET), [file(cut(OUTLET, -5))], progress=progress)


def test_in_format_1_the_part_that_ends_last_still_counts():
    parts = series("q_m3s", [1, 2, 3]), series("q (L/s)", [7000, 8000], "2009-12-31")
    saved = replace(holding(series("q_m3s", [7, 1, 2, 3])), records=(Record("q_m3s", parts),))
    whole = upgrade_format_1_records(saved).imported("q_m3s")
    assert (whole.unit, whole.values.tolist()) == ("m³/s", [7, 1, 2, 3])


def test_a_format_1_project_loses_its_impossible_values():
    saved = Project(series=(series("q_m3s", [1, -5, 3]),))
    np.testing.assert_equal(upgrade_format_1_records(saved).series[0].values, [1, np.nan, 3])


def test_impossible_values_go_before_any_statistic_and_can_be_put_back():
    oxygen = series("do_mgl", [-88.8, 650, -0.1, *[8] * 21], step=HOUR)
    project = with_resampling(holding(oxygen), "do_mgl", Resampling())
    assert project.series[0].values.tolist() == [-0.1]
    assert project.series[0].treatment[0].values == (-88.8, 650)
    assert with_recipe(project, "do_mgl", Recipe(keep_impossible=True)).series[0].count == 24


def test_a_tide_is_possible_but_a_repeated_marker_is_not_and_later_values_have_no_say():
    tide = 50 + 200 * np.sin(np.arange(500) / 1.98)
    assert not impossible(series("q_m3s", tide, step=HOUR)).any()
    assert impossible(series("q_m3s", [5] * 50 + [-901] * 50)).sum() == 50
    calm = np.where(np.arange(300) == 100, -1, 5)
    assert np.flatnonzero(impossible(series("q_m3s", [*calm, *tide]))[:300]).tolist() == [100]


def as_exported(data, rng):
    """In another unit, at a finer step, or in another order."""
    rain, warmth, upper, outlet = data
    if rng.random() < 0.5:
        rain = cut(rain, factor=1 / 25.4, name="Rain (in)", unit="in")
        outlet = cut(outlet, factor=1 / CFS, name="outlet_cfs", unit="ft³/s")
    data = [rain, warmth, upper, outlet]
    if rng.random() < 0.4:
        data = [
            replace(
                s,
                times=(s.times[:, None] + 6 * HOUR * np.arange(4)).ravel(),
                values=s.values.repeat(4) / (4 if s is rain else 1),
            )
            for s in data
        ]
    return [data[index] for index in rng.permutation(4)]


@pytest.fixture(scope="module")
def start():
    project = holding(*(cut(s, stop=1600) for s in DATA))
    study = forecast_study(project.series, models=("gsetsk",), leads=(1,))
    return project.with_study(study).with_run(
        project.current.name, run_study(project.series, study)
    )


def agreeing_to_old_revisions(project, readings):
    """Exports that come in any order revise values of months ago, and raise no other question."""
    answers = {}
    while unresolved := plan_import(project, readings, Purpose.EXTEND, answers).unresolved:
        assert unresolved[0].revises_old_values
        answers[unresolved[0].key] = Answer(overrule=True)
    return answers


@pytest.mark.parametrize("seed", range(8))
def test_exports_in_any_shape_give_the_whole_files_record_and_forecast(start, seed):
    rng = np.random.default_rng(seed)
    edges = [1600, *np.sort(rng.choice(np.arange(1605, 1820, 5), 5, replace=False)), RAIN.count]
    spans = [(edges[n] - rng.integers(0, 20), edges[n + 1]) for n in rng.permutation(6)]
    exports = []
    for first, last in spans:
        exports.append([cut(s, first, last) for s in DATA])
    for first, last in spans[:2]:
        rating = rng.uniform(0.8, 1.25)
        provisional = [cut(s, first, last, rating if s is OUTLET else 1) for s in DATA]
        exports.insert(0, provisional)
    readings = [file(*as_exported(data, rng)) for data in exports]
    project = start
    for reading in readings[:3]:
        answers = agreeing_to_old_revisions(project, [reading])
        project = with_join(project, plan_import(project, [reading], Purpose.EXTEND, answers))
    answers = agreeing_to_old_revisions(project, readings[3:])
    update = apply_project(project, readings[3:], Progress(), answers=answers)
    for extended_series, source in zip(update.extension.project.series, DATA, strict=True):
        np.testing.assert_array_equal(extended_series.times, source.times)
        np.testing.assert_allclose(extended_series.values, source.values, rtol=1e-12, atol=1e-12)
    expected = apply_project(start, [file(*DATA)], Progress())
    assert update.applied.issued == expected.applied.issued
    for one, other in zip(
        update.applied.issue.forecasts, expected.applied.issue.forecasts, strict=True
    ):
        for name in ("predicted", "lower", "upper"):
            np.testing.assert_allclose(getattr(one, name), getattr(other, name), rtol=1e-7)
