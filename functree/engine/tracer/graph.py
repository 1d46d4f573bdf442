"""The record of a trace, and the program that is left when dead code is dropped."""

from collections.abc import Sequence
from functools import reduce
from math import nan
from operator import index
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.engine.tracer.arrays import each
from functree.engine.tracer.scalars import (
    Instruction,
    Scalar,
    Tape,
    Untraceable,
    both,
    number,
    where,
)
from functree.engine.tracer.tracing import traced

__all__ = ["Graph", "Program", "Untraceable", "operands"]

_SOURCES = {"cell", "total", "constant", "parameter"}


def operands(instruction: Instruction) -> tuple[int, ...]:
    """The places of the instructions whose results this one takes."""
    return () if instruction[0] in _SOURCES else instruction[1:]


@frozen(cache_hash=True)
class Program:
    """Instructions that score one candidate, and the places among them of the two results."""

    instructions: tuple[Instruction, ...]
    score: int
    scale: int

    @property
    def cells(self) -> frozenset[int]:
        """The inputs that it reads for each candidate."""
        return frozenset(x[1] for x in self.instructions if x[0] == "cell")

    @property
    def totals(self) -> frozenset[int]:
        """The inputs that it reads once for all candidates."""
        return frozenset(x[1] for x in self.instructions if x[0] == "total")

    @property
    def totals_of_scale(self) -> frozenset[int]:
        """Those of `totals` that the scale depends on."""
        needed = (self.instructions[place] for place in _needed(self.instructions, self.scale))
        return frozenset(x[1] for x in needed if x[0] == "total")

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

    >>> graph = Graph()
    >>> p = graph.cells([0, 1, 2])
    >>> graph.program((p * p)[1] / graph.totals(0)).instructions[:4]
    (('cell', 1), ('multiply', 0, 0), ('total', 0), ('divide', 1, 2))
    """

    def __init__(self) -> None:
        self._tape = Tape()

    def cells(self, rows: ArrayLike) -> Any:
        """The inputs with these numbers, among those that differ from candidate to candidate."""
        return self._inputs("cell", rows)

    def totals(self, places: ArrayLike) -> Any:
        """The inputs with these numbers, among those that all candidates share."""
        return self._inputs("total", places)

    def program(self, score: Any, scale: Any = None) -> Program:
        """What computes these two numbers. The score is NaN where an assumption fails."""
        tape = self._tape
        score = where(reduce(both, tape.assumptions, True), _single(score), nan)
        results = tape.place(score), tape.place(nan if scale is None else _single(scale))
        written = list(tape.places)
        for_scale = _needed(written, results[1])
        if any(written[place][0] == "cell" for place in for_scale):
            raise Untraceable("a scale that depends on the candidates")
        live = for_scale | _needed(written, results[0])
        if any(live.isdisjoint(places) for places in tape.unstored):
            # The caller read the real array, and not what the ufunc returned.
            raise Untraceable("out= with an array that is not traced")
        new = {place: i for i, place in enumerate(sorted(live))}
        kept = [
            x if x[0] in _SOURCES else (x[0], *map(new.get, x[1:]))
            for x in map(written.__getitem__, new)
        ]
        return Program(tuple(kept), new[results[0]], new[results[1]])

    def _inputs(self, kind: str, numbers: ArrayLike) -> Any:
        numbers = np.asarray(numbers, object)
        if not all(index(x) >= 0 for x in numbers.flat):
            raise ValueError(f"Inputs are numbered from 0, not {numbers}.")
        return traced(each(lambda x: self._tape.write(kind, int(x)), numbers))


def _single(x: Any) -> Scalar:
    return number(np.asarray(x).item())


def _needed(instructions: Sequence[Instruction], result: int) -> set[int]:
    needed = {result}
    for place in range(result, -1, -1):
        if place in needed and instructions[place][0] not in _SOURCES:
            needed.update(instructions[place][1:])
    return needed
