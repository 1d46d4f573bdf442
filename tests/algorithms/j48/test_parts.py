"""Each of Weka's parts, lent to a learner that is not J48."""

import math
import pickle

import numpy as np
import pytest

import functree as ft
from functree import weka

ENTROPY = ft.gain(ft.entropy)


def line(labels, **options):
    return ft.dataset({"x": range(len(labels))}, list(labels), **options)


def test_a_tolerant_threshold_takes_values_just_above_it():
    rows = {"x": [1, 1 + 9e-7, 1 + 2e-6, -math.inf, math.inf, None]}
    leaves = [ft.Leaf("low"), ft.Leaf("high", weight=2)]
    tolerant, plain = (
        ft.predict(ft.Split(test("x", 1), leaves), rows).tolist()
        for test in (weka.TolerantThreshold, ft.Threshold)
    )
    assert tolerant == ["low", "low", "high", "low", "high", "high"]
    assert plain == ["low", "high", "high", "low", "high", "high"]


@pytest.mark.parametrize(("lead", "label"), [(weka.EPSILON / 2, "a"), (weka.EPSILON * 2, "b")])
def test_a_later_class_must_lead_by_epsilon(lead, label):
    data = line("ab", weights=[1, 1 + lead])
    assert ft.cart(data, max_depth=0).prediction == "b"
    assert ft.cart(data, max_depth=0, target=weka.FirstBestClass()).prediction == label


def test_a_branch_with_a_tiny_share_gets_no_unknown_rows_and_counts_as_empty():
    data = ft.dataset({"x": [0, 1, None]}, list("aba"), weights=[1, 1e-7, 1000])
    tree = ft.Split(ft.Threshold("x", 0.5), [ft.Leaf("a"), ft.Leaf("b")])
    assert ft.refit(tree, data).children[1].weight == pytest.approx(1e-4, rel=0.01)
    assert ft.refit(tree, data, target=weka.FirstBestClass()).children[1].weight == 0


def test_information_gain_is_the_gain_in_entropy_but_for_tiny_gains():
    data = ft.datasets.watermelon_2a()
    ours, plain = (ft.multiway(data, each).scores for each in (weka.information_gain(), ENTROPY))
    assert ours == pytest.approx(plain)
    faint = [[1, 1], [1, 1.001]]
    assert weka.information_gain()(faint) == 0 < ENTROPY(faint)
    with pytest.raises(ft.PartError, match="not regression"):
        ft.cart(line([1.0, 2.0]), criterion=weka.information_gain())


@pytest.mark.parametrize(("lead", "cut"), [(1e-6, 0.5), (1e-3, 1.5)])
def test_a_later_threshold_must_lead_by_epsilon(lead, cut):
    data = line("aba", weights=[1, 1, 1 + lead])
    assert ft.grow(data, criterion=ENTROPY).predicate.value == 1.5
    assert ft.grow(data, splitter=weka.thresholds, criterion=ENTROPY).predicate.value == cut


def test_the_mdl_charge_counts_admissible_cuts_and_drops_what_it_exhausts():
    corrected, data = weka.mdl_corrected(ft.thresholds), line("aaaabbbb")
    assert corrected(data, ENTROPY).scores == pytest.approx([1 - math.log2(7) / 8])
    limited = ft.vetoed(ENTROPY, ft.stop.min_leaf(3).vetoes)
    assert corrected(data, limited).scores == pytest.approx([1 - math.log2(3) / 8])
    assert ft.depth(ft.grow(line("abababab"), splitter=corrected, criterion=ENTROPY)) == 0


def test_many_valued_counts_declared_levels_and_rows_without_a_target():
    table = {"few": list("ab") * 5, "many": list("ab") * 5, "y": [*"nynynynyn", None]}
    with pytest.warns(ft.DataWarning, match="no target"):
        data = ft.dataset(table, "y", nominal={"many": list("abc")})
    assert weka.many_valued(data) == ("many",)
    assert weka.many_valued(data.select(["many"])) == ()


def choice(select, gains):
    """The winner between an even split and an uneven one, whose ratio is higher for its gain."""
    data = ft.dataset({"even": list("ppppqqqq"), "uneven": list("pqqqqqqq")}, list("nnnnyyyy"))
    tests = [ft.Levels.each(name, "pq") for name in data.schema.names]
    winner = select(ft.Candidates.of(data, map(ft.Candidate, tests, gains)))
    return winner and winner.predicate.feature


def test_first_best_ratio():
    select = weka.first_best_ratio()
    assert choice(select, [0.5, 0.4]) == choice(ft.best_ratio, [0.5, 0.499]) == "even"
    assert choice(select, [0.5, 0.499]) == "uneven"
    assert choice(select, [0, 0]) is None
    assert choice(weka.first_best_ratio(["even"]), [0.5, 0.4]) == "uneven"
    assert choice(weka.first_best_ratio(["even"]), [0.9, 0.4]) == "even"
    assert choice(weka.first_best_ratio(["even", "uneven"]), [0.5, 0.4]) is None


@pytest.mark.parametrize(
    ("others", "value"),
    [
        ([], 0),
        ([3, 4, 7], 4),
        ([5 + 5e-7], 5 + 5e-7),
        ([4, 4 + 5e-7], 4),
        ([4 + 5e-7, 4], 4 + 5e-7),
    ],
)
def test_a_threshold_snaps_to_the_earliest_of_the_nearest_values_in_the_whole_view(others, value):
    whole = ft.dataset({"x": [0, 10, *others]}, ["a", "b", *"a" * len(others)])
    tree = ft.grow(whole.filter(whole.rows < 2), select=weka.snap_to_data(ft.best, whole))
    assert tree.predicate == weka.TolerantThreshold("x", value)


def test_min_objects_wants_two_heavy_branches_of_a_nominal_test_and_leaves_cuts_alone():
    def depth(data):
        return ft.depth(ft.id3(data, max_depth=1, stop=weka.min_objects(2)))

    assert depth(ft.dataset({"c": list("ppqqr")}, list("aabba"))) == 1
    assert depth(ft.dataset({"c": list("pppqr")}, list("aaabb"))) == 0
    assert (depth(line("aaab")), depth(line("aab"))) == (1, 0)


@pytest.mark.parametrize(
    ("rows", "classes", "weight", "side"),
    [
        (20, "ab", 2, 2),
        (200, "ab", 2, 10),
        (200, "abcd", 2, 5),
        (600, "ab", 2, 25),
        (800, "ab", 30, 25),
    ],
)
def test_the_side_minimum_is_a_tenth_per_class_from_m_to_25(rows, classes, weight, side):
    data = line("b" + "a" * (rows - 1), classes=list(classes))
    assert ft.cart(data, max_depth=1, stop=weka.side_minimum(weight)).children[0].weight == side


def test_the_side_minimum_counts_rows_as_well_as_weight():
    data = line("abb", weights=[5, 5, 5])
    assert [ft.depth(ft.cart(data, stop=weka.side_minimum(m))) for m in (1, 2)] == [1, 0]


def test_min_gap_moves_the_cut_to_values_that_are_far_enough_apart():
    data = ft.dataset({"x": [0, 1e-5, 1]}, list("abb"))
    cuts = [ft.cart(data, stop=weka.min_gap(gap)).predicate.value for gap in (9e-6, 1e-5)]
    assert cuts == pytest.approx([5e-6, 0.500005])


@pytest.mark.parametrize(("saved", "depth"), [(0, 0), (0.0009, 0), (0.002, 1)])
def test_collapse_takes_back_a_split_that_saves_under_a_thousandth_of_an_error(saved, depth):
    leaves = [ft.Leaf.from_counts({"a": 5}), ft.Leaf.from_counts({"a": 1, "b": 1 + saved})]
    assert ft.depth(weka.collapse(ft.Split(ft.Threshold("x", 0), leaves))) == depth


def test_parts_are_values():
    parts = [
        weka.FirstBestClass(),
        weka.information_gain(),
        weka.mdl_corrected(weka.thresholds),
        weka.first_best_ratio(["id"], count_idle=True),
        weka.min_objects(3) | weka.side_minimum(3) | weka.min_gap(),
    ]
    assert pickle.loads(pickle.dumps(parts)) == parts


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (weka.min_objects, [-1], "weight must be a number"),
        (weka.side_minimum, [np.nan], "weight must be a number"),
        (weka.min_gap, ["1"], "gap must be a number"),
        (weka.mdl_corrected, [None], "splitter must be a function"),
        (weka.snap_to_data, [ft.best, {}], "must be a view"),
        (weka.many_valued, [{}], "must be a view"),
    ],
)
def test_bad_settings_are_refused(make, arguments, message):
    with pytest.raises(ft.FunctreeError, match=message):
        make(*arguments)
