"""The levels that occur at a node, for several features at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from functree.core.common import Bools, Floats, Ints, add_by_bin, lazy
from functree.core.order import blocks
from functree.core.schema import Feature
from functree.core.view import View


@frozen(slots=False, eq=False)
class Present:
    """Some features of which equally many levels occur at a node.

    `codes` gives those levels, and `slots` a bin for each, both `(features, levels)`. `bins` and
    `unknown` say of each row which bin it falls in and whether it has a level: `(features, rows)`.
    """

    view: View
    features: Sequence[Feature]
    codes: Ints
    slots: Ints
    bins: Ints
    unknown: Bools

    @property
    def count(self) -> int:
        """How many levels each feature has here."""
        return int(self.codes.shape[1])

    def by_level(self, values: Floats) -> Floats:
        """Sum `(k, rows)` into `(k, features, levels)`."""
        if len(self.features) > 1:
            values = np.concatenate([values] * len(self.features), axis=1)
        bins = self.bins.ravel()
        return np.array([add_by_bin(bins, row).take(self.slots) for row in values])

    @lazy
    def sums(self) -> Floats:
        """The target's statistics, by level."""
        return self.by_level(self.view.statistics.T)

    def take(self, chosen: Sequence[int]) -> "Present":
        """Some of the features."""
        if len(chosen) == len(self.features):
            return self
        arrays = (self.codes[chosen], self.slots[chosen], self.bins[chosen], self.unknown[chosen])
        return Present(self.view, [self.features[at] for at in chosen], *arrays)


def present_levels(view: View, kind: str) -> Iterator[Present]:
    """The features of one kind that have two levels or more at a node."""
    features = [feature for feature in view.schema.discrete if feature.kind == kind]
    for block in blocks(len(features), view.statistics.size) if features else ():
        yield from _by_count(view, features[block])


def _by_count(view: View, features: Sequence[Feature]) -> Iterator[Present]:
    # Every level of every feature gets a number, and so does each feature's "unknown".
    codes = np.array([view.codes(feature.name) for feature in features])
    width = max(len(feature.levels) for feature in features) + 1
    bins = codes + np.arange(1, len(features) * width + 1, width)[:, None]
    if width <= 4 * len(view):
        numbers = slots = np.bincount(bins.ravel()).nonzero()[0]
    else:  # Deep in a tree, rows are far fewer than levels, so those present are numbered afresh.
        numbers, bins = np.unique(bins, return_inverse=True)
        slots = np.arange(len(numbers))
        bins = bins.reshape(codes.shape)
    owners, levels = np.divmod(numbers, width)
    counts = np.bincount(owners[levels > 0], minlength=len(features))
    for count in sorted(set(counts.tolist()) - {0, 1}):
        chosen = (counts == count).nonzero()[0]
        own = (levels > 0) & (counts.take(owners) == count)
        rows = slice(None) if len(chosen) == len(features) else chosen
        yield Present(
            view,
            [features[at] for at in chosen.tolist()],
            levels[own].reshape(-1, count) - 1,
            slots[own].reshape(-1, count),
            bins[rows],
            codes[rows] < 0,
        )
