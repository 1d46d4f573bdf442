"""Seeing where the time of a fit goes."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from functree.core.errors import call, check_callable, optional_import, part_name
from functree.core.report import Report
from functree.core.view import View, check_view, in_context
from functree.engine.clock import ASKED, NATIVE, TRACED, Clock, Step
from functree.engine.switch import Compiled


def profile(learner: Callable[[View], Any], view: View) -> Report:
    """Fit once on the compiled view, and report how each step of growth was taken, and its time.

    A step is *native* if the kernel takes it, *traced* if it is a criterion that was compiled, and
    *asked* if the kernel calls Python for it. `calls` counts the returns to Python, and `seconds`
    is the time spent there. Steps that Python takes in one go are timed under the first of them.
    The last two rows are the rest of growth, and all that the learner does outside growth.

    - `learner`: any function of a view, such as `ft.cart` or `ft.forest`, without an executor.
    - `view`: the rows to fit.

    >>> def shallow(view):
    ...     return ft.cart(view, stop=lambda rows, winner: rows.depth == 2)
    >>> report = ft.evaluation.profile(shallow, ft.datasets.weather())
    >>> {step: how for step, how in zip(report["step"], report["how"]) if how != "native"}
    {'criterion': 'traced', 'stop after': 'asked', 'outside growth': ''}
    """
    check_callable("learner", learner)
    check_view("view", view)
    optional_import("numba", "fast")
    clock = Clock()
    start = time.perf_counter()
    call("learner", learner, in_context(view, engine=Compiled(False, clock=clock), compiled=True))
    total = time.perf_counter() - start

    seconds = dict(clock.seconds)
    traced = Step("criterion", TRACED)
    asked = Step("criterion", ASKED)
    if traced in seconds and asked in seconds and not clock.has_traced:
        seconds[asked] += seconds.pop(traced)  # The attempt to trace it came to nothing.
    seconds[Step("rest of growth", NATIVE)] = clock.seconds_growing - sum(seconds.values())
    seconds[Step("outside growth", "")] = total - clock.seconds_growing
    columns: dict[str, list[Any]] = {
        "step": [step.name for step in seconds],
        "how": [step.how for step in seconds],
        "calls": [clock.calls.get(step, 0) for step in seconds],
        "seconds": [round(each, 4) for each in seconds.values()],
        "part": [clock.parts.get(step, "") for step in seconds],
    }
    return Report(columns, f"Where the time of {part_name(learner)} goes")
