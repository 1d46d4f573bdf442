"""A record of how each step of some growths was taken, and of the time that went to Python."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from functree.core.errors import part_name
from functree.core.view import View
from functree.growth.decide import Parts

if TYPE_CHECKING:  # These need numba.
    from functree.engine.kernels.records import Growth
    from functree.engine.plan import Plan

NATIVE = "native"
TRACED = "traced"
ASKED = "asked"


class Step(NamedTuple):
    """A step of growth, the part that defines it, and how it was taken."""

    name: str
    part: str
    how: str


class Clock:
    """Counts the calls of each step that Python takes, and their seconds."""

    def __init__(self) -> None:
        self.calls: dict[Step, int] = {}
        self.seconds: dict[Step, float] = {}
        self.seconds_growing = 0.0

    def watch(self, space: "Growth", root: View, parts: Parts, plan: "Plan") -> None:
        """Note the steps of a growth that is about to start, and time its questions.

        A step that Python takes as the sequel of another is timed with that one.
        """
        target = root.schema.target
        criterion = parts.criterion.criterion
        has_candidates = plan.searches is None or plan.selector is None
        routes = has_candidates or plan.routing is None
        self._note(space, "leaf", target, "ask_leaf")
        self._note(space, "purity", target, "ask_is_pure")
        self._note(space, "stop before", parts.rule, "ask_before")
        self._note(space, "statistics", target, "ask_statistics")
        self._note(space, "splitter", parts.splitter, "ask_search")
        if parts.criterion.reads_rows:
            self._start(Step("criterion", part_name(criterion), ASKED))
        else:
            self._time(space.search, "find_loop", Step("criterion", part_name(criterion), TRACED))
        self._note(space, "selector", parts.select, "ask_select", has_candidates)
        self._start(Step("routing", part_name(parts.missing), ASKED if routes else NATIVE))
        self._note(space, "stop after", parts.rule, "ask_after", routes)
        if parts.max_leaves:
            self._note(space, "priority", parts.priority, "ask_priority")
        if parts.inherit:
            self._note(space, "inherit", parts.inherit, "ask_states")
        self._time(space, "ask_branches", Step("predicate", "the winner's", ASKED), at_once=False)
        self._time(space, "ask_shares", Step("shares", part_name(target), ASKED), at_once=False)
        instead = Step("search", part_name(criterion), ASKED)
        self._time(space, "search_instead", instead, at_once=False)

    def _note(self, space: Any, name: str, part: Any, question: str, sequel: bool = False) -> None:
        is_asked = sequel or getattr(space, question) is not None
        self._time(space, question, Step(name, part_name(part), ASKED if is_asked else NATIVE))

    def _start(self, step: Step) -> None:
        self.calls.setdefault(step, 0)
        self.seconds.setdefault(step, 0.0)

    def _time(self, space: Any, question: str, step: Step, at_once: bool = True) -> None:
        """Time a question, if there is one. Without `at_once`, list it only if it is asked."""
        if at_once:
            self._start(step)
        answer: Callable[[int], int] | None = getattr(space, question)
        if answer is None:
            return

        def timed(at: int) -> int:
            start = time.perf_counter()
            try:
                return answer(at)
            finally:
                self._start(step)
                self.calls[step] += 1
                self.seconds[step] += time.perf_counter() - start

        setattr(space, question, timed)
