"""Estimates of what a tree will cost on new data: any function from a tree to a number is one."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist, median

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from functree.core.common import TOLERANCE
from functree.core.errors import ArgumentError, DataError, number
from functree.core.light import LightRows, are_light
from functree.core.protocols import no_loss
from functree.core.target_form import form_of
from functree.core.view import View, check_view
from functree.parts.pruners.held_out import held_out_losses
from functree.targets.classes import Majority
from functree.targets.numbers import Mean
from functree.tree.nodes import Leaf, Split, Tree, check_tree, nodes
from functree.tree.walk import distinct_nodes

Estimate = Callable[[Tree], float]


class Additive:
    """A base for estimates that are a sum over the nodes, which lets pruning take one pass.

    The estimate is (sum of `leaf_cost` over leaves + sum of `split_cost` over splits) / `divisor`.

    >>> class laplace(ft.estimate.Additive):
    ...     def leaf_cost(self, leaf, root):
    ...         return leaf.weight * (leaf.loss + 1) / (leaf.weight + 2)
    >>> laplace()(ft.Leaf.from_counts({"a": 7, "b": 1}))
    0.2
    """

    __slots__ = ()

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        """What a leaf costs; by default, its training loss."""
        if not root.schema.target.has_loss:
            raise no_loss(root.schema.target)
        return leaf.loss

    def split_cost(self, split: Split, root: Tree) -> float:
        """What a test costs; by default, nothing."""
        return 0.0

    def divisor(self, root: Tree) -> float:
        """What makes a rate of the total; by default, the training weight."""
        return root.weight or 1.0

    def costs(self, tree: Tree) -> list[tuple[float, float]]:
        """For each node in preorder, its cost as a leaf and the cost of its own test."""
        check_suits(self, tree)
        costs = {id(node): self._costs_of(node, tree) for node in distinct_nodes(tree)}
        return [costs[id(node)] for node in nodes(tree)]

    def _costs_of(self, node: Tree, root: Tree) -> tuple[float, float]:
        test = self.split_cost(node, root) if isinstance(node, Split) else 0
        return self.leaf_cost(node.leaf, root), test

    def __call__(self, tree: Tree) -> float:
        costs = zip(nodes(tree), self.costs(tree), strict=True)
        total = math.fsum(test if node.children else as_leaf for node, (as_leaf, test) in costs)
        return total / self.divisor(tree)


@frozen
class resubstitution(Additive):
    """The training error: errors / N. For regression, the mean squared error.

    >>> ft.estimate.resubstitution()(ft.Leaf.from_counts({"a": 3, "b": 1}))
    0.25
    """


@frozen
class pessimistic(Additive):
    """(errors + penalty x leaves) / N.

    - `penalty`: the errors that each leaf is charged. For regression it is in squared error.

    >>> ft.estimate.pessimistic(0.5)(ft.Leaf.from_counts({"a": 3, "b": 1}))
    0.375
    """

    penalty: float = field(default=0.5, validator=number(below=True))

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        return Additive.leaf_cost(self, leaf, root) + self.penalty


@frozen
class mdl(Additive):
    """Description length: splits x log2(attributes) + leaves x log2(classes) + errors x log2(N).

    - `attributes`: by default the number of features, which a hand-written tree does not know.

    >>> round(ft.estimate.mdl()(ft.id3(ft.datasets.watermelon_2())), 6)
    21.924813
    """

    attributes: int | None = field(default=None, validator=optional(number(1, whole=True)))

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        return math.log2(len(root.schema.classes)) + leaf.loss * math.log2(max(root.weight, 1))

    def split_cost(self, split: Split, root: Tree) -> float:
        if not (attributes := self.attributes or len(root.schema.features)):
            raise ArgumentError("This tree does not list its features: pass mdl(attributes=...).")
        return math.log2(attributes)

    def divisor(self, root: Tree) -> float:
        return 1.0


@frozen
class upper_bound(Additive):
    """Each leaf errs at the top of a two-sided confidence interval (Tan, Steinbach and Kumar).

    For a rate e over N rows: (e + z^2/2N + z sqrt(e (1 - e)/N + z^2/4N^2)) / (1 + z^2/N), where z
    is the normal quantile of 1 - level/2.

    - `level`: the probability that the interval leaves out. A lower one gives a higher bound.

    >>> round(ft.estimate.upper_bound(0.25)(ft.Leaf.from_counts({"a": 5, "b": 2})), 6)
    0.503106
    """

    level: float = field(default=0.25, validator=number(0, 1, above=True))

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        return _wilson(leaf.loss, leaf.weight, self.level / 2) if leaf.weight else 0.0


@frozen
class c45_bound(Additive):
    """C4.5's bound: one-sided, with half an error added, and exact for a leaf without errors.

    With no errors in N rows it expects N (1 - confidence^(1/N)). From one error up it is
    `upper_bound` for errors + 0.5, with the quantile of 1 - confidence. In between it interpolates.

    - `confidence`: the probability above the bound, up to 0.5. A lower one gives a higher bound.

    >>> round(ft.estimate.c45_bound(0.25)(ft.Leaf("a", weight=6)), 3)
    0.206
    """

    confidence: float = field(default=0.25, validator=number(0, 0.5, above=True))

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        return self._errors(leaf.loss, leaf.weight) if leaf.weight else 0.0

    def _errors(self, errors: float, weight: float) -> float:
        if errors < 1:
            flawless = -weight * math.expm1(math.log(self.confidence) / weight)
            return (1 - errors) * flawless + errors * self._errors(1, weight)
        if errors + 0.5 >= weight:
            return max(weight, errors)
        return _wilson(errors + 0.5, weight, self.confidence)


def _wilson(errors: float, weight: float, tail: float) -> float:
    """The upper Wilson bound on the number of errors, arranged so that no weight overflows."""
    z = _normal_quantile(tail)
    spread = z * math.sqrt(errors * (1 - errors / weight) + z * z / 4)
    return (errors + z * z / 2 + spread) * (weight / (weight + z * z))


@lru_cache(maxsize=64)
def _normal_quantile(tail: float) -> float:
    """The z above which the standard normal distribution has this much probability."""
    return -NormalDist().inv_cdf(tail)


def check_measurable(tree: Tree) -> None:
    """Refuse a tree whose squared errors have underflowed, and so would all seem equal."""
    check_tree(tree)
    if tree.loss < 1e-300 and tree.schema.features and tree.schema.target == Mean():
        means = [x.prediction for x in nodes(tree) if isinstance(x.prediction, float)] or [0]
        if 0 < max(means) - min(means) < 1e-140:
            raise DataError("Squared errors this small underflow float64; rescale the target.")


def check_suits(estimate: Additive, tree: Tree) -> None:
    """Refuse a tree whose losses are not errors, or whose rows are too light, if that matters."""
    counts_errors = isinstance(estimate, mdl | upper_bound | c45_bound)
    if counts_errors and not _counts_errors(tree):
        kind = "has costs" if tree.schema.classes else f"is for {tree.schema.task}"
        raise DataError(
            f"{estimate} counts classification errors, but this tree {kind}. "
            "Use reduced_error or cost_complexity."
        )
    counts_rows = counts_errors or (isinstance(estimate, pessimistic) and estimate.penalty >= 0.5)
    if counts_rows and _has_light_rows(tree):
        raise LightRows(
            f"This tree's {tree.size} nodes share a weight of {tree.weight:g}, but {estimate} "
            "counts weights as frequencies. Scale them to a mean of 1, and grow it again."
        )


def _has_light_rows(tree: Tree) -> bool:
    """A tree does not know its rows, but a leaf has one at least. So its leaves stand for them.

    Most must be light, and their mean below 1, which uneven weights alone would not bring about.
    """
    if tree.weight >= tree.size:
        return False
    weights = [node.weight for node in distinct_nodes(tree) if node.weight and not node.children]
    count = len(weights)
    return 0 < tree.weight < count and are_light(count, count * median(weights))


def _counts_errors(tree: Tree) -> bool:
    """Whether each node's loss is its errors. A target's own methods are judged by results."""
    schema = tree.schema
    target = schema.target
    loss = form_of(target).loss
    if loss == "errors":
        return True
    if not (schema.classes and target.has_loss):
        return False
    if loss == "costs" and isinstance(target, Majority):
        count = len(schema.classes)
        costs = [target.cost(predicted, count) for predicted in range(count)]
        return np.array_equal(costs, 1 - np.eye(count))

    def loses_its_errors(leaf: Leaf) -> bool:
        right = leaf.counts_in(schema.classes)[schema.class_codes[leaf.prediction]]
        return math.isclose(leaf.loss + right, leaf.weight, rel_tol=TOLERANCE)

    return all(loses_its_errors(node.leaf) for node in distinct_nodes(tree))


@frozen
class validation(Additive):
    """The error on held-out rows: each leaf's loss on the rows that reach it, over their weight.

    Unknown rows go down in fractions, and each fraction is judged by its own leaf. So this equals
    the error of `predict`, which averages the leaves first, only if no row meets an unknown value.

    - `view`: the held-out rows, with their targets.

    >>> train, held = ft.datasets.watermelon_holdout()
    >>> round(ft.estimate.validation(held)(ft.id3(train)) * 7, 6)
    4.0
    """

    view: View = field(validator=lambda _, __, view: check_view("The validation view", view))

    def leaf_cost(self, leaf: Leaf, root: Tree) -> float:
        raise ArgumentError("A leaf's validation error depends on where it is; use reduced_error.")

    def costs(self, tree: Tree) -> list[tuple[float, float]]:
        return [(loss, 0.0) for loss in held_out_losses(tree, self.view)[0].tolist()]

    def divisor(self, root: Tree) -> float:
        return self.view.weight
