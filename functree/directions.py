"""Directions for `ft.linear`: each is a function `(z, view) -> (directions, features)`."""

from functree.parts.splitters.oblique.directions import (
    discriminant,
    householder,
    least_squares,
    logistic,
    principal,
    random,
)

__all__ = ["discriminant", "householder", "least_squares", "logistic", "principal", "random"]
