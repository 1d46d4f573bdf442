"""Where boosting starts: from the best constant, or from a model that it continues."""

from __future__ import annotations

import numpy as np
from attrs import evolve

from functree.algorithms.ensembles.boosted import Boosted, check_loss, check_offset, offsets
from functree.algorithms.ensembles.losses import (
    Loss,
    best_constant,
    default_loss,
    derivative,
    score_shape,
)
from functree.algorithms.ensembles.scores import scaled
from functree.core.claims import inherits
from functree.core.common import Floats, Name, weighted_sum
from functree.core.errors import ArgumentError, DataError, PartError, some
from functree.core.light import FEW_ROWS, LightRows, are_light
from functree.core.schema import Schema
from functree.core.view import View
from functree.reading.rows import read_labelled

# A loss with more scores than this for each row is hardly meant, if it has as many as rows.
_MANY_SCORES = 20


def first_model(data: View, loss: Loss | None, offset: Name, rate: float) -> Boosted:
    """The model of no trees, with the constant that is best given the offset."""
    loss = default_loss(data) if loss is None else loss
    check_loss(loss, data.schema)
    loss = loss.for_data(data)
    check_loss(loss, data.schema)
    model = Boosted((), data.schema, loss, _own_start(loss, data), rate)
    if offset is None:
        return model
    check_offset(offset, data.schema, np.shape(model.start))
    given = offsets(data, offset)
    # A loss's `start` knows nothing of the offset, so it serves only as a guess.
    guess = np.array(model.start) - weighted_sum(data.weights, given) / data.weight
    return evolve(model, start=best_constant(loss, data, given, guess), offset=offset)


def _own_start(loss: Loss, data: View) -> float | Floats:
    start = loss.start(data)
    shape = np.shape(start)
    if len(data) > 1 and shape[:1] == (len(data),) and shape != score_shape(data):
        fewer = data.filter(data.rows != data.rows[0])
        if len(data) > _MANY_SCORES or np.shape(loss.start(fewer)) != shape:
            raise PartError(
                f"The start of the loss {type(loss).__name__} must be one constant, but has a "
                "value for each row. Put those in an extra column, and name it with offset=."
            )
    return start


def continued(
    start: Boosted, data: View, loss: Loss | None, offset: Name, rate: float
) -> tuple[Boosted, View]:
    """A model with the scores of `start` at this rate, and the data with its classes' order."""
    if not isinstance(start, Boosted):
        raise ArgumentError(
            f"start must be a boosted model, not {type(start).__name__}. To start from other "
            "scores, put them in an extra column, and name it with offset=."
        )
    data = read_known_classes("data", data, start.schema)
    if lost := [name for name in start.schema.names if name not in data.schema.positions]:
        raise DataError(f"start has the features {some(lost)}, which the data lacks.")
    model = evolve(start, schema=data.schema, rate=rate)
    if offset is not None:
        check_offset(offset, data.schema, np.shape(start.start))
        if offset != start.offset:
            raise ArgumentError(f"start has the offset {start.offset!r}, so cannot get {offset!r}.")
    if loss is not None and loss != start.loss:
        check_loss(loss, data.schema)
        model = evolve(model, loss=loss.for_data(data))
        raw = start.raw(data)
        if not np.allclose(model.loss.answer(raw), start.loss.answer(raw)):
            raise ArgumentError(
                f"The raw scores of start are for the loss {type(start.loss).__name__}, and mean "
                f"something else under {type(loss).__name__}. Leave out loss= to keep the first."
            )
    if not inherits(model.loss, Loss, "start"):
        model.loss.start(data)  # This is where a loss refuses a target, such as a negative count.
    if rate != start.rate:
        model = model.map(lambda tree: scaled(tree, start.rate / rate))
    return model, data


def read_known_classes(name: str, view: View, schema: Schema) -> View:
    """`read_labelled`, for a model that has no score for any other class."""
    view = read_labelled(name, view, schema)
    if unseen := view.schema.classes[len(schema.classes) :]:
        raise DataError(f"{name} has the class {some(unseen)}, which the model lacks.")
    return view


def check_scale(data: View, loss: Loss, raw: Floats, penalty: float) -> None:
    """Refuse data whose units make the hessians too small to outweigh `l2` or `min_hessian`.

    `penalty` is the larger of those. Hessians that are small because the rows or the events are few
    are no fault: there is little to learn from.
    """
    if len(data) < FEW_ROWS:
        return
    needed = 10 * min(penalty, 1)
    total = np.einsum("i,i...->...", data.weights, derivative(loss, "hessians", raw, data)).sum()
    if total >= needed:
        return
    is_light = are_light(len(data), data.weight)
    if is_light:
        cause = f"These {len(data)} rows weigh only {data.weight:g}"
        remedy = "Weights count as frequencies, so scale them to a mean of 1"
    elif data.schema.task == "regression" and total <= data.weight / 4 and not _few_events(data):
        cause = f"The hessians of the loss {type(loss).__name__} add up to only {total:.3g}"
        remedy = "Rescale the target (for rates, give the exposures as weights)"
    else:
        return
    kind = LightRows if is_light else DataError
    raise kind(
        f"{cause}, so l2 and min_hessian would keep the model nearly constant. {remedy}, or pass "
        "l2=0 and min_hessian=0."
    )


def _few_events(data: View) -> bool:
    """Whether the target holds counts, of which most are 0."""
    return bool((data.y == data.y.round()).all() and np.count_nonzero(data.y) <= data.y.size / 2)
