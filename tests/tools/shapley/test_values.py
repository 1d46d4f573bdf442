"""SHAP values against Shapley's formula through `predict`, and against the shap package."""

from functools import partial
from itertools import combinations
from math import factorial

import numpy as np
import pytest
from attrs import evolve, frozen
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import functree as ft
from functree.exchange import from_model
from functree.testing import strategies
from functree.tools.shapley import paths, subsets

close = partial(assert_allclose, rtol=1e-9, atol=1e-11, strict=True)


def output(model, table):
    if isinstance(model, ft.ensemble.Boosted):
        return model.raw(table)
    return (ft.predict_proba if model.schema.classes else ft.predict)(model, table)


def shapley(worth, names):
    count = len(names)
    sets = [frozenset(s) for size in range(count + 1) for s in combinations(names, size)]
    worths = {s: worth(s) for s in sets}

    def value(name):
        return sum(
            factorial(len(s)) * factorial(count - len(s) - 1) * (worths[s | {name}] - worths[s])
            for s in sets
            if name not in s
        ) / factorial(count)

    return np.stack([value(name) for name in names], axis=1)


def through_predict(model, table, said=output):
    def worth(known):
        return said(model, {k: x if k in known else [None] * len(x) for k, x in table.items()})

    return shapley(worth, list(table))


def sharing(tree, table):
    """The default game: a test that places gaps finds all rows unknown if it lacks a column."""

    def worth(known):
        def rebuilt(node, children):
            if not children:
                return node
            test = node.predicate
            if isinstance(test, ft.MissingTo | ft.IsMissing) and not known.issuperset(
                getattr(test, "features", None) or [test.feature]
            ):
                return ft.Split(lambda view: np.full(len(view), -1), children, node.leaf)
            return ft.Split(test, children, node.leaf)

        blanked = {k: x if k in known else [None] * len(x) for k, x in table.items()}
        return output(ft.fold(rebuilt, tree), blanked)

    return shapley(worth, list(table))


@pytest.mark.filterwarnings("ignore::functree.DataWarning")
@given(st.data())
def test_any_tree_has_the_values_of_shapleys_formula(data):
    view = data.draw(strategies.views(min_rows=8, max_rows=20))
    tree = data.draw(strategies.trees(view))
    table = {name: view[name] for name in view.schema.names}
    scale = 1 if view.schema.classes else max(abs(leaf.prediction) for leaf in ft.leaves(tree))
    same = partial(close, atol=1e-11 * scale)
    same(ft.shap_values(tree, view, absent="missing"), through_predict(tree, table))
    same(ft.shap_values(tree, table), sharing(tree, table))


RANDOM = np.random.default_rng(0)
X, Z, W = RANDOM.normal(size=(3, 80))
COLOUR = RANDOM.choice(["red", "green", "blue", "grey"], 80)
Y = X * (COLOUR == "red") + (X + Z > 0) + W / 2
LABELS = np.digitize(Y, [0, 1])
TABLE = {"x": np.where(RANDOM.random(80) < 0.2, np.nan, X), "colour": COLOUR, "z": Z, "w": W}
NEW = {
    "x": [0.3, None, -1, 2, None],
    "colour": ["red", "blue", "unseen", None, "red"],
    "z": [0.1, 1, -2, None, -0.5],
    "w": [1, -1, 0, 0.5, None],
}
NUMBERS, CLASSES = ft.dataset(TABLE, Y), ft.dataset(TABLE, LABELS)
dividing = partial(ft.cart, missing=ft.missing.fractions)
forest = partial(ft.forest, learner=dividing, size=3, compiled=False)
boost = partial(ft.boost, rounds=3, missing=ft.missing.fractions, compiled=False)


class Slopes(ft.Mean):
    def fit(self, view):
        slope = float(view.y.mean())
        return lambda rows: slope * np.nan_to_num(rows["w"], nan=0.2)


class Sharpened(ft.ensemble.Forest):
    def predict(self, view):
        return ft.ensemble.Forest.predict(self, view) ** 3


@frozen
class Positive:
    feature: str

    def __call__(self, view):
        return view[self.feature] > 0


def by_hand(test):
    inner = ft.Split(ft.Threshold("z", 0), [ft.Leaf(1.0), ft.Leaf(5.0, weight=2)])
    return ft.Split(test, [inner, ft.Leaf(-2.0)], evolve(inner.leaf, schema=NUMBERS.schema))


MODELS = {
    "regression": lambda: ft.cart(NUMBERS),
    "multiway, with empty leaves": lambda: ft.id3(CLASSES),
    "j48": lambda: ft.j48(CLASSES),
    "one leaf": lambda: ft.cart(CLASSES, max_depth=0),
    "several outputs": lambda: ft.cart(ft.dataset(TABLE, np.c_[Y, Z]), max_depth=4),
    "forest": lambda: forest(CLASSES),
    "forest of unlike classes": lambda: ft.ensemble.Forest(
        [ft.cart(ft.dataset(TABLE, LABELS.clip(1)), max_depth=2), ft.cart(CLASSES, max_depth=2)]
    ),
    "boosted numbers": lambda: boost(NUMBERS),
    "boosted two classes": lambda: boost(ft.dataset(TABLE, Y > 0.5)),
    "boosted three classes": lambda: boost(CLASSES),
    "boosted for no rounds": lambda: boost(CLASSES)[:0],
    "oblique": lambda: by_hand(ft.Linear({"x": 1, "w": -1}, 0)),
    "formula": lambda: by_hand(ft.Threshold(ft.Formula("*", ["x", "w"]), 0)),
    "formula that fills gaps": lambda: by_hand(ft.Threshold(ft.Formula(np.nan_to_num, ["x"]), 0)),
    "surrogates": lambda: ft.rpart(CLASSES),
    "own test of one column": lambda: by_hand(Positive("x")),
    "own test that does not say": lambda: by_hand(lambda view: view["x"] > view["w"]),
    "leaves that hold models": lambda: ft.cart(NUMBERS, target=Slopes(), max_depth=2),
    "a forest that predicts otherwise": lambda: Sharpened(forest(NUMBERS).trees),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_game_is_that_of_predict(name):
    model = MODELS[name]()
    expected = through_predict(model, NEW)
    close(ft.shap_values(model, NEW), expected)
    assert ft.shap_values(model, {name: [] for name in NEW}).shape == (0, *expected.shape[1:])


@pytest.mark.parametrize("data", [NUMBERS, CLASSES])
@pytest.mark.parametrize(
    "learn", [partial(ft.forest, size=3, share=1), partial(ft.boost, rounds=3)]
)
def test_a_default_ensemble_is_measured_from_its_mean_or_else_from_a_row_of_gaps(learn, data):
    model = learn(data, compiled=False)
    mean = np.average(output(model, data), axis=0, weights=data.weights)
    close(ft.shap_values(model, NEW).sum(axis=1), output(model, NEW) - mean)
    close(ft.shap_values(model, NEW, absent="missing"), through_predict(model, NEW))


@pytest.mark.parametrize(
    "root", [ft.IsMissing("x"), ft.MissingTo(ft.Linear({"x": 1, "w": 1}, 0), 1)]
)
def test_both_games_where_gaps_are_placed(root):
    below = ft.cart(NUMBERS, missing=ft.missing.heaviest, max_depth=3)
    tree = ft.Split(root, below.children, below.leaf)
    close(ft.shap_values(tree, NEW), sharing(tree, NEW))
    close(ft.shap_values(tree, NEW, absent="missing"), through_predict(tree, NEW))
    assert not np.allclose(sharing(tree, NEW), through_predict(tree, NEW))


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("kind", [RandomForestClassifier, RandomForestRegressor])
def test_converted_trees_have_the_values_of_the_shap_package(kind, gaps):
    shap = pytest.importorskip("shap")
    random = np.random.default_rng(1)
    x = random.normal(size=(200, 15)).astype(np.float32).astype(float)
    y = np.digitize(x[:, :5].sum(axis=1), [-1, 1])
    x[random.random(x.shape) < gaps] = np.nan
    theirs = kind(3, random_state=0).fit(x, y)
    ours = ft.ensemble.Forest(map(from_model, theirs.estimators_))
    for model, converted in (theirs, ours), (theirs.estimators_[0], ours.trees[0]):
        close(ft.shap_values(converted, x[:40]), shap.TreeExplainer(model).shap_values(x[:40]))


def test_a_function_of_leaves_explains_survival():
    table = TABLE | {"days": np.exp(Y), "died": np.arange(80) % 4 > 0}
    tree = ft.ctree(ft.dataset(table, target="days", event="died"))

    def alive(leaf):
        return leaf.prediction.at([1, 2])

    expected = through_predict(tree, NEW, partial(ft.apply, f=alive))
    assert expected.any()
    close(ft.shap_values(tree, NEW, f=alive, absent="missing"), expected)
    with pytest.raises(ft.DataError, match=r"finite numbers.*Curve.*Pass an f"):
        ft.shap_values(tree, NEW)


def test_a_deep_tree_of_many_columns_keeps_its_digits():
    """The leaf at the end is reached only if all 60 columns pass, so they share its rise."""
    tree = ft.Leaf(1e9 + 1)
    for at in range(1200):
        tree = ft.Split(ft.Threshold(at % 60, 0), [tree, ft.Leaf(1e9, float(at < 60) * (at + 1))])
        tree = evolve(tree, leaf=ft.Leaf(1e9, at + 2))
    values = ft.shap_values(tree, np.zeros((1, 60)))
    close(values, np.full((1, 60), (1 - 0.5**60) / 60))


def test_the_columns_are_the_inputs_of_formulas_or_else_those_of_the_table():
    tree = ft.cart(NUMBERS.select([ft.Formula("+", ["z", "x"]), "w"]), max_depth=2)
    close(ft.shap_values(tree, NEW), through_predict(tree, {k: NEW[k] for k in "zxw"}))
    bare = ft.Split(ft.Threshold("z", 0), [ft.Leaf(0.0), ft.Leaf(2.0)])
    close(ft.shap_values(bare, NEW)[0], np.array([0.0, 0, 1, 0]))


@pytest.mark.parametrize("name", ["forest", "surrogates"])
def test_blocks_of_rows_change_nothing(name, monkeypatch):
    model, rows = MODELS[name](), CLASSES.filter(Z > 1)
    expected = ft.shap_values(model, TABLE)[Z > 1]
    for module, constant in (paths, "_CELLS"), (paths, "_ANSWERS"), (subsets, "_COPIES"):
        monkeypatch.setattr(module, constant, 100)
    close(ft.shap_values(model, rows), expected)


def test_the_limit_counts_the_columns_that_one_tree_reads():
    trees = [by_hand(ft.Linear({"z": 1, name: 1}, 0)) for name in "xw"]
    model = ft.ensemble.Forest([*trees, ft.cart(NUMBERS), by_hand(Positive("x"))])
    close(ft.shap_values(model, NEW, max_columns=2), through_predict(model, NEW))
    with pytest.raises(ft.LimitError, match=r"subset of 2 columns.*max_columns is 1"):
        ft.shap_values(model, NEW, max_columns=1)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (ft.cart, {}, "model must be a Leaf or a Split"),
        (ft.Leaf(1.0), {"absent": "gap"}, "absent"),
        (ft.Leaf(1.0), {"max_columns": 21}, "max_columns"),
        (ft.Leaf(1.0), {"f": repr}, "results of f include"),
        (ft.Leaf(np.inf), {}, "leaves' values include inf"),
        (by_hand(ft.Threshold("id", 0)), {}, "reads 'id', but its features are 'x'"),
    ],
)
def test_refusals_name_the_cause(model, options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.shap_values(model, NEW, **options)
