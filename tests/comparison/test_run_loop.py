from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from helpers import (
    changed,
    predictions_csv,
    quick_study,
    result,
    river,
    scenario,
    scores_csv,
    series,
)
from hydrofuzzy.comparison.notes import RedundantInput
from hydrofuzzy.comparison.results import Result
from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.kinds.registry import tabs_of
from hydrofuzzy.models.methods import mars
from hydrofuzzy.models.transformation import TUNED_TRANSFORMATIONS
from hydrofuzzy.study.periods import Period
from hydrofuzzy.workflows.run import run_study

DATA = river()
ALL_MODELS = (
    "auto",
    "denfis",
    "anfis-fcm",
    "anfis-sc",
    "anfis-grid",
    "mars",
    "gsetsk",
    "denfis-online",
    "stepwise",
    "narx",
)


def run(data=DATA, **changes):
    return run_study(data, quick_study(data, **changes))


def test_baselines_are_added_where_they_apply(sediment_run):
    def models(name):
        return [r.model for r in sediment_run.results if r.scenario == name]

    assert models("S1") == ["denfis", "anfis-fcm", "mars", "linear", "rating-curve"]
    assert models("S5") == [*models("S1"), "persistence"]
    persistence = result(sediment_run, "persistence", "S5")
    load = dict(zip(DATA[2].times, DATA[2].values, strict=True))
    assert persistence.predicted.tolist() == [
        load[t - np.timedelta64(1, "D")] for t in persistence.times
    ]


def test_models_of_a_scenario_share_their_rows_and_predict_where_nothing_was_observed(sediment_run):
    for name in ("S1", "S5"):
        results = [r for r in sediment_run.results if r.scenario == name]
        assert len({r.times[r.scored].tobytes() for r in results}) == 1
    first = sediment_run.results[0]
    assert len(first.times) == 1461 > first.scored.sum()


def test_validation_is_the_last_quarter_and_is_scored_before_the_refit(sediment_run):
    linear = result(sediment_run, "linear", "S1")
    train, validation, test = (linear.rows(period) & linear.scored for period in Period)
    assert validation.sum() == pytest.approx(0.25 * (train | validation).sum(), abs=1)
    flow = DATA[0].values
    for fitted, rows in ((train, validation), (train | validation, test)):
        line = np.polyfit(flow[fitted], linear.observed[fitted], 1)
        np.testing.assert_allclose(
            linear.predicted[rows], np.polyval(line, flow[rows]).clip(0), atol=1e-6
        )


def test_tuning_keeps_the_candidate_of_least_validation_error():
    def error(**changes):
        only = {"models": ("mars",), "scenarios": (scenario("S", flow_m3s=[0, 1]),)}
        return run(**only, **changes).results[0].scores(Period.VALIDATION).rmse

    fitted = [
        error(scales=(s,), settings={"mars": {"degree": d}})
        for s in TUNED_TRANSFORMATIONS
        for d in (1, 2, 3)
    ]
    assert error(settings={}) == pytest.approx(min(fitted))
    assert min(fitted) < 0.9 * max(fitted)


def test_two_winners_are_ranked_on_shared_rows(sediment_run):
    flow, past = tabs_of(sediment_run).rankings
    assert (flow.title, past.title) == ("From flow alone", "With past sediment")
    assert (flow.winner.result.scenario, past.winner.result.scenario) == ("S2", "S5")
    errors = [entry.validation.rmse for entry in flow.entries]
    assert errors == sorted(errors)


def test_a_ranking_ignores_the_rows_that_one_scenario_lacks():
    rain = np.random.default_rng(0).random(1461)
    rain[::2] = np.nan
    scenarios = scenario("A", flow_m3s=[0]), scenario("B", flow_m3s=[0, 1], rain_mm=[0])
    done = run([*DATA, series("rain_mm", rain)], scenarios=scenarios, models=())
    (ranking,) = tabs_of(done).rankings
    assert ranking.title == "Without past sediment"
    fewer = result(done, "linear", "B")
    assert {entry.result.scenario for entry in ranking.entries} == {"A", "B"}
    assert {entry.validation.n for entry in ranking.entries} == {fewer.scores(Period.VALIDATION).n}
    assert {entry.test.n for entry in ranking.entries} == {fewer.scores(Period.TEST).n}


def test_units_and_useless_inputs_change_nothing():
    lags = {"flow_m3s": [0, 1], "load_tday": [1]}
    plain = run(scenarios=(scenario("S", **lags),), models=ALL_MODELS)
    data = changed(DATA, "flow_m3s", lambda values, _: values / 0.3048**3)
    data += [series("level", np.full(1461, 3.0)), series("twin", 2 * DATA[0].values)]
    other = run(data, scenarios=(scenario("S", **lags, level=[0], twin=[0]),), models=ALL_MODELS)
    for a, b in zip(plain.results, other.results, strict=True):
        assert a.scores(Period.TEST).nse == pytest.approx(b.scores(Period.TEST).nse, abs=1e-7)
    assert other.notes[:2] == (RedundantInput("H(t)"), RedundantInput("twin(t)", copy_of="Q(t)"))


@pytest.mark.parametrize("scale", TUNED_TRANSFORMATIONS)
@pytest.mark.parametrize("factor", [1.5, 10])
@pytest.mark.parametrize("days", [1, 5])
def test_a_flood_beyond_the_record_neither_collapses_nor_explodes(scale, factor, days):
    def flood(values, _):
        values[1130 : 1130 + days] = factor * values[:1096].max()
        return values

    done = run(changed(DATA, "flow_m3s", flood), models=ALL_MODELS, scales=(scale,))
    high = np.nanpercentile(DATA[2].values[:1096], 90)
    for fitted in (r for r in done.results if not r.method.baseline):
        rows = fitted.index(DATA[0].times[1130 : 1130 + days])
        # An online model has learnt the flood, with its ordinary load, by the second day.
        rows = rows if fitted.rules is None else rows[:1]
        curve = result(done, "rating-curve", fitted.scenario)
        rating = curve.predicted[curve.index(fitted.times[rows])]
        assert (high < fitted.predicted[rows]).all()
        assert (fitted.predicted[rows] < 3 * rating).all()
        assert fitted.extrapolated[rows].all()
        assert fitted.predicted.max() < 3 * rating.max()


def test_predictions_are_continuous_at_both_edges_of_the_range(sediment_run):
    for model in ("denfis", "anfis-fcm", "mars"):
        estimator = result(sediment_run, model, "S1").estimator
        for edge, outward in ((estimator.high, 1.000001), (estimator.low, 0.999999)):
            x = np.array([edge, edge * outward])
            assert estimator.predict(x)[1] == pytest.approx(estimator.predict(x)[0], rel=1e-3)
            assert estimator.extrapolated(x)[1]


@pytest.mark.parametrize("scale", TUNED_TRANSFORMATIONS)
def test_no_load_is_negative_with_skew_and_zeros(scale):
    def skewed(values, _):
        return np.where(values < np.nanpercentile(values, 60), 0, values**1.6)

    data = changed(DATA, "load_tday", skewed)
    assert np.nanmax(data[2].values) > 100 * np.nanmean(data[2].values)
    done = run(data, scales=(scale,))
    assert not done.skipped
    assert min(r.predicted.min() for r in done.results) >= 0


def test_a_tidal_record_keeps_its_sign():
    tidal = changed(
        changed(DATA, "flow_m3s", lambda v, _: v - 150), "load_tday", lambda v, _: v - 5000
    )
    assert result(run(tidal), "mars", "S1").predicted.min() < 0


def test_twenty_rows_get_a_fit_or_the_number_needed():
    data = [replace(s, times=s.times[:20], values=s.values[:20]) for s in DATA]
    assert run(data, test_from=datetime(2010, 1, 16)).results[0].scores(Period.TRAIN).n == 10
    with pytest.raises(Refusal, match="needs at least 10 complete rows for training and 5 for"):
        run(data, test_from=datetime(2010, 1, 13))


def test_sparse_samples_skip_only_the_scenarios_that_need_past_sediment():
    done = run(changed(DATA, "load_tday", lambda v, _: np.where(np.arange(1461) % 7, np.nan, v)))
    assert {r.scenario for r in done.results} == {"S1", "S2"}
    skip = done.skipped[0]
    assert (skip.model, skip.scenario, skip.reason.min_training) == (None, "S5", 12)


def test_one_failure_does_not_stop_the_others(monkeypatch):
    monkeypatch.setattr(mars, "forward_pass", lambda *_: 1 / 0)
    done = run()
    assert {(skip.model, skip.reason.exception) for skip in done.skipped} == {
        ("mars", "ZeroDivisionError")
    }
    assert len(done.results) == 13


def test_threads_change_nothing():
    one, several = (run_study(DATA, quick_study(DATA), threads=n) for n in (1, 4))
    assert scores_csv(one) == scores_csv(several)
    assert predictions_csv(one) == predictions_csv(several)


def test_progress_results_and_cancel():
    arrived = []
    progress = Progress(arrived.append)
    results = run_study(DATA, quick_study(DATA), progress).results
    assert {r.estimator for r in results} == {r.estimator for r in arrived if isinstance(r, Result)}
    assert progress.status().fraction == pytest.approx(1)
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        run_study(DATA, quick_study(DATA), progress)


def test_a_forecast_always_has_persistence_and_reaches_past_the_record():
    only_load = (scenario("S", load_tday=[0]),)
    done = run(kind="forecast", target="flow_m3s", leads=(3,), scenarios=only_load, models=())
    assert [r.model for r in done.results] == ["linear", "persistence"]
    assert str(done.results[1].times[-1]) == "2014-01-03T00:00:00"
    assert done.results[1].predicted[-1] == DATA[0].values[-1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"test_from": datetime(2030, 1, 1)}, "record runs from 2010-01-01 to 2013-12-31"),
        ({"validation_from": datetime(2013, 6, 1)}, "before the test period"),
        ({"models": ("lstm",)}, "no model “lstm”"),
        ({"leads": (-1,)}, "lead must be"),
        ({"scenarios": (scenario("S", flow_m3s=[-1]),)}, "lag -1"),
        ({"scenarios": (scenario("S"),)}, "from 1 to 30 inputs"),
        ({"settings": {"mars": {"depth": 2}}}, "no setting “depth”"),
    ],
)
def test_unsound_studies_are_refused(changes, cause):
    with pytest.raises(Refusal, match=cause):
        run(**changes)


def test_a_dry_bed_carries_no_load():
    dry = DATA[0].values < 70
    done = run(
        [replace(s, values=np.where(dry, 0, s.values)) for s in DATA],
        models=ALL_MODELS[:2],
        scales=TUNED_TRANSFORMATIONS[1:2],
    )
    for fitted in (r for r in done.results if r.scenario == "S1" and not r.method.baseline):
        assert not fitted.predicted[dry].any()
        assert fitted.predicted[~dry].min() > 0


def test_without_an_envelope_a_wild_value_falls_back_to_the_line(sediment_run):
    limits = replace(result(sediment_run, "mars", "S1").estimator.extrapolator, envelope=None)
    values, replaced = limits.extrapolate(np.array([[500.0], [500]]), np.array([1e4, 1e12]))
    assert (values.tolist(), replaced.tolist()) == (
        [1e4, limits.line.predict(np.array([[500.0]]))[0]],
        [False, True],
    )
