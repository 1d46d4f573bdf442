from functools import partial

import numpy as np
import pytest
from attrs import frozen

import functree as ft
from tests.helpers import noisy

boost = partial(ft.boost, rounds=5, max_depth=2, compiled=False)
forest = partial(ft.forest, learner=partial(ft.cart, max_depth=2), size=5, compiled=False)


def by_slices(model, view, metric):
    return [metric(model[: k + 1], view) for k in range(len(model.trees))]


@pytest.mark.parametrize("learner", [boost, forest])
@pytest.mark.parametrize(
    ("classes", "metric", "measure"),
    [(0, None, ft.squared_error), (2, ft.error, ft.error), (3, ft.log_loss, ft.log_loss)],
)
def test_entry_k_measures_the_first_trees(learner, classes, metric, measure):
    model = learner(noisy(classes=classes, gaps=0.1))
    held = noisy(seed=1, classes=classes, gaps=0.1, weighted=True)
    found = ft.evaluation.staged(model, held, metric=metric)
    assert found.tolist() == pytest.approx(by_slices(model, held, measure), rel=1e-12)


@pytest.mark.parametrize("learner", [boost, forest])
def test_a_metric_may_ask_anything_of_the_model(learner):
    data = noisy(classes=0)
    model = learner(data)
    train, held = ft.holdout(data)
    for metric in (
        lambda model, view: ft.squared_error(model, view.filter(view.y > 0.5)),
        lambda model, view: ft.squared_error(model, train),
        lambda model, view: ft.squared_error(model[:1], view),
        lambda model, view: ft.squared_error(model.map(lambda tree: tree.leaf), view),
        lambda model, view: ft.predict(model, [[0.1, 0.5, 0.9]]).item(),
        lambda model, view: ft.shap_values(model, view)[0, 0],
        lambda model, view: sum(model.weights),
    ):
        found = ft.evaluation.staged(model, held, metric=metric)
        assert found.tolist() == pytest.approx(by_slices(model, held, metric))


@pytest.mark.filterwarnings("ignore:.*given to every tree")
def test_a_metric_may_read_out_of_bag():
    def metric(model, view):
        return np.nanmean((ft.out_of_bag(model, view) - view.y) ** 2)

    data = noisy(classes=0)
    model = forest(data)
    found = ft.evaluation.staged(model, data, metric=metric)
    assert found.tolist() == by_slices(model, data, metric)


@pytest.mark.parametrize("kind", ["forest", "boosted"])
def test_each_tree_predicts_the_rows_once(kind):
    asked = []

    def is_high(view):
        asked.append(len(view))
        return view[0] > 0.5

    data = noisy(classes=0)
    trees = [ft.force(data, is_high, ft.Leaf.of) for _ in range(20)]
    model = ft.ensemble.Forest(trees)
    if kind == "boosted":
        model = ft.ensemble.Boosted(trees, data.schema, ft.ensemble.Squared(), 0.0, 0.1)
    asked.clear()
    ft.evaluation.staged(model, data)
    assert sum(asked) == 20 * len(data)


def test_a_subclass_predicts_in_its_own_way():
    @frozen
    class Highest(ft.ensemble.Forest):
        def predict(self, view):
            return np.max([ft.predict(tree, view) for tree in self.trees], axis=0)

    data = noisy(classes=0)
    model = Highest(forest(data).trees)
    assert ft.evaluation.staged(model, data).tolist() == by_slices(model, data, ft.squared_error)


def censored():
    rng = np.random.default_rng(0)
    return ft.dataset(rng.random((40, 2)), rng.random(40), event=rng.random(40) < 0.8)


@pytest.mark.parametrize(
    "metric",
    [
        ft.survival.concordance,
        lambda model, view: ft.survival.concordance(model[:1], view),
        lambda model, view: ft.survival.concordance(model, view.filter(view.y > 0.2)),
        lambda model, view: ft.survival.curves(model, view, [0.2, 0.5])[3] @ [1, 2],
        lambda model, view: ft.survival.curves(model, view, len(model.trees) // 2 / 4)[3],
        lambda model, view: ft.predict(model, view)[3],
    ],
)
def test_a_survival_forest_is_measured_by_any_metric(metric):
    data = censored()
    model = forest(data)
    found = ft.evaluation.staged(model, data, metric=metric)
    assert found.tolist() == pytest.approx(by_slices(model, data, metric))


def test_each_tree_of_a_survival_forest_predicts_the_rows_once():
    asked = []

    def is_high(view):
        asked.append(len(view))
        return view[0] > 0.5

    data = censored()
    model = ft.ensemble.Forest([ft.force(data, is_high, ft.Leaf.of) for _ in range(20)])
    asked.clear()
    found = ft.evaluation.staged(model, data)
    assert sum(asked) == 20 * len(data)
    assert found[-1] == pytest.approx(1 - ft.survival.concordance(model, data))


def test_no_trees_give_no_entries_and_a_single_tree_is_refused():
    data = noisy()
    assert ft.evaluation.staged(boost(data, rounds=0), data).shape == (0,)
    with pytest.raises(ft.PartError, match="forest or a boosted model"):
        ft.evaluation.staged(ft.cart(data), data)
