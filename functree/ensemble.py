"""Models made of trees, the parts of boosting, and what is read from a forest."""

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.algorithms.ensembles.losses import Logistic, Loss, Poisson, Softmax, Squared, Tweedie
from functree.algorithms.ensembles.membership import membership
from functree.algorithms.ensembles.newton import Newton, min_hessian, newton_gain
from functree.algorithms.ensembles.readings import in_bag
from functree.algorithms.ensembles.robust import Absolute, Huber, Quantile
from functree.algorithms.ensembles.row_weights import row_weights
from functree.algorithms.ensembles.samples import by_group
from functree.parts.splitters.levels.regularised import regularised_subsets
from functree.parts.splitters.projections import random_projections
from functree.parts.splitters.randomised import random_cuts
from functree.tree.model import Model

__all__ = [
    "Absolute",
    "Boosted",
    "Forest",
    "Huber",
    "Logistic",
    "Loss",
    "Model",
    "Newton",
    "Poisson",
    "Quantile",
    "Softmax",
    "Squared",
    "Tweedie",
    "by_group",
    "in_bag",
    "membership",
    "min_hessian",
    "newton_gain",
    "random_cuts",
    "random_projections",
    "regularised_subsets",
    "row_weights",
]
