"""Stop rules: when does growth end? They combine with `|` or `any_of`."""

from functree.parts.stop_rules.limits import (
    max_depth,
    min_branches,
    min_gain,
    min_leaf,
    min_rows,
    min_split,
    whole_rows,
)
from functree.parts.stop_rules.preprune import unless_improves, unless_significant
from functree.parts.stop_rules.rules import Rule, any_of

__all__ = [
    "Rule",
    "any_of",
    "max_depth",
    "min_branches",
    "min_gain",
    "min_leaf",
    "min_rows",
    "min_split",
    "unless_improves",
    "unless_significant",
    "whole_rows",
]
