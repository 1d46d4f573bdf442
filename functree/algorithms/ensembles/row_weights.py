"""The weight that a forest gives each training row, for each query."""

from __future__ import annotations

from typing import Any

import numpy as np

from functree.algorithms.ensembles.forests import Ballot, Forest
from functree.algorithms.ensembles.readings import OutOfBag, bags_of
from functree.core.common import Floats, Ints
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tree.flat import Flat


def row_weights(forest: Forest, data: View, rows: Any = None) -> Floats:
    """`(rows, training rows)`: the weight that a forest gives each training row, for each query.

    It is the training row's share of the query's leaf, averaged over the trees (Meinshausen, 2006).
    So each query's weights add up to 1, and a forest of means predicts `weights @ data.y`. Without
    `rows`, the queries are the training rows themselves, out of bag.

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
        (model := OutOfBag.of(forest, data)).answered(data)
        ballots = model.ballots(data)
    weights = np.zeros((len(view), len(data)))
    for number, (tree, asked, places) in enumerate(ballots):
        _, filling = bags.halves(data, number)
        queries, members, shares = _neighbours(Flat.of(tree), asked, filling)
        cells = np.arange(len(view))[places][queries], data.rows.searchsorted(filling.rows)[members]
        np.add.at(weights, cells, shares)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals, totals, np.nan)
    return weights


def _neighbours(flat: Flat, asked: View, filling: View) -> tuple[Ints, Ints, Floats]:
    """Each pair of a query and a training row that meet in a leaf, and the row's share of it."""
    _, members, homes, fractions = flat.arrivals(filling)
    order = homes.argsort(kind="stable")
    members, homes, masses = (
        members[order],
        homes[order],
        (filling.weights[members] * fractions)[order],
    )
    _, queries, first, shares = flat.arrivals(asked)
    first, last = first.copy(), first + 1
    # An empty leaf answers as an ancestor, whose rows lie in a run of the nodes in preorder.
    for at in np.flatnonzero(~np.isin(first, homes)):
        first[at] = flat.speakers[first[at]]
        last[at] = first[at] + flat.listed[first[at]].size
    starts = homes.searchsorted(first)
    counts = homes.searchsorted(last) - starts
    owners = np.arange(len(queries)).repeat(counts)
    found = np.arange(counts.sum()) + (starts - counts.cumsum() + counts)[owners]
    totals = np.bincount(owners, masses[found], len(queries))
    return queries[owners], members[found], shares[owners] * masses[found] / totals[owners]
