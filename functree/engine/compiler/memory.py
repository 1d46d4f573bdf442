"""Whole arrays, as the router needs them: found by their address, and brought into the cache."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.cgutils import for_range_slice, voidptr_t
from numba.extending import intrinsic

_LINE = 64  # The bytes in a line of the cache.


@intrinsic  # type: ignore[untyped-decorator]
def _array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """The read-only array at an address. Python must keep it alive while the kernel runs."""
    kind = numba.types.Array(dtype.dtype, 1, "C", readonly=True)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        item = context.get_data_type(kind.dtype)
        size = context.get_constant(numba.intp, context.get_abi_sizeof(item))
        data = builder.inttoptr(values[0], array.data.type)
        context.populate_array(
            array, data=data, shape=[values[1]], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(numba.intp, numba.intp, dtype), emit


array_at: Callable[[int, int, Any], Any] = _array_at


@intrinsic  # type: ignore[untyped-decorator]
def _read_through(_: Any, array: Any) -> Any:
    """Bring a contiguous array into the cache, by reading a byte of each line.

    In order, that is many times quicker than item by item as they are needed. Hints would not do,
    for the processor drops them when they come so fast.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made = context.make_array(signature.args[0])(context, builder, values[0])
        start = builder.bitcast(made.data, voidptr_t)
        size = builder.mul(made.nitems, made.itemsize)
        with for_range_slice(builder, size.type(0), size, size.type(_LINE)) as (at, _):
            builder.load_atomic(builder.gep(start, [at]), "monotonic", 1)  # It cannot be left out.
        return context.get_dummy_value()

    return numba.void(array), emit


read_through: Callable[[Any], None] = _read_through
