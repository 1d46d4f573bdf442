"""What all the checkers share: their options, their reports, and leaving no trace."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

import functree as ft
from functree.testing import (
    check_agreement,
    check_criterion,
    check_impurity,
    check_inherit,
    check_learner,
    check_predicate,
    check_pruner,
    check_selector,
    check_splitter,
    check_stop_rule,
    check_target,
    laws,
)
from functree.testing.strategies import views
from tests.testing import broken


def report(check, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        check(*arguments, **{"examples": 10} | options)
    return str(caught.value)


def python(code, cwd, *flags):
    env = os.environ | {"PYTHONPATH": str(Path(ft.__file__).parent.parent)}
    command = [sys.executable, *flags, "-c", code]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def lopsided(p):
    return (p * (1 - p) * np.arange(1, p.shape[-1] + 1) ** 2).sum(axis=-1)


def test_the_report_names_the_other_broken_laws_and_each_can_be_waived():
    assert "It also breaks greatest_when_uniform." in report(check_impurity, lopsided)
    assert "law greatest_when_uniform:" in report(check_impurity, lopsided, waive=["symmetric"])
    check_impurity(lopsided, waive=["symmetric", "greatest_when_uniform"], examples=10)


@pytest.mark.slow
def test_a_law_of_ones_own_is_checked_shrunk_and_pasted_like_the_rest():
    def keeps_the_root(pruner, tree):
        """It never cuts the root."""
        assert bool(pruner(tree).children) == bool(tree.children)

    options = {"also": [keeps_the_root], "data": views(max_rows=8), "examples": 40}
    message = report(check_pruner, ft.prune.collapse, **options)
    assert "breaks the law keeps_the_root: It never cuts the root." in message
    assert message.endswith("keeps_the_root(ft.prune.collapse, tree=tree)")
    assert message.count("ft.Split(") == 1


def test_a_law_may_be_a_condition():
    def at_most_one(impurity, p):
        return impurity(p) <= 1

    check_impurity(ft.gini, also=[at_most_one], examples=10)
    assert "law at_most_one" in report(check_impurity, ft.entropy, also=[at_most_one])


def test_a_law_may_assume_and_the_other_laws_still_see_every_example():
    seen = []

    def positive_when_mixed(impurity, p):
        assume(p.max() < 1)
        assert impurity(p) > 0

    also = [positive_when_mixed, lambda _, p: seen.append(p.max())]
    check_impurity(ft.gini, also=also, examples=10)
    assert len(seen) == 10 and 1 in seen
    assert "law positive_when_mixed" in report(check_impurity, lambda p: 0 * p[..., 0], also=also)


def test_a_law_may_take_notes_and_the_report_has_those_of_its_example():
    def two_classes(impurity, p):
        note(f"There are {len(p)} classes.")
        assert len(p) == 2

    message = report(check_impurity, ft.gini, also=[two_classes])
    assert message.count("There are") == 1 and "There are 3 classes." in message
    with pytest.raises(AssertionError, match="3 == 2"):
        code = dedent(message.partition("To see it again:")[2])
        exec(code, {"two_classes": two_classes})


def test_a_law_that_assumes_too_much_is_warned_of():
    def hardly_ever(impurity, p):
        assume(len(p) > 12)

    with pytest.warns(ft.DataWarning, match="faced hardly_ever on 0 of 50 examples"):
        check_impurity(ft.gini, also=[hardly_ever], examples=5)


def refuses(view):
    raise ft.LimitError("Too much work.")


@pytest.mark.parametrize(
    ("check", "part", "idle"),
    [
        (check_learner, partial(ft.cart, min_split=1e12), "grew a single leaf in 42 of 42"),
        (check_learner, refuses, "hardly put to the test"),
        (check_criterion, lambda table: np.full(len(table), -np.inf), "scored no test"),
        (check_predicate, lambda view: np.zeros(len(view), int), "sent all the rows one way"),
        (check_selector, lambda found: None, "chose nothing"),
        (check_stop_rule, ft.stop.max_depth(0), "left a single leaf"),
    ],
)
def test_a_pass_that_tested_nothing_is_warned_of(check, part, idle):
    with pytest.warns(ft.DataWarning, match=idle):
        check(part, examples=1)


def test_what_a_sound_part_may_do_on_purpose_warns_unless_it_is_waived_or_asked_for():
    def adult(view):
        return view["age"] > 17

    with pytest.warns(ft.DataWarning, match="(?s)law minds_missing_values.*pass waive="):
        check_predicate(adult, examples=5)
    check_predicate(adult, waive=["minds_missing_values"], examples=5)
    also = [laws.predicate.minds_missing_values]
    assert "law minds_missing_values" in report(check_predicate, adult, also=also)
    with pytest.warns(ft.DataWarning, match="law matches_brute_force"):
        check_splitter(broken.forgets_the_last_cut, examples=5)


def test_the_seed_alone_chooses_the_examples():
    def seen(seed):
        drawn = []
        check_impurity(ft.gini, also=[lambda _, p: drawn.append(p.tolist())], examples=7, seed=seed)
        return drawn

    assert len(seen(1)) == 7
    assert seen(1) == seen(1) != seen(2)


def test_an_error_in_the_part_is_the_cause_of_the_report():
    with pytest.raises(AssertionError, match="law finite") as caught:
        check_impurity(lambda p: p[..., 2], examples=5)
    assert isinstance(caught.value.__cause__, IndexError)
    assert "# impurity is <lambda>" in str(caught.value)


def test_a_part_can_be_checked_on_ones_own_columns_and_extras():
    table = {"dose": [1, 2, 3, 4, 5, 6], "treated": [0, 1, 0, 1, 1, 0]}
    data = ft.dataset(table, list("aabbab"), extras=["treated"])

    def treated_apart(table):
        return (table.tally(table.view["treated"] * table.view.weights) ** 2).sum(axis=-1)

    check_criterion(treated_apart, data=data, examples=10)
    drawn = views(task="classification", extras=["treated"])
    check_criterion(treated_apart, data=drawn, examples=10)
    message = report(check_criterion, treated_apart)
    assert "no column 'treated'. Pass data=" in message
    assert "law" not in message and "title" not in message


def test_the_advice_on_a_wrong_shape_fits_its_cause():
    def masked(p):
        return -(p[p > 0] * np.log2(p[p > 0])).sum(axis=-1)

    assert "np.where(p > 0" in report(check_impurity, masked)
    assert "axis=-1" not in report(check_impurity, masked)
    assert "use axis=-1" in report(check_impurity, lambda p: 1 - (p**2).sum())


def test_a_wrapped_or_overridden_impurity_is_really_called():
    @wraps(ft.gini)
    def wrapped(p):
        return ft.gini(p) + 1

    class Overridden(ft.tsallis):
        def __call__(self, p):
            return super().__call__(p) + 1

    for impurity in wrapped, Overridden(2):
        assert "law zero_when_pure" in report(check_impurity, impurity)


def test_checkers_in_several_threads_pass_and_leave_the_warning_filters_as_they_were():
    check_impurity(ft.gini, examples=1)  # Libraries add filters when they are first imported.
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda count: check_impurity(ft.gini, examples=count), range(4, 12)))
    assert warnings.filters == before


def test_every_kind_of_part_must_grow_the_same_tree_when_compiled():
    for kind in laws.__all__:
        assert getattr(laws, kind).same_tree_when_compiled in getattr(laws, kind).LAWS


def test_a_part_that_is_excused_from_being_deterministic_need_not_be_the_same_when_compiled():
    others = set(broken.names("impurity")) - {"finite", "same_tree_when_compiled"}
    check_impurity(broken.scaled_at_random, waive=others, examples=20)


def test_a_binary_criterion_is_shown_two_branches_only():
    check_criterion(broken.first_two_branches, binary=True, examples=20)


def test_a_splitter_is_checked_under_the_criterion_that_it_is_given():
    def always_gini(view, criterion):
        return ft.thresholds(view, ft.gain(ft.gini))

    check_splitter(always_gini, criterion=ft.gain(ft.gini), examples=10)
    assert "law scores_truly" in report(check_splitter, always_gini, criterion=ft.twoing())


def test_a_splitter_that_never_offers_anything_does_not_pass():
    assert "no candidate" in report(check_splitter, lambda view, criterion: [])


@settings(max_examples=2)
@given(st.integers(0, 9))
def test_a_checker_runs_inside_a_hypothesis_test(seed):
    assert "law finite" in report(check_impurity, broken.log_of_zero, seed=seed)


def test_a_checker_leaves_the_global_generator_as_it_was():
    before = np.random.get_state()
    check_impurity(ft.gini, examples=3)
    np.testing.assert_equal(np.random.get_state(), before)


@pytest.mark.slow
def test_a_fresh_process_gets_the_same_report_even_without_asserts_and_leaves_only_a_cache(
    tmp_path,
):
    code = "from functree.testing import *; check_impurity(lambda p: p.prod(-1), examples=10)"
    result = python(code, tmp_path, "-O", "-W", "error")
    assert report(check_impurity, lambda p: p.prod(-1)) in result.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {".hypothesis"}


def test_hypothesis_is_needed_by_this_package_alone(tmp_path):
    code = (
        "import sys, functree; assert 'hypothesis' not in sys.modules;"
        "sys.modules['hypothesis'] = None; import functree.testing"
    )
    assert "functree's 'testing' extra" in python(code, tmp_path).stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check_impurity(ft.gini, waive=["concav"]), "no law 'concav'.*'concave'"),
        (lambda: check_impurity(ft.gini, waive="concave"), "list of names"),
        (lambda: check_impurity(ft.gini, waive=broken.names("impurity")), "nothing to check"),
        (lambda: check_impurity(ft.gini, also=len), "list of laws"),
        (lambda: check_impurity(ft.gini, also=["concave"]), "A law must be a function"),
        (lambda: check_impurity(ft.gini, also=[lambda f, x: 1], examples=1), "any of 'p', 'q'"),
        (lambda: check_impurity(ft.gini, examples=0), "examples must be"),
        (lambda: check_impurity(ft.gini, seed=None), "seed must be"),
        (lambda: check_impurity(ft.gini, classes=1), "classes must be"),
        (lambda: check_impurity(ft.gain(ft.gini)), "given the criterion"),
        (lambda: check_criterion(ft.gini), r"ft.gain\(gini\)"),
        (lambda: check_splitter(ft.subsets), "is the class subsets"),
        (lambda: check_splitter(ft.binary, enumeration=[]), "enumeration must be a function"),
        (lambda: check_selector("best"), "selector must be a function"),
        (lambda: check_stop_rule(ft.stop.min_gain), "is the class min_gain"),
        (lambda: check_target(ft.Mean), "instance of ft.targets.Target, not Mean"),
        (lambda: check_predicate("x > 1"), "predicate must be a function"),
        (lambda: check_pruner(), "either a pruner, or make="),
        (lambda: check_pruner(ft.prune.collapse, make=len), "either a pruner, or make="),
        (lambda: check_learner(ft.cart, data={"x": [1]}), "must be a view"),
        (lambda: check_learner(ft.cart, data=st.integers()), "must be a view"),
        (lambda: check_learner(ft.cart, data=st.none().filter(bool), examples=1), "no ex"),
        (lambda: check_inherit(None, state=[0]), "inherit must be a function"),
        (lambda: check_inherit(max, state=0), "state must be a list"),
        (lambda: views(extras="treated"), "list of names"),
        (lambda: views(extras=["a"]), "name of a feature"),
        (lambda: views(extras={"group": []}), "needs a list of values"),
        (lambda: check_agreement(ft.cart, None), "other must be a function"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ft.FunctreeError, match=message):
        call()
