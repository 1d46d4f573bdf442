import numpy as np
import pandas as pd
import pytest

import functree as ft
from functree.core.store import no_column


@pytest.mark.parametrize("rows", [2047, 2048, 2049, 5000])
def test_every_cell_reaches_the_matrix(rows):
    cells = np.random.default_rng(rows).random((rows, 2))
    assert (ft.dataset(cells, cells[:, 0]).store.matrix.values == cells.T).all()


def test_the_target_and_the_events_are_locked():
    store = ft.dataset({"x": [1, 2]}, [3.0, 4.0], event=[True, False]).store
    assert not (store.outcomes.flags.writeable or store.events.flags.writeable)


def test_a_series_in_another_order_than_the_table_is_refused():
    data = ft.dataset(pd.DataFrame({"x": [1, 2, 3]}), [0, 1, 0])
    with pytest.raises(ft.DataError, match="'the table' and 'weights'"):
        data.reweight(pd.Series([1, 2, 3], index=[2, 1, 0]))


@pytest.mark.parametrize(
    ("names", "ending"),
    [
        (["a;b;c", "y"], "separator may be ';': read it again with that one."),
        (["a|b"], "separator may be '|'"),
        (["a;b", " Size", "y"], "Did you mean ' Size'?"),
        (range(13), "10, 11, .... If these are not the header, the file may have a title row, or"),
    ],
)
def test_a_column_that_is_not_there_gets_its_likeliest_cause(names, ending):
    assert ending in str(no_column("size", names))
