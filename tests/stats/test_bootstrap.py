import numpy as np
import pytest
from scipy.signal import lfilter

from hydrofuzzy.stats.bootstrap import rmse_reduction_interval
from hydrofuzzy.stats.scores import Undefined


def covered(n_rows, phi, is_ordered, trials):
    """The share of intervals that hold the true reduction, which is 20 %."""
    rng, hits = np.random.default_rng(3), 0
    for _ in range(trials):
        common, one, other = lfilter([1], [1, -phi], rng.normal(size=(3, n_rows + 200)))[:, 200:]
        low, high = rmse_reduction_interval(
            0.8 * (common + one), common + other, is_ordered=is_ordered
        )
        hits += low < 20 < high
    return hits / trials


@pytest.mark.parametrize(("n_rows", "phi"), [(60, 0.5), (730, 0.9), (3650, 0.98)])
def test_blocks_cover_the_truth_although_errors_are_autocorrelated(n_rows, phi):
    assert 0.92 <= covered(n_rows, phi, is_ordered=True, trials=300) <= 0.98


def test_single_rows_cover_the_truth_only_if_errors_are_independent():
    assert 0.92 <= covered(40, 0, is_ordered=False, trials=200) <= 0.98
    assert covered(100, 0.95, is_ordered=False, trials=10) < 0.7


def test_many_independent_rows_give_the_interval_of_the_f_distribution():
    one, other = np.random.default_rng(0).normal(size=(2, 20_000))
    ratio = np.sqrt((one @ one) / (other @ other))
    expected = 100 * (1 - ratio * np.exp(np.array([1.96, -1.96]) / np.sqrt(20_000)))
    assert rmse_reduction_interval(one, other, is_ordered=False) == pytest.approx(
        expected, abs=0.15
    )


def test_equal_perfect_and_barely_tested_models():
    errors = np.random.default_rng(0).normal(size=100)
    assert rmse_reduction_interval(errors, errors, is_ordered=True) == (0, 0)
    assert rmse_reduction_interval(errors, 2 * errors, is_ordered=True) == pytest.approx((50, 50))
    for one, other in ((errors, 0 * errors), (errors[:9], errors[9:18]), (errors[:0], errors[:0])):
        assert isinstance(rmse_reduction_interval(one, other, is_ordered=True), Undefined)
