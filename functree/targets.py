"""Targets: what is counted at a node, and what a leaf says."""

from functree.algorithms.survival.targets import Curve, KaplanMeier
from functree.core.protocols import Target
from functree.parts.targets.numbers import Centroid, Poisson, Summed

__all__ = ["Centroid", "Curve", "KaplanMeier", "Poisson", "Summed", "Target"]
