import pickle
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import Logistic, Loss, Poisson, Softmax, Squared, Tweedie
from tests.helpers import noisy, remake

boost = partial(ft.boost, rounds=5, compiled=False)
NUMBERS = noisy(50, classes=0)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("options", [{}, {"l2": 5, "min_hessian": 4, "max_depth": 4, "rate": 0.5}])
def test_it_predicts_as_xgboosts_exact_method(classes, options):
    xgboost = pytest.importorskip("xgboost")
    rng = np.random.default_rng(1)
    x, weights = rng.integers(0, 256, (300, 4)) / 64, rng.integers(1, 4, 300)
    y = np.float32(x[:, 0] * x[:, 1] + rng.normal(size=300)).astype(float)
    y = (y > 4).astype(int) if classes else y
    model = boost(ft.dataset(x, y, weights=weights), rounds=20, **options)
    names = {"l2": "lambda", "min_hessian": "min_child_weight", "rate": "eta"}
    settings = {"tree_method": "exact", "eta": 0.1, "max_depth": 3, "nthread": 1}
    settings |= {names.get(name, name): value for name, value in options.items()}
    settings["objective"] = "binary:logistic" if classes else "reg:squarederror"
    rows = xgboost.DMatrix(x, y, weight=weights, base_margin=np.full(300, model.start))
    expected = xgboost.train(settings, rows, 20).predict(rows, output_margin=True)
    assert model.raw(x) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_each_round_lowers_the_loss_and_a_slice_is_the_model_after_k(classes):
    data = noisy(50, classes=classes, gaps=0.1, weighted=True)
    model = boost(data)
    losses = [data.weights @ model.loss.losses(model[:k].raw(data), data) for k in range(6)]
    assert (np.diff(losses) < 0).all()
    assert model[:2] == boost(data, rounds=2) == pickle.loads(pickle.dumps(model[:2]))
    assert hash(model[:2]) == hash(boost(data, rounds=2))
    steps = ft.apply(model, data, lambda leaf: leaf.prediction)
    assert model.raw(data) == pytest.approx(steps + model.start)


@pytest.mark.parametrize("classes", [0, 3])
def test_weight_k_is_k_copies(classes):
    data, copies = noisy(30, classes=classes), np.arange(30) % 3
    repeated = remake(data, np.arange(30).repeat(copies))
    assert boost(data.reweight(copies)).raw(data) == pytest.approx(boost(repeated).raw(data))


def test_min_hessian_bounds_every_leaf_and_max_leaves_their_number():
    model = boost(noisy(80, classes=0, gaps=0.2), min_hessian=9, max_depth=None, max_leaves=6)
    assert max(len(ft.leaves(tree)) for tree in model.trees) == 6
    assert 9 <= min(leaf.weight for tree in model.trees for leaf in ft.leaves(tree)) < 11


def test_no_split_is_made_without_a_gain():
    xor = ft.dataset({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0.1, 0.7, 0.7, 0.1])
    assert {tree.size for tree in boost(xor, l2=0).trees} == {1}


@pytest.mark.parametrize("classes", [0, 2])
def test_early_stopping_keeps_the_rounds_up_to_the_best(classes):
    train, held = ft.holdout(noisy(150, classes=classes))
    fit = partial(boost, train, rate=0.8, min_hessian=0, bins=None)
    whole = fit(rounds=12)
    best = np.argmin([whole.loss.losses(whole[:k].raw(held), held).sum() for k in range(13)])
    stopped = fit(rounds=10**5, validation=held, patience=5)
    assert 0 < best < 7
    assert stopped == whole[:best]


def test_rows_and_features_are_drawn_from_the_seed():
    drawn = partial(boost, NUMBERS, share=0.5, features=1)
    assert drawn() == drawn() != drawn(seed=1)
    assert {tree.weight for tree in drawn().trees} == {25}
    assert drawn() != drawn(features=3)


def test_nominal_features_several_outputs_one_row_and_one_class():
    melons = ft.datasets.watermelon_2a()
    assert ft.error(boost(melons, rate=1, min_hessian=0), melons) == 0
    x = np.arange(8.0)[:, None]
    both = ft.dataset(x, np.column_stack([x > 3, -2 * (x > 3)]).astype(float))
    assert ft.predict(boost(both, rate=1, l2=0), x) == pytest.approx(both.y)
    for y, classes in ([2.5], None), (["a"], None), (["a"] * 3, ["b", "a"]), (["a"] * 3, [*"bac"]):
        data = ft.dataset({"x": range(len(y))}, y, classes=classes)
        assert ft.predict(boost(data, l2=0), {"x": [9, None]}).tolist() == y[:1] * 2


class Pinball(Loss):
    def losses(self, raw, view):
        return (raw - view.y) * self.gradients(raw, view)

    def gradients(self, raw, view):
        return (raw >= view.y) - 0.75


def test_a_users_loss_starts_from_its_best_constant():
    data = ft.dataset({"x": range(9)}, np.arange(9.0) * 1e6)
    assert boost(data, loss=Pinball(), rounds=0).start == pytest.approx(6e6)


@pytest.mark.parametrize(
    ("loss", "classes"),
    [(Squared(), 0), (Logistic(), 2), (Softmax(), 3), (Poisson(), 0)]
    + [(Tweedie(power), 0) for power in (1, 1.3, 2)],
)
def test_the_derivatives_and_the_start_are_those_of_the_loss(loss, classes):
    data = noisy(12, classes=classes, weighted=True)
    data = data if classes else data.assign(target=np.exp(data.y))
    raw = np.random.default_rng(0).normal(size=(12, *np.shape(loss.start(data))))
    step = np.zeros_like(raw)
    step.reshape(12, -1)[:, 0] = 1e-4
    low, here, high = (loss.losses(raw + step * k, data) for k in (-1, 0, 1))
    first = [f(raw, data).reshape(12, -1)[:, 0] for f in (loss.gradients, loss.hessians)]
    assert first[0] == pytest.approx((high - low) / 2e-4, abs=1e-6)
    assert first[1] == pytest.approx((high - 2 * here + low) / 1e-8, abs=1e-5)
    searched, known = (
        loss.answer(np.array([x])) for x in (Loss.start(loss, data), loss.start(data))
    )
    assert searched == pytest.approx(known)


def test_tweedie_refuses_what_it_has_no_likelihood_for():
    with pytest.raises(ft.DataError, match="for amounts, but the target has -1"):
        boost(ft.dataset({"x": [1, 2]}, [-1.0, 2.0]), loss=Tweedie())
    with pytest.raises(ft.DataError, match="gamma loss allows no 0"):
        boost(ft.dataset({"x": [1, 2]}, [0.0, 2.0]), loss=Tweedie(2))
    with pytest.raises(ft.ArgumentError, match="power"):
        Tweedie(0.5)


def broken(**methods):
    return type("Broken", (ft.ensemble.Squared,), methods)()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "squared"}, "must be an ft.ensemble.Loss"),
        ({"loss": ft.ensemble.Squared}, "must be an ft.ensemble.Loss"),
        ({"loss": Logistic()}, "is for classification"),
        ({"loss": Loss()}, "must define gradients"),
        ({"loss": broken(gradients=lambda _, raw, view: 1.0)}, "shape"),
        ({"loss": broken(gradients=lambda _, raw, view: raw * np.nan)}, "finite"),
        ({"loss": broken(hessians=lambda _, raw, view: -np.ones_like(raw))}, "negative"),
        (
            {"loss": broken(gradients=lambda _, raw, view: np.ones_like(raw), start=Loss.start)},
            "for ever",
        ),
        (
            {"loss": broken(losses=lambda _, raw, view: 0.0), "validation": noisy(9, classes=0)},
            "each row",
        ),
        ({"rounds": -1}, "rounds"),
        ({"rate": 0}, "rate"),
        ({"l2": -1}, "l2"),
        ({"min_hessian": -1}, "min_hessian"),
        ({"share": 2}, "share"),
        ({"validation": noisy(9)}, "validation is for classification"),
        ({"patience": 0}, "patience"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        boost(NUMBERS, **options)


def test_what_boosting_cannot_do_is_refused():
    with pytest.raises(ft.DataError, match="pass loss="):
        boost(ft.dataset({"x": [1, 2]}, task="unsupervised"))
    with pytest.raises(ft.DataError, match="use Softmax"):
        boost(noisy(classes=3), loss=Logistic())
    with pytest.raises(ft.DataError, match="class 2, which the model lacks"):
        boost(noisy(), validation=noisy(classes=3))
    with pytest.raises(ft.DataError, match="gradients and hessians"):
        boost(NUMBERS).map(partial(ft.refit, view=NUMBERS))
    with pytest.raises(ft.ArgumentError, match="slice"):
        boost(NUMBERS)[0]
