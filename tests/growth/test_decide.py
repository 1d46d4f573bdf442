import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.core import order
from functree.core.context import Draw
from functree.core.view import in_context
from functree.growth.decide import prepare
from functree.parts.splitters.axis import prefix
from functree.testing import naive_cart
from functree.testing.strategies import views
from tests.helpers import GINI, noisy, remake


@given(views(), st.lists(st.sampled_from(["order", "fit", "select", "reweight"]), max_size=3))
def test_no_cache_or_order_of_calls_changes_a_tree(view, calls):
    fresh = remake(view, np.arange(len(view)))
    mask = np.arange(len(view)) % 3 != 1
    expected = ft.cart(fresh.filter(mask), keep_scores=True)
    acts = {
        "order": lambda: view.order,
        "fit": lambda: ft.cart(view),
        "select": lambda: view.select(view.schema.names[::-1]).order,
        "reweight": lambda: view.reweight(view.weights * 2).order,
    }
    for name in calls:
        acts[name]()
    tree = ft.cart(view.filter(mask), keep_scores=True)
    assert ft.dumps(tree) == ft.dumps(expected)


@given(views(), st.integers(1, 200), st.sampled_from([None, lambda t: t.weights.min(axis=-1)]))
def test_no_block_size_changes_a_tree(view, block, criterion):
    expected = ft.cart(view, criterion=criterion)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(order, "BLOCK", block)
        assert ft.cart(remake(view, np.arange(len(view))), criterion=criterion) == expected


@given(views(max_rows=20))
def test_the_oracle_agrees_with_sums_in_fixed_point(view):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prefix, "_FEW", 0)
        assert ft.equivalent(ft.cart(view), naive_cart(view))


def test_the_oracle_reaches_sums_in_fixed_point_unaided():
    data = noisy(150, classes=4, columns=8, weighted=True)
    assert prefix.Addends.of(data.statistics.T, data.weights, 8).units is not None
    assert ft.equivalent(ft.cart(data, max_depth=1), naive_cart(data, max_depth=1))


@given(
    st.lists(
        st.sampled_from([0.0, -0.0, 1.0, 1 + 2e-16, -1e300, np.inf, -np.inf, np.nan]) | st.floats()
    )
)
def test_the_one_order_is_that_of_a_stable_sort(values):
    values = np.array([[1.0, *values]])
    assert (order.rank(values) >> 2).tolist() == values.argsort(kind="stable").tolist()


def test_the_store_sorts_once(monkeypatch):
    data = noisy(400)
    ft.cart(data, max_depth=1)
    monkeypatch.setattr(order, "_nearly_sort", None)
    for view in (
        ft.bootstrap(data),
        data.assign(target=data.weights * data[0]),
        ft.folds(data)[0][0],
    ):
        assert ft.cart(view, max_depth=2).size == 7


def test_a_draw_offers_features_that_vary_and_leaves_the_schema_whole():
    rng, seen = np.random.default_rng(0), []
    x = np.column_stack([np.ones(80), rng.random((80, 5)), np.full(80, np.nan)])
    data = ft.dataset(x, rng.integers(2, size=80), continuous=[6])

    def watched(view, criterion):
        seen.append(view.schema.names)
        return ft.binary(view, criterion)

    drawn = in_context(data, draw=Draw(2, 7))
    tree = ft.cart(drawn, splitter=watched)
    assert all(len(names) == 2 and 0 < names[0] < names[1] < 6 for names in seen)
    assert len(set(seen)) > 5
    assert {node.schema for node in ft.nodes(tree)} == {data.schema}
    assert tree == ft.cart(pickle.loads(pickle.dumps(drawn))) != ft.cart(data)
    assert drawn.rng(0).random() != data.rng(0).random()


def test_scores_are_kept_printed_saved_and_pruned_but_are_no_part_of_the_value():
    data = noisy(100)
    plain, noted = ft.cart(data), ft.cart(data, keep_scores=True)
    assert noted == plain and hash(noted) == hash(plain) and not plain.notes
    assert noted.notes == {"score": pytest.approx(ft.best(ft.binary(data, GINI)).score)}
    assert ", score 0." in str(noted)
    copies = ft.loads(ft.dumps(noted)), pickle.loads(pickle.dumps(noted)), ft.refit(noted, data)
    for copy in (*copies, ft.prune.pessimistic(1)(noted), ft.prune.raising(data)(noted)):
        assert copy.notes == noted.notes
    assert ft.importances(noted, note="score") == pytest.approx(ft.importances(plain))
    with pytest.raises(ft.ArgumentError, match="keep_scores"):
        ft.importances(plain, note="score")


def test_another_splitter_keeps_carts_limit_on_fractions():
    data, splitter = noisy(40, gaps=0.5), ft.thresholds
    assert (
        ft.cart(data, splitter=splitter)
        == ft.cart(data)
        != ft.grow(data, splitter=splitter, stop=ft.stop.max_depth(9))
    )


@pytest.mark.parametrize("option", ["splitter", "select", "missing"])
def test_a_part_is_checked_though_no_node_would_use_it(option):
    with pytest.raises(ft.PartError, match=f"{option} must be a function"):
        ft.grow(ft.dataset({"x": [1]}, [0]), **{option: "best"})


def test_the_default_limit_is_ten_thousand_more_splits_than_rows():
    assert prepare(noisy(60), ft.binary, None, ft.best, None)[1].max_splits == 10_060


@pytest.mark.parametrize("before", [True, False])
@pytest.mark.parametrize("missing", [None, ft.missing.heaviest])
def test_a_table_knows_whether_unknown_rows_go_in_fractions(missing, before):
    seen, data = set(), in_context(noisy(9), fractional=before)
    ft.grow(data, criterion=lambda t: seen.add(t.fractional) or GINI(t), missing=missing)
    assert seen == {missing is None}


def test_a_rule_gets_the_winner_with_the_nodes_own_view():
    seen, splitter = [], ft.on_features(ft.thresholds, [1])
    ft.grow(
        noisy(9),
        splitter=splitter,
        stop=lambda view, winner: bool(seen.append(winner.view is view)),
    )
    assert set(seen) == {True}


def test_a_draw_follows_the_path_from_the_root():
    view, draw = in_context(noisy(columns=20), draw=Draw(3, 1)), Draw(3, 1)
    for branch in 0, 1, 1:
        view = view.partition(ft.Threshold(view.depth, 0.5))[branch]
    assert list(view.offered().schema.names) == sorted(
        draw.choose(draw.key([0, 1, 1]), 20, lambda _: True)
    )
