"""The measure that is used when none is given: the model's own loss. Lower is always better."""

from __future__ import annotations

import re
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.losses import Logistic, Loss, Softmax, Squared
from functree.algorithms.ensembles.robust import Absolute, Quantile
from functree.algorithms.ensembles.scores import Scores
from functree.algorithms.ensembles.starting import read_known_classes
from functree.algorithms.survival.concordance import concordance
from functree.core.common import weighted_sum
from functree.core.errors import PartError
from functree.core.protocols import Target
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.pruners.estimates import validation
from functree.reading.rows import read_labelled
from functree.targets.numbers import Median
from functree.tools.evaluation.estimators import FittedEstimator
from functree.tools.evaluation.measures import (
    error,
    log_loss,
    mean_square,
    residuals,
    squared_error,
)
from functree.tools.exchange.parts import Objective
from functree.tree.metrics import Metric, metric_name, value_of
from functree.tree.model import AnyModel, Model
from functree.tree.predict import predict


@frozen
class Measure:
    """A metric and its name. Two are equal if they measure the same, whichever process made them.

    - `settings`: what the loss depends on, as text, since `==` of a user's part may be identity.
    - `level`: the quantile, if it is a pinball loss.
    """

    name: str
    metric: Metric = field(eq=False)
    settings: str = ""
    level: float | None = None

    def __call__(self, model: AnyModel, view: View) -> float:
        return value_of(self.metric, model, view)


def measure_for(metric: Metric | None, model: AnyModel) -> Measure:
    """The metric that was given, or else the model's own loss."""
    if metric is not None:
        return Measure(metric_name(metric), metric)
    if isinstance(model, Boosted) and (measure := _of_boosted(model)):
        return measure
    if isinstance(model, FittedEstimator) and (level := model.quantile_level()):
        return pinball_measure(level)
    return target_measure(model.schema.target, of_leaves=not isinstance(model, Model))


# The loss of a target


def target_measure(target: Target, *, of_leaves: bool = False) -> Measure:
    """A target's loss: of any model's predictions, or of the leaves of a tree that it grew."""
    form = form_of(target)
    if (target.task, form.loss) == ("classification", "errors"):
        return Measure("error", error)
    if (target.task, form.loss) == ("regression", "squared"):
        return Measure("squared error", squared_error)
    # A target's loss judges a leaf's value, but a model gives only the answer made from it.
    can_judge = target.has_loss and (of_leaves or form.answers == "held")
    if target.task == "survival" and not can_judge:
        return Measure("1 - concordance", _discordance)
    name = target.loss_name or f"loss of {type(target).__name__}"
    metric = _loss_of_leaves if of_leaves else partial(_loss_of_predictions, target)
    return Measure(name, metric, _settings(target))


def _settings(part: object) -> str:
    return re.sub(r" at 0x\w+", "", f"{type(part).__qualname__} {part.__getstate__()!r}")


def _discordance(model: AnyModel, view: View) -> float:
    return 1 - concordance(model, view)


def _loss_of_leaves(tree: Any, view: View) -> float:
    return validation(view)(tree)


def _loss_of_predictions(target: Target, model: AnyModel, view: View) -> float:
    """A target's loss is that of a leaf, so each row is taken as a leaf with its own prediction."""
    if not target.has_loss or form_of(target).answers != "held":
        raise PartError(
            f"The target {type(target).__name__} has no loss for what a {type(model).__name__} "
            "predicts. Pass a metric of your own, (model, view) -> number."
        )
    rows = read_labelled("view", view, model.schema)
    predictions = predict(model, rows).tolist()
    single_rows = (View(rows.store, rows.schema, row, np.ones(1)) for row in rows.rows[:, None])
    losses = np.concatenate(list(map(target.losses, predictions, single_rows)))
    return weighted_sum(rows.weights, losses) / rows.weight


# The loss of a boosted model


def _of_boosted(model: Boosted) -> Measure | None:
    """None leaves it to the target: if the loss has only derivatives, or the classes have costs."""
    loss = model.loss
    kind = type(loss)
    if isinstance(loss, Objective) and "quantile" in loss.name:
        raise PartError(
            "This converted model does not know which quantile it estimates. Pass its pinball "
            "loss as a metric of your own, (model, view) -> number."
        )
    has_costs = model.schema.classes and form_of(model.schema.target).loss != "errors"
    if kind.losses is Loss.losses or has_costs:
        return None
    if kind is Squared:  # Its `losses` are halves, which only make the gradients neat.
        return Measure("squared error", squared_error)
    if kind in (Logistic, Softmax):
        return Measure("log loss", log_loss)
    if kind is Absolute:
        return Measure("absolute error", _loss_of_scores, _settings(Median()))
    if type(loss) is Quantile:
        return pinball_measure(loss.level)
    name = kind.__name__ if "loss" in kind.__name__.lower() else f"{kind.__name__} loss"
    return Measure(name, _loss_of_scores, _settings(loss))


def _loss_of_scores(model: Boosted, view: View) -> float:
    rows = read_known_classes("view", view, model.schema)
    losses = Scores(model.loss, rows, model.raw(rows)).losses
    return weighted_sum(rows.weights, losses) / rows.weight


# The pinball loss, which can judge any model that predicts a number


def pinball_measure(level: float) -> Measure:
    """The loss of an estimate of this quantile."""
    return Measure(f"pinball loss at {level:g}", partial(_pinball, level), level=level)


def _pinball(level: float, model: AnyModel, view: View) -> float:
    return Misses.of(model, view).pinball(level)


class Misses(NamedTuple):
    """By how much predictions are too low, too high, and off when squared: means over all rows."""

    low: float
    high: float
    squared: float

    @classmethod
    def of(cls, model: AnyModel, view: View) -> Misses:
        excess = residuals(model, view)
        if np.isnan(excess).any():
            raise PartError("The model must predict a number for each row, but gave NaN.")
        low = weighted_sum(view.weights, excess.clip(min=0).sum(axis=1))
        high = weighted_sum(view.weights, (-excess).clip(min=0).sum(axis=1))
        return cls(low / view.weight, high / view.weight, mean_square(excess, view))

    def pinball(self, level: float) -> float:
        return level * self.low + (1 - level) * self.high
