"""The import history: withdrawing files, revisions of old values, and corrections by hand."""

import shutil
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

import hydrofuzzy as hf
from helpers import ROOT, basin, forecast_study, series
from hydrofuzzy.cli.main import main
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.joining.history import MAX_PARTS, imports_of
from hydrofuzzy.ingest.joining.plan import Answer, Purpose
from hydrofuzzy.ingest.readers.table import ImportedFile, Source
from hydrofuzzy.project.data_keys import DataKeys
from hydrofuzzy.project.data_reading import read_data
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.importing import plan_import, with_join, with_reading, without_import
from hydrofuzzy.project.key_validation import structure
from hydrofuzzy.project.project import Project
from hydrofuzzy.project.series_edits import with_decisions_undone, with_recipe, with_value_corrected
from hydrofuzzy.project.study_file import read_study_file, write_study_file
from hydrofuzzy.series.flags import Flag, Qualifier, QualityCode
from hydrofuzzy.series.lab_samples import LabSamples
from hydrofuzzy.series.overlay import select_rows
from hydrofuzzy.series.preparation import Recipe
from hydrofuzzy.workflows.apply.applying import apply_project, keep_update
from hydrofuzzy.workflows.history import decision_table, import_table
from hydrofuzzy.workflows.report import Report
from hydrofuzzy.workflows.run import run_study
from saved_facts import facts_of

DATA = basin()
OUTLET = DATA[3]
END = 1500
HOUR = np.timedelta64(1, "h")
CFS = 0.3048**3


def cut(s, start=None, stop=None, factor=1, **changes):
    return replace(s, times=s.times[start:stop], values=s.values[start:stop] * factor, **changes)


def file(*data, name="new.csv"):
    return ImportedFile(Source(name), data)


def holding(*data):
    return with_reading(Project(), file(*data, name="old.csv"))


def planned(project, *data, name="new.csv", **answer):
    answers = {column.name: Answer(**answer) for column in data} if answer else None
    return plan_import(project, [file(*data, name=name)], Purpose.EXTEND, answers)


def extended(project, *data, **options):
    return with_join(project, planned(project, *data, **options))


def flagged(s, code):
    return replace(s, flags=(Flag(Qualifier(code), s.times),))


def changed(s, row, factor=1.4):
    values = s.values.copy()
    values[row] *= factor
    return replace(s, values=values)


def state(project):
    def facts(s):
        replicates = s.replicates and (s.replicates.times.tolist(), s.replicates.values.tolist())
        return facts_of(s) | {"replicates": replicates}

    records = [
        (r.unfinished and facts(r.unfinished), r.coarsening, r.corrections, r.decisions)
        for r in project.all_records
    ]
    history = [[row[0], *row[2:]] for row in import_table(project).rows]
    sources = [source.name for source in project.sources]
    return [facts(s) for s in project.series], records, history, sources, project.clock


def random_export(rng, number, is_hourly):
    """Return a file of flow and concentration in one of many shapes, with its answers."""
    start = int(rng.integers(0, 60))
    step = HOUR if is_hourly else 24 * HOUR
    flow = cut(OUTLET, start, start + int(rng.integers(12, 40)), rng.choice([1, 1.1]), name="flow")
    flow = replace(flow, times=OUTLET.times[0] + (start + np.arange(len(flow.times))) * step)
    ssc = replace(series("ssc_mgl", flow.values * 3), times=flow.times)
    answers = {"flow": Answer("flow", overrule=True), "ssc_mgl": Answer("ssc_mgl", overrule=True)}
    if rng.random() < 0.3:
        ice = Flag(Qualifier(QualityCode.ICE, "Ice", is_missing=True), flow.times[3:4])
        flow = replace(changed(flow, 3, np.nan), flags=(ice,))
        ssc = replace(changed(ssc, 4, np.nan), flags=(Flag.beyond("below", 2, ssc.times[4:5]),))
    if rng.random() < 0.3:
        pair = LabSamples(ssc.times[[5, 5]], ssc.values[5] * np.array([0.5, 1.5]), np.zeros(2, int))
        ssc = replace(ssc, replicates=pair)
    if rng.random() < 0.3:
        flow = cut(flow, factor=1 / CFS, unit="ft³/s")
    if is_hourly:
        offset = int(rng.choice([0, -5, 1])) * 3600
        flow, ssc = (replace(s.shifted(offset), utc_offset=offset) for s in (flow, ssc))
    elif number > 2 and rng.random() < 0.4:
        # Days from 09:00, which only an overlap shows. The last of them is unfinished.
        times = flow.times[0] + np.arange(9, 24 * len(flow.times)) * HOUR
        flow = replace(flow, times=times, values=flow.values.repeat(24)[:-9], flags=())
    if number > 2 and rng.random() < 0.3:
        flow = cut(
            flow, factor=1000 * (CFS if flow.unit == "ft³/s" else 1), unit="", name=f"q{number}"
        )
        answers[flow.name] = replace(answers.pop("flow"), unit="L/s")
    return file(flow, ssc, name=f"{number}.csv"), answers


def with_export(project, export):
    reading, answers = export
    if not project.series:
        return with_reading(project, reading)
    return with_join(project, plan_import(project, [reading], Purpose.EXTEND, answers))


@pytest.mark.parametrize("seed", range(10))
def test_any_imports_and_withdrawals_give_the_record_of_the_remaining_imports(seed, tmp_path):
    rng = np.random.default_rng(seed)
    project, remaining = Project(), {}
    for number in range(10):
        if number < 3 or rng.random() < 0.6:
            remaining[number] = random_export(rng, number, is_hourly=seed % 2)
            project = with_export(project, remaining[number])
            continue
        # One of the first three stays, since only they have the name and the step of the series.
        can_go = [n for n in remaining if n > 2 or sum(other <= 2 for other in remaining) > 1]
        if can_go:
            withdrawn = remaining.pop(rng.choice(can_go))
            save_project(project, tmp_path / "p.hydrofuzzy")
            project = without_import(
                open_project(tmp_path / "p.hydrofuzzy"), withdrawn[0].source.name
            )
            expected = Project()
            for export in remaining.values():
                expected = with_export(expected, export)
            assert state(project) == state(expected)


def test_an_import_among_merged_parts_is_withdrawn_and_files_of_one_name_are_told_apart():
    project = holding(cut(OUTLET, stop=100))
    for row in range(100, 104 + MAX_PARTS):
        project = extended(project, cut(OUTLET, row, row + 1))
    project = without_import(project, "new.csv 3")
    expected = changed(cut(OUTLET, stop=104 + MAX_PARTS), 102, np.nan)
    np.testing.assert_equal(project.series[0].at(expected.times, expected.step), expected.values)
    assert [source.name for source in project.sources][1:4] == ["new.csv", "new.csv 2", "new.csv 4"]
    with pytest.raises(Refusal, match=r"no import “new\.csv 3”"):
        without_import(project, "new.csv 3")


def test_without_its_first_import_a_series_has_the_next_ones_unit_and_keeps_its_corrections():
    project = holding(series("flow_m3s", [1, 2, 3])).with_threshold(2)
    project = extended(project, series("flow (L/s)", [3000, 4000, 5000], "2010-01-03"))
    for day, value in ((1, 1.5), (4, 4.5)):
        project = with_value_corrected(project, "flow_m3s", datetime(2010, 1, day), value, "Gauged")
    project = without_import(project, "old.csv")
    (flow,) = project.series
    assert (flow.name, flow.unit) == ("flow_m3s", "L/s")
    np.testing.assert_allclose(flow.values, [3000, 4500, 5000])
    assert len(project.records[0].decisions) == 1
    assert project.current.study.threshold == pytest.approx(2000)
    assert without_import(project, "new.csv") == Project()


def test_an_import_keeps_the_unit_with_which_it_was_joined():
    project = extended(
        holding(series("flow_m3s", [1, 2, 3])), series("flow_m3s", [4000], "2010-01-04"), unit="L/s"
    )
    assert not without_import(project, "new.csv").records[0].corrections
    project = without_import(extended(project, series("flow_m3s", [5000], "2010-01-05")), "new.csv")
    np.testing.assert_allclose(project.series[0].values, [1, 2, 3, 5])


def test_an_import_that_no_longer_fits_its_series_becomes_a_series_of_its_own():
    project = holding(series("flow_m3s", [1, 2, 3]))
    project = extended(project, series("flow_m3s", [4] * 48, "2010-01-04", HOUR), name="hourly.csv")
    project = extended(project, series("flow_m3s", [6, 7, 8], "2010-01-06"), name="daily.csv")
    counts = {s.name: s.count for s in without_import(project, "old.csv").series}
    assert counts == {"flow_m3s": 48, "daily/flow_m3s": 3}


def test_a_computed_load_follows_the_imports():
    project = holding(series("ssc_mgl", [10, 20, 30]))
    wrong = with_reading(project, file(series("upper_m3s", [5, 6, 7]), name="wrong.csv"))
    assert [s.name for s in without_import(wrong, "wrong.csv").series] == ["ssc_mgl"]
    both = with_reading(wrong, file(series("flow_m3s", [1, 2, 3]), name="right.csv"))
    for name, flow in (("wrong.csv", "flow_m3s"), ("right.csv", "upper_m3s")):
        loads = [s.computed_from for s in without_import(both, name).series if s.computed_from]
        assert loads == [("ssc_mgl", flow)]


@pytest.mark.parametrize(
    "wrong", [changed, lambda s, row: flagged(changed(s, row), QualityCode.REVISED)]
)
def test_the_same_file_again_puts_a_wrong_revision_right(wrong):
    right = cut(OUTLET, stop=END)
    project = extended(holding(right), wrong(cut(OUTLET, 500, 520), 3), overrule=True)
    project = with_reading(project, file(right, name="old.csv"))
    np.testing.assert_equal(project.series[0].values, right.values)
    assert [row[3:6] for row in import_table(project).rows] == [[0, 1, 0], [0, 1, 0], [END, 0, 0]]
    with pytest.raises(Refusal, match="already in this project"):
        with_reading(project, file(right, name="old.csv"))


def test_every_import_of_a_format_2_project_can_be_withdrawn(tmp_path):
    folder = ROOT / "tests" / "fixtures" / "format-2" / "rare"
    withdrawn = 0
    for path in sorted(folder.glob("*.hydrofuzzy")):
        project = replace(open_project(shutil.copy(path, tmp_path / path.name)), studies=())
        listed = {row[0] for row in import_table(project).rows}
        assert listed == {source.name for source in project.sources}
        for record in (record for record in project.all_records if len(record.parts) > 2):
            source = record.parts[1].source
            parts = tuple(part for part in record.parts if part.source != source)
            after = without_import(project, source).record(record.name)
            assert [part.fingerprint for part in after.parts] == [p.fingerprint for p in parts]
            assert len(imports_of(after)) == len(parts)
            withdrawn += 1
    assert withdrawn


def misdated(flow, overlap=0, factor=9):
    """Return the next days of an export, of which the third is a flood dated a month early."""
    export = changed(cut(flow, END - overlap, END + 5), overlap + 2, factor)
    times = export.times.copy()
    times[overlap + 2] -= np.timedelta64(31, "D")
    order = np.argsort(times)
    return replace(export, times=times[order], values=export.values[order])


@pytest.mark.parametrize("overlap", [0, 1, 10])
@pytest.mark.parametrize("code", [None, QualityCode.PROVISIONAL, QualityCode.GOOD])
def test_a_flood_dated_a_month_early_is_a_question_with_two_answers(overlap, code):
    stored, export = cut(OUTLET, stop=END), misdated(OUTLET, overlap)
    if code:
        stored, export = flagged(stored, code), flagged(export, code)
    project = holding(stored)
    (column,) = planned(project, export).unresolved
    assert column.revises_old_values
    assert str(export.times[0].astype("datetime64[D]")) in column.conflict.text
    kept = extended(project, export, keep_old=True).series[0]
    np.testing.assert_equal(kept.values, np.delete(OUTLET.values[: END + 5], END + 2))
    revised = extended(project, export, overrule=True)
    assert revised.series[0].values[END - 29] == export.values[0]
    assert state(without_import(revised, "new.csv")) == state(project)


WHOLE = cut(OUTLET, stop=END + 5)
THREE_FIGURES = replace(WHOLE, values=np.array([float(f"{v:.3g}") for v in WHOLE.values]))


@pytest.mark.parametrize(
    ("stored_code", "export", "asks"),
    [
        (None, WHOLE, False),
        (None, replace(WHOLE, values=WHOLE.values.round(1)), False),
        (None, replace(WHOLE, values=(WHOLE.values / CFS).round(), unit="ft³/s"), False),
        (None, THREE_FIGURES, False),
        (None, changed(WHOLE, END - 10), False),
        (None, changed(WHOLE, slice(END - 120, None), 1.1), False),
        (None, changed(cut(OUTLET, END - 3, END + 90), 1), False),
        (None, changed(WHOLE, END - 40), True),
        (None, cut(OUTLET, 300, 400, 1.1), True),
        (None, cut(WHOLE, factor=1.1), True),
        (None, flagged(changed(WHOLE, 700), QualityCode.REVISED), False),
        (None, flagged(changed(WHOLE, 700), QualityCode.GOOD), False),
        (QualityCode.PROVISIONAL, changed(WHOLE, 700), False),
        (QualityCode.GOOD, flagged(changed(WHOLE, 700), QualityCode.GOOD), True),
    ],
)
def test_only_an_unexplained_revision_of_old_values_is_a_question(stored_code, export, asks):
    stored = cut(OUTLET, stop=END)
    plan = planned(holding(flagged(stored, stored_code) if stored_code else stored), export)
    assert [column.revises_old_values for column in plan.unresolved] == [True] * asks


def test_keeping_old_values_does_not_let_another_river_in():
    plan = planned(holding(cut(OUTLET, stop=END)), cut(WHOLE, 500, factor=4), keep_old=True)
    assert "contradicts" in plan.unresolved[0].conflict.text


@pytest.fixture(scope="module")
def trained():
    project = holding(*(cut(s, stop=END) for s in DATA))
    study = forecast_study(project.series, models=("gsetsk",), leads=(1,))
    return project.with_study(study).with_run(
        project.current.name, run_study(project.series, study)
    )


def test_a_version_that_learnt_withdrawn_values_is_out_of_date_even_if_they_were_replaced(trained):
    project = trained
    for name, factor, stop in (("wrong.csv", 1.1, END + 5), ("right.csv", 1, END + 8)):
        export = file(*(cut(s, END, stop, factor) for s in DATA), name=name)
        project = keep_update(project, apply_project(project, [export], Progress()))
    assert project.current.is_trained_on(project.series)
    assert project.sources[-1].imported_at is not None
    after = without_import(project, "wrong.csv")
    assert [s.fingerprint for s in after.series] == [s.fingerprint for s in project.series]
    assert not after.current.is_trained_on(after.series)
    assert "withdrawn" in apply_project(after, [], Progress()).notes[-1]
    # Models that never saw an import are current again without it.
    added = extended(trained, cut(OUTLET, END, END + 5))
    assert not added.current.is_trained_on(added.series)
    restored = without_import(added, "new.csv")
    assert restored.current.is_trained_on(restored.series)


def write_csv(path, *data):
    rows = zip(data[0].times.astype("datetime64[D]"), *(s.values for s in data), strict=True)
    lines = [["date", *(s.name for s in data)], *rows]
    path.write_text("\n".join(",".join(map(str, line)) for line in lines))
    return path


def test_the_command_line_and_python_answer_the_question_and_withdraw(trained, tmp_path, capsys):
    save_project(trained, tmp_path / "p.hydrofuzzy")
    write_csv(tmp_path / "typo.csv", misdated(OUTLET))
    write_csv(tmp_path / "rest.csv", *(cut(s, END, END + 5) for s in DATA[:3]))
    paths = [str(tmp_path / name) for name in ("p.hydrofuzzy", "rest.csv", "typo.csv")]
    command = ["apply", *paths, "--out", str(tmp_path / "out"), "--keep"]
    assert main(command) == 1
    assert '--keep-old "outlet_m3s" or --overrule "outlet_m3s"' in capsys.readouterr().err
    assert main([*command, "--keep-old", "outlet_m3s"]) == 0
    kept = hf.open(tmp_path / "out" / "p-version-2.hydrofuzzy")
    assert kept.imports.loc[0, ["file", "added", "revised"]].tolist() == ["typo.csv", 4, 0]
    assert kept.withdraw("typo.csv").data["outlet_m3s"].count() == END
    version, back = str(tmp_path / "out" / "p-version-2.hydrofuzzy"), tmp_path / "back.hydrofuzzy"
    assert main(["withdraw", version, "typo.csv", "--out", version]) == 1
    assert main(["withdraw", version, "typo.csv", "--out", str(back)]) == 0
    assert "must be trained again" in capsys.readouterr().out
    assert main(["imports", str(back)]) == 0
    files = {line.split(",")[0] for line in capsys.readouterr().out.splitlines()}
    assert files == {"file", "rest.csv", "old.csv"}


def test_a_correction_survives_saving_and_a_repeat_and_is_undone_without_a_trace(tmp_path):
    flow = series("flow (L/s)", [1000, 9000, 3000, -5, 5000]).shifted(9 * 3600)
    start = with_recipe(
        holding(select_rows(flow, np.arange(5) != 2)), flow.name, Recipe(unit="m³/s")
    )
    project = start
    for day, value in ((1, None), (2, 2.0), (3, 3.5), (4, 4.0)):
        project = with_value_corrected(project, flow.name, datetime(2010, 1, day), value, "Book")
    save_project(project, tmp_path / "p.hydrofuzzy")
    project = extended(open_project(tmp_path / "p.hydrofuzzy"), cut(flow, stop=2))
    np.testing.assert_allclose(project.series[0].values, [np.nan, 2, 3.5, 4, 5])
    assert decision_table(project, [flow.name]).rows[1][2:] == [9, 2, "Corrected by hand", "Book"]
    undone = with_decisions_undone(project, flow.name, project.decisions(flow.name))
    assert undone.series[0].fingerprint == start.series[0].fingerprint
    assert not undone.records[0].decisions


@pytest.mark.parametrize(
    ("day", "value", "reason", "cause"),
    [
        (1, 2.0, " ", "Give a reason"),
        (1, -2.0, "Book", "not a possible value"),
        (2, None, "Book", "no value to exclude"),
        (9, 2.0, "Book", "no row on 2010-01-09"),
    ],
)
def test_a_correction_that_cannot_be_made_names_the_cause(day, value, reason, cause):
    project = holding(series("flow_m3s", [10, np.nan, 30]))
    with pytest.raises(Refusal, match=cause):
        with_value_corrected(project, "flow_m3s", datetime(2010, 1, day), value, reason)


def test_a_study_file_corrects_values_in_the_unit_of_its_file(tmp_path):
    write_csv(tmp_path / "a.csv", series("flow_m3s", [1, 20, 3]))
    corrections = [
        {"time": datetime(2010, 1, 2), "value": 2.0, "reason": "Decimal point"},
        {"time": datetime(2010, 1, 3), "reason": "Debris"},
    ]
    keys = {
        "data": ["a.csv"],
        "series": {"flow_m3s": {"convert_to": "L/s", "corrections": corrections}},
    }
    project = read_data(structure(keys, DataKeys), tmp_path)
    np.testing.assert_allclose(project.series[0].values, [1000, 2000, np.nan])


def test_the_report_and_an_exported_study_keep_a_correction_and_its_reason(trained, tmp_path):
    project = with_value_corrected(trained, OUTLET.name, datetime(2011, 1, 2), 7.5, "Gauged")
    run = run_study(project.series, project.current.study)
    report = Report(project.with_run(project.current.name, run))
    tables = {item.name: item for item in report.chapters[-1].items()}
    assert tables["Decisions"].rows[0][3:] == [7.5, "Corrected by hand", "Gauged"]
    assert {row[0] for row in tables["Imports"].rows} == {"old.csv"}
    write_study_file(project, tmp_path / "study.toml")
    again = read_study_file(tmp_path / "study.toml").project
    (row,) = decision_table(again, [OUTLET.name]).rows
    assert (row[3], row[5]) == (7.5, "Gauged")


def test_a_correction_of_a_non_detect_holds_under_another_rule_for_non_detects():
    ssc = series("ssc_mgl", [5, np.nan, np.nan, np.nan])
    project = holding(replace(ssc, flags=(Flag.beyond("below", 2, ssc.times[1:]),)))
    for day, value in ((2, None), (3, 7.0)):
        project = with_value_corrected(project, "ssc_mgl", datetime(2010, 1, day), value, "Rerun")
    halved = with_recipe(project, "ssc_mgl", Recipe(censored="half-limit"))
    np.testing.assert_equal(halved.series[0].values, [5, np.nan, 7, 1])
    assert with_recipe(halved, "ssc_mgl", Recipe()).series[0].lab_samples().values.tolist() == [
        5,
        7,
        2,
    ]
