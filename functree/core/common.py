"""Array types, and the small devices that keep values immutable and still quick."""

import inspect
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import singledispatch
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Array = NDArray[Any]
Name = Hashable

# Two scores or costs this close, relative to their scale, are equal.
TOLERANCE = 1e-9

# A sum of fractions that should be exactly a half may fall just to either side of it.
MORE_THAN_HALF = 0.5 + TOLERANCE

T = TypeVar("T")


def read_only(array: Array) -> Array:
    """Lock an array that this package made, before anyone else sees it."""
    # By keyword, as `write=`, it would take three times as long.
    array.setflags(False)  # type: ignore[call-arg, unused-ignore]
    return array


def copy_of_records(records: Array) -> Array:
    """A read-only copy of some records. As bytes, that is many times quicker than by field."""
    return np.frombuffer(records.tobytes(), records.dtype)


@singledispatch
def holds(condition: Any) -> bool:
    """Whether a check on numbers is true throughout. The engine's tracer defers it instead."""
    return bool(np.count_nonzero(condition) == condition.size)  # Quicker than `all` on a few.


@singledispatch
def possibly(condition: Any) -> bool:
    """Whether it is true anywhere, to skip work where it is not. To the tracer, it always is."""
    return bool(np.count_nonzero(condition))


@singledispatch
def as_floats(values: Any) -> Floats:
    """Numbers as an array of floats. The engine's traced arrays stay as they are instead."""
    return np.asarray(values, float)


def as_tuple(values: Iterable[Any]) -> tuple[Any, ...]:
    """`tuple`, as an attrs converter that type checkers understand."""
    return tuple(values)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """A function's parameters, even if an annotation names what only type checkers import."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING).parameters
    return inspect.signature(function).parameters


def add_by_bin(bins: Ints, weights: Floats, size: int = 0) -> Floats:
    """Sum weights by bin: `np.bincount`, whose declared type is wrong when it is given weights."""
    return np.bincount(bins, weights, size)  # type: ignore[return-value, unused-ignore]


def add_last(values: Floats) -> Floats:
    """Sum over the last axis, which very often has just two entries."""
    if values.shape[-1] == 2:
        return values[..., 0] + values[..., 1]
    return np.add.reduce(values, -1)  # type: ignore[no-any-return]


def weighted_sum(weights: Floats, values: Floats) -> float:
    """A dot product. BLAS shares a long one among threads, and then its last digit varies."""
    return float(weights.dot(values) if len(weights) < 1000 else np.einsum("i,i", weights, values))


class lazy(Generic[T]):
    """A property that is computed once, on a frozen instance.

    `functools.cached_property` would do, but on Python 3.11 it takes a lock that all instances
    share. The values are pure, so two threads that race merely compute the same thing. Give
    attrs `getstate_setstate=True` to keep them out of a pickle.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def peek(self, instance: object) -> T | None:
        """The value, if it has been computed."""
        return instance.__dict__.get(self.name)

    def forget(self, instance: object) -> None:
        """Free the value's memory. It is computed again if it is wanted."""
        instance.__dict__.pop(self.name, None)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        if instance is None:
            return self
        value = instance.__dict__[self.name] = self.compute(instance)
        return value
