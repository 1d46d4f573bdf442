"""Reading the target, and telling which task it sets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Bools, Floats, Name
from functree.core.errors import ArgumentError, DataError, LimitError, check_choice, some
from functree.core.protocols import Target
from functree.reading.cells import (
    Cells,
    Labels,
    Measures,
    as_labels,
    at_fault,
    count_levels,
    is_missing,
)
from functree.reading.columns import (
    check_not_merged,
    continuous_column,
    discrete_column,
    infer_kind,
)
from functree.reading.spelling import without_spaces
from functree.reading.suspicious import check_classes, check_not_measures, warn_of_odd_levels
from functree.targets.classes import Majority
from functree.targets.numbers import Centroid, Mean
from functree.targets.survival import KaplanMeier

Named = tuple[Name, Cells]

_ASK = 'Pass task="classification" or task="regression".'
_MOST_INTEGER_CLASSES = 15


class Outcomes(NamedTuple):
    """A target as the store and the schema hold it."""

    values: Array | None
    events: Bools | None
    classes: tuple[Any, ...]
    target: Target


def choose_task(outputs: Sequence[Named], event: Named | None, task: str | None) -> str | None:
    """The task that the arguments settle, or None if it is for the target's values to tell."""
    check_choice("task", task, [None, "classification", "regression", "survival", "unsupervised"])
    if event is not None:
        needed = "survival"
        cause = "event= is given"
    elif not outputs:
        needed = "unsupervised"
        cause = "there is no target"
    elif len(outputs) > 1:
        needed = "regression"
        cause = "there are several targets"
    elif task in ("survival", "unsupervised"):
        remedy = "needs event=" if task == "survival" else "takes no target; use drop= or extras="
        raise ArgumentError(f'task="{task}" {remedy}.')
    else:
        return task
    if task not in (None, needed):
        raise ArgumentError(f'The task must be "{needed}" when {cause}, not "{task}".')
    if event is not None and len(outputs) != 1:
        raise ArgumentError("event= goes with one target, the time.")
    return needed


def read_outcomes(
    outputs: Sequence[Named],
    event: Named | None,
    task: str | None,
    weights: Floats,
    continuous: Sequence[Name],
    classes: Sequence[Any] | None = None,
    max_classes: int | None = None,
) -> Outcomes:
    """Read the target of the rows that have weight, for a task that `choose_task` gave."""
    used = weights > 0
    if task == "unsupervised":
        return Outcomes(None, None, (), Centroid(continuous))
    name, cells = outputs[0]
    if task is None and isinstance(cells, Measures) and cells.values.dtype.kind in "iu":
        cells = as_labels(cells)  # Integers are labels, unless the task says otherwise.
    chosen = task or ("classification" if classes is not None else infer_task(name, cells))
    if chosen == "classification":
        codes, labels = read_classes(name, cells, used, classes, max_classes, task is not None)
        return Outcomes(codes, None, labels, Majority())
    if event is not None:
        _check_times(name, cells, used)
    numbers = [read_numbers(name, cells, used, float(weights.sum())) for name, cells in outputs]
    if event is None:
        values = np.column_stack(numbers) if len(numbers) > 1 else numbers[0]
        return Outcomes(values, None, (), Mean())
    return Outcomes(numbers[0], read_events(*event, used), (), KaplanMeier())


def _check_times(name: Name, cells: Cells, used: Bools) -> None:
    column = continuous_column(name, cells)
    times = column.values[used]
    if column.feature.unit == "datetime":
        raise DataError(f"The time {name!r} holds dates; subtract from each its row's start.")
    if times.min() < 0:
        raise DataError(f"The time {name!r} cannot be negative, but has {times.min():g}.")
    if times.max() == np.inf:
        raise DataError(
            f"The time {name!r} has an infinite value. For a row that had no event, give the last "
            "time at which it was seen, and the event 0."
        )


def read_events(name: Name, cells: Cells, used: Bools) -> Bools:
    """Read which times are events."""
    found = discrete_column(name, cells, used=used)
    present = [found.feature.levels[code] for code in np.unique(found.values[used]).tolist()]
    if odd := [level for level in present if level not in (0, 1)]:
        raise DataError(
            f"The event {name!r} must be 1, or 0 where censored, but has "
            f"{some(at_fault(odd), 3)}. {_how_to_recode(name, present)}"
        )
    is_event = [level == 1 for level in found.feature.levels]
    return np.array([*is_event, False]).take(found.values)  # The code -1 takes the last.


def _how_to_recode(name: Name, codes: Sequence[Any]) -> str:
    if set(codes) <= {1, 2}:
        return f"If 2 means an event and 1 censored, as in R, replace it with `{name} == 2`."
    return f"Correct those cells, or replace it with `{name} == code`, for the code of an event."


def infer_task(name: Name, cells: Cells) -> str:
    """Floats mean regression and anything else classification; where that is doubtful, ask."""
    if infer_kind(cells) != "continuous":
        return "classification"
    if isinstance(cells, Labels) and all(isinstance(level, int) for level in cells.levels):
        return "classification"
    column = continuous_column(name, cells)
    missing = is_missing(cells)
    if column.feature.unit:
        raise DataError(f"The target {name!r} holds dates or time spans. {_ASK}")
    if missing.any() and (column.values == np.floor(column.values))[~missing].all():
        raise DataError(
            f"The target {name!r} has gaps and only whole numbers, so it may be class labels "
            f"that the gaps turned into floats. {_ASK}"
        )
    return "regression"


def read_numbers(name: Name, cells: Cells, used: Bools, weight: float) -> Array:
    """Read a regression target."""
    column = continuous_column(name, cells)
    check_not_merged(column, cells)
    values = column.values
    counted = values if used.all() else values[used]
    largest = max(counted.max(), -counted.min())
    if largest > min(1e150, 1e153 / weight**0.5):
        raise DataError(
            f"The target {name!r} reaches {largest:g}, and squared errors would be infinite. "
            "Remove infinite values, or rescale it or the weights."
        )
    return values.copy()


def read_classes(
    name: Name,
    cells: Cells,
    used: Bools,
    classes: Sequence[Any] | None,
    max_classes: int | None,
    task_given: bool,
) -> tuple[Array, tuple[Any, ...]]:
    """Read a classification target as codes and classes."""
    labels = as_labels(cells)
    is_declared = classes is not None or labels.declared
    if not is_declared:
        labels = without_spaces(labels)
    column = discrete_column(name, labels, levels=classes, used=used)
    found = column.feature.levels
    if not is_declared:
        types = set(map(type, found))
        if len(types) > 1 or (types == {str} and not task_given):
            check_not_measures(name, count_levels(labels, used), "classes=[...]", codes_ok=True)
        if not (task_given or max_classes):
            _check_not_quantities(name, found)
        check_classes(name, found)
    if classes is None:
        warn_of_odd_levels(name, found)
    # A search holds several numbers for every row and class.
    limit = max_classes or min(1000, max(20, 50_000_000 // int(used.sum())))
    if len(found) > limit:
        raise LimitError(
            f"The target {name!r} has {len(found)} classes, and the limit for this many rows is "
            f'{limit}. Pass task="regression" if they are quantities, or raise max_classes.'
        )
    return column.values, found


def _check_not_quantities(name: Name, classes: Sequence[Any]) -> None:
    """Refuse many integers, which may as well be ages or counts as labels."""
    if len(classes) > _MOST_INTEGER_CLASSES and all(map(_is_integer, classes)):
        raise DataError(
            f"The target {name!r} has {len(classes)} different integers, which may be quantities "
            f"or class labels. {_ASK}"
        )


def _is_integer(label: Any) -> bool:
    return isinstance(label, int) or (isinstance(label, str) and label.lstrip("+-").isdecimal())
