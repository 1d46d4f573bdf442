"""Accuracy / mean leaves / CPU seconds a fit, under 5 x 5-fold stratified cross-validation.

Every learner has its defaults, so `ft.cart` is unpruned. STree is given standardised columns.
"""

import time
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import functree as ft
from benchmarks.measure import Data, Row

REFERENCES = Path(__file__).parent.parent / "tests" / "reference" / "j48"
Model = tuple[int, Callable[[np.ndarray], np.ndarray]]


def tables(seed: int) -> Iterator[tuple[str, Data]]:
    for name in ("iris", "diabetes", "glass"):
        frame = pd.read_csv(REFERENCES / f"{name}.csv")
        yield name, (frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].factorize()[0])
    yield "breast cancer", datasets.load_breast_cancer(return_X_y=True)
    yield "wine", datasets.load_wine(return_X_y=True)
    x = np.random.default_rng(seed).random((2000, 10))
    yield "one plane in 10 dimensions", (x, x[:, :5].sum(axis=1) < x[:, 5:].sum(axis=1))
    x = np.random.default_rng(seed).random((2000, 2))
    yield "five diagonal stripes", (x, x.sum(axis=1) // 0.4 % 2 == 1)


def ours(learner: Callable[[ft.View], ft.Tree], x: np.ndarray, y: np.ndarray) -> Model:
    tree = learner(ft.dataset(x, y))
    return len(ft.leaves(tree)), partial(ft.predict, tree)


def stree(x: np.ndarray, y: np.ndarray) -> Model:
    from stree import Stree

    with warnings.catch_warnings(action="ignore"):
        model = make_pipeline(StandardScaler(), Stree(random_state=0)).fit(x, y)
    return model[-1].nodes_leaves()[1], model.predict


def run(options: Namespace) -> Iterator[Row]:
    learners = {"ft.oblique": partial(ours, ft.oblique), "ft.cart": partial(ours, ft.cart)}
    learners |= {"STree": stree} if find_spec("stree") else {}
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=options.seed)
    for name, (x, y) in tables(options.seed):
        if options.only not in name:
            continue
        row = {"Data": name}
        for who, fit in learners.items():
            results = []
            for train, held in folds.split(x, y):
                start = time.process_time()
                leaves, predict = fit(x[train], y[train])
                seconds = time.process_time() - start
                results.append((np.mean(predict(x[held]) == y[held]), leaves, seconds))
            row[who] = "{:.1%} / {:.1f} / {:.2f}".format(*np.mean(results, axis=0))
        yield row
