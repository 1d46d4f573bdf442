"""Pre-pruning: stop rules that ask whether a split will hold up on new data."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE
from functree.core.errors import PartError, a_part, call, number, one_of, part_name
from functree.core.light import refuse_if_light
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.divergence import chi_square
from functree.parts.criteria.significance import chi_square_tail
from functree.parts.stop_rules.rules import Rule
from functree.tree.nodes import Leaf, Split, Tree


@frozen
class unless_improves(Rule):
    """Split only if the split, with leaves beneath it, lowers an estimate from `ft.estimate`.

    The estimate sees the node in its place under the splits that lead to it, so a validation view
    descends with the training view. `ties="split"` also takes a split that changes nothing.

    >>> train, held = ft.datasets.watermelon_holdout()
    >>> tree = ft.id3(train, stop=ft.stop.unless_improves(ft.estimate.validation(held)))
    >>> len(ft.leaves(tree)), round(ft.error(tree, held) * 7)
    (3, 2)
    """

    estimate: Callable[[Tree], float] = field(validator=a_part)
    ties: str = field(default="stop", validator=one_of("stop", "split"), kw_only=True)

    def after(self, view: View, candidate: Candidate) -> bool:
        # Without its parent, a node that declines to fit has nothing to be compared with.
        if view.summary.prediction is None:
            return True
        leaf = Leaf.of(view)
        children = [Leaf.of(part, leaf) for part in view.partition(candidate.predicate)]
        split = Split(candidate.predicate, children, leaf)
        kept, cut = (estimate_of(self.estimate, _in_place(node, view)) for node in (split, leaf))
        slack = TOLERANCE * abs(cut)
        return kept >= cut - slack if self.ties == "stop" else kept > cut + slack


def estimate_of(estimate: Callable[[Tree], float], tree: Tree) -> float:
    """Call an estimate, and check what it returns."""
    value = call("estimate", estimate, tree)
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        raise PartError(f"The estimate {part_name(estimate)} must give a number, not {value!r}.")
    return float(value)


def _in_place(node: Tree, view: View) -> Tree:
    """Rebuild the splits above a node. The branches that lead elsewhere get stand-in leaves."""
    own = node.leaf

    def stand_in(weight: float) -> Leaf:
        return Leaf(own.prediction, weight, 0.0, own.schema)

    for turn in view.path or ():
        unit = node.weight / turn.weights[turn.branch]
        children: list[Tree] = [stand_in(unit * weight) for weight in turn.weights]
        children[turn.branch] = node
        node = Split(turn.predicate, children, stand_in(unit * sum(turn.weights)))
    return node


@frozen
class unless_significant(Rule):
    """Split only if a chi-square test of branch against class passes: p x compared < level.

    `compared` is the number of candidates at the node, over all features and cuts. Without this
    correction of Bonferroni's, the best of many useless splits would look significant.

    >>> rng = np.random.default_rng(0)
    >>> noise = ft.dataset(rng.random((200, 10)), rng.integers(2, size=200))
    >>> ft.depth(ft.cart(noise, stop=ft.stop.unless_significant(0.05)))
    0
    """

    level: float = field(default=0.05, validator=number(0, 1, above=True))
    corrected: bool = field(default=True, validator=one_of(True, False), kw_only=True)

    def after(self, view: View, candidate: Candidate) -> bool:
        statistic = chi_square().score(candidate.table).item()
        occupied = candidate.table.sums[0] > 0
        freedom = (occupied.any(axis=1).sum() - 1) * (occupied.any(axis=0).sum() - 1)
        p = chi_square_tail(statistic, int(freedom))
        stops = p * (candidate.compared if self.corrected else 1) >= self.level
        if stops:
            refuse_if_light(view, self)
        return stops
