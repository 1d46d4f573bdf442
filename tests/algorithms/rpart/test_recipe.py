import warnings
from functools import cache

import numpy as np
import pytest

import functree as ft
from tests import references
from tests.references import RPART, SURROGATES


@cache
def fit(name):
    """The recorded results, the rows that rpart used, and our tree."""
    results, table = references.load("surrogates", name)
    with warnings.catch_warnings(action="ignore", category=ft.DataWarning):  # Gaps in a target.
        data = references.as_view(results, table)
    if not results["weight_column"]:  # Then rpart drops a row whose columns are all empty.
        data = data.filter(~np.all([data.unknown(x) for x in data.schema.names], axis=0))
    return results, data, ft.rpart(data, cp=0)


def leaves_rows_behind(name):
    tree = references.load("surrogates", name)[0]["tree"]
    return any(map(references.leaves_rows_behind, references.rpart_nodes(tree)))


def test_no_reference_is_missed():
    assert len(SURROGATES) == 11
    assert list(filter(leaves_rows_behind, SURROGATES)) == ["synthetic_1"]


@pytest.mark.parametrize("name", RPART)
def test_it_gives_rparts_tree_on_complete_rows(name):
    results, table = references.load("rpart", name)
    data = references.view("rpart", name)
    tree = ft.rpart(data, cp=0)
    references.assert_same_as_rpart(tree, results["tree"], data)
    assert ft.predict(tree, table).tolist() == [*map(references.same, results["fitted"])]


@pytest.mark.parametrize("name", [name for name in SURROGATES if not leaves_rows_behind(name)])
def test_it_gives_rparts_tree_surrogates_fitted_values_and_importances(name):
    results, data, tree = fit(name)
    references.assert_same_fit_as_rpart(tree, results, data)


def test_rows_that_rpart_leaves_in_a_node_go_to_the_first_child():
    results, data, tree = fit("synthetic_1")
    references.assert_same_as_rpart(tree, results["tree"], data)
    theirs, ours = results["tree"]["children"][1]["children"][0], ft.view_at(tree, data, (1, 0))
    parts = ours.partition(ft.subtree(tree, (1, 0)).predicate)
    assert [child["n"] for child in theirs["children"]] == [11, 10]
    assert [len(part) for part in parts] == [18, 10]
    others = data.without(ours)
    expected = [references.same(results["fitted"][row]) for row in others.rows]
    assert ft.predict(tree, others).tolist() == expected


@pytest.mark.parametrize("name", [name for name in SURROGATES if not leaves_rows_behind(name)])
def test_rows_with_new_gaps_are_predicted_as_rpart_does_unless_its_majority_changes(name):
    results, data, tree = fit(name)
    table = references.load("surrogates", name)[1]
    rows = [
        {x: None if x in probe["blank"] else table[x][probe["row"]] for x in data.schema.names}
        for probe in results["probes"]
    ]
    answers = zip(rows, ft.predict(tree, rows).tolist(), results["probes"], strict=True)
    for row, said, probe in answers:
        # To predict, rpart counts the children's rows instead of their known weight.
        node, recounted = results["tree"], False
        for step in ft.explain(tree, row).steps if said != references.same(probe["value"]) else ():
            taken, other = node["children"][step.branch], node["children"][1 - step.branch]
            recounted |= all(x is None for _, x in step.values) and taken["n"] <= other["n"]
            node = taken
        assert recounted or said == references.same(probe["value"])


@pytest.mark.parametrize("name", ["stagec", "airquality", "servo_blank20_weighted"])
@pytest.mark.parametrize("cp", [0.01, 0.05, 1])
def test_cp_is_exact_pruning_relative_to_the_root(name, cp):
    _, data, full = fit(name)
    assert ft.rpart(data, cp=cp) == ft.prune.cost_complexity(cp * full.loss / full.weight)(full)


def test_a_row_with_no_value_is_kept():
    data = references.view("surrogates", "vote")
    assert sum(leaf.weight for leaf in ft.leaves(ft.rpart(data))) == len(data) == 435


@pytest.mark.parametrize("y", [[1.5], ["a"] * 30, [2.5] * 30])
def test_rows_that_cannot_be_split_give_a_leaf(y):
    assert ft.rpart(ft.dataset({"x": range(len(y))}, y)).size == 1


def test_a_column_with_too_many_levels_to_enumerate_is_still_searched():
    levels = np.arange(300) % 30
    data = ft.dataset({"c": levels}, levels % 3, nominal=["c"])
    assert ft.error(ft.rpart(data), data) == 0


@pytest.mark.parametrize(
    "options",
    [{"cp": -1}, {"cp": np.inf}, {"min_split": 2.5}, {"min_leaf": -1}, {"surrogates": True}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ft.ArgumentError, match=f"^{next(iter(options))} must"):
        ft.rpart(ft.datasets.weather(), **options)


@pytest.mark.parametrize(
    "options", [{"target": ["a", "b"]}, {"target": "a", "event": "b"}, {"task": "unsupervised"}]
)
def test_other_tasks_are_sent_to_cart(options):
    data = ft.dataset({"x": [1, 2, 3], "a": [0.5, 1.5, 2.5], "b": [1, 0, 1]}, **options)
    with pytest.raises(ft.DataError, match="classes or one number"):
        ft.rpart(data)
