"""Scoring the candidates that are in the cells, by the traced loop of the criterion."""

import math

from functree.core.common import TOLERANCE, Floats
from functree.engine.compiler.jit import run_loop
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.records import FAULT, FINE, PROJECTED, Search
from functree.engine.kernels.runs import bins_of
from functree.engine.kernels.sorting import copy
from functree.engine.layout import (
    CONTINUOUS,
    HIGH,
    LARGEST_MISSING,
    LOW,
    MISSING,
    THRESHOLD_CELL,
    row_of_sum,
    stride_for,
)

subroutine(row_of_sum)
subroutine(stride_for)

NO_CHOICE = -1


@subroutine
def tries_both_sides(s: Search) -> bool:
    """Whether the unknown rows of the column in hand are tried in each branch."""
    return s.learns_missing != 0 and s.all_runs > s.runs


@subroutine
def load_loop(s: Search, branches: int) -> int:
    """Find the loop for the column in hand, and give its place. `status` says if there is none.

    Whatever a criterion can read as a plain Python value is part of the key.
    """
    complete = s.all_runs == s.runs or s.learns_missing != 0
    s.totals[MISSING] = 0.0 if complete else s.missing
    s.totals[LARGEST_MISSING] = 0.0 if complete else s.largest_missing
    s.totals[CONTINUOUS] = s.column == PROJECTED or s.columns[s.column].continuous != 0

    key = s.column + 2 if s.reads_names else 0
    key = key * 8191 + s.present  # No loop has this many statistics or branches.
    key = key * 8191 + min(branches, 8190)
    key = key * 4 + 2 * complete + (len(s.fractions) > 0)
    place = (key ^ key >> 11 ^ key >> 23) & (len(s.loops) - 1)
    if s.loops[place].key != key:
        s.wanted_loop = key
        s.wanted_column = s.column
        s.wanted_branches = branches
        s.wanted_complete = complete
        s.status = ask(s.find_loop, place)
    return place


@subroutine
def run(s: Search, loop: int, cells: Floats, stride: int, count: int, scores: Floats) -> float:
    """Score the candidates in some cells. Give the declared scale, or NaN."""
    found = s.loops[loop]
    return run_loop(found.address, cells, stride, s.totals, count, scores, found.constants)  # type: ignore[no-any-return]


@subroutine
def score_cells(s: Search, loop: int, stride: int, count: int, scores: Floats) -> float:
    """Score tests of two branches. Under `learn_missing`, each gets its better side's score."""
    if not tries_both_sides(s):
        return run(s, loop, s.cells, stride, count, scores)
    others = s.spare_scores
    scale = score_with_unknown_in(0, s, loop, stride, count, scores)
    score_with_unknown_in(1, s, loop, stride, count, others)
    for at in range(count):
        if others[at] > scores[at] or math.isnan(others[at]):
            scores[at] = others[at]
    return scale


@subroutine
def score_with_unknown_in(
    branch: int, s: Search, loop: int, stride: int, count: int, scores: Floats
) -> float:
    """Score a copy of the cells, in which the unknown rows are added to one branch."""
    cells = s.spare_cells
    copy(s.cells[: row_of_sum(s.summed, 0, 2) * stride], cells)
    for which in range(s.summed):
        unknown = bins_of(s, which)[s.runs]
        sums = cells[row_of_sum(which, branch, 2) * stride :]
        for at in range(count):
            sums[at] += unknown
    return run(s, loop, cells, stride, count, scores)


@subroutine
def describe_cuts(s: Search, stride: int, count: int, threshold: float) -> None:
    """Tell the criterion of candidates that have no neighbours."""
    for at in range(count):
        s.cells[LOW * stride + at] = math.nan
        s.cells[HIGH * stride + at] = math.nan
        s.cells[THRESHOLD_CELL * stride + at] = threshold


@subroutine
def size_of(scale: float, scores: Floats) -> float:
    """The size against which scores tie: the declared scale, or else the largest of them."""
    if not math.isnan(scale):
        return abs(scale)
    largest = 0.0
    for score in scores:
        if score > -math.inf:
            largest = max(largest, abs(score))
    return largest


@subroutine
def least_to_tie(s: Search, scores: Floats, scale: float) -> float:
    """The least score that ties with the highest, or inf if every candidate is vetoed.

    A score that is NaN or +inf is a fault.
    """
    highest = -math.inf
    unsound = 0
    for at in range(len(scores)):
        highest = scores[at] if scores[at] > highest else highest
        unsound += not scores[at] < math.inf
    if unsound:
        s.status = FAULT
    if s.status != FINE or highest == -math.inf:
        return math.inf
    return highest - TOLERANCE * scale


@subroutine
def first_best(s: Search, scores: Floats, scale: float) -> int:
    """The first score that ties with the highest, or `NO_CHOICE`."""
    enough = least_to_tie(s, scores, scale)
    if enough < math.inf:
        for at in range(len(scores)):
            if scores[at] >= enough:
                return at
    return NO_CHOICE


@subroutine
def count_admissible(scores: Floats) -> int:
    count = 0
    for at in range(len(scores)):
        count += scores[at] > -math.inf
    return count
