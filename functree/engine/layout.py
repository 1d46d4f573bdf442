"""How the inputs of a traced loop are laid out.

`totals` are the same for all of a column's candidates. The node's state follows these, and then
the sums of all its rows.

`cells` has a row of candidates for each input. These three come first, and then each sum for each
branch: the statistics, and after them the extras that the criterion reads.
"""

WEIGHT, MISSING, DEPTH, NODE_ROWS, LARGEST_MISSING, CONTINUOUS, STATE = range(7)

LOW, HIGH, THRESHOLD_CELL, FIRST_SUM = range(4)


def row_of_sum(which: int, branch: int, branches: int) -> int:
    """The row of the cells that holds one sum of one branch."""
    return FIRST_SUM + which * branches + branch


def stride_for(candidates: int) -> int:
    """The length of a row of the cells, with room for the loop's last lanes.

    An odd multiple of 8 keeps the rows apart in the processor's cache.
    """
    return (candidates + 8) // 8 * 8 | 8


def cuts_in_block(statistics: int) -> int:
    """How many cuts are scored in one call of a loop, so that the cells stay in the cache."""
    if statistics <= 8:
        return 256
    return 64 if statistics <= 32 else 32


def padded_width(present: int, classes: int) -> int:
    """Room for the classes present: 2, 4, 8, 16, 24, 32, 48 and so on, so few loops compile."""
    width = 2
    while width < present:
        if width < 16:
            width *= 2
        elif width & (width - 1) == 0:
            width += width // 2
        else:
            width += width // 3
    return min(width, classes)
