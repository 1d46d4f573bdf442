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
from functree.algorithms.ensembles.base import feature_count
from functree.core.common import TOLERANCE, Floats
from functree.core.errors import ArgumentError, check_choice, check_number, some
from functree.core.sampling import balanced
from functree.core.view import View
from functree.parts.criteria.absolute import absolute_error
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.impurity import entropy, gini, variance
from functree.parts.criteria.table import Table
from functree.targets.numbers import Poisson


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
        "gamma": losses.Tweedie(2),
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


def features_of(max_features: Any, view: View) -> int:
    """`max_features` as a count."""
    width = len(view.schema.names)
    if max_features is None:
        return width
    if isinstance(max_features, str):
        check_choice("max_features, unless it is a number or None,", max_features, ["sqrt", "log2"])
        return max(1, math.isqrt(width) if max_features == "sqrt" else int(math.log2(width)))
    if isinstance(max_features, Integral):
        check_number("max_features, as a count,", max_features, 1, whole=True)
        return min(int(max_features), width)
    check_number("max_features, as a share,", max_features, 0, 1, above=True)
    return feature_count(max_features, view)


def rows_of(name: str, limit: Any, view: View) -> int | None:
    """A limit such as `min_samples_leaf`, in rows. A float is a share of the table's rows."""
    if limit is None:
        return None
    if isinstance(limit, Integral):
        check_number(f"{name}, as a count,", limit, whole=True)
        return int(limit)
    check_number(f"{name}, as a share,", limit, 0, 1, above=True)
    assert view.store.outcomes is not None
    return math.ceil(float(limit) * len(view.store.outcomes))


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
            "class_weight must be 'balanced', a dict by class or, in a forest, "
            f"'balanced_subsample', not {some([class_weight])}."
        )
    for label, weight in class_weight.items():
        check_number(f"The class_weight of {label!r}", weight, below=True)
    classes = np.array(view.schema.classes, object)
    by_class = compute_class_weight(dict(class_weight), classes=classes, y=classes)
    return view.reweight(view.weights * by_class.take(view.class_codes))
