"""Each choice of columns, cuts and gaps finds Python's tests, whatever the criterion reads."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.core.context import Draw
from functree.core.view import in_context
from tests.engine.agreement import cases, grows, mixed, same, scrambled
from tests.helpers import noisy

SPLITTERS = {
    "all": lambda view: ft.binary,
    "binned": lambda view: ft.binned(view, 7),
    "regularised": lambda view: ft.binned(
        view, 7, nominal=ft.ensemble.regularised_subsets(few=2, min_weight=12)
    ),
    "drawn": lambda view: ft.ensemble.random_cuts(2**40, count=3),
    "projected": lambda view: ft.ensemble.random_projections(4, 2, seed=9),
}


@pytest.mark.parametrize(
    ("name", "learns", "classes", "drawn"), cases(SPLITTERS, [False, True], [0, 3], [None, 2, 4])
)
def test_every_search(name, learns, classes, drawn):
    view = in_context(mixed(3, classes, rows=90, gaps=0.1), draw=Draw(drawn, 1))
    splitter = SPLITTERS[name](view)
    splitter = ft.learn_missing(splitter) if learns else splitter
    assert same(grows(scrambled(extras=True), splitter=splitter), view).size > 5


@pytest.mark.parametrize("name", SPLITTERS)
@pytest.mark.parametrize("drawn", [None, 1])
def test_values_that_are_extreme_or_bunched(name, drawn):
    rng = np.random.default_rng(0)
    extreme = rng.choice([-np.inf, -1.7e308, -0.0, 0.0, 5e-324, 1, 1.7e308, np.inf, np.nan], 200)
    bunched = np.append(1 + rng.random(198) * 1e-13, [-1e30, 1e200])
    table = {"extreme": extreme, "bunched": bunched, "tiny": rng.random(200) * 1e-310}
    view = in_context(ft.dataset(table, rng.integers(2, size=200)), draw=Draw(drawn, 1))
    splitter = SPLITTERS[name](view)
    same(grows(depth=5, splitter=splitter), view)
    same(grows(depth=5, splitter=lambda *given: splitter(*given)), view, strict=False)


@pytest.mark.parametrize("rows", [40, 700, 5000])
def test_sorting_at_the_node(rows):
    view = in_context(noisy(rows, columns=6, classes=0, gaps=0.05), draw=Draw(2, 1))
    same(grows(depth=4), view)


def slopes(rows, outputs=1, gaps=0.0, weighted=False, outlier=1.0):
    view = noisy(rows, classes=0, gaps=gaps, weighted=weighted)
    rng = np.random.default_rng(0)
    gradients = view.y[:, None] + rng.normal(size=(rows, outputs))
    gradients[np.nanargmax(view[0])] *= outlier
    return view.assign(target=np.hstack([gradients, rng.random((rows, outputs))]))


@pytest.mark.parametrize(
    "view",
    [
        partial(slopes, 3000),
        partial(slopes, 1000, outputs=3, weighted=True),
        partial(slopes, 1000, gaps=0.1),
        partial(slopes, 1000, outlier=1e13),
        lambda: slopes(1000, outlier=1e19).reweight(np.full(1000, 1e16)),
        lambda: ft.bootstrap(slopes(1000)),
    ],
)
@pytest.mark.parametrize("options", [{}, {"max_leaves": 100}, {"missing": ft.missing.heaviest}])
def test_histograms(view, options):
    view = view()
    newton = partial(grows, ft.ensemble.newton_gain(), 7, **options)
    assert same(newton(splitter=ft.binned(view, 12)), view).size > 40
    same(newton(splitter=ft.learn_missing(ft.binned(view, 12))), view, strict=False)


def test_columns_that_are_alike_tie_in_histograms():
    view = slopes(2000)
    twins = ft.dataset({"a": view[0], "b": -view[0], "c": view[0]}, view.y)
    tree = same(grows(ft.ensemble.newton_gain(), 4, splitter=ft.binned(twins, 2000)), twins)
    assert {node.predicate.feature for node in ft.nodes(tree) if node.children} == {"a"}
