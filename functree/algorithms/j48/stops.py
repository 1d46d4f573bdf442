"""Which splits J48 rules out, and which it takes back before it prunes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen

from functree.algorithms.j48.tolerance import EPSILON
from functree.core.common import Bools, possibly
from functree.core.errors import number
from functree.core.light import refuse_if_light
from functree.core.view import View
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.tree.nodes import Tree
from functree.tree.walk import fold_distinct, with_children


@frozen
class min_objects(Rule):
    """Weka's -M: a node needs errors and 2M weight, and a nominal test needs M in two branches.

    >>> ft.depth(ft.id3(ft.datasets.weather(), stop=ft.weka.min_objects(3)))
    1
    """

    sealed = ignores_absent = True
    weight: float = field(default=2, validator=number())

    def before(self, view: View) -> bool:
        if 2 * self.weight - view.weight > EPSILON:
            if len(view) >= 2 * self.weight:
                refuse_if_light(view, self)
            return True
        return view.summary.loss < EPSILON

    def vetoes(self, table: Table) -> Bools | None:
        if not possibly(~table.continuous):
            return None
        too_few: Bools = (self.weight - table.weights < EPSILON).sum(axis=-1) < 2
        return too_few & ~table.continuous


@frozen
class side_minimum(Rule):
    """Each side of a threshold needs m: a tenth of the known weight per class, from M up to 25.

    There must also be 2m known rows, whatever their weight.

    >>> ft.cart(ft.datasets.watermelon_3a(), stop=ft.weka.side_minimum(8)).shares
    [0.47..., 0.52...]
    """

    sealed = ignores_absent = True
    weight: float = field(default=2, validator=number())

    def vetoes(self, table: Table) -> Bools | None:
        if not possibly(table.continuous):
            return None
        weight = table.weight
        rows = table.node_rows
        if not table.complete:
            weight = table.weights.sum(axis=-1)
            rows = table.rows.sum(axis=-1)
        tenth = 0.1 * weight / (len(table.classes) or 1)
        least = np.where(tenth - self.weight < EPSILON, self.weight, np.minimum(tenth, 25))
        least = np.where(2 * least - rows > EPSILON, np.inf, least)
        light = np.asanyarray((least[..., None] - table.weights >= EPSILON).any(axis=-1))
        return light & table.continuous


@frozen
class min_gap(Rule):
    """A sweep cuts only between neighbours with low + gap < high.

    >>> ft.depth(ft.cart(ft.dataset({"x": [0, 1e-6]}, [0, 1]), stop=ft.weka.min_gap()))
    0
    """

    sealed = ignores_absent = True
    gap: float = field(default=1e-5, validator=number())

    def vetoes(self, table: Table) -> Bools | None:
        low, high = table.neighbours
        return low + self.gap >= high


def collapse(tree: Tree) -> Tree:
    """Make a leaf of every split whose leaves make no fewer training errors, to within 0.001.

    >>> ft.depth(ft.weka.collapse(ft.cart(ft.datasets.tan_loan(), max_depth=1)))
    0
    """

    def step(node: Tree, below: Sequence[tuple[Tree, float]]) -> tuple[Tree, float]:
        # Weka works from the top, so it compares with the leaves as they were grown.
        errors = sum(errors for _, errors in below) if below else node.loss
        if errors >= node.loss - 0.001:
            return node.leaf, errors
        return with_children(node, [child for child, _ in below]), errors

    return fold_distinct(step, tree)[0]
