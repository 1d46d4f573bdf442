"""Handing bounds down a monotone tree, as `Monotone.inherit` does."""

from functree.engine.compiler.jit import run_loop
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.growth_state import Growth
from functree.engine.kernels.records import CLASSES, VALUES
from functree.tree.layout import IS_MISSING

_LOW, _HIGH, _ORIGIN = range(3)


@subroutine
def hand_bounds_down(g: Growth, at: int) -> None:
    """The children have their summaries, and their parent's state."""
    node = g.sapling.nodes[at]
    states = g.sapling.states
    if g.search.outcomes.summary_kind not in (CLASSES, VALUES):
        for child in range(node.first, node.first + node.branches):
            states[child, _ORIGIN] = value_of_node(g, child)
    direction = g.steps.directions[node.column] if node.test != IS_MISSING else 0
    if not direction:
        return
    middle = 0.0
    for child in range(node.first, node.first + 2):
        middle += min(max(value_of_node(g, child), states[at, _LOW]), states[at, _HIGH]) / 2
    states[node.first + (direction < 0), _HIGH] = middle
    states[node.first + (direction > 0), _LOW] = middle


@subroutine
def value_of_node(g: Growth, at: int) -> float:
    """The number that is kept in order."""
    summary = g.sapling.summaries[at]
    kind = g.search.outcomes.summary_kind
    if kind == CLASSES:
        return summary[len(summary) - 1] / g.sapling.spans[at].weight  # type: ignore[no-any-return]
    if kind == VALUES:  # The loop reads the sums as its totals, and gives the value as its scale.
        steps = g.steps
        return run_loop(steps.value_loop, summary, 0, summary, 0, summary, steps.value_constants)  # type: ignore[no-any-return]
    return summary[2]  # type: ignore[no-any-return]
