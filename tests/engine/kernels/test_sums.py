"""The kernel lays out the sums that Python does, for every candidate and not only the winner."""

from unittest.mock import patch

import numpy as np
import pytest

import functree as ft
from functree.parts.splitters.axis import sweep
from functree.parts.splitters.axis.thresholds import threshold_between
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, outcomes, same, scrambled
from tests.helpers import in_python


def every_score(view, criterion, depth):
    """The scores of all cuts at all nodes, from sweeps that Python drives."""
    seen = []

    def pick(scores, scale):
        seen.extend(scores.ravel())
        return sweep.lowest_best(scores, scale)

    def splitter(view, criterion):
        names = view.schema.continuous
        return ft.sweep(view, criterion, lambda j, *x: threshold_between(names[j], *x), pick=pick)

    grows(criterion, depth, splitter=splitter)(view)
    return np.array(seen)


def assert_same_scores(view, criterion, depth=1):
    theirs = every_score(in_python(view), criterion, depth)
    with patch.object(sweep, "_grids", None):  # So that Python cannot step in unseen.
        ours = every_score(ft.compiled(view), criterion, depth)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)
    assert np.isfinite(theirs).any()


@pytest.mark.parametrize(("classes", "gaps", "extras"), cases([0, 2, 3], [0, 0.3], [False, True]))
def test_every_cut_at_every_node(classes, gaps, extras):
    assert_same_scores(mixed(0, classes, gaps=gaps), scrambled(extras), depth=3)


@pytest.mark.parametrize(
    ("classes", "runs"),
    [*cases([0], [256, 257, 258, 515]), *cases([9], [64, 65, 66, 129, 130, 200]), (33, 100)],
)
def test_every_cut_on_both_sides_of_the_end_of_a_block(classes, runs):
    rng = np.random.default_rng(runs)
    x = rng.permutation(np.append(np.arange(runs), [3, runs - 1, np.nan]))
    y, weights = outcomes(rng, len(x), classes), rng.uniform(0.1, 2, len(x))
    view = ft.dataset({"x": x}, y, weights=weights, classes=range(classes) or None)
    assert_same_scores(view, scrambled(extras=True))


@pytest.mark.parametrize(
    ("classes", "values", "extras"), cases([0, 3, 6], [2, 9, 40], [False, True])
)
def test_every_cut_of_columns_that_have_few_values(classes, values, extras):
    rng = np.random.default_rng(values)
    x = rng.integers(values, size=(400, 2)).astype(float)
    x[:30, 0] = np.nan
    y = outcomes(rng, len(x), classes)
    view = ft.dataset(x, y, weights=rng.uniform(0.1, 2, len(x)), classes=range(classes) or None)
    assert_same_scores(view, scrambled(extras), depth=3)


@pytest.mark.parametrize("classes", [0, 2, 6, 9])
def test_every_cut_of_columns_that_have_too_many_values_to_tally(classes):
    rng = np.random.default_rng(classes)
    x = rng.random((4500, 4))
    x[:, 1] = rng.integers(5, size=len(x))
    x[:100, 2] = x[100:200, 2]  # Only the first has neither ties nor gaps.
    x[:100, 3] = np.nan
    y = outcomes(rng, len(x), classes)
    view = ft.dataset(x, y, weights=rng.uniform(0.1, 2, len(x)), classes=range(classes) or None)
    assert_same_scores(view, scrambled(), depth=3)
    same(grows(scrambled(), 3), view)


@pytest.mark.parametrize(("classes", "gaps", "seed"), cases([0, 3], [0, 0.3], range(2)))
@pytest.mark.parametrize("splitter", [ft.binary, ft.subsets(2), MULTIWAY, ft.multiway])
def test_divisions_prefixes_and_levels(splitter, classes, gaps, seed):
    depth = 2 if splitter in (MULTIWAY, ft.multiway) else 3
    same(grows(scrambled(True), depth, splitter=splitter), mixed(seed, classes, gaps=gaps))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_sweep_that_meets_a_score_that_is_no_score_leaves_python_to_say_so(value):
    def faulty(table):
        return np.where(table.thresholds == 70.5, value, 0)

    with pytest.raises(ft.PartError, match="faulty gave NaN"):
        every_score(ft.compiled(ft.datasets.weather()), faulty, 1)
