"""What each node of a tree answers, in preorder. It is worked out once, and kept with the tree."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from functree.core.arrays import label_array
from functree.core.common import Array, Bools, Floats, Ints, lazy
from functree.core.errors import ArgumentError, call, some
from functree.core.schema import Schema
from functree.core.view import View
from functree.parts.targets.classes import Majority
from functree.reading.rows import check_width, read_rows
from functree.tree.arrivals import Arrivals, routed
from functree.tree.descent import Thresholds
from functree.tree.nodes import Leaf, Tree, check_tree, nodes
from functree.tree.walk import Branching, families


@frozen(slots=False, eq=False)
class Flat:
    """A tree's nodes in preorder, as prediction reads them."""

    schema: Schema
    _root: Tree | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, tree: Tree) -> "Flat":
        """Flatten a tree, once: the result is kept with it, outside its value."""
        check_tree(tree)
        flat: Flat | None = getattr(tree, "_flat", None)
        if flat is None:
            flat = cls(tree.schema, root=tree)
            object.__setattr__(tree, "_flat", flat)
        return flat

    @lazy
    def listed(self) -> Sequence[Tree]:
        """The nodes."""
        assert self._root is not None
        return tuple(nodes(self._root))

    def pickled(self) -> tuple[Any, ...] | None:
        """A quicker way to pickle the tree than node by node, if there is one."""
        return None

    @lazy
    def is_leaf(self) -> Bools:
        """Which nodes are leaves."""
        return np.array([isinstance(node, Leaf) for node in self.listed])

    @lazy
    def speakers(self) -> Ints:
        """For each node, itself or, if it is empty, its nearest ancestor that is not."""
        speakers = np.arange(len(self.listed))
        if (empty := np.array([not node.weight for node in self.listed])).any():
            for at, _, children in reversed(list(families(self.listed))):
                speakers[children] = np.where(empty[children], speakers[at], children)
        return speakers

    def leaf(self, at: int) -> Leaf:
        """The leaf that answers for a node."""
        return self.listed[self.speakers.item(at)].leaf

    @lazy
    def labels(self) -> Array:
        """The classes."""
        return label_array(self.schema.classes)

    @lazy
    def codes(self) -> Ints:
        """The class that each node predicts, by its place in `labels`."""
        if isinstance(target := self.schema.target, Majority) and target.redecides:
            return target.decide(self.proportions)
        said = [node.prediction for node in self.listed]
        said = [said[at] for at in self.speakers.tolist()]
        if stray := set(said) - self.schema.class_codes.keys():
            classes = some(self.schema.classes)
            raise ArgumentError(f"A leaf predicts {some(stray)}, but the classes are {classes}.")
        return np.array([self.schema.class_codes[label] for label in said])

    @lazy
    def numbers(self) -> Floats | None:
        """Each node's number or numbers, or None if some hold anything else."""
        return as_numbers([self.leaf(at).prediction for at in range(len(self.listed))])

    @lazy
    def answers(self) -> Array:
        """What `predict` gives for each node, where leaves hold neither labels nor models."""
        answer = self.schema.target.answer
        said = (self.leaf(at).prediction for at in range(len(self.listed)))
        answers = [call("target's", answer, each) for each in said]
        numbers = as_numbers(answers)
        return np.fromiter(answers, object) if numbers is None else numbers

    @lazy
    def proportions(self) -> Floats:
        """Each node's class proportions."""
        classes = self.schema.classes
        speaking, places = np.unique(self.speakers, return_inverse=True)
        counts = np.array([self.leaf(at).counts_in(classes) for at in speaking.tolist()])[places]
        # Only a root without weight has no ancestor to speak for it.
        counts[~counts.any(axis=1), self.schema.class_codes[self.leaf(0).prediction]] = 1
        proportions: Floats = counts / counts.sum(axis=1, keepdims=True)
        return proportions

    def arrivals(self, rows: Any) -> Arrivals:
        """Send any table, or a view, down the tree."""
        engine = rows.context.engine if isinstance(rows, View) else None
        if engine and (arrivals := engine.arrivals(self, rows)):
            return arrivals  # type: ignore[no-any-return]
        view = None
        if (descent := self._descent_of_matrix) and is_matrix(rows):
            check_width(rows.shape[1], self.schema)
            found = descent.descend(np.asarray(rows, float))
        else:
            view = read_rows(rows, self.schema)
            found = np.full(len(view), -1)
            if descent := self._descent:
                found = descent.descend(np.array([view.numbers(x) for x in descent.names]).T)
        if -1 not in found:
            return Arrivals.whole(found)
        rest, done = (read_rows(rows, self.schema) if view is None else view), found >= 0
        pieces = routed(self.listed[0], rest.filter(~done), np.flatnonzero(~done), self._branching)
        pieces.append((np.flatnonzero(done), found[done], np.ones(done.sum())))
        return Arrivals.sorted(len(found), pieces)

    @lazy
    def _branching(self) -> Branching:
        return {}

    @lazy
    def _descent(self) -> Thresholds | None:
        return Thresholds.of(self.listed)

    @lazy
    def _descent_of_matrix(self) -> Thresholds | None:
        """The same for an array with a column for each feature, if the tree can take one."""
        descent, positions = self._descent, self.schema.positions
        if not (descent and takes_matrix(self.schema) and positions.keys() >= set(descent.names)):
            return None
        columns = np.array([positions[name] for name in descent.names]).take(descent.columns)
        return evolve(descent, names=self.schema.names, columns=columns)


def is_matrix(rows: Any) -> bool:
    """Whether a table is a bare array of numbers, which needs no reading."""
    bare = isinstance(rows, np.ndarray) and not np.ma.isMaskedArray(rows)
    return bare and rows.ndim == 2 and rows.dtype.kind in "iuf"


def takes_matrix(schema: Schema) -> bool:
    """Whether all the features are plain columns of numbers."""
    plain = all(f.kind == "continuous" and not f.unit for f in schema.features)
    return plain and all(isinstance(name, str | int) for name in schema.names)


def as_numbers(values: Sequence[Any]) -> Floats | None:
    """Numbers, or tuples of equally many numbers, as an array; None for anything else."""
    if not all(isinstance(value, Real | tuple | list | np.ndarray) for value in values):
        return None
    try:
        array = np.array(values)
    except ValueError:
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None
