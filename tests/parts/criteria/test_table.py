"""Whichever search makes it, a table says what its candidates' own predicates do."""

from itertools import combinations

import numpy as np
import pytest

import functree as ft
from functree.parts.criteria.table import midpoints
from tests.helpers import noisy, tables_seen

SPLITTERS = [
    ft.thresholds,
    ft.brute_thresholds,
    ft.multiway,
    ft.ordinal_cuts,
    ft.subsets(),
    ft.subsets(max_levels=2),
    ft.learn_missing(),
    ft.climb(ft.thresholds, steps=3),
]


def mixed(gaps):
    rng = np.random.default_rng(0)
    cells = rng.integers([9, 5, 4, 4, 3, 3, 4], size=(16, 7)) + rng.random((16, 7)) * np.eye(7)[0]
    cells[rng.random(cells.shape) < gaps] = np.nan
    options = {"nominal": [2, 3, 4], "ordinal": [5, 6], "weights": rng.uniform(0.5, 2, 16)}
    data = ft.dataset(cells, rng.integers(3, size=16), **options)
    return data.partition(lambda view: view.rows == 0)[0]


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("splitter", SPLITTERS)
def test_a_table_agrees_with_its_predicates(splitter, gaps):
    view = mixed(gaps)
    values = np.arange(2.0 * len(view)).reshape(-1, 2)
    tables = tables_seen(splitter, view)
    assert tables
    for table in tables:
        assert (table.depth, table.weight) == (1, pytest.approx(view.weights.sum()))
        assert table.parent == pytest.approx(view.summary.counts)
        assert table.complete or table.missing.any()
        arrays = (table.sums, table.weights, table.proportions, table.shares, table.missing)
        assert not any(array.flags.writeable for array in arrays)
        for at in range(len(table)):
            predicate = table.predicate(at)
            branches = np.asarray(predicate(view))
            members = branches == np.arange(table.sums.shape[1])[:, None]
            weights = members @ view.weights
            assert np.allclose(table.sums[at], members @ view.statistics)
            assert np.allclose(table.shares[at], weights / weights.sum())
            assert np.allclose(table.tally(values)[at], members @ values)
            assert np.allclose(table.tally(values[:, 1])[at], members @ values[:, 1])
            assert np.isclose(table.missing[at], view.weights[branches < 0].sum())
            assert table.features[at] == getattr(predicate, "feature", None)


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_a_table_can_key_a_cache_and_does_not_print_its_arrays(splitter):
    tables = tables_seen(splitter, mixed(0.2))
    assert len(set(tables)) == len(tables)
    assert all(len(repr(table)) < 100 for table in tables)


def test_a_predicate_has_two_branches_unless_it_says_otherwise():
    def windy(view):
        return view.codes("windy")

    (table,) = tables_seen(lambda view, f: ft.score(view, f, [windy]), ft.datasets.weather())
    assert table.weights.tolist() == [[8, 6]]


def test_an_empty_branch_has_the_parents_proportions():
    assert ft.Counts([[3, 0], [0, 1], [0, 0]]).proportions.tolist() == [
        [[1, 0], [0, 1], [0.75, 0.25]]
    ]


def test_counts_know_what_a_table_does_and_print_as_code():
    table = ft.Counts([[2, 0], [1, 1]], unknown=[0, 3], depth=2)
    assert (table.parent.tolist(), table.weight, table.missing.tolist()) == ([3, 4], 7, [3])
    assert (table.depth, table.complete, table.features.tolist()) == (2, False, [None])
    assert repr(table) == "Counts([[[2.0, 0.0], [1.0, 1.0]]], unknown=[0.0, 3.0], depth=2)"
    sums = ft.Counts([[1, -2, 4], [1, 0, 0]], task="regression")
    assert repr(sums) == "Counts([[[1.0, -2.0, 4.0], [1.0, 0.0, 0.0]]], task='regression')"
    assert (sums.weight, sums.depth, sums.complete) == (2, 0, True)
    with pytest.raises(ft.ArgumentError, match="reads the rows"):
        _ = table.view


@pytest.mark.parametrize(
    ("counts", "options"),
    [
        ([1, 2], {}),
        ([[]], {}),
        ([[1, np.nan]], {}),
        ([[2, -0.5]], {}),
        ([[[1, 1]], [[0, 0]]], {}),
        ([[1, 2], [3]], {}),
        ([[1, 1]], {"unknown": [1]}),
        ([[1, 1]], {"unknown": [1, -1]}),
        ([[1, 1]], {"depth": -1}),
        ([[1, 1]], {"task": "ranking"}),
        ([[[2, 0], [0, 2]], [[5, 0], [0, 1]]], {}),
    ],
)
def test_bad_counts_are_refused(counts, options):
    with pytest.raises(ft.ArgumentError):
        ft.Counts(counts, **options)


@pytest.mark.parametrize("shape", [(59,), (60, 1, 1)])
def test_tally_takes_a_number_for_each_row(shape):
    with pytest.raises(ft.ArgumentError, match="tally takes 60 rows"):
        tables_seen(ft.thresholds, noisy())[0].tally(np.ones(shape))


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("divided", [False, True])
@pytest.mark.parametrize("splitter", SPLITTERS)
def test_a_table_counts_rows_and_knows_its_cuts(splitter, divided, gaps):
    view = mixed(gaps)
    if divided:
        view, _ = view.partition(lambda rows: -(rows.rows % 2), shares=[0.4, 0.6])
    fractions = view.fractions if divided else np.ones(len(view))
    for table in tables_seen(splitter, view):
        assert (table.node_rows, table.classes, table.fractional) == (len(view), (0, 1, 2), True)
        assert (table.whole_rows is not None) == divided
        for at, test in enumerate(map(table.predicate, range(min(len(table), 20)))):
            branches = np.asarray(test(view))
            members = branches == np.arange(table.sums.shape[1])[:, None]
            assert table.rows[at].tolist() == members.sum(axis=1).tolist()
            assert not divided or (table.whole_rows[at] == members @ (1 * (fractions == 1))).all()
            assert table.largest_missing[at] == fractions[branches < 0].max(initial=0)
            assert table.continuous[at] == (table.features[at] in (0, 1, None))
            cut = getattr(getattr(test, "predicate", test), "value", np.nan)
            assert table.thresholds[at] == pytest.approx(cut, nan_ok=True)


def test_midpoints_are_those_of_each_pair():
    ends = [
        -np.inf,
        -1.7e308,
        -1e308,
        -1,
        0,
        5e-324,
        1,
        1 + 2e-16,
        1 + 4e-16,
        1e308,
        1.7e308,
        np.inf,
    ]
    pairs = list(combinations(ends, 2))
    assert midpoints(*np.transpose(pairs)).tolist() == [ft.midpoint(*pair) for pair in pairs]


def test_counts_have_numbered_classes_and_no_cuts():
    table = ft.Counts([[2, 0, 1], [1, 1, 1]])
    assert (list(table.classes), table.fractional, table.depth) == ([0, 1, 2], True, 0)
    assert np.isnan(table.thresholds).tolist() == [True]
    assert len(ft.Counts([[2, 0, 1]], task="regression").classes) == 0
    with pytest.raises(ft.ArgumentError, match="unknown must be 3 counts"):
        ft.Counts([[2, 0, 1], [1, 1, 1]], unknown=[1])
    with pytest.raises(ft.ArgumentError, match="depth must be a whole number"):
        ft.Counts([[2, 0]], depth=0.5)
