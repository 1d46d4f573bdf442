"""The kernel decides a node as Python does."""

import numpy as np
import pytest
from attrs import frozen

import functree as ft
from functree.core.context import Draw
from functree.core.view import in_context
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, outcomes, same, scrambled
from tests.helpers import GINI, VARIANCE

# The only cuts of the columns put 8, 4 and 1 of the 16 rows in the first branch.
THREE = ft.dataset({size: 1 * (np.arange(16) >= size) for size in (8, 4, 1)}, [0, 1] * 8)


@frozen
class by_column(ft.Scorer):
    scores: tuple
    size: float

    def scale(self, table):
        return self.size

    def score(self, table):
        (a, b, c), rows = np.multiply(self.scores, self.size), table.rows[:, 0]
        return np.where(rows == 8, a, np.where(rows == 4, b, c))


@pytest.mark.parametrize("size", [1e-20, 1e20])
@pytest.mark.parametrize(
    ("select", "scores", "winner"),
    [
        (ft.best, (1, 1 + 0.9e-9, 0), 8),
        (ft.best, (1, 1 + 1.1e-9, 0), 4),
        (ft.best_ratio, (0.5, 0.45, 0.2), 4),
        (ft.best_ratio, (0.5, 0.45, -np.inf), 8),
        (ft.best_ratio, (0.5, 0.5, 0.5 - 1.4e-9), 1),
        (ft.best_ratio, (0.5, 0.5, 0.5 - 1.6e-9), 4),
        (ft.best_ratio, (0.9e-9, 0.9e-9, 0.9e-9), 8),
        (ft.best_ratio, (1.1e-9, 1.1e-9, 1.1e-9), 1),
        (ft.best_ratio, (0.9e-9, -np.inf, 1.1e-9), 1),
        (ft.best_ratio, (-1.1e-9, -np.inf, -0.9e-9), 1),
        (ft.best_ratio, (-np.inf, -1, -1), 4),
        (ft.best_ratio, (-np.inf, -np.inf, -1), 1),
    ],
)
def test_the_selectors_at_the_edges_of_their_ties(select, scores, winner, size):
    tree = same(grows(by_column(scores, size), 1, select=select), THREE)
    assert tree.predicate.feature == winner


@pytest.mark.parametrize("size", [1e-20, 1e20])
@pytest.mark.parametrize(("excess", "nodes"), [(0.9e-9, 1), (1.1e-9, 3)])
def test_a_gain_must_pass_its_limit_by_more_than_rounding(excess, nodes, size):
    learner = grows(by_column((0.5 + excess, 0, 0), size), 1, ft.stop.min_gain(0.5 * size))
    assert same(learner, THREE).size == nodes


def test_a_score_of_nothing_on_a_scale_of_nothing_is_no_gain():
    assert same(grows(by_column((0, 0, 0), 0), 1, ft.stop.min_gain(0)), THREE).size == 1


@pytest.mark.parametrize(("count", "seed"), cases([1, 2, 4, 9], range(3)))
def test_a_draw_passes_over_columns_that_do_not_vary(count, seed):
    rng = np.random.default_rng(seed)
    cells = rng.integers([1, 2, 2, 9, 3, 1, 2], size=(24, 7)) * 1.0
    cells[rng.random(cells.shape) < [0.3, 0, 0.3, 0, 0.1, 1, 0]] = np.nan
    view = ft.dataset(cells, outcomes(rng, 24, 2), continuous=[5], nominal=[4])
    same(grows(scrambled(), 4), in_context(view, draw=Draw(count, seed)))


@pytest.mark.parametrize(("power", "outputs"), cases([-330, -340, -520, -700, -1000], [0, -2]))
def test_squares_that_would_underflow_are_stretched_alike(power, outputs):
    view = mixed(0, outputs, rows=12)
    tiny = view.assign(target=(view.y + 3) * 2.0**power)
    assert same(grows(VARIANCE, 2), tiny).size > 3


@pytest.mark.parametrize(("classes", "seed"), cases([3, 5, 9, 26], range(2)))
def test_classes_that_a_node_lacks_are_left_out_only_where_that_is_allowed(classes, seed):
    view = mixed(seed, classes, rows=32)
    same(grows(GINI), view)
    same(grows(scrambled()), view)
    same(grows(GINI, stop=first_class_together()), view)
    same(grows(GINI, stop=first_class_together(), select=last), view, strict=False)
    same(grows(scrambled(), select=last), view, strict=False)
    same(grows(GINI, select=last), view, strict=False)


def last(found):
    return found[-1]


@frozen
class first_class_together(ft.stop.Rule):
    sealed = True

    def vetoes(self, table):
        return (table.sums[..., 0] > 0).all(axis=-1)


@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY])
@pytest.mark.parametrize("seed", range(4))
def test_room_for_levels_is_made_as_it_is_needed(splitter, seed):
    rng = np.random.default_rng(seed)
    levels = dict.fromkeys(range(4), range(9 + seed))
    view = ft.dataset(rng.integers(9, size=(9, 4)), outcomes(rng, 9, 0), nominal=levels)
    same(grows(scrambled(), 9, splitter=splitter), view)
