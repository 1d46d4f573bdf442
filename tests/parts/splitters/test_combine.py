import numpy as np
import pytest

import functree as ft
from tests.helpers import GINI

WEATHER = ft.datasets.weather()


def test_concat_sorts_by_column_and_then_by_splitter():
    found = ft.concat(ft.quantile_intervals(3), ft.multiway, ft.thresholds)(WEATHER, GINI)
    kinds = [type(each.predicate) for each in found]
    assert kinds == [ft.Levels, *[ft.Intervals, ft.Threshold] * 2, ft.Levels]
    assert found.features == [each.predicate.feature for each in found]
    assert repr(ft.binary) == "concat(thresholds, ordinal_cuts, subsets(max_levels=16))"
    assert len(ft.concat()(WEATHER, GINI)) == 0


@pytest.mark.parametrize("features", [["windy", "humidity"], lambda view: view.schema.names[:1:-1]])
def test_on_features_keeps_the_order_of_the_whole_table(features):
    assert ft.on_features(ft.binary, features)(WEATHER, GINI).features == ["humidity", "windy"]


@pytest.mark.parametrize("function", ["+", "-", "*", "/", np.hypot])
def test_a_constructed_feature_travels_with_the_tree(function):
    table = dict(zip("ab", np.random.default_rng(0).normal(size=(2, 80)), strict=True))
    formula = ft.Formula(function, ["a", "b"])
    y = ft.dataset(table, [0] * 80)[formula] > 0.7
    offered = ft.on_features(ft.thresholds, [*ft.pairwise("ab"), ft.Formula(np.hypot, "ab")])
    tree = ft.grow(ft.dataset(table, y), splitter=ft.concat(ft.binary, offered))
    assert (tree.size, tree.predicate.feature) == (3, formula)
    assert (ft.predict(tree, table) == y).all()
    assert (ft.predict(tree, np.column_stack([table["a"], table["b"]])) == y).all()
    assert ft.predict_proba(tree, {"a": [None], "b": [1]})[0, 1] == pytest.approx(y.mean())
