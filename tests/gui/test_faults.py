import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QSettings

from helpers import river, write_csv
from hydrofuzzy.project.file import open_project
from hydrofuzzy.project.project import Project
from hydrofuzzy_gui import app
from hydrofuzzy_gui.dialogs import Button
from hydrofuzzy_gui.window import Window

CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from hydrofuzzy_gui.app import prepare
from hydrofuzzy_gui.window import Window
prepare(app := QApplication([]))
window = Window(QSettings(sys.argv[1], QSettings.Format.IniFormat))
window.autosave.timer.setInterval(0)
window.open_file(Path(sys.argv[2]))
watch = QTimer(interval=20)
watch.timeout.connect(lambda: window.autosave.path.exists() and os._exit(9))
watch.start()
app.exec()
"""


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "river.csv", river(1))


@pytest.fixture
def other(window, tmp_path):
    other = Window(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
    yield other
    other.document.open(Project())
    other.close()


def test_the_start_after_a_crash_offers_the_work(window, user, data, tmp_path):
    command = [sys.executable, "-c", CRASH, tmp_path / "settings.ini", data]
    assert subprocess.call(command, timeout=200) == 9
    window.offer_recovery()
    assert not window.document.project.series
    user.answer = Button.Open
    window.offer_recovery()
    assert [len(series.values) for series in window.document.project.series] == [365] * 3
    assert window.document.unsaved
    window.offer_recovery()
    assert len(user.questions) == 2


def test_a_copy_is_kept_only_while_there_is_unsaved_work(
    window, other, user, data, qtbot, tmp_path
):
    copy = window.autosave.path
    window.autosave.timer.setInterval(0)
    window.open_file(data)
    qtbot.waitUntil(copy.exists, timeout=60_000)
    assert other.autosave.abandoned() == []
    shutil.copy(copy, copy.with_stem("left"))
    user.answer = Button.Discard
    other.offer_recovery()
    window.document.save(tmp_path / "saved.hydrofuzzy")
    qtbot.waitUntil(lambda: not copy.exists(), timeout=60_000)
    window.document.edit(window.document.project.with_threshold(3))
    qtbot.waitUntil(copy.exists, timeout=60_000)
    window.close()
    assert not list(copy.parent.glob("*.hydrofuzzy"))


def test_two_windows_do_not_overwrite_each_other(window, other, user, data, tmp_path):
    path, user.path = tmp_path / "both.hydrofuzzy", tmp_path / "mine.hydrofuzzy"
    window.open_file(data)
    user.wait()
    window.document.save(path)
    other.open_project(path)
    for each, threshold in ((other, 1.0), (window, 22.25)):
        each.document.edit(each.document.project.with_threshold(threshold))
    assert other.save()
    assert not window.save()
    assert "has changed both.hydrofuzzy" in user.questions[0]
    user.answer = Button.Save
    assert window.save()
    assert [open_project(p).current.study.threshold for p in (path, user.path)] == [1.0, 22.25]


def test_an_unexpected_error_is_shown_and_logged(window, user, data, caplog):
    window.open_file(data)
    user.wait()
    error = ZeroDivisionError("by nothing")
    app._report(type(error), error, None)
    assert "Your project is still open" in user.questions[0]
    assert "ZeroDivisionError: by nothing" in caplog.text
    assert len(window.document.project.series) == 3
