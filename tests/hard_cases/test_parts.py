"""Unusual parts give a result or a clear error, and never a raw exception."""

import sys

import pytest
from attrs import frozen

import functree as ft
from functree.core.common import parameters_of

DATA = ft.dataset({"x": [1, 2, 3]}, [1.0, 1.0, 5.0])


@frozen
class Box:
    values: tuple


@pytest.mark.parametrize("base", [ft.Mean, ft.targets.Target])
@pytest.mark.parametrize("wrap", [tuple, Box, frozenset, str])
def test_a_leaf_may_hold_what_cannot_be_averaged(base, wrap):
    class Keeping(base):
        def statistics(self, view):
            return ft.Mean().statistics(view)

        def fit(self, view):
            return wrap(tuple(view.y.tolist()))

        def losses(self, prediction, view):
            return view.y - view.y.min()

    tree = ft.cart(DATA, target=Keeping(), impurity=ft.variance)
    assert ft.predict(tree, {"x": [1, 3]}).tolist() == [wrap((1.0, 1.0)), wrap((5.0,))]
    with pytest.raises(ft.PartError, match=r"cannot be averaged.*Keeping a blend method"):
        ft.predict(tree, {"x": [None]})


@pytest.mark.parametrize(
    ("target", "options"),
    [
        (ft.Mean(), {"target": "y"}),
        (ft.Median(), {"target": "y"}),
        (ft.Majority(), {"target": "y", "task": "classification"}),
        (ft.targets.Centroid(["x"]), {"task": "unsupervised"}),
    ],
)
def test_fitting_no_rows(target, options):
    nothing = ft.dataset({"x": [1], "y": [1.0]}, **options).filter([False])
    if target.task == "classification":
        assert target.summarise(nothing).weight == 0
    else:
        with pytest.raises(ft.DataError, match="needs rows"):
            target.fit(nothing)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from 3.14")
def test_annotations_may_name_what_only_a_type_checker_imports():
    from functree.sklearn import TreeRegressor

    def learner(view: Unknown, max_depth=None) -> Unknown:  # noqa: F821
        return ft.cart(view, max_depth=max_depth)

    assert list(parameters_of(learner)) == ["view", "max_depth"]
    assert TreeRegressor(learner=learner, max_depth=1).fit([[0], [1]], [0, 1]).tree_.size == 3
