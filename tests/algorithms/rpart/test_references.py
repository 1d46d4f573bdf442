from functools import cache

import pytest

import functree as ft
from tests import references
from tests.references import RPART, assert_same_as_rpart

every_reference = pytest.mark.parametrize("name", RPART)


@cache
def grown(name, impurity=None):
    limits = ft.stop.min_rows(split=20, leaf=7)
    data = references.view("rpart", name)
    return ft.cart(data, impurity=impurity, max_depth=30, min_gain=0, stop=limits)


def test_no_reference_is_missed():
    assert len(RPART) == 9


@every_reference
def test_cart_gives_the_grown_tree(name):
    expected = references.load("rpart", name)[0]["grown_tree"]
    assert_same_as_rpart(grown(name), expected, references.view("rpart", name))


@pytest.mark.parametrize("name", [name for name in RPART if "weighted" not in name])
def test_limits_on_weight_do_the_same_for_unweighted_rows(name):
    data = references.view("rpart", name)
    assert ft.cart(data, min_split=20, min_leaf=7, min_gain=0) == grown(name)


@every_reference
def test_alpha_zero_gives_the_collapsed_tree_and_its_fitted_values(name):
    results, table = references.load("rpart", name)
    tree = ft.prune.cost_complexity(0)(grown(name))
    assert_same_as_rpart(tree, results["tree"], references.view("rpart", name))
    assert ft.predict(tree, table).tolist() == [*map(references.same, results["fitted"])]


@every_reference
def test_weakest_links(name):
    results, _ = references.load("rpart", name)
    tree = grown(name)
    sequence = ft.prune.weakest_links(tree)
    per_root_risk = tree.weight / results["root_risk"]
    expected = results["weakest_link"][::-1]
    assert [size - 1 for size in sequence.sizes] == [row["nsplit"] for row in expected]
    assert [a * per_root_risk for a in sequence.alphas] == pytest.approx(
        [row["cp"] for row in expected], rel=1e-9
    )
    errors = [risk * per_root_risk for risk in sequence.risks]
    assert errors == pytest.approx([row["rel_error"] for row in expected], rel=1e-9)
    for row in expected:
        pruned = ft.prune.cost_complexity(row["cp"] / per_root_risk)(tree)
        assert len(ft.leaves(pruned)) == row["nsplit"] + 1

    # rpart's own table is approximate, but agrees wherever it lists a tree of the same size.
    by_size = dict(zip(sequence.sizes, errors, strict=True))
    for row in results["cptable"]:
        if row["nsplit"] + 1 in by_size or results["reachable"]["cptable"]:
            assert by_size[row["nsplit"] + 1] == pytest.approx(row["rel_error"], rel=1e-9)


@pytest.mark.parametrize("name", ["credit_g", "cars_reliability", "diabetes_weighted"])
def test_gini_as_a_users_function_gives_the_same_tree(name):
    def gini(p):
        return 1 - (p**2).sum(axis=-1)

    assert grown(name, gini) == grown(name)
