"""How much a model relies on each feature, found by shuffling it."""

from __future__ import annotations

from statistics import fmean

import numpy as np
from attrs import evolve

from functree.algorithms.ensembles.readings import OutOfBag
from functree.algorithms.survival.concordance import concordance
from functree.core.common import Name
from functree.core.errors import check_callable, check_choice, check_number
from functree.core.formulas import input_names
from functree.core.store import Column, Store
from functree.core.target_form import form_of
from functree.core.view import View, check_view
from functree.tools.evaluation.measures import Metric, measured
from functree.tree.model import AnyModel, Model, check_model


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

    For a metric for which higher is better, such as `auc`, the most important column is therefore
    the most negative. The result depends on the order of the rows.

    - `model`, `view`: a tree or a model, and held-out rows.
    - `metric`: by default the target's own loss. For survival, where a forest has none, it is 1
      less the concordance.
    - `repeats`, `seed`: how many times each column is shuffled, and what decides the shuffles.
    - `out_of_bag`: `model` is a forest and `view` its own data, and each row is predicted by the
      trees that were not given it.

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
    elif model.schema.task == "survival" and not _has_own_loss(model):
        metric = _discordance
    if out_of_bag:
        model = OutOfBag.of(model, view)
        view = view.filter(model.answered(view))
    rng = np.random.default_rng(seed)
    usual = measured(metric, model, view)

    def rise(name: Name) -> float:
        return measured(metric, model, _shuffled(view, name, rng)) - usual

    names = input_names(model.schema.names or view.schema.names)
    return {name: fmean(rise(name) for _ in range(repeats)) for name in names}


def _has_own_loss(model: AnyModel) -> bool:
    """A target's loss judges a leaf's value, but a model gives only the answer made from it."""
    target = model.schema.target
    hides_values = isinstance(model, Model) and form_of(target).answers != "held"
    return target.has_loss and not hides_values


def _discordance(model: AnyModel, view: View) -> float:
    return 1 - concordance(model, view)


def _shuffled(view: View, name: Name, rng: np.random.Generator) -> View:
    store = view.store
    column = store.column(name)
    values = column.values.copy()
    values[view.rows] = rng.permutation(values[view.rows])
    columns = {**store.columns, name: Column(column.feature, values)}
    store = Store.of([*columns.values()], store.assign, store.outcomes, store.events)
    return evolve(view, store=store, inherited=None)
