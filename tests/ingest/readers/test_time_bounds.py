"""Which day a value belongs to, from the file to the study."""

import csv
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from hydrofuzzy.cli.main import main
from hydrofuzzy.ingest.readers.options import ReadOptions
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.project.importing import with_reading
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_resampling
from hydrofuzzy.project.study_file import read_study_file
from hydrofuzzy.series.irregular_steps import pairing_cautions
from hydrofuzzy.series.resampling import Resampling, resample
from hydrofuzzy.series.step import Step

CASES = Path(__file__).parents[2] / "fixtures" / "cases"
BUREAU = "#,Hydrologic Reference Stations\nDate,Flow (ML),Bureau QCode\n" + "".join(
    f"2020-01-0{day},{day},A\n" for day in range(1, 6)
)
HOURS = np.datetime64("2020-01-01T00:00") + 60 * np.arange(120)


def hourly_rain(wet):
    return "".join(f"{time},{int(time == np.datetime64(wet))}\n" for time in HOURS)


def day_of(series, value):
    return series.times[series.values == value].tolist()


def scores(tmp_path, study):
    assert main(["run", str(study), "--out", str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "scores.csv").open(encoding="utf-8-sig") as file:
        return {(row["model"], row["period"]): row for row in csv.DictReader(file)}


def test_a_loggers_daily_total_belongs_to_the_day_that_has_ended():
    rain = read_table(CASES / "toa5-daily.dat").series[0]
    assert (day_of(rain, 30), rain.timing_text) == ([datetime(2024, 6, 1)], "its calendar day")
    rain = read_table(CASES / "toa5-daily.dat", ReadOptions(stamped_at="start")).series[0]
    assert day_of(rain, 30) == [datetime(2024, 6, 2)]


@pytest.mark.parametrize("clock", [None, "UTC+10"])
def test_the_same_instants_give_the_same_days(clock):
    (utc,) = read_table(CASES / "kiwis-utc.csv", ReadOptions(station_clock=clock)).series
    (local,) = read_table(CASES / "kiwis-local.csv").series
    assert utc.times.tolist() == local.times.tolist()


def test_local_midnights_written_in_utc_keep_their_days_through_summer_time(read):
    stamps = ["03-26T23", "03-27T23", "03-28T22", "03-29T22"]
    text = "time,q\n" + "".join(f"2021-{stamp}:00Z,1\n" for stamp in stamps)
    (q,) = read(text, station_clock="UTC+1").series
    assert q.times.tolist() == [datetime(2021, 3, day) for day in (27, 28, 29, 30)]


def test_hourly_totals_stamped_at_their_end_add_up_to_their_own_day(read):
    (rain,) = read("time,rain_mm\n" + hourly_rain("2020-01-03T00:00"), stamped_at="end").series
    assert day_of(resample(rain, Resampling()), 1) == [datetime(2020, 1, 2)]
    (rain,) = read("time,rain_mm\n" + hourly_rain("2020-01-03T00:00"), stamped_at="start").series
    assert day_of(rain, 1) == [datetime(2020, 1, 3, 1)]
    assert day_of(resample(rain, Resampling()), 1) == [datetime(2020, 1, 3)]


@pytest.mark.parametrize("rule", [Resampling(), Resampling(day_starts=9)])
@pytest.mark.parametrize("is_flow_first", [True, False])
def test_rain_beside_days_that_end_at_nine_is_dated_the_same_way(read, rule, is_flow_first):
    flow, rain = read(BUREAU), read("time,rain_mm\n" + hourly_rain("2020-01-02T15:00"))
    project = with_reading(Project(), flow) if is_flow_first else Project()
    project = with_resampling(with_reading(project, rain), "rain_mm", rule)
    project = project if is_flow_first else with_reading(project, flow)
    daily = next(s for s in project.series if s.name == "rain_mm")
    assert day_of(daily, 1) == [datetime(2020, 1, 3)]
    assert daily.timing_text == flow.series[0].timing_text == "24 hours to 09:00 on its date"


def test_calendar_days_beside_days_that_end_at_nine_are_pointed_out(read):
    text = "date,rain_mm\n2020-01-01,1\n2020-01-02,2\n2020-01-03,0\n"
    (flow,), (rain,) = read(BUREAU).series, read(text).series
    assert "end 15 hours after" in pairing_cautions([flow, rain], flow, Step("D"), 5)[0]
    (rain,) = read(text, stamped_at="end", day_starts=9).series
    assert pairing_cautions([flow, rain], flow, Step("D"), 5) == []
    assert read("Rain in the 24 hours to 9am\n" + text).series[0].timing == flow.timing


def test_a_marker_is_left_out_before_a_daily_mean():
    flow = read_study_file(CASES / "marker-resampled.toml").project.series[0]
    assert flow.values[flow.times == np.datetime64("2021-01-31")] == pytest.approx(112, abs=0.5)


def test_rain_in_utc_is_moved_to_the_stations_clock(tmp_path):
    nse = scores(tmp_path, CASES / "utc-rain.toml")["stepwise", "test"]["nse"]
    assert float(nse) > 0.9995


def test_daily_means_stamped_late_in_utc_are_asked_about(tmp_path, capsys):
    assert main(["run", str(CASES / "daily-at-23z.toml"), "--out", str(tmp_path / "no")]) == 1
    assert 'station_clock = "UTC+01:00"' in capsys.readouterr().err
    for path in CASES.glob("daily-at-23z*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    with (study := tmp_path / "daily-at-23z.toml").open("a") as file:
        file.write('\n[files."daily-at-23z-1.csv"]\nstation_clock = "UTC+01:00"\n')
    nse = scores(tmp_path, study)["rating-curve", "test"]["nse"]
    assert float(nse) == pytest.approx(0.97, abs=0.01)


def test_times_a_second_early_train_as_hourly(tmp_path):
    (flow,) = read_table(CASES / "one-second-early-1.csv").series
    assert set(np.diff(flow.times).astype(int)) == {3600}
    assert int(scores(tmp_path, CASES / "one-second-early.toml")["stepwise", "test"]["n"]) > 200


def test_a_step_that_changes_keeps_all_its_days(tmp_path):
    oxygen = read_table(CASES / "step-changes-1.csv").series[0]
    assert resample(oxygen, Resampling()).count == 160
    assert main(["run", str(CASES / "step-changes.toml"), "--out", str(tmp_path)]) == 0
    assert "\n2021,160," in (tmp_path / "assessment.csv").read_text("utf-8")
