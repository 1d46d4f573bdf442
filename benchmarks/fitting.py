"""Fitting real tables with default settings: functree's CPU time over the peer's, and its accuracy.

Each table is a pandas frame with categories, and our time includes reading and binning it.
scikit-learn gets the levels as codes, ready made, and offers each node as many features. Boosting
has LightGBM's default sizes: 100 rounds of 31 leaves, each of 20 rows or more.

"Own parts" is boosting with a loss and a criterion that are written in NumPy here. "Monotone"
constrains the first three numeric columns, and "Interactions" has two groups that overlap. Those
two are over our own time without them. Only regressions have a quantile, and only tables of one raw
score have own parts or a monotone constraint.

The second table has our held-out loss over LightGBM's, and each forest's held-out error, with the
standard error of their difference.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import lightgbm
import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from benchmarks.measure import Row, race
from benchmarks.tables import OTHERS, TUNED, Table, as_codes, forest_size, load
from functree.sklearn import TreeClassifier, TreeRegressor

# Each column of the first table is the time of one job over that of another.
RATIOS = {
    "Boosting": ("boosting", "LightGBM"),
    "Own parts": ("own parts", "LightGBM"),
    "Quantile": ("quantile", "LightGBM's quantile"),
    "Monotone": ("monotone", "boosting"),
    "Interactions": ("interactions", "boosting"),
    "Forest": ("forest", "scikit-learn's forest"),
    "Tree": ("tree", "scikit-learn's tree"),
    "Estimator": ("estimator", "scikit-learn's tree"),
}


class OwnSquared(ft.ensemble.Loss):
    def losses(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        return (raw - view.y) ** 2 / 2

    def gradients(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        return raw - view.y


class OwnLogistic(ft.ensemble.Loss):
    task = "classification"

    def losses(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        return np.log1p(np.exp(raw)) - view.class_codes * raw

    def gradients(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        return 1 / (1 + np.exp(-raw)) - view.class_codes

    def hessians(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        p = 1 / (1 + np.exp(-raw))
        return p * (1 - p)

    def answer(self, raw: np.ndarray) -> np.ndarray:
        p = 1 / (1 + np.exp(-raw))
        return np.column_stack([1 - p, p])


def own_gain(table: ft.Table) -> np.ndarray:
    """The Newton gain, with the sums of gradients shrunk as under an L1 penalty."""

    def merit(sums: np.ndarray) -> np.ndarray:
        return np.maximum(abs(sums[..., 1]) - 0.01, 0) ** 2 / (sums[..., 2] + 1)

    return (merit(table.sums).sum(axis=-1) - merit(table.parent)) / table.weight


def jobs_for(table: Table) -> dict[str, Callable[[], Any]]:
    frame, y = table.X, table.y
    codes = as_codes(frame)
    is_regression = table.task == "regression"
    names = list(frame)
    size = forest_size(table)

    def data() -> ft.View:
        return ft.dataset(frame, y, task=table.task)

    def boost(**options: Any) -> ft.ensemble.Boosted:
        return ft.boost(data(), max_leaves=31, min_leaf=20, **options)

    def their_boosting(**options: Any) -> Any:
        kind = lightgbm.LGBMRegressor if is_regression else lightgbm.LGBMClassifier
        return kind(n_jobs=1, verbose=-1, **options).fit(frame, y)

    if is_regression:
        forest = partial(RandomForestRegressor, max_features=1 / 3)
        tree, estimator = DecisionTreeRegressor, TreeRegressor
    else:
        forest = RandomForestClassifier
        tree, estimator = DecisionTreeClassifier, TreeClassifier
    groups = [names[: 2 * len(names) // 3], names[len(names) // 3 :]]
    jobs = {
        "boosting": boost,
        "LightGBM": their_boosting,
        "interactions": partial(boost, interactions=groups),
        "forest": lambda: ft.forest(data(), size=size),
        "scikit-learn's forest": lambda: forest(size, random_state=0).fit(codes, y),
        "tree": lambda: ft.cart(data(), min_leaf=5),
        "estimator": lambda: estimator(min_samples_leaf=5).fit(frame, y),
        "scikit-learn's tree": lambda: tree(min_samples_leaf=5, random_state=0).fit(codes, y),
    }
    if is_regression:
        jobs["quantile"] = partial(boost, loss=ft.ensemble.Quantile(0.9))
        jobs["LightGBM's quantile"] = partial(their_boosting, objective="quantile", alpha=0.9)
    if is_regression or y.max() == 1:
        loss = OwnSquared() if is_regression else OwnLogistic()
        jobs["own parts"] = partial(boost, loss=loss, criterion=own_gain)
        rising = dict.fromkeys(frame.select_dtypes("number").columns[:3], 1)
        jobs["monotone"] = partial(boost, monotone=rising)
    return jobs


def accuracy(table: Table, models: dict[str, Any]) -> tuple[float, Row]:
    """Boosting's loss over LightGBM's, and a row that has the forests' errors too."""
    frame, y = table.X_test, table.y_test
    ours = ft.predict(models["forest"], frame)
    theirs = models["scikit-learn's forest"].predict(as_codes(frame))
    if table.task == "regression":
        errors = (np.array([ours, theirs]) - y) ** 2
        boosted = [ft.predict(models["boosting"], frame), models["LightGBM"].predict(frame)]
        losses = [np.mean((each - y) ** 2) for each in boosted]
    else:
        errors = 1.0 * (np.array([ours, theirs]) != y)
        model = models["boosting"]
        in_order = np.argsort(model.schema.classes)
        boosted = [
            ft.predict_proba(model, frame)[:, in_order],
            models["LightGBM"].predict_proba(frame),
        ]
        losses = [log_loss(y, each, labels=range(len(in_order))) for each in boosted]
    noise = np.std(errors[0] - errors[1]) / np.sqrt(len(y))
    return losses[0] / losses[1], {
        "Boosting's loss": f"{losses[0] / losses[1]:.3f}",
        "Our forest": f"{errors[0].mean():.4g}",
        "scikit-learn's": f"{errors[1].mean():.4g}",
        "Standard error": f"{noise:.2g}",
    }


def run(options: Namespace) -> Iterator[Row]:
    accuracies = []
    for group, names in [("tuned on", TUNED), ("not tuned on", OTHERS)]:
        ratios: list[dict[str, float]] = []
        losses = []
        for name in [each for each in names if options.only in each]:
            table = load(name, options.seed)
            jobs = jobs_for(table)
            loss, errors = accuracy(table, {who: job() for who, job in jobs.items()})
            losses.append(loss)
            accuracies.append({"Table": name} | errors)
            times = race(jobs, options.repeats)
            ratios.append({x: times[a] / times[b] for x, (a, b) in RATIOS.items() if a in times})
            yield row(name, "{:,} x {}".format(*table.X.shape), ratios[-1])
        for title, summary in (
            [("Geometric mean", geometric_mean), ("Worst", max)] if ratios else []
        ):
            by_work = {work: [each[work] for each in ratios if work in each] for work in RATIOS}
            yield row(f"{title}, {group}", "", {x: summary(y) for x, y in by_work.items() if y})
            blank = dict.fromkeys(accuracies[-1], "")
            loss_row = {"Table": f"{title}, {group}", "Boosting's loss": f"{summary(losses):.3f}"}
            accuracies.append(blank | loss_row)
    yield from accuracies


def row(name: str, size: str, ratios: dict[str, float]) -> Row:
    cells = {work: f"{ratios[work]:.2f}" if work in ratios else "" for work in RATIOS}
    return {"Table": name, "Size": size} | cells
