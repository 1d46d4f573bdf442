from functools import partial

import numpy as np
import pytest

import functree as ft

X = np.random.default_rng(0).random((120, 3))
DATA = ft.dataset(X, X[:, 0] + X[:, 1] / 2 > 0.75)
FOREST = ft.forest(DATA, size=20, compiled=False)


def accuracy(model, view):
    return 1 - ft.error(model, view)


@pytest.mark.parametrize("out_of_bag", [False, True])
@pytest.mark.parametrize(
    ("metric", "measure"),
    [
        (None, "rise in error"),
        (ft.log_loss, "rise in log_loss"),
        (ft.auc, "fall in auc"),
        (partial(ft.auc), "fall in auc"),
        (accuracy, "fall in accuracy"),
        (lambda model, view: 100 * ft.error(model, view), "rise in metric"),
    ],
)
def test_an_important_column_is_positive_under_any_measure(metric, measure, out_of_bag):
    found = ft.evaluation.permutation_importances(
        FOREST, DATA, metric=metric, repeats=2, out_of_bag=out_of_bag
    )
    assert found[0] > found[1] > abs(found[2])
    assert found.measure == measure
