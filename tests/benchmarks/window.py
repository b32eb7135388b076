"""How long the window pauses while the whole Fraser comparison trains, and how soon Cancel acts.

python installer/start.py benchmark window
"""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from hydrofuzzy.models.registry import warm_up
from hydrofuzzy.progress import Progress
from hydrofuzzy.project.project import Project
from hydrofuzzy.readers.table import read_table
from hydrofuzzy_gui.app import prepare
from hydrofuzzy_gui.panels.page import Step
from hydrofuzzy_gui.window import Window

FRASER = Path(__file__).resolve().parents[3] / "shared" / "data" / "sediment-fraser.csv"


def ticks_until(finished):
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), finished() and loop.quit()))
    timer.start()
    loop.exec()
    return ticks


def main(settings):
    app = QApplication([])
    prepare(app)
    warm_up(Progress())
    window = Window(QSettings(settings, QSettings.Format.IniFormat))
    window.show()
    window.document.open(Project().with_reading(read_table(FRASER)))
    window.go_to(Step.TRAIN)
    window.train.methods["auto"].click()
    window.train.main_button.click()
    ticks = ticks_until(lambda: not window.train.worker.busy)
    longest = max(b - a for a, b in pairwise(ticks))
    print(
        f"Trained in {ticks[-1] - ticks[0]:.1f} s. The longest pause was {1000 * longest:.0f} ms."
    )
    window.train.again_button.click()
    ticks_until(lambda: time.perf_counter() > ticks[-1] + 5)
    start = time.perf_counter()
    window.train.worker.shut_down()
    print(f"The work stopped {1000 * (time.perf_counter() - start):.0f} ms after Cancel.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"{folder}/settings.ini")
