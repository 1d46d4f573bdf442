"""NumPy's functions on plain arrays of scalars, some of which are symbols."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial, reduce
from itertools import accumulate, starmap
from math import prod
from string import ascii_letters
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from functree.core.common import Array, Ints
from functree.engine.tracer import scalars
from functree.engine.tracer.scalars import Scalar, Untraceable, is_truth, number, truth
from functree.engine.tracer.ufuncs import OnScalars, add, isnan, multiply, on_scalars

_ASSOCIATIVE = {np.add, np.multiply, np.maximum, np.minimum, np.logical_and, np.logical_or}


def each(operation: OnScalars, *arrays: Any) -> Array:
    """Apply an operation to every element, with broadcasting."""
    grid = np.broadcast(*arrays)
    return np.fromiter(starmap(operation, grid), object, grid.size).reshape(grid.shape)


def holds_truths(a: Any) -> bool:
    """Whether the real array would be of bools."""
    a = np.asarray(a)
    return a.size > 0 and is_truth(a.item(0))


def cast(a: Any, dtype: Any, copy: bool = True) -> Array:
    """`astype`. A count is held as a float, so only bools can become integers."""
    kind = np.dtype(dtype)
    if kind == np.bool_:
        return each(truth, a)
    if kind == np.float64 or (kind == np.intp and holds_truths(a)):
        return each(number, a)
    raise Untraceable(f"a cast to {kind}")


def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    """`np.full_like`."""
    if dtype is None:
        dtype = bool if holds_truths(a) else float
    if shape is None:
        shape = np.shape(a)
    return cast(np.broadcast_to(np.asarray(fill_value), shape), dtype)


def select(condition: Any, *choices: Any) -> Array:
    """`np.where`."""
    if not choices:
        raise Untraceable("numpy.where with one argument")
    return each(scalars.where, condition, *choices)


def fold(
    ufunc: Any,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """`ufunc.reduce`."""
    a = np.asarray(a)
    operation = on_scalars(ufunc)
    if dtype is not None:
        a = cast(a, dtype)
    if initial is not None:
        initial = np.asarray(initial).item()
    if where is not True:
        a = select(where, a, _neutral(ufunc, initial))

    def reduced(row: list[Scalar]) -> Scalar:
        if initial is not None:
            row = [initial, *row]
        elif not row and ufunc.identity is not None:
            row = [ufunc.identity]
        row = _as_operands(ufunc, row)
        result = _in_halves(operation, row) if ufunc in _ASSOCIATIVE else reduce(operation, row)
        if ufunc is np.add and initial is None:
            return add(result, 0.0)  # NumPy starts from 0.0, so its sum is never -0.0.
        return result

    places = _rows(a.shape, axis, keepdims)
    *shape, length = places.shape
    rows = a.take(places).reshape(prod(shape), length).tolist()
    result = np.fromiter(map(reduced, rows), object, len(rows)).reshape(shape)
    if dtype is not None and np.dtype(dtype) == np.bool_:
        return cast(result, bool)
    return result


def _neutral(ufunc: Any, initial: Scalar) -> Scalar:
    """What can stand for the elements that `where=` leaves out of a reduction."""
    if ufunc.identity is not None:
        return ufunc.identity
    if initial is not None and ufunc in (np.maximum, np.minimum):
        return initial
    raise Untraceable(f"numpy.{ufunc.__name__}.reduce with where=")


def _as_operands(ufunc: Any, row: list[Scalar]) -> list[Scalar]:
    """Cast a row as NumPy does to reduce it. So a sum of bools is a count."""
    if ufunc in (np.logical_and, np.logical_or, np.logical_xor):
        return list(map(truth, row))
    if ufunc in (np.add, np.multiply):
        return list(map(number, row))
    return row


def _in_halves(operation: OnScalars, row: list[Scalar]) -> Scalar:
    """Short rows go from the left, as in NumPy. Halving the rest keeps chains of results short."""
    if len(row) < 8:
        return reduce(operation, row)
    half = len(row) // 2
    return operation(_in_halves(operation, row[:half]), _in_halves(operation, row[half:]))


@lru_cache
def _rows(shape: tuple[int, ...], axis: Any, keepdims: bool) -> Ints:
    """The places of the elements, with the axes of a reduction joined into a last one."""
    axes = range(len(shape)) if axis is None else normalize_axis_tuple(axis, len(shape))
    places = np.arange(prod(shape)).reshape(shape)
    result_shape = places.sum(axis, keepdims=keepdims).shape
    length = prod(shape[i] for i in axes)
    return np.moveaxis(places, axes, range(-len(axes), 0)).reshape(*result_shape, length)


def _along(change: Callable[[list[Scalar]], Iterable[Scalar]], a: Any, axis: int | None) -> Array:
    """A copy of an array, in which each row along an axis is replaced."""
    result = np.array(a, object)
    if axis is None:
        result = result.ravel()
        axis = 0
    rows = np.moveaxis(result, axis, -1)
    for index in np.ndindex(rows.shape[:-1]):
        rows[index] = list(change(rows[index].tolist()))
    return result


def scan(ufunc: Any, a: Any, axis: int | None = None) -> Array:
    """`ufunc.accumulate`."""
    return _along(lambda row: accumulate(_as_operands(ufunc, row), on_scalars(ufunc)), a, axis)


def sort(a: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Array:
    """`np.sort`, as a fixed network of exchanges."""
    return _along(_sorted, a, axis)


def _sorted(row: list[Scalar]) -> list[Scalar]:
    for i, j in _exchanges(len(row)):
        first = row[i]
        second = row[j]
        swaps = scalars.either(scalars.numeric("greater", first, second), isnan(first))
        row[i] = scalars.where(swaps, second, first)
        row[j] = scalars.where(swaps, first, second)
    return row


def _exchanges(size: int) -> Iterator[tuple[int, int]]:
    """The pairs that Batcher's odd-even merge sort puts in order."""
    for level in range((size - 1).bit_length()):
        run = 2**level  # Sorted runs of this length are merged in twos.
        for halvings in range(level + 1):
            gap = run // 2**halvings
            for start in range(gap % run, size - gap, 2 * gap):
                for i in range(start, min(start + gap, size - gap)):
                    if i // (2 * run) == (i + gap) // (2 * run):
                        yield i, i + gap


def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Array:
    """Give every operand all the axes, multiply, and sum over those that the output lacks."""
    if not isinstance(subscripts, str):
        raise Untraceable("numpy.einsum without subscripts")
    arrays = [np.asarray(x) for x in operands]
    places, summed = _aligned(subscripts, *(x.shape for x in arrays))
    factors = [array.take(at) for array, at in zip(arrays, places, strict=True)]
    products = reduce(partial(each, multiply), factors)
    if len(factors) == 1 and not summed:
        return products  # NumPy only rearranges these, and so keeps the sign of a zero.
    return fold(np.logical_or if holds_truths(products) else np.add, products, summed)


@lru_cache
def _aligned(subscripts: str, *shapes: tuple[int, ...]) -> tuple[list[Ints], tuple[int, ...]]:
    """The places of each operand's elements, along all the axes; and the axes to sum over."""
    places = [np.arange(prod(shape)).reshape(shape) for shape in shapes]
    np.einsum(subscripts, *places)  # If the subscripts are wrong, NumPy raises its own error.
    terms, output = _spelt_out(subscripts, [len(shape) for shape in shapes])
    summed = sorted(set("".join(terms)) - set(output))
    labels = output + "".join(summed)
    aligned = []
    for term, of_operand in zip(terms, places, strict=True):
        present = "".join(label for label in labels if label in term)
        absent = [axis for axis, label in enumerate(labels) if label not in term]
        aligned.append(np.expand_dims(np.einsum(f"{term}->{present}", of_operand), absent))
    return aligned, tuple(range(len(output), len(labels)))


def _spelt_out(subscripts: str, dimensions: list[int]) -> tuple[list[str], str]:
    """The labels of each operand and of the output, with unused letters in place of `...`."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    if not arrow:
        used_once = sorted(x for x in inputs if x.isalpha() and inputs.count(x) == 1)
        output = "..." + "".join(used_once)
    unused = "".join(x for x in ascii_letters if x not in subscripts)

    def filled(term: str, count: int) -> str:
        return term.replace("...", unused[:count][::-1])  # Broadcasting matches the last axes.

    terms = inputs.split(",")
    counts = [n - len(term.replace("...", "")) for term, n in zip(terms, dimensions, strict=True)]
    return list(map(filled, terms, counts)), filled(output, max(counts))


def matmul(a: Any, b: Any) -> Array:
    """`a @ b`."""
    np.zeros(np.shape(a)) @ np.zeros(np.shape(b))  # If the shapes clash, NumPy raises its error.
    i = "i" if np.ndim(a) > 1 else ""
    j = "j" if np.ndim(b) > 1 else ""
    return einsum(f"...{i}k,...k{j}->...{i}{j}", a, b)


def dot(a: Any, b: Any) -> Array:
    """`np.dot`, where it is a product of scalars or of matrices."""
    if np.ndim(b) > 2:
        raise Untraceable("numpy.dot with more than two axes on the right")
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return each(multiply, a, b)
    return matmul(a, b)
