"""Subtree raising, and C4.5's error-based pruning."""

from __future__ import annotations

import math
from collections.abc import Generator
from itertools import groupby
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE
from functree.core.errors import DataError, PartError, number, one_of
from functree.core.view import View, check_view, divide
from functree.parts.pruners.estimates import Additive, c45_bound, check_measurable, resubstitution
from functree.parts.pruners.replace import replacement
from functree.parts.pruners.resending import changed_leaves
from functree.parts.targets.classes import Majority
from functree.tree.compare import equivalent
from functree.tree.edit import Refitting, refit, refit_step, rows_for
from functree.tree.nodes import Leaf, Split, Tree, nodes
from functree.tree.walk import Sprout, recurse, unfold, with_children


@frozen
class raising:
    """Put a node's heaviest branch in its place, if that does no worse on all the node's rows.

    `view` is the one that the tree was grown on: its rows go down the raised branch again, which
    is then pruned afresh. `estimate` is `Additive`; by default it is `c45_bound()`, or for
    regression `resubstitution()`. `replace=True` also tries the node as a leaf, first. `slack`
    favours the smaller tree by that many errors. Of branches within `tolerance` of the heaviest,
    the last is taken.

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
        tree = _true_to(self.view, tree)
        check_measurable(tree)
        estimate = self.estimate or (c45_bound() if tree.schema.classes else resubstitution())
        # The node is kept beside its cost so that its id stays its own.
        settled: dict[int, tuple[Tree, float]] = {}

        def own_cost(node: Tree) -> float:
            if id(node) in settled:
                return settled[id(node)][1]
            if isinstance(node, Leaf):
                return estimate.leaf_cost(node, tree)
            return estimate.split_cost(node, tree)

        def cost(top: Tree) -> float:
            total, pending = 0.0, [(top, 1)]
            while pending:
                node, times = pending.pop()
                total += times * own_cost(node)
                if node.children and id(node) not in settled:  # Empty branches share one leaf.
                    runs = (list(run) for _, run in groupby(node.children, id))
                    pending += [(run[0], times * len(run)) for run in runs]
            return total

        def prune(node: Tree, view: View) -> Generator[Any, Tree, Tree]:
            while isinstance(node, Split):
                children = list(node.children)
                if below := [branch for branch, child in enumerate(children) if child.children]:
                    parts, _ = divide(view, node.predicate, len(children))
                    for branch in below:
                        rows = parts.get(branch) or view.filter(np.zeros(len(view), bool))
                        children[branch] = yield prune(children[branch], rows)
                kept = with_children(node, children)
                heaviest = self._heaviest(children)
                seed: Refitting = (heaviest, view, node.leaf)
                changed = changed_leaves(heaviest, view) if estimate.tests_are_free else None
                raised = unfold(_send_again, seed) if changed is None else None
                as_leaf, as_kept, as_raised = cost(node.leaf), cost(kept), cost(raised or heaviest)
                as_raised += sum(cost(new) - cost(old) for old, new in changed or ())
                if self.replace and self._no_worse(as_leaf, min(as_kept, as_raised)):
                    return node.leaf
                if not self._no_worse(as_raised, as_kept):
                    settled[id(kept)] = (kept, as_kept)
                    return kept
                node = raised or unfold(_send_again, seed)
            return node

        cost(tree.leaf)  # An estimate that cannot judge this tree says so even of a lone leaf.
        return recurse(prune(tree, rows_for(tree, self.view)))

    def _no_worse(self, smaller: float, larger: float) -> bool:
        return smaller <= larger + self.slack + TOLERANCE * abs(larger)

    def _heaviest(self, children: list[Tree]) -> Tree:
        record, enough = children[0], -math.inf
        for child in children:
            if child.weight >= enough:
                record, enough = child, child.weight * (1 - TOLERANCE) - self.tolerance
        return record


def _send_again(seed: Refitting) -> Tree | Sprout[Refitting]:
    node, view, parent = seed
    # Raising only adds rows. Where it has added no weight, the subtree stands as it is.
    if view.fractions is None and Leaf.of(view, parent) == node.leaf:
        return node
    return refit_step(seed)


def _is_true_to(view: View, tree: Tree) -> bool:
    """Whether an engine can confirm that every node has these rows' counts, and the usual label."""
    if changed_leaves(tree, view, inner=True) != []:
        return False
    target, classes = view.schema.target, view.schema.classes
    assert isinstance(target, Majority)
    return all(
        target.from_counts(np.array(node.counts), classes)[:3]
        == (node.prediction, node.weight, node.loss)
        for node in nodes(tree)
        if node.weight
    )


def _true_to(view: View, tree: Tree) -> Tree:
    """The tree, with its weights renewed if it was written or edited by hand."""
    if tree.schema.features and _is_true_to(rows_for(tree, view), tree):
        return tree
    fresh = refit(tree, view)
    if tree.schema.features and not (
        equivalent(fresh.leaf, tree.leaf) and math.isclose(fresh.weight, tree.weight, rel_tol=1e-6)
    ):
        raise DataError(
            f"This pruner needs the view that the tree was grown on, of weight {tree.weight:g}, "
            f"and this one, of weight {view.weight:g}, has other rows. See ft.refit."
        )
    return tree if tree.schema.features and equivalent(fresh, tree) else fresh


@frozen
class error_based:
    """C4.5's pruning: replacement and raising under `c45_bound`, with a slack of 0.1 errors.

    `view` is the one that the tree was grown on. `slack` and `tolerance` are as in `raising`.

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
        bound, slack = c45_bound(self.confidence), self.slack + self.tolerance
        if not self.raising:
            return replacement(bound, slack=slack)(_true_to(self.view, tree))
        pruner = raising(
            self.view, estimate=bound, replace=True, slack=slack, tolerance=self.tolerance
        )
        return pruner(tree)
