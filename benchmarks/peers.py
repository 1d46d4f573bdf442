"""One tree from each library, behind one interface: a fit returns its leaf count and predictor."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft

Model = tuple[Callable[[], int], Callable[[], np.ndarray]]
Fit = Callable[[], Model]


@frozen
class Work:
    """What to grow. Each peer converts the data before its clock starts; functree does not."""

    x: Any
    y: np.ndarray
    held: Any
    depth: int | None
    impurity: Any = None
    reads_nodes: bool = False

    @property
    def regression(self) -> bool:
        return self.y.dtype.kind == "f"


def functree(work: Work, engine: bool = True) -> Fit:
    def fit() -> Model:
        task = "regression" if work.regression else "classification"
        data = ft.dataset(work.x, work.y, task=task, compiled=engine)
        data = ft.compiled(data, strict=True) if engine else data
        tree = ft.cart(data, max_depth=work.depth, impurity=work.impurity)
        if work.reads_nodes:
            ft.leaves(tree)
        return lambda: len(ft.leaves(tree)), lambda: ft.predict(tree, work.held)

    return fit


def sklearn(work: Work) -> Fit:
    x, held = (
        pd.get_dummies(each).to_numpy(float) if isinstance(each, pd.DataFrame) else each
        for each in (work.x, work.held)
    )
    kind = DecisionTreeRegressor if work.regression else DecisionTreeClassifier
    options = {"criterion": "entropy"} if work.impurity is ft.entropy else {}

    def fit() -> Model:
        model = kind(max_depth=work.depth, random_state=0, **options).fit(x, work.y)
        return model.get_n_leaves, lambda: model.predict(held)

    return fit


def ydf(work: Work) -> Fit:
    import ydf

    def columns(table: Any) -> dict[str, np.ndarray]:
        frame = pd.DataFrame(table)
        return {
            f"x{name}": column.to_numpy(np.float32)
            if column.dtype.kind == "f"
            else column.astype(object).fillna("").to_numpy(bytes)
            for name, column in frame.items()
        }

    train, held = {**columns(work.x), "y": work.y}, columns(work.held)
    learner = ydf.CartLearner(
        label="y",
        task=ydf.Task.REGRESSION if work.regression else ydf.Task.CLASSIFICATION,
        max_depth=work.depth + 1 if work.depth else -1,  # Its root has depth 1.
        min_examples=1,
        validation_ratio=0.0,  # No pruning.
        num_threads=1,
    )

    def fit() -> Model:
        model = learner.train(train, verbose=0)
        return (
            lambda: (model.num_nodes() + 1) // 2,
            lambda: (
                model.predict(held) if work.regression else model.predict_class(held).astype(int)
            ),
        )

    return fit


def lightgbm(work: Work) -> Fit | None:
    """One least-squares tree on 255 bins a column, so approximate. It cannot do many classes."""
    import lightgbm

    if not work.regression and work.y.max() > 1:
        return None
    options = {
        "max_depth": work.depth or -1,
        "num_leaves": 2**work.depth if work.depth else len(work.y),
        "histogram_pool_size": 1024,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 0,
        "learning_rate": 1,
        "objective": "l2",
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }

    def fit() -> Model:
        model = lightgbm.train(options, lightgbm.Dataset(work.x, work.y), num_boost_round=1)
        return (
            lambda: int(model.predict(work.x, pred_leaf=True).max()) + 1,
            lambda: model.predict(work.held) if work.regression else model.predict(work.held) > 0.5,
        )

    return fit


PEERS = {"scikit-learn": sklearn}
PEERS |= {
    name: fit for name, fit in [("YDF", ydf), ("LightGBM", lightgbm)] if find_spec(fit.__name__)
}
