import pytest

import functree as ft
from functree import estimate, prune
from tests import references
from tests.helpers import noisy

ERRORS = estimate.resubstitution()
STEPS = ft.dataset({"x": range(12)}, list("b" + "a" * 5 + "b" * 6))
NESTED = ft.cart(STEPS)  # The exception is cut off below the main split.
TOP_HEAVY = ft.force(STEPS, ft.Threshold("x", 0.5), ft.cart)


@pytest.mark.parametrize(("slack", "size"), [(0.9, 5), (1, 3)])
def test_the_heaviest_branch_rises_if_it_does_no_worse(slack, size):
    raised = prune.raising(STEPS, estimate=ERRORS, slack=slack)(TOP_HEAVY)
    assert raised.size == size
    assert raised is TOP_HEAVY if size == 5 else raised == ft.cart(STEPS, max_depth=1)


def test_tests_have_their_cost_too():
    class dear_tests(estimate.Additive):
        def split_cost(self, split, root):
            return 1.5

    assert prune.raising(STEPS, estimate=dear_tests())(TOP_HEAVY).size == 3


def test_of_equally_heavy_branches_the_last_rises():
    def tested(weight, tolerance):
        data = ft.dataset({"g": [0, 0, 1, 1], "a": [0, 1] * 2, "b": [0, 1] * 2}, [0, 1] * 2)
        data = data.reweight([weight, 1, 1, 1])
        sides = [ft.Split(ft.Threshold(name, 0.5), [ft.Leaf(0), ft.Leaf(1)]) for name in "ab"]
        pruner = prune.raising(data, estimate=ERRORS, tolerance=tolerance)
        return pruner(ft.Split(ft.Threshold("g", 0.5), sides)).predicate.feature

    assert [tested(1 + 1e-12, 0), tested(1.1, 0), tested(1.1, 0.2)] == ["b", "a", "b"]


def test_only_replace_tries_a_leaf_that_is_no_branch():
    data = ft.dataset({"x": range(8)}, list("aaaaaaab"))
    tree = ft.force(data, ft.Threshold("x", 0.5), ft.cart)
    options = {"estimate": estimate.pessimistic(0.9)}
    assert prune.raising(data, **options)(tree).size == 3
    assert prune.raising(data, replace=True, slack=0.2, **options)(tree).size == 1


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_every_node_stays_true_to_its_rows_and_the_estimate_does_not_rise(classes, gaps):
    data = noisy(80, classes=classes, gaps=gaps, weighted=True)
    tree = ft.force(data, ft.Threshold(0, 0.1), lambda view: ft.cart(view, min_leaf=2))
    cost = estimate.c45_bound() if classes else estimate.pessimistic(0.05)
    raised = prune.raising(data, estimate=cost)(tree)
    assert raised.size < tree.size
    assert ft.equivalent(raised, ft.refit(raised, data))
    assert cost(raised) <= cost(tree)
    assert prune.raising(data)(tree) == prune.raising(data, estimate=cost if classes else ERRORS)(
        tree
    )


def test_error_based_is_what_c45_does():
    data = references.view("j48", "glass")
    full = ft.c45(data, prune=False)
    for options in [{}, {"raising": False}, {"confidence": 0.01}]:
        assert prune.error_based(data, **options)(full) == ft.c45(data, **options)
    assert (
        len({ft.c45(data), ft.c45(data, raising=False), ft.c45(data, confidence=0.01), full}) == 4
    )


@pytest.mark.parametrize("raising", [True, False])
def test_error_based_favours_a_leaf_by_its_slack_and_tolerance(raising):
    data = ft.dataset({"x": range(8)}, list("aaaabbbb"))
    tree, bound = ft.cart(data), estimate.c45_bound()
    saved = 8 * (bound(tree.leaf) - bound(tree))
    pruners = (prune.error_based(data, raising=raising, tolerance=saved - d) for d in (0.11, 0.09))
    assert [pruner(tree).size for pruner in pruners] == [3, 1]


@pytest.mark.parametrize("make", [prune.raising, prune.error_based])
def test_other_rows_than_the_trees_own_are_refused(make):
    for other in (STEPS.reweight([1.001] * 12), ft.dataset({"x": range(12)}, list("ab" * 6))):
        with pytest.raises(ft.DataError, match="view that the tree was grown on"):
            make(other)(NESTED)


def test_an_edited_tree_has_its_weights_renewed():
    edited = ft.replace(NESTED, [1], ft.Leaf("b"))
    assert prune.raising(STEPS, estimate=ERRORS)(edited) == NESTED


def test_error_based_refuses_even_one_leaf_of_regression():
    data = noisy(classes=0)
    with pytest.raises(ft.DataError, match="is for regression"):
        prune.error_based(data)(ft.cart(data, max_depth=0))


def test_error_based_tries_a_leaf_even_where_the_raised_branch_does_worse():
    for seed in range(6):
        data = noisy(40, seed, classes=3)
        tree, options = ft.cart(data), {"estimate": estimate.c45_bound(0.01), "slack": 0.1}
        assert prune.error_based(data, confidence=0.01)(tree) == prune.raising(
            data, replace=True, **options
        )(tree)


@pytest.mark.parametrize("seed", range(4))
def test_among_fractions_the_raised_branch_is_always_refitted(seed):
    data = noisy(40, seed, classes=2, gaps=0.3)
    raised = prune.raising(data, slack=0.5)(ft.cart(data))
    assert ft.equivalent(raised, ft.refit(raised, data))
