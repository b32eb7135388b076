"""The scikit-learn estimators beside direct calls of their methods, on the tables of `peers`.

python installer/start.py benchmark estimators

Through an estimator, a ratio of `peers` is multiplied by the share of the speed that is kept. The
benchmark fails if that is under four fifths on the arrays that `peers` uses. Times are of the
processor, on one thread.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hydrofuzzy.core.progress import Progress
from hydrofuzzy.estimators import ANFISRegressor, DENFISRegressor, GSETSKRegressor, MARSRegressor
from hydrofuzzy.models.registry import METHODS

from . import _common as common
from ._common import duration, print_row
from .peers import online_pass

TARGET = 0.8
SECONDS_PER_CASE = 2.0


def least_times(*works):
    """Each work's least CPU time. They take turns, so that a busy machine slows them alike."""
    rounds = []
    while len(rounds) < 5 or np.sum(rounds) < SECONDS_PER_CASE:
        rounds.append([cpu_time(work) for work in works])
    return np.min(rounds, axis=0)


def cpu_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def batch_fit(name, **settings):
    method = METHODS[name]
    return partial(method.fit, settings=method.settings(**settings), progress=Progress())


def estimators_pass(estimator, first, x, y):
    """Start on the first rows, and then forecast each row and learn it, as `online_pass` does."""
    estimator.fit(x[:first], y[:first]).predict_then_fit(x[first:], y[first:])
    return estimator


def cases(fold):
    """The work, its table, the direct call that `peers` times, and the same by an estimator."""
    fraser, juniata = common.fraser(fold), common.juniata(fold)
    for name, table in (("Juniata", juniata), ("Fraser", fraser)):
        for degree in (1, 2):
            fits = batch_fit("mars", degree=degree), MARSRegressor(degree=degree).fit
            yield f"MARS, degree {degree}, {name}", table, *fits
    fits = batch_fit("anfis-grid"), ANFISRegressor(partition="grid").fit
    yield "ANFIS, grid of 2, 10 epochs, Fraser", fraser, *fits
    yield "Offline DENFIS, Juniata", juniata, batch_fit("denfis"), DENFISRegressor().fit
    defaults = METHODS["denfis-online"].settings()
    for method, estimator, first in (
        (METHODS["denfis-online"], DENFISRegressor(dthr=defaults.dthr), defaults.start_up),
        (METHODS["gsetsk"], GSETSKRegressor(), 1),
    ):
        passes = partial(online_pass, method), partial(estimators_pass, estimator, first)
        yield f"{method.label} pass, Juniata", juniata, *passes


def compare(work, table, direct, wrapped):
    """Print one row, and return the share of the speed that is kept on arrays."""
    x, y, later_x, _ = table
    expected = direct(x, y).predict(later_x)
    np.testing.assert_allclose(wrapped(x, y).predict(later_x), expected, rtol=1e-9)
    frame, series = pd.DataFrame(x).add_prefix("x"), pd.Series(y)
    times = least_times(lambda: direct(x, y), lambda: wrapped(x, y), lambda: wrapped(frame, series))
    kept = times[0] / times[1:]
    print_row(work, f"{len(y):,}", *map(duration, times[:2]), *(f"{share:.2f}" for share in kept))
    return kept[0]


def main():
    threadpool_limits(1)
    common.print_header("Work", "Rows", "Direct", "Estimator", "Speed kept", "With a DataFrame")
    kept = [compare(*case) for fold in (1, 10) for case in cases(fold)]
    if min(kept) < TARGET:
        sys.exit(f"An estimator keeps {min(kept):.2f} of the speed, and the target is {TARGET}.")
