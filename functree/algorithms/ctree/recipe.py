"""Conditional inference trees."""

from __future__ import annotations

from functree.algorithms.classic import check_learned, limits
from functree.algorithms.ctree.choice import by_test
from functree.algorithms.ctree.cuts import cuts
from functree.algorithms.ctree.independence import independence
from functree.algorithms.ctree.sizes import min_share, most_rows
from functree.core.errors import check_number
from functree.core.view import View, check_view
from functree.growth.grow import grow
from functree.parts.candidates import Splitter
from functree.parts.criteria.divergence import chi_square
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import variance
from functree.parts.routing.by_weight import Routing
from functree.parts.stop_rules.rules import Stop
from functree.targets.survival import LogRankScores
from functree.tree.edit import refit
from functree.tree.nodes import Tree


def ctree(
    view: View,
    *,
    alpha: float = 0.05,
    min_split: float = 20,
    min_leaf: float = 7,
    max_depth: int | None = None,
    stop: Stop | None = None,
    splitter: Splitter = cuts,
    missing: Routing = most_rows,
) -> Tree:
    """The conditional inference tree of Hothorn, Hornik and Zeileis (2006), as partykit has it.

    Each node tests every column against the target, and cuts the one of least p-value. Growth ends
    where none is significant, so there is no pruning. The parts are in `ft.inference`.

    - `view`: rows whose target is classes, a number or a censored time. Weights are repeat counts.
    - `alpha`: a column's adjusted p-value must be below this. With 1, every column passes.
    - `min_split`: the weight that a node needs to be tested.
    - `min_leaf`: the known weight that each side needs. It also needs 1% of the node's weight.
    - `max_depth`: the most tests on a path.
    - `stop`: a further stop rule.
    - `splitter`: what cuts the chosen column.
    - `missing`: where a row with a gap goes.

    >>> x = np.arange(40)
    >>> print(ft.ctree(ft.dataset({"x": x, "noise": x % 3}, x >= 25)))
    all rows (weight 40, errors 15, statistic 27.44, p 3.243e-07)
    |  x <= 24 or missing -> False (weight 25, errors 0)
    |  x > 24 -> True (weight 15, errors 0)
    """
    check_view("view", view)
    check_number("min_leaf", min_leaf)
    censored = view.schema.task == "survival"
    tree = grow(
        view,
        splitter=by_test(splitter, test=independence(view), alpha=alpha),
        # Among one column's cuts, these rank as the test's own statistic does.
        criterion=chi_square() if view.schema.classes else gain(variance),
        stop=min_share(0.01) | limits(max_depth, min_split, min_leaf, stop=stop),
        target=LogRankScores.of(view) if censored else None,
        missing=missing,
    )
    check_learned("ctree", view, tree, min_leaf)
    return refit(tree, view, target=view.schema.target) if censored else tree
