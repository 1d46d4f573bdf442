import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from tests import references
from tests.helpers import noisy, table_of

few = settings(max_examples=settings().max_examples // 8)
seeds, classes = st.integers(0, 999), st.sampled_from([0, 2, 4])


@pytest.mark.slow
@few
@given(seeds, classes, st.lists(st.integers(-200, 200), min_size=3, max_size=3))
def test_a_power_of_two_changes_no_prediction(seed, classes, powers):
    data, new = noisy(30, seed, classes=classes), np.random.default_rng(seed).random((50, 3))
    scale = 2.0 ** np.array(powers)
    scaled = ft.dataset(np.column_stack([*table_of(data).values()]) * scale, data.y)
    assert (ft.predict(ft.oblique(data), new) == ft.predict(ft.oblique(scaled), new * scale)).all()


@pytest.mark.slow
@few
@given(seeds, classes)
def test_the_same_seed_gives_the_same_tree(seed, classes):
    a, b = (ft.oblique(noisy(30, seed, classes=classes, gaps=0.1), seed=seed) for _ in "ab")
    assert a == b


@few
@given(seeds, classes)
def test_prediction_routes_every_training_row_as_growth_did(seed, classes):
    data = noisy(40, seed, classes=classes, columns=6)
    tree = ft.oblique(data, prune=False)
    together = ft.leaf_index(tree, data)
    assert np.bincount(together).tolist() == [leaf.weight for leaf in ft.leaves(tree)]
    alone = [ft.leaf_index(tree, data.filter(data.rows == row)).item() for row in data.rows]
    assert alone == together.tolist()


def test_awkward_columns_are_ordinary_input():
    a, b = np.random.default_rng(0).random((2, 200))
    table = {"tiny": a * 1e-150, "huge": b * 1e150, "twin": 3 * a + 1, "same": np.ones(200)}
    data = ft.dataset(table, a + b < 1)
    tree = ft.oblique(data)
    assert (tree.size, ft.error(tree, data)) == (3, 0)
    wide = noisy(12, columns=200)
    assert ft.error(ft.oblique(wide, prune=False), wide) == 0


def test_linear_and_nominal_tests_share_a_tree():
    rng = np.random.default_rng(0)
    (a, b), kind = rng.random((2, 300)), rng.choice(list("pqr"), 300)
    tree = ft.oblique(ft.dataset({"a": a, "b": b, "kind": kind}, (a + b < 1) & (kind != "q")))
    assert {type(node.predicate) for node in ft.nodes(tree) if node.children} == {
        ft.Linear,
        ft.Levels,
    }


def test_it_beats_cart_on_a_slope_in_regression():
    train, held = ft.holdout(noisy(200, classes=0, columns=4))
    ours, theirs = (learn(train, max_depth=2) for learn in (ft.oblique, ft.cart))
    assert ft.squared_error(ours, held) < 0.8 * ft.squared_error(theirs, held)


@pytest.mark.slow
def test_iris_takes_three_leaves():
    result = ft.cross_validate(ft.oblique, references.view("j48", "iris"), folds=5, repeats=5)
    assert result.error <= 0.05
    assert result.leaves <= 3.2


def test_its_options_hold():
    data = noisy(100, classes=3)
    assert min(leaf.weight for leaf in ft.leaves(ft.oblique(data, min_leaf=30))) >= 30
    assert ft.depth(ft.oblique(data, max_depth=1)) == 1
    assert (
        ft.oblique(data, criterion=ft.cost_sensitive(1 - np.eye(3))).schema.target != ft.Majority()
    )
    with pytest.raises(ft.ArgumentError, match="not both"):
        ft.oblique(data, impurity=ft.gini, criterion=ft.twoing())
