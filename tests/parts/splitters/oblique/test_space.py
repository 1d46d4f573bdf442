import numpy as np
import pytest

import functree as ft
from functree.parts.splitters.oblique.space import Space, evidence
from tests.helpers import GINI, noisy


def test_columns_are_standardised_by_weight_on_their_finite_values():
    table = {"a": [0, 4, np.nan, np.inf], "same": [7, 7, 7, None], "b": [1e300, 1e300, -1e300, 0]}
    space = Space.of(ft.dataset(table, [0, 1, 0, 1], weights=[3, 1, 4, 8]))
    assert space.names == ["a", "b"]
    assert space.means == pytest.approx([1, 0])
    assert space.deviations == pytest.approx([3**0.5, 0.5**0.5 * 1e300])
    assert space.z[:, 0] == pytest.approx([-(3**-0.5), 3**0.5, 0, 0])


def test_coefficients_are_in_the_columns_units_and_only_for_real_combinations():
    space = Space.of(ft.dataset({"a": [-1, 1], "b": [-4, 4], "c": [-1, 1]}, [0, 1]))
    directions = np.array([[1, -2, 1e-9], [3, 3, 3], [0, 1, 0], [0, 0, 0]])
    assert space.coefficients(directions).tolist() == [[-2, 1, 0], [1, 0.25, 1]]
    assert space.direction(ft.Linear({"b": 1, "a": -2}, 0)).tolist() == [-2, 4, 0]


def test_a_cut_scores_what_its_predicate_does_and_lacks_only_its_own_terms():
    data = noisy(gaps=0.2)
    found = Space.of(data).best_cuts(np.array([[1.0, 1, 0], [1, -1, 2]]), GINI)
    assert [each.predicate.features for each in found] == [(0, 1), (0, 1, 2)]
    assert found.scores == pytest.approx([GINI(each.table).item() for each in found])
    assert found[0].predicate.margin > 0


def test_evidence_is_weight_unless_that_was_scaled_down():
    data = noisy(10)
    assert [evidence(data.reweight([w] * 10)) for w in (0.1, 1, 3)] == [10, 10, 30]
    part, _ = data.reweight([0.1] * 10).partition(lambda _: np.full(10, -1), shares=[0.25, 0.75])
    assert evidence(part) == 2.5


def test_a_column_whose_spread_underflows_still_has_finite_units():
    data = ft.dataset({"a": [1, 1 + 1e-15], "b": [0, 1]}, [0, 1], weights=[1, 1e-300])
    assert np.isfinite(Space.of(data).z).all()
