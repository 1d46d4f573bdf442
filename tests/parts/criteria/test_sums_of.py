"""`table.sums_of`, against sums that are taken row by row."""

import numpy as np
import pytest

import functree as ft

SPLITTERS = {
    "thresholds": lambda view: ft.thresholds,
    "subsets": lambda view: ft.subsets(),
    "multiway": lambda view: ft.multiway,
    "binned": lambda view: ft.binned(view, 4),
    "drawn": lambda view: ft.ensemble.random_cuts(count=2),
    "projections": lambda view: ft.ensemble.random_projections(),
    "learned gaps": lambda view: ft.learn_missing(),
}


def people(gaps=0.0):
    rng = np.random.default_rng(0)
    columns = {
        "x": np.where(rng.random(40) < gaps, np.nan, rng.random(40)),
        "z": rng.integers(5, size=40),
        "colour": np.where(rng.random(40) < gaps, None, rng.choice(list("rgb"), 40)),
        "cost": rng.normal(size=40),
        "group": rng.choice(list("pqrs"), 40),
    }
    weights = rng.uniform(0.5, 3, 40)
    return ft.dataset(
        columns, rng.choice(["a", "b"], 40), weights=weights, extras=["cost", "group"]
    )


def tables_of(splitter, view):
    """The tables that a splitter asks its criterion to score."""
    tables = []

    def criterion(table):
        tables.append(table)
        return np.zeros(len(table))

    splitter(view, criterion)
    assert tables
    return tables


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("name", SPLITTERS)
def test_it_adds_up_the_rows_that_each_test_can_place(name, gaps):
    view = people(gaps)
    for table in tables_of(SPLITTERS[name](view), view):
        costs = np.zeros(table.weights.shape)
        groups = np.zeros((*table.weights.shape, 4))
        for at in range(len(table)):
            for row, branch in enumerate(table.predicate(at)(view)):
                if branch >= 0:
                    costs[at, branch] += view.weights[row] * view["cost"][row]
                    groups[at, branch, view.codes("group")[row]] += view.weights[row]
        np.testing.assert_allclose(table.sums_of("cost"), costs, atol=1e-9, strict=True)
        np.testing.assert_allclose(table.sums_of("group"), groups, atol=1e-9, strict=True)


def test_a_level_that_the_node_lacks_keeps_its_place():
    data = people()
    view = data.filter(data.codes("group") != 1)
    sums = tables_of(ft.thresholds, view)[0].sums_of("group")
    assert sums.any(axis=(0, 1)).tolist() == [True, False, True, True]


def test_a_feature_can_be_summed_and_the_sums_are_read_only():
    view = people()
    sums = tables_of(ft.thresholds, view)[0].sums_of("z")
    assert sums.sum(axis=1) == pytest.approx(view.weights @ view["z"])
    assert not sums.flags.writeable


@pytest.mark.parametrize("name", ["x", "colour"])
def test_a_gap_in_the_summed_column_is_refused(name):
    with pytest.raises(ft.DataError, match=f"'{name}' has gaps"):
        ft.cart(people(0.3), criterion=lambda table: table.sums_of(name)[:, 0])


def test_a_column_that_the_table_lacks_is_refused():
    with pytest.raises(ft.FunctreeError, match="price"):
        ft.cart(people(), criterion=lambda table: table.sums_of("price")[:, 0])


def test_a_gain_of_such_sums_judges_each_candidate_by_its_own_rows():
    def entropy(counts):
        shares = counts[counts > 0] / counts.sum()
        return -shares @ np.log2(shares)

    def gain(branches):
        below = sum(each.sum() * entropy(each) for each in branches) / branches.sum()
        return entropy(branches.sum(axis=0)) - below

    tables = tables_of(ft.thresholds, people(0.3))
    sums = np.concatenate([table.sums_of("group") for table in tables])
    assert np.ptp(sums.sum(axis=(1, 2))) > 1  # One column has gaps, and the other has none.
    assert ft.gain(ft.entropy)(sums) == pytest.approx([gain(each) for each in sums])
