"""How fast the views of a model answer a drag, a new surface and a move of the slider.

python installer/start.py benchmark model_views
"""

import os
import statistics
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hydrofuzzy.comparison.explain.model_tabs import explanation_tabs
from hydrofuzzy.comparison.inspection import explained_model
from hydrofuzzy.kinds.registry import KINDS
from hydrofuzzy.models.transformation import Transformation
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.study.study import Scenario
from hydrofuzzy.workflows.run import run_study
from hydrofuzzy_gui.app import prepare
from hydrofuzzy_gui.pages.tab_view import TabView

from . import _common as common
from ._common import duration, print_header, print_row

PAGE = 1190, 620
MODELS = (
    ("anfis-fcm", {"clusters": 50, "epochs": 1}),
    ("denfis", {"dthr": 0.07}),
    ("denfis", {"dthr": 0.021}),
    ("gsetsk", {"width": 0.05, "decay": 1}),
    ("mars", {"degree": 2}),
    ("auto", {}),
)


def fraser_model(data, name, settings):
    """Load from flow at lags 0–2 and load at lags 1–3, on the square-root scale."""
    flows = [Input("discharge_m3s", lag) for lag in (0, 1, 2)]
    loads = [Input("load_tday", lag) for lag in (1, 2, 3)]
    study = replace(
        KINDS["sediment"].default_study(data, "load_tday"),
        models=(name,),
        settings={name: settings},
        scales=(Transformation.SQRT,),
        scenarios=(Scenario("S", (*flows, *loads)),),
    )
    run = run_study(data, study)
    return explained_model(run, next(result for result in run.results if result.model == name))


def timed(moves):
    """The median and the longest time from a move to its repainted view, and the median CPU."""
    elapsed, processor = [], []
    for move in moves:
        start, cpu = time.perf_counter(), time.process_time()
        move()
        # The second pass paints what a timer of the first has drawn.
        QApplication.processEvents()
        QApplication.processEvents()
        elapsed.append(time.perf_counter() - start)
        processor.append(time.process_time() - cpu)
    return map(duration, (statistics.median(elapsed), max(elapsed), statistics.median(processor)))


def drags(widget):
    area, viewport = widget.grid.plot_area(0), widget.grid.viewport()
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=area.center().toPoint())
    for x in np.linspace(area.left(), area.right(), 60):
        yield lambda x=x: QTest.mouseMove(viewport, QPoint(int(x), 20))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton)


def surfaces(widget):
    for position in range(6):
        yield lambda position=position: widget.axes.across.activated.emit(position)


def slides(widget):
    for step in np.linspace(0, widget.slider.maximum(), 30):
        yield lambda step=step: widget.slider.setValue(int(step))


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    prepare(app)
    view = TabView()
    view.setFixedSize(*PAGE)
    view.show()
    data = common.record("sediment-fraser")
    actions = {
        "rules": ("Drag an input", drags),
        "surface": ("New surface", surfaces),
        "evolution": ("Move the slider", slides),
    }
    print_header("Model", "Rules", "Action", "Median", "Longest", "Processor time")
    for name, settings in MODELS:
        explained = fraser_model(data, name, settings)
        for tab in explanation_tabs(explained):
            if tab.code in actions:
                view.show_rows(tab.build())
                app.processEvents()
                widget = next(w for w in view.interactive.values() if w.isVisible())
                action, moves = actions[tab.code]
                rules = explained.model.rule_count or ""
                print_row(explained.method.label, rules, action, *timed(moves(widget)))
