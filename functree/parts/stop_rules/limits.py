"""Stop rules that limit depth, weight, rows and gain."""

from __future__ import annotations

import math

import numpy as np
from attrs import field, frozen

from functree.core.common import MORE_THAN_HALF, TOLERANCE, Bools, possibly
from functree.core.errors import number
from functree.core.forms import Limits
from functree.core.light import refuse_if_light
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule

# A sum of fractions that should be exactly at a limit may fall just to either side of it.
_ALMOST = 1 - TOLERANCE


def _too_light(rule: Rule, view: View, needed: float) -> bool:
    stops = view.weight < needed * _ALMOST
    if stops and len(view) >= needed:  # With weights of 1, these rows would be enough.
        refuse_if_light(view, rule)
    return stops


@frozen
class max_depth(Rule):
    """Stop at this depth; the root has depth 0.

    >>> ft.depth(ft.grow(ft.datasets.weather(), stop=ft.stop.max_depth(2)))
    2
    """

    depth: int = field(validator=number(whole=True))

    @property
    def kernel_form(self) -> Limits:
        return Limits(max_depth=self.depth)

    def before(self, view: View) -> bool:
        return view.depth >= self.depth


@frozen
class min_split(Rule):
    """Split only a node that has at least this weight.

    >>> ft.depth(ft.grow(ft.datasets.weather(), stop=ft.stop.min_split(14)))
    1
    """

    weight: float = field(validator=number())

    @property
    def kernel_form(self) -> Limits:
        return Limits(min_weight=self.weight * _ALMOST)

    def before(self, view: View) -> bool:
        return _too_light(self, view, self.weight)


@frozen
class min_leaf(Rule):
    """Every branch that is not empty must get at least this weight, fractions of rows included.

    >>> tree = ft.grow(ft.datasets.weather(), stop=ft.stop.min_leaf(6))
    >>> [leaf.weight for leaf in ft.leaves(tree)]
    [7.0, 7.0]
    """

    sealed = ignores_absent = True
    weight: float = field(validator=number())

    @property
    def kernel_form(self) -> Limits:
        return Limits(min_weight=2 * self.weight * _ALMOST)

    def before(self, view: View) -> bool:
        return _too_light(self, view, 2 * self.weight)

    def vetoes(self, table: Table) -> Bools:
        return has_light_branch(table, self.weight)


def has_light_branch(table: Table, weight: float) -> Bools:
    """Which candidates give a branch some weight, but less than this."""
    shared = table.fractional and not table.complete
    weights = table.shares * table.weight if shared else table.weights
    return np.asanyarray(((weights > 0) & (weights < weight * _ALMOST)).any(axis=-1))


@frozen
class min_branches(Rule):
    """C4.5's limit: two branches at least must have this much known weight. Others may be lighter.

    >>> ft.grow(ft.datasets.weather(), splitter=ft.multiway, stop=ft.stop.min_branches(5)).shares
    [0.357..., 0.285..., 0.357...]
    """

    sealed = ignores_absent = True
    weight: float = field(validator=number())

    @property
    def kernel_form(self) -> Limits:
        return Limits(min_weight=2 * self.weight * _ALMOST)

    def before(self, view: View) -> bool:
        return _too_light(self, view, 2 * self.weight)

    def vetoes(self, table: Table) -> Bools:
        too_few: Bools = (table.weights >= self.weight * _ALMOST).sum(axis=-1) < 2
        return too_few


@frozen(kw_only=True)
class min_rows(Rule):
    """Limits that count rows whatever their weight, as rpart's minsplit and minbucket do.

    A node needs `split` rows to be split, and each branch that is not empty needs `leaf`.

    >>> heavy = ft.datasets.weather().reweight([100] * 14)
    >>> ft.depth(ft.cart(heavy, stop=ft.stop.min_rows(split=10, leaf=7)))
    1
    """

    sealed = ignores_absent = True
    split: int = field(default=0, validator=number(whole=True))
    leaf: int = field(default=0, validator=number(whole=True))

    @property
    def kernel_form(self) -> Limits:
        return Limits(min_rows=self.split)

    def before(self, view: View) -> bool:
        return len(view) < self.split

    def vetoes(self, table: Table) -> Bools:
        rows = known = table.rows
        if table.fractional:
            rows = known + (table.node_rows - known.sum(axis=-1, keepdims=True))
        return np.asanyarray(((known > 0) & (rows < self.leaf)).any(axis=-1))


@frozen
class whole_rows(Rule):
    """Every branch that is not empty must hold a row of which more than half has arrived there.

    A row can be that row for one leaf only, so there are never more leaves than rows, however
    many values are missing. On complete data it never binds. `cart` includes it.

    >>> tree = ft.grow(ft.datasets.watermelon_2a(), stop=ft.stop.whole_rows())
    >>> min(leaf.weight for leaf in ft.leaves(tree)) > 0.5
    True
    """

    sealed = ignores_absent = True
    kernel_form = Limits(min_whole_rows=2)

    def before(self, view: View) -> bool:
        return view.fractions is not None and int((view.fractions > MORE_THAN_HALF).sum()) < 2

    def vetoes(self, table: Table) -> Bools | None:
        if table.whole_rows is None:
            return None
        lacking = (table.whole_rows == 0) & (table.weights > 0)
        if not possibly(lacking):
            return None
        if not table.complete:
            lacking = lacking & (table.shares * table.largest_missing[:, None] <= MORE_THAN_HALF)
        vetoed: Bools = lacking.any(axis=-1)
        return vetoed


@frozen
class min_gain(Rule):
    """Split only if the winner's score exceeds this. It is the node's own gain, not the tree's.

    >>> xor = ft.dataset({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0, 1, 1, 0])
    >>> ft.depth(ft.grow(xor)), ft.depth(ft.grow(xor, stop=ft.stop.min_gain(0)))
    (2, 0)
    """

    gain: float = field(default=0.0, validator=number(-math.inf))

    @property
    def kernel_form(self) -> Limits:
        return Limits(min_gain=self.gain)

    def after(self, view: View, candidate: Candidate) -> bool:
        return candidate.score <= self.gain + TOLERANCE * (candidate.scale or 0)
