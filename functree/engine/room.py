"""The arrays of a growth: sizing them, and enlarging them when the kernel asks."""

from typing import NamedTuple

import numpy as np

from functree.core.common import Array
from functree.engine.kernels.growth_state import Growth
from functree.engine.kernels.orders import MOST_HEIRS
from functree.engine.layout import quads_for
from functree.engine.table import Held

_FIRST_NODES = 4096
_FIRST_ENTRIES = 4096
_LARGEST_SMALL = 200_000

_MOST_HISTOGRAMS = 64
_MOST_HISTOGRAM_WORDS = 1 << 23
_BINS_IN_TIME_OF_A_CELL = 2  # Clearing, subtracting and reading these takes as long as a tally.


class Sizes(NamedTuple):
    """What decides the room at the start of a growth. Each count is the most that it could be."""

    rows: int
    columns: int
    codes: int
    branches: int
    summary: int
    state: int
    ordered: int  # The columns whose orders are inherited.
    shares: bool  # Whether unknown rows may go down every branch.

    @property
    def places(self) -> int:
        """Those of the arena. One more is written and then ignored."""
        return (3 if self.shares else 1) * self.rows + 1


def is_small(space: Growth) -> bool:
    """Whether a workspace is little enough to keep for any later fit."""
    sapling = space.sapling
    by_node = sapling.summaries.size + sapling.states.size + sapling.constant.size
    rooms = (space.arena.rows, space.arena.orders, sapling.entries, space.histograms.memory)
    return max(16 * len(sapling.nodes), by_node, *map(len, rooms)) < _LARGEST_SMALL


def make_room_for_root(space: Growth, sizes: Sizes) -> None:
    """Make room to start a growth. The last one's will do, if it had the same sizes."""
    space.arena.places = sizes.places
    if sizes == space.sized_for:
        return
    space.sized_for = None  # In case it is interrupted.
    sapling = space.sapling
    nodes = min(2 * sizes.rows, _FIRST_NODES)
    sapling.reserve(nodes=nodes, spans=nodes, stack=nodes, entries=sizes.branches + _FIRST_ENTRIES)
    sapling.summaries = np.empty((len(sapling.nodes), sizes.summary))
    sapling.states = np.empty((len(sapling.nodes), sizes.state))
    sapling.constant = np.empty((len(sapling.nodes), -(-sizes.columns // 64)), np.int64)
    by_column = ("cards", "turn_of_column", "offered", "turns", "is_allowed")
    space.deck.reserve(**dict.fromkeys(by_column, sizes.columns + 1))
    space.division.reserve(
        taken=sizes.rows,
        new_positions=MOST_HEIRS * sizes.rows if sizes.ordered else 0,
        branch_of_code=sizes.codes,
    )
    space.histograms.reserve(magnitudes=sizes.summary)
    make_room_for_branches(space, sizes.branches)
    _size_arena(space, sizes.places)
    space.sized_for = sizes


def make_room_for_branches(space: Growth, branches: int) -> None:
    """Make room to divide a node among so many branches."""
    if branches > len(space.division.known):
        names = ("known", "shares", "sizes", "size_keys", "sharing", "by_size", "cursors")
        space.division.reserve(**dict.fromkeys(names, branches))


def make_room_for_histograms(space: Growth, held: Held) -> bool:
    """Lay out the histograms. Say False if they would be too large, or would not pay."""
    histograms = space.histograms
    columns = space.search.columns.records
    lanes = 4 * quads_for(space.search.outcomes.width)
    sizes = columns["gap"] + 1
    bins = int(sizes.sum()) + 1  # The last has the total.
    count = min(_MOST_HISTOGRAMS, _MOST_HISTOGRAM_WORDS // (bins * lanes))
    histograms.fewest_rows = bins // (_BINS_IN_TIME_OF_A_CELL * len(columns))
    if count < 2 or len(held.rows) < histograms.fewest_rows or sizes.max() > 1 << 16:
        return False
    columns["first_bin"] = sizes.cumsum() - sizes
    histograms.first_cells = 4 * columns["first_bin"]
    histograms.table_rows = held.coding.length
    codes = held.coding.by_row(columns)
    if codes.itemsize == 1:
        histograms.small_codes = codes
    else:
        histograms.large_codes = codes
    histograms.reserve(memory=count * bins * lanes, addends=held.coding.length * lanes)
    histograms.sums = histograms.memory[: count * bins * lanes].reshape(count, -1)
    histograms.free = np.empty(count, np.intp)
    histograms.whole_sums = np.empty(2 * lanes, np.int64)
    histograms.stride = space.search.node.histogram_stride = 4 * bins
    histograms.units = space.search.node.units = np.empty(lanes)
    return True


def make_room(space: Growth, _: int) -> int:
    """Give the kernel twice the room that it wants."""
    sapling = space.sapling
    wanted = space.ask
    space.sized_for = None  # In case it is interrupted.
    if wanted.wanted_nodes > len(sapling.nodes):
        for name in "nodes", "spans", "summaries", "states", "constant", "stack":
            setattr(sapling, name, _longer(getattr(sapling, name), 2 * wanted.wanted_nodes))
    if wanted.wanted_entries > len(sapling.entries):
        sapling.entries = _longer(sapling.entries, 2 * wanted.wanted_entries)
    if wanted.wanted_rows > space.arena.places:
        _repack_arena(space)
    return 0


def _longer(array: Array, length: int) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # That is quicker than by field.
    return longer


def _size_arena(space: Growth, places: int) -> None:
    """Give the arena so many places. It does not keep its rows."""
    arena = space.arena
    arena.places = places
    arena.reserve(orders=len(arena.ordered) * places)
    if places > len(arena.rows):
        arena.reserve(rows=places, weights=places, fractions=places)
        space.division.reserve(sources=places, spare=places, spare_rows=places)


def _repack_arena(space: Growth) -> None:
    """Move the rows of the nodes that wait to a new arena, in the same order and with no gaps.

    Their sorted orders are most of its memory, and are quick to make again, so they are dropped.
    """
    arena = space.arena
    spans = space.sapling.spans[: space.sapling.node_count]
    waiting = np.flatnonzero(spans["waits"])
    waiting = waiting[spans["start"][waiting].argsort()]
    sizes = spans["size"][waiting]
    starts = sizes.cumsum() - sizes
    used = int(sizes.sum())
    kept = np.arange(used) + np.repeat(spans["start"][waiting] - starts, sizes)

    old = (arena.rows, arena.weights, arena.fractions)
    arena.release("orders")
    spans["has_order"] = False
    needed = used + space.ask.wanted_rows - arena.top
    _size_arena(space, max(3 * needed // 2, arena.places))  # The fit's next root must still fit.
    new = (arena.rows, arena.weights, arena.fractions)
    for source, target in zip(old, new, strict=True):
        target[:used] = source.take(kept)
    spans["start"][waiting] = starts
    arena.top = used
