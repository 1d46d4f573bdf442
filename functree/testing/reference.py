"""CART as plainly as it can be written: lists, loops and recursion, and none of the search code."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import functree as ft
from functree.core.errors import check_number
from functree.core.view import check_view
from functree.parts.criteria.impurity import Impurity

_TIE = 1e-9


class _Row(NamedTuple):
    cells: dict[Any, Any]
    y: Any
    weight: float
    arrived: float = 1.0


def naive_cart(
    view: ft.View, *, impurity: Impurity | None = None, max_depth: int | None = None
) -> ft.Tree:
    """The tree of `ft.cart`, found by trying every test on every row. Use it as an oracle.

    It is slow, and meant for a `view` of some dozens of rows.

    - `impurity`: replaces Gini, for classification.
    - `max_depth`: the most tests on any path.

    >>> data = ft.datasets.watermelon_2a()
    >>> ft.equivalent(naive_cart(data), ft.cart(data))
    True
    """
    check_view("view", view)
    if max_depth is not None:
        check_number("max_depth", max_depth, whole=True)
    schema = view.schema
    if impurity is not None and not schema.classes:
        raise ft.ArgumentError("naive_cart takes an impurity for classification only.")

    def leaf(rows: list[_Row]) -> ft.Leaf:
        if schema.classes:
            counts = {c: _weight([row for row in rows if row.y == c]) for c in schema.classes}
            return ft.Leaf.from_counts(counts, schema)
        mean = rows[0].y + sum(row.weight * (row.y - rows[0].y) for row in rows) / _weight(rows)
        loss = sum(row.weight * (row.y - mean) ** 2 for row in rows)
        return ft.Leaf(mean, _weight(rows), loss, schema)

    def cost(rows: list[_Row]) -> float:
        """Weight x impurity."""
        if not schema.classes:
            return leaf(rows).loss
        p = [sum(row.weight for row in rows if row.y == c) / _weight(rows) for c in schema.classes]
        mixed = impurity(np.array([p]))[0] if impurity else sum(x * (1 - x) for x in p)
        return _weight(rows) * float(mixed)

    def grow(rows: list[_Row], depth: int) -> ft.Tree:
        if len({row.y for row in rows}) == 1 or depth == max_depth:
            return leaf(rows)
        options = []
        for feature in schema.features:
            known = [row for row in rows if row.cells[feature.name] is not None]
            unknown = [row for row in rows if row.cells[feature.name] is None]
            for test, first in _tests(feature, {row.cells[feature.name] for row in known}):
                left = [row for row in known if row.cells[feature.name] in first]
                right = [row for row in known if row.cells[feature.name] not in first]
                parts = [x + _share(unknown, _weight(x) / _weight(known)) for x in (left, right)]
                if all(any(row.arrived > 0.5 + _TIE for row in part) for part in parts):
                    options.append((cost(known) - cost(left) - cost(right), test, parts))
        if not options:
            return leaf(rows)
        enough = max(gain for gain, _, _ in options) - _TIE * abs(cost(rows))
        _, test, parts = next(option for option in options if option[0] >= enough)
        return ft.Split(test, [grow(part, depth + 1) for part in parts], leaf(rows))

    columns = [[None if x != x else x for x in view[name].tolist()] for name in schema.names]
    table = [dict(zip(schema.names, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return grow(list(map(_Row, table, view.y.tolist(), view.weights.tolist())), 0)


def _weight(rows: list[_Row]) -> float:
    return sum(row.weight for row in rows)


def _share(rows: list[_Row], share: float) -> list[_Row]:
    return [row._replace(weight=row.weight * share, arrived=row.arrived * share) for row in rows]


def _tests(feature: ft.Feature, values: set[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Every binary test, in the order that settles ties, with the values of its first branch."""
    name = feature.name
    levels = feature.levels
    present = [level for level in levels if level in values]
    if feature.kind == "continuous":
        for low, high in pairwise(sorted(values)):
            middle = (low + high) / 2
            cut = middle if low <= middle < high else low
            yield ft.Threshold(name, cut), [value for value in values if value <= cut]
    elif feature.kind == "ordinal":
        for low, high in pairwise(map(levels.index, present)):
            at = (low + high) // 2 + 1
            yield ft.Levels(name, [levels[:at], levels[at:]]), list(levels[:at])
    else:
        for bits in range(1, 2 ** len(present) - 1, 2):
            first = [level for at, level in enumerate(present) if bits >> at & 1]
            yield ft.Levels(name, [first, [x for x in present if x not in first]]), first
