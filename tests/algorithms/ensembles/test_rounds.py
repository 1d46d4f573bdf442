from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import functree as ft
from functree.ensemble import Absolute, Huber, Loss, Newton, Poisson, Quantile, Squared
from tests.helpers import noisy

boost = partial(ft.boost, rounds=5, compiled=False)
NUMBERS = noisy(50, classes=0)


def total(model, view):
    return view.weights @ model.loss.losses(model.raw(view), view)


@st.composite
def hard_problems(draw):
    """Few rows with very unequal weights and outcomes, on which a Newton step overshoots."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    x = rng.integers(0, 4, (12, 2)).astype(float)
    x[rng.random(x.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    numeric = [Squared(), Poisson(), Absolute(), Quantile(0.9), Huber(), Huber(50)]
    kind = draw(st.sampled_from([2, 3, *numeric]))
    y = np.arange(12) % kind if kind in (2, 3) else np.floor(10 ** rng.uniform(-1, 4, 12))
    data = ft.dataset(x, y, weights=10 ** rng.uniform(0, 6, 12))
    return data, None if kind in (2, 3) else kind


@pytest.mark.parametrize("compiled", [False, True])
@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(hard_problems(), st.sampled_from([0.1, 1, 5]), st.sampled_from([0, 1]))
def test_no_round_raises_its_own_loss(compiled, problem, rate, l2):
    if compiled:
        pytest.importorskip("numba")
    data, loss = problem
    model = boost(data, loss=loss, rate=rate, l2=l2, max_depth=2, compiled=compiled)
    for scores in pairwise(model[:k].raw(data) for k in range(6)):
        own = model.loss.for_round(scores[0], data)  # `Huber()` has a new delta in each round.
        before, after = (data.weights @ own.losses(raw, data) for raw in scores)
        assert after - before <= 1e-9 * abs(before)
    assert model.rate == rate


def test_with_a_share_a_round_is_judged_on_the_rows_that_it_drew():
    drawn = []

    def learner(view):
        drawn.append(NUMBERS.filter(np.isin(NUMBERS.rows, view.rows)))
        return ft.cart(view)

    model = boost(NUMBERS, learner=learner, share=0.2, rate=3, l2=0, rounds=8)
    assert all(total(model[: k + 1], x) <= total(model[:k], x) for k, x in enumerate(drawn))
    assert any(total(model[: k + 1], NUMBERS) > total(model[:k], NUMBERS) for k in range(8))


def test_a_tree_is_halved_as_often_as_it_must_be_and_no_more():
    data = ft.dataset({"x": [0, 1]}, [0.0, 8.0])
    for rate, step in (2, 4), (3, 2), (9, 0.5):
        (tree,) = boost(data, rate=rate, l2=0, rounds=1).trees
        assert ft.predict(tree, data).tolist() == [-step, step]


class Slopes(Loss):
    def gradients(self, raw, view):
        return raw - view.y


def test_a_loss_without_losses_is_never_halved():
    data = ft.dataset({"x": [0, 1]}, [0.0, 8.0])
    assert boost(data, loss=Slopes(), rate=9, l2=0, rounds=1).raw(data) == pytest.approx([-32, 40])


def test_inherited_losses_count_only_while_the_gradients_are_theirs():
    class Expectile(Squared):
        def gradients(self, raw, view):
            return (raw - view.y) * np.where(raw < view.y, 1, 1 / 9)

    class Watched(Squared):
        def gradients(self, raw, view):
            return super().gradients(raw, view)

    flat = ft.dataset({"x": [0, 0]}, [0.0, 10.0])
    assert boost(flat, loss=Expectile(), rate=1, rounds=30).raw(flat) == pytest.approx(9)
    assert boost(NUMBERS, loss=Watched(), rate=9).trees == boost(NUMBERS, rate=9).trees


def test_losses_that_are_not_by_row_are_told_and_the_fit_goes_on():
    class Total(Squared):
        def losses(self, raw, view):
            return super().losses(raw, view).sum()

    with pytest.warns(ft.DataWarning, match="not one number for each row"):
        assert boost(NUMBERS, loss=Total()).trees == boost(NUMBERS).trees


class OwnPoisson(Loss):
    losses = Poisson.losses
    derivatives = Poisson.derivatives
    answer = Poisson.answer


@pytest.mark.parametrize("loss", [Poisson(), OwnPoisson()])
def test_one_large_count_does_not_make_boosting_diverge(loss):
    data = ft.dataset({"x": [0] * 1000 + [1]}, [1.0] * 1000 + [2000.0])
    model = boost(data, loss=loss, rounds=100)
    assert ft.predict(model, {"x": [0, 1]}) == pytest.approx([1, 2000], rel=0.01)


def test_a_rare_class_gets_its_probability():
    heavy = ft.dataset({"x": [0, 0, 1, 1]}, [0, 1, 0, 1], weights=[1e6, 100, 1000, 1000])
    found = ft.predict_proba(boost(heavy, rounds=100), {"x": [0, 1]})[:, 1]
    assert found == pytest.approx([1e-4, 0.5], rel=0.01)
    rare = ft.dataset({"x": [0] * 2000 + [1] * 4}, [0] * 1999 + [1, 0, 0, 1, 1])
    found = ft.predict_proba(boost(rare, rounds=100, l2=0, min_hessian=0), {"x": [0, 1]})[:, 1]
    assert found == pytest.approx([1 / 2000, 0.5], rel=0.01)


@pytest.mark.parametrize("count", [1, 2])
def test_drawn_cuts_differ_from_round_to_round(count):
    splitter = ft.ensemble.random_cuts(count=count)
    stumps = partial(boost, NUMBERS, splitter=splitter, max_depth=1, rounds=20)
    assert len({tree.predicate for tree in stumps().trees}) == 20
    assert stumps() == stumps() != stumps(seed=1)


class Ranking(Loss):
    """Pairs are weighted by the discounts of their ranks, as in LambdaRank."""

    def pairs(self, raw, view):
        discounts = 1 / np.log2(2 + (raw[:, None] < raw).sum(axis=1))
        weights = (view.y[:, None] > view.y) * (0.001 + abs(discounts[:, None] - discounts))
        return weights, raw[:, None] - raw

    def gradients(self, raw, view):
        weights, leads = self.pairs(raw, view)
        pulls = weights / (1 + np.exp(leads))
        return pulls.sum(axis=0) - pulls.sum(axis=1)


def test_losses_that_jump_are_refused_after_a_few_halvings_and_fit_without_the_guard():
    calls = []

    class Guarded(Ranking):
        def losses(self, raw, view):
            calls.append(raw)
            weights, leads = self.pairs(raw, view)
            return (weights * np.logaddexp(0, -leads)).sum(axis=1)

    with pytest.raises(ft.PartError, match=r"losses jump.*remove `losses`"):
        boost(NUMBERS, loss=Guarded())
    assert len(calls) < 12
    model = boost(NUMBERS, loss=Ranking())
    assert model.start == 0
    assert np.corrcoef(model.raw(NUMBERS), NUMBERS.y)[0, 1] > 0.7


@pytest.mark.parametrize("loss", [Poisson(), OwnPoisson()])
def test_a_step_that_is_a_million_times_too_long_is_shortened(loss):
    data = ft.dataset({"x": [0, 1]}, [0.0, 5.0], weights=[1e9, 1])
    model = boost(data, loss=loss, l2=0, min_hessian=0, rounds=1)
    assert 1 < model.raw(data)[1] - model.start < 25


def test_a_long_step_under_a_bounded_loss_is_shortened():
    class Welsch(Loss):
        def losses(self, raw, view):
            return -np.expm1(-((raw - view.y) ** 2))

        def gradients(self, raw, view):
            return 2 * (raw - view.y) * np.exp(-((raw - view.y) ** 2))

    model = boost(NUMBERS, loss=Welsch(), rate=1e6)
    assert total(model, NUMBERS) < total(model[:0], NUMBERS)


def test_a_target_too_small_to_square_is_refused_and_a_larger_one_gives_the_same_tests():
    with pytest.raises(ft.DataError, match="Rescale the target"):
        boost(NUMBERS.assign(target=NUMBERS.y * 1e-200))
    small = boost(NUMBERS.assign(target=NUMBERS.y * 1e-140))
    assert small.raw(NUMBERS) * 1e140 == pytest.approx(boost(NUMBERS).raw(NUMBERS))


def test_gradients_too_large_to_square_are_refused():
    with pytest.raises(ft.DataError, match="lower the rate"):
        boost(NUMBERS, loss=Slopes(), rate=1e100)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_cart_as_a_learner_grows_the_usual_trees(classes):
    data = noisy(50, classes=classes, gaps=0.1)
    learner = partial(ft.cart, max_depth=3, min_gain=0, stop=ft.ensemble.min_hessian(1))
    options = {"l2": 3, "features": 2, "share": 0.8}
    assert boost(data, learner=learner, **options) == boost(data, bins=None, **options)
    binned = partial(learner, splitter=ft.binned(data, nominal=ft.ensemble.regularised_subsets()))
    assert boost(data, learner=binned, **options) == boost(data, **options)


def residual_tree(view):
    return ft.cart(view.assign(target=-view.y[:, 0]), max_depth=2)


@pytest.mark.parametrize(
    "learner",
    [
        partial(ft.grow, stop=ft.stop.max_depth(2)),
        partial(ft.cart, splitter=ft.ensemble.random_projections(), max_depth=2),
        partial(ft.cart, target=ft.Mean(), max_depth=2),
        residual_tree,
    ],
)
def test_any_learner_is_boosted(learner):
    model = boost(NUMBERS, learner=learner, rate=0.5)
    assert total(model, NUMBERS) < 0.7 * total(model[:0], NUMBERS)


def test_a_list_of_learners_takes_turns():
    learners = [
        lambda view, name=name: ft.cart(view.select([name]), max_depth=1) for name in (2, 0)
    ]
    model = boost(NUMBERS, learner=learners)
    assert [tree.predicate.feature for tree in model.trees] == [2, 0, 2, 0, 2]
    for wrong in [], [ft.cart, 3], "cart":
        with pytest.raises(ft.FunctreeError, match="learner"):
            boost(NUMBERS, learner=wrong)


def test_a_learner_gets_the_derivatives_under_the_newton_target():
    seen = []
    part = NUMBERS.filter(NUMBERS.rows % 3 > 0)
    model = boost(part, learner=lambda view: seen.append(view) or ft.cart(view), l2=2, rounds=2)
    for k, view in enumerate(seen):
        assert view.schema.target == Newton(2)
        assert view.y == pytest.approx(np.c_[model[:k].raw(part) - part.y, np.ones(len(part))])


def test_leaves_that_hold_models_are_halved_too():
    class Line(ft.Mean):
        def fit(self, view):
            line = np.polyfit(view["x"], view.y, 1)
            return lambda rows: np.polyval(line, rows["x"])

    data = ft.dataset({"x": [0, 1, 2]}, [0.0, 2.0, 4.0])
    model = boost(
        data,
        learner=lambda view: ft.cart(view.assign(target=-view.y[:, 0]), target=Line(), max_depth=0),
        rate=4.4,
        rounds=1,
    )
    assert model.raw(data) == pytest.approx([-0.2, 2, 4.2])


@pytest.mark.parametrize(
    "option",
    [
        {"max_depth": 5},
        {"max_leaves": 4},
        {"min_hessian": 0},
        {"splitter": ft.thresholds},
        {"criterion": ft.ensemble.newton_gain()},
        {"stop": ft.stop.min_leaf(2)},
        {"missing": ft.missing.heaviest},
        {"bins": 8},
        {"monotone": {0: 1}},
        {"interactions": [[0]]},
    ],
)
def test_an_option_that_a_learner_would_override_is_refused(option):
    with pytest.raises(ft.ArgumentError, match=f"learner= would override '{next(iter(option))}'"):
        boost(NUMBERS, learner=ft.cart, **option)


def test_bins_are_those_of_the_whole_data():
    assert boost(NUMBERS, bins=4, share=0.7) == boost(
        NUMBERS, splitter=ft.binned(NUMBERS, 4), share=0.7
    )
    with pytest.raises(ft.ArgumentError, match="splitter= would override 'bins'"):
        boost(NUMBERS, bins=4, splitter=ft.thresholds)


def test_a_model_that_stopped_at_round_zero_has_importances_of_zero():
    assert ft.importances(boost(NUMBERS, rounds=0)) == {0: 0, 1: 0, 2: 0}


@pytest.mark.parametrize("loss", [Squared, Poisson])
@pytest.mark.parametrize("rate", [0.1, 1.5, 7])
def test_the_claim_that_a_loss_is_convex_changes_no_tree(loss, rate):
    class Unclaimed(loss):
        def losses(self, raw, view):
            return super().losses(raw, view)

    assert loss().convex
    assert not Unclaimed().convex
    data = NUMBERS.assign(target=np.exp(4 * NUMBERS.y))
    fit = partial(boost, data, rate=rate, share=0.8)
    assert fit(loss=loss()).trees == fit(loss=Unclaimed()).trees
