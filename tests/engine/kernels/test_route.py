"""The kernel sends rows where Python does."""

import numpy as np
import pytest

import functree as ft
from functree.tree.arrays import TreeArrays
from functree.tree.send import send
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, scrambled


def visits(tree, view, inner):
    """(row, node, share), from Python's own routing."""
    position = {row: at for at, row in enumerate(view.rows)}
    return sorted(
        (position[row], place, share)
        for place, node, rows in ft.route(tree, view.reweight(np.ones(len(view))))
        if inner or not node.children
        for row, share in zip(rows.rows, rows.weights, strict=True)
    )


@pytest.mark.parametrize(("gaps", "inner", "seed"), cases([0, 0.1, 0.9], [False, True], range(2)))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY, ft.thresholds])
def test_every_row_reaches_pythons_nodes_with_its_shares(splitter, gaps, inner, seed):
    learner, rows = grows(scrambled(), 4, splitter=splitter), mixed(9, gaps=gaps)
    trees = learner(mixed(seed)), learner(ft.compiled(mixed(seed)))
    for count in 1, 2, 3, 4, 5, 7, 30:
        some = rows.filter(rows.rows >= 30 - count)
        for tree in trees:
            found = send(TreeArrays.of(tree), some, inner=inner)
            listed = np.column_stack([found.rows, found.nodes, found.shares])
            assert listed == pytest.approx(np.array(visits(trees[0], some, inner)))


@pytest.mark.parametrize("place", range(5))
def test_one_unknown_or_deeper_row_among_those_that_step_together(place):
    tree = ft.cart(ft.compiled(ft.dataset({"x": range(4)}, [0.0, 100, 110, 111])))
    for value, expected in (np.nan, 80.25), (3, 111), (2.5, 110):
        x = np.where(np.arange(5) == place, value, 0)
        assert ft.predict(tree, x[:, None]).tolist() == [
            expected * (at == place) for at in range(5)
        ]
