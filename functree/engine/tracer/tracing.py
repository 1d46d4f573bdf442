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
from functree.engine.tracer.arrays import cast, each, fold, holds_truths, scan, select
from functree.engine.tracer.scalars import Symbol, Untraceable, number, refusal
from functree.engine.tracer.ufuncs import on_scalars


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
        own = np.asarray(self)
        value = cast(value, self.dtype)
        if isinstance(index, Traced) and holds_truths(index) and value.ndim == 0:
            # A mask covers the first axes, but broadcasting matches the last.
            mask = index.reshape(index.shape + (1,) * (self.ndim - index.ndim))
            own[...] = select(mask, value, own)
        else:
            _check_index(index)
            own[index] = value[()]

    def item(self, *index: Any) -> Any:
        return traced(super().item(*index))

    def sort(self, axis: Any = -1) -> None:  # type: ignore[override]
        self[...] = arrays.sort(self, axis)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__":
            if ufunc is np.matmul:
                return _run("numpy.matmul", arrays.matmul, inputs, options)
            if options:
                return _with_options(ufunc, *inputs, **options)
            return _elementwise(ufunc, *inputs)
        name = f"numpy.{ufunc.__name__}.{method}"
        if method == "reduce":
            return _run(name, partial(fold, ufunc), inputs, {"axis": 0} | options)
        if method == "accumulate":
            return _run(name, partial(scan, ufunc), inputs, {"axis": 0} | options)
        raise Untraceable(name)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function in (np.shape, np.ndim, np.size):
            return function(*map(_plain, args), **options)
        name = f"{function.__module__}.{function.__name__}"
        if function not in _FUNCTIONS:
            raise Untraceable(name)
        return _run(name, _FUNCTIONS[function], args, options)


def traced(scalars: Any) -> Any:
    """Make a `Traced` of a scalar or an array of them."""
    return scalars if isinstance(scalars, Traced) else np.asarray(scalars, object).view(Traced)


@holds.register
def _assume(condition: Traced) -> bool:
    """A check passes for now. Where it turns out to fail, the program's score is NaN."""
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
    """Call our version of a NumPy function. An option that it lacks cannot be traced."""
    # None is NumPy's default for an option that is not in use.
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
    if ufunc is np.power and _is_square_root(*inputs):
        return _elementwise(np.sqrt, inputs[0])
    return each(on_scalars(ufunc), *inputs).view(Traced)


def _is_square_root(base: Any, exponent: Any) -> bool:
    """NumPy takes `array ** 0.5` as a square root, which differs from a power at -inf and -0.0."""
    return isinstance(exponent, float) and exponent == 0.5 and base.ndim > 0


def _with_options(
    ufunc: Any, *inputs: Any, out: Any = None, where: Any = True, **others: Any
) -> Any:
    """Call a ufunc with `out=`, and perhaps `where=`."""
    if others:
        raise Untraceable(f"numpy.{ufunc.__name__} with {next(iter(others))}=")
    if out is None:
        raise Untraceable(f"numpy.{ufunc.__name__} with where= but no out=")
    result = _elementwise(ufunc, *inputs)
    (out,) = out
    if where is not True:
        result = traced(select(where, result, out))
    elif isinstance(out, Traced) and out.ndim == 0 and out is inputs[0]:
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
    """Let NumPy itself run a function that only moves elements."""
    _check_index((*args, *options.values()))
    return function(_plain(a), *args, **options)


def _join(function: Any, parts: Any, axis: Any = ...) -> Any:
    """Stack or concatenate. Bools that are joined to numbers become numbers."""
    parts = [np.asarray(part) for part in parts]
    joined = function(parts) if axis is ... else function(parts, axis)
    return joined if all(map(holds_truths, parts)) else each(number, joined)


def _count(a: Any, axis: Any, keepdims: bool, where: Any) -> Any:
    """How many elements a reduction takes."""
    taken = np.broadcast_to(_plain(where), np.shape(a))
    return traced(fold(np.add, taken, axis, keepdims=keepdims))


def _mean(a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True) -> Any:
    total = traced(fold(np.add, a, axis, keepdims=keepdims, where=where))
    return total / _count(a, axis, keepdims, where)


def _var(
    a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False, where: Any = True
) -> Any:
    squares = np.square(a - _mean(a, axis, keepdims=True, where=where))
    freedom = np.maximum(_count(a, axis, keepdims, where) - ddof, 0)
    return squares.sum(axis, keepdims=keepdims, where=where) / freedom


def _std(
    a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False, where: Any = True
) -> Any:
    return np.sqrt(_var(a, axis, ddof=ddof, keepdims=keepdims, where=where))


def _average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    a = traced(a)
    weights = traced(cast(1 if weights is None else weights, float))
    if weights.ndim not in (0, a.ndim):  # They lie along the axis.
        weights = np.moveaxis(weights.reshape(-1, *[1] * (a.ndim - 1)), 0, axis)
    weights = np.broadcast_to(weights, a.shape)
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is None:
        return np.sqrt(np.square(x).sum(axis, keepdims=keepdims))
    axes = x.ndim if axis is None else np.size(axis)
    if axes != 1:
        raise Untraceable("numpy.linalg.norm of a matrix")
    if ord == np.inf:
        return abs(x).max(axis, keepdims=keepdims)
    if ord == -np.inf:
        return abs(x).min(axis, keepdims=keepdims)
    if ord == 0:
        return _count_nonzero(x, axis, keepdims=keepdims)
    return (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


def _diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    difference = np.not_equal if holds_truths(a) else np.subtract
    a = a.swapaxes(axis, -1)
    for _ in range(n):
        a = difference(a[..., 1:], a[..., :-1])
    return a.swapaxes(axis, -1)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low = min if a_min is None else a_min
    high = max if a_max is None else a_max
    a = traced(a).copy()
    if low is not None and high is not None and np.ndim(low) == np.ndim(high) == 0:
        # Only in this case does a zero keep its sign at a bound of zero, in NumPy's newer releases.
        return np.minimum(high, np.maximum(low, a))
    if low is not None:
        a = np.maximum(a, low)
    if high is not None:
        a = np.minimum(a, high)
    return a


_HUGE = np.finfo(float).max


def _nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = _HUGE, neginf: Any = -_HUGE) -> Any:
    result = select(x == -np.inf, neginf, x)
    result = select(x == np.inf, posinf, result)
    return select(np.isnan(x), nan, result)


def _nansum(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return fold(np.add, a, axis, keepdims=keepdims, where=~np.isnan(a))


def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return fold(np.add, cast(a, bool), axis, keepdims=keepdims)


def _ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


def _filled(value: float, a: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return arrays.full_like(a, value, dtype, shape=shape)


# These are both functions of NumPy and methods of its arrays.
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
# On an array of objects, NumPy would run these methods without asking us.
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
