"""Auto against the peers of ../shared/data/accuracy-tasks.json, with the same defaults throughout.

It also measures what compact rule bases cost.

python installer/start.py benchmark accuracy
"""

import json
import time
from dataclasses import replace
from datetime import datetime

import numpy as np

from hydrofuzzy.comparison.coverage import coverage
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers.forecasts import read_forecasts
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.kinds.forecast.kind import FORECAST_KIND
from hydrofuzzy.kinds.registry import kind_named, warm_up
from hydrofuzzy.models.conceptual import Basin
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.study import Scenario
from hydrofuzzy.workflows.run import run_study

from ._common import DATA, print_header, print_row
from ._rule_bases import compact_rule_bases, online_models_on_held_out_basins

QUEBEC_BEFORE = {1: 0.63, 2: 0.98, 3: 1.18, 5: 1.12}
"""By lead, the RMSE of version 0.2.0's Auto, which could use no forecast."""


def run_task(task):
    """The results by model."""
    data = read_table(DATA / task["data"]).series
    study = kind_named(task["kind"]).default_study(
        data, task["target"], datetime.fromisoformat(task["test_from"])
    )
    inputs = tuple(Input(name, lag) for name, lags in task["inputs"].items() for lag in lags)
    study = replace(
        study,
        scenarios=(Scenario("S", inputs),),
        leads=(task["lead"],),
        models=("auto", "hbv") if "site" in task else ("auto",),
        site=Basin(**task.get("site", {})),
    )
    return {result.model: result for result in run_study(data, study).results}


def held(result):
    return coverage(result, result.times[result.scored & result.rows(Period.TEST)])


def ratio(nse, other):
    return np.sqrt((1 - nse) / (1 - other))


def geometric_mean(values):
    return np.exp(np.log(values).mean())


def against_peers(tasks):
    print_header(
        *("Task", "Auto NSE", "Best peer", "Its NSE", "RMSE ratio", "To the LSTM"),
        *("Covered (%)", "Top tenth (%)", "CPU seconds"),
    )
    found, ratios, to_lstm = {}, [], []
    for task in tasks:
        start = time.process_time()
        found[task["name"]] = run_task(task)
        seconds = time.process_time() - start
        result = found[task["name"]]["auto"]
        scores = result.scores(Period.TEST)
        assert scores.n == task["test_rows"]
        ratios.append(ratio(scores.nse, task["best_peer_nse"]))
        if "lstm_nse" in task:
            to_lstm.append(ratio(scores.nse, task["lstm_nse"]))
        print_row(
            task["name"],
            f"{scores.nse:.4f}",
            task["best_peer"],
            f"{task['best_peer_nse']:.4f}",
            f"{ratios[-1]:.3f}",
            f"{to_lstm[-1]:.3f}" if "lstm_nse" in task else "",
            *(f"{v:.1f}" for v in (held(result).overall, held(result).highest_tenth, seconds)),
        )
    print(f"\nGeometric mean of the RMSE ratios: {geometric_mean(ratios):.3f}")
    print(f"The greatest: {max(ratios):.3f}. Wins: {sum(r < 1 for r in ratios)} of {len(ratios)}")
    if to_lstm:
        print(f"Against the LSTM: {geometric_mean(to_lstm):.3f}")
    print()
    return found


def conceptual(found):
    print_header("Task", "HBV simulation NSE", "Bias (%)", "Dry test steps", "Auto gave zero (%)")
    for name, results in found.items():
        if "hbv-simulation" in results:
            scores, auto = results["hbv-simulation"].scores(Period.TEST), results["auto"]
            dry = auto.rows(Period.TEST) & (auto.observed == 0)
            zero = f"{100 * np.mean(auto.predicted[dry] == 0):.1f}" if dry.any() else ""
            print_row(name, f"{scores.nse:.3f}", f"{scores.bias:+.1f}", str(dry.sum()), zero)
    print()


def with_weather_forecasts():
    data = read_table(DATA / "runoff-quebec.csv").series
    study = replace(
        FORECAST_KIND.default_study(data, "discharge_m3s", datetime(2015, 1, 1)),
        leads=tuple(QUEBEC_BEFORE),
        models=("auto",),
        site=Basin(86.4, 47.19),
        forecasts=(read_forecasts(DATA / "runoff-quebec-forecasts.csv"),),
    )
    print_header("Quebec, days ahead", "RMSE (m³/s)", "Version 0.2.0", "Ratio", "Covered (%)")
    for result in run_study(data, study).results:
        if result.model == "auto":
            error, before = result.scores(Period.TEST).rmse, QUEBEC_BEFORE[result.lead]
            cells = f"{error:.3f}", f"{before:.2f}", f"{error / before:.3f}"
            print_row(str(result.lead), *cells, f"{held(result).overall:.2f}")


def main():
    warm_up(Progress())
    conceptual(against_peers(json.loads((DATA / "accuracy-tasks.json").read_text())))
    with_weather_forecasts()
    compact_rule_bases()
    online_models_on_held_out_basins()
