import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from tests.tools.show.zoo import KINDS, by_hand, chain, each_kind_with_a_loss, in_circle


@each_kind_with_a_loss
def test_shares_add_up_to_one_or_are_all_zero(tree, data):
    shares = list(ft.importances(tree).values())
    assert min(shares, default=0) >= 0
    assert sum(shares) == pytest.approx(1 if any(shares) else 0)


@pytest.mark.parametrize(
    ("peer", "impurity"),
    [
        (DecisionTreeClassifier(max_depth=2), None),
        (DecisionTreeClassifier(max_depth=2, criterion="entropy"), ft.entropy),
        (DecisionTreeRegressor(max_depth=2), ft.variance),
    ],
)
def test_they_are_scikit_learns(peer, impurity):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(300, 3)), rng.random(300)
    y = x @ [1, 0.8, 0.5] + rng.normal(size=300) / 2
    y = y if impurity is ft.variance else y > 0
    tree = ft.cart(ft.dataset(x, y, weights=weights), impurity=impurity, max_depth=2)
    found = list(ft.importances(tree, impurity=impurity).values())
    assert found == pytest.approx(peer.fit(x, y, weights).feature_importances_)


def test_who_gets_the_credit():
    assert ft.importances(KINDS["oblique"][0]) == {"a": 0.5, "b": 0.5}
    assert ft.importances(by_hand(in_circle, "a", "b")) == {"in_circle": 1}
    assert ft.importances(KINDS["formula"][0])[ft.Formula("+", "ab")] > 0.5
    assert ft.importances(chain()) == {"x": 1}


def test_rounding_error_is_no_importance():
    leaves = [ft.Leaf.from_counts({"a": 0.1 * k, "b": 0.7 * k}) for k in (1, 3)]
    assert ft.importances(ft.Split(ft.Threshold("x", 0), leaves)) == {"x": 0}


@pytest.mark.parametrize(
    ("kind", "impurity", "message"),
    [
        ("cart", ft.gain(ft.gini), "criterion"),
        ("cart", "gini", "must be a function"),
        ("cart", ft.variance, "is for regression"),
        ("regression", ft.gini, "keeps only its loss"),
    ],
)
def test_a_bad_impurity_is_refused(kind, impurity, message):
    with pytest.raises(ft.PartError, match=message):
        ft.importances(KINDS[kind][0], impurity=impurity)


def test_a_model_that_stopped_at_round_0_has_zeros():
    data = ft.dataset({"x": [1, 2], "z": [2, 1]}, [0.0, 8.0])
    model = ft.boost(data, compiled=False)[:0]
    assert ft.importances(model) == {"x": 0, "z": 0}
    assert ft.shap_values(model, data, max_columns=1).tolist() == [[0, 0], [0, 0]]
