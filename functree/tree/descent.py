"""A tree of thresholds as arrays, down which NumPy sends many rows at once."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.core.common import Floats, Ints, Name, lazy
from functree.tree.nodes import Split, Tree, placed
from functree.tree.predicates import MissingTo, Threshold
from functree.tree.surrogates import WithSurrogates

_BLOCK = 4096


@frozen(slots=False, eq=False)
class Thresholds:
    """A tree whose every test is x <= t. Node i tests `names[columns[i]]` against `cuts[i]`.

    It then goes to `children[2i]` or `children[2i + 1]`. A leaf goes to itself.
    """

    names: tuple[Name, ...]
    columns: Ints
    cuts: Floats
    children: Ints

    @classmethod
    def of(cls, listed: Sequence[Tree]) -> "Thresholds | None":
        """The tests of nodes in preorder, if there are some and all are thresholds."""
        names: dict[Name, int] = {}
        columns, cuts, children = [0] * len(listed), [np.inf] * len(listed), []
        for at, node in enumerate(listed):
            if not isinstance(node, Split):
                children += [at, at]
                continue
            # A row with a gap takes the slow way in any case, so its branch does not matter here.
            test = node.predicate
            test = test.predicate if isinstance(test, MissingTo) and test.tests_as_usual else test
            if isinstance(test, WithSurrogates) and test.tests_as_usual:
                test = test.primary
            if not (isinstance(test, Threshold) and test.tests_as_usual):
                return None
            columns[at], cuts[at] = names.setdefault(test.feature, len(names)), test.value
            children += [child_at for child_at, _ in placed(at, node)]
        arrays = np.array(columns), np.array(cuts), np.array(children)
        return cls(tuple(names), *arrays) if names else None

    @lazy
    def _lists(self) -> tuple[list[int], list[float], list[int]]:
        return self.columns.tolist(), self.cuts.tolist(), self.children.tolist()

    def descend(self, matrix: Floats) -> Ints:
        """The leaf of each row of `(rows, names)`, or -1 if it may meet an unknown value."""
        if len(matrix) <= 16:
            return np.array([self._descend_one(row) for row in matrix.tolist()], np.intp)
        blocks = range(0, len(matrix), _BLOCK)
        return np.concatenate([self._descend_block(matrix[at : at + _BLOCK]) for at in blocks])

    def _descend_one(self, row: list[float]) -> int:
        columns, cuts, children = self._lists
        at = 0
        while children[2 * at] != at:
            value = row[columns[at]]
            if value != value:
                return -1
            at = children[2 * at + (value > cuts[at])]
        return at

    def _descend_block(self, block: Floats) -> Ints:
        size, width = block.shape
        by_column = block.strides[0] < block.strides[1]
        cells = block.ravel("F" if by_column else "C")
        offsets = self.columns * size if by_column else self.columns
        rows = np.arange(size)
        starts = rows if by_column else rows * width
        found, at = np.empty(size, np.intp), np.zeros(size, np.intp)
        while len(at):
            for _ in range(4):  # Setting finished rows aside costs about as much as a level.
                values = cells.take(starts + offsets.take(at))
                at = self.children.take(at + at + (values > self.cuts.take(at)))
            found[rows] = at
            going = (self.children.take(at + at) != at).nonzero()[0]
            rows, starts, at = rows.take(going), starts.take(going), at.take(going)
        if np.isnan(cells.min()):
            found[np.isnan(block).any(axis=1)] = -1
        return found
