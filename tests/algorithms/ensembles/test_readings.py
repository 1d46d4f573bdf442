from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import row_weights
from tests.helpers import noisy

forest = partial(ft.forest, learner=partial(ft.cart, max_depth=3), size=12, compiled=False)


@pytest.mark.parametrize("classes", [0, 3])
def test_out_of_bag_is_the_forest_of_the_trees_that_missed_the_row(classes):
    data, seen = noisy(24, classes=classes, gaps=0.1), []
    data = data.filter(data.rows > 3)
    model = forest(data, learner=lambda view: seen.append(view.rows) or ft.cart(view, max_depth=2))
    found = ft.out_of_bag(model, data)
    for at, row in enumerate(data.rows):
        others = [tree for tree, rows in zip(model.trees, seen, strict=True) if row not in rows]
        assert found[at] == pytest.approx(ft.predict(ft.ensemble.Forest(others), data)[at])


def test_rows_in_every_bag_are_told_and_get_no_answer():
    labels, numbers = noisy(10), noisy(10, classes=0)
    with pytest.warns(ft.DataWarning, match="6 rows were given to every tree"):
        assert ft.out_of_bag(forest(labels, size=1, share=0.6), labels).tolist().count(None) == 6
    with pytest.warns(ft.DataWarning, match="10 rows"):
        assert np.isnan(ft.out_of_bag(forest(numbers, size=2, share=1), numbers)).all()


def test_survival_and_several_outputs_out_of_bag():
    x = np.arange(12.0)
    both, times = ft.dataset(x[:, None], np.c_[x, -x]), ft.dataset(x[:, None], x + 1, event=x >= 0)
    assert ft.out_of_bag(forest(both), both) == pytest.approx(both.y, abs=3)
    assert ft.out_of_bag(forest(times), times) == pytest.approx(times.y, abs=3)


def test_other_data_is_refused():
    data = noisy(10)
    model = forest(data, size=2)
    for other in noisy(10, 1), data.reweight(np.arange(1, 11)), data.filter(data.rows > 0):
        with pytest.raises(ft.DataError, match="the view that the forest was grown on"):
            ft.out_of_bag(model, other)
    with pytest.raises(ft.PartError, match="forest must be"):
        ft.out_of_bag(model.trees[0], data)


def test_a_table_of_counts_is_not_read_out_of_bag():
    cells = np.indices((4, 5, 2)).reshape(3, -1).T
    counts = np.random.default_rng(0).integers(1, 60, 40)
    data = ft.dataset(cells[:, :2], cells[:, 2], weights=counts)
    model = forest(data)
    shuffle = partial(ft.evaluation.permutation_importances, out_of_bag=True)
    for reading in ft.out_of_bag, row_weights, shuffle:
        with pytest.raises(ft.DataError, match="counts="):
            reading(model, data)
    assert row_weights(model, data, data).shape == (40, 40)


def test_a_survival_forest_is_read_out_of_bag():
    rng = np.random.default_rng(0)
    x = rng.random((40, 2))
    data = ft.dataset(x, 1 + 10 * x[:, 0], event=rng.random(40) < 0.8)
    model = forest(data, size=16, features=2)
    curves = ft.survival.curves(model, data, [3, 6], out_of_bag=True)
    for row, unseen in enumerate(ft.ensemble.in_bag(model, data).T == 0):
        others = ft.ensemble.Forest([model.trees[at] for at in np.flatnonzero(unseen)])
        assert curves[row] == pytest.approx(ft.survival.curves(others, x[[row]], [3, 6])[0])
    assert ft.survival.concordance(model, data, out_of_bag=True) > 0.8
    shuffle = partial(ft.evaluation.permutation_importances, model, data, repeats=1)
    rises = shuffle(out_of_bag=True)
    assert rises[0] > 0.2 > 0.1 > abs(rises[1])
    assert shuffle(out_of_bag=True, metric=ft.survival.concordance)[0] == pytest.approx(rises[0])
    assert shuffle()[0] > 0.2
