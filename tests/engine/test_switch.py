import functools
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.engine.switch import Compiled, with_engine
from functree.testing.strategies import views
from functree.tree.arrays import TreeArrays
from tests import references
from tests.helpers import GINI, noisy, table_of

ROOT = Path(__file__).parents[2]
DATA = noisy(80, classes=3)
FAST, STRICT = ft.compiled(DATA), ft.compiled(DATA, strict=True)


def from_kernel(tree):
    return TreeArrays.of(tree).compiled


def test_views_made_from_it_inherit_the_engine():
    made = ft.bootstrap(FAST), ft.folds(FAST)[0][0], FAST.assign(target=DATA[0]), FAST.select([1])
    assert all(from_kernel(ft.cart(view)) for view in (*made, pickle.loads(pickle.dumps(FAST))))
    assert not from_kernel(ft.cart(DATA))


def test_a_closure_that_changes_is_traced_again():
    power = 2.0

    def impurity(p):
        return 1 - (p**power).sum(axis=-1)

    first = ft.cart(STRICT, impurity=impurity)
    power = 9.0
    assert ft.cart(STRICT, impurity=impurity) == ft.cart(DATA, impurity=impurity) != first


def branching(p):
    return 1 - p.max(axis=-1) if p.max() > 0.5 else ft.gini(p)


def two_faced(p):
    return ft.entropy(p) if type(p) is np.ndarray else ft.gini(p)


def tallying(table):
    return table.tally(table.view.weights).min(axis=-1)


class by_test(ft.stop.Rule):
    def vetoes(self, table):
        return np.array([table.predicate(at).feature == 0 for at in range(len(table))])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"impurity": branching}, "impurity branching .*bool"),
        ({"impurity": lambda p: np.median(p, axis=-1)}, "numpy.median"),
        ({"impurity": two_faced}, "two_faced.* does not give the numbers"),
        ({"criterion": tallying}, "criterion tallying .*table.tally"),
        ({"stop": by_test()}, "veto by_test.vetoes .*table.predicate"),
        ({"impurity": branching, "missing": ft.missing.heaviest}, "impurity branching"),
    ],
)
def test_what_cannot_be_traced_runs_in_python_with_one_warning(options, message):
    with pytest.warns(ft.DataWarning, match=message) as caught:
        tree = ft.cart(FAST, max_depth=3, **options)
    assert (len(caught), tree) == (1, ft.cart(DATA, max_depth=3, **options))
    with pytest.raises(ft.PartError, match="strict=True"):
        ft.cart(STRICT, **options)


class deeper(ft.stop.max_depth):
    def before(self, view):
        return view.depth > self.depth


class no_subsets(ft.concat):
    def __call__(self, view, criterion):
        return ft.thresholds(view.select([0]), criterion)


@functools.wraps(ft.thresholds)
def wrapped(view, criterion):
    return ft.thresholds(view.select([1]), criterion)


@pytest.mark.parametrize(
    "options",
    [
        {"stop": deeper(1)},
        {"splitter": no_subsets(ft.thresholds)},
        {"splitter": wrapped},
        {"splitter": ft.concat(ft.thresholds, ft.thresholds)},
        {"select": lambda found: found[0]},
        {"max_leaves": 4, "priority": lambda view, _: view.depth},
        {"criterion": ft.lookahead(GINI), "stop": ft.stop.max_depth(1)},
    ],
)
def test_parts_without_a_form_are_asked_in_silence(options):
    assert ft.grow(FAST, **options) == ft.grow(DATA, **options)
    with pytest.raises(ft.PartError, match="has no form"):
        ft.grow(STRICT, **options)


def levels(count, classes):
    at = np.arange(max(count, classes))
    return ft.dataset({"c": at % count}, at % classes, nominal=["c"], task="classification")


@pytest.mark.filterwarnings("ignore::functree.DataWarning")
@pytest.mark.parametrize(
    ("view", "options", "reason"),
    [
        (lambda: levels(72, 70), {"splitter": ft.multiway}, "72 branches of 70 sums"),
        (lambda: noisy(gaps=0.2).assign(task="unsupervised"), {}, "numbers have gaps"),
    ],
)
def test_tables_that_the_kernel_cannot_hold_are_left_to_python(view, options, reason):
    view = view()
    assert ft.cart(ft.compiled(view), **options) == ft.cart(view, **options)
    with pytest.raises(ft.PartError, match=reason):
        ft.cart(ft.compiled(view, strict=True), **options)


def test_a_view_without_features_is_a_leaf_unless_the_splitter_has_its_own():
    assert ft.cart(STRICT.select([])) == ft.cart(DATA.select([]))
    splitter = ft.on_features(ft.thresholds, [0, 1])
    assert ft.cart(FAST.select([]), splitter=splitter) == ft.cart(
        DATA.select([]), splitter=splitter
    )


@pytest.mark.parametrize("view", [FAST, STRICT])
@pytest.mark.parametrize(
    "options",
    [
        {"impurity": lambda p: -(p * np.log(p)).sum(axis=-1)},
        {"criterion": lambda t: np.where(t.depth > 2, np.nan, GINI(t))},
        {"criterion": lambda t: GINI(t) / (t.depth < 3)},
        {"impurity": ft.variance},
        {"impurity": lambda p: p.sum()},
    ],
)
def test_a_wrong_part_gets_pythons_error(view, options):
    with np.errstate(all="ignore"):
        with pytest.raises(ft.PartError) as expected:
            ft.cart(DATA, **options)
        with pytest.raises(ft.PartError) as found:
            ft.cart(view, **options)
    assert str(found.value) == str(expected.value)


def test_limits_give_pythons_errors():
    with pytest.raises(ft.LimitError, match="passed 3 splits"):
        ft.grow(STRICT, max_splits=3)
    assert ft.grow(STRICT, max_splits=3, stop=ft.stop.max_depth(2)).size == 7
    with pytest.raises(ft.DataError, match="too little to split"):
        ft.cart(STRICT.reweight(DATA.weights / 80), min_leaf=1)


@given(views())
def test_arrays_predict_and_validate_as_nodes_do(view):
    train = view.filter(np.arange(len(view)) % 3 != 1)
    for splitter in ft.binary, ft.concat(ft.thresholds, ft.multiway):
        tree = ft.cart(ft.compiled(train), splitter=splitter)
        plain = ft.loads(ft.dumps(tree))
        say = ft.predict_proba if view.schema.classes else ft.predict
        expected = pytest.approx(say(plain, view), abs=1e-9 * abs(say(plain, view)).max())
        for model, rows in (tree, view), (tree, table_of(view)), (plain, ft.compiled(view)):
            assert say(model, rows) == expected
            assert (ft.leaf_index(model, rows) == ft.leaf_index(plain, view)).all()
        costs = np.array(ft.estimate.validation(view).costs(plain))
        found = np.array(ft.estimate.validation(ft.compiled(view)).costs(tree))
        assert found == pytest.approx(costs, abs=1e-9 * costs.max())


@pytest.mark.parametrize(
    "learner", [ft.j48, functools.partial(ft.cart, missing=ft.missing.heaviest)]
)
def test_other_trees_are_routed_by_the_kernel_too(learner):
    view = references.view("j48", "labor")
    tree = learner(view)
    assert not TreeArrays.of(tree).needs_python
    assert ft.predict_proba(tree, ft.compiled(view)) == pytest.approx(ft.predict_proba(tree, view))


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, lambda x: x[::2], np.float32])
def test_arrays_of_any_layout_and_levels_never_seen(form):
    x = form(np.random.default_rng(0).random((50, 3)))
    assert (ft.predict(ft.cart(FAST), x) == ft.predict(ft.cart(DATA), x)).all()
    tree = ft.cart(ft.compiled(ft.dataset({"c": list("bbbd")}, [0, 0, 0, 1])))
    assert ft.predict_proba(tree, {"c": list("adb")}).tolist() == [[0.75, 0.25], [0, 1], [1, 0]]


def test_nodes_are_built_once_and_only_when_read():
    tree = ft.cart(FAST)
    copy = pickle.loads(pickle.dumps(tree))
    assert (type(tree), tree.size, tree.leaf) == (ft.Split, copy.size, ft.cart(DATA).leaf)
    assert ft.error(tree, FAST) == ft.error(copy, DATA) == 0
    assert (
        TreeArrays.leaves.peek(TreeArrays.of(tree))
        is TreeArrays.leaves.peek(TreeArrays.of(copy))
        is None
    )
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: id(tree.children), range(8)))) == 1
    assert tree == copy == ft.cart(DATA) and hash(tree) == hash(ft.cart(DATA))


def test_threads_and_processes_grow_the_serial_trees():
    samples = [ft.bootstrap(FAST, seed=seed) for seed in range(4)]
    expected = list(map(ft.cart, samples))
    for pool in ThreadPoolExecutor(2), ProcessPoolExecutor(1, get_context("spawn")):
        with pool:
            assert list(pool.map(ft.cart, samples)) == expected


def test_ctrl_c_ends_a_long_growth_that_asks_nothing():
    view = ft.compiled(noisy(200_000, columns=20))
    ft.cart(view, max_depth=1)

    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            ft.cart(view)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    # Had the kernel run to its end, the interrupt would have been raised in its caller.
    frames = [entry.name for entry in caught.traceback]
    assert frames[-2] != "grow" and "grow_from" in frames


def test_another_thread_runs_while_the_kernel_does():
    view = ft.compiled(noisy(50_000, columns=20))
    ft.cart(view, max_depth=1)
    started = Event()
    ticks = []

    def note_the_start(table):
        started.set()
        return GINI(table)

    # A thread that holds Python's lock is never made to give it up, so only the kernel can.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(ft.cart, view, criterion=note_the_start)
            started.wait()
            while not future.done():
                ticks.append(time.sleep(0.001))
    finally:
        sys.setswitchinterval(interval)
    assert future.result().size > 1 and len(ticks) > 20


def test_without_numba_the_error_names_the_extra_and_a_pickled_tree_still_predicts():
    code = """if True:
        import pickle, sys
        sys.modules["numba"] = sys.modules["llvmlite"] = None
        import functree as ft
        tree, data = pickle.load(sys.stdin.buffer)
        print(ft.error(tree, data), ft.forest(data, size=2).trees[0].weight)
        ft.compiled(data)
    """
    given, env = pickle.dumps((ft.cart(FAST), DATA)), os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", code], input=given, capture_output=True, env=env)
    assert done.stdout.split() == [b"0.0", b"80.0"]
    assert b'pip install ".[fast]"' in done.stderr


def test_a_forest_traces_once_and_the_next_forest_again():
    calls = []

    def counted(p):
        calls.append(p)
        return ft.gini(p)

    ft.cart(STRICT, impurity=counted)  # The first fit may have loops to make and check.
    calls.clear()
    ft.cart(STRICT, impurity=counted)
    once = len(calls)
    for times in 2, 3:
        learner = functools.partial(ft.cart, impurity=counted, missing=ft.missing.fractions)
        ft.forest(STRICT, learner, size=5)
        assert len(calls) == times * once


def test_a_side_of_next_to_no_weight_is_scored_as_in_python():
    table = {"x": [1, 2, 3, 4, np.nan], "z": [1, 2, 1, 2, 3]}
    data = ft.dataset(table, [0, 0, 1, 1, 0], weights=[1, 1, 1, 1, 5e-324])
    assert ft.cart(ft.compiled(data)) == ft.cart(data)


def test_a_row_whose_share_underflows_drops_out_as_in_python():
    table = {"x": [1, 1, 2, 2, np.nan], "z": [1, 2, 1, 2, 1]}
    data = ft.dataset(table, [0, 1, 1, 1, 0], weights=[1, 1, 1, 1, 5e-324])
    # Were the row kept with no weight, it would be the third that lets the first child split.
    stop = ft.stop.min_rows(split=3)
    assert ft.cart(ft.compiled(data), stop=stop) == ft.cart(data, stop=stop)


def test_an_engine_is_its_strictness_and_pickles_without_its_traces():
    engine = Compiled(True, traces=[1], growers=[2])
    assert (engine, repr(engine)) == (Compiled(True), "Compiled(strict=True)")
    copies = pickle.loads(pickle.dumps([engine, Compiled(False)]))
    assert [(x.traces, x.growers) for x in copies] == [([], []), (None, None)]
    assert [x.strict for x in copies] == [True, False]


@pytest.mark.parametrize("wanted", [None, True, False])
@pytest.mark.parametrize("view", [DATA, FAST, STRICT])
def test_a_fit_of_many_trees_turns_the_engine_on_or_off(view, wanted):
    expected = None if wanted is False else Compiled(view is STRICT)
    assert with_engine(view, wanted).context.engine == expected


def test_strictness_refuses_a_node_that_the_kernel_could_not_score():
    def two_faced(table):
        is_traced = type(table.sums) is not np.ndarray
        return np.where((table.depth == 2) & is_traced, np.nan, GINI(table))

    assert ft.cart(FAST, criterion=two_faced) == ft.cart(DATA, criterion=two_faced)
    with pytest.raises(ft.PartError, match="too large or small for float64"):
        ft.cart(STRICT, criterion=two_faced)


def test_a_target_has_a_form_only_if_its_leaves_follow_from_the_usual_sums():
    class Highest(ft.Mean):
        def fit(self, view):
            return view.y.max()

    with pytest.raises(ft.PartError, match=r"the target .* has no form"):
        ft.cart(ft.compiled(noisy(classes=0), strict=True), target=Highest())


@pytest.mark.parametrize("shape", [(59,), (61, 1), (60, 1, 1)])
def test_a_targets_numbers_must_be_a_row_for_each_row(shape):
    class Misshapen(ft.targets.Summed):
        def values(self, view):
            return np.ones(shape)

    with pytest.raises(ft.PartError, match="not one row for each row"):
        ft.cart(ft.compiled(noisy(classes=0), strict=True), target=Misshapen(), criterion=len)


def test_too_many_divisions_get_pythons_error():
    at = np.arange(40)
    view = ft.dataset({"c": at % 22}, at, nominal=["c"], task="classification")
    with pytest.raises(ft.LimitError, match="too much memory"):
        ft.cart(ft.compiled(view), splitter=ft.subsets(22))
    with pytest.raises(ft.PartError, match="too many ways"):
        ft.cart(ft.compiled(view, strict=True), splitter=ft.subsets(22))


def test_a_limit_may_be_larger_than_any_machine_integer():
    huge = {"max_leaves": 10**30, "max_splits": 10**30}
    assert ft.grow(STRICT, **huge) == ft.grow(DATA)
    assert ft.grow(STRICT, stop=ft.stop.min_rows(split=10**30)).size == 1


@pytest.mark.parametrize("gaps", [0, 1])
def test_a_table_without_gaps_is_traced_only_as_complete(gaps):
    seen = set()
    view = ft.dataset({"x": [1, 2, 3, None if gaps else 4]}, [0, 1, 0, 1])
    ft.cart(ft.compiled(view), criterion=lambda table: seen.add(table.complete) or GINI(table))
    assert seen == {True, not gaps}
