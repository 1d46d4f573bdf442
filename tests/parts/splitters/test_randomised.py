from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import random_cuts
from tests.helpers import GINI


def test_random_cuts_are_uniform_and_differ_from_tree_to_tree():
    data = ft.dataset({"x": [0, 1, 10]}, list("abb"))
    learner = partial(ft.cart, splitter=random_cuts())
    model = ft.forest(data, learner, size=60, share=1, compiled=False)
    cuts = sorted(tree.predicate.predicate.value for tree in model.trees)
    assert cuts == pytest.approx(np.linspace(0, 10, 60), abs=2)
    assert len(set(cuts)) == 60


@pytest.mark.parametrize(
    "values",
    [[1, 1 + 2e-16], [-np.inf, 0, np.inf], [-np.inf, np.inf], [-1e308, 1e308], list("abcd")],
)
@pytest.mark.parametrize("ordinal", [False, True])
def test_random_cuts_always_separate_rows_that_differ(values, ordinal):
    data = ft.dataset(
        {"x": values}, np.arange(len(values)) % 2, ordinal={"x": values} if ordinal else ()
    )
    assert {ft.error(ft.cart(data, splitter=random_cuts(seed)), data) for seed in range(4)} == {0}


@pytest.mark.parametrize(("ordinal", "tests"), [(True, 3), (False, 7)])
def test_every_division_of_the_levels_present_is_drawn(ordinal, tests):
    kind = {"ordinal" if ordinal else "nominal": {"x": list("abcdef")}}
    data = ft.dataset({"x": list("bcde")}, [0, 1, 2, 3], **kind)
    trees = [ft.cart(data, splitter=random_cuts(seed), max_depth=1) for seed in range(60)]
    assert len({tree.predicate for tree in trees}) == tests


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_lies_at_its_drawn_share_of_the_range_and_knows_its_margin(seed):
    x = np.array([10, 12, 17, 20.0])
    data = ft.dataset({"x": x}, [0, 1, 0, 1])
    (found,) = random_cuts(seed)(data, GINI)
    (share,) = random_cuts(seed)(ft.dataset({"x": [0, 1]}, [0, 1]), GINI)
    assert found.predicate.value == pytest.approx(10 + 10 * share.predicate.value)
    assert found.predicate.margin == abs(x - found.predicate.value).min()


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        ([-np.inf, np.inf], -np.inf),
        ([3, np.inf], 3),
        ([-np.inf, 3], -np.inf),
        ([-np.inf, 0, np.inf], 0),
    ],
)
def test_beside_an_infinite_value_a_cut_has_no_margin(values, cut):
    (found,) = random_cuts()(ft.dataset({"x": values}, range(len(values))), GINI)
    assert (found.predicate.value, found.predicate.margin) == (pytest.approx(cut), 0)


@pytest.mark.parametrize("seed", range(5))
def test_an_infinite_value_does_not_widen_the_range(seed):
    data = ft.dataset({"x": [-np.inf, 1, 2, 3, np.inf]}, [0, 0, 1, 1, 0])
    assert 1 <= random_cuts(seed)(data, GINI)[0].predicate.value < 3


def test_a_column_of_one_value_has_no_cut():
    data = ft.dataset({"x": [1, 1, None], "c": ["a", None, "a"]}, [0, 1, 0])
    assert len(random_cuts()(data, GINI)) == 0
