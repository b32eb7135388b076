from itertools import chain

import numpy as np
import pandas as pd
import pytest

from helpers import result
from hydrofuzzy.comparison.paired import Predictions, Setting, pair
from hydrofuzzy.comparison.views.pairwise import duration_curves, pairwise_tabs
from hydrofuzzy.comparison.views.taylor import taylor_diagram
from hydrofuzzy.kinds.registry import tabs_of
from hydrofuzzy.presentation.figure import Figure
from hydrofuzzy.presentation.writers.images import image
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.tabs import View

SETTING = Setting(label="Scour (m)", unit="m", period="test")
OBSERVED = np.random.default_rng(0).gamma(2, size=50)


def model(name, predicted, rows=slice(None), observed=OBSERVED):
    keys = np.arange(1, len(observed) + 1)
    return Predictions(
        name=name,
        colour="#111111",
        keys=keys[rows],
        observed=observed[rows],
        predicted=predicted[rows],
    )


def items_of(tabs):
    return {item.name: item for tab in tabs for item in chain(*tab.build())}


def test_undated_models_are_scored_on_shared_rows_and_the_dropped_are_named():
    gappy = OBSERVED + 2
    gappy[[20, 21, 30]] = np.nan
    paired = pair([model("A", OBSERVED + 1, slice(5, None)), model("B", gappy)], SETTING)
    items = items_of(pairwise_tabs(lambda _: paired, View()))
    assert paired.note == (
        "All are scored on the same 42 test rows. Another 8 were dropped, of which A lacks 5 and "
        "B lacks 3."
    )
    assert items["Dropped rows"].rows == [[1, 5, 5, "A"], [21, 22, 2, "B"], [31, 31, 1, "B"]]
    assert [row[2] for row in items["Scores compared"].rows] == pytest.approx([1, 2])
    assert items["Differences"].rows[0][1:5] == pytest.approx([50, 50, 50, "Yes, better"])
    assert len({m.colour for m in paired.models}) == 2
    assert "Residuals by season" not in items


def test_models_that_share_no_row_say_so():
    paired = pair([model("A", OBSERVED, slice(9)), model("B", OBSERVED, slice(9, None))], SETTING)
    assert list(items_of(pairwise_tabs(lambda _: paired, View()))) == ["Dropped rows"]


def test_the_taylor_diagram_has_the_geometry_of_the_statistics():
    noisy = 0.7 * OBSERVED + np.random.default_rng(1).normal(3, 1, 50)
    models = [model("A", noisy), model("Opposite", -noisy), model("Wild", 90 * noisy)]
    figure = taylor_diagram(pair(models, SETTING))
    marks = {layer.label: layer for layer in figure.layers}
    point = complex(marks["A"].x[0], marks["A"].y[0])
    assert abs(point) == pytest.approx(noisy.std() / OBSERVED.std())
    assert np.cos(np.angle(point)) == pytest.approx(pd.Series(noisy).corr(pd.Series(OBSERVED)))
    assert abs(point - 1) == pytest.approx((noisy - OBSERVED).std() / OBSERVED.std())
    assert marks["Opposite"].x[0] == pytest.approx(-point.real)
    assert not len(marks["Wild (off the scale)"].x)
    assert b"Correlation" in image(figure, "svg")


@pytest.mark.parametrize("count", [50, 30_000])
def test_duration_curves_are_weibull_quantiles_and_keep_the_extremes(count):
    observed = np.random.default_rng(0).lognormal(size=count)
    curve = duration_curves(pair([model("A", observed, observed=observed)], SETTING)).layers[0]
    assert curve.y == pytest.approx(np.percentile(observed, 100 - curve.x, method="weibull"))
    assert (curve.y[0], curve.y[-1]) == (observed.max(), observed.min())


@pytest.mark.parametrize("period", [Period.TEST, Period.VALIDATION])
def test_ticked_models_are_compared_in_the_selected_period(sediment_run, period):
    ticked = [result(sediment_run, "denfis", "S1"), result(sediment_run, "mars", "S5")]
    view = View().selecting("period", period)
    items = items_of(tabs_of(sediment_run).comparison_tabs(ticked, view))
    mars = ticked[1]
    errors = pd.Series(mars.predicted - mars.observed, mars.times)[mars.rows(period)]
    assert items["Scores compared"].rows[1][2] == pytest.approx(np.sqrt((errors**2).mean()))
    medians = errors.groupby(errors.index.month).median()
    assert items["Residuals by season"].layers[-1].y[medians.index - 1] == pytest.approx(medians)
    flow = sediment_run.data[0]
    against_flow = items["Residuals by flow"].layers[-1]
    assert against_flow.x == pytest.approx(pd.Series(flow.values, flow.times)[errors.index])
    assert sum(isinstance(item, Figure) for item in items.values()) == 6
