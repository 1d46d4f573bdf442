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
