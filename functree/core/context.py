"""What a view hands on to every view made from it, apart from rows and columns."""

from collections.abc import Callable, Iterable

from attrs import frozen

from functree.core.protocols import Engine


def mix(key: int, number: int) -> int:
    """A 32-bit hash. No product passes 2^63, so Python and the kernel get the same."""
    key = (key + (number + 1) * 0x9E3779B9) & 0xFFFFFFFF
    key = ((key ^ key >> 16) * 0x21F0AAAD) & 0xFFFFFFFF
    key = ((key ^ key >> 15) * 0x735A2D97) & 0xFFFFFFFF
    return key ^ key >> 15


@frozen
class Draw:
    """At each node, offer `count` of the features that vary there, chosen by seed and path."""

    count: int
    seed: int

    def key(self, path: Iterable[int] = ()) -> int:
        """The hash of a node, given the branches that lead to it from the root."""
        key = mix(self.seed >> 32 & 0xFFFFFFFF, 0) ^ self.seed & 0xFFFFFFFF
        for branch in path:
            key = mix(key, branch)
        return key

    def choose(self, path: Iterable[int], width: int, varies: Callable[[int], bool]) -> list[int]:
        """Shuffle the features' positions until enough vary, and give those in order."""
        key, deck = self.key(path), list(range(width))
        drawn: list[int] = []
        for at in range(width):
            other = at + mix(key ^ 0x5BD1E995, at) % (width - at)
            deck[at], deck[other] = deck[other], deck[at]
            if varies(deck[at]):
                drawn.append(deck[at])
            if len(drawn) == self.count:
                break
        return sorted(drawn)


@frozen
class Context:
    """The `engine` that evaluates, a forest's `draw`, and whether unknown rows go in fractions."""

    engine: Engine | None = None
    draw: Draw | None = None
    fractional: bool = True
