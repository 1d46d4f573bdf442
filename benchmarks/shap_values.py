"""SHAP values of scikit-learn's forests, converted: CPU time over that of `shap.TreeExplainer`."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import functree as ft
from benchmarks.measure import Row, classes, numbers, race
from functree.exchange import from_model


def run(options: Namespace) -> Iterator[Row]:
    size = round(2000 * options.scale)
    seed = options.seed
    classifier = partial(RandomForestClassifier, 10, random_state=seed)
    regressor = partial(RandomForestRegressor, 10, max_features=1 / 3, random_state=seed)
    for name, theirs, (x, y), count in [
        ("2 classes, fully grown", classifier(), classes(size, seed), 500),
        ("10 classes, fully grown", classifier(), classes(size, seed, 10), 200),
        ("Regression, fully grown", regressor(), numbers(size, seed), 200),
        ("Regression, depth 6", regressor(max_depth=6), numbers(size, seed), 2000),
        ("Regression, fully grown, few rows", regressor(), numbers(size, seed), 10),
    ]:
        if options.only not in name:
            continue
        ours = ft.ensemble.Forest(map(from_model, theirs.fit(x, y).estimators_))
        rows = x[:count]
        difference = abs(ft.shap_values(ours, rows[:10]) - by_shap(theirs, rows[:10])).max()
        jobs = {"ours": partial(ft.shap_values, ours, rows), "shap": partial(by_shap, theirs, rows)}
        times = race(jobs, options.repeats)
        yield {
            "Forest": name,
            "Rows explained": f"{len(rows):,}",
            "Seconds": f"{times['ours']:.2g}",
            "Ratio to shap": f"{times['ours'] / times['shap']:.2f}",
            "Largest difference": f"{difference:.0e}",
        }


def by_shap(model: Any, rows: np.ndarray) -> np.ndarray:
    import shap

    return shap.TreeExplainer(model).shap_values(rows, check_additivity=False)
