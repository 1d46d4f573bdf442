from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.parts.splitters.levels import splitters
from functree.parts.splitters.levels.splitters import rounded
from functree.testing.strategies import views
from tests.helpers import GINI, VARIANCE


def levelled(levels, classes, rows=400, columns=1):
    rng = np.random.default_rng(levels)
    codes = rng.permuted(np.tile(np.arange(rows) % levels, (columns, 1)), axis=1).T
    y = (codes[:, 0] % 7 + rng.integers(3, size=rows)) % (classes or 9)
    task = "classification" if classes else "regression"
    return ft.dataset(codes, y, nominal=range(columns), task=task, compiled=False)


def every_division(view, name):
    first, *others = sorted(set(view[name]) - {None}, key=view.feature(name).codes.get) or [None]
    joining = (group for size in range(len(others)) for group in combinations(others, size))
    return [ft.Levels(name, [(first, *g), [x for x in others if x not in g]]) for g in joining]


@given(views(kinds=["nominal"]))
def test_subsets_finds_the_best_division_by_either_route(view):
    criterion = GINI if view.schema.classes else VARIANCE
    found, exhaustive = (ft.subsets()(view, each) for each in (criterion, ft.ratio(criterion)))
    assert found.features == exhaustive.features
    for each in found:
        tried = ft.score(view, criterion, every_division(view, each.predicate.feature))
        assert each.score == pytest.approx(max(tried.scores), abs=2e-9 * tried.scale)
        assert each.predicate in [other.predicate for other in tried]


@pytest.mark.parametrize(
    ("levels", "classes", "criterion", "tried"),
    [
        (6, 2, GINI, 5),
        (6, 0, VARIANCE, 5),
        (1000, 2, GINI, 999),
        (6, 2, ft.ratio(GINI), 31),
        (3, 3, GINI, 3),
        (16, 3, GINI, 2**15 - 1),
        (17, 3, GINI, 3 * 16),
        (40, 5, GINI, 5 * 39),
        (40, 2, ft.ratio(GINI), 39),
    ],
)
def test_how_many_divisions_are_tried(levels, classes, criterion, tried):
    assert ft.subsets()(levelled(levels, classes, rows=2000), criterion).tried == [tried]


def test_the_heuristic_sorts_by_the_ten_heaviest_classes_that_are_present():
    y = np.repeat(np.arange(12), [1, 1, *range(20, 30)])
    data = ft.dataset({"c": y + 12 * (np.arange(len(y)) % 2)}, y, nominal=["c"])
    (found,) = ft.subsets()(data, GINI)
    assert (found.tried, found.predicate.groups[1]) == (10 * 21, (11, 23))
    assert ft.subsets(2)(data.filter(y > 8), GINI).tried == [3 * 5]


def test_other_statistics_are_never_sorted_by_their_mean():
    class Mine(ft.Mean):
        def statistics(self, view):
            return super().statistics(view)

    assert ft.subsets()(levelled(6, 0).as_root(Mine()), VARIANCE).tried == [31]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("rows", [5, 400])
def test_features_searched_together_fare_as_they_do_alone(classes, rows):
    data = levelled(40, classes, columns=4)
    data = data.filter((data[2] < 5) & (data[3] < 12) if rows > 5 else data.rows < rows)
    alone = [found for name in range(4) for found in ft.subsets()(data.select([name]), GINI)]
    together = ft.subsets()(data, GINI)
    assert [each.predicate for each in together] == [each.predicate for each in alone]
    assert together.tried == [each.tried for each in alone]


def test_sorting_settles_a_tie_as_trying_everything_does():
    for y in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0], [0, 1, 0, 0, 1, 1], [0, 1, 1, 1, 0, 0]):
        data = ft.dataset({"c": list("aabbcc")}, y)
        (quick,), (full,) = (ft.subsets()(data, c) for c in (GINI, lambda table: GINI(table)))
        assert quick.predicate == full.predicate


def test_under_a_leaf_limit_prefixes_suffice_unless_rows_come_in_fractions():
    data = ft.dataset({"c": list("rpqp"), "d": list("aabb")}, [0, 0, 1, 1])
    limited = ft.vetoed(GINI, ft.stop.min_leaf(2).vetoes)
    assert ft.subsets()(data, limited).features == ["d"]
    arrived, _ = data.partition(lambda view: np.full(4, -1), shares=[1, 0])
    assert ft.subsets()(arrived, limited).features == ["c", "d"]
    assert ft.subsets()(arrived, GINI).tried == [2, 1]


def test_a_level_absent_from_the_node_is_in_neither_group():
    data = ft.dataset({"c": ["c", "a"]}, [0, 1], nominal={"c": "abc"})
    assert ft.cart(data).predicate.groups == (("a",), ("c",))
    assert [leaf.weight for leaf in ft.id3(data).children] == [1, 0, 1]


def test_an_ordinal_cut_never_breaks_the_order():
    data = ft.dataset({"o": list("aacgg")}, [0, 0, 1, 0, 0], ordinal={"o": "abcdefg"})
    tree = ft.cart(data)
    cuts = [node.predicate.groups for node in ft.nodes(tree) if node.children]
    assert [["".join(group) for group in cut] for cut in cuts] == [["ab", "cdefg"], ["abcde", "fg"]]
    assert ft.id3(data).predicate == ft.Levels.each("o", "abcdefg")
    assert ft.ordinal_cuts(data, GINI).tried == [2]
    assert len(ft.subsets()(data, GINI)) == len(ft.ordinal_cuts(levelled(3, 2), GINI)) == 0


def test_trying_every_division_is_refused_just_past_the_limit():
    data = ft.dataset({0: np.arange(65) % 20}, range(65), nominal=[0], task="classification")
    with pytest.raises(ft.LimitError, match="20 levels"):
        ft.subsets(20)(data, GINI)


def test_only_a_feature_whose_prefix_was_vetoed_is_searched_again():
    table = {"a": list("pppqqqrrr"), "b": list("pqrpqrpqr"), "x": [0] * 7 + [1, None]}
    data = ft.dataset(table, [0, 0, 1, 0, 1, 1, 1, 0, 1]).partition(ft.Threshold("x", 0.5))[0]

    def no_lone_p_in_a(table):
        return np.array([table.predicate(at) == lone for at in range(len(table))])

    lone = ft.Levels("a", [["p"], ["q", "r"]])
    found = ft.subsets()(data, ft.vetoed(GINI, no_lone_p_in_a))
    assert (found.features, found.tried) == (["a", "b"], [2, 2])


@pytest.mark.parametrize("size", [1e-40, 1, 1e40])
def test_means_are_told_apart_to_twelve_digits(size):
    assert rounded(size * np.array([-1, 0.5 + 4e-13, 0.5 + 6e-13])).tolist() == [
        -1e12,
        5e11,
        5e11 + 1,
    ]
    assert rounded(np.zeros(2)).tolist() == [0, 0]


def test_every_division_is_tried_up_to_the_limit(monkeypatch):
    assert splitters.MOST_DIVISION_SUMS == 1024 << 16
    monkeypatch.setattr(splitters, "MOST_DIVISION_SUMS", 4 << 4)
    assert ft.subsets()(levelled(4, 4), GINI).tried == [7]


def test_a_view_of_one_class_has_divisions_that_gain_nothing():
    assert ft.subsets()(ft.dataset({"c": list("abcd")}, ["only"] * 4), GINI).scores == [0]
