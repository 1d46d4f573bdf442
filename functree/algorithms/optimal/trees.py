"""From the search's solution to a tree, and what a tree costs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from functree.algorithms.optimal.costs import cheaper
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.search import Solution
from functree.algorithms.optimal.shallow import column_blocks, costs_of_cuts
from functree.core.common import Bools
from functree.core.view import View
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Fork, fold_placed, route, unfold, with_children


class _Seed(NamedTuple):
    """A node to build: its rows as a view and as a set, its solution, and the depth left."""

    view: View
    rows: Bools
    solution: Solution | None
    depth: int


def build(problem: Problem, view: View, solution: Solution | None, depth: int) -> Tree:
    """Turn the solution for all the rows into a tree."""

    def step(seed: _Seed) -> Leaf | Fork[_Seed]:
        leaf = Leaf.of(seed.view)
        if seed.depth == 0 or seed.view.is_pure:
            return leaf
        split = seed.solution or best_stump(problem, seed.rows)
        if split is None:
            return leaf
        column = problem.columns[split.column]
        ranks = problem.ranks[split.column]
        low = ranks <= split.cut
        sides = [(seed.rows & low, split.left), (seed.rows & ~low, split.right)]
        # The earliest nominal level takes the first branch, wherever it stands in this column.
        sides.sort(key=lambda side: column.values[ranks[side[0]]].min())
        test = column.test(*(ranks[rows] for rows, _ in sides))
        depth_left = seed.depth - 1 if seed.solution else 0
        parts = zip(seed.view.partition(test), sides, strict=True)
        return Fork(test, [_Seed(part, *side, depth_left) for part, side in parts], leaf)

    return unfold(step, _Seed(view, problem.all_rows[0], solution, depth))


def best_stump(problem: Problem, rows: Bools) -> Solution | None:
    """The earliest column's lowest cut of least cost, if that is cheaper than a leaf."""
    best = None
    least = np.inf
    lowest = problem.ranks[:, rows].min(axis=1)
    highest = problem.ranks[:, rows].max(axis=1)
    for block in column_blocks(problem, 1):
        leaves, stumps = costs_of_cuts(problem, rows[:, None], block)
        places, columns = problem.cuts[block].T.nonzero()
        columns += block.start
        cuts = problem.ranks[columns, problem.orders[columns, places]]
        separates = (lowest[columns] <= cuts) & (cuts < highest[columns])
        costs = np.where(separates, stumps[:, 0].astype(float) + 2 * problem.price, np.inf)
        least = min(least, float(leaves.min()) + problem.price)
        if cheaper(costs.min(initial=np.inf), least):
            least = costs.min()
            tied = np.flatnonzero(~cheaper(least, costs))
            at = tied[columns[tied].argmin()]
            best = Solution(columns[at], cuts[at], None, None)
    return best


def cheapest_subtree(tree: Tree, view: View, cost: Callable[[View], float]) -> tuple[Tree, float]:
    """The tree without the splits that do not pay, and its total, given the cost of a leaf."""
    as_leaves = {place: cost(rows) for place, _, rows in route(tree, view)}

    def step(place: int, node: Tree, below: Sequence[tuple[Tree, float]]) -> tuple[Tree, float]:
        total = sum(cost for _, cost in below)
        if below and cheaper(total, as_leaves[place]):
            return with_children(node, [child for child, _ in below]), total
        return node.leaf, as_leaves[place]

    return fold_placed(step, tree)
