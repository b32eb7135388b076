"""python run.py FOLDER PEER: times a peer on the CSV files in FOLDER, in the peer's environment.

It prints the least time, and writes the predictions for `later_x` to predicted.csv.
"""

import sys
import time
from pathlib import Path

import numpy as np


def best_time(work):
    """As for our own methods, but a run of over ten seconds is warm enough to stand alone."""
    times = []
    while (len(times) < 3 or sum(times) < 2) and min(times, default=0) < 10:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_unit_box(fit, x, y, later_x):
    """Both fuzzy peers expect data between 0 and 1."""
    u, later_u = ((each - x.min(axis=0)) / np.ptp(x, axis=0) for each in (x, later_x))
    target = (y - y.min()) / np.ptp(y)
    seconds, model = best_time(lambda: fit(u, target))
    return seconds, y.min() + np.ptp(y) * np.ravel(model.predict(later_u))


def anfis_toolbox(x, y, later_x):
    from anfis_toolbox import ANFISRegressor

    options = {"n_mfs": 2, "mf_type": "bell", "init": "grid", "optimizer": "hybrid", "epochs": 10}
    return in_unit_box(lambda u, target: ANFISRegressor(**options).fit(u, target), x, y, later_x)


def exts(x, y, later_x):
    from evolvingfuzzysystems.eFS import exTS

    def fit(u, target):
        model = exTS()
        model.fit(u, target)
        return model

    return in_unit_box(fit, x, y, later_x)


def lumod(x, y, later_x):
    """`x` is rain, temperature and evaporation, and `y` is flow in mm. `later_x` is the record."""
    import pandas as pd
    from lumod.models import HBV
    from scipy.optimize import differential_evolution

    bounds = {
        "maxbas": (1, 7),
        "tthres": (-2.5, 2.5),
        "dd": (0.5, 10),
        "beta": (1, 6),
        "fc": (50, 700),
        "pwp": (0.3, 1),
        "k0": (0.05, 0.99),
        "k1": (0.01, 0.5),
        "k2": (0.001, 0.2),
        "kp": (0.001, 0.5),
        "lthres": (0, 100),
    }

    def frame(weather):
        days = pd.date_range("1700-01-01", periods=len(weather), unit="s")
        return pd.DataFrame(weather, days, ["prec", "tmean", "pet"])

    # With this area its m³/s are mm a day.
    model, timed, record = HBV(area=86.4), frame(x), frame(later_x)

    def error(values):
        flow = model.run(record, **dict(zip(bounds, values, strict=True)))["qt"].to_numpy()
        # Its soil store can fall below zero, after which it gives no numbers.
        return np.mean((flow[: len(y)] - y)[365:] ** 2) if np.isfinite(flow).all() else 1e9

    # About as many members and generations as our own calibration has.
    search = {"popsize": 9, "maxiter": 80, "tol": 0, "polish": False, "seed": 0}
    error(differential_evolution(error, list(bounds.values()), recombination=0.9, **search).x)
    return best_time(lambda: model.run(timed))[0], model.run(record)["qt"].to_numpy()


if __name__ == "__main__":
    folder, peer = Path(sys.argv[1]), {f.__name__: f for f in (anfis_toolbox, exts, lumod)}
    arrays = (np.loadtxt(folder / f"{n}.csv", delimiter=",") for n in ("x", "y", "later_x"))
    seconds, predicted = peer[sys.argv[2]](*arrays)
    np.savetxt(folder / "predicted.csv", predicted)
    print(seconds)
