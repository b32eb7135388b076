from datetime import datetime

import numpy as np
import pytest
from scipy.signal import lfilter

from helpers import changed, scenario, series
from hydrofuzzy.comparison.views.lags import partial_autocorrelation_figure
from hydrofuzzy.study.study import ScenarioStudy

STUDY = ScenarioStudy(
    kind="forecast",
    target="flow_m3s",
    leads=(1,),
    test_from=datetime(2060, 1, 1),
    scenarios=(scenario("S1", flow_m3s=[0]),),
)
NOISE = np.random.default_rng(0).normal(size=20_000)
FLOW = series("flow_m3s", 50 + lfilter([1], [1, -1.2, 0.5], NOISE))
EXPECTED = [1.2 / 1.5, -0.5, 0, 0, 0]
"""Those of this second-order autoregression, from the Yule–Walker equations."""


def drawn(flow):
    bars, band = partial_autocorrelation_figure([flow], STUDY, "flow_m3s").layers
    return bars.y, band.upper[::2]


def test_partial_autocorrelation_is_that_of_the_process():
    values, band = drawn(FLOW)
    assert values[:5] == pytest.approx(EXPECTED, abs=0.02)
    assert band == pytest.approx(1.96 / np.sqrt(18_262), rel=0.01)


def test_absent_rows_are_not_closed_up_and_they_widen_the_band():
    kept = np.random.default_rng(1).random(20_000) > 0.2
    gappy = type(FLOW)(FLOW.name, FLOW.times[kept], FLOW.values[kept], FLOW.quantity, FLOW.unit)
    values, band = drawn(gappy)
    assert values[:5] == pytest.approx(EXPECTED, abs=0.03)
    assert band[4] == pytest.approx(1.96 / np.sqrt(18_262 * 0.8**6), rel=0.05)


def test_the_test_period_does_not_reach_it():
    start = np.datetime64(STUDY.test_from)
    (other,) = changed([FLOW], "flow_m3s", lambda v, times: np.where(times < start, v, 1e6))
    assert np.array_equal(drawn(other), drawn(FLOW))


def test_a_constant_series_has_none():
    assert np.isnan(drawn(series("flow_m3s", np.ones(100)))).all()
