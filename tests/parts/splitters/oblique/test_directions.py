import tracemalloc

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge

import functree as ft
from functree.parts.splitters.oblique.space import Space
from tests.helpers import noisy, remake

D = ft.directions
FITTED = [D.discriminant(), D.logistic(), D.least_squares(), D.principal(), D.householder()]


def z_of(view):
    return Space.of(view).z


def assert_parallel(ours, theirs, within=1e-9):
    for a, b in zip(ours, theirs, strict=True):
        assert abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b) == pytest.approx(1, abs=within)


@pytest.mark.parametrize("classes", [2, 3])
def test_discriminant_is_fishers(classes):
    data = noisy(classes=classes)
    peer = LinearDiscriminantAnalysis().fit(z_of(data), data.y)
    assert_parallel(D.discriminant(1e-12)(z_of(data), data), peer.scalings_.T)


def test_heavy_shrinkage_leaves_the_difference_of_the_means():
    data = noisy()
    z = z_of(data)
    assert_parallel(D.discriminant(1e9)(z, data), [z[data.y == 0].mean(0) - z[data.y == 1].mean(0)])


@pytest.mark.parametrize("penalty", [0.1, 5])
def test_logistic_is_ridge_logistic_regression(penalty):
    data = noisy(classes=3, weighted=True)
    z = z_of(data)
    for label, ours in zip(range(3), D.logistic(penalty)(z, data), strict=True):
        peer = LogisticRegression(tol=1e-9).fit(z, data.y == label, data.weights / penalty)
        assert ours == pytest.approx(peer.coef_[0], abs=0.01)


def test_the_default_penalty_is_the_one_that_mackays_rule_asks_for():
    data = noisy(80, columns=8)
    z = z_of(data)
    (w,) = D.logistic()(z, data)

    def wanted(penalty):
        peer = LogisticRegression(tol=1e-9).fit(z, data.y == 0, data.weights / penalty)
        spread = np.linalg.eigvalsh(z.T * peer.predict_proba(z).prod(axis=1) @ z)
        return (spread / (spread + penalty)).sum() / (peer.coef_**2).sum(), peer.coef_[0]

    penalty = 1
    for _ in range(20):
        penalty, expected = wanted(penalty)
    assert w == pytest.approx(expected, abs=0.02)
    assert penalty > 2


def test_the_default_penalty_is_light_where_classes_part_cleanly():
    x = np.random.default_rng(0).random((500, 2))
    data = ft.dataset(x, x.sum(axis=1) < 1)
    assert (
        abs(D.logistic()(z_of(data), data)).min() > 5 * abs(D.logistic(1)(z_of(data), data)).max()
    )


def test_many_classes_are_also_parted_in_two_groups():
    data = noisy(200, classes=4)
    found = D.logistic()(z_of(data), data)
    assert len(found) == 5
    halves = ft.dataset(z_of(data), data.y < 2)
    assert_parallel(found[4:], D.logistic()(z_of(data), halves))
    light = data.reweight(data.weights / 1000)
    assert D.logistic()(z_of(light), light) == pytest.approx(found)


@pytest.mark.parametrize(("classes", "count"), [(0, 1), (2, 1), (3, 3)])
def test_least_squares_is_ridge_regression(classes, count):
    data = noisy(classes=classes, weighted=True)
    found = D.least_squares(0.5)(z_of(data), data)
    y = data.y == 0 if classes else data.y
    peer = Ridge(0.5 * data.weight).fit(z_of(data), y, data.weights)
    assert (len(found), found[0]) == (count, pytest.approx(peer.coef_))


@pytest.mark.parametrize("classes", [0, 2])
def test_principal_gives_each_classs_longest_and_shortest_axes(classes):
    data = noisy(classes=classes, weighted=True)
    z, second = z_of(data), data.y > np.average(data.y, weights=data.weights)
    spreads = (np.cov(z[rows].T, aweights=data.weights[rows]) for rows in (~second, second))
    axes = [np.linalg.svd(spread).Vh[end] for spread in spreads for end in (0, -1)]
    assert_parallel(D.principal()(z, data), axes)


def test_householder_gives_an_orthonormal_frame_on_each_classs_main_axis():
    data = noisy()
    frames = D.householder()(z_of(data), data).reshape(2, 3, 3)
    assert np.allclose(frames @ frames.transpose(0, 2, 1), np.eye(3))
    assert_parallel(frames[:, 0], D.principal()(z_of(data), data)[::2])


def test_random_directions_depend_on_the_seed_and_the_path():
    root = noisy()
    views = [root, *root.partition(ft.Threshold(0, 0.5))]
    draws = [
        D.random(2, seed=seed)(z_of(root), view).tobytes() for view in views for seed in (0, 1)
    ]
    assert len(set(draws)) == 6
    assert D.random(2)(z_of(root), root).tobytes() == draws[0]


@pytest.mark.parametrize("source", FITTED)
def test_weight_k_is_k_copies(source):
    data = noisy(30, classes=3)
    copies = np.arange(30) % 3 + 1
    views = data.reweight(copies), remake(data, np.repeat(np.arange(30), copies))
    assert_parallel(*(source(z_of(view), view) for view in views))


@pytest.mark.parametrize("source", FITTED[:3])
def test_a_wide_table_gives_directions_in_its_own_columns(source):
    data = noisy(10, columns=300)
    (direction,) = source(z_of(data), data)
    ranks = (z_of(data) @ direction).argsort()
    assert np.count_nonzero(np.diff(data.y[ranks])) == 1


def test_discriminant_weighs_classes_of_unequal_size():
    data = noisy(90, classes=3)
    data = data.filter((data.y > 0) | (data.rows % 4 == 0))
    peer = LinearDiscriminantAnalysis().fit(z_of(data), data.y)
    assert_parallel(D.discriminant(1e-12)(z_of(data), data), peer.scalings_.T, within=1e-12)


def test_shrinkage_is_added_to_the_spread_within_the_classes():
    data = noisy(classes=2)
    z = z_of(data)
    groups = [z[data.y == label] for label in (0, 1)]
    within = sum(np.cov(group.T, ddof=0) for group in groups) / 2 + 0.5 * np.eye(3)
    expected = np.linalg.solve(within, groups[0].mean(0) - groups[1].mean(0))
    assert_parallel(D.discriminant(0.5)(z, data), [expected], within=1e-12)


def test_logistic_counts_light_rows_as_whole_ones():
    data = noisy()
    light = data.reweight(data.weights / 100)
    assert D.logistic(1)(z_of(light), light) == pytest.approx(D.logistic(1)(z_of(data), data))


def test_several_outputs_have_a_slope_each_and_no_classes():
    data = noisy(classes=0)
    both = data.assign(target=np.column_stack([data.y, -2 * data.y]))
    (slope,) = D.least_squares()(z_of(data), data)
    assert D.least_squares()(z_of(both), both) == pytest.approx(np.array([slope, -2 * slope]))
    with pytest.raises(ft.DataError, match="not several"):
        D.discriminant()(z_of(both), both)


def test_a_wide_table_gets_the_same_direction_without_a_square_of_its_width():
    data = noisy(4, classes=0, columns=1000)
    z = z_of(data)
    tracemalloc.start()
    (found,) = D.least_squares(0.5)(z, data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    dual = np.linalg.solve(z @ z.T / 4 + 0.5 * np.eye(4), (data.y - data.y.mean()) / 4)
    assert found == pytest.approx(dual @ z)
    assert peak < 1000 * 1000


def test_householder_reflects_the_first_axis_to_the_further_end_of_the_main_one():
    for seed in range(5):
        data = noisy(seed=seed)
        assert (D.householder()(z_of(data), data)[::3, 0] <= 0).all()


@pytest.mark.parametrize("weight", [1, 1e3, 1e6])
def test_the_default_penalty_does_not_make_newtons_method_overshoot(weight):
    x = np.random.default_rng(0).random((200, 2))
    for y, normal in (x.sum(axis=1) < 1, [1, 1]), (x[:, 0] < 0.02, [1, 0]):
        data = ft.dataset(x, y, weights=[weight] * 200)
        (found,) = D.logistic()(z_of(data), data)
        assert found @ normal / np.linalg.norm(found) / np.linalg.norm(normal) > 0.99
