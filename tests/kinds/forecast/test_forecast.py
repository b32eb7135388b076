import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import (
    FEW_SETTINGS,
    basin,
    changed,
    forecast_study,
    predictions_csv,
    report_items,
    result,
    scenario,
    scores_csv,
    series,
    shared,
)
from hydrofuzzy.comparison.flood_scores import FloodScores, outcomes
from hydrofuzzy.comparison.inspection import explained_model
from hydrofuzzy.comparison.notes import PartialTest
from hydrofuzzy.comparison.online import measured_by_issue
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.registry import tabs_of
from hydrofuzzy.models.conceptual import Basin
from hydrofuzzy.presentation.writers.export import export_items
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.study_file import read_study_file, write_study_file
from hydrofuzzy.series.lagged_table import LaggedTable
from hydrofuzzy.series.step import Step
from hydrofuzzy.stats.scores import Undefined
from hydrofuzzy.study.periods import Period, in_season
from hydrofuzzy.workflows.run import run_study

DATA = basin()
DAY = np.timedelta64(1, "D")
NEURO_FUZZY = "gsetsk", "denfis-online", "anfis-sc"


@pytest.fixture(scope="module")
def run():
    return run_study(
        DATA, forecast_study(DATA, leads=(1, 4), models=("auto", *FEW_SETTINGS), threshold=20.0)
    )


def nse(run, model, lead=1):
    return result(run, model, "S1", lead).scores(Period.TEST).nse


def test_every_model_beats_persistence_on_the_same_rows(run):
    assert not run.skipped
    assert all(nse(run, model) > nse(run, "persistence") for model in FEW_SETTINGS)
    assert len({r.times[r.scored].tobytes() for r in run.results if r.lead == 1}) == 1


def test_the_simulation_is_shown_but_not_ranked(run):
    for ranking in tabs_of(run).rankings:
        assert [entry.result.model for entry in ranking.simulations] == ["hbv-simulation"]
        assert "hbv-simulation" not in [entry.result.model for entry in ranking.entries]
    assert "uses later weather" in ranking.simulations[0].result.describe()


@pytest.mark.parametrize(
    "change", [lambda v: 7 * v + 3, lambda v: v * np.nan], ids=["scaled", "blank"]
)
@pytest.mark.parametrize("issue", ["2013-12-28", "2014-05-05"])
def test_later_data_changes_no_forecast_issued_before_it(run, issue, change):
    issue = np.datetime64(issue)
    data = [replace(s, values=np.where(s.times > issue, change(s.values), s.values)) for s in DATA]
    other, compared = run_study(data, run.study), 0
    for a, b in zip(run.results, other.results, strict=True):
        rows = [r.rows(Period.TEST) & (r.times <= issue + r.lead * DAY) for r in (a, b)]
        if a.method.ranked:
            np.testing.assert_allclose(
                a.predicted[rows[0]], b.predicted[rows[1]], rtol=1e-12, err_msg=a.model
            )
            for bound, others in zip(a.bounds, b.bounds, strict=True):
                np.testing.assert_allclose(
                    bound[rows[0]], others[rows[1]], rtol=1e-9, err_msg=a.model
                )
            compared += rows[0].sum()
    assert compared >= 13


def test_only_online_models_learn_in_the_test_period(run):
    early = (DATA[3].times >= np.datetime64("2014-02-01")) & (
        DATA[3].times < np.datetime64("2014-04-01")
    )
    other = run_study(changed(DATA, "outlet_m3s", lambda v, _: v * (1 + early)), run.study)
    pairs = [
        (a, b) for a, b in zip(run.results, other.results, strict=True) if "hbv" not in a.model
    ]
    moved = set()
    for a, b in (pair for pair in pairs if pair[0].model != "urbs"):
        x = explained_model(run, a).data.typical
        moved |= {a.model} if (a.estimator.predict(x) != b.estimator.predict(x)).any() else set()
    assert moved == {"gsetsk", "denfis-online"}


def test_a_sample_is_learnt_only_once_its_target_is_measured():
    times = np.array([0, 1, 2, 3, 4, 9, 10]).astype("datetime64[D]").astype("datetime64[s]")
    samples = LaggedTable(times, np.zeros((7, 1)), np.array([1, np.nan, 1, 1, 1, 1, 1]))
    assert measured_by_issue(times, samples.observed(), 3, Step("D")).tolist() == [
        0,
        0,
        0,
        1,
        1,
        4,
        4,
    ]
    assert measured_by_issue(times, samples.observed(), 0, Step("D")).tolist() == [
        0,
        1,
        1,
        2,
        3,
        4,
        5,
    ]


@pytest.mark.parametrize("factor", [1.5, 10])
def test_a_record_flood_is_marked_and_neither_collapses_nor_explodes(run, factor):
    data = DATA
    for name in ("outlet_m3s", "upper_m3s"):
        data = changed(
            data, name, lambda v, _: np.where(np.arange(1825) == 1600, factor * v.max(), v)
        )
    other = run_study(data, replace(run.study, leads=(1,)))
    line = result(other, "linear", "S1")
    for fitted in (r for r in other.results if not r.method.baseline and "hbv" not in r.model):
        row, line_row = fitted.index(DATA[0].times[1601]), line.index(DATA[0].times[1601])
        assert (
            np.percentile(DATA[3].values, 90) < fitted.predicted[row] < 3 * line.predicted[line_row]
        )
        assert fitted.extrapolated[row]


def test_a_gap_in_hbvs_weather_costs_the_other_models_no_test_day():
    data = changed(
        DATA, "temp_c", lambda v, _: np.where(abs(np.arange(1825) - 1500) < 10, np.nan, v)
    )
    done = run_study(data, forecast_study(data, models=("hbv", "stepwise")))
    days = {entry.result.model: entry.test.n for entry in tabs_of(done).rankings[0].entries}
    assert (days["linear"], days["stepwise"], days["hbv"]) == (364, 364, 326)
    partial = [note for note in done.notes if isinstance(note, PartialTest)]
    assert ("hbv", 326, 364) in [(note.model, note.n_predicted, note.n_test) for note in partial]
    assert report_items(done)


def test_hbv_takes_the_mean_temperature_or_else_averages_the_extremes(run):
    extremes = [
        series(name, DATA[1].values + shift) for name, shift in (("tmax_c", 5), ("tmin_c", -5))
    ]
    study, expected = replace(run.study, models=("hbv",)), result(run, "hbv", "S1", 1)
    assert run_study([*extremes, *DATA], study).results[0].estimator.drivers == (
        "rain_mm",
        "temp_c",
    )
    without = run_study([*extremes, DATA[0], *DATA[2:]], study).results[0]
    assert without.estimator.drivers == ("rain_mm", "tmax_c", "tmin_c")
    np.testing.assert_allclose(without.predicted, expected.predicted, rtol=1e-6)


def test_a_season_selects_targets_whose_inputs_may_lie_outside_it():
    done = run_study(
        DATA, forecast_study(DATA, leads=(3,), season=("11-15", "02-10"), models=("gsetsk", "hbv"))
    )
    for fitted in done.results:
        days = {str(time)[5:10] for time in fitted.times}
        assert {"11-15", "01-01", "02-10"} <= days
        assert not any("02-10" < day < "11-15" for day in days)
    assert in_season(DATA[0].times[:365], ("06-01", "10-31")).sum() == 153
    with pytest.raises(Refusal, match="“13-01” must be a month and day"):
        run_study(DATA, forecast_study(DATA, season=("13-01", "02-10")))


def test_hourly_steps():
    hourly = [series(s.name, s.values, "2013-11-01", np.timedelta64(1, "h")) for s in DATA[2:]]
    inputs = (scenario("S1", outlet_m3s=[0, 1], upper_m3s=[0]),)
    done = run_study(
        hourly, forecast_study(hourly, leads=(2,), scenarios=inputs, models=("gsetsk", "urbs"))
    )
    assert tabs_of(done).rankings[0].title == "2 hours ahead"
    assert min(nse(done, "gsetsk", 2), nse(done, "urbs", 2)) > nse(done, "persistence", 2)
    assert FORECAST_KIND.default_study(hourly).leads == (24, 72, 120)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"site": Basin(1.7), "models": ("hbv",)}, "Check the area"),
        (
            {"scenarios": (scenario("S1", outlet_m3s=[0]),), "models": ("urbs",)},
            "upstream gauge or rain",
        ),
        ({"test_from": datetime(2010, 6, 1), "models": ("hbv",)}, "warm-up of 90 days"),
    ],
)
def test_a_conceptual_model_that_lacks_something_is_skipped_with_the_reason(changes, reason):
    done = run_study(DATA, forecast_study(DATA, **changes))
    assert reason in str(done.skipped[0].reason)
    assert [r.model for r in done.results] == ["linear", "persistence"]


@given(st.integers(1, 99), st.integers(0, 99), st.integers(0, 99))
def test_flood_scores_obey_their_identity(hits, misses, false_alarms):
    scores = FloodScores(hits, misses, false_alarms)
    assert 1 / scores.csi == pytest.approx(1 / scores.pod + 1 / (1 - scores.far) - 1)


def test_flood_outcomes():
    masks = outcomes(np.array([16, 16, 15, np.nan, 1]), np.array([16, 15, 16, 16, 1]), 15)
    assert [np.flatnonzero(steps).tolist() for steps in masks] == [[0], [1], [2]]
    assert FloodScores(0, 0, 0).pod == Undefined("no flood was observed")


def test_exported_flood_scores_and_skill_follow_from_the_predictions(run):
    where = "period == 'test' and lead == 4"
    scores = pd.read_csv(io.BytesIO(scores_csv(run))).query(where).set_index("model")
    rows = (
        pd.read_csv(io.BytesIO(predictions_csv(run)))
        .query(f"{where} and model == 'gsetsk'")
        .dropna(subset="observed")
    )
    flood, warned = rows.observed > 20, rows.predicted > 20
    assert scores.csi["gsetsk"] == pytest.approx((flood & warned).sum() / (flood | warned).sum())
    assert scores.skill["gsetsk"] == pytest.approx(
        1 - (1 - scores.nse["gsetsk"]) / (1 - scores.nse["persistence"])
    )
    assert rows.rules.min() >= 1


def test_everything_exports_and_the_project_reopens(run, tmp_path):
    items = {item.name: item for item in report_items(run)}
    wanted = ["Leads", "Skill by lead", "HBV parameters", "HBV stores", "URBS-style parameters"]
    wanted += [
        f"{name}, lead 4" for name in ("Floods", "Years", "Rules", "Yearly FAR", "Flood hydrograph")
    ]
    wanted += [f"{name}, lead 4" for name in ("Data needed", "MCES ranking", "MCES weights")]
    export_items([items[name] for name in wanted], tmp_path, "png", Progress())
    assert len(list(tmp_path.glob("[!.]*"))) == len(wanted)
    needs = {row[0]: row[1] for row in items["Data needed, lead 1"].rows}
    assert (needs["GSETSK"], needs["Online DENFIS"]) == (1, 365)
    project = Project("", (), tuple(DATA), (NamedStudy("", run.study, run),))
    save_project(project, tmp_path / "a.hydrofuzzy")
    reopened = open_project(tmp_path / "a.hydrofuzzy").current.run
    assert predictions_csv(reopened) == predictions_csv(run)
    assert [i.rows for i in report_items(reopened)[:9]] == [
        i.rows for i in list(items.values())[:9]
    ]
    write_study_file(project, tmp_path / "a.toml")
    assert read_study_file(tmp_path / "a.toml").project.current.study == run.study


def real(name, target, year, **changes):
    data = read_table(shared(f"data/{name}.csv")).series
    study = FORECAST_KIND.default_study(data, target, datetime(year, 1, 1))
    done = run_study(data, replace(study, **changes))
    assert not done.skipped
    return done


def test_real_rivers_juniata():
    models = *NEURO_FUZZY, "stepwise", "narx", "hbv"
    done = real("runoff-juniata", "discharge_m3s", 2010, site=Basin(8822, 40.38), models=models)
    efficiencies = [nse(done, model) for model in (*NEURO_FUZZY, "stepwise", "narx")]
    assert min(efficiencies) > nse(done, "persistence") == pytest.approx(0.7502962)
    assert max(efficiencies) >= 0.87
    assert nse(done, "hbv-simulation") >= 0.75
    rules = result(done, "gsetsk", "S1").rules
    assert 5 <= np.median(rules) <= 15
    assert min((np.diff(rules) > 0).sum(), (np.diff(rules) < 0).sum()) >= 10


def test_real_rivers_durance():
    done = real("runoff-durance", "discharge_m3s", 2013, site=Basin(2283), models=("hbv",))
    assert nse(done, "hbv-simulation") >= 0.80


def test_real_rivers_mekong():
    done = real("routing-mekong", "kratie_m3s", 2017, models=(*NEURO_FUZZY, "urbs"))
    for lead in (1, 3, 5):
        assert min(nse(done, model, lead) for model in NEURO_FUZZY) > nse(done, "persistence", lead)
    assert nse(done, "urbs") > nse(done, "persistence")


def test_real_rivers_stage_at_pakse():
    season = "06-01", "10-31"
    done = real(
        "routing-mekong",
        "pakse_stage_m",
        2017,
        threshold=11.0,
        season=season,
        models=("gsetsk", "urbs"),
    )
    scores = pd.read_csv(io.BytesIO(scores_csv(done))).query("period == 'test' and lead == 1")
    assert scores.csi.min() > 0.5
    assert "empirical" in result(done, "urbs", "S1").describe()
