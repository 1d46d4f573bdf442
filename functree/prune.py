"""Pruners: functions from a tree to a tree, which share the subtrees that they leave alone."""

from functree.parts.pruners.complexity import PruningSequence, cost_complexity, weakest_links
from functree.parts.pruners.replace import (
    collapse,
    mdl,
    pessimistic,
    reduced_error,
    replacement,
    upper_bound,
)
from functree.parts.pruners.subtree_raising import error_based, raising
from functree.parts.pruners.tuning import alpha_scores, choose_alpha

__all__ = [
    "PruningSequence",
    "alpha_scores",
    "choose_alpha",
    "collapse",
    "cost_complexity",
    "error_based",
    "mdl",
    "pessimistic",
    "raising",
    "reduced_error",
    "replacement",
    "upper_bound",
    "weakest_links",
]
