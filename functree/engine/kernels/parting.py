"""The branch that each of a node's rows takes."""

import math
from typing import Any

import numpy as np

from functree.core.common import Array, Floats
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.codes import code_at, codes_of, project, values_of
from functree.engine.kernels.growth_state import Division, Growth
from functree.engine.kernels.nodes import rows_of, weights_of
from functree.engine.kernels.records import NO_CODE
from functree.tree.layout import IS_MISSING, LEVELS, LINEAR, PREDICATE, SHARED, THRESHOLD


@subroutine
def reads_codes(node: Any, span: Any) -> bool:
    """Whether a node's test is one of a single column's codes."""
    if node.test == THRESHOLD:
        return span.last_code != NO_CODE  # type: ignore[no-any-return]
    return node.test in (LEVELS, IS_MISSING)


@subroutine
def list_branches_of_levels(g: Growth, node: Any) -> None:
    """A test of levels lists all those that the node has, so the other codes are never read."""
    branch_of_code = g.division.branch_of_code
    for entry in g.sapling.entries[node.start : node.start + node.count]:
        branch_of_code[entry.key] = int(entry.value)
    branch_of_code[g.search.columns.records[node.column].gap] = node.missing


@subroutine
def part_in_two(g: Growth, at: int) -> int:
    """Part a node's rows by a test of codes that shares none out. Say how many take branch 0.

    Those stay in the arena, and the others go to `spare_rows`. Each row is written to both, and the
    next overwrites the one that is wrong, which leaves the processor nothing to guess.
    """
    node = g.sapling.nodes[at]
    span = g.sapling.spans[at]
    column = g.search.columns.records[node.column]
    codes = codes_of(g.search.columns, node.column)
    shift = column.shift
    rows = rows_of(g.arena, span)
    others = g.division.spare_rows
    kept = moved = 0
    if node.test == LEVELS:
        list_branches_of_levels(g, node)
        branch_of_code = g.division.branch_of_code
        for at_row in range(len(rows)):
            rows[kept] = others[moved] = row = rows[at_row]
            branch = branch_of_code[code_at(codes, shift, row)]
            kept += 1 - branch
            moved += branch
        return kept
    # The codes that take the second branch are so many in a row. Lower ones wrap round.
    lowest = column.gap if node.test == IS_MISSING else span.last_code + 1
    count = np.uint64(column.gap - lowest + (node.missing != 0))
    for at_row in range(len(rows)):
        rows[kept] = others[moved] = row = rows[at_row]
        is_second = bool(np.uint64(code_at(codes, shift, row) - lowest) < count)
        kept += not is_second
        moved += is_second
    return kept


@subroutine
def find_branches(g: Growth, at: int) -> int:
    """Find each row's branch, and each branch's known rows and weight. Say how many are unknown."""
    node = g.sapling.nodes[at]
    span = g.sapling.spans[at]
    columns = g.search.columns
    rows = rows_of(g.arena, span)
    taken = g.division.taken
    missing = node.missing
    cut = node.cut
    if node.test == PREDICATE:
        ask(g.ask.branches, at)
    elif reads_codes(node, span):
        take_by_codes(g, node, span, rows)
    elif node.test == LINEAR:
        sums = g.division.spare
        project(columns, g.sapling.entries[node.start : node.start + node.count], rows, sums)
        for position in range(len(rows)):
            taken[position] = missing if math.isnan(sums[position]) else sums[position] > cut
    else:
        values = values_of(columns, node.column)
        for position in range(len(rows)):
            value = values[rows[position]]
            taken[position] = missing if math.isnan(value) else value > cut
    return count_branches(g.division, node.branches, weights_of(g.arena, span))


@subroutine
def take_by_codes(g: Growth, node: Any, span: Any, rows: Array) -> None:
    column = g.search.columns.records[node.column]
    codes = codes_of(g.search.columns, node.column)
    shift = column.shift
    gap = column.gap
    taken = g.division.taken
    if node.test == LEVELS:
        list_branches_of_levels(g, node)
        branch_of_code = g.division.branch_of_code
        for position in range(len(rows)):
            taken[position] = branch_of_code[code_at(codes, shift, rows[position])]
        return
    last = gap if node.test == IS_MISSING else span.last_code
    missing = 1 if node.test == IS_MISSING else node.missing
    for position in range(len(rows)):
        code = code_at(codes, shift, rows[position])
        taken[position] = missing if code == gap else code > last


@subroutine
def count_branches(division: Division, branches: int, weights: Floats) -> int:
    taken = division.taken
    sizes = division.sizes
    known = division.known
    if branches == 2:  # The counts then fit in registers.
        in_first = in_second = 0
        first = second = 0.0
        for position in range(len(weights)):
            is_first = taken[position] == 0
            is_second = taken[position] == 1
            in_first += is_first
            in_second += is_second
            first += weights[position] * is_first
            second += weights[position] * is_second
        sizes[0] = in_first
        sizes[1] = in_second
        known[0] = first
        known[1] = second
        return len(weights) - in_first - in_second
    for branch in range(branches):
        sizes[branch] = known[branch] = 0
    unknown = 0
    for position in range(len(weights)):
        if taken[position] == SHARED:
            unknown += 1
        else:
            sizes[taken[position]] += 1
            known[taken[position]] += weights[position]
    return unknown
