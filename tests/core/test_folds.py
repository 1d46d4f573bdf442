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


@pytest.mark.parametrize("share", [-0.5, 0, 1, 1.5])
def test_a_share_lies_strictly_between_0_and_1(share):
    with pytest.raises(ft.ArgumentError, match="share must be a number above 0 and below 1"):
        ft.holdout(SKEWED, share)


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


# Groups

SITES = noisy(120).assign(extras={"site": np.arange(120) // 4})


@given(st.floats(0.001, 0.999), seeds)
def test_holdout_keeps_groups_whole_and_comes_near_its_share(share, seed):
    train, held = ft.holdout(SITES, share, seed=seed, groups="site")
    assert not set(train["site"]) & set(held["site"])
    assert len(train) + len(held) == 120
    assert len(held) == pytest.approx(np.clip(120 * share, 4, 116), abs=2)


def test_one_large_group_does_not_swamp_the_held_side():
    data = SITES.assign(extras={"site": np.minimum(np.arange(120) // 10, 3)})
    assert {len(ft.holdout(data, 1 / 4, seed=k, groups="site")[1]) for k in range(9)} == {30}
    with pytest.raises(ft.DataError, match="one group"):
        ft.holdout(data.filter(data["site"] == 3), groups="site")


# Splitters


@pytest.fixture
def selection():
    return pytest.importorskip("sklearn.model_selection")


def rows_of(pairs):
    return [[list(getattr(side, "rows", side)) for side in pair] for pair in pairs]


@pytest.mark.parametrize("name", ["KFold", "StratifiedKFold", "TimeSeriesSplit", "GroupKFold"])
def test_a_splitter_makes_the_pairs(name, selection):
    splitter = getattr(selection, name)(3)
    groups = [SITES["site"]] if "Group" in name else []
    found = ft.folds(SITES, splitter, groups="site" if groups else None)
    assert rows_of(found) == rows_of(splitter.split(SITES.rows, SITES.y, *groups))


def test_a_splitter_of_your_own_may_read_the_features():
    pytest.importorskip("pandas")

    class Later:
        def get_n_splits(self):
            return 1

        def split(self, X, y):
            yield np.flatnonzero(X["x"] < 80), np.flatnonzero(X["x"] >= 80)

    ((_, held),) = ft.folds(SKEWED, Later())
    assert held["x"].tolist() == [*range(80, 100)]


def test_the_seed_stands_for_a_missing_random_state(selection):
    splitter = selection.KFold(3, shuffle=True)
    first, again, other = (rows_of(ft.folds(SITES, splitter, seed=k)) for k in (1, 1, 2))
    assert first == again != other
    assert splitter.random_state is None


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_and_groups_must_suit_each_other(selection):
    with pytest.raises(ft.ArgumentError, match="GroupKFold needs to know the column"):
        ft.folds(SITES, selection.GroupKFold(3))
    with pytest.raises(ft.ArgumentError, match="ShuffleSplit divides the groups"):
        ft.folds(SITES, selection.ShuffleSplit(3), groups="site")
    with pytest.raises(ft.ArgumentError, match="is a class"):
        ft.folds(SITES, selection.KFold)
