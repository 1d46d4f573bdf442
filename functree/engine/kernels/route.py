"""What Python calls: where rows stop in a tree, what they reach, and sums over many trees."""

from typing import NamedTuple

import numpy as np

from functree.core.common import Array, Bools, Floats, Ints
from functree.engine.compiler.jit import entry
from functree.engine.compiler.memory import array_at, read_through
from functree.engine.compiler.subroutines import inlined, subroutine
from functree.engine.kernels.branches import VISIT, Job, list_visits
from functree.engine.kernels.descent import MOST_WALKERS, SPAN, WALKER, Room, clear_sides, descend
from functree.tree.layout import ENTRY, LEAF, LINEAR, NODE

# Where one tree of an ensemble lies in memory. Its `answers` are `(nodes, outputs)`, in preorder.
# If they `are_counts`, each node's are divided by their total.
MEMBER = np.dtype(
    [
        ("nodes", np.intp),
        ("node_count", np.intp),
        ("entries", np.intp),
        ("entry_count", np.intp),
        ("answers", np.intp),
        ("are_counts", np.intp),
    ]
)

# So many cells stay in the processor's cache, so rows come in blocks of about this size.
CACHED_CELLS = 1 << 16

# The stop of a row that a tree is not asked about.
NOT_ASKED = np.iinfo(np.intp).min


class Answers(NamedTuple):
    """What the nodes of a tree answer, end to end, as `MEMBER` describes it."""

    numbers: Floats
    are_counts: bool


@entry(allocates=True)
def find_stops(
    nodes: Array,
    entries: Array,
    values: Floats,
    starts: Ints,
    offsets: Ints,
    levels: int,
    stops: Ints,
) -> None:
    """Write each row's stop, as `Room` describes it. No column has more than so many `levels`."""
    size = len(offsets)
    rows = np.empty(2 * size, np.uint32)
    walkers = np.empty(MOST_WALKERS, WALKER)
    room = Room(stops, rows, np.empty(len(nodes), SPAN), np.empty(levels + 1, np.int8), walkers)
    clear_sides(room.sides)
    for row in range(size):
        rows[row] = row
    last = 0
    if size and offsets[-1] - offsets[0] <= CACHED_CELLS:
        read_through(values[offsets[0] : offsets[-1]])  # In a row-major table, all their cells.
        last = 2 * offsets[-1] - offsets[0]
    descend(Job(nodes, entries, values, starts, offsets), room, size, last)


@entry
def spread(
    nodes: Array,
    entries: Array,
    values: Floats,
    starts: Ints,
    offsets: Ints,
    stops: Ints,
    inner: bool,
    stack: Array,
    visits: Array,
    out_rows: Ints,
    out_places: Ints,
    out_shares: Floats,
) -> tuple[int, int]:
    """Take each row on from its stop, and list the leaves it reaches, or with `inner` all nodes.

    It returns when a row might not fit, with the number of rows done and the length of the lists.
    """
    job = Job(nodes, entries, values, starts, offsets)
    count = 0
    for row in range(len(stops)):
        if count + len(nodes) > len(out_rows):
            return row, count
        is_done = stops[row] >= 0
        found = 1 if is_done else list_visits(job, row, -1 - stops[row], inner, stack, visits)
        for at in range(found):
            out_rows[count] = row
            out_places[count] = stops[row] if is_done else visits[at].place
            out_shares[count] = 1.0 if is_done else visits[at].share
            count += 1
    return len(stops), count


@entry
def mark_tested(members: Array, tested: Bools) -> None:
    """Mark the columns that the trees test. A forest's first tree often has them all."""
    unmarked = len(tested)
    for member in members:
        nodes = array_at(member.nodes, member.node_count, NODE)
        entries = array_at(member.entries, member.entry_count, ENTRY)
        for node in nodes:
            terms = node.count if node.test == LINEAR else int(node.test != LEAF)
            for term in range(terms):
                column = entries[node.start + term].key if node.test == LINEAR else node.column
                unmarked -= not tested[column]
                tested[column] = True
            if not unmarked:
                return


@entry(allocates=True)
def add_answers(
    members: Array,
    most_nodes: int,
    values: Floats,
    starts: Ints,
    offsets: Ints,
    levels: int,
    asked: Bools,
    weight: float,
    totals: Floats,
) -> None:
    """Add `weight` x each tree's answer to each row of `totals`, one tree after another.

    `asked` is `(trees, rows)`, and says which rows a tree answers for. If it is empty, all do.
    """
    size, width = totals.shape
    stops = np.empty(size, np.intp)
    rows = np.empty(2 * size, np.uint32)
    walkers = np.empty(MOST_WALKERS, WALKER)
    room = Room(stops, rows, np.empty(most_nodes, SPAN), np.empty(levels + 1, np.int8), walkers)
    clear_sides(room.sides)
    stack = np.empty(most_nodes, VISIT)
    visits = np.empty(most_nodes, VISIT)
    mean = np.empty((1, width))

    for tree, member in enumerate(members):
        nodes = array_at(member.nodes, member.node_count, NODE)
        entries = array_at(member.entries, member.entry_count, ENTRY)
        answers = array_at(member.answers, member.node_count * width, np.float64)
        job = Job(nodes, entries, values, starts, offsets)
        count = 0
        for row in range(size):
            rows[np.uint64(count)] = row
            count += not len(asked) or asked[tree, row]
            stops[row] = NOT_ASKED
        descend(job, room, count, None)
        add_tree(
            job, Answers(answers, member.are_counts), stops, weight, totals, stack, visits, mean
        )


@inlined
def add_tree(
    job: Job,
    answers: Answers,
    stops: Ints,
    weight: float,
    totals: Floats,
    stack: Array,
    visits: Array,
    mean: Floats,
) -> None:
    """Add `weight` x one tree's answer for each row, given where the rows have stopped."""
    for row in range(len(stops)):
        stop = stops[row]
        if stop >= 0:
            add_answer(answers, stop, weight, totals, row)
        elif stop != NOT_ASKED:
            for output in range(mean.shape[1]):
                mean[0, output] = 0.0
            for at in range(list_visits(job, row, -1 - stop, False, stack, visits)):
                speaker = speaker_of(job.nodes, visits[at].record)
                add_answer(answers, speaker, visits[at].share, mean, 0)
            for output in range(mean.shape[1]):
                totals[row, output] += weight * mean[0, output]


@inlined
def add_answer(answers: Answers, place: int, weight: float, sums: Floats, row: int) -> None:
    """Add `weight` x one node's answer to a row of sums."""
    numbers = answers.numbers
    width = np.uint64(sums.shape[1])
    first = np.uint64(place) * width
    to = np.uint64(row)
    if answers.are_counts:
        total = 0.0
        for output in range(width):
            total += numbers[first + output]
        for output in range(width):
            sums[to, output] += weight * (numbers[first + output] / total)
    elif width == 1:  # Setting up a loop would take longer than the addition.
        sums[to, 0] += weight * numbers[first]
    else:
        for output in range(width):
            sums[to, output] += weight * numbers[first + output]


@subroutine
def speaker_of(nodes: Array, record: int) -> int:
    """The place of the node that answers for a leaf: itself, or its nearest full ancestor."""
    place = nodes[record].place
    if nodes[record].weight:
        return place  # type: ignore[no-any-return]
    speaker = 0
    at = 0
    while nodes[at].branches:
        if nodes[at].weight:
            speaker = nodes[at].place
        last = nodes[at].first + nodes[at].branches - 1
        at = nodes[at].first
        while at < last and nodes[at + 1].place <= place:  # In preorder, it lies further on.
            at += 1
    return speaker
