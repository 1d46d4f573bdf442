"""Reading scikit-learn's names for options, criteria and losses as functree's."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from attrs import frozen
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from functree.algorithms.ensembles import losses, robust
from functree.core.common import TOLERANCE, Floats
from functree.core.errors import ArgumentError, check_choice, check_number, some
from functree.core.sampling import balanced
from functree.core.view import View
from functree.parts.criteria.absolute import absolute_error
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.impurity import entropy, gini, variance
from functree.parts.criteria.table import Table
from functree.targets.numbers import Poisson

# The default of a second name for an option. It is text, since `check_estimator` allows no objects.
UNSET: Any = "unset"


@frozen(repr=False)
class poisson_deviance(Scorer):
    """The fall in Poisson deviance. As in scikit-learn, no branch may have only counts of 0."""

    target = Poisson()
    reads_rows = True

    @property
    def task(self) -> str:
        return "regression"

    def scale(self, table: Table) -> float:
        """The parent's mean count."""
        return float(table.view.summary.prediction)

    def score(self, table: Table) -> Floats:
        counts = table.tally(table.view.y * table.view.weights)
        known = counts.sum(axis=1)
        is_filled = counts > TOLERANCE * known[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            expected = table.weights * (known / table.weights.sum(axis=1))[:, None]
            falls = np.where(is_filled, counts * np.log(counts / expected), 0).sum(axis=1)
        allowed = (is_filled | (table.weights == 0)).all(axis=1)
        return np.where(allowed, falls / table.weight, -np.inf)


# By task, the option of `cart` that each name stands for.
CRITERIA: Mapping[str, Mapping[str, tuple[str, Any]]] = {
    "classification": {
        "gini": ("impurity", gini),
        "entropy": ("impurity", entropy),
        "log_loss": ("impurity", entropy),
    },
    "regression": {
        "squared_error": ("impurity", variance),
        "friedman_mse": ("impurity", variance),  # Both rank a node's splits alike.
        "absolute_error": ("criterion", absolute_error()),
        "poisson": ("criterion", poisson_deviance()),
    },
}

_LOSSES: Mapping[str, Mapping[str, losses.Loss | None]] = {
    "classification": {"log_loss": None},  # The default, which suits the number of classes.
    "regression": {
        "squared_error": losses.Squared(),
        "absolute_error": robust.Absolute(),
        "huber": robust.Huber(),
        "poisson": losses.Poisson(),
    },
}


def loss_of(loss: Any, task: str) -> Any:
    """A loss that may have been given by name."""
    if not isinstance(loss, str):
        return loss
    check_choice(
        "loss, unless it is a loss such as ft.ensemble.Quantile(0.9),", loss, _LOSSES[task]
    )
    return _LOSSES[task][loss]


def is_set(value: object) -> bool:
    """Whether an option under its second name was given."""
    return not (isinstance(value, str) and value == UNSET)


def either(estimator: Any, ours: str, theirs: str, default: object) -> Any:
    """The value of an option that has two names, of which only one may be given."""
    own = getattr(estimator, ours)
    if not is_set(getattr(estimator, theirs)):
        return own
    is_count = ours == "features" and isinstance(own, Integral)  # One feature is not the share 1.0.
    if own != default or is_count:
        raise ArgumentError(
            f"{theirs} is another name for {ours}, which is {own!r}. Give only one."
        )
    return getattr(estimator, theirs)


def features_of(max_features: Any, view: View) -> Any:
    """`max_features` as a count or a share."""
    width = len(view.schema.names)
    if max_features is None:
        return 1.0
    if not isinstance(max_features, str):
        return max_features
    check_choice("max_features, unless it is a number or None,", max_features, ["sqrt", "log2"])
    return max(1, math.isqrt(width) if max_features == "sqrt" else int(math.log2(width)))


def seed_of(random_state: Any) -> int:
    """A whole number is the seed. Otherwise one is drawn, as scikit-learn would."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def with_class_weights(view: View, class_weight: Any) -> View:
    """The view with each row's weight multiplied by that of its class."""
    if class_weight is None:
        return view
    if isinstance(class_weight, str) and class_weight == "balanced":
        return balanced(view)
    if not isinstance(class_weight, Mapping):
        raise ArgumentError(
            f"class_weight must be 'balanced', or a dict by class, not {some([class_weight])}."
        )
    for label, weight in class_weight.items():
        check_number(f"The class_weight of {label!r}", weight, below=True)
    classes = np.array(view.schema.classes, object)
    by_class = compute_class_weight(dict(class_weight), classes=classes, y=classes)
    return view.reweight(view.weights * by_class.take(view.class_codes))
