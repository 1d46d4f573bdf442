"""A record of how each step of some growths was taken, and of the time that went to Python."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from functree.core.errors import part_name
from functree.core.view import View
from functree.growth.decide import Parts
from functree.parts.stop_rules.rules import any_of

if TYPE_CHECKING:  # These need numba.
    from functree.engine.kernels.growth_state import Growth
    from functree.engine.plan import Plan

NATIVE = "native"
TRACED = "traced"
ASKED = "asked"


class Step(NamedTuple):
    """A step of growth, and how it was taken."""

    name: str
    how: str


class Clock:
    """For each step: the first part that defined it, its returns to Python, and their seconds."""

    def __init__(self) -> None:
        self.parts: dict[Step, str] = {}
        self.calls: dict[Step, int] = {}
        self.seconds: dict[Step, float] = {}
        self.seconds_growing = 0.0
        self.has_traced = False  # Whether any growth kept its loops to the end.

    def watch(self, space: "Growth", root: View, parts: Parts, plan: "Plan") -> None:
        """List the steps of a growth that is about to start, and time its questions."""
        target = root.schema.target
        criterion = parts.criterion.criterion
        selects = plan.searches is None or plan.selector is None
        routes = selects or plan.routing is None

        def note(name: str, part: Any, question: str | None, is_asked: bool = False) -> None:
            is_asked = is_asked or bool(question and getattr(space.ask, question))
            step = Step(name, ASKED if is_asked else NATIVE)
            self._list(step, part)
            if question:
                self._time(space.ask, question, step, part)

        note("leaf", target, "leaf")
        note("purity", target, "is_pure")
        note("stop before", any_of(*parts.rule.acting_before), "before")
        note("statistics", target, "statistics")
        note("splitter", parts.splitter, "search")
        self._list(Step("criterion", ASKED if parts.criterion.reads_rows else TRACED), criterion)
        note("selector", parts.select, "select", selects)
        note("routing", parts.missing, None, routes)
        note("stop after", any_of(*parts.rule.acting_after), "after", routes)
        if parts.max_leaves:
            note("priority", parts.priority, "priority")
        if parts.inherit:
            note("inherit", parts.inherit, "states")
        if root.context.interactions:
            note("interactions", root.context.interactions, "allowed")
        # These are listed only if they come to be asked.
        self._time(space.search.sheet, "find_loop", Step("criterion", TRACED), criterion)
        self._time(space.ask, "search_instead", Step("criterion", ASKED), criterion)
        self._time(space.ask, "branches", Step("predicate", ASKED), None)
        self._time(space.ask, "shares", Step("shares", ASKED), target)

    def _list(self, step: Step, part: Any) -> None:
        if step not in self.parts:
            self.parts[step] = "" if part is None else part_name(part)
            self.calls[step] = 0
            self.seconds[step] = 0.0

    def _time(self, space: Any, question: str, step: Step, part: Any) -> None:
        answer: Callable[[int], int] | None = getattr(space, question)
        if answer is None:
            return

        def timed(at: int) -> int:
            start = time.perf_counter()
            result = answer(at)
            self._list(step, part)
            self.calls[step] += 1
            self.seconds[step] += time.perf_counter() - start
            return result

        setattr(space, question, timed)
