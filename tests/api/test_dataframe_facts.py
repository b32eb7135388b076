"""Non-detects, units, periods and clocks on their way through pandas."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import hydrofuzzy as hf
from helpers import river, shared
from hydrofuzzy.api.frames import frame_of, write_frame
from hydrofuzzy.ingest.readers.options import ReadOptions
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.project.data_keys import DataKeys
from hydrofuzzy.project.data_reading import read_data
from hydrofuzzy.project.data_writing import write_data
from hydrofuzzy.project.key_validation import structure
from hydrofuzzy.series.timing import Timing
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.workflows.synthetic import synthetic_sediment

LAB = "date,nh4_mgl\n2020-01-02,<0.05\n2020-01-04,0.2\n2020-01-07,>4\n2020-01-09,ND\n"
DAYS = pd.date_range("2020-01-01", periods=10, name="time")
FLOW = pd.DataFrame({"flow_m3s": np.arange(10.0, 20.0)}, DAYS)


def saved(tmp_path, text):
    path = tmp_path / "file.csv"
    path.write_text(text, encoding="utf-8")
    return path


def as_a_study_reads(table, tmp_path):
    write_frame(table, tmp_path / "frame.csv")
    return {series.name: series for series in read_table(tmp_path / "frame.csv").series}


def assert_results(series, scale=1.0):
    samples = series.lab_samples()
    assert samples.times.astype("datetime64[D]").tolist() == list(DAYS[[1, 3, 6, 8]].date)
    np.testing.assert_allclose(samples.values, scale * np.array([0.05, 0.2, 4, np.nan]))
    assert samples.censoring.tolist() == [-1, 0, 1, -1]


def through_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv()), index_col=0, parse_dates=True)


CARRIED = {
    "join": lambda lab: FLOW.join(lab["nh4_mgl"]),
    "merge": lambda lab: FLOW.reset_index().merge(lab.reset_index(), on="time", how="outer"),
    "assign": lambda lab: FLOW.assign(nh4_mgl=lab["nh4_mgl"]),
    "concat columns": lambda lab: pd.concat([FLOW, lab["nh4_mgl"]], axis=1, sort=True),
    "concat rows": lambda lab: pd.concat([lab.iloc[:1], lab.iloc[1:2].astype(float), lab.iloc[2:]]),
    "column": lambda lab: lab["nh4_mgl"],
    "columns": lambda lab: FLOW.join(lab)[["nh4_mgl"]],
    "rename": lambda lab: lab.rename(columns={"nh4_mgl": "ammonia_mgl"}),
    "loc": lambda lab: lab.loc["2020-01":"2020-02", "nh4_mgl"],
    "reindex": lambda lab: lab.reindex(DAYS),
    "dropna": lambda lab: FLOW.join(lab).dropna(),
    "resample first": lambda lab: lab.resample("D").first(),
    "asfreq": lambda lab: lab.resample("D").asfreq(),
    "round": lambda lab: lab.round(1),
    "convert_dtypes": lambda lab: lab.convert_dtypes().infer_objects(),
    "values": lambda lab: pd.DataFrame({"nh4_mgl": lab["nh4_mgl"].to_numpy()}, lab.index),
    "pickle": lambda lab: pickle.loads(pickle.dumps(lab)),
    "csv": lambda lab: through_csv(FLOW.join(lab)),
}


@pytest.mark.parametrize("operation", CARRIED)
def test_non_detects_are_carried_through_ordinary_pandas(operation, tmp_path):
    table = CARRIED[operation](hf.read(saved(tmp_path, LAB)))
    *_, ammonia = as_a_study_reads(table, tmp_path).values()
    assert_results(ammonia)


@pytest.mark.parametrize(
    ("change", "scale"),
    [
        (lambda column: column * 1000, 1000),
        (lambda column: np.float64(0.7765) * column, 0.7765),
        (lambda column: column / 1000, 0.001),
        (lambda column: column.mul(pd.Series(2.0, DAYS)), 2),
    ],
)
def test_a_change_of_unit_scales_the_limits(change, scale, tmp_path):
    column = change(hf.read(saved(tmp_path, LAB))["nh4_mgl"]).rename("nh4_ugl")
    assert_results(as_a_study_reads(column, tmp_path)["nh4_ugl"], scale)


@pytest.mark.parametrize(
    "calculation",
    [
        lambda lab: lab.resample("MS").mean(),
        lambda lab: lab.resample("D").mean(),
        lambda lab: lab.resample("MS").sum(),
        lambda lab: lab.resample("MS").max(),
        lambda lab: lab.groupby(level=0).mean(),
        lambda lab: lab.astype(float),
        lambda lab: lab + lab,
        lambda lab: lab * -1,
        lambda lab: 1 / lab,
        lambda lab: lab[lab["nh4_mgl"] > 0],
    ],
)
def test_a_calculation_that_needs_a_censored_value_is_refused(calculation, tmp_path):
    with pytest.raises(hf.Refusal, match=r"censored results such as <0\.05"):
        calculation(hf.read(saved(tmp_path, LAB)))


def test_non_detects_can_be_left_out_on_purpose(tmp_path):
    column = pd.to_numeric(hf.read(saved(tmp_path, LAB))["nh4_mgl"], errors="coerce")
    np.testing.assert_array_equal(column, [np.nan, 0.2, np.nan, np.nan])


def test_multiplied_text_is_refused(tmp_path):
    text = through_csv(hf.read(saved(tmp_path, LAB)))
    with pytest.raises(hf.Refusal, match="arithmetic on text"):
        hf.run([FLOW, text * 1000], kind="loads", target="nh4_mgl")


def test_a_limit_with_an_exponent_keeps_its_size(tmp_path):
    table = hf.read(saved(tmp_path, "date,hg_mgl\n2020-01-02,<5e-05\n2020-02-04,>1.2E+3\n"))
    assert table["hg_mgl"].tolist() == [hf.Censored("<", 0.00005), hf.Censored(">", 1200)]


def test_results_in_a_second_column_are_read_with_the_first(tmp_path):
    text = (
        "time,nh4_mgl,nh4_mgl censored\n"
        "2020-01-02,,<0.05\n2020-01-04,0.2,\n2020-01-07,,>4\n2020-01-09,,<LOD\n"
    )
    (ammonia,) = read_table(saved(tmp_path, text)).series
    assert_results(ammonia)


def assert_joins_give_the_loads_of_the_files(flow_path, samples_path):
    def totals(data):
        keys = {"kind": "loads", "target": "ammonia_mgl", "models": ["seven-parameter"]}
        return hf.run(data, **keys).table("totals")

    flow, samples = hf.read(flow_path), hf.read(samples_path)
    expected = totals([flow_path, samples_path])
    pd.testing.assert_frame_equal(totals(flow.join(samples["ammonia_mgl"])), expected)
    detects = pd.to_numeric(samples["ammonia_mgl"], errors="coerce")
    assert not totals(flow.join(detects)).equals(expected)


def test_a_joined_table_gives_the_loads_of_its_files(tmp_path):
    flow = frame_of(river()[:1])
    rng = np.random.default_rng(3)
    days = flow.index[::14]
    results = rng.lognormal(-2.7, 0.7, len(days))
    cells = ["<0.05" if result < 0.05 else f"{result:.3f}" for result in results]
    flow.to_csv(tmp_path / "flow.csv")
    pd.DataFrame({"ammonia_mgl": cells}, days).to_csv(tmp_path / "samples.csv")
    assert_joins_give_the_loads_of_the_files(tmp_path / "flow.csv", tmp_path / "samples.csv")


def test_the_arkansas_keeps_its_non_detects_through_a_join():
    assert_joins_give_the_loads_of_the_files(
        shared("data/samples-arkansas-flow.csv"), shared("data/samples-arkansas.csv")
    )


@pytest.mark.parametrize("heading", ["Rain (0.1 mm)", "Rain [mm/10]", "Rain in 1/10 mm"])
def test_tenths_are_divided_only_once(heading, tmp_path):
    path = saved(tmp_path, f"date,{heading}\n2020-01-01,12\n2020-01-02,30\n")
    rain = as_a_study_reads(hf.read(path), tmp_path)[heading]
    assert (rain.values.tolist(), rain.unit) == ([1.2, 3.0], "mm")
    keys = structure(write_data([rain], tmp_path / "exported.csv"), DataKeys)
    assert read_data(keys, tmp_path).series[0].values.tolist() == [1.2, 3.0]


def test_the_period_of_a_value_stays_with_its_column_until_the_step_changes(tmp_path):
    path = saved(tmp_path, FLOW.to_csv())
    daily = hf.read(path, day_starts=9, stamped_at="end").assign(rain_mm=1.0)
    flow, rain = as_a_study_reads(through_csv(daily), tmp_path).values()
    assert (flow.name, flow.timing, rain.timing) == ("flow_m3s", Timing("end", 9 * 3600), None)
    assert flow.times[0] == np.datetime64("2020-01-01")

    hours = pd.date_range("2020-01-01 01:00", periods=72, freq="h", name="time")
    path = saved(tmp_path, pd.DataFrame({"rain_mm": 1.0}, hours).to_csv())
    hourly = hf.read(path, stamped_at="end")
    assert as_a_study_reads(hourly, tmp_path)["rain_mm"].timing == Timing("end")
    for step in ("3h", "D"):
        rain = as_a_study_reads(hourly.resample(step).sum(), tmp_path)["rain_mm"]
        assert (rain.timing, rain.times[0]) == (None, np.datetime64("2020-01-01"))


def test_a_dew_point_does_not_become_the_air_temperature(tmp_path):
    text = (
        "# TD = dew point temperature in 0.1 degrees Celsius\n"
        "date,TD\n2020-01-01,12\n2020-01-02,30\n"
    )
    (series,) = as_a_study_reads(hf.read(saved(tmp_path, text)), tmp_path).values()
    assert (series.quantity, series.values.tolist()) == (Quantity.UNKNOWN, [1.2, 3.0])


def test_synthetic_data_stays_labelled_and_can_be_named_by_its_heading():
    table = frame_of(synthetic_sediment(3).series)
    flow = table.columns[0]
    keys = {"models": ["stepwise"], "leads": [1], "scenarios": {"S1": {flow: [0]}}}
    project = hf.run(
        table[[flow]], kind="forecast", target=flow, series={flow: {"unit": "m3/s"}}, **keys
    )
    assert flow.endswith(" [synthetic]")
    assert list(project.data.columns) == [flow]


def test_stations_in_two_zones_share_one_clock(tmp_path):
    text = "time,station,flow_m3s\n" + "".join(
        f"2020-01-01T{hour}:00{offset},{station},{hour}\n"
        for station, offset in (("East", "-05:00"), ("West", "-06:00"))
        for hour in (10, 11, 12)
    )
    table = hf.read(saved(tmp_path, text))
    assert table.loc[pd.Timestamp("2020-01-01T17:00Z")].tolist() == [12, 11]


SUMMERS = [
    ("America/New_York", "2020-07-01", -5, "11:00"),
    ("Australia/Sydney", "2020-01-10", 10, "11:00"),
    ("Australia/Lord_Howe", "2020-01-10", 10.5, "11:30"),
    ("Europe/Dublin", "2020-07-01", 0, "11:00"),
    ("Europe/Dublin", "2020-01-10", 0, "12:00"),
    ("Europe/London", "2020-07-01", 0, "11:00"),
    ("Asia/Kolkata", "2020-07-01", 5.5, "12:00"),
]


@pytest.mark.parametrize(("zone", "day", "hours", "standard_time"), SUMMERS)
def test_a_named_zone_gives_its_standard_time_in_any_season(
    zone, day, hours, standard_time, tmp_path
):
    times = pd.date_range(f"{day} 12:00", periods=30, freq="h", tz=zone, name="time")
    table = pd.DataFrame({"do_mgl": np.linspace(5, 8, 30)}, times)
    read = [as_a_study_reads(form, tmp_path)["do_mgl"] for form in (table, table.reset_index())]
    for form in (table, table.tz_localize(None)):
        read += read_table(saved(tmp_path, form.to_csv()), ReadOptions(time_zone=zone)).series
    expected = np.datetime64(f"{day}T{standard_time}"), hours * 3600
    assert [(series.times[0], series.utc_offset) for series in read] == [expected] * 4


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Vienna", "Europe/Dublin"])
@pytest.mark.parametrize("count", [1, 2, 200])
def test_daily_values_in_summer_time_keep_their_dates(zone, count, tmp_path):
    days = pd.date_range("2020-07-01", periods=count)
    table = pd.DataFrame({"flow_m3s": np.arange(count) + 0.5}, days).tz_localize(zone)
    np.testing.assert_array_equal(as_a_study_reads(table, tmp_path)["flow_m3s"].times, days)
