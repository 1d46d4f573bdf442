"""Single instructions of the processor that numba has no words for.

A *quad* is four floats, or four whole numbers, in one register. Adding two is one instruction. An
index is that of the first of the four cells, and is checked under `NUMBA_BOUNDSCHECK` like any.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core.cgutils import do_boundscheck, get_or_insert_function, int32_t, voidptr_t
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

types: Any = numba.types  # Its stubs lack much of it.

_FLOATS = ir.VectorType(ir.DoubleType(), 4)
_WHOLES = ir.VectorType(ir.IntType(64), 4)


class _Quad(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.is_whole = element == types.int64
        self.vector = _WHOLES if self.is_whole else _FLOATS
        super().__init__(name=f"functree.Quad({element})")


@register_model(_Quad)
class _AsVector(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Quad) -> None:
        super().__init__(manager, kind, kind.vector)


_OF_FLOATS = _Quad(types.float64)
_OF_WHOLES = _Quad(types.int64)


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` gets the arguments' types. It gives the signature, and what emits the code."""
    return intrinsic(define)  # type: ignore[no-any-return]


def _define_operator(function: Callable[..., Any], name: str) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, _: Any) -> Any:
            first, second = arguments
            return first(first, second) if isinstance(first, _Quad) and first == second else None

    def emit(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, name if signature.return_type.is_whole else f"f{name}")(*values)

    infer_global(function)(Typing)
    lower_builtin(function, _Quad, _Quad)(emit)


_define_operator(operator.add, "add")
_define_operator(operator.iadd, "add")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")


def _cells(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """A pointer of this kind to four cells of the first argument, from the second on."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    first = values[1]
    if context.enable_boundscheck:
        for index in first, builder.add(first, first.type(3)):
            do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [first]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments)


@_instruction
def load(_: Any, array: Any, at: Any) -> Any:
    """`array[at : at + 4]`."""
    result = _Quad(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_cells(context, builder, signature, values, result.vector), align=8)

    return result(array, types.int64), emit


@_instruction
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    """`array[at : at + 4] = value`."""
    kind = _Quad(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = _cells(context, builder, signature, values, kind.vector)
        builder.store(values[2], cells, align=8)
        return context.get_dummy_value()

    return types.void(array, types.int64, kind), emit


@_instruction
def quad(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """A quad of these floats."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        made = _FLOATS(ir.Undefined)
        for lane, value in enumerate(values):
            made = builder.insert_element(made, value, int32_t(lane))
        return made

    return _OF_FLOATS(*[types.float64] * 4), emit


@_instruction
def zeros_for(_: Any, array: Any) -> Any:
    """A quad of zeros, of the type of an array's cells."""
    result = _Quad(array.dtype)
    return result(array), lambda *_: result.vector(None)


@_instruction
def zero_unless(_: Any, condition: Any, value: Any) -> Any:
    """`value` or zeros, with no branch for the processor to guess."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        mask = _WHOLES(ir.Undefined)
        ones = builder.sext(values[0], _WHOLES.element)
        for lane in range(4):
            mask = builder.insert_element(mask, ones, int32_t(lane))
        kept = builder.and_(builder.bitcast(values[1], _WHOLES), mask)
        return builder.bitcast(kept, value.vector)

    return value(types.boolean, value), emit


@_instruction
def in_lane(_: Any, which: Any, number: Any) -> Any:
    """A quad of zeros, but for this float in one lane, if there is such a lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        places = _WHOLES(ir.Undefined)
        numbers = _FLOATS(ir.Undefined)
        for lane in range(4):
            places = builder.insert_element(places, values[0], int32_t(lane))
            numbers = builder.insert_element(numbers, values[1], int32_t(lane))
        is_chosen = builder.icmp_signed("==", places, _WHOLES([0, 1, 2, 3]))
        return builder.select(is_chosen, numbers, _FLOATS(None))

    return _OF_FLOATS(types.int64, types.float64), emit


@_instruction
def lane(_: Any, value: Any, which: Any) -> Any:
    """One of the four numbers."""
    result = types.int64 if value.is_whole else types.float64
    return result(value, types.int64), lambda _, builder, __, xs: builder.extract_element(*xs)


@_instruction
def as_floats(_: Any, wholes: Any) -> Any:
    """Whole numbers as floats."""
    return _OF_FLOATS(_OF_WHOLES), lambda _, builder, __, xs: builder.sitofp(xs[0], _FLOATS)


@_instruction
def rounded(_: Any, floats: Any) -> Any:
    """Floats as the nearest whole numbers."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.fptosi(_call(builder, "llvm.rint.v4f64", _FLOATS, values[0]), _WHOLES)

    return _OF_WHOLES(_OF_FLOATS), emit


@_instruction
def unsigned_floats(_: Any, floats: Any) -> Any:
    """Floats without their signs."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, "llvm.fabs.v4f64", _FLOATS, values[0])

    return _OF_FLOATS(_OF_FLOATS), emit


@_instruction
def larger(_: Any, so_far: Any, floats: Any) -> Any:
    """The larger in each lane, where a NaN among `floats` counts as infinite."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        highest, new = values
        infinite = _FLOATS([math.inf] * 4)
        new = builder.select(builder.fcmp_ordered("<", new, infinite), new, infinite)
        return builder.select(builder.fcmp_ordered(">", new, highest), new, highest)

    return _OF_FLOATS(_OF_FLOATS, _OF_FLOATS), emit


@_instruction
def four_bytes(_: Any, array: Any, at: Any) -> Any:
    """The number that `array[at : at + 4]` spells, with the lowest byte first."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = builder.load(_cells(context, builder, signature, values, int32_t), align=1)
        return builder.zext(number, _WHOLES.element)

    return types.int64(array, types.int64), emit


@_instruction
def lowest_bit(_: Any, number: Any) -> Any:
    """The place of the lowest bit that is set."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@_instruction
def fetch_early(_: Any, array: Any, cell: Any) -> Any:
    """Have the processor start to load a cell. A node's rows are too scattered for it to guess."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), voidptr_t)
        hints = [int32_t(x) for x in (0, 3, 1)]  # To be read, soon, and as data.
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
