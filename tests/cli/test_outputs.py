"""No command destroys a file, or leaves an earlier output that could pass for a new one."""

import contextlib
import shutil
from pathlib import Path

import docx
import openpyxl
import pytest

from command_helpers import STUDY, write_small_study
from hydrofuzzy.cli.main import main
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.workflows import run

OUT = Path("out")
RUN = "run study.toml --out out"
APPLY = "apply out/project.hydrofuzzy --out out"
STATIONS = "stations study.toml stations --out out"


@pytest.fixture(scope="module")
def earlier_folder(tmp_path_factory):
    """RUN, APPLY and STATIONS have run here, on synthetic data up to 2010-04-30."""
    folder = tmp_path_factory.mktemp("earlier")
    write_small_study(folder)
    with contextlib.chdir(folder):
        assert [cli(line) for line in (RUN, APPLY, STATIONS)] == [0, 0, 0]
    return folder


@pytest.fixture(autouse=True)
def working_folder(earlier_folder, tmp_path, monkeypatch):
    shutil.copytree(earlier_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def cli(line):
    return main(line.split())


def contents(folder=OUT):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def set_apart():
    [folder] = (OUT / "earlier-results").iterdir()
    return folder


def export(path, month):
    rows = [f"2010-{month:02}-{day:02},{100 + day},{200 + 9 * day}" for day in range(1, 29)]
    Path(path).write_text("\n".join(["date,flow_m3s,load_tday", *rows]))


def test_each_command_runs_again_into_its_own_folder():
    before = contents()
    Path("study.toml").write_text(STUDY.replace("[0]", "[0, 1]"))
    for line in (APPLY, STATIONS, RUN, APPLY, STATIONS, RUN):
        assert cli(line) == 0
    after = contents()
    assert before.keys() == after.keys()
    assert after["scores.csv"] != before["scores.csv"]
    assert not (OUT / "earlier-results").exists()


def test_each_kept_version_has_a_name_of_its_own():
    export("may.csv", 5)
    export("june.csv", 6)
    for data in ("may.csv", "june.csv"):
        assert cli(f"apply out/project.hydrofuzzy {data} --out out --keep") == 0
    assert cli("apply out/project-version-2.hydrofuzzy june.csv --out out --keep") == 0
    assert cli("apply out/project.hydrofuzzy absent.csv --out out") == 1
    ends = {
        path.stem: str(open_project(path).series[0].times[-1])[:10]
        for path in OUT.glob("*-version-*")
    }
    assert ends == {
        "project-version-2": "2010-05-28",
        "project-version-2-2": "2010-06-28",
        "project-version-3": "2010-06-28",
    }


def own_document(path):
    document = docx.Document()
    document.add_paragraph("Our annual report")
    document.save(path)


def edited_workbook(path):
    book = openpyxl.load_workbook(path)
    book.active["A1"] = "Checked"
    book.save(path)


def edited_project(path):
    save_project(open_project(path).with_threshold(7), path)


def annotated(path):
    path.write_bytes(path.read_bytes() + b"\n%%EOF\n")


def own_table(path):
    path.write_text("site,score\nWeir,4\n")


@pytest.mark.parametrize(
    ("line", "name", "change"),
    [
        (RUN, "report.docx", own_document),
        (RUN, "report.xlsx", edited_workbook),
        (RUN, "report.pdf", annotated),
        (RUN, "project.hydrofuzzy", edited_project),
        (RUN, "predictions.csv", own_table),
        (APPLY, "totals-by-month.csv", own_table),
        (STATIONS, "stations.xlsx", edited_workbook),
        (STATIONS, "river.csv.hydrofuzzy", edited_project),
    ],
)
def test_a_file_of_the_users_is_not_replaced(line, name, change, capsys, monkeypatch):
    monkeypatch.setattr(run, "run_study", lambda *_, **__: pytest.fail("It began to train."))
    change(OUT / name)
    before = contents()
    assert cli(line) == 1
    assert name in capsys.readouterr().err
    assert contents() == before


def test_an_output_that_was_edited_is_not_replaced(capsys):
    assert cli(APPLY) == 0
    with (OUT / "forecast.csv").open("a") as file:
        file.write("Checked by the duty officer\n")
    before = contents()
    assert cli(APPLY) == 1
    assert "forecast.csv was changed after HydroFuzzy wrote it" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "apply out/project.hydrofuzzy out/forecast.csv --out out",
        "stations out/river.csv.hydrofuzzy stations --out out",
        "run again.toml --out stations/../out",
    ],
)
def test_an_input_is_not_replaced(line, capsys):
    export(OUT / "forecast.csv", 5)
    study = Path("study.toml").read_text()
    Path("again.toml").write_text(study.replace("stations/river.csv", "out/predictions.csv"))
    before = contents()
    assert cli(line) == 1
    assert "is an input" in capsys.readouterr().err
    assert contents() == before


def test_totals_go_when_the_filling_is_refused(monkeypatch):
    def refuse(*_):
        raise Refusal("Too few samples.")

    before = set(contents())
    monkeypatch.setattr("hydrofuzzy.kinds.sediment.totals.SedimentInputs.of", refuse)
    assert cli(APPLY) == 0
    assert before - set(contents()) == {
        "filled-record.csv",
        "totals-by-month.csv",
        "totals-by-calendar-year.csv",
        "totals-by-water-year.csv",
    }


def test_the_forecast_goes_when_the_next_is_refused():
    Path("today.csv").write_text("Service unavailable")
    assert cli("apply out/project.hydrofuzzy today.csv --out out") == 1
    assert not (OUT / "forecast.csv").exists()
    assert (OUT / "project.hydrofuzzy").exists()


def test_the_project_of_a_station_that_now_fails_goes():
    Path("stations/river.csv").rename("stations/weir.csv")
    Path("stations/river.csv").write_text("Service unavailable")
    assert cli("stations out/project.hydrofuzzy stations --out out") == 0
    assert [path.name for path in OUT.glob("*.csv.hydrofuzzy")] == ["weir.csv.hydrofuzzy"]
    assert (set_apart() / "river.csv.hydrofuzzy").exists()


@pytest.mark.parametrize("study", [STUDY.replace("load_tday", "laod"), STUDY + "modles = []", None])
def test_a_mistake_in_the_study_sets_the_earlier_results_apart_and_says_where(study, capsys):
    before = contents()
    Path("study.toml").unlink()
    if study:
        Path("study.toml").write_text(study)
    assert cli(RUN) == 1
    assert str(set_apart()) in capsys.readouterr().err
    assert {"project.hydrofuzzy", "report.pdf", "scores.csv"} <= contents(set_apart()).keys()
    assert not contents().keys() & contents(set_apart()).keys()
    assert contents() | contents(set_apart()) == before


def test_a_project_finds_its_data_when_the_results_are_beside_it():
    assert cli("run study.toml --out .") == 0
    [source] = open_project(Path("project.hydrofuzzy")).sources
    assert Path(source.path).samefile("stations/river.csv")
