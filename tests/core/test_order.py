import numpy as np
import pytest

from functree.core.order import BLOCK, NEW_VALUE, UNKNOWN, Order, blocks, rank

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "different": RANDOM.normal(size=300),
    "repeated": RANDOM.integers(-2, 3, 300) * 1.0,
    "gaps": RANDOM.choice([np.nan, -np.inf, -0.0, 0.0, 1.5, np.inf], 300),
    "one gap": np.append(np.nan, RANDOM.normal(size=299)),
    "last digits": 1 + RANDOM.integers(50, size=300) * 2.0**-52,
    "negative last digits": -1 - RANDOM.integers(50, size=300) * 2.0**-52,
    "falling last digits": 1 + np.arange(300, 0, -1) * 2.0**-52,
    "tiny": RANDOM.choice([-0.0, 0.0, 5e-324, -5e-324, 1e-300], 300),
    "zeros": RANDOM.choice([-0.0, 0.0], 300),
}
MATRIX = np.array(list(COLUMNS.values()))


@pytest.mark.parametrize("name", COLUMNS)
def test_a_ranking_is_a_stable_sort_that_flags_new_and_unknown_values(name):
    (entries,), values = rank(COLUMNS[name][None]), np.sort(COLUMNS[name])
    assert (entries >> 2).tolist() == COLUMNS[name].argsort(kind="stable").tolist()
    assert (entries & UNKNOWN > 0).tolist() == np.isnan(values).tolist()
    firsts = np.unique(values, return_index=True)[1]
    assert np.flatnonzero(entries & NEW_VALUE).tolist() == firsts.tolist()


def test_a_column_is_plain_if_its_values_are_all_known_and_different():
    order = Order.of(list(COLUMNS), MATRIX)
    plain = [name for name, flag in zip(COLUMNS, order.plain, strict=True) if flag]
    assert plain == ["different", "falling last digits"]


@pytest.mark.parametrize("size", [1, 15, 18, 19, 200, 300])
def test_the_order_of_some_rows_is_what_sorting_them_afresh_gives(size):
    kept = np.sort(np.random.default_rng(size).permutation(300)[:size])
    found = Order.of(list(COLUMNS), MATRIX).take(kept)
    assert found.positions.tolist() == MATRIX[:, kept].argsort(kind="stable").tolist()


def test_an_order_gives_only_columns_that_it_has():
    order = Order.of(list(COLUMNS), MATRIX)
    assert order.select(["gaps", "different"]).plain == [False, True]
    assert order.select(["gaps", "absent"]) is order.select([*COLUMNS, "absent"]) is None


@pytest.mark.parametrize(
    ("columns", "cells", "sizes"),
    [(4, BLOCK // 4, [4]), (5, BLOCK // 4, [4, 1]), (2, BLOCK + 1, [1, 1]), (3, 0, [3])],
)
def test_blocks_are_as_wide_as_fits(columns, cells, sizes):
    assert [len(range(columns)[block]) for block in blocks(columns, cells)] == sizes
