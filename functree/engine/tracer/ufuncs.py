"""What the ufuncs of NumPy and SciPy do to scalars, in terms of a few operations.

Sums, products and quotients are simplified only where IEEE arithmetic gives the same bits.
"""

import sys
from collections.abc import Callable
from functools import partial, reduce
from math import copysign, frexp, inf, log, nan
from typing import Any

import numpy as np

from functree.engine.tracer.scalars import (
    COMPARISONS,
    Scalar,
    Symbol,
    Untraceable,
    apply,
    both,
    either,
    is_truth,
    negation,
    number,
    numeric,
    truth,
    where,
)

OnScalars = Callable[..., Scalar]

# Each of these ufuncs is one instruction of the same name.
_INSTRUCTIONS = """
    sqrt cbrt floor ceil trunc rint log log2 log10 log1p exp exp2 expm1 sin cos tan sinh cosh tanh
    arcsin arccos arctan arcsinh arccosh arctanh arctan2 hypot copysign fabs negative subtract
""".split()  # noqa: SIM905

_HIGHEST_PRODUCT = 8  # A higher power would lose too many digits as a product.


def _are_unknown_numbers(a: Scalar, b: Scalar) -> bool:
    """Most of a trace is arithmetic on two of these, which needs no cast or simplification."""
    return type(a) is type(b) is Symbol and a.tape is b.tape and not (a.is_truth or b.is_truth)


def _is_constant(x: Scalar, value: float) -> bool:
    return isinstance(x, float) and x == value and copysign(1, x) == copysign(1, value)


def add(a: Scalar, b: Scalar) -> Scalar:
    """`a + b`, which for two bools is an or."""
    if _are_unknown_numbers(a, b):
        return a.tape.write(("add", a.place, b.place))
    if is_truth(a) and is_truth(b):
        return either(a, b)
    # Adding 0.0 is not neutral, since it turns -0.0 into 0.0.
    return _unless_neutral("add", -0.0, number(a), number(b))


def multiply(a: Scalar, b: Scalar) -> Scalar:
    """`a * b`, which for two bools is an and."""
    if _are_unknown_numbers(a, b):
        return a.tape.write(("multiply", a.place, b.place))
    if is_truth(a) and is_truth(b):
        return both(a, b)
    return _unless_neutral("multiply", 1.0, number(a), number(b))


def _unless_neutral(name: str, neutral: float, a: Scalar, b: Scalar) -> Scalar:
    if _is_constant(b, neutral):
        return a
    if _is_constant(a, neutral):
        return b
    return apply(name, a, b)


def divide(a: Scalar, b: Scalar) -> Scalar:
    """`a / b`. A power of two has an exact reciprocal, and multiplying is several times quicker."""
    if _are_unknown_numbers(a, b):
        return a.tape.write(("divide", a.place, b.place))
    a = number(a)
    b = number(b)
    if isinstance(b, float) and frexp(b)[0] == 0.5 and b >= sys.float_info.min:
        return multiply(a, 1 / b)
    return apply("divide", a, b)


def _power(x: Scalar, q: Scalar) -> Scalar:
    """A small constant power, whole or half, is a product: x^2.5 = x x sqrt x."""
    x = number(x)
    q = number(q)
    if isinstance(q, Symbol) or abs(q) > _HIGHEST_PRODUCT or not (2 * q).is_integer():
        return apply("power", x, q)
    roots = []
    if not q.is_integer():
        # Unlike a square root, a power ignores the sign of an infinity or a zero.
        x = where(apply("equal", x, -inf), inf, add(x, 0.0))
        roots = [apply("sqrt", x)]
    factors = [x] * int(abs(q)) + roots
    if q < 0:  # The product could overflow where its reciprocal is still above 0.
        factors = [divide(1.0, factor) for factor in factors]
    return reduce(multiply, factors, 1.0)


def isnan(x: Scalar) -> Scalar:
    """Only NaN differs from itself."""
    return numeric("not_equal", x, x)


# Of 0.0 and -0.0, each of these four gives the second, as NumPy does on x86 processors.


def _maximum(a: Scalar, b: Scalar) -> Scalar:
    return where(either(isnan(b), numeric("greater_equal", b, a)), b, a)


def _minimum(a: Scalar, b: Scalar) -> Scalar:
    return where(either(isnan(b), numeric("less_equal", b, a)), b, a)


def _fmax(a: Scalar, b: Scalar) -> Scalar:
    return where(either(isnan(a), numeric("greater_equal", b, a)), b, a)


def _fmin(a: Scalar, b: Scalar) -> Scalar:
    return where(either(isnan(a), numeric("less_equal", b, a)), b, a)


def _by_sign(x: Scalar, *, negative: Scalar, zero: Scalar, positive: Scalar) -> Scalar:
    """One of three values, or NaN if x is NaN."""
    result = where(numeric("less", x, 0), negative, nan)
    result = where(numeric("equal", x, 0), zero, result)
    return where(numeric("greater", x, 0), positive, result)


def _xlogy(x: Scalar, y: Scalar) -> Scalar:
    return where(either(x, isnan(y)), multiply(x, numeric("log", y)), 0.0)


def _entr(x: Scalar) -> Scalar:
    term = multiply(numeric("negative", x), numeric("log", x))
    return _by_sign(x, negative=-inf, zero=0.0, positive=term)


def _rel_entr(x: Scalar, y: Scalar) -> Scalar:
    term = multiply(x, _log_of_ratio(x, y))
    return _by_sign(
        x,
        negative=where(isnan(y), nan, inf),
        zero=_by_sign(y, negative=inf, zero=0.0, positive=0.0),
        positive=_by_sign(y, negative=inf, zero=inf, positive=term),
    )


def _log_of_ratio(x: Scalar, y: Scalar) -> Scalar:
    """log(x / y). Where that quotient is out of range, x and y are first scaled to bring it in."""
    ratio = divide(x, y)
    too_large = both(numeric("equal", ratio, inf), numeric("less", x, inf))
    too_small = both(numeric("less", ratio, sys.float_info.min), numeric("less", y, inf))

    def by_range(if_large: float, if_small: float, otherwise: float) -> Scalar:
        return where(too_large, if_large, where(too_small, if_small, otherwise))

    step = 2.0**550
    x = multiply(x, by_range(1 / step, step, 1.0))
    y = multiply(y, by_range(step, 1 / step, 1.0))
    return add(numeric("log", divide(x, y)), by_range(2 * log(step), -2 * log(step), 0.0))


def _bitwise(logical: OnScalars, *operands: Scalar) -> Scalar:
    if not all(map(is_truth, operands)):
        raise Untraceable("a bitwise operator on numbers")
    return logical(*operands)


def _differ(a: Scalar, b: Scalar) -> Scalar:
    return numeric("not_equal", truth(a), truth(b))


UFUNCS: dict[str, OnScalars] = {
    **{name: partial(numeric, name) for name in (*_INSTRUCTIONS, *COMPARISONS)},
    "add": add,
    "multiply": multiply,
    "divide": divide,
    "power": _power,
    "float_power": _power,
    "positive": number,
    "absolute": lambda x: x if is_truth(x) else numeric("fabs", x),
    "square": lambda x: _power(x, 2),
    "reciprocal": partial(divide, 1.0),
    "sign": partial(_by_sign, negative=-1.0, zero=0.0, positive=1.0),
    "maximum": _maximum,
    "minimum": _minimum,
    "fmax": _fmax,
    "fmin": _fmin,
    "isnan": isnan,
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


def on_scalars(ufunc: Any) -> OnScalars:
    """What a ufunc of NumPy or SciPy does to scalars."""
    name = ufunc.__name__
    for module in "numpy", "scipy.special":
        if getattr(sys.modules.get(module), name, None) is ufunc:
            if name not in UFUNCS:
                raise Untraceable(f"{module}.{name}")
            return UFUNCS[name]
    raise Untraceable(f"the ufunc {name}")


# After `np.asarray`, the symbols are in a plain array of objects. NumPy then calls each element's
# operators, and for a ufunc such as `np.log`, its method of that name.
_OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "pow": "power",
    "neg": "negative",
    "pos": "positive",
    "abs": "absolute",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "invert": "invert",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
}


def _method(name: str, *, reflected: bool = False) -> OnScalars:
    def method(*operands: Scalar) -> Scalar:
        if isinstance(operands[-1], np.ndarray):
            return NotImplemented
        if name == "add" and all(map(is_truth, operands)):
            # For `sum` it would be a count, and for `+` an or.
            raise Untraceable("adding bools after numpy.asarray")
        return UFUNCS[name](*(operands[::-1] if reflected else operands))

    return method


for _operator, _name in _OPERATORS.items():
    setattr(Symbol, f"__{_operator}__", _method(_name))
    setattr(Symbol, f"__r{_operator}__", _method(_name, reflected=True))
for _name in _INSTRUCTIONS:
    setattr(Symbol, _name, _method(_name))
