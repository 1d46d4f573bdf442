"""What is measured when no metric is given."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import Absolute, Huber, Poisson, Quantile, Tweedie
from tests.helpers import noisy

NUMBERS = noisy(90, classes=0, weighted=True)
NUMBERS = NUMBERS.assign(target=np.exp(3 * NUMBERS.y), extras={"exposure": NUMBERS[0] / 2})
TRAIN, HELD = ft.holdout(NUMBERS)
boost = partial(ft.boost, rounds=4, rate=0.5, compiled=False)
forest = partial(ft.forest, size=3, compiled=False)
high = partial(boost, loss=Quantile(0.9))


class Cubic(ft.ensemble.Loss):
    def losses(self, raw, view):
        return abs(raw - view.y) ** 3

    def gradients(self, raw, view):
        return 3 * (raw - view.y) * abs(raw - view.y)


class OnlyGradients(ft.ensemble.Loss):
    def gradients(self, raw, view):
        return raw - view.y


def mean_loss(model, view):
    return np.average(model.loss.losses(model.raw(view), view), weights=view.weights)


def pinball(model, view):
    excess = view.y - ft.predict(model, view)
    return np.average(np.maximum(0.9 * excess, -0.1 * excess), weights=view.weights)


@pytest.mark.parametrize("offset", [None, "exposure"])
@pytest.mark.parametrize(
    ("loss", "name", "metric"),
    [
        (None, "squared error", ft.squared_error),
        (Quantile(0.9), "pinball loss at 0.9", pinball),
        (Absolute(), "absolute error", mean_loss),
        (Huber(), "Huber loss", mean_loss),
        (Poisson(), "Poisson loss", mean_loss),
        (Tweedie(), "Tweedie loss", mean_loss),
        (Cubic(), "Cubic loss", mean_loss),
        (OnlyGradients(), "squared error", ft.squared_error),
    ],
)
def test_every_reader_measures_a_boosted_model_by_its_own_loss(loss, name, metric, offset):
    learner = partial(boost, loss=loss, offset=offset)
    model = learner(TRAIN)
    expected = [metric(model[:k], HELD) for k in range(1, 5)]
    assert ft.evaluation.staged(model, HELD) == pytest.approx(expected)

    result = ft.cross_validate(learner, NUMBERS, folds=[(TRAIN, HELD)])
    assert (result.error, result.measure) == (pytest.approx(expected[-1]), name)
    learners = {"long": learner, "short": partial(learner, rounds=1)}
    report = ft.compare(learners, {"a": NUMBERS}, folds=[(TRAIN, HELD)])
    assert report["error"] == pytest.approx([expected[-1], expected[0]])
    assert str(report).startswith(f"Measure: {name}\n")

    shuffle = partial(ft.evaluation.permutation_importances, model, HELD, repeats=1)
    assert shuffle() == pytest.approx(shuffle(metric=metric))
    assert shuffle().measure == f"rise in {name}"


@pytest.mark.parametrize("classes", [2, 3])
def test_a_boosted_classifier_has_the_log_loss_but_meets_a_forest_on_error(classes):
    data = noisy(classes=classes)
    run = partial(ft.cross_validate, view=data, folds=2)
    assert run(boost) == run(boost, metric=ft.log_loss)
    assert str(run(boost)).startswith("log loss")
    report = ft.compare({"boost": boost, "forest": forest}, {"a": data}, folds=2)
    assert report["error"] == (run(boost, metric=ft.error).error, run(forest).error)
    assert report.measure == "error"


def test_costs_that_were_declared_measure_a_boosted_classifier():
    data = noisy().as_root(ft.Costs([[0, 1], [5, 0]]))
    model = boost(data, rounds=1, rate=0.1)
    cost = (ft.confusion_matrix(model, data) * model.schema.target.matrix).sum() / len(data)
    assert ft.evaluation.staged(model, data) == pytest.approx([cost])


def test_a_model_of_a_quantile_has_its_rivals_measured_by_the_pinball_loss():
    learners = {"quantile": high, "constant": ft.Leaf.of, "mean": boost}
    run = partial(ft.compare, learners, {"a": NUMBERS}, folds=2)
    report = run()
    assert report["error"] == pytest.approx(run(metric=pinball)["pinball"])
    assert np.argmin(report["error"]) == 0
    assert report.measure == "pinball loss at 0.9"


def test_two_quantiles_share_no_loss():
    learners = {"high": high, "low": partial(boost, loss=Quantile(0.1))}
    with pytest.raises(ft.ArgumentError, match=r"different quantiles, 0\.1, 0\.9"):
        ft.compare(learners, {"a": NUMBERS}, folds=2)


@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        ("sklearn.ensemble", "GradientBoostingRegressor", {"loss": "quantile", "alpha": 0.9}),
        (
            "sklearn.ensemble",
            "HistGradientBoostingRegressor",
            {"loss": "quantile", "quantile": 0.9},
        ),
        ("sklearn.linear_model", "QuantileRegressor", {"quantile": 0.9}),
        ("lightgbm", "LGBMRegressor", {"objective": "quantile", "verbose": -1, "n_jobs": 1}),
        ("xgboost", "XGBRegressor", {"objective": "reg:quantileerror", "quantile_alpha": 0.9}),
        ("functree.sklearn", "BoostingRegressor", {"loss": Quantile(0.9), "n_estimators": 3}),
    ],
)
def test_an_estimator_of_a_quantile_is_measured_by_the_pinball_loss(module, name, options):
    estimator = getattr(pytest.importorskip(module), name)(**options)
    run = partial(ft.cross_validate, estimator, NUMBERS, folds=[(TRAIN, HELD)])
    assert run().errors == pytest.approx(run(metric=pinball).errors)


def test_a_converted_model_of_an_unknown_quantile_is_refused():
    loss = ft.exchange.Objective("quantile", "identity")
    model = ft.ensemble.Boosted([ft.Leaf(0.0)], NUMBERS.schema, loss, 0.0, 1.0)
    with pytest.raises(ft.PartError, match="which quantile"):
        ft.evaluation.staged(model, NUMBERS)


def test_survival_without_a_loss_is_measured_by_the_pairs_in_the_wrong_order():
    data = NUMBERS.assign(target=NUMBERS.y, event=NUMBERS[1] < 0.8, task="survival")
    run = partial(ft.compare, {"forest": forest, "tree": ft.cart}, {"a": data}, folds=2)
    assert run().measure == "1 - concordance"
    expected = 1 - np.array(run(metric=ft.survival.concordance)["concordance"])
    assert run()["error"] == pytest.approx(expected)
