"""The arrays of a growth: making them, and enlarging them when the kernel asks."""

import numpy as np

from functree.core.common import Array
from functree.engine.kernels.orders import MOST_HEIRS
from functree.engine.kernels.records import SPAN, Growth
from functree.tree.layout import NODE

_FIRST_NODES = 4096


def start_arrays(
    space: Growth, rows: int, summary: int, state: int, ordered_columns: int, has_gaps: bool
) -> None:
    """Make room for a root of so many rows, with summaries and states of these lengths."""
    nodes = min(2 * rows, _FIRST_NODES)
    space.nodes = np.empty(nodes, NODE)
    space.spans = np.zeros(nodes, SPAN)
    space.summaries = np.empty((nodes, summary))
    space.states = np.empty((nodes, state))
    space.stack = np.empty(nodes, np.intp)
    space.taken = np.empty(rows, np.int32)
    space.new_positions = np.empty(MOST_HEIRS * rows if ordered_columns else 0, np.int32)
    # A row with a gap may be copied to every branch. One more place is written and then ignored.
    _new_arena(space, (3 if has_gaps else 1) * rows + 1, ordered_columns)
    space.top = rows


def make_room_for_branches(space: Growth, branches: int) -> None:
    """Make room to divide a node among so many branches."""
    if branches > len(space.known):
        space.known, space.shares, space.size_keys = np.empty((3, branches))
        space.sizes, space.sharing, space.by_size, space.cursors = np.empty((4, branches), np.int64)


def make_room(space: Growth, _: int) -> int:
    """Give the kernel twice the room that it wants."""
    if space.wanted_nodes > len(space.nodes):
        for name in "nodes", "spans", "summaries", "states", "stack":
            setattr(space, name, _longer(getattr(space, name), 2 * space.wanted_nodes))
    if space.wanted_entries > len(space.entries):
        space.entries = _longer(space.entries, 2 * space.wanted_entries)
    if space.wanted_rows > len(space.rows):
        _repack_arena(space)
    return 0


def _longer(array: Array, length: int) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _new_arena(space: Growth, places: int, ordered_columns: int) -> None:
    space.rows = np.empty(places, np.intp)
    space.weights = np.empty(places)
    space.fractions = np.empty(places)
    space.order = np.empty(ordered_columns * places, np.int64)
    space.sources = np.empty(places, np.int32)
    space.spare = np.empty(places)
    space.spare_rows = space.spare.view(np.intp)


def _repack_arena(space: Growth) -> None:
    """Move the rows of the nodes that wait to a new arena, in the same order and with no gaps.

    Their sorted orders are most of its memory, and are quick to make again, so they are dropped.
    """
    spans = space.spans[: space.node_count]
    waiting = np.flatnonzero(spans["waits"])
    waiting = waiting[spans["start"][waiting].argsort()]
    sizes = spans["size"][waiting]
    starts = sizes.cumsum() - sizes
    used = int(sizes.sum())
    kept = np.arange(used) + np.repeat(spans["start"][waiting] - starts, sizes)

    old = (space.rows, space.weights, space.fractions)
    columns = len(space.order) // len(space.rows)
    space.release("order")
    spans["has_order"] = False
    _new_arena(space, 3 * (used + space.wanted_rows - space.top) // 2, columns)
    new = (space.rows, space.weights, space.fractions)
    for source, target in zip(old, new, strict=True):
        target[:used] = source.take(kept)
    spans["start"][waiting] = starts
    space.top = used
