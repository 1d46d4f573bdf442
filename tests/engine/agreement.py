"""Tables and criteria on which any difference between the kernel and Python shows."""

from itertools import product

import numpy as np
import pytest
from attrs import frozen

import functree as ft
from tests.helpers import in_python

MULTIWAY = ft.concat(ft.thresholds, ft.multiway)


def same(learner, view, strict=True):
    """Require Python's tree, with its losses, scores and margins, and give the compiled one."""
    tree = learner(ft.compiled(view, strict=strict))
    expected = learner(in_python(view))
    assert ft.first_difference(tree, expected) is None
    assert tree.weight == pytest.approx(expected.weight)
    for read in (
        lambda node: node.loss,
        lambda node: node.notes.get("score", 0) if node.children else 0,
        lambda node: getattr(node.predicate, "margin", 0) if node.children else 0,
    ):
        ours, theirs = (list(map(read, ft.nodes(each))) for each in (tree, expected))
        assert ours == pytest.approx(theirs, abs=1e-9 * max(map(abs, theirs)))
    return tree


def grows(criterion=None, depth=3, stop=None, **options):
    """A learner that keeps its scores."""
    stop = ft.stop.any_of(ft.stop.max_depth(depth), stop)
    return lambda view: ft.grow(view, criterion=criterion, stop=stop, keep_scores=True, **options)


def outcomes(rng, rows, classes):
    """Every class at least once. No classes means a number, and -k means k numbers."""
    if classes > 0:
        return rng.permutation(
            np.append(np.arange(classes), rng.integers(classes, size=rows))[:rows]
        )
    return rng.normal(size=(rows, -classes)) * rng.random(-classes) if classes else rng.random(rows)


def mixed(seed, classes=3, rows=30, gaps=0.0, weighted=True):
    """Columns of every kind, with repeated values, and with levels that no row has."""
    rng = np.random.default_rng(seed)
    cells = rng.integers([6, 3, 10**6, 5, 7], size=(rows, 5)) * [1.0, 2, 1, 1, 1]
    cells[rng.random(cells.shape) < gaps] = np.nan
    return ft.dataset(
        cells,
        outcomes(rng, rows, classes),
        nominal={1: range(5), 3: range(6)},
        ordinal={4: range(8)},
        classes=range(classes) or None,
        weights=rng.uniform(0.1, 2, rows) if weighted else None,
    )


def levelled(seed, levels, classes, rows=60, weighted=True):
    """Two nominal columns, of which the second has fewer levels."""
    rng = np.random.default_rng(seed)
    cells = np.column_stack([rng.permutation(rows) % count for count in (levels, levels - 1)])
    weights = rng.uniform(0.1, 2, rows) if weighted else None
    return ft.dataset(cells, outcomes(rng, rows, classes), nominal=[0, 1], weights=weights)


def cases(*axes):
    return [pytest.param(*each, id="-".join(map(str, each))) for each in product(*axes)]


@frozen
class scrambled(ft.Scorer):
    """A score that any change in any sum changes, and so any candidate may win.

    With `steps` it takes only so many values, and so ties abound.
    """

    extras: bool = False
    steps: int = 0
    convex: bool = False
    sealed = True

    def scale(self, table):
        return 1.0

    def score(self, table):
        factors = np.sqrt(2 + np.arange(table.sums[0].size)).reshape(table.sums.shape[1:])
        angle = (table.sums * factors).sum(axis=(1, 2)) + table.parent[-1] + table.missing
        if self.extras:
            whole = table.rows if table.whole_rows is None else table.whole_rows
            angle = angle + (table.rows + 0.37 * whole) @ factors[:, 0] + table.largest_missing
            low, high = map(np.nan_to_num, table.neighbours)
            angle = angle + np.sin(low) + 2 * np.sin(high) + 3 * table.continuous
            angle = angle + 0.7 * table.depth + 0.3 * table.node_rows + 0.1 * table.weight
        score = (1 + np.sin(angle)) / 2
        return np.floor(score * self.steps) if self.steps else score
