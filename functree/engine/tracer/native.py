"""Loops with their constants compiled in, for the kernels that still use `jit.call_loop`."""

import numpy as np

from functree.engine.tracer.graph import Program
from functree.engine.tracer.machine import Loop, machine_code

__all__ = ["Loop", "compiled_loop"]


def compiled_loop(program: Program) -> Loop:
    """A loop that never reads its last argument."""
    address, owner = machine_code(program)
    return Loop(program, address, np.empty(0), owner)
