"""The scores of every cut of some columns, for a sweep that Python drives."""

import math

from functree.core.common import Floats, Ints
from functree.core.order import NEW_VALUE, UNKNOWN, Ranking
from functree.engine.kernels.columns import score_cuts
from functree.engine.kernels.jit import entry
from functree.engine.kernels.sums import Rows, count_runs, sum_runs
from functree.engine.records import Sheet


@entry
def sweep(
    sheet: Sheet,
    node: Rows,
    loop: int,
    values: Floats,
    slots: Ints,
    positions: Ints,
    entries: Ranking,
    grid: Floats,
    scales: Floats,
) -> bool:
    """Fill in `grid[column, rank]` where there is a cut. Say False if a score is NaN or +inf."""
    for at in range(len(slots)):
        column, previous = values[slots[at]], math.nan
        for rank in range(len(entries)):
            value = column[node.rows[positions[at, rank]]]
            new = not rank or (value != previous and not math.isnan(previous))
            entries[rank] = positions[at, rank] << 2 | math.isnan(value) * UNKNOWN | new
            previous = value
        runs, known = count_runs(entries)
        if runs < 2:
            continue
        sum_runs(sheet, node, entries, runs, known)
        scales[at] = score_cuts(sheet, node, loop, entries[:known], column, runs)
        cut = 0
        for rank in range(1, known):
            if entries[rank] & NEW_VALUE:
                if not sheet.scores[cut] < math.inf:
                    return False
                grid[at, rank - 1], cut = sheet.scores[cut], cut + 1
    return True
