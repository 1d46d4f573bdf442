"""The check of a traced loop against its original, on functions that act otherwise when traced."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.engine.loops import Loops, Shape
from functree.engine.records import READS_NEIGHBOURS, READS_ROWS, READS_WHOLE_ROWS
from tests.engine.agreement import grows, mixed, same
from tests.helpers import GINI, VARIANCE, noisy

STRICT = ft.compiled(noisy(80, classes=3, gaps=0.1), strict=True)


def is_real(table):
    return type(table.sums) is np.ndarray


def first_share(table):
    return table.weights[:, 0] / table.weights.sum(axis=-1)


@pytest.mark.parametrize(
    "where",
    [
        lambda t: first_share(t) < 0.15,
        lambda t: abs(first_share(t) - 0.5) < 0.1,
        lambda t: first_share(t) > 0.85,
        lambda t: (t.sums == 0).any(axis=(-1, -2)),
        lambda t: t.missing > 0,
        lambda t: t.missing == 0,
        lambda t: t.largest_missing > 0,
        lambda t: t.continuous & (t.depth > 0),
        lambda t: t.thresholds < 0,
        lambda t: (t.whole_rows < t.rows).any(axis=-1),
    ],
)
def test_a_difference_in_one_kind_of_candidate_is_seen(where):
    def two_faced(table):
        return GINI(table) + 1e-7 * (where(table) & is_real(table))

    ft.cart(STRICT, criterion=lambda table: GINI(table) + 1e-7 * where(table), max_depth=1)
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=two_faced)


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_only_rounding_is_forgiven_whatever_the_size_of_the_scores(size):
    def off_by(error):
        return lambda table: size * GINI(table) * (1 + error * is_real(table))

    assert ft.cart(STRICT, criterion=off_by(1e-15), max_depth=1).size == 3
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=off_by(5e-10))


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_the_scale_is_checked_too(size):
    class off_by(ft.Scorer):
        def __init__(self, error):
            self.error = error

        def score(self, table):
            return size * GINI(table)

        def scale(self, table):
            return size * (1 + self.error * is_real(table))

    assert ft.cart(STRICT, criterion=off_by(1e-15), max_depth=1).size == 3
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=off_by(1e-7))


@pytest.mark.parametrize("field", ["missing", "largest_missing", "continuous"])
def test_a_scale_that_differs_by_column_is_left_to_python(field):
    class uneven(ft.Scorer):
        def score(self, table):
            return np.where(table.thresholds < 0, -np.inf, table.thresholds)

        def scale(self, table):
            return 1 + 1e12 * getattr(table, field).max()

    view = ft.dataset({"gappy": [-1, -2, None], "good": [0, 1, 1], "better": [1, 2, 2]}, [0, 1, 1])
    with pytest.warns(ft.DataWarning, match="scale that differs from column to column"):
        assert ft.grow(ft.compiled(view), criterion=uneven()) == ft.grow(view, criterion=uneven())


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(
    "across",
    [
        lambda t: t.missing.max(),
        lambda t: t.missing.any(),
        lambda t: t.largest_missing.mean(),
        lambda t: t.weights.sum(axis=-1).max(),
        lambda t: t.rows[0].sum(),
    ],
)
def test_a_score_that_reads_the_gaps_of_other_columns_is_left_to_python(across, classes):
    def nosy(table):
        return (GINI if classes else VARIANCE)(table) / (1 + across(table)) ** 4

    view = mixed(0, classes, gaps=0.2)
    with pytest.warns(ft.DataWarning, match="does not give the numbers"):
        same(grows(nosy), view, strict=False)


def test_a_trace_may_not_hide_an_error():
    def two_faced(table):
        return GINI(table) + (np.nan if is_real(table) else 0)

    with pytest.raises(ft.PartError, match=r"NaN|hides an error"):
        ft.cart(STRICT, criterion=two_faced)


def test_a_criterion_may_not_read_more_of_a_wider_table():
    def fickle(table):
        return GINI(table) + (0 if table.sums.shape[1] == 2 else 1e-3 * table.rows[:, 0])

    view = ft.dataset({"c": list("abcabc")}, list("xyxxyy"))
    options = {"criterion": fickle, "splitter": ft.multiway}
    with pytest.warns(ft.DataWarning, match="read in other ways"):
        assert ft.cart(ft.compiled(view), **options) == ft.cart(view, **options)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("splitter", [ft.thresholds, ft.multiway])
def test_the_check_shows_the_criterion_tables_that_could_be_real(splitter, classes, gaps):
    seen, criterion = [], GINI if classes else VARIANCE

    def watched(table):
        seen.extend([table] * is_real(table))
        return criterion(table)

    view = ft.compiled(mixed(0, classes, gaps=gaps), strict=True)
    ft.grow(view, splitter=splitter, criterion=watched, stop=ft.stop.max_depth(1))
    assert {table.sums.shape[1] for table in seen} == (
        {2, 5, 6, 8} if splitter is ft.multiway else {2}
    )
    for table in seen:
        branches, unknown = table.sums.shape[1], table.node_rows - table.rows.sum(axis=1)
        assert table.weights.sum(axis=1) + table.missing == pytest.approx(table.weight)
        assert table.target.weight(table.parent) == pytest.approx(table.weight)
        assert ((table.weights > 0) == (table.rows > 0)).all() and table.rows[:, :2].all()
        assert table.rows.any(axis=0).all() and (table.weights >= 0).all()
        assert (table.complete, table.filled) == (not gaps, branches == 2)
        gappy, largest = table.missing > 0, table.largest_missing
        assert set(gappy) == {False, bool(gaps)}
        assert ((unknown > 0) == gappy).all() and (unknown >= 0).all()
        assert np.where(gappy, (largest > 0) & (largest <= 1), largest == 0).all()
        assert not gaps or 0.5 < table.whole_rows.sum() / table.rows.sum() < 1
        low, high = table.neighbours
        assert (low < high).all() if branches == 2 else np.isnan([low, high]).all()
        if classes:
            assert (table.parent > 0).all() and (table.proportions == 1).any()
            assert 0.5 < table.weight / table.node_rows < 3


@pytest.mark.parametrize(
    ("read", "flags"),
    [
        (lambda t: t.sums[:, -1, -1] + t.sums[:, 0, 0], 0),
        (lambda t: t.rows[:, -1], READS_ROWS),
        (lambda t: t.whole_rows[:, 0] + t.whole_rows[:, -1], READS_WHOLE_ROWS),
        (lambda t: t.neighbours[0], READS_NEIGHBOURS),
        (lambda t: t.neighbours[1] + t.rows[:, 0], READS_NEIGHBOURS | READS_ROWS),
    ],
)
def test_the_kernel_is_told_just_which_extras_a_loop_reads(read, flags):
    shape = Shape(ft.Majority(), (0, 1, 2), False, True, True)
    loops = Loops(ft.vetoed(read, lambda _: None), shape, 3, 2)
    loops.add(3, 2, STRICT)
    assert loops.reads == flags


@pytest.mark.parametrize(
    ("sealed", "hashable", "rule", "again"),
    [
        (True, True, True, False),
        (False, True, True, True),
        (True, False, True, True),
        (True, True, False, True),
    ],
)
def test_a_trace_serves_later_fits_only_if_every_part_is_sealed(sealed, hashable, rule, again):
    calls = []

    class counted(ft.Scorer):
        __hash__ = object.__hash__ if hashable else None

        def score(self, table):
            calls.append(table)
            return GINI(table)

    class lenient(ft.stop.Rule):
        def vetoes(self, table):
            return None

    counted.sealed, lenient.sealed = sealed, rule
    learner = partial(ft.cart, criterion=counted(), stop=lenient(), max_depth=1)
    first, once = learner(STRICT), len(calls)
    assert (learner(STRICT), len(calls)) == (first, once * (1 + again))
    ft.forest(STRICT, learner, size=2)
    assert len(calls) == once * (1 + again) + once * again * (1 if hashable else 2)


@pytest.mark.parametrize("splitter", [ft.thresholds, ft.ordinal_cuts, ft.subsets(), ft.multiway])
def test_only_a_test_of_a_number_is_continuous(splitter):
    def kind(table):
        return 1.0 + table.continuous + 2 * np.isnan(table.thresholds)

    tree = ft.grow(
        ft.compiled(mixed(0), strict=True), splitter=splitter, criterion=kind, keep_scores=True
    )
    assert tree.notes["score"] == (2 if splitter is ft.thresholds else 3)


def test_an_impurity_that_leaves_the_traced_type_is_still_traced():
    def plain(p):
        return 1 - (np.asarray(p) ** 2).sum(axis=-1)

    assert ft.cart(STRICT, impurity=plain, max_depth=2) == ft.cart(STRICT, max_depth=2)
