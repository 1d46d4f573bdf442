"""A tree that is still arrays answers as its nodes do, and is as much a value."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import functree as ft
from functree.tree import layout
from functree.tree.arrays import TreeArrays, grown_tree
from functree.tree.notes import Notes
from tests.engine.agreement import MULTIWAY, mixed
from tests.helpers import compiled


class Doubled(ft.Mean):
    def answer(self, prediction):
        return 2 * prediction


class Rarest(ft.Majority):
    def decide(self, proportions):
        return proportions.argmin(axis=-1)


@pytest.mark.parametrize(
    ("classes", "target"),
    [
        (3, None),
        (3, Rarest()),
        (3, ft.Costs(1 + np.tri(3) - 2 * np.eye(3))),
        (0, None),
        (0, Doubled()),
        (-2, None),
    ],
)
def test_each_table_of_answers(classes, target):
    view = mixed(0, classes, gaps=0.1)
    trees = [
        ft.cart(each, splitter=MULTIWAY, target=target, max_depth=2)
        for each in (compiled(view, strict=True), view)
    ]
    packed, plain = map(TreeArrays.of, trees)
    for name in "is_leaf", *(("codes", "proportions") if classes > 0 else ("numbers", "answers")):
        assert getattr(packed, name) == pytest.approx(getattr(plain, name))
    assert [type(x.prediction) for x in packed.leaves] == [type(x.prediction) for x in plain.leaves]


@pytest.fixture(params=["python", "compiled"])
def engine(request):
    return compiled if request.param == "compiled" else lambda view: view


def use(tree, view):
    ft.predict(tree, view)
    ft.leaf_index(tree, view)
    ft.apply(tree, view, lambda leaf: leaf.weight)
    ft.importances(tree)
    ft.shap_values(tree, view)
    ft.dumps(tree)


def test_a_pickle_does_not_change_as_the_tree_is_used(engine):
    view = mixed(0)
    tree = ft.cart(engine(view))
    before = pickle.dumps(tree)
    use(tree, view)
    assert pickle.dumps(tree) == before
    assert pickle.loads(before) == tree


@pytest.mark.parametrize("depth", [0, 4])
def test_a_dropped_tree_is_freed_without_the_collector(engine, depth):
    view = mixed(0, gaps=0.1)
    gc.disable()
    try:
        tree = ft.cart(engine(view), max_depth=depth)
        use(tree, view)
        watched = [weakref.ref(each) for each in (TreeArrays.of(tree), *ft.nodes(tree))]
        del tree
        assert not any(each() for each in watched)
    finally:
        gc.enable()


@pytest.mark.parametrize("classes", [3, 0])
def test_nothing_that_the_array_form_holds_can_be_changed(engine, classes):
    view = mixed(0, classes, gaps=0.1)
    grown = ft.cart(engine(view))
    for tree in grown, pickle.loads(pickle.dumps(grown)):
        use(tree, view)
        held = list(vars(TreeArrays.of(tree)).values())
        held += [item for each in held if isinstance(each, tuple) for item in each]
        assert not [each for each in held if isinstance(each, list | dict | set)]
        assert not [each for each in held if isinstance(each, np.ndarray) and each.flags.writeable]


@pytest.mark.parametrize("classes", [3, 0])
def test_an_honest_forest_is_grown_and_read_without_building_nodes(classes, monkeypatch):
    monkeypatch.setattr(TreeArrays, "build_children", None)
    view = mixed(0, classes, gaps=0.1)
    model = ft.forest(view, size=3, honest=True)
    assert sum(ft.importances(model).values()) == pytest.approx(1)
    assert ft.ensemble.row_weights(model, view, view).sum(axis=1) == pytest.approx(1)
    assert (ft.predict(ft.loads(ft.dumps(model)), view) == ft.predict(model, view)).all()


TABLE = ft.dataset(
    {"x": [1, 2, 3, None], "z": [4, 1, 0, 2], "c": list("abca"), "o": list("lmhl")},
    [0.0, 1.0, 2.0, 3.0],
    ordinal={"o": list("lmh")},
)


def is_two(view):
    return view["z"] == 2


@pytest.mark.parametrize(
    ("record", "entries", "test"),
    [
        ({"test": layout.THRESHOLD, "cut": 1.5}, [], ft.Threshold("x", 1.5)),
        ({"test": layout.THRESHOLD, "column": 3}, [], ft.Levels("o", [["l"], ["m", "h"]])),
        (
            {"test": layout.LEVELS, "column": 2, "missing": 0},
            [(0, 1), (2, 0)],
            ft.MissingTo(ft.Levels("c", [["c"], ["a"]]), 0),
        ),
        ({"test": layout.LINEAR, "cut": 1}, [(1, 2), (0, -1)], ft.Linear({"z": 2, "x": -1}, 1)),
        ({"test": layout.INTERVALS}, [(0, 2)], ft.Intervals("x", [2])),
        ({"test": layout.IS_MISSING}, [], ft.IsMissing("x")),
        ({"test": layout.PREDICATE}, [], is_two),
        ({"test": layout.PREDICATE, "start": 1}, [], ft.weka.TolerantThreshold("z", 1)),
        ({"test": layout.PREDICATE, "missing": 1}, [], ft.MissingTo(is_two, 1)),
    ],
)
@pytest.mark.parametrize("by_leaves", [False, True])
def test_each_kind_of_record_becomes_its_test(record, entries, test, by_leaves):
    expected = ft.force(TABLE, test, ft.Leaf.of)
    leaves = [node.leaf for node in ft.nodes(expected)]
    nodes = np.zeros(3, layout.NODE)
    nodes["place"] = range(3)
    nodes["weight"] = [leaf.weight for leaf in leaves]
    nodes["share"] = [1, *expected.shares]
    root = {"first": 1, "branches": 2, "missing": layout.SHARED, "count": len(entries), **record}
    for name, value in root.items():
        nodes[name][0] = value
    summaries = np.array([(leaf.weight, leaf.loss, leaf.prediction) for leaf in leaves])
    tree = grown_tree(
        TABLE.schema,
        nodes,
        np.array(entries, layout.ENTRY),
        predicates=[is_two, ft.weka.TolerantThreshold("z", 1)],
        notes={0: Notes({"p": 0.5})},
        keeps_scores=True,
        **({"leaves": leaves} if by_leaves else {"summaries": summaries}),
    )
    for each in tree, pickle.loads(pickle.dumps(tree)):
        assert ft.predict(each, TABLE) == pytest.approx(ft.predict(expected, TABLE))
        assert each == expected
        assert each.notes == {"p": 0.5}
