"""What forests and boosted models share: trees as a value, and the draw of features."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Self

import numpy as np
from attrs import evolve, field, frozen

from functree.core.errors import ArgumentError, PartError, call, check_callable, check_number, some
from functree.core.pickling import PickledByPublicNames
from functree.core.view import View
from functree.tree.equality import Together
from functree.tree.model import Model, leaf_count
from functree.tree.nodes import Leaf, Split, Tree, check_tree


def _trees(trees: Iterable[Tree]) -> tuple[Tree, ...]:
    if isinstance(trees, Leaf | Split) or not isinstance(trees, Iterable):
        raise PartError(f"trees must be a list of trees, not {type(trees).__name__}.")
    listed = tuple(trees)
    for number, tree in enumerate(listed):
        check_tree(tree, f"Tree {number}")
    return listed


@frozen(repr=False)
class Ensemble(PickledByPublicNames, Model):
    """A model that is a tuple of trees and a few settings."""

    trees: tuple[Tree, ...] = field(converter=_trees, eq=Together)

    def map(self, f: Callable[[Tree], Tree]) -> Self:
        """The same model with `f(tree)` in place of each tree."""
        check_callable("f", f)
        return evolve(self, trees=[call("function", f, tree) for tree in self.trees])

    def __getitem__(self, part: slice) -> Self:
        if not isinstance(part, slice):
            raise ArgumentError(f"A model takes a slice, like [:10]. Use .trees[{part!r}] for one.")
        return evolve(self, trees=self.trees[part])

    def __repr__(self) -> str:
        size = f"{len(self.trees)} trees, {leaf_count(self)} leaves"
        return f"<{type(self).__name__} of {size}, {self.schema.task}: {some(self.schema.names)}>"

    def _repr_html_(self) -> str:
        from functree.tools.show.summaries import ensemble_html

        return ensemble_html(self)


def tree_seeds(seed: int, size: int) -> list[int]:
    """A seed for each tree. Those of a smaller ensemble are the first of a larger one's."""
    check_number("seed", seed, whole=True)
    seeds: list[int] = np.random.SeedSequence(seed).generate_state(size).tolist()
    return seeds


def feature_count(features: float | None, view: View) -> int:
    """Read `features`: a whole number counts them, and a float is a share of them."""
    width = len(view.schema.names)
    if features is None:
        return max(1, width // 3 if view.schema.task == "regression" else math.isqrt(width))
    if isinstance(features, Integral):
        check_number("features, as a count,", features, 1, width, whole=True)
        return int(features)
    check_number("features, as a share,", features, 0, 1, above=True)
    return max(1, int(features * width))
