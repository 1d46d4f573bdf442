"""Built-in searches that Python calls on a compiled view find what they find in Python."""

import numpy as np
import pytest

import functree as ft
from tests.engine.agreement import cases, grows, mixed, same, scrambled
from tests.helpers import ENTROPY, GINI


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


SEARCHES = {
    "binary": ft.binary,
    "thresholds": ft.thresholds,
    "multiway": ft.multiway,
    "subsets": ft.subsets(3),
    "ordinal_cuts": ft.ordinal_cuts,
    "learn_missing": ft.learn_missing(),
    "binned": ft.binned(mixed(0), 4),
    "random_cuts": ft.ensemble.random_cuts(count=2),
    "random_projections": ft.ensemble.random_projections(),
    "sweep": ft.weka.thresholds,
    "score": ft.brute_thresholds,
}


@pytest.mark.parametrize(("name", "classes", "gaps"), cases(SEARCHES, [0, 3], [0, 0.2]))
def test_a_search_outside_growth_is_the_kernels_and_finds_the_same(name, classes, gaps):
    tables = []

    class watched(scrambled):
        sealed = True

        def score(self, table):
            tables.append(table)
            return super().score(table)

    view = mixed(0, classes, gaps=gaps).partition(ft.Threshold(0, 3))[0]
    expected = SEARCHES[name](view, watched(extras=True))
    SEARCHES[name](ft.compiled(view), watched(extras=True))
    tables.clear()
    found = SEARCHES[name](ft.compiled(view), watched(extras=True))
    assert not tables
    assert [(x.predicate, x.tried) for x in found] == [(x.predicate, x.tried) for x in expected]
    assert [*found.scores, found.scale] == pytest.approx([*expected.scores, expected.scale])


def test_a_criterion_that_may_have_changed_is_not_taken_from_an_earlier_growth():
    sign = 1
    kept = []

    def keeping(view, criterion):
        kept.append((view, criterion))
        return ft.binary(view, criterion)

    ft.grow(ft.compiled(mixed(0)), splitter=keeping, criterion=lambda table: sign * GINI(table))
    sign = -1
    assert max(ft.binary(*kept[0]).scores) <= 0


def test_a_criterion_without_a_scale_has_one_for_each_column():
    def steeper(table):
        return np.where(table.thresholds < 10, 1e-12, 1) * table.thresholds

    view = ft.dataset({"small": [1, 2, 3], "large": [10, 20, 30]}, [0, 1, 0])
    assert same(grows(steeper, 1, select=first), view, strict=False).predicate.value == 2.5
