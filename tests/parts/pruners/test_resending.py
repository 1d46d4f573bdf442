"""The pruners' shortcuts give what `refit` and `route` do."""

import attrs
import numpy as np
import pytest

import functree as ft
from functree import estimate, prune
from tests.helpers import noisy, under_each_engine

DATA = noisy(classes=3)
TREE = ft.cart(DATA, max_depth=2)


def raised_by_definition(node, view, cost):
    if not node.children:
        return node
    parts = view.partition(node.predicate)
    kept = ft.with_children(
        node, [raised_by_definition(*pair, cost) for pair in zip(node.children, parts, strict=True)]
    )
    most = max(child.weight for child in kept.children)
    *_, heaviest = (child for child in kept.children if child.weight >= most * (1 - 1e-9))
    raised = ft.refit(heaviest, view)
    if cost(raised) * cost.divisor(raised) <= cost(kept) * cost.divisor(kept) * (1 + 1e-9):
        return raised_by_definition(raised, view, cost)
    return kept


class Smoothed(ft.Majority):
    def from_counts(self, counts, classes):
        return super().from_counts(counts + 0.25, classes)


class dear_tests(estimate.c45_bound):
    def split_cost(self, split, root):
        return 0.05 * split.weight


@pytest.mark.parametrize(
    ("cost", "target"),
    [
        (estimate.c45_bound(), None),
        (estimate.pessimistic(), None),
        (estimate.pessimistic(), Smoothed()),
        (dear_tests(), None),
    ],
)
@pytest.mark.parametrize("gaps", [0, 0.02, 0.2])
def test_raising_gives_the_tree_of_its_definition(cost, target, gaps):
    changed = 0
    for seed in range(4):
        view = noisy(50, seed, classes=3, gaps=gaps, weighted=seed > 1).as_root(target)
        tree = ft.force(view, ft.Threshold(0, 0.1), lambda rows: ft.cart(rows, max_depth=4))
        expected = raised_by_definition(tree, view, cost)
        assert ft.equivalent(prune.raising(view, estimate=cost)(tree), expected)
        changed += expected != tree
    assert changed


@pytest.mark.parametrize("path", [(0,), (0, 0)])
@pytest.mark.parametrize("change", [{"weight": 99.0}, {"counts": (1.0, 1.0, 1.0)}])
def test_an_edited_node_is_renewed(path, change):
    node = ft.subtree(TREE, path)
    leaf = attrs.evolve(node.leaf, **change)
    edited = ft.replace(
        TREE, path, ft.Split(node.predicate, node.children, leaf) if node.children else leaf
    )
    for view in under_each_engine(DATA):
        assert prune.raising(view)(edited) == prune.raising(DATA)(TREE)


def outputs(seed):
    return noisy(seed=seed, classes=0, gaps=0.1).assign(
        target=np.random.default_rng(seed).random((60, 2))
    )


@pytest.mark.parametrize(
    ("make", "target"),
    [
        (lambda seed: noisy(seed=seed, classes=3, gaps=0.1, weighted=True), None),
        (lambda seed: noisy(seed=seed, classes=0, gaps=0.1, weighted=True), None),
        (outputs, None),
        (lambda seed: noisy(seed=seed).assign(task="unsupervised"), None),
        (lambda seed: noisy(seed=seed), ft.Costs([[0, 1], [5, 0]])),
        (lambda seed: noisy(seed=seed, classes=0), ft.Median()),
        (lambda seed: outputs(seed).assign(target=np.arange(1.0, 61)), ft.targets.Poisson()),
    ],
)
def test_each_nodes_held_out_loss(make, target):
    tree, held = ft.cart(make(0), target=target, max_depth=3), make(1)
    expected = np.zeros(tree.size)
    for at, node, rows in ft.route(tree, held):
        expected[at] = rows.weights @ tree.schema.target.losses(node.prediction, rows)
    for view in under_each_engine(held):
        found = [as_leaf for as_leaf, _ in estimate.validation(view).costs(tree)]
        assert found == pytest.approx(expected)


def test_a_raised_test_costs_what_it_does_on_all_its_new_rows():
    class by_weight(estimate.Additive):
        def split_cost(self, split, root):
            return 100 if split.weight == 12 and split.predicate.value > 1 else 2

    data = ft.dataset({"x": range(12)}, list("b" + "a" * 5 + "b" * 6))
    tree = ft.force(data, ft.Threshold("x", 0.5), ft.cart)
    for view in under_each_engine(data):
        assert prune.raising(view, estimate=by_weight())(tree) == tree
