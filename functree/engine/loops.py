"""A criterion and its vetoes as native loops: traced, and then checked against the original."""

import threading
from collections.abc import Hashable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import TOLERANCE, Floats, as_floats, lazy, possibly, read_only
from functree.core.errors import PartError, part_name
from functree.core.protocols import Target
from functree.core.view import View
from functree.engine import records
from functree.engine.records import EXTRAS, PARENT
from functree.engine.tracer.graph import Graph, Program
from functree.engine.tracer.native import Loop, compiled_loop
from functree.engine.tracer.scalars import Untraceable
from functree.engine.tracer.tracing import Traced
from functree.growth.decide import Parts
from functree.parts.criteria.base import as_scorer, largest, scores_of, vetoed
from functree.parts.criteria.counts import Sums
from functree.parts.criteria.table import midpoints
from functree.parts.stop_rules.rules import any_of

# A loop is unrolled over branches and statistics, and past this many it takes too long to compile.
MOST_SUMS = 5000

as_floats.register(Traced, lambda values: values if values.dtype == float else values.astype(float))
possibly.register(Traced, lambda condition: True)


class Untraced(Exception):
    """A criterion or a veto cannot run in the kernel. The message says which, and why."""


@frozen
class Shape:
    """What a loop depends on, apart from the parts and the size of the table."""

    target: Target
    classes: tuple[Any, ...]
    complete: bool
    has_fractions: bool
    fractional: bool


@frozen(eq=False, repr=False)
class _Cells(Sums):
    """The table that the kernel's cells and totals stand for, be they traced or real."""

    filled: bool  # type: ignore[misc]
    fractional: bool
    classes: tuple[Any, ...]
    rows: Floats
    node_rows: Any
    whole_rows: Floats | None
    largest_missing: Floats
    continuous: Any
    neighbours: tuple[Floats, Floats]

    @classmethod
    def of(cls, cells: Any, totals: Any, shape: Shape, branches: int) -> "_Cells":
        """Read cells and totals, both `(rows, candidates)`, as `records` lays them out."""
        count = cells.shape[1]
        by_branch = cells[:-2].reshape(branches, -1, count).transpose(2, 0, 1)
        node, continuous = totals[:, 0], totals[records.CONTINUOUS] > 0
        low, high = (np.where(continuous, cells[at], np.nan) for at in (-2, -1))
        return cls(
            sums=by_branch[..., :-EXTRAS],
            parent=node[PARENT:],
            missing=np.zeros(count) if shape.complete else totals[records.MISSING],
            weight=node[records.WEIGHT],
            target=shape.target,
            complete=shape.complete,
            depth=node[records.DEPTH],
            filled=branches == 2,
            fractional=shape.fractional,
            classes=shape.classes,
            rows=by_branch[..., -2],
            node_rows=node[records.NODE_ROWS],
            whole_rows=by_branch[..., -1] if shape.has_fractions else None,
            largest_missing=totals[records.LARGEST_MISSING],
            continuous=continuous,
            neighbours=(low, high) if branches == 2 else (np.full(count, np.nan),) * 2,
        )

    @property
    def view(self) -> View:  # type: ignore[override]
        raise Untraceable("table.view or table.tally, which read the rows")

    @property
    def tested(self) -> Any:  # type: ignore[override]
        raise Untraceable("table.features, the names of the columns")

    @lazy
    def thresholds(self) -> Floats:
        return midpoints(*self.neighbours)

    def predicate(self, candidate: int) -> Any:
        raise Untraceable("table.predicate")


class Loops:
    """The loops of one criterion, each compiled when a kernel first wants it.

    `addresses[width, branches]` is what the kernel reads, with 0 for those not made yet.
    """

    def __init__(self, criterion: vetoed, shape: Shape, width: int, most_branches: int) -> None:
        self.criterion, self.shape = criterion, shape
        self.addresses = np.zeros((width + 1, most_branches + 1), np.intp)
        self.reads: int | None = None
        self._alive: list[Loop] = []
        self._lock = threading.Lock()

    def add(self, width: int, branches: int, view: View) -> None:
        """Trace, compile and check one loop, unless it is there. `view` lends rows to the check."""
        with self._lock:
            if self.addresses[width, branches]:
                return
            try:
                program = self._trace(width, branches)
                reads = _reads(program, width, branches)
                if self.reads is not None and reads & ~self.reads:
                    raise Untraceable("a table that is read in other ways as its shape changes")
                self._check(loop := compiled_loop(program), width, branches, view)
            except Exception as error:  # If the part is simply wrong, Python will say so.
                raise Untraced(_complaint(self.criterion, error)) from error
            self._alive.append(loop)
            self.reads = reads if self.reads is None else self.reads
            self.addresses[width, branches] = loop.address

    def _trace(self, width: int, branches: int) -> Program:
        graph = Graph()
        cells = graph.cells(np.arange(branches * (width + EXTRAS) + 2)[:, None])
        totals = graph.totals(np.arange(PARENT + width)[:, None])
        table = _Cells.of(cells, totals, self.shape, branches)
        with np.errstate(all="ignore"):
            program = graph.program(scores_of(self.criterion, table), self.criterion.scale(table))
        # The kernel scores one column at a time, where Python takes one scale for several.
        if program.totals_of_scale & {records.MISSING, records.LARGEST_MISSING, records.CONTINUOUS}:
            raise Untraceable("a scale that differs from column to column")
        return program

    def _check(self, loop: Loop, width: int, branches: int, view: View) -> None:
        """Require that the loop gives the numbers of the original, or fails where that does."""
        if self.shape.target.statistics_kind == "classes":
            trial = partial(_trial_of_classes, width)
        else:
            statistics = view.statistics[np.linspace(0, len(view) - 1, 32).astype(np.intp)]
            trial = partial(_trial, statistics, self.shape.target.weight(statistics))
        # As in a growth, the loop gets one column at a time, and Python gets a column without gaps
        # beside one with them. So a score that reads other columns' candidates shows itself.
        columns = [trial(branches, complete=self.shape.complete)]
        if not self.shape.complete:
            columns.append(trial(branches, complete=True))
        results = [loop(cells, totals) for cells, totals in columns]
        scores = np.concatenate([of_column for of_column, _ in results])
        _, scale = results[0]  # `_trace` has refused any scale that differs by column.
        table = _Cells.of(*_joined(columns), self.shape, branches)
        try:
            with np.errstate(all="ignore"):
                expected, declared = scores_of(self.criterion, table), self.criterion.scale(table)
        except PartError:
            if (scores < np.inf).all():
                raise Untraceable("a trace that hides an error of the original") from None
            return
        size = largest(expected) + abs(declared or 0)
        with np.errstate(invalid="ignore"):
            alike = (scores == expected) | (abs(scores - expected) <= TOLERANCE / 10 * size)
        if not alike.all() or not (declared is None or abs(scale - declared) <= TOLERANCE * size):
            raise Untraceable("a trace that does not give the numbers of the original")


def _reads(program: Program, width: int, branches: int) -> int:
    """Which extras a program reads, as a sum of flags."""
    rows = width + EXTRAS
    extras = {cell % rows - width if cell < branches * rows else EXTRAS for cell in program.cells}
    return sum(1 << extra for extra in extras if extra >= 0)


def _complaint(criterion: vetoed, error: Exception) -> str:
    """Name the part that was running, as `call` noted it, and the operation."""
    notes = [x for x in getattr(error, "__notes__", ()) if x.startswith("Raised by ")]
    part = notes[0].removeprefix("Raised by ").removesuffix(".") if notes else None
    whole = f"the criterion {part_name(criterion.criterion)}"
    return f"{part or whole} cannot be traced: {str(error).removesuffix('.')}"


@lru_cache(64)
def _trial_of_classes(width: int, branches: int, complete: bool) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    codes = np.append(np.arange(width), rng.integers(width, size=32))
    weights = rng.uniform(0.5, 3, len(codes))
    return _trial(
        (codes[:, None] == np.arange(width)) * weights[:, None], weights, branches, complete
    )


def _trial(
    statistics: Floats, weights: Floats, branches: int, complete: bool
) -> tuple[Floats, Floats]:
    """The cells and totals of 64 tests that deal some rows out at random, evenly or not."""
    rng, known = np.random.default_rng(0), len(weights) - (0 if complete else 3)
    skew = np.geomspace(0.05, 20, 64)[:, None]
    taken = (rng.random((64, known)) ** skew * branches).astype(np.intp).clip(max=branches - 1)
    taken[:, :2] = [0, 1]
    by_row = np.column_stack([statistics, np.ones(len(weights)), rng.random(len(weights)) < 0.7])
    sums = (taken[:, None] == np.arange(branches)[:, None]) @ by_row[:known]
    cells = np.concatenate([sums.reshape(64, -1).T, np.sort(rng.normal(size=(2, 64)), axis=0)])
    scalars = [weights.sum(), weights[known:].sum(), 2, len(weights), 0.0 if complete else 0.9, 1]
    return read_only(cells), read_only(np.append(scalars, statistics.sum(axis=0)))


def _joined(columns: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The cells of several trials side by side, and each candidate's totals."""
    cells, totals = zip(*columns, strict=True)
    repeated = np.repeat(np.column_stack(totals), [x.shape[1] for x in cells], axis=1)
    return read_only(np.hstack(cells)), read_only(repeated)


Traces = dict[Hashable, Loops]


def loops_for(
    parts: Parts, shape: Shape, width: int, most_branches: int, traces: Traces | None
) -> Loops:
    """New loops at every fit, since a closure can change, unless all the parts are sealed.

    The trees of an ensemble are one fit, and so share their `traces`.
    """
    key = (parts.criterion.criterion, parts.rule.vetoing, shape, width, most_branches)
    sealed = as_scorer(key[0]).sealed and parts.rule.sealed
    if not ((sealed or traces is not None) and _is_hashable(key)):
        return Loops(parts.criterion, shape, width, most_branches)
    if sealed or traces is None:
        return _sealed(*key)
    return traces.setdefault(key, Loops(parts.criterion, shape, width, most_branches))


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


@lru_cache(64)
def _sealed(
    criterion: Any, rules: tuple[Any, ...], shape: Shape, width: int, most_branches: int
) -> Loops:
    return Loops(vetoed(criterion, any_of(*rules).vetoes), shape, width, most_branches)
