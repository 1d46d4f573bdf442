"""CPU seconds to fit an ensemble and predict its training rows, on 20 columns and one thread.

The peer is scikit-learn for forests, XGBoost's exact method for boosting, and LightGBM for binned
boosting, which is only fitted. Compilation is left out: each job has run once before.
"""

import gc
import pickle
import time
import tracemalloc
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import lightgbm
import numpy as np
import xgboost
import ydf
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import functree as ft
from benchmarks.measure import Data, Row, classes, numbers, race, with_peak_memory

Jobs = dict[str, Callable[[], Any]]
EXACT = {"n_estimators": 100, "learning_rate": 0.1, "max_depth": 3}
EXACT |= {"tree_method": "exact", "n_jobs": 1}


def tsallis(p: np.ndarray) -> np.ndarray:
    return 2 * (1 - (p**1.5).sum(axis=-1))


def fit_and_predict(fit: Callable[[ft.View], Any], data: Data) -> Any:
    model = fit(ft.dataset(*data))
    ft.predict(model, data[0])
    return model


def peer(make: Callable[[], Any], data: Data) -> Any:
    model = make().fit(*data)
    model.predict(data[0])
    return model


def with_ydf(learner: Any, data: Data, **options: Any) -> None:
    x, y = data
    table = {f"x{at}": column.copy() for at, column in enumerate(x.T)} | {"y": y}
    task = ydf.Task.REGRESSION if y.dtype.kind == "f" else ydf.Task.CLASSIFICATION
    model = learner(label="y", task=task, num_threads=1, **options).train(table, verbose=0)
    model.predict(table, num_threads=1)


def with_lightgbm(data: Data, rounds: int, **options: Any) -> None:
    objective = "regression" if data[1].dtype.kind == "f" else "binary"
    options |= {"objective": objective, "num_threads": 1, "verbose": -1}
    lightgbm.train(options, lightgbm.Dataset(*data), rounds).predict(data[0], num_threads=1)


def forests(data: Data, size: int, impurity: Any = None) -> Jobs:
    numeric = data[1].dtype.kind == "f"
    kind = RandomForestRegressor if numeric else RandomForestClassifier
    features = 6 if numeric else 4
    ours = partial(ft.forest, learner=partial(ft.cart, impurity=impurity), size=size, compiled=True)
    full = {"max_depth": -1, "min_examples": 1, "compute_oob_performances": False}
    full |= {"num_trees": size, "num_candidate_attributes": features}
    bagged = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.632, "min_data_in_leaf": 1}
    bagged |= {"num_leaves": len(data[1]) // 2, "feature_fraction_bynode": features / 20}
    return {
        "functree": partial(fit_and_predict, ours, data),
        "peer": partial(peer, partial(kind, size, max_features=features, random_state=0), data),
        "YDF": partial(with_ydf, ydf.RandomForestLearner, data, **full),
        "LightGBM": partial(with_lightgbm, data, size, **bagged),
    }


def boosting(data: Data) -> Jobs:
    # YDF counts the root in its depth.
    whole = {"num_trees": 100, "max_depth": 4, "validation_ratio": 0.0, "early_stopping": "NONE"}
    return {
        "functree": partial(fit_and_predict, partial(ft.boost, compiled=True), data),
        "peer": partial(peer, partial(xgboost.XGBClassifier, **EXACT), data),
        "YDF": partial(with_ydf, ydf.GradientBoostedTreesLearner, data, **whole),
        "LightGBM": partial(with_lightgbm, data, 100, max_depth=3, num_leaves=8),
    }


def monotone(data: Data) -> Jobs:
    """Friedman's function rises along its columns 3 and 4, and mostly along 0 and 1."""
    ours = partial(ft.boost, monotone=dict.fromkeys([0, 1, 3, 4], 1), compiled=True)
    directions = (1, 1, 0, 1, 1, *[0] * 15)
    theirs = partial(xgboost.XGBRegressor, monotone_constraints=directions, **EXACT)
    return {"functree": partial(fit_and_predict, ours, data), "peer": partial(peer, theirs, data)}


def binned(data: Data, rounds: int = 100) -> Jobs:
    """Both sides read the table, bin it, and grow trees of depth 6 under the same limits."""
    alike = {"max_depth": 6, "num_leaves": 64, "min_child_samples": 1, "min_child_weight": 1}
    alike |= {"reg_lambda": 1, "n_estimators": rounds, "n_jobs": 1, "verbose": -1}
    ours = partial(ft.boost, rounds=rounds, max_depth=6, bins=255, compiled=True)
    return {
        "functree": lambda: ours(ft.dataset(*data)),
        "peer": lambda: lightgbm.LGBMClassifier(**alike).fit(*data),
    }


def wall(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def retained_memory(job: Callable[[], Any]) -> int:
    """The bytes that a job's result keeps alive."""
    tracemalloc.start()
    _result = job()
    gc.collect()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return size


def row(name: str, measured: dict[str, float]) -> Row:
    cells = dict.fromkeys(["functree", "peer", "YDF", "LightGBM"], "")
    cells |= {who: f"{value:.3g}" for who, value in measured.items()}
    return {"work": name, "share": f"{measured['functree'] / measured['peer']:.2f}", **cells}


def run(options: Namespace) -> Iterator[Row]:
    def made(kind: Callable[[int, int], Data], rows: int) -> Data:
        return kind(round(rows * options.scale), options.seed)

    def small(kind: Callable[[int, int], Data], rows: int) -> Data:
        return kind(300, 0)

    works: dict[str, Callable[[Callable[..., Data]], Jobs]] = {
        "100 trees, 1,000 rows": lambda f: forests(f(classes, 1000), 100),
        "20 trees, 20,000 rows": lambda f: forests(f(classes, 20_000), 20),
        "100 trees, 1,000 rows, own impurity": lambda f: forests(f(classes, 1000), 100, tsallis),
        "20 trees, 20,000 rows, own impurity": lambda f: forests(f(classes, 20_000), 20, tsallis),
        "100 regression trees, 2,000 rows": lambda f: forests(f(numbers, 2000), 100),
        "Boosting, 1,000 rows": lambda f: boosting(f(classes, 1000)),
        "Boosting, 50,000 rows": lambda f: boosting(f(classes, 50_000)),
        "Monotone boosting, 500 rows": lambda f: monotone(f(numbers, 500)),
        "Monotone boosting, 2,000 rows": lambda f: monotone(f(numbers, 2000)),
        "Monotone boosting, 10,000 rows": lambda f: monotone(f(numbers, 10_000)),
        "Binned boosting, 100,000 rows": lambda f: binned(f(classes, 100_000)),
    }
    for name, jobs in works.items():
        if options.only in name:
            wanted = [who for who in jobs(small) if who not in options.without]
            race({who: job for who, job in jobs(small).items() if who in wanted}, 1)
            timed = {who: job for who, job in jobs(made).items() if who in wanted}
            yield row(name, race(timed, options.repeats))

    if options.only in (name := "Held-out accuracy of binned boosting, 100,000 rows"):
        x, y = made(classes, 200_000)
        ours, theirs = (job() for job in binned((x[::2], y[::2])).values())
        answers = {"functree": ft.predict(ours, x[1::2]), "peer": theirs.predict(x[1::2])}
        yield row(name, {who: np.mean(said == y[1::2]) for who, said in answers.items()})
    if options.only in (name := "Extra memory over the input: binned boosting, 1,000,000 rows"):
        race(binned(small(classes, 0)), 1)
        data = made(classes, 1_000_000)
        peaks = {who: with_peak_memory(job)[1] for who, job in binned(data, rounds=5).items()}
        yield row(name, {who: peak / data[0].nbytes for who, peak in peaks.items()})

    data = made(classes, 20_000)
    if options.only in (name := "Wall time on two threads, against one: 20 trees, 20,000 rows"):
        with ThreadPoolExecutor(2) as pool:
            grow = partial(ft.forest, ft.dataset(*data), size=20, compiled=True)
            grow(size=1)
            pairs = [
                (wall(partial(grow, executor=pool)), wall(grow)) for _ in range(options.repeats)
            ]
        yield row(
            name,
            dict(zip(["functree", "peer"], map(median, zip(*pairs, strict=True)), strict=True)),
        )
    if options.only in (name := "Megabytes held after predicting: 20 trees, 20,000 rows"):
        jobs = forests(data, 20)
        jobs["functree"]()
        # scikit-learn's nodes are hidden from tracemalloc, but its pickle is a copy of them.
        held = {
            "functree": retained_memory(jobs["functree"]),
            "peer": len(pickle.dumps(jobs["peer"]())),
        }
        yield row(name, {who: size / 1e6 for who, size in held.items()})
