"""Memory, as the router needs it: arrays by their address, and items before they are read."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core.cgutils import voidptr_t
from numba.extending import intrinsic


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
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load an item of a contiguous array. It is only a hint, so any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        item = builder.bitcast(builder.gep(data, [values[1]]), voidptr_t)
        whole = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, whole, whole, whole])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(hint, [item, whole(0), whole(3), whole(1)])  # To read, and to keep, as data.
        return context.get_dummy_value()

    return numba.void(array, numba.intp), emit


prefetch: Callable[[Any, int], None] = _prefetch
