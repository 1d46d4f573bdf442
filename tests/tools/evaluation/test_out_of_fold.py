from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.evaluation import out_of_fold
from tests.helpers import noisy

stump = partial(ft.cart, max_depth=1)


@pytest.mark.parametrize(("classes", "proba"), [(0, False), (3, False), (3, True)])
def test_each_row_is_predicted_by_the_fold_that_holds_it_out(classes, proba):
    data, _ = ft.holdout(noisy(classes=classes, gaps=0.1))
    found = out_of_fold(stump, data, 4, proba, seed=2)
    assert len(found) == len(data)
    for train, held in ft.folds(data, 4, seed=2):
        expected = (ft.predict_proba if proba else ft.predict)(stump(train), held)
        assert found[np.isin(data.rows, held.rows)].tolist() == expected.tolist()


def test_probabilities_are_in_the_views_order_whichever_classes_a_model_knows():
    data = ft.dataset({"x": [1, 2, 3]}, [*"abc"])
    found = out_of_fold(lambda view: ft.Leaf(view.y[-1]), data, 3, proba=True)
    assert found.tolist() == [[0, 0, 1], [0, 0, 1], [0, 1, 0]]


def test_it_agrees_with_scikit_learn_on_its_splitters():
    selection = pytest.importorskip("sklearn.model_selection")
    from sklearn.linear_model import LinearRegression

    data = noisy(classes=0)
    x = np.column_stack([data[name] for name in data.schema.names])
    splitter = selection.KFold(4, shuffle=True, random_state=1)
    expected = selection.cross_val_predict(LinearRegression(), x, data.y, cv=splitter)
    assert out_of_fold(LinearRegression(), data, splitter) == pytest.approx(expected)
    with pytest.raises(ft.ArgumentError, match=r"each row once.*45 of the 60"):
        out_of_fold(stump, data, selection.TimeSeriesSplit(3))


def test_only_classes_have_probabilities():
    with pytest.raises(ft.DataError, match="proba needs classes"):
        out_of_fold(stump, noisy(classes=0), proba=True)
