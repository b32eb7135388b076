"""Regression studies with their default settings, through the command line.

python installer/start.py benchmark regression
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ._common import duration, print_header, print_row


def friedman(rows):
    """Synthetic: Friedman's first function of ten inputs, five of them idle, with noise of SD 1.

    It is raised by 5, so that it is positive and every transformation is tried.
    """
    rng = np.random.default_rng(1991)
    x = rng.random((10, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    columns = {f"x{number}": values for number, values in enumerate(x, 1)}
    return pd.DataFrame(columns | {"y": 5 + y + rng.normal(size=rows)}).round(6)


def main():
    print_header("Rows", "Processor time", "Peak memory", "Answer model", "Test RMSE")
    for rows in map(int, sys.argv[1:] or (120, 10_000, 100_000)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            friedman(rows).to_csv(folder / "table.csv", index=False)
            study = folder / "study.toml"
            study.write_text('kind = "regression"\ndata = ["table.csv"]\ntarget = "y"\n')
            command = [
                sys.executable,
                "-m",
                "hydrofuzzy.cli",
                "run",
                study,
                "--out",
                folder / "out",
            ]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("The study failed.")
            scores = pd.read_csv(folder / "out/scores.csv").set_index(["period", "model"]).rmse
        best = scores["validation"].idxmin()
        seconds, memory = usage.ru_utime + usage.ru_stime, f"{usage.ru_maxrss / 1024:.0f} MB"
        print_row(f"{rows:,}", duration(seconds), memory, best, f"{scores['test'][best]:.3f}")
