"""A user's copy of the J48 recipe, with one refinement at a time switched off."""

from types import SimpleNamespace

import pytest

import functree as ft
from functree import weka
from tests import references


def own_j48(view, **swapped):
    parts = SimpleNamespace(**(vars(weka) | swapped))
    tree = ft.grow(
        view,
        splitter=ft.concat(parts.mdl_corrected(parts.thresholds), ft.multiway),
        criterion=parts.information_gain(),
        select=parts.snap_to_data(parts.first_best_ratio(parts.many_valued(view)), view),
        stop=ft.stop.any_of(parts.min_objects(2), parts.side_minimum(2), parts.min_gap()),
        target=parts.FirstBestClass(),
    )
    return parts.collapse(tree)


OFF = {
    "mdl_corrected": lambda splitter: splitter,
    "first_best_ratio": lambda ignored: ft.best,
    "many_valued": lambda view: (),
    "snap_to_data": lambda select, view: select,
    "min_objects": lambda weight: None,
    "side_minimum": lambda weight: None,
    "min_gap": lambda: None,
    "collapse": lambda tree: tree,
}


@pytest.mark.parametrize("part", OFF)
def test_each_refinement_can_be_switched_off_and_matters(part):
    def matters(name):
        data = references.view("j48", name)
        tree = own_j48(data)
        assert tree == ft.j48(data, prune=False)
        return not ft.equivalent(own_j48(data, **{part: OFF[part]}), tree)

    small_first = sorted(references.J48, key=lambda name: references.load("j48", name)[0]["rows"])
    assert any(map(matters, small_first))


def test_the_plain_parts_fit_in_place_of_the_tolerant_ones():
    data = references.view("j48", "labor")
    plain = own_j48(data, thresholds=ft.thresholds, information_gain=lambda: ft.gain(ft.entropy))
    assert plain == ft.j48(data, prune=False)


@pytest.mark.parametrize(("min_leaf", "root"), [(0, "b"), (1, "a")])
def test_without_a_minimum_a_constant_feature_lowers_the_mean_gain(min_leaf, root):
    """These are the roots that Weka 3.6.14 gives with -U -M 0 and -U -M 1."""
    table = {"a": list("pqpqqppp"), "b": list("qqpqqqqq"), "c": list("pppppppp")}
    data = ft.dataset(table, list("yynyyynn"), nominal={"c": ["p", "q"]})
    assert ft.j48(data, min_leaf=min_leaf, prune=False).predicate.feature == root
