"""The slow and obvious optimum, and small random tables to try it on."""

from functools import cache
from itertools import combinations

import numpy as np

import functree as ft

COSTS = ft.Costs([[0, 1, 4], [2, 0.5, 1], [3, 0.3, 0]])


def small_table(seed, classes):
    """Ties, repeated rows, all kinds of column, and weights of each kind. No classes: numbers."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(2, 13)
    table = {
        "fine": rng.random(rows),
        "coarse": rng.integers(3, size=rows) / 2,
        "size": rng.choice(list("SMLX"), rows),
        "colour": rng.choice(list("abcde"), rows),
    }
    weights = [np.ones(rows), np.r_[1, rng.integers(4, size=rows - 1)], rng.uniform(0.1, 3, rows)]
    view = ft.dataset(
        table,
        rng.integers(classes, size=rows) if classes else rng.normal(size=rows).round(1),
        classes=list(range(classes)) or None,
        task="classification" if classes else "regression",
        ordinal={"size": list("SMLX")},
        nominal={"colour": list("abcde")},
    )
    names = rng.permutation(list(table))[: rng.integers(1, 4)].tolist()
    return view.select(names).reweight(weights[seed % 3])


def risk(view, impurity):
    if impurity is None:
        return view.summary.loss
    return view.weight * float(impurity(view.statistics.sum(axis=0)))


def first_branches(view):
    """The rows that each possible test sends to its first branch."""
    for feature in view.schema.features:
        values = view[feature.name] if feature.kind == "continuous" else view.codes(feature.name)
        distinct = np.unique(values).tolist()
        for count in range(1, len(distinct)):
            nominal = feature.kind == "nominal"
            for group in combinations(distinct, count) if nominal else [distinct[:count]]:
                yield frozenset(view.rows[np.isin(values, group)].tolist())


def enumerated(view, depth, alpha=0, impurity=None):
    """The least loss / weight + alpha x leaves, by trying every tree."""
    tests = set(first_branches(view))

    @cache
    def least(rows, depth):
        if depth == 0:
            leaf = view.filter(np.isin(view.rows, list(rows)))
            return risk(leaf, impurity) / view.weight + alpha
        sides = {rows & test for test in tests} - {rows, frozenset()}
        splits = [least(side, depth - 1) + least(rows - side, depth - 1) for side in sides]
        return min([least(rows, 0), *splits])

    return least(frozenset(view.rows.tolist()), depth)


def cost_of(tree, view, alpha=0, impurity=None):
    """The same measure of a tree, from the rows that its tests send to each leaf."""
    if not tree.children:
        assert tree == ft.Leaf.of(view)
        return risk(view, impurity) / view.weight + alpha
    parts = view.partition(tree.predicate)
    return sum(
        part.weight
        / view.weight
        * cost_of(child, part, alpha * view.weight / part.weight, impurity)
        for child, part in zip(tree.children, parts, strict=True)
    )
