"""Models made of trees, the parts of boosting, and what is read from a forest."""

from functree.ensemble.boosting import Boosted
from functree.ensemble.forests import Forest
from functree.ensemble.losses import Logistic, Loss, Softmax, Squared
from functree.ensemble.newton import Newton, min_hessian, newton_gain
from functree.ensemble.readings import row_weights
from functree.search.randomised import random_cuts
from functree.tree.model import Model

__all__ = [
    "Boosted",
    "Forest",
    "Logistic",
    "Loss",
    "Model",
    "Newton",
    "Softmax",
    "Squared",
    "min_hessian",
    "newton_gain",
    "random_cuts",
    "row_weights",
]
