from itertools import product

import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy

A, B, Y = np.transpose([*product(range(5), range(4), range(2))])
COUNTS = np.random.default_rng(0).integers(10, 90, 40)


def grid(weights, y=Y):
    return ft.dataset({"a": A, "b": B}, y, weights=weights, nominal=["a"])


@pytest.mark.parametrize(
    "resample",
    [
        ft.holdout,
        ft.folds,
        lambda view: ft.cross_validate(ft.cart, view),
        lambda view: ft.compare({"cart": ft.cart}, {"table": view}),
        lambda view: ft.prune.choose_alpha(ft.cart, view),
    ],
)
def test_every_kind_of_resampling_refuses_a_table_of_counts(resample):
    with pytest.raises(ft.DataError, match=r"table of counts.*counts="):
        resample(grid(COUNTS))


@pytest.mark.parametrize(
    "view",
    [
        grid(COUNTS, Y + 0.5),
        grid(np.where((A + Y) % 2, 75, 25)),
        grid(COUNTS % 3 + 1),
        grid(COUNTS * (COUNTS > 25)),
        grid(COUNTS / COUNTS.sum()),
    ],
    ids=["regression", "round counts", "small counts", "empty cells", "proportions"],
)
def test_counts_are_seen_in_many_forms(view):
    with pytest.raises(ft.DataError, match="counts="):
        ft.folds(view)


@pytest.mark.parametrize(
    "view",
    [
        grid(np.where(Y, 10, 1)),
        grid(np.where(Y, 10, 1) / 220),
        grid(np.full(40, 7)),
        grid(COUNTS / COUNTS.mean()),
        grid(COUNTS, np.linspace(0, 1, 40)),
        noisy(40).reweight(COUNTS),
        ft.dataset({"a": A % 2, "b": B}, Y, weights=COUNTS),
    ],
    ids=[
        "by class",
        "shares by class",
        "equal",
        "scaled",
        "means of groups",
        "continuous",
        "repeated rows",
    ],
)
def test_other_weights_are_not_refused(view):
    assert len(ft.folds(view)) == 10


@pytest.mark.parametrize("weights", [None, np.where(Y, 10, 1)])
def test_a_bootstrap_is_never_refused(weights):
    view = grid(weights)
    assert all(len(ft.folds(ft.bootstrap(view, seed=seed), 2)) == 2 for seed in range(200))


def test_whole_groups_may_be_held_out_whatever_their_weights():
    assert len(ft.folds(grid(COUNTS), 5, groups="a")) == 5
    assert len(ft.holdout(grid(COUNTS), 0.2, groups="a")[1]) == 8


def test_the_remedy_gives_the_error_of_the_cases():
    counts = np.where((A + Y) % 2, 72, 28)
    data = ft.dataset({"a": A, "b": B}, Y, counts=counts, compiled=False)
    assert ft.cross_validate(ft.cart, data).error == pytest.approx(0.28)
