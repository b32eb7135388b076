"""The filled record of a sediment study, and its totals."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks._rivers import made, sampled, synthetic_river, water_year_masses, with_turbidity
from helpers import series
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.kinds.sediment.filling import fill_by_process
from hydrofuzzy.load_estimation.sediment_inputs import SedimentInputs, flow_series_for
from hydrofuzzy.load_estimation.totals import TotalSpan, totals
from hydrofuzzy.series.sediment import load_series

FLOW, _NITRATE = synthetic_river(4, seed=5, slope=0.8)
SILT = made("ssc_mgl", FLOW.times, 100 * _NITRATE.values)
LOAD = made("load_tday", FLOW.times, 0.0864 * FLOW.values * SILT.values)
TRUE = water_year_masses(FLOW, SILT)
ROWS = slice(None, None, 14)


def filled(target, *others, outside=()):
    used = [*others, target]
    everything = [*used, *outside]
    flow = flow_series_for(target, used, everything)
    return fill_by_process(SedimentInputs.of(target, flow, used, everything), 90, Progress())


def masses(result):
    return {year.name: year.mass for year in totals(result.record, TotalSpan.WATER_YEAR)}


def mean_error(result):
    return np.mean([abs(mass / TRUE[name] - 1) for name, mass in masses(result).items()])


@pytest.mark.parametrize("per_day", [1, 24])
def test_rates_become_masses_at_any_step(per_day):
    step = np.timedelta64(86_400 // per_day, "s")
    flow = series("q_m3s", np.full(366 * per_day, 10), "2019-10-01", step)
    silt = series("ssc_mgl", np.full(366 * per_day, 100), "2019-10-01", step)
    record = filled(load_series(silt, flow, "Load"), flow, outside=[silt]).record
    (year,) = totals(record, TotalSpan.WATER_YEAR)
    assert (year.name, year.complete, year.estimated) == ("2020", 100, 0)
    assert (year.mass, year.lower, year.upper) == pytest.approx([31_622.4] * 3)


def test_a_load_a_concentration_and_another_unit_give_the_same_masses():
    by_load = filled(sampled(LOAD, ROWS), FLOW)
    assert by_load.values[ROWS].tolist() == LOAD.values[ROWS].tolist()
    assert set(by_load.flags()[ROWS]) == {"observed"}
    assert mean_error(by_load) < 0.15
    for target in (SILT, LOAD.converted("kg/s")):
        assert masses(filled(sampled(target, ROWS), FLOW)) == pytest.approx(masses(by_load), 1e-3)


def test_a_measured_load_counts_where_the_flow_is_missing():
    flow = replace(FLOW, times=FLOW.times[30:], values=FLOW.values[30:].copy())
    flow.values[100:120] = np.nan
    assert masses(filled(LOAD, flow)) == pytest.approx(TRUE)


def test_no_load_is_put_on_a_dry_bed():
    flow = replace(FLOW, values=np.maximum(FLOW.values - np.percentile(FLOW.values, 60), 0))
    silt = sampled(SILT, np.flatnonzero(flow.values)[::9])
    result = filled(load_series(silt, flow, "Load"), flow, outside=[silt])
    assert not result.values[flow.values == 0].any()


def test_a_computed_load_keeps_to_the_limits_of_its_concentration():
    silt = sampled(SILT, ROWS, above=250)
    result = filled(load_series(silt, FLOW, "Load"), FLOW, outside=[silt])
    over = SILT.values[ROWS] > 250
    assert over.sum() > 5
    assert (result.values[ROWS][over] > 0.0864 * 250 * FLOW.values[ROWS][over]).all()
    assert set(result.flags()[ROWS][over]) == {"estimated"}


def test_flow_fills_a_flood_in_the_turbidity_gap_though_no_scenario_has_it():
    turbidity = with_turbidity(SILT)
    gap = np.abs(np.arange(len(FLOW.times)) - FLOW.values.argmax()) <= 10
    turbidity.values[gap] = np.nan
    result = filled(sampled(LOAD, ROWS), turbidity, outside=[FLOW])
    assert result.sources == ("flow_m3s", "turbidity_fnu")
    on_flow = filled(sampled(LOAD, ROWS), FLOW)
    assert result.values[gap].sum() == pytest.approx(on_flow.values[gap].sum(), rel=0.05)
    assert all(year.complete == 100 for year in totals(result.record, TotalSpan.WATER_YEAR))


def test_a_stage_fills_a_load_and_gives_a_concentration_no_totals():
    stage = made("stage_m", FLOW.times, FLOW.values**0.5 - 3)
    assert mean_error(filled(sampled(LOAD, ROWS), stage)) < 0.15
    assert not filled(sampled(SILT, ROWS), stage).has_totals
