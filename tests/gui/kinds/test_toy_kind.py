"""A whole kind of study in one module: nothing else in the program knows of it."""

from dataclasses import dataclass

import numpy as np
import pytest
from docx import Document

import hydrofuzzy as hf
from helpers import series, write_csv
from hydrofuzzy.core import saved
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.kinds.registry import KINDS
from hydrofuzzy.presentation.blocks import Chapter
from hydrofuzzy.presentation.values import Column, Style, Table
from hydrofuzzy.series.series import find
from hydrofuzzy.study.chapters import Chapters
from hydrofuzzy.study.kind import StudyKind
from hydrofuzzy.study.run import Run, fingerprints_of
from hydrofuzzy.study.study import Study
from hydrofuzzy.study.tabs import Tab, Tabs


@dataclass(frozen=True, eq=False, kw_only=True)
class MedianRun(Run):
    median: float


class MedianTabs(Tabs):
    def summary(self, group):
        return [(f"The median is {self.run.median:g}.", "Half the values are lower.")]

    def table(self):
        return Table("Median", "The median", [Column("Median", Style.AMOUNT)], [[self.run.median]])

    def tabs(self, view):
        return [Tab("median", "Median", lambda: [[self.table()]])]

    def csv_files(self):
        return {"median.csv": lambda: iter([["median"], [self.run.median]])}


class MedianChapters(Chapters):
    def __init__(self, tabs):
        self.tabs = tabs

    def purpose(self):
        return "This study finds the middle value."

    def chapters(self):
        return [Chapter("the_middle_value", "The middle value", lambda: [self.tabs.table()])]


class MedianKind(StudyKind):
    name = "median"
    label = "Median"
    summary = "The middle value"
    study_class = Study

    def suits(self, data):
        return 100

    def default_study(self, data, target=None):
        return Study(kind=self.name, target=target or data[0].name)

    def check(self, data, study):
        if find(data, study.target).count < 3:
            raise Refusal("A median needs three values.")

    def run(self, data, study, progress, threads, earlier=None):
        self.check(data, study)
        target = find(data, study.target)
        return MedianRun(
            study=study,
            data=(target,),
            fingerprints=fingerprints_of(data, [target]),
            median=float(np.nanmedian(target.values)),
        )

    def tabs(self, run):
        return MedianTabs(run)

    def chapters(self, tabs):
        return MedianChapters(tabs)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    """What `@saved` and the registry's one line would do, undone after the test."""
    monkeypatch.setitem(KINDS, MedianKind.name, MedianKind())
    monkeypatch.setitem(saved.CLASS_OF_TAG, "median-run", MedianRun)
    monkeypatch.setitem(saved.TAG_OF_CLASS, MedianRun, "median-run")


@pytest.fixture
def data_file(tmp_path):
    return write_csv(tmp_path / "river.csv", [series("flow_m3s", [5, 1, 9, 7, 30, 2, 8])])


def test_a_new_kind_goes_through_the_window(user, window, data_file, tmp_path):
    window.open_file(data_file)
    user.wait()
    user.press_main(4)
    assert window.page is window.results
    assert "The median is 7." in window.results.summary.text

    user.path = tmp_path / "toy.hydrofuzzy"
    assert window.save()
    window.open_file(user.path)
    user.wait()
    assert window.document.project.current.run.median == 7

    hf.open(user.path).report(tmp_path / "toy.docx")
    paragraphs = [paragraph.text for paragraph in Document(tmp_path / "toy.docx").paragraphs]
    assert any("The median is 7." in text for text in paragraphs)
    assert any("The middle value" in text for text in paragraphs)


def test_a_new_kind_runs_from_its_keys(data_file):
    project = hf.run(data_file, kind="median", target="flow_m3s")
    assert project.table("median")["median"].tolist() == [7]
