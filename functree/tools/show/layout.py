"""Placing the boxes of a tree so that none overlap."""

from collections.abc import Sequence

import numpy as np

from functree.core.common import Floats
from functree.tools.show.outline import Entry


def arrange(entries: Sequence[Entry], sizes: Floats, gaps: tuple[float, float]) -> Floats:
    """The `(x, y)` centre of each box, in a tree that runs along y.

    `sizes` has each box's width and height. `gaps` are those between neighbours and between levels.
    """
    widths, heights = sizes.T
    neighbour_gap, level_gap = gaps
    depths = np.array([entry.depth for entry in entries])
    level_heights = np.zeros(depths.max() + 1)
    np.maximum.at(level_heights, depths, heights + level_gap)
    level_tops = np.cumsum(level_heights) - level_heights
    x = _offsets(entries, widths, neighbour_gap)
    for at, entry in enumerate(entries[1:], 1):
        x[at] += x[entry.parent]
    x -= (x - widths / 2).min()
    return np.column_stack([x, level_tops[depths] + heights / 2])


def _offsets(entries: Sequence[Entry], widths: Floats, gap: float) -> Floats:
    """Each box's offset from its parent, with subtrees as close as their contours allow.

    A subtree's contour has a row for each of its levels: how far it reaches to the left and right.
    """
    offsets = np.zeros(len(entries))
    # The children of each node, last first, with their contours.
    below: list[list[tuple[int, Floats]]] = [[] for _ in entries]
    for at in reversed(range(len(entries))):
        children = below.pop()[::-1]
        contour = np.empty((0, 2))
        for child, own in children:
            offsets[child] = _clearance(contour, own, gap)
            contour = _joined(contour, own + offsets[child])
        # A parent stands midway between its first child and its last.
        places = [child for child, _ in children]
        middle = offsets[places[-1]] / 2 if places else 0
        offsets[places] -= middle
        contour = np.vstack([[-widths[at] / 2, widths[at] / 2], contour - middle])
        if at:
            below[entries[at].parent].append((at, contour))
    return offsets


def _clearance(left: Floats, right: Floats, gap: float) -> float:
    """How far the right contour must move to clear the left one at every level."""
    shared = min(len(left), len(right))
    return float((left[:shared, 1] - right[:shared, 0] + gap).max()) if shared else 0.0


def _joined(left: Floats, right: Floats) -> Floats:
    """The contour of two subtrees side by side."""
    shared = min(len(left), len(right))
    both = np.column_stack([left[:shared, 0], right[:shared, 1]])
    return np.vstack([both, left[shared:], right[shared:]])
