"""How growth calls the kernels that few fits need, which are compiled only when one does.

Such a kernel is an `entry` that takes a workspace's address and a whole number. Python puts its
`code_of` in the workspace, and growth gives that to `run`. The call does not pass through Python.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic

_ARGUMENTS = (numba.int64, numba.int64)


@cache
def code_of(kernel: Any) -> int:
    """Where a kernel's machine code is. The first call compiles it, or loads it from disk."""
    kernel.compile(_ARGUMENTS)
    compiled = kernel.overloads[_ARGUMENTS]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic  # type: ignore[untyped-decorator]
def _run(_: Any, code: Any, space: Any, number: Any) -> Any:
    """Call a kernel's machine code on a workspace. If it raises, so does its caller."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(numba.void, _ARGUMENTS)
        kernel = builder.inttoptr(values[0], kind.as_pointer())
        status, _ = convention.call_function(builder, kernel, numba.void, _ARGUMENTS, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return numba.void(numba.int64, space, numba.int64), emit


run: Callable[[int, Any, int], None] = _run
