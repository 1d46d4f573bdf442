"""Splitters for nominal and ordinal features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from attrs import evolve, field, frozen
from toolz import groupby

from functree.core.claims import declare
from functree.core.common import TOLERANCE, Floats, Ints
from functree.core.errors import LimitError, number
from functree.core.forms import Searches, Splitting
from functree.core.order import blocks
from functree.core.protocols import Target
from functree.core.schema import Feature
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.candidates import Candidates, by_engine, score_branchings
from functree.parts.criteria.base import Criterion, as_scorer, scales_of, scores_of
from functree.parts.criteria.table import Branchings
from functree.parts.splitters.levels.groupings import MOST_ORDERS, Divisions, Groupings, Prefixes
from functree.parts.splitters.levels.present import Present, present_levels
from functree.tree.predicates import Levels

MOST_DIVISION_SUMS = 1 << 26  # Enough for 16 levels and 1,000 classes.

_EACH_LEVEL = Searches(ordinal="multiway", nominal="multiway")
_ALONG_THE_ORDER = Searches(ordinal="cuts")


@declare(kernel_form=_EACH_LEVEL)
def multiway(view: View, criterion: Criterion) -> Candidates:
    """One branch for each level of each nominal or ordinal feature, present at the node or not.

    >>> found = ft.multiway(ft.datasets.watermelon_2(), ft.gain(ft.entropy))
    >>> np.round(found.scores, 3)
    array([0.108, 0.143, 0.141, 0.381, 0.289, 0.006])
    """
    if not view.schema.discrete:
        return Candidates(view)
    if (compiled := by_engine(view, criterion, _EACH_LEVEL)) is not None:
        return compiled
    lots = []
    for count, alike in groupby(lambda feature: len(feature.levels), view.schema.discrete).items():
        for block in blocks(len(alike), len(view) + count):
            names = [feature.name for feature in alike[block]]
            codes = np.array([view.codes(name) for name in names])
            table = Branchings(view, codes, count, names, partial(_each_level, alike[block]))
            lots.append(score_branchings(table, criterion).admissible())
    return Candidates.join(view, lots)


def _each_level(features: Sequence[Feature], at: int) -> Levels:
    return each_level_of(features[at])


def each_level_of(feature: Feature) -> Levels:
    """The test that has a branch for each of a feature's levels."""
    return _shared_test(feature, id(feature))


@lru_cache(maxsize=64)
def _shared_test(feature: Feature, identity: int) -> Levels:
    """One test for all the nodes, as it lists every level. The id tells 1 from True."""
    return Levels.each(feature.name, feature.levels)


@declare(kernel_form=_ALONG_THE_ORDER)
def ordinal_cuts(view: View, criterion: Criterion) -> Candidates:
    """The best of the k - 1 cuts along each ordinal feature's order.

    A level that is absent from the node goes with the nearer one that is present.

    >>> sizes = ft.dataset({"size": list("SLLX")}, [0, 1, 1, 1], ordinal={"size": list("SMLX")})
    >>> ft.ordinal_cuts(sizes, ft.gain(ft.gini))[0].predicate.groups
    (('S', 'M'), ('L', 'X'))
    """
    if not view.schema.discrete:
        return Candidates(view)
    if (compiled := by_engine(view, criterion, _ALONG_THE_ORDER)) is not None:
        return compiled
    found = []
    for present in present_levels(view, "ordinal"):
        as_declared = np.tile(np.arange(present.count), (len(present.features), 1, 1))
        found.append(best_of(Prefixes(present, as_declared), criterion).admissible())
    return Candidates.join(view, found)


@frozen
class subsets(Splitting):
    """The best division of each nominal feature's levels into two groups.

    For two classes or regression, a `convex` criterion sorts the k levels present by their mean
    and tries the k - 1 prefixes, as rpart does. That is exact unless a limit on leaves vetoes one.
    Otherwise all 2^(k-1) - 1 divisions are tried, up to `max_levels` levels. Beyond that it is a
    heuristic: for each of the ten heaviest classes, sort the levels by its share and try every
    prefix.

    The first group holds the earliest level. A level absent from the node is in neither.

    >>> ft.subsets()(ft.datasets.tan_customers(), ft.gain(ft.gini))[1].predicate.groups
    (('Family', 'Luxury'), ('Sports',))
    """

    max_levels: int = field(default=16, validator=number(2, 22, whole=True))

    @property
    def kernel_form(self) -> Searches:
        return Searches(nominal="subsets", max_levels=self.max_levels)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if not view.schema.discrete:
            return Candidates(view)
        if (compiled := by_engine(view, criterion, self.kernel_form)) is not None:
            return compiled
        lots = (
            best_divisions(present, self.max_levels, criterion)
            for present in present_levels(view, "nominal")
        )
        return Candidates.join(view, [found.admissible() for lot in lots for found in lot])


def best_divisions(present: Present, max_levels: int, criterion: Criterion) -> Iterator[Candidates]:
    """The candidates of some features that have equally many levels at a node."""
    view = present.view
    count = present.count
    statistics = view.statistics.shape[1]
    plain = has_one_mean(view.schema.target, statistics)
    if count > max_levels or (plain and count > 2 and as_scorer(criterion).convex):
        found = best_of(Prefixes(present, _by_mean(present, plain)), criterion)
        # rpart keeps to prefixes under any limit, but it has no fractions of rows to limit.
        if count > max_levels or view.fractions is None:
            yield found
            return
        yield found.take([at for at, tried in enumerate(found.tried) if tried == count - 1])
        again = [at for at, tried in enumerate(found.tried) if tried < count - 1]
    else:
        again = list(range(len(present.features)))
    if again and statistics << count > MOST_DIVISION_SUMS:
        raise LimitError(
            f"Trying every division of the {count} levels of {present.features[0].name!r} "
            f"among {statistics} classes needs too much memory. Lower subsets' max_levels."
        )
    for block in blocks(len(again), statistics << count) if again else ():
        yield best_of(Divisions(present.take(again[block])), criterion)


def has_one_mean(target: Target, statistics: int) -> bool:
    """Whether one mean tells all: there are two classes at most, or a single output."""
    kind = form_of(target).statistics
    return (kind, statistics) in [("classes", 1), ("classes", 2), ("moments", 3)]


def has_moments(target: Target, statistics: int) -> bool:
    """Whether they are the weight, and then a sum of deviations and of squares for each output."""
    return form_of(target).statistics == "moments" and statistics % 2 == 1


def largest_of(sizes: Floats) -> list[int]:
    """The places of the ten largest sizes that are not 0, in rising order."""
    sizes = rounded(sizes)
    return sorted(at for at in (-sizes).argsort(kind="stable")[:MOST_ORDERS].tolist() if sizes[at])


def _by_mean(present: Present, plain: bool) -> Ints:
    """Sort the levels by the mean of one statistic, or of each of the ten largest in turn."""
    sums = without_noise(present.sums, present.view.schema.target)
    keys = [min(1, len(sums) - 1)]
    if not plain:
        keys = largest_of(abs(present.view.statistics).sum(axis=0))
    means = sums[keys] / present.view.schema.target.weight(sums.transpose(1, 2, 0))
    return rounded(means).argsort(kind="stable").transpose(1, 0, 2)


def without_noise(sums: Floats, target: Target) -> Floats:
    """`(statistics, ...)`, with 0 for each sum of deviations that is only rounding error.

    Where all levels have the node's mean, that error would otherwise decide their order.
    """
    if not has_moments(target, len(sums)):
        return sums
    sums = sums.copy()
    deviations = sums[1::2]
    explained = deviations / sums[0] * deviations  # The part of the squares that the mean makes.
    deviations *= explained > TOLERANCE * TOLERANCE * sums[2::2]
    return sums


def rounded(values: Floats) -> Floats:
    """To twelve digits, so that the order of the rows cannot reorder values that are equal."""
    largest = np.maximum(abs(values).max(axis=-1, keepdims=True), 1e-300)
    return np.asarray(np.rint(values / largest * 1e12))


def best_of(table: Groupings, criterion: Criterion) -> Candidates:
    """The best division of each feature, which may be a vetoed one."""
    scores = scores_of(criterion, table)
    each = table.each
    grid = scores.reshape(-1, each)
    scales = scales_of(criterion, table, grid)
    scale = float(np.max(scales))
    tried = (grid > -np.inf).sum(axis=1).tolist()
    tied = grid >= (grid.max(axis=1) - TOLERANCE * scales)[:, None]
    places = tied.argmax(axis=1) + np.arange(0, len(scores), each)
    for at in (tied.sum(axis=1) > 1).nonzero()[0].tolist():
        places[at] = at * each + table.earliest(at, tied[at].nonzero()[0])
    # A fresh table, so that the candidates do not keep this one's sums alive.
    bare = evolve(table)
    best = scores.take(places).tolist()
    names = table.tested
    return Candidates(
        table.view, best, names, tried, lambda j: bare.predicate(places.item(j)), scale
    )
