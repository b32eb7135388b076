from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import hydrofuzzy as hf
from helpers import basin
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.workflows.study_comparison import obstacles

TABLE = pd.DataFrame({s.name: pd.Series(s.values, s.times) for s in basin(3)[2:]})


@pytest.fixture(scope="module")
def first():
    keys = {"kind": "forecast", "target": "outlet_m3s", "models": ["stepwise"], "leads": [1]}
    return hf.run(TABLE.rename_axis("date"), test_from=datetime(2012, 1, 1), **keys)


def test_a_copy_has_the_same_results_without_training(first):
    copy = first.duplicate()._project
    assert copy.current.name == "Flow forecast (copy)"
    assert copy.is_trained
    assert copy.current.run is first._project.current.run
    with pytest.raises(hf.Refusal, match="already has a study"):
        first.duplicate("Flow forecast")


def test_studies_are_compared_on_the_rows_that_all_of_them_tested(first, tmp_path):
    later = first.duplicate("Later", test_from=datetime(2012, 7, 1), leads=[2])
    with pytest.raises(hf.Refusal, match="“Later” has no current results"):
        later.compare()
    later = later.train()
    compared = later.compare()
    expected = []
    for study in (later.study("Flow forecast"), later):
        model = FORECAST_KIND.tabs(study._project.trained_run()).rankings[0].chosen.result.model
        rows = study.predictions.dropna(subset="observed")
        rows = rows[(rows.model == model) & (rows.time >= "2012-07-01")]
        expected.append(np.sqrt(((rows.predicted - rows.observed) ** 2).mean()))
    assert list(compared.scores.n) == [183, 183]
    assert list(compared.scores.rmse) == pytest.approx(expected)
    (difference,) = compared.differences.itertuples()
    assert difference.rmse_reduction_percent == pytest.approx(100 - 100 * expected[0] / expected[1])
    assert list(compared.dropped.rows) == [182]
    assert "The leads differ" in compared.summary
    compared.save_figure("Duration curves", tmp_path / "curves.svg")
    assert "Later: " in (tmp_path / "curves.svg").read_text()


def test_regression_studies_are_compared_on_the_rows_that_both_held_out():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    table = pd.DataFrame({"depth": x, "scour": 5 + x + noise})
    one = hf.run(table, kind="regression", target="scour", models=["stepwise"], test_percent=50)
    other = one.duplicate("Other", seed=1).train()
    held_out = [set(study.predictions.query("period == 'test'").row) for study in (one, other)]
    assert list(other.compare().scores.n) == [len(held_out[0] & held_out[1])] * 2


def test_a_study_of_another_target_is_refused_by_name(first):
    project = first.duplicate("Upper")._project
    project = project.with_study(FORECAST_KIND.default_study(project.series, "upper_m3s"))
    assert obstacles(project) == {
        "Flow forecast": "“Flow forecast” predicts “outlet_m3s”, so it cannot be compared on "
        "“upper_m3s”.",
        "Upper": "“Upper” has no current results. Train it first.",
    }
    with pytest.raises(hf.Refusal, match="at least two"):
        first.compare()
