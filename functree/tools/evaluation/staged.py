"""Measuring an ensemble after each of its trees."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen

from functree.algorithms.ensembles.base import Ensemble
from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.algorithms.ensembles.stages import Known, boosted_stages
from functree.algorithms.survival.stages import survival_stages
from functree.core.common import Array, Floats
from functree.core.errors import PartError, check_callable
from functree.core.view import View, check_view
from functree.targets.survival import Curve
from functree.tools.evaluation.own_measure import measure_for
from functree.tree.metrics import Metric
from functree.tree.model import Model, check_model
from functree.tree.nodes import Tree
from functree.tree.predict import predict, predict_proba


def staged(model: Model, view: View, *, metric: Metric | None = None) -> Floats:
    """A measure after each tree of an ensemble: entry k measures `model[:k + 1]`.

    Each tree predicts the rows once, so the time is linear in the trees. It is quadratic only for
    your own subclasses, and for a metric that predicts other rows, reads the trees themselves, or
    asks a survival forest for medians, which unlike its curves are no sums over trees.

    - `model`: a forest or a boosted model.
    - `view`: the rows to measure it on, usually held out.
    - `metric`: any `(model, view) -> number`. The default is the model's own loss.

    >>> data = ft.dataset({"x": [1, 2]}, [0.0, 8.0])
    >>> ft.evaluation.staged(ft.boost(data, rounds=3, rate=1, compiled=False), data)
    array([4.  , 1.  , 0.25])
    """
    check_model(model, "model")
    check_view("view", view)
    if metric is not None:
        check_callable("metric", metric)
    if not isinstance(model, Ensemble):
        raise PartError(f"staged takes a forest or a boosted model, not a {type(model).__name__}.")
    measure = measure_for(metric, model)
    return np.array([measure(stage, view) for stage in _stages(model, view)])


def _stages(model: Ensemble, view: View) -> Iterator[Model]:
    if type(model) is Boosted:
        return boosted_stages(model[:0], model.trees, view)
    if type(model) is Forest and _averages_numbers(model):
        return _forest_stages(model, view)
    if type(model) is Forest and isinstance(model.trees[0].prediction, Curve):
        return survival_stages(model, view)
    return (model[: k + 1] for k in range(len(model.trees)))


def _averages_numbers(model: Forest) -> bool:
    """Whether the forest's answer is the mean of its trees' answers. A median time is not."""
    held = model.trees[0].prediction
    return bool(model.schema.classes) or isinstance(held, float | tuple) or callable(held)


def _forest_stages(model: Forest, view: View) -> Iterator[Model]:
    answer = predict_proba if model.schema.classes else predict
    total = np.zeros(())
    for k in range(len(model.trees)):
        total = total + answer(model[k : k + 1], view)
        trees = model.trees[: k + 1]
        bags = model.bags and model.bags[: k + 1]
        known = Known(trees, view, total / (k + 1))
        yield _ForestStage(schema=model.schema, bags=bags, trees=trees, known=known)


@frozen(repr=False, kw_only=True)
class _ForestStage(Forest):
    """The first trees of a forest, whose answers on one view are known.

    It does not check its trees again, for that would take quadratic time.
    """

    adds_up_trees = True
    trees: tuple[Tree, ...] = field()
    known: Known = field(eq=False)

    def __attrs_post_init__(self) -> None:
        pass

    def predict(self, view: View) -> Array:
        found = None if self.schema.classes else self.known.look_up(self.trees, view)
        return Forest.predict(self, view) if found is None else found

    def predict_proba(self, view: View) -> Floats:
        found = self.known.look_up(self.trees, view)
        return Forest.predict_proba(self, view) if found is None else found
