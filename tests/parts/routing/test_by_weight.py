import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.testing.strategies import views
from tests.helpers import noisy


@given(views())
def test_fractions_are_the_default(view):
    assert ft.cart(view, missing=ft.missing.fractions) == ft.cart(view)


@given(views())
def test_growth_prediction_pruning_and_rules_place_a_row_alike(view):
    tree = ft.cart(view, missing=ft.missing.heaviest)
    weights = [leaf.weight for leaf in ft.leaves(tree)]
    assert np.bincount(ft.leaf_index(tree, view), view.weights) == pytest.approx(weights)
    assert [rule.shares(view) @ view.weights for rule in ft.rules(tree)] == pytest.approx(weights)
    assert ft.equivalent(ft.refit(tree, view), tree)
    assert all(
        step.share == 1 for step in ft.explain(tree, [dict.fromkeys(view.schema.names)]).steps
    )


def test_limits_on_leaves_hold_when_unknown_rows_go_whole():
    data = noisy(120, gaps=0.4)
    for limit in {"min_leaf": 5}, {"stop": ft.stop.min_rows(leaf=5)}:
        tree = ft.cart(data, missing=ft.missing.heaviest, **limit)
        assert min(leaf.weight for leaf in ft.leaves(tree)) == 5


def test_a_routing_must_give_a_predicate():
    with pytest.raises(ft.PartError, match="result of the routing"):
        ft.cart(noisy(), missing=lambda view, test: 0)


def test_the_heaviest_branch_is_the_first_on_a_tie():
    data = ft.dataset({"c": list("abc")}, [0, 1, 0], weights=[0.1, 0.3, 0.1 + 0.2])
    assert ft.missing.heaviest(data, ft.Levels.each("c", "abcd")).branch == 1
    assert ft.missing.heaviest(data, ft.Levels.each("c", "yz")).branch == 0
