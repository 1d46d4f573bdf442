import numpy as np
import pytest

import functree as ft

rng = np.random.default_rng(0)
X = np.where(rng.random((200, 3)) < 0.1, np.nan, rng.normal(size=(200, 3)))
SIGNAL = np.nan_to_num(X[:, 0] + X[:, 1]) + rng.normal(size=200) / 2
TARGETS = {
    "classes": {"target": SIGNAL > 0},
    "numbers": {"target": SIGNAL},
    "censored": {"target": np.exp(SIGNAL), "event": rng.random(200) < 0.7},
}
each_task = pytest.mark.parametrize("given", TARGETS.values(), ids=TARGETS)


def some_rows(given, rows, **options):
    kept = {key: values[rows] for key, values in given.items()}
    return ft.dataset(X[rows], kept.pop("target"), **kept, **options)


@each_task
def test_a_row_of_no_weight_is_no_row(given):
    weights = np.arange(200) % 3
    tree = ft.ctree(some_rows(given, slice(None), weights=weights))
    assert tree.size > 3
    assert tree == ft.ctree(some_rows(given, weights > 0, weights=weights[weights > 0]))


@each_task
def test_one_row_is_a_leaf_and_a_tree_is_saved_with_its_p_values(given):
    assert ft.ctree(some_rows(given, [0]), min_split=0, min_leaf=0).size == 1
    tree = ft.ctree(some_rows(given, slice(None)), max_depth=2)
    again = ft.loads(ft.dumps(tree))
    assert (again, str(again), ft.depth(again)) == (tree, str(tree), 2)
    assert all(node.notes["p"] < 0.05 for node in ft.nodes(again) if node.children)


def test_times_without_events_are_a_leaf_that_never_fails():
    tree = ft.ctree(ft.dataset(X, np.exp(SIGNAL), event=np.zeros(200, int)))
    assert (tree.size, ft.predict(tree, X[:1]).tolist()) == (1, [np.inf])


def test_the_views_own_target_makes_the_leaves():
    data = some_rows(TARGETS["censored"], slice(None))
    tree = ft.ctree(data.as_root(ft.survival.Brier.of(data)))
    assert tree.loss > sum(leaf.loss for leaf in ft.leaves(tree)) > 0


def test_weights_that_add_up_to_one_are_refused():
    with pytest.raises(ft.DataError, match="scale them"):
        ft.ctree(ft.dataset(X, SIGNAL, weights=np.full(200, 0.005)))


@pytest.mark.parametrize("option", [{"alpha": 0}, {"alpha": 5}, {"min_leaf": -1}])
def test_bad_options_are_named(option):
    with pytest.raises(ft.ArgumentError, match=next(iter(option))):
        ft.ctree(ft.datasets.weather(), **option)


def test_a_compiled_forest_of_them_is_quiet_and_the_same():
    pytest.importorskip("numba")
    data = ft.dataset(X, SIGNAL)
    assert ft.forest(data, ft.ctree, size=2) == ft.forest(data, ft.ctree, size=2, compiled=False)
