import numpy as np
import pytest
from scipy import stats

import functree as ft

by_test = ft.inference.by_test
GINI = ft.gain(ft.gini)
DATA = ft.dataset({name: [1, 2, 3, 4] for name in "abc"}, list("xxyy"))


def chosen(results, splitter=ft.binary, **options):
    return list(by_test(splitter, test=lambda view: results, **options)(DATA, GINI).features)


def test_the_least_p_wins_then_the_larger_statistic_then_the_last_column():
    assert chosen({"a": (1, 1e-4), "b": (9, 1e-3)}) == ["a"]
    assert chosen({"a": (9, 1e-160), "b": (1, 1e-200)}) == ["a"]
    assert chosen({"b": (1, 1e-4), "a": (1 + 1e-12, 1e-4 * (1 - 1e-12))}) == ["b"]


def test_alpha_bounds_the_p_value_after_adjustment_for_the_columns_tested():
    assert chosen({"a": (1, 0.03)}) == ["a"]
    assert chosen({"a": (1, 0.03), "b": (0, 1)}) == []
    assert chosen({"a": (0, 1)}, alpha=1) == ["a"]
    assert chosen({}) == []


def test_a_column_without_a_split_passes_its_turn():
    def only_c(view, criterion):
        return ft.binary(view, criterion) if view.schema.names == ("c",) else []

    results = {"a": (3, 1e-5), "b": (2, 1e-4), "c": (1, 1e-3)}
    assert chosen(results, only_c) == []
    assert chosen(results, only_c, tries=3) == ["c"]
    assert chosen(results | {"c": (1, 0.5)}, only_c, tries=3) == []


def test_a_test_from_scipy_works_and_its_p_value_is_shown_and_saved():
    def spearman(view):
        return {name: stats.spearmanr(view[name], view.y) for name in view.schema.names}

    x = np.random.default_rng(0).random((50, 2))
    data = ft.dataset(x, x[:, 0] + x[:, 1] / 2)
    tree = ft.cart(data, splitter=by_test(ft.binary, test=spearman), max_depth=1)
    assert tree.notes["p"] == pytest.approx(2 * stats.spearmanr(x[:, 0], data.y).pvalue, 1e-9, 0)
    assert f"p {tree.notes['p']:.4g}" in str(tree)
    assert ft.loads(ft.dumps(tree)).notes == tree.notes


@pytest.mark.parametrize(
    "results", [None, [0.1], {"z": (1, 0.1)}, {"a": 0.1}, {"a": (1, np.nan)}, {"a": (1, 2)}]
)
def test_a_broken_test_is_named(results):
    with pytest.raises(ft.PartError, match="The test <lambda> must give"):
        chosen(results)
