from dataclasses import replace

import numpy as np
import pytest

from helpers import (
    FROZEN,
    predictions_csv,
    quick_study,
    river,
    scores_csv,
    series,
)
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.ingest.joining.plan import Purpose
from hydrofuzzy.ingest.joining.planning import execute_plan, plan_join
from hydrofuzzy.ingest.readers.table import ImportedFile, Source
from hydrofuzzy.ingest.records import named_by_file
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import with_reading
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.series_edits import with_description, without_series
from hydrofuzzy.series.lagged_table import build_lagged_table
from hydrofuzzy.series.units import Quantity
from hydrofuzzy.study.periods import Period
from hydrofuzzy.workflows.run import run_study

DATA = river()


def reading(name, *data):
    return ImportedFile(Source(name), tuple(replace(s, source=name) for s in data))


def assert_models_predict_what_was_saved(run):
    for result in run.results:
        estimator, test = result.estimator, result.rows(Period.TEST)
        rows = build_lagged_table(
            run.data, estimator.inputs, run.study.target, result.lead, run.periods.step
        )
        np.testing.assert_allclose(
            estimator.predict(rows.x)[test], result.predicted[test], rtol=1e-9, atol=1e-9
        )


@pytest.fixture(scope="module")
def trained():
    study = quick_study(DATA, models=FROZEN, threshold=5e4)
    return Project("River", (), tuple(DATA), (NamedStudy("Study", study, run_study(DATA, study)),))


@pytest.fixture
def saved(trained, tmp_path):
    save_project(trained, tmp_path / "river.hydrofuzzy")
    return tmp_path / "river.hydrofuzzy"


def test_a_project_reopens_with_its_results_and_predicts_without_refitting(trained, saved):
    opened = open_project(saved)
    assert opened.current.study == trained.current.study
    assert opened.current.is_trained_on(opened.series)
    for table in (scores_csv, predictions_csv):
        assert table(opened.current.run) == table(trained.current.run)
    assert_models_predict_what_was_saved(opened.current.run)


def test_results_go_out_of_date_only_with_what_they_depend_on(trained):
    def current(project):
        return project.current.is_trained_on(project.series)

    assert current(without_series(trained.with_threshold(7), "ssc_mgl"))
    assert not current(trained.with_study(replace(trained.current.study, models=("mars",))))
    assert not current(with_description(trained, "flow_m3s", Quantity.DISCHARGE, "cfs"))


def test_a_second_file_completes_a_sediment_study_and_its_load_follows_the_units():
    project = with_reading(Project(), reading("flow.csv", DATA[0]))
    assert project.current.study.kind == "forecast"
    project = with_reading(project, reading("samples.csv", DATA[1]))
    assert (project.current.study.kind, project.current.study.target) == ("sediment", "Load")
    in_feet = with_description(project, "flow_m3s", Quantity.DISCHARGE, "cfs")
    np.testing.assert_allclose(in_feet.series[2].values, DATA[2].values * 0.3048**3)
    with pytest.raises(Refusal, match="already in this project"):
        with_reading(project, reading("samples.csv", DATA[1]))


def test_colliding_names_take_their_files_stem():
    files = [
        reading("up.csv", series("q", [1]), series("p", [1])),
        reading("down.csv", series("q", [2])),
    ]
    assert [
        s.name for s in named_by_file(execute_plan(plan_join([], files, Purpose.STUDY_FILE), []))
    ] == ["up/q", "p", "down/q"]
    assert with_reading(with_reading(Project(), files[0]), files[1]).series[-1].name == "down/q"
