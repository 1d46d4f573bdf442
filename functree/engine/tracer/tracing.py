"""Arrays that record what NumPy is asked to do with them.

A `Traced` is an array of objects, so NumPy itself moves its elements about. Arithmetic arrives
through `__array_ufunc__` and `__array_function__`, and is done scalar by scalar.
"""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from functree.core.common import Array, holds
from functree.engine.tracer import arrays
from functree.engine.tracer.arrays import cast, each, fold, holds_truths, rule_of, scan, select
from functree.engine.tracer.scalars import Symbol, Untraceable, number, refusal


class Traced(np.ndarray):  # type: ignore[type-arg, unused-ignore]
    """An array of floats or bools that are not known yet. A single one has no axes."""

    @property
    def dtype(self) -> Any:  # type: ignore[override, unused-ignore]
        """That of the real array."""
        return np.dtype(bool if holds_truths(self) else float)

    def __repr__(self) -> str:
        return f"Traced(shape={self.shape})"

    __str__ = __repr__

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return traced(array)

    def __getitem__(self, index: Any) -> Any:
        _check_index(index)
        return traced(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        own, value = np.asarray(self), cast(value, self.dtype)
        if isinstance(index, Traced) and holds_truths(index) and value.ndim == 0:
            own[...] = select(index[(..., *[None] * (self.ndim - index.ndim))], value, own)
        else:
            _check_index(index)
            own[index] = value[()]

    def item(self, *index: Any) -> Any:
        return traced(super().item(*index))

    def sort(self, axis: Any = -1) -> None:  # type: ignore[override]
        self[...] = arrays.sort(self, axis)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and ufunc is not np.matmul:
            return _call(ufunc, *inputs, **options) if options else _elementwise(ufunc, *inputs)
        name = f"numpy.{ufunc.__name__}.{method}".removesuffix(".__call__")
        if method in ("reduce", "accumulate"):
            function: Any = partial(fold if method == "reduce" else scan, ufunc)
            return _run(name, function, inputs, {"axis": 0} | options)
        return _run(name, arrays.matmul if method == "__call__" else None, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function in (np.shape, np.ndim, np.size):
            return function(*map(_plain, args), **options)
        name = f"{function.__module__}.{function.__name__}"
        return _run(name, _FUNCTIONS.get(function), args, options)


def traced(scalars: Any) -> Any:
    """Make a `Traced` of a scalar or an array of them."""
    return scalars if isinstance(scalars, Traced) else np.asarray(scalars, object).view(Traced)


@holds.register
def _assume(condition: Traced) -> bool:
    everywhere = fold(np.logical_and, condition).item()
    if not isinstance(everywhere, Symbol):
        return bool(everywhere)
    everywhere.tape.assumptions.append(everywhere)
    return True


def _check_index(index: Any) -> None:
    for part in index if isinstance(index, tuple) else (index,):
        if isinstance(part, Traced):
            raise Untraceable(f"indexing by {'a mask' if holds_truths(part) else 'a value'}")


def _plain(x: Any) -> Any:
    return np.asarray(x) if isinstance(x, Traced) else x


def _run(name: str, function: Any, args: Any, options: dict[str, Any]) -> Any:
    if function is None:
        raise Untraceable(name)
    options = {key: x for key, x in options.items() if x is not None or key == "axis"}
    try:
        return traced(function(*args, **options))
    except TypeError as error:
        try:
            signature(function).bind(*args, **options)
        except TypeError as reason:
            raise Untraceable(f"{name}, which {reason}") from error
        raise


def _elementwise(ufunc: Any, *inputs: Any) -> Any:
    return each(rule_of(ufunc), *inputs).view(Traced)


def _call(ufunc: Any, *inputs: Any, out: Any = None, where: Any = True, **others: Any) -> Any:
    """A ufunc with options."""
    if others or out is None:
        raise Untraceable(f"numpy.{ufunc.__name__} with {next(iter(others), 'where= but no out')}=")
    result, (out,) = _elementwise(ufunc, *inputs), out
    if where is not True:
        result = traced(select(where, result, out))
    if isinstance(out, Traced) and out.ndim == 0 and out is inputs[0] and where is True:
        return result  # It stands for a number, which `+=` does not change for its other owners.
    if isinstance(out, Traced):
        out[...] = result
        return out
    # A real array cannot hold symbols. The graph checks that what is returned is used instead.
    result = traced(cast(np.broadcast_to(_plain(result), out.shape), out.dtype))
    symbols = [x for x in result.flat if isinstance(x, Symbol)]
    if symbols:
        symbols[0].tape.unstored.append({x.place for x in symbols})
    return result


def _rearrange(function: Any, a: Any, *args: Any, **options: Any) -> Any:
    _check_index((*args, *options.values()))
    return function(_plain(a), *args, **options)


def _join(function: Any, parts: Any, axis: Any = ...) -> Any:
    parts = [np.asarray(part) for part in parts]
    joined = function(parts) if axis is ... else function(parts, axis)
    return joined if all(map(holds_truths, parts)) else each(number, joined)


def _mean(a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True) -> Any:
    count = fold(np.add, np.broadcast_to(_plain(where), np.shape(a)), axis, keepdims=keepdims)
    return traced(fold(np.add, a, axis, keepdims=keepdims, where=where)) / count


def _var(
    a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False, where: Any = True
) -> Any:
    squares = np.square(a - _mean(a, axis, keepdims=True, where=where))
    count = traced(np.broadcast_to(_plain(where), a.shape)).sum(axis, keepdims=keepdims)
    return squares.sum(axis, keepdims=keepdims, where=where) / np.maximum(count - ddof, 0)


def _std(
    a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False, where: Any = True
) -> Any:
    return np.sqrt(_var(a, axis, ddof=ddof, keepdims=keepdims, where=where))


def _average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    a, weights = traced(a), traced(cast(1 if weights is None else weights, float))
    if weights.ndim not in (0, a.ndim):
        weights = np.moveaxis(weights.reshape(-1, *[1] * (a.ndim - 1)), 0, axis)
    weights = np.broadcast_to(weights, a.shape)
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is None:
        return np.sqrt(np.square(x).sum(axis, keepdims=keepdims))
    if (x.ndim if axis is None else np.size(axis)) != 1:
        raise Untraceable("numpy.linalg.norm of a matrix")
    if abs(ord) == np.inf:
        return fold(np.maximum if ord > 0 else np.minimum, abs(x), axis, keepdims=keepdims)
    total = (abs(x) ** ord if ord else x != 0).sum(axis, keepdims=keepdims)
    return total ** (1 / ord) if ord else total


def _diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    a = a.swapaxes(axis, -1)
    for _ in range(n):
        a = (np.not_equal if holds_truths(a) else np.subtract)(a[..., 1:], a[..., :-1])
    return a.swapaxes(axis, -1)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a = traced(a).copy()
    for bound, limit in zip(
        (a_min, min, a_max, max), [np.maximum] * 2 + [np.minimum] * 2, strict=True
    ):
        a = a if bound is None else limit(a, bound)
    return a


_HUGE = np.finfo(float).max


def _nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = _HUGE, neginf: Any = -_HUGE) -> Any:
    return select(np.isnan(x), nan, select(x == np.inf, posinf, select(x == -np.inf, neginf, x)))


def _nansum(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return fold(np.add, a, axis, keepdims=keepdims, where=~np.isnan(a))


def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return fold(np.add, cast(a, bool), axis, keepdims=keepdims)


def _ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


def _filled(value: float, a: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return arrays.full_like(a, value, dtype, shape=shape)


_METHODS: dict[str, Any] = {
    "sum": partial(fold, np.add),
    "prod": partial(fold, np.multiply),
    "max": partial(fold, np.maximum),
    "min": partial(fold, np.minimum),
    "any": partial(fold, np.logical_or),
    "all": partial(fold, np.logical_and),
    "cumsum": partial(scan, np.add),
    "cumprod": partial(scan, np.multiply),
    "take": partial(_rearrange, np.take),
    "mean": _mean,
    "var": _var,
    "std": _std,
    "clip": _clip,
    "dot": arrays.dot,
    "astype": cast,
}
_MOVES = """
    reshape ravel transpose swapaxes moveaxis squeeze expand_dims broadcast_to flip roll repeat tile
    delete diagonal copy atleast_1d atleast_2d
""".split()  # noqa: SIM905
_JOINS = np.stack, np.concatenate, np.column_stack, np.hstack, np.vstack
_FUNCTIONS: dict[Any, Any] = {
    **{getattr(np, name): function for name, function in _METHODS.items()},
    **{getattr(np, name): partial(_rearrange, getattr(np, name)) for name in _MOVES},
    **{function: partial(_join, function) for function in _JOINS},
    np.amax: _METHODS["max"],
    np.amin: _METHODS["min"],
    np.average: _average,
    np.count_nonzero: _count_nonzero,
    np.diff: _diff,
    np.einsum: arrays.einsum,
    np.empty_like: partial(_filled, 0),
    np.full_like: arrays.full_like,
    np.linalg.norm: _norm,
    np.nan_to_num: _nan_to_num,
    np.nansum: _nansum,
    np.ones_like: partial(_filled, 1),
    np.ptp: _ptp,
    np.sort: arrays.sort,
    np.where: select,
    np.zeros_like: partial(_filled, 0),
}
_REFUSED = """
    argmax argmin argpartition argsort choose compress nonzero partition put round searchsorted
    tobytes tolist trace
""".split()  # noqa: SIM905


def _method(name: str) -> Callable[..., Any]:
    return lambda *args, **options: _run(f"numpy.{name}", _METHODS[name], args, options)


for _name in _METHODS:
    setattr(Traced, _name, _method(_name))
for _name in _REFUSED:
    setattr(Traced, _name, refusal(f"ndarray.{_name}"))
for _name in "__bool__", "__float__", "__int__", "__index__", "__round__", "__hash__":
    setattr(Traced, _name, getattr(Symbol, _name))
