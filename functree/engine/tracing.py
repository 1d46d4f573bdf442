"""Which loops one growth uses, how much it may spend on making more, and why it has none."""

import dataclasses
from collections.abc import Hashable
from functools import lru_cache
from operator import is_
from types import MethodType
from typing import Any

import attrs

from functree.core.common import Name
from functree.core.view import View
from functree.engine.cells import Setting, Shape
from functree.engine.loops import MOST_SUMS, Found, Job, Loops, Untraced
from functree.engine.signatures import signature_of
from functree.engine.tracer.graph import TooLong
from functree.parts.criteria.base import Scorer

# The loops that the trees of an ensemble share, each with its criterion, the latest first.
Traces = list[tuple[Scorer, Loops]]
_MOST_TRACES = 64

# Time is counted in the instructions of a loop that could be traced and compiled in it. One takes
# about a tenth of a millisecond. A loop that shares another's machine code costs far less.
_ALWAYS_ALLOWED = 6_000
_SUMS_IN_AN_INSTRUCTION = 300  # Python would search about this many sums, over all the depths.
_COST_OF_A_LOOP = 120
_SHARE_FOR_A_KNOWN_SHAPE = 0.05


class Tracing:
    """The loops of one growth, or of one search.

    `fault` is why the criterion is left to Python, once it is. A fault that is no `Untraced` is
    nobody's mistake: the table is too large for a loop, or too small to repay making one.
    """

    def __init__(self, criterion: Scorer, view: View, traces: Traces | None, thrifty: bool) -> None:
        self.criterion = criterion
        self.loops = _loops_for(criterion, view, traces)
        self.fault: Exception | None = None
        self._thrifty = thrifty
        self._cells = len(view) * len(view.schema.names)
        self._spent = 0
        self._addresses: set[int] = set()

    def find(self, shape: Shape, name: Name, lend: Any) -> Found | None:
        """The loop for a column, or None. `lend()` gives a view whose rows can check a new one."""
        if self.fault:
            return None
        if found := self.loops.known(shape, name):
            return found
        if shape.branches * shape.width > MOST_SUMS:
            self.fault = TooLong(
                f"a test has {shape.branches} branches of {shape.width} sums, and over "
                f"{MOST_SUMS} in all"
            )
            return None
        allowed = _ALWAYS_ALLOWED + self._cells * shape.width // _SUMS_IN_AN_INSTRUCTION
        most = max(allowed - self._spent, 1) if self._thrifty else None
        view = lend()
        try:
            found = self.loops.make(shape, name, Job(self.criterion, view, most))
        except (TooLong, Untraced) as error:
            self.fault = error.with_traceback(None)
            return None
        cost = _COST_OF_A_LOOP + len(found.loop.program.instructions)
        is_known = found.loop.address in self._addresses
        self._spent += int(cost * _SHARE_FOR_A_KNOWN_SHAPE) if is_known else cost
        self._addresses.add(found.loop.address)
        return found


def is_sealed(criterion: Scorer, view: View) -> bool:
    """Whether one trace serves every fit."""
    return _of_sealed(criterion, Setting.of(view)) is not None


def _loops_for(criterion: Scorer, view: View, traces: Traces | None) -> Loops:
    """New loops for each fit, since a closure can change, unless the criterion is sealed."""
    setting = Setting.of(view)
    loops = _of_sealed(criterion, setting)
    if loops is None and traces is not None:
        loops = _of_this_fit(criterion, setting, traces)
    loops = loops or _of_unsealed(criterion, setting)
    return loops if loops.suits(view) else Loops(setting)


def _of_sealed(criterion: Scorer, setting: Setting) -> Loops | None:
    try:
        return _kept(criterion, setting) if criterion.sealed else None
    except TypeError:  # It cannot be hashed.
        return None


def _of_this_fit(criterion: Scorer, setting: Setting, traces: Traces) -> Loops:
    for earlier, loops in [*traces]:
        is_alike = act_alike((earlier, loops.setting.target), (criterion, setting.target))
        if is_alike and loops.setting[1:] == setting[1:]:
            return loops
    loops = _of_unsealed(criterion, setting)
    traces.insert(0, (criterion, loops))
    del traces[_MOST_TRACES:]
    return loops


def _of_unsealed(criterion: Scorer, setting: Setting) -> Loops:
    signature = signature_of(criterion, setting)
    return Loops(setting) if signature is None else _kept(signature, setting)


@lru_cache(64)
def _kept(key: Hashable, setting: Setting) -> Loops:
    """The loops of a sealed criterion, or of all those that have one signature."""
    return Loops(setting)


def act_alike(one: Any, other: Any) -> bool:
    """Whether two parts are sure to act alike. Being equal is not enough for that.

    Frozen values count by all of their fields, and anything else only as the object that it is.
    """
    kind: Any = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind in (bool, int, float, str):
        return repr(one) == repr(other)
    if kind is tuple:
        if len(one) != len(other):
            return False
        return all(map(is_, one, other)) or all(map(act_alike, one, other))
    if kind is frozenset:  # These hold only names.
        return bool(one == other)
    if kind is MethodType:
        return one.__func__ is other.__func__ and act_alike(one.__self__, other.__self__)
    names = _frozen_fields(kind)  # type: ignore[arg-type]
    if names is None:
        return False
    return all(act_alike(getattr(one, name, None), getattr(other, name, None)) for name in names)


@lru_cache(256)
def _frozen_fields(kind: Any) -> list[str] | None:
    if kind.__setattr__ is object.__setattr__:
        return None
    if attrs.has(kind):
        return [each.name for each in attrs.fields(kind)]
    return [x.name for x in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else None
