"""The kernel takes the nodes in Python's order, and stops where Python does."""

import numpy as np
import pytest

import functree as ft
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, same, scrambled


@pytest.mark.parametrize(("leaves", "steps", "gaps"), cases([1, 2, 3, 6, 9], [0, 1], [0, 0.2]))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY, ft.multiway])
def test_best_first_with_and_without_ties(splitter, leaves, steps, gaps):
    learner = grows(scrambled(steps=steps), 9, splitter=splitter, max_leaves=leaves)
    same(learner, mixed(leaves, rows=16, gaps=gaps))


@pytest.mark.parametrize(("size", "weight"), cases([1e-9, 1e9], [1e-3, 1e3]))
@pytest.mark.parametrize(("excess", "sizes"), [(1.9e-7, [3, 1]), (2.1e-7, [1, 3])])
def test_priorities_tie_on_the_scale_of_the_root(excess, sizes, size, weight):
    # The root's variance is 25.25, so two halves' gains tie within 2 x 25.25e-9.
    y = size * np.array([-0.5, 0.5, 10 - 0.5 * (1 + excess) ** 0.5, 10 + 0.5 * (1 + excess) ** 0.5])
    tree = same(grows(max_leaves=3), ft.dataset({"x": range(4)}, y, weights=[weight] * 4))
    assert [child.size for child in tree.children] == sizes


@pytest.mark.parametrize("max_leaves", [None, 50])
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY])
def test_growth_gives_up_just_past_its_limit(splitter, max_leaves):
    view, options = mixed(0, rows=10), {"splitter": splitter, "max_leaves": max_leaves}
    splits = sum(bool(node.children) for node in ft.nodes(ft.grow(view, **options)))
    same(grows(depth=99, max_splits=splits, **options), view)
    for each in view, ft.compiled(view, strict=True):
        with pytest.raises(ft.LimitError, match=f"passed {splits - 1} splits"):
            ft.grow(each, max_splits=splits - 1, **options)


@pytest.mark.parametrize(("share", "gaps", "seed"), cases([0.3, 0.9], [0, 0.3], range(2)))
def test_some_of_the_rows_inherit_the_tables_ranking(share, gaps, seed):
    view = mixed(seed, gaps=gaps)
    some = view.filter(np.random.default_rng(seed).random(len(view)) < share)
    same(grows(scrambled(True)), some)
    same(grows(scrambled(True)), some.select([2, 0]))
