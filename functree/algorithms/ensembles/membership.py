"""Which leaves of a model each row reaches, as a sparse matrix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from functree.core.common import Floats, Ints
from functree.core.errors import check_choice, optional_import
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, check_model, is_constant, read_once, weighted_trees
from functree.tree.send import send_each

# Some entries of a matrix: their rows, their columns and their values.
Entries = tuple[Ints, Ints, Floats]


def membership(model: AnyModel, rows: Any, *, inner: bool = False) -> Any:
    """`(rows, leaves)`: how much of each row reaches each leaf, as a SciPy `csr_array`.

    The columns go tree by tree, and within a tree in preorder, as `ft.leaves` lists them. A row has
    a 1 in each tree, or shares that add up to 1 if a gap divides it. It needs SciPy.

    - `model`: a tree, or a model that is made of trees.
    - `rows`: any table that `dataset` takes, or a view.
    - `inner`: give every node a column, as `ft.nodes` lists them.

    >>> tree = ft.cart(ft.dataset({"x": [1, 2, 3, 4]}, list("abbb")))
    >>> ft.ensemble.membership(tree, {"x": [1, 4, None]}).toarray()
    array([[1.  , 0.  ],
           [0.  , 1.  ],
           [0.25, 0.75]])
    """
    check_model(model, "model")
    check_choice("inner", inner, [True, False])
    weighted = [] if is_constant(model) else weighted_trees(model)
    trees = [TreeArrays.of(tree) for tree, _ in weighted]
    view = read_once(rows, model.schema)
    blocks = [sparse_matrix([], (len(view), 0))]  # A boosted model may have no trees.
    for tree, arrivals in zip(trees, send_each(trees, view, inner=inner), strict=True):
        has_column = np.ones(len(tree.nodes), bool) if inner else tree.is_leaf
        columns = has_column.cumsum() - 1
        entries = arrivals.rows, columns.take(arrivals.nodes), arrivals.shares
        blocks.append(sparse_matrix([entries], (len(view), int(has_column.sum()))))
    return optional_import("scipy.sparse", "sparse").hstack(blocks, format="csr")


def sparse_matrix(entries: Sequence[Entries], shape: tuple[int, int]) -> Any:
    """A `csr_array` of these entries. Those in one place are added."""
    scipy = optional_import("scipy.sparse", "sparse")
    if not entries:
        return scipy.csr_array(shape)
    rows, columns, values = zip(*entries, strict=True)
    index = np.int32 if max(shape) < 2**31 else np.int64  # scikit-learn's solvers need 32 bits.
    places = np.concatenate(rows, dtype=index), np.concatenate(columns, dtype=index)
    return scipy.csr_array((np.concatenate(values), places), shape=shape)
