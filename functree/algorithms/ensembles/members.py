"""How one tree of a forest is grown."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import frozen

from functree.algorithms.ensembles.bags import Bags
from functree.algorithms.ensembles.base import with_draw
from functree.core.context import Draw
from functree.core.errors import PartError, part_name, warn
from functree.core.predicate import features_of
from functree.core.view import View, in_context
from functree.tree.edit import refit
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Split, Tree

# How many trees are checked for a root that ignores the draw of features.
_CHECKED = 8


@frozen(kw_only=True)
class Member:
    """The function from a tree's number to the tree."""

    data: View
    learner: Learner
    features: int
    drawn_ties: bool
    bags: Bags

    def __call__(self, number: int) -> Tree:
        choosing, filling = self.bags.halves(self.data, number)
        tree = learn(self.learner, self._drawn(choosing, number))
        if len(tree.counts) != len(tree.schema.classes):
            raise PartError(
                "A forest averages its leaves' weights by class, but the target "
                f"{type(tree.schema.target).__name__} keeps none. Subclass ft.Majority, or predict "
                "the probability as a regression."
            )
        return refit(tree, filling) if self.bags.honest else tree

    def _drawn(self, rows: View, number: int) -> View:
        return with_draw(rows, self.features, self.bags.seeds[number], self.drawn_ties)

    def warn_if_draw_is_ignored(self, trees: Sequence[Tree]) -> None:
        """Say so if the learner searches all the features, whichever of them a node is offered."""
        if self.features == len(self.data.schema.names):
            return
        for number, tree in enumerate(trees[:_CHECKED]):
            if not isinstance(tree, Split):
                continue
            rows = self._drawn(self.bags.halves(self.data, number)[0], number)
            withheld = set(rows.schema.names) - set(rows.offered().schema.names)
            if withheld.isdisjoint(features_of(tree.predicate)):
                continue
            # That is no proof, since pruning may have raised a test from lower down.
            if not _asks_for_the_draw(self.learner, rows):
                warn(
                    f"The learner {part_name(self.learner)} ignores the forest's draw of "
                    f"{self.features} features for each node, so its trees are only bagged. Search "
                    "view.offered() at each node, or pass features=1.0."
                )
            return


class _Asked(Exception):
    """The learner has asked which features are offered."""


class _Probe(Draw):
    def choose(self, key: int, width: int, varies: Callable[[int], bool]) -> list[int]:
        raise _Asked


def _asks_for_the_draw(learner: Learner, rows: View) -> bool:
    """Run a learner up to the moment at which it first asks. The kernel would draw by itself."""
    try:
        learner(in_context(rows, draw=_Probe(1, 0), engine=None))
    except _Asked:
        return True
    return False
