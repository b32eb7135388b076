import doctest
import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from helpers import ROOT
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.estimators import (
    ANFISRegressor,
    DENFISRegressor,
    FuzzyLinearRegressor,
    GSETSKRegressor,
    MARSRegressor,
)
from hydrofuzzy.models.fuzzy.regression import KHAN_VALEO, TANAKA
from hydrofuzzy.models.registry import METHODS

METHODS_OF = {
    MARSRegressor: [METHODS["mars"]],
    DENFISRegressor: [METHODS["denfis"], METHODS["denfis-online"]],
    ANFISRegressor: [METHODS["anfis-fcm"], METHODS["anfis-sc"], METHODS["anfis-grid"]],
    GSETSKRegressor: [METHODS["gsetsk"]],
    FuzzyLinearRegressor: [TANAKA, KHAN_VALEO],
}
DEFAULTS = [cls() for cls in METHODS_OF]
VARIANTS = [
    DENFISRegressor(online=True),
    FuzzyLinearRegressor(method="diamond"),
    FuzzyLinearRegressor(method="khan-valeo"),
]
_RANDOM = np.random.default_rng(0)
X = _RANDOM.uniform([0, -5, 1e-3], [9000, 30, 2e-3], (400, 3))
Y = np.sqrt(X[:, 0]) + 2 * abs(X[:, 1] - 10) + _RANDOM.normal(0, 1, 400)
FRAME = pd.DataFrame(X, columns=["Flow {m³/s}", "air-temp", "slope"])


@pytest.mark.filterwarnings("ignore:.*(too few for|samples to fit a rule)")
@pytest.mark.parametrize("estimator", DEFAULTS + VARIANTS, ids=repr)
def test_scikit_learns_checks_pass_with_no_expected_failure(estimator):
    name = type(estimator).__name__
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    # scikit-learn skips this one unless SciPy's experimental array API is switched on.
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {
        "check_array_api_input"
    }
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)


@pytest.mark.parametrize("cls", METHODS_OF)
def test_parameters_have_the_defaults_and_ranges_of_the_settings(cls):
    parameters, specs = cls().get_params(), {}
    for method in METHODS_OF[cls]:
        for name, spec in method.settings.specs().items():
            specs.setdefault(name, []).append(spec)
    assert parameters.keys() - specs.keys() <= {"online", "partition", "method"}
    for name, alike in specs.items():
        defaults = {spec.default for spec in alike}
        assert parameters[name] == (alike[0].default if len(defaults) == 1 else None)
        entry = re.search(rf"^{name} : .*\n(?: .*\n)+", inspect.getdoc(cls), re.M)[0]
        entry = " ".join(entry.split())
        assert f"default={parameters[name]} " in entry
        for spec in alike:
            assert str(spec.default) in entry
            assert not spec.is_number or f"from {spec.low:g} to {spec.high:g}" in entry


@pytest.mark.parametrize(
    ("estimator", "method", "settings"),
    [
        (MARSRegressor(), "mars", {"degree": 2, "cubic": True}),
        (DENFISRegressor(), "denfis", {}),
        (DENFISRegressor(), "denfis", {"backpropagation_epochs": 3, "ecmc_epochs": 1}),
        (DENFISRegressor(online=True), "denfis-online", {"forgetting": 0.9}),
        (ANFISRegressor(), "anfis-fcm", {"clusters": 3}),
        (ANFISRegressor(partition="subtractive"), "anfis-sc", {"radius": 0.6}),
        (ANFISRegressor(partition="grid"), "anfis-grid", {}),
        (GSETSKRegressor(), "gsetsk", {"width": 0.3}),
    ],
)
def test_predictions_are_those_of_the_method(estimator, method, settings):
    method = METHODS[method]
    expected = method.fit(X, Y, method.settings(**settings), Progress()).predict(1.1 * X)
    fitted = clone(estimator).set_params(**settings).fit(FRAME, pd.Series(Y))
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(restored.predict(1.1 * FRAME), expected)


@pytest.mark.parametrize("estimator", DEFAULTS + VARIANTS, ids=repr)
def test_units_do_not_matter(estimator):
    units = np.array([1e9, 1, 1e-9])
    expected = clone(estimator).fit(X, Y).predict(X)
    predicted = clone(estimator).fit(X * units, Y * 1e-10).predict(X * units)
    np.testing.assert_allclose(predicted * 1e10, expected, rtol=1e-5)


@pytest.mark.parametrize("estimator", DEFAULTS, ids=repr)
def test_a_constant_feature_or_target_is_fitted(estimator):
    x = np.column_stack([X[:100], np.full(100, 7.0)])
    fitted = clone(estimator).fit(x, np.full(100, 3.0))
    np.testing.assert_allclose(fitted.predict(x), 3)
    assert "nan" not in fitted.summary()


def test_a_pipeline_is_searched_over_numpy_values():
    grid = {"marsregressor__max_terms": np.array([2, 11])}
    search = GridSearchCV(make_pipeline(StandardScaler(), MARSRegressor()), grid, cv=3)
    search.fit(FRAME, Y)
    assert search.best_params_ == {"marsregressor__max_terms": 11}
    assert search.best_score_ > 0.98


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (MARSRegressor(degree=9), "“degree” must be a whole number from 1 to 4"),
        (DENFISRegressor(dthr=0), "“dthr” must be a number from 0.005 to 1"),
        (DENFISRegressor(online="no"), "“online” must be true or false"),
        (DENFISRegressor(online=True, backpropagation_epochs=1), "cannot learn online"),
        (ANFISRegressor(partition="tree"), "“partition” must be one of “fcm”"),
        (ANFISRegressor(partition="grid", sets=9), "729 rules"),
        (FuzzyLinearRegressor(h=1), "“h” must be a number"),
    ],
)
def test_a_bad_parameter_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, Y)


@pytest.mark.parametrize("y", [[None, *Y[1:]], pd.Series([None, *Y[1:]], dtype="Float64")])
def test_a_missing_target_is_refused_and_leaves_no_stale_model(y):
    model = MARSRegressor().fit(X, Y)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.summary()


def test_few_samples_give_a_simpler_model_and_a_warning():
    with pytest.warns(UserWarning, match="too few for 4 clusters, so ANFIS has 1 rule"):
        anfis = ANFISRegressor().fit(X[:7], Y[:7])
    line = LinearRegression().fit(X[:7] / X.std(axis=0), Y[:7])
    np.testing.assert_allclose(anfis.predict(X), line.predict(X / X.std(axis=0)), atol=1e-2)
    with pytest.warns(UserWarning, match="needs 12 samples"):
        assert DENFISRegressor().fit(X[:7], Y[:7]).score(X[:7], Y[:7]) > 0.5


@pytest.mark.parametrize("size", [1, 7, 150])
@pytest.mark.parametrize(
    "estimator",
    [GSETSKRegressor(), *(DENFISRegressor(online=True, start_up=rows) for rows in (6, 40, 365))],
    ids=repr,
)
def test_chunks_give_what_one_pass_gives(estimator, size):
    stream, x, y = clone(estimator), np.empty((size, 3)), np.empty(size)
    for start in range(0, 200, size):
        # A reader of a stream may fill the same arrays again and again.
        x[:], y[:] = X[start : start + size], Y[start : start + size]
        stream.partial_fit(x, y)
    rows = stream.n_samples_seen_
    assert rows == start + size
    whole = clone(estimator).fit(X[:rows], Y[:rows])
    np.testing.assert_allclose(stream.predict(X), whole.predict(X), rtol=1e-10)


@pytest.mark.parametrize("estimator", [GSETSKRegressor(), DENFISRegressor(start_up=20)], ids=repr)
def test_a_prequential_pass_is_predict_and_partial_fit_in_turn(estimator):
    slow, fast = (clone(estimator).partial_fit(X[:1], Y[:1]) for _ in range(2))
    expected = []
    for row in range(1, 80):
        expected.append(slow.predict(X[[row]])[0])
        slow.partial_fit(X[[row]], Y[[row]])
    predicted = [fast.predict_then_fit(X[rows], Y[rows]) for rows in (slice(1, 9), slice(9, 80))]
    np.testing.assert_allclose(np.concatenate(predicted), expected, rtol=1e-10)
    np.testing.assert_allclose(fast.predict(X), slow.predict(X), rtol=1e-10)
    assert fast.n_samples_seen_ == 80


def test_offline_denfis_goes_on_from_its_rules():
    low = X[:, 0] < 3000
    model = DENFISRegressor().fit(X[low], Y[low])
    rules, score = model.n_rules_, model.score(X[~low], Y[~low])
    model.partial_fit(X[~low], Y[~low])
    assert model.n_rules_ > rules
    assert model.score(X[~low], Y[~low]) > max(score, 0.9)
    refined = DENFISRegressor(backpropagation_epochs=1).fit(X, Y)
    with pytest.raises(ValueError, match="cannot learn online"):
        refined.partial_fit(X, Y)


@pytest.mark.parametrize("cls", [DENFISRegressor, GSETSKRegressor])
def test_a_changed_parameter_is_not_ignored_by_partial_fit(cls):
    model = cls().partial_fit(X, Y).set_params(forgetting=0.9)
    with pytest.raises(ValueError, match="change of forgetting"):
        model.partial_fit(X, Y)


@pytest.mark.parametrize(
    "estimator", [DENFISRegressor(), GSETSKRegressor(), ANFISRegressor(partition="grid")], ids=repr
)
def test_the_rules_add_up_to_the_predictions(estimator):
    model = clone(estimator).fit(FRAME, Y)
    outputs = model.consequents_[:, 0] + X @ model.consequents_[:, 1:].T
    blended = (model.firing_strengths(FRAME) * outputs).sum(axis=1)
    np.testing.assert_allclose(blended, model.predict(FRAME), rtol=1e-7)
    assert model.centres_.shape == model.widths_.shape == (model.n_rules_, 3)
    assert len(model.summary().splitlines()) == 1 + model.n_rules_
    last = model.rules_[-1]
    assert re.fullmatch(r"IF Flow \{m³/s\} is .* AND air-temp is .* THEN y = .*·air-temp.*", last)
    written = re.search(r"air-temp is \w+\(([^,]+), ([^,)]+)", last.replace("−", "-")).groups()
    expected = model.centres_[-1, 1], model.widths_[-1, 1]
    assert tuple(map(float, written)) == pytest.approx(expected, rel=1e-4)


def test_mars_reports_its_gcv_and_its_basis():
    model = MARSRegressor().set_output(transform="pandas").fit(FRAME, Y)
    basis = model.transform(FRAME)
    assert list(basis.columns) == model.basis_functions_
    np.testing.assert_allclose(basis @ model.coefficients_, model.predict(FRAME))
    parameters = 2 * basis.shape[1] - 1
    gcv = np.mean((Y - model.predict(FRAME)) ** 2) / (1 - parameters / len(Y)) ** 2
    assert model.gcv_ == model.gcv_path_.min() == pytest.approx(gcv)
    assert len(model.summary().splitlines()) == 2 + basis.shape[1]
    estimator_checks.check_transformer_get_feature_names_out_pandas("MARS", MARSRegressor())


def test_tanakas_cut_at_h_just_contains_every_sample():
    model = FuzzyLinearRegressor(h=0.6).fit(X, Y)
    left, right = model.predict_interval(X, alpha=0.6).T
    assert (Y - left).min() == pytest.approx(0, abs=1e-5)
    assert (right - Y).min() == pytest.approx(0, abs=1e-5)
    np.testing.assert_allclose(model.predict_interval(X, alpha=1).T, [model.predict(X)] * 2)


def test_khan_valeo_is_least_squares_at_each_bound():
    offsets = np.array([-9, -4, -2, -1, 1, 3, 6, 8]) / 100
    x = X[:, :1]
    bounds = {"X_bounds": x[..., None] + offsets, "y_bounds": Y[:, None] * (1 + offsets)}
    model = FuzzyLinearRegressor(method="khan-valeo").fit(x, Y, **bounds)
    line = LinearRegression().fit(x, Y).predict(x)
    cut = model.predict_interval(x, alpha=0.375, X_bounds=bounds["X_bounds"])
    np.testing.assert_allclose(cut, line[:, None] * [0.97, 1.045])
    with pytest.raises(ValueError, match="fitted with X_bounds"):
        model.predict_interval(x)
    assert cross_val_score(model, x, Y, params=bounds, cv=2).min() > 0.5


def test_diamond_on_many_crisp_features_is_least_squares():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(100, 30)), random.normal(size=100)
    model = FuzzyLinearRegressor(method="diamond").fit(x, y, y_bounds=y[:, None] + [-1, 2])
    np.testing.assert_allclose(model.coef_, LinearRegression().fit(x, y).coef_, atol=1e-10)
    np.testing.assert_allclose(model.predict_interval(x), model.predict(x)[:, None] + [-1, 2])


def test_bad_fuzzy_data_are_refused_with_the_cause():
    model = FuzzyLinearRegressor(method="diamond")
    for bounds, message in [
        (Y, r"shape \(400, 2\) or \(400, 8\)"),
        (Y[:, None] + [1, 2], "do not in sample 0"),
        (Y[:, None] + [-1, np.nan], "NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(X, Y, y_bounds=bounds)
    wide = np.tile(X, 5)
    with pytest.raises(ValueError, match="at most 10 fuzzy inputs"):
        model.fit(wide, Y, X_bounds=wide[..., None] + [-1, 1])
    with pytest.warns(UserWarning, match="no width"):
        model.fit(X, Y).predict_interval(X)
    with pytest.raises(ValueError, match="alpha must be"):
        model.predict_interval(X, alpha=90)


@pytest.mark.parametrize("cls", METHODS_OF)
def test_the_docstrings_examples_run(cls):
    example = doctest.DocTestParser().get_doctest(cls.__doc__, {}, cls.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_the_manuals_examples_run(capsys):
    text = (ROOT / "docs" / "estimators.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {})
    assert re.search(r"```text\n(.*?)```", text, re.S)[1] in capsys.readouterr().out
