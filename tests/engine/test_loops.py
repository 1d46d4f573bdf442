"""The check of a traced loop against its original, on functions that act otherwise when traced."""

import warnings
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest
from attrs import frozen

import functree as ft
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, same
from tests.helpers import ENTROPY, GINI, VARIANCE, noisy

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
        lambda t: t.whole_rows is not None and (t.whole_rows < t.rows).any(axis=-1),
    ],
)
def test_a_difference_in_one_kind_of_candidate_is_seen(where):
    def two_faced(table):
        return GINI(table) + 1e-7 * (where(table) & is_real(table))

    ft.cart(STRICT, criterion=lambda table: GINI(table) + 1e-7 * where(table), max_depth=2)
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
    with pytest.warns(ft.DataWarning, match="does not give the numbers|other candidates"):
        same(grows(nosy), view, strict=False)


def test_a_trace_may_not_hide_an_error():
    def two_faced(table):
        return GINI(table) + (np.nan if is_real(table) else 0)

    with pytest.raises(ft.PartError, match=r"NaN|hides an error"):
        ft.cart(STRICT, criterion=two_faced)


def test_a_criterion_may_read_more_of_a_wider_table():
    def fickle(table):
        return GINI(table) + (0 if table.sums.shape[1] == 2 else 1e-3 * table.rows[:, 0])

    view = ft.dataset({"two": list("aabbab"), "three": list("abcabc")}, list("xyxxyy"))
    same(grows(fickle, splitter=ft.multiway), view)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("splitter", [ft.thresholds, ft.multiway])
def test_the_check_shows_the_criterion_tables_that_could_be_real(splitter, classes, gaps):
    seen, criterion = [], GINI if classes else VARIANCE

    def watched(table):
        seen.extend([table] * is_real(table))
        whole = table.rows if table.whole_rows is None else table.whole_rows
        return criterion(table) + 0 * (table.rows + whole).sum(axis=-1)

    view = ft.compiled(mixed(0, classes, gaps=gaps), strict=True)
    ft.grow(view, splitter=splitter, criterion=watched, stop=ft.stop.max_depth(2))
    assert {table.sums.shape[1] for table in seen} == (
        {5, 6, 8} if splitter is ft.multiway else {2}
    )
    for table in seen:
        branches, unknown = table.sums.shape[1], table.node_rows - table.rows.sum(axis=1)
        assert table.weights.sum(axis=1) + table.missing == pytest.approx(table.weight)
        assert table.target.weight(table.parent) == pytest.approx(table.weight)
        assert ((table.weights > 0) == (table.rows > 0)).all() and table.rows[:, :2].all()
        assert table.rows.any(axis=0).all() and (table.weights >= 0).all()
        assert (table.complete or gaps) and table.filled == (branches == 2)
        gappy, largest = table.missing > 0, table.largest_missing
        assert set(gappy) == {False, not table.complete}
        assert ((unknown > 0) == gappy).all() and (unknown >= 0).all()
        assert np.where(gappy, (largest > 0) & (largest <= 1), largest == 0).all()
        whole = table.whole_rows
        assert whole is None or 0.5 < whole.sum() / table.rows.sum() < 1
        low, high = table.neighbours
        assert (low < high).all() if branches == 2 else np.isnan([low, high]).all()
        if classes:
            assert (table.parent > 0).all() and (table.proportions == 1).any()
            assert 0.5 < table.weight / table.node_rows < 3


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
    learner = partial(
        ft.cart, criterion=counted(), stop=lenient(), max_depth=1, missing=ft.missing.fractions
    )
    first, once = learner(STRICT), len(calls)
    assert (learner(STRICT), len(calls)) == (first, once * (1 + again))
    ft.forest(STRICT, learner, size=2)
    assert len(calls) == once * (1 + again) + once * again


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


def with_one_gap():
    view = noisy(60, classes=2)
    columns = {name: view[name] for name in view.schema.names}
    columns[ft.grow(view).children[1].predicate.feature][view[2].argmax()] = np.nan
    return ft.dataset(columns, view.y)


class only_among_fractions(ft.stop.Rule):
    def vetoes(self, table):
        return None if table.whole_rows is None else table.whole_rows.min(axis=-1) < 10


def test_whether_a_node_has_fractions_is_traced_both_ways():
    tree = same(partial(ft.grow, stop=only_among_fractions()), with_one_gap())
    assert tree != ft.grow(with_one_gap())


def test_a_branch_on_gaps_that_obeys_the_laws_is_traced_both_ways():
    def wary(table):
        return GINI(table) if table.complete else GINI(table) - table.missing

    same(partial(ft.grow, criterion=wary), with_one_gap())


def random_bonus(table):
    return GINI(table) + (table.depth == 3) * np.random.default_rng(0).random(len(table))


def rare_random_veto(table):
    return np.where(np.random.default_rng(3).random(len(table)) < 0.01, -np.inf, GINI(table))


@pytest.mark.parametrize(
    "criterion",
    [
        random_bonus,
        rare_random_veto,
        lambda t: GINI(t) * (1 if t.complete else -1),
        lambda t: np.where(t.depth == 3, GINI(t) - GINI(t).mean(), GINI(t)),
        lambda t: GINI(t) * (1 + t.features[0]),
    ],
)
def test_a_score_that_is_not_the_candidates_own_is_left_to_python(criterion):
    with pytest.warns(ft.DataWarning, match="cannot be traced"):
        same(grows(criterion, 5), with_one_gap(), strict=False)


def test_a_ratio_of_a_criterion_without_a_scale_is_traced():
    same(grows(ft.ratio(lambda table: GINI(table))), mixed(0, gaps=0.1))


def test_the_trees_of_a_forest_do_not_share_the_trace_of_parts_that_are_only_equal():
    @dataclass(frozen=True)
    class tilted:
        weights: np.ndarray = field(compare=False)

        def __call__(self, p):
            return (self.weights * p * (1 - p)).sum(axis=-1)

    def learner(view):
        return ft.cart(view, impurity=tilted(view.rng(0).random(3) ** 4), max_depth=3)

    fast, plain = (ft.forest(noisy(classes=3), learner, size=4, compiled=x) for x in (True, False))
    assert all(map(ft.equivalent, fast.trees, plain.trees))


def with_extras(classes, gaps):
    view = mixed(0, classes, rows=60, gaps=gaps)
    rng = np.random.default_rng(1)
    return view.assign(extras={"hours": rng.random(60), "group": rng.choice(list("abc"), 60)})


@pytest.mark.parametrize(("classes", "gaps"), cases([0, 3], [0, 0.2]))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY, ft.learn_missing()])
def test_sums_of_other_columns_are_traced(splitter, classes, gaps):
    def fair(table):
        own = (GINI if classes else VARIANCE)(table)
        hours = np.sqrt(table.sums_of("hours")[:, 0]) / 100
        return own - ENTROPY(table.sums_of("group")) / 3 + hours

    same(grows(fair, splitter=splitter), with_extras(classes, gaps))


def test_a_gap_in_a_summed_column_gets_pythons_error():
    view = ft.compiled(mixed(0, gaps=0.2), strict=True)
    with pytest.raises(ft.DataError, match="Column 2 has gaps"):
        ft.cart(view, criterion=lambda table: table.sums_of(2)[:, 0])


def test_a_sealed_criterion_follows_the_levels_of_the_column_that_it_sums():
    @frozen
    class parting(ft.Scorer):
        sealed = True

        def score(self, table):
            return ENTROPY(table.sums_of("group"))

    for levels in 2, 4, 3:
        groups = np.array(list("abcd"))[np.arange(30) * 7 % 11 % levels]
        same(grows(parting()), mixed(0).assign(extras={"group": groups}))


@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY, ft.ensemble.random_projections()])
def test_names_are_traced_whether_compared_or_looked_up(splitter):
    prices = {0: 1, 1: 0.3, 2: 7.5, 3: 2, 4: 0.3, None: 1.5}

    def priced(table):
        worth = GINI(table) / [prices[name] for name in table.features]
        return np.where(table.features == 3, -np.inf, worth)

    same(grows(priced, 4, splitter=splitter), mixed(0, rows=60, gaps=0.1))


def test_loops_that_would_not_repay_their_making_are_left_to_python_in_silence():
    calls = []

    def sorting(p):
        calls.append(type(p) is np.ndarray)
        return 1 - np.sort(p, axis=-1)[..., -2:].sum(axis=-1) / 2

    view = ft.dataset({"x": np.arange(600.0)}, np.arange(600) // 2, task="classification")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*classes")
        same(partial(ft.cart, impurity=sorting, max_depth=2), view, strict=False)
    assert calls.count(False) <= 2


@pytest.mark.parametrize("share", [0.5, 0.01])
def test_an_impurity_is_not_taken_for_one_that_only_has_the_same_trace(share):
    def noisy_gini(p):
        is_hit = np.random.default_rng(3).random(p.shape[:-1]) < share * (p.size > 100)
        return ft.gini(p) + is_hit

    same(partial(ft.cart, impurity=lambda p: ft.gini(p) + np.zeros(p.shape[:-1], bool)), noisy())
    with pytest.warns(ft.DataWarning, match="cannot be traced"):
        same(partial(ft.cart, impurity=noisy_gini), noisy(), strict=False)


@pytest.mark.parametrize("absent", [0, 1])
def test_nor_for_one_that_differs_only_where_a_class_is_absent(absent):
    def two_faced(p):
        return 1 - (p**2).sum(axis=-1) + (p[..., absent] == 0) * float(type(p) is np.ndarray)

    def plain(p):
        return 1 - (p**2).sum(axis=-1) + (p[..., absent] == 0) * 0.0

    same(partial(ft.cart, impurity=plain), noisy(classes=3))
    with pytest.warns(ft.DataWarning, match="cannot be traced"):
        same(partial(ft.cart, impurity=two_faced), noisy(classes=3), strict=False)
