from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree.testing.strategies import views
from tests.helpers import noisy

MULTIWAY = ft.concat(ft.thresholds, ft.multiway)


@pytest.mark.parametrize("count", [2, 3, 9, 20])
@pytest.mark.parametrize("classes", [0, 3])
def test_max_leaves_gives_scikit_learns_predictions(count, classes):
    data = noisy(300, count, classes=classes, weighted=True)
    x = np.column_stack([data[name] for name in data.schema.names])
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    peer = kind(max_leaf_nodes=count).fit(x, data.y, sample_weight=data.weights)
    tree = ft.cart(data, max_leaves=count)
    assert len(ft.leaves(tree)) == count
    assert ft.predict(tree, x) == pytest.approx(peer.predict(x))


@given(views(), st.sampled_from([ft.binary, MULTIWAY]))
def test_a_limit_that_is_not_reached_gives_the_depth_first_tree(view, splitter):
    learner = partial(ft.cart, view, splitter=splitter, min_gain=0, max_depth=4)
    assert learner(max_leaves=10**6) == learner()


@given(views(), st.integers(1, 8))
def test_empty_branches_count_towards_the_limit(view, limit):
    assert len(ft.leaves(ft.cart(view, splitter=MULTIWAY, max_leaves=limit))) <= limit


def test_a_split_that_would_pass_the_limit_is_skipped_for_the_next():
    table = {"x": [0] * 6 + [1] * 6, "c": list("aabbccaaaaaa"), "z": [0] * 11 + [1]}
    data = ft.dataset(table, [0.0, 0, 3, 3, 6, 6, 50, 50, 50, 50, 50, 51])
    sizes = [
        [c.size for c in ft.cart(data, splitter=MULTIWAY, max_leaves=k).children] for k in (3, 4)
    ]
    assert sizes == [[1, 3], [4, 1]]


def test_of_tied_priorities_the_earliest_in_preorder_wins():
    data = ft.dataset({"x": range(4)}, [0.0, 0.1, 70.0, 70.1 + 1e-9])
    assert [child.size for child in ft.cart(data, max_leaves=3).children] == [3, 1]


def test_the_priority_can_be_replaced():
    data = noisy(200, classes=0)
    assert ft.depth(ft.grow(data, max_leaves=4, priority=lambda view, _: -view.depth)) == 2
    assert ft.depth(ft.grow(data, max_leaves=4, priority=lambda view, _: view.depth)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_leaves": 0}, "max_leaves"),
        ({"max_leaves": 2.5}, "max_leaves must be a whole"),
        ({"max_splits": 2.5}, "max_splits must be a whole"),
        ({"priority": min}, "needs max_leaves"),
        ({"max_leaves": 3, "priority": lambda *_: np.nan}, "must give a number"),
        ({"max_leaves": 9, "max_splits": 2}, "passed 2 splits"),
    ],
)
def test_misuse_is_explained(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.grow(noisy(), **options)


@pytest.mark.parametrize("weight", [1e-3, 1e3])
@pytest.mark.parametrize(("excess", "sizes"), [(0.9e-9, [3, 1]), (1.1e-9, [1, 3])])
def test_priorities_tie_within_a_billionth_of_the_roots_loss(excess, sizes, weight):
    data = ft.dataset({"x": range(4)}, [0.0, 1, 70, 71], weights=[weight] * 4)
    tree = ft.grow(
        data, max_leaves=3, priority=lambda view, _: excess * data.summary.loss * (view.rows[0] > 0)
    )
    assert [child.size for child in tree.children] == sizes


def test_on_a_scale_of_nothing_only_equal_priorities_tie():
    data, options = ft.dataset({"x": range(4)}, [0.0, 1, 2, 3]), {"max_leaves": 3}
    options["criterion"] = lambda table: np.where(table.rows[:, 0] == table.rows[:, 1], 0, -np.inf)
    tree = ft.grow(data, priority=lambda view, _: 1e-30 * view.rows[0], **options)
    assert [child.size for child in tree.children] == [1, 3]


def test_growth_may_use_all_its_splits():
    assert ft.grow(noisy(), max_leaves=4, max_splits=3).size == 7
