"""Ordinary tables as people save them, from the file to the predictions."""

from functools import reduce

import numpy as np
import pandas as pd
import pytest

import hydrofuzzy as hf
from hydrofuzzy.ingest.readers.ordinary_table import read_ordinary_table
from hydrofuzzy.ingest.readers.table import Pasted
from hydrofuzzy.kinds.regression.kind import REGRESSION_KIND
from hydrofuzzy.kinds.regression.notes import IncompleteRows
from hydrofuzzy.kinds.regression.run import problem_of
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.tables import with_rows

X = np.random.default_rng(0).uniform(1, 9, (24, 2)).round(2)
TABLE = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": (2 * X[:, 0] + X[:, 1]).round(2)})


def fitted(data, target="y"):
    return hf.run(data, kind="regression", target=target, models=["linear"])


def lines(table):
    return table.to_csv(index=False, header=False)


@pytest.mark.parametrize(
    ("trained", "new", "factor"),
    [
        ("Area (km²)", "AREA (mi2)", 2.589988110336),
        ("area_km2", "Area [ha]", 0.01),
        ("Slope (%)", "slope (m/m)", 100),
        ("V (m/s)", "V (ft/s)", 0.3048),
        ("d50 (mm)", "d50 (µm)", 0.001),
        ("Depth, m", "depth_ft", 0.3048),
        ("Mean flow (m3/s)", "MEAN FLOW (cfs)", 0.028316846592),
        ("Shear (Pa)", "Shear (kPa)", 1000),
    ],
)
def test_a_new_table_in_other_units_is_converted(trained, new, factor):
    project = fitted(TABLE.rename(columns={"a": trained}))
    applied = project.apply(pd.DataFrame({"B": [3.0], new: [5 / factor]}))
    assert applied.predicted[0] == pytest.approx(13)
    assert "converted" in applied.attrs["summary"]


@pytest.mark.parametrize("new", ["Height (kg)", "Height", "Height (above bed)"])
def test_a_column_whose_unit_cannot_be_converted_is_refused(new):
    project = fitted(TABLE.rename(columns={"a": "Height (ft)"}))
    with pytest.raises(hf.Refusal, match="Height"):
        project.apply(pd.DataFrame({new: [5.0], "b": [3.0]}))


@pytest.mark.parametrize(
    "text",
    [
        lines(TABLE[:9]) + "\n\n" + lines(TABLE[9:]),
        lines(TABLE[:9]) + "a,b,y\n" + lines(TABLE[9:]),
        lines(TABLE) + lines(TABLE.sum().round(2).to_frame().T),
        lines(TABLE) + "\n" + lines(TABLE.agg(["mean", "sum"]).round(2)),
        lines(TABLE) + lines(TABLE.agg(["mean", "std"]).round(1).assign(label=["Mean", "SD"])),
    ],
    ids=["empty lines", "repeated header", "sums", "means and sums", "labels on the right"],
)
def test_rows_that_are_no_cases_are_skipped(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(f"a,b,y\n{text}")
    assert np.array_equal(fitted(path).data, TABLE)


def test_a_row_of_empty_cells_is_not_counted_as_missing(tmp_path):
    text = f"a,b,y\n{lines(TABLE[:9])},,\n1,,2\n{lines(TABLE[9:])}"
    (path := tmp_path / "table.csv").write_text(text)
    data = read_ordinary_table(path).series
    problem, notes = problem_of(data, REGRESSION_KIND.default_study(data, "y"))
    assert notes == [IncompleteRows(1, 25, {"b": 1})]
    assert problem.cases.rows[9] == 11


def test_a_few_cases_may_be_named_like_statistics(tmp_path):
    (path := tmp_path / "new.csv").write_text("a,b,case\n1,2,min\n3,4,mean\n5,6,max\n")
    assert read_ordinary_table(path).series[0].values.tolist() == [1, 3, 5]


def test_the_centre_point_of_an_experiment_is_a_case():
    table = pd.DataFrame({"a": [1, 3] * 4 + [2], "b": [5, 5, 7, 7] * 2 + [6]})
    table["y"] = table.a + table.b
    project = hf.run(table, kind="regression", target="y", models=["linear"], test_percent=0)
    assert len(project.data) == 9


def test_a_second_header_in_another_order_is_refused(tmp_path):
    swapped = TABLE[9:][["b", "a", "y"]].to_csv(index=False)
    (path := tmp_path / "table.csv").write_text(f"a,b,y\n{lines(TABLE[:9])}{swapped}")
    with pytest.raises(hf.Refusal, match="Row 11"):
        fitted(path)


@pytest.mark.parametrize(
    ("heading", "terms"),
    [
        ("Event no.", 3),
        ("USGS site number", 3),
        ("Catchment code", 3),
        ("No. of piers", 4),
        ("Curve number", 4),
    ],
)
def test_identifiers_are_no_default_inputs(heading, terms):
    table = TABLE.assign(**{heading: np.random.default_rng(1).permutation(24) * 3 + 100})
    assert fitted(table).scores.settings[0] == f"{terms} coefficients"


def test_a_named_index_is_no_default_input():
    table = TABLE.set_index(pd.Index(np.random.default_rng(1).permutation(24) * 7, name="tree"))
    assert fitted(table).scores.settings[0] == "3 coefficients"


def test_a_data_frame_whose_headings_are_numbers():
    data = fitted(pd.DataFrame(TABLE.to_numpy()), "2").data
    assert list(data.columns) == ["0", "1", "2"]
    assert np.array_equal(data, TABLE)


def test_a_table_without_dates_is_read(tmp_path):
    (path := tmp_path / "table.csv").write_text(f"Flume runs\na,b,y\nm,s,m\n{lines(TABLE)}")
    table = hf.read(path)
    assert list(table.columns) == ["a (m)", "b (s)", "y (m)"]
    assert np.array_equal(table, TABLE)


def with_added_rows(*texts):
    files = (read_ordinary_table(Pasted(f"table {n}", text)) for n, text in enumerate(texts))
    return reduce(with_rows, files, Project())


def test_added_rows_take_the_names_and_units_of_the_table():
    project = with_added_rows("Area (km²),Depth,y\n1.5,2,3\n", "Y,AREA (ha),depth\n7,250,4\n")
    numbers = {c.name: c.values.tolist() for c in project.series if c.is_numeric}
    assert numbers == {"Area (km²)": [1.5, 2.5], "Depth": [2, 4], "y": [3, 7]}
    assert "“AREA (ha)” was converted" in str(project.sources[1].notes[0])


@pytest.mark.parametrize(
    "added", ["Q,q,h (m)\n1.5,2,3\n", "Q,h (kg)\n1.5,2\n", "Q,h (m)\ncfs,m\n1.5,2\n"]
)
def test_added_rows_that_do_not_match_are_refused(added):
    with pytest.raises(hf.Refusal, match=r"“[Qqh]"):
        with_added_rows("Q,h (m)\n4.5,6\n", added)
