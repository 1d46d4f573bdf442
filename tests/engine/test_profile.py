"""The report of how each step of a fit was taken."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.evaluation import profile
from tests.helpers import noisy

pytest.importorskip("numba")


def steps(report, how):
    """The steps that were taken in this way, each with its number of calls."""
    rows = zip(report["step"], report["how"], report["calls"], strict=True)
    return {step: calls for step, taken, calls in rows if taken == how}


class Relabelled(ft.Mean):
    def statistics(self, view):
        above = view.y > np.median(view.y)
        return view.weights[:, None] * np.column_stack([np.ones(len(view)), above, above])


@pytest.mark.parametrize("learner", [ft.cart, ft.id3, ft.c45, partial(ft.forest, size=2)])
def test_a_built_in_learner_asks_nothing(learner):
    report = profile(learner, ft.datasets.weather())
    assert list(report) == ["step", "how", "calls", "seconds", "part"]
    assert not steps(report, "asked")
    assert list(steps(report, "traced")) == ["criterion"]
    assert {"leaf", "splitter", "selector"} <= steps(report, "native").keys()


@pytest.mark.parametrize(
    ("step", "option"),
    [
        ("stop after", {"stop": lambda view, winner: False}),
        ("selector", {"select": lambda found: ft.best(found)}),
        ("splitter", {"splitter": lambda view, criterion: ft.binary(view, criterion)}),
        ("priority", {"priority": lambda view, winner: winner.score, "max_leaves": 4}),
        ("inherit", {"inherit": lambda view, winner: [(), ()]}),
        ("statistics", {"target": Relabelled()}),
    ],
)
def test_a_part_of_ones_own_is_asked_and_strict_refuses_it(step, option):
    data = noisy(classes=0)
    learner = partial(ft.grow, **option)
    report = profile(learner, data)
    assert steps(report, "asked")[step] > 0
    assert "leaf" in steps(report, "native")
    with pytest.raises(ft.PartError, match="strict=True"):
        learner(ft.compiled(data, strict=True))


def test_calls_are_counted_over_all_the_trees_and_the_part_is_named():
    depths = []

    def shallow(view, winner):
        depths.append(view.depth)
        return view.depth == 2

    report = profile(lambda view: ft.forest(view, partial(ft.cart, stop=shallow), size=3), noisy())
    assert depths.count(0) == 3
    assert steps(report, "asked") == {"stop after": len(depths)}
    assert "shallow" in report["part"][report["step"].index("stop after")]


def test_a_criterion_that_cannot_be_traced_is_asked():
    def by_rows(table):
        return table.tally(table.view.weights).min(axis=-1)

    learner = partial(ft.cart, criterion=by_rows, max_depth=1)
    with pytest.warns(UserWarning, match="cannot be traced"):
        assert steps(profile(learner, noisy()), "asked")["criterion"] == 1
    by_rows.reads_rows = True
    report = profile(learner, noisy())
    assert "criterion" in steps(report, "asked")
    assert not steps(report, "traced")


def test_a_learner_that_grows_nothing_has_no_steps():
    assert profile(ft.Leaf.of, noisy())["step"] == ("rest of growth", "outside growth")


def test_the_learner_runs_once_and_its_errors_come_through():
    views = []

    def broken(view):
        views.append(view)
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        profile(broken, noisy())
    assert len(views) == 1


def test_arguments_in_the_wrong_order_are_refused():
    with pytest.raises(ft.FunctreeError, match="learner"):
        profile(noisy(), ft.cart)
