"""An exported study gives the command line the numbers that the window had."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import predictions_csv, quick_study, river, scenario, series
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.models.conceptual import Basin
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.project.series_edits import with_recipe
from hydrofuzzy.project.study_file import read_study_file, write_study_file
from hydrofuzzy.series.derived import Derived
from hydrofuzzy.series.flags import Flag, Qualifier, QualityCode
from hydrofuzzy.series.lagged_table import SEASON, Input
from hydrofuzzy.series.preparation import Exclusion, Recipe
from hydrofuzzy.series.site import Rating
from hydrofuzzy.study.periods import default_test_start
from hydrofuzzy.study.scenario_keys import read_scenario
from hydrofuzzy.study.study import Scenario
from hydrofuzzy.workflows.run import run_study

FLOW, _, LOAD = river(1)
STAGE = series("stage_m", FLOW.values / 100)
FROM_FLOW = scenario("S", flow_m3s=[0])


def project_of(data, inputs=FROM_FLOW, **changes):
    start = default_test_start(data[0].times)
    study = quick_study(data, scenarios=(inputs,), models=("mars",), test_from=start, **changes)
    return Project("", (), tuple(data), (NamedStudy("", study),))


def flagged_and_censored():
    flags = (
        Flag(Qualifier(QualityCode.ESTIMATED), LOAD.times[:50]),
        Flag.beyond("below", 2.0, LOAD.times[60:70]),
    )
    recipe = Recipe("half-limit", (Exclusion("", "estimated"),), "kg/s")
    return with_recipe(project_of([FLOW, replace(LOAD, flags=flags)]), LOAD.name, recipe)


def inputs_out_of_order():
    rise = Input(FLOW.name, 0, Derived.RISE)
    inputs = Input(FLOW.name, 1), SEASON[1], Input(LOAD.name, 1), rise, Input(FLOW.name, 0)
    return project_of([FLOW, LOAD], Scenario("S", inputs))


def samples_left_unmatched():
    flow = series(FLOW.name, np.repeat(FLOW.values, 7), step=np.timedelta64(1, "h"))
    return project_of([flow, replace(LOAD, times=flow.times[::7] + 600 * (np.arange(365) % 3 < 1))])


def tidal_flow_that_is_no_input():
    flow, load = (replace(s, values=s.values - np.nanmedian(s.values)) for s in (FLOW, LOAD))
    return project_of([flow, STAGE, load], scenario("S", stage_m=[0]))


def rating_that_is_not_used():
    return project_of([FLOW, STAGE, LOAD], site=Basin(ratings={STAGE.name: Rating(1, 2, 0)}))


@pytest.mark.parametrize(
    "make",
    [
        flagged_and_censored,
        inputs_out_of_order,
        samples_left_unmatched,
        tidal_flow_that_is_no_input,
        rating_that_is_not_used,
    ],
)
def test_an_exported_study_predicts_the_same(make, tmp_path):
    write_study_file(window := make(), tmp_path / "s.toml")
    file = read_study_file(tmp_path / "s.toml").project
    assert file.current.study.scenarios == window.current.study.scenarios
    original, read = (predictions_csv(run_study(p.series, p.current.study)) for p in (window, file))
    assert read == original


@pytest.mark.parametrize("entries", [3, [0, 1], "flow_m3s"])
def test_a_scenario_that_is_no_table_is_refused(entries):
    with pytest.raises(Refusal, match="“S1” must be a table"):
        read_scenario("S1", entries, [FLOW], project_of([FLOW, LOAD]).current.study)
