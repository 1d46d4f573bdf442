"""What is printed must be true, in every output."""

import datetime as dt
import html
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import functree as ft
from functree.tree.numbers import number_text
from tests.tools.show.zoo import KINDS, WITHOUT_LOSS, by_hand, named


def _dot(tree, **options):
    source = ft.to_dot(tree, **options).replace('" + "', "")
    return re.sub(r"\\(.)", lambda found: " " if found[1] == "n" else found[1], source)


def _html(tree, **options):
    return html.unescape(re.sub("<[^>]*>", "", ft.to_html(tree, **options)))


def _plot(tree, **options):
    ax = ft.plot_tree(tree, ax=Figure().subplots(), **options)
    return " ".join(text.get_text().replace("\n", " ") for text in ax.texts)


def _rules(tree, **options):
    return str(ft.rules(tree, **options))


def _explanation(tree, **options):
    """A row with no value visits every node."""
    return str(ft.explain(tree, dict.fromkeys(tree.schema.names), **options))


OUTLINES = [ft.to_text, _html, _dot, _plot]
every_output = pytest.mark.parametrize("show", [*OUTLINES, _rules, _explanation])


@every_output
@pytest.mark.parametrize("missing", [None, ft.missing.heaviest, ft.missing.surrogates()])
def test_a_level_that_cannot_reach_a_node_is_not_listed(show, missing):
    sizes = {"s": list("SML")}
    tree = ft.cart(ft.dataset(sizes, [0.0, 1.0, 9.0], ordinal=sizes), missing=missing)
    assert "{M, L}" not in show(tree)
    if show is _explanation:
        assert "s = M [s is M]" in str(ft.explain(tree, {"s": "M"}))
    else:
        assert "s = M" in show(tree)


def test_a_level_that_a_test_above_never_saw_stays_listed():
    below = by_hand(ft.Levels("c", [["p", "q", "new"], ["r"]]), "a", "b")
    assert "c in {p, new}" in str(by_hand(ft.Levels("c", [["p", "r"], ["q"]]), below, "b"))


@pytest.mark.parametrize("x", [15.44443, 15.4444445, 15.444445, 15.4444444999999, 15.4444, 3])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda cut: cut,
        lambda cut: ft.MissingTo(cut, 0),
        lambda cut: ft.Intervals("x", [cut.value], margin=cut.margin),
        lambda cut: ft.Linear({"x": 1}, cut.value, margin=cut.margin),
        lambda cut: ft.missing.WithSurrogates(cut, [], 0),
        lambda cut: ft.missing.WithSurrogates(
            ft.Threshold("z", 0), [ft.missing.Surrogate(cut, 1, 1, flipped=True)], 0
        ),
    ],
)
def test_an_explanations_line_has_digits_enough_to_be_true(wrap, x):
    cut = ft.cart(ft.dataset({"x": [10.123457, 20.765432]}, [0, 1])).predicate
    line = str(ft.explain(by_hand(wrap(cut), "a", "b"), {"x": x, "z": None}))
    sign, shown, value = re.search(r"x (<=|>) ([\d.]+).*x is ([\d.]+)", line).groups()
    assert (float(value) <= float(shown)) == (sign == "<=") == (x <= cut.value)


def test_an_explanation_owns_up_to_a_tolerance():
    tree = by_hand(ft.weka.TolerantThreshold("x", 1), "a", "b")
    assert "x <= 1 [x is 1.0000001, within" in str(ft.explain(tree, {"x": 1 + 1e-7}))
    assert "within" not in str(ft.explain(tree, {"x": 1}))


def test_a_large_part_of_a_row_is_not_called_all_of_it():
    tree = by_hand(ft.Threshold("x", 0), ft.Leaf("a", weight=99_999), "b")
    assert "99.999% of the row" in str(ft.explain(tree, {"x": None}))


def far_dates():
    days = [dt.date(2021, 1, 1), dt.date(9999, 12, 31)]
    return ft.dataset({"end": days, "x": [1, 2]}, ["a", "b"])


@every_output
def test_a_far_date_prints_as_a_date(show):
    assert "end <= 6010-07-02 " in show(ft.cart(far_dates()))


def test_far_dates_can_be_plotted(ax):
    ft.plot_regions(ft.cart(far_dates()), far_dates(), resolution=20, ax=ax).figure.canvas.draw()
    assert all(2021 < int(label.get_text()) < 9999 for label in ax.get_xticklabels())


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (-0.25, "datetime", "1969-12-31 23:59:59.750000"),
        (253402300800.0, "datetime", "10000-01-01"),
        (-864e8, "timedelta", "-1000000 days, 0:00:00"),
        (np.inf, "datetime", "inf"),
    ],
)
def test_times_print_as_times(value, unit, text):
    assert number_text(value, unit) == text


@every_output
@pytest.mark.parametrize(
    ("text", "shown"),
    [("two\nlines", r'"two\nlines"'), ("", '""'), ("a\u2028b", r'"a\u2028b"'), ("\t", r'"\t"')],
)
def test_a_name_level_or_class_that_would_not_show_is_quoted(show, text, shown):
    tree, _ = named(text)
    assert re.search(
        f"{re.escape(f'{shown} = {shown}')}.*(>|→|then) {re.escape(shown)}", show(tree)
    )
    assert len(str(tree).splitlines()) == tree.size


def test_a_users_own_words_stay_on_one_line():
    class Wordy(ft.Threshold):
        def describe(self, branch, schema):
            return "one\ntwo"

    tree = ft.Split(Wordy("x", 0), [ft.Leaf("a"), ft.Leaf("b")], notes={"<p>\n": 1})
    assert len(str(tree).splitlines()) == 3 and len(str(ft.rules(tree)).splitlines()) == 2
    assert r"<p>\n 1" in _html(tree)


def test_a_level_called_missing_is_told_from_a_gap():
    tree = by_hand(ft.Levels.each("c", ["missing", "z"]), "a", "b")
    assert '[c is "missing"]' in str(ft.explain(tree, {"c": "missing"}))


def many_levels():
    levels = [f"v{n:03}" for n in range(1000)]
    return ft.cart(ft.dataset({"c": levels * 4}, [0, 1] * 2000, nominal=["c"]))


@every_output
def test_a_long_list_of_levels_is_shortened_unless_all_are_asked_for(show):
    tree = many_levels()
    assert "v014, ... 492 more}" in show(tree) and "v998" not in show(tree)
    assert "v996, v998}" in show(tree, full=True)


def test_many_levels_make_neither_long_lines_nor_a_huge_figure():
    assert max(map(len, str(many_levels()).splitlines())) < 120
    pyplot = pytest.importorskip("matplotlib.pyplot")
    figure = ft.plot_tree(many_levels()).figure
    pyplot.close(figure)
    assert max(figure.get_size_inches()) < 8


@every_output
@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("several outputs", r"\((\d[\d.]+), -\1\)"),
        ("clusters", r"\(a: [-\d.]+, b: [-\d.]+, twin: [-\d.]+\)"),
        ("survival", r"median \d.*weight"),
        ("survival", "median not reached"),
        ("any value", r"range\(-?\d, \d\)"),
    ],
)
def test_leaves_of_every_kind_say_what_they_predict(show, kind, pattern):
    tree, _ = KINDS[kind]
    text = show(tree)
    assert re.search(pattern, text)
    assert ("squared error" in text) == tree.schema.target.has_loss and "loss" not in text


@pytest.mark.parametrize("show", [*OUTLINES, _explanation])
def test_a_splits_notes_are_shown(show):
    tree, _ = KINDS["survival"]
    split = next(child for child in tree.children if child.children)
    assert f"score {split.notes['score']:.4g}" in show(tree)


@pytest.mark.parametrize("kind", WITHOUT_LOSS)
def test_what_needs_a_loss_says_that_there_is_none(kind, ax):
    with pytest.raises(ft.PartError, match=r'no loss.*note="score"'):
        ft.importances(KINDS[kind][0])
    with pytest.raises(ft.PartError, match="needs a loss"):
        ft.plot_pruning(KINDS[kind][0], ax=ax)


@pytest.mark.parametrize("kind", ["clusters", "any value"])
def test_regions_of_leaves_that_are_no_numbers_have_a_key(kind, ax):
    tree, data = KINDS[kind]
    key = ft.plot_regions(tree, data, resolution=30, ax=ax).get_legend().get_texts()
    assert key and all(each.get_text().replace("\n", " ") in str(tree) for each in key)


def test_a_median_that_is_not_reached_leaves_no_blank_region(ax):
    tree, data = KINDS["survival"]
    ft.plot_regions(tree, data, resolution=30, ax=ax)
    assert not np.ma.is_masked(ax.images[0].get_array()) and ax.images[0].colorbar.extend == "max"


def test_close_outputs_are_told_apart():
    tree = ft.cart(ft.dataset({"x": [1, 2]}, [[1e9, 0.5], [1e9 + 1, 0.5]]))
    assert "(1000000001, 0.5)" in str(tree)


def with_surrogates():
    first = ft.missing.Surrogate(ft.Threshold("z", 3), 0.9, 0.8, flipped=True)
    second = ft.missing.Surrogate(ft.Levels.each("c", "pq"), 0.75, 0.5)
    below = by_hand(ft.missing.WithSurrogates(ft.Threshold("x", 1), [second], 0), "a", "b")
    return by_hand(ft.missing.WithSurrogates(ft.Threshold("x", 5), [first, second], 1), below, "c")


@pytest.mark.parametrize("show", OUTLINES)
def test_each_branch_says_which_unknown_rows_take_it(show):
    assert "if unknown: z > 3 (agrees 90%), else 1 more" in show(with_surrogates())
    everything = "if unknown: z <= 3 (agrees 90%), else c = q (agrees 75%), else here"
    assert everything in show(with_surrogates(), full=True)


def test_rules_merge_the_primary_tests():
    rule = ft.rules(with_surrogates())[1]
    assert str(rule).startswith("if 1 < x <= 5 or by surrogate then b")
    rows = {"x": [2, None, None, None], "z": [0, 4, 4, 0], "c": ["p", "q", "p", "q"]}
    assert rule.shares(rows).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("row", "reason", "read"),
    [
        ([6, 9, "p"], "[x is 6]", "x"),
        ([None, 2, "p"], "[x is missing; by the surrogate z <= 3 (agrees 90%); z is 2]", "xz"),
        ([None, None, "q"], "[x is missing; by the surrogate c = q (agrees 75%); c is q]", "xzc"),
        ([None, None, "new"], "[x is missing; no surrogate knows the row", "xzc"),
    ],
)
def test_an_explanation_names_the_test_that_decided(row, reason, read):
    (step,) = ft.explain(with_surrogates(), dict(zip("xzc", row, strict=True))).steps
    assert f"x > 5 {reason}" in str(step) and [name for name, _ in step.values] == list(read)
