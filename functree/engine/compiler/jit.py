"""How the kernels are compiled, and how they call a traced loop."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba
from numba.core.cgutils import do_boundscheck
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from functree.engine.compiler.cache import KernelCache
from functree.engine.layout import MOST_LANES

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no counting of references.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """Compile a function by itself, and again within each kernel that calls it."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


@overload
def entry(function: Function, /) -> Function: ...
@overload
def entry(*, allocates: bool) -> Callable[[Function], Function]: ...
def entry(function: Any = None, /, *, allocates: bool = False) -> Any:
    """Compile a function that Python calls, and keep the result on disk.

    Only under `@entry(allocates=True)` may the function make arrays of its own.
    """
    if function is None:
        return partial(entry, allocates=allocates)
    compiled = numba.njit(pipeline_class=_Uncollected, **{**_OPTIONS, "_nrt": allocates})(function)
    compiled._cache = KernelCache(function)
    return compiled


class _Uncollected(Compiler):  # type: ignore[misc]
    """numba's own compiler, with Python's collector of cycles paused while it runs.

    The collector would search numba's many small objects again and again, for a fifth of the time.
    """

    def compile_extra(self, function: Any) -> Any:
        if not gc.isenabled():
            return super().compile_extra(function)
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            gc.enable()


_ADDRESS = numba.types.CPointer(numba.float64)
_LOOP = numba.float64(_ADDRESS, numba.int64, _ADDRESS, numba.int64, _ADDRESS, _ADDRESS)


@intrinsic  # type: ignore[untyped-decorator]
def run_loop(
    _: Any,
    address: Any,
    cells: Any,
    stride: Any,
    totals: Any,
    count: Any,
    scores: Any,
    constants_address: Any,
) -> Any:
    """Call the machine code of a `machine.Loop`, and give the scale that it returns.

    `cells`, `totals` and `scores` are contiguous arrays of floats, and the rest are integers.
    Under `NUMBA_BOUNDSCHECK`, `scores` must have room for the widest loop of any processor.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def start_of(at: int) -> Any:
            return context.make_array(signature.args[at])(context, builder, values[at]).data

        if context.enable_boundscheck:
            count = values[4]
            room = context.make_array(signature.args[5])(context, builder, values[5]).nitems
            with builder.if_then(builder.icmp_signed(">", count, count.type(0))):
                last = builder.or_(builder.sub(count, count.type(1)), count.type(MOST_LANES - 1))
                do_boundscheck(context, builder, last, room)

        # numba spells the types of the pointers, since that depends on its version of LLVM.
        function_type = numba.types.ExternalFunctionPointer(_LOOP, get_pointer=None)
        function = builder.inttoptr(values[0], context.get_function_pointer_type(function_type))
        constants = builder.inttoptr(values[6], context.get_value_type(_ADDRESS))
        arguments = [start_of(1), values[2], start_of(3), values[4], start_of(5), constants]
        return context.call_function_pointer(builder, function, arguments)

    whole = numba.int64
    return numba.float64(whole, cells, whole, totals, whole, scores, whole), emit
