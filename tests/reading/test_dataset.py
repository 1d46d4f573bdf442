import numpy as np
import pandas as pd
import pytest

import functree as ft

TABLE = {"n": [3, 1, 2], "c": ["b", "a", "b"], "flag": [True, False, True], "y": ["p", "q", "p"]}


def kinds(view):
    return {feature.name: (feature.kind, feature.levels) for feature in view.schema.features}


def test_kinds_are_inferred_and_levels_sorted():
    assert kinds(ft.dataset(TABLE, "y")) == {
        "n": ("continuous", ()),
        "c": ("nominal", ("a", "b")),
        "flag": ("nominal", (False, True)),
    }


def test_kinds_and_levels_can_be_declared():
    data = ft.dataset(
        TABLE, "y", ordinal=["n"], nominal={"c": "bza"}, continuous=["flag"], classes=["q", "p"]
    )
    assert kinds(data) == {
        "n": ("ordinal", (1, 2, 3)),
        "c": ("nominal", ("b", "z", "a")),
        "flag": ("continuous", ()),
    }
    assert data.class_codes.tolist() == [1, 0, 1]


def test_an_extra_can_be_read_and_a_dropped_column_cannot():
    data = ft.dataset(TABLE, "y", extras=["c"], drop=["flag"])
    assert data.schema.names == ("n",)
    assert data["c"].tolist() == TABLE["c"]
    with pytest.raises(ft.DataError, match="no column 'flag'"):
        data["flag"]


def test_target_and_weights_are_names_or_values():
    named = ft.dataset(TABLE, "y", weights="n")
    features = {name: TABLE[name] for name in ("c", "flag")}
    given = ft.dataset(features, pd.Series(TABLE["y"]), weights=np.array(TABLE["n"]))
    assert named.schema == given.schema
    assert named.weights.tolist() == given.weights.tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        ([0.0, 1.0, 1.0], "regression"),
        ([0.5, 1, 1], "regression"),
        ([0, 1, 1], "classification"),
        ([True, False, True], "classification"),
        (pd.Categorical([0.5, 1.5, 0.5]), "classification"),
        (pd.array([0, 1, 1], "Int64"), "classification"),
    ],
)
def test_the_task_follows_the_targets_type(y, task):
    assert ft.dataset({"x": [1, 2, 3]}, y).schema.task == task


def test_too_many_classes_are_refused_until_the_limit_is_raised():
    options = {"table": {"x": range(1001)}, "target": range(1001), "task": "classification"}
    with pytest.raises(ft.LimitError, match="max_classes"):
        ft.dataset(**options)
    assert len(ft.dataset(**options, max_classes=1001).schema.classes) == 1001


def test_a_row_of_no_weight_brings_no_level_and_no_class():
    data = ft.dataset({"c": ["a", "b", "z"]}, [0, 1, 2], weights=[1, 1, 0])
    assert (len(data), data.feature("c").levels, data.schema.classes) == (2, ("a", "b"), (0, 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "Pass target="),
        ({"target": [1, 2]}, "2 values of the target, but 3 rows"),
        ({"target": np.zeros((2, 2))}, "shape"),
        ({"weights": np.ones((3, 2))}, "one column"),
        ({"target": [None] * 3}, "missing in every row"),
        ({"target": [1.0, np.inf, 2.0]}, "infinite"),
        ({"task": "ranking"}, "task must be one of"),
        ({"task": "regression"}, "'y' must hold numbers"),
        ({"task": "regression", "classes": ["p"]}, "cannot go with"),
        ({"classes": ["p"]}, "'q', not among those declared"),
        ({"classes": ["p", "q", "p"]}, "repeat"),
        ({"weights": "wait"}, "no weights column 'wait'"),
        ({"weights": "c"}, "must hold numbers"),
        ({"drop": "n"}, r"drop=\['n'\]"),
        ({"drop": ["N"]}, "Did you mean 'n'"),
        ({"nominal": ["n"], "ordinal": ["n"]}, "declared nominal and ordinal"),
        ({"ordinal": ["c"]}, "Give the order"),
        ({"continuous": ["c"]}, "'c' must hold numbers"),
        ({"max_classes": 0}, "max_classes"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.dataset(TABLE, **{"target": "y", **options})
