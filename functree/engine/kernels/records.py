"""What Python and the kernels share: the workspaces of a search and of a growth.

A *row* is a place in the table, and a *position* is a place among the rows of one node.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.workspace import (
    Question,
    Workspace,
    array,
    inner,
    integer,
    opener,
    question,
    real,
    scratch,
)
from functree.tree.layout import ENTRY, NODE

# What a row adds up. They are the statistics of `Majority`, `Mean` and `Summed`; `Mean`'s under
# `Poisson`'s loss; or statistics that Python gives for each node.
CLASSES, MOMENTS, VALUES, DEVIANCE, GIVEN = range(5)

# Which tests of a column are tried.
SKIP, CUTS, BINNED, DRAWN, SUBSETS, MULTIWAY = range(6)

# How a search ended. After AGAIN it starts afresh, and after FAULT only Python can make it.
FINE, AGAIN, FAULT = range(3)

# What an extra sum adds for a row: 1; 1 if most of the row is here; or a value times its weight.
ONE, IS_WHOLE, WEIGHTED = range(3)

# A column. `levels` is 0 for numbers. A binned one has its `edges` from `first_edge` on, and its
# codes at `code_slot`. `continuous` and `threshold` are what a criterion is told of its test.
COLUMN = np.dtype(
    [
        ("search", "i8"),
        ("levels", "i8"),
        ("is_ordered", "i8"),
        ("continuous", "i8"),
        ("threshold", "f8"),
        ("code_slot", "i8"),
        ("first_edge", "i8"),
        ("edges", "i8"),
    ]
)
PROJECTED = -1  # In place of a column, for a sum of several.

# A scored test is a `NODE`, with `tried` as in `Candidate`, and with its split information.
OFFER = np.dtype([*NODE.descr, ("tried", "i8"), ("information", "f8")])

# What Python answers when it has chosen: no test, a test that it has written, or else an offer.
NO_TEST, WRITTEN, FIRST_OFFER = range(3)

# A traced loop, under the key of the tables that it is for.
LOOP = np.dtype([(name, "i8") for name in ("key", "address", "constants", "reads_cuts")])


class Search(Workspace):
    """The search of one node for its candidates."""

    # The table. Column c of row r is `values[starts[c] + r]`, and so is its rank, if it has one.
    columns: Array = array(COLUMN)
    values: Floats = array(float)
    starts: Ints = array(np.intp)
    ranks: Array = array(np.int32)
    unknown_ranks: Ints = array(np.intp)  # For each column, one more than its highest rank.
    codes: Array = array(np.uint16, 2)  # The bin of each row, in each binned column.
    edges: Floats = array(float, 2)  # The value below each edge, and the value above it.

    # The target. `width` is the number of its statistics.
    kind: int = integer()
    summary_kind: int = integer()  # It may be known where the statistics are given.
    width: int = integer()
    classes: Ints = array(np.intp)
    numbers: Floats = array(float, 2)
    given: Floats = array(float, 2)  # (statistics, positions)

    # The splitter.
    max_levels: int = integer()
    sorts_by_one_mean: int = integer()
    drawn_tests: int = integer()
    projections: int = integer()  # -1 means one for each continuous column that is offered.
    terms: int = integer()
    key_of_cuts: int = integer()
    key_of_projections: int = integer()
    offer_drawn_tests: int = integer()  # These two are the code of deferred kernels.
    offer_projections: int = integer()
    learns_missing: int = integer()
    wants_information: int = integer()
    keeps_all_offers: int = integer()  # Otherwise only those that may yet win under `best`.
    ties_in_order: int = integer()

    # The criterion. `find_loop` puts the loop that has the key `wanted_loop` at a place in `loops`.
    convex: int = integer()
    ignores_absent: int = integer()
    reads_names: int = integer()
    extras: Ints = array(np.intp)
    extra_values: Floats = array(float, 2)  # (extras, rows)
    loops: Array = scratch(LOOP)
    find_loop: Question = question()
    wanted_loop: int = integer()
    wanted_column: int = integer()
    wanted_branches: int = integer()
    wanted_complete: int = integer()

    # The node. `order` has a sorted run of entries for each column, `order_stride` apart, if the
    # node inherited them. `offered` lists the columns to search, in rising order.
    rows: Ints = array(np.intp)
    weights: Floats = array(float)
    fractions: Floats = array(float)  # Empty if all the rows are whole.
    summary: Floats = array(float)
    state: Floats = array(float)
    weight: float = real()
    depth: int = integer()
    key: int = integer()
    order: Ints = array(np.int64)
    order_stride: int = integer()
    histogram: Ints = array(np.int64)  # Empty if the node has none.
    offered: Ints = array(np.intp)

    # What each position adds up. For classes, it adds its weight to the statistic `slots[p]`.
    # Otherwise, and for the extras that follow, it adds `addends[j * positions + p]` to sum j.
    present: int = integer()  # How many statistics the node has.
    summed: int = integer()  # The same, with the extras.
    slots: Array = scratch(np.uint32)
    addends: Floats = scratch(float)
    has_addends: int = integer()

    # The column in hand, as runs of rows that no test parts. The unknown rows are a last run.
    column: int = integer()
    position: int = integer()  # Among the columns that are offered.
    entries: Ints = scratch(np.int64)
    in_order: Ints = array(np.int64)  # A slice of `entries`, or of `order`.
    heads: Ints = array(np.int64)  # One entry of each run.
    runs: int = integer()  # Those of known rows.
    all_runs: int = integer()
    bins: Floats = scratch(float)  # Sum j of run r is at `j * all_runs + r`.
    missing: float = real()
    largest_missing: float = real()
    sides: Array = scratch(np.uint8)  # The branch of each run, under one test.

    # The candidates in hand, as `engine.layout` lays them out for a loop.
    totals: Floats = scratch(float)
    cells: Floats = scratch(float)
    scores: Floats = scratch(float)

    # Histograms are sums of whole numbers, of which one is `units[j]` of statistic j.
    whole_addends: Ints = array(np.int64)
    units: Floats = scratch(float)
    magnitudes: Floats = scratch(float)
    bins_in_column: int = integer()
    read_runs: int = integer()  # The code of a deferred kernel.

    # The result. For `sweep`, `grid` gets the score and the value at each rank of each column.
    status: int = integer()
    scale: float = real()
    best_score: float = real()
    offers: Array = scratch(OFFER)
    offer_count: int = integer()
    test_entries: Array = scratch(ENTRY)  # It starts with each level in a branch of its own.
    shared_entries: int = integer()
    entry_count: int = integer()
    grid: Floats = array(float, 3)
    grid_scales: Floats = array(float)
    scale_of_cuts: float = real()

    # Room for what is needed only for a moment.
    spare_heads: Ints = scratch(np.int64)
    spare_entries: Ints = scratch(np.int64)
    spare_cells: Floats = scratch(float)
    spare_scores: Floats = scratch(float)
    spare_sides: Array = scratch(np.uint8)
    counts: Array = scratch(np.uint32)
    carried: Floats = scratch(float)
    projected: Floats = scratch(float)
    keys: Floats = scratch(float)
    orders: Ints = scratch(np.int64)
    places: Ints = scratch(np.int64)
    coefficients: Floats = scratch(float)


NO_HISTOGRAM = -1

# While a tree grows, a node also has this. Its rows are `size` places of the arena from `start` on.
SPAN = np.dtype(
    [
        ("start", "i8"),
        ("size", "i8"),
        ("depth", "i8"),
        ("parent", "i8"),
        ("has_fractions", "i8"),
        ("tried", "i8"),  # These three are as in its winning `Candidate`.
        ("compared", "i8"),
        ("scale", "f8"),
        ("waits", "i8"),  # Its rows are still needed.
        ("may_be_pure", "i8"),  # Python must be asked.
        ("is_pure", "i8"),  # These two are as far as the kernel can tell.
        ("meets_a_limit", "i8"),
        ("has_order", "i8"),
        ("key", "i8"),
        ("histogram", "i8"),  # Its place in `histograms`, or `NO_HISTOGRAM`.
        ("keeps_digits", "i8"),  # A histogram is fine enough for it.
        ("weight", "f8"),
        ("weight_in_turn", "f8"),  # As in `Turn.weights`.
        ("best_below", "f8"),  # The highest priority that waits at it or below it, or NaN.
    ]
)


def picker(dtype: np.dtype[Any], *names: str) -> Callable[[tuple[Any, ...]], Any]:
    """Takes some fields from a record as `item` gives it, which is the quickest way to read one."""
    return itemgetter(*map((dtype.names or ()).index, names))


class Growth(Workspace):
    """The growth of one tree. Where a question is None, the kernel takes that step itself."""

    search: Search = inner(Search)
    guest: Search = inner(Search)  # The one that a splitter in Python is calling.
    guest_takes_offered: int = integer()  # It is of the columns that the node was offered.

    # The steps that Python takes. Each gets the number of a node.
    ask_leaf: Question = question()
    ask_is_pure: Question = question()
    ask_before: Question = question()
    ask_statistics: Question = question()
    ask_search: Question = question()  # Python proposes the candidates, and takes it from there.
    ask_select: Question = question()  # The same, from the choice among the kernel's offers.
    ask_after: Question = question()  # It routes the kernel's winner, and asks the rule about it.
    ask_priority: Question = question()
    ask_branches: Question = question()
    ask_shares: Question = question()
    ask_states: Question = question()

    # What else the kernel comes back for.
    search_instead: Question = question()
    make_room: Question = question()
    refuse_test: Question = question()
    refuse_more_splits: Question = question()
    pause: Question = question()
    wanted_nodes: int = integer()
    wanted_rows: int = integer()
    wanted_entries: int = integer()

    # The settings of the steps that it takes itself. A `max_leaves` of 0 is depth first.
    max_depth: float = real()
    min_weight: float = real()
    min_rows: int = integer()
    min_whole_rows: int = integer()
    min_gain: float = real()
    mixed_is_impure: int = integer()  # `ask_is_pure` is only for rows of one outcome.
    by_ratio: int = integer()
    to_heaviest: int = integer()
    max_leaves: int = integer()
    max_splits: int = integer()
    drawn: int = integer()
    drawn_ties: int = integer()

    # The arena: the rows of the nodes that wait, end to end, in so many `places`. If nodes sort
    # their own rows, `ordered_columns` is 0. Otherwise the root may take its order from `ranking`.
    places: int = integer()
    ordered_columns: int = integer()
    rows: Ints = scratch(np.intp)
    weights: Floats = scratch(float)
    fractions: Floats = scratch(float)
    order: Ints = scratch(np.int64)  # For each column, as many entries as the arena has places.
    top: int = integer()
    ranking: Array = array(np.uint32)
    position_of_row: Array = array(np.int32)

    # The tree so far.
    nodes: Array = scratch(NODE)
    spans: Array = scratch(SPAN)
    summaries: Floats = array(float, 2)
    states: Floats = array(float, 2)
    entries: Array = scratch(ENTRY)
    stack: Ints = scratch(np.intp)
    node_count: int = integer()
    entry_count: int = integer()
    focus: int = integer()  # The node that is being searched.
    splits: int = integer()
    work: int = integer()

    # Histograms, and the places among them that are free.
    histograms: Ints = array(np.int64, 2)
    free_histograms: Ints = array(np.intp)
    free_count: int = integer()
    count_root: int = integer()  # These two are the code of deferred kernels.
    count_children: int = integer()

    # The draw at one node, and each column's turn in a tie.
    deck: Ints = scratch(np.intp)
    offered: Ints = scratch(np.intp)
    in_drawn_order: Ints = scratch(np.intp)
    offered_count: int = integer()
    turn_of_column: Ints = scratch(np.intp)

    # The division of one node: each position's branch, and each branch's known weight, share of an
    # unknown row, size and place in line. `sources` has the position of each row of the children.
    taken: Array = scratch(np.int32)
    known: Floats = scratch(float)
    shares: Floats = scratch(float)
    sizes: Ints = scratch(np.int64)
    size_keys: Floats = scratch(float)
    sharing: Ints = scratch(np.int64)
    sharing_count: int = integer()
    by_size: Ints = scratch(np.int64)
    cursors: Ints = scratch(np.int64)
    sources: Array = scratch(np.int32)
    new_positions: Array = scratch(np.int32)
    spare: Floats = scratch(float)
    spare_rows: Ints = scratch(np.intp)  # The same memory.


search_at = opener(Search)
growth_at = opener(Growth)
