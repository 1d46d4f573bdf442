"""The permutation test of Strasser and Weber (1999), in the quadratic form that `ctree` uses."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import field, frozen
from toolz import groupby

from functree.core.common import Bools, Floats, Ints, Name, add_by_bin, lazy
from functree.core.errors import DataError
from functree.core.order import blocks
from functree.core.schema import Feature
from functree.core.target_form import form_of
from functree.core.view import View, check_view
from functree.parts.criteria.significance import chi_square_tail

Results = Mapping[Name, tuple[float, float]]  # Each feature's statistic and p-value.


@frozen(slots=False)
class independence:
    """Test each feature against the target, on the rows that have it: c = (W - 1) x explained.

    W is their weight. "Explained" is r^2 for two numbers, the between-group share of the sum of
    squares for a number and groups, and Pearson's chi-square / W for levels and classes. The
    p-value is the chi-square tail of c. A feature is left out if it, or the target, is constant.

    An ordinal level counts as its position among the declared levels or, given a view `table`,
    among those that occur in it. A censored time counts as its log-rank score.

    >>> ft.inference.independence()(ft.dataset({"x": [1, 2, 3, 4]}, [1.0, 3.0, 2.0, 5.0]))
    {'x': (2.074..., 0.149...)}
    """

    table: View | None = field(default=None)

    @table.validator
    def _check(self, _: object, table: View | None) -> None:
        if table is not None:
            check_view("table", table)

    def __call__(self, view: View) -> Results:
        if view.is_pure:
            return {}
        outcomes = _outcomes(view)
        results = {}
        for nominal, alike in groupby(lambda x: x.kind == "nominal", view.schema.features).items():
            explain = _by_groups if nominal else _by_line
            for block in blocks(len(alike), len(view)):
                features = alike[block]
                columns = np.array([self._values(feature, view) for feature in features])
                response = _Response.of(outcomes, np.isnan(columns), view)
                explained, ranks = explain(columns, response)
                statistics = (np.maximum(response.weights.sum(axis=1) - 1, 0) * explained).tolist()
                freedoms = (ranks * response.ranks).tolist()
                for feature, statistic, freedom in zip(features, statistics, freedoms, strict=True):
                    if freedom:
                        results[feature.name] = statistic, chi_square_tail(statistic, freedom)
        return results

    def _values(self, feature: Feature, view: View) -> Floats:
        """A column's numbers, or its levels' positions, with NaN for unknown."""
        if feature.kind != "continuous":
            codes = view.codes(feature.name)
            positions = self._positions.get(feature) if feature.kind == "ordinal" else None
            return np.where(codes < 0, np.nan, codes if positions is None else positions[codes])
        values = view.numbers(feature.name)
        if np.isinf(values).any():
            raise DataError(
                f"Column {feature.name!r} has an infinite value, so it has no correlation with the "
                "target. Replace those values, or the column by its ranks."
            )
        return values

    @lazy
    def _positions(self) -> dict[Feature, Ints]:
        if (table := self.table) is None:
            return {}
        return {
            feature: np.isin(range(len(feature.levels)), table.codes(feature.name)).cumsum()
            for feature in table.schema.discrete
            if feature.kind == "ordinal"
        }


def _outcomes(view: View) -> Floats:
    """`(k, rows)`: an indicator for each class that is present, or else one number."""
    kind = form_of(view.schema.target).statistics
    statistics = view.statistics.T
    if kind == "classes":
        indicators: Floats = statistics[statistics.any(axis=1)] / view.weights
        return indicators
    if kind == "moments" and len(statistics) == 3:
        return statistics[1:2] / view.weights
    raise DataError(
        "The test of independence needs classes, one numeric target or censored times. For "
        "anything else, give ft.inference.by_test a test= of your own."
    )


class _Response(NamedTuple):
    """The target on each column's known rows. Where none has a gap, one entry stands for all.

    `weights` is `(columns, rows)`, and 0 at a gap. `means` is `(columns, k)`, and so is `spreads`:
    each class's weight, or the sum of squares. A rank of 0 means that the target is constant.
    """

    outcomes: Floats
    weights: Floats
    means: Floats
    spreads: Floats
    ranks: Ints

    @classmethod
    def of(cls, outcomes: Floats, unknown: Bools, view: View) -> _Response:
        known = ~(unknown if unknown.any() else unknown[:1])
        weights = known * view.weights
        sums = np.einsum("cn,kn->ck", weights, outcomes)
        means = _divide(sums, weights.sum(axis=1, keepdims=True))
        if form_of(view.schema.target).statistics == "classes":
            classes_present = (sums > 0).sum(axis=1)
            return cls(outcomes, weights, means, sums, np.maximum(classes_present - 1, 0))
        squares = (weights * (outcomes - means) ** 2).sum(axis=1, keepdims=True)
        seen = np.where(known, outcomes, np.nan)
        # Equal values can differ in the last digit, having been weighted and unweighted.
        varies = np.fmax.reduce(seen, 1) - np.fmin.reduce(seen, 1) > 1e-15 * abs(means[:, 0])
        return cls(outcomes, weights, means, squares, varies.astype(np.intp))


def _by_line(x: Floats, response: _Response) -> tuple[Floats, Ints]:
    """How much of the target a line in each column explains, and the columns' ranks."""
    low = np.fmin.reduce(x, 1, keepdims=True)
    high = np.fmax.reduce(x, 1, keepdims=True)
    # Scaling by a power of two loses no digit, and keeps the squares of any column within range.
    shift = -np.frexp(np.fmax(np.fmax(high, -low), 0))[1]
    x = np.fmax(np.ldexp(x, shift) - np.ldexp(low, shift), 0)  # A gap becomes 0.
    weights = response.weights
    x -= _divide((weights * x).sum(axis=1), weights.sum(axis=1))[:, None]
    weighted = weights * x
    products = np.einsum("cn,kn->ck", weighted, response.outcomes)
    products -= weighted.sum(axis=1, keepdims=True) * response.means
    explained = (products * _divide(products, response.spreads)).sum(axis=1)
    squares = (weighted * x).sum(axis=1)
    varies = (low < high).ravel()
    return _divide(explained, squares), varies.astype(np.intp)


def _by_groups(codes: Floats, response: _Response) -> tuple[Floats, Ints]:
    """How much of the target each column's levels explain, and the columns' ranks."""
    levels = np.fmax(codes, 0).astype(np.intp)  # A gap has no weight, so any level will do.
    count = len(codes)
    width = levels.max() + 1
    bins = (levels + width * np.arange(count)[:, None]).ravel()
    if width <= codes.shape[1]:
        present = np.arange(bins.max() + 1)
    else:  # Deep in a tree, rows are fewer than levels, so those present are numbered afresh.
        present, bins = np.unique(bins, return_inverse=True)
    owners = present // width
    weights = np.broadcast_to(response.weights, codes.shape)
    totals = add_by_bin(bins, weights.ravel())
    shares = np.zeros(len(present))
    by_outcome = zip(response.outcomes, response.means.T, response.spreads.T, strict=True)
    for outcome, mean, spread in by_outcome:
        excess = add_by_bin(bins, (weights * (outcome - mean[:, None])).ravel())
        shares += _divide(excess, totals) * _divide(excess, np.broadcast_to(spread, count)[owners])
    ranks = np.bincount(owners[totals > 0], minlength=count) - 1
    return add_by_bin(owners, shares), np.maximum(ranks, 0)


def _divide(a: Floats, b: Floats) -> Floats:
    return a / np.where(b > 0, b, np.inf)
