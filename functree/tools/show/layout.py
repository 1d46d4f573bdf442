"""Placing the boxes of a tree so that none overlap."""

from collections.abc import Sequence

import numpy as np

from functree.core.common import Floats
from functree.tools.show.outline import Entry


def arrange(entries: Sequence[Entry], sizes: Floats, gaps: tuple[float, float]) -> Floats:
    """The centre of each box. All pairs are (across the levels' breadth, along the depth)."""
    depths = np.array([entry.depth for entry in entries])
    thickness = np.zeros(depths.max() + 1)
    np.maximum.at(thickness, depths, sizes[:, 1])
    starts = np.cumsum(thickness + gaps[1]) - thickness - gaps[1]
    across = _offsets(entries, sizes[:, 0], gaps[0])
    for at, entry in enumerate(entries[1:], 1):
        across[at] += across[entry.parent]
    across -= (across - sizes[:, 0] / 2).min()
    return np.column_stack([across, starts[depths] + sizes[:, 1] / 2])


def _offsets(entries: Sequence[Entry], breadths: Floats, gap: float) -> Floats:
    """Each box's offset from its parent, with subtrees as close as their outlines allow."""
    offsets = np.zeros(len(entries))
    # The children of each node, last first, with their subtrees' (low, high) edges at each level.
    below: list[list[tuple[int, Floats]]] = [[] for _ in entries]
    for at in reversed(range(len(entries))):
        children = below.pop()[::-1]
        edges = np.empty((0, 2))
        for child, own in children:
            shared = min(len(edges), len(own))
            offsets[child] = (edges[:shared, 1] - own[:shared, 0] + gap).max() if shared else 0
            own = own + offsets[child]
            joined = np.column_stack([edges[:shared, 0], own[:shared, 1]])
            edges = np.vstack([joined, edges[shared:], own[shared:]])
        middle = offsets[children[-1][0]] / 2 if children else 0
        offsets[[child for child, _ in children]] -= middle
        edges = np.vstack([[-breadths[at] / 2, breadths[at] / 2], edges - middle])
        if at:
            below[entries[at].parent].append((at, edges))
    return offsets
