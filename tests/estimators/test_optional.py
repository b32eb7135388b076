"""scikit-learn is optional, and the installers leave it out."""

import importlib
import runpy
import sys

import pytest

from helpers import ROOT


def test_a_missing_scikit_learn_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "hydrofuzzy.estimators", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"needs scikit-learn.*pip install"):
        importlib.import_module("hydrofuzzy.estimators")


def test_the_installers_check_finds_what_must_be_left_out(tmp_path):
    unwanted = runpy.run_path(str(ROOT / "installer" / "check_contents.py"))["unwanted"]
    notices = runpy.run_path(str(ROOT / "installer" / "notices.py"))["notices"]
    notices.__globals__["_parts"] = lambda names: ((f"{name} 1.0", "Not joblib.") for name in names)
    (tmp_path / "_internal" / "numpy").mkdir(parents=True)
    listing = tmp_path / "THIRD-PARTY.txt"
    listing.write_text(notices(["numba", "numpy"]), encoding="utf-8")
    assert unwanted(tmp_path) == []
    (tmp_path / "_internal" / "sklearn").mkdir()
    listing.write_text(notices(["joblib", "numpy"]), encoding="utf-8")
    assert unwanted(tmp_path) == ["scikit-learn", "joblib"]
    listing.write_text("", encoding="utf-8")
    with pytest.raises(SystemExit, match="does not list"):
        unwanted(tmp_path)
