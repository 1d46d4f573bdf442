"""A tree as the kernel left it. It predicts from arrays, and builds nodes when they are read."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import repeat
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Array, Bools, Floats, Ints, lazy
from functree.engine.routes import Routes
from functree.parts.targets.classes import Majority
from functree.parts.targets.numbers import Summed
from functree.tree.arrivals import Arrivals
from functree.tree.flat import Flat
from functree.tree.nodes import Leaf, Tree, empty_leaf, unchecked_split
from functree.tree.notes import NO_NOTES, Notes

HAS_NUMBA = find_spec("numba") is not None


@frozen(slots=False, eq=False)
class Packed(Flat):
    """The routes and the summaries of `records.Grown`, which are in the order of their making."""

    routes: Routes
    summaries: Floats
    keeps_scores: bool

    def tree(self) -> Tree:
        """The root, whose children are yet to be built."""
        root = self.routes.nodes[:1]
        (test,), (notes,) = self.routes.predicates(root), self._notes(root)
        (leaf,) = self._leaves(self.summaries[:1])
        return unchecked_split(test, leaf, len(self.summaries), notes, "_flat", self)

    def pickled(self) -> tuple[Any, ...]:
        return _unpickled, (self.schema, self.routes, self.summaries, self.keeps_scores)

    @lazy
    def listed(self) -> Sequence[Tree]:
        nodes = self.routes.nodes
        built: list[Any] = list(self._leaves(self.summaries))
        for at in np.flatnonzero(nodes["weight"] == 0).tolist():
            built[at] = empty_leaf(built[at], self.schema)
        places = np.flatnonzero(nodes["branches"])[::-1]  # Children come after their parents.
        splits = nodes[places]
        links = (each.tolist() for each in (places, splits["first"], splits["branches"]))
        tests = self.routes.predicates(splits)
        for at, first, count, test, notes in zip(*links, tests, self._notes(splits), strict=True):
            children, size = tuple(built[first : first + count]), 1
            for child in children:
                size += child.size
            built[at] = unchecked_split(test, built[at], size, notes, "children", children)
        return [built[at] for at in self._in_preorder(np.arange(len(built))).tolist()]

    def _notes(self, splits: Array) -> list[Notes]:
        scores = splits["score"].tolist()
        return [Notes({"score": x}) if self.keeps_scores else NO_NOTES for x in scores]

    def _leaves(self, summaries: Floats) -> Iterator[Leaf]:
        schema, target = self.schema, self.schema.target
        if isinstance(target, Majority):
            for counts in summaries:
                prediction, weight, loss, by_class = target.from_counts(counts, schema.classes)
                yield Leaf(prediction, weight, loss, schema, by_class)
            return
        said = self._numbers_of(summaries)
        predictions = said.tolist() if said.ndim == 1 else map(tuple, said.tolist())
        losses = target.loss_of(summaries) if isinstance(target, Summed) else summaries[:, 1]
        weights, losses = summaries[:, 0].tolist(), np.asarray(losses, float).tolist()
        yield from map(Leaf, predictions, weights, losses, repeat(schema), repeat(()))

    def _numbers_of(self, summaries: Floats) -> Floats:
        if isinstance(target := self.schema.target, Summed):
            return np.asarray(target.prediction_of(summaries), float)
        return (
            summaries[:, 2]
            if summaries.shape[1] == 3 and target.task == "regression"
            else summaries[:, 2:]
        )

    def _in_preorder(self, by_node: Array) -> Array:
        ordered = np.empty_like(by_node)
        ordered[self.routes.nodes["place"]] = by_node
        return ordered

    @lazy
    def is_leaf(self) -> Bools:
        return self._in_preorder(self.routes.nodes["branches"] == 0)

    @lazy
    def proportions(self) -> Floats:
        return self._in_preorder(self.summaries / self.summaries.sum(axis=1, keepdims=True))

    @lazy
    def codes(self) -> Ints:
        target = self.schema.target
        if isinstance(target, Majority) and target.votes_as_usual:
            return target.decide(self.proportions)
        return Flat.codes.compute(self)

    @lazy
    def numbers(self) -> Floats | None:
        return self._in_preorder(self._numbers_of(self.summaries))

    @lazy
    def answers(self) -> Array:
        return self.numbers if self.schema.target.answers_as_usual else Flat.answers.compute(self)  # type: ignore[return-value]

    def arrivals(self, rows: Any) -> Arrivals:
        return self.routes.arrivals(rows, self.schema) if HAS_NUMBA else Flat.arrivals(self, rows)


def _unpickled(*fields: Any) -> Tree:
    return Packed(*fields).tree()
