"""What each of a node's rows adds up: its target's statistics, and then the criterion's extras."""

from functree.core.common import MORE_THAN_HALF, Array, Floats
from functree.engine.compiler.instructions import in_lane, lane, load, quad, store, zeros_for
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.records import CLASSES, DEVIANCE, GIVEN, IS_WHOLE, ONE, VALUES
from functree.engine.kernels.search_state import Node, Outcomes
from functree.engine.layout import padded_width, quads_for

subroutine(padded_width)
subroutine(quads_for)

ROWS_IN_CACHE = 128


@slicing
def addends_of(node: Node, which: int) -> Floats:
    """What position p adds to one sum is at `4 * p` of this."""
    return node.addends[(which >> 2) * 4 * len(node.rows) + (which & 3) :]


@slicing
def extras_of(node: Node, extra: int) -> Floats:
    """The same for an extra. Where classes are added by slot, they have no addends before it."""
    which = extra if node.adds_by_slot else node.present + extra
    return node.addends[(which >> 2) * 4 * len(node.rows) + (which & 3) :]


@subroutine
def number_statistics(node: Node, outcomes: Outcomes, sums: Floats) -> None:
    """Settle which statistics the node has, and fill in their `sums` over all its rows."""
    node.present = outcomes.width
    if outcomes.kind == CLASSES:
        number_classes(node, outcomes, sums)
    node.extras = len(outcomes.extras)
    if node.extras and outcomes.extras[node.extras - 1] == IS_WHOLE and not len(node.fractions):
        node.extras -= 1  # Only the loops for fractions of rows read it.
    node.quads = quads_for(node.present + node.extras)
    node.adds_by_slot = outcomes.kind == CLASSES and node.quads > 2
    node.has_addends = False
    if outcomes.kind == VALUES:  # A node that has a histogram may never need its addends.
        for which in range(outcomes.width):
            sums[which] = node.summary[which]
    elif outcomes.kind != CLASSES:
        fill_addends(node, outcomes)
        for first in range(0, outcomes.width, 4):
            addends = addends_of(node, first)
            total = zeros_for(addends)
            for at in range(len(node.rows)):
                total += load(addends, 4 * at)
            for which in range(first, min(first + 4, outcomes.width)):
                sums[which] = lane(total, which - first)


@subroutine
def number_classes(node: Node, outcomes: Outcomes, sums: Floats) -> None:
    """Where absent classes do not matter they are left out, so the work follows those present."""
    present = 0
    for code in range(outcomes.width):
        sums[code] = 0.0
        node.slot_of_class[code] = present
        if node.summary[code] or not outcomes.ignores_absent:
            sums[present] = node.summary[code]
            present += 1
    node.present = padded_width(present, outcomes.width)


@subroutine
def gather(by_row: Floats, rows: Array, by_position: Floats) -> None:
    for at in range(len(rows)):
        by_position[at] = by_row[rows[at]]


@subroutine
def fill_addends(node: Node, outcomes: Outcomes) -> None:
    if len(node.weight_of_row):
        gather(node.weight_of_row, node.rows, node.weights)
    addends = node.addends
    size = len(node.rows)
    if outcomes.kind == CLASSES:
        fill_classes(node, outcomes)
    else:
        first_to_clear = 0 if outcomes.kind == GIVEN else size
        for at in range(first_to_clear, size * node.quads):
            store(addends, 4 * at, zeros_for(addends))  # Junk in a spare lane could be slow to add.
    if outcomes.kind == GIVEN:
        for which in range(outcomes.width):
            given = outcomes.given[which]
            own = addends_of(node, which)
            for at in range(size):
                own[4 * at] = given[at]
    elif outcomes.kind == VALUES:
        for first in range(0, outcomes.width, 4):
            fill_values(outcomes, first, node.rows, node.weights, addends_of(node, first))
    elif outcomes.kind != CLASSES:
        fill_moments(node, outcomes)
    for extra in range(node.extras):
        fill_extra(node, outcomes, extra)
    node.has_addends = True


@subroutine
def fill_classes(node: Node, outcomes: Outcomes) -> None:
    rows = node.rows
    weights = node.weights
    classes = outcomes.classes
    slot_of_class = node.slot_of_class
    if node.adds_by_slot:
        slots = node.slots
        for at in range(len(rows)):
            slots[at] = slot_of_class[classes[rows[at]]]
        return
    for first in range(0, 4 * node.quads, 4):
        addends = addends_of(node, first)
        for at in range(len(rows)):
            store(addends, 4 * at, in_lane(slot_of_class[classes[rows[at]]] - first, weights[at]))


@subroutine
def fill_values(
    outcomes: Outcomes, first: int, rows: Array, weights: Floats, addends: Floats
) -> None:
    """One quad of `Summed`'s statistics, from the `first` on. Spare lanes repeat the last one."""
    numbers = outcomes.numbers
    last = len(numbers) - 1
    ones = numbers[max(first - 1, 0)]
    twos = numbers[min(first, last)]
    threes = numbers[min(first + 1, last)]
    fours = numbers[min(first + 2, last)]
    for at in range(len(rows)):
        row = rows[at]
        weight = weights[at]
        values = quad(ones[row] if first else 1.0, twos[row], threes[row], fours[row])
        store(addends, 4 * at, values * quad(weight, weight, weight, weight))


@subroutine
def fill_moments(node: Node, outcomes: Outcomes) -> None:
    rows = node.rows
    weights = node.weights
    addends = node.addends
    stretch = stretch_of(node, outcomes)
    numbers = outcomes.numbers[0]
    mean = node.summary[2]
    for at in range(len(rows)):
        z = (numbers[rows[at]] - mean) * stretch
        store(addends, 4 * at, quad(weights[at], weights[at] * z, weights[at] * z * z, 0.0))
    for output in range(1, len(outcomes.numbers)):
        numbers = outcomes.numbers[output]
        mean = node.summary[2 + output]
        firsts = addends_of(node, 1 + 2 * output)
        seconds = addends_of(node, 2 + 2 * output)
        for at in range(len(rows)):
            z = (numbers[rows[at]] - mean) * stretch
            firsts[4 * at] = weights[at] * z
            seconds[4 * at] = weights[at] * z * z


@subroutine
def stretch_of(node: Node, outcomes: Outcomes) -> float:
    """What `Mean.statistics` multiplies deviations by, where their squares would underflow."""
    if outcomes.summary_kind != DEVIANCE and node.summary[1] >= 1e-200 * node.summary[0]:
        return 1.0
    spread = 0.0
    for row in node.rows:
        for output in range(len(outcomes.numbers)):
            spread = max(spread, abs(outcomes.numbers[output, row] - node.summary[2 + output]))
        if spread >= 1e-100:
            return 1.0
    return 1e-100 / spread if spread else 1.0


@subroutine
def fill_extra(node: Node, outcomes: Outcomes, extra: int) -> None:
    addends = extras_of(node, extra)
    kind = outcomes.extras[extra]
    rows = node.rows
    if kind == ONE or (kind == IS_WHOLE and not len(node.fractions)):
        for at in range(len(rows)):
            addends[4 * at] = 1.0
    elif kind == IS_WHOLE:
        fractions = node.fractions
        for at in range(len(rows)):
            addends[4 * at] = fractions[at] > MORE_THAN_HALF
    else:
        weights = node.weights
        values = outcomes.extra_values[extra]
        for at in range(len(rows)):
            addends[4 * at] = weights[at] * values[rows[at]]
