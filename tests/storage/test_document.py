import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from tests import references
from tests.storage.trees import TREES, TYPES

SAVED = Path(__file__).parent / "version_1"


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
        (lambda d: d.update(version=3), "version 3.*later format"),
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


@settings(max_examples=settings().max_examples * 12)
@given(st.sampled_from(sorted(TREES)), st.data())
def test_a_mutated_document_gives_a_sound_tree_or_our_error(name, data):
    document = json.loads((SAVED / f"{name}.json").read_bytes())
    for _ in range(data.draw(st.integers(1, 2))):
        found = places(document)
        (holder, key), (source, at) = (
            found[data.draw(st.integers(0, len(found) - 1))] for _ in "ab"
        )
        if data.draw(st.integers(0, 5)) == 5:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(data.draw(JUNK | st.just(source[at]))))
    try:
        tree = ft.loads(json.dumps(document), types=TYPES)
    except ft.DataError:
        return
    assert ft.loads(ft.dumps(tree, types=TYPES), types=TYPES) == tree
    assert len(str(tree).splitlines()) >= tree.size
    assert ft.prune.cost_complexity(0.01)(tree).size <= tree.size
