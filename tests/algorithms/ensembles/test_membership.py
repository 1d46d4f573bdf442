import sys
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import membership
from tests.helpers import noisy

pytest.importorskip("scipy")

DATA = noisy(40, classes=0, gaps=0.15)
divided = partial(ft.cart, max_depth=3, missing=ft.missing.fractions)


def test_the_columns_are_the_leaves_of_each_tree_in_turn():
    model = ft.forest(DATA, divided, size=3, compiled=False)
    said = [leaf.prediction for tree in model.trees for leaf in ft.leaves(tree)]
    matrix = membership(model, DATA)
    assert matrix.data.min() < 1
    assert matrix.sum(axis=1) == pytest.approx(3)
    assert matrix @ said / 3 == pytest.approx(ft.predict(model, DATA))


def test_with_inner_they_are_all_the_nodes():
    trees = [divided(DATA), ft.Leaf.of(DATA), divided(DATA.select([2, 1]))]
    matrix = membership(ft.ensemble.Forest(trees), DATA, inner=True)
    weights = [node.weight for tree in trees for node in ft.nodes(tree)]
    assert matrix.sum(axis=0) == pytest.approx(weights)


def test_one_tree_marks_the_leaf_index_of_any_table():
    x = np.random.default_rng(0).random((30, 2))
    tree = ft.cart(ft.dataset(x, x.sum(axis=1)), max_depth=3)
    assert membership(tree, x).indices.tolist() == ft.leaf_index(tree, x).tolist()
    assert membership(tree, x).indices.dtype == np.int32
    assert membership(tree, x[:0]).shape == (0, 8)


def test_a_boosted_model_has_the_leaves_of_its_rounds():
    model = ft.boost(DATA, rounds=3, max_depth=2, compiled=False)
    steps = [leaf.prediction for tree in model.trees for leaf in ft.leaves(tree)]
    rise = model.raw(DATA) - model[:0].raw(DATA)
    assert model.rate * (membership(model, DATA) @ steps) == pytest.approx(rise)
    assert membership(model[:0], DATA).shape == (40, 0)


def test_without_scipy_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.sparse", None)
    with pytest.raises(ImportError, match="'sparse' extra"):
        membership(divided(DATA), DATA)
