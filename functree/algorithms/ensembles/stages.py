"""An ensemble after each of its trees, at the cost of predicting with each tree once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.algorithms.ensembles.boosted import Boosted
from functree.core.common import Floats
from functree.core.view import View
from functree.tree.nodes import Tree
from functree.tree.predict import predict


def boosted_stages(model: Boosted, more: Iterable[Tree], view: View) -> Iterator[Boosted]:
    """The model with one more of these trees each time. Each knows its scores on the view."""
    raw = model.raw(view)
    trees = model.trees
    settings = (model.schema, model.loss, model.start, model.rate)
    for tree in more:
        raw = raw + model.rate * predict(tree, view).reshape(raw.shape)
        trees = (*trees, tree)
        yield _BoostedStage(*settings, trees, Known(trees, view, raw), offset=model.offset)


@frozen(eq=False)
class Known:
    """The raw scores or the mean answers that some trees give to the rows of one view."""

    trees: tuple[Tree, ...]
    view: View
    outputs: Floats

    def look_up(self, trees: tuple[Tree, ...], rows: Any) -> Floats | None:
        """The outputs, if these are the same trees and the rows are among those of the view."""
        same_table = isinstance(rows, View) and rows.store.columns is self.view.store.columns
        if trees is not self.trees or not same_table:
            return None
        places = self.view.rows.searchsorted(rows.rows)
        if not np.array_equal(self.view.rows.take(places, mode="clip"), rows.rows):
            return None
        outputs: Floats = self.outputs.take(places, axis=0)
        return outputs


@frozen(repr=False)
class _BoostedStage(Boosted):
    """The first trees of a boosted model, whose scores on one view are known.

    It does not check its trees again, for that would take quadratic time.
    """

    adds_up_trees = True
    trees: tuple[Tree, ...] = field()
    known: Known = field(eq=False)

    def __attrs_post_init__(self) -> None:
        pass

    def raw(self, rows: Any) -> Floats:
        found = self.known.look_up(self.trees, rows)
        return Boosted.raw(self, rows) if found is None else found
