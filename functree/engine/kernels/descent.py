"""Sending many rows down a tree together: each split divides its rows among its children.

So a record is read once for all its rows, and only if some row comes to it. The records need no
other form, and one table of sides serves each test of levels in turn.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Ints
from functree.engine.compiler.instructions import fetch_early
from functree.engine.compiler.memory import read_through
from functree.engine.compiler.subroutines import inlined, subroutine
from functree.engine.kernels.branches import Job, branch_of_row
from functree.tree.layout import LEVELS, THRESHOLD

# A record, and where in `Room.rows` the rows are that wait there.
SPAN = np.dtype([("record", np.intp), ("start", np.intp), ("end", np.intp)])

# A row that goes on by itself, and the record that it has come to.
WALKER = np.dtype([("row", np.uint32), ("record", np.uint32)])

# Up to this many rows become walkers, since dividing them costs more than it saves. The walkers
# take their steps in turn, so that their waits for memory overlap.
FEW_ROWS = 8
MOST_WALKERS = 40

# With more nodes than this for each row, the rows come to only a small part of a tree.
SPARSE = 16

# Half a line of the cache comes from memory in about the time that one row takes to pass a split.
CELLS_A_STEP = 4


class Room(NamedTuple):
    """What a descent writes.

    - `stops`: the result, for each row. It is the place of the row's leaf, or else -1 - i for the
      record i where it stopped: a split that cannot place it, or a leaf that is empty.
    - `rows`: two halves, each with room for all the rows. A split moves its rows to the other half.
    - `spans`: a stack, with room for every node.
    - `sides`: a zero for each level of a column, and one more.
    - `walkers`: room for `MOST_WALKERS`.
    """

    stops: Ints
    rows: Array
    spans: Array
    sides: Array
    walkers: Array


@inlined
def descend(job: Job, room: Room, count: int, last: int | None) -> None:
    """Take the first `count` of `room.rows` down, each as far as it goes whole.

    Meanwhile fetch the cells that follow these rows', up to the `last`, for the next block of rows.
    With None, numba leaves that out of the loops.
    """
    if count * SPARSE > len(job.nodes):
        read_through(job.nodes)
        read_through(job.entries)
    half = len(room.rows) // 2
    height = push(room.spans, 0, 0, 0, count)
    walking = 0
    ahead = job.offsets[len(job.offsets) - 1] if count else 0
    while height or walking:
        if not height or walking + FEW_ROWS > MOST_WALKERS:
            walking = step_together(job, room, walking)
            continue
        height -= 1
        record = room.spans[height].record
        start = room.spans[height].start
        end = room.spans[height].end
        node = job.nodes[record]
        to = start + half if start < half else start - half
        if not node.branches:
            stop = stop_at(node, record)
            for at in range(start, end):
                room.stops[room.rows[at]] = stop
        elif end - start <= FEW_ROWS:
            for at in range(start, end):
                row = room.rows[at]
                room.walkers[walking].row = row
                room.walkers[walking].record = record
                walking += 1
        elif node.test == THRESHOLD or (node.test == LEVELS and node.branches == 2):
            fetch_early(job.nodes, node.first)
            fetch_early(job.nodes, node.first + 1)
            low, high = divide_in_two(job, room, record, start, end, to, ahead, last)
            if last is not None and ahead < last:
                ahead += CELLS_A_STEP * (end - start)
            height = push(room.spans, height, node.first + 1, high, to + end - start)
            height = push(room.spans, height, node.first, to, low)
        else:
            height = divide_among_many(job, room, record, start, end, to, height)


@inlined
def push(spans: Array, height: int, record: int, start: int, end: int) -> int:
    """Put a span on the stack, unless it is empty. Give the new height."""
    span = spans[height]
    span.record = record
    span.start = start
    span.end = end
    return height + (start < end)


@inlined
def stop_at(node: Any, record: int) -> int:
    """The stop of a row that has come to a leaf."""
    return node.place if node.weight else -1 - record


@inlined
def step_together(job: Job, room: Room, count: int) -> int:
    """Move each walker down by one record. Give the number that have further to go."""
    going = 0
    for at in range(count):
        row = room.walkers[at].row
        record = room.walkers[at].record
        node = job.nodes[record]
        if not node.branches:
            room.stops[row] = stop_at(node, record)
            continue
        branch = branch_of_row(job, node, row)
        if branch < 0:
            room.stops[row] = -1 - record
            continue
        fetch_early(job.nodes, node.first + branch)
        room.walkers[going].row = row
        room.walkers[going].record = node.first + branch
        going += 1
    return going


@inlined
def divide_in_two(
    job: Job, room: Room, record: int, start: int, end: int, to: int, ahead: int, last: int | None
) -> tuple[int, int]:
    """Move the rows to the places from `to` on, which are filled from both ends.

    The result is where the first branch's rows end, and where the second's begin. Row by row, it
    fetches the cells from `ahead` on, unless `last` is None.
    """
    node = job.nodes[record]
    first_cell = job.starts[node.column]
    cut = node.cut
    missing = node.missing
    by_level = node.test == LEVELS
    if by_level:
        write_sides(job, node, room.sides, True)
    low = to
    high = to + end - start
    for at in range(start, end):
        row = room.rows[at]
        value = job.values[first_cell + job.offsets[row]]
        if last is not None:
            fetch_early(job.values, ahead)
            ahead += CELLS_A_STEP
        if by_level:
            branch = missing + side_of(room.sides, value)
            is_unplaced = branch < 0
        else:
            is_unplaced = math.isnan(value)
            # A NaN fails every comparison, so the form of the comparison decides its side.
            branch = np.int64(not value <= cut) if missing == 1 else np.int64(value > cut)
        if missing < 0 and is_unplaced:
            room.stops[row] = -1 - record
            continue
        # It is written at both ends, and one moves on. The processor would often misguess an `if`.
        room.rows[low] = row
        room.rows[high - 1] = row
        low += 1 - branch
        high -= branch
    if by_level:
        write_sides(job, node, room.sides, False)
    return low, high


@subroutine
def clear_sides(sides: Array) -> None:
    """Fill a new table with zeros. `np.zeros` would take far longer to compile."""
    for level in range(len(sides)):
        sides[level] = 0


@inlined
def write_sides(job: Job, node: Any, sides: Array, on: bool) -> None:
    """Enter a test's levels in the table, or take them out again.

    The table holds a level's branch less `node.missing`. So it is 0 for all that are not listed.
    """
    missing = node.missing
    for at in range(node.start, node.start + node.count):
        listed = job.entries[at]
        sides[listed.key] = int(listed.value) - missing if on else 0


@inlined
def side_of(sides: Array, code: float) -> int:
    """A level's number in the table. NaN gets the last, which stays 0."""
    last = float(len(sides) - 1)
    return sides[int(code if code < last else last)]  # type: ignore[no-any-return]


@subroutine
def divide_among_many(
    job: Job, room: Room, record: int, start: int, end: int, to: int, height: int
) -> int:
    """Divide rows at a split of any kind, by counting them first. Give the stack's new height."""
    node = job.nodes[record]
    spans = room.spans
    for branch in range(node.branches):
        spans[height + branch].end = 0
    for at in range(start, end):
        row = room.rows[at]
        branch = branch_of_row(job, node, row)
        if branch < 0:
            room.stops[row] = -1 - record
        else:
            room.stops[row] = branch  # Kept here until the rows are moved.
            spans[height + branch].end += 1

    for branch in range(node.branches):
        size = spans[height + branch].end
        push(spans, height + branch, node.first + branch, to, to)
        to += size
    for at in range(start, end):
        row = room.rows[at]
        if room.stops[row] >= 0:
            span = spans[height + room.stops[row]]
            room.rows[span.end] = row
            span.end += 1
    return height + node.branches  # type: ignore[no-any-return]
