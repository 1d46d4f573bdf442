from functools import partial

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import functree as ft
from tests.helpers import noisy

NUMBERS = noisy(60, classes=0, columns=5)


def columns_on_paths(tree):
    if isinstance(tree, ft.Leaf):
        return [set()]
    below = [path for child in tree.children for path in columns_on_paths(child)]
    return [path | {tree.predicate.feature} for path in below]


def trees_of(kind, view, groups):
    learner = partial(ft.cart, interactions=groups, max_depth=4)
    compiled = bool(view.context.engine)
    if kind == "forest":
        return ft.forest(view, learner, size=2, features=3, compiled=compiled).trees
    if kind == "boost":
        return ft.boost(view, interactions=groups, rounds=2, compiled=compiled).trees
    return [learner(view, max_leaves=8 if kind == "best first" else None)]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", ["tree", "best first", "forest", "boost"])
@settings(max_examples=6, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    groups=st.lists(st.sets(st.integers(0, 4), max_size=3), min_size=1, max_size=3),
    seed=st.integers(0, 1000),
    classes=st.sampled_from([0, 3]),
)
def test_the_columns_on_any_path_lie_within_one_group(kind, compiled, groups, seed, classes):
    data = noisy(40, seed, classes=classes, columns=5, gaps=0.1)
    trees = trees_of(kind, data, groups)
    if compiled:
        pytest.importorskip("numba")
        plain = trees
        trees = trees_of(kind, ft.compiled(data), groups)
        assert all(map(ft.equivalent, trees, plain))
    allowed = [*groups, set(range(5)).difference(*groups)]
    for tree in trees:
        assert all(any(path <= group for group in allowed) for path in columns_on_paths(tree))


def test_a_tree_is_the_free_tree_of_its_roots_group():
    tree = ft.cart(NUMBERS, interactions=[[0, 3]])
    group = [0, 3] if tree.predicate.feature in (0, 3) else [1, 2, 4]
    free = ft.cart(NUMBERS.select(group))
    assert columns_on_paths(tree) == columns_on_paths(free)
    assert ft.cart(NUMBERS, interactions=[]) == ft.cart(NUMBERS)


def test_a_column_in_two_groups_leaves_both_open():
    root = ft.cart(NUMBERS).predicate.feature
    tree = ft.cart(NUMBERS, interactions=[[root, other] for other in range(5)])
    assert len(set().union(*columns_on_paths(tree))) > 2
    assert max(map(len, columns_on_paths(tree))) == 2


@pytest.mark.parametrize("compiled", [False, None])
def test_a_forest_draws_among_the_columns_that_are_allowed(compiled):
    x = np.random.default_rng(0).random((120, 10))
    data = ft.dataset(x, x[:, 0] * x[:, 1], compiled=compiled)
    learner = partial(ft.cart, interactions=np.arange(10).reshape(5, 2).tolist())
    for tree in ft.forest(data, learner, size=3, features=1).trees:
        assert all(leaf.loss == 0 for leaf in ft.leaves(tree))


def test_a_column_to_each_group_needs_no_call_to_python():
    pytest.importorskip("numba")
    data = ft.compiled(noisy(50, classes=0, columns=300), strict=True)
    tree = ft.cart(data, interactions=[[at] for at in range(300)], monotone={7: 1})
    assert tree.size > 9 and len(set().union(*columns_on_paths(tree))) == 1


def test_groups_may_come_from_a_generator():
    boost = partial(ft.boost, NUMBERS, rounds=3, compiled=False)
    assert boost(interactions=([at] for at in range(5))) == boost(interactions=[[0], [1], [2], [3]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"interactions": [0, 1]}, "lists of columns"),
        ({"interactions": "ab"}, "lists of columns"),
        ({"interactions": [[0, "x"]]}, "no feature.* 'x'"),
        ({"interactions": [[0, 1]], "missing": ft.missing.surrogates()}, "several groups"),
        (
            {"interactions": [[0], [1], [2], [3]], "splitter": ft.ensemble.random_projections()},
            "several groups",
        ),
    ],
)
def test_what_would_break_the_groups_is_refused(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.cart(NUMBERS, **options)
