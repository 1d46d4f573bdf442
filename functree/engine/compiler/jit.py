"""How the kernels are compiled and cached, and how they call a traced loop."""

import logging
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from functree.engine.compiler.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, passing an array on costs no counting of references.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_LOGGER = logging.getLogger("functree")


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """The same, for one that is called so often that passing its arguments would show."""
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
    return _Entry(function, {**_OPTIONS, "nopython": True, "_nrt": allocates})


class _Entry(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit(cache=True)` gives, but no fault of the cache can stop it.

    numba calls `compile` once for each new list of types, so other calls cost nothing extra.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, locals={}, targetoptions=options)
        self._is_kept: bool | None = None  # Unknown until the first call.

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            if self._is_kept is None:
                self._is_kept = self._open_cache()
            with event.install_listener("numba:compile", _Notice(self)):
                try:
                    return self._load_or_compile(signature)
                except OSError as error:  # The disk is full, or the files are another user's.
                    _LOGGER.warning("functree cannot use its cache of kernels: %s", error)
                    self._cache.disable()
                    self._is_kept = False
                    return super().compile(signature)

    def _open_cache(self) -> bool:
        # numba names the files after the function. By now all that the function calls is defined.
        self.py_func.__qualname__ += f"_{fingerprint(self)}"
        try:
            self.enable_caching()
        except RuntimeError:  # No folder can be written.
            return False
        return True

    def _load_or_compile(self, signature: Any) -> Any:
        try:
            return super().compile(signature)
        except (EOFError, pickle.UnpicklingError):  # A file of the cache was cut short.
            self._cache.flush()
            return super().compile(signature)

    def announce(self) -> None:
        """Say why this call is slow. Python shows a warning even if logging was never set up."""
        if self._is_kept:
            outlook = "later runs will load it from disk"
        else:
            outlook = "every run will repeat it until NUMBA_CACHE_DIR names a writable folder"
        message = "functree is compiling its kernel '%s'. This can take a minute, and %s."
        _LOGGER.warning(message, self.__name__.lstrip("_"), outlook)


class _Notice(event.Listener):  # type: ignore[misc]
    """Has a kernel announce that it is really being compiled, and not loaded from the cache."""

    def __init__(self, compiled: _Entry) -> None:
        self.compiled = compiled

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] is self.compiled:
            self.compiled.announce()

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
