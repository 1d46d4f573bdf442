"""The learner that `boost` uses by default: `cart` on the derivatives, prepared once for a fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import frozen

from functree.algorithms.classic import way_with_gaps, with_interactions
from functree.algorithms.monotone import Monotone
from functree.core.common import Name
from functree.core.view import View
from functree.growth.decide import Parts, prepare
from functree.growth.grow import grow_from
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.routing.by_weight import Routing
from functree.parts.selectors import best
from functree.parts.stop_rules.limits import min_gain, whole_rows
from functree.parts.stop_rules.rules import Rule
from functree.tree.clipping import clipped
from functree.tree.nodes import Tree


@frozen
class NewtonTrees:
    """It gives `cart`'s tree on a view that differs from `root` only in its rows and outcomes."""

    root: View
    parts: Parts

    @classmethod
    def of(
        cls,
        view: View,
        *,
        splitter: Splitter,
        criterion: Criterion | None,
        stop: Rule,
        max_leaves: int | None,
        missing: Routing | None,
        monotone: Mapping[Any, int] | None,
        interactions: Iterable[Iterable[Name]] | None,
    ) -> NewtonTrees:
        """Take `cart`'s options, for views like this one. A split needs a positive gain."""
        splitter, missing = way_with_gaps(view, splitter, missing)
        view = with_interactions(view, interactions)
        options: dict[str, Any] = {"stop": whole_rows() | min_gain(0) | stop}
        if bounds := Monotone.of(monotone, view.schema):
            view, options = bounds.for_growth(view, options["stop"])
        root, parts = prepare(
            view,
            splitter,
            criterion,
            best,
            target=view.schema.target,
            missing=missing,
            max_leaves=max_leaves,
            **options,
        )
        return cls(root, parts)

    def __call__(self, view: View) -> Tree:
        tree = grow_from(view, self.parts)
        return clipped(tree, view) if view.schema.monotone else tree
