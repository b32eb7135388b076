"""A site's clock, its series at mixed steps, and inputs that only another site has."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import hydrofuzzy as hf
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.plan import Purpose
from hydrofuzzy.ingest.joining.planning import plan_join
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.forecast.travel import travel_times
from hydrofuzzy.kinds.loads.run import run_loads
from hydrofuzzy.kinds.loads.study import LoadsStudy
from hydrofuzzy.load_estimation.sediment_inputs import flow_series_for
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import with_reading, without_import
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_value_corrected
from hydrofuzzy.series.align import known_at
from hydrofuzzy.series.sediment import load_series
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.series.timing import Timing
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.workflows.pages.sites import InputsSetup, SiteForm
from hydrofuzzy.workflows.targets import other_site_notes

HOUR = np.timedelta64(3600, "s")
START = np.datetime64("2020-01-01T00:00:00")


def hourly(folder, name, column, site, zone="UTC", count=48):
    times = pd.date_range("2020-06-01", periods=count, freq="h", tz=zone, name="time")
    values = (8 + np.sin(np.arange(count) / 3.7)).round(3)
    pd.DataFrame({"station": site, column: values}, times).to_csv(folder / name)
    return folder / name


def project_of(*paths):
    project = Project()
    for path in paths:
        project = with_reading(project, read_table(path))
    return project


def with_clock(project, name, text):
    return SiteForm(project, name).change("", None, None, {}, {}, text)(project, Progress())


def first_times(project):
    return [str(series.times[0])[5:13] for series in project.series]


def test_a_sites_clock_moves_its_times_and_corrections_and_can_be_taken_back(tmp_path):
    project = project_of(hourly(tmp_path, "a.csv", "do_mgl", "A"))
    project = with_value_corrected(project, "do_mgl", datetime(2020, 6, 1, 10), 5.0, "Checked")
    moved = with_clock(project, "do_mgl", "UTC-6")
    assert first_times(moved) == ["05-31T18"]
    assert moved.series[0].values[10] == 5
    save_project(moved, tmp_path / "p.hydrofuzzy")
    moved = open_project(tmp_path / "p.hydrofuzzy")
    assert SiteForm(moved, "do_mgl").clock == "UTC-06:00"
    later = with_reading(moved, read_table(hourly(tmp_path, "b.csv", "do_mgl", "A", count=60)))
    assert (first_times(later), later.series[0].count) == (["05-31T18"], 60)
    assert with_clock(moved, "do_mgl", "").series[0].fingerprint == project.series[0].fingerprint
    with pytest.raises(Refusal, match="summer time"):
        with_clock(project, "do_mgl", "EDT")


def test_gauges_share_a_clock_and_a_sonde_keeps_its_own(tmp_path):
    project = project_of(
        hourly(tmp_path, "a.csv", "flow_m3s", "A"),
        hourly(tmp_path, "b.csv", "stage_m", "B"),
        hourly(tmp_path, "c.csv", "rain_mm", "C", zone=None),
        hourly(tmp_path, "d.csv", "do_mgl", "D"),
    )
    project = with_clock(with_clock(project, "do_mgl", "UTC"), "flow_m3s", "UTC+2")
    assert first_times(project) == ["06-01T02", "06-01T02", "06-01T00", "06-01T00"]
    assert [site.clock for site in project.sites] == [7200, 7200, None, 0]


def test_gauges_whose_files_state_no_zone_are_moved_from_their_own_clocks(tmp_path):
    project = project_of(
        hourly(tmp_path, "a.csv", "flow_m3s", "A", zone=None),
        hourly(tmp_path, "b.csv", "stage_m", "B", zone=None),
    )
    project = with_value_corrected(project, "stage_m", datetime(2020, 6, 1, 10), 5.0, "Checked")
    moved = with_clock(with_clock(project, "flow_m3s", "UTC-5"), "stage_m", "UTC-6")
    assert first_times(moved) == ["06-01T00", "06-01T01"]
    assert [SiteForm(moved, s.name).clock for s in moved.series] == ["UTC-05:00", "UTC-06:00"]
    assert first_times(with_clock(moved, "flow_m3s", "UTC-8")) == ["06-01T00", "05-31T22"]

    export = read_table(hourly(tmp_path, "c.csv", "stage_m", "B", zone=None, count=60))
    expected = with_reading(project, export).series[1]
    assert expected.values[10] == 5
    later = with_reading(moved, export)
    save_project(later, tmp_path / "p.hydrofuzzy")
    later = open_project(tmp_path / "p.hydrofuzzy")
    for text, hours in (("UTC-6", 1), ("UTC-7", 2), ("", 0)):
        stage = with_clock(later, "stage_m", text).series[1]
        np.testing.assert_array_equal(stage.times, expected.times + hours * HOUR)
        np.testing.assert_array_equal(stage.values, expected.values)
    without_first = without_import(later, "b.csv").series[1]
    np.testing.assert_array_equal(without_first.times, expected.times + HOUR)


def test_joined_tables_keep_the_sites_of_their_columns(tmp_path):
    flow = hf.read(hourly(tmp_path, "a.csv", "flow_m3s", "A", count=240))
    oxygen = hf.read(hourly(tmp_path, "b.csv", "do_mgl", "B", count=240))
    for table in (flow.join(oxygen), pd.concat([flow, oxygen], axis="columns", sort=True)):
        assert list(table.columns) == ["flow_m3s", "do_mgl"]
        summary = hf.run(table, kind="oxygen", target="do_mgl", models=[]).summary
        assert "has no flow, and “flow_m3s” was measured elsewhere" in summary


def test_an_oxygen_study_shows_a_temperature_of_another_site_and_can_take_it(tmp_path):
    project = project_of(
        hourly(tmp_path, "a.csv", "do_mgl", "A"), hourly(tmp_path, "b.csv", "water_temp_c", "B")
    )
    setup = InputsSetup(project)
    assert "“water_temp_c” was measured elsewhere. The study uses no temp" in setup.omissions
    assert not setup.question
    project = project.with_study(setup.with_input("temperature", "water_temp_c"))
    assert "water_temp_c" in project.current.study.series_names
    assert not InputsSetup(project).omissions


def test_a_load_of_hourly_and_daily_series_is_that_of_each_day_that_has_ended():
    hours, days = START + HOUR * np.arange(9, 9 + 68), START + 24 * HOUR * np.arange(3)
    rising, nine = np.arange(68.0), Timing("start", 9 * 3600)

    def pair(times, values, **facts):
        return (
            Series("C", times, values, Quantity.CONCENTRATION, "kg/m³", **facts),
            Series("Q", times, values, Quantity.DISCHARGE, "m³/s", **facts),
        )

    fine, daily = pair(hours, rising), pair(days, np.array([1.0, 2, 3]), timing=nine)
    for concentration, flow in ((daily[0], fine[1]), (fine[0], daily[1])):
        load = load_series(concentration, flow, "Load")
        assert load.values[load.valid] == pytest.approx([86.4 * 11.5, 86.4 * 2 * 35.5])
        assert known_at(load, None)[0] == START + 33 * HOUR
        assert flow_series_for(load, [load], [concentration, flow]).step == load.step


@pytest.mark.parametrize("daily_name", ["upper", "lower"])
def test_routing_finds_a_gauge_of_another_step(daily_name):
    count, delay = 24 * 300, 72
    noise = np.random.default_rng(1).normal(0, 0.05, count + delay)
    wave = np.exp(np.convolve(noise, np.hanning(96), "same"))
    data = []
    for name, values in (("upper", 10 * wave[delay:]), ("lower", 30 * wave[:count])):
        times = START + HOUR * np.arange(count)
        if name == daily_name:
            times, values = times[::24], values.reshape(-1, 24).mean(axis=1)
        data.append(Series(name, times, values, Quantity.DISCHARGE, "m³/s"))
    study = FORECAST_KIND.default_study(data, "lower")
    assert [time.describe() for time in travel_times(data, study)] == ["3.0 days"]
    lags = {item.lag for item in study.scenarios[0].inputs if item.series == "upper"}
    # For a lead of one day, the water is two days old. A held daily value is a day old already.
    assert lags == ({0, 24} if daily_name == "upper" else {0, 1, 2})
    assert find(FORECAST_KIND.plan(data, study).data, "upper").step == data[1].step


def test_loads_take_another_sites_flow_on_their_own_clock_and_say_so(tmp_path):
    flow = hourly(tmp_path, "a.csv", "flow_m3s", "A", zone="Etc/GMT+5", count=240)
    times = pd.date_range("2020-06-01 10:00", periods=14, freq="13h", name="time")
    samples = pd.DataFrame({"station": "B", "nitrate_mgl": 2 + np.cos(np.arange(14))}, times)
    samples.round(2).to_csv(tmp_path / "b.csv")
    project = with_clock(project_of(flow, tmp_path / "b.csv"), "nitrate_mgl", "UTC-8")
    project = with_clock(project, "flow_m3s", "UTC-5")
    assert [site.clock for site in project.sites] == [-18_000, -28_800]
    study = LoadsStudy(
        kind="loads", target="nitrate_mgl", discharge="flow_m3s", models=("rating-curve",)
    )
    run = run_loads(project.series, study, Progress())
    # 10:00 at the samples' site is 13:00 at the gauge.
    at_first_sample = run.record.times == np.datetime64("2020-06-01T10:00")
    assert run.record.flow[at_first_sample] == pytest.approx([8 + np.sin(13 / 3.7)], abs=1e-3)
    assert "measured at A and is used for B" in other_site_notes(project, run)[0]
    assert run.is_current(project.series, study)
    assert not run.is_current(with_clock(project, "nitrate_mgl", "UTC-7").series, study)


def test_an_export_named_after_a_site_continues_that_sites_series(tmp_path):
    project = project_of(*(hourly(tmp_path, f"{s}1.csv", "flow_m3s", s + "ford") for s in "AB"))
    times = pd.date_range("2020-06-03", periods=5, freq="h", name="time")
    for name, series in (("Bford 2020-06-03.csv", project.series[1].name), ("Cford.csv", "")):
        pd.DataFrame({"flow_m3s": 8.0}, times).to_csv(tmp_path / name)
        plan = plan_join(project.records, [read_table(tmp_path / name)], Purpose.EXTEND)
        assert plan.columns[0].match.series == series


def test_equal_values_at_another_site_are_no_repeated_import(tmp_path):
    paths = [hourly(tmp_path, f"{site}.csv", "rain_mm", site) for site in "AB"]
    assert [series.site for series in project_of(*paths).series] == ["A", "B"]
    with pytest.raises(Refusal, match="already in this project"):
        project_of(*paths, paths[1])
