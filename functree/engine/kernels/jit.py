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
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, register_jitable

from functree.core.context import mix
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


@intrinsic  # type: ignore[untyped-decorator]
def call_loop(
    _: Any, address: Any, cells: Any, stride: Any, totals: Any, count: Any, scores: Any
) -> Any:
    """Call the machine code of a `native.Loop`, and give the scale that it returns."""
    whole = numba.int64

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            value if kind == whole else context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[1:], values[1:], strict=True)
        ]
        shape = ir.FunctionType(ir.DoubleType(), [argument.type for argument in arguments])
        return builder.call(builder.inttoptr(values[0], shape.as_pointer()), arguments)

    return numba.float64(whole, cells, whole, totals, whole, scores), emit
