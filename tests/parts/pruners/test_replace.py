import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toolz import pipe

import functree as ft
from functree import estimate, prune
from tests.helpers import noisy, stump
from tests.parts.pruners.prunings import is_pruning, prunings, small_trees

ESTIMATES = [estimate.pessimistic(), estimate.mdl(), estimate.upper_bound(), estimate.c45_bound()]


@given(
    small_trees("classification"), st.sampled_from(ESTIMATES), st.sampled_from(["prune", "keep"])
)
def test_replacement_is_the_best_pruning_and_leaves_its_input_alone(case, cost, ties):
    (tree, _), pruner = case, prune.replacement(cost, ties=ties)
    before = copy.deepcopy(tree)
    pruned = pruner(tree)
    assert tree == before
    assert is_pruning(pruned, tree)
    assert pruner(pruned) is pruned
    assert cost(pruned) == pytest.approx(min(map(cost, prunings(tree))), rel=1e-8, abs=0)


@given(small_trees())
def test_reduced_error_is_the_smallest_of_the_best_prunings(case):
    tree, held = case
    errors = {each: estimate.validation(held)(each) for each in prunings(tree)}
    least = min(errors.values())
    smallest, largest = (prune.reduced_error(held, ties=t)(tree) for t in ("prune", "keep"))
    assert max(errors[smallest], errors[largest]) <= least * (1 + 1e-8)
    assert smallest.size <= min(each.size for each, error in errors.items() if error == least)
    assert is_pruning(smallest, largest)


@pytest.mark.parametrize("cost", ESTIMATES)
def test_a_plain_function_prunes_as_an_additive_estimate_does(cost):
    tree = ft.cart(noisy(80))
    assert prune.replacement(lambda t: cost(t))(tree) == prune.replacement(cost)(tree)


def test_a_plain_function_is_asked_again_after_a_cut():
    tree = ft.Split(ft.Threshold("x", 0), [stump((1, 0), (0, 1)), stump((2, 0), (0, 2))])
    costs = {(3, 3): 2, (3, 1): 3, (1, 3): 1, (1, 1): 0, (): 9}
    pruner = prune.replacement(lambda t: costs[tuple(child.size for child in t.children)])
    assert pruner(tree).size == 3


@pytest.mark.parametrize(
    ("pruner", "size"),
    [
        (prune.pessimistic(1.9), 3),
        (prune.pessimistic(2 - 1e-12), 1),
        (prune.pessimistic(2 + 1e-12, ties="keep"), 3),
        (prune.pessimistic(2.1, ties="keep"), 1),
        (prune.replacement(estimate.resubstitution(), slack=1.9), 3),
        (prune.replacement(estimate.resubstitution(), slack=2), 1),
        (prune.mdl(32), 1),
        (prune.mdl(32, ties="keep"), 3),
        (prune.upper_bound(), 3),
    ],
)
def test_a_split_that_saves_two_errors_of_eight(pruner, size):
    assert pruner(stump((4, 0), (1, 3))).size == size


def test_the_named_pruners_are_cases_of_replacement():
    assert prune.pessimistic() == prune.replacement(estimate.pessimistic(0.5))
    assert prune.upper_bound(ties="keep") == prune.replacement(
        estimate.upper_bound(0.25), ties="keep"
    )


def test_pruners_compose_and_share_what_they_leave_alone():
    kept = stump((9, 0), (0, 9))
    tree = ft.Split(ft.Threshold("y", 0), [kept, stump((5, 0), (4, 1))])
    pruned = pipe(tree, prune.pessimistic(), prune.cost_complexity(0.01), prune.collapse)
    assert pruned.children[0] is kept
    assert pruned.size == 5


@given(small_trees("classification"))
def test_collapse_changes_no_leafs_prediction_and_leaves_no_idle_split(case):
    tree, _ = case
    collapsed = prune.collapse(tree)
    for path, node in ft.paths(collapsed):
        said = {each.prediction for each in ft.nodes(ft.subtree(tree, path))}
        assert (len(said) > 1) == bool(node.children)
