import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import trees, views
from tests.helpers import noisy, stump, table_of


def by_recursion(node, row, parent):
    """The textbook's prediction for one row."""
    speaker = node if node.weight else parent
    if not node.children:
        return np.divide(speaker.counts, speaker.weight) if node.counts else speaker.prediction
    (branch,) = node.predicate(row)
    shares = node.shares if branch < 0 else np.eye(len(node.children))[branch]
    pairs = zip(shares, node.children, strict=True)
    return sum(share * by_recursion(child, row, speaker) for share, child in pairs if share)


@given(views(max_rows=20), st.data())
def test_prediction_is_the_textbook_recursion(view, data):
    tree = data.draw(trees(view))
    expected = np.array([by_recursion(tree, view.filter(view.rows == r), tree) for r in view.rows])
    answer = ft.predict_proba if view.schema.classes else ft.predict
    for rows in (view, table_of(view)):
        assert answer(tree, rows) == pytest.approx(expected, abs=1e-9 * abs(expected).max())


@pytest.mark.parametrize("splitter", [ft.binary, ft.learn_missing()])
@pytest.mark.parametrize("order", "CF")
def test_the_flat_form_agrees_with_routing_in_blocks_and_row_by_row(splitter, order):
    tree = ft.grow(noisy(200, classes=3, gaps=0.03), splitter=splitter)
    new = noisy(5000, seed=1, gaps=0.01)
    expected = np.zeros((5000, 3))
    for _, node, rows in ft.route(tree, new):
        if not node.children:
            expected[rows.rows] += np.outer(rows.weights, node.counts) / node.weight
    array = np.array([*table_of(new).values()]).T.copy(order)
    assert np.allclose(ft.predict_proba(tree, array), expected)
    assert np.allclose([ft.predict_proba(tree, row[None])[0] for row in array[:99]], expected[:99])
    assert (ft.predict(tree, array) == expected.round(9).argmax(axis=1)).all()


def test_leaf_index_gives_the_leaf_that_most_of_a_row_reaches():
    assert ft.leaf_index(stump((1, 0), (0, 2)), {"x": [-1, 1, None]}).tolist() == [0, 1, 1]


def test_the_answers_are_the_callers_own():
    tree = stump((1, 0), (0, 2))
    for answer in (
        ft.classes(tree),
        ft.predict(tree, {"x": [1]}),
        ft.predict_proba(tree, {"x": [1]}),
    ):
        answer[:] = 0
    assert ft.predict(tree, {"x": [1]}).tolist() == ["b"]
    assert ft.predict_proba(tree, {"x": [1]}).tolist() == [[0, 1]]


def test_a_regression_tree_has_no_probabilities():
    with pytest.raises(ft.DataError, match="use predict"):
        ft.predict_proba(ft.Leaf(1.0), {"x": [1]})


def test_wekas_target_predicts_by_probability_whatever_the_label():
    data = ft.dataset({"x": [0, 0]}, ["a", "b"], weights=[20, 20.00001])
    assert (ft.j48(data).prediction, *ft.predict(ft.j48(data), data)) == ("b", "a", "a")


def test_a_model_may_assign_its_weights():
    class Weighted(ft.ensemble.Model):
        def __init__(self, trees, weights):
            self.trees = trees
            self.schema = trees[0].schema
            self.weights = weights

    trees = [ft.Leaf(1.0), ft.Leaf(10.0)]
    assert ft.apply(Weighted(trees, [2, 3]), {"x": [0]}, lambda leaf: leaf.prediction) == [32]
    with pytest.raises(ft.PartError, match="2 trees, but 1 weights"):
        ft.importances(Weighted(trees, [2]))
