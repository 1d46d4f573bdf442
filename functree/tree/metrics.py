"""What a measure is: a function from a model and a view to a number, which has a better end."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from attrs import evolve

from functree.core.common import Array, Floats, Ints
from functree.core.errors import PartError, call, part_name
from functree.core.view import View
from functree.tree.model import AnyModel
from functree.tree.predict import predict, predict_proba

Metric = Callable[..., float]  # From a model and a view to a number.
M = TypeVar("M", bound=Metric)


def better_when(end: str) -> Callable[[M], M]:
    """A decorator that says whether a measure is better when "higher" or "lower"."""

    def mark(metric: M) -> M:
        metric.higher_is_better = end == "higher"  # type: ignore[attr-defined]
        return metric

    return mark


def metric_name(metric: Metric) -> str:
    """The name of a measure's function or class. A lambda is just "metric"."""
    if isinstance(metric, partial):
        return metric_name(metric.func)
    name = getattr(metric, "__name__", type(metric).__name__)
    return "metric" if name == "<lambda>" else name


def value_of(metric: Metric, model: AnyModel, view: View) -> float:
    """Call a measure, and check what it returns."""
    value = call("metric", metric, model, view)
    if not isinstance(value, Real) or math.isnan(value):
        raise PartError(f"The metric {part_name(metric)} must give a number, not {value!r}.")
    return float(value)


def direction(metric: Metric, model: AnyModel, view: View) -> int:
    """1 if higher values of a measure are better, -1 if lower ones are, and 0 if nothing shows.

    A measure says so in its attribute `higher_is_better`. One that does not is tried twice, with
    the view's outcomes dealt out so that they agree with the model, and so that they oppose it.
    """
    said = _declared(metric)
    if said is not None:
        return 1 if said else -1
    if view.store.outcomes is None:
        return 0
    scores = _scores(model, view)
    if scores.dtype.kind not in "biuf" or (scores == scores[0]).all():
        return 0
    scores = scores.astype(float)
    agreeing = value_of(metric, model, _dealt(view, scores))
    opposed = value_of(metric, model, _dealt(view, -scores))
    if math.isclose(agreeing, opposed, abs_tol=1e-12):
        return 0
    return 1 if agreeing > opposed else -1


def _declared(metric: Metric) -> bool | None:
    said: bool | None = getattr(metric, "higher_is_better", None)
    return _declared(metric.func) if said is None and isinstance(metric, partial) else said


def _scores(model: AnyModel, view: View) -> Array:
    """The predicted numbers or, for each of the view's classes, how much the model favours it."""
    if not view.schema.classes:
        return predict(model, view)
    try:
        return proba_for_classes(view.schema.classes, model, view)
    except PartError:  # A model may give only labels.
        labels = predict(model, view).tolist()
        return np.array([[label == x for x in view.schema.classes] for label in labels])


def proba_for_classes(classes: Sequence[Any], model: AnyModel, view: View) -> Floats:
    """`predict_proba` for these classes, with 0 for any that the model does not know."""
    places = [model.schema.class_codes.get(label, -1) for label in classes]
    return np.pad(predict_proba(model, view), [(0, 0), (0, 1)])[:, places]


def _dealt(view: View, scores: Array) -> View:
    """The view with its outcomes in another order: the one that best agrees with some scores."""
    if view.schema.classes:
        donors = _by_class(view.class_codes, scores)
    else:
        donors = np.empty(len(view), np.intp)
        donors[_rising(scores)] = _rising(view.y)

    def moved(values: Array | None) -> Array | None:
        if values is not None:
            values = values.copy()
            values[view.rows] = values[view.rows[donors]]
        return values

    store = evolve(view.store, outcomes=moved(view.store.outcomes), events=moved(view.store.events))
    return evolve(view, store=store)


def _rising(values: Array) -> Ints:
    return np.argsort(values.reshape(len(values), -1).sum(axis=1), kind="stable")


def _by_class(codes: Ints, scores: Floats) -> Ints:
    """The row whose class each row takes. Each class, the rarest first, picks its best rows."""
    donors = np.empty(len(codes), np.intp)
    free = np.arange(len(codes))
    for code in np.bincount(codes).argsort(kind="stable"):
        members = np.flatnonzero(codes == code)
        free = free[np.argsort(-scores[free, code], kind="stable")]
        donors[free[: len(members)]] = members
        free = free[len(members) :]
    return donors
