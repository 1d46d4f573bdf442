"""`shap_values`: which numbers of a model are explained, by which columns, and in which way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from functree.algorithms.ensembles.boosted import Boosted
from functree.core.common import Floats, Name
from functree.core.errors import (
    ArgumentError,
    DataError,
    LimitError,
    call,
    check_callable,
    check_choice,
    check_number,
    some,
)
from functree.core.formulas import input_names
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tools.shapley.blanks import columns_read
from functree.tools.shapley.paths import by_paths
from functree.tools.shapley.subsets import by_subsets, sharing_absent
from functree.tree.arrays import TreeArrays, as_numbers
from functree.tree.model import AnyModel, Model, check_model, is_constant, weighted_trees
from functree.tree.nodes import Leaf, Tree
from functree.tree.predict import predict, predict_proba
from functree.tree.send import send_blocks

OfLeaf = Callable[[Leaf], ArrayLike]
# Some columns, and a way to find their values, `(rows, columns, ...)`, once all has been checked.
Solver = tuple[Sequence[Name], Callable[[], Floats]]


def shap_values(
    model: AnyModel,
    rows: Any,
    *,
    f: OfLeaf | None = None,
    absent: Literal["shared", "missing"] = "shared",
    max_columns: int = 12,
) -> Floats:
    """Each column's exact part in each prediction: `(rows, features)` or `(rows, features, k)`.

    These are the Shapley values of a game: the worth of a set of columns is the prediction with all
    the others unknown. A row's values add up to its prediction less that with nothing known. They
    explain class probabilities, numbers, or boosting's raw score. An offset is no feature: it is
    always known, and gets no value.

    - `model`: a tree, or any other model.
    - `rows`: any table, or a view.
    - `f`: a function of a leaf. The values then explain `ft.apply(model, rows, f)`.
    - `absent`: what `MissingTo` and `IsMissing` do when their column is not in the set. "shared"
      divides the row by training weight, as the shap package does. "missing" treats the column as a
      gap, as `predict` would. No other test tells the two apart.
    - `max_columns`: time is polynomial if each test reads one column. Any other tree is asked about
      every subset of the columns that it reads, and is refused if those are more than this.

    >>> data = ft.dataset({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0.0, 0.0, 0.0, 8.0])
    >>> ft.shap_values(ft.cart(data), {"a": [1, 1, 1], "b": [1, 0, None]})
    array([[ 3.,  3.],
           [ 1., -3.],
           [ 2.,  0.]])
    """
    check_model(model, "model")
    check_choice("absent", absent, ["shared", "missing"])
    check_number("max_columns", max_columns, 0, 20, whole=True)
    if f is not None:
        check_callable("f", f)
    view = read_rows(rows, model.schema)
    names = input_names(model.schema.names or view.schema.names) or tuple(view.store.columns)

    if is_constant(model) and f is None:
        return np.zeros((len(view), len(names), *_output(model, view).shape[1:]))
    if isinstance(model, Model) and f is None and not model.adds_up_trees:
        return _enumerated(partial(_output, model), view, names, max_columns)[1]()
    weighted = weighted_trees(model)
    plans = [
        _plan(tree, _leaf_values(model, tree, f), view, names, absent == "shared", max_columns)
        for tree, _ in weighted
    ]
    positions = {name: at for at, name in enumerate(names)}
    total = None
    for (_, weight), (read, solve) in zip(weighted, plans, strict=True):
        values = solve()
        if isinstance(model, Boosted) and f is None:
            values = values.reshape(len(view), len(read), *np.shape(model.start))
        if total is None:
            total = np.zeros((len(view), len(names), *values.shape[2:]))
        if values.shape[2:] != total.shape[2:]:
            raise ArgumentError("The trees of a model must all have the same number of outputs.")
        total[:, [positions[name] for name in read]] += weight * values
    assert total is not None
    return total


def _plan(
    tree: Tree, values: Floats | None, view: View, names: Sequence[Name], share: bool, limit: int
) -> Solver:
    """Choose the method for one tree. `values` is None if its leaves hold models."""
    arrays = TreeArrays.of(tree)
    parts = list(arrays.predicates.values())
    if values is None:
        parts += [leaf.prediction for leaf in _leaves(arrays) if callable(leaf.prediction)]
    each = [columns_read(part) for part in parts]
    read = tuple(dict.fromkeys(chain.from_iterable(each)))
    if stray := set(read).difference(names):
        raise DataError(f"The tree reads {some(stray)}, but its features are {some(names)}.")
    if values is not None and all(len(columns) == 1 for columns in each):
        tested = [name for (name,) in each]
        return read, partial(by_paths, arrays, tested, values, view, read, share)

    read = read if all(each) else tuple(names)  # A part that does not say may read any.
    asked = sharing_absent(tree, read) if share else tree
    if values is None:
        return _enumerated(partial(_output, asked), view, read, limit)
    by_node = np.zeros((tree.size, *values.shape[1:]))
    by_node[arrays.is_leaf] = values
    asked_arrays = TreeArrays.of(asked)

    def output(copies: View) -> Floats:
        blocks = send_blocks(asked_arrays, copies)
        return np.concatenate([arrivals.average(by_node) for _, arrivals in blocks])

    return _enumerated(output, view, read, limit)


def _enumerated(
    worth: Callable[[View], Floats], view: View, names: Sequence[Name], limit: int
) -> Solver:
    if len(names) > limit:
        raise LimitError(
            f"SHAP values of this model take a prediction for each subset of {len(names)} columns "
            f"({some(names, 4)}), and max_columns is {limit}. Raise it, up to 20: each column "
            "doubles the time. There is no limit for trees whose leaves hold numbers and whose "
            "tests each read one column, so are not oblique and have no surrogates. A part of your "
            "own counts as reading every column, unless it has `feature` or `features`."
        )
    return names, partial(by_subsets, worth, view, names)


def _output(model: AnyModel, view: View) -> Floats:
    """The numbers that are explained."""
    if isinstance(model, Boosted):
        return model.raw(view)
    if model.schema.classes:
        return predict_proba(model, view)
    said = predict(model, view)
    return _finite(said.astype(float) if said.dtype.kind in "biuf" else None, said, "predictions")


def _leaves(arrays: TreeArrays) -> list[Leaf]:
    return [arrays.leaf(at) for at in np.flatnonzero(arrays.is_leaf).tolist()]


def _leaf_values(model: AnyModel, tree: Tree, f: OfLeaf | None) -> Floats | None:
    """The numbers that each leaf adds to the model's output, or None if leaves hold models."""
    arrays = TreeArrays.of(tree)
    if f is not None:
        said = [call("function", f, leaf) for leaf in _leaves(arrays)]
        return _finite(as_numbers([np.asarray(each) for each in said]), said, "results of f")
    if classes := tree.schema.classes:
        values = np.zeros((arrays.is_leaf.sum(), len(model.schema.classes)))
        values[:, [model.schema.class_codes[x] for x in classes]] = arrays.proportions[
            arrays.is_leaf
        ]
        return values
    if arrays.holds_models:
        return None
    if arrays.numbers is None or arrays.answers.dtype == object:
        return _finite(None, [leaf.prediction for leaf in _leaves(arrays)], "leaves' values")
    return _finite(arrays.answers[arrays.is_leaf], (), "leaves' values")


def _finite(numbers: Floats | None, said: Iterable[Any], what: str) -> Floats:
    if numbers is not None and np.isfinite(numbers).all():
        return numbers
    shown = said if numbers is None else numbers[~np.isfinite(numbers)].tolist()
    raise DataError(
        f"SHAP values explain finite numbers, of one shape, but the {what} include "
        f"{some(shown, 2)}. Pass an f that gives such numbers for a leaf; for survival, "
        "f=lambda leaf: leaf.prediction.at(time)."
    )
