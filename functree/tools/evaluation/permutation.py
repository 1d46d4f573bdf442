"""How much a model relies on each feature, found by shuffling it."""

from __future__ import annotations

from statistics import fmean

import numpy as np
from attrs import evolve

from functree.algorithms.ensembles.readings import OutOfBag
from functree.core.common import Name
from functree.core.errors import check_callable, check_choice, check_number
from functree.core.formulas import input_names
from functree.core.store import Column, Store
from functree.core.view import View, check_view
from functree.tools.evaluation.measures import Metric, measured
from functree.tree.model import AnyModel, check_model


def permutation_importances(
    model: AnyModel,
    view: View,
    *,
    metric: Metric | None = None,
    repeats: int = 5,
    seed: int = 0,
    out_of_bag: bool = False,
) -> dict[Name, float]:
    """The mean rise in `metric` when each column is shuffled among the rows (Breiman, 2001).

    `metric` defaults to the target's own loss. Pass held-out rows or, with `out_of_bag`, a forest
    and its own data. The result depends on the order of the rows.

    >>> data = ft.dataset({"x": range(40), "noise": [0, 1] * 20}, [0] * 20 + [1] * 20)
    >>> rises = ft.evaluation.permutation_importances(ft.cart(data), data)
    >>> rises["x"] > 0.3, rises["noise"]
    (True, 0.0)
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
    rng, usual = np.random.default_rng(seed), measured(metric, model, view)

    def rise(name: Name) -> float:
        return measured(metric, model, _shuffled(view, name, rng)) - usual

    names = input_names(model.schema.names or view.schema.names)
    return {name: fmean(rise(name) for _ in range(repeats)) for name in names}


def _shuffled(view: View, name: Name, rng: np.random.Generator) -> View:
    store, column = view.store, view.store.column(name)
    values = column.values.copy()
    values[view.rows] = rng.permutation(values[view.rows])
    columns = {**store.columns, name: Column(column.feature, values)}
    store = Store.of([*columns.values()], store.assign, store.outcomes, store.events)
    return evolve(view, store=store, inherited=None)
