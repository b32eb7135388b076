"""The search skips fits that are behind, and its short cuts leave the errors as they were."""

import numpy as np
import pytest

from helpers import basin, forecast_study, result
from hydrofuzzy.comparison.tuning import Criterion, Outcome, tune
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.models.settings import Settings
from hydrofuzzy.models.transformation import TUNED_TRANSFORMATIONS, Transformation
from hydrofuzzy.stats.scores import rmse
from hydrofuzzy.workflows.run import run_study


def search(errors, **options):
    """`errors` has each fit's error at each stage. Gives the winner, and the stages that ran."""
    ran = dict.fromkeys(errors, 0)
    shares = []

    grid = [(scale, [Settings() for _ in stages or [0]]) for (scale, _), stages in errors.items()]
    names = {id(group): name for (_, group), (_, name) in zip(grid, errors, strict=True)}

    def attempt(scale, group):
        name = names[id(group)]
        if errors[scale, name] is None:
            raise Refusal(f"{name} has too many rules.")
        for stage, error in enumerate(errors[scale, name]):
            ran[scale, name] += 1
            yield Outcome(np.full(4, error), None, (name, stage))

    best, record = tune(grid, attempt, Criterion(tie=1e-9), shares.append, **options)
    assert sum(trial.rmse is not None for trial in record.trials) == sum(ran.values())
    assert sum(shares) == pytest.approx(1)
    return best, list(ran.values())


def test_six_fits_get_a_second_stage_and_three_go_on_to_the_end():
    errors = {(Transformation.RAW, n): [10 + n, 9 - n, 5, 4 - n / 10] for n in range(8)}
    assert search(errors) == ((5, 3), [2, 2, 2, 4, 4, 4, 1, 1])


def test_ties_go_to_the_earlier_fit_and_stage():
    errors = {(Transformation.RAW, n): [1 - n * 1e-12, 1 - 1e-10] for n in range(9)}
    assert search(errors)[0] == (0, 0)


def test_a_scale_that_is_behind_after_a_third_of_the_settings_is_dropped():
    behind = {Transformation.RAW: 1.02, Transformation.SQRT: 1.005, Transformation.LOG: 1}
    errors = {
        (scale, n): [behind[scale] * (9 - n)] for n in range(6) for scale in TUNED_TRANSFORMATIONS
    }
    assert search(errors) == ((5, 0), [1, 1, 1] * 2 + [0, 1, 1] * 4)


def test_a_scale_that_starts_behind_can_win_if_every_fit_runs_two_stages():
    curves = {Transformation.RAW: [2.6, 1.3, 1.1], Transformation.SQRT: [2.4, 1.5, 1.4]}
    errors = {(s, (s, n)): [e - n / 100 for e in curves[s]] for n in range(7) for s in curves}
    assert search(errors, first_stages=2)[0] == ((Transformation.RAW, 6), 2)


def test_a_refusal_counts_only_if_nothing_could_be_fitted():
    assert search({(Transformation.RAW, "a"): None, (Transformation.RAW, "b"): [3.0]})[0] == (
        "b",
        0,
    )
    with pytest.raises(Refusal, match="a has too many"):
        search({(Transformation.RAW, "a"): None, (Transformation.RAW, "b"): None})


@pytest.mark.parametrize("scale", TUNED_TRANSFORMATIONS)
@pytest.mark.parametrize("model", ["gsetsk", "denfis-online"])
def test_an_online_trial_of_few_forecasts_has_the_error_of_the_whole_pass(model, scale):
    data = basin()
    study = forecast_study(data, models=(model,), scales=(scale,), leads=(2,))
    whole = result(run_study(data, study), model, "S1", 2)
    rows = whole.periods.for_choosing(whole.times, 2)
    error = rmse(whole.observed[rows], whole.predicted[rows])
    assert whole.tuning.chosen.rmse == pytest.approx(error, rel=1e-12)
    assert whole.tuning.chosen.rules == int(np.median(whole.rules[rows]))
