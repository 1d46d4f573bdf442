"""Measuring a tree, or any other model, on rows whose outcome is known."""

from __future__ import annotations

import numpy as np

from functree.core.common import Bools, Floats, add_by_bin, as_floats, weighted_sum
from functree.core.errors import DataError
from functree.core.view import View
from functree.reading.rows import read_labelled
from functree.targets.numbers import Mean
from functree.tree.metrics import better_when
from functree.tree.model import AnyModel, check_model
from functree.tree.predict import predict, predict_proba


def confusion_matrix(tree: AnyModel, view: View) -> Floats:
    """The weight of the rows by true class (down) and predicted class (across).

    The order is that of `classes(tree)`, followed by any classes that only the view has.

    - `tree`: a tree, or any other model.
    - `view`: rows whose outcome is known.

    >>> data = ft.datasets.weather()
    >>> ft.confusion_matrix(ft.cart(data, max_depth=2), data)
    array([[8., 1.],
           [1., 4.]])
    """
    rows = _rows(tree, view, "classification", "Use squared_error.")
    codes = rows.schema.class_codes
    size = len(rows.schema.classes)
    predicted = np.array([codes[label] for label in predict(tree, rows).tolist()])
    cells = np.bincount(rows.class_codes * size + predicted, rows.weights, size * size)
    return cells.reshape(size, size).astype(float)


@better_when("lower")
def error(tree: AnyModel, view: View) -> float:
    """The share of the weight that `predict` misclassifies.

    - `tree`: a tree, or any other model.
    - `view`: rows whose outcome is known.

    >>> data = ft.datasets.weather()
    >>> round(ft.error(ft.cart(data, max_depth=2), data) * 14, 6)
    2.0
    """
    matrix = confusion_matrix(tree, view)
    return float(matrix.sum(where=~np.eye(len(matrix), dtype=bool)) / view.weight)


@better_when("lower")
def squared_error(tree: AnyModel, view: View) -> float:
    """The weighted mean of (y - prediction)^2, added over the outputs.

    - `tree`: a tree, or any other model.
    - `view`: rows whose outcome is known.

    >>> ft.squared_error(ft.Leaf(2.0), ft.dataset({"x": [1, 2]}, [1.0, 5.0]))
    5.0
    """
    return mean_square(residuals(tree, view), view)


def mean_square(errors: Floats, view: View) -> float:
    """The weighted mean over the rows of the sum of their squared errors."""
    # Not a dot product, whose rounding depends on how many threads the process gives to BLAS.
    return float((view.weights * (errors**2).sum(axis=1)).sum() / view.weight)


def residuals(tree: AnyModel, view: View) -> Floats:
    """`(rows, outputs)`: y less the prediction."""
    rows = _rows(tree, view, "regression", "Use error.")
    predicted = predict(tree, rows)
    y = rows.schema.target.outcomes(rows) if isinstance(rows.schema.target, Mean) else rows.y
    if predicted.shape != y.shape:
        raise DataError(
            f"The tree has {predicted[0].size} outputs and the view {y[0].size}: several outputs "
            "need as many targets."
        )
    return as_floats(y - predicted).reshape(len(rows), -1)


@better_when("lower")
def log_loss(tree: AnyModel, view: View) -> float:
    """The weighted mean of -ln(the probability given to the true class).

    A probability below 1e-15 counts as that, so that one pure leaf cannot make it infinite.

    - `tree`: a tree, or any other model.
    - `view`: rows whose outcome is known.

    >>> round(ft.log_loss(ft.Leaf.from_counts({0: 1, 1: 1}), ft.dataset({"x": [1, 2]}, [0, 1])), 6)
    0.693147
    """
    rows, proportions = _proportions(tree, view)
    own = proportions[np.arange(len(rows)), rows.class_codes]
    return weighted_sum(rows.weights, 0 - np.log(own.clip(min=1e-15))) / rows.weight


@better_when("higher")
def auc(tree: AnyModel, view: View) -> float:
    """The area under the ROC curve, for which higher is better.

    It is the chance that a row of a class gets more of that class's probability than a row of
    another does, with ties counting half. It is averaged over the classes that the view has.

    - `tree`: a tree, or any other model.
    - `view`: rows whose outcome is known.

    >>> data = ft.dataset({"x": [1, 1, 2, 2]}, [0, 0, 0, 1])
    >>> round(ft.auc(ft.cart(data), data), 4)
    0.8333
    """
    rows, proportions = _proportions(tree, view)
    present = np.unique(rows.class_codes)
    if len(present) < 2:
        raise DataError("auc needs rows of two classes at least, but this view has one.")
    areas = [_area(proportions[:, k], rows.class_codes == k, rows.weights) for k in present]
    return float(np.mean(areas))


def _area(scores: Floats, positive: Bools, weights: Floats) -> float:
    _, ranks = np.unique(scores, return_inverse=True)
    positives = add_by_bin(ranks, weights * positive)
    negatives = add_by_bin(ranks, weights * ~positive)
    beaten = negatives.cumsum() - negatives / 2  # A tie counts half.
    return weighted_sum(positives / positives.sum(), beaten / negatives.sum())


def _proportions(tree: AnyModel, view: View) -> tuple[View, Floats]:
    """The rows and their probabilities, with 0 for any class that the model never saw."""
    rows = _rows(tree, view, "classification", "Use squared_error.")
    unseen = len(rows.schema.classes) - len(tree.schema.classes)
    return rows, np.pad(predict_proba(tree, rows), [(0, 0), (0, unseen)])


def _rows(tree: AnyModel, view: View, task: str, advice: str) -> View:
    check_model(tree)
    if tree.schema.task != task:
        raise DataError(f"This measure is for {task}, but the tree is not. {advice}")
    return read_labelled("view", view, tree.schema)
