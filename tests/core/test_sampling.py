import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.core.sampling import subsample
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


@pytest.mark.parametrize("share", [-0.5, 0, 1, 1.5])
def test_a_share_lies_strictly_between_0_and_1(share):
    with pytest.raises(ft.ArgumentError, match="share must be a number above 0 and below 1"):
        ft.holdout(SKEWED, share)


def test_one_row_is_enough_for_a_side_or_a_subsample():
    assert [len(side) for side in ft.holdout(SKEWED, 0.01)] == [99, 1]
    assert [len(subsample(SKEWED, share)) for share in (1e-9, 0.02, 1)] == [1, 2, 100]
    assert subsample(SKEWED, 0.1).rows.tolist() == subsample(SKEWED, 0.1, seed=0).rows.tolist()


@pytest.mark.parametrize("k", [1, 2.5, 101])
def test_the_number_of_folds_is_whole_and_leaves_none_empty(k):
    with pytest.raises(ft.ArgumentError, match="a whole number at least 2 and at most 100"):
        ft.folds(SKEWED, k)


@pytest.mark.parametrize(("share", "run"), [(0.1, 20), (0.5, 4), (0.8, 10)])
def test_the_smaller_side_gets_two_of_each_run_of_neighbouring_targets(share, run):
    data = ft.dataset({"x": range(100)}, np.arange(100.0))
    sides = [min(ft.holdout(data, share, seed=seed), key=len).rows for seed in range(30)]
    assert all(set(np.bincount(rows // run)) == {2} for rows in sides)
    assert any(len(set(rows // (run // 2))) < len(rows) for rows in sides)


@pytest.mark.parametrize("options", [{"task": "unsupervised"}, {"target": ["a", "b"]}])
def test_rows_without_one_target_are_only_shuffled(options):
    data = ft.dataset(dict.fromkeys("abx", np.arange(9.0)), **options)
    assert [len(held) for _, held in ft.folds(data, 3)] == [3, 3, 3]


def test_survival_is_stratified_by_the_event():
    data = ft.dataset({"x": range(100)}, np.arange(1.0, 101), event=np.arange(100) < 10)
    assert {held.events.sum() for _, held in ft.folds(data)} == {1}
