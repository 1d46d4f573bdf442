from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.tree.metrics import direction
from tests.helpers import noisy


def recall(model, view, label=1):
    return np.mean(ft.predict(model, view)[view.y == label] == label)


def r2(model, view):
    return 1 - ft.squared_error(model, view) / view.y.var()


@pytest.mark.parametrize("useful", [True, False])
@pytest.mark.parametrize(
    ("classes", "metric"),
    [
        (2, lambda model, view: ft.auc(model, view)),
        (4, lambda model, view: 1 - ft.error(model, view)),
        (3, lambda model, view: -ft.log_loss(model, view)),
        (3, recall),
        (3, partial(recall, label=0)),
        (0, r2),
    ],
)
def test_a_measure_that_does_not_say_shows_which_end_is_better(classes, metric, useful):
    model = ft.cart(noisy(classes=classes), min_leaf=4)
    held = noisy(seed=1, classes=classes, weighted=True)
    if not useful:
        held = held.assign(target=held.y[::-1], task=held.schema.task)
    assert direction(metric, model, held) == 1
    assert direction(lambda *given: -metric(*given), model, held) == -1


def test_times_are_dealt_with_their_events():
    x = np.arange(1.0, 41)
    data = ft.dataset({"x": x}, x, event=x % 4 > 0)
    model = ft.cart(data, max_depth=2)
    assert direction(lambda *given: ft.survival.concordance(*given), model, data) == 1


def test_a_measure_that_says_is_believed_and_not_called():
    def metric(model, view):
        raise AssertionError

    data = noisy()
    for said, sign in (True, 1), (False, -1):
        metric.higher_is_better = said
        assert direction(partial(metric), ft.Leaf(0), data) == sign


def test_nothing_shows_under_a_constant_model_or_a_measure_that_ignores_the_outcomes():
    data = noisy(classes=0)
    assert direction(r2, ft.Leaf.of(data), data) == 0
    assert direction(lambda model, view: len(ft.leaves(model)), ft.cart(data), data) == 0
