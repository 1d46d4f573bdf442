"""Other kinds of forest, and binned boosting: CPU time to fit and predict, over a peer's.

A forest has 100 trees on 2,000 rows and 20 columns, and a regression has `min_leaf=5`. Both
libraries get the same settings and one thread, and each has run once before. The last table is the
accuracy of 5-fold cross-validation on real tables, for functree and then for its peer.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import ydf
from sklearn import datasets
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeRegressor

import functree as ft
from benchmarks.measure import Data, Row, classes, numbers, race, with_peak_memory
from tests import references

# Fits on `(x, y)`, and predicts a third array.
Method = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

HELD = 20_000
CUTS = ft.ensemble.random_cuts(count=1)
PROJECTIONS = ft.ensemble.random_projections()


def forest(parts: dict[str, Any] | None = None, **options: Any) -> Method:
    def method(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        learner = partial(ft.cart, min_leaf=5 if y.dtype.kind == "f" else 0, **parts or {})
        return ft.predict(ft.forest(ft.dataset(x, y), learner, compiled=True, **options), rows)

    return method


def sklearn_forest(classifier: Any = RandomForestClassifier, **options: Any) -> Method:
    regressor = ExtraTreesRegressor if classifier is ExtraTreesClassifier else RandomForestRegressor

    def method(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if y.dtype.kind == "f":
            model = regressor(min_samples_leaf=5, **{"max_features": 1 / 3} | options)
        else:
            model = classifier(**options)
        return model.set_params(random_state=0).fit(x, y).predict(rows)

    return method


def ydf_oblique(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    def table(values: np.ndarray) -> dict[str, np.ndarray]:
        return {f"x{at}": column.copy() for at, column in enumerate(values.T)}

    learner = ydf.RandomForestLearner(
        label="y",
        num_trees=100,
        max_depth=-1,
        min_examples=1,
        split_axis="SPARSE_OBLIQUE",
        sparse_oblique_num_projections_exponent=1.0,
        sparse_oblique_projection_density_factor=3.0,
        sparse_oblique_normalization="MIN_MAX",
        compute_oob_performances=False,
        num_threads=1,
    )
    return learner.train(table(x) | {"y": y}, verbose=0).predict_class(table(rows)).astype(int)


def boosting(x: np.ndarray, y: np.ndarray, rows: np.ndarray, **options: Any) -> np.ndarray:
    model = ft.boost(ft.dataset(x, y), max_depth=6, bins=255, compiled=True, **options)
    return ft.predict(model, rows)


class own_gain(ft.Scorer):
    """The Newton gain, with the gradients' sums shrunk as under an L1 penalty."""

    def score(self, table: ft.Table) -> np.ndarray:
        def merit(sums: np.ndarray) -> np.ndarray:
            return np.maximum(abs(sums[..., 1]) - 0.1, 0) ** 2 / (sums[..., 2] + 1)

        return merit(table.sums).sum(axis=-1) - merit(table.parent)


def lightgbm_boosting(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    limits = {"max_depth": 6, "num_leaves": 64, "min_child_samples": 1, "min_child_weight": 1}
    model = lightgbm.LGBMClassifier(reg_lambda=1, n_jobs=1, verbose=-1, **limits)
    return model.fit(x, y).predict(rows)


def one_tree(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return ft.predict(ft.cart(ft.compiled(ft.dataset(x, y), strict=True)), rows)


def sklearn_tree(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return DecisionTreeRegressor(random_state=0).fit(x, y).predict(rows)


def with_gaps(rows: int, seed: int) -> Data:
    x, y = classes(rows, seed)
    return np.where(np.random.default_rng(seed).random(x.shape) < 0.1, np.nan, x), y


def counts(rows: int, seed: int) -> Data:
    x, y = numbers(rows, seed)
    return x, np.random.default_rng(seed).poisson(np.exp(y / 8)).astype(float)


@ft.impurity(task="regression", concave=True)
def poisson_deviance(means: np.ndarray) -> np.ndarray:
    mean = means[..., 1]
    return mean - mean * np.log(np.maximum(mean, 1e-300))


class Counts(ft.targets.Summed):
    """Plain sums of counts, on which a tree can split by their deviance, as scikit-learn's does."""

    def values(self, view: ft.View) -> np.ndarray:
        return view.y

    def prediction_of(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 1] / sums[..., 0]

    def loss_of(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 0] * poisson_deviance(sums)


EXTRA = (forest({"splitter": CUTS}, share=1), sklearn_forest(ExtraTreesClassifier))
OBLIQUE = forest({"splitter": PROJECTIONS}, features=1.0)
POISSON = sklearn_forest(criterion="poisson")
SPEED: list[tuple[str, str, Callable[[int, int], Data], int, Method, Method]] = [
    ("Extra trees", "scikit-learn's", classes, 2000, *EXTRA),
    ("Extra trees, regression", "scikit-learn's", numbers, 2000, *EXTRA),
    (
        "Sparse oblique forest",
        "scikit-learn's forest on all features",
        classes,
        2000,
        OBLIQUE,
        sklearn_forest(max_features=None),
    ),
    ("Sparse oblique forest", "YDF's", classes, 2000, OBLIQUE, ydf_oblique),
    (
        "Forest with `learn_missing`, 10% gaps",
        "scikit-learn's",
        with_gaps,
        2000,
        forest({"splitter": ft.learn_missing()}),
        sklearn_forest(),
    ),
    (
        "Forest with `heaviest`, 10% gaps",
        "scikit-learn's",
        with_gaps,
        2000,
        forest({"missing": ft.missing.heaviest}),
        sklearn_forest(),
    ),
    (
        "Forest with the `Poisson` target",
        "scikit-learn's Poisson forest",
        counts,
        2000,
        forest({"target": ft.targets.Poisson()}),
        POISSON,
    ),
    (
        "Forest that splits by Poisson deviance",
        "scikit-learn's Poisson forest",
        counts,
        2000,
        forest({"target": Counts(), "impurity": poisson_deviance}),
        POISSON,
    ),
    (
        "Honest forest",
        "scikit-learn's usual forest",
        numbers,
        2000,
        forest(honest=True),
        sklearn_forest(),
    ),
    ("Regression forest", "scikit-learn's", numbers, 2000, forest(), sklearn_forest()),
    (
        "One regression tree, fully grown, 15,000 rows",
        "scikit-learn's",
        numbers,
        15_000,
        one_tree,
        sklearn_tree,
    ),
    (
        "Boosting to depth 6, 100,000 rows, 255 bins",
        "LightGBM",
        classes,
        100_000,
        boosting,
        lightgbm_boosting,
    ),
    (
        "The same, with a user's criterion",
        "LightGBM",
        classes,
        100_000,
        partial(boosting, criterion=own_gain()),
        lightgbm_boosting,
    ),
]
ACCURACY: dict[str, tuple[Method, Method]] = {
    "Extra trees / scikit-learn's": EXTRA,
    "Oblique forest / YDF's": (OBLIQUE, ydf_oblique),
    "Binned boosting / LightGBM": (boosting, lightgbm_boosting),
}


def run(options: Namespace) -> Iterator[Row]:
    def row(name: str, peer: str, ratio: float, scores: str = "") -> Row:
        return {"Work": name, "Peer": peer, "Ratio": f"{ratio:.2f}", "Held-out score": scores}

    for name, peer, make, size, *methods in SPEED:
        if options.only not in name or peer.split("'")[0] in options.without:
            continue
        rows = round(size * options.scale)
        x, y = make(rows + HELD, options.seed)
        scores = [score(y[rows:], method(x[:rows], y[:rows], x[rows:])) for method in methods]
        jobs = {
            str(at): partial(each, x[:rows], y[:rows], x[:rows]) for at, each in enumerate(methods)
        }
        ours, theirs = race(jobs, options.repeats).values()
        yield row(name, peer, ours / theirs, " / ".join(f"{each:.3f}" for each in scores))

    if options.only in (name := "`importances` of a regression forest"):
        fit = partial(ft.forest, ft.dataset(*numbers(2000, options.seed)), compiled=True)
        models = [fit() for _ in range(options.repeats)]  # Each is read only once.
        times = race({"fit": fit, "read": lambda: ft.importances(models.pop())}, options.repeats)
        yield row(name, "Our own fit", times["read"] / times["fit"])
    if options.only in (name := "Extra memory of binned boosting, 1,000,000 rows"):
        x, y = classes(round(1_000_000 * options.scale), options.seed)
        fit = partial(ft.boost, ft.dataset(x, y), rounds=5, max_depth=6, bins=255, compiled=True)
        yield row(name, "The input", with_peak_memory(fit)[1] / x.nbytes)
    if options.only in "accuracy":
        yield from accuracies(options.seed)


def score(y: np.ndarray, predicted: np.ndarray) -> float:
    """Accuracy, or R^2."""
    if y.dtype.kind == "f":
        return float(1 - np.mean((y - predicted) ** 2) / y.var())
    return float(np.mean(y == predicted))


def accuracies(seed: int) -> Iterator[Row]:
    loaders = (datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits)
    tables = {load.__name__.removeprefix("load_"): load(return_X_y=True) for load in loaders}
    for name in "glass", "diabetes":
        view = references.view("j48", name)
        x = np.column_stack([view[feature] for feature in view.schema.names])
        tables[name] = (x, view.class_codes)
    for name, (x, y) in tables.items():
        folds = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(x, y))
        row = {"Table": name}
        for title, methods in ACCURACY.items():
            means = [
                np.mean(
                    [score(y[held], each(x[train], y[train], x[held])) for train, held in folds]
                )
                for each in methods
            ]
            row[title] = " / ".join(f"{mean:.3f}" for mean in means)
        yield row
