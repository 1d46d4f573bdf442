"""NumPy's functions on plain arrays of scalars, some of which are symbols."""

import sys
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from itertools import accumulate, starmap
from math import prod
from string import ascii_letters
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from functree.core.common import Array, Ints
from functree.engine.tracer import scalars
from functree.engine.tracer.scalars import UFUNCS, Scalar, Untraceable, is_truth, number, truth

Rule = Callable[..., Scalar]
_ASSOCIATIVE = {np.add, np.multiply, np.maximum, np.minimum, np.logical_and, np.logical_or}


def rule_of(ufunc: Any) -> Rule:
    """What a ufunc of NumPy or SciPy does to scalars."""
    name = ufunc.__name__
    for module in "numpy", "scipy.special":
        if getattr(sys.modules.get(module), name, None) is ufunc:
            if name in UFUNCS:
                return UFUNCS[name]
            raise Untraceable(f"{module}.{name}")
    raise Untraceable(f"the ufunc {name}")


def each(rule: Rule, *arrays: Any) -> Array:
    """Apply a rule to every element, with broadcasting."""
    grid = np.broadcast(*arrays)
    return np.fromiter(starmap(rule, grid), object, grid.size).reshape(grid.shape)


def holds_truths(a: Any) -> bool:
    """Whether the real array would be of bools."""
    a = np.asarray(a)
    return a.size > 0 and is_truth(a.item(0))


def cast(a: Any, dtype: Any, copy: bool = True) -> Array:
    """`astype`. A count is held as a float, so only bools can become integers."""
    kind = np.dtype(dtype)
    if kind not in (float, bool) and not (kind == np.intp and holds_truths(a)):
        raise Untraceable(f"a cast to {kind}")
    return each(truth if kind.kind == "b" else number, a)


def _in_halves(rule: Rule, row: list[Scalar]) -> Scalar:
    """Short rows go from the left, as in NumPy. Halving the rest keeps chains of results short."""
    if len(row) < 8:
        return reduce(rule, row)
    half = len(row) // 2
    return rule(_in_halves(rule, row[:half]), _in_halves(rule, row[half:]))


def _operands(ufunc: Any, row: list[Scalar]) -> list[Scalar]:
    if ufunc in (np.logical_and, np.logical_or, np.logical_xor):
        return list(map(truth, row))
    return list(map(number, row)) if ufunc in (np.add, np.multiply) else row


@lru_cache
def _rows(shape: tuple[int, ...], axis: Any, keepdims: bool) -> Ints:
    """The places of the elements, with the axes of a reduction joined into a last one."""
    axes = range(len(shape)) if axis is None else normalize_axis_tuple(axis, len(shape))
    places = np.arange(prod(shape)).reshape(shape)
    moved = np.moveaxis(places, axes, range(-len(axes), 0))
    return moved.reshape(*places.sum(axis, keepdims=keepdims).shape, prod(shape[i] for i in axes))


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
    a, rule = np.asarray(a), rule_of(ufunc)
    if dtype is not None:
        a = cast(a, dtype)
    if where is not True:
        if ufunc.identity is None and (initial is None or ufunc not in _ASSOCIATIVE):
            raise Untraceable(f"numpy.{ufunc.__name__}.reduce with where=")
        a = each(scalars.where, where, a, initial if ufunc.identity is None else ufunc.identity)
    places = _rows(a.shape, axis, keepdims)
    shape, length = places.shape[:-1], places.shape[-1]
    rows = a.take(places).reshape(prod(shape), length).tolist()
    start = [] if initial is None else [np.asarray(initial).item()]
    empty = [] if ufunc.identity is None else [ufunc.identity]
    combine: Any = _in_halves if ufunc in _ASSOCIATIVE else reduce
    results = [combine(rule, _operands(ufunc, start + row or empty)) for row in rows]
    result = np.fromiter(results, object, len(results)).reshape(shape)
    return result if dtype is None or np.dtype(dtype).kind != "b" else cast(result, bool)


def _along(change: Callable[[list[Scalar]], Any], a: Any, axis: int | None) -> Array:
    result, axis = (np.array(a, object).ravel(), 0) if axis is None else (np.array(a, object), axis)
    rows = np.moveaxis(result, axis, -1)
    for index in np.ndindex(rows.shape[:-1]):
        rows[index] = list(change(rows[index].tolist()))
    return result


def scan(ufunc: Any, a: Any, axis: int | None = None) -> Array:
    """`ufunc.accumulate`."""
    return _along(lambda row: accumulate(_operands(ufunc, row), rule_of(ufunc)), a, axis)


def _exchanges(size: int) -> Iterator[tuple[int, int]]:
    """The pairs that Batcher's odd-even merge sort puts in order."""
    for level in range((size - 1).bit_length()):
        run = 1 << level
        for gap in (run >> shift for shift in range(level + 1)):
            for start in range(gap % run, size - gap, 2 * gap):
                for i in range(start, min(start + gap, size - gap)):
                    if i // (2 * run) == (i + gap) // (2 * run):
                        yield i, i + gap


def _sorted(row: list[Scalar]) -> list[Scalar]:
    for i, j in _exchanges(len(row)):  # NaN goes last.
        row[i], row[j] = UFUNCS["fmin"](row[i], row[j]), UFUNCS["maximum"](row[i], row[j])
    return row


@lru_cache
def _plan(subscripts: str, *shapes: tuple[int, ...]) -> tuple[list[Ints], tuple[int, ...]]:
    """The places of each operand's elements, along all the axes; and the axes to sum over."""
    places = [np.arange(prod(shape)).reshape(shape) for shape in shapes]
    np.einsum(subscripts, *places)  # NumPy's own errors.
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms, spare = inputs.split(","), "".join(x for x in ascii_letters if x not in subscripts)
    hidden = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, places, strict=True)]
    if not arrow:
        output = "..." + "".join(sorted(x for x in inputs if x.isalpha() and inputs.count(x) == 1))
    output = output.replace("...", spare[: max(hidden)][::-1])
    terms = [term.replace("...", spare[:n][::-1]) for term, n in zip(terms, hidden, strict=True)]
    labels = output + "".join(sorted(set("".join(terms)) - set(output)))
    for i, term in enumerate(terms):
        ordered = np.einsum(f"{term}->{''.join(x for x in labels if x in term)}", places[i])
        places[i] = np.expand_dims(ordered, [j for j, x in enumerate(labels) if x not in term])
    return places, tuple(range(len(output), len(labels)))


def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Array:
    """Give every operand all the axes, multiply, and sum over those that the output lacks."""
    if not isinstance(subscripts, str):
        raise Untraceable("numpy.einsum without subscripts")
    arrays = [np.asarray(x) for x in operands]
    places, summed = _plan(subscripts, *(x.shape for x in arrays))
    products = reduce(partial(each, scalars.multiply), map(np.ndarray.take, arrays, places))
    return fold(np.logical_or if holds_truths(products) else np.add, products, summed)


def matmul(a: Any, b: Any) -> Array:
    """`a @ b`."""
    np.zeros(np.shape(a)) @ np.zeros(np.shape(b))  # NumPy's own errors.
    i, j = "i" if np.ndim(a) > 1 else "", "j" if np.ndim(b) > 1 else ""
    return einsum(f"...{i}k,...k{j}->...{i}{j}", a, b)


def dot(a: Any, b: Any) -> Array:
    """`np.dot`, where it is a product of scalars or of matrices."""
    if np.ndim(b) > 2:
        raise Untraceable("numpy.dot with more than two axes on the right")
    return matmul(a, b) if np.ndim(a) and np.ndim(b) else each(scalars.multiply, a, b)


def sort(a: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Array:
    """`np.sort`, as a fixed network of exchanges."""
    return _along(_sorted, a, axis)


def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    """`np.full_like`."""
    filled = np.broadcast_to(np.asarray(fill_value), np.shape(a) if shape is None else shape)
    return cast(filled, (bool if holds_truths(a) else float) if dtype is None else dtype)


def select(condition: Any, *choices: Any) -> Array:
    """`np.where`."""
    if not choices:
        raise Untraceable("numpy.where with one argument")
    return each(scalars.where, condition, *choices)
