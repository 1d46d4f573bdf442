"""A criterion as native loops: traced for each shape of table, and checked against the original."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import TOLERANCE, Ints, Name, read_only
from functree.core.errors import FunctreeError, PartError, part_name
from functree.core.view import View
from functree.engine import layout
from functree.engine.cells import Cells, ColumnSum, Reading, Setting, Shape
from functree.engine.tracer.graph import Graph, Program, TooLong
from functree.engine.tracer.machine import Loop, compiled_loop
from functree.engine.tracer.scalars import Untraceable
from functree.engine.trial import Trial, trial_of
from functree.parts.criteria.base import Scorer, largest, scores_of, vetoed

# A loop is unrolled over branches and statistics, and past this many it takes too long to compile.
MOST_SUMS = 5000

# The original scores about this many sums in a trial, so that even a rare random veto shows.
_SUMS_IN_TRIAL = 8192

_ANY_NAME = object()


class Untraced(Exception):
    """A criterion or a veto cannot run in the kernel. The message says which, and why."""


class Found(NamedTuple):
    """A loop that has passed its check, and what a `records.LOOP` says of it, after the key."""

    loop: Loop
    record: tuple[int, int, bool, bool]

    @classmethod
    def of(cls, loop: Loop) -> "Found":
        reads_cuts = any(row < layout.FIRST_SUM for row in loop.program.cells)
        reads_column = bool(loop.program.totals & layout.BY_COLUMN)
        return cls(loop, (loop.address, loop.constants.ctypes.data, reads_cuts, reads_column))


class Job(NamedTuple):
    """What to trace: a `criterion`, in at `most` so many instructions. `view` lends it rows."""

    criterion: Scorer
    view: View
    most: int | None


class Loops:
    """The loops of one criterion in one setting, each made when a kernel first wants it.

    Whatever the criterion can read as a plain Python value is in the `setting`, in the `Shape`, or
    is the column's name. A loop is traced for each of those, and so holds for all of its inputs.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.reading = Reading()
        self._found: dict[tuple[Shape, Any], Found] = {}
        self._lock = threading.RLock()

    def suits(self, view: View) -> bool:
        """Whether a view has the columns that these loops add up, with the same levels."""
        if not self.reading.extras:
            return True
        summed = {x.feature for x in self.reading.extras if isinstance(x, ColumnSum)}
        try:
            return all(view.feature(feature.name) == feature for feature in summed)
        except FunctreeError:
            return False

    def known(self, shape: Shape, name: Name) -> Found | None:
        """The loop for a column, if it has been made."""
        return self._found.get((shape, _ANY_NAME)) or self._found.get((shape, name))

    def make(self, shape: Shape, name: Name, job: Job) -> Found:
        """Trace, compile and check one loop."""
        with self._lock, np.errstate(all="ignore"):
            if found := self.known(shape, name):
                return found
            try:
                names_before = self.reading.names
                program = self._trace(shape, name, job)
                reads_name = self.reading.names > names_before
                found = Found.of(compiled_loop(program))
                self._check(found.loop, shape, name, job)
            except (TooLong, Untraced):
                raise
            except Exception as error:  # If the part is simply wrong, Python will say so.
                raise Untraced(_complaint(job.criterion, error)) from error
            self._found[shape, name if reads_name else _ANY_NAME] = found
            return found

    def _trace(self, shape: Shape, name: Name, job: Job) -> Program:
        """Trace a candidate alone, and again after another. Both must give one program."""
        criterion, view, most = job
        graph = Graph(most=most and 2 * most)

        def table_of(names: Sequence[Name]) -> Cells:
            def repeated(places: Ints) -> Ints:
                return np.broadcast_to(places, (len(names), *places.shape))

            return Cells(
                cells=lambda rows: graph.cells(repeated(rows)),
                totals=lambda places: graph.totals(repeated(places)),
                names=names,
                setting=self.setting,
                shape=shape,
                reading=self.reading,
                lender=view,
            )

        table = table_of([name])
        names_before = self.reading.names
        scale = criterion.scale(table)
        scale_reads_name = self.reading.names > names_before
        alone = scores_of(criterion, table)
        program = graph.program(alone, scale)
        # The kernel scores one column at a time, where Python takes one scale for several.
        if scale_reads_name or program.totals_of_scale & layout.BY_COLUMN:
            raise Untraceable("a scale that differs from column to column")
        other = next((each for each in view.schema.names if each != name), name)
        second = scores_of(criterion, table_of([other if name is not None else name, name]))
        if graph.program(alone) != graph.program(second[1:]):
            raise Untraceable("a score that depends on the other candidates, or is random")
        return program

    def _check(self, loop: Loop, shape: Shape, name: Name, job: Job) -> None:
        """Require that the loop gives the numbers of the original, or fails where that does."""
        criterion, view, _ = job
        # Python may score a column that has no gaps in one table with a column that has some.
        loops = {shape: loop}
        if not shape.complete:
            whole = shape._replace(complete=True)
            loops[whole] = self.make(whole, name, job).loop
        trials = [trial_of(view, each, self.reading.extras) for each in loops]
        results = [each(*trial) for each, trial in zip(loops.values(), trials, strict=True)]
        copies = max(1, _SUMS_IN_TRIAL // (len(trials) * trials[0].cells.size))
        scores = np.tile(np.concatenate([of_column for of_column, _ in results]), copies)
        _, scale = results[0]  # `_trace` has refused any scale that differs by column.

        table = self._real_table(trials * copies, shape, name, view)
        try:
            expected = scores_of(criterion, table)
            declared = criterion.scale(table)
        except PartError:
            if (scores < np.inf).all():
                raise Untraceable("a trace that hides an error of the original") from None
            return
        size = largest(expected) + abs(declared or 0)
        alike = (scores == expected) | (abs(scores - expected) <= TOLERANCE / 10 * size)
        if not alike.all() or not (declared is None or abs(scale - declared) <= TOLERANCE * size):
            raise Untraceable("a trace that does not give the numbers of the original")

    def _real_table(self, trials: Sequence[Trial], shape: Shape, name: Name, view: View) -> Cells:
        cells = np.hstack([trial.cells for trial in trials])
        totals = np.column_stack([trial.totals for trial in trials])
        each = trials[0].cells.shape[1]

        def by_candidate(values: Any) -> Any:
            return read_only(np.moveaxis(values, -1, 0))

        return Cells(
            cells=lambda rows: by_candidate(cells[rows]),
            totals=lambda places: by_candidate(totals[places].repeat(each, axis=-1)),
            names=[name] * cells.shape[1],
            setting=self.setting,
            shape=shape,
            reading=self.reading,
            lender=view,
        )


def _complaint(criterion: Scorer, error: Exception) -> str:
    """Name the part that was running, as `call` noted it, and the operation."""
    notes = [x for x in getattr(error, "__notes__", ()) if x.startswith("Raised by ")]
    inner = criterion.criterion if isinstance(criterion, vetoed) else criterion
    part = f"the criterion {part_name(inner)}"
    if notes:
        part = notes[0].removeprefix("Raised by ").removesuffix(".")
    return f"{part} cannot be traced: {str(error).removesuffix('.')}"
