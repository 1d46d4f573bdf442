"""Subtree raising, and C4.5's error-based pruning."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen

from functree.core.claims import inherits
from functree.core.common import TOLERANCE, Bools
from functree.core.errors import PartError, number, one_of
from functree.core.view import View, check_view, divide
from functree.parts.pruners.estimates import (
    Additive,
    c45_bound,
    check_measurable,
    check_suits,
    resubstitution,
)
from functree.parts.pruners.replace import replacement
from functree.parts.pruners.resending import changed_nodes, leaves_with, resent, true_to
from functree.tree.edit import refit, rows_for
from functree.tree.nodes import Leaf, Split, Tree
from functree.tree.walk import recurse, with_children


class _Pruned(NamedTuple):
    """A finished subtree, its estimated cost, and whether its tests can place all its rows."""

    tree: Tree
    cost: float
    places_all: bool = True


@frozen
class _Judge:
    """An estimate, applied to the subtrees of one tree."""

    estimate: Additive
    root: Tree

    def own_cost(self, node: Tree) -> float:
        """The cost of a leaf, or of a split's test alone."""
        if isinstance(node, Leaf):
            return self.estimate.leaf_cost(node, self.root)
        return self.estimate.split_cost(node, self.root)

    def leaf(self, node: Tree) -> _Pruned:
        """The node, cut down to a leaf."""
        return _Pruned(node.leaf, self.own_cost(node.leaf))

    def split(self, node: Split, below: Sequence[_Pruned], places_all: bool) -> _Pruned:
        """The split with these children, given whether its own test places all its rows."""
        kept = with_children(node, [child.tree for child in below])
        cost = self.own_cost(kept) + sum([child.cost for child in below])
        places_all = places_all and all(child.places_all for child in below)
        return _Pruned(kept, cost, places_all)

    def cost_if_raised(
        self, node: Split, child: _Pruned, view: View, others: Bools | None
    ) -> float:
        """What a child would cost if it had all the node's rows.

        `others` marks the rows of the other branches, unless some row is shared among branches.
        """
        if isinstance(child.tree, Leaf):
            return self.own_cost(node.leaf)
        changed = None
        tests_are_free = inherits(self.estimate, Additive, "split_cost")
        if others is not None and child.places_all and tests_are_free:
            # Then only the leaves that those rows reach can change.
            changed = leaves_with(child.tree, view.filter(others))
        if changed is None:
            changed = list(changed_nodes(child.tree, resent(child.tree, view, node.leaf)))
        return child.cost + sum([self.own_cost(new) - self.own_cost(old) for old, new in changed])


@frozen
class raising:
    """Put a node's heaviest branch in its place, if that does no worse on all the node's rows.

    The node's rows go down the raised branch again, which is then pruned afresh. A tree that was
    grown under `monotone=` stays monotone.

    - `view`: the rows that the tree was grown on.
    - `estimate`: an `Additive`. By default it is `c45_bound()`, or for regression
      `resubstitution()`.
    - `replace`: whether to try the node as a leaf too, first.
    - `slack`: favours the smaller tree by this many errors.
    - `tolerance`: of the branches whose weight is within this of the heaviest, the last is taken.

    >>> data = ft.dataset({"x": range(8)}, list("aaaabbbb"))
    >>> needless = ft.force(data, ft.Threshold("x", 0.5), ft.cart)
    >>> ft.prune.raising(data)(needless) == ft.cart(data)
    True
    """

    view: View = field(validator=lambda _, __, view: check_view("The training view", view))
    estimate: Additive | None = field(default=None, kw_only=True)
    replace: bool = field(default=False, validator=one_of(True, False), kw_only=True)
    slack: float = field(default=0.0, validator=number(), kw_only=True)
    tolerance: float = field(default=0.0, validator=number(), kw_only=True)

    @estimate.validator
    def _check(self, _: object, estimate: object) -> None:
        if estimate is not None and not isinstance(estimate, Additive):
            raise PartError(f"raising needs an ft.estimate.Additive, not {estimate!r}.")

    def __call__(self, tree: Tree) -> Tree:
        tree = true_to(self.view, tree)
        check_measurable(tree)
        estimate = self.estimate or (c45_bound() if tree.schema.classes else resubstitution())
        check_suits(estimate, tree)
        judge = _Judge(estimate, tree)
        pruned: Tree = recurse(self._prune(tree, rows_for(tree, self.view), judge)).tree
        # A raised branch has new values and new bounds, so it must be clipped again.
        return refit(pruned, self.view) if tree.schema.monotone and pruned is not tree else pruned

    def _prune(self, node: Tree, view: View, judge: _Judge) -> Generator[Any, Any, _Pruned]:
        """C4.5's rule. Each `yield` is a call, which `recurse` makes without Python's stack."""
        if isinstance(node, Leaf):
            return judge.leaf(node)
        below = yield self._prune_children(node, view, judge)
        heaviest = self._heaviest(node)
        branches = view.branches(node.predicate, len(below))
        others = None if -1 in branches else branches != heaviest

        as_leaf = judge.leaf(node)
        as_split = judge.split(node, below, places_all=others is not None)
        raised_cost = judge.cost_if_raised(node, below[heaviest], view, others)

        if self.replace and self._no_worse(as_leaf.cost, min(as_split.cost, raised_cost)):
            return as_leaf
        if self._no_worse(raised_cost, as_split.cost):
            raised = resent(below[heaviest].tree, view, node.leaf)
            return (yield self._prune(raised, view, judge))  # type: ignore[no-any-return]
        return as_split

    def _prune_children(
        self, node: Split, view: View, judge: _Judge
    ) -> Generator[Any, Any, list[_Pruned]]:
        # A test of many levels has many empty branches, which share one leaf.
        leaves = {id(child): child for child in node.children if not child.children}
        judged = {key: judge.leaf(leaf) for key, leaf in leaves.items()}
        parts = None
        below = []
        for branch, child in enumerate(node.children):
            if id(child) in judged:
                below.append(judged[id(child)])
                continue
            parts = parts or divide(view, node.predicate, len(node.children))[0]
            rows = parts.get(branch) or view.filter(np.zeros(len(view), bool))
            below.append((yield self._prune(child, rows, judge)))
        return below

    def _no_worse(self, smaller: float, larger: float) -> bool:
        return smaller <= larger + self.slack + TOLERANCE * abs(larger)

    def _heaviest(self, node: Split) -> int:
        heaviest = 0
        enough = -math.inf
        for branch, child in enumerate(node.children):
            if child.weight >= enough:
                heaviest = branch
                enough = child.weight * (1 - TOLERANCE) - self.tolerance
        return heaviest


@frozen
class error_based:
    """C4.5's pruning: replacement and raising under `c45_bound`, with a slack of 0.1 errors.

    - `view`: the rows that the tree was grown on.
    - `confidence`: that of `c45_bound`. A lower one prunes more.
    - `raising`: whether to try the heaviest branch in a node's place, as well as a leaf.
    - `slack`: favours the smaller tree by this many errors.
    - `tolerance`: is added to the slack. Branches whose weights are this close are equally heavy.

    >>> data = ft.datasets.watermelon_2()
    >>> len(ft.leaves(ft.prune.error_based(data, confidence=0.25)(ft.id3(data))))
    4
    """

    view: View = field(validator=lambda _, __, view: check_view("The training view", view))
    confidence: float = field(default=0.25, validator=number(0, 0.5, above=True), kw_only=True)
    raising: bool = field(default=True, validator=one_of(True, False), kw_only=True)
    slack: float = field(default=0.1, validator=number(), kw_only=True)
    tolerance: float = field(default=0.0, validator=number(), kw_only=True)

    def __call__(self, tree: Tree) -> Tree:
        bound = c45_bound(self.confidence)
        slack = self.slack + self.tolerance
        if not self.raising:
            return replacement(bound, slack=slack)(true_to(self.view, tree))
        pruner = raising(
            self.view, estimate=bound, replace=True, slack=slack, tolerance=self.tolerance
        )
        return pruner(tree)
