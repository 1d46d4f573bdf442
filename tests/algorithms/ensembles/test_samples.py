"""How a forest draws its rows, and that it knows afterwards which they were."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from attrs import evolve

import functree as ft
from functree.ensemble import by_group, in_bag
from tests.helpers import noisy

stump = partial(ft.cart, max_depth=1)
forest = partial(ft.forest, learner=stump, size=4, compiled=False)
WHOLE = noisy(28, classes=0, weighted=True).assign(extras={"site": np.arange(28) // 4})
DATA = WHOLE.filter(WHOLE.rows > 3)


def unseeded(view, seed):
    """It cannot be drawn again, and its weights are no whole multiples of the data's."""
    weights = np.random.default_rng().random(len(view))
    return view.reweight(np.where(weights > np.median(weights), weights, 0))


def clustered(seed, groups):
    """The features tell which group a row is in, and most of the target is the group's own."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(groups, 3)).repeat(6, axis=0) + rng.normal(0, 0.05, (groups * 6, 3))
    y = rng.normal(size=groups).repeat(6) + rng.normal(0, 0.3, groups * 6)
    return ft.dataset(x, y).assign(extras={"site": np.arange(groups * 6) // 6})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"share": 0.5},
        {"draw_by_weight": False},
        {"sample": by_group("site")},
        {"sample": by_group("site", share=0.5)},
        {"sample": lambda view, seed: view.filter(view.rows % 3 == seed % 3)},
        {"sample": lambda view, seed: view.reweight(view.weights * 300)},
        {"sample": unseeded},
    ],
)
def test_in_bag_is_what_each_learner_was_given_also_after_saving(options):
    given = []

    def spy(view):
        weights = dict(zip(view.rows, view.weights, strict=True))
        given.append([weights.get(row, 0) for row in DATA.rows])
        return stump(view)

    model = forest(DATA, learner=spy, **options)
    for again in model, ft.loads(ft.dumps(model)), pickle.loads(pickle.dumps(model)):
        assert again == model
        assert in_bag(again, DATA).tolist() == given
        assert in_bag(again[2:], DATA).tolist() == given[2:]


def test_of_a_pair_one_view_chooses_the_tests_and_the_other_fills_the_leaves():
    choosing = DATA.filter(DATA.rows < 16)
    filling = DATA.filter((DATA.rows > 12) & (DATA.rows < 24))
    model = forest(DATA, size=1, features=1.0, sample=lambda view, seed: (choosing, filling))
    assert model.trees[0] == ft.refit(stump(choosing, missing=ft.missing.heaviest), filling)
    with pytest.warns(ft.DataWarning, match="20 rows were given to every tree"):
        assert np.isnan(ft.out_of_bag(model, DATA)).tolist() == (DATA.rows < 24).tolist()
    weights = ft.ensemble.row_weights(model, DATA, DATA)
    assert weights @ DATA.y == pytest.approx(ft.predict(model, DATA))


def test_leaves_that_are_filled_from_other_rows_keep_a_constraint():
    rising = partial(ft.cart, monotone={0: 1})
    model = forest(DATA, learner=rising, sample=lambda view, seed: ft.holdout(view, seed=seed))
    along = np.column_stack([np.linspace(0, 1, 50), np.full((50, 2), 0.5)])
    assert np.diff(ft.predict(model, along)).min() >= 0


@pytest.mark.parametrize(
    "sample",
    [
        lambda view, seed: noisy(28, seed % 9, classes=0),
        lambda view, seed: ft.bootstrap(view.assign(target=view.y[::-1]), seed=seed),
        lambda view, seed: ft.bootstrap(WHOLE, seed=seed),
    ],
    ids=["made-up rows", "other targets", "rows beyond the data"],
)
def test_a_sample_that_is_more_than_the_datas_rows_grows_a_forest_without_bags(sample):
    model = forest(DATA, sample=sample)
    assert np.isfinite(ft.predict(model, DATA)).all()
    for reading in ft.out_of_bag, in_bag, ft.ensemble.row_weights:
        with pytest.raises(ft.ArgumentError, match="made new rows or targets"):
            reading(model, DATA)


@pytest.mark.parametrize("options", [{}, {"share": 0.5}, {"draw_by_weight": False}])
def test_seeds_that_now_draw_other_rows_are_noticed(options, monkeypatch):
    model = ft.loads(ft.dumps(forest(DATA, **options)))
    monkeypatch.setattr(np.random, "default_rng", lambda s: np.random.Generator(np.random.SFC64(s)))
    with pytest.raises(ft.DataError, match="another version of NumPy"):
        in_bag(model, DATA)


@pytest.mark.parametrize("damage", [lambda text: text[:-3], lambda text: text[::-1]])
def test_a_damaged_sample_is_refused(damage):
    model = forest(DATA, size=1, sample=by_group("site"))
    bags = evolve(model.bags, samples=[(damage(model.bags.samples[0][0]),)])
    with pytest.raises(ft.DataError, match="damaged"):
        in_bag(evolve(model, bags=bags), DATA)


def test_groups_are_drawn_whole():
    times = in_bag(forest(DATA, sample=by_group("site"), draw_by_weight=False), DATA) / DATA.weights
    by_site = times.reshape(4, 6, 4).round(9)
    assert (by_site == by_site[..., :1]).all()
    assert by_site[..., 0].sum(axis=1).tolist() == [6] * 4
    half = by_group("site", share=0.5)(DATA, 0)
    assert (len(half), len(set(half["site"]))) == (12, 3)


def test_an_honest_tree_has_each_group_in_one_half():
    choosing = []

    def spy(view):
        choosing.append(view)
        return stump(view)

    sample = by_group("site", share=2 / 3)
    model = forest(DATA, learner=spy, size=1, sample=sample, honest=True, draw_by_weight=False)
    assert (len(choosing[0]), len(set(choosing[0]["site"]))) == (8, 2)
    assert np.count_nonzero(in_bag(model, DATA)) == 16
    with pytest.raises(ft.DataError, match="two groups"):
        forest(DATA, sample=by_group("site", share=0.1), honest=True)


def test_out_of_bag_by_group_is_the_error_on_new_groups():
    data, new = clustered(0, 150), clustered(1, 1000)

    def ratio(**options):
        model = ft.forest(data, partial(ft.cart, min_leaf=3), size=30, **options)
        own = np.mean((ft.out_of_bag(model, data) - data.y) ** 2) / data.y.var()
        return own / (ft.squared_error(model, new) / new.y.var())

    assert ratio() < 0.4
    assert ratio(sample=by_group("site")) == pytest.approx(1, abs=0.15)


def processes(workers):
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, pytest.param(processes, marks=pytest.mark.slow)]
)
def test_any_executor_gives_the_same_samples(pool):
    with pool(2) as executor:
        for options in (
            {},
            {"sample": by_group("site")},
            {"sample": by_group("site", 1), "honest": True},
        ):
            assert forest(DATA, executor=executor, **options) == forest(DATA, **options)


def test_equal_weights_are_drawn_as_a_plain_bootstrap():
    data = DATA.reweight(np.full(24, 0.3))
    plain = forest(data, sample=ft.bootstrap)
    assert forest(data).trees == forest(data, draw_by_weight=True).trees == plain.trees


def test_draws_follow_the_weights_and_carry_their_mean():
    data = ft.dataset({"x": range(4)}, [0.0] * 4, weights=[1, 1, 2, 6])
    weights = in_bag(forest(data, size=300), data)
    assert set(weights.sum(axis=1)) == {10}
    assert set(weights.flat) <= {0, 2.5, 5, 7.5, 10}
    assert weights.mean(axis=0) == pytest.approx(data.weights, abs=0.35)


def test_a_heavy_row_keeps_its_share_of_the_draws_and_is_sometimes_out_of_bag():
    is_rare = np.arange(200) < 20
    data = ft.dataset({"x": range(200)}, is_rare, weights=np.where(is_rare, 10, 1))
    weights = in_bag(forest(data, learner=ft.Leaf.of, size=300), data)[:, is_rare]
    assert weights.mean() == pytest.approx(10, rel=0.02)
    assert np.mean(weights == 0) == pytest.approx(0.1, abs=0.015)


def test_a_share_that_is_not_drawn_by_weight_keeps_the_weights():
    weights = in_bag(forest(DATA, share=0.5, draw_by_weight=False), DATA)
    assert ((weights == 0) | (weights == DATA.weights)).all()


@pytest.mark.parametrize("options", [{"share": 1}, {"sample": by_group("site", share=1)}])
def test_a_share_of_one_is_all_the_rows_with_their_weights(options):
    assert (in_bag(forest(DATA, **options), DATA) == DATA.weights).all()


HALVES = [{"share": 0.5}, {"sample": by_group("site", share=0.5)}]


@pytest.mark.parametrize("options", HALVES)
def test_half_of_the_rows_have_half_of_each_rows_weight_on_average(options):
    data = DATA.reweight(np.where(DATA.rows % 4, 1, 5))
    weights = in_bag(forest(data, learner=ft.Leaf.of, size=400, **options), data)
    for weight in 1, 5:
        assert weights[:, data.weights == weight].mean() == pytest.approx(weight / 2, rel=0.06)


@pytest.mark.parametrize("honest", [False, True])
@pytest.mark.parametrize("options", [*HALVES, {"sample": by_group("site")}])
def test_weighting_a_class_raises_its_recall_under_any_built_in_sample(options, honest):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(3000, 6))
    rare = rows[:, :3].sum(axis=1) + rng.normal(size=3000) > 2.2
    data = ft.dataset(rows[:400], rare[:400]).assign(extras={"site": np.arange(400) // 4})

    def recall(weight):
        weighted = data.reweight(np.where(data.y, weight, 1))
        model = ft.forest(weighted, size=15, honest=honest, **options)
        return ft.predict(model, rows[400:])[rare[400:]].mean()

    assert recall(10) > recall(1) + 0.1


def test_one_very_heavy_row_leaves_a_tree_many_of_the_others():
    data = ft.dataset({"x": range(400)}, [0.0] * 400, weights=[400] + [1] * 399)
    assert np.count_nonzero(in_bag(forest(data, share=0.5), data), axis=1).min() > 30


def test_a_light_row_that_was_left_out_is_not_out_of_bag_if_its_group_was_drawn():
    data = DATA.reweight(np.where(DATA.rows % 4, 1, 5))
    model = forest(data, size=1, sample=by_group("site", share=0.5))
    given = in_bag(model, data)[0] > 0
    in_drawn_group = np.isin(data["site"], data["site"][given])
    assert given.sum() < in_drawn_group.sum() == 12
    for again in model[:1], ft.loads(ft.dumps(model)), pickle.loads(pickle.dumps(model)):
        with pytest.warns(ft.DataWarning, match="12 rows were given to every tree"):
            assert np.isnan(ft.out_of_bag(again, data)).tolist() == in_drawn_group.tolist()
