"""Comparing trees, and the subtrees within one."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from functree.core.common import TOLERANCE
from functree.tree.arrays import as_numbers
from functree.tree.nodes import Leaf, Tree, check_tree, predicate_of
from functree.tree.walk import Path, paths, scan


def equivalent(a: Tree, b: Tree) -> bool:
    """Whether the trees `a` and `b` have the same tests, predictions and shares of weight.

    Numbers may differ by a relative 1e-9; `==` is exact.

    >>> data = ft.datasets.weather()
    >>> a, b = ft.cart(data), ft.cart(data.reweight(data.weights / 3))
    >>> ft.equivalent(a, b), a == b
    (True, False)
    """
    return first_difference(a, b) is None


def first_difference(a: Tree, b: Tree) -> Path | None:
    """The path of the first node, in preorder, at which `a` and `b` are not `equivalent`.

    It is None if they are equivalent.

    >>> tree = ft.id3(ft.datasets.watermelon_2())
    >>> ft.first_difference(tree, ft.cut(tree, (0, 1)))
    (0, 1)
    """
    check_tree(a, "a")
    check_tree(b, "b")
    pending: list[tuple[Path, Tree, Tree]] = [((), a, b)]
    while pending:
        path, x, y = pending.pop()
        if not (
            len(x.children) == len(y.children)
            and predicate_of(x) == predicate_of(y)
            and _close(x.weight / (a.weight or 1), y.weight / (b.weight or 1))
            and _say_the_same(x.leaf, y.leaf, max(abs(node.loss) for node in (x, *x.children)))
        ):
            return path
        # Empty branches share one leaf, so only the first branch with each pair is compared.
        pairs = list(zip(map(id, x.children), map(id, y.children), strict=True))
        firsts = dict(zip(reversed(pairs), reversed(range(len(pairs))), strict=True))
        for branch in sorted(firsts.values(), reverse=True):
            pending.append(((*path, branch), x.children[branch], y.children[branch]))
    return None


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=TOLERANCE)


def _say_the_same(a: Leaf, b: Leaf, loss: float) -> bool:
    if a.schema.classes and a == b:
        return True
    if a.schema.task != b.schema.task:
        return False
    if a.schema.classes:
        classes = tuple({*a.schema.classes, *b.schema.classes})
        shares = [[count / (x.weight or 1) for count in x.counts_in(classes)] for x in (a, b)]
        return a.prediction == b.prediction and all(map(_close, *shares))
    if not a.weight:
        return True  # It answers as its parent, which has been compared.
    # A mean near zero carries the rounding error of the values that it came from. Their size
    # shows in the node's loss or, if gradients cancel there, in its children's.
    return _alike(a.prediction, b.prediction, 1e-12 * math.sqrt(loss / a.weight))


def _alike(a: Any, b: Any, slack: float) -> bool:
    """Compare numbers closely, even inside an attrs value such as a curve; all else exactly."""
    if (numbers := as_numbers([a, b])) is not None:
        return np.allclose(numbers[0], numbers[1], TOLERANCE, slack)
    if attrs.has(a.__class__) and isinstance(b, a.__class__) and not callable(a):
        names = [each.name for each in attrs.fields(a.__class__) if each.eq]
        return all(_alike(getattr(a, name), getattr(b, name), slack) for name in names)
    return bool(a == b)


def repeated_subtrees(tree: Tree) -> tuple[tuple[Path, ...], ...]:
    """The paths of the subtrees of `tree` that have the same tests and predictions, in groups.

    The largest come first. Repeats that lie wholly inside larger repeats are left out. Many repeats
    suggest that the tests on offer cannot express the concept.

    >>> ask = ft.Split(ft.Threshold("b", 0), [ft.Leaf("no"), ft.Leaf("yes")])
    >>> other = ft.Split(ft.Threshold("c", 0), [ask, ft.Leaf("yes")])
    >>> ft.repeated_subtrees(ft.Split(ft.Threshold("a", 0), [ask, other]))
    (((0,), (1, 0)),)
    """
    shapes: dict[Hashable, int] = {}

    def number(node: Tree, below: tuple[int, ...]) -> int:
        key = (node.prediction if isinstance(node, Leaf) else node.predicate, below)
        return shapes.setdefault(key, len(shapes))

    shape_of = scan(lambda _, node, below: number(node, below), tree)
    places: dict[int, list[Path]] = {}
    sizes = {}
    for shape, (path, node) in zip(shape_of, paths(tree), strict=True):
        if node.children:
            places.setdefault(shape, []).append(path)
            sizes[path] = node.size
    groups = [tuple(group) for group in places.values() if len(group) > 1]
    repeated = {path for group in groups for path in group}
    outermost = [group for group in groups if any(path[:-1] not in repeated for path in group)]
    return tuple(sorted(outermost, key=lambda group: -sizes[group[0]]))
