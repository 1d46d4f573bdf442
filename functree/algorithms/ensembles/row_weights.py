"""The weight that a forest gives each training row, for each query."""

from __future__ import annotations

from typing import Any

import numpy as np

from functree.algorithms.ensembles.forests import Ballot, Forest
from functree.algorithms.ensembles.readings import OutOfBag, bags_of
from functree.core.common import Floats, Ints
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tree.arrays import TreeArrays
from functree.tree.send import send
from functree.tree.structure import runs


def row_weights(forest: Forest, data: View, rows: Any = None) -> Floats:
    """`(rows, training rows)`: the weight that a forest gives each training row, for each query.

    It is the training row's share of the query's leaf, averaged over the trees (Meinshausen, 2006).
    So each query's weights add up to 1, and a forest of means predicts `weights @ data.y`.

    - `forest`: what `ft.forest` gave.
    - `data`: the view that it was grown on.
    - `rows`: the queries, as any table. By default they are the training rows, out of bag.

    >>> data = ft.dataset({"x": [1, 2, 8, 9]}, [0.0, 0.0, 5.0, 5.0])
    >>> model = ft.forest(data, size=3, share=1, compiled=False)
    >>> ft.ensemble.row_weights(model, data, {"x": [0, None]})
    array([[0.5 , 0.5 , 0.  , 0.  ],
           [0.25, 0.25, 0.25, 0.25]])
    """
    bags = bags_of(forest, data)
    view = data if rows is None else read_rows(rows, forest.schema)
    ballots: list[Ballot] = [(tree, view, slice(None)) for tree in forest.trees]
    if rows is None:
        model = OutOfBag.of(forest, data)
        model.answered(data)  # Warns of rows that were given to every tree.
        ballots = model.ballots(data)
    weights = np.zeros((len(view), len(data)))
    for number, (tree, asked, places) in enumerate(ballots):
        filling = bags.views(data, number)[-1]
        queries, members, shares = _neighbours(TreeArrays.of(tree), asked, filling)
        query_places = np.arange(len(view))[places]
        member_places = data.rows.searchsorted(filling.rows)
        np.add.at(weights, (query_places[queries], member_places[members]), shares)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals, totals, np.nan)
    return weights


def _neighbours(tree: TreeArrays, asked: View, filling: View) -> tuple[Ints, Ints, Floats]:
    """Each pair of a query and a training row that meet in a leaf, and the row's share of it."""
    training = send(tree, filling, compiled=True)
    order = training.nodes.argsort(kind="stable")
    homes = training.nodes[order]
    members = training.rows[order]
    masses = filling.weights[members] * training.shares[order]

    queries = send(tree, asked, compiled=True)
    # An empty leaf answers as an ancestor, whose rows lie in a run of the nodes in preorder.
    is_home = np.bincount(homes, minlength=len(tree.nodes)) > 0
    answering = np.where(is_home[queries.nodes], queries.nodes, tree.speakers[queries.nodes])
    starts = homes.searchsorted(answering)
    counts = homes.searchsorted(tree.ends[answering]) - starts

    found = runs(starts, counts)
    owners = np.arange(len(counts)).repeat(counts)
    totals = np.bincount(owners, masses[found], len(counts))
    shares = queries.shares[owners] * masses[found] / totals[owners]
    return queries.rows[owners], members[found], shares
