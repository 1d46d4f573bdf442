"""Which loops one growth uses, how much it may spend on making more, and why it has none."""

import dataclasses
from collections.abc import Hashable
from functools import lru_cache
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

# The loops that the trees of an ensemble share. Each keeps its criterion, whose ids are in its key.
Traces = dict[Hashable, tuple[Scorer, Loops]]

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
    if not criterion.sealed:
        return False
    try:
        hash((criterion, view.schema.target))
    except TypeError:
        return False
    return True


def _loops_for(criterion: Scorer, view: View, traces: Traces | None) -> Loops:
    """New loops for each fit, since a closure can change, unless the criterion is sealed."""
    setting = Setting.of(view)
    if is_sealed(criterion, view):
        loops = _kept(criterion, setting)
    elif traces is None:
        loops = _of_unsealed(criterion, setting)
    else:
        key = (_identity(criterion), _identity(setting.target), *setting[1:])
        if key not in traces:
            traces[key] = (criterion, _of_unsealed(criterion, setting))
        _, loops = traces[key]
    return loops if loops.suits(view) else Loops(setting)


def _of_unsealed(criterion: Scorer, setting: Setting) -> Loops:
    signature = signature_of(criterion, setting)
    return Loops(setting) if signature is None else _kept(signature, setting)


@lru_cache(64)
def _kept(key: Hashable, setting: Setting) -> Loops:
    """The loops of a sealed criterion, or of all those that have one signature."""
    return Loops(setting)


def _identity(part: Any) -> Hashable:
    """A key that two parts share only if they act alike. Being equal is not enough for that.

    Frozen values count by all of their fields, and anything else only as the object that it is.
    """
    kind: Any = type(part)
    is_frozen = kind.__setattr__ is not object.__setattr__
    if part is None or kind in (bool, int, float, str):
        return kind, repr(part)
    if kind is tuple:
        return tuple(map(_identity, part))
    if kind is MethodType:
        return id(part.__func__), _identity(part.__self__)
    if attrs.has(kind) and is_frozen:
        return kind, *(_identity(getattr(part, x.name, None)) for x in attrs.fields(kind))
    if dataclasses.is_dataclass(part) and is_frozen:
        return kind, *(_identity(getattr(part, x.name, None)) for x in dataclasses.fields(part))
    return id(part)
