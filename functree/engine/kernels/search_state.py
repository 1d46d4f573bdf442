"""The state of a search, in the order in which it is used. `records.py` explains the words.

A search only reads its `Columns`, `Outcomes` and `Splitter`. For each column of the `Node` it adds
up the `Runs`, lays their tests out on the `Sheet`, and puts the best of them among the `Offers`.

Sums are kept in quads of four, as `compiler/instructions.py` adds them. Sum j of item i is at
`j // 4 * stride + 4 * i + j % 4`.
"""

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.workspace import (
    Question,
    Workspace,
    array,
    integer,
    lasting,
    opener,
    part,
    question,
    real,
    scratch,
    zeroed,
)
from functree.engine.kernels.records import COLUMN, LOOP, LOT, OFFER
from functree.tree.layout import ENTRY


class Columns(Workspace):
    """The table's features. Each column's record says where it starts in the other arrays."""

    records: Array = array(COLUMN)
    codes: Array = array(np.uint8)
    values: Floats = array(float)
    examples: Array = array(np.uint32)  # For each code of a number, a row that has it.
    edges: Floats = array(float, 2)  # The value below each edge of a bin, and the value above it.
    looked_up: Floats = array(float, 2)  # (lookups, columns): what `Table.look_up` gives.


class Outcomes(Workspace):
    """What each row of the table adds up. `width` is the number of the target's statistics."""

    kind: int = integer()
    summary_kind: int = integer()  # It may be known where the statistics are given.
    width: int = integer()
    classes: Ints = array(np.intp)
    numbers: Floats = array(float, 2)  # (outputs, rows)
    given: Floats = array(float, 2)  # (statistics, positions)
    ignores_absent: int = integer()
    extras: Ints = array(np.intp)
    extra_values: Floats = array(float, 2)  # (extras, rows)


class Splitter(Workspace):
    """The settings of the built-in splitters."""

    learns_missing: int = integer()

    # `subsets`
    max_levels: int = integer()
    sorts_by_one_mean: int = integer()
    sorts_moments: int = integer()  # `regularised_subsets` reads this too.
    is_convex: int = integer()

    # `regularised_subsets`
    min_weight: float = real()
    smoothing: float = real()
    penalty: float = real()
    sorting_statistics: Ints = array(np.intp)

    # `random_cuts` and `random_projections`, with the code of their deferred kernels
    drawn_tests: int = integer()
    key_of_cuts: int = integer()
    lay_drawn_tests: int = integer()
    projections: int = integer()  # -1 means one for each continuous column that is offered.
    terms: int = integer()
    key_of_projections: int = integer()
    offer_projections: int = integer()


class Node(Workspace):
    """The node that is searched."""

    rows: Array = array(np.uint32)
    weights: Floats = array(float)
    weight_of_row: Floats = array(float)  # If it is not empty, `weights` are yet to be fetched.
    fractions: Floats = array(float)  # Empty if all the rows are whole.
    summary: Floats = array(float)
    state: Floats = array(float)
    weight: float = real()
    depth: int = integer()
    key: int = integer()

    # The columns to search. Ties go to the earliest, or else by the `turns` of their positions.
    offered: Ints = array(np.intp)
    turns: Ints = array(np.intp)
    constant: Ints = array(np.int64)  # If not empty, a bit for each column known to be one run.

    # What it has inherited, if anything: sorted entries for some columns, or a histogram.
    orders: Ints = array(np.int64)
    order_stride: int = integer()
    histogram: Ints = array(np.int64)
    histogram_stride: int = integer()
    units: Floats = array(float)  # What one in the histogram is of each statistic.

    # What each position adds. With many classes, that is its weight to the statistic in `slots`.
    present: int = integer()  # How many statistics it has.
    extras: int = integer()
    quads: int = integer()  # How many they all take.
    adds_by_slot: int = integer()
    has_addends: int = integer()
    addends: Floats = scratch(float)
    slots: Array = scratch(np.uint32)
    slot_of_class: Ints = scratch(np.int64)


class Runs(Workspace):
    """The runs of the columns whose lots are not yet settled, end to end, up to `top`."""

    codes: Array = scratch(np.int32)
    sums: Floats = scratch(float)
    stride: int = lasting()
    top: int = integer()

    # The column in hand has `known` runs from `first` on, and then one of its gaps, if any.
    column: int = integer()
    position: int = integer()
    first: int = integer()
    known: int = integer()
    has_gaps: int = integer()
    largest_missing: float = real()

    # Room for adding them up. `tally` has sums by code, and `marks` a bit for each code. Both are
    # all zeros between uses. `places` says where each position was added.
    tally: Floats = zeroed(float)
    tally_stride: int = lasting()
    marks: Ints = zeroed(np.int64)
    places: Array = scratch(np.uint32)

    # A projection's value by position, and by code.
    projected: Floats = scratch(float)
    projected_by_code: Floats = scratch(float)


class Sheet(Workspace):
    """Tests on their way through the criterion's loop, as `engine.layout` lays them out."""

    totals: Floats = scratch(float)
    cells: Floats = zeroed(float)  # A loop reads past the last test, and junk could be slow.
    stride: int = lasting()
    capacity: int = lasting()  # A power of two.
    laid: int = integer()  # How many tests wait in the cells.
    scores: Floats = scratch(float)
    scored: int = integer()
    declared_scale: float = real()  # Or NaN.
    partial_sums: Floats = scratch(float)

    # `find_loop` puts the loop that is wanted at a place in `loops`.
    loops: Array = scratch(LOOP)
    loop: int = integer()  # The place of the one in use.
    reads_names: int = integer()
    find_loop: Question = question()
    wanted_key: int = integer()
    wanted_branches: int = integer()
    wanted_complete: int = integer()


class Offers(Workspace):
    """The lots that wait, and the result: the best test of each lot."""

    keeps_all: int = integer()  # Otherwise it keeps only those that may yet win under `best`.
    wants_heaviest: int = integer()
    wants_information: int = integer()

    lots: Array = scratch(LOT)
    lot_count: int = integer()
    ranks: Array = scratch(np.int32)
    rank_count: int = integer()

    records: Array = scratch(OFFER)
    count: int = integer()
    scale: float = real()
    best_score: float = real()
    entries: Array = scratch(ENTRY)  # It starts with each level in a branch of its own.
    shared_entries: int = integer()
    entry_count: int = integer()

    # For `sweep`: the score and the value at each rank of each column, and each column's scale.
    grid: Floats = array(float, 3)
    grid_scales: Floats = array(float)

    # Room for settling one lot.
    better_scores: Floats = scratch(float)
    sides: Array = scratch(np.uint8)  # The branch of each run.
    rival_sides: Array = scratch(np.uint8)
    branch_weights: Floats = scratch(float)
    rows_by_code: Array = scratch(np.uint32)


class Sorter(Workspace):
    """Room for sorting."""

    entries: Ints = scratch(np.int64)
    spare: Ints = scratch(np.int64)
    counts: Array = scratch(np.uint32)
    keys: Floats = scratch(float)
    ranks: Array = scratch(np.int32)
    chosen: Ints = scratch(np.int64)  # The statistics to sort by, or the columns to project.


class Search(Workspace):
    """The search of one node for its candidates."""

    columns: Columns = part(Columns)
    outcomes: Outcomes = part(Outcomes)
    splitter: Splitter = part(Splitter)
    node: Node = part(Node)
    runs: Runs = part(Runs)
    sheet: Sheet = part(Sheet)
    offers: Offers = part(Offers)
    sorter: Sorter = part(Sorter)
    status: int = integer()


search_at = opener(Search)
