import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from tests.helpers import noisy

SKEWED = ft.dataset({"x": range(100)}, [0] * 70 + [1] * 23 + [2] * 7)
seeds = st.integers(0, 999)


@given(st.floats(0.05, 0.95), seeds)
def test_holdout_takes_its_share_of_each_class(share, seed):
    train, held = ft.holdout(SKEWED, share, seed=seed)
    assert sorted([*train.rows, *held.rows]) == list(range(100))
    assert held.summary.counts == pytest.approx(np.multiply(len(held), [0.7, 0.23, 0.07]), abs=1)
    assert len(held) == round(100 * share)


@given(st.integers(2, 12), seeds)
def test_folds_hold_out_each_row_once_and_each_class_evenly(k, seed):
    folds = ft.folds(SKEWED, k, seed=seed)
    assert sorted(row for _, held in folds for row in held.rows) == list(range(100))
    assert all(
        len({*train.rows, *held.rows}) == len(train) + len(held) == 100 for train, held in folds
    )
    assert np.ptp([held.summary.counts for _, held in folds], axis=0).max() <= 1


def test_regression_is_stratified_by_rank():
    data = ft.dataset({"x": range(100)}, np.arange(100.0))
    assert all(abs(held.y.mean() - 49.5) <= 2 for _, held in ft.folds(data, 5))


def test_a_bootstrap_is_whole_multiples_of_the_weights():
    data = noisy(1000, weighted=True)
    sample = ft.bootstrap(data)
    assert (sample.weights / data.weights[sample.rows]).sum() == pytest.approx(1000)
    assert len(sample) == pytest.approx(632, abs=40)


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: ft.holdout(SKEWED, seed=seed)[1],
        lambda seed: ft.folds(SKEWED, seed=seed)[0][1],
        lambda seed: ft.bootstrap(SKEWED, seed=seed),
    ],
)
def test_the_seed_decides(draw):
    assert draw(1).rows.tolist() == draw(1).rows.tolist() != draw(2).rows.tolist()
