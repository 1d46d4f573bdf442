"""A tree's tests as arrays, for the kernels that send rows down it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Array, Floats, Ints, lazy
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.engine.records import NODE, fixed
from functree.engine.table import stacked
from functree.reading.rows import check_width, read_rows
from functree.tree.arrivals import Arrivals
from functree.tree.flat import is_matrix, takes_matrix
from functree.tree.nodes import Split, Tree, placed
from functree.tree.predicates import Levels, MissingTo, Threshold

_ARRIVAL = np.dtype([("row", np.intp), ("node", np.intp), ("share", float)])


@frozen(slots=False, eq=False, getstate_setstate=True)
class Routes:
    """Nodes as `records.NODE` lays them out. A node's column is its place in `features`."""

    features: Sequence[Feature]
    nodes: Array
    levels: Array

    @classmethod
    def of(cls, tree: Tree) -> "Routes | None":
        """The arrays of any tree whose tests are thresholds, or levels of its own features."""
        schema, queue = tree.schema, [(0, tree, 1.0)]
        features = {feature.name: feature for feature in schema.features}
        columns, rows = dict(schema.positions), []
        levels: list[tuple[int, int]] = []
        for place, node, share in queue:  # It grows as it is read, so children are side by side.
            if not isinstance(node, Split):
                rows.append((-1, 0, 0, 0, 0, place, 0.0, 0.0, 0.0, node.weight, share))
                continue
            test, shares = node.predicate, node.shares
            if isinstance(test, MissingTo) and test.tests_as_usual:
                shares = [float(branch == test.branch) for branch in range(len(shares))]
                test = test.predicate
            if not isinstance(test, Threshold | Levels):
                return None
            if test.feature not in features:
                features[test.feature] = Feature(test.feature)
            if (form := _form(test, features[test.feature])) is None:
                return None
            column, (cut, pairs) = columns.setdefault(test.feature, len(columns)), form
            links = (column, len(queue), len(shares), len(levels), len(pairs), place)
            rows.append((*links, cut, 0.0, 0.0, node.weight, share))
            levels += pairs
            queue += [(*each, part) for each, part in zip(placed(place, node), shares, strict=True)]
        return cls(
            [*features.values()], np.array(rows, NODE), np.array(levels, np.int32).reshape(-1, 2)
        )

    def predicates(self, splits: Array) -> Iterator[Predicate]:
        """The tests of some of the nodes."""
        fields = ("column", "levels", "level_count", "branches", "cut", "margin")
        return map(self._predicate, *(splits[name].tolist() for name in fields))

    def _predicate(
        self, column: int, start: int, count: int, branches: int, cut: float, margin: float
    ) -> Predicate:
        feature = self.features[column]
        if feature.kind == "continuous":
            return Threshold(feature.name, cut, margin=margin)
        if not count:
            return Levels(
                feature.name, [feature.levels[: int(cut) + 1], feature.levels[int(cut) + 1 :]]
            )
        groups: list[list[Any]] = [[] for _ in range(branches)]
        for code, branch in self.levels[start : start + count].tolist():
            groups[branch].append(feature.levels[code])
        return Levels(feature.name, groups)

    @lazy
    def tested(self) -> list[int]:
        """The columns that some split reads."""
        columns = self.nodes["column"][self.nodes["branches"] > 0]
        return np.bincount(columns).nonzero()[0].tolist()

    def values(self, table: Any, schema: Schema) -> tuple[Floats, Ints, Ints]:
        """A table's numbers end to end, where each column starts, and each row's offset there."""
        slots = np.zeros(len(self.features), np.intp)
        if is_matrix(table) and len(schema.features) == len(slots) and takes_matrix(schema):
            check_width(table.shape[1], schema)
            matrix, slots, rows = (
                np.asarray(table, float).T,
                np.arange(len(slots)),
                np.arange(len(table)),
            )
            if not matrix.flags.c_contiguous:
                return matrix.T.ravel(), slots, rows * len(slots)
        else:
            view, tested = read_rows(table, schema), [self.features[at] for at in self.tested]
            own = view.store.slots_of([feature.name for feature in tested])
            if own is not None and not any(feature.levels for feature in tested):
                matrix, slots[self.tested], rows = view.store.matrix.values, own, view.rows
            else:
                matrix, rows = stacked(view, tested), np.arange(len(view))
                slots[self.tested] = np.arange(len(tested))
        return matrix.ravel(), slots * matrix.shape[1], rows

    def arrivals(self, table: Any, schema: Schema, inner: bool = False) -> Arrivals:
        """Send a table down. With `inner`, list the splits that rows pass as well as the leaves."""
        from functree.engine.kernels import route  # On use, so that a pickle loads without numba.

        values, slots, rows = self.values(table, schema)
        tree, found = (
            (fixed(self.nodes, NODE), fixed(self.levels, np.int32)),
            np.empty(len(rows), np.intp),
        )
        columns, rows = (fixed(values, float), fixed(slots, np.intp)), fixed(rows, np.intp)
        if not inner and route.descend(*tree, *columns, rows, found):
            return Arrivals.whole(found)
        stack, pieces, done = np.empty(len(self.nodes), _ARRIVAL), [], 0
        while done < len(rows):
            out = np.empty(len(self.nodes) + min(4 * len(rows), 1 << 20), _ARRIVAL)
            finished, count = route.spread(*tree, *columns, rows[done:], inner, stack, out)
            out["row"][:count] += done
            pieces.append(out[:count])
            done += finished
        joined = (
            np.concatenate([piece[name] for piece in pieces]) for name in _ARRIVAL.names or ()
        )
        return Arrivals(len(rows), *joined)


def _form(test: Threshold | Levels, feature: Feature) -> tuple[float, list[tuple[int, int]]] | None:
    """A test's cut and its (code, branch) pairs, if those can stand for it."""
    if isinstance(test, Threshold):
        cut = test.exact_cut
        return None if cut is None or feature.kind != "continuous" else (cut, [])
    listed = [(level, branch) for branch, group in enumerate(test.groups) for level in group]
    if not (test.tests_as_usual and listed and all(level in feature.codes for level, _ in listed)):
        return None
    return 0.0, sorted((feature.codes[level], branch) for level, branch in listed)
