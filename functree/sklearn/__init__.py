"""functree's learners as scikit-learn estimators."""

from functree.core.errors import optional_import

optional_import("sklearn", "sklearn")

from functree.sklearn.ensembles import (  # noqa: E402
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
)
from functree.sklearn.estimators import TreeClassifier, TreeRegressor  # noqa: E402

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "TreeClassifier",
    "TreeRegressor",
]
