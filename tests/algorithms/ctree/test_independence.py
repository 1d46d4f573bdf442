import numpy as np
import pytest

import functree as ft

independence = ft.inference.independence()


def by_definition(g, h, weights):
    """(W - 1) trace(Sgg+ Sgh Shh+ Sgh')."""
    cov = np.cov(np.column_stack([g, h]).T, fweights=weights)
    k, inverse = g.shape[1], lambda matrix: np.linalg.pinv(matrix, 1e-10)
    gh = cov[:k, k:]
    return (weights.sum() - 1) * np.trace(inverse(cov[:k, :k]) @ gh @ inverse(cov[k:, k:]) @ gh.T)


@pytest.mark.parametrize("classes", [True, False])
def test_the_statistic_is_the_quadratic_form_on_the_known_rows(classes):
    rng = np.random.default_rng(0)
    x, y, weights = rng.integers(5, size=(60, 4)), rng.integers(3, size=60), rng.integers(1, 4, 60)
    known = (rng.random((60, 4)) < 0.8) | [True, False, True, False]
    known[y == 2, 1] = False
    task = "classification" if classes else "regression"
    data = ft.dataset(np.where(known, x, np.nan), y, task=task, weights=weights, nominal=[2, 3])
    h = np.eye(3)[y] if classes else y
    for at, rows in enumerate(known.T):
        g = np.eye(5)[x[:, at]] if at > 1 else x[:, at, None]
        expected = by_definition(g[rows], h[rows], weights[rows])
        assert independence(data)[at][0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("scale", "shift"), [(1e-310, 0), (8e307, 0), (-1, 1e15), (1e-7, 0)])
def test_the_units_of_a_column_do_not_matter(scale, shift):
    x = np.array([-2.0, -1, 1, 0, 2])
    found = independence(ft.dataset({"x": x, "z": x * scale + shift}, [1.0, 2, 3, 5, 8]))
    assert found["z"] == pytest.approx(found["x"], rel=1e-9)


def test_a_column_is_left_out_if_it_or_the_target_is_constant_on_its_rows():
    table = {
        "x": [1, 2, 3, 4],
        "constant": [1234.56] * 4,
        "one level": ["a", "a", None, "a"],
        "one target": [1, 2, 3, None],
        "levels with one target": ["a", "b", "c", None],
        "one row": [None, None, None, 1],
        "no rows": [1, 2, 3, 4],
    }
    for y in [0.1, 0.1, 0.1, 7.0], list("aaab"):
        blank = {
            name: [*cells, 5] if name == "x" else [*cells, None] for name, cells in table.items()
        }
        blank["no rows"] = [None] * 4 + [1]
        data = ft.dataset(blank, [*y, y[0]], weights=[3, 0.7, 11, 1, 0])
        assert list(independence(data)) == ["x"]


def test_an_ordinal_position_counts_only_the_levels_in_the_table():
    data = ft.dataset({"o": list("aabe")}, [1.0, 1, 2, 3], ordinal={"o": list("abcde")})
    assert ft.inference.independence(data)(data)["o"][0] == pytest.approx(3)
    assert independence(data)["o"][0] < 2.9


def test_what_it_cannot_test_is_refused():
    with pytest.raises(ft.DataError, match="'x' has an infinite value"):
        independence(ft.dataset({"x": [1, np.inf]}, list("ab")))
    with pytest.raises(ft.DataError, match="one numeric target"):
        independence(ft.dataset({"x": [1, 2]}, np.array([[1.0, 2.0], [3.0, 5.0]])))
