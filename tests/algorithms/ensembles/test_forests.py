import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from toolz import compose

import functree as ft
from functree.ensemble import Forest
from tests.helpers import noisy

forest = partial(ft.forest, size=5, compiled=False)
shallow = partial(ft.cart, max_depth=3)
CLASSES, NUMBERS = noisy(40, classes=3, columns=4, gaps=0.1), noisy(40, classes=0, columns=6)


@pytest.mark.parametrize(
    "learner", [ft.cart, ft.id3, ft.c45, ft.j48, partial(ft.oblique, max_depth=1)]
)
def test_any_learner_makes_a_forest_that_averages_its_trees(learner):
    model = forest(CLASSES, learner, size=3)
    mean = np.mean([ft.predict_proba(tree, CLASSES) for tree in model.trees], axis=0)
    assert ft.predict_proba(model, CLASSES) == pytest.approx(mean)
    assert ft.predict(model, CLASSES).tolist() == mean.argmax(axis=1).tolist()
    assert len(set(model.trees)) == 3


def test_a_forest_is_a_value_that_its_seed_decides():
    model = forest(NUMBERS, shallow, seed=3)
    with ThreadPoolExecutor(2) as pool:
        again = forest(NUMBERS, shallow, seed=3, executor=pool)
    assert model == again == pickle.loads(pickle.dumps(model)) != forest(NUMBERS, shallow)
    assert hash(model) == hash(again)
    assert model[:2] == forest(NUMBERS, shallow, seed=3, size=2)
    leaves = sum(len(ft.leaves(tree)) for tree in model.trees)
    assert str(model) == f"<Forest of 5 trees, {leaves} leaves, regression: 0, 1, 2, 3, 4, 5>"
    with pytest.raises(AttributeError):
        model.trees = ()


@pytest.mark.parametrize(
    ("classes", "features", "count"),
    [(2, None, 4), (0, None, 6), (2, 7, 7), (2, 0.5, 9), (2, 1, 1), (2, 1.0, 18)],
)
def test_how_many_features_a_node_is_offered(classes, features, count):
    offered = []

    def spy(view, criterion):
        offered.append(view.schema.names)
        return ft.binary(view, criterion)

    data = noisy(30, classes=classes, columns=18)
    forest(data, partial(shallow, splitter=spy), size=2, features=features)
    assert set(map(len, offered)) == {count}
    assert count == 18 or len(set(offered)) > 2


def test_constant_features_are_never_drawn_so_no_leaf_comes_early():
    x = np.column_stack([np.zeros((20, 15)), np.arange(20)])
    model = forest(ft.dataset(x, np.arange(20) % 2), features=1)
    assert not any(leaf.loss for tree in model.trees for leaf in ft.leaves(tree))


def test_rows_are_drawn_with_replacement_or_as_a_share_or_in_halves():
    seen = []

    def spy(view):
        seen.append(view)
        return shallow(view)

    forest(NUMBERS, spy, size=1)
    forest(NUMBERS, spy, size=1, share=0.75)
    (honest,) = forest(NUMBERS, spy, size=1, share=0.75, honest=True).trees
    boot, share, half = seen
    assert (boot.weight, len(boot) < 40, len(share), share.weight, len(half)) == (
        40,
        True,
        30,
        30,
        15,
    )
    assert honest == ft.refit(shallow(half), share.without(half))


@pytest.mark.parametrize(
    "pruner",
    [
        ft.prune.cost_complexity(0.05),
        ft.prune.pessimistic(1),
        compose(ft.prune.collapse, ft.prune.upper_bound()),
    ],
)
def test_mapping_a_pruner_that_takes_no_rows_keeps_the_bags(pruner):
    model = forest(CLASSES, partial(ft.cart, min_leaf=2))
    assert model.map(pruner).trees == tuple(map(pruner, model.trees)) != model.trees
    assert model.map(pruner).bags == model.bags


@pytest.mark.parametrize(
    "f",
    [
        partial(ft.refit, view=CLASSES),
        ft.prune.reduced_error(CLASSES),
        ft.prune.replacement(lambda tree: ft.error(tree, CLASSES)),
        compose(ft.prune.collapse, ft.prune.reduced_error(CLASSES)),
        lambda tree: min(tree, ft.cut(tree, [0]), key=partial(ft.error, view=CLASSES)),
    ],
)
def test_after_a_map_that_may_have_seen_the_data_nothing_is_read_out_of_bag(f):
    with pytest.raises(ft.ArgumentError, match="may have seen other rows"):
        ft.out_of_bag(forest(CLASSES, size=12).map(f), CLASSES)


def test_trees_that_know_other_classes_and_features_are_aligned():
    model = Forest([ft.Leaf.from_counts({"b": 1, "c": 3}), ft.Leaf("a")])
    assert ft.classes(model).tolist() == ["b", "c", "a"]
    assert ft.predict_proba(model, {"x": [1]}).tolist() == [[0.125, 0.375, 0.5]]
    narrow = forest(NUMBERS, lambda view: shallow(view.select([4, 2])))
    matrix = np.column_stack([NUMBERS[at] for at in range(6)])
    assert ft.predict(narrow, matrix) == pytest.approx(ft.predict(narrow, NUMBERS))


def test_costs_decide_a_forests_class():
    data = noisy(30)
    model = forest(data, partial(ft.cart, max_depth=0, target=ft.Costs([[0, 1], [99, 0]])))
    assert set(ft.predict(model, data)) == {1}


def test_rows_of_weight_zero_are_as_if_absent():
    x, y = np.arange(12.0)[:, None], np.arange(12.0) ** 2
    weighted = ft.dataset(x, y, weights=[0, 0] + [1] * 10)
    assert forest(weighted) == forest(ft.dataset(x[2:], y[2:]))


@pytest.mark.parametrize("y", [["a"], [2.5], ["a"] * 4])
def test_one_row_or_one_class(y):
    data = ft.dataset({"x": range(len(y))}, y)
    assert ft.predict(forest(data), {"x": [7, None]}).tolist() == y[:1] * 2
    assert ft.predict(forest(data), {"x": []}).shape == (0,)


def test_several_outputs_and_no_target_at_all():
    x = np.random.default_rng(0).random((20, 3))
    for data in ft.dataset(x, x[:, :2] * 2), ft.dataset(x, task="unsupervised"):
        model = forest(data, shallow)
        mean = np.mean([ft.predict(tree, x) for tree in model.trees], axis=0)
        assert mean.ndim == 2
        assert ft.predict(model, x) == pytest.approx(mean)


def test_a_survival_forest_gives_the_median_of_its_mean_curve():
    rng = np.random.default_rng(0)
    table = {"x": rng.random(40), "days": np.arange(1.0, 41), "died": rng.random(40) < 0.8}
    data = ft.dataset(table, "days", event="died")
    model, rows = forest(data, shallow), {"x": [0.1, 0.9, None]}
    curves = ft.apply(model, rows, lambda leaf: leaf.prediction.at(data.y))
    assert ft.predict(model, rows).tolist() == [
        min(data.y[curve <= 0.5], default=np.inf) for curve in curves
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size"),
        ({"features": 7}, "as a count"),
        ({"features": 1.5}, "as a share"),
        ({"features": "sqrt"}, "features"),
        ({"features": True}, "features"),
        ({"share": 0}, "share"),
        ({"honest": "yes"}, "honest"),
        ({"draw_by_weight": "yes"}, "draw_by_weight"),
        ({"sample": "blocks"}, "sample"),
        ({"sample": lambda view, seed: view.rows}, "must give a view"),
        ({"sample": lambda view, seed: view.filter(view.rows < 0)}, "no rows"),
        ({"sample": lambda view, seed: (view, view), "honest": True}, "already gives a pair"),
        ({"sample": lambda view, seed: view, "share": 0.5}, "cannot be combined"),
        ({"sample": lambda view, seed: view, "draw_by_weight": True}, "cannot be combined"),
        ({"seed": -1}, "seed"),
        ({"executor": 2}, "Executor"),
        ({"tasks": 0}, "tasks"),
        ({"learner": "cart"}, "learner"),
        ({"learner": len}, "(?s)must be a Leaf.*tree 0"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        forest(NUMBERS, **options)


@pytest.mark.parametrize("trees", [[], [1], ft.Leaf(1.0), [ft.Leaf(1.0), ft.Leaf("a")]])
def test_a_forest_by_hand_is_checked(trees):
    with pytest.raises(ft.FunctreeError, match=r"[Tt]ree"):
        Forest(trees)


@pytest.mark.parametrize("data", [CLASSES, NUMBERS, ft.datasets.watermelon_2a()])
def test_ensembles_are_equivalent_with_and_without_the_engine(data):
    pytest.importorskip("numba")
    fast = ft.compiled(data, strict=True)
    for make in partial(ft.forest, size=3), partial(ft.boost, rounds=3, features=2, share=0.8):
        ours, plain = make(fast), make(data, compiled=False)
        assert all(map(ft.equivalent, ours.trees, plain.trees))
        assert ft.predict(ours, data).tolist() == pytest.approx(ft.predict(plain, data).tolist())


def test_copies_of_a_column_share_its_importance():
    x = np.arange(100)
    data = ft.dataset(np.c_[x, x, x, x], x >= 50)
    for features in None, 1.0:
        shares = ft.importances(forest(data, size=120, features=features))
        assert list(shares.values()) == pytest.approx([0.25] * 4, abs=0.1)


def test_reversing_the_columns_moves_importances_no_more_than_a_new_seed_does():
    rng = np.random.default_rng(0)
    data = ft.dataset(rng.integers(0, 2, (12, 20)).astype(float), np.arange(12) % 2)
    backwards = data.select(data.schema.names[::-1])

    def shares(view, **options):
        found = ft.importances(forest(view, size=60, features=1.0, **options))
        return np.array([found[name] for name in data.schema.names])

    usual = shares(data)
    by_order = abs(shares(backwards) - usual).sum()
    by_seed = abs(shares(data, seed=1) - usual).sum()
    assert by_order < 1.25 * by_seed


def test_rows_drawn_by_weight_make_class_weights_count():
    rng = np.random.default_rng(0)
    data = ft.dataset(rng.random((60, 2)), np.arange(60) % 3 == 0)
    new = rng.random((200, 2))

    def positives(weight):
        weighted = data.reweight(np.where(data.y, weight, 1))
        return ft.predict(forest(weighted), new).sum()

    assert positives(0.01) < 10 < positives(1) < 120 < positives(100)


def test_a_survival_forest_has_leaves_of_15_unless_its_learner_has_a_limit():
    rng = np.random.default_rng(0)
    data = ft.dataset(rng.random((120, 2)), rng.random(120), event=rng.random(120) < 0.8)

    def smallest(view, learner=ft.cart):
        model = forest(view, learner, size=2)
        return min(leaf.weight for tree in model.trees for leaf in ft.leaves(tree))

    assert 15 <= smallest(data) < 20
    assert 15 <= smallest(data, partial(ft.cart, criterion=ft.survival.logrank())) < 20
    assert smallest(data.reweight(data.weights / 128)) == smallest(data) / 128
    assert smallest(data, partial(ft.cart, min_leaf=3)) < 15
    assert smallest(data.filter(data.rows < 16)) < 8


def test_a_summed_target_for_classes_is_refused_at_the_fit():
    class Vote(ft.targets.Summed):
        task = "classification"

        def values(self, view):
            return view.class_codes[:, None]

        def prediction_of(self, sums):
            return 1.0 * (sums[..., 1] > sums[..., 0] / 2)

        def loss_of(self, sums):
            return np.minimum(sums[..., 1], sums[..., 0] - sums[..., 1])

    def criterion(table):
        return -Vote().loss_of(table.sums).sum(axis=-1)

    with pytest.raises(ft.PartError, match="the target Vote keeps none"):
        forest(noisy(20), partial(ft.cart, target=Vote(), criterion=criterion))


def stump(view, searched):
    winner = ft.best(ft.binary(searched, ft.gain(ft.variance)))
    leaves = [ft.Leaf.of(part) for part in view.partition(winner.predicate)]
    return ft.Split(winner.predicate, leaves, ft.Leaf.of(view))


def test_a_learner_that_ignores_the_draw_is_told_once():
    with pytest.warns(ft.DataWarning, match=r"view\.offered\(\)") as told:
        forest(NUMBERS, lambda view: stump(view, view), features=1)
    assert len(told) == 1
    forest(NUMBERS, lambda view: stump(view, view), features=1.0)
    obedient = forest(NUMBERS, lambda view: stump(view, view.offered()), features=1)
    assert len({tree.predicate.feature for tree in obedient.trees}) > 1


def test_a_root_that_pruning_raised_is_no_cause_for_a_warning():
    def second_level(view):
        return max(shallow(view).children, key=lambda child: child.size)

    assert forest(NUMBERS, second_level, features=1).trees[0].size > 1


def test_trees_for_different_outputs_are_refused():
    table = {"x": [1, 2, 3], "p": [1.0, 2.0, 2.0], "q": [3.0, 5.0, 6.0]}
    trees = [ft.cart(ft.dataset(table, outputs)) for outputs in (["p", "q"], ["q", "p"])]
    with pytest.raises(ft.ArgumentError, match="different outputs"):
        Forest(trees)
