"""Splitters for nominal and ordinal features."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import field, frozen
from toolz import groupby

from functree.common import TOLERANCE
from functree.criteria.base import Criterion, scale_of, scores_of
from functree.criteria.table import Branchings
from functree.data.order import blocks
from functree.data.schema import Feature
from functree.data.view import View
from functree.errors import number
from functree.search.candidates import Candidates, score_branchings
from functree.search.groupings import Divisions, Groupings, Prefixes, Present, present_levels
from functree.tree.predicates import Levels


def multiway(view: View, criterion: Criterion) -> Candidates:
    """One branch for each level of each nominal or ordinal feature, present at the node or not.

    >>> found = ft.multiway(ft.datasets.watermelon_2(), ft.gain(ft.entropy))
    >>> np.round(found.scores, 3)
    array([0.108, 0.143, 0.141, 0.381, 0.289, 0.006])
    """
    lots = []
    for count, alike in groupby(lambda feature: len(feature.levels), view.schema.discrete).items():
        for block in blocks(len(alike), len(view) + count):
            names = [feature.name for feature in alike[block]]
            codes = np.array([view.codes(name) for name in names])
            table = Branchings(view, codes, count, names, partial(_each_level, alike[block]))
            lots.append(score_branchings(table, criterion).admissible())
    return Candidates.join(view, lots)


def _each_level(features: Sequence[Feature], at: int) -> Levels:
    return Levels.each(features[at].name, features[at].levels)


def ordinal_cuts(view: View, criterion: Criterion) -> Candidates:
    """The best of the k - 1 cuts along each ordinal feature's order.

    A level that is absent from the node goes with the nearer one that is present.

    >>> sizes = ft.dataset({"size": list("SLLX")}, [0, 1, 1, 1], ordinal={"size": list("SMLX")})
    >>> ft.ordinal_cuts(sizes, ft.gain(ft.gini))[0].predicate.groups
    (('S', 'M'), ('L', 'X'))
    """
    found = [
        _best(Prefixes(present, np.arange(len(present.codes))[None]), criterion)
        for present in present_levels(view, "ordinal")
    ]
    return Candidates.join(view, found)


@frozen
class subsets:
    """The best division of each nominal feature's levels into two groups.

    For two classes or regression, a `convex` criterion sorts the k levels present by their mean
    and tries the k - 1 prefixes, as rpart does. That is exact unless a limit on leaves vetoes one.
    Otherwise all 2^(k-1) - 1 divisions are tried, up to `max_levels` levels. Beyond that it is a
    heuristic: sort the levels by each class's share in turn, and try every prefix.

    The first group holds the earliest level. A level absent from the node is in neither.

    >>> ft.subsets()(ft.datasets.tan_customers(), ft.gain(ft.gini))[1].predicate.groups
    (('Family', 'Luxury'), ('Sports',))
    """

    max_levels: int = field(default=16, validator=number(2, 22, whole=True))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        found = [self._search(present, criterion) for present in present_levels(view, "nominal")]
        return Candidates.join(view, found)

    def _search(self, present: Present, criterion: Criterion) -> Candidates:
        view, count = present.view, len(present.codes)
        statistics = len(present.sums)
        plain = statistics == (2 if view.schema.classes else 3)
        sortable = plain and getattr(criterion, "convex", False)
        if count > self.max_levels or (sortable and count > 2):
            means = present.sums / view.schema.target.weight(present.sums.T)
            means = means[1:2] if plain else means[means.any(axis=1)]
            # Rounded, so that the order of the rows cannot reorder levels that have equal means.
            keys = np.round(means / np.maximum(abs(means).max(axis=1, keepdims=True), 1e-300), 12)
            found = _best(Prefixes(present, keys.argsort(axis=1, kind="stable")), criterion)
            # rpart keeps to prefixes under any limit, but it has no fractions of rows to limit.
            vetoes = view.fractions is not None and sum(found.tried) < count - 1
            if count > self.max_levels or not vetoes:
                return found
        return _best(Divisions(present), criterion)


def _best(table: Groupings, criterion: Criterion) -> Candidates:
    scores = scores_of(criterion, table)
    scale = scale_of(criterion, table, scores)
    if not (tried := int(np.count_nonzero(scores > -np.inf))):
        return Candidates(table.view)
    at = table.earliest((scores >= scores.max() - TOLERANCE * scale).nonzero()[0])
    winner = table.predicate(at)
    return Candidates(table.view, [scores.item(at)], table.tested, [tried], lambda _: winner, scale)
