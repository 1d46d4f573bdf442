"""The weight that a forest gives each training row, for each query.

In each tree, a query reaches some leaves, and each leaf is a mix of training rows. So the weights
are the product of two matrices, `(queries, leaves)` and `(leaves, training rows)`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from functree.algorithms.ensembles.bags import weights_in
from functree.algorithms.ensembles.forests import Forest
from functree.algorithms.ensembles.membership import Entries, sparse_matrix
from functree.algorithms.ensembles.readings import OutOfBag, bags_of
from functree.core.common import Bools, Floats, Ints, add_by_bin
from functree.core.errors import ArgumentError, LimitError, check_choice
from functree.core.target_form import form_of
from functree.core.view import View
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import Arrivals
from functree.tree.model import read_once
from functree.tree.send import send_each
from functree.tree.structure import runs

_MOST_DENSE_CELLS = 10**9
_ROUNDING = 1e-7


class _Leaves(NamedTuple):
    """The leaves of one tree that queries reach, numbered from 0, and the training rows in them."""

    reached: Entries  # A query, a leaf, and the share of the query that reaches it.
    nodes: Ints  # Each leaf's place in the tree.
    sizes: Ints  # How many training rows it has.
    members: Ints  # Those rows, leaf after leaf.
    shares: Floats  # Each one's share of its leaf.


@overload
def row_weights(
    forest: Forest, data: View, rows: Any = None, *, sparse: Literal[False] = False
) -> Floats: ...
@overload
def row_weights(forest: Forest, data: View, rows: Any = None, *, sparse: bool) -> Any: ...
def row_weights(forest: Forest, data: View, rows: Any = None, *, sparse: bool = False) -> Any:
    """`(rows, training rows)`: the weight that a forest gives each training row, for each query.

    It is the training row's share of the query's leaf, averaged over the trees (Meinshausen, 2006).
    So each query's weights add up to 1, and a forest of means predicts `weights @ data.y`. A forest
    whose leaves do not hold the rows of its samples is refused.

    - `forest`: what `ft.forest` gave.
    - `data`: the view that it was grown on.
    - `rows`: the queries, as any table. By default they are the training rows, out of bag. One that
      every tree was given then has NaN among its weights, with a warning.
    - `sparse`: give a SciPy `csr_array`. A dense result is limited to 10^9 cells.

    >>> data = ft.dataset({"x": [1, 2, 8, 9]}, [0.0, 0.0, 5.0, 5.0])
    >>> model = ft.forest(data, size=3, share=1, compiled=False)
    >>> ft.ensemble.row_weights(model, data, {"x": [0, 10]})
    array([[0.5, 0.5, 0. , 0. ],
           [0. , 0. , 0.5, 0.5]])
    """
    check_choice("sparse", sparse, [True, False])
    bags = bags_of(forest, data)
    queries = data if rows is None else read_once(rows, forest.schema)
    shape = len(queries), len(data)
    if not sparse and len(queries) * len(data) > _MOST_DENSE_CELLS:
        raise LimitError(f"Dense weights of shape {shape} would take over 8 GB. Pass sparse=True.")

    asked = np.ones((len(forest.trees), len(queries)), bool)
    if rows is None:
        model = OutOfBag.of(forest, data)
        model.answered(data)  # Warns of rows that were given to every tree.
        asked = model.asked(data)
    voters = asked.sum(axis=0)
    vote = 1 / voters.clip(min=1)

    def each_tree() -> Iterator[_Leaves]:
        trees = [TreeArrays.of(tree) for tree in forest.trees]
        sent = zip(trees, send_each(trees, data), send_each(trees, queries), strict=True)
        for number, (tree, of_data, of_queries) in enumerate(sent):
            filling = weights_in(data, bags.views(data, number)[-1])
            held = _weighted(of_data, filling)
            _check_rows(tree, held, number)
            leaves = _leaves(tree, held, _weighted(of_queries, asked[number] * vote))
            _check_means(tree, leaves, data, number)
            yield leaves

    return (_sparse if sparse else _dense)(each_tree(), shape, voters == 0)


def _weighted(arrivals: Arrivals, weights: Floats) -> Entries:
    """The rows that have any weight, the nodes that they reach, and the weight that arrives."""
    masses = weights.take(arrivals.rows) * arrivals.shares
    kept = np.flatnonzero(masses)
    return arrivals.rows.take(kept), arrivals.nodes.take(kept), masses.take(kept)


def _check_rows(tree: TreeArrays, held: Entries, number: int) -> None:
    """Require that the leaves were made from these rows. A learner is free to use others."""
    _, nodes, masses = held
    totals = add_by_bin(nodes, masses, len(tree.nodes))
    recorded = np.where(tree.is_leaf, tree.weights, 0)
    if not np.allclose(totals / totals.sum() * recorded.sum(), recorded, _ROUNDING, 0):
        raise ArgumentError(
            f"The leaves of tree {number} do not hold the rows of its sample, so row weights would "
            "not describe its predictions. Its learner holds rows out, or draws or weighs them "
            "afresh. Let the forest do that, with honest=True or sample=."
        )


def _check_means(tree: TreeArrays, leaves: _Leaves, data: View, number: int) -> None:
    """Require that the leaves which were reached give the mean of their rows, if they should."""
    owners = np.arange(len(leaves.nodes)).repeat(leaves.sizes)
    for outcomes, said in _averaged(tree, data):
        means = add_by_bin(owners, leaves.shares * outcomes.take(leaves.members), len(leaves.nodes))
        if not np.allclose(means, said.take(leaves.nodes), 0, _ROUNDING * abs(outcomes).max()):
            raise ArgumentError(
                f"The leaves of tree {number} do not give the mean target of their rows, so row "
                "weights would not describe its predictions. Either data has another target than "
                "the forest was grown on, or monotone has clipped the leaves, or the learner "
                "changes the targets or the leaves. To use such a learner's tests alone, end it "
                "with ft.refit(tree, view)."
            )


def _averaged(tree: TreeArrays, data: View) -> Iterable[tuple[Floats, Floats]]:
    """What each node should hold the mean of, if anything: a number by row, and that by node."""
    if (tree.schema.task, tree.schema.classes) != (data.schema.task, data.schema.classes):
        return []
    leaves = form_of(tree.schema.target).leaves
    if leaves in ("heaviest", "counts"):
        by_class = enumerate(tree.proportions.T)
        return ((1.0 * (data.class_codes == code), said) for code, said in by_class)
    if leaves == "mean" and tree.numbers is not None:
        outputs = data.y.reshape(len(data), -1).T
        return zip(outputs, tree.numbers.reshape(len(tree.nodes), -1).T, strict=False)
    return []


def _leaves(tree: TreeArrays, held: Entries, asked: Entries) -> _Leaves:
    """Match the queries that a tree is asked about with the training rows that it holds."""
    rows, homes, masses = held
    order = homes.argsort()
    before = np.append(0, np.bincount(homes, minlength=len(tree.nodes)).cumsum())

    # An empty leaf answers as an ancestor, whose rows lie in a run of the nodes in preorder.
    queries, nodes, fractions = asked
    answering, leaves = np.unique(tree.speakers.take(nodes), return_inverse=True)
    starts = before.take(answering)
    sizes = before.take(tree.ends.take(answering)) - starts

    found = order.take(runs(starts, sizes))
    owners = np.arange(len(sizes)).repeat(sizes)
    totals = add_by_bin(owners, masses.take(found), len(sizes))
    shares = masses.take(found) / totals.take(owners)
    return _Leaves((queries, leaves, fractions), answering, sizes, rows.take(found), shares)


def _dense(trees: Iterable[_Leaves], shape: tuple[int, int], unanswered: Bools) -> Floats:
    weights = np.zeros(shape)
    for (queries, leaves, fractions), _, sizes, members, shares in trees:
        counts = sizes.take(leaves)
        met = runs((sizes.cumsum() - sizes).take(leaves), counts)
        cells = queries.repeat(counts) * shape[1] + members.take(met)
        np.add.at(weights.ravel(), cells, fractions.repeat(counts) * shares.take(met))
    weights[unanswered] = np.nan
    return weights


def _sparse(trees: Iterable[_Leaves], shape: tuple[int, int], unanswered: Bools) -> Any:
    # The first leaf is made up. It gives NaN to those who reach it, where zeros would mislead.
    lost = np.flatnonzero(unanswered)
    reaching = [(lost, np.zeros_like(lost), np.ones(len(lost)))]
    holding = [(np.array([0]), np.array([0]), np.array([np.nan]))]
    count = 1
    for (queries, leaves, fractions), _, sizes, members, shares in trees:
        reaching.append((queries, count + leaves, fractions))
        holding.append((count + np.arange(len(sizes)).repeat(sizes), members, shares))
        count += len(sizes)
    return sparse_matrix(reaching, (shape[0], count)) @ sparse_matrix(holding, (count, shape[1]))
