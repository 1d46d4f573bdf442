"""The provably best tree within a depth."""

from __future__ import annotations

from collections.abc import Sequence

from functree.algorithms.classic import cart
from functree.algorithms.optimal import shallow
from functree.algorithms.optimal.costs import Cost, cheaper, least_loss, squared_error
from functree.algorithms.optimal.objective import Objective, not_covered
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.search import Search
from functree.algorithms.optimal.trees import build, cheapest_subtree
from functree.core.common import TOLERANCE, Name
from functree.core.errors import check_choice, check_number, optional_import, warn
from functree.core.protocols import Target
from functree.core.target_form import form_of
from functree.core.view import View, check_view, in_context
from functree.engine.available import can_run, numba_installed
from functree.parts.candidates import Candidates
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.impurity import Impurity
from functree.parts.splitters.combine import binary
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

    Every threshold is considered, and every division of up to 12 nominal levels. Missing values
    are refused. Of trees that tie, a shallowest wins. Nothing is promised about new rows. In a
    forest, the features that are drawn for the root serve the whole tree.

    - `view`: the training rows.
    - `max_depth`: the most tests on a path. Time grows exponentially with it.
    - `alpha`: the price of a leaf.
    - `impurity`: if given, a leaf's loss is its weight x this impurity, which must be declared
      concave and never be negative.
    - `target`: what the leaves predict, and at what loss: misclassified weight, cost or squared
      error. By default it is the view's.
    - `budget`: the steps after which the search ends, with a warning that gives its lower bound.
      A step is one row of one column in one sweep. The tree is then no worse than `cart`'s.
    - `compiled`: whether the sweeps use numba. By default they do if it is installed. The tree
      and the count of steps are the same either way.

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
    view = view.as_root(target)
    offered = view.offered()
    objective = Objective.of(view, impurity, alpha)
    if max_depth == 0 or not offered.schema.features:
        return Leaf.of(view)

    problem = Problem.of(offered, objective)
    wanted = view.context.compiled if compiled is None else compiled
    search = Search(problem, _sweep_for(objective.cost, wanted), budget)
    solution, least, bound = search.run(max_depth)
    tree = build(problem, view, solution, max_depth)
    cost = _checked_cost(tree, view, objective, least)

    unfinished = search.exhausted and cheaper(bound, least)
    # A squared error that is found from sums can lose digits, which `cart` regains at each node.
    if unfinished or form_of(view.schema.target).statistics == "moments":
        greedy, greedy_cost = _greedy(view, offered.schema.names, objective, max_depth)
        if cheaper(greedy_cost, cost):
            tree = greedy
            cost = greedy_cost
    if unfinished and cheaper(bound, cost):
        warn(
            f"optimal used up its budget of {budget:g} steps, so this tree may not be the best. "
            f"Its loss / weight + alpha x leaves is {cost / view.weight:.6g}, and the lower bound "
            f"is {bound / view.weight:.6g}. Raise budget, or lower max_depth."
        )
    return tree


def _checked_cost(tree: Tree, view: View, objective: Objective, expected: float) -> float:
    """The tree's cost. It exceeds the search's only if the target's leaves are not the cheapest."""
    _, cost = cheapest_subtree(tree, view, objective.of_leaf)
    slack = 10 * TOLERANCE * objective.of_leaf(view)
    if objective.impurity is None and cost > expected + slack:
        raise not_covered(view.schema.target)
    return cost


def _greedy(
    view: View, names: Sequence[Name], objective: Objective, max_depth: int
) -> tuple[Tree, float]:
    """`cart`'s tree on these features, pruned for the objective, and its cost."""

    def splitter(node: View, criterion: Criterion) -> Candidates:
        return binary(node.select(names), criterion)

    plain = in_context(view, draw=None, engine=None)
    tree = cart(plain, impurity=objective.impurity, splitter=splitter, max_depth=max_depth)
    return cheapest_subtree(tree, view, objective.of_leaf)


def _sweep_for(cost: Cost, compiled: bool | None) -> shallow.Sweep:
    """The kernel knows two costs. An impurity is called on NumPy arrays."""
    if compiled is False or cost not in (least_loss, squared_error):
        return shallow.sweep
    if compiled and not numba_installed():
        optional_import("numba", "fast")  # Raises the error that names the extra.
    if not can_run("optimal", asked=bool(compiled)):
        return shallow.sweep
    from functree.algorithms.optimal import kernels

    return kernels.sweep
