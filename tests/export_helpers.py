"""Evaluating exported models with the programs that they are meant for."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from hydrofuzzy.comparison.post_processing_steps import RecessionGuard, ZeroFlow
from hydrofuzzy.model_export.workbook import FIRST_ROW
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.series.lagged_table import Input
from hydrofuzzy.workflows.model_export import ModelExport

_ONLY_NUMPY = """
import importlib, pathlib, sys
import numpy as np
folder = pathlib.Path(sys.argv[2])
sys.path.append(str(folder))
for path in folder.glob("*.py"):
    model, x = importlib.import_module(path.stem), np.load(path.with_suffix(".npy"))
    values = getattr(model, "predict_fuzzy", model.predict)(x)
    np.savez(path.with_suffix(".npz"), predicted=model.predict(x), values=values)
"""


def exports_of(run):
    project = Project("P", (), run.data, (NamedStudy("Study", run.study, run),))
    return [ModelExport(project, trained) for trained in run.trained]


def seeded_rows(model, count=1000):
    """The study's own rows, of which a third are shuffled and a third are pushed outwards."""
    rng = np.random.default_rng(0)
    own = model.rows.x
    x = own[rng.integers(len(own), size=count)]
    x[1::3] = rng.permuted(x[1::3], axis=0)
    x[2::6] *= rng.lognormal(0, 1.2, x[2::6].shape)
    low, high = np.nanmin(own, axis=0), np.nanmax(own, axis=0)
    x[5::6] = low + (high - low) * rng.uniform(-0.3, 2, x[5::6].shape)
    return x


def issued(export, x):
    """What the program issues for rows of a lagged model's exported inputs."""
    result, inputs = export.trained, list(export.model.lags.inputs)
    full = np.zeros((len(x), len(result.estimator.inputs)))
    for column, item in enumerate(result.estimator.inputs):
        if item in inputs:
            full[:, column] = x[:, inputs.index(item)]
    values = result.estimator.predict(full)
    latest = Input(export.run.study.target, result.pipeline.latest_lag)
    if guard := result.pipeline.find(RecessionGuard):
        values = guard.recession.clipped(values, x[:, inputs.index(latest)])
    if dry := result.pipeline.find(ZeroFlow):
        values = np.where((x[:, inputs.index(latest)] == 0) & (values <= dry.limit), 0, values)
    return values


def run_python_files(folder, sources_and_rows):
    """Run each file in a process that can import only NumPy and the standard library."""
    for number, (source, x) in enumerate(sources_and_rows):
        (folder / f"model_{number}.py").write_bytes(source)
        np.save(folder / f"model_{number}.npy", x)
    setup = (
        "import sys; sys.path.append(sys.argv[1]); import numpy, numpy.linalg; sys.path.pop()\n"
        "import warnings; warnings.simplefilter('error')\n"
    )
    packages = Path(np.__file__).parent.parent
    command = [sys.executable, "-I", "-S", "-B", "-c", setup + _ONLY_NUMPY, packages, folder]
    subprocess.run(command, check=True)
    outputs = []
    for number in range(len(sources_and_rows)):
        with np.load(folder / f"model_{number}.npz") as saved:
            outputs.append(dict(saved))
    return outputs


def recalculated(folder, workbooks):
    """The rows of each workbook's first sheet, as one start of LibreOffice calculates them."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice (soffice) is absent")
    paths = [folder / f"book_{number}.xlsx" for number in range(len(workbooks))]
    for path, content in zip(paths, workbooks, strict=True):
        path.write_bytes(content)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "calculated"]
    subprocess.run(["soffice", profile, *options, *paths], check=True, capture_output=True)
    books = (CalamineWorkbook.from_path(folder / "calculated" / path.name) for path in paths)
    return [
        book.get_sheet_by_index(0, load_merged_cells=False).to_python()[FIRST_ROW - 1 :]
        for book in books
    ]


def fuzzylite(folder, text, x):
    if not shutil.which("fuzzylite"):
        pytest.skip("fuzzylite is absent")
    (folder / "model.fis").write_bytes(text)
    np.savetxt(folder / "rows.fld", x, fmt="%.17g")
    files = "-i model.fis -if fis -o out.fld -of fld -d rows.fld"
    options = "-decimals 12 -dheader false -dinputs false"
    subprocess.run(["fuzzylite", *files.split(), *options.split()], cwd=folder, check=True)
    return np.loadtxt(folder / "out.fld")


def assert_same(found, expected, tolerance, label=""):
    """Compare relatively, except for values under a thousandth of the typical size."""
    floor = 1e-3 * tolerance * np.nanmean(abs(expected))
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=floor, err_msg=label)
