import numpy as np
import pytest

import functree as ft
from functree.engine.table import held_for_growth, stacked

RANDOM = np.random.default_rng(0)
TABLE = {"x": RANDOM.random(60), "c": RANDOM.choice(list("abc"), 60), "z": RANDOM.random(60)}
TARGET = RANDOM.integers(2, size=60)


def test_each_selection_of_a_mixed_table_gets_its_own_columns():
    data = ft.dataset(TABLE, TARGET)
    fast = ft.compiled(data, strict=True)
    for names in ["x", "c"], ["c", "z"], ["c", "z", "x"], ["c", "z"], ["x", "c"]:
        assert ft.cart(fast.select(names)) == ft.cart(data.select(names))


def test_a_mixed_table_is_stacked_and_sorted_once():
    data = ft.dataset(TABLE, TARGET)
    assert held_for_growth(data)[0] is held_for_growth(ft.bootstrap(data))[0]
    assert held_for_growth(data.select(["x"]))[0] is data.store.matrix
    assert held_for_growth(data.filter(data.rows < 3))[0].values.shape == (3, 3)


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
def test_levels_are_their_codes_and_gaps_are_nan(kind):
    data = ft.dataset({"c": [7, None, 5], "x": [-1, None, 0]}, [0, 1, 0], **{kind: ["c"]})
    for values in held_for_growth(data)[0].values, stacked(data, data.schema.features):
        np.testing.assert_array_equal(values, [[1, np.nan, 0], [-1, np.nan, 0]])
