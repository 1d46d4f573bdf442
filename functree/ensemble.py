"""Models made of trees, the parts of boosting, and what is read from a forest."""

from functree.algorithms.ensembles.boosting import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.algorithms.ensembles.losses import Logistic, Loss, Softmax, Squared
from functree.algorithms.ensembles.newton import Newton, min_hessian, newton_gain
from functree.algorithms.ensembles.row_weights import row_weights
from functree.parts.splitters.projections import random_projections
from functree.parts.splitters.randomised import random_cuts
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
    "random_projections",
    "row_weights",
]
