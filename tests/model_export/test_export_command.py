"""The command `export` and its Python counterpart: choosing a model, refusals and files."""

import runpy
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import hydrofuzzy as hf
from export_helpers import assert_same, exports_of
from helpers import basin, forecast_study, result
from hydrofuzzy.cli.main import main
from hydrofuzzy.comparison.ranking import rankings_by_lead
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.models.hbv_predictor import HbvPredictor
from hydrofuzzy.models.methods.auto import Ensemble, Member
from hydrofuzzy.project.file import save_project
from hydrofuzzy.project.project import NamedStudy
from hydrofuzzy.workflows.model_export import ModelExport
from hydrofuzzy.workflows.run import run_study


@pytest.fixture(scope="module")
def saved(sediment_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "river.hydrofuzzy"
    save_project(exports_of(sediment_run)[0].project, path)
    return path


def export(project, out, *options):
    return main(["export", str(project), "--out", str(out), *options])


def test_the_file_predicts_the_exported_rows(saved, sediment_run, tmp_path, capsys):
    for name in ("model.py", "rows.csv", "model.xlsx", "model.py"):
        assert export(saved, tmp_path / name, "--model", "MARS") == 0
    best = next(e for e in rankings_by_lead(sediment_run)[0].entries if e.result.model == "mars")
    assert f"Saved MARS on {best.result.scenario}, for load_tday(t)" in capsys.readouterr().out
    module = runpy.run_path(tmp_path / "model.py")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert_same(module["predict"](rows[module["INPUTS"]]), rows.predicted, 1e-9)
    assert_same(rows.predicted[-100:], best.result.predicted[-100:], 1e-12)
    book = CalamineWorkbook.from_path(tmp_path / "model.xlsx")
    *inputs, shown = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[-1][
        : len(module["INPUTS"]) + 1
    ]
    assert_same(module["predict"](inputs), np.array([shown]), 1e-9)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.m", ["--model", "mars"], "are .py, .xlsx, .fis and .csv. a.m has none"),
        ("a.py", ["--model", "narx"], "no trained model “narx”. It has “"),
        ("a.py", ["--model", "mars", "--scenario", "S9"], "It has “S1”, “S2” and “S5”."),
        ("a.py", ["--model", "mars", "--lead", "2"], "has no lead 2. It has 0."),
        ("a.py", ["--model", "mars", "--study", "Other"], "There is no study “Other”."),
        ("a.py", ["--model", "mars", "--target", "flow"], "has no target “flow”."),
        ("a.fis", ["--model", "denfis"], "A Python file (.py) holds this model exactly."),
    ],
)
def test_refusals_name_what_would_work(saved, tmp_path, capsys, name, options, message):
    assert export(saved, tmp_path / name, *options) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_file_of_the_users_is_replaced_only_on_request(saved, tmp_path):
    path = tmp_path / "model.py"
    path.write_text("# mine")
    with pytest.raises(Refusal, match="would be replaced"):
        hf.open(saved).export(path, "linear")
    assert path.read_text() == "# mine"
    (tmp_path / "folder.py").mkdir()
    with pytest.raises(Refusal, match="is a folder"):
        hf.open(saved).export(tmp_path / "folder.py", "linear", overwrite=True)
    hf.open(saved).export(path, "linear", scenario="S2", overwrite=True)
    assert runpy.run_path(path)["INPUTS"] == ["flow_m3s(t)", "flow_m3s(t-1)"]


def test_one_of_several_targets_must_be_named(sediment_run, tmp_path):
    project = exports_of(sediment_run)[0].project
    other = NamedStudy("Study", replace(sediment_run.study, target="ssc_mgl"))
    opened = hf.OpenProject(replace(project, studies=(other, *project.studies)))
    with pytest.raises(Refusal, match="Name one of “ssc_mgl” and “load_tday”"):
        opened.export(tmp_path / "a.py", "mars")
    opened.export(tmp_path / "a.py", "mars", target="load_tday")
    assert runpy.run_path(tmp_path / "a.py")["TARGET"] == "load_tday(t)"


def test_an_out_of_date_model_says_so(sediment_run, tmp_path):
    project = exports_of(sediment_run)[0].project
    edited = project.with_study(replace(sediment_run.study, test_from=datetime(2012, 6, 1)))
    with pytest.warns(UserWarning, match="This is the earlier model"):
        hf.OpenProject(edited).export(tmp_path / "a.py", "mars")
    assert "have changed since" in runpy.run_path(tmp_path / "a.py")["__doc__"]


def test_models_with_stores_are_refused_with_the_best_that_has_none(tmp_path):
    data = basin()
    run = run_study(data, forecast_study(data, models=("hbv", "stepwise"), leads=(3, 1)))
    opened = hf.OpenProject(exports_of(run)[0].project)
    with pytest.raises(Refusal, match=r"whole record.*On S1, the best .*“(stepwise|linear)”"):
        opened.export(tmp_path / "a.xlsx", "hbv")
    opened.export(tmp_path / "a.py", "stepwise")
    assert runpy.run_path(tmp_path / "a.py")["TARGET"] == "outlet_m3s(t+1)"

    line = result(run, "linear", "S1", 1)
    predictor = HbvPredictor(result(run, "hbv", "S1", 1).estimator, ("rain_mm",))
    hybrid = replace(line.estimator, inputs=(*line.estimator.inputs[:-1], *predictor.inputs))
    auto = replace(line, estimator=Ensemble((Member("linear", hybrid, 1, 1),), 1, predictor))
    (offer, *_) = replace(exports_of(run)[0], trained=auto).offers()
    assert "HBV's forecast is an input of 1 of its 1 members" in offer.problem


def test_an_export_names_its_site_and_says_what_it_wrote(sediment_run, tmp_path):
    project = exports_of(sediment_run)[0].project
    name = '=Rivière "A" $5'
    project = project.with_site(replace(project.site_of("load_tday"), name=name))
    export = ModelExport.named(project, "mars")
    export.write(tmp_path / "a.py")
    assert f"Site: {name}\n" in runpy.run_path(tmp_path / "a.py")["__doc__"]
    assert export.done(tmp_path / "a.csv").startswith("Saved the rows of inputs of MARS")
    statistics = hf.OpenProject(project).tables["Data statistics"]
    assert statistics.caption == f"Data statistics at {name}"
    assert statistics.to_frame()["Series"][0] == "Discharge (m³/s)"
