"""Projects and an archive that version 0.3.0 saved open whole, and say what they did."""

import gzip
import io
import json
import shutil
import zipfile

import pandas as pd
import pytest

from helpers import ROOT
from hydrofuzzy.project.file import open_project, save_project
from saved_facts import assert_has_keys, network_facts, project_facts

FOLDER = ROOT / "tests" / "fixtures" / "format-2"
SENTENCES = ["note", "fit", "settings"]
"""Columns that may be worded anew."""


def said_then(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def assert_same_files(found, expected):
    """It takes them out of `expected`. Files and columns may have been added since."""
    for name, then in expected.pop("files").items():
        now = found["files"][name]
        assert now["rows"] == then["rows"], name
        old = pd.read_csv(io.StringIO(then["csv"])).drop(columns=SENTENCES, errors="ignore")
        new = pd.read_csv(io.StringIO(now["csv"]))[old.columns]
        pd.testing.assert_frame_equal(new, old, check_dtype=False, rtol=1e-6, obj=name)


@pytest.mark.parametrize("name", ["sediment", "forecast", "loads", "oxygen"])
def test_a_project_keeps_its_data_its_results_and_what_it_predicts(name, tmp_path):
    path = FOLDER / f"{name}.hydrofuzzy"
    again = tmp_path / "again.hydrofuzzy"
    save_project(open_project(path), again)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(again) as new:
        assert set(old.namelist()) <= set(new.namelist())
    found = project_facts(open_project(again), FOLDER / f"{name}-newer.csv", tmp_path)
    expected = said_then(name)
    for now, then in zip(found["studies"], expected["studies"], strict=True):
        assert_same_files(now, then)
    assert_has_keys(found, expected)


def test_an_archive_keeps_its_mornings_and_takes_the_next(tmp_path):
    folder = shutil.copytree(FOLDER / "network", tmp_path / "network")
    found = network_facts(folder, FOLDER / "next-morning")
    expected = said_then("network")
    assert len(expected["boards"]) == 5
    for now, then in zip(found["boards"], expected["boards"], strict=True):
        assert_same_files(now, then)
    assert_same_files(found["next morning"], expected["next morning"])
    assert_same_files(found, expected)
    assert_has_keys(found, expected)
