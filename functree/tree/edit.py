"""Editing. Each function returns a new tree, which shares all that it left alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from functree.core.errors import ArgumentError, check_callable, check_number, some
from functree.core.predicate import Predicate
from functree.core.protocols import Target
from functree.core.view import View, check_view, divide
from functree.reading.rows import read_labelled
from functree.tree.clipping import check_has_one_number, clipped
from functree.tree.learner import Learner, learn
from functree.tree.monotone import is_in_order, values_of
from functree.tree.nodes import Leaf, Split, Tree, check_tree
from functree.tree.refill import can_refill, refill
from functree.tree.walk import Sprout, unfold, with_children

Refitting = tuple[Tree, View, Leaf | None]


def subtree(tree: Tree, path: Sequence[int]) -> Tree:
    """The node of `tree` that `path` leads to. A path lists branch numbers, from the root down.

    >>> ft.subtree(ft.id3(ft.datasets.watermelon_2()), (0, 1)).predicate.feature
    'colour'
    """
    return lineage(tree, path)[-1]


def replace(tree: Tree, path: Sequence[int], new: Tree) -> Tree:
    """Put another subtree at a path. The nodes above keep their weights; `refit` renews them.

    An edit that would break the tree's `monotone=` constraint is refused.

    - `tree`: the tree, which is not changed.
    - `path`: the branch numbers that lead from the root to the node.
    - `new`: the subtree that takes its place.

    >>> tree = ft.cart(ft.datasets.weather(), max_depth=1)
    >>> ft.replace(tree, [0], ft.Leaf("no", weight=10)).children[0].prediction
    'no'
    """
    *above, _ = lineage(tree, path)
    check_tree(new, "new")
    if above and new.schema.task != tree.schema.task:
        raise ArgumentError(
            f"The tree is for {tree.schema.task}, but new is for {new.schema.task}."
        )
    if above:
        new.leaf.counts_in(tree.schema.classes)  # Refuses a class that the tree lacks.
    edited = _beneath(above, path, new)
    if edited.schema.monotone and not is_in_order(edited, values_of(edited)):
        raise ArgumentError(
            "This tree was grown under monotone=, and the new subtree's values are out of order "
            "with it. Grow the tree without the constraint to edit it freely."
        )
    return edited


def _beneath(above: Sequence[Tree], path: Sequence[int], new: Tree) -> Tree:
    """Rebuild the nodes above the end of a path, with a new subtree there."""
    for node, branch in zip(above[::-1], path[::-1], strict=True):
        new = with_children(node, (*node.children[:branch], new, *node.children[branch + 1 :]))
    return new


def cut(tree: Tree, path: Sequence[int]) -> Tree:
    """Make the node at a path a leaf.

    - `tree`: the tree, which is not changed.
    - `path`: the branch numbers that lead from the root to the node.

    >>> len(ft.leaves(ft.cut(ft.id3(ft.datasets.watermelon_2()), [0])))
    4
    """
    *above, node = lineage(tree, path)
    return _beneath(above, path, node.leaf)


def refit(tree: Tree, view: View, *, target: Target | None = None) -> Tree:
    """Keep the tests, and summarise every node afresh on these rows.

    A leaf that no row reaches answers as its parent. A tree that was grown under `monotone=`
    stays monotone: its new values are clipped, as its first ones were.

    - `tree`: any tree.
    - `view`: the new rows, with their targets.
    - `target`: changes what the leaves say. By default it is the tree's.

    >>> by_hand = ft.Split(ft.Threshold("humidity", 80), [ft.Leaf("yes"), ft.Leaf("yes")])
    >>> print(ft.refit(by_hand, ft.datasets.weather()))
    all rows (weight 14, errors 5)
    |  humidity <= 80 -> yes (weight 7, errors 1)
    |  humidity > 80 -> no (weight 7, errors 3)
    """
    rows = rows_for(tree, view).as_root(target)
    if tree.schema.monotone:
        check_has_one_number(rows)
    seed: Refitting = (tree, rows, None)
    fresh = refill(tree, rows) if can_refill(tree, rows) else unfold(refit_step, seed)
    return clipped(fresh, rows) if tree.schema.monotone else fresh


def refit_step(seed: Refitting) -> Tree | Sprout[Refitting]:
    """Refit one node, given its rows and its parent."""
    node, view, parent = seed
    leaf = Leaf.of(view, parent)
    if isinstance(node, Leaf):
        return leaf
    parts, _ = divide(view, node.predicate, len(node.children))
    seeds: dict[int, Refitting] = {b: (node.children[b], part, leaf) for b, part in parts.items()}
    # A split that no row reaches keeps its tests, so it needs a seed all the same.
    if bare := [b for b, child in enumerate(node.children) if child.children and b not in parts]:
        nothing = view.filter(np.zeros(len(view), bool))
        seeds |= {branch: (node.children[branch], nothing, leaf) for branch in bare}
    return Sprout(node.predicate, len(node.children), dict(sorted(seeds.items())), leaf, node.notes)


def rows_for(tree: Tree, view: View) -> View:
    """Check a view against a tree, and give it the schema that the tree's new nodes should have."""
    check_tree(tree)
    checked = read_labelled("view", view, tree.schema)
    if not tree.schema.features:  # Written by hand, so the view knows more than the tree.
        return view.as_root(tree.schema.target)
    same = checked.schema.classes == tree.schema.classes
    schema = tree.schema if same else evolve(tree.schema, classes=checked.schema.classes)
    return evolve(checked, schema=schema)


def view_at(tree: Tree, view: View, path: Sequence[int]) -> View:
    """The rows of a view that reach the node at a path, unknown ones in fractions.

    - `tree`: any tree.
    - `view`: the rows, with their targets.
    - `path`: the branch numbers that lead from the root to the node.

    >>> data = ft.datasets.watermelon_2()
    >>> ft.view_at(ft.id3(data), data, (0, 1))["id"]
    array([6, 8, 15], dtype=object)
    """
    *above, _ = lineage(tree, path)
    view = read_labelled("view", view, tree.schema)
    for node, branch in zip(above, path, strict=True):
        assert isinstance(node, Split)
        view = view.partition(node.predicate, shares=node.shares)[branch]
    return view


def force(view: View, predicate: Predicate, learner: Learner) -> Tree:
    """Split the rows by a predicate of your choice, and let a learner grow each branch.

    The learner counts depth from the branch. To force a split lower down, `replace` the node with
    `force(view_at(tree, view, path), ...)`.

    - `view`: the rows.
    - `predicate`: the test at the root.
    - `learner`: a function from a view to a tree.

    >>> tree = ft.force(ft.datasets.weather(), ft.Levels.each("windy", [False, True]), ft.id3)
    >>> tree.predicate.feature, ft.depth(tree) > 1
    ('windy', True)
    """
    check_view("view", view)
    check_callable("predicate", predicate)
    parts = view.partition(predicate)
    grown = {branch: learn(learner, part) for branch, part in enumerate(parts) if len(part)}
    target = next(iter(grown.values())).schema.target  # The learner may have brought its own.
    leaf = Leaf.of(view.as_root(target))
    children = [grown.get(b) or Leaf.of(part.as_root(target), leaf) for b, part in enumerate(parts)]
    return Split(predicate, children, leaf)


def lineage(tree: Tree, path: Sequence[int]) -> list[Tree]:
    """The nodes from the root to the end of a path."""
    check_tree(tree)
    if isinstance(path, str) or not isinstance(path, Sequence):
        raise ArgumentError(f"path must be a sequence of branch numbers, not {path!r}.")
    line = [tree]
    for branch in path:
        if not (children := line[-1].children):
            raise ArgumentError(
                f"The path ({some(path)}) meets a leaf after {len(line) - 1} steps."
            )
        check_number(f"Step {len(line)} of the path", branch, 0, len(children) - 1, whole=True)
        line.append(children[branch])
    return line
