"""Comparing what two learners made, be it a tree or a model of many."""

from collections.abc import Callable

import numpy as np

import functree as ft
from functree.core.common import Array
from functree.testing.claims import ROUNDING, comparable_tree, require_same_tree
from functree.tree.model import AnyModel, Model

AnyLearner = Callable[[ft.View], AnyModel]


def trees_of(model: AnyModel) -> list[ft.Tree]:
    """The trees that a model lists. A tree lists itself."""
    return list(model.trees) if isinstance(model, Model) else [model]


def answers_of(model: AnyModel, view: ft.View) -> Array:
    """The finest answers that it has: probabilities for classes, and otherwise predictions."""
    return ft.predict_proba(model, view) if model.schema.classes else ft.predict(model, view)


def are_alike(a: Array, b: Array, view: ft.View) -> bool:
    """Whether two sets of answers are equal, or are numbers that differ only by rounding."""
    if a.shape != b.shape or a.dtype.kind != "f":
        return bool(a.tolist() == b.tolist())
    spread = np.ptp(view.y) if view.schema.task == "regression" else 1.0
    return bool(np.allclose(a, b, rtol=1e-12, atol=ROUNDING * spread, equal_nan=True))


def require_same_model(a: AnyModel, b: AnyModel, view: ft.View, second: Callable[[], str]) -> None:
    """Require equivalent trees, or models that answer alike. `second` says where b came from."""
    if not (isinstance(a, Model) or isinstance(b, Model)):
        return require_same_tree(a, b, view, second)
    one, other = answers_of(a, view), answers_of(b, view)
    if are_alike(one, other, view):
        return None
    report = f"The models answer\n{one.tolist()}\nand\n{other.tolist()}."
    for number, pair in enumerate(zip(trees_of(a), trees_of(b), strict=False)):
        if not ft.equivalent(*[comparable_tree(tree, view) for tree in pair]):
            raise AssertionError(
                f"{report} They part at tree {number}.\n\n{pair[0]}\n\n{second()}\n\n{pair[1]}"
            )
    raise AssertionError(f"{report}\n\n{a}\n\n{second()}\n\n{b}")
