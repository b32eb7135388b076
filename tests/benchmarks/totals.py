"""The annual totals of a sediment study, by each model, on records with most loads hidden."""

import sys

import numpy as np
import pandas as pd

import hydrofuzzy as hf

from ._common import DATA, print_header, print_row

RECORDS = ("sediment-fraser", "sediment-missouri", "sediment-elwha", "loads-maumee")
MODELS = ("default", "auto", "denfis", "mars")


def tasks():
    """Yield each record with a design's loads hidden, and the true mass of the years to score."""
    for name in RECORDS:
        table = pd.read_csv(DATA / f"{name}.csv", index_col=0, parse_dates=True)
        flow = table.filter(like="m3s").iloc[:, 0]
        load = 0.0864 * flow * table.ssc_mgl.interpolate()
        rows = np.arange(len(table))
        for design, kept in (("new years", rows < 0.65 * len(rows)), ("monthly", rows % 30 == 13)):
            data = pd.DataFrame({"flow_m3s": flow, "load_tday": load.where(kept)})
            years = load.groupby(load.index.year)
            truth = years.sum()[years.count() >= 365]
            if design == "new years":
                truth = truth[truth.index > load.index[kept][-1].year]
            yield name.partition("-")[2].capitalize(), design, data, truth


def scores(data, truth, model):
    """Return the mean absolute error in percent, and how many years the intervals hold."""
    keys = {} if model == "default" else {"models": [model]}
    scenarios = {"S1": {"flow_m3s": [0]}, "S4": {"flow_m3s": [0, 1, 2, 3]}}
    study = hf.run(data, kind="sediment", target="load_tday", scenarios=scenarios, **keys)
    totals = study.apply(table="totals-by-calendar-year")
    mass, lower, upper = totals.set_index(totals.columns[0]).loc[truth.index].iloc[:, :3].T.values
    held = int(((lower <= truth) & (truth <= upper)).sum())
    return f"{100 * abs(mass / truth - 1).mean():.1f} ({held})"


def main():
    models = sys.argv[1:] or MODELS
    print_header("Record", "Design", "Years", *models)
    for name, design, data, truth in tasks():
        print_row(name, design, len(truth), *(scores(data, truth, model) for model in models))
