"""A tree that is still arrays answers as its nodes do."""

import pickle

import numpy as np
import pytest

import functree as ft
from functree.tree.arrays import TreeArrays
from tests.engine.agreement import MULTIWAY, mixed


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
        for each in (ft.compiled(view, strict=True), view)
    ]
    packed, plain = map(TreeArrays.of, trees)
    for name in "is_leaf", *(("codes", "proportions") if classes > 0 else ("numbers", "answers")):
        assert getattr(packed, name) == pytest.approx(getattr(plain, name))
    assert [type(x.prediction) for x in packed.leaves] == [type(x.prediction) for x in plain.leaves]


def test_a_pickle_does_not_grow_as_the_tree_is_used():
    view = mixed(0)
    tree = ft.cart(ft.compiled(view))
    before = pickle.dumps(tree)
    ft.predict(tree, view)
    assert pickle.dumps(tree) == before
