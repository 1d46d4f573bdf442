"""The sum or the mean of many trees' answers. The kernel finds it in one call where it can."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Bools, Floats, Ints, lazy
from functree.core.errors import ArgumentError
from functree.core.target_form import form_of
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import Block
from functree.tree.grid import Grid
from functree.tree.nodes import Tree
from functree.tree.predict import answers_of, proportions_of
from functree.tree.send import grids_for, kernel_for, send_grid


@frozen(slots=False, eq=False)
class Committee:
    """Trees that answer together: with proportions of these `classes` if any, or else numbers.

    Their answers are added in the order of the trees, so both routers give the same sums.
    """

    trees: tuple[TreeArrays, ...]
    classes: tuple[Any, ...] = ()

    @classmethod
    def of(cls, trees: Sequence[Tree], classes: tuple[Any, ...] = ()) -> "Committee":
        """The committee of some trees. Keep it, for it learns about them on its first use."""
        return cls(tuple(map(TreeArrays.of, trees)), classes)

    def added_to(self, start: Floats, view: View, weight: float) -> Floats:
        """`start`, which is `(rows, ...)`, plus `weight` x each tree's answer for each row."""
        totals = np.array(start, float, order="C")
        members = self._members_for(view)
        if members and math.prod(members.shape) * len(view) == totals.size:
            members.add(self._grid(view, members.tested), totals, weight, None)
            return totals
        for said, _ in self._answers(view, None):
            totals += weight * said.reshape(totals.shape)
        return totals

    def mean(self, view: View, asked: Bools | None = None) -> Floats:
        """Each row's mean answer.

        With `asked`, which is `(trees, rows)`, it is over the trees that are asked about the row,
        and is NaN if none is.
        """
        members = self._members_for(view)
        if not members:
            return mean_by_row(self._answers(view, asked), len(view))
        totals = np.zeros((len(view), *members.shape))
        members.add(self._grid(view, members.tested), totals, 1.0, asked)
        return totals / len(self.trees) if asked is None else _divided(totals, asked.sum(axis=0))

    def sent(
        self, view: View, asked: Bools | None
    ) -> Iterator[tuple[TreeArrays, View, Ints | slice, Iterable[Block]]]:
        """Each tree, the rows that it is asked about, their places, and their leaves."""
        for number, grid in enumerate(grids_for(self.trees, view)):
            tree = self.trees[number]
            places = slice(None) if asked is None else asked[number].nonzero()[0]
            rows = view if asked is None else view.filter(asked[number])
            yield tree, rows, places, send_grid(tree, grid.of_rows(places), rows)

    # Tree by tree

    def _answers(self, view: View, asked: Bools | None) -> Iterator[tuple[Floats, Ints | slice]]:
        for tree, rows, places, blocks in self.sent(view, asked):
            if self.classes:
                yield self._in_order(proportions_of(tree, blocks), tree.schema.classes), places
            else:
                yield answers_of(tree, blocks, rows), places

    def _in_order(self, proportions: Floats, classes: tuple[Any, ...]) -> Floats:
        """Proportions of a tree's own classes, as those of the committee's."""
        if classes == self.classes:
            return proportions
        placed = np.zeros((len(proportions), len(self.classes)))
        placed[:, [self.classes.index(label) for label in classes]] = proportions
        return placed

    # In the kernel

    def _grid(self, view: View, tested: Sequence[int]) -> Grid:
        first = self.trees[0]
        return Grid.of_view(read_rows(view, first.schema), first.features, tested)

    def _members_for(self, view: View) -> Any:
        """`_members`, if the kernel is to route these rows."""
        return self._members if self.trees and kernel_for(view, preferred=True) else None

    @lazy
    def _members(self) -> Any:
        """The trees as the kernel takes them, or None unless they are alike and need no Python."""
        features = self.trees[0].features
        tables = []
        for tree in self.trees:
            is_alike = tree.features == features and tree.schema.classes == self.classes
            calls_python = tree.holds_models or (tree.own_predicates and tree.needs_python)
            if calls_python or not is_alike:
                return None
            tables.append(_table_of(tree))
        if any(each.dtype != float or each.shape[1:] != tables[0].shape[1:] for each in tables):
            return None
        are_counts = [table is tree.counts for tree, table in zip(self.trees, tables, strict=True)]
        return kernel_for(None, preferred=True).Members(self.trees, tables, are_counts)


def _table_of(tree: TreeArrays) -> Floats:
    """What the nodes answer, or their weights by class. What the tree holds already costs least."""
    if tree.schema.classes:
        has_counts = tree.counts is not None and tree.nodes["weight"][0] > 0
        return tree.counts if has_counts else tree.proportions  # type: ignore[return-value]
    if tree.predictions is not None and form_of(tree.schema.target).answers == "held":
        return tree.predictions
    return tree.answers


def mean_by_row(answers: Iterable[tuple[Floats, Ints | slice]], size: int) -> Floats:
    """Average answers, each for the rows at some places. A row that has no answer gets NaN."""
    totals = None
    counts = np.zeros(size)
    for said, places in answers:
        if totals is None or not counts.any():  # An answer for no rows may not have the full shape.
            totals = np.zeros((size, *said.shape[1:]))
        elif not len(said):
            continue
        if said.shape[1:] != totals.shape[1:]:
            raise ArgumentError("The trees of a forest must all have the same number of outputs.")
        totals[places] += said
        counts[places] += 1
    assert totals is not None
    return _divided(totals, counts)


def _divided(totals: Floats, counts: Floats) -> Floats:
    return (totals.T / np.where(counts, counts, np.nan)).T
