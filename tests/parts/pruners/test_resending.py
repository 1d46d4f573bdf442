"""What an engine finds for the pruners is what Python's routing finds."""

import attrs
import numpy as np
import pytest

import functree as ft
from functree import estimate, prune
from functree.parts.pruners import estimates
from functree.parts.pruners.resending import changed_leaves
from tests.helpers import noisy

pytest.importorskip("numba")
DATA, OTHER = noisy(classes=3), noisy(40, 1, classes=3, weighted=True)
TREE = ft.cart(DATA, max_depth=2)


@pytest.mark.parametrize("inner", [False, True])
def test_the_leaves_that_change_are_those_of_refit(inner):
    pairs = zip(ft.nodes(TREE), ft.nodes(ft.refit(TREE, OTHER)), strict=True)
    expected = [(old.leaf, new.leaf) for old, new in pairs if inner or not old.children]
    found = changed_leaves(TREE, ft.compiled(OTHER), *[True] * inner)
    assert [old for old, _ in found] == [old for old, _ in expected]
    assert all(ft.equivalent(a, b) for (_, a), (_, b) in zip(found, expected, strict=True))
    assert changed_leaves(TREE, ft.compiled(DATA), inner) == []


@pytest.mark.parametrize(
    ("tree", "view"),
    [
        (TREE, DATA),
        (TREE.leaf, ft.compiled(DATA)),
        (TREE, ft.compiled(noisy(classes=3, gaps=0.3))),
        (TREE, ft.compiled(noisy(classes=4))),
        (ft.cart(noisy(classes=0)), ft.compiled(noisy(classes=0))),
    ],
)
def test_where_only_refit_can_tell(tree, view):
    assert changed_leaves(tree, view) is None


class dear_tests(estimate.c45_bound):
    def split_cost(self, split, root):
        return 0.05 * split.weight


@pytest.mark.parametrize("cost", [estimate.c45_bound(), estimate.pessimistic(), dear_tests()])
def test_raising_gives_pythons_tree(cost):
    raised = 0
    for seed in range(4):
        view = noisy(60, seed, classes=3)
        tree = ft.force(view, ft.Threshold(0, 0.1), ft.cart)
        fast, plain = (prune.raising(x, estimate=cost)(tree) for x in (ft.compiled(view), view))
        assert fast == plain
        raised += plain != tree
    assert raised


@pytest.mark.parametrize("path", [(0,), (0, 0)])
@pytest.mark.parametrize("change", [{"loss": 99.0}, {"loss": 0.0}, {"counts": (1.0, 1.0, 1.0)}])
def test_an_edited_node_is_renewed_as_in_python(path, change):
    node = ft.subtree(TREE, path)
    leaf = attrs.evolve(node.leaf, **change)
    edited = ft.replace(
        TREE, path, ft.Split(node.predicate, node.children, leaf) if node.children else leaf
    )
    fast, plain = (prune.raising(view)(edited) for view in (ft.compiled(DATA), DATA))
    assert fast == plain


def outputs(seed):
    return noisy(seed=seed, classes=0, gaps=0.1).assign(
        target=np.random.default_rng(seed).random((60, 2))
    )


@pytest.mark.parametrize(
    ("make", "target", "by_engine"),
    [
        (lambda seed: noisy(seed=seed, classes=3, gaps=0.1, weighted=True), None, True),
        (lambda seed: noisy(seed=seed, classes=0, gaps=0.1, weighted=True), None, True),
        (outputs, None, True),
        (lambda seed: noisy(seed=seed).assign(task="unsupervised"), None, False),
        (lambda seed: noisy(seed=seed), ft.Costs([[0, 1], [5, 0]]), False),
        (lambda seed: noisy(seed=seed, classes=0), ft.Median(), False),
    ],
)
def test_held_out_losses_and_their_squares(make, target, by_engine, monkeypatch):
    tree, held = ft.cart(make(0), target=target, max_depth=3), make(1)
    expected = estimates.held_out_losses(tree, held, 4.0)
    if by_engine:
        monkeypatch.setattr(estimates, "route", None)
    assert estimates.held_out_losses(tree, ft.compiled(held), 4.0) == pytest.approx(expected)


def test_a_raised_test_costs_what_it_does_on_all_its_new_rows():
    class by_weight(estimate.Additive):
        def split_cost(self, split, root):
            return 100 if split.weight == 12 and split.predicate.value > 1 else 2

    data = ft.dataset({"x": range(12)}, list("b" + "a" * 5 + "b" * 6))
    tree = ft.force(data, ft.Threshold("x", 0.5), ft.cart)
    for view in data, ft.compiled(data):
        assert prune.raising(view, estimate=by_weight())(tree) == tree
