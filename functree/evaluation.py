"""Measuring models and learners. The measures themselves are at the top level, as `ft.error` is."""

from functree.core.sampling import balanced
from functree.engine.profile import profile
from functree.tools.evaluation.dependence import partial_dependence
from functree.tools.evaluation.out_of_fold import out_of_fold
from functree.tools.evaluation.permutation import permutation_importances
from functree.tools.evaluation.staged import staged
from functree.tools.evaluation.tuning import tuned
from functree.tools.show.bars import plot_importances
from functree.tools.show.dependence import plot_partial_dependence
from functree.tools.show.rounds import plot_staged

__all__ = [
    "balanced",
    "out_of_fold",
    "partial_dependence",
    "permutation_importances",
    "plot_importances",
    "plot_partial_dependence",
    "plot_staged",
    "profile",
    "staged",
    "tuned",
]
