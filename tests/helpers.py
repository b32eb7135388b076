"""Data and studies that many tests share."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.registry import tabs_of
from hydrofuzzy.kinds.sediment.kind import SEDIMENT_KIND
from hydrofuzzy.models.conceptual import Basin
from hydrofuzzy.presentation.writers.delimited import delimited
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.series.sediment import load_series
from hydrofuzzy.series.series import Series
from hydrofuzzy.series.units import recognise
from hydrofuzzy.study.study import Scenario
from hydrofuzzy.study.tabs import View
from hydrofuzzy.workflows.report import Report
from hydrofuzzy.workflows.synthetic import synthetic_sediment

ROOT = Path(__file__).parent.parent
DAY = np.timedelta64(1, "D")
TEST_FROM = datetime(2013, 1, 1)
FEW_SETTINGS = {
    "denfis": {"dthr": 0.1},
    "anfis-fcm": {"clusters": 3, "epochs": 5},
    "anfis-sc": {"radius": 0.4, "epochs": 5},
    "anfis-grid": {"epochs": 2},
    "mars": {"degree": 2},
    "gsetsk": {"width": 0.25},
    "denfis-online": {"dthr": 0.2},
    "stepwise": {},
    "narx": {"units": 3, "starts": 1},
    "hbv": {"members": 20, "generations": 15},
    "urbs": {"members": 10, "generations": 5},
}
PAPER = ("denfis", "anfis-fcm", "mars")
FROZEN = ("denfis", "anfis-fcm", "anfis-sc", "anfis-grid", "mars", "stepwise", "narx")


def shared(name):
    """A file of other people's data, which lies beside the project and is never copied into it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent")
    return path


def reference(name):
    path = shared(f"reference/{name}")
    return json.loads(path.read_text()) if path.suffix == ".json" else pd.read_csv(path)


def series(name, values, start="2010-01-01", step=DAY):
    times = np.datetime64(start, "s") + step * np.arange(len(values))
    return Series(name, times, np.array(values, dtype=float), *recognise(name))


def river(years=4):
    """Synthetic flow_m3s, ssc_mgl and load_tday from 2010."""
    flow, concentration = synthetic_sediment(years).series
    data = [series("flow_m3s", flow.values), series("ssc_mgl", concentration.values)]
    return [*data, series("load_tday", load_series(data[1], data[0], "").values)]


def changed(data, name, change):
    """The data with `change(values, times)` applied to one series."""
    return [
        replace(s, values=change(s.values.copy(), s.times)) if s.name == name else s for s in data
    ]


def scenario(name, **lags):
    return Scenario(name, tuple(Input(key, lag) for key in lags for lag in lags[key]))


def quick_study(data, **changes):
    scenarios = (
        scenario("S1", flow_m3s=[0]),
        scenario("S2", flow_m3s=[0, 1]),
        scenario("S5", flow_m3s=[0, 1], load_tday=[1]),
    )
    kind = FORECAST_KIND if changes.get("kind") == "forecast" else SEDIMENT_KIND
    study = kind.default_study(data)
    defaults = {
        "scenarios": scenarios,
        "test_from": TEST_FROM,
        "settings": FEW_SETTINGS,
        "models": PAPER,
    }
    return replace(study, **defaults | changes)


def result(run, model, scenario, lead=None):
    matches = (r for r in run.results if (r.model, r.scenario) == (model, scenario))
    return next(r for r in matches if lead in (None, r.lead))


def scores_csv(run):
    return delimited(tabs_of(run).csv("scores.csv")).encode()


def predictions_csv(run):
    return delimited(tabs_of(run).csv("predictions.csv")).encode()


def basin(years=5):
    """Synthetic rain, temperature, a gauge upstream and the outlet, from 2010."""
    rng, days = np.random.default_rng(7), np.arange(365 * years)
    rain = rng.gamma(0.8, 9, len(days)) * (rng.random(len(days)) < 0.4)
    warmth = 9 - 11 * np.cos(2 * np.pi * days / 365.25) + rng.normal(0, 2, len(days))
    effective = rain**1.3 * np.clip(0.4 - 0.012 * warmth, 0.05, 1)
    upper = (
        1 + lfilter([0, 0.2, 0.1], [1, -0.7], effective) + lfilter([0.01], [1, -0.98], effective)
    )
    outlet = lfilter([0, 0.9, 0.5], [1], upper - 1) + 1.4
    columns = {"rain_mm": rain, "temp_c": warmth, "upper_m3s": upper}
    columns["outlet_m3s"] = outlet * rng.lognormal(0, 0.03, len(days))
    return [series(name, values) for name, values in columns.items()]


def forecast_study(data, **changes):
    study = FORECAST_KIND.default_study(data, "outlet_m3s", datetime(2014, 1, 1))
    inputs = scenario("S1", outlet_m3s=[0, 1], upper_m3s=[0], rain_mm=[0])
    defaults = {"scenarios": (inputs,), "settings": FEW_SETTINGS, "site": Basin(170, 45)}
    return replace(study, **defaults | changes)


def write_csv(path, data):
    if not data[0].is_dated:
        pd.DataFrame({column.name: column.cells for column in data}).to_csv(path, index=False)
        return path
    table = pd.DataFrame({s.name: pd.Series(s.values, s.times) for s in data})
    table.to_csv(path, index_label="date")
    return path


def mackey_glass(length):
    """RK4 with a step of 0.1 and the delayed value held over each step, kept at whole t."""
    x = [1.2]
    for step in range(10 * length):
        delayed = x[step - 170] if step >= 170 else 0.0
        feed, now = 0.2 * delayed / (1 + delayed**10), x[-1]
        k1 = feed - 0.1 * now
        k2 = feed - 0.1 * (now + 0.05 * k1)
        k3 = feed - 0.1 * (now + 0.05 * k2)
        k4 = feed - 0.1 * (now + 0.1 * k3)
        x.append(now + (k1 + 2 * k2 + 2 * k3 + k4) / 60)
    return np.array(x[::10])


def mackey_glass_samples(x, first, last, lead):
    t = np.arange(first, last + 1)
    return np.column_stack([x[t - lag] for lag in (18, 12, 6, 0)]), x[t + lead]


def ndei(observed, predicted):
    return np.sqrt(np.mean((observed - predicted) ** 2)) / observed.std()


def forecast_csv(update):
    return delimited(update.applied.files(View(), Progress()).csv["forecast.csv"]).encode()


def report_items(run):
    """Every table and figure of a run."""
    project = Project("P", (), run.data, (NamedStudy("Study", run.study, run),))
    return Report(project).items([])
