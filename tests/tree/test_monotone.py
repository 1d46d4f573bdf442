"""A constraint belongs to the tree: what edits a monotone tree keeps it so, or refuses."""

import pickle
from functools import partial

import numpy as np
import pytest

import functree as ft
from tests.algorithms.test_monotone import rises, table
from tests.helpers import in_python

RISING = {"dose": 1, "grade": -1}
monotone_tree = partial(ft.cart, monotone=RISING)


def assert_monotone(model):
    assert rises(model, "dose").min() >= -1e-9
    assert rises(model, "grade").max() <= 1e-9


def half(view):
    return view.filter(np.arange(len(view)) % 2 == 0)


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("compiled", [False, True])
def test_refitting_keeps_the_constraint(classes, gaps, compiled):
    if compiled:
        pytest.importorskip("numba")
    engine = ft.compiled if compiled else in_python
    for seed in range(4):
        data = engine(table(seed, classes, gaps))
        tree = monotone_tree(data)
        assert ft.equivalent(ft.refit(tree, data), tree)
        for rows in engine(table(seed + 10, classes, gaps)), half(data):
            refitted = ft.refit(tree, rows)
            assert_monotone(refitted)
            assert_monotone(ft.refit(refitted, data))


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_raising_keeps_the_constraint(gaps):
    raised = 0
    for seed in range(12):
        data = table(seed, classes=True, gaps=gaps)
        tree = monotone_tree(data)
        for pruner in ft.prune.raising(data), ft.prune.error_based(data, confidence=0.5):
            pruned = pruner(tree)
            raised += 1 < pruned.size < tree.size
            assert_monotone(pruned)
    assert raised > 5


def test_an_honest_forest_of_monotone_trees_is_monotone():
    assert_monotone(ft.forest(table(0, False, 0), monotone_tree, size=3, honest=True))


@pytest.mark.parametrize(
    "passed_on",
    [
        lambda tree: pickle.loads(pickle.dumps(tree)),
        lambda tree: ft.loads(ft.dumps(tree)),
        ft.prune.cost_complexity(0.001),
        lambda tree: ft.cut(tree, [0]),
    ],
)
def test_the_constraint_is_passed_on(passed_on):
    tree = passed_on(monotone_tree(table(1, False, 0)))
    assert dict(tree.schema.monotone) == RISING
    assert_monotone(ft.refit(tree, table(2, False, 0)))


def test_a_tree_that_is_grown_on_a_monotone_trees_rows_is_free():
    data = table(1, False, 0)
    assert not ft.cart(ft.view_at(monotone_tree(data), data, [0])).schema.monotone


STEPS = ft.dataset({"x": [1, 2, 3, 4]}, [1.0, 2.0, 5.0, 6.0])


def test_a_subtree_is_put_in_only_if_it_keeps_the_order():
    tree = ft.cart(STEPS, monotone={"x": 1})
    kept = ft.replace(tree, [0, 1], ft.Leaf(4.0, weight=1))
    assert ft.predict(kept, STEPS).tolist() == [1, 4, 5, 6]
    with pytest.raises(ft.ArgumentError, match="grown under monotone="):
        ft.replace(tree, [0, 1], ft.Leaf(5.5, weight=1))


def test_new_predictions_are_clipped_only_if_they_are_out_of_order():
    tree = ft.cart(STEPS, monotone={"x": 1}, max_depth=1)
    assert ft.predict(ft.with_predictions(tree, [0, -1, 7]), STEPS).tolist() == [-1, -1, 7, 7]
    assert ft.predict(ft.with_predictions(tree, [0, 7, -1]), STEPS).tolist() == [3, 3, 3, 3]
    with pytest.raises(ft.ArgumentError, match="each node needs one number"):
        ft.with_predictions(tree, [[0, 0], [1, 1], [2, 2]])


def test_refitting_under_a_target_of_no_single_number_is_refused():
    class Ends(ft.Mean):
        def fit(self, view):
            return float(view.y.min()), float(view.y.max())

    with pytest.raises(ft.ArgumentError, match="monotone constrains one number"):
        ft.refit(ft.cart(STEPS, monotone={"x": 1}), STEPS, target=Ends())
