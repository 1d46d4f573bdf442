import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import predicates, views
from tests.helpers import noisy

WEATHER = ft.datasets.weather()
LETTERS = ft.dataset({"c": list("abcd")}, [0, 1, 0, 1])


@given(views(), st.data())
def test_a_partition_shares_out_all_of_each_row(view, data):
    predicate = data.draw(predicates(view))
    parts, branches = view.partition(predicate), predicate(view)
    arrived = np.zeros((len(parts), view.rows.max() + 1))
    for branch, part in enumerate(parts):
        arrived[branch, part.rows] = part.weights
        assert (part.depth, part.store) == (1, view.store)
        assert (np.diff(part.rows) > 0).all()
    assert np.allclose(arrived.sum(axis=0)[view.rows], view.weights, 1e-12, 0)
    known = branches >= 0
    assert (arrived[branches[known], view.rows[known]] == view.weights[known]).all()


def test_many_branches_partition_as_few_do():
    data = ft.dataset({"c": [*range(30), None, 7]}, [0] * 32, nominal=["c"])
    parts = data.partition(ft.Levels.each("c", range(31)))
    assert (parts[7].rows.tolist(), len(parts[30])) == ([7, 30, 31], 0)
    assert parts[7].fractions.tolist() == [1, 2 / 31, 1]


def test_filter_reweight_and_select_share_the_columns():
    windy = WEATHER.filter(lambda view: view["windy"].astype(bool))
    heavy = windy.reweight([0, 2, 2, 2, 2, 2]).select(["id", "outlook"])
    assert (len(windy), len(heavy), heavy.weight) == (6, 5, 10)
    assert (heavy.schema.names, heavy.store) == (("id", "outlook"), WEATHER.store)


def test_a_pickled_view_grows_the_same_tree_and_stays_read_only():
    data = noisy(gaps=0.1).partition(ft.Threshold(0, 0.5))[0]
    twin = pickle.loads(pickle.dumps(data))
    assert ft.cart(twin) == ft.cart(data)
    assert not (twin.weights.flags.writeable or twin.store.matrix.values.flags.writeable)


def test_a_column_that_is_read_cannot_change_the_view():
    WEATHER["humidity"][:] = 0
    assert WEATHER["humidity"].min() == 65


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: WEATHER.filter([0, 1]), "one boolean for each of the 14 rows"),
        (lambda: WEATHER.filter([1] * 14), "one boolean for each"),
        (lambda: WEATHER.filter([True]), "one boolean for each"),
        (lambda: WEATHER.reweight([1]), "14 rows"),
        (lambda: LETTERS.numbers("c"), r"but holds 'a', 'b', 'c', \.\.\.\.$"),
        (lambda: WEATHER.branches(lambda _: [-2] * 14, 3), r"0 to 2,.* gave ([^,]*, ){5}\.\.\."),
        (lambda: WEATHER.branches(lambda _: [3] * 14, 3), "0 to 2, or -1"),
        (lambda: WEATHER.select(["windy", "windy"]), "twice"),
        (lambda: WEATHER.select(["wind"]), "Did you mean 'windy'"),
        (lambda: WEATHER.select("windy"), "list of names"),
        (lambda: WEATHER.codes("humidity"), "no levels"),
        (lambda: WEATHER.partition(lambda view: view.codes("outlook")), "attribute `branches`"),
        (lambda: ft.cart(WEATHER, target=ft.Median()), "is for regression"),
        (lambda: ft.cart(WEATHER, target="play"), "must be a Majority or a Mean"),
        (lambda: ft.cart(WEATHER.filter([False] * 14)), "no rows"),
        (lambda: ft.cart({"x": [1]}), r"ft\.dataset"),
    ],
)
def test_misuse_is_explained(use, message):
    with pytest.raises(ft.FunctreeError, match=message):
        use()


def test_an_extra_that_is_assigned_anew_is_sorted_anew():
    x = np.arange(40.0)
    data = ft.dataset({"x": x, "e": x % 7}, x > 9, extras=["e"]).select(["e", "x"])
    ft.cart(data)
    assert data.order.names == ("e", "x")
    renewed = data.select(["x"]).assign(extras={"e": -x}).select(["e"])
    assert ft.cart(renewed).predicate == ft.Threshold("e", -9.5)


def test_a_view_prints_a_summary_and_not_its_rows():
    data = ft.dataset({"x": [1, 2]}, ["a", "b"], weights=[1, 2])
    assert repr(data) == "<View of 2 rows, weight 3, classification: 'x'>"


@pytest.mark.parametrize("count", [2, 3, 12])
def test_with_no_row_known_the_branches_share_alike(count):
    parts = LETTERS.partition(lambda _: np.full(4, -1), count=count)
    assert [part.weight for part in parts] == pytest.approx([4 / count] * count)


def test_a_row_whose_share_is_nothing_stays_out_of_the_branch():
    parts = LETTERS.partition(lambda _: np.array([0, 1, -1, -1]), shares=[0, 1])
    assert [part.rows.tolist() for part in parts] == [[0], [1, 2, 3]]


def test_fractions_are_inherited_and_multiplied():
    half, _ = LETTERS.partition(lambda _: np.array([0, 1, -1, -1]))
    assert half.filter([True, False, True]).fractions.tolist() == [1, 0.5]
    assert half.partition(lambda _: np.array([1, 0, 0]))[0].fractions.tolist() == [0.5, 0.5]
    assert half.partition(lambda _: np.array([0, 1, -1]))[1].fractions.tolist() == [0.5, 0.5 / 3]


def test_a_path_has_the_weight_of_every_branch_even_an_empty_last_one():
    first, *_ = LETTERS.partition(lambda _: np.array([0, 0, 0, 1]), count=4)
    assert first.path.weights == [3, 1, 0, 0]


def test_numbers_that_are_levels_of_any_kind_are_read_as_levels():
    for kind in "nominal", "ordinal":
        data = ft.dataset({"c": [30, 10, None]}, [0, 1, 0], **{kind: ["c"]})
        assert data["c"].tolist() == [30, 10, None]
        assert (data.codes("c").tolist(), data.numbers("c")[:2].tolist()) == ([1, 0, -1], [30, 10])


def test_a_schema_hands_its_classes_to_the_target():
    class Counting(ft.Majority):
        def for_classes(self, classes):
            return ft.Costs(1 - np.eye(len(classes)))

    assert ft.Schema([], "abc", Counting()).target == ft.Costs(1 - np.eye(3))
    assert type(ft.Schema([], [], Counting()).target) is Counting


def test_a_view_from_deep_in_a_tree_can_be_pickled():
    view = ft.dataset({"x": range(2001)}, np.arange(2001) % 2, compiled=False)
    for cut in range(2000):
        view = view.partition(ft.Threshold("x", cut))[1]
    again = pickle.loads(pickle.dumps(view))
    assert (again.depth, again.rows.tolist()) == (2000, [2000])
    assert [turn.predicate for turn in again.path] == [turn.predicate for turn in view.path]
    assert again.rng(0).random() == view.rng(0).random()
