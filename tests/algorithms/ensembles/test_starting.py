import pickle
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import Absolute, Huber, Logistic, Loss, Poisson, Quantile, Squared, Tweedie
from tests.helpers import noisy

boost = partial(ft.boost, rounds=5, compiled=False)
NUMBERS = noisy(50, classes=0)


def with_offset(classes=0):
    data = noisy(50, classes=classes, weighted=True)
    data = data.assign(extras={"o": np.random.default_rng(5).normal(3, 1, 50)})
    return data if classes else data.assign(target=np.exp(data.y))


class LogCosh(Loss):
    def losses(self, raw, view):
        return np.log(np.cosh(raw - view.y))

    def gradients(self, raw, view):
        return np.tanh(raw - view.y)

    def start(self, view):
        return float(np.median(view.y))


LOSSES = [Squared(), Poisson(), Tweedie(), Absolute(), Quantile(0.8), Huber(), LogCosh()]


@pytest.mark.parametrize("loss", [*LOSSES, Logistic()])
def test_the_first_constant_is_the_best_given_the_offset(loss):
    data = with_offset(2 if loss == Logistic() else 0)
    model = boost(data, loss=loss, offset="o", rounds=0)
    raw = model.raw(data)
    assert raw == pytest.approx(model.start + data["o"])
    low, here, high = (data.weights @ loss.losses(raw + step, data) for step in (-1e-4, 0, 1e-4))
    assert here <= min(low, high)


def test_under_squared_loss_an_offset_is_taken_off_the_target():
    data = with_offset()
    model = boost(data, offset="o")
    expected = ft.predict(boost(data.assign(target=data.y - data["o"])), data) + data["o"]
    table = {name: data[name] for name in (0, 1, 2, "o")}
    assert ft.predict(model, table) == pytest.approx(expected)
    assert ft.predict(model, [{name: table[name][0] for name in table}]) == pytest.approx(
        expected[:1]
    )
    assert ft.predict(model, {name: [] for name in table}).shape == (0,)
    assert ft.evaluation.staged(model, data, metric=ft.squared_error)[-1] == pytest.approx(
        np.average((expected - data.y) ** 2, weights=data.weights)
    )


def test_counts_with_a_log_exposure_are_rates_weighted_by_it():
    data = with_offset()
    data = data.assign(extras={"years": np.exp(data["o"])})
    rates = data.assign(target=data.y / data["years"]).reweight(data.weights * data["years"])
    options = {"loss": Poisson(), "learner": partial(ft.cart, max_depth=2)}
    counts = boost(data, offset=ft.Formula(np.log, ["years"]), **options)
    expected = ft.predict(boost(rates, **options), data) * data["years"]
    assert ft.predict(counts, data) == pytest.approx(expected)


@pytest.mark.parametrize("offset", ["o", ft.Formula("*", ["o", 0])])
def test_an_offset_is_saved(offset):
    model = boost(with_offset(), loss=Tweedie(1.2), offset=offset)
    assert ft.loads(ft.dumps(model)) == model == pickle.loads(pickle.dumps(model))


def test_shap_values_explain_all_but_the_offset():
    class Enumerated(ft.ensemble.Boosted):
        def raw(self, rows):
            return super().raw(rows)

    data = with_offset()
    model = boost(data, loss=Poisson(), offset="o", missing=ft.missing.fractions)
    values = ft.shap_values(model, data)
    unknown = model.raw({0: [None] * 50, 1: [None] * 50, 2: [None] * 50, "o": data["o"]})
    assert values.sum(axis=1) == pytest.approx(model.raw(data) - unknown)
    same = Enumerated(model.trees, model.schema, model.loss, model.start, model.rate, offset="o")
    assert ft.shap_values(same, data) == pytest.approx(values)


def test_offsets_that_cannot_serve_are_refused():
    data = with_offset()
    model = boost(data, offset="o")
    for rows in np.zeros((2, 3)), NUMBERS:
        with pytest.raises(ft.DataError, match="no offset column 'o'"):
            ft.predict(model, rows)
    with pytest.raises(ft.DataError, match="finite number in every row, but is nan in 1"):
        ft.predict(model, {0: [1], 1: [1], 2: [1], "o": [None]})
    with pytest.raises(ft.ArgumentError, match=r"is a feature.*extras=\[0\]"):
        boost(data, offset=0)
    with pytest.raises(ft.ArgumentError, match="a column's name"):
        boost(data, offset=data["o"])
    with pytest.raises(ft.ArgumentError, match="every class"):
        boost(with_offset(3), offset="o")


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"share": 0.6, "features": 2, "seed": 3, "rate": 0.3},
        {"loss": Poisson(), "offset": "o", "rate": 3},
        {"loss": Huber()},
        {"loss": Quantile(0.9), "share": 0.8},
        {"loss": LogCosh(), "offset": "o"},
        {"learner": [partial(ft.cart, max_depth=depth) for depth in (1, 2, 3)]},
    ],
)
def test_five_rounds_and_five_more_give_the_model_of_ten(options, compiled):
    if compiled:
        pytest.importorskip("numba")
    fit = partial(boost, with_offset(), compiled=compiled, **options)
    assert fit(start=fit()) == fit(rounds=10)


def test_the_loss_and_the_offset_carry_over_and_the_rate_may_change():
    data = with_offset()
    first = boost(data, loss=Poisson(), offset="o", rate=0.3)
    more = boost(data, start=first, rate=0.05)
    assert (more.loss, more.offset, more.rate, len(more.trees)) == (Poisson(), "o", 0.05, 10)
    assert more[:5].raw(data) == pytest.approx(first.raw(data))


def test_a_model_is_continued_on_a_table_with_other_levels_and_order_of_classes():
    first = boost(ft.dataset({"c": [*"aabb"] * 9}, [*"nnyy"] * 9))
    other = ft.dataset({"c": [*"bbcc"] * 9}, [*"yynn"] * 9, classes=["y", "n"])
    more = boost(other, start=first)
    assert more[:5].raw({"c": [*"ab"]}) == pytest.approx(first.raw({"c": [*"ab"]}))
    assert ft.log_loss(more, other) < ft.log_loss(first, other)


def test_what_cannot_be_continued_is_refused():
    data = with_offset()
    first = boost(data)
    with pytest.raises(ft.ArgumentError, match="must be a boosted model"):
        boost(data, start=0.5)
    with pytest.raises(ft.ArgumentError, match="mean something else under Poisson"):
        boost(data, start=first, loss=Poisson())
    with pytest.raises(ft.ArgumentError, match="has the offset None"):
        boost(data, start=first, offset="o")
    with pytest.raises(ft.DataError, match="for counts"):
        boost(NUMBERS.assign(target=-data.y), start=boost(data, loss=Poisson()))
    with pytest.raises(ft.DataError, match="features 2, which the data lacks"):
        boost(data.select([0, 1]), start=first)
    with pytest.raises(ft.DataError, match="class 2, which the model lacks"):
        boost(noisy(classes=3), start=boost(noisy()))


@pytest.mark.parametrize("size", [2, 8, 50])
def test_a_start_with_a_value_for_each_row_is_refused(size):
    class ByRow(Squared):
        def start(self, view):
            return view.y / 2

    with pytest.raises(ft.PartError, match=r"value for each row.*offset="):
        boost(noisy(size, classes=0), loss=ByRow())


def test_a_loss_may_have_as_many_scores_as_there_are_rows():
    class Twice(Loss):
        def gradients(self, raw, view):
            return raw - view.y[:, None]

        def start(self, view):
            return np.zeros(2)

    assert boost(ft.dataset({"x": [1, 2]}, [1.0, 2.0]), loss=Twice()).start == (0, 0)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("total", [1, 3])
def test_weights_too_light_to_learn_from_are_refused(classes, total):
    light = noisy(50, classes=classes).reweight(np.full(50, total / 50))
    with pytest.raises(ft.DataError, match=f"weigh only {total},.*mean of 1"):
        boost(light)


@pytest.mark.parametrize("loss", [Poisson(), Tweedie()])
def test_tiny_rates_are_refused_and_are_learnt_without_the_penalties(loss):
    rates = NUMBERS.assign(target=1e-5 * np.exp(NUMBERS.y))
    with pytest.raises(ft.DataError, match=r"Rescale the target.*l2=0 and min_hessian=0"):
        boost(rates, loss=loss)
    model = boost(rates, loss=loss, l2=0, min_hessian=0, rate=0.5)
    assert np.corrcoef(model.raw(rates), NUMBERS.y)[0, 1] > 0.8


def test_few_events_are_not_refused():
    rare = NUMBERS.assign(target=(NUMBERS.rows == 3).astype(float))
    assert ft.predict(boost(rare, loss=Poisson()), rare) == pytest.approx(0.02)
