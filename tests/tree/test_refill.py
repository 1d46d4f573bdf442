"""`refit` on compiled rows, which builds no nodes, gives the tree that Python does."""

import numpy as np
import pytest

import functree as ft
from tests.engine.agreement import MULTIWAY, mixed
from tests.helpers import compiled


class Doubled(ft.targets.Summed):
    def values(self, view):
        return 2 * view.y[:, None]

    def prediction_of(self, sums):
        return sums[..., 1] / sums[..., 0]

    def loss_of(self, sums):
        return sums[..., 1] ** 2 / sums[..., 0]


class Largest(ft.Mean):
    def fit(self, view):
        return float(view.y.max())


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize(
    ("classes", "target"),
    [
        (3, None),
        (3, ft.Costs(1 + np.tri(3) - 2 * np.eye(3))),
        (0, None),
        (0, ft.targets.Poisson()),
        (0, Doubled()),
        (0, Largest()),
        (-2, None),
    ],
)
@pytest.mark.parametrize("missing", [None, ft.missing.heaviest])
def test_it_agrees_with_python(classes, target, gaps, missing):
    options = {"missing": missing} if missing else {}
    tree = ft.cart(mixed(0, classes), splitter=MULTIWAY, keep_scores=True, **options)
    view = ft.bootstrap(mixed(1, classes, gaps=gaps))
    if not classes:
        view = view.assign(target=abs(view.y))
    expected = ft.refit(tree, view, target=target)
    found = ft.refit(tree, compiled(view), target=target)
    assert ft.equivalent(found, expected)
    for ours, theirs in zip(ft.nodes(found), ft.nodes(expected), strict=True):
        assert ours.loss == pytest.approx(theirs.loss, abs=1e-9)
        assert ours.prediction == pytest.approx(theirs.prediction)
        assert getattr(ours, "notes", None) == getattr(theirs, "notes", None)
    answer = ft.predict_proba if classes > 0 else ft.predict
    rows = mixed(2, classes, gaps=0.3)
    assert answer(found, rows) == pytest.approx(answer(expected, rows))


def test_equal_outcomes_have_their_exact_mean_and_no_loss():
    rng = np.random.default_rng(0)
    x = rng.random((200, 2))
    tree = ft.cart(ft.dataset(x, x[:, 0]), max_depth=4)
    view = ft.dataset(x, np.full(200, 0.1)).reweight(rng.random(200))
    refitted = ft.refit(tree, compiled(view))
    assert {(node.prediction, node.loss) for node in ft.nodes(refitted)} == {(0.1, 0)}


def test_a_small_spread_about_a_large_mean_keeps_its_loss():
    view = ft.dataset({"x": range(8)}, 1e9 + np.arange(8.0))
    tree = ft.cart(view)
    losses = [node.loss for node in ft.nodes(ft.refit(tree, compiled(view)))]
    assert losses == pytest.approx([node.loss for node in ft.nodes(tree)])
