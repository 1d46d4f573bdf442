import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from tests import references
from tests.tools.storage.trees import LATER, THIRD, TREES, TYPES

SAVED = Path(__file__).parents[2] / "release/saved/version_1"


def refuse(constant):
    raise AssertionError(f"{constant} is not standard JSON")


@pytest.mark.parametrize("name", TREES)
def test_a_tree_comes_back_exactly(name):
    text = ft.dumps(TREES[name], types=TYPES)
    json.loads(text, parse_constant=refuse)
    loaded = ft.loads(text, types=TYPES)
    assert loaded == TREES[name]
    assert repr([loaded, loaded.schema]) == repr([TREES[name], TREES[name].schema])  # Types too.
    assert str(loaded) == str(TREES[name])


@pytest.mark.parametrize("name", TREES)
def test_version_1_opens(name):
    loaded = ft.loads((SAVED / f"{name}.json").read_bytes(), types=TYPES)
    assert loaded == TREES[name]
    assert repr([loaded, loaded.schema]) == repr([TREES[name], TREES[name].schema])


@pytest.mark.parametrize(
    ("version", "name"), [*((2, name) for name in LATER), *((3, name) for name in THIRD)]
)
def test_versions_2_and_3_open_and_are_written_again_in_the_current_one(version, name):
    model = (LATER if version == 2 else THIRD)[name]
    loaded = ft.loads((SAVED.with_name(f"version_{version}") / f"{name}.json").read_bytes())
    text = ft.dumps(model)
    assert loaded == ft.loads(text) == model
    assert loaded.schema.outputs == model.schema.outputs
    assert ft.dumps(loaded) == text  # Notes and types too.
    assert json.loads(text, parse_constant=refuse)["version"] == 4


def test_grown_ensembles_come_back_with_their_bags_and_one_schema():
    data = ft.datasets.watermelon_2a()
    forest, boosted = (
        ft.forest(data, size=12, compiled=False),
        ft.boost(data, rounds=3, compiled=False),
    )
    assert ft.loads(ft.dumps(boosted)) == boosted
    assert len(json.loads(text := ft.dumps(forest))["schemas"]) == 1
    assert (ft.out_of_bag(ft.loads(text), data) == ft.out_of_bag(forest, data)).all()


def test_a_model_of_your_own_is_refused_and_so_is_a_subclass():
    with pytest.raises(ft.ArgumentError, match="make a Mine again"):
        ft.dumps(type("Mine", (ft.ensemble.Forest,), {})([ft.Leaf(1.0)]))


def test_periods_load_as_the_advice_says():
    months = pd.Series(pd.period_range("2020-01", periods=2, freq="M"))
    tree = ft.cart(ft.dataset(pd.DataFrame({"month": months}), ["a", "b"], nominal=["month"]))
    with pytest.raises(ft.ArgumentError, match="'Period': Period"):
        ft.dumps(tree)
    types = {"Period": pd.Period}
    assert ft.loads(ft.dumps(tree, types=types), types=types) == tree


def test_a_test_of_a_column_that_the_schema_lacks_is_told():
    with pytest.warns(ft.DataWarning, match="tests 'z', which is not among its features"):
        ft.loads(ft.dumps(TREES["mean"]).replace('"feature": "x"', '"feature": "z"'))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("forest", '"seeds": [5, 6]', '"seeds": [5]', "one seed for each tree"),
        ("forest", '"weight": 1.0', '"weight": -1.0', "In tree 0: In node 1"),
        ("forest", '"kind": "forest"', '"kind": "wood"', "no model of the format"),
        ("boosted", '"start": 0.5', '"start": [0.5, 1]', "probabilities of shape"),
        ("boosted", "ft.ensemble.Logistic", "ft.ensemble.Squared", "is for regression"),
        ("survival", "[0.5, 0.25]", "[0.5, 0.75]", "curve falls"),
    ],
)
def test_a_damaged_document_of_version_2_is_refused_with_the_cause(name, old, new, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads(ft.dumps(LATER[name]).replace(old, new))


@pytest.mark.parametrize("learner", [ft.id3, ft.c45, ft.j48, ft.cart, ft.oblique])
def test_a_grown_tree_needs_no_types_and_saves_its_schema_once(learner):
    data = references.view("j48", "labor")
    tree = learner(data)
    text = ft.dumps(tree)
    assert len(json.loads(text)["schemas"]) == 1
    assert ft.loads(text) == tree
    assert (ft.predict_proba(ft.loads(text), data) == ft.predict_proba(tree, data)).all()


def test_text_is_saved_as_typed():
    assert "色泽" in ft.dumps(TREES["predicates"], types=TYPES)


def edited(edit, name="costs"):
    document = json.loads(ft.dumps(TREES[name], types=TYPES))
    edit(document)
    return json.dumps(document)


def node(at, **changes):
    return lambda document: document["nodes"][at].update(changes)


def schema(**changes):
    return lambda document: document["schemas"][0].update(changes)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(version=99), "version 99.*later format"),
        (lambda d: d.update(version=True), "version True"),
        (lambda d: d.pop("format"), "not a saved tree"),
        (lambda d: d.update(nodes=[]), "no nodes"),
        (lambda d: d["nodes"].pop(), "child 2 is missing"),
        (lambda d: d["nodes"].append(d["nodes"][1]), "No split leads to node 3"),
        (node(0, children=[0, 1]), "cycle"),
        (node(0, children=[1, 1]), "two parents"),
        (node(0, children=[1]), "one child for each branch"),
        (node(0, predicate=3), "In node 0.*predicate"),
        (node(1, weight=-1), "In node 1.*weight"),
        (node(1, weight=30), "do not add up"),
        (node(1, counts=[3]), "1 counts for 2 classes"),
        (node(1, counts=[4, -1]), "A count"),
        (node(1, loss={"float": "nan"}), "A loss"),
        (node(1, prediction="maybe"), "not among"),
        (node(1, schema=1), "schema must be"),
        (node(1, colour="red"), "keys"),
        (schema(classes=[1, 1]), "repeat"),
        (schema(classes=[1, 2, 3]), "costs are for 2 classes"),
        (schema(target={"type": "ft.Mean", "fields": {}}), "no target for 2 classes"),
        (lambda d: d["schemas"][0]["features"][0].update(levels=[1]), "has levels"),
    ],
)
def test_a_damaged_document_is_refused_with_the_cause(edit, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads(edited(edit))


def test_leaves_must_agree_on_the_number_of_outputs():
    with pytest.raises(ft.DataError, match="but the root"):
        ft.loads(edited(node(1, prediction=[1.0]), "outputs"))


def test_a_survival_node_must_predict_a_curve():
    document = json.loads(ft.dumps(LATER["survival"]))
    node(1, prediction=1.5)(document)
    with pytest.raises(ft.DataError, match="no curve"):
        ft.loads(json.dumps(document))


@pytest.mark.parametrize("text", [ft.dumps(TREES["costs"])[:-20], "", "[" * 100_000, b"\xff"])
def test_a_cut_document_is_refused(text):
    with pytest.raises(ft.DataError, match="cut short"):
        ft.loads(text)


def test_loading_takes_text():
    with pytest.raises(ft.PartError, match="text of a saved tree"):
        ft.loads(SAVED / "leaf.json")


def test_what_could_not_be_loaded_is_not_saved():
    with pytest.raises(ft.DataError, match="do not add up"):
        ft.dumps(ft.Leaf("a", weight=1, counts=(2.0,)))


def test_loading_imports_and_calls_nothing_that_the_file_names():
    calls = []
    for name, types in [("this.s", None), ("note", {"note": lambda: calls.append(1)})]:
        with pytest.raises(ft.DataError, match=name):
            ft.loads(edited(node(0, predicate={"type": name, "fields": {}})), types=types)
    assert not calls
    assert "this" not in sys.modules


def places(value):
    """Every (container, key) within a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    return [each for key in keys for each in [(value, key), *places(value[key])]]


JUNK = st.sampled_from([None, True, -1, 0, 1, 2, 10**400, 0.5, 1e308, "", "x", "nan", [], {}])


def mutated(path, data):
    document = json.loads(path.read_bytes())
    for _ in range(data.draw(st.integers(1, 2))):
        found = places(document)
        (holder, key), (source, at) = (
            found[data.draw(st.integers(0, len(found) - 1))] for _ in "ab"
        )
        if data.draw(st.integers(0, 5)) == 5:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(data.draw(JUNK | st.just(source[at]))))
    return json.dumps(document)


TOLD_OF_A_RENAMED_COLUMN = pytest.mark.filterwarnings("ignore:The saved tree tests")


@pytest.mark.slow
@TOLD_OF_A_RENAMED_COLUMN
@settings(max_examples=settings().max_examples * 12)
@given(st.sampled_from(sorted(SAVED.parent.glob("version_[234]/*.json"))), st.data())
def test_a_mutated_document_of_a_later_version_gives_a_sound_model_or_our_error(path, data):
    try:
        model = ft.loads(mutated(path, data), types=TYPES)
    except ft.DataError:
        return
    assert ft.loads(ft.dumps(model, types=TYPES), types=TYPES) == model
    assert str(model)
    with suppress(ft.FunctreeError), np.errstate(over="ignore", invalid="ignore"):
        assert len(ft.predict(model, {"x": [-1, 1, None], "z": [0, 0, 0]})) == 3


@pytest.mark.slow
@TOLD_OF_A_RENAMED_COLUMN
@settings(max_examples=settings().max_examples * 12)
@given(st.sampled_from(sorted(TREES)), st.data())
def test_a_mutated_document_gives_a_sound_tree_or_our_error(name, data):
    try:
        tree = ft.loads(mutated(SAVED / f"{name}.json", data), types=TYPES)
    except ft.DataError:
        return
    assert ft.loads(ft.dumps(tree, types=TYPES), types=TYPES) == tree
    assert len(str(tree).splitlines()) >= tree.size
    assert ft.prune.cost_complexity(0.01)(tree).size <= tree.size


def test_a_wrapper_without_its_predicate_is_refused():
    wrapper = {"type": "ft.MissingTo", "fields": {"predicate": None, "branch": 0}}
    with pytest.raises(ft.DataError, match="In node 0: MissingTo: predicate"):
        ft.loads(edited(node(0, predicate=wrapper)))


@pytest.mark.parametrize("target", ["ft.ensemble.Newton", "ft.Median"])
@pytest.mark.parametrize("prediction", ["1.5", True, [1.0, 2.0]])
def test_a_boosted_leaf_must_be_a_number(target, prediction):
    document = json.loads(ft.dumps(LATER["boosted"]))
    leaf = document["trees"][0][1]
    leaf["prediction"] = prediction
    document["schemas"][leaf["schema"]]["target"] = {"type": target, "fields": {}}
    with pytest.raises(ft.DataError, match="In tree 0"):
        ft.loads(json.dumps(document))


def test_the_trees_of_a_forest_must_agree_on_the_number_of_outputs():
    document = json.loads(ft.dumps(LATER["numeric_forest"]))
    document["trees"][1][0]["prediction"] = 1.0
    with pytest.raises(ft.DataError, match="different numbers of outputs"):
        ft.loads(json.dumps(document))


@pytest.mark.parametrize(("pair", "message"), [(["z", 1], "not among"), (["x", 0], "direction")])
def test_a_constraint_must_name_a_feature_and_a_direction(pair, message):
    with pytest.raises(ft.DataError, match=message):
        ft.loads(edited(schema(monotone=[pair])))
