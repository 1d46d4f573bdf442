"""The rules that are rpart's own, to leave out of a copy of the recipe or to lend to a learner."""

from functree.algorithms.rpart.parts import min_risk, subsets, surrogates

__all__ = ["min_risk", "subsets", "surrogates"]
