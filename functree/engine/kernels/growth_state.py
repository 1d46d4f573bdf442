"""The state of a growth. `records.py` explains the words.

`Steps` says how each step is taken. A node of the `Sapling` has its rows in the `Arena`, draws its
columns from the `Deck`, is searched, and is then parted by way of the `Division`.
"""

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.workspace import (
    Question,
    Workspace,
    array,
    inner,
    integer,
    opener,
    part,
    question,
    real,
    scratch,
)
from functree.engine.kernels.records import SPAN
from functree.engine.kernels.search_state import Search
from functree.tree.layout import ENTRY, NODE


class Questions(Workspace):
    """What the kernel asks Python, by the number of a node. None: it takes that step itself."""

    leaf: Question = question()
    is_pure: Question = question()
    before: Question = question()
    allowed: Question = question()  # Python marks the columns that `interactions` allows.
    statistics: Question = question()
    search: Question = question()  # Python proposes the candidates, and takes it from there.
    select: Question = question()  # The same, from the choice among the kernel's offers.
    after: Question = question()  # It routes the kernel's winner, and asks the rule about it.
    priority: Question = question()
    branches: Question = question()
    shares: Question = question()
    states: Question = question()

    # What else the kernel comes back for.
    search_instead: Question = question()
    refuse_test: Question = question()
    refuse_more_splits: Question = question()
    pause: Question = question()
    make_room: Question = question()
    wanted_nodes: int = integer()
    wanted_rows: int = integer()
    wanted_entries: int = integer()
    work: int = integer()  # Since the last pause.


class Steps(Workspace):
    """The settings of the steps that the kernel takes. A `max_leaves` of 0 is depth first."""

    max_depth: float = real()
    min_weight: float = real()
    min_rows: int = integer()
    min_whole_rows: int = integer()
    min_gain: float = real()
    mixed_is_impure: int = integer()  # `is_pure` is asked only about rows of one outcome.
    by_ratio: int = integer()
    to_heaviest: int = integer()
    max_leaves: int = integer()
    max_splits: int = integer()

    # Under `monotone`: each column's direction, and the loop that gives a `Summed` node's value.
    directions: Ints = array(np.intp)
    value_loop: int = integer()
    value_constants: int = integer()


class Sapling(Workspace):
    """The tree so far."""

    nodes: Array = scratch(NODE)
    spans: Array = scratch(SPAN)
    summaries: Floats = scratch(float, 2)
    states: Floats = scratch(float, 2)
    constant: Ints = scratch(np.int64, 2)  # By node, a bit for each column that is of no use.
    entries: Array = scratch(ENTRY)
    stack: Ints = scratch(np.intp)
    node_count: int = integer()
    entry_count: int = integer()
    splits: int = integer()
    has_shared_rows: int = integer()
    focus: int = integer()  # The node that is being searched.
    leaf_of_row: Ints = array(np.intp)


class Arena(Workspace):
    """The rows of the nodes that wait, end to end, in so many `places`."""

    places: int = integer()
    top: int = integer()
    rows: Array = scratch(np.uint32)
    weights: Floats = scratch(float)
    fractions: Floats = scratch(float)
    weight_of_row: Floats = array(float)

    # For each of the `ordered` columns, as many sorted entries as there are places.
    ordered: Ints = array(np.intp)
    orders: Ints = scratch(np.int64)
    position_of_row: Array = array(np.int32)  # In the root.


class Deck(Workspace):
    """The columns that a node is offered: so many `drawn`, or else all, of those allowed."""

    drawn: int = integer()
    gaps_vary: int = integer()  # A gap counts as a value of its own.
    cards: Ints = scratch(np.intp)
    turn_of_column: Ints = scratch(np.intp)
    offered: Ints = scratch(np.intp)
    turns: Ints = scratch(np.intp)
    count: int = integer()

    # Under `interactions`: each group's columns, and each column's groups, end to end.
    is_restricted: int = integer()
    is_allowed: Array = scratch(np.uint8)
    members: Ints = array(np.intp)
    first_member: Ints = array(np.intp)
    groups: Ints = array(np.intp)
    first_group: Ints = array(np.intp)
    tests_held: Ints = array(np.intp)  # By group. It is all zeros between uses.


class Division(Workspace):
    """Room for dividing one node."""

    # For each branch: its known weight, its share of an unknown row, its size and its rank in size.
    known: Floats = scratch(float)
    shares: Floats = scratch(float)
    sizes: Ints = scratch(np.int64)
    size_keys: Floats = scratch(float)
    by_size: Ints = scratch(np.int64)
    cursors: Ints = scratch(np.int64)
    sharing: Ints = scratch(np.int64)  # The branches that get any of an unknown row.
    sharing_count: int = integer()

    branch_of_code: Array = scratch(np.int32)
    taken: Array = scratch(np.int32)  # Each position's branch.
    sources: Array = scratch(np.int32)  # For each place of the children, the row's position.
    new_positions: Array = scratch(np.int32)
    spare_rows: Array = scratch(np.uint32)
    spare: Floats = scratch(float)


class Histograms(Workspace):
    """Sums by bin of every column, in whole numbers, of which one is `units[j]` of statistic j."""

    sums: Ints = array(np.int64, 2)  # Empty if there are to be none.
    memory: Ints = scratch(np.int64)  # That of `sums`.
    stride: int = integer()
    free: Ints = array(np.intp)
    free_count: int = integer()
    fewest_rows: int = integer()  # A node of fewer is quicker without one.

    # The codes by row, `(rows, columns)`, are in one of these two.
    small_codes: Array = array(np.uint8, 2)
    large_codes: Array = array(np.uint16, 2)
    table_rows: int = integer()
    first_cells: Ints = array(np.intp)
    addends: Ints = scratch(np.int64)  # By row.
    units: Floats = array(float)
    magnitudes: Floats = scratch(float)  # The last summary's sums without their signs.
    whole_sums: Ints = array(np.int64)  # Those of two children.

    count: int = integer()  # The code of the deferred kernel that fills them.


class Growth(Workspace):
    """The growth of one tree."""

    ask: Questions = part(Questions)
    steps: Steps = part(Steps)
    sapling: Sapling = part(Sapling)
    arena: Arena = part(Arena)
    deck: Deck = part(Deck)
    division: Division = part(Division)
    histograms: Histograms = part(Histograms)
    search: Search = inner(Search)
    guest: Search = inner(Search)  # The one that a splitter in Python is calling.
    guest_takes_offered: int = integer()  # It is of the columns that the node was offered.
    guest_sorts: int = integer()

    sized_for: object = None  # What Python last made room for. The kernel does not see it.


growth_at = opener(Growth)
