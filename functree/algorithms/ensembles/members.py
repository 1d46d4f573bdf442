"""How one tree of a forest is grown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from attrs import field, frozen

from functree.algorithms.ensembles.samples import Sample, drawn
from functree.core.context import Draw
from functree.core.errors import PartError
from functree.core.predicate import features_of
from functree.core.view import View, in_context
from functree.tree.edit import refit
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Split, Tree


class Grown(NamedTuple):
    """A tree, a record of its sample, and whether its learner searched what it was not offered."""

    tree: Tree
    record: Any
    ignores_draw: bool


@frozen(kw_only=True)
class Member:
    """The function from a tree's number to the tree.

    `record(data, views)` gives what the forest will keep of a sample.
    """

    data: View
    learner: Learner
    features: int
    sample: Sample
    seeds: Sequence[int]
    record: Callable[[View, Sequence[View]], Any]

    def __call__(self, number: int) -> Grown:
        views = drawn(self.sample, self.data, self.seeds[number])
        choosing, *filling = views
        draw = _WatchedDraw(self.features, self.seeds[number])
        engine = self.data.context.engine  # A view that the sample made afresh has its own.
        rows = in_context(choosing, engine=engine, draw=draw)
        tree = learn(self.learner, rows)
        if len(tree.counts) != len(tree.schema.classes):
            raise PartError(
                "A forest averages its leaves' weights by class, but the target "
                f"{type(tree.schema.target).__name__} keeps none. Subclass ft.Majority, or predict "
                "the probability as a regression."
            )
        is_narrowed = self.features < len(rows.schema.names)
        # It takes both signs, for the learner may have asked in another process, and pruning may
        # have raised a test from lower down.
        ignores_draw = is_narrowed and not draw.asked and _tests_what_was_withheld(tree, rows)
        if filling:
            tree = refit(tree, in_context(filling[0], engine=engine))
        return Grown(tree, self.record(self.data, views), ignores_draw)


@frozen
class _WatchedDraw(Draw):
    """A draw that notes whether the learner ever asks how many features a node is offered."""

    asked: set[bool] = field(factory=set, eq=False, repr=False)

    def features_offered(self) -> int | None:
        self.asked.add(True)
        return self.count


def _tests_what_was_withheld(tree: Tree, rows: View) -> bool:
    """Whether the root's test reads a feature that the root was not offered."""
    if not isinstance(tree, Split):
        return False
    withheld = set(rows.schema.names) - set(rows.offered().schema.names)
    return not withheld.isdisjoint(features_of(tree.predicate))
