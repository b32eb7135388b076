import io
import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from helpers import changed, predictions_csv, report_items, scores_csv, shared, write_csv
from hydrofuzzy.cli.main import main
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.ingest.readers.table import read_table
from hydrofuzzy.kinds.oxygen.assessment.criteria import Criterion, DailyStatistic
from hydrofuzzy.kinds.oxygen.daily_fuzzy_numbers import regression_plan
from hydrofuzzy.kinds.oxygen.fuzzy.numbers import InstrumentError
from hydrofuzzy.kinds.oxygen.fuzzy_views import comparisons
from hydrofuzzy.kinds.oxygen.fuzzy_views.lead_results import LeadResults
from hydrofuzzy.kinds.oxygen.fuzzy_views.summary import summarise_regressions
from hydrofuzzy.kinds.oxygen.fuzzy_views.what_if import WhatIf
from hydrofuzzy.kinds.oxygen.kind import OXYGEN_KIND
from hydrofuzzy.models.fuzzy.regression import KHAN_VALEO
from hydrofuzzy.presentation.writers.export import export_items
from hydrofuzzy.project.file import open_project, save_project
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.series_edits import with_recipe
from hydrofuzzy.project.study_file import read_study_file, write_study_file
from hydrofuzzy.series.preparation import Recipe
from hydrofuzzy.study.periods import Period
from hydrofuzzy.workflows.run import run_study
from hydrofuzzy.workflows.synthetic import synthetic_oxygen

DATA = list(synthetic_oxygen(2).series)
STUDY = OXYGEN_KIND.default_study(DATA, test_from=datetime(2019, 1, 1))


@pytest.fixture(scope="module")
def run():
    return run_study(DATA, STUDY)


def table(content):
    return pd.read_csv(io.BytesIO(content))


def test_thin_and_dry_days_are_left_out_and_counted():
    def thin(values, _):
        values[:24] = values[96:121] = np.nan
        return values

    data = changed(
        changed(DATA, "Temperature", thin),
        "Flow",
        lambda v, _: np.where(np.arange(len(v)) == 50, 0, v),
    )
    plan = regression_plan(data, STUDY)
    assert [str(day)[:10] for day in plan.tables[0].times[:2]] == ["2018-01-01", "2018-01-04"]
    (note,) = plan.notes
    assert (note.incomplete["Temperature"], note.nonpositive) == (1, {"Flow": 1})
    assert "1 day on which “Flow” has no logarithm" in str(note)


def test_a_forecast_uses_the_issue_day_and_logs_flow():
    same_day, tomorrow = regression_plan(DATA, STUDY).tables
    assert tomorrow.times[0] == same_day.times[1]
    assert tomorrow.x[0].tolist() == [*same_day.x[0].tolist(), same_day.y[0].tolist()]
    assert same_day.x[0, 1, 0] == pytest.approx(np.log(0.98 * DATA[2].values[:24].min()))
    assert same_day.observed_minimum[0] == DATA[0].values[:96].min()


def test_units_change_nothing(run):
    imperial = [DATA[0], replace(DATA[1], values=DATA[1].values * 1.8 + 32, unit="°F")]
    imperial.append(replace(DATA[2], values=DATA[2].values / 0.3048**3, unit="ft³/s"))
    for a, b in zip(run.results, run_study(imperial, STUDY).results, strict=True):
        if a.model != "tanaka":
            np.testing.assert_allclose(a.predicted, b.predicted, atol=1e-6)


def test_later_data_changes_no_earlier_prediction_or_probability(run):
    cut = np.datetime64("2019-01-01")
    data = [replace(s, values=np.where(s.times >= cut, s.values / 2, s.values)) for s in DATA]
    first, second = (table(predictions_csv(variant)) for variant in (run, run_study(data, STUDY)))
    issued = pd.to_datetime(first.time) - pd.to_timedelta(first.lead, "D") < cut
    columns = ["predicted", "lower", "upper", "breach_probability"]
    assert first[issued][columns].equals(second[issued][columns])
    assert not first[columns].equals(second[columns])


def test_outputs_agree_with_each_other(run):
    scores, rows = (
        table(scores_csv(run)).set_index(["model", "lead", "period"]),
        table(predictions_csv(run)),
    )
    assert set(rows[rows.lead == 1].model) - set(rows[rows.lead == 0].model) == {
        "auto",
        "persistence",
    }
    assert (
        (rows.lower >= 0) & (rows.lower <= rows.predicted) & (rows.predicted <= rows.upper)
    ).all()
    model_rows = rows.query("model == 'per-cut' and lead == 1 and period == 'test'").dropna(
        subset="observed"
    )
    actual = scores.loc["per-cut", 1, "test"]
    assert actual.brier == pytest.approx(
        ((model_rows.breach_probability - (model_rows.observed_minimum < 5)) ** 2).mean()
    )
    assert actual.brier < 0.75 * actual.brier_climatology
    assert "beats climatology" in summarise_regressions(LeadResults(run, 1))[0]
    tested = rows.query("period == 'test'").dropna(subset="observed_minimum")
    for (model, lead), model_rows in tested.groupby(["model", "lead"]):
        error = np.sqrt(((model_rows.predicted_minimum - model_rows.observed_minimum) ** 2).mean())
        assert scores.minimum_rmse[model, lead, "test"] == pytest.approx(error)
    today = pd.Series(DATA[0].values, DATA[0].times).resample("D").min()
    model_rows = tested.query("model == 'persistence'")
    assert model_rows.predicted_minimum.tolist() == today.shift()[model_rows.time].tolist()


def test_no_skill_is_said_first(run):
    headline, detail = summarise_regressions(
        LeadResults(replace(run, study=replace(STUDY, threshold=0.01)), 0)
    )
    assert "no skill over climatology" in headline
    assert detail.startswith("No fitting or verification day fell below")
    days = np.random.default_rng(0).permutation(730)
    shuffled = run_study(
        changed(DATA, "Oxygen", lambda v, _: v.reshape(730, 96)[days].ravel()), STUDY
    )
    headline, detail = summarise_regressions(LeadResults(shuffled, 0))
    assert headline.startswith("Warning: no model is usable")
    assert "NSE" in detail


def test_what_if(run):
    lead = LeadResults(run, 0)
    cool, warm = (WhatIf(lead, [t, (1, 2)]).oxygen(lead.results[0])[0] for t in ((9, 11), (21, 23)))
    assert (warm < cool).all()
    assert not WhatIf(lead).outside_training()
    days = DATA[1].values[:35_040].reshape(365, 96)
    dawn, hottest = np.sort(days[days.max(axis=1).argmax()])[[0, -1]]
    assert not WhatIf(lead, [(dawn, hottest), (1, 1.2)]).outside_training()
    for warmth in ((dawn, hottest + 0.1), (hottest, hottest), (5, 25)):
        (cause,) = WhatIf(lead, [warmth, (1, 1.2)]).outside_training()
        assert "Temperature" in cause
    with pytest.raises(Refusal, match="“Flow” must start above zero"):
        WhatIf(lead, [(9, 11), (0, 2)]).table()


def test_the_papers_figures_show_the_results(run):
    lead = LeadResults(run, 0)
    per_cut = lead.regressions[0]
    rows = per_cut.scored(Period.TEST)
    oxygen, *others = comparisons.observations(run)
    assert [figure.title for figure in others] == ["Temperature", "Discharge"]
    assert oxygen.layers[0].y[0] == pytest.approx(DATA[0].values[:96].min() * 0.98)
    fitting, verifying = (comparisons.bands_by_method(lead, p) for p in (Period.TRAIN, Period.TEST))
    assert [figure.title for figure in fitting] == ["Khan–Valeo", "Diamond", "Tanaka"]
    assert fitting[0].layers[0].x.max() < verifying[0].layers[0].x.min()
    points = comparisons.scatters(lead, Period.TEST)[0].layers
    assert sum(len(layer.x) for layer in points) == 9 * rows.sum()
    squares = ((per_cut.observed - per_cut.predicted)[rows] ** 2).mean(axis=0)
    nse, rmse, d2 = (
        figure.layers[0].y for figure in comparisons.scores_by_level(lead, Period.TEST)
    )
    assert rmse == pytest.approx(np.sqrt(squares))
    assert nse == pytest.approx(1 - squares / per_cut.observed[rows].var(axis=0))
    assert d2[[0, 4]] == pytest.approx([squares[0] + squares[8], squares[4]])
    low, _ = comparisons.low_days(lead)
    assert low.level == 5
    assert np.nanmin(low.layers[0].y) == per_cut.observed[rows].min()


def test_everything_exports_and_reopens(run, tmp_path):
    items = report_items(run)
    export_items(
        [item for item in items if "lead 1" in item.name], tmp_path / "out", "svg", Progress()
    )
    texts = [path.read_text(encoding="utf-8").lower() for path in (tmp_path / "out").glob("[!.]*")]
    assert len(texts) > 25
    assert not any("confidence" in text for text in texts)
    criteria = (Criterion(4), Criterion(6, DailyStatistic.MONTH_MEAN, ("11-01", "02-28"), 10))
    study = replace(STUDY, criteria=criteria, warm_season=("05-01", "10-31"))
    study = replace(study, median=True, errors={"Flow": InstrumentError(0.01, 5.0, ((3.0, 9.0),))})
    project = Project("", (), tuple(DATA), (NamedStudy("", study, run),))
    save_project(project, tmp_path / "a.hydrofuzzy")
    reopened = open_project(tmp_path / "a.hydrofuzzy").current
    assert (reopened.study, scores_csv(reopened.run)) == (study, scores_csv(run))
    diamond = reopened.run.results[1]
    assert (
        diamond.fitted.predict(diamond.inputs).clip(0).tolist() == run.results[1].predicted.tolist()
    )
    write_study_file(project, tmp_path / "a.toml")
    assert read_study_file(tmp_path / "a.toml").project.current.study == study


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"models": ("mars",)}, "no model “mars” for a study of the kind “oxygen”"),
        ({"errors": {"Flow": InstrumentError()}}, "must be above zero"),
        ({"errors": {"Flow": InstrumentError(1e308)}}, "“Flow” must be 1,000,000 at most"),
        ({"errors": {"Flow": InstrumentError(1, np.nan)}}, "“Flow” must be 1,000,000 at most"),
        ({"threshold": 60}, "at most 20 mg/L"),
        ({"warm_season": ("06-01", "09-31")}, "The warm season has the day “09-31”"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(Refusal, match=cause):
        run_study(DATA, replace(STUDY, **changes))


def test_daily_means_and_saturation_are_not_taken_for_sonde_readings():
    daily = replace(DATA[0], times=DATA[0].times[::96], values=DATA[0].values[::96])
    for oxygen, cause in (
        (daily, "every 6 hours"),
        (replace(daily, times=daily.times[:1], values=daily.values[:1]), "has 1 value"),
        (replace(DATA[0], values=11 * DATA[0].values, unit=""), "saturation"),
    ):
        with pytest.raises(Refusal, match=cause):
            run_study([oxygen, *DATA[1:]], STUDY)


def test_typed_errors_follow_a_conversion():
    study = replace(STUDY, errors={"Temperature": InstrumentError(0.5)})
    project = with_recipe(
        Project("", (), tuple(DATA), (NamedStudy("", study),)), "Temperature", Recipe(unit="°F")
    )
    assert project.current.study.errors["Temperature"].absolute == pytest.approx(0.9)


def command(folder, files, names, keys):
    target, temperature, discharge = names
    (folder / "s.toml").write_text(
        f'kind = "oxygen"\ndata = {json.dumps(list(map(str, files)))}\ntarget = "{target}"\n'
        f'temperature = "{temperature}"\ndischarge = "{discharge}"\n{keys}'
    )
    assert main(["run", str(folder / "s.toml"), "--out", str(folder)]) == 0
    return pd.read_csv(folder / "scores.csv").query("period == 'test'").set_index(["model", "lead"])


def test_files_at_different_steps(tmp_path, run):
    files = write_csv(tmp_path / "sonde.csv", DATA[:2]), write_csv(tmp_path / "gauge.csv", DATA[2:])
    keys = 'test_from = 2019-01-01\n[series.Flow]\nunit = "m3/s"'
    scores = command(tmp_path, files, [s.name for s in DATA], keys)
    expected = table(scores_csv(run)).query("period == 'test' and lead == 0")
    assert scores.xs(0, level="lead").rmse.tolist() == pytest.approx(expected.rmse.tolist())


def test_muddy_fork():
    data = read_table(shared("data/oxygen-muddyfork.csv")).series
    run = run_study(data, replace(OXYGEN_KIND.default_study(data), season=("05-22", "11-22")))
    scores = table(scores_csv(run)).query("period == 'test'").set_index(["model", "lead"])
    hot = WhatIf(LeadResults(run, 0), [(26, 31), (0.05, 0.06)]).table()
    shown = pd.DataFrame(hot.rows, columns=[column.code for column in hot.columns])
    assert set(shown.extrapolated) == {"yes"}
    assert shown.set_index("model").test_rmse[KHAN_VALEO.label] == pytest.approx(
        scores.rmse["per-cut", 0]
    )
    assert scores.rmse["per-cut", 0] <= 0.98
    tomorrow = scores.loc["per-cut", 1]
    assert tomorrow.brier <= 0.75 * min(tomorrow.brier_base_rate, tomorrow.brier_climatology)


def test_a_record_whose_step_changes_keeps_its_days():
    rows = (np.arange(len(DATA[0].times)) % 4 == 0) | (DATA[0].times < np.datetime64("2018-09-01"))
    data = [replace(s, times=s.times[rows], values=s.values[rows]) for s in DATA[:2]]
    days, reference = (
        regression_plan([*variant, DATA[2]], STUDY).tables[0] for variant in (data, DATA[:2])
    )
    assert len(days.times) == len(reference.times) == 730
    assert abs(days.observed.sum() - reference.observed.sum()) <= 1


@pytest.mark.parametrize(
    ("name", "words"),
    [("kansas", "No fitting or verification day"), ("mississippi", "fits poorly")],
)
def test_records_with_little_to_say_say_so(name, words):
    data = read_table(shared(f"data/oxygen-{name}.csv")).series
    run = run_study(data, OXYGEN_KIND.default_study(data, test_from=datetime(2017, 9, 15)))
    headline, detail = summarise_regressions(LeadResults(run, 0))
    assert "no skill over climatology" in headline
    assert words in detail
