import numpy as np
import pandas as pd
import pytest

import functree as ft
from functree.core.arrays import check_aligned, check_weights, label_array


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ([True, False], "b"),
        ([0.5, 2.0], "f"),
        ([-1, 2**63 - 1], "i"),
        ([-1, 2**63], "O"),
        ([1, 0.5], "O"),
        ([2, True], "O"),
        (["a", (1, 2)], "O"),
    ],
)
def test_labels_come_back_with_their_values_and_types(labels, kind):
    array = label_array(labels)
    assert (array.dtype.kind, repr(array.tolist())) == (kind, repr(labels))


def test_weights_are_refused_once_their_sum_could_overflow():
    assert check_weights([1e300 / 4] * 4, 4).sum() == 1e300
    with pytest.raises(ft.DataError, match="too large to add up"):
        check_weights([1, 1, 1, 1.01e300 / 4], 4)


def test_only_the_same_rows_in_another_order_are_refused():
    rows = pd.Index([1, 2, 3])
    check_aligned([("a", rows), ("b", None), ("c", rows.copy()), ("d", rows + 1)])
    with pytest.raises(ft.DataError, match="indexes of 'a' and 'c' have the same labels in diff"):
        check_aligned([("a", rows), ("b", rows + 1), ("c", rows[::-1])])


def test_a_masked_weight_is_no_weight():
    with pytest.raises(ft.DataError, match="weight of row 1 is NaN"):
        check_weights(np.ma.array([1, 2], mask=[False, True]), 2)
