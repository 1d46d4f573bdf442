"""How the many small functions of growth are compiled: once each, into their caller's library.

`numba.njit` optimises a function together with all that it calls, and again at each level above.
For a kernel that is a dozen calls deep, that takes many minutes. Here the annotations give a
function's types, and everything is optimised once, with the entry point.
"""

import gc
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints
from weakref import WeakKeyDictionary

import llvmlite.binding as llvm
import numba
from numba.core import compiler
from numba.core.typed_passes import InlineOverloads, NativeLowering, NopythonRewrites
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.untyped_passes import GenericRewrites, InlineClosureLikes
from numba.extending import lower_builtin

from functree.engine.compiler.indexing import PlainIndexes

Function = TypeVar("Function", bound=Callable[..., Any])

types: Any = numba.types  # Its stubs lack much of it.
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}

# The functions that each library has so far, by their signatures.
_LOWERED: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()
_INLINED: set[Callable[..., Any]] = set()


def subroutine(function: Function) -> Function:
    """Let kernels call a function. It must return numbers or nothing, and say which.

    It may not index an array from the end, as `indexing.py` explains.
    """
    hints = get_type_hints(function)
    result = _type_of(hints.pop("return"))

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            pairs = zip(hints.values(), arguments, strict=True)
            return result(*(_SCALARS.get(hint, types.unliteral(given)) for hint, given in pairs))

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lowered = _LOWERED.setdefault(context.active_code_library, {})
        if (function, signature) not in lowered:
            lowered[function, signature] = _lower(function, context, signature)
        return context.call_internal(builder, lowered[function, signature], signature, values)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def inlined(function: Function) -> Function:
    """The same, for one that is called so often that passing its arguments would show."""
    _INLINED.add(function)
    return subroutine(function)


def slicing(function: Function) -> Function:
    """The same for a function that gives a slice of a workspace's array.

    numba lets no array be returned where it counts no references, so its caller gets a copy of it.
    """
    return cast(Function, numba.njit(inline="always")(function))


def _type_of(hint: Any) -> Any:
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([_SCALARS[each] for each in get_args(hint)])
    return _SCALARS[hint]


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    """numba's own, less the slow passes that serve array expressions, closures and the like."""

    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        needless = (GenericRewrites, NopythonRewrites, InlineClosureLikes, InlineOverloads)
        manager.passes = [
            (PlainIndexes if step is NativeLowering else step, name)
            for step, name in manager.passes
            if step not in needless
        ]
        manager.finalize()
        return [manager]


class _Remembering:
    """A typing context that works out the type of each kind of call just once.

    numba tries every overload of an operator at each use, which is a fifth of a compilation.
    """

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        call = (function, tuple(arguments), tuple(dict(keywords).items()))
        if call not in self._signatures:
            signature = self._context.resolve_function_type(function, arguments, keywords)
            self._signatures[call] = signature
        return self._signatures[call]


_remembering = cache(_Remembering)


def _lower(function: Callable[..., Any], context: Any, signature: Any) -> Any:
    """Add a function to the library that is being made, and give its description."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = function in _INLINED
    flags.nrt = False
    flags.error_model = "numpy"
    library = context.active_code_library
    library._optimize_functions = partial(_tidy, context.codegen())
    uncounted = context.subtarget(enable_nrt=False)  # An entry that allocates counts references.
    contexts = (_remembering(context.typing_context), uncounted)
    types_of = (signature.args, signature.return_type)
    described = _Pipeline(*contexts, library, *types_of, flags, {}).compile_extra(function).fndesc
    gc.collect(0)  # The collector is paused. This frees the function's own garbage, and soon.
    library.get_function(described.llvm_func_name).linkage = "linkonce_odr"  # It may be dropped.
    return described


def _tidy(codegen: Any, module: Any) -> None:
    """Simplify a new function lightly. numba would do so fully, and then again with the entry."""
    module.data_layout = str(codegen.target_data)
    for function in module.functions:
        if not function.is_declaration:
            lightly = llvm.create_pipeline_tuning_options(speed_level=1)
            builder = llvm.create_pass_builder(codegen._tm, lightly)
            builder.getFunctionPassManager().run(function, builder)
