"""functree's learners as scikit-learn estimators, and scikit-learn's trees as functree's."""

from functree.core.errors import optional_import
from functree.targets.numbers import Poisson

optional_import("sklearn", "sklearn")

from functree.sklearn.ensembles import (  # noqa: E402
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
)
from functree.sklearn.estimators import TreeClassifier, TreeRegressor  # noqa: E402
from functree.tools.exchange.sklearn_trees import from_sklearn  # noqa: E402

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "Poisson",
    "TreeClassifier",
    "TreeRegressor",
    "from_sklearn",
]
