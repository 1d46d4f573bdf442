"""Turn a program into machine code, which is shared by all that differ only in their constants."""

import ctypes
from functools import cache, lru_cache
from math import inf, nan
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike

from functree.core.common import Floats, read_only
from functree.engine.tracer.assembly import assembly
from functree.engine.tracer.graph import Program
from functree.engine.tracer.processor import LANES, processor
from functree.engine.tracer.scalars import bits_of

# Beyond this many instructions, good code takes too long to make.
_LONG_PROGRAM = 3000

# These stay in the code, since LLVM has quicker instructions for them, above all in `where`.
_SPECIAL = {bits_of(x) for x in (0.0, -0.0, 1.0, inf, -inf, nan)}

_C_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_double,
    ctypes.c_void_p,  # cells
    ctypes.c_int64,  # stride
    ctypes.c_void_p,  # totals
    ctypes.c_int64,  # count
    ctypes.c_void_p,  # scores
    ctypes.c_void_p,  # constants
)


@frozen(eq=False)
class Loop:
    """A program as machine code, which lives at least as long as this value does.

    At `address` is the C function

        double loop(double* cells, int64 stride, double* totals, int64 count, double* scores,
                    double* constants)

    Its last argument is this value's `constants`. Candidate i's input r is
    `cells[r // 4 * stride + 4 * i + r % 4]`, and the result is the scale. It reads and writes up to
    the next multiple of `LANES`, so its caller must leave room.
    """

    program: Program = field(repr=False)
    address: int
    constants: Floats = field(repr=False)
    _owner: Any = field(repr=False)

    def __call__(self, cells: ArrayLike, totals: ArrayLike = ()) -> tuple[Floats, float]:
        """The scores of `cells`, which is `(inputs, candidates)`, and the scale."""
        cells = np.asarray(cells, float)
        totals = np.array(totals, float)
        rows = max(self.program.cells, default=-1) + 1
        places = max(self.program.totals, default=-1) + 1
        if cells.ndim != 2 or totals.ndim != 1 or len(cells) < rows or len(totals) < places:
            raise ValueError(
                f"The program reads {rows} rows of cells and {places} totals, but the shapes are "
                f"{cells.shape} and {totals.shape}."
            )
        count = cells.shape[1]
        room = count + -count % LANES
        padded = np.zeros((rows + -rows % 4, room))
        padded[:rows, :count] = cells[:rows]
        in_quads = padded.reshape(len(padded) // 4, 4, room).swapaxes(1, 2).copy()
        scores = np.empty(room)
        scale = _C_FUNCTION(self.address)(
            in_quads.ctypes.data,
            4 * room,
            totals.ctypes.data,
            count,
            scores.ctypes.data,
            self.constants.ctypes.data,
        )
        return scores[:count], scale


def compiled_loop(program: Program) -> Loop:
    """Compile a program, unless one that differs only in its constants was compiled lately.

    >>> from functree.engine.tracer.graph import Graph
    >>> graph = Graph()
    >>> total = graph.totals(0)
    >>> loop = compiled_loop(graph.program(graph.cells([0, 1]).max() / total, scale=total))
    >>> loop([[1, 6], [2, 4]], [8])
    (array([0.25, 0.75]), 8.0)
    """
    general, constants = _with_parameters(program)
    address, owner = machine_code(general)
    return Loop(program, address, constants, owner)


def _with_parameters(program: Program) -> tuple[Program, Floats]:
    """The program that reads its constants from an array, and that array."""
    instructions = list(program.instructions)
    constants: list[int] = []
    for place, instruction in enumerate(program.instructions):
        if instruction[0] == "constant" and instruction[1] not in _SPECIAL:
            instructions[place] = ("parameter", len(constants))
            constants.append(instruction[1])
    general = evolve(program, instructions=tuple(instructions))
    return general, read_only(np.array(constants, np.uint64).view(float))


@lru_cache(maxsize=256)
def machine_code(program: Program) -> tuple[int, Any]:
    """The address of a program's loop, and the object that frees the code when it is dropped."""
    module = llvm.parse_assembly(assembly(program))
    module.verify()
    optimised = len(program.instructions) <= _LONG_PROGRAM
    code = _compiler(optimised).emit_object(module)
    # An engine that compiled the module itself would keep it, and most of a megabyte of tables.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), processor(optimised=False))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine.get_function_address("loop"), engine


@cache
def _compiler(optimised: bool) -> Any:
    return processor(optimised)
