"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984)."""

from __future__ import annotations

import heapq
from bisect import bisect
from collections.abc import Sequence
from typing import overload

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.core.common import TOLERANCE, Array, Floats, lazy
from functree.core.errors import PartError, check_number, number
from functree.core.protocols import no_loss
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.criteria.gain import check_impurity_kind
from functree.parts.criteria.impurity import Impurity, Measure
from functree.parts.pruners.estimates import check_measurable
from functree.parts.pruners.held_out import held_out_losses
from functree.tree.arrays import TreeArrays
from functree.tree.nodes import Tree, nodes
from functree.tree.walk import families, with_children


@frozen
class cost_complexity:
    """The smallest subtree that minimises risk / total weight + alpha x leaves.

    - `alpha`: the price of a leaf. rpart's cp is alpha x total weight / the root's risk.
    - `impurity`: makes the risk weight x impurity, and alpha scikit-learn's `ccp_alpha`. Without
      it, the risk is the training loss: misclassified weight, cost, or squared error.

    >>> tree = ft.id3(ft.datasets.watermelon_2())
    >>> [len(ft.leaves(ft.prune.cost_complexity(alpha)(tree))) for alpha in (0, 0.05, 1)]
    [9, 4, 1]
    """

    alpha: float = field(validator=number())
    impurity: Impurity | None = field(default=None, kw_only=True)

    @impurity.validator
    def _check(self, _: object, impurity: object) -> None:
        if impurity is not None:
            check_impurity_kind("impurity", impurity)

    def __call__(self, tree: Tree) -> Tree:
        return weakest_links(tree, impurity=self.impurity).at(self.alpha)


@frozen(slots=False, repr=False)
class PruningSequence(Sequence[Tree]):
    """The nested subtrees that are optimal as alpha rises, from the largest to the root alone.

    `weakest_links` makes one from `tree`. Item k is optimal from `alphas[k]` up to the next. It has
    `sizes[k]` leaves and a risk of `risks[k]`, as a share of the total weight. Trees are built only
    when they are asked for.

    >>> sequence = ft.prune.weakest_links(ft.id3(ft.datasets.watermelon_2()))
    >>> sequence.sizes, len(ft.leaves(sequence[1]))
    ((9, 6, 4, 3, 1), 6)
    """

    tree: Tree
    alphas: tuple[float, ...]
    # For each node in preorder: its risk, the first item in which it is no split, and its parent.
    _node_risks: tuple[float, ...]
    _cut_at: tuple[int, ...]
    _parents: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.alphas)

    @overload
    def __getitem__(self, item: int) -> Tree: ...
    @overload
    def __getitem__(self, item: slice) -> list[Tree]: ...
    def __getitem__(self, item: int | slice) -> Tree | list[Tree]:
        if isinstance(item, slice):
            return [self[k] for k in range(len(self))[item]]
        k = range(len(self))[item]
        listed = list(nodes(self.tree))
        pruned = listed.copy()
        for at, split, children in families(listed):
            cut = self._cut_at[at] <= k
            pruned[at] = split.leaf if cut else with_children(split, [pruned[c] for c in children])
        return pruned[0]

    def __repr__(self) -> str:
        return f"<PruningSequence of {len(self)} trees, from {self.sizes[0]} leaves to 1>"

    def place(self, alpha: float) -> int:
        """Which item is optimal at this alpha."""
        check_number("alpha", alpha)
        return bisect(self.alphas, alpha * (1 + TOLERANCE)) - 1

    def at(self, alpha: float) -> Tree:
        """The subtree that is optimal at this alpha."""
        return self[self.place(alpha)]

    def over_leaves(self, values: ArrayLike) -> Floats:
        """Given a number for each node in preorder, sum it over each subtree's leaves."""
        values = np.asarray(values, float)
        # A node is a leaf from the item in which it is cut until that in which its parent is.
        first = np.array(self._cut_at)
        last = np.append(first, len(self))[list(self._parents)]
        values = np.where(first < last, values, 0)

        def running(amounts: Array) -> Floats:
            bins = len(self) + 1
            changes = np.bincount(first, amounts, bins) - np.bincount(last, amounts, bins)
            return changes.cumsum()[:-1]

        # An infinite loss could not be taken off the sum again, so those are counted apart.
        infinite = values == np.inf
        sums = running(np.where(infinite, 0, values))
        sums[running(infinite) > 0] = np.inf
        return sums

    @lazy
    def sizes(self) -> tuple[int, ...]:
        """The number of leaves of each subtree."""
        return tuple(self.over_leaves(np.ones(self.tree.size)).astype(int).tolist())

    @lazy
    def risks(self) -> tuple[float, ...]:
        """The training risk of each subtree, as a share of the total weight."""
        return tuple(self.over_leaves(self._node_risks).tolist())

    def errors(self, held: View) -> tuple[float, ...]:
        """Each subtree's `ft.estimate.validation` on other rows, in one pass."""
        losses = self.over_leaves(held_out_losses(self.tree, held)[0])
        return tuple((losses.clip(min=0) / held.weight).tolist())


def weakest_links(tree: Tree, *, impurity: Impurity | None = None) -> PruningSequence:
    """Cut, again and again, the splits with the least (risk as leaf - risk) / (leaves - 1).

    The sequence is exact, and links that tie are cut together. Its first tree, at alpha 0, has
    already lost the splits that lower no risk.

    - `tree`: any tree.
    - `impurity`: makes the risk weight x impurity. Without it, the risk is the training loss.

    >>> sequence = ft.prune.weakest_links(ft.id3(ft.datasets.watermelon_2()))
    >>> [round(alpha * 17, 3) for alpha in sequence.alphas]
    [0.0, 0.333, 0.5, 1.0, 2.5]
    """
    check_measurable(tree)
    arrays = TreeArrays.of(tree)
    risks = (risks_of(arrays, impurity) / (tree.weight or 1)).tolist()
    splits = arrays.families()
    strengths = _strengths(splits, risks)
    parents = [-1, *arrays.parents[1:].tolist()]
    for at, _ in reversed(splits[:-1]):  # A split goes when its parent does, if not before.
        strengths[at] = min(strengths[at], strengths[parents[at]])
    alphas = [0.0]
    for strength in np.unique(strengths).tolist():
        if strength > alphas[-1] * (1 + TOLERANCE):
            alphas.append(strength)
    cut_at = tuple((np.searchsorted(alphas, strengths, "right") - 1).tolist())
    return PruningSequence(tree, tuple(alphas), tuple(risks), cut_at, tuple(parents))


Link = tuple[float, float, int]  # Minus its strength, the risk that it saves, the leaves it adds.


def _strengths(splits: list[tuple[int, list[int]]], risks: list[float]) -> list[float]:
    """For each node, the alpha at which it becomes a leaf if nothing above it is cut first.

    Each subtree keeps a heap of its links, strongest first. A link that is stronger than the split
    above it cannot outlast that split, so the two become one link. That takes time n log^2 n.
    """
    strengths = [0.0] * len(risks)
    heaps: dict[int, list[Link]] = {}
    for at, children in splits:
        below = [heaps.pop(child) for child in children if child in heaps]
        *smaller, heap = sorted(below, key=len) or [[]]
        for link in (link for links in smaller for link in links):
            heapq.heappush(heap, link)
        risk = risks[at]
        saved = risk - sum([risks[child] for child in children])
        added = len(children) - 1
        if abs(saved) <= TOLERANCE * abs(risk):
            saved = 0.0
        while heap and -heap[0][0] > saved / added:
            _strength, more_saved, more_added = heapq.heappop(heap)
            saved += more_saved
            added += more_added
        heapq.heappush(heap, (-saved / added, saved, added))
        strengths[at] = max(saved / added, 0.0)
        heaps[at] = heap
    return strengths


def risks_of(arrays: TreeArrays, impurity: Impurity | None) -> Floats:
    """The risk of each of a tree's nodes as a leaf: its loss, or its weight x an impurity."""
    schema = arrays.schema
    if not (schema.target.has_loss or (impurity and schema.classes)):
        raise no_loss(schema.target)
    if impurity is None:
        return arrays.node_losses
    check_impurity_kind("impurity", impurity)
    measure = Measure.of(impurity)
    if not schema.classes:
        return _risks_from_squared_error(arrays, measure)
    counts = arrays.class_weights()
    weights = counts.sum(axis=1)
    filled = weights > 0
    risks: Floats = np.zeros(len(weights))
    proportions = counts[filled] / weights[filled, None]
    risks[filled] = weights[filled] * measure(proportions, "classification")
    return risks


def _risks_from_squared_error(arrays: TreeArrays, measure: Measure) -> Floats:
    """Weight x an impurity such as variance, which is a straight line in the mean squared error."""
    schema = arrays.schema
    is_linear = measure.task == "regression" and measure.concave  # See `ft.impurity`.
    if not (is_linear and form_of(schema.target).loss == "squared"):
        raise PartError(
            f"This {schema.task} tree keeps only its loss, so measure it without impurity=."
        )
    at_zero, at_one = measure(np.array([[1.0, 0.0, 0.0], [1.0, 0.0, 1.0]]), "regression")
    risks: Floats = at_zero * arrays.weights + (at_one - at_zero) * arrays.node_losses
    return risks
