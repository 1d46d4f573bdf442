"""How much a model relies on each feature, found by shuffling it."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean

import numpy as np
from attrs import evolve

from functree.algorithms.ensembles.readings import OutOfBag
from functree.core.common import Name
from functree.core.errors import check_callable, check_choice, check_number
from functree.core.formulas import input_names
from functree.core.store import Column
from functree.core.view import View, check_view
from functree.tools.evaluation.own_measure import measure_for
from functree.tree.metrics import Metric, direction
from functree.tree.model import AnyModel, check_model


class Importances(dict[Name, float]):
    """A number for each column. `measure` says what it is, such as "fall in auc"."""

    def __init__(self, values: Mapping[Name, float], measure: str) -> None:
        super().__init__(values)
        self.measure = measure


def permutation_importances(
    model: AnyModel,
    view: View,
    *,
    metric: Metric | None = None,
    repeats: int = 5,
    seed: int = 0,
    out_of_bag: bool = False,
) -> Importances:
    """How much worse `metric` gets when each column is shuffled among the rows (Breiman, 2001).

    That is the mean rise in a loss, or the mean fall in a score such as `auc`. So an important
    column is positive under any measure. The result depends on the order of the rows.

    - `model`, `view`: a tree or a model, and held-out rows.
    - `metric`: any `(model, view) -> number`. The default is the model's own loss.
    - `repeats`, `seed`: how many times each column is shuffled, and what decides the shuffles.
    - `out_of_bag`: `model` is a forest and `view` its own data, and each row is predicted by the
      trees that were not given it.

    >>> data = ft.dataset({"x": range(40), "noise": [0, 1] * 20}, [0] * 20 + [1] * 20)
    >>> rises = ft.evaluation.permutation_importances(ft.cart(data), data)
    >>> rises["x"] > 0.3, rises["noise"], rises.measure
    (True, 0.0, 'rise in error')
    """
    check_model(model, "model")
    check_view("view", view)
    check_number("repeats", repeats, 1, whole=True)
    check_number("seed", seed, whole=True)
    check_choice("out_of_bag", out_of_bag, [True, False])
    if metric is not None:
        check_callable("metric", metric)
    if out_of_bag:
        model = OutOfBag.of(model, view)
        view = view.filter(model.answered(view))
    rng = np.random.default_rng(seed)
    measure = measure_for(metric, model)
    usual = measure(model, view)
    higher_is_better = metric is not None and direction(metric, model, view) > 0

    def harm(name: Name) -> float:
        shuffled = measure(model, _shuffled(view, name, rng))
        return usual - shuffled if higher_is_better else shuffled - usual

    names = input_names(model.schema.names or view.schema.names)
    harms = {name: fmean(harm(name) for _ in range(repeats)) for name in names}
    return Importances(harms, f"{'fall' if higher_is_better else 'rise'} in {measure.name}")


def _shuffled(view: View, name: Name, rng: np.random.Generator) -> View:
    store = view.store
    column = store.column(name)
    values = column.values.copy()
    values[view.rows] = rng.permutation(values[view.rows])
    columns = {**store.columns, name: Column(column.feature, values)}
    store = evolve(store, columns=columns, assigned=store.assigned | {name})
    return evolve(view, store=store, inherited=None)
