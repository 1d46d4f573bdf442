"""Building a boosted model from the nodes and the objective in another library's dump."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.losses import Logistic, Loss, Poisson, Softmax, Squared
from functree.algorithms.ensembles.newton import Newton
from functree.algorithms.ensembles.robust import Absolute
from functree.core.common import Floats
from functree.core.errors import DataError
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.targets.classes import Majority
from functree.targets.numbers import Mean
from functree.tools.exchange.parts import Objective
from functree.tree.nodes import Leaf, Split, Tree

Place = TypeVar("Place")  # However a dump refers to a node.

# A leaf of weight 0 would answer as its parent, but in the source it gives its own value.
_LEAST_WEIGHT = 1e-30

# Each under the names that XGBoost, LightGBM and scikit-learn give it.
_BUILT_IN_LOSSES: dict[str, Loss] = {
    **dict.fromkeys(["reg:squarederror", "regression", "squared_error"], Squared()),
    **dict.fromkeys(["reg:absoluteerror", "regression_l1", "absolute_error"], Absolute()),
    **dict.fromkeys(["count:poisson", "poisson"], Poisson()),
}


@frozen
class DumpedLeaf:
    """What a leaf adds to the raw score, or to each of several, and its weight."""

    value: float | Floats
    weight: float


@frozen
class DumpedSplit:
    """A test, its gain, and the places of its two children."""

    test: Predicate
    gain: float
    first: Any
    second: Any


def model_schema(features: Sequence[Feature], classes: Sequence[Any]) -> Schema:
    """The schema of the whole model."""
    return Schema(features, classes, Majority() if classes else Mean())


def tree_schema(features: Sequence[Feature]) -> Schema:
    """The schema of its trees, which predict steps and not outcomes, like those of `boost`."""
    return Schema(features, (), Newton(l2=0))


def loss_for(objective: str, link: str | None, classes: Sequence[Any]) -> Loss:
    """The loss that turns raw scores into the source's predictions. None is an unknown link."""
    if link is None:
        raise DataError(
            f"The objective {objective!r} cannot be converted: functree has no loss that turns "
            "raw scores into predictions as it does."
        )
    if link == "softmax" and classes:
        return Softmax()
    if link == "logit" and len(classes) == 2:
        return Logistic()
    if classes or link == "softmax":
        raise DataError(
            f"The objective {objective!r} cannot be converted here: a classifier needs one that "
            "gives probabilities, and a regressor one that gives numbers."
        )
    return _BUILT_IN_LOSSES.get(objective) or Objective(objective, link)


def unit_step(score: int, scores: int) -> float | Floats:
    """A step of 1 in one raw score, which leaves any others alone."""
    return 1.0 if scores == 1 else (np.arange(scores) == score).astype(float)


def build_tree(
    read: Callable[[Place], DumpedLeaf | DumpedSplit], root: Place, schema: Schema
) -> Tree:
    """Read a tree from the top, and then build it from the bottom, however deep it is."""
    in_preorder = []
    pending = [root]
    while pending:
        node = read(pending.pop())
        in_preorder.append(node)
        if isinstance(node, DumpedSplit):
            pending += [node.second, node.first]
    built: list[Tree] = []
    for node in reversed(in_preorder):
        if isinstance(node, DumpedLeaf):
            built.append(_leaf(node.value, max(node.weight, _LEAST_WEIGHT), 0.0, schema))
        else:
            first = built.pop()
            second = built.pop()
            built.append(Split(node.test, (first, second), _pooled(first, second, node.gain)))
    return built.pop()


def _pooled(first: Tree, second: Tree, gain: float) -> Leaf:
    """A split as a leaf. The dumps' own values for splits are often on another scale."""
    weight = first.weight + second.weight
    total = sum(np.multiply(child.prediction, child.weight) for child in (first, second))
    return _leaf(total / weight, weight, gain + first.loss + second.loss, first.schema)


def _leaf(value: float | Floats, weight: float, loss: float, schema: Schema) -> Leaf:
    numbers = np.add(value, 0.0).tolist()  # Adding 0 turns -0 into 0, which prints better.
    prediction = tuple(numbers) if isinstance(numbers, list) else numbers
    return Leaf(prediction, float(weight), float(loss), schema, ())
