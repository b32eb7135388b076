"""Ordinary data that lies close to a question or a refusal, and faults that lie close to it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import basin, series, write_csv
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.readers.table import Pasted, read_table
from hydrofuzzy.project.export_checks import check_export
from hydrofuzzy.project.study_file import study_from_keys
from hydrofuzzy.series.amounts import amounts_of, falls_like_amounts
from hydrofuzzy.series.input_choice import DISCHARGE, choose_input
from hydrofuzzy.study.input_roles import PRECIPITATION

RAIN, _, _, FLOW = basin(2)
CLIMBING = np.array([1, 2, 3, 4, 5, 6, 7, 8.0])


def test_climbing_rain_is_a_storm_unless_it_outweighs_the_whole_record():
    assert check_export(series("rain_mm", CLIMBING, "2012-01-01"), RAIN)[0] is None
    assert check_export(series("rain_mm", 40 * CLIMBING, "2012-01-01"), RAIN)[0] is not None


def test_the_fall_after_a_counters_spike_is_no_rain():
    readings = np.array([0, 5, 10, 12, 120, 14, 15.0])
    assert np.isnan(amounts_of(readings, np.zeros(7, bool))[5])


def test_amounts_do_not_pass_for_a_counter():
    assert falls_like_amounts(series("rain_mm", [9, 21, 3, 14, 30, 2, 0, 11, 4]))
    assert not falls_like_amounts(series("rain_mm", [880, 895, 895, 0, 4, 4, 19]))


def test_a_typed_value_for_a_counter_is_refused_as_ambiguous(tmp_path):
    write_csv(tmp_path / "a.csv", [replace(RAIN, values=RAIN.values.cumsum() / 10), FLOW])
    correction = {"time": pd.Timestamp("2010-05-01").date(), "value": 3.0, "reason": "typo"}
    keys = {"kind": "forecast", "data": ["a.csv"], "target": FLOW.name}
    keys["series"] = {"rain_mm": {"statistic": "running-total", "corrections": [correction]}}
    with pytest.raises(Refusal, match="a reading or an amount"):
        study_from_keys(keys, tmp_path, "Study")


def test_of_one_record_in_two_units_the_metric_one_is_taken():
    inches = series("rain_in", (RAIN.values / 25.4).round(2))
    assert choose_input(PRECIPITATION, [inches, RAIN, FLOW], FLOW).series is RAIN


def flow_choice(*names):
    header = ",".join(["date", *(f"{name} (m3/s)" for name in names), "SSC (mg/L)"])
    rows = [
        ",".join([f"2020-01-0{day}", *(f"{day}.{n}" for n in range(len(names) + 1))])
        for day in (1, 2, 3)
    ]
    data = read_table(Pasted("gauge", "\n".join([header, *rows]))).series
    return choose_input(DISCHARGE, data, data[-1])


@pytest.mark.parametrize(
    "names",
    [
        ("Flow min", "Flow", "Flow max"),
        ("Minimum discharge", "Mean discharge", "Peak discharge"),
        ("Qmin", "Qmean", "Qmax"),
        ("Abfluss Minimum", "Abfluss Mittelwert", "Abfluss Maximum"),
        ("Caudal mínimo", "Caudal medio", "Caudal máximo"),
        ("Flow 15 min max", "Flow 15 min"),
    ],
)
def test_of_a_flow_and_its_extremes_the_mean_is_taken(names):
    assert flow_choice(*names).series.name == f"{names[1]} (m3/s)"


@pytest.mark.parametrize("names", [("Flow min", "Flow max"), ("Max Creek flow", "Elk Creek flow")])
def test_extremes_alone_and_two_creeks_remain_a_question(names):
    assert len(flow_choice(*names).candidates) == 2


def test_the_gauge_that_the_user_names_brings_its_sensor(tmp_path):
    days = pd.DatetimeIndex(FLOW.times, name="date")
    gauge = {"station": "08MF005", "flow_m3s": FLOW.values, "turbidity_fnu": 3 * FLOW.values}
    pd.DataFrame(gauge, days).to_csv(tmp_path / "gauge.csv")
    samples = pd.DataFrame({"station": "Hope", "ssc_mgl": 5 * FLOW.values}, days)
    samples[::15].to_csv(tmp_path / "samples.csv")
    keys = {"kind": "loads", "data": ["gauge.csv", "samples.csv"], "target": "ssc_mgl"}
    project = study_from_keys(keys | {"discharge": "flow_m3s"}, tmp_path, "Study").project
    assert project.current.study.surrogates == ("turbidity_fnu",)
