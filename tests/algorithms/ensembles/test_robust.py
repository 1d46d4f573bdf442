import pickle
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import Absolute, Huber, Poisson, Quantile
from tests.helpers import noisy

boost = partial(ft.boost, rounds=5, compiled=False)
ROBUST = [Absolute(), Quantile(0.2), Quantile(0.9), Huber()]
NUMBERS = noisy(40, classes=0, gaps=0.1, weighted=True)


@pytest.mark.parametrize("loss", ROBUST)
@pytest.mark.parametrize("scale", [1e-30, 0.01, 100, 1e30])
def test_they_fit_alike_at_any_scale(loss, scale):
    scaled = boost(NUMBERS.assign(target=NUMBERS.y * scale), loss=loss)
    assert scaled.raw(NUMBERS) / scale == pytest.approx(boost(NUMBERS, loss=loss).raw(NUMBERS))


@pytest.mark.parametrize("loss", [Absolute(), Quantile(0.7), Huber(), Huber(1)])
def test_a_steep_line_is_reached(loss):
    x = np.arange(100.0)
    data = ft.dataset({"x": x}, 100 * x)
    model = boost(data, loss=loss, rounds=30, rate=0.3)
    assert abs(model.raw(data) - data.y).mean() < abs(model.start - data.y).mean() / 10


@pytest.mark.parametrize("loss", [*ROBUST[:3], Huber(1e-3), Huber(0.3), Huber(1e12)])
@pytest.mark.parametrize("seed", range(5))
def test_no_constant_has_less_loss_than_the_leaf_value(loss, seed):
    rng = np.random.default_rng(seed)
    size = 1 + 3 * seed
    y = rng.standard_cauchy(size).round(1)
    view = ft.dataset({"x": range(size)}, y, weights=rng.integers(1, 4, size))
    raw = rng.integers(0, 2, size) / 2
    best = loss.leaf_value(raw, view)
    others = [*(y - raw), *(best + np.array([-1, -1e-3, -1e-6, 1e-6, 1e-3, 1]))]
    least = min(view.weights @ loss.losses(raw + other, view) for other in others)
    assert view.weights @ loss.losses(raw + best, view) <= least * (1 + 1e-12)


@pytest.mark.parametrize("loss", [Absolute(), Quantile(0.25), Huber()])
def test_weight_k_is_k_copies(loss):
    x = np.arange(12.0)
    copies = np.arange(12) % 3 + 1
    weighted = ft.dataset({"x": x}, np.sin(x), weights=copies)
    repeated = ft.dataset({"x": x.repeat(copies)}, np.sin(x).repeat(copies))
    models = [boost(data, loss=loss) for data in (weighted, repeated)]
    assert models[0].raw(weighted) == pytest.approx(models[1].raw(weighted))


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("loss", [Absolute(), Quantile(0.9), Huber(0.2)])
def test_a_leaf_holds_the_value_of_its_rows_and_a_split_the_mean(loss, weighted, gaps):
    data = noisy(60, classes=0, gaps=gaps, weighted=weighted)
    model = boost(data, loss=loss, rounds=1, missing=ft.missing.fractions)
    assert model.trees[0].size > 5
    for _, node, rows in ft.route(model.trees[0], data):
        expected = loss.leaf_value(np.full(len(rows), model.start), rows)
        if node.children:
            below = [(leaf.prediction, leaf.weight) for leaf in ft.leaves(node)]
            values, weights = np.transpose(below)
            expected = np.average(values, weights=weights)
        assert node.prediction == pytest.approx(expected)


def test_a_leaf_value_of_your_own_is_called_once_for_each_leaf():
    sizes = []

    class Counted(Absolute):
        def leaf_value(self, raw, view):
            sizes.append(len(view))
            return np.median(view.y - raw)

    data = noisy(40, classes=0)
    model = boost(data, loss=Counted(), rounds=2)
    assert sizes == [40] + [leaf.weight for tree in model.trees for leaf in ft.leaves(tree)]
    assert model.raw(data) == pytest.approx(boost(data, loss=Absolute(), rounds=2).raw(data))


def test_leaf_values_of_your_own_serve_all_leaves_at_once():
    class Means(ft.ensemble.Squared):
        def leaf_values(self, raw, view, leaves):
            return np.bincount(leaves, view.y - raw) / np.bincount(leaves)

    class Short(ft.ensemble.Squared):
        def leaf_values(self, raw, view, leaves):
            return np.zeros(1)

    data = noisy(40, classes=0)
    fit = partial(boost, data, rounds=1, max_depth=1, rate=1)
    assert fit(loss=Means(), l2=1e-3).raw(data) == pytest.approx(fit(l2=0).raw(data))
    with pytest.raises(ft.PartError, match="leaf_values of the loss Short"):
        fit(loss=Short())


def test_a_quantile_model_covers_its_share_of_new_rows():
    train, held = ft.holdout(noisy(900, classes=0))
    model = boost(train, loss=Quantile(0.8), rounds=20, rate=0.2, max_depth=2)
    assert np.mean(held.y <= ft.predict(model, held)) == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize("loss", [Absolute(), Huber()])
def test_the_size_of_an_outlier_makes_no_difference(loss):
    data = noisy(40, classes=0)
    near, far = (data.assign(target=np.where(data.rows == 7, x, data.y)) for x in (1e3, 1e30))
    fit = partial(boost, loss=loss, min_hessian=4)
    assert fit(far).raw(data) == pytest.approx(fit(near).raw(data))


def test_a_high_quantile_of_ratings_is_level_with_scikit_learns():
    peers = pytest.importorskip("sklearn.ensemble")
    rng = np.random.default_rng(1)
    x = rng.normal(size=(3000, 4))
    y = np.round(3.5 + 0.7 * x[:, 0] + rng.normal(size=3000)).clip(1, 5)
    train, held = ft.dataset(x[:1000], y[:1000]), ft.dataset(x[1000:], y[1000:])
    model = boost(train, loss=Quantile(0.9), rounds=60)
    peer = peers.GradientBoostingRegressor(loss="quantile", n_estimators=60, random_state=0)
    said = model.raw(held), peer.fit(x[:1000], y[:1000]).predict(x[1000:])
    ours, theirs = (model.loss.losses(raw, held).mean() for raw in said)
    assert ours < 1.03 * theirs


@pytest.mark.parametrize("sign", [1, -1])
def test_a_quantile_leaves_a_start_that_nearly_all_rows_are_tied_with(sign):
    x = np.arange(200.0)
    data = ft.dataset({"x": x}, sign * 7.0 * (x >= 190))
    model = boost(data, loss=Quantile(0.5 + 0.4 * sign), rounds=50, max_depth=1)
    assert ft.predict(model, {"x": [0, 199]}) == pytest.approx([0, 7 * sign], abs=0.1)


def test_huber_is_moved_little_by_outliers_where_the_signal_is_wide():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 4, (400, 1))
    truth = 30.0 * x[:, 0]
    y = truth + rng.normal(size=400) + 200 * (rng.random(400) < 0.05)
    model = boost(ft.dataset(x, y), loss=Huber(), rounds=25, rate=0.3)
    assert abs(ft.predict(model, x) - truth).mean() < 0.3


def test_the_default_delta_follows_the_residuals():
    mostly_zero = ft.dataset({"x": range(7)}, [0.0] * 4 + [2.0, 3.0, 50.0])
    assert Huber().for_round(np.zeros(7), mostly_zero) == Huber(6)
    assert Huber().for_round(mostly_zero.y + 1, mostly_zero) == Huber(2)
    assert boost(mostly_zero, loss=Huber(0.5)).loss == Huber(0.5)
    constant = ft.dataset({"x": range(3)}, [4.0] * 3)
    assert boost(constant, loss=Huber()).raw(constant).tolist() == [4, 4, 4]


def test_poisson_takes_counts_that_are_all_zero_and_refuses_negative_ones():
    zeros = ft.dataset({"x": range(3)}, [0.0] * 3)
    assert ft.predict(boost(zeros, loss=Poisson()), zeros) == pytest.approx(0)
    with pytest.raises(ft.DataError, match="for counts, but the target has -1"):
        boost(zeros.assign(target=[0.0, -1.0, 1.0]), loss=Poisson())


@pytest.mark.parametrize("loss", [*ROBUST, Poisson()])
def test_their_models_are_saved_and_grow_alike_when_compiled(loss):
    data = NUMBERS.assign(target=abs(NUMBERS.y))
    model = boost(data, loss=loss)
    assert ft.loads(ft.dumps(model)) == model == pickle.loads(pickle.dumps(model))
    pytest.importorskip("numba")
    fast = boost(ft.compiled(data, strict=True), loss=loss, compiled=True)
    assert fast.raw(data) == pytest.approx(model.raw(data))


def test_a_leaf_value_of_none_keeps_the_newton_step():
    class SmallLeaves(ft.ensemble.Squared):
        def leaf_value(self, raw, view):
            return 0.0 if len(view) < 10 else None

    data = noisy(40, classes=0)
    ours, usual = (boost(data, loss=x, rounds=1) for x in (SmallLeaves(), ft.ensemble.Squared()))
    expected = [leaf.prediction * (leaf.weight >= 10) for leaf in ft.leaves(usual.trees[0])]
    assert [leaf.prediction for leaf in ft.leaves(ours.trees[0])] == expected


@pytest.mark.parametrize("value", [np.nan, [1.0, 2.0], "median"])
def test_a_bad_leaf_value_is_named(value):
    loss = type("Odd", (ft.ensemble.Squared,), {"leaf_value": lambda *_: value})()
    with pytest.raises(ft.PartError, match="leaf_value of the loss Odd"):
        boost(NUMBERS, loss=loss)


def test_bad_settings_are_named():
    for make in partial(Quantile, 0), partial(Quantile, 1), partial(Huber, 0):
        with pytest.raises(ft.ArgumentError, match=r"level|delta"):
            make()
    for loss in ROBUST:
        with pytest.raises(ft.DataError, match="takes one output"):
            boost(NUMBERS.assign(target=np.c_[NUMBERS.y, NUMBERS.y]), loss=loss)
