"""Large trees, which are saved as columns."""

import base64
import json
import tracemalloc
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import functree as ft
from functree.tree.arrays import TreeArrays
from tests.engine.agreement import MULTIWAY, mixed
from tests.helpers import compiled, under_each_engine
from tests.tools.storage.trees import FOURTH, LATER, THIRD, TREES, TYPES, enlarged, grown

SAVED = Path(__file__).parents[2] / "release/saved/version_4"
HAND_MADE = {
    name: tree
    for name, tree in (TREES | LATER | THIRD).items()
    if isinstance(tree, ft.Split) and name != "by_hand"
}


def assert_same_to_the_bit(loaded, tree):
    assert loaded == tree
    assert hash(loaded) == hash(tree)
    assert repr(loaded) == repr(tree)  # Types too.
    assert ft.to_text(loaded, full=True) == ft.to_text(tree, full=True)  # Margins and notes too.


@pytest.mark.parametrize("name", FOURTH)
def test_version_4_opens(name):
    loaded = ft.loads((SAVED / f"{name}.json").read_bytes(), types=TYPES)
    assert loaded == FOURTH[name]
    assert loaded.schema.monotone == FOURTH[name].schema.monotone
    assert ft.dumps(loaded, types=TYPES) == ft.dumps(FOURTH[name], types=TYPES)


def test_a_compiled_tree_of_version_4_opens_with_its_scores():
    loaded = ft.loads((SAVED / "packed_grown.json").read_bytes())
    expected = grown(compiled=False)
    assert ft.equivalent(loaded, expected)
    assert ft.importances(loaded, note="score") == pytest.approx(
        ft.importances(expected, note="score")
    )


@pytest.mark.parametrize("name", HAND_MADE)
def test_any_predicates_and_leaves_come_back_exactly(name):
    tree = enlarged(HAND_MADE[name])
    text = ft.dumps(tree, types=TYPES)
    assert "branches" in json.loads(text)["nodes"]
    assert_same_to_the_bit(ft.loads(text, types=TYPES), tree)


def test_a_tree_without_features_and_with_many_schemas_comes_back():
    tree = ft.Leaf("last")
    for cut in range(150):
        tree = ft.Split(ft.Threshold("x", -cut), [tree, ft.Leaf("abc"[cut % 3])])
    assert_same_to_the_bit(ft.loads(ft.dumps(tree)), tree)


LEARNERS = {
    "cart": ft.cart,
    "scores": partial(ft.cart, keep_scores=True),
    "multiway": partial(ft.cart, splitter=MULTIWAY),
    "heaviest": partial(ft.cart, missing=ft.missing.heaviest),
    "learned_gaps": partial(ft.cart, splitter=ft.learn_missing()),
    "intervals": partial(ft.cart, splitter=ft.concat(ft.quantile_intervals(3), ft.multiway)),
    "projections": partial(ft.cart, splitter=ft.ensemble.random_projections()),
    "surrogates": partial(ft.cart, missing=ft.missing.surrogates(1)),
}


@pytest.mark.parametrize("classes", [3, 0])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_grown_tree_comes_back_exactly(name, classes):
    for view in under_each_engine(mixed(0, classes, rows=50, gaps=0.05)):
        tree = LEARNERS[name](view, max_depth=5)
        model = ft.ensemble.Forest([tree] * (200 // tree.size + 1))
        text = ft.dumps(model)
        loaded = ft.loads(text).trees[0]
        assert '"leaves"' not in text
        assert ('"predicates"' in text) == (name == "surrogates")
        assert_same_to_the_bit(loaded, tree)
        assert (ft.apply(loaded, view, weight_of) == ft.apply(tree, view, weight_of)).all()


def weight_of(leaf):
    return leaf.weight


def test_two_hundred_nodes_are_listed_and_more_are_packed():
    def forest_of(count):
        return json.loads(ft.dumps(ft.ensemble.Forest([TREES["mean"].leaf] * count)))

    assert isinstance(forest_of(200)["trees"][0], list)
    assert isinstance(forest_of(201)["trees"][0], dict)


@pytest.mark.parametrize("classes", [3, 0])
@pytest.mark.parametrize("learner", [partial(ft.forest, size=5), partial(ft.boost, rounds=40)])
def test_no_node_is_built_on_the_way(learner, classes, monkeypatch):
    view = compiled(mixed(0, classes, rows=200, gaps=0.1))
    model = learner(view)
    for name in "build_children", "leaves", "predicates":
        monkeypatch.setattr(TreeArrays, name, None)
    loaded = ft.loads(ft.dumps(model))
    assert loaded == model
    assert hash(loaded) == hash(model)
    assert all(TreeArrays.of(tree).compiled for tree in loaded.trees)
    assert (ft.predict(loaded, view) == ft.predict(model, view)).all()


def test_what_could_not_be_loaded_is_not_packed():
    with pytest.raises(ft.DataError, match="A weight"):
        ft.dumps(enlarged(evolve(TREES["mean"].leaf, weight=-1.0)))


# Damage


def unpacked(column):
    values = np.frombuffer(base64.b64decode(column["data"]), column["dtype"])
    return values.astype(float if column["dtype"] == "float64" else np.int32)


def repacked(column, values):
    return column | {"dtype": values.dtype.name, "data": base64.b64encode(values).decode()}


def damaged(name, column, place, value):
    document = json.loads((SAVED / f"packed_{name}.json").read_bytes())
    columns = document.get("nodes") or document["trees"][0]
    if isinstance(place, str):
        place = first_of(columns, column, KINDS.index(place))
    values = unpacked(columns[column]).astype(float if isinstance(value, float) else np.int32)
    values[place] = value
    columns[column] = repacked(columns[column], values)
    return json.dumps(document)


KINDS = ["leaf", "threshold", "levels", "linear", "intervals", "is_missing", "predicate"]


def first_of(columns, column, kind):
    """The place of the first test of a kind, or of its first entry."""
    kinds = unpacked(columns["test"])
    if column in ("key", "value"):
        kinds = kinds.repeat(unpacked(columns["count"]))
    return kinds.tolist().index(kind)


@pytest.mark.parametrize(
    ("column", "place", "value", "message"),
    [
        ("branches", 0, 0, "no split leads"),
        ("branches", 0, 1, "two branches at least"),
        ("branches", 0, -2, "two branches at least"),
        ("branches", 0, 2**31 - 1, "children are missing"),
        ("branches", 0, 2.5, "whole numbers"),
        ("test", 0, 0, "no known kind"),
        ("test", 0, 7, "no known kind"),
        ("test", 0, 2, "wrong count"),
        ("test", "predicate", 1, "predicates for"),
        ("column", 0, 6, "no known column"),
        ("column", 0, -1, "no known column"),
        ("column", 0, 5, "outside its column's levels"),
        ("column", "levels", 0, "does not have"),
        ("column", "intervals", 5, "column of levels"),
        ("column", "linear", 1, "does not read"),
        ("cut", 0, np.nan, "cut is NaN"),
        ("missing", 0, 2, "no branch"),
        ("missing", 0, -2, "no branch"),
        ("count", "levels", 2**31 - 1, "'key' has the shape"),
        ("key", "levels", 3, "does not have"),
        ("key", "levels", -1, "does not have"),
        ("key", "levels", 1, "do not rise"),
        ("key", "linear", 6, "no known column"),
        ("key", "linear", 4, "adds up a column of levels"),
        ("key", "linear", 1, "twice"),
        ("value", "levels", 3.0, "takes no branch"),
        ("value", "levels", 0.5, "takes no branch"),
        ("value", "linear", np.inf, "0 or infinite"),
        ("value", "intervals", np.inf, "do not rise"),
        ("value", "intervals", np.nan, "entry is NaN"),
    ],
)
def test_a_damaged_column_is_refused_with_the_cause(column, place, value, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads(damaged("predicates", column, place, value), types=TYPES)


@pytest.mark.parametrize(
    ("name", "column", "value", "message"),
    [
        ("outputs", "prediction", np.nan, "A prediction is NaN"),
        ("outputs", "loss", np.nan, "A loss is NaN"),
        ("outputs", "weight", -1, "A weight"),
        ("forest", "weight", 1e6, "do not add up"),
        ("forest", "counts", np.nan, "A count"),
    ],
)
def test_a_node_with_a_wrong_number_is_refused(name, column, value, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads(damaged(name, column, 5, value))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"width": 2', '"width": 1000000000000', "In the column 'counts': width"),
        ('"width": 2', '"width": 4', "do not fill rows"),
        ('"dtype": "float64"', '"dtype": "object"', "dtype must be"),
        ('"data": "', '"data": "*', "In the column 'branches'"),
        ('"notes": [[200,', '"notes": [[201,', "A leaf has notes"),
        ('"margin"', '"border"', "keys"),
        ('"version": 4', '"version": 3', "Expected a list"),
    ],
)
def test_a_damaged_document_is_refused_with_the_cause(old, new, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads((SAVED / "packed_forest.json").read_text("utf-8").replace(old, new))


@cache
def sound_documents():
    """Models with every kind of record, and every kind of leaf that arrays hold."""
    found = []
    for classes in 3, 0:
        view = compiled(mixed(0, classes, rows=60, gaps=0.1))
        trees = [learner(view, max_depth=5) for learner in LEARNERS.values()]
        found += [ft.ensemble.Forest(trees), ft.boost(view, rounds=40, min_hessian=0)]
    found.append(ft.cart(compiled(mixed(0, 0, rows=150))))
    return list(map(ft.dumps, found))


WILD = [-(2**31), -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 255, 2**31 - 1]


def damage(document, rng):
    """Change a number, a length, a type, a column or a feature."""
    trees = document.get("trees") or [document["nodes"]]
    columns = trees[rng.integers(len(trees))]
    name, other = rng.choice([x for x in columns if isinstance(columns[x], dict)], 2)
    values = unpacked(columns[name])
    features = document["schemas"][0]["features"]
    feature = features[rng.integers(len(features))]
    match rng.integers(12):
        case 0:
            values = values[: rng.integers(len(values) + 1)]
        case 1:
            values = rng.permutation(values)
        case 2:
            values = unpacked(columns[other])
        case 3:
            feature["levels"] = feature["levels"][: rng.integers(8)]
        case 4:
            feature["kind"] = str(rng.choice(["continuous", "ordinal", "nominal"]))
        case 5 if len(values):
            values.view(np.uint8)[rng.integers(values.nbytes)] ^= 1 << rng.integers(8)
        case 6 if len(values):
            values = values.astype(float)
            values[rng.integers(len(values))] = rng.choice([np.nan, np.inf, -np.inf, 0.5, 1e308])
        case _ if len(values):
            values[rng.integers(len(values))] = rng.choice(WILD)
    columns[name] = repacked(columns[name], values)


@pytest.mark.filterwarnings("ignore::functree.DataWarning")
@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 1500), marks=pytest.mark.slow)]
)
def test_seeded_damage_gives_our_error_or_a_model_that_predicts(seeds):
    """The leg `bounds` runs this with numba checking every index."""
    loaded = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        document = json.loads(sound_documents()[seed % len(sound_documents())])
        for _ in range(rng.integers(1, 3)):
            damage(document, rng)
        try:
            model = ft.loads(json.dumps(document))
        except ft.DataError:
            continue
        loaded += 1
        rows = {
            x.name: [*(x.levels or [0, 3, 1e6]), *[None] * 9][:9] for x in model.schema.features
        }
        with np.errstate(all="ignore"):
            assert len(ft.predict(model, rows)) == 9, seed
        for tree in getattr(model, "trees", [model]):
            assert len(list(ft.nodes(tree))) == tree.size, seed
    assert len(seeds) / 10 < loaded < len(seeds) * 0.9


def peak_of_loading(text):
    tracemalloc.start()
    try:
        ft.loads(text)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_cuts_of_a_long_ordinal_column_take_no_memory_for_its_levels():
    levels = range(20_000)
    view = ft.dataset({"x": [0, 1]}, [0.0, 1.0], ordinal={"x": levels})
    text = ft.dumps(ft.ensemble.Forest([ft.cart(compiled(view))] * 100))
    assert peak_of_loading(text) < 50 * len(text)


def test_small_trees_that_test_a_formula_do_not_each_list_all_the_features():
    schema = ft.Schema(map(ft.Feature, range(10_000)), (), ft.Mean())
    leaf = ft.Leaf(0.0, schema=schema)
    tree = ft.Split(ft.Threshold(ft.Formula("+", [0, 1]), 0), [leaf, leaf], leaf)
    text = ft.dumps(ft.ensemble.Forest([tree] * 400))
    assert peak_of_loading(text) < 25 * len(text)
