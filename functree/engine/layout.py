"""How the inputs of a traced loop are laid out.

`totals` are the same for all of a column's candidates. The node's state follows these, and then
the sums of all its rows.

`cells` differ by candidate, and come in *quads* of four inputs, which the kernel writes at once.
The first quad describes a cut. Then each branch has a quad of its first four sums, each branch a
quad of the next four, and so on. The sums are the statistics, and after them the extras that the
criterion reads.
"""

WEIGHT, MISSING, DEPTH, NODE_ROWS, LARGEST_MISSING, CONTINUOUS, LOOKED_UP = range(7)
MOST_LOOKUPS = 2
STATE = LOOKED_UP + MOST_LOOKUPS
BY_COLUMN = frozenset({MISSING, LARGEST_MISSING, CONTINUOUS, *range(LOOKED_UP, STATE)})

LOW, HIGH, THRESHOLD_CELL = range(3)
FIRST_SUM = 4

# A loop scores up to so many candidates at a time, so it reads and writes past the last one.
MOST_LANES = 8


def quads_for(sums: int) -> int:
    """How many quads so many sums take."""
    return (sums + 3) >> 2


def input_of_sum(which: int, branch: int, branches: int) -> int:
    """The number of the input that is one sum of one branch."""
    return FIRST_SUM + 4 * ((which >> 2) * branches + branch) + (which & 3)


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
