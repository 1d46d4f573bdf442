"""The provably best tree within a depth."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from functree.algorithms.classic import cart
from functree.algorithms.optimal import shallow as sweeps
from functree.algorithms.optimal.costs import (
    Cost,
    cheaper,
    least_loss,
    not_covered,
    objective,
    squared_error,
)
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.search import Search
from functree.algorithms.optimal.trees import build, cheapest_subtree
from functree.core.common import TOLERANCE
from functree.core.errors import check_choice, check_number, optional_import, warn
from functree.core.protocols import Target
from functree.core.view import View, check_view
from functree.parts.criteria.impurity import Impurity
from functree.tree.nodes import Leaf, Tree


def optimal(
    view: View,
    *,
    max_depth: int = 3,
    alpha: float = 0,
    impurity: Impurity | None = None,
    target: Target | None = None,
    budget: float = 1e14,
    compiled: bool | None = None,
) -> Tree:
    """The binary tree within `max_depth` of least training loss / weight + alpha x leaves.

    The loss is the target's: misclassified weight, cost or squared error. Given an `impurity`,
    which must be declared concave and never be negative, it is weight x impurity. Nothing is
    promised about new rows. Every threshold is considered, and every division of up to 12 nominal
    levels. Missing values are refused. Of trees that tie, a shallowest wins.

    Time grows exponentially with depth. After `budget` steps, a step being one row of one column
    in one sweep, the search ends with a warning that gives its lower bound. The tree is then the
    best that it found, and no worse than `cart`'s. The sweeps use numba where it is installed,
    unless `compiled` is False; the tree and the count of steps are the same either way.

    >>> weather = ft.datasets.weather()
    >>> print(ft.optimal(weather, max_depth=2, compiled=False))
    all rows (weight 14, errors 5)
    |  humidity <= 72.5 (weight 4, errors 1)
    |  |  outlook in {sunny, overcast} -> yes (weight 3, errors 0)
    |  |  outlook = rainy -> no (weight 1, errors 0)
    |  humidity > 72.5 (weight 10, errors 4)
    |  |  outlook = sunny -> no (weight 3, errors 0)
    |  |  outlook in {overcast, rainy} -> yes (weight 7, errors 1)
    """
    check_view("view", view)
    check_number("max_depth", max_depth, whole=True)
    check_number("alpha", alpha, below=True)
    check_number("budget", budget)
    check_choice("compiled", compiled, [None, True, False])
    view, price = view.as_root(target), alpha * view.weight
    statistics, cost = objective(view, impurity)
    if not (max_depth and view.schema.features):
        return Leaf.of(view)

    problem = Problem.of(view, statistics, cost, price)
    search = Search(problem, _sweep_for(cost, compiled), budget)
    (plan,), (least,), (bound,) = search.solve(problem.all_rows, max_depth, np.array([np.inf]))

    def as_leaf(rows: View) -> float:
        if impurity is None:
            return rows.summary.loss + price
        return float(cost(rows.statistics.sum(axis=0)[:, None]).item()) + price

    tree = build(problem, view, plan, max_depth)
    _, total = cheapest_subtree(tree, view, as_leaf)
    if impurity is None and total > least + 10 * TOLERANCE * as_leaf(view):
        raise not_covered(view.schema.target)  # Its leaves do not predict what costs least.
    unfinished = search.steps >= budget and cheaper(bound, least)
    # A squared error that is found from sums can lose digits, which `cart` regains at each node.
    if unfinished or view.schema.target.statistics_kind == "moments":
        greedy = cart(view, impurity=impurity, max_depth=max_depth)
        greedy, its_total = cheapest_subtree(greedy, view, as_leaf)
        tree, total = (greedy, its_total) if cheaper(its_total, total) else (tree, total)
    if unfinished and cheaper(bound, total):
        warn(
            f"optimal used up its budget of {budget:g} steps, so this tree may not be the best. "
            f"Its loss / weight + alpha x leaves is {total / view.weight:.6g}, and the lower bound "
            f"is {bound / view.weight:.6g}. Raise budget, or lower max_depth."
        )
    return tree


def _sweep_for(cost: Cost, compiled: bool | None) -> sweeps.Sweep:
    """The kernels know two costs. An impurity is called on NumPy arrays."""
    wanted = find_spec("numba") is not None if compiled is None else compiled
    if not wanted or cost not in (least_loss, squared_error):
        return sweeps.sweep
    optional_import("numba", "fast")
    from functree.algorithms.optimal import kernels

    return kernels.sweep
