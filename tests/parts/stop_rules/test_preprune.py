import numpy as np
import pytest
from scipy.stats import chi2_contingency

import functree as ft
from functree import estimate, stop
from tests.helpers import noisy


def from_counts(counts, columns=1):
    x, y = np.indices(np.shape(counts)).reshape(2, -1)
    table = dict.fromkeys(range(columns), x)
    return ft.dataset(
        table, y, weights=np.ravel(counts), nominal=[*table], classes=range(y.max() + 1)
    )


def splits(view, rule):
    return ft.grow(view, splitter=ft.multiway, stop=rule).size > 1


def test_a_split_must_lower_the_estimate():
    data = from_counts([[5, 0], [1, 3]])  # It saves two errors, and adds a leaf.
    for ties, expected in [("stop", [True, False, False]), ("split", [True, True, False])]:
        rules = (stop.unless_improves(estimate.pessimistic(p), ties=ties) for p in (1.9, 2, 2.1))
        assert [splits(data, rule) for rule in rules] == expected


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("classes", [0, 3])
def test_the_validation_view_descends_with_the_training_view(classes, gaps):
    train, held = ft.holdout(noisy(150, classes=classes, gaps=gaps, weighted=True))
    error, full = estimate.validation(held), ft.cart(train, max_depth=4)
    early = ft.cart(train, max_depth=4, stop=stop.unless_improves(error))
    assert 3 < early.size < full.size
    for path, node in ft.paths(early):
        if (grown := ft.subtree(full, path)).children:
            stump = ft.with_children(grown, [child.leaf for child in grown.children])
            helps = error(ft.replace(full, path, stump)) < error(ft.cut(full, path)) - 1e-12
            assert bool(node.children) == helps


def test_an_estimate_sees_the_whole_trees_weight():
    weights = []
    data = noisy(weighted=True)
    ft.cart(data, stop=stop.unless_improves(lambda t: weights.append(t.weight) or -t.size))
    assert len(weights) > 4
    assert weights == pytest.approx([data.weight] * len(weights))


@pytest.mark.parametrize("value", [None, float("nan")])
def test_an_estimate_must_give_a_number(value):
    with pytest.raises(ft.PartError, match="estimate <lambda> must give a number"):
        ft.cart(noisy(), stop=stop.unless_improves(lambda tree: value))


@pytest.mark.parametrize(
    "counts",
    [
        [[8, 2], [3, 7]],
        [[8, 2], [3, 7], [5, 5]],
        [[8, 2], [3, 7], [5, 5], [1, 4]],
        [[8, 2, 1], [3, 7, 2], [2, 2, 6]],
        [[8, 0, 2], [3, 0, 7]],
    ],
)
def test_a_split_needs_a_p_value_below_the_level_over_the_number_compared(counts):
    present = np.array(counts)[:, np.any(counts, axis=0)]
    p, data = chi2_contingency(present, correction=False).pvalue, from_counts(counts, columns=3)
    for factor, corrected in [(1, False), (3, True)]:
        rules = (
            stop.unless_significant(f * factor * p, corrected=corrected) for f in (0.999, 1.001)
        )
        assert [splits(data, rule) for rule in rules] == [False, True]


def test_a_split_of_no_association_is_never_significant():
    assert not splits(from_counts([[2, 2], [3, 3]]), stop.unless_significant(1))


def test_the_correction_stops_the_best_of_many_useless_splits():
    rng = np.random.default_rng(0)
    noise = ft.dataset(rng.random((200, 10)), rng.integers(2, size=200))
    assert ft.cart(noise, stop=stop.unless_significant()).size == 1
    assert ft.cart(noise, stop=stop.unless_significant(corrected=False)).size > 9


def test_an_estimate_sees_the_weight_of_each_branch_that_leads_elsewhere():
    data, seen = noisy(weighted=True), []
    first, second = data.partition(ft.Threshold(0, 0.3))
    rule = stop.unless_improves(lambda tree: seen.append([x.weight for x in tree.children]) or 0)
    rule.after(second, ft.best(ft.thresholds(second, ft.gain(ft.gini))))
    assert seen == [pytest.approx([first.weight, second.weight])] * 2


def test_a_node_that_declines_to_fit_is_not_split():
    class Shy(ft.Mean):
        def fit(self, view):
            return None

    view = noisy(classes=0).as_root(Shy())
    assert stop.unless_improves(ft.depth).after(view, ft.Candidate(ft.Threshold(0, 0.5), 1))
