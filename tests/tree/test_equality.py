"""`==` and `hash` mean the same whether a tree is made of arrays or of nodes."""

import copy
from functools import partial

import numpy as np
import pytest
from attrs import evolve

import functree as ft
from functree.tree.arrays import TreeArrays
from tests.engine.agreement import MULTIWAY, mixed
from tests.helpers import compiled, under_each_engine


def of_nodes(tree):
    return ft.fold(lambda x, below: evolve(x, children=below) if below else x, tree)


def forms(tree):
    """The tree as it is, as nodes alone, as nodes that have arrays, and as unpickled arrays."""
    with_arrays = of_nodes(tree)
    TreeArrays.of(with_arrays)
    return [tree, of_nodes(tree), with_arrays, copy.deepcopy(tree), copy.deepcopy(of_nodes(tree))]


def grown(classes, **options):
    view = mixed(1, classes, rows=60, gaps=0.1)
    return [ft.cart(each, max_depth=4, **options) for each in under_each_engine(view)][-1]


@pytest.mark.parametrize("classes", [3, 0, -2])
@pytest.mark.parametrize("options", [{}, {"splitter": MULTIWAY}, {"missing": ft.missing.heaviest}])
def test_every_form_of_a_tree_is_equal_and_has_one_hash(classes, options):
    found = forms(grown(classes, **options))
    assert all(a == b for a in found for b in found)
    assert len(set(map(hash, found))) == 1


def last_split(tree):
    return [(path, node) for path, node in ft.paths(tree) if node.children][-1]


def with_last_split(change, tree):
    path, split = last_split(tree)
    return ft.replace(tree, path, change(split))


def heavier(leaf):
    counts = tuple(2 * count for count in leaf.counts)
    return evolve(leaf, weight=2 * leaf.weight, loss=2 * leaf.loss, counts=counts)


CHANGES = {
    "test": lambda split: evolve(split, predicate=ft.Threshold(0, 0.25)),
    "gaps": lambda split: evolve(split, predicate=ft.MissingTo(split.predicate, 1)),
    "own_test": lambda split: evolve(split, predicate=ft.weka.TolerantThreshold(0, 0.25)),
    "order": lambda split: evolve(split, children=split.children[::-1]),
    "weight": lambda split: evolve(split, leaf=heavier(split.leaf)),
    "loss": lambda split: evolve(split, leaf=evolve(split.leaf, loss=split.loss + 1)),
}


@pytest.mark.parametrize("classes", [3, 0])
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_deep_down_is_seen_in_every_form(name, classes):
    tree = grown(classes)
    changed = with_last_split(CHANGES[name], tree)
    assert not any(a == b or b == a for a in forms(tree) for b in forms(changed))


def test_margins_and_notes_are_no_part_of_the_value():
    def cut(margin):
        test = ft.Threshold(0, 0.25, margin=margin)
        change = partial(evolve, predicate=test, notes={"p": margin})
        return forms(with_last_split(change, grown(0)))

    assert len({*cut(0.1), *cut(0.2)}) == 1


def test_trees_of_other_schemas_differ():
    def tree(*levels):
        columns = {"x": [1, 2, 3], "c": list("aaa")}
        return ft.cart(compiled(ft.dataset(columns, [0.0, 1, 2], nominal={"c": levels})))

    assert tree("a", "b") == tree("a", "b") != tree("a", "c")
    assert tree("a") != evolve(tree("a"), leaf=evolve(tree("a").leaf, schema=tree("a", "b").schema))


def test_trees_that_are_written_by_hand_have_different_hashes():
    def tree(cut):
        below = ft.Split(ft.Threshold("z", cut), [ft.Leaf("a"), ft.Leaf("b")])
        return ft.Split(ft.Threshold("x", 0), [below, ft.Leaf("a")])

    assert len({hash(tree(cut)) for cut in range(20)}) == 20


@pytest.mark.parametrize("learner", [partial(ft.forest, size=5), partial(ft.boost, rounds=5)])
def test_the_features_of_two_ensembles_are_not_compared_for_each_tree(learner, monkeypatch):
    rng = np.random.default_rng(0)
    model = learner(ft.dataset(rng.random((60, 3)), rng.random(60)))
    again = ft.loads(ft.dumps(model))
    compared = []
    monkeypatch.setattr(ft.Feature, "__eq__", lambda a, b: compared.append(a) or a.name == b.name)
    assert model == again
    assert len(compared) == 2 * 3  # Once for the model's schema, and once for all the trees'.
    assert model != again[:4]
