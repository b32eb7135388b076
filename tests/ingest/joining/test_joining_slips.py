"""Exports with the slips and habits of real ones, which must never pass for revisions."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import basin, series
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.plan import Answer, ConflictCode, NoteCode, Purpose
from hydrofuzzy.ingest.joining.wording import plan_lines
from hydrofuzzy.ingest.readers.options import Ambiguous
from hydrofuzzy.ingest.readers.table import ImportedFile, Source, read_table
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import plan_import, with_join, with_reading
from hydrofuzzy.project.project import Project
from hydrofuzzy.series.bounds import impossible
from hydrofuzzy.series.flags import Flag, Qualifier, QualityCode
from hydrofuzzy.series.imports import Counts
from hydrofuzzy.series.timing import Timing
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.workflows.apply.new_data import extend_project

RAIN, _, _, OUTLET = basin()
HOUR = np.timedelta64(1, "h")
HOURLY = series("flow_m3s", OUTLET.values[:500], step=HOUR)


def cut(s, start=None, stop=None, factor=1, **changes):
    return replace(s, times=s.times[start:stop], values=s.values[start:stop] * factor, **changes)


def holding(*data):
    return with_reading(Project(), ImportedFile(Source("old.csv"), data))


def planned(project, *data, **answers):
    return plan_import(project, [ImportedFile(Source("new.csv"), data)], Purpose.EXTEND, answers)


def extended(project, *data, **answers):
    return with_join(project, planned(project, *data, **answers))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual.times, expected.times)
    np.testing.assert_allclose(actual.values, expected.values, atol=1e-12)


@pytest.mark.parametrize(
    ("length", "row", "typed"),
    [(9, -1, "2015-12-30"), (9, -4, "2013-12-27"), (1, -1, "2015-12-22"), (9, -1, "2015-01-30")],
)
def test_a_mistyped_date_is_named(length, row, typed):
    new = cut(cut(OUTLET, -9), stop=length)
    times = new.times.copy()
    times[row] = np.datetime64(typed)
    order = np.argsort(times)
    new = replace(new, times=times[order], values=new.values[order])
    (column,) = planned(holding(cut(OUTLET, stop=-9)), new).unresolved
    assert column.conflict.code is ConflictCode.MISTYPED_DATE


def test_a_gauge_that_resumes_after_months_and_scattered_corrections_pass():
    project = holding(cut(OUTLET, stop=-100))
    assert not planned(project, cut(OUTLET, -1)).unresolved
    rows = [200, 700, 701, 702, 1500]
    corrections = replace(OUTLET, times=OUTLET.times[rows], values=OUTLET.values[rows] * 1.1)
    assert planned(project, corrections).columns[0].counts == Counts(revised=5)


@pytest.mark.parametrize(("record", "late"), [(HOURLY, 5 * 3600), (HOURLY, -1800), (OUTLET, 86400)])
def test_another_clock_is_found_and_the_answer_holds_for_later_exports(record, late, tmp_path):
    project = holding(cut(record, stop=-20))
    first = cut(record, -50, -10).shifted(late)
    (column,) = planned(project, first).unresolved
    assert column.conflict.move == -late
    project = extended(project, first, **{record.name: Answer(move=-late)})
    save_project(project, tmp_path / "p.hydrofuzzy")
    project = extended(open_project(tmp_path / "p.hydrofuzzy"), cut(record, -10).shifted(late))
    assert_same(project.series[0], record)


def test_a_unit_that_the_user_gave_holds_for_later_exports():
    inches = cut(RAIN, factor=1 / 25.4, name="rain", unit="")
    project = extended(holding(cut(RAIN, stop=-60)), cut(inches, -60, -30), rain=Answer(unit="in"))
    assert_same(extended(project, cut(inches, -30)).series[0], RAIN)


def test_swapped_neighbours_are_no_revision():
    below = cut(OUTLET, factor=1.1, name="below_m3s")
    swapped = cut(OUTLET, -9, name=below.name), cut(below, -9, name=OUTLET.name)
    plan = planned(holding(OUTLET, below), *swapped)
    assert [column.conflict.series for column in plan.unresolved] == [OUTLET.name, below.name]


def test_a_header_in_the_wrong_unit_is_doubted_on_a_steady_river_alone():
    steady = series("flow_m3s", 100 + 50 * np.sin(np.arange(1200) / 20))
    feet = cut(steady, -5, factor=0.3048**-3)
    (column,) = planned(holding(cut(steady, stop=-5)), feet).unresolved
    assert column.conflict.unit == "ft³/s"
    flashy = replace(steady, values=steady.values * np.where(np.arange(1200) == 400, 8, 1))
    assert not planned(holding(cut(flashy, stop=-5)), feet).unresolved


def test_a_wavering_clock_keeps_to_the_records_times():
    new = cut(HOURLY, -40)
    late = np.random.default_rng(0).integers(-3, 4, 40).astype("timedelta64[s]")
    project = extended(holding(cut(HOURLY, stop=-20)), replace(new, times=new.times + late))
    assert_same(project.series[0], HOURLY)


def test_periods_dated_by_their_start_take_the_records_dates():
    project = holding(cut(HOURLY, stop=-20, timing=Timing("end")))
    new = cut(HOURLY, -20, timing=Timing("start")).shifted(-3600)
    assert_same(extended(project, new).series[0], HOURLY)


def test_rain_as_a_rate_becomes_an_amount():
    project = holding(cut(RAIN, stop=-20))
    assert_same(extended(project, cut(RAIN, -20, name="rain", unit="mm/day")).series[0], RAIN)
    rates = series("rain", RAIN.values[-20:].repeat(8) / 24, RAIN.times[-20], 3 * HOUR)
    assert_same(extended(project, replace(rates, unit="mm/h")).series[0], RAIN)


@pytest.mark.parametrize(("opens", "words"), [(9, "from 09:00"), (-15, "to 09:00")])
def test_the_gauges_day_is_learnt_from_one_overlap_and_kept(opens, words):
    showers = np.random.default_rng(1).exponential(1, 24 * 60)
    daily = series("rain_mm", showers.reshape(60, 24).sum(1))
    hourly = series("rain_mm", showers, daily.times[0] + (opens + 1) * HOUR, HOUR)
    project = holding(cut(daily, stop=40))
    plan = planned(project, cut(hourly, 24 * 34, 24 * 50))
    assert f"the sum of each day {words}" in plan_lines(plan)[0]
    assert_same(extended(with_join(project, plan), cut(hourly, 24 * 50)).series[0], daily)


def test_a_record_of_morning_readings_takes_the_morning_reading():
    hourly = series("stage_m", OUTLET.values[:1200], step=HOUR)
    daily = replace(hourly, times=hourly.times[7::24], values=hourly.values[7::24])
    assert_same(extended(holding(cut(daily, stop=40)), cut(hourly, 800)).series[0], daily)


def test_flows_beside_samples_do_not_revise_daily_means():
    weekly = replace(OUTLET, times=OUTLET.times[::7], values=OUTLET.values[::7])
    project = holding(OUTLET)
    assert planned(project, weekly).columns[0].counts == Counts(unchanged=weekly.count)
    assert planned(project, cut(weekly, factor=1.2)).unresolved
    hours = np.arange(weekly.count) % 5 + 9
    spot = replace(cut(weekly, factor=1.2), times=weekly.times + hours * HOUR)
    assert planned(project, spot).columns[0].counts == Counts(excluded=weekly.count)
    assert_same(extended(project, spot).series[0], OUTLET)


def test_late_bottles_keep_their_limits_and_replicates(tmp_path):
    (tmp_path / "a.csv").write_text(
        "time,nitrate (mg/L)\n2020-01-07 10:00,1.2\n2020-02-11 09:30,<0.05\n"
        "2020-03-03 11:00,0.8\n2020-03-03 11:00,0.9\n2020-05-19 14:00,0.7\n"
    )
    (tmp_path / "b.csv").write_text(
        "time,nitrate (µg/L)\n2020-02-25 08:00,<20\n2020-04-01 12:00,400\n"
        "2020-04-01 12:00,500\n2020-04-01 15:00,600\n",
        encoding="utf-8",
    )
    project = with_reading(Project(), read_table(tmp_path / "a.csv"))
    bottles = extended(project, *read_table(tmp_path / "b.csv").series).series[0].lab_samples()
    np.testing.assert_allclose(bottles.values, [1.2, 0.05, 0.02, 0.8, 0.9, 0.4, 0.5, 0.6, 0.7])
    assert bottles.censoring.tolist() == [0, -1, -1, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(("name", "start"), [("cond_uscm", -9), ("Conductance (µS/cm)", -20)])
def test_a_series_of_unknown_quantity_joins_a_column_that_is_now_recognised(name, start):
    whole = series("cond_uscm", OUTLET.values * 100)
    assert whole.quantity is Quantity.CONDUCTANCE
    project = holding(cut(whole, stop=-9, quantity=Quantity.UNKNOWN, unit=""))
    assert_same(extended(project, cut(whole, start, name=name)).series[0], whole)


def test_markers_in_an_export_are_counted_and_named():
    new = series("outlet_m3s", [5, np.nan, 6], "2014-12-31")
    new = replace(
        new, flags=(Flag(Qualifier(QualityCode.ICE, "Ice", is_missing=True), new.times[1:2]),)
    )
    plan = planned(holding(OUTLET), new)
    assert plan.columns[0].counts == Counts(added=2, excluded=1)
    assert [note.code for note in plan.columns[0].notes] == [NoteCode.MISSING_VALUES]


def test_dates_filled_in_ahead_do_not_hold_the_issue_time():
    ahead = replace(OUTLET, values=np.append(OUTLET.values[:-50], np.full(50, np.nan)))
    project = holding(ahead)
    reading = ImportedFile(Source("new.csv"), (cut(OUTLET, -50, -40),))
    assert (
        extend_project(project, project.series, [reading], None, Progress()).newest
        == OUTLET.times[-41]
    )


def test_records_of_rain_and_oxygen_are_possible_and_markers_are_not():
    assert impossible(series("rain_mm", [0, 1825, 6999])).tolist() == [False, False, True]
    assert not impossible(series("do_mgl", [-0.5, 0, 30])).any()
    assert impossible(series("temp_c", [-55, -88.8, 45])).tolist() == [False, True, False]


def test_a_laboratorys_file_of_nothing_but_non_detects_joins(tmp_path):
    (tmp_path / "a.csv").write_text("date,nh4_mgl\n2020-01-07,1.2\n2020-02-11,0.3\n2020-03-03,1\n")
    (tmp_path / "b.csv").write_text("date,nh4_mgl\n2020-02-11,<0.5\n2020-04-01,<0.03\n")
    project = with_reading(Project(), read_table(tmp_path / "a.csv"))
    plan = planned(project, *read_table(tmp_path / "b.csv").series)
    assert plan.columns[0].counts == Counts(added=1, revised=1)
    bottles = with_join(project, plan).series[0].lab_samples()
    assert bottles.values.tolist() == [1.2, 0.5, 1, 0.03]
    assert bottles.censoring.tolist() == [0, -1, 0, -1]


def test_a_series_of_unknown_quantity_is_asked_about_by_its_unit():
    whole = series("cond_uscm", OUTLET.values * 100)
    project = holding(cut(whole, stop=-9, quantity=Quantity.UNKNOWN))
    (column,) = planned(project, cut(whole, -9, name="Conductance")).unresolved
    assert column.match.candidates == ("cond_uscm",)


def padded(daily):
    """As a daily column of an hourly table is read."""
    values = np.full(24 * len(daily.times), np.nan)
    values[::24] = daily.values
    return series(daily.name, values, daily.times[0], HOUR)


def test_a_daily_column_of_an_hourly_table_is_daily():
    assert_same(extended(holding(cut(RAIN, stop=-5)), padded(cut(RAIN, -9))).series[0], RAIN)
    hourly = holding(series("rain_mm", RAIN.values[:48], "2014-12-20", HOUR))
    (column,) = planned(hourly, padded(cut(RAIN, -9))).unresolved
    assert column.conflict.code is ConflictCode.STEP_TOO_LONG


def test_two_readings_of_a_failing_sensor_are_no_daily_values():
    values = np.full(96, np.nan)
    values[[3, 41]] = 5
    project = extended(holding(OUTLET), series(OUTLET.name, values, "2014-12-31", HOUR))
    assert project.series[0].count == OUTLET.count


def test_oxygen_and_temperature_with_no_unit_still_have_bounds():
    assert impossible(series("Oxygen", [8, 9, 650])).tolist() == [False, False, True]
    assert not impossible(series("Oxygen", [80, 95, 160])).any()
    assert impossible(series("Temperature", [95, -88.8, 290])).tolist() == [False, True, False]


def test_a_staff_gauge_may_return_to_its_dry_seasons_step():
    twice = series("stage_m", OUTLET.values[:500], "2010-01-01T07", 12 * HOUR)
    rows = np.arange(500)
    is_read = (rows % 2 == 0) | ((rows > 100) & (rows < 480))
    whole = replace(twice, times=twice.times[is_read], values=twice.values[is_read])
    assert_same(extended(holding(cut(whole, stop=-10)), cut(whole, -10)).series[0], whole)
    assert planned(holding(cut(twice, stop=480)), cut(whole, -10)).unresolved


def test_the_days_of_occasional_events_are_not_taken_for_typing_errors():
    days = np.array([0, 1, 2, 3, 4, 5, 6, 20, 21, 29, 30, 33, 40, 41, 47, 76])
    fog = replace(series("fog", np.ones(16)), times=OUTLET.times[days])
    assert not planned(holding(cut(fog, stop=-4)), cut(fog, -4)).unresolved


def test_a_still_stream_may_run_gently_backwards_but_a_river_may_not():
    def wrong(*flows):
        return np.flatnonzero(impossible(series("q_m3s", flows))).tolist()

    assert wrong(12, -3.5, 0) == wrong(*[0.3] * 99, -0.1, 0.3) == []
    assert wrong(*[0.3] * 99, -88.8, 0.3) == wrong(*[112] * 99, -3.5, 0) == [99]


@pytest.mark.parametrize(
    "days",
    [
        ["2014-03-04", "2014-03-05", "2014-06-03"],
        ["2014-01-03", "2014-03-04", "2014-03-05", "2014-07-03"],
        ["2014-04-03"],
        ["2014-04-03", "2014-05-03", "2014-06-03"],
        [f"2014-{month:02}-03" for month in range(4, 11)],
    ],
)
def test_swapped_day_and_month_never_become_the_issue_time(days):
    stored = cut(OUTLET, stop=int(np.searchsorted(OUTLET.times, np.datetime64("2014-03-04"))))
    times = np.array(days, "datetime64[s]")
    new = replace(OUTLET, times=times, values=np.full(len(times), stored.values[-1]))
    (column,) = planned(holding(stored), new).unresolved
    assert column.conflict.code is ConflictCode.SWAPPED_DAY_AND_MONTH


def test_a_running_total_is_a_question_but_a_record_storm_is_not():
    project = holding(cut(RAIN, stop=-12))
    new = cut(RAIN, -12)
    showers = np.array([0, 0, 30, 0, 0, 5, 0, 0, 40, 0, 0, 0.0])
    with pytest.raises(Ambiguous, match="Is it a running total"):
        planned(project, replace(new, values=100 + showers.cumsum()))
    for storm in (
        10 * showers,
        np.full(12, 90.0),
        40 * np.minimum(np.arange(12.0), 12 - np.arange(12)),
    ):
        assert not planned(project, replace(new, values=storm)).unresolved


def test_a_lone_daily_total_is_not_an_hours_rain(tmp_path):
    project = holding(series("rain_mm", RAIN.values[:240], "2020-01-01", HOUR))

    def unsettled(stamp):
        (tmp_path / "new.csv").write_text(f"time,rain_mm\n{stamp},25\n")
        return plan_import(project, [read_table(tmp_path / "new.csv")], Purpose.EXTEND).unresolved

    assert unsettled("2020-01-11")[0].conflict.code is ConflictCode.DAILY_TOTAL
    assert not unsettled("2020-01-11 00:00")


def test_rain_after_a_dry_overlap_is_dated_as_the_flow_beside_it_shows():
    rain = series("rain_mm", np.r_[RAIN.values[:400], np.zeros(96), 0.2, 17.3, 2.4, 1], step=HOUR)
    minutes = np.array([0, 15, 30, 45], "timedelta64[m]")

    def quarters(whole, share):
        times = (whole.times[:, None] + minutes).ravel()
        return replace(whole, times=times, values=whole.values.repeat(4) * share)

    project = holding(cut(rain, stop=-12), cut(HOURLY, stop=-12))
    for rows in ((-24, -6), (-6, None)):
        new = quarters(cut(rain, *rows), 1 / 4), quarters(cut(HOURLY, *rows), 1)
        project = extended(project, *new)
    assert_same(project.series[0], rain)
    assert_same(project.series[1], HOURLY)


def test_one_gauge_in_another_unit_casts_doubt_on_its_flashy_neighbour():
    calm = series("calm_m3s", 100 + np.sin(np.arange(1500) / 9))
    flashy = series("flashy_m3s", np.where(np.arange(1500) == 700, 90, 1) * calm.values / 10)
    project = holding(cut(calm, stop=-5), cut(flashy, stop=-5))
    new = [cut(gauge, -5, factor=0.3048**-3) for gauge in (calm, flashy)]
    assert [column.conflict.unit for column in planned(project, *new).unresolved] == ["ft³/s"] * 2
    cfs = Answer(unit="cfs")
    (column,) = planned(project, *new, calm_m3s=cfs).unresolved
    assert column.key == "flashy_m3s"
    assert_same(extended(project, *new, calm_m3s=cfs, flashy_m3s=cfs).series[1], flashy)
    assert not planned(project, cut(flashy, -5, factor=35)).unresolved


def test_a_place_alone_is_a_question_and_thousands_of_cubic_feet_convert():
    gauges = [series(f"Flow ({place}) m3/s", OUTLET.values) for place in ("Waverly", "Danville")]
    project = holding(*(cut(gauge, stop=-5) for gauge in gauges))
    (column,) = planned(project, cut(series("Waverly", OUTLET.values), -5)).unresolved
    assert column.match.candidates == (gauges[0].name,)
    assert column.conflict.unit == "m³/s"
    thousands = series("Flow (Waverly) (kcfs)", OUTLET.values / 28.316846592)
    assert_same(extended(project, cut(thousands, -5)).series[0], gauges[0])
