import numpy as np
import pytest

import functree as ft


@pytest.mark.parametrize("seed", range(20))
def test_of_tied_divisions_the_first_in_gray_order_wins(seed):
    rng = np.random.default_rng(seed)
    data = ft.dataset({"c": list("abcde") * 2}, rng.integers(0, 3, 10), classes=range(3))
    masks = [step ^ (step >> 1) for step in range(1, 16)]
    tests = [
        ft.Levels("c", [[x for at, x in enumerate("abcde") if mask >> at & 1 == b] for b in (0, 1)])
        for mask in masks
    ]
    expected = ft.best(ft.score(data, ft.gain(ft.gini), tests)).predicate
    (found,) = ft.rpart_parts.subsets(every=True)(data, ft.gain(ft.gini))
    assert set(found.predicate.groups) == set(expected.groups)


@pytest.mark.parametrize(("classes", "alone"), [("ny", "c"), ("yn", "a")])
def test_of_tied_prefixes_the_shortest_by_the_first_class_wins(classes, alone):
    data = ft.dataset({"c": list("aabbcc")}, list("nnnyyy"), classes=list(classes))
    (found,) = ft.rpart_parts.subsets()(data, ft.gain(ft.gini))
    assert (alone,) in found.predicate.groups


@pytest.mark.parametrize(("low", "high"), [(0.5, 5.5), (9.5, 5.5)])
def test_a_level_that_ties_in_every_way_goes_to_the_higher_mean(low, high):
    data = ft.dataset({"x": range(8), "c": list("aattbbtt")}, [low] * 4 + [high] * 4)
    (surrogate,) = ft.rpart_parts.surrogates()(data, ft.Threshold("x", 3.5)).surrogates
    assert "t" in surrogate.predicate.groups[high > low]
