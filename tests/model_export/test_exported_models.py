"""Exported models give the program's predictions in Python, LibreOffice and fuzzylite."""

import io
import re
import zipfile
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import hydrofuzzy as hf
from export_helpers import (
    assert_same,
    exports_of,
    fuzzylite,
    issued,
    recalculated,
    run_python_files,
    seeded_rows,
)
from helpers import FEW_SETTINGS, basin, changed, forecast_study, quick_study, river, scenario
from hydrofuzzy.comparison.post_processing_steps import RecessionGuard, ZeroFlow
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.kinds.oxygen.kind import OXYGEN_KIND
from hydrofuzzy.kinds.regression.predicting import fuzzy_cuts
from hydrofuzzy.model_export.calculation import Calculation
from hydrofuzzy.model_export.fis import fis_caution, fis_file, rule_base
from hydrofuzzy.model_export.python_file import python_file
from hydrofuzzy.model_export.workbook import Layout, workbook, workbook_of_rows
from hydrofuzzy.models.methods.denfis import Denfis
from hydrofuzzy.models.registry import DATA_DRIVEN_METHODS
from hydrofuzzy.models.transformation import Transformation
from hydrofuzzy.study.periods import Period
from hydrofuzzy.study.variants import Variant
from hydrofuzzy.workflows.run import run_study
from hydrofuzzy.workflows.synthetic import synthetic_oxygen

AWKWARD = ['=1+1 "a"', 'b\'s """ \\N [System]', "Durchfluß 流量", "and"]
WORKBOOK_ROWS = 36
"""The first of the seeded rows, which keeps LibreOffice to a few seconds."""
RAW, SQRT, LOG = Transformation.RAW, Transformation.SQRT, Transformation.LOG


@pytest.fixture(scope="module")
def sediment():
    data = river()
    is_dry = data[0].values < np.percentile(data[0].values, 2)
    for name in ("flow_m3s", "load_tday"):
        data = changed(data, name, lambda values, times: np.where(is_dry, 0, values))
    grid = {"epochs": 2, "membership": "triangle"}
    variants = {
        "cubic": Variant("mars", {"degree": 2, "cubic": True}, transformation=LOG),
        "root": Variant("denfis", {"dthr": 0.1}, transformation=SQRT),
        "log": Variant("gsetsk", {"width": 0.25}, transformation=LOG),
        "triangles": Variant("anfis-grid", grid, transformation=RAW),
        "sparse": Variant("anfis-fcm", grid | {"clusters": 3}, transformation=RAW),
    }
    study = quick_study(
        data,
        models=tuple(method.name for method in DATA_DRIVEN_METHODS),
        variants=variants,
        scales=(RAW,),
        scenarios=(scenario("S", flow_m3s=[0, 1], load_tday=[1]),),
    )
    return exports_of(run_study(data, study))


@pytest.fixture(scope="module")
def forecast():
    """A river that runs dry, with Auto, and a scenario that lacks the river's own flow."""
    data = changed(basin(3), "outlet_m3s", lambda values, _: np.maximum(values - 2.5, 0))
    inputs = scenario("S1", outlet_m3s=[0, 1], temp_c=[0]), scenario("S2", upper_m3s=[0, 1])
    study = forecast_study(
        data,
        test_from=datetime(2012, 5, 1),
        leads=(1,),
        scenarios=inputs,
        models=("mars",),
        variants={"ensemble": Variant("auto", scenario="S1")},
        scales=(SQRT,),
    )
    return exports_of(run_study(data, study))


@pytest.fixture(scope="module")
def regression():
    """A signed target, inputs with spreads, and names that would break careless code."""
    rng = np.random.default_rng(0)
    x = rng.uniform([0, -5, 100], [4, 5, 200], (90, 3))
    y = np.sin(x[:, 0]) * 3 - x[:, 1] + x[:, 2] / 50 + rng.normal(0, 0.2, 90)
    table = pd.DataFrame(np.column_stack([x, y]), columns=AWKWARD)
    table[["left", "right", "spread"]] = rng.uniform(0.1, 1, (90, 3))
    project = hf.run(
        table,
        kind="regression",
        target=AWKWARD[-1],
        models=["anfis-fcm", "per-cut", "diamond", "tanaka"],
        settings={"anfis-fcm": FEW_SETTINGS["anfis-fcm"], "per-cut": {"signed": True}},
        spreads={AWKWARD[1]: ["left", "right"], AWKWARD[-1]: ["spread"]},
        alpha_levels=[0, 0.3, 1],
        folds=2,
    )
    return exports_of(project._project.trained_run())


@pytest.fixture(scope="module")
def oxygen():
    data = [s.without(s.times >= np.datetime64("2018-05-01")) for s in synthetic_oxygen(1).series]
    data = [
        s.without(s.times >= np.datetime64("2018-04-20")) if s.unit == "°C" else s for s in data
    ]
    study = OXYGEN_KIND.default_study(data)
    models = ("auto", "per-cut", "diamond", "tanaka")
    study = replace(study, test_from=datetime(2018, 4, 1), leads=(1,), models=models, season=None)
    return exports_of(run_study(data, study))


@pytest.fixture(scope="module")
def cases(sediment, forecast, regression, oxygen):
    """Each exported model, with rows and with what the program itself gives for them."""
    found = []
    for export in (*sediment, *forecast):
        x = seeded_rows(export.model)
        found.append((export, x, issued(export, x)))
    for export in regression:
        x, result = seeded_rows(export.model), export.trained
        spreads = np.zeros((len(x), 3, 2))
        spreads[:, 1] = x[:, 3:] if x.shape[1] > 3 else 0
        cuts = fuzzy_cuts(result, x[:, :3], spreads)
        found.append((export, x, result.estimator.predict(x) if cuts is None else cuts))
    for export in oxygen:
        result = export.trained
        expected = result.predicted if export.model.positions else result.forecast.expected
        found.append((export, export.model.rows.x[::-1], expected[::-1]))
    return found


def imported(model):
    namespace = {}
    exec(python_file(model), namespace)
    return namespace


def named(exports, name):
    return next(export for export in exports if export.trained.method.name == name)


def test_python_files_give_the_predictions_with_only_numpy(cases, tmp_path):
    outputs = run_python_files(tmp_path, [(python_file(e.model), x) for e, x, _ in cases])
    for (export, x, expected), output in zip(cases, outputs, strict=True):
        assert_same(output["values"], expected, 1e-9, export.label)
        kernel = expected if expected.ndim == 1 else expected[:, expected.shape[1] // 2]
        assert_same(output["predicted"], kernel, 1e-9, export.label)
        assert len(x) < 1000 or 10 < export.model.is_outside(x).sum() < 500


def test_recalculated_workbooks_give_the_predictions(cases, tmp_path):
    """The formulas are live, and their references are to the right rows."""
    books = [workbook_of_rows(export.model, x[:WORKBOOK_ROWS]) for export, x, _ in cases]
    first = cases[0][0].model
    incomplete = workbook_of_rows(first, np.array([[np.nan] * 3, [1, np.nan, 1]]))
    *sheets, gaps = recalculated(tmp_path, [*books, incomplete])
    for (export, x, expected), rows in zip(cases, sheets, strict=True):
        first = x.shape[1]
        columns = slice(first + 2, first + 2 + len(export.model.positions))
        found = [row[columns if expected.ndim == 2 else first] for row in rows]
        assert_same(np.array(found), expected[:WORKBOOK_ROWS], 1e-9, export.label)
        outside = export.model.is_outside(x[:WORKBOOK_ROWS])
        assert [row[first + 1] for row in rows] == np.where(outside, "yes", "no").tolist()
    assert [isinstance(row[3], float) for row in gaps] == [False, False]


def test_fis_files_give_the_rule_bases_in_fuzzylite(cases, tmp_path):
    held = []
    for export, x, _ in cases:
        if export.offers()[2].problem:
            continue
        held.append(export.trained.method.name)
        estimator = export.trained.estimator
        x = x[~export.model.is_outside(x), : len(estimator.used)]
        # fuzzylite drops a rule that fires below 1e-6. A common weight leaves the mean as it is.
        text = fis_file(export.model).replace(b" (1) : 1\n", b" (1e200) : 1\n")
        assert_same(fuzzylite(tmp_path, text, x), estimator.model.predict(x), 1e-6, export.label)
    assert held == ["gsetsk", "anfis-fcm", "anfis-sc", "anfis-grid", "triangles", "anfis-fcm"]


@pytest.mark.parametrize("name", ["gsetsk", "anfis-fcm", "anfis-sc", "anfis-grid", "triangles"])
def test_a_fis_file_counts_the_rows_on_which_it_departs(sediment, tmp_path, name):
    export = named(sediment, name)
    rows = export.model.rows
    inside = ~export.model.is_outside(rows.x)
    own = export.trained.estimator.model.predict(rows.x[inside])
    found = fuzzylite(tmp_path, fis_file(export.model), rows.x[inside])
    corrected, changed = (
        np.sum(~(abs(values - own) <= 1e-6 * abs(own)))
        for values in (rows.predicted[inside], found)
    )
    caution = fis_caution(export.model)
    assert f"corrections change {corrected or 'none'} of" in caution
    assert f"its output on {changed:,} of" in caution if changed else "fuzzylite" not in caution
    assert ("(1e200)" in caution) == bool(changed)


def test_files_give_the_test_predictions_from_the_series_alone(sediment, forecast):
    for export in (*sediment, *forecast):
        result, module = export.trained, imported(export.model)
        if result.method.learns_online:
            assert "frozen as it stood at" in " ".join(module["__doc__"].split())
            continue
        times = export.run.target.times
        x = module["input_rows"](times, {s.name: s.values for s in export.run.data})
        test = result.rows(Period.TEST)
        rows = np.searchsorted(times, result.times[test]) - result.lead
        assert_same(module["predict"](x)[rows], result.predicted[test], 1e-9, export.label)


def test_derived_inputs_step_over_gaps_as_the_program_does(forecast):
    export = named(forecast, "ensemble")
    keep = np.random.default_rng(0).random(len(export.run.target.times)) > 0.3
    data = [s.without(~keep) for s in export.run.data]
    samples = export.trained.estimator.samples(replace(export.run.task(export.trained), data=data))
    times = export.run.target.times[keep]
    x = imported(export.model)["input_rows"](
        times, {s.name: s.values[keep] for s in export.run.data}
    )
    columns = [export.trained.estimator.inputs.index(item) for item in export.model.lags.inputs]
    assert len({item.derived for item in export.model.lags.inputs}) == 9
    assert_same(x[np.isfinite(x).all(axis=1)], samples.x[:, columns], 1e-9)


def test_the_latest_flow_is_an_optional_input_where_only_post_processing_needs_it(forecast):
    export = next(e for e in forecast if e.label == "MARS on S2 at lead 1")
    assert all(map(export.trained.pipeline.find, (RecessionGuard, ZeroFlow)))
    module = imported(export.model)
    assert module["INPUTS"] == ["upper_m3s(t)", "upper_m3s(t-1)", "outlet_m3s(t)"]
    own = export.trained.estimator.predict(np.array([[3.0, 3.0]]))[0]
    guarded = export.trained.pipeline.find(RecessionGuard).recession.median * 1e4
    found = module["predict"]([[3, 3, np.nan], [3, 3, 1e4], [np.nan, 3, 1]])
    assert_same(found, np.array([own, guarded, np.nan]), 1e-12)
    with pytest.raises(ValueError, match="Each row needs the inputs"):
        module["predict"]([[3, 3]])


def test_equally_near_rules_are_chosen_as_the_program_chooses(sediment):
    export = named(sediment, "denfis")
    estimator = export.trained.estimator
    rng = np.random.default_rng(0)
    centres = np.unique(rng.integers(0, 11, (1000, 3)) / 10, axis=0)[:400]
    lattice = Denfis(estimator.model.scaler, centres, rng.random((400, 4)), 0.1, 3)
    export = replace(
        export, trained=replace(export.trained, estimator=replace(estimator, model=lattice))
    )
    x = lattice.scaler.low + rng.integers(1, 20, (300, 3)) / 20 * lattice.scaler.span
    assert_same(imported(export.model)["predict"](x), issued(export, x), 1e-9)
    assert 400 < len(Layout(export.model).workings) < 450


def test_the_users_text_stays_text(regression):
    breaking = 'x"""\nraise SystemExit # \\'
    model = named(regression, "anfis-fcm").model
    inputs = [*model.inputs[:2], replace(model.inputs[2], name=breaking, unit="=A1\u2028\x00")]
    model = replace(model, inputs=inputs, title=f"={breaking}", facts={"Project": breaking})
    module = imported(model)
    assert module["INPUTS"] == [*AWKWARD[:2], breaking]
    assert 'Project: x""" raise SystemExit # \\\n' in module["__doc__"]
    with zipfile.ZipFile(io.BytesIO(workbook(model))) as book:
        sheets = "".join(book.read(f"xl/worksheets/sheet{n}.xml").decode() for n in (1, 2, 3))
        assert '=1+1 "a"' in book.read("xl/sharedStrings.xml").decode()
    formulas = "".join(re.findall("<f>(.*?)</f>", sheets))
    assert set(re.findall("[A-Za-z]{4,}", formulas)) == {
        "COUNT",
        "COUNTA",
        "Parameters",
        "SUMPRODUCT",
    }
    text = fis_file(model).decode("ascii")
    names = ["x_and_model", "x_1_1_a", "b_s_N_System", "x_raise_SystemExit", "x_and"]
    assert re.findall("^Name='(.*)'$", text, re.MULTILINE) == names
    assert text.count("[System]") == 1


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("mars", "holds one Takagi–Sugeno rule base"),
        ("denfis", "only its 3 nearest rules"),
        ("log", "fitted on the log scale"),
        ("sparse", "at which no rule fires"),
    ],
)
def test_a_fis_file_refuses_what_it_cannot_hold(sediment, name, reason):
    with pytest.raises(Refusal, match=reason):
        rule_base(named(sediment, name).model)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [("x[0] + ones", "It needs 17,005 columns"), ("SUM(x[0] + ones)", "needs a formula of")],
)
def test_a_workbook_refuses_what_excel_cannot_hold(sediment, formula, reason):
    calculation = Calculation("calculate", "")
    calculation.constant("ones", np.ones(16_000), "")
    calculation.step("first", "x[0] + ones[:1000]", "")
    calculation.step("second", formula, "")
    with pytest.raises(Refusal, match=reason):
        Layout(replace(sediment[0].model, calculation=calculation))


def test_named_columns_are_taken_by_name(sediment):
    model = named(sediment, "mars").model
    module, x = imported(model), model.rows.x[:50]
    frame = pd.DataFrame(x, columns=module["INPUTS"])
    shuffled = frame.iloc[:, ::-1].assign(time="noon")
    for given in (shuffled, shuffled.to_dict("list"), pd.DataFrame(x)):
        assert_same(module["predict"](given), model.rows.predicted[:50], 1e-9)
    assert_same(module["predict"](shuffled.iloc[7]), model.rows.predicted[7:8], 1e-9)
    with pytest.raises(ValueError, match=r"lacks the inputs \['flow_m3s\(t\)'\]"):
        module["predict"](frame.iloc[:, 1:].assign(other=1))


def test_a_post_processing_step_without_formulas_is_refused(sediment, tmp_path):
    class Doubling(ZeroFlow):
        def apply(self, predictions):
            return replace(predictions, values=2 * predictions.values)

    export = named(sediment, "anfis-fcm")
    pipeline = export.trained.pipeline
    pipeline = replace(pipeline, steps=(Doubling(0), *pipeline.steps))
    export = replace(export, trained=replace(export.trained, pipeline=pipeline))
    for suffix in ("py", "xlsx", "fis"):
        with pytest.raises(Refusal, match="a step, Doubling, that cannot be written as formulas"):
            export.write(tmp_path / f"model.{suffix}")
    assert not list(tmp_path.iterdir())
