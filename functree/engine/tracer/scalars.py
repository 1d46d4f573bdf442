"""Numbers that are not known yet, and the tape on which operations on them are written.

A scalar is a `Symbol` or a constant, and is either a number or a truth value. An operation on
constants alone is done at once. Any other is written on the symbols' tape.
"""

import struct
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

Scalar = Any

Instruction = tuple[Any, ...]
"""An operation's name and its operands' places; or an input's number, or a constant's bits."""

COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
_GIVE_TRUTHS = {*COMPARISONS, "logical_and", "logical_or", "logical_not"}


class Untraceable(Exception):
    """A function did something that cannot be recorded. The message names the operation."""


class TooLong(Exception):
    """A trace went over its budget of instructions."""


def refusal(operation: str) -> Callable[..., NoReturn]:
    """A method that cannot be traced."""

    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Untraceable(operation)

    return refuse


def bits_of(x: float) -> int:
    """A float's bits. As bits, NaN equals itself and the two zeros differ."""
    return int.from_bytes(struct.pack("<d", x), "little")


class Tape:
    """The instructions so far, each with its place. One that is repeated keeps its first place."""

    def __init__(self, most: float) -> None:
        self.most = most
        self.places: dict[Instruction, int] = {}
        self.assumptions: list[Symbol] = []
        self.unstored: list[set[int]] = []  # Results that `out=` could not put in a real array.

    def write(self, instruction: Instruction) -> "Symbol":
        """Record an instruction, and give its result."""
        place = self.places.setdefault(instruction, len(self.places))
        if place >= self.most:
            raise TooLong(f"a trace of more than {self.most} instructions")
        return Symbol(self, place, instruction[0] in _GIVE_TRUTHS)

    def place(self, x: Scalar) -> int:
        """Where a scalar is on this tape. A constant is written if it is not there yet."""
        if not isinstance(x, Symbol):
            return self.write(("constant", bits_of(x))).place
        if x.tape is not self:
            raise Untraceable("a value kept from an earlier call")
        return x.place


class Symbol:
    """The result of an instruction. `ufuncs` gives it arithmetic operators."""

    __slots__ = ("is_truth", "place", "tape")

    def __init__(self, tape: Tape, place: int, is_truth: bool) -> None:
        self.tape = tape
        self.place = place
        self.is_truth = is_truth

    __bool__ = refusal("a branch on a value (bool)")
    __float__ = refusal("float()")
    __int__ = __index__ = refusal("int()")
    __round__ = refusal("round()")
    __hash__ = refusal("hash()")


def apply(name: str, *operands: Scalar) -> Scalar:
    """Record an operation on scalars of the kinds that it takes, or do it if all are constants."""
    for x in operands:
        if isinstance(x, Symbol):
            return x.tape.write((name, *map(x.tape.place, operands)))
    with np.errstate(all="ignore"):
        return getattr(np, name)(*operands).item()


def _element(array: Any) -> Scalar:
    """What an array without axes holds. `np.array([p[0], p[1]])` has such arrays as elements."""
    return np.ndarray.item(array)


def is_truth(x: Scalar) -> bool:
    """Whether NumPy would hold a scalar as a bool."""
    if isinstance(x, Symbol):
        return x.is_truth
    if isinstance(x, np.ndarray):
        return is_truth(_element(x))
    return isinstance(x, (bool, np.bool_))


def number(x: Scalar) -> Scalar:
    """Cast to float."""
    if isinstance(x, Symbol):
        return apply("where", x, 1.0, 0.0) if x.is_truth else x
    if isinstance(x, np.ndarray):
        return number(_element(x))
    return float(x)


def truth(x: Scalar) -> Scalar:
    """Cast to bool."""
    if isinstance(x, Symbol):
        return x if x.is_truth else apply("not_equal", x, 0.0)
    if isinstance(x, np.ndarray):
        return truth(_element(x))
    return bool(x)


def numeric(name: str, *operands: Scalar) -> Scalar:
    """Apply an operation that takes floats."""
    return apply(name, *map(number, operands))


def negation(x: Scalar) -> Scalar:
    """`not x`."""
    return apply("logical_not", truth(x))


def both(a: Scalar, b: Scalar) -> Scalar:
    """`a and b`."""
    a = truth(a)
    b = truth(b)
    if isinstance(a, bool):
        return b if a else False
    if isinstance(b, bool):
        return a if b else False
    return apply("logical_and", a, b)


def either(a: Scalar, b: Scalar) -> Scalar:
    """`a or b`."""
    a = truth(a)
    b = truth(b)
    if isinstance(a, bool):
        return True if a else b
    if isinstance(b, bool):
        return True if b else a
    return apply("logical_or", a, b)


def where(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
    """`a if condition else b`."""
    condition = truth(condition)
    if is_truth(a) and is_truth(b):
        return either(both(condition, a), both(negation(condition), b))
    if isinstance(condition, bool):
        return number(a if condition else b)
    if a is b:
        return number(a)
    return apply("where", condition, number(a), number(b))
