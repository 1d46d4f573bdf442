"""Gradient boosting, of the second order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import instance_of

from functree import stop as rules
from functree.algorithms.classic import limits
from functree.algorithms.ensembles import newton
from functree.algorithms.ensembles.base import Ensemble, feature_count, tree_seeds, with_draw
from functree.algorithms.ensembles.losses import Loss, default_loss, derivative
from functree.core.common import Array, Floats, read_only, weighted_sum
from functree.core.errors import ArgumentError, DataError, PartError, check_number, number, some
from functree.core.parallel import watched
from functree.core.sampling import subsample
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.engine.switch import with_engine
from functree.growth.grow import grow
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.routing.by_weight import Routing
from functree.parts.splitters.combine import binary
from functree.parts.stop_rules.rules import Stop
from functree.reading.rows import read_labelled
from functree.tree.flat import as_numbers
from functree.tree.model import read_once
from functree.tree.nodes import Tree
from functree.tree.predict import predict


def _constant(start: Any) -> float | tuple[float, ...]:
    numbers = as_numbers([start])
    if numbers is None or numbers.ndim > 2 or not np.isfinite(numbers).all():
        raise ArgumentError(f"start must be a finite number, or one for each score, not {start!r}.")
    return tuple(numbers[0].tolist()) if numbers.ndim == 2 else numbers.item()


def _check_loss(loss: object, schema: Schema) -> None:
    if not isinstance(loss, Loss):
        raise PartError(
            f"loss must be an ft.ensemble.Loss, like ft.ensemble.Squared(), not {some([loss])}."
        )
    if loss.task != schema.task:
        name = type(loss).__name__
        raise DataError(f"The loss {name} is for {loss.task}, but the task is {schema.task}.")


@frozen(repr=False)
class Boosted(Ensemble):
    """A model whose raw score is start + rate x the sum of its trees. `boost` makes one.

    There is one tree a round, with a number or one for each score in its leaves. So `model[:k]` is
    the model after k rounds. The loss's `answer` turns raw scores into predictions.

    >>> model = ft.boost(ft.dataset({"x": [1, 2]}, [0.0, 8.0]), rate=1, compiled=False)
    >>> [model[:k].raw({"x": [2]}).item() for k in range(4)]
    [4.0, 6.0, 7.0, 7.5]
    """

    adds_up_trees = True
    schema: Schema = field(validator=instance_of(Schema))
    loss: Loss = field(validator=lambda self, _, loss: _check_loss(loss, self.schema))
    start: float | tuple[float, ...] = field(converter=_constant)
    rate: float = field(validator=number(above=True, below=True))

    def __attrs_post_init__(self) -> None:
        classes = len(self.schema.classes)
        if classes and np.shape(self.loss.answer(np.array([self.start]))) != (1, classes):
            raise PartError(
                f"The answer of the loss {type(self.loss).__name__} must turn raw scores like "
                f"{self.start} into probabilities of shape (rows, {classes})."
            )
        for at, tree in enumerate(self.trees):
            if tree.schema.task != "regression" or np.size(tree.prediction) != np.size(self.start):
                raise ArgumentError(f"Tree {at} must predict one number for each raw score.")

    @property
    def weights(self) -> tuple[float, ...]:
        """The rate, for each tree."""
        return (self.rate,) * len(self.trees)

    def raw(self, rows: Any) -> Floats:
        """The raw score of each row of any table: `(rows,)`, or `(rows, scores)`."""
        view = read_once(rows, self.schema)
        raw = np.full((len(view), *np.shape(self.start)), self.start)
        for tree in self.trees:
            raw = _advanced(raw, self.rate, tree, view)
        return raw

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Ensemble.predict(self, view)
        return self.loss.answer(self.raw(view))

    def predict_proba(self, view: View) -> Floats:
        return self.loss.answer(self.raw(view))


def _advanced(raw: Floats, rate: float, tree: Tree, view: View) -> Floats:
    """The scores after one more round."""
    return raw + rate * predict(tree, view).reshape(raw.shape)


def boost(
    data: View,
    *,
    loss: Loss | None = None,
    rounds: int = 100,
    rate: float = 0.1,
    max_depth: int | None = 3,
    max_leaves: int | None = None,
    l2: float = 1,
    min_hessian: float = 1,
    validation: View | None = None,
    patience: int = 10,
    features: float = 1.0,
    share: float = 1.0,
    seed: int = 0,
    splitter: Splitter = binary,
    criterion: Criterion | None = None,
    stop: Stop | None = None,
    missing: Routing | None = None,
    progress: bool = False,
    compiled: bool | None = None,
) -> Boosted:
    """Gradient boosting: from the best constant, each round adds `rate` x a tree of Newton steps.

    The loss is squared, logistic or softmax, by the task. A leaf gives -G / (H + `l2`), where G and
    H are its sums of gradients and hessians. A split needs a positive gain, and H of `min_hessian`
    in each branch.

    With a `validation` view, it stops once `patience` rounds have not lowered the loss there, and
    keeps the rounds up to the best. Each round draws a `share` of the rows. `features`, `progress`
    and `compiled` are as in `forest`, and the other options are those of `grow`.

    >>> data = ft.datasets.watermelon_3()
    >>> ft.error(ft.boost(data, rounds=20, min_hessian=0, compiled=False), data)
    0.0
    """
    check_view("data", data)
    data = with_engine(data, compiled)
    _check_loss(loss := default_loss(data) if loss is None else loss, data.schema)
    check_number("rounds", rounds, whole=True)
    check_number("patience", patience, 1, whole=True)
    check_number("share", share, 0, 1, above=True)
    drawn, rule = feature_count(features, data), limits(max_depth, min_gain=0, stop=stop)
    learner = partial(
        grow,
        splitter=splitter,
        criterion=newton.newton_gain(l2) if criterion is None else criterion,
        stop=rules.whole_rows() | newton.min_hessian(min_hessian) | rule,
        target=newton.Newton(l2),
        max_leaves=max_leaves,
        missing=missing,
    )

    def step(slopes: View, seed: int) -> Tree:
        rows = slopes if share == 1 else subsample(slopes, share, seed=seed)
        return learner(rows if drawn == len(data.schema.names) else with_draw(rows, drawn, seed))

    model = Boosted((), data.schema, loss, loss.start(data), rate)
    trees = watched(_rounds(model, data, step, tree_seeds(seed, rounds)), rounds, "round", progress)
    if validation is not None:
        trees = _up_to_best(model, trees, validation, patience)
    return evolve(model, trees=trees)


def _rounds(
    model: Boosted, data: View, step: Callable[[View, int], Tree], seeds: Iterable[int]
) -> Iterator[Tree]:
    """Fit each tree to the derivatives of the loss at the scores so far."""
    raw = model.raw(data)
    for seed in seeds:
        slopes = [
            derivative(model.loss, name, read_only(raw), data) for name in ("gradients", "hessians")
        ]
        yield (tree := step(data.assign(target=np.column_stack(slopes), task="regression"), seed))
        raw = _advanced(raw, model.rate, tree, data)


def _up_to_best(model: Boosted, trees: Iterable[Tree], held: View, patience: int) -> list[Tree]:
    """Take trees while the loss on held-out rows still falls."""
    held = read_labelled("validation", held, model.schema)
    if unseen := held.schema.classes[len(model.schema.classes) :]:
        raise DataError(f"validation has the class {some(unseen)}, which the data lacks.")

    def total(raw: Floats) -> float:
        losses = np.asarray(model.loss.losses(raw, held), float)
        if losses.shape != (len(held),) or math.isnan(found := weighted_sum(held.weights, losses)):
            raise PartError(
                f"The loss {type(model.loss).__name__} must give a number for each row."
            )
        return found

    raw, taken = model.raw(held), []
    least, best = total(raw), 0
    for tree in trees:
        taken.append(tree)
        raw = _advanced(raw, model.rate, tree, held)
        if (now := total(raw)) < least:
            least, best = now, len(taken)
        elif len(taken) - best >= patience:
            break
    return taken[:best]
