from functools import partial

import numpy as np
import pytest

import functree as ft
from functree import prune
from tests.helpers import noisy

LEARNER = partial(ft.cart, max_depth=4)


@pytest.mark.parametrize(("classes", "impurity"), [(0, None), (3, None), (3, ft.gini)])
def test_the_table_is_that_of_pruning_each_folds_tree_between_the_alphas(classes, impurity):
    data = noisy(90, classes=classes, weighted=True)
    scores = prune.alpha_scores(LEARNER, data, folds=3, seed=5, impurity=impurity)
    sequence = prune.weakest_links(LEARNER(data), impurity=impurity)
    assert [scores[key] for key in ("alpha", "leaves", "risk")] == [
        sequence.alphas,
        sequence.sizes,
        sequence.risks,
    ]
    grown = [(LEARNER(train), held) for train, held in ft.folds(data, 3, seed=5)]
    weights = np.concatenate([held.weights for _, held in grown])
    for k, (low, high) in enumerate(zip(sequence.alphas, [*sequence.alphas[1:], 1e9], strict=True)):
        pruner = prune.cost_complexity((low * high) ** 0.5, impurity=impurity)
        misses = np.concatenate([ft.predict(pruner(tree), held) - held.y for tree, held in grown])
        losses = misses != 0 if classes else misses**2
        error = np.average(losses, weights=weights)
        spread = np.average((losses - error) ** 2, weights=weights) / data.weight
        assert (scores["error"][k], scores["standard_error"][k]) == pytest.approx(
            (error, spread**0.5)
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_choice_is_the_smallest_tree_that_is_good_enough(seed):
    data, options = noisy(120, seed, classes=3), {"folds": 4, "seed": seed}
    scores = prune.alpha_scores(LEARNER, data, **options)
    errors = np.round(scores["error"], 12)
    for one_se, slack in [(False, 0), (True, scores["standard_error"][errors.argmin()])]:
        expected = max(np.array(scores["alpha"])[errors <= errors.min() + slack])
        assert prune.choose_alpha(LEARNER, data, one_se=one_se, **options) == expected


def test_a_tree_that_is_given_is_not_grown_again():
    data, sizes = noisy(), []

    def counted(view):
        sizes.append(len(view))
        return LEARNER(view)

    assert prune.choose_alpha(counted, data, tree=LEARNER(data)) == prune.choose_alpha(
        LEARNER, data
    )
    assert sizes == [54] * 10


@pytest.mark.parametrize("size", [2.0**-400, 2.0**400])
def test_errors_and_their_spread_scale_with_the_target(size):
    data = noisy(30, classes=0)
    plain, scaled = (
        prune.alpha_scores(ft.cart, view, folds=3)
        for view in (data, data.assign(target=data.y * size))
    )
    for column in "error", "standard_error":
        assert np.divide(scaled[column], size**2) == pytest.approx(plain[column])


def test_a_subtree_that_never_errs_has_no_error():
    data = ft.dataset({"x": [0, 1] * 6}, [0, 1] * 6)
    scores = prune.alpha_scores(ft.cart, data, folds=3)
    assert (scores["error"], scores["standard_error"][0]) == ((0, 0.5), 0)


def test_the_folds_may_be_any_pairs():
    data = noisy(classes=0)
    train, held = ft.holdout(data)
    scores = ft.prune.alpha_scores(LEARNER, data, folds=[(train, held)])
    assert scores["error"][-1] == pytest.approx(ft.squared_error(ft.Leaf.of(train), held))
    with pytest.raises(ft.ArgumentError, match="would leak"):
        ft.prune.alpha_scores(LEARNER, train, folds=[(train, held)])
