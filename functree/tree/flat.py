"""A tree as arrays, which is how many rows are predicted at once."""

import numpy as np
from attrs import frozen

from functree.common import Array, Floats, Ints, Name, lazy
from functree.core.schema import Schema
from functree.errors import ArgumentError, some
from functree.reading.cells import label_array
from functree.targets.numbers import Majority
from functree.tree.nodes import Leaf, Split, Tree, check_tree, nodes
from functree.tree.predicates import MissingTo, Threshold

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


@frozen(slots=False, eq=False)
class Flat:
    """What each node answers, in preorder."""

    schema: Schema
    nodes: tuple[Tree, ...]

    @classmethod
    def of(cls, tree: Tree) -> "Flat":
        """Flatten a tree, once: the result is kept with it, outside its value."""
        flat: Flat | None = getattr(tree, "_flat", None)
        if flat is None:
            check_tree(tree)
            flat = cls(tree.schema, tuple(nodes(tree)))
            object.__setattr__(tree, "_flat", flat)
        return flat

    @lazy
    def speakers(self) -> list[Leaf]:
        """For each node, itself as a leaf or, if it is empty, its nearest ancestor that is not."""
        speakers = [node.leaf for node in self.nodes]
        for at, node in enumerate(self.nodes):
            child_at = at + 1
            for child in node.children:
                if not child.weight:
                    speakers[child_at] = speakers[at]
                child_at += child.size
        return speakers

    @lazy
    def labels(self) -> Array:
        """The classes."""
        return label_array(self.schema.classes)

    @lazy
    def predictions(self) -> Array | None:
        """Each node's label or numbers, or None if some are models."""
        said = [leaf.prediction for leaf in self.speakers]
        if not self.schema.classes:
            return None if any(map(callable, said)) else np.array(said, float)
        if isinstance(target := self.schema.target, Majority) and target.redecides:
            return self.labels.take(target.decide(self.proportions))
        if stray := set(said) - self.schema.class_codes.keys():
            classes = some(self.schema.classes)
            raise ArgumentError(f"A leaf predicts {some(stray)}, but the classes are {classes}.")
        return self.labels[[self.schema.class_codes[label] for label in said]]

    @lazy
    def proportions(self) -> Floats:
        """Each node's class proportions."""
        counts = np.array([leaf.counts_in(self.schema.classes) for leaf in self.speakers])
        # Only a root without weight has no ancestor to speak for it.
        counts[~counts.any(axis=1), self.schema.class_codes[self.speakers[0].prediction]] = 1
        proportions: Floats = counts / counts.sum(axis=1, keepdims=True)
        return proportions

    @lazy
    def takes_matrix(self) -> bool:
        """Whether an array of numbers is all that the tree can be given."""
        plain = all(f.kind == "continuous" and not f.unit for f in self.schema.features)
        same = self.thresholds is not None and self.thresholds.names == self.schema.names
        return plain and same and all(isinstance(name, str | int) for name in self.schema.names)

    @lazy
    def thresholds(self) -> Thresholds | None:
        """The tests as arrays, if all are thresholds; a subclass counts unless it tests anew."""
        names = {name: at for at, name in enumerate(self.schema.continuous)}
        columns, cuts = [0] * len(self.nodes), [np.inf] * len(self.nodes)
        children = []
        for at, node in enumerate(self.nodes):
            if not isinstance(node, Split):
                children += [at, at]
                continue
            # A row with a gap takes the slow way in any case, so its branch does not matter here.
            test = node.predicate.predicate if type(node.predicate) is MissingTo else node.predicate
            if not isinstance(test, Threshold) or type(test).__call__ is not Threshold.__call__:
                return None
            columns[at], cuts[at] = names.setdefault(test.feature, len(names)), test.value
            children += [at + 1, at + 1 + node.children[0].size]
        if not names:
            return None
        return Thresholds(tuple(names), np.array(columns), np.array(cuts), np.array(children))
