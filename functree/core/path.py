"""The way from the root to a view."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from attrs import frozen


@frozen(slots=False, eq=False, repr=False)
class Turn:
    """One split on the way to a view: its predicate, the branch taken, and each branch's weight.

    Only the ratios of the weights matter. Iterating gives this turn and then the earlier ones,
    back to the root.
    """

    previous: "Turn | None"
    predicate: Callable[..., Any]
    branch: int
    weights: Sequence[float]
    depth: int

    def __iter__(self) -> Iterator["Turn"]:
        turn: Turn | None = self
        while turn is not None:
            yield turn
            turn = turn.previous

    def __reduce__(self) -> tuple[Any, ...]:
        """A flat list, since pickle would follow the links by recursion."""
        steps = [(turn.predicate, turn.branch, turn.weights, turn.depth) for turn in self]
        return _linked, (steps[::-1],)


def _linked(steps: Sequence[tuple[Any, int, Sequence[float], int]]) -> Turn | None:
    turn = None
    for step in steps:
        turn = Turn(turn, *step)
    return turn
