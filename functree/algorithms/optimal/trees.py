"""From the search's plan to a tree, and what a tree costs."""

from collections.abc import Callable, Sequence

import numpy as np

from functree.algorithms.optimal.costs import cheaper
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.search import Plan
from functree.algorithms.optimal.shallow import column_blocks, costs_of_cuts
from functree.core.common import Bools
from functree.core.view import View
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Fork, fold_placed, route, unfold, with_children

# A node's rows, the same as a set of the problem's, its plan, and the depth that is left.
Seed = tuple[View, Bools, Plan | None, int]


def build(problem: Problem, view: View, plan: Plan | None, depth: int) -> Tree:
    """Carry out a plan for all the rows."""

    def step(seed: Seed) -> Leaf | Fork[Seed]:
        view, rows, plan, depth = seed
        leaf = Leaf.of(view)
        if not depth or view.is_pure or not (split := plan or best_stump(problem, rows)):
            return leaf
        column, ranks = problem.columns[split.column], problem.ranks[split.column]
        low = ranks <= split.cut
        sides = [(rows & low, split.left), (rows & ~low, split.right)]
        # The earliest nominal level takes the first branch, wherever it stands in this column.
        sides.sort(key=lambda side: column.values[ranks[side[0]]].min())
        test = column.test(*(ranks[held] for held, _ in sides))
        parts = zip(view.partition(test), sides, strict=True)
        return Fork(test, [(part, *side, depth - 1 if plan else 0) for part, side in parts], leaf)

    root: Seed = (view, problem.all_rows[0], plan, depth)
    return unfold(step, root)


def best_stump(problem: Problem, rows: Bools) -> Plan | None:
    """The earliest column's lowest cut of least cost, if that is cheaper than a leaf."""
    best, least, held = None, np.inf, problem.ranks[:, rows]
    lowest, highest = held.min(axis=1), held.max(axis=1)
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
            best = Plan(columns[at], cuts[at], None, None)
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
