import math

import numpy as np
import pytest

import functree as ft
from tests import references
from tests.helpers import ENTROPY, GINI


def cuts(splitter, x, y, weights=None):
    found = splitter(ft.dataset({"x": x}, y, weights=weights), GINI)
    return found[0].predicate.cuts if found else ()


def test_mdl_gives_the_well_known_cuts_of_iris():
    found = ft.mdl_intervals(references.view("j48", "iris"), ENTROPY)
    expected = [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]
    assert np.allclose([each.predicate.cuts for each in found], expected)
    assert found[2].predicate.margin == pytest.approx(0.05)


@pytest.mark.parametrize("sides", [[[3, 1], [1, 3]], [[4, 0, 1], [1, 2, 3]], [[2, 0], [1, 1]]])
def test_a_cut_is_kept_from_the_weight_at_which_it_pays(sides):
    sides = np.array(sides)
    bits = [np.count_nonzero(c) * ft.entropy(c) for c in (sides.sum(axis=0), *sides)]
    fixed = math.log2(3 ** sides.shape[1] - 2) - bits[0] + bits[1] + bits[2]
    x, y = np.indices(sides.shape).reshape(2, -1)
    seen = set()
    for total in np.arange(4, 90, 1.5):
        pays = total * ENTROPY(sides) > math.log2(total - 1) + fixed
        assert bool(cuts(ft.mdl_intervals, x, y, sides.ravel() * total / sides.sum())) == pays
        seen.add(pays)
    assert seen == {True, False}


def test_less_than_one_row_of_weight_pays_for_nothing():
    assert cuts(ft.mdl_intervals, [0, 1], [0, 1], [0.5, 0.5]) == ()


@pytest.mark.parametrize(
    ("bins", "x", "weights", "expected"),
    [
        (3, range(6), None, (1.5, 3.5)),
        (3, range(6), [0.1] * 6, (1.5, 3.5)),
        (2, range(4), [3, 1, 1, 1], (0.5,)),
        (4, [0, 1, 1, 1, 1, 1, None, None], None, (0.5,)),
        (9, [0, 1, 2], None, (0.5, 1.5)),
        (2, [1, 1], None, ()),
    ],
)
def test_quantiles_count_weight_and_merge_where_values_repeat(bins, x, weights, expected):
    assert cuts(ft.quantile_intervals(bins), x, np.arange(len(x)) % 2, weights) == expected


def test_bins_are_a_whole_number():
    with pytest.raises(ft.ArgumentError, match="bins must be a whole number"):
        ft.quantile_intervals(2.5)
