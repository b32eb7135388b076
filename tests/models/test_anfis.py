from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import mackey_glass, mackey_glass_samples, ndei, reference
from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.core.progress import Progress
from hydrofuzzy.models.contract import FitLog
from hydrofuzzy.models.methods import anfis, anfis_hybrid_learning, clustering
from hydrofuzzy.models.methods.anfis_hybrid_learning import step_size_factor
from hydrofuzzy.models.methods.clustering import fuzzy_c_means, subtractive_centres
from hydrofuzzy.models.registry import METHODS

X = np.random.default_rng(5).random((200, 2))
Y = np.sin(4 * X[:, 0]) * X[:, 1]
SHAPES = ("gaussian", "bell", "triangle")


@pytest.mark.parametrize(
    ("start", "settings"),
    [
        (anfis.initialise_by_fcm, anfis.FcmSettings()),
        (anfis.initialise_by_grid_partition, anfis.GridSettings()),
    ],
)
@pytest.mark.parametrize("shape", SHAPES)
def test_gradient_matches_finite_differences(start, settings, shape):
    premises = start(np.column_stack([X, Y]), settings, Progress()).with_shape(shape)
    # Narrow functions leave some rows outside every triangle.
    premises.parameters[1] *= 0.4 if len(np.unique(premises.rules)) == 2 else 1
    assert 0 < premises.uncovered(X.T).mean() < 0.9 or shape != "triangle"
    outputs = np.random.default_rng(0).normal(size=(len(premises.rules), len(X)))
    u = X.T.copy()

    def error(parameters):
        return (
            ((replace(premises, parameters=parameters).weights(u) * outputs).sum(axis=0) - Y) ** 2
        ).sum()

    gradient = premises.gradient(u, premises.weights(u), outputs, Y)[1]
    for index in np.ndindex(gradient.shape):
        nudge = np.zeros(gradient.shape)
        nudge[index] = 1e-6
        slope = (error(premises.parameters + nudge) - error(premises.parameters - nudge)) / 2e-6
        assert gradient[index] == pytest.approx(slope, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["anfis-fcm", "anfis-sc", "anfis-grid"])
def test_every_shape_learns_and_its_rule_base_gives_its_predictions(name, shape):
    method = METHODS[name]
    first, model = (
        method.fit(X, Y, method.settings(membership=shape, epochs=epochs), Progress())
        for epochs in (1, 20)
    )
    assert ndei(Y, model.predict(X)) < ndei(Y, first.predict(X)) < 0.5
    form = model.form()
    x = np.vstack([X, 6 * X - 3])
    assert form.shape == shape
    np.testing.assert_allclose(
        (form.weights(x) * form.outputs(x)).sum(axis=1), model.predict(x), atol=1e-9
    )
    assert model.predict_with_flags(x)[1].any() == (shape == "triangle")


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbours_in_a_grid_cross_at_a_membership_of_one_half(shape):
    settings = anfis.GridSettings(epochs=1, sets=3, membership=shape)
    x = np.linspace(0, 8, 50)[:, None]
    form = anfis.ANFIS_GRID.fit(x, x[:, 0] ** 2, settings, Progress()).form()
    np.testing.assert_allclose(np.exp(form.log_memberships(np.array([[2.0]])))[0, :2], 0.5, 1e-3)


def test_one_rule_is_linear_regression():
    model = anfis.ANFIS_FCM.fit(X, Y, anfis.FcmSettings(clusters=1), Progress())
    design = np.column_stack([np.ones(len(X)), X])
    np.testing.assert_allclose(
        model.predict(X), design @ np.linalg.lstsq(design, Y, rcond=None)[0], atol=1e-7
    )


def test_a_stage_of_one_fit_equals_a_fit_of_that_length():
    group = [anfis.FcmSettings(epochs=epochs) for epochs in (1, 7, 20)]
    staged = [
        model.predict(X) for model in anfis.ANFIS_FCM.staged_fit(X, Y, group, Progress(), FitLog())
    ]
    assert staged[1].tolist() == anfis.ANFIS_FCM.fit(X, Y, group[1], Progress()).predict(X).tolist()
    assert ndei(Y, staged[0]) > ndei(Y, staged[1]) > ndei(Y, staged[2])


@pytest.mark.parametrize(
    ("errors", "factor"),
    [([5, 4, 3, 2, 1], 1.1), ([1, 2, 1, 2, 1], 0.9), ([4, 3, 2, 1], 1), ([2, 1, 2, 1, 2], 1)],
)
def test_step_rule(errors, factor):
    assert step_size_factor(errors) == factor


def test_mackey_glass():
    x, y = mackey_glass_samples(mackey_glass(1200), 118, 1117, 6)
    model = anfis.ANFIS_GRID.fit(
        x[:500], y[:500], anfis.GridSettings(epochs=100, ridge=1e-10), Progress()
    )
    assert model.coefficients.size + model.premises.parameters.size == 104
    assert ndei(y[500:], model.predict(x[500:])) < 0.015


def test_a_grid_of_too_many_rules_is_refused():
    with pytest.raises(Refusal, match="512 rules"):
        anfis.ANFIS_GRID.fit(np.tile(X, 5)[:, :9], Y, anfis.GridSettings(), Progress())


@given(st.integers(0, 999), st.integers(1, 6), st.sampled_from([1.5, 2, 3]))
def test_fcm_memberships_sum_to_one_and_the_objective_never_rises(seed, clusters, m):
    points = np.random.default_rng(seed).integers(0, 4, (40, 2)).astype(float)
    partition = fuzzy_c_means(points, clusters, Progress(), m)
    np.testing.assert_allclose(partition.memberships.sum(axis=1), 1)
    assert (np.diff(partition.objectives) <= 1e-9).all()


@pytest.mark.parametrize("index", range(4))
def test_fcm_matches_scikit_fuzzy(index):
    case, points = reference("fcm_skfuzzy.json")["cases"][index], reference("fcm_points.csv").values
    partition = fuzzy_c_means(points, case["clusters"], Progress(), case["m"], 1e-12, 5000)
    order = np.argsort(partition.centres[:, 0])
    np.testing.assert_allclose(partition.centres[order], case["centres"], atol=1e-7)
    np.testing.assert_allclose(
        partition.memberships[:5, order], case["memberships_first_5_rows"], atol=1e-7
    )
    assert partition.objectives[-1] == pytest.approx(case["objective"])


@pytest.mark.parametrize("size", [50, 1500])
def test_three_blobs_give_three_subtractive_centres(size):
    blobs = np.array([[0.1, 0.1], [0.5, 0.9], [0.9, 0.2]])
    points = blobs.repeat(size, axis=0) + np.random.default_rng(0).normal(0, 0.01, (3 * size, 2))
    np.testing.assert_allclose(sorted(subtractive_centres(points, 0.5).tolist()), blobs, atol=0.02)


def test_rounding_errors_of_another_computer_do_not_change_the_model(monkeypatch):
    rng = np.random.default_rng(3)
    x = rng.random((400, 3))
    y = np.sin(7 * x[:, 0]) * x[:, 1] + rng.normal(0, 0.2, 400)
    method = METHODS["anfis-fcm"]
    settings = method.settings(clusters=6, epochs=100)
    here = method.fit(x, y, settings, Progress())
    solve = np.linalg.solve
    monkeypatch.setattr(
        np.linalg, "solve", lambda a, b: solve(a, b) * rng.normal(1, 1e-14, b.shape)
    )
    there = method.fit(x, y, settings, Progress())
    np.testing.assert_array_equal(here.premises.parameters, there.premises.parameters)


@pytest.mark.parametrize("drawn", [len(X), 80])
@pytest.mark.parametrize(
    ("name", "choices"),
    [("anfis-fcm", {}), *(("anfis-grid", {"sets": 3, "membership": shape}) for shape in SHAPES)],
)
def test_the_lines_are_the_ridge_regression_on_every_row(name, choices, drawn, monkeypatch):
    monkeypatch.setattr(anfis, "_MAX_DESCENT_ROWS", drawn)
    monkeypatch.setattr(anfis_hybrid_learning, "_PRODUCTS_PER_CHUNK", 1)
    method = METHODS[name]
    model = method.fit(X, Y, method.settings(ridge=1e-4, **choices), Progress())
    u = model.scaler.scale(X)
    phi = np.column_stack([np.ones(len(X)), u])
    line = phi @ np.linalg.lstsq(phi, Y)[0]
    weights = model.premises.weights(u.T.copy()).T
    design = (weights[:, :, None] * phi[:, None]).reshape(len(X), -1)
    gram = design.T @ design + 1e-4 * len(X) * np.eye(design.shape[1])
    expected = line + design @ np.linalg.solve(gram, design.T @ (Y - line))
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-6)


@given(st.integers(1, 100), st.floats(0.05, 2))
def test_potentials_are_the_sums_over_all_pairs(count, radius):
    squares = ((X[:count, None] - X[:count]) ** 2).sum(axis=2)
    expected = np.exp(-4 * squares / radius**2).sum(axis=1)
    np.testing.assert_allclose(clustering._potentials(X[:count], radius), expected, rtol=1e-10)
