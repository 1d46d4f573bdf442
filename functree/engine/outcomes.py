"""A view's target as the kernel reads it."""

from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array
from functree.core.errors import call
from functree.core.protocols import Target
from functree.core.target_form import Form, form_of
from functree.core.view import View
from functree.engine.kernels import records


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
    """As much of a view's target as its form lets the kernel take."""
    target: Any = view.schema.target
    form = form_of(target)
    if form.statistics == "classes":
        width = len(view.schema.classes)
        return Outcomes(
            records.CLASSES, records.CLASSES, view.class_codes, width, form.leaves_from_sums
        )
    if form.leaves == "sums" and form.leaves_from_sums:
        values = _finite_rows(call("target's", target.values, view), view)
        if values is not None:
            return Outcomes(records.VALUES, records.VALUES, values, 1 + values.shape[1])
    if form.summed or (form.leaves == "mean" and form.leaves_from_sums):
        numbers = _finite_rows(target.outcomes(view), view)
        if numbers is not None:
            return _of_mean(form, numbers)
    return ALL_ASKED


def _of_mean(form: Form, numbers: Array) -> Outcomes:
    """The kernel takes half of the work, where a subclass changes only the other half."""
    moments = Outcomes(records.MOMENTS, records.MOMENTS, numbers, 1 + 2 * numbers.shape[1])
    if form.leaves_from_sums and form.loss == "squared":
        return moments if form.summed else moments._replace(kind=records.GIVEN, width=0)
    if not form.summed:
        return ALL_ASKED
    if form.leaves_from_sums and numbers.shape[1] == 1 and numbers.min() >= 0:
        return moments._replace(summary_kind=records.DEVIANCE)
    return moments._replace(makes_leaves=False)


def mixed_is_impure(target: Target, outcomes: Outcomes) -> bool:
    """Whether rows whose outcomes differ are sure not to be pure."""
    is_of_mean = outcomes.kind == records.MOMENTS and form_of(target).purity == "alike"
    return outcomes.makes_leaves or is_of_mean


def has_plain_weight(target: Target) -> bool:
    """Whether the kernel can read a weight from the target's sums."""
    form = form_of(target)
    return form.statistics == "classes" or form.weight == "first"


def _finite_rows(values: object, view: View) -> Array | None:
    numbers = np.asarray(values, float)
    if numbers.shape[:1] != (len(view),) or numbers.ndim > 2 or not np.isfinite(numbers).all():
        return None
    return numbers.reshape(len(view), -1)
