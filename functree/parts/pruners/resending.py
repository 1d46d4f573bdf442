"""Sending rows down a subtree again, as raising does, with no more work than is needed."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from functree.core.common import Floats, Ints, Name, add_by_bin
from functree.core.errors import DataError
from functree.core.routing import members
from functree.core.target_form import form_of
from functree.core.view import View
from functree.targets.classes import Majority
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import counts_by_node
from functree.tree.compare import equivalent
from functree.tree.edit import Refitting, refit, refit_step, rows_for
from functree.tree.nodes import Leaf, Split, Tree
from functree.tree.predicates import Threshold
from functree.tree.send import send_blocks
from functree.tree.walk import Sprout, unfold


def resent(branch: Tree, view: View, parent: Leaf) -> Tree:
    """`refit` a branch to all its parent's rows. A subtree that gains no row stays as it is."""

    def step(seed: Refitting) -> Tree | Sprout[Refitting]:
        node, rows, above = seed
        if rows.fractions is None and Leaf.of(rows, above) == node.leaf:
            return node
        return refit_step(seed)

    root: Refitting = (branch, view, parent)
    return unfold(step, root)


def changed_nodes(old: Tree, new: Tree) -> Iterator[tuple[Tree, Tree]]:
    """Of two trees of one shape, each pair of nodes that are not the same object."""
    pending = [(old, new)]
    while pending:
        old, new = pending.pop()
        if old is not new:
            yield old, new
            pending += zip(old.children, new.children, strict=True)


def leaves_with(branch: Tree, added: View) -> list[tuple[Tree, Tree]] | None:
    """Each leaf that some more rows reach, before and after their weights by class are added.

    It is None if that is not all that changes: if leaves hold more than counts, or if a test cannot
    place one of the rows. The caller must know that each test placed all its own rows.
    """
    schema = added.schema
    target = schema.target
    if not (isinstance(target, Majority) and _counts_suffice(target)):
        return None
    reached = _leaves_reached(branch, added)
    if reached is None:
        return None
    classes = schema.classes
    changed: list[tuple[Tree, Tree]] = []
    for old, here in reached:
        counts = add_by_bin(added.class_codes[here], added.weights[here], len(classes))
        counts += old.counts_in(classes)
        prediction, weight, loss, by_class = target.from_counts(counts, classes)
        if by_class != tuple(counts.tolist()):
            return None  # The target adjusts counts, so those of the old leaf were not plain sums.
        changed.append((old, Leaf(prediction, weight, loss, schema, by_class)))
    return changed


def _leaves_reached(tree: Tree, view: View) -> list[tuple[Leaf, Ints]] | None:
    """Each leaf that some rows reach, with their places in the view. None if one is not placed."""

    @cache
    def complete_column(name: Name) -> Floats | None:
        values = view.numbers(name)
        return None if np.isnan(values).any() else values

    def by_branch(split: Split, here: Ints) -> Iterable[tuple[int, Ints]]:
        test = split.predicate
        # Most nodes get a few rows, and then making a view for a threshold takes most of the time.
        if isinstance(test, Threshold) and (cut := test.exact_cut) is not None:
            values = complete_column(test.feature)
            if values is not None:
                above = values[here] > cut
                return enumerate([here[~above], here[above]])
        rows = View(view.store, view.schema, view.rows[here], view.weights[here])
        known = members(rows.branches(test, len(split.children)), len(split.children))
        return [(branch, here[among]) for branch, among in known.items()]

    reached = []
    pending = [(tree, np.arange(len(view)))]
    while pending:
        node, here = pending.pop()
        if isinstance(node, Leaf):
            reached.append((node, here))
        else:
            pending += [(node.children[b], rows) for b, rows in by_branch(node, here) if len(rows)]
    return reached if sum(len(here) for _, here in reached) == len(view) else None


def _counts_suffice(target: Majority) -> bool:
    """Whether a leaf is what `from_counts` makes of its rows' weights by class."""
    form = form_of(target)
    return bool(form.leaves and form.loss)


def true_to(view: View, tree: Tree) -> Tree:
    """The tree, with its weights renewed if it was written or edited by hand.

    A grown tree is refused if these are not the rows that it was grown on.
    """
    rows = rows_for(tree, view)
    if not tree.schema.features:
        return refit(tree, view)
    if _has_counts_of(rows, tree):
        return tree
    fresh = refit(tree, view)
    same_weight = math.isclose(fresh.weight, tree.weight, rel_tol=1e-6)
    if not (same_weight and equivalent(fresh.leaf, tree.leaf)):
        raise DataError(
            f"This pruner needs the view that the tree was grown on, of weight {tree.weight:g}, "
            f"and this one, of weight {view.weight:g}, has other rows. See ft.refit."
        )
    return tree if equivalent(fresh, tree) else fresh


def _has_counts_of(view: View, tree: Tree) -> bool:
    """Whether it can be seen without `refit` that every node is the summary of these rows."""
    target = view.schema.target
    classes = view.schema.classes
    if not (isinstance(target, Majority) and _counts_suffice(target)):
        return False
    arrays = TreeArrays.of(tree)
    leaves = arrays.leaves
    if any(leaf.schema.classes != classes for leaf in leaves):
        return False
    pieces = []
    for rows, arrivals in send_blocks(arrays, view):
        if not arrivals.are_whole:
            return False  # A shared row would be shared anew.
        pieces.append((rows.start + arrivals.rows, arrivals.nodes, arrivals.shares))
    full = np.flatnonzero(arrays.weights).tolist()
    counts = np.zeros((len(leaves), len(classes)))
    counts[full] = np.reshape([leaves[at].counts for at in full], (-1, len(classes)))
    if not np.allclose(counts_by_node(arrays, pieces, view), counts, rtol=1e-12, atol=0):
        return False
    for at in full:
        leaf = leaves[at]
        if target.from_counts(counts[at], classes)[:3] != (leaf.prediction, leaf.weight, leaf.loss):
            return False
    speakers = arrays.speakers.tolist()
    return all(
        x.prediction == leaves[at].prediction for x, at in zip(leaves, speakers, strict=True)
    )
