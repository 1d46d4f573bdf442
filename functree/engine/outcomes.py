"""A view's target as the kernel reads it."""

from typing import NamedTuple

import numpy as np

from functree.core.claims import overrides
from functree.core.common import Array
from functree.core.errors import call
from functree.core.protocols import Target
from functree.core.view import View
from functree.engine.kernels import records
from functree.targets.numbers import Mean, Summed


class Outcomes(NamedTuple):
    """What the kernel can make of a target, from the classes or numbers that are `by_row`.

    `kind` is that of the statistics, and `summary_kind` that of a node's summary. With
    `makes_leaves`, the leaves and the shares of unknown rows follow from the summaries.
    """

    kind: int
    summary_kind: int
    by_row: Array
    width: int
    makes_leaves: bool = True

    @property
    def is_native(self) -> bool:
        """Whether the kernel takes every step of the target."""
        return self.makes_leaves and self.kind != records.GIVEN

    @property
    def summary_width(self) -> int:
        if self.summary_kind in (records.MOMENTS, records.DEVIANCE):
            return 2 + int(self.by_row.shape[1])
        return max(self.width, 1)


ALL_ASKED = Outcomes(records.GIVEN, records.GIVEN, np.empty((0, 0)), 0, makes_leaves=False)


def outcomes_of(view: View) -> Outcomes:
    """As much of a view's target as its claims let the kernel take."""
    target = view.schema.target
    form = target.kernel_form
    if target.statistics_kind == "classes":
        width = len(view.schema.classes)
        return Outcomes(
            records.CLASSES, records.CLASSES, view.class_codes, width, form == "classes"
        )
    if isinstance(target, Summed) and form == "values":
        values = _finite_rows(call("target's", target.values, view), view)
        if values is not None:
            return Outcomes(records.VALUES, records.VALUES, values, 1 + values.shape[1])
    if isinstance(target, Mean) and (form or target.centres_outcomes or target.averages_outcomes):
        numbers = _finite_rows(target.outcomes(view), view)
        if numbers is not None:
            return _of_mean(target, numbers)
    return ALL_ASKED


def _of_mean(target: Mean, numbers: Array) -> Outcomes:
    moments = Outcomes(records.MOMENTS, records.MOMENTS, numbers, 1 + 2 * numbers.shape[1])
    if target.kernel_form == "moments":
        return moments
    if target.kernel_form == "deviance" and numbers.shape[1] == 1 and numbers.min() >= 0:
        return moments._replace(summary_kind=records.DEVIANCE)
    if target.centres_outcomes:
        return moments._replace(makes_leaves=False)
    return moments._replace(kind=records.GIVEN, width=0) if target.averages_outcomes else ALL_ASKED


def mixed_is_impure(target: Target, outcomes: Outcomes) -> bool:
    """Whether rows whose outcomes differ are sure not to be pure."""
    is_of_mean = outcomes.kind == records.MOMENTS and "is_pure" not in overrides(type(target), Mean)
    return outcomes.makes_leaves or is_of_mean


def has_plain_weight(target: Target) -> bool:
    """Whether the kernel can read a weight from the target's sums."""
    return target.statistics_kind == "classes" or "weight" not in overrides(type(target), Target)


def _finite_rows(values: object, view: View) -> Array | None:
    numbers = np.asarray(values, float)
    if numbers.shape[:1] != (len(view),) or numbers.ndim > 2 or not np.isfinite(numbers).all():
        return None
    return numbers.reshape(len(view), -1)
