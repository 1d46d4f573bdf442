import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy

MATRIX = [[0, 1, 1], [4, 0, 4], [0.2, 0.3, 0]]


@pytest.mark.parametrize("impurity", [ft.gini, ft.entropy])
def test_splits_are_those_of_the_altered_priors(impurity):
    data = noisy(classes=3, gaps=0.1)
    criterion = ft.cost_sensitive(MATRIX, impurity)
    altered = data.reweight(np.sum(MATRIX, axis=1)[data.class_codes])
    ours, theirs = ft.thresholds(data, criterion), ft.thresholds(altered, ft.gain(impurity))
    assert [each.predicate for each in ours] == [each.predicate for each in theirs]
    assert np.divide(ours.scores, ours.scale) == pytest.approx(
        np.divide(theirs.scores, theirs.scale)
    )


def test_leaves_give_the_class_of_least_cost_and_keep_that_cost():
    tree = ft.cart(noisy(classes=3), criterion=ft.cost_sensitive(MATRIX), max_depth=2)
    for node in ft.nodes(tree):
        costs = np.array(node.counts) @ MATRIX
        assert (node.prediction, node.loss) == (costs.argmin(), pytest.approx(costs.min()))
    assert ft.Costs([[0, 0.3], [0.1 + 0.2, 0]]).decide(np.array([0.5, 0.5])) == 0


def test_pruning_and_prediction_weigh_the_costs():
    data = ft.dataset({"x": [0] * 8 + [1] * 4}, [0] * 8 + [0, 0, 0, 1])
    dear = ft.cart(data, criterion=ft.cost_sensitive([[0, 1], [20, 0]]))
    for pruner in (ft.prune.cost_complexity(0), ft.prune.reduced_error(data)):
        assert (pruner(dear).size, pruner(ft.cart(data)).size) == (3, 1)
    assert ft.predict(dear, {"x": [0, 1, None]}).tolist() == [0, 1, 1]


def test_a_class_that_costs_nothing_has_no_impurity():
    assert ft.cost_sensitive([[0, 0], [1, 0]])([[3, 0], [1, 2]]) == 0


def test_shortcuts_follow_the_impurity():
    assert ft.cost_sensitive(MATRIX).convex
    assert not ft.cost_sensitive(MATRIX, lambda p: ft.gini(p)).convex


@pytest.mark.parametrize(
    "matrix", [[[0, 1]], [[0, -0.5], [1, 0]], [[0, 0], [0, 0]], "a", [[np.inf]]]
)
def test_a_bad_matrix_is_refused(matrix):
    with pytest.raises(ft.ArgumentError, match="square matrix"):
        ft.Costs(matrix)


def test_a_matrix_for_other_classes_is_refused():
    with pytest.raises(ft.ArgumentError, match="for 3 classes, not 2"):
        ft.cart(noisy(), criterion=ft.cost_sensitive(MATRIX))


def test_a_branch_that_costs_nothing_still_shows_the_impurity_proportions():
    def strict(p):
        assert np.allclose(p.sum(axis=-1), 1)
        return ft.gini(p)

    assert ft.cost_sensitive([[0, 0], [1, 0]], strict)([[3, 0], [1, 2]]) == 0
