"""A test of many levels has mostly empty branches. They stay in the tree, and take no work."""

import numpy as np
import pytest

import functree as ft
from functree.targets import Poisson


def table(levels):
    """The same rows, whatever the number of levels declared."""
    rng = np.random.default_rng(0)
    a, b = rng.integers(6, size=(2, 300))
    y = ((a + b) % 2) ^ (rng.random(300) < 0.1)
    return ft.dataset({"a": a, "b": b}, y, nominal={"a": range(levels), "b": range(levels)})


def filled(tree):
    return [(path, node.counts) for path, node in ft.paths(tree) if node.weight]


@pytest.mark.parametrize("learner", [ft.c45, ft.id3, lambda view: ft.c45(view, raising=False)])
def test_empty_branches_stay_and_change_nothing(learner):
    few, many = learner(table(6)), learner(table(1000))
    assert ft.depth(many) == 2
    assert filled(many) == filled(few)
    assert many.size == 1 + 1000 * sum(bool(node.children) for node in ft.nodes(many))
    assert ft.first_difference(many, ft.cut(many, [3])) == (3,)
    rows = {"a": [0, 0, 999], "b": [1, 999, 0]}
    answering = [ft.subtree(many, [0, 1]), ft.subtree(many, [0]), many]
    assert list(ft.predict(many, rows)) == [node.prediction for node in answering]


@pytest.mark.parametrize(
    "pruner",
    [
        lambda _, estimate: ft.prune.replacement(estimate),
        lambda view, estimate: ft.prune.raising(view, estimate=estimate),
    ],
)
def test_pruning_does_not_judge_each_empty_branch(pruner):
    judged = []

    class counting(ft.estimate.Additive):
        def leaf_cost(self, leaf, root):
            judged.append(leaf)
            return leaf.loss + 0.01

    view = table(1000)
    tree = ft.id3(view)
    pruner(view, counting())(tree)
    assert len(judged) < tree.size / 20


def test_each_empty_branch_still_counts_in_an_estimate():
    view = table(1000)
    tree = ft.id3(view)
    assert ft.depth(ft.prune.pessimistic(0.5)(tree)) == 0
    pruner = ft.prune.raising(view, estimate=ft.estimate.pessimistic(0.5), replace=True)
    assert ft.depth(pruner(tree)) == 0


def test_splits_of_one_feature_share_their_test():
    first, second = ft.id3(table(1000)).children[:2]
    assert first.predicate is second.predicate
    bools, numbers = (ft.dataset({"c": x}, [0, 1], nominal=["c"]) for x in ([False, True], [0, 1]))
    assert "c = True" in str(ft.id3(bools))
    assert "c = 1" in str(ft.id3(numbers))


def poisson_tree(view):
    return ft.cart(view, target=Poisson())


@pytest.mark.parametrize("one_se", [False, True])
def test_an_infinite_held_out_loss_rules_out_only_the_subtrees_that_have_it(one_se):
    view = ft.dataset({"x": range(6)}, [0, 1, 0, 3, 4, 5], task="regression")
    scores = ft.prune.alpha_scores(poisson_tree, view, folds=3)
    errors = dict(zip(scores["alpha"], scores["error"], strict=True))
    assert errors[0] == np.inf
    assert errors[ft.prune.choose_alpha(poisson_tree, view, folds=3, one_se=one_se)] < np.inf


def test_losses_that_are_all_infinite_are_told():
    view = ft.dataset({"x": range(6)}, [0, 0, 0, 0, 0, 5], task="regression")
    with pytest.warns(UserWarning, match="infinite loss"):
        alpha = ft.prune.choose_alpha(poisson_tree, view, folds=3)
    assert ft.depth(ft.prune.cost_complexity(alpha)(poisson_tree(view))) == 0
