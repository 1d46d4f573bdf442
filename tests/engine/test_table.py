import numpy as np
import pytest

import functree as ft
from functree.core.forms import Searches
from functree.engine.table import held_for_growth
from tests.engine.agreement import cases, grows, outcomes, same

RANDOM = np.random.default_rng(0)
TABLE = {"x": RANDOM.random(60), "c": RANDOM.choice(list("abc"), 60), "z": RANDOM.random(60)}
TARGET = RANDOM.integers(2, size=60)


def test_each_selection_of_a_mixed_table_gets_its_own_columns():
    data = ft.dataset(TABLE, TARGET)
    fast = ft.compiled(data, strict=True)
    for names in ["x", "c"], ["c", "z"], ["c", "z", "x"], ["c", "z"], ["x", "c"]:
        assert ft.cart(fast.select(names)) == ft.cart(data.select(names))


def test_a_table_is_coded_once_for_all_but_its_small_parts():
    def coding(view):
        return held_for_growth(view, Searches()).coding

    data = ft.dataset(TABLE, TARGET)
    assert coding(data) is coding(ft.bootstrap(data)) is coding(data.select(["x"]))
    assert coding(data.filter(data.rows < 3)).length == 3


def test_a_column_that_is_assigned_is_coded_afresh():
    data = ft.compiled(ft.dataset(TABLE, TARGET), strict=True)
    ft.cart(data)
    told = data.assign(extras={"w": TARGET + 0.5}).select(["x", "w"])
    assert ft.cart(told).predicate == ft.Threshold("w", 1)


@pytest.mark.parametrize(
    ("distinct", "kind"), cases([255, 256, 4095, 4096, 65535, 65536], ["number", "ordinal"])
)
def test_codes_of_every_width_with_a_gap_after_them(distinct, kind):
    rng = np.random.default_rng(distinct)
    x = rng.permutation(np.append(np.arange(distinct), [np.nan] * 40))
    y = np.nan_to_num(x, nan=distinct) // (distinct / 3) + outcomes(rng, len(x), 0)
    view = ft.dataset({"x": x}, y, ordinal={"x": range(distinct)} if kind == "ordinal" else {})
    assert same(grows(depth=2), view).size == 7
    same(grows(depth=2, splitter=ft.learn_missing()), view)
