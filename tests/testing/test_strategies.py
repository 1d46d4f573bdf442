"""The strategies give valid values, reach the awkward ones, and shrink to plain ones."""

from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import functree as ft
from functree.testing.engine import explore
from functree.testing.strategies import (
    distributions,
    moments,
    predicates,
    resamples,
    tables,
    trees,
    views,
)

WEATHER = ft.datasets.weather()
STRATEGIES = {
    "distributions": distributions(),
    "tables": tables(),
    "views": views(),
    "predicates": predicates(WEATHER),
    "trees": trees(),
}


@cache
def sample(name):
    boxed = STRATEGIES[name].map(lambda value: {"box": (value,)})
    drawn = []
    for attempt in range(17):
        explore(boxed, f"0.{attempt}", lambda example: drawn.extend(example["box"]))
    return drawn


def columns(view):
    return [view[name][~view.unknown(name)] for name in view.schema.continuous]


def gaps(view):
    return np.concatenate([[], *(np.diff(np.sort(x)) for x in columns(view))])


AWKWARD = {
    "distributions": {
        "pure": lambda p: p.max() == 1,
        "nearly pure": lambda p: 0.999 < p.max() < 1,
        "an absent class": lambda p: p.min() == 0 and p.max() < 1,
        "tied for first": lambda p: (p == p.max()).sum() > 1,
        "many classes": lambda p: len(p) > 8,
    },
    "tables": {
        "an empty branch": lambda table: table.weights.min() == 0,
        "missing weight": lambda table: not table.complete,
        "fractions": lambda table: (table.sums % 1).any(),
        "several multiway candidates": lambda table: min(table.sums.shape) > 2,
    },
    "views": {
        "one row": lambda view: len(view) == 1,
        "many rows": lambda view: len(view) > 30,
        "regression": lambda view: not view.schema.classes,
        "one target": lambda view: len(view) > 5 and view.is_pure,
        "many classes": lambda view: view.schema.classes and len(set(view.y)) > 4,
        "an absent class": lambda view: (
            len(view) > 9 and len(set(view.y)) < len(view.schema.classes)
        ),
        "every kind": lambda view: len({f.kind for f in view.schema.features}) == 3,
        "missing numbers": lambda view: any(len(x) < len(view) for x in columns(view)),
        "missing levels": lambda view: any(
            view.unknown(f.name).any() for f in view.schema.discrete
        ),
        "ties": lambda view: (gaps(view) == 0).any(),
        "adjacent floats": lambda view: (gaps(view) == 2.0**-52).any(),
        "huge numbers": lambda view: (gaps(view) > 1e11).any(),
        "zero weights": lambda view: view.rows[-1] >= len(view),
        "fractional weights": lambda view: (view.weights % 1 > 0.05).any(),
        "tiny weights": lambda view: view.weight < 1e-6,
        "tiny weights in a long table": lambda view: len(view) > 12 and view.weights.min() < 1e-4,
        "huge weights": lambda view: view.weight > 1e6,
    },
    "predicates": {
        kind.__name__: lambda test, kind=kind: isinstance(test, kind)
        for kind in (ft.Threshold, ft.Intervals, ft.Levels, ft.Linear, ft.IsMissing, ft.MissingTo)
    },
    "trees": {
        "a lone leaf": lambda tree: tree.size == 1,
        "deep": lambda tree: ft.depth(tree) > 7,
        "multiway": lambda tree: len(tree.children) > 2,
        "an empty branch": lambda tree: any(leaf.weight == 0 for leaf in ft.leaves(tree)),
        "partly worth pruning": lambda tree: 1 < ft.prune.pessimistic()(tree).size < tree.size,
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "case"), [(n, case) for n in AWKWARD for case in AWKWARD[n]])
def test_the_awkward_case_turns_up_in_a_checkers_worth_of_draws(name, case):
    assert any(map(AWKWARD[name][case], sample(name)))


@given(distributions(classes=3), moments())
def test_distributions_and_moments_are_valid(p, m):
    assert len(p) == 3 and p.min() >= 0 and p.sum() == pytest.approx(1)
    assert m[0] == 1 and m[1] ** 2 <= m[2] * (1 + 1e-12)


@given(tables(task="regression") | tables())
def test_the_candidates_of_a_table_divide_one_node(table):
    assert np.allclose(table.sums.sum(axis=1), table.sums[0].sum(axis=0), atol=0)
    assert ((table.weights > 0).sum(axis=-1) >= 2).all()


@given(
    views(
        kinds=["ordinal"], missing=False, weighted=False, task="regression", min_rows=3, max_rows=5
    )
)
def test_views_keep_to_their_options(view):
    assert 3 <= len(view) == view.weight <= 5 and view.schema.task == "regression"
    assert all(f.kind == "ordinal" and not view.unknown(f.name).any() for f in view.schema.features)


@given(st.data(), views(max_rows=10))
def test_trees_are_true_to_their_view_and_resamples_share_its_schema(data, view):
    tree = data.draw(trees(view, max_splits=5))
    assert ft.refit(tree, view) == tree
    assert data.draw(resamples(view, max_rows=5)).schema == view.schema


def smallest(strategy, condition):
    return find(strategy, condition, settings=settings(max_examples=500), random=Random(0))


def test_a_view_shrinks_to_what_the_condition_needs():
    view = smallest(views(task="classification", max_rows=12), lambda view: not view.is_pure)
    assert (len(view), view.weight, view.schema.classes) == (2, 2, (0, 1))
    assert len(view.schema.names) == 1


def test_a_tree_shrinks_to_what_the_condition_needs():
    tree = smallest(trees(WEATHER, max_splits=6), lambda tree: ft.depth(tree) > 1)
    assert tree.size - len(ft.leaves(tree)) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distributions(classes=1), "classes"),
        (lambda: tables(task="ranking"), "task"),
        (lambda: tables(max_branches=1), "max_branches"),
        (lambda: views(kinds="nominal"), "kinds"),
        (lambda: views(kinds=["text"]), "kinds"),
        (lambda: views(min_rows=5, max_rows=4), "max_rows"),
        (lambda: views(missing=0.5), "missing"),
        (lambda: resamples({"x": [1]}), "must be a view"),
        (lambda: predicates(None), "must be a view"),
        (lambda: trees(max_splits=-1), "max_splits"),
    ],
)
def test_bad_arguments_are_refused_before_any_draw(call, message):
    with pytest.raises(ft.FunctreeError, match=message):
        call()


@given(views(extras={"group": ["f", "m"], "hours": [0.5, 8]}))
def test_extras_have_the_values_that_are_given_and_are_not_features(view):
    assert set(view["group"]) <= {"f", "m"}
    assert set(view["hours"]) <= {0.5, 8}
    assert not {"group", "hours"} & set(view.schema.names)
