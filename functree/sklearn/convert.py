"""Reading the tree that scikit-learn fitted."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import frozen
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from functree.common import Floats, Name
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.errors import ArgumentError, DataError, PartError, some
from functree.targets.classes import Majority
from functree.targets.numbers import Mean, Median
from functree.tree.nodes import Leaf, Tree
from functree.tree.predicates import IsMissing, MissingTo, Threshold
from functree.tree.walk import Fork, unfold


@frozen
class Poisson(Mean):
    """The target of criterion="poisson": leaves give the mean m, and lose y log(y / m) - y + m.

    >>> Poisson().losses(2.0, ft.dataset({"x": [1, 2]}, [0.0, 2.0]))
    array([2., 0.])
    """

    def losses(self, prediction: Any, view: View) -> Floats:
        y = view.y
        if y.min() < 0:
            raise DataError(f"A Poisson target cannot be negative, but this has {y.min():g}.")
        with np.errstate(divide="ignore", invalid="ignore"):
            losses: Floats = np.where(y > 0, y * np.log(y / prediction), 0) - y + prediction
        return losses


# For each regression criterion, the target whose mean loss is the impurity that it records.
_TARGETS = {
    "squared_error": Mean(),
    "friedman_mse": Mean(),
    "absolute_error": Median(),
    "poisson": Poisson(),
}


def from_sklearn(model: Any, *, names: Iterable[Name] | None = None) -> Tree:
    """Convert a fitted decision tree or extra tree to one that gives the same predictions.

    scikit-learn rounds a value to float32 before it compares, so each threshold moves to the last
    float64 that goes left. A missing value takes the side that it takes there. The nodes' weights
    include sample and class weights. `names` defaults to those seen in `fit`, else to 0, 1, ...

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = DecisionTreeClassifier().fit([[1], [2], [3]], ["a", "a", "b"])
    >>> print(from_sklearn(model, names=["x"]))
    all rows (weight 3, errors 1)
    |  x <= 2.5 or missing -> a (weight 2, errors 0)
    |  x > 2.5 -> b (weight 1, errors 0)
    """
    _check_convertible(model)
    schema, fitted = _schema(model, names), model.tree_
    first, second = fitted.children_left.tolist(), fitted.children_right.tolist()
    features, cuts = fitted.feature.tolist(), fitted.threshold.tolist()
    missing_first = fitted.missing_go_to_left.tolist()
    leaves = _leaves(fitted, schema)

    def step(at: int) -> Leaf | Fork[int]:
        if first[at] < 0:
            return leaves[at]
        test = _predicate(schema.names[features[at]], cuts[at], missing_first[at])
        return Fork(test, [first[at], second[at]], leaves[at])

    return unfold(step, 0)


def _check_convertible(model: Any) -> None:
    if not isinstance(model, DecisionTreeClassifier | DecisionTreeRegressor):
        raise PartError(
            f"from_sklearn takes one scikit-learn tree, not {type(model).__name__}. Pass one of an "
            "ensemble's estimators_, a search's best_estimator_, or a pipeline's last step."
        )
    if not hasattr(model, "tree_"):
        raise ArgumentError(f"This {type(model).__name__} is not fitted yet; call its fit first.")
    if model.n_outputs_ > 1:
        raise DataError(f"This tree has {model.n_outputs_} outputs; fit one tree for each.")
    if model.monotonic_cst is not None and np.any(model.monotonic_cst):
        raise DataError(
            "This tree was fitted with monotonic_cst, so its nodes hold clipped values and not "
            "the weights and losses that pruning needs."
        )
    classes = isinstance(model, DecisionTreeClassifier)
    if not classes and model.criterion not in _TARGETS:
        raise DataError(f"The criterion must be one of {some(_TARGETS)}, not {model.criterion!r}.")
    fitted = model.tree_
    if (fitted.weighted_n_node_samples <= 0).any() or (classes and fitted.value.min() < -1e-9):
        raise DataError("This tree was fitted with negative weights, which functree does not have.")


def _schema(model: Any, names: Iterable[Name] | None) -> Schema:
    width = model.n_features_in_
    listed = list(getattr(model, "feature_names_in_", range(width)) if names is None else names)
    if isinstance(names, str) or not len(listed) == len(set(listed)) == width:
        raise ArgumentError(f"names must list {width} different names, not {some(listed)}.")
    features = [Feature(name.item() if isinstance(name, np.generic) else name) for name in listed]
    if isinstance(model, DecisionTreeClassifier):
        return Schema(features, model.classes_.tolist(), Majority())
    return Schema(features, (), _TARGETS[model.criterion])


def _leaves(fitted: Any, schema: Schema) -> list[Leaf]:
    """Every node as a leaf. scikit-learn finds sums by subtraction, so a 0 may be just below."""
    weights, values = fitted.weighted_n_node_samples, fitted.value[:, 0]
    if not schema.classes:
        losses = weights * fitted.impurity.clip(min=0)
        rows = zip(values[:, 0].tolist(), weights.tolist(), losses.tolist(), strict=True)
        return [Leaf(*row, schema) for row in rows]
    counts = (weights[:, None] * values.clip(min=0)).tolist()
    # The label is the exact argmax, as there; `Majority` would take a near tie for a tie.
    rows = zip(values.argmax(axis=1).tolist(), weights.tolist(), counts, strict=True)
    return [
        Leaf(schema.classes[at], weight, math.fsum(row[:at] + row[at + 1 :]), schema, tuple(row))
        for at, weight, row in rows
    ]


def _predicate(feature: Name, cut: float, missing_first: bool) -> Predicate:
    if cut == math.inf:
        return MissingTo(Threshold(feature, cut), 0) if missing_first else IsMissing(feature)
    low = np.float32(cut)
    if float(low) > cut:
        low = np.nextafter(low, np.float32(-np.inf))
    step = float(np.nextafter(low, np.float32(np.inf))) - float(low)
    # What rounds to `low` goes left. Halfway rounds to the even neighbour, which may be either.
    halfway = float(low) + step / 2
    value = halfway if np.float32(halfway) == low else math.nextafter(halfway, -math.inf)
    # Printing rounds by a hundredth of the margin, which hides that half step.
    return MissingTo(Threshold(feature, value, margin=50 * step), 0 if missing_first else 1)
