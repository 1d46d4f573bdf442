import math
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import functree as ft
from tests import references

STUMP = ft.Split(ft.Threshold("x", 2.5), [ft.Leaf("a"), ft.Leaf("b")])
LABELS = ft.dataset({"x": [1, 2, 3, 4]}, list("abbc"), weights=[1, 2, 3, 4])
NUMBERS = ft.dataset({"x": [1, 2, 3, 4]}, [1.0, 2.0, 4.0, 8.0], weights=[1, 2, 3, 4])


def noisy(rows, task):
    """Ties, gaps and fractional weights, so that the order of additions shows in the result."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 3)).round(1)
    y = X.sum(axis=1) + rng.normal(size=rows)
    X[rng.random(X.shape) < 0.05] = np.nan
    return ft.dataset(X, y if task == "regression" else y > 0, weights=rng.uniform(0.5, 2, rows))


# Measures


def test_the_confusion_matrix_is_weighted_and_puts_unseen_classes_last():
    assert ft.confusion_matrix(STUMP, LABELS).tolist() == [[1, 0, 0], [2, 3, 0], [0, 4, 0]]
    assert ft.error(STUMP, LABELS) == 0.6


def test_classes_are_matched_by_label_and_columns_by_name():
    table = {"other": [9, 9, 0, 0], "x": [1, 2, 3, 4]}
    other = ft.dataset(table, list("abbc"), weights=[1, 2, 3, 4], classes=list("cba"))
    assert ft.confusion_matrix(STUMP, other).tolist() == ft.confusion_matrix(STUMP, LABELS).tolist()


def test_an_unknown_row_is_judged_whole_by_its_prediction():
    tree = ft.Split(ft.Threshold("x", 2.5), [ft.Leaf("a", weight=3), ft.Leaf("b")])
    assert ft.error(tree, ft.dataset({"x": [None, 3]}, ["a", "b"])) == 0


def test_squared_error_is_a_weighted_mean():
    assert ft.squared_error(ft.Leaf(2.0), NUMBERS) == (1 * 1 + 2 * 0 + 3 * 4 + 4 * 36) / 10


@pytest.mark.parametrize(
    ("measure", "tree", "view", "message"),
    [
        (ft.error, ft.Leaf(1.0), NUMBERS, "Use squared_error"),
        (ft.confusion_matrix, ft.Leaf(1.0), NUMBERS, "Use squared_error"),
        (ft.squared_error, STUMP, LABELS, "Use error"),
        (ft.error, STUMP, NUMBERS, "view is for regression"),
        (ft.error, ft.Leaf(1), LABELS, "The tree's classes are 1"),
        (ft.error, STUMP, {"x": [1]}, "must be a view"),
        (ft.error, LABELS, STUMP, "tree must be a Leaf or a Split"),
        (ft.error, STUMP, LABELS.filter([False] * 4), "no rows"),
        (ft.squared_error, ft.Leaf((1.0, 2.0)), NUMBERS, "several outputs"),
    ],
)
def test_a_measure_refuses_what_it_cannot_measure(measure, tree, view, message):
    with pytest.raises(ft.FunctreeError, match=message):
        measure(tree, view)


# Cross-validation


@pytest.mark.parametrize(
    ("task", "measure"), [("classification", ft.error), ("regression", ft.squared_error)]
)
def test_cross_validate_is_the_loop_over_folds(task, measure):
    data = noisy(60, task)
    learner = partial(ft.cart, min_leaf=8)
    fits = [(learner(train), held) for train, held in ft.folds(data, 4, seed=3)]
    errors = [measure(*fit) for fit in fits]
    sizes = [len(ft.leaves(tree)) for tree, _ in fits]
    weights = [held.weight for _, held in fits]
    result = ft.cross_validate(learner, data, folds=4, seed=3)
    assert result == ft.CrossValidation(tuple(errors), tuple(sizes), tuple(weights))
    assert (result.error, result.error_sd, result.leaves, result.leaves_sd) == pytest.approx(
        (
            np.average(errors, None, weights),
            np.std(errors, ddof=1),
            np.mean(sizes),
            np.std(sizes, ddof=1),
        )
    )


def test_repeats_and_seeds_draw_different_folds_and_more_repeats_extend_fewer():
    run = partial(ft.cross_validate, ft.Leaf.of, noisy(60, "regression"), folds=3)
    first = run(repeats=3, seed=0).errors
    second = run(repeats=3, seed=1).errors
    assert len(set(first + second)) == 18
    assert run(repeats=2, seed=0).errors == first[:6]


def test_a_metric_of_your_own_may_be_infinite():
    result = ft.cross_validate(ft.cart, LABELS, folds=2, metric=lambda tree, held: math.inf)
    assert str(result).startswith("metric inf (sd nan)")


def test_compare_gives_a_tidy_row_for_each_pair():
    learners = {"c45": ft.c45, "stump": partial(ft.cart, max_depth=1)}
    views = {"weather": ft.datasets.weather(), "melons": ft.datasets.watermelon_2a()}
    options = {"folds": 3, "repeats": 2, "seed": 5}
    rows = pd.DataFrame(ft.compare(learners, views, **options)).itertuples(index=False)
    assert [tuple(row) for row in rows] == [
        (data, name, each.error, each.error_sd, each.leaves, each.leaves_sd)
        for data, view in views.items()
        for name, learner in learners.items()
        for each in [ft.cross_validate(learner, view, **options)]
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be a whole number at least 2 and at most 4, not 1"),
        ({"folds": 5}, "at most 4, not 5"),
        ({"folds": 2.5}, "folds must be a whole number"),
        ({"repeats": 0}, "repeats must be"),
        ({"seed": None}, "seed must be"),
        ({"progress": "no"}, "progress must be"),
        ({"executor": 4}, "executor must be a concurrent.futures.Executor"),
        ({"executor": ThreadPoolExecutor}, "executor must be a concurrent.futures.Executor"),
        ({"metric": "accuracy"}, "metric must be a function"),
        ({"metric": ft.confusion_matrix}, "metric confusion_matrix must give a number"),
        ({"metric": lambda tree, held: math.nan}, "must give a number, not nan"),
        ({"learner": STUMP}, "learner must be a function"),
        ({"learner": len}, "result of the learner len"),
        ({"view": {"x": [1, 2]}}, "view must be a view"),
    ],
)
def test_cross_validate_refuses_bad_arguments(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.cross_validate(**({"learner": ft.cart, "view": LABELS, "folds": 2} | options))


@pytest.mark.parametrize(
    ("learners", "views", "message"),
    [
        ([ft.cart], {"a": LABELS}, "learners must be a dict"),
        ({"cart": ft.cart}, LABELS, "views must be a dict"),
        ({}, {"a": LABELS}, "not empty"),
        ({"cart": ft.cart, "odd": 3}, {"a": LABELS}, r"learners\['odd'\] must be a function"),
        ({"cart": ft.cart}, {"a": LABELS, "odd": 3}, r"views\['odd'\] must be a view"),
    ],
)
def test_compare_refuses_bad_arguments(learners, views, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.compare(learners, views, folds=2)


# Executors


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(3) as pool:
        yield pool


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def dask():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without a dashboard the scheduler still serves HTTP; this keeps it local, on a free port.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=quiet, **local) as cluster,
        Client(cluster) as client,
    ):
        yield client.get_executor()


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    return request.getfixturevalue(request.param)


@pytest.mark.slow
def test_every_executor_gives_exactly_the_serial_result(executor):
    shallow = partial(ft.cart, max_depth=3)
    numbers = noisy(200, "regression")
    assert numbers.order is not None  # A cache that the caller's process has and the others lack.
    run = partial(ft.cross_validate, shallow, numbers, folds=3, repeats=3)
    assert run(executor=executor) == run()

    learners = {"j48": ft.j48, "cart": shallow, "the same again": shallow}
    views = {"labor": references.view("j48", "labor"), "noisy": noisy(60, "classification")}
    run = partial(ft.compare, learners, views, folds=2, repeats=2)
    assert run(executor=executor) == run()


@pytest.mark.slow
def test_every_executor_fits_estimators_and_chooses_the_measure_alike(executor):
    from sklearn.ensemble import RandomForestRegressor  # Here, since workers import this file.

    learners = {
        "median": partial(ft.cart, criterion=ft.absolute_error(), max_depth=2),
        "forest": RandomForestRegressor(3),
    }
    run = partial(ft.compare, learners, {"noisy": noisy(60, "regression")}, folds=2)
    assert run(executor=executor) == run()


def test_a_learners_error_comes_back_and_the_executor_lives_on(executor):
    with pytest.raises(ft.DataError, match="c45 needs classes"):
        ft.cross_validate(ft.c45, NUMBERS, folds=2, executor=executor)
    assert executor.submit(abs, -1).result() == 1


def test_long_sums_are_the_same_in_workers_that_have_one_blas_thread(dask):
    """BLAS shares a sum of over 10,000 terms among its threads, which changes the rounding."""
    stump = partial(ft.cart, max_depth=1)
    run = partial(ft.cross_validate, stump, noisy(40_000, "regression"), folds=2, repeats=2)
    assert run(executor=dask) == run()


def test_dask_takes_learners_that_pickle_cannot(dask):
    learners = {depth: lambda view, d=depth: ft.cart(view, max_depth=d) for depth in (0, 2)}
    run = partial(ft.compare, learners, {"weather": ft.datasets.weather()}, folds=3)
    assert run(executor=dask) == run()


def test_an_executor_may_run_any_tuple_that_starts_with_a_function():
    class OldDask(ThreadPoolExecutor):
        """Dask did that with its arguments before 2024.11."""

        def submit(self, function, *arguments):
            def evaluated(x):
                return x[0](*x[1:]) if isinstance(x, tuple) and callable(x[0]) else x

            return super().submit(function, *map(evaluated, arguments))

    run = partial(ft.cross_validate, ft.cart, ft.datasets.weather(), folds=2)
    with OldDask(1) as pool:
        assert run(executor=pool) == run()


def test_the_data_is_sent_once_a_repeat_and_not_once_a_fold(processes, monkeypatch):
    sent = []
    reduce = ft.View.__reduce__
    monkeypatch.setattr(ft.View, "__reduce__", lambda view: sent.append(view) or reduce(view))
    data = ft.datasets.weather()
    ft.cross_validate(ft.cart, data, folds=7, repeats=2, executor=processes)
    assert sent == [data, data]


@pytest.mark.parametrize("parallel", [False, True])
def test_the_bar_counts_every_fold_and_changes_nothing(parallel, threads, capsys):
    learners = {"id3": ft.id3, "cart": ft.cart}
    views = {"weather": ft.datasets.weather()}
    run = partial(ft.compare, learners, views, folds=3, repeats=2)
    quiet = run()
    assert capsys.readouterr().err == ""
    assert run(progress=True, executor=threads if parallel else None) == quiet
    assert "12/12" in capsys.readouterr().err


def test_without_tqdm_nothing_starts_and_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    calls = []
    with ThreadPoolExecutor(1) as pool, pytest.raises(ImportError, match="'progress' extra"):
        ft.cross_validate(calls.append, LABELS, folds=2, executor=pool, progress=True)
    assert calls == []


# Ensembles on executors


def test_every_executor_grows_the_same_forest(executor):
    grow = partial(ft.forest, noisy(40, "regression"), partial(ft.cart, max_depth=2), size=5)
    assert grow(executor=executor, compiled=False) == grow(compiled=False)


def fails_on_an_even_sample(view):
    return ft.Leaf(1 / (len(view) % 2))


def test_a_failing_worker_gives_the_cause_and_the_trees_number(executor):
    data = noisy(40, "regression")
    sizes = []
    grow = partial(ft.forest, data, size=4, seed=2, compiled=False)
    grow(lambda view: sizes.append(len(view) % 2) or ft.Leaf(1.0))
    with pytest.raises(ZeroDivisionError, match=f"Raised at tree {sizes.index(0)},"):
        grow(fails_on_an_even_sample, executor=executor)


def test_a_task_that_cannot_be_sent_is_explained(processes):
    with pytest.raises(Exception, match=r"lost the task for trees 0 to 1.*lambda"):
        ft.forest(LABELS, lambda view: ft.cart(view), size=4, executor=processes, compiled=False)


@pytest.mark.parametrize(("name", "tasks"), [("processes", None), ("dask", 2)])
def test_a_forests_data_is_sent_once_a_worker(name, tasks, request, monkeypatch, capsys):
    executor = request.getfixturevalue(name)
    sent = []
    submit = executor.submit
    monkeypatch.setattr(executor, "submit", lambda *task: sent.append(task) or submit(*task))
    ft.forest(LABELS, size=30, executor=executor, tasks=tasks, progress=True, compiled=False)
    assert len(sent) == 2
    assert "30/30" in capsys.readouterr().err


def test_a_lone_repeat_is_shared_out_by_fold(processes, monkeypatch):
    sent = []
    submit = processes.submit
    monkeypatch.setattr(processes, "submit", lambda *task: sent.append(task) or submit(*task))
    run = partial(ft.cross_validate, ft.cart, ft.datasets.weather(), folds=3)
    assert run(executor=processes) == run()
    assert len(sent) == 3
