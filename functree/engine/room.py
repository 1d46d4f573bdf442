"""The arrays of a growth: reusing them, and enlarging them when the kernel asks."""

import numpy as np

from functree.core.common import Array
from functree.engine.kernels.orders import MOST_HEIRS
from functree.engine.kernels.records import Growth

_FIRST_NODES = 4096
_FIRST_ENTRIES = 4096

# Workspaces that are not in use. Only small ones are kept, since it is for those that it matters.
_IDLE: list[Growth] = []
_LARGEST_IDLE = 200_000


def idle_growth() -> Growth:
    """A workspace that nobody is using. Give it to `put_away` afterwards."""
    try:
        return _IDLE.pop()
    except IndexError:
        return Growth()


def put_away(space: Growth) -> None:
    """Let go of the table, and keep a small workspace for the next growth."""
    space.clear()
    lengths = (len(space.rows), len(space.order), len(space.entries), 16 * len(space.nodes))
    if max(lengths) < _LARGEST_IDLE:
        _IDLE.append(space)


def make_room_for_root(space: Growth, rows: int, summary: int, state: int, has_gaps: bool) -> None:
    """Make room for a root of so many rows, with summaries and states of these lengths."""
    nodes = min(2 * rows, _FIRST_NODES)
    columns = len(space.search.columns)
    branches = space.search.shared_entries
    space.reserve(
        nodes=nodes,
        spans=nodes,
        stack=nodes,
        entries=branches + _FIRST_ENTRIES,
        taken=rows,
        new_positions=MOST_HEIRS * rows if space.ordered_columns else 0,
        deck=columns,
        offered=columns,
        in_drawn_order=columns,
        turn_of_column=columns,
    )
    space.summaries = np.empty((len(space.nodes), summary))
    space.states = np.empty((len(space.nodes), state))
    make_room_for_branches(space, branches)
    # A row with a gap may be copied to every branch. One more place is written and then ignored.
    _size_arena(space, (3 if has_gaps else 1) * rows + 1)
    space.top = rows


def make_room_for_branches(space: Growth, branches: int) -> None:
    """Make room to divide a node among so many branches."""
    if branches > len(space.known):
        names = ("known", "shares", "sizes", "size_keys", "sharing", "by_size", "cursors")
        space.reserve(**dict.fromkeys(names, branches))


def make_room(space: Growth, _: int) -> int:
    """Give the kernel twice the room that it wants."""
    if space.wanted_nodes > len(space.nodes):
        for name in "nodes", "spans", "summaries", "states", "stack":
            setattr(space, name, _longer(getattr(space, name), 2 * space.wanted_nodes))
    if space.wanted_entries > len(space.entries):
        space.entries = _longer(space.entries, 2 * space.wanted_entries)
    if space.wanted_rows > space.places:
        _repack_arena(space)
    return 0


def _longer(array: Array, length: int) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _size_arena(space: Growth, places: int) -> None:
    """Give the arena so many places. It does not keep its rows."""
    space.places = places
    space.reserve(order=space.ordered_columns * places)
    if places > len(space.rows):
        space.reserve(rows=places, weights=places, fractions=places, sources=places, spare=places)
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
    space.release("order")
    spans["has_order"] = False
    _size_arena(space, 3 * (used + space.wanted_rows - space.top) // 2)
    new = (space.rows, space.weights, space.fractions)
    for source, target in zip(old, new, strict=True):
        target[:used] = source.take(kept)
    spans["start"][waiting] = starts
    space.top = used
