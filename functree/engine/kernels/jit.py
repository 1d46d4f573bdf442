"""How the kernels are compiled and cached, and how they call a traced loop."""

import contextlib
import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic, register_jitable

from functree.core.hashing import mix
from functree.engine import records
from functree.parts.splitters.axis.sweep import margin_between, midpoint

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no counting of references.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# The kernels call these Python functions themselves, so each has one definition.
_SHARED: tuple[Any, ...] = (
    mix,
    midpoint,
    margin_between,
    records.padded_width,
    records.cuts_in_block,
)
for _function in _SHARED:
    register_jitable(_function)

# numba renews its cache when a function's own file changes, but not when a callee's does.
_FILES = [*Path(__file__).parent.glob("*.py"), *(Path(inspect.getfile(x)) for x in _SHARED)]
_SOURCES = b"".join(sorted(file.read_bytes() for file in _FILES))
_VERSION = hashlib.sha256(_SOURCES + bytes(bool(numba.config.BOUNDSCHECK))).hexdigest()[:12]


def shared(function: Function) -> Function:
    """Let kernels call a plain Python function, which stays as it is for Python's callers."""
    register_jitable(function)
    return function


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """The same, for one that is called so often that passing its arguments would show."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk."""
    function.__qualname__ += f"_{_VERSION}"
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder can be written, so each process compiles.
        compiled.enable_caching()

    @wraps(function)
    def run(*arguments: Any) -> Any:
        if compiled.overloads:
            return compiled(*arguments)
        with event.install_listener("numba:compile", _Notice(compiled)):
            return compiled(*arguments)

    return cast(Function, run)


class _Notice(event.Listener):  # type: ignore[misc]
    """Says on a terminal why the first call is slow."""

    def __init__(self, compiled: Any) -> None:
        self.compiled = compiled

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] is self.compiled and sys.stderr and sys.stderr.isatty():
            name = self.compiled.__name__
            print(f"functree is compiling its kernel {name}, and will keep it.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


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
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def start_of(at: int) -> Any:
            return context.make_array(signature.args[at])(context, builder, values[at]).data

        # numba spells the types of the pointers, since that depends on its version of LLVM.
        function_type = numba.types.ExternalFunctionPointer(_LOOP, get_pointer=None)
        function = builder.inttoptr(values[0], context.get_function_pointer_type(function_type))
        constants = builder.inttoptr(values[6], context.get_value_type(_ADDRESS))
        arguments = [start_of(1), values[2], start_of(3), values[4], start_of(5), constants]
        return context.call_function_pointer(builder, function, arguments)

    whole = numba.int64
    return numba.float64(whole, cells, whole, totals, whole, scores, whole), emit


@inlined
def call_loop(address: int, cells: Any, stride: int, totals: Any, count: int, scores: Any) -> Any:
    """`run_loop` for a loop of `tracer.native`, which has its constants compiled in."""
    return run_loop(address, cells, stride, totals, count, scores, 0)
