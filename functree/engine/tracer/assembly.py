"""Write a program in LLVM's language, as a loop that scores several candidates at a time.

The text is written with vectors already, so it needs no optimiser, and nothing may reorder or fuse
its arithmetic. The result of the instruction at place 7 is called `%v7`.
"""

from collections.abc import Iterable, Sequence

import llvmlite.binding as llvm

from functree.engine.tracer.elementary import ELEMENTARY, definition
from functree.engine.tracer.graph import Program, operands
from functree.engine.tracer.processor import LANES
from functree.engine.tracer.scalars import bits_of

_QUAD = "<4 x double>"
_REALS = f"<{LANES} x double>"
_BITS = f"<{LANES} x i64>"
_TRUTHS = f"<{LANES} x i1>"

# numba 0.61 comes with LLVM 15, which it sets to refuse opaque pointers.
_OPAQUE = llvm.llvm_version_info >= (16,)
_TO_REAL = "ptr" if _OPAQUE else "double*"
_TO_QUAD = "ptr" if _OPAQUE else f"{_QUAD}*"
_TO_REALS = "ptr" if _OPAQUE else f"{_REALS}*"


def _in_every_lane(element: str) -> str:
    return f"<{', '.join([element] * LANES)}>"


def _real(bits: int) -> str:
    return _in_every_lane(f"double 0x{bits:016X}")


def _integer(value: int) -> str:
    return _in_every_lane(f"i64 {value}")


def _typed(kind: str, values: Iterable[str]) -> str:
    return ", ".join(f"{kind} {value}" for value in values)


def _shuffle(result: str, kind: str, first: str, second: str, lanes: Sequence[int]) -> str:
    """Pick some lanes of two vectors of this kind, which are numbered end to end."""
    sources = _typed(kind, [first, second])
    chosen = _typed("i32", map(str, lanes))
    return f"{result} = shufflevector {sources}, <{len(lanes)} x i32> <{chosen}>"


def _read_quad(quad: int) -> str:
    """Load one quad of each candidate, and transpose them into `%cell<input>`.

    Each four lanes are transposed by themselves. A wider load would stall on the kernel's stores.
    """
    name = f"%quad{quad}"
    lines = [
        f"{name}.row = mul i64 %stride, {quad}",
        f"{name}.first = getelementptr double, {_TO_REAL} %block, i64 {name}.row",
        f"{name}.all = bitcast {_TO_REAL} {name}.first to {_TO_QUAD}",
    ]
    for at in range(LANES):
        lines.append(f"{name}.at{at} = getelementptr {_QUAD}, {_TO_QUAD} {name}.all, i64 {at}")
        lines.append(f"{name}.of{at} = load {_QUAD}, {_TO_QUAD} {name}.at{at}, align 8")
    for at in range(4):
        owners = f"{name}.of{at}", f"{name}.of{at + LANES - 4}"
        lines.append(_shuffle(f"{name}.{at}", _QUAD, *owners, range(LANES)))

    def shuffle(result: str, first: object, second: object, picked: Sequence[int]) -> None:
        lanes = [start + lane for start in range(0, LANES, 4) for lane in picked]
        lines.append(_shuffle(result, _REALS, f"{name}.{first}", f"{name}.{second}", lanes))

    for odd in range(2):
        alternate = [odd, LANES + odd, 2 + odd, LANES + 2 + odd]
        shuffle(f"{name}.early{odd}", 0, 1, alternate)
        shuffle(f"{name}.late{odd}", 2, 3, alternate)
        halves = f"early{odd}", f"late{odd}"
        shuffle(f"%cell{4 * quad + odd}", *halves, [0, 1, LANES, LANES + 1])
        shuffle(f"%cell{4 * quad + odd + 2}", *halves, [2, 3, LANES + 2, LANES + 3])
    return "\n".join(lines)


# In these templates {0} is the result, and {1} is the number of the input.
def _read_into_every_lane(array: str) -> str:
    return f"""\
{{0}}.at = getelementptr double, {_TO_REAL} {array}, i64 {{1}}
{{0}}.one = load double, {_TO_REAL} {{0}}.at
{{0}}.first = insertelement {_REALS} undef, double {{0}}.one, i32 0
{{0}} = shufflevector {_REALS} {{0}}.first, {_REALS} undef, <{LANES} x i32> zeroinitializer"""


_INPUTS = {
    "cell": "",  # It is read with the rest of its quad.
    "total": _read_into_every_lane("%totals"),
    "parameter": _read_into_every_lane("%constants"),
    "constant": "",  # It is written out wherever it is used.
}

# A float's exponent is stored with 1023 added, above the 52 bits of its fraction. The last bits
# of the float 2^52 + n are those of the integer n, which converts between the two.
_TWO_TO_52 = bits_of(2.0**52)
_BIAS = _real(_TWO_TO_52 + 1023)
# Adding this to a float's bits makes its exponent step at sqrt 2, and not at 2.
_ROOT_HALF = bits_of(0.5**0.5)
_CENTRE = _integer(bits_of(1.0) - _ROOT_HALF)

# From here on {0} is the result, and {1}, {2} and {3} are the operands.
_EXPONENT = f"""\
{{0}}.bits = bitcast {_REALS} {{1}} to {_BITS}
{{0}}.centred = add {_BITS} {{0}}.bits, {_CENTRE}
{{0}}.stored = lshr {_BITS} {{0}}.centred, {_integer(52)}
{{0}}.joined = or {_BITS} {{0}}.stored, {_integer(_TWO_TO_52)}
{{0}}.biased = bitcast {_BITS} {{0}}.joined to {_REALS}
{{0}} = fsub {_REALS} {{0}}.biased, {_BIAS}"""

_MANTISSA = f"""\
{{0}}.bits = bitcast {_REALS} {{1}} to {_BITS}
{{0}}.centred = add {_BITS} {{0}}.bits, {_CENTRE}
{{0}}.fraction = and {_BITS} {{0}}.centred, {_integer(2**52 - 1)}
{{0}}.joined = add {_BITS} {{0}}.fraction, {_integer(_ROOT_HALF)}
{{0}} = bitcast {_BITS} {{0}}.joined to {_REALS}"""

_TWO_TO = f"""\
{{0}}.biased = fadd {_REALS} {{1}}, {_BIAS}
{{0}}.bits = bitcast {_REALS} {{0}}.biased to {_BITS}
{{0}}.shifted = shl {_BITS} {{0}}.bits, {_integer(52)}
{{0}} = bitcast {_BITS} {{0}}.shifted to {_REALS}"""

_OPERATIONS = {
    "add": f"{{0}} = fadd {_REALS} {{1}}, {{2}}",
    "subtract": f"{{0}} = fsub {_REALS} {{1}}, {{2}}",
    "multiply": f"{{0}} = fmul {_REALS} {{1}}, {{2}}",
    "divide": f"{{0}} = fdiv {_REALS} {{1}}, {{2}}",
    "negative": f"{{0}} = fneg {_REALS} {{1}}",
    "less": f"{{0}} = fcmp olt {_REALS} {{1}}, {{2}}",
    "less_equal": f"{{0}} = fcmp ole {_REALS} {{1}}, {{2}}",
    "greater": f"{{0}} = fcmp ogt {_REALS} {{1}}, {{2}}",
    "greater_equal": f"{{0}} = fcmp oge {_REALS} {{1}}, {{2}}",
    "equal": f"{{0}} = fcmp oeq {_REALS} {{1}}, {{2}}",
    "not_equal": f"{{0}} = fcmp une {_REALS} {{1}}, {{2}}",
    "logical_and": f"{{0}} = and {_TRUTHS} {{1}}, {{2}}",
    "logical_or": f"{{0}} = or {_TRUTHS} {{1}}, {{2}}",
    "logical_not": f"{{0}} = xor {_TRUTHS} {{1}}, {_in_every_lane('i1 true')}",
    "where": f"{{0}} = select {_TRUTHS} {{1}}, {_REALS} {{2}}, {_REALS} {{3}}",
    "exponent": _EXPONENT,
    "mantissa": _MANTISSA,
    "two_to": _TWO_TO,
}

# The functions that LLVM has for vectors, each with its number of arguments.
_INTRINSICS = {"sqrt": 1, "fabs": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "copysign": 2}


def assembly(program: Program) -> str:
    """A module with the function `loop`, and the functions that it calls."""
    called = dict(_INTRINSICS)
    for name, *arguments in program.instructions:
        if name not in _INPUTS and name not in _OPERATIONS:
            called[name] = len(arguments)
    functions = [_function(name, count) for name, count in called.items()]
    return "\n".join([_loop(program), *functions])


def _loop(program: Program) -> str:
    """What is the same for all candidates is computed once, before the loop."""
    varying = program.varying
    fixed = [place for place in range(len(program.instructions)) if place not in varying]
    quads = "\n".join(map(_read_quad, sorted({cell // 4 for cell in program.cells})))
    return f"""
define double @loop({_TO_REAL} %cells, i64 %stride, {_TO_REAL} %totals, i64 %count,
                    {_TO_REAL} %scores, {_TO_REAL} %constants) nounwind {{
start:
{_lines(program, fixed)}
%scale = extractelement {_REALS} {_value(program, program.scale)}, i32 0
%any = icmp sgt i64 %count, 0
br i1 %any, label %body, label %end
body:
%i = phi i64 [0, %start], [%next, %body]
%offset = mul i64 %i, 4
%block = getelementptr double, {_TO_REAL} %cells, i64 %offset
{quads}
{_lines(program, sorted(varying))}
%at = getelementptr double, {_TO_REAL} %scores, i64 %i
%all = bitcast {_TO_REAL} %at to {_TO_REALS}
store {_REALS} {_value(program, program.score)}, {_TO_REALS} %all, align 8
%next = add i64 %i, {LANES}
%more = icmp slt i64 %next, %count
br i1 %more, label %body, label %end
end:
ret double %scale
}}"""


def _value(program: Program, place: int) -> str:
    instruction = program.instructions[place]
    if instruction[0] == "cell":
        return f"%cell{instruction[1]}"
    return _real(instruction[1]) if instruction[0] == "constant" else f"%v{place}"


def _lines(program: Program, places: Iterable[int]) -> str:
    return "\n".join(_line(program, place) for place in places)


def _line(program: Program, place: int) -> str:
    instruction = program.instructions[place]
    name = instruction[0]
    result = f"%v{place}"
    if name in _INPUTS:
        return _INPUTS[name].format(result, instruction[1])
    values = [_value(program, operand) for operand in operands(instruction)]
    if name in _OPERATIONS:
        return _OPERATIONS[name].format(result, *values)
    return f"{result} = call {_signature(name, values)}"


def _signature(name: str, arguments: list[str]) -> str:
    callee = f"@llvm.{name}.v{LANES}f64" if name in _INTRINSICS else f"@lanes.{name}"
    return f"{_REALS} {callee}({_typed(_REALS, arguments)})"


def _function(name: str, count: int) -> str:
    """A function of `count` vectors: LLVM's own, or one of `elementary`, or else C's."""
    arguments = [f"%cell{i}" for i in range(count)]
    signature = _signature(name, arguments)
    if name in _INTRINSICS:
        return f"declare {signature}"
    if name in ELEMENTARY:
        return _from_program(signature, definition(name, count), count)
    return _lane_by_lane(signature, name.replace("arc", "a"), arguments)


def _from_program(signature: str, program: Program, count: int) -> str:
    """The first `count` instructions of the program stand for the arguments."""
    return f"""
define internal {signature} nounwind {{
{_lines(program, range(count, len(program.instructions)))}
ret {_REALS} {_value(program, program.score)}
}}"""


def _lane_by_lane(signature: str, name_in_c: str, arguments: list[str]) -> str:
    lines = [
        f"declare double @{name_in_c}({_typed('double', arguments)})",
        f"define internal {signature} nounwind {{",
    ]
    result = "undef"
    for lane in range(LANES):
        for argument in arguments:
            lines.append(f"{argument}.{lane} = extractelement {_REALS} {argument}, i32 {lane}")
        scalars = [f"{argument}.{lane}" for argument in arguments]
        lines.append(f"%y{lane} = call double @{name_in_c}({_typed('double', scalars)})")
        lines.append(f"%r{lane} = insertelement {_REALS} {result}, double %y{lane}, i32 {lane}")
        result = f"%r{lane}"
    return "\n".join([*lines, f"ret {_REALS} {result}", "}"])
