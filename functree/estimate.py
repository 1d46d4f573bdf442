"""Estimates of what a tree will cost on new data: each is a function from a tree to a number."""

from functree.parts.pruners.estimates import (
    Additive,
    c45_bound,
    mdl,
    pessimistic,
    resubstitution,
    upper_bound,
    validation,
)

__all__ = [
    "Additive",
    "c45_bound",
    "mdl",
    "pessimistic",
    "resubstitution",
    "upper_bound",
    "validation",
]
