"""The arrays that the kernels get are large enough, and nothing is read before it is written."""

import numpy as np
import pytest

import functree as ft
from functree.engine import calls, coding, growth, layout, needs, room, searcher
from functree.engine.compiler import workspace
from tests.engine.agreement import (
    MULTIWAY,
    cases,
    grows,
    levelled,
    mixed,
    outcomes,
    same,
    scrambled,
)

GUARD, JUNK = 1 << 14, 0x7F


class Guarded:
    """NumPy, but a new array is full of junk, and lies between two zones that none may touch.

    A traced loop writes through bare pointers, so numba's own checks of bounds cannot see it.
    """

    def __init__(self):
        self.zones = []

    def __getattr__(self, name):
        return getattr(np, name)

    def empty(self, shape, dtype=float):
        memory = np.full(np.empty(shape, dtype).nbytes + 2 * GUARD, JUNK, np.uint8)
        self.zones += [memory[:GUARD], memory[-GUARD:]]
        return memory[GUARD:-GUARD].view(dtype).reshape(shape)

    def zeros(self, shape, dtype=float):
        array = self.empty(shape, dtype)
        array[...] = 0
        return array


@pytest.fixture
def guarded(monkeypatch):
    numpy = Guarded()
    monkeypatch.setattr(growth, "_IDLE", [])
    monkeypatch.setattr(searcher, "_IDLE", [])
    for module in calls, coding, growth, needs, room, searcher, workspace:
        monkeypatch.setattr(module, "np", numpy)
    yield
    assert numpy.zones and all((zone == JUNK).all() for zone in numpy.zones)


@pytest.mark.usefixtures("guarded")
class TestRoom:
    @pytest.mark.parametrize(
        ("classes", "rows"), [*cases([0, 2], [2, 3, 8, 9, 256, 264, 513]), *cases([9, 33], [129])]
    )
    def test_cuts(self, classes, rows):
        rng = np.random.default_rng(rows)
        options = {"classes": range(classes) or None, "weights": rng.uniform(0.1, 2, rows)}
        view = ft.dataset({"x": rng.random(rows)}, outcomes(rng, rows, classes), **options)
        same(grows(scrambled(True), 2), view)
        same(grows(scrambled(True), 1, select=lambda found: found[0]), view, strict=False)

    @pytest.mark.parametrize(("levels", "classes", "most"), cases([2, 3, 10], [0, 2, 12], [2, 16]))
    def test_divisions(self, levels, classes, most):
        view = levelled(0, levels + 1, classes, rows=24)
        same(grows(scrambled(True), 1, splitter=ft.subsets(most)), view)

    @pytest.mark.parametrize(("levels", "classes"), cases([40, 300, 4200], [0, 2, 12]))
    def test_many_levels(self, levels, classes):
        view = levelled(0, levels, classes, rows=2 * levels)
        same(grows(depth=1), view)
        same(grows(depth=1, splitter=ft.ensemble.regularised_subsets(min_weight=2)), view)

    @pytest.mark.parametrize(("rows", "classes"), cases([30, 700], [2, 5]))
    def test_histograms(self, rows, classes):
        view = mixed(1, classes, rows=rows, gaps=0.2)
        model = ft.boost(ft.compiled(view, strict=True), rounds=2, max_leaves=9)
        expected = ft.boost(view, rounds=2, max_leaves=9, compiled=False)
        assert all(map(ft.equivalent, model.trees, expected.trees))

    @pytest.mark.parametrize(("levels", "classes"), cases([3, 150], [0, 2]))
    def test_branches(self, levels, classes):
        view = ft.dataset(
            {"c": [0, 1, 2]}, [0, 1, 1] if classes else [0.5, 1, 2], nominal={"c": range(levels)}
        )
        same(grows(scrambled(), 1, splitter=ft.multiway), view)

    @pytest.mark.parametrize(("gaps", "leaves"), cases([0, 0.5], [None, 40]))
    @pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY])
    def test_nodes_rows_and_arrivals(self, splitter, gaps, leaves):
        view = mixed(1, rows=10, gaps=gaps)
        learner = grows(scrambled(), 4, splitter=splitter, max_leaves=leaves)
        said = ft.predict_proba(same(learner, view), view)
        assert said == pytest.approx(ft.predict_proba(learner(view), view))

    def test_the_later_trees_of_a_forest_whose_first_has_repacked_its_rows(self):
        rng = np.random.default_rng(0)
        x = rng.random((5000, 3))
        y = (x[:, 0] > 0.5) ^ (rng.random(len(x)) < 0.3 * (x[:, 1] > 0.9))
        x[rng.random(x.shape) < [0.02, 0.02, 0.1]] = np.nan
        given = []

        def learner(rows):
            given.append(rows)
            return ft.cart(rows, max_leaves=2000, missing=ft.missing.fractions)

        forest = ft.forest(ft.compiled(ft.dataset(x, y)), learner, size=3, features=3)
        alone = [learner(ft.compiled(rows)) for rows in given[:3]]
        assert all(map(ft.equivalent, forest.trees, alone))

    @pytest.mark.parametrize("rows", [2, 9, 300])
    @pytest.mark.parametrize(
        "splitter",
        [
            lambda view: ft.learn_missing(),
            lambda view: ft.learn_missing(ft.binned(view, 5)),
            lambda view: ft.learn_missing(ft.ensemble.random_cuts(count=3)),
            lambda view: ft.learn_missing(ft.ensemble.random_projections(7, 4)),
            lambda view: ft.learn_missing(ft.ensemble.regularised_subsets(few=2, min_weight=2)),
            lambda view: lambda rows, criterion: ft.binary(rows, criterion),
        ],
    )
    def test_other_searches(self, splitter, rows):
        view = mixed(1, rows=rows, gaps=0.2)
        same(grows(splitter=splitter(view)), view, strict=False)


def test_a_growth_leaves_nothing_behind_for_the_next():
    def failing(view, winner):
        raise KeyError

    small = mixed(0, rows=12, gaps=0)
    large = mixed(1, rows=200, gaps=0.3)
    learners = [
        grows(splitter=MULTIWAY, max_leaves=9),
        grows(missing=ft.missing.heaviest),
        grows(select=ft.best_ratio),
        grows(splitter=ft.binned(large, 4)),
    ]
    for earlier in learners:
        for later in learners:
            earlier(ft.compiled(large))
            with pytest.raises(KeyError):
                ft.grow(ft.compiled(large), stop=failing)
            same(later, small)


def test_a_kept_view_has_its_own_path_after_other_trees_have_grown():
    def paths_of_kept_views(view):
        kept = []
        ft.grow(view, splitter=MULTIWAY, stop=lambda rows, _: kept.append(rows) is not None)
        ft.cart(ft.compiled(mixed(2, rows=60)))
        return [[(turn.predicate, turn.branch) for turn in rows.path or ()] for rows in kept]

    view = mixed(1, rows=40, gaps=0)
    expected = paths_of_kept_views(view)
    assert max(map(len, expected)) > 1
    assert paths_of_kept_views(ft.compiled(view)) == expected


def test_few_widths_serve_any_number_of_classes():
    widths = [layout.padded_width(present, 150) for present in range(1, 151)]
    assert sorted(set(widths)) == [2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 150]
    assert all(widths[width - 1] == width for width in widths)
