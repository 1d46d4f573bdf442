import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from tests.helpers import noisy


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 3)), min_size=1))
def test_the_median_is_that_of_the_repeated_rows(pairs):
    y, copies = np.transpose(pairs)
    data = ft.dataset({"x": y}, y, weights=copies / 10, task="regression")
    median, _, loss, _ = ft.Median().summarise(data)
    assert median == np.median(np.repeat(y, copies))
    assert loss == pytest.approx(copies / 10 @ abs(y - median))


@pytest.mark.parametrize("rows", [15, 400])
def test_the_score_is_the_fall_in_mean_absolute_deviation(rows):
    data = noisy(rows, classes=0, weighted=True).as_root(ft.Median())
    found = ft.thresholds(data, ft.absolute_error())
    assert found.scale == pytest.approx(data.summary.loss / data.weight)
    for each in found:
        after = sum(part.summary.loss for part in data.partition(each.predicate))
        assert each.score == pytest.approx((data.summary.loss - after) / data.weight)


def test_classification_is_refused():
    with pytest.raises(ft.DataError, match="is for regression"):
        ft.cart(noisy(), criterion=ft.absolute_error())
    with pytest.raises(ft.PartError, match="is for regression"):
        ft.thresholds(noisy(), ft.absolute_error())


def test_several_outputs_are_refused():
    data = ft.dataset({"x": [1, 2]}, np.eye(2))
    with pytest.raises(ft.PartError, match="not several outputs"):
        ft.thresholds(data, ft.absolute_error())
