"""Logarithms and powers without branches, so that they run on several candidates at once.

The C library's take one number at a time. These are traced like a user's function, and are good to
a few units in the last place. Each takes its argument apart as 2^k times a number near 1, for
which a short series is enough.
"""

from collections.abc import Callable
from decimal import Context, Decimal
from functools import cache, partial
from math import factorial, inf, nan
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from functree.engine.tracer.arrays import each
from functree.engine.tracer.graph import Graph, Program
from functree.engine.tracer.scalars import apply
from functree.engine.tracer.tracing import traced

_LN2 = float(np.log(2))
# The head has so few digits that its product with any exponent is exact.
_LN2_HEAD = round(_LN2 * 2**26) / 2**26
_LN2_TAIL = float(Context(40).subtract(Context(40).ln(2), Decimal(_LN2_HEAD)))


def _economised(series: list[float], low: float, high: float, terms: int) -> list[float]:
    """Shorten a Taylor series on an interval, by dropping its last Chebyshev terms."""
    short = Polynomial(series).convert(domain=[low, high], kind=Chebyshev).truncate(terms)
    return [float(x) for x in short.convert(kind=Polynomial).coef]


# 2 atanh s = 2 s + s^3 P(s^2), for |s| < 3 - 2 sqrt 2.
_P = _economised([2 / (2 * n + 3) for n in range(14)], 0, 0.02944, 7)
# e^r = 1 + r + r^2 Q(r), for |r| < ln 2 / 2.
_Q = _economised([1 / factorial(n + 2) for n in range(18)], -0.3466, 0.3466, 11)


def _polynomial(coefficients: list[float], x: Any) -> Any:
    """Estrin's scheme, whose steps need not wait for each other as Horner's do."""
    if len(coefficients) == 1:
        return coefficients[0]
    even = coefficients[::2]
    odd = coefficients[1::2]
    pairs = [a + b * x for a, b in zip(even, odd, strict=False)]
    unpaired = even[len(odd) :]
    return _polynomial(pairs + unpaired, x * x)


def _on_bits(operation: str, x: Any) -> Any:
    """An operation that NumPy lacks. `assembly` defines it on a float's bits."""
    return traced(each(partial(apply, operation), x))


def _split(x: Any) -> tuple[Any, Any]:
    """The k and m of a positive x = 2^k m, with m between sqrt 1/2 and sqrt 2."""
    subnormal = x < 2.0**-1022
    x = x * np.where(subnormal, 2.0**54, 1)
    k = _on_bits("exponent", x) - np.where(subnormal, 54, 0)
    return k, _on_bits("mantissa", x)


def _log_near_one(m: Any) -> Any:
    """log m = 2 atanh s, with s = f / (2 + f) and f = m - 1. As f is exact, 2 s is f - s f."""
    f = m - 1
    s = f / (m + 1)
    return f - s * (f - s * s * _polynomial(_P, s * s))


def _log_or_limit(x: Any, logarithm: Any) -> Any:
    """The series holds only for a positive, finite x."""
    limit = np.where(x == 0, -inf, nan)
    return np.where(x > 0, np.where(x == inf, x, logarithm), limit)


def log(x: Any) -> Any:
    k, m = _split(x)
    return _log_or_limit(x, k * _LN2 + _log_near_one(m))


def log2(x: Any) -> Any:
    k, m = _split(x)
    return _log_or_limit(x, k + _log_near_one(m) * (1 / _LN2))


def log1p(x: Any) -> Any:
    u = 1 + x
    correction = x / (u - 1)  # This undoes the rounding of u.
    return np.where((u == 1) | (u == inf), x, log(u) * correction)


def _reduced(head: Any, tail: Any = 0.0) -> tuple[Any, Any]:
    """The k and e of exp(head + tail) = 2^k (1 + e)."""
    k = np.rint((head + tail) * (1 / _LN2))
    r = (head - k * _LN2_HEAD) + (tail - k * _LN2_TAIL)
    return k, r + r * r * _polynomial(_Q, r)


def exp(x: Any, tail: Any = 0.0) -> Any:
    """exp(x + tail), where the tail holds digits that x has no room for."""
    k, e = _reduced(x, tail)
    half = np.rint(k / 2)  # 2^k itself may be out of range.
    result = (1 + e) * _on_bits("two_to", half) * _on_bits("two_to", k - half)
    result = np.where(x + tail < -746, 0, result)
    return np.where(x + tail > 710, inf, result)


def expm1(x: Any) -> Any:
    k, e = _reduced(np.clip(x, -40, 710))  # Beyond these bounds the result is -1 or inf.
    half = _on_bits("two_to", k - 1)  # 2^k itself may be out of range.
    return np.where(abs(x) < 2.0**-54, x, 2 * (half * e + (half - 0.5)))


def _head(x: Any) -> Any:
    """The first 26 bits (Veltkamp). A product of two heads is exact."""
    scaled = x * (2.0**27 + 1)
    return scaled - (scaled - x)


def _long_log(x: Any) -> tuple[Any, Any]:
    """log x as a head and a tail, since `exp` turns an absolute error into a relative one."""
    k, m = _split(x)
    s = (m - 1) / (m + 1)
    s_head = _head(s)
    divisor_head = _head(m + 1)
    divisor_tail = m - (divisor_head - 1)
    remainder = m - 1 - s_head * divisor_head - s_head * divisor_tail
    s_tail = remainder / (m + 1)
    rest = 2 * s_tail + s * s * s * _polynomial(_P, s * s) + k * _LN2_TAIL
    head = _head(k * _LN2_HEAD + 2 * s_head + rest)
    tail = k * _LN2_HEAD - head + 2 * s_head + rest
    return head, tail


def power(x: Any, y: Any) -> Any:
    """exp(y log x). The error is about 2 + |y| / 30 units in the last place."""
    y = np.clip(y, -(2.0**64), 2.0**64)  # Any larger y gives the same 0, 1 or inf.
    size = abs(x)
    head, tail = _long_log(size)
    result = exp(_head(y) * head, (y - _head(y)) * head + y * tail)

    # The special cases are those of C's `pow`. Each one overrules those before it.
    whole = np.rint(y) == y
    odd = whole & (np.rint(y / 2) != y / 2)
    result = np.where((x < 0) & ~whole, nan, result)
    result = np.where((size == 0) | (size == inf), np.where(y > 0, size, 1 / size), result)
    result = np.where(odd, np.copysign(result, x), result)
    result = np.where(np.isnan(x) | np.isnan(y), nan, result)
    return np.where((x == 1) | (y == 0), 1, result)


ELEMENTARY: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (log, log2, log1p, exp, expm1, power)
}


@cache
def definition(name: str, arguments: int) -> Program:
    """The program of one of these functions, whose arguments are its cells."""
    graph = Graph()
    return graph.program(ELEMENTARY[name](*graph.cells(range(arguments))))
