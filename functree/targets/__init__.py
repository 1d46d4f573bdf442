"""Targets: what is counted at a node, and what a leaf says."""

from functree.core.protocols import Target
from functree.targets.numbers import Centroid, Poisson, Summed
from functree.targets.survival import Curve, KaplanMeier

__all__ = ["Centroid", "Curve", "KaplanMeier", "Poisson", "Summed", "Target"]
