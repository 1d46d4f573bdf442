"""functree's learners as scikit-learn estimators, and scikit-learn's trees as functree's."""

from functree.errors import optional_import

optional_import("sklearn", "sklearn")

from functree.sklearn.convert import Poisson, from_sklearn  # noqa: E402
from functree.sklearn.estimators import TreeClassifier, TreeRegressor  # noqa: E402

__all__ = ["Poisson", "TreeClassifier", "TreeRegressor", "from_sklearn"]
