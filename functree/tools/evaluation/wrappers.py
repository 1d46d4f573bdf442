"""Looking inside scikit-learn's pipelines, searches and other estimators that hold estimators."""

from __future__ import annotations

from typing import Any

import numpy as np


def wrapped_by(estimator: Any) -> Any:
    """The one estimator that this one was given to fit, as a search is; or None."""
    inner = getattr(estimator, "estimator", None)
    return getattr(estimator, "regressor", None) if inner is None else inner


def end_of(estimator: Any, end: int) -> Any:
    """The step that gets the table as it was given (0), or that which gets the labels (-1)."""
    from sklearn.base import TransformerMixin
    from sklearn.ensemble import BaseEnsemble

    if hasattr(estimator, "steps"):
        return end_of(estimator.steps[end][1], end)
    inner = wrapped_by(estimator)
    # A selector such as RFECV, or an ensemble such as bagging, first turns the table into numbers.
    reads_table = end == 0 and isinstance(estimator, TransformerMixin | BaseEnsemble)
    return estimator if inner is None or reads_table else end_of(inner, end)


def fitted_parts(fitted: Any) -> list[Any]:
    """The fitted estimators by which a fitted estimator predicts."""
    if hasattr(fitted, "steps"):
        return [fitted.steps[-1][1]]
    if hasattr(fitted, "calibrated_classifiers_"):
        return [each.estimator for each in fitted.calibrated_classifiers_]
    if hasattr(fitted, "estimators_"):  # An ensemble's `estimator_` is only their pattern.
        members = fitted.estimators_
        return list(members.flat if isinstance(members, np.ndarray) else members)
    names = ["best_estimator_", "estimator_", "regressor_"]
    return [getattr(fitted, name) for name in names if hasattr(fitted, name)][:1]
