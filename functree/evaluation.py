"""Measuring models and learners. The measures themselves are at the top level, as `ft.error` is."""

from functree.core.sampling import balanced
from functree.tools.evaluation.dependence import partial_dependence

# The release defined these here, and its pickles look for them here.
from functree.tools.evaluation.learners import CrossValidation as CrossValidation
from functree.tools.evaluation.measures import error as error
from functree.tools.evaluation.measures import squared_error as squared_error
from functree.tools.evaluation.permutation import permutation_importances
from functree.tools.evaluation.staged import staged

__all__ = ["balanced", "partial_dependence", "permutation_importances", "staged"]
