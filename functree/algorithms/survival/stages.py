"""A survival forest after each of its trees, at the cost of asking each tree once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.algorithms.ensembles.forests import Forest
from functree.core.common import Floats
from functree.core.view import View
from functree.targets.survival import curve_of
from functree.tree.nodes import Leaf, Tree
from functree.tree.predict import apply

Question = Callable[[Leaf], ArrayLike]


def survival_stages(forest: Forest, view: View) -> Iterator[SurvivalStage]:
    """The forest with one more tree each time."""
    sums: dict[Question, Floats] = {}
    last_time = 0.0
    for count, tree in enumerate(forest.trees, 1):
        trees = forest.trees[:count]
        last_time = max(last_time, curve_of(tree.prediction).end)
        earlier = sums
        sums = {}
        yield SurvivalStage(
            schema=forest.schema,
            bags=forest.bags and forest.bags[:count],
            trees=trees,
            last_time=last_time,
            ledger=_Ledger(trees, view, earlier, sums),
        )


@frozen(eq=False)
class _Ledger:
    """For each question put to the leaves, the sum of some trees' answers for a view's rows.

    `earlier` has the sums without the last tree, of whatever the stage before was asked.
    """

    trees: tuple[Tree, ...]
    view: View
    earlier: Mapping[Question, Floats]
    sums: dict[Question, Floats]

    def total(self, f: Question) -> Floats:
        if f not in self.sums:
            unasked = self.trees[-1:] if f in self.earlier else self.trees
            answers = (apply(tree, self.view, f) for tree in unasked)
            self.sums[f] = sum(answers, self.earlier.get(f, np.zeros(())))
        return self.sums[f]


@frozen(repr=False, kw_only=True)
class SurvivalStage(Forest):
    """The first trees of a survival forest. It does not check them again, which takes too long."""

    adds_up_trees = True
    trees: tuple[Tree, ...] = field()
    last_time: float = field(eq=False)
    ledger: _Ledger = field(eq=False)

    def __attrs_post_init__(self) -> None:
        pass

    @property
    def is_whole(self) -> bool:
        """False once it has been sliced or mapped, for then what it knows is of other trees."""
        return self.trees is self.ledger.trees

    def mean_of_leaves(self, rows: Any, f: Question) -> Floats:
        """As `apply`."""
        if self.is_whole and rows is self.ledger.view:
            return self.ledger.total(f) / len(self.trees)
        return apply(self, rows, f)
