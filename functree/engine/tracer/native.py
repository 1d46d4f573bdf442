"""Turn a program into machine code that scores several candidates at a time.

The LLVM text is written with vectors already, so it needs no optimiser, and nothing may reorder or
fuse its arithmetic.
"""

import ctypes
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from attrs import field, frozen
from numba import config
from numpy.typing import ArrayLike

from functree.core.common import Floats
from functree.engine.tracer.elementary import ELEMENTARY, definition
from functree.engine.tracer.graph import Program, operands

LANES = 4
_LONG_PROGRAM = 3000  # Beyond this many instructions, good code takes too long to make.

_REALS, _BITS, _TRUTHS = (f"<{LANES} x {kind}>" for kind in ("double", "i64", "i1"))
_ONE, _ROOT_HALF, _TWO_TO_52 = np.array([1, 0.5**0.5, 2.0**52]).view(np.uint64).tolist()


def _repeated(element: str) -> str:
    return f"<{', '.join([element] * LANES)}>"


def _real(bits: int) -> str:
    return _repeated(f"double 0x{bits:016X}")


def _on_bits(*steps: tuple[str, int], of: str = "{1}", to: str = "{0}") -> str:
    lines = [f"{{0}}.0 = bitcast {_REALS} {of} to {_BITS}"]
    for i, (operation, constant) in enumerate(steps):
        lines += [f"{{0}}.{i + 1} = {operation} {_BITS} {{0}}.{i}, {_repeated(f'i64 {constant}')}"]
    return "\n".join([*lines, f"{to} = bitcast {_BITS} {{0}}.{len(steps)} to {_REALS}"])


_BINARY = {
    "add": "fadd",
    "subtract": "fsub",
    "multiply": "fmul",
    "divide": "fdiv",
    "less": "fcmp olt",
    "less_equal": "fcmp ole",
    "greater": "fcmp ogt",
    "greater_equal": "fcmp oge",
    "equal": "fcmp oeq",
    "not_equal": "fcmp une",
}
_INTRINSICS = dict.fromkeys(["sqrt", "fabs", "floor", "ceil", "trunc", "rint"], 1) | {"copysign": 2}
# The last bits of 2^52 + n are those of the integer n. An exponent is stored with 1023 added.
_BIAS = _real(_TWO_TO_52 + 1023)
_CENTRE = ("add", _ONE - _ROOT_HALF)  # So that the exponent steps at sqrt 2, and not at 2.
# The text of each operation: {0} is its result, and the rest are its operands.
_TEXT = {
    **{name: f"{{0}} = {code} {_REALS} {{1}}, {{2}}" for name, code in _BINARY.items()},
    "negative": f"{{0}} = fneg {_REALS} {{1}}",
    "logical_and": f"{{0}} = and {_TRUTHS} {{1}}, {{2}}",
    "logical_or": f"{{0}} = or {_TRUTHS} {{1}}, {{2}}",
    "logical_not": f"{{0}} = xor {_TRUTHS} {{1}}, {_repeated('i1 true')}",
    "where": f"{{0}} = select {_TRUTHS} {{1}}, {_REALS} {{2}}, {_REALS} {{3}}",
    "exponent": _on_bits(_CENTRE, ("lshr", 52), ("or", _TWO_TO_52), to="{0}.biased")
    + f"\n{{0}} = fsub {_REALS} {{0}}.biased, {_BIAS}",
    "mantissa": _on_bits(_CENTRE, ("and", 2**52 - 1), ("add", _ROOT_HALF)),
    "two_to": f"{{0}}.biased = fadd {_REALS} {{1}}, {_BIAS}\n"
    + _on_bits(("shl", 52), of="{0}.biased"),
}
_TOTAL = f"""{{0}}.at = getelementptr double, double* %totals, i64 {{1}}
{{0}}.one = load double, double* {{0}}.at
{{0}}.first = insertelement {_REALS} undef, double {{0}}.one, i32 0
{{0}} = shufflevector {_REALS} {{0}}.first, {_REALS} undef, <{LANES} x i32> zeroinitializer"""
_CELL = f"""{{0}}.row = mul i64 %stride, {{1}}
{{0}}.at = getelementptr double, double* %block, i64 {{0}}.row
{{0}}.all = bitcast double* {{0}}.at to {_REALS}*
{{0}} = load {_REALS}, {_REALS}* {{0}}.all, align 8"""
_LOOP = f"""
define double @loop(double* %cells, i64 %stride, double* %totals, i64 %count, double* %scores) {{{{
start:
{{once}}
%scale = extractelement {_REALS} {{scale}}, i32 0
%any = icmp sgt i64 %count, 0
br i1 %any, label %body, label %end
body:
%i = phi i64 [0, %start], [%next, %body]
%block = getelementptr double, double* %cells, i64 %i
{{body}}
%at = getelementptr double, double* %scores, i64 %i
%all = bitcast double* %at to {_REALS}*
store {_REALS} {{score}}, {_REALS}* %all, align 8
%next = add i64 %i, {LANES}
%more = icmp slt i64 %next, %count
br i1 %more, label %body, label %end
end:
ret double %scale
}}}}
attributes #0 = {{{{ nounwind }}}}
"""


def _value(program: Program, place: int) -> str:
    name, first, *_ = program.instructions[place]
    return _real(first) if name == "constant" else f"%v{place}"


def _callee(name: str) -> str:
    return f"@llvm.{name}.v{LANES}f64" if name in _INTRINSICS else f"@lanes.{name}"


def _line(program: Program, place: int) -> str:
    name, first, *_ = instruction = program.instructions[place]
    values = [_value(program, x) for x in operands(instruction)]
    if not values:
        return {"cell": _CELL, "total": _TOTAL, "constant": ""}[name].format(f"%v{place}", first)
    if name in _TEXT:
        return _TEXT[name].format(f"%v{place}", *values)
    return f"%v{place} = call {_REALS} {_callee(name)}({_typed(_REALS, values)})"


def _typed(kind: str, values: list[str]) -> str:
    return ", ".join(f"{kind} {x}" for x in values)


def _function(name: str, count: int) -> Iterator[str]:
    """Define a function of vectors: as LLVM's own, as ours, or as C's on each lane in turn."""
    arguments = [f"%v{i}" for i in range(count)]
    head = f"{_REALS} {_callee(name)}({_typed(_REALS, arguments)})"
    if name in _INTRINSICS:
        yield f"declare {head}"
        return
    yield f"define internal {head} #0 {{"
    if name in ELEMENTARY:
        program = definition(name, count)
        yield from (_line(program, place) for place in range(count, len(program.instructions)))
        yield f"ret {_REALS} {_value(program, program.score)}\n}}"
        return
    in_c, result = name.replace("arc", "a"), "undef"
    for i in range(LANES):
        yield from (f"{x}.{i} = extractelement {_REALS} {x}, i32 {i}" for x in arguments)
        call = f"double @{in_c}({_typed('double', [f'{x}.{i}' for x in arguments])})"
        yield f"%y{i} = call {call}"
        yield f"%r{i} = insertelement {_REALS} {result}, double %y{i}, i32 {i}"
        result = f"%r{i}"
    yield f"ret {_REALS} {result}\n}}\ndeclare {call}"


def _text(program: Program) -> str:
    """The module in LLVM's language."""
    varying, places = program.varying, range(len(program.instructions))
    loop = _LOOP.format(
        once="\n".join(_line(program, x) for x in places if x not in varying),
        body="\n".join(_line(program, x) for x in places if x in varying),
        score=_value(program, program.score),
        scale=_value(program, program.scale),
    )
    called = {x[0]: len(x) - 1 for x in program.instructions if operands(x) and x[0] not in _TEXT}
    return loop + "\n".join(x for call in (called | _INTRINSICS).items() for x in _function(*call))


_POINTER, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_double, _POINTER, _INTEGER, _POINTER, _INTEGER, _POINTER)


@frozen(eq=False)
class Loop:
    """A program as machine code, which lives as long as this value does.

    At `address` is the C function
    `double loop(double* cells, int64 stride, double* totals, int64 count, double* scores)`.
    Candidate i's input r is `cells[r * stride + i]`, and the result is the scale. It reads and
    writes up to the next multiple of `LANES`, so its caller must leave room.
    """

    program: Program = field(repr=False)
    address: int
    _owner: Any = field(repr=False)

    def __call__(self, cells: ArrayLike, totals: ArrayLike = ()) -> tuple[Floats, float]:
        """The scores of `cells`, which is `(inputs, candidates)`, and the scale."""
        cells, totals = np.asarray(cells, float), np.array(totals, float)
        rows, places = (max(x, default=-1) + 1 for x in (self.program.cells, self.program.totals))
        if cells.ndim != 2 or totals.ndim != 1 or len(cells) < rows or len(totals) < places:
            raise ValueError(
                f"The program reads {rows} rows of cells and {places} totals, but the shapes are "
                f"{cells.shape} and {totals.shape}."
            )
        count = cells.shape[1]
        stride = count + -count % LANES
        padded, scores = np.zeros((rows, stride)), np.empty(stride)
        padded[:, :count] = cells[:rows]
        loop = _SIGNATURE(self.address)
        scale = loop(padded.ctypes.data, stride, totals.ctypes.data, count, scores.ctypes.data)
        return scores[:count], scale


@lru_cache(maxsize=256)
def compiled_loop(program: Program) -> Loop:
    """Compile a program for this processor, or for the one that numba is told to compile for.

    >>> from functree.engine.tracer.graph import Graph
    >>> graph = Graph()
    >>> total = graph.totals(0)
    >>> loop = compiled_loop(graph.program(graph.cells([0, 1]).max() / total, scale=total))
    >>> loop([[1, 6], [2, 4]], [8])
    (array([0.25, 0.75]), 8.0)
    """
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = config.CPU_FEATURES
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=config.CPU_NAME or llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten() if features is None else features,
        opt=2 if len(program.instructions) <= _LONG_PROGRAM else 0,
        jit=True,
    )
    module = llvm.parse_assembly(_text(program))
    module.verify()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return Loop(program, engine.get_function_address("loop"), engine)
