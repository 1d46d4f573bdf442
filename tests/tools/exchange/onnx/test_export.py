"""ONNX Runtime gives functree's answers, or the model is refused."""

import json
import pickle
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

import functree as ft
from functree.exchange import Among, Objective, from_model, to_onnx
from functree.missing import undivided
from functree.testing import strategies
from tests.tools.exchange.tables import numbers, towns, with_new_town

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

# The rows are made of gaps and new levels on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:Every level of column")
NAMES = ["it's", 'a "b"', "größe", "年齢", "a [mm]", "prediction", "probabilities", "Concat_0", 7]
LEVELS = [
    "café",
    "o'clock",
    '"',
    "a, b",
    "雨",
    "x\\y",
    "two\nlines",
    "Z",
    *map("n{}".format, range(70)),
]


def run(exported, rows):
    """Feed a table to ONNX Runtime as the manual says."""
    onnx.checker.check_model(exported, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.SerializeToString(), options)
    columns = {str(name): rows[name] for name in rows}
    feed = {}
    for each in session.get_inputs():
        cells = columns[each.name]
        if each.type == "tensor(string)":
            values = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
        else:
            values = np.array(cells, float)
        feed[each.name] = values.reshape(-1, 1)
    return session.run(None, feed)[0]


def assert_runs_alike(model, rows):
    expected = (ft.predict_proba if model.schema.classes else ft.predict)(model, rows)
    np.testing.assert_allclose(run(to_onnx(model), rows), expected, 1e-9, 1e-9, strict=True)


def predicates_in(model):
    trees = getattr(model, "trees", [model])
    tests = [node.predicate for tree in trees for node in ft.nodes(tree) if node.children]
    return [getattr(test, "predicate", test) for test in tests]


def awkward_rows(model, seed=0, size=300):
    """Cells on and beside the model's cuts, infinities, gaps, and known and new levels."""
    rng = np.random.default_rng(seed)
    tests = predicates_in(model)
    rows = {}
    for feature in model.schema.features:
        if feature.kind == "continuous":
            own = [test for test in tests if test.feature == feature.name]
            cuts = [x for test in own for x in getattr(test, "cuts", [getattr(test, "value", 0)])]
            with np.errstate(over="ignore"):
                beside = [np.nextafter(cut, end) for cut in cuts for end in (-np.inf, np.inf)]
            cells = [*cuts, *beside, 0.0, np.inf, -np.inf]
        else:
            cells = [*feature.levels]
            cells += ["new"] * all(isinstance(level, str) for level in feature.levels)
        picked = rng.integers(len(cells), size=size) if cells else np.zeros(size, int)
        is_gap = (rng.random(size) < 0.15) | (not cells)
        rows[feature.name] = [
            None if gap else cells[at] for gap, at in zip(is_gap, picked, strict=True)
        ]
    return rows


@given(strategies.trees())
def test_any_tree_of_simple_tests(tree):
    tree = undivided(tree)
    if any(isinstance(test, ft.Linear) for test in predicates_in(tree)):
        with pytest.raises(ft.DataError, match="the test Linear"):
            to_onnx(tree)
    else:
        assert_runs_alike(tree, awkward_rows(tree))


INTERVALS = ft.concat(ft.quantile_intervals(5), ft.multiway)
LEARNERS = {
    "cart": ft.cart,
    "learned gaps": partial(ft.cart, splitter=ft.learn_missing()),
    "multiway": partial(ft.grow, splitter=INTERVALS, stop=ft.stop.max_depth(3)),
    "forest": partial(ft.forest, size=3),
    "shallow forest": partial(ft.forest, learner=partial(ft.cart, max_depth=2), size=3),
    "boosting": partial(ft.boost, rounds=4, rate=0.7, min_hessian=0),
}


@pytest.mark.parametrize("name", LEARNERS)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=3, max_size=3, unique=True),
    levels=st.sampled_from([2, 5, 9, len(LEVELS)]),
    classes=st.sampled_from([0, 2, 3]),
    gaps=st.sampled_from([0, 0.2]),
    seed=st.integers(0, 999),
)
def test_grown_models_on_tables_with_awkward_names(name, names, levels, classes, gaps, seed):
    rng = np.random.default_rng(seed)
    order = ["low", "mid", "high", "top"]
    columns = [
        rng.normal(size=30).round(1) * 10.0 ** rng.integers(-300, 300),
        pd.Categorical(rng.choice(LEVELS[:levels], 30), LEVELS[:levels]),
        pd.Categorical(rng.choice(order, 30), order, ordered=True),
    ]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True))).mask(rng.random((30, 3)) < gaps)
    y = rng.permutation(30) % classes if classes else rng.normal(size=30)
    model = undivided(LEARNERS[name](ft.dataset(frame, y, nominal=[names[1]], compiled=False)))
    assert_runs_alike(model, awkward_rows(model, seed))


@pytest.mark.parametrize("learner", [ft.j48, ft.id3, ft.ctree, *LEARNERS.values()])
def test_models_from_the_engine_and_the_recipes(learner):
    pytest.importorskip("numba")
    X, y = towns(0, 3)
    model = undivided(learner(ft.dataset(X, y, compiled=True)))
    assert_runs_alike(model, awkward_rows(model))
    assert_runs_alike(model, with_new_town(X))


@pytest.mark.parametrize("learner", [partial(ft.forest, size=3), partial(ft.boost, rounds=5)])
def test_a_default_ensemble_needs_no_undivided(learner):
    model = learner(ft.dataset(*towns()))
    assert_runs_alike(model, awkward_rows(model))


def test_a_chain_of_tests_of_one_column_whose_leaves_differ_only_in_class():
    tree = ft.Leaf("rest")
    for at, level in enumerate("abcde"):
        others = [other for other in "abcdef" if other != level]
        test = ft.MissingTo(ft.Levels("c", [[level], others]), 1)
        tree = ft.Split(test, [ft.Leaf(f"class {at}"), tree])
    labels = [*(f"class {at}" for at in range(5)), "rest"]
    tree = ft.refit(tree, ft.dataset({"c": list("abcdef")}, labels))
    assert_runs_alike(tree, {"c": [*"abcdefg", None]})


def test_a_test_of_thousands_of_levels():
    levels = [f"plate {number}" for number in range(4000)]
    leaves = [ft.Leaf(float(number)) for number in range(4000)]
    tree = undivided(ft.Split(ft.Levels.each("plate", levels), leaves))
    assert_runs_alike(tree, {"plate": [*levels, "new", None]})


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "sklearn"])
@pytest.mark.parametrize("classes", [2, 3])
def test_converted_boosting(library, classes):
    module = pytest.importorskip(library, "3.1" if library == "xgboost" else None)
    if library == "xgboost":
        source = module.XGBClassifier(n_estimators=3, enable_categorical=True, n_jobs=1)
    elif library == "lightgbm":
        source = module.LGBMClassifier(n_estimators=3, min_data_per_group=5, n_jobs=1, verbose=-1)
    else:
        source = HistGradientBoostingClassifier(max_iter=3)
    model = from_model(source.fit(*towns(0, classes)))
    assert_runs_alike(model, awkward_rows(model))


def test_a_converted_forest():
    model = from_model(
        RandomForestClassifier(3, max_depth=5, random_state=0).fit(*numbers(0, 3, False))
    )
    assert_runs_alike(model, awkward_rows(model))


class Doubled(ft.ensemble.Squared):
    def gradients(self, raw, view):
        return 2 * (raw - view.y)


@pytest.mark.parametrize(
    "loss",
    [
        ft.ensemble.Poisson(),
        ft.ensemble.Tweedie(1.3),
        ft.ensemble.Absolute(),
        ft.ensemble.Huber(),
        ft.ensemble.Quantile(0.9),
        Doubled(),
    ],
    ids=lambda loss: type(loss).__name__,
)
def test_the_links_of_the_losses(loss):
    model = ft.boost(ft.dataset(*numbers(), compiled=False), loss=loss, rounds=2)
    assert_runs_alike(undivided(model), awkward_rows(model))


@pytest.mark.parametrize("offset", ["years", ft.Formula(np.log, ["years"])], ids=str)
@pytest.mark.parametrize("loss", [ft.ensemble.Poisson(), ft.ensemble.Logistic()], ids=repr)
def test_an_offset_is_an_input(offset, loss):
    X, y = numbers()
    years = np.linspace(0.1, 2, 300)
    y = y > 1 if loss.task == "classification" else y
    data = ft.dataset({"x": X[:, 0], "years": years}, y, extras=["years"], compiled=False)
    model = undivided(ft.boost(data, loss=loss, rounds=2, offset=offset))
    assert_runs_alike(model, awkward_rows(model) | {"years": years})


@pytest.mark.parametrize("link", ["identity", "log", "logit"])
def test_the_links_of_other_libraries_far_into_their_tails(link):
    steps = [ft.Leaf(step) for step in (-800.0, -30.0, 0.3, 30.0, 700.0)]
    tree = undivided(ft.Split(ft.Intervals("x", [0, 1, 2, 3]), steps))
    model = ft.ensemble.Boosted([tree], tree.schema, Objective("theirs", link), 0.0, 1.0)
    assert_runs_alike(model, {"x": [0, 1, 2, 3, 4, None]})


def test_several_outputs_and_a_survival_trees_risk():
    X, y = numbers()
    outputs = ft.dataset(X, np.column_stack([y, -y]), compiled=False)
    times = ft.dataset(X, y, event=np.arange(300) % 3 > 0, compiled=False)
    for model in (
        ft.cart(outputs, max_depth=3),
        ft.boost(outputs, rounds=2),
        ft.cart(times, max_depth=2),
    ):
        assert_runs_alike(undivided(model), awkward_rows(model))


def test_dates_and_time_spans_are_seconds():
    days = [datetime(2021, 3, 1) + timedelta(days=n) for n in range(12)]
    waits = [timedelta(minutes=n % 4) for n in range(12)]
    table = {"day": days, "wait": waits}
    tree = undivided(ft.cart(ft.dataset(table, [n // 6 + n % 4 / 9 for n in range(12)])))
    seconds = {
        "day": [(day - datetime(1970, 1, 1)).total_seconds() for day in days],
        "wait": [wait.total_seconds() for wait in waits],
    }
    np.testing.assert_allclose(run(to_onnx(tree), seconds), ft.predict(tree, table))


def test_the_inputs_are_the_tested_columns_and_the_classes_are_listed():
    weather = ft.datasets.weather()
    exported = to_onnx(undivided(ft.id3(weather)))
    assert [each.name for each in exported.graph.input] == ["outlook", "humidity", "windy"]
    assert [each.name for each in exported.graph.output] == ["probabilities"]
    assert json.loads(exported.metadata_props[0].value) == ["yes", "no"]
    assert run(exported, {"outlook": [], "humidity": [], "windy": []}).shape == (0, 2)


def test_models_without_a_split():
    data = ft.datasets.weather()
    rows = {name: data[name] for name in data.schema.names}
    stump = undivided(ft.cart(data, max_depth=1))
    for model in (
        ft.cart(data, max_depth=0),
        ft.boost(data, rounds=0),
        ft.ensemble.Forest([stump.leaf, stump]),
    ):
        assert_runs_alike(model, rows)


def test_trees_written_by_hand():
    low, high = ft.Leaf("low"), ft.Leaf("high", weight=2)
    by_town = ft.Split(ft.Levels("town", [["a"], ["b", "c"]]), [low, high])
    no_group = ft.Split(ft.Levels("town", [[], ["a"]]), [low, high])
    among = [ft.Split(ft.MissingTo(Among("town", ["b"]), side), [low, high]) for side in (0, 1)]
    trees = [
        ft.Split(ft.IsMissing("town"), [by_town, ft.Split(ft.Threshold("x", 1), [high, low])]),
        ft.Split(ft.IsMissing("x"), [no_group, high]),
        *among,
    ]
    rows = {"town": ["a", "b", "new", None] * 3, "x": [1] * 4 + [2] * 4 + [None] * 4}
    for model in *trees, ft.ensemble.Forest(trees):
        assert_runs_alike(undivided(model), rows)


def test_a_model_that_could_divide_a_row_is_refused():
    data = ft.datasets.weather()
    for model in ft.cart(data), ft.id3(data), ft.forest(data, ft.c45, size=5, compiled=False):
        with pytest.raises(ft.DataError, match=r"ft\.missing\.undivided"):
            to_onnx(model)


def test_what_cannot_be_expressed_is_refused_by_name():
    def stump(test, *leaves):
        return ft.Split(test, leaves or [ft.Leaf(0.0), ft.Leaf(1.0)])

    def is_odd(view):
        return view["x"] % 2 == 1

    class Cubed(ft.ensemble.Squared):
        def answer(self, raw):
            return raw**3

    class Median(ft.ensemble.Forest):
        def predict(self, view):
            return np.median([ft.predict(tree, view) for tree in self.trees], axis=0)

    by_x = stump(ft.Threshold("x", 0))
    deep = ft.Leaf(0.0)
    for cut in range(3001):
        deep = stump(ft.Threshold("x", cut), deep, ft.Leaf(1.0))
    times = ft.dataset({"x": [1, 2, 3, 4]}, [1.0, 2, 3, 4], event=[1, 1, 0, 1])
    with_models = ft.with_predictions(by_x, [is_odd] * 3)
    for model, message in [
        (stump(ft.Linear({"x": 1, "z": 2}, 0)), "test Linear of 'x', 'z'"),
        (stump(is_odd), "test is_odd"),
        (stump(ft.Threshold(ft.Formula("/", ["x", "z"]), 0)), "Formula x / z"),
        (ft.rpart(ft.datasets.watermelon_2a(), min_split=2), "test WithSurrogates"),
        (stump(ft.Levels("c", [[1], ["1"]])), "'1' would mean two things in column 'c'"),
        (stump(ft.Threshold(1, 0), stump(ft.Threshold("1", 0)), ft.Leaf(2.0)), "one input"),
        (stump(ft.Levels("x", [[1], [2]]), by_x, by_x), "as numbers and as levels"),
        (stump(ft.Threshold("", 0)), "needs a name"),
        (ft.Leaf(1.0), "names no column"),
        (deep, "depth of 3,000"),
        (with_models, "hold a function"),
        (ft.ensemble.Forest([ft.cart(times)]), "hold a Curve"),
        (ft.ensemble.Boosted([by_x], by_x.schema, Cubed(), 0.0, 1.0), "loss Cubed"),
        (Median([by_x]), "model Median"),
    ]:
        with pytest.raises(ft.FunctreeError, match=message):
            to_onnx(undivided(model))


@pytest.mark.parametrize("options", [{}, {"ordinal": {"sale": ["New", "WD", "a b"]}}])
def test_levels_may_have_the_stray_spaces_of_the_training_table(options):
    table = {"sale": ["WD ", "New", " New", "a b", "a  b", "WD "] * 4}
    data = ft.dataset(table, [1.0, 5.0, 5.0, 9.0, 9.0, 1.0] * 4, **options)
    model = ft.forest(data, size=3, compiled=False)
    for again in model, ft.loads(ft.dumps(model)), pickle.loads(pickle.dumps(model)):
        assert_runs_alike(again, {"sale": [*table["sale"], "WD", "other"]})
