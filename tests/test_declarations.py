"""What the built-in parts say of themselves: their claims, their settings and how they print."""

import copy
import pickle

import attrs
import pytest

import functree as ft
from functree import directions, estimate, prune, stop
from functree.ensemble import random_cuts
from tests.helpers import GINI, tables_seen

DATA = ft.datasets.weather()
CLAIMS = ["convex", "ignores_absent", "sealed", "reads_rows", "lower_is_better"]
SUMS = "convex ignores_absent sealed"


def claims_of(criterion):
    return [claim for claim in CLAIMS if getattr(criterion, claim, None)]


def handed_on(splitter):
    """The criterion that a splitter gives to the one inside it."""
    seen = []
    splitter(lambda view, criterion: seen.append(criterion) or [])(DATA, GINI)
    return seen[0]


@pytest.mark.parametrize(
    ("criterion", "text", "claims"),
    [
        *(
            (ft.gain(f), f"gain({f.__name__})", SUMS)
            for f in (ft.gini, ft.entropy, ft.classification_error)
        ),
        (ft.gain(ft.tsallis(3)), "gain(tsallis(q=3))", SUMS),
        (ft.gain(ft.variance), "gain(variance)", "convex sealed"),
        (ft.gain(max), "gain(max)", ""),
        (ft.gain(ft.impurity()(max)), "gain(max)", ""),
        *(
            (kind(), f"{kind.__name__}()", SUMS)
            for kind in (ft.twoing, ft.hellinger, ft.chi_square)
        ),
        (ft.ratio(GINI), "ratio(gain(gini))", "ignores_absent sealed"),
        (ft.vetoed(GINI, max), "vetoed(gain(gini), max)", "convex"),
        (
            ft.cost_sensitive([[0, 1], [1, 0]]),
            "cost_sensitive(((0.0, 1.0), (1.0, 0.0)), gini)",
            "convex",
        ),
        (ft.absolute_error(), "absolute_error()", "reads_rows"),
        (ft.on_views(max), "on_views(max)", "reads_rows"),
        (ft.lookahead(GINI, ft.thresholds), "lookahead(gain(gini), thresholds)", "reads_rows"),
        (ft.Scorer(), "Scorer()", ""),
    ],
)
def test_a_criterion(criterion, text, claims):
    assert repr(criterion) == text
    assert claims_of(criterion) == claims.split()


def test_a_function_claims_only_what_it_is_given():
    assert claims_of(ft.gini_index) == ["lower_is_better"]
    assert claims_of(ft.split_information) == []


def test_the_criterion_that_learns_where_gaps_go_reads_rows_and_stays_convex():
    assert claims_of(handed_on(ft.learn_missing)) == ["convex", "reads_rows"]


RULES = [
    stop.Rule(),
    stop.max_depth(2),
    *(kind(0) for kind in (stop.min_split, stop.min_leaf, stop.min_branches)),
    stop.min_rows(split=6, leaf=2),
    stop.whole_rows(),
    stop.min_gain(-1),
]


@pytest.mark.parametrize("rule", RULES, ids=lambda part: type(part).__name__)
def test_a_rule_runs_as_machine_code(rule):
    joined = ft.stop.any_of(rule)  # Only the rules that have vetoes are traced.
    assert joined.sealed and joined.ignores_absent
    pytest.importorskip("numba")
    compiled = ft.grow(ft.compiled(DATA, strict=True), stop=rule)
    assert ft.equivalent(compiled, ft.grow(DATA, stop=rule))


def test_a_bare_target_has_no_loss():
    assert not ft.targets.Target().has_loss


ON_DATA = {"view": DATA}
CLIMB = {"splitter": ft.binary}


@pytest.mark.parametrize(
    ("make", "others", "name", "ends"),
    [
        (ft.tsallis, {}, "q", [1e-9, 1e9]),
        (ft.subsets, {}, "max_levels", [2, 22]),
        (ft.quantile_intervals, {}, "bins", [2]),
        (ft.climb, CLIMB, "steps", [1]),
        (ft.missing.surrogates, {}, "count", [0]),
        (directions.random, {}, "count", [1]),
        (stop.unless_significant, {}, "level", [1e-9, 1]),
        (stop.unless_significant, {}, "corrected", [True, False]),
        (estimate.mdl, {}, "attributes", [1]),
        (estimate.upper_bound, {}, "level", [1e-9, 1]),
        (estimate.c45_bound, {}, "confidence", [1e-9, 0.5]),
        (prune.raising, ON_DATA, "replace", [True, False]),
        (prune.error_based, ON_DATA, "confidence", [1e-9, 0.5]),
        (prune.error_based, ON_DATA, "raising", [True, False]),
    ],
)
def test_a_setting_may_be_at_the_ends_of_its_range(make, others, name, ends):
    assert [getattr(make(**others, **{name: end}), name) for end in ends] == ends


@pytest.mark.parametrize("make", [ft.missing.surrogates, random_cuts])
def test_a_count_or_a_seed_is_whole(make):
    with pytest.raises(ft.ArgumentError, match="whole number"):
        make(1.5)


PART = DATA.partition(ft.Threshold("humidity", 80))[0]


@pytest.mark.parametrize(
    "holder",
    [
        PART,
        PART.path,
        DATA.order,
        DATA.store,
        ft.binary(DATA, GINI),
        ft.Counts([[1, 2]]),
        *tables_seen(ft.concat(ft.binary, ft.subsets(2), ft.multiway), DATA),
    ],
    ids=lambda holder: type(holder).__name__,
)
def test_what_holds_arrays_is_equal_only_to_itself(holder):
    assert len({holder, holder, copy.copy(holder)}) == 2


def test_a_long_path_prints_without_its_past():
    assert "previous" not in repr(PART.path)


@pytest.mark.parametrize(
    ("make", "use"),
    [
        (lambda: ft.gain(ft.tsallis(2)), lambda part: part.convex),
        (lambda: ft.ratio(ft.twoing()), lambda part: part.task),
        (lambda: ft.Feature("c", "nominal", "ab"), lambda feature: feature.codes),
        (lambda: attrs.evolve(DATA.schema), lambda schema: schema.positions),
    ],
)
def test_what_a_value_has_worked_out_stays_out_of_its_pickle(make, use):
    used = make()
    assert use(used) and pickle.dumps(used) == pickle.dumps(make())


def test_a_feature_prints_without_its_zone():
    assert "zone" not in repr(ft.Feature("t", unit="datetime", zone="UTC"))
