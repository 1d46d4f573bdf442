from contextlib import nullcontext
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree import estimate, prune
from tests.helpers import noisy, stump
from tests.parts.pruners.prunings import is_pruning, prunings, small_trees

risk = estimate.resubstitution()


@given(small_trees(), st.sampled_from([0, 0.01, 0.07, 0.3]))
def test_it_is_the_smallest_of_the_best_prunings(case, share):
    tree, _ = case
    alpha = share * risk(tree.leaf)
    costs = {each: risk(each) + alpha * len(ft.leaves(each)) for each in prunings(tree)}
    pruned, least = prune.cost_complexity(alpha)(tree), min(costs.values())
    assert costs[pruned] <= least + 1e-8 * risk(tree.leaf)
    assert pruned.size <= min(each.size for each, cost in costs.items() if cost == least)


@given(small_trees())
def test_the_sequence_is_nested_and_says_what_its_trees_are(case):
    tree, held = case
    sequence = prune.weakest_links(tree)
    assert sequence[-1] == tree.leaf
    assert all(is_pruning(b, a) and b.size < a.size for a, b in pairwise(sequence))
    assert sequence.alphas[0] == 0
    assert all(a < b for a, b in pairwise(sequence.alphas))
    assert sequence.sizes == tuple(len(ft.leaves(each)) for each in sequence)
    for found, measure in [
        (sequence.risks, risk),
        (sequence.errors(held), estimate.validation(held)),
    ]:
        expected = [measure(each) for each in sequence]
        assert found == pytest.approx(expected, abs=1e-9 * max(expected))


@pytest.mark.parametrize("classes", [0, 3])
def test_each_alpha_is_where_two_neighbours_cost_the_same(classes):
    sequence = prune.weakest_links(ft.cart(noisy(200, classes=classes)))
    slopes = -np.diff(sequence.risks) / np.diff(sequence.sizes)
    assert sequence.alphas[1:] == pytest.approx(slopes)
    for k, alpha in enumerate(sequence.alphas[1:], 1):
        assert [sequence.place(alpha * f) for f in (1 - 1e-7, 1 - 1e-12)] == [k - 1, k]
    assert sequence[1:3] == [sequence[1], sequence[2]]
    assert f"{len(sequence)} trees, from {sequence.sizes[0]} leaves" in repr(sequence)


def test_links_that_tie_but_for_rounding_are_cut_together():
    sides = [stump((9, 0), (0, 0.3)), stump((0, 9), (0.1 + 0.2, 0))]
    assert prune.weakest_links(ft.Split(ft.Threshold("y", 0), sides)).sizes == (4, 2, 1)
    assert prune.weakest_links(stump((0.7, 0.1), (0.7, 0.2))).sizes == (1,)


def test_an_impurity_can_be_the_risk():
    tree = ft.Split(ft.Levels.each("c", "pqr"), [*stump((3, 1), (4, 0)).children, ft.Leaf("a", 0)])
    alpha = (ft.gini([7, 1]) - ft.gini([3, 1]) / 2) / 2
    assert prune.weakest_links(tree, impurity=ft.gini).alphas == pytest.approx((0, alpha))
    sizes = [prune.cost_complexity(f * alpha, impurity=ft.gini)(tree).size for f in (0.9, 1.1)]
    assert sizes == [4, 1]


def test_the_only_impurity_of_a_regression_tree_is_its_variance():
    tree = ft.cart(noisy(classes=0))
    assert prune.weakest_links(tree, impurity=ft.variance) == prune.weakest_links(tree)
    median = ft.cart(noisy(classes=0), target=ft.Median())
    for refused, impurity in [(tree, ft.gini), (median, ft.variance)]:
        with pytest.raises(ft.PartError, match="without impurity="):
            prune.weakest_links(refused, impurity=impurity)


def test_very_light_rows_are_not_taken_for_an_underflowed_target():
    data = ft.dataset({"x": [1, 2]}, [0.0, 0.5], weights=[1e-302, 1e-302])
    assert ft.prune.weakest_links(ft.cart(data)).sizes == (2, 1)


def test_an_infinite_loss_counts_only_while_its_node_is_a_leaf():
    sequence = prune.weakest_links(
        ft.Split(
            ft.Threshold("y", 0), [stump((9, 0), (0, 1)), ft.Leaf.from_counts({"a": 0, "b": 9})]
        )
    )
    assert sequence.over_leaves([1, np.inf, 2, 4, 8]).tolist() == [14, np.inf, 1]
    assert sequence.over_leaves([1, 16, np.inf, 4, 8]).tolist() == [np.inf, 24, 1]


def test_a_tree_of_no_weight_and_light_leaves_have_their_risks():
    assert prune.weakest_links(ft.Leaf("a", weight=0)).risks == (0,)
    light = prune.weakest_links(stump((0.3, 0.1), (0, 0.6)), impurity=ft.gini)
    assert light.risks == pytest.approx([0.4 * ft.gini([3, 1]), ft.gini([3, 7])])


def test_a_split_that_does_harm_goes_at_an_alpha_of_nothing():
    harmful = ft.Split(
        ft.Threshold("x", 0), stump((3, 2), (2, 3)).children, ft.Leaf.from_counts({"a": 10, "b": 0})
    )
    assert (prune.weakest_links(harmful).alphas, prune.cost_complexity(0)(harmful).size) == (
        (0,),
        1,
    )


def test_a_target_without_a_loss_can_be_pruned_only_by_an_impurity_of_classes():
    class Voting(ft.Majority):
        has_loss = False

    tree = ft.cart(noisy(), target=Voting())
    assert prune.weakest_links(tree, impurity=ft.gini).sizes[-1] == 1
    with pytest.raises(ft.PartError, match="needs a loss"):
        prune.weakest_links(tree)


@pytest.mark.parametrize(
    ("y", "weight", "refused"),
    [
        ([0, 1e-160], 1, True),
        ([0, 1e-145], 1, False),
        ([1e-160] * 2, 1, False),
        ([0, 1e-139], 1e-30, False),
    ],
)
def test_only_squared_errors_that_underflowed_are_refused(y, weight, refused):
    tree = ft.cart(ft.dataset({"x": [1, 2]}, y, weights=[weight] * 2))
    with pytest.raises(ft.DataError, match="underflow") if refused else nullcontext():
        assert prune.weakest_links(tree).sizes[-1] == 1
    by_hand = ft.Split(ft.Threshold("x", 0), [ft.Leaf(float(value)) for value in y])
    assert prune.weakest_links(by_hand).sizes[-1] == 1


def test_a_node_that_is_never_a_leaf_adds_nothing_even_if_its_loss_is_infinite():
    sides = [stump((9, 0), (0, 9)), stump((0, 9), (9, 0))]
    sequence = prune.weakest_links(ft.Split(ft.Threshold("y", 0), sides))
    assert sequence.over_leaves([1, np.inf, 2, 4, 1e30, 8, 16]).tolist() == [30, 1]
