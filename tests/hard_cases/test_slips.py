"""Slips that could give a wrong tree or prediction in silence."""

import datetime as dt
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft

LINE = ft.dataset({"x": range(8)}, list("aaabbbba"))
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2))
Z = X.sum(axis=1) + RNG.normal(size=60) * 0.3


def test_rows_that_name_their_cells_are_read_by_name():
    tree = ft.cart(ft.dataset({"u": [0] * 4, "x": [1, 2, 3, 4]}, list("aabb")))
    frame = pd.DataFrame({"x": [4], "u": [0]})
    assert ft.predict(tree, [frame.iloc[0]]).tolist() == ["b"]
    assert ft.predict(tree, list(frame.itertuples(index=False))).tolist() == ["b"]
    with pytest.raises(ft.DataError, match="one row in a list"):
        ft.predict(tree, frame.iloc[0])
    with pytest.raises(ft.DataError, match="some do not"):
        ft.predict(tree, [{"x": 4, "u": 0}, [0, 4]])


def test_series_in_different_orders_are_refused():
    frame = pd.DataFrame({"x": [4, 1, 3, 2], "y": list("baba")})
    ordered = frame.sort_values("x")
    with pytest.raises(ft.DataError, match="indexes of 'x' and 'target'"):
        ft.dataset(ordered[["x"]], frame["y"])
    assert ft.dataset(ordered[["x"]], frame["y"].to_numpy()).y.tolist() == list("baba")
    assert ft.dataset(ordered[["x"]], ordered["y"]).y.tolist() == list("aabb")
    assert len(ft.dataset(frame[["x"]][2:], pd.Series(["a", "b"]))) == 2


@pytest.mark.parametrize("levels", [{"low", "high"}, {"high": 1, "low": 0}])
def test_an_order_cannot_be_a_set_or_a_mapping(levels):
    with pytest.raises(ft.ArgumentError, match="levels of 's' in order"):
        ft.dataset({"s": ["low", "high"]}, [0, 1], ordinal={"s": levels})


def test_an_impurity_cannot_reduce_the_axis_of_the_branches():
    with pytest.raises(ft.PartError, match="last axis"):
        ft.cart(LINE, impurity=lambda p: 1 - (p**2).sum(axis=1))


def test_growth_does_not_maximise_the_gini_index():
    with pytest.raises(ft.PartError, match="lower is better"):
        ft.cart(LINE, criterion=ft.gini_index)


def test_a_rule_with_a_misspelt_hook_is_refused():
    class misspelt(ft.stop.Rule):
        def veto(self, table):
            return np.ones(len(table), bool)

    with pytest.raises(ft.PartError, match="misspelt overrides none"):
        ft.cart(LINE, stop=misspelt())


def test_a_tree_where_a_pruners_setting_belongs():
    with pytest.raises(
        ft.ArgumentError, match=r"not a tree; make the part first, then apply it\.$"
    ):
        ft.prune.pessimistic(ft.cart(LINE))


def test_a_plain_class_that_changes_its_arguments_is_not_saved():
    class Doubled:
        def __init__(self, cut):
            self.cut = cut * 2

        def __call__(self, view):
            return view["x"] > self.cut

    with pytest.raises(ft.ArgumentError, match="do not make it again"):
        ft.dumps(ft.force(LINE, Doubled(1.5), ft.cart), types={"Doubled": Doubled})


def test_light_rows_do_not_inflate_the_standard_error():
    scores = partial(ft.prune.alpha_scores, ft.cart, folds=3)
    data = ft.dataset(X, Z > 0)
    light = scores(data.reweight(np.full(60, 2.0**-20)))
    assert light["standard_error"] == pytest.approx(scores(data)["standard_error"])


@pytest.mark.parametrize("scale", [2.0**-400, 2.0**400])
def test_the_scale_of_the_target_does_not_change_the_choice_of_alpha(scale):
    choose = partial(ft.prune.choose_alpha, ft.cart, folds=3, one_se=True)
    assert choose(ft.dataset(X, Z * scale)) / scale**2 == pytest.approx(choose(ft.dataset(X, Z)))


def test_squared_errors_that_underflow_or_overflow_are_refused():
    data = ft.dataset(X, Z * 1e-170)
    for pruner in (ft.prune.cost_complexity(0), ft.prune.pessimistic(0), ft.prune.raising(data)):
        with pytest.raises(ft.DataError, match="rescale the target"):
            pruner(ft.cart(data, max_depth=2))
    with pytest.raises(ft.DataError, match="rescale it or the weights"):
        ft.dataset({"x": [1, 2]}, [-1e150, 1e150], weights=[1e10, 1e10])


@pytest.mark.parametrize(
    "cells",
    [
        pd.period_range("2020-01", periods=4, freq="M"),
        [dt.time(hour) for hour in (8, 9, 15, 16)],
        pl.Series([1, 2, 3, 4], dtype=pl.Int128),
        np.array([100, 200, 800, 900], "m8[ns]"),
    ],
)
def test_more_kinds_of_measure_are_continuous(cells):
    tree = ft.cart(ft.dataset({"x": cells}, list("aabb")))
    assert isinstance(tree.predicate, ft.Threshold)
    assert ft.predict(tree, {"x": cells}).tolist() == list("aabb")
    assert "<= 0:00:00 " not in str(tree)


def test_an_arrow_dictionary_inside_pandas_declares_its_levels():
    cells = pa.DictionaryArray.from_arrays([1, None, 0], ["z", "a"])
    data = ft.dataset(pd.DataFrame({"c": pd.arrays.ArrowExtensionArray(cells)}), [0, 1, 1])
    assert (data.feature("c").levels, data["c"].tolist()) == (("z", "a"), ["a", None, "z"])


def test_integer_labels_stay_integers():
    with pytest.warns(ft.DataWarning, match="no target"):
        assert ft.dataset({"x": range(3)}, pd.array([0, 1, None])).schema.classes == (0, 1)
    assert ft.dataset({"x": range(2)}, [2**62, 2**62 + 1]).schema.classes == (2**62, 2**62 + 1)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"x": [10**400, 1]}, {}, "'x' has numbers beyond float64"),
        ({"x": np.array([1, 2], "m8[M]")}, {}, "'x' counts months or years"),
        ({"x": [1, 2]}, {"weights": np.array([1, 2], "M8[D]")}, "not dates"),
        ({"x": [1, 2]}, {"weights": "y"}, "both the target and the weights"),
    ],
)
def test_what_is_no_usable_number(table, options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.dataset({**table, "y": [1, 2]}, "y", **options)


@pytest.mark.parametrize("slip", ["#DIV/0!", "about 7"])
def test_one_bad_cell_does_not_turn_a_few_measurements_into_classes(slip):
    with pytest.raises(ft.DataError, match=f"cells such as '{slip}'"):
        ft.dataset({"x": range(8)}, [f"{n}.5" for n in range(7)] + [slip])


@pytest.mark.parametrize("twin", ["sunny.", "sunny\u200b", "sun\x00ny"])
def test_levels_that_look_alike(twin):
    with pytest.warns(ft.DataWarning, match="'c' has levels that differ only"):
        ft.dataset({"c": ["sunny", twin]}, [0, 1])


def test_a_row_of_totals():
    with pytest.raises(ft.DataError, match="'c' ends with 'Total'"):
        ft.dataset({"c": ["a", "b", "Total"]}, [1.0, 2.0, 3.0])
    with warnings.catch_warnings(action="error"):
        ft.dataset({"c": ["total", "partial", "total"]}, [0, 1, 0])


def test_levels_with_commas_print_apart():
    tree = ft.cart(ft.dataset({"k": ["a, b", "c", "a", "b, c"]}, list("xxyy")))
    for text in (str(tree), str(ft.rules(tree))):
        assert 'k in {"a, b", c}' in text and 'k in {a, "b, c"}' in text


def test_a_row_of_units_is_blamed_though_it_has_no_target():
    with pytest.raises(ft.DataError, match="cells such as '-'"):
        ft.dataset({"x": ["-", "1.5", "2.5"]}, [None, "a", "b"])
