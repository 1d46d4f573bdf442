"""Where Python drives, the kernel scores only what it was traced for."""

import numpy as np
import pytest

import functree as ft
from functree.engine import sweeps
from tests.engine.agreement import grows, mixed, same
from tests.helpers import ENTROPY, GINI, VARIANCE


def first(found):
    return found[0]


def test_a_splitter_may_sweep_by_another_criterion():
    same(grows(GINI, splitter=lambda view, _: ft.thresholds(view, ENTROPY)), mixed(0), strict=False)


def test_a_splitter_may_sweep_under_another_target():
    class Reversed(ft.Majority):
        def statistics(self, view):
            return super().statistics(view)[:, ::-1]

    def splitter(view, criterion):
        return ft.thresholds(view.as_root(Reversed()), criterion)

    same(grows(lambda table: table.proportions[:, 0, 0], splitter=splitter), mixed(0), strict=False)


def test_a_splitter_that_grows_nothing_sweeps_in_python():
    found = [ft.thresholds(view, VARIANCE) for view in (mixed(0, 0), ft.compiled(mixed(0, 0)))]
    assert list(found[0]) == list(found[1])


@pytest.mark.parametrize(("most", "swept"), [(6, True), (5, False)])
def test_too_many_sums_are_left_to_python(most, swept, monkeypatch):
    calls, sweep = [], sweeps.sweep
    monkeypatch.setattr(sweeps, "MOST_SUMS", most)
    monkeypatch.setattr(sweeps, "sweep", lambda *x: calls.append(x) or sweep(*x))
    same(grows(select=first), mixed(0), strict=False)
    assert bool(calls) == swept


def test_a_criterion_without_a_scale_has_one_for_each_column():
    def steeper(table):
        return np.where(table.thresholds < 10, 1e-12, 1) * table.thresholds

    view = ft.dataset({"small": [1, 2, 3], "large": [10, 20, 30]}, [0, 1, 0])
    assert same(grows(steeper, 1, select=first), view, strict=False).predicate.value == 2.5
