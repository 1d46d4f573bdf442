"""The values that the strategies choose from.

A draw costs more than fitting a row does. So a whole row is one draw of bytes, and each byte picks
its cell from a palette, in which the simplest values come first.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")

NUMBERS: list[Sequence[float]] = [
    range(4),
    range(2),
    range(16),
    range(64),
    [sign * k / 10 for k in range(1, 25) for sign in (1, -1)],
    [k * 1e-12 for k in range(8)],
    [1e9 + k for k in range(8)],
    [1 + k * 2.0**-52 for k in range(6)],
    [0, 1, -1, 0.001, -0.001, 1000, -1000, 1e12],
]
OUTCOMES: list[Sequence[float]] = [
    range(4),
    range(2),
    [sign * k / 10 for k in range(64) for sign in (1, -1)],
    [k * 1e-9 for k in range(8)],
    [1e6 + k for k in range(8)],
    [k * 1e12 for k in range(8)],
    [0, 1, 2, 3, 4, 5, -1, 1000],
]
WEIGHTS: list[Sequence[float]] = [
    [1],
    [1],
    [1],
    [1, 2, 3, 4],
    [1, 1, 2, 0],
    [1, 0.5, 0.25, 0.1, 0.3, 0.7, 1.5, 2.5],
    [1, 5, 10, 20, 50],
    [1, 0.01, 100],
    [1e-9, 2e-9, 5e-9],
    [1e6, 2e6, 5e6],
]
COUNTS: list[Sequence[float]] = [
    range(4),
    range(256),
    [k * k for k in range(256)],
    [0] * 64 + [*range(64)],
    [0, 1, 2, 10, 100, 1000, 10**4, 10**6, 10**9],
    range(100, 108),
]


def pick(byte: int, palette: Sequence[T]) -> T:
    """The entry that a byte stands for. A lower byte never picks a later entry."""
    return palette[byte * len(palette) // 256]


@st.composite
def drawing(draw: st.DrawFn, build: Callable[[st.DrawFn], T]) -> T:
    """As `st.composite`, which would parse the source of a nested function every time."""
    return build(draw)


@cache
def blobs(size: int) -> st.SearchStrategy[bytes]:
    """Strings of this many bytes."""
    return st.binary(min_size=size, max_size=size)


def draw_rows(draw: st.DrawFn, width: int, fewest: int, most: int) -> list[bytes]:
    """Draw rows of `width` bytes each."""
    # Lists left to themselves are short. This floor shrinks first, and then any row can go.
    floor = fewest + int((most - fewest) * (draw(blobs(1))[0] / 256) ** 2)
    return draw(st.lists(blobs(width), min_size=floor, max_size=most))
