"""A view's target as the kernel reads it."""

from typing import NamedTuple

import numpy as np

from functree.core.claims import overrides
from functree.core.common import Array
from functree.core.errors import call
from functree.core.protocols import Target
from functree.core.view import View
from functree.engine.kernels import records
from functree.parts.targets.numbers import Mean, Summed


class Outcomes(NamedTuple):
    """The `kind` of a target's statistics, and the classes or numbers that they come from."""

    kind: int
    width: int
    by_row: Array

    @property
    def summary_width(self) -> int:
        """How long the kernel's summary of a node is."""
        if self.kind in (records.MOMENTS, records.DEVIANCE):
            return 2 + self.by_row.shape[1]
        return 1 if self.kind == records.GIVEN else self.width


def native_outcomes(view: View) -> Outcomes | None:
    """Those of a target whose every step the kernel can take, or else None."""
    target = view.schema.target
    form = target.kernel_form
    if form == "classes":
        return _classes(view)
    if form == "values" and isinstance(target, Summed):
        numbers = _finite_rows(call("target's", target.values, view), view)
        return None if numbers is None else Outcomes(records.VALUES, 1 + numbers.shape[1], numbers)
    if form not in ("moments", "deviance") or not isinstance(target, Mean):
        return None
    numbers = _finite_rows(target.outcomes(view), view)
    if numbers is None:
        return None
    if form == "moments":
        return Outcomes(records.MOMENTS, 1 + 2 * numbers.shape[1], numbers)
    is_one_count = numbers.shape[1] == 1 and numbers.min() >= 0
    return Outcomes(records.DEVIANCE, 3, numbers) if is_one_count else None


def asked_outcomes(view: View) -> Outcomes:
    """Those of a target that is asked. Its statistics are given node by node, or are classes."""
    if view.schema.target.statistics_kind == "classes":
        return _classes(view)
    return Outcomes(records.GIVEN, 0, np.empty((0, 0)))


def has_plain_weight(target: Target) -> bool:
    """Whether the kernel can read a weight from the target's sums."""
    return target.statistics_kind == "classes" or "weight" not in overrides(type(target), Target)


def _classes(view: View) -> Outcomes:
    return Outcomes(records.CLASSES, len(view.schema.classes), view.class_codes)


def _finite_rows(values: object, view: View) -> Array | None:
    numbers = np.asarray(values, float)
    if numbers.shape[:1] != (len(view),) or numbers.ndim > 2 or not np.isfinite(numbers).all():
        return None
    return numbers.reshape(len(view), -1)
