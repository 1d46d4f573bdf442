"""`counts=` repeats rows."""

import pandas as pd
import pytest

import functree as ft

TABLE = pd.DataFrame({"x": [1, 2, 3, 4], "c": [*"pqrp"], "y": [*"abca"], "n": [3, 1, 0, 2]})


@pytest.mark.parametrize("options", [{"target": "y"}, {"target": "x", "event": "e"}])
def test_counts_give_the_view_of_the_repeated_rows(options):
    table = TABLE.assign(e=[1, 0, 1, 1], w=[0.5, 1, 1, 2])
    long = table.loc[table.index.repeat(table["n"])].drop(columns="n")
    counted = ft.dataset(table, counts="n", weights="w", **options)
    written_out = ft.dataset(long, weights="w", **options)
    assert counted.schema == written_out.schema
    assert counted.rows.tolist() == list(range(6))
    assert counted.weights.tolist() == [0.5, 0.5, 0.5, 1, 2, 2]
    pd.testing.assert_frame_equal(counted.to_frame(), written_out.to_frame())
    assert ft.cart(counted) == ft.cart(written_out)


def test_a_level_in_one_row_of_a_table_of_counts_is_no_identifier():
    table = {"town": [f"town {n}" for n in range(20)]}
    assert ft.dataset(table, [0, 1] * 10, counts=[30] * 20).schema.names == ("town",)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([1, 0.5, 1, 1], "row 1 has 0.5.*weights="),
        ([1, 1, -1, 1], "row 2 has -1"),
        ([None, 1, 1, 1], "row 0 has nan"),
        ([0] * 4, "All counts are zero"),
        ([10**7, 1, 0, 0], "over 10,000,000 rows.*weights="),
        ([1e308] * 4, "over 10,000,000 rows"),
        ("y", "both the target and the counts"),
    ],
)
def test_what_are_no_counts_is_refused(counts, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.dataset(TABLE, "y", counts=counts)
