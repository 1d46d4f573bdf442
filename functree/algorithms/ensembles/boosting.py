"""Gradient boosting, of the second order."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import instance_of

from functree import stop as rules
from functree.algorithms.classic import cart
from functree.algorithms.constraints.interactions import read_groups
from functree.algorithms.constraints.monotone import Monotone
from functree.algorithms.ensembles import newton
from functree.algorithms.ensembles.base import Ensemble, feature_count, tree_seeds
from functree.algorithms.ensembles.losses import Loss, default_loss, derivative
from functree.algorithms.ensembles.rounds import Rounds
from functree.algorithms.ensembles.scores import Scores
from functree.core.common import Array, Floats, Name, parameters_of, weighted_sum
from functree.core.errors import (
    ArgumentError,
    DataError,
    PartError,
    check_callable,
    check_number,
    number,
    some,
    warn,
)
from functree.core.parallel import watched
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.engine.switch import with_engine
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.routing.by_weight import Routing
from functree.parts.splitters.axis.binned import binned
from functree.parts.splitters.combine import binary
from functree.parts.stop_rules.rules import Stop
from functree.reading.rows import read_labelled
from functree.tree.arrays import as_numbers
from functree.tree.learner import Learner
from functree.tree.model import read_once
from functree.tree.nodes import Tree
from functree.tree.predict import predict_each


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
    the model after k rounds.

    - `trees`, `schema`: the trees, and the features and classes of the data.
    - `loss`: its `answer` turns raw scores into predictions.
    - `start`, `rate`: the first constant, and the learning rate.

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
    def weights(self) -> tuple[float, ...]:  # type: ignore[override]
        """The rate, for each tree."""
        return (self.rate,) * len(self.trees)

    def raw(self, rows: Any) -> Floats:
        """The raw score of each row of any table: `(rows,)`, or `(rows, scores)`."""
        view = read_once(rows, self.schema)
        raw = np.full((len(view), *np.shape(self.start)), self.start)
        for steps in predict_each(self.trees, view):
            raw += self.rate * steps.reshape(raw.shape)
        return raw

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Ensemble.predict(self, view)
        return self.loss.answer(self.raw(view))

    def predict_proba(self, view: View) -> Floats:
        return self.loss.answer(self.raw(view))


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
    bins: int | None = None,
    learner: Learner | None = None,
    monotone: Mapping[Any, int] | None = None,
    interactions: Iterable[Iterable[Name]] | None = None,
) -> Boosted:
    """Gradient boosting: from the best constant, each round adds `rate` x a tree of Newton steps.

    A leaf gives -G / (H + `l2`), where G and H are its sums of gradients and hessians, unless the
    loss has a `leaf_value`. A tree that would raise the loss on its own rows is halved until it
    does not.

    - `data`: the training rows.
    - `loss`: by default squared, logistic or softmax, by the task.
    - `rounds`, `rate`: the most trees, and the learning rate.
    - `l2`: the penalty on the size of a Newton step.
    - `validation`, `patience`: stop once so many rounds have not lowered the loss on this view,
      and keep the rounds up to the best.
    - `share`: the share of the rows that each round draws, without replacement.
    - `features`: how many features each node is offered, or what share of them if it is a float.
    - `seed`: it decides those draws, and `view.rng`, which differs from round to round.
    - `progress`: show a tqdm bar.
    - `compiled`: whether to use the engine. By default it does where numba works, even on a
      tiny table, unless the view was made with `compiled=False`.
    - `learner`: any function from a view to a tree. The view's `y` holds the gradients and then the
      hessians, and its target is `Newton`. It takes the place of all the options below.

    By default each tree is grown by `cart`, and a split needs a positive gain:

    - `max_depth`, `max_leaves`: the size of a tree. With `max_leaves` it grows best first.
    - `min_hessian`: the least H in each branch.
    - `bins`: cut each column only between so many quantiles of the data, which is much faster.
    - `monotone`: columns along which the raw score only rises (1) or only falls (-1).
    - `interactions`: groups of columns. The columns on any path lie within one group.
    - `splitter`, `criterion`, `stop`, `missing`: parts of your own. The criterion defaults to
      `newton_gain(l2)`.

    >>> data = ft.datasets.watermelon_3()
    >>> ft.error(ft.boost(data, rounds=20, min_hessian=0, compiled=False), data)
    0.0
    """
    check_view("data", data)
    check_number("rounds", rounds, whole=True)
    check_number("patience", patience, 1, whole=True)
    check_number("share", share, 0, 1, above=True)
    data = with_engine(data, compiled)
    loss = default_loss(data) if loss is None else loss
    _check_loss(loss, data.schema)
    loss = loss.for_data(data)
    _check_loss(loss, data.schema)
    model = Boosted((), data.schema, loss, loss.start(data), rate)
    raw = model.raw(data)

    options: dict[str, Any] = {
        "max_depth": max_depth,
        "max_leaves": max_leaves,
        "splitter": splitter,
        "criterion": criterion,
        "missing": missing,
        "monotone": monotone,
        "interactions": None if interactions is None else read_groups(interactions),
    }
    if learner is not None:
        check_callable("learner", learner)
        _refuse_beside("learner", min_hessian=min_hessian, stop=stop, bins=bins, **options)
    else:
        if bins is not None:
            _refuse_beside("bins", splitter=splitter)
            options["splitter"] = binned(data, bins)
        rule = rules.any_of(newton.min_hessian(min_hessian), stop)
        learner = partial(cart, target=newton.Newton(l2), min_gain=0, stop=rule, **options)
        _warn_if_light(data, loss, raw, min_hessian)
    if monotone and raw[0].size > 1:
        raise ArgumentError("monotone constrains a single raw score, but this loss has several.")

    count = feature_count(features, data)
    fit = Rounds(
        data=data,
        loss=loss,
        rate=rate,
        learner=learner,
        target=newton.Newton(l2),
        share=share,
        features=None if count == len(data.schema.names) else count,
        monotone=None if monotone is None else Monotone.of(monotone, data.schema),
    )
    trees = watched(fit.trees(raw, tree_seeds(seed, rounds)), rounds, "round", progress)
    if validation is not None:
        trees = _up_to_best(model, trees, validation, patience)
    return evolve(model, trees=trees)


def _refuse_beside(winner: str, **options: object) -> None:
    """Require that options of `boost`, which another would override, are at their defaults."""
    parameters = parameters_of(boost)
    if given := [name for name, value in options.items() if value != parameters[name].default]:
        raise ArgumentError(
            f"{winner}= would override {some(given)}. Pass just one of them, and put all that you "
            "need into a learner or a splitter of your own."
        )


def _warn_if_light(data: View, loss: Loss, raw: Floats, min_hessian: float) -> None:
    """Say so if many rows weigh so little that `min_hessian` rules out every split."""
    if len(data) < max(10, 4 * data.weight):
        return
    total = np.sum(data.weights @ derivative(loss, "hessians", raw, data))
    if total < 2 * min_hessian:
        warn(
            f"These {len(data)} rows weigh {data.weight:g}, too little to split under "
            f"min_hessian={min_hessian:g}, so the model is a constant. Weights count as "
            "frequencies, so scale them to a mean of 1."
        )


def _up_to_best(model: Boosted, trees: Iterable[Tree], held: View, patience: int) -> list[Tree]:
    """Take trees while the loss on held-out rows still falls."""
    held = read_labelled("validation", held, model.schema)
    if unseen := held.schema.classes[len(model.schema.classes) :]:
        raise DataError(f"validation has the class {some(unseen)}, which the data lacks.")

    def total(scores: Scores) -> float:
        found = weighted_sum(held.weights, scores.losses)
        if math.isnan(found):
            name = type(model.loss).__name__
            raise PartError(f"The loss {name} must give a number for each row.")
        return found

    scores = Scores(model.loss, held, model.raw(held))
    least = total(scores)
    best = 0
    taken = []
    for tree in trees:
        taken.append(tree)
        scores = scores.after(tree, model.rate)
        now = total(scores)
        if now < least:
            least = now
            best = len(taken)
        elif len(taken) - best >= patience:
            break
    return taken[:best]
