import tracemalloc
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import row_weights
from tests.helpers import noisy

shallow = partial(ft.cart, max_depth=3)
forest = partial(ft.forest, learner=shallow, size=16, compiled=False)
NUMBERS = noisy(24, classes=0, gaps=0.15, weighted=True)
QUERIES = noisy(9, 1, gaps=0.2)


def from_sparse(*arguments):
    pytest.importorskip("scipy")
    weights = row_weights(*arguments, sparse=True)
    assert weights.format == "csr"
    return weights.toarray()


each_form = pytest.mark.parametrize("weights_of", [row_weights, from_sparse])


@each_form
@pytest.mark.parametrize(
    "options",
    [
        {"draw_by_weight": False},
        {"share": 0.6},
        {"share": 0.5, "honest": True},
        {"sample": lambda view, seed: view.filter(view.rows % 3 == seed % 3)},
        {"share": 0.5, "learner": partial(shallow, missing=ft.missing.fractions)},
        {"share": 0.5, "learner": lambda view: shallow(view.reweight(view.weights / view.weight))},
    ],
)
def test_the_weights_of_the_training_rows_give_the_prediction(options, weights_of):
    data = NUMBERS.filter(NUMBERS.rows > 1)
    model = forest(data, **options)
    assert weights_of(model, data, QUERIES) @ data.y == pytest.approx(ft.predict(model, QUERIES))
    unseen = weights_of(model, data)
    assert unseen @ data.y == pytest.approx(ft.out_of_bag(model, data))
    assert not unseen.diagonal().any()


@pytest.mark.parametrize(
    "learner",
    [ft.cart, ft.id3, ft.c45, ft.j48, ft.rpart, ft.ctree, partial(ft.oblique, max_depth=1)],
)
def test_they_give_the_probabilities_of_any_built_in_learner(learner):
    data = noisy(80, classes=3, gaps=0.1, weighted=True)
    model = forest(data, learner=learner, size=3)
    shares = row_weights(model, data, QUERIES) @ np.eye(3)[data.class_codes]
    assert shares == pytest.approx(ft.predict_proba(model, QUERIES))


def holding_out(view):
    choosing, filling = ft.holdout(view, 1 / 2)
    return ft.refit(shallow(choosing), filling)


def on_squares(view):
    return shallow(view.assign(target=view.y**2))


def shrunk(view):
    tree = shallow(view)
    return ft.with_predictions(tree, [0.9 * node.prediction for node in ft.nodes(tree)])


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (holding_out, "honest=True"),
        (lambda view: shallow(ft.bootstrap(view)), "honest=True"),
        (on_squares, "ft.refit"),
        (shrunk, "ft.refit"),
    ],
)
def test_leaves_that_are_not_the_means_of_the_sample_are_refused(learner, cause):
    with pytest.raises(ft.ArgumentError, match=cause):
        row_weights(forest(NUMBERS, learner=learner, size=2), NUMBERS, QUERIES)
    mended = forest(NUMBERS, learner=lambda view: ft.refit(learner(view), view), size=2)
    weights = row_weights(mended, NUMBERS, QUERIES)
    assert weights @ NUMBERS.y == pytest.approx(ft.predict(mended, QUERIES))


def test_other_labels_than_the_forest_was_grown_on_are_refused():
    data = noisy(24)
    with pytest.raises(ft.ArgumentError, match="another target"):
        row_weights(forest(data, size=2), data.assign(target=1 - data.y), QUERIES)


def test_leaves_of_another_kind_still_have_their_rows():
    medians = forest(NUMBERS, learner=partial(shallow, target=ft.Median()), size=2)
    assert row_weights(medians, NUMBERS, QUERIES).sum(axis=1) == pytest.approx(1)


@each_form
def test_a_row_in_every_bag_gets_no_number(weights_of):
    model = forest(NUMBERS, size=1, share=0.5, draw_by_weight=False)
    with pytest.warns(ft.DataWarning, match="12 rows were given to every tree"):
        predicted = weights_of(model, NUMBERS) @ NUMBERS.y
    assert np.isnan(predicted).tolist() == (ft.ensemble.in_bag(model, NUMBERS)[0] > 0).tolist()


@each_form
def test_no_queries_have_no_weights(weights_of):
    nothing = QUERIES.filter(QUERIES.rows < 0)
    assert weights_of(forest(NUMBERS, size=2), NUMBERS, nothing).shape == (0, 24)


def test_a_large_table_takes_little_memory_if_sparse_and_is_refused_if_dense():
    pytest.importorskip("scipy.sparse")
    pytest.importorskip("numba")
    x = np.random.default_rng(0).random((40_000, 1))
    data = ft.dataset(x, x[:, 0])
    model = ft.forest(data, size=2)
    with pytest.raises(ft.LimitError, match="sparse=True"):
        row_weights(model, data, data)
    predicted = ft.predict(model, data)
    tracemalloc.start()
    weights = row_weights(model, data, data, sparse=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6
    np.testing.assert_allclose(weights @ data.y, predicted)
