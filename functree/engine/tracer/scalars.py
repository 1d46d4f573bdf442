"""Numbers that are not known yet, and NumPy's ufuncs on them in terms of a few operations.

A scalar is a `Symbol` or a constant. An operation on constants alone is done at once. Any other is
written on the symbols' tape, and simplified only where IEEE arithmetic gives the same bits.
"""

import struct
from collections.abc import Callable
from functools import partial, reduce
from math import copysign, inf, nan
from typing import Any, NoReturn

import numpy as np

Scalar = Any
Instruction = tuple[Any, ...]
"""An operation's name and its operands' places; or an input's number, or a constant's bits."""

COMPARISONS = {"less", "less_equal", "greater", "greater_equal", "equal", "not_equal"}
TRUTHS = COMPARISONS | {"logical_and", "logical_or", "logical_not"}
FUNCTIONS = """
    sqrt cbrt floor ceil trunc rint log log2 log10 log1p exp exp2 expm1 sin cos tan sinh cosh tanh
    arcsin arccos arctan arcsinh arccosh arctanh arctan2 hypot copysign fabs negative subtract
""".split()  # noqa: SIM905


class Untraceable(Exception):
    """A function did something that cannot be recorded. The message names the operation."""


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

    def __init__(self) -> None:
        self.places: dict[Instruction, int] = {}
        self.assumptions: list[Symbol] = []
        self.unstored: list[set[int]] = []  # Results that `out=` could not put in a real array.

    def write(self, *instruction: Any) -> "Symbol":
        place = self.places.setdefault(instruction, len(self.places))
        return Symbol(self, place, instruction[0] in TRUTHS)

    def place(self, x: Scalar) -> int:
        if not isinstance(x, Symbol):
            constant = ("constant", bits_of(x))
            return self.places.setdefault(constant, len(self.places))
        if x.tape is not self:
            raise Untraceable("a value kept from an earlier call")
        return x.place


class Symbol:
    """The result of an instruction. Its operators and methods serve plain arrays of objects."""

    __slots__ = ("is_truth", "place", "tape")

    def __init__(self, tape: Tape, place: int, is_truth: bool) -> None:
        self.tape, self.place, self.is_truth = tape, place, is_truth

    __bool__ = refusal("a branch on a value (bool)")
    __float__ = refusal("float()")
    __int__ = __index__ = refusal("int()")
    __round__ = refusal("round()")
    __hash__ = refusal("hash()")


def apply(name: str, *operands: Scalar) -> Scalar:
    """Record an operation on scalars of the kinds that it takes, or do it if all are constants."""
    for x in operands:
        if isinstance(x, Symbol):
            return x.tape.write(name, *map(x.tape.place, operands))
    with np.errstate(all="ignore"):
        return getattr(np, name)(*operands).item()


def is_truth(x: Scalar) -> bool:
    """Whether NumPy would hold a scalar as a bool."""
    if isinstance(x, Symbol):
        return x.is_truth
    # `np.array([p[0], p[1]])` holds arrays without axes as its elements.
    return (
        is_truth(np.ndarray.item(x)) if isinstance(x, np.ndarray) else type(x) in (bool, np.bool_)
    )


def number(x: Scalar) -> Scalar:
    """Cast to float."""
    if isinstance(x, Symbol):
        return apply("where", x, 1.0, 0.0) if x.is_truth else x
    return number(np.ndarray.item(x)) if isinstance(x, np.ndarray) else float(x)


def truth(x: Scalar) -> Scalar:
    """Cast to bool."""
    if isinstance(x, Symbol):
        return x if x.is_truth else apply("not_equal", x, 0.0)
    return truth(np.ndarray.item(x)) if isinstance(x, np.ndarray) else bool(x)


def numeric(name: str, *operands: Scalar) -> Scalar:
    """Apply an operation that takes floats."""
    return apply(name, *map(number, operands))


def where(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
    """`a` if the condition holds, else `b`."""
    condition = truth(condition)
    if is_truth(a) and is_truth(b):
        return either(both(condition, a), both(negation(condition), b))
    if isinstance(condition, Symbol) and a is not b:
        return apply("where", condition, number(a), number(b))
    return number(a if condition is True else b)


def negation(x: Scalar) -> Scalar:
    return apply("logical_not", truth(x))


def _connective(name: str, neutral: bool, a: Scalar, b: Scalar) -> Scalar:
    a, b = truth(a), truth(b)
    for constant, other in (a, b), (b, a):
        if isinstance(constant, bool):
            return other if constant == neutral else constant
    return apply(name, a, b)


both = partial(_connective, "logical_and", True)
either = partial(_connective, "logical_or", False)


def _arithmetic(name: str, neutral: float, of_truths: Any = None) -> Callable[..., Scalar]:
    def operate(a: Scalar, b: Scalar) -> Scalar:
        if type(a) is type(b) is Symbol and a.tape is b.tape and not (a.is_truth or b.is_truth):
            places = a.tape.places  # Most of a trace's time is here, so this is `write` in line.
            return Symbol(a.tape, places.setdefault((name, a.place, b.place), len(places)), False)
        if of_truths and is_truth(a) and is_truth(b):
            return of_truths(a, b)
        a, b = number(a), number(b)
        for constant, other in [(b, a)] if name == "divide" else [(b, a), (a, b)]:
            if isinstance(constant, float) and constant == neutral:  # noqa: SIM102
                if copysign(1, constant) == copysign(1, neutral):
                    return other
        return apply(name, a, b)

    return operate


add = _arithmetic("add", -0.0, either)
multiply = _arithmetic("multiply", 1.0, both)
divide = _arithmetic("divide", 1.0)


def power(x: Scalar, q: Scalar) -> Scalar:
    """A small constant power, whole or half, is a product: x^2.5 = x x sqrt x."""
    x, q = number(x), number(q)
    if isinstance(q, Symbol) or not (abs(q) <= 8 and (2 * q).is_integer()):
        return apply("power", x, q)
    factors = [x] * int(abs(q)) + ([apply("sqrt", x)] if q % 1 else [])
    product = reduce(multiply, factors) if factors else 1.0
    return divide(1.0, product) if q < 0 else product


def _isnan(x: Scalar) -> Scalar:
    return numeric("not_equal", x, x)


def _extreme(beats: str, skips_nan: bool, a: Scalar, b: Scalar) -> Scalar:
    return where(_isnan(a if skips_nan else b), b, where(numeric(beats, b, a), b, a))


def _by_sign(x: Scalar, negative: Scalar, zero: Scalar, positive: Scalar) -> Scalar:
    rest = where(numeric("equal", x, 0), zero, where(numeric("less", x, 0), negative, nan))
    return where(numeric("greater", x, 0), positive, rest)


def _xlogy(x: Scalar, y: Scalar) -> Scalar:
    return where(either(x, _isnan(y)), multiply(x, numeric("log", y)), 0.0)


def _entr(x: Scalar) -> Scalar:
    return _by_sign(x, -inf, 0.0, multiply(numeric("negative", x), numeric("log", x)))


def _rel_entr(x: Scalar, y: Scalar) -> Scalar:
    outside = where(_isnan(y), nan, inf)
    inside = _by_sign(y, inf, inf, multiply(x, numeric("log", divide(x, y))))
    return _by_sign(x, outside, _by_sign(y, inf, 0.0, 0.0), inside)


def _bitwise(rule: Callable[..., Scalar], *operands: Scalar) -> Scalar:
    if not all(map(is_truth, operands)):
        raise Untraceable("a bitwise operator on numbers")
    return rule(*operands)


def _differ(a: Scalar, b: Scalar) -> Scalar:
    return numeric("not_equal", truth(a), truth(b))


UFUNCS: dict[str, Callable[..., Scalar]] = {
    **{name: partial(numeric, name) for name in (*FUNCTIONS, *COMPARISONS)},
    "add": add,
    "multiply": multiply,
    "divide": divide,
    "power": power,
    "float_power": power,
    "positive": number,
    "absolute": lambda x: x if is_truth(x) else numeric("fabs", x),
    "square": lambda x: power(x, 2),
    "reciprocal": partial(divide, 1.0),
    "sign": lambda x: _by_sign(x, -1.0, 0.0, 1.0),
    "maximum": partial(_extreme, "greater", False),
    "minimum": partial(_extreme, "less", False),
    "fmax": partial(_extreme, "greater", True),
    "fmin": partial(_extreme, "less", True),
    "isnan": _isnan,
    "isinf": lambda x: apply("equal", numeric("fabs", x), inf),
    "isfinite": lambda x: apply("less", numeric("fabs", x), inf),
    "logical_and": both,
    "logical_or": either,
    "logical_xor": _differ,
    "logical_not": negation,
    "bitwise_and": partial(_bitwise, both),
    "bitwise_or": partial(_bitwise, either),
    "bitwise_xor": partial(_bitwise, _differ),
    "invert": partial(_bitwise, negation),
    "xlogy": _xlogy,
    "entr": _entr,
    "rel_entr": _rel_entr,
}


def _method(name: str, order: int = 1) -> Callable[..., Scalar]:
    def method(*operands: Scalar) -> Scalar:
        if isinstance(operands[-1], np.ndarray):
            return NotImplemented
        if name == "add" and all(map(is_truth, operands)):
            # For `sum` it would be a count, and for `+` an or.
            raise Untraceable("adding bools after numpy.asarray")
        return UFUNCS[name](*operands[::order])

    return method


_OPERATORS = """
    add:add sub:subtract mul:multiply truediv:divide pow:power neg:negative pos:positive
    abs:absolute and:bitwise_and or:bitwise_or xor:bitwise_xor invert:invert lt:less
    le:less_equal gt:greater ge:greater_equal eq:equal ne:not_equal
"""
for _operator, _name in (pair.split(":") for pair in _OPERATORS.split()):
    setattr(Symbol, f"__{_operator}__", _method(_name))
    setattr(Symbol, f"__r{_operator}__", _method(_name, order=-1))
for _name in FUNCTIONS:
    setattr(Symbol, _name, _method(_name))
