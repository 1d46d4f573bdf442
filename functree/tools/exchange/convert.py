"""`from_model`: finding the reader for a model, without importing any library that is not used."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from functree.core.common import Name
from functree.core.errors import PartError
from functree.tools.exchange.lightgbm import from_lightgbm
from functree.tools.exchange.xgboost import from_xgboost


def from_model(
    model: Any, names: Iterable[Name] | None = None, classes: Iterable[Any] | None = None
) -> Any:
    """Convert a fitted XGBoost, LightGBM or scikit-learn model to one with the same predictions.

    The result is a tree, an `ft.ensemble.Forest` or an `ft.ensemble.Boosted`. Gaps and new levels
    go where the source sends them. Where it rounds a value to float32 before it compares, each
    threshold moves to the last float64 that goes left. A model that cannot be converted exactly is
    refused, with the reason.

    With k classes, a round of boosting has k trees, and `model[:n]` counts trees. A node's weight
    is its sum of hessians if it came from XGBoost, and otherwise its rows. A split predicts the
    weighted mean of its leaves, and its loss is the gain of all the splits from there down.

    - `model`: an estimator of one of those libraries, or a `Booster`.
    - `names`: the columns' names, in order. The default is the model's own, or else 0, 1, ...
    - `classes`: the labels, in order, for a model that knows only their numbers, such as XGBoost's
      or a member of an ensemble.

    >>> from sklearn.ensemble import GradientBoostingRegressor
    >>> fitted = GradientBoostingRegressor(n_estimators=1).fit([[1], [2]], [0, 8])
    >>> model = ft.exchange.from_model(fitted, names=["x"])
    >>> ft.predict(model, {"x": [1, 2]}), model.trees[0].predicate.feature
    (array([3.6, 4.4]), 'x')
    """
    libraries = libraries_of(model)
    if "xgboost" in libraries:
        return from_xgboost(model, names, classes)
    if "lightgbm" in libraries:
        return from_lightgbm(model, names, classes)
    if "sklearn" in libraries:
        # These two import scikit-learn, which is optional.
        from functree.tools.exchange import sklearn_boosting, sklearn_trees

        if isinstance(model, sklearn_boosting.KINDS):
            return sklearn_boosting.from_boosting(model, names, classes)
        if isinstance(model, sklearn_trees.KINDS):
            return sklearn_trees.from_trees(model, names, classes)
    raise PartError(
        "from_model takes a model of XGBoost or LightGBM, or scikit-learn's tree, forest or "
        f"gradient boosting, not {type(model).__name__}. Pass one of an ensemble's estimators_, a "
        "search's best_estimator_ or a pipeline's last step, and open a file with the library "
        "that saved it."
    )


def libraries_of(model: object) -> set[str]:
    """The packages that define an object's class and its bases."""
    return {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
