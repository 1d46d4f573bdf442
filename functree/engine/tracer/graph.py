"""The record of a trace, and the program that is left when dead code is dropped."""

from collections.abc import Sequence
from functools import reduce
from math import inf, nan
from operator import index
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.core.common import lazy
from functree.engine.tracer.arrays import each
from functree.engine.tracer.scalars import (
    Instruction,
    Scalar,
    Tape,
    TooLong,
    Untraceable,
    both,
    number,
    where,
)
from functree.engine.tracer.tracing import traced

__all__ = ["Graph", "Program", "TooLong", "Untraceable", "operands"]

# These take no operands. A parameter is a constant that the machine code reads from an array.
_SOURCES = {"cell", "total", "constant", "parameter"}


def operands(instruction: Instruction) -> tuple[int, ...]:
    """The places of the instructions whose results this one takes."""
    return () if instruction[0] in _SOURCES else instruction[1:]


@frozen(cache_hash=True, slots=False)
class Program:
    """Instructions that score one candidate, and the places among them of the two results."""

    instructions: tuple[Instruction, ...]
    score: int
    scale: int

    @lazy
    def cells(self) -> frozenset[int]:
        """The inputs that it reads for each candidate."""
        return _inputs_among(self.instructions, "cell")

    @lazy
    def totals(self) -> frozenset[int]:
        """The inputs that it reads once for all candidates."""
        return _inputs_among(self.instructions, "total")

    @property
    def totals_of_scale(self) -> frozenset[int]:
        """Those of `totals` that the scale depends on."""
        places = _needed(self.instructions, self.scale)
        return _inputs_among([self.instructions[place] for place in places], "total")

    @property
    def varying(self) -> set[int]:
        """The places of the results that depend on the candidate."""
        found: set[int] = set()
        for place, instruction in enumerate(self.instructions):
            if instruction[0] == "cell" or not found.isdisjoint(operands(instruction)):
                found.add(place)
        return found


class Graph:
    """One trace. It hands out inputs, and makes a program of what is computed from them.

    Given `most`, the operation that takes the trace past that many instructions raises `TooLong`.
    Inputs count, and so does whatever is computed and then not used.

    >>> graph = Graph()
    >>> p = graph.cells([0, 1, 2])
    >>> graph.program((p * p)[1] / graph.totals(0)).instructions[:4]
    (('cell', 1), ('multiply', 0, 0), ('total', 0), ('divide', 1, 2))
    """

    def __init__(self, most: int | None = None) -> None:
        self._tape = Tape(inf if most is None else most)

    def cells(self, rows: ArrayLike) -> Any:
        """The inputs with these numbers, among those that differ from candidate to candidate."""
        return self._inputs("cell", rows)

    def totals(self, places: ArrayLike) -> Any:
        """The inputs with these numbers, among those that all candidates share."""
        return self._inputs("total", places)

    def program(self, score: Any, scale: Any = None) -> Program:
        """What computes these two numbers. The score is NaN where an assumption fails."""
        tape = self._tape
        assumed = reduce(both, tape.assumptions, True)
        score_at = tape.place(where(assumed, _single(score), nan))
        scale_at = tape.place(nan if scale is None else _single(scale))
        written = list(tape.places)
        if len(written) > tape.most:  # The traced function caught the first `TooLong`.
            raise TooLong(f"a trace of more than {tape.most} instructions")
        for_scale = _needed(written, scale_at)
        if any(written[place][0] == "cell" for place in for_scale):
            raise Untraceable("a scale that depends on the candidates")
        live = for_scale | _needed(written, score_at)
        if any(live.isdisjoint(places) for places in tape.unstored):
            # The caller read the real array, and not what the ufunc returned.
            raise Untraceable("out= with an array that is not traced")
        new_places = {place: new for new, place in enumerate(sorted(live))}
        kept = tuple(_renumbered(written[place], new_places) for place in new_places)
        return Program(kept, new_places[score_at], new_places[scale_at])

    def _inputs(self, kind: str, numbers: ArrayLike) -> Any:
        numbers = np.asarray(numbers, object)
        if not all(index(x) >= 0 for x in numbers.flat):
            raise ValueError(f"Inputs are numbered from 0, not {numbers}.")
        return traced(each(lambda x: self._tape.write((kind, int(x))), numbers))


def _single(x: Any) -> Scalar:
    return number(np.asarray(x).item())


def _inputs_among(instructions: Sequence[Instruction], kind: str) -> frozenset[int]:
    return frozenset(instruction[1] for instruction in instructions if instruction[0] == kind)


def _needed(instructions: Sequence[Instruction], result: int) -> set[int]:
    """The place of a result, and of all that it is computed from."""
    needed = {result}
    for place in range(result, -1, -1):
        if place in needed:
            needed.update(operands(instructions[place]))
    return needed


def _renumbered(instruction: Instruction, new_places: dict[int, int]) -> Instruction:
    if instruction[0] in _SOURCES:
        return instruction
    return (instruction[0], *map(new_places.get, instruction[1:]))
