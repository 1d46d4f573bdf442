from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import functree as ft
from tests.helpers import noisy

GRADES = ["low", "middle", "high", "top"]
NUMBERS = noisy(60, classes=0)
CLASSES = noisy(60)
VALUES = {
    "dose": [-1, 0, 1, 2, 2.5, 3, 4, 9, None],
    "grade": [*GRADES, None],
    "age": [0, 1, 2, 3, None],
    "site": ["a", "b", "c", None],
}
GRID = dict(zip(VALUES, map(list, zip(*product(*VALUES.values()), strict=True)), strict=True))


def table(seed, classes, gaps):
    """Outcomes that are noise, so that a free tree is far from monotone."""
    rng = np.random.default_rng(seed)
    columns = {"dose": range(5), "grade": GRADES, "age": range(4), "site": "abc"}
    cells = {
        name: [None if rng.random() < gaps else known[rng.integers(len(known))] for _ in range(40)]
        for name, known in columns.items()
    }
    y = rng.permutation(40) % 2 if classes else rng.exponential(size=40)
    return ft.dataset(cells, y, ordinal={"grade": GRADES}, weights=rng.uniform(0.5, 3, 40))


def rises(model, name):
    """The changes in the answer along one column, with every setting of the others."""
    said = ft.predict_proba(model, GRID)[:, 1] if model.schema.classes else ft.predict(model, GRID)
    cube = said.reshape([len(values) for values in VALUES.values()])
    return np.diff(np.moveaxis(cube, list(VALUES).index(name), 0)[:-1], axis=0)


def forest(view, monotone):
    learner = partial(ft.cart, monotone=monotone, max_depth=4)
    return ft.forest(view, learner, size=2, compiled=bool(view.context.engine))


def boost(view, **options):
    return ft.boost(view, rounds=3, rate=0.7, compiled=bool(view.context.engine), **options)


def pruned(view, monotone):
    return ft.prune.cost_complexity(0.01)(ft.cart(view, monotone=monotone))


ANY_TASK = [
    ft.cart,
    partial(ft.cart, max_leaves=7),
    partial(ft.cart, missing=ft.missing.heaviest),
    partial(ft.cart, splitter=ft.learn_missing(), max_depth=4),
    partial(ft.cart, splitter=ft.ensemble.random_cuts(count=1)),
    partial(ft.cart, interactions=[["dose", "age"], ["dose", "grade"]]),
    pruned,
    forest,
    boost,
    partial(boost, bins=3, share=0.8),
]
REGRESSION = [
    partial(ft.cart, target=ft.Median()),
    partial(ft.cart, target=ft.targets.Poisson()),
    partial(boost, loss=ft.ensemble.Absolute()),
    partial(boost, loss=ft.ensemble.Quantile(0.8), share=0.8),
    partial(boost, loss=ft.ensemble.Huber()),
    partial(boost, loss=ft.ensemble.Poisson()),
]
CASES = [*product(ANY_TASK, [False, True]), *product(REGRESSION, [False])]
DIRECTIONS = st.fixed_dictionaries(
    {"dose": st.sampled_from([1, -1]), "grade": st.sampled_from([1, -1, 0])}
)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("learner", "classes"), CASES)
@settings(max_examples=3, deadline=None, derandomize=True, phases=[Phase.generate])
@given(seed=st.integers(0, 10_000), gaps=st.sampled_from([0.15, 0]), monotone=DIRECTIONS)
def test_a_model_is_monotone_on_any_rows(learner, classes, compiled, seed, gaps, monotone):
    data = table(seed, classes, gaps)
    model = learner(data, monotone=monotone)
    if compiled:
        pytest.importorskip("numba")
        plain = model
        model = learner(ft.compiled(data), monotone=monotone)
        assert rises(model, "age") == pytest.approx(rises(plain, "age"), abs=1e-9)
    for name, direction in monotone.items():
        assert (direction * rises(model, name)).min() >= -1e-12


def test_a_free_tree_fails_that_test_and_a_constrained_one_still_uses_the_column():
    data = table(0, False, 0.15)
    assert rises(ft.cart(data), "dose").min() < -0.1
    for name, direction in product(["dose", "grade"], [1, -1]):
        assert (direction * rises(ft.cart(data, monotone={name: direction}), name)).max() > 0.1


def test_data_that_is_monotone_already_gets_the_free_tree():
    x = np.random.default_rng(0).random(30)
    data = ft.dataset({"x": x}, -(x**3))
    assert ft.cart(data, monotone={"x": -1}) == ft.cart(data, monotone={"x": 0}) == ft.cart(data)
    assert ft.cart(data, monotone={"x": 1}).size == 1


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e6)])
def test_the_units_of_the_target_make_no_difference(scale, shift):
    grow = partial(ft.cart, monotone={0: 1, 1: -1})
    moved = grow(NUMBERS.assign(target=NUMBERS.y * scale + shift))
    expected = ft.predict(grow(NUMBERS), NUMBERS)
    assert (ft.predict(moved, NUMBERS) - shift) / scale == pytest.approx(expected)


def test_a_clipped_leaf_reports_its_real_loss_and_the_tree_is_a_plain_value():
    tree = ft.cart(NUMBERS, monotone={0: 1, 1: 1})
    means = ft.node_sums(tree, NUMBERS, NUMBERS.y) / ft.node_sums(tree, NUMBERS, np.ones(60))
    assert [node.prediction for node in ft.nodes(tree)] != pytest.approx(means)
    assert sum(x.loss for x in ft.leaves(tree)) == pytest.approx(
        60 * ft.squared_error(tree, NUMBERS)
    )
    for each in tree, ft.cart(CLASSES, monotone={0: 1, 1: 1}):
        assert ft.loads(ft.dumps(each)) == each


MONOTONE = partial(ft.cart, monotone={0: 1})


class Range(ft.Mean):
    def fit(self, view):
        return view.y.min(), view.y.max()

    def losses(self, prediction, view):
        return np.zeros(len(view))


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: ft.cart(NUMBERS, monotone=[1, 0, 0]), "takes a dict"),
        (lambda: ft.cart(NUMBERS, monotone={"x": 1}), "no feature.* 'x'"),
        (lambda: ft.cart(NUMBERS, monotone={0: 2}), r"monotone\[0\]"),
        (lambda: ft.cart(ft.datasets.weather(), monotone={"outlook": 1}), "declare it ordinal"),
        (lambda: MONOTONE(noisy(classes=3)), "one number"),
        (lambda: MONOTONE(NUMBERS.assign(target=np.c_[NUMBERS.y, NUMBERS.y])), "one number"),
        (lambda: MONOTONE(NUMBERS.assign(task="unsupervised")), "one number"),
        (lambda: MONOTONE(NUMBERS.assign(target=NUMBERS.y + 1, event=[1] * 60)), "one number"),
        (lambda: MONOTONE(NUMBERS, target=Range()), "one number"),
        (lambda: boost(noisy(classes=3), monotone={0: 1}), "single raw score"),
        (lambda: MONOTONE(NUMBERS, state=[0]), "your own inherit"),
        (lambda: MONOTONE(NUMBERS, missing=ft.missing.surrogates()), "no surrogates"),
        (lambda: MONOTONE(NUMBERS, splitter=ft.ensemble.random_projections()), "no threshold"),
        (
            lambda: MONOTONE(NUMBERS, splitter=lambda v, c: ft.score(v, c, [lambda v: v[0] > 0.5])),
            "may read 0",
        ),
    ],
)
def test_what_would_not_be_monotone_is_refused(fit, message):
    with pytest.raises(ft.FunctreeError, match=message):
        fit()


def test_a_learners_own_constraint_survives_a_losss_leaf_values():
    learner = partial(ft.cart, monotone={"dose": 1}, max_depth=3)
    model = boost(table(0, 0, 0.1), learner=learner, loss=ft.ensemble.Absolute())
    assert 0 <= rises(model, "dose").min() < rises(model, "dose").max()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("direction", [1, -1])
def test_false_is_below_true(direction, first, compiled):
    if compiled:
        pytest.importorskip("numba")
    rng = np.random.default_rng(0)
    cells = {"flag": [first, not first] * 40, "x": rng.integers(8, size=80)}
    data = ft.dataset(cells, rng.random(80), compiled=compiled)
    tree = ft.cart(data, monotone={"flag": direction})
    off, on = (ft.predict(tree, {"flag": [flag] * 8, "x": range(8)}) for flag in (False, True))
    assert 0 <= (direction * (on - off)).min() < (direction * (on - off)).max()


def test_a_model_that_is_continued_keeps_its_constraint():
    data = table(0, 0, 0.1)
    boost = partial(ft.boost, compiled=False)
    first = boost(data, rounds=3, monotone={"dose": 1})
    model = boost(data, rounds=6, start=first)
    assert model == boost(data, rounds=9, monotone={"dose": 1})
    assert rises(model, "dose").min() >= 0 > rises(boost(data, rounds=9), "dose").min()
