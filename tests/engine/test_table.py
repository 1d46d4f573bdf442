import numpy as np

import functree as ft

RANDOM = np.random.default_rng(0)
TABLE = {"x": RANDOM.random(60), "c": RANDOM.choice(list("abc"), 60), "z": RANDOM.random(60)}
TARGET = RANDOM.integers(2, size=60)


def test_each_selection_of_a_mixed_table_gets_its_own_columns():
    data = ft.dataset(TABLE, TARGET)
    fast = ft.compiled(data, strict=True)
    for names in ["x", "c"], ["c", "z"], ["c", "z", "x"], ["c", "z"], ["x", "c"]:
        assert ft.cart(fast.select(names)) == ft.cart(data.select(names))
