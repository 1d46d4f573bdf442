"""Which leaves rows reach, and how much of each row. All prediction starts from this."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from functree.core.common import Floats, Ints, add_by_bin

# Some rows, the node that each reaches, and its share there.
Piece = tuple[Ints, Ints, Floats]

# A router lists about this many arrivals at most, before it hands them over.
MOST_LISTED = 1 << 18


class Arrivals(NamedTuple):
    """Row `rows[i]` of `size` reaches the node `nodes[i]` of preorder with the share `shares[i]`.

    They are sorted by row and then by node, and each row is there at least once.
    """

    size: int
    rows: Ints
    nodes: Ints
    shares: Floats

    @classmethod
    def whole(cls, nodes: Ints) -> "Arrivals":
        """Each row reaches just one node."""
        shares = np.empty(len(nodes))
        shares.fill(1)  # For one row, `np.ones` would show.
        return cls(len(nodes), np.arange(len(nodes)), nodes, shares)

    @classmethod
    def sorted(cls, size: int, pieces: list[Piece]) -> "Arrivals":
        """Join pieces `(rows, nodes, shares)` that are in any order."""
        if not size:
            return cls.whole(np.empty(0, np.intp))
        rows, nodes, shares = map(np.concatenate, zip(*pieces, strict=True))
        nodes = nodes.astype(np.intp, copy=False)
        order = (rows << 32 | nodes).argsort(kind="stable")
        return cls(size, rows[order], nodes[order], shares[order])

    @classmethod
    def joined(cls, blocks: Iterable["Block"]) -> "Arrivals":
        """The arrivals of all the blocks' rows."""
        listed = list(blocks)
        if len(listed) == 1:
            return listed[0][1]
        pieces = [(rows.start + each.rows, each.nodes, each.shares) for rows, each in listed]
        return cls(listed[-1][0].stop, *map(np.concatenate, zip(*pieces, strict=True)))

    @property
    def are_whole(self) -> bool:
        """Whether no row was divided."""
        return len(self.nodes) == self.size

    @property
    def starts(self) -> Ints:
        """Where each row's arrivals begin, and where the last row's end."""
        return self.rows.searchsorted(np.arange(self.size + 1))

    def average(self, by_node: Floats) -> Floats:
        """Given numbers `(nodes, ...)`, each row's mean over the nodes that it reaches."""
        return self.add_up(by_node.take(self.nodes, axis=0))

    def add_up(self, by_arrival: Floats) -> Floats:
        """Given numbers `(arrivals, ...)`, each row's mean."""
        if self.are_whole:
            return by_arrival
        columns = by_arrival.reshape(len(self.rows), -1).T
        sums = [add_by_bin(self.rows, self.shares * column, self.size) for column in columns]
        return np.stack(sums, axis=-1).reshape(self.size, *by_arrival.shape[1:])


# Some rows of a table that lie side by side, and their arrivals, in which they count from 0.
Block = tuple[slice, Arrivals]
