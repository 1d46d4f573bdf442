"""The search of one node, as a splitter makes it.

A search is three choices: which columns, stored or projected; which cuts, be they all, binned or
drawn; and whether the unknown rows are shared out, or tried on each side.
"""

import math

from functree.engine.compiler.deferred import run
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.cuts import fill_grid, offer_best_cut
from functree.engine.kernels.levels import offer_best_subset, offer_multiway
from functree.engine.kernels.offers import offer_is_missing
from functree.engine.kernels.records import (
    AGAIN,
    BINNED,
    DRAWN,
    FINE,
    MULTIWAY,
    SKIP,
    SUBSETS,
    Search,
)
from functree.engine.kernels.runs import sum_column
from functree.engine.kernels.statistics import start_search


@subroutine
def search(s: Search) -> None:
    """List the node's offers, earliest column first. They count only if `status` is `FINE`."""
    s.status = AGAIN
    while s.status == AGAIN:
        s.status = FINE
        s.offer_count = 0
        s.entry_count = s.shared_entries
        s.scale = 0.0
        s.best_score = -math.inf
        start_search(s)
        for position in range(len(s.offered)):
            if s.status == FINE:
                search_column(s, position)
        if s.projections and s.status == FINE:
            run(s.offer_projections, s, s.projections)


@subroutine
def search_column(s: Search, position: int) -> None:
    """Make the offers of the column that has this position among those offered."""
    s.position = position
    s.column = s.offered[position]
    how = s.columns[s.column].search
    if how == DRAWN:
        run(s.offer_drawn_tests, s, position)
    searches_runs = how not in (SKIP, DRAWN)
    if s.status != FINE or not (searches_runs or s.learns_missing):
        return

    if how == BINNED and len(s.histogram) and not len(s.extras):
        run(s.read_runs, s, s.column)
    else:
        sum_column(s)

    if searches_runs and s.runs > 1:
        if how == SUBSETS:
            offer_best_subset(s)
        elif how == MULTIWAY:
            offer_multiway(s)
        else:
            offer_best_cut(s)
            if len(s.grid) and s.status == FINE:
                fill_grid(s, s.in_order)
    if s.learns_missing and 0 < s.runs < s.all_runs and s.status == FINE:
        offer_is_missing(s)
