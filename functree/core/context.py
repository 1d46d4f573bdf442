"""What a view hands on to every view made from it, apart from rows and columns."""

from collections.abc import Callable, Iterable

from attrs import frozen

from functree.core.common import Name
from functree.core.hashing import key_of_seed, mix, place_to_swap
from functree.core.interactions import Interactions
from functree.core.protocols import Engine


@frozen
class Draw:
    """The randomness of one tree of an ensemble. It depends on `seed` and a node's path alone.

    Each node is offered `count` of the features that vary there. None offers it every feature.
    A tie between drawn features goes to the one that was drawn first.
    """

    count: int | None
    seed: int

    def features_offered(self) -> int | None:
        """`count`, as growth reads it. So a forest can tell whether its learner ever does."""
        return self.count

    def key(self, branches: Iterable[int] = ()) -> int:
        """The hash of a node, given the branches that lead to it from the root."""
        key = key_of_seed(self.seed)
        for branch in branches:
            key = mix(key, branch)
        return key

    def choose(self, key: int, width: int, varies: Callable[[int], bool]) -> list[int]:
        """Shuffle the features' positions until enough vary. Give those in the order drawn."""
        deck = list(range(width))
        drawn: list[int] = []
        for at in range(width):
            other = place_to_swap(key, at, width)
            deck[at], deck[other] = deck[other], deck[at]
            if varies(deck[at]):
                drawn.append(deck[at])
            if len(drawn) == self.count:
                break
        return drawn


NO_DRAW = Draw(None, 0)


@frozen
class Context:
    """How a view is evaluated, and its place in an ensemble.

    - `engine`: what evaluates growth in place of Python, if anything.
    - `draw`: the randomness of its tree.
    - `fractional`: whether a row that a test cannot place goes down every branch.
    - `precedence`: the features in the order in which they win ties, if that is not their own.
    - `compiled`: whether the user asked for the engine or against it. None if they did neither.
    - `interactions`: the constraint that narrows the features which a node is offered.
    """

    engine: Engine | None = None
    draw: Draw | None = None
    fractional: bool = True
    precedence: tuple[Name, ...] = ()
    compiled: bool | None = None
    interactions: Interactions | None = None

    def with_precedence(self, names: tuple[Name, ...]) -> "Context":
        """The same context, with ties in this order. `evolve` is too slow for every node."""
        return Context(
            self.engine, self.draw, self.fractional, names, self.compiled, self.interactions
        )
