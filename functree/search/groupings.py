"""The tables of the ways to divide one feature's levels in two."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.common import Bools, Floats, Ints, Name, lazy, read_only
from functree.criteria.table import Table
from functree.data.schema import Feature
from functree.data.view import View
from functree.tree.predicates import Levels


@frozen(slots=False, eq=False)
class Present:
    """The levels of a feature that occur at a node. `bins` is 0 for unknown, else 1 + the place."""

    view: View
    feature: Feature
    codes: Ints
    bins: Ints

    def by_level(self, values: Floats) -> Floats:
        return np.array([np.bincount(self.bins, row)[1:] for row in values])

    @lazy
    def sums(self) -> Floats:
        return self.by_level(self.view.statistics.T)


def present_levels(view: View, kind: str) -> list[Present]:
    """The features of one kind that have two levels or more at a node."""
    found = []
    for feature in view.schema.discrete:
        if feature.kind == kind:
            codes = view.codes(feature.name)
            if len(codes) < len(feature.levels):
                present = np.unique(codes[codes >= 0])
                bins = present.searchsorted(codes, "right")
            else:
                occurs = np.bincount(codes + 1, minlength=1) > 0
                occurs[0] = False
                present, bins = occurs.nonzero()[0] - 1, occurs.cumsum().take(codes + 1)
            if len(present) > 1:
                found.append(Present(view, feature, present, bins))
    return found


@frozen(slots=False, eq=False, repr=False)
class Groupings(Table):
    """Divisions of one feature's levels in two."""

    present: Present

    @property
    def view(self) -> View:  # type: ignore[override]
        return self.present.view

    @property
    def tested(self) -> Sequence[Name]:
        return [self.present.feature.name]

    @lazy
    def groups(self) -> Ints:
        return read_only(np.zeros(len(self), np.intp))

    @lazy
    def unknown(self) -> Bools | None:
        return None if self.present.bins.all() else read_only(self.present.bins[None] == 0)

    @lazy
    def sums(self) -> Floats:
        return read_only(self.combine(self.present.sums).transpose(2, 0, 1))

    def add_up(self, values: Floats) -> Floats:
        return self.combine(self.present.by_level(values))

    def combine(self, by_level: Floats) -> Floats:
        """Turn `(k, levels)` into `(2, k, candidates)`."""
        raise NotImplementedError

    def first_group(self, candidate: int) -> Bools:
        """Which levels go with the earliest."""
        raise NotImplementedError

    def earliest(self, tied: Ints) -> int:
        """Settle a tie as if every division had been tried."""
        return int(tied[0])

    def predicate(self, candidate: int) -> Levels:
        feature, codes = self.present.feature, self.present.codes
        first = self.first_group(candidate)
        if feature.kind == "ordinal":
            cut = (codes[first][-1] + codes[~first][0]) // 2 + 1
            return Levels(feature.name, [feature.levels[:cut], feature.levels[cut:]])
        groups = [
            [feature.levels[code] for code in codes[side].tolist()] for side in (first, ~first)
        ]
        return Levels(feature.name, groups)


@frozen(slots=False, eq=False, repr=False)
class Divisions(Groupings):
    """Every division. The bits of a candidate's number say which levels join the earliest."""

    def __len__(self) -> int:
        return (1 << (len(self.present.codes) - 1)) - 1

    def combine(self, by_level: Floats) -> Floats:
        # Each level doubles the list of subsets. A subset's complement is as far from the end.
        others = np.zeros((len(by_level), 1))
        for level in by_level.T[1:]:
            others = np.concatenate([others, others + level[:, None]], axis=1)
        return np.array([others[:, :-1] + by_level[:, :1], others[:, :0:-1]])

    def first_group(self, candidate: int) -> Bools:
        bits: Bools = (2 * candidate + 1) >> np.arange(len(self.present.codes)) & 1 == 1
        return bits


@frozen(slots=False, eq=False, repr=False)
class Prefixes(Groupings):
    """Every prefix of each of some orders of the levels, `(orders, levels)`."""

    orders: Ints

    def __len__(self) -> int:
        return self.orders.size - len(self.orders)

    def combine(self, by_level: Floats) -> Floats:
        ranked = by_level.take(self.orders, axis=1)
        before, after = (
            ranked[..., :-1].cumsum(axis=2),
            ranked[..., :0:-1].cumsum(axis=2)[..., ::-1],
        )
        has_first = self.orders.argmin(axis=1)[:, None] <= np.arange(before.shape[2])
        sides = np.where(has_first, [before, after], [after, before])
        return sides.reshape(2, len(by_level), -1)

    def first_group(self, candidate: int) -> Bools:
        which, last = divmod(candidate, self.orders.shape[1] - 1)
        inside = np.zeros(self.orders.shape[1], bool)
        inside[self.orders[which, : last + 1]] = True
        return inside if inside[0] else ~inside

    def earliest(self, tied: Ints) -> int:
        return int(min(tied[:64], key=lambda at: self.first_group(at)[::-1].tobytes()))
