"""The tables of the ways to divide each of some features' levels in two."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.core.common import Bools, Floats, Ints, Name, lazy, read_only
from functree.core.view import View
from functree.parts.criteria.table import Table
from functree.parts.splitters.levels.present import Present
from functree.tree.predicates import Levels

MOST_ORDERS = 10  # Where the levels are too many to divide, they are sorted in so many ways.
MOST_TIES = 64  # A tie is settled among this many prefixes at most.


@frozen(slots=False, eq=False, repr=False)
class Groupings(Table):
    """Divisions of levels in two: `each` of them for the first feature, then for the next."""

    present: Present

    filled = True

    @property
    def each(self) -> int:
        """How many candidates each feature has."""
        raise NotImplementedError

    def combine(self, by_level: Floats) -> Floats:
        """Turn `(k, features, levels)` into `(2, k, features, ...)`."""
        raise NotImplementedError

    def first_group(self, feature: int, division: int) -> Bools:
        """Which levels go with the earliest."""
        raise NotImplementedError

    def earliest(self, feature: int, tied: Ints) -> int:
        """Settle a tie as if every division had been tried."""
        return int(tied[0])

    def __len__(self) -> int:
        return len(self.present.features) * self.each

    @property
    def view(self) -> View:  # type: ignore[override]
        return self.present.view

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return [feature.name for feature in self.present.features]

    @lazy
    def groups(self) -> Ints:
        return read_only(np.arange(len(self)) // self.each)

    @lazy
    def unknown(self) -> Bools | None:
        return read_only(self.present.unknown) if self.present.unknown.any() else None

    @lazy
    def sums(self) -> Floats:
        sums = self.combine(self.present.sums)
        return read_only(sums.reshape(*sums.shape[:2], -1).transpose(2, 0, 1))

    def add_up(self, values: Floats) -> Floats:
        return self.combine(self.present.by_level(values)).reshape(2, len(values), -1)

    def predicate(self, candidate: int) -> Levels:
        at, division = divmod(candidate, self.each)
        feature = self.present.features[at]
        codes = self.present.codes[at]
        first = self.first_group(at, division)
        levels = feature.levels
        if feature.kind == "ordinal":
            cut = (codes[first][-1] + codes[~first][0]) // 2 + 1
            return Levels(feature.name, [levels[:cut], levels[cut:]])
        sides = (codes[first].tolist(), codes[~first].tolist())
        return Levels(feature.name, [[levels[code] for code in side] for side in sides])


@frozen(slots=False, eq=False, repr=False)
class Divisions(Groupings):
    """Every division. The bits of its number say which levels join the earliest."""

    @property
    def each(self) -> int:
        return (1 << (self.present.count - 1)) - 1

    def combine(self, by_level: Floats) -> Floats:
        # Each level doubles the list of subsets. A subset's complement is as far from the end.
        others = np.zeros((*by_level.shape[:2], 1))
        for level in range(1, self.present.count):
            others = np.concatenate([others, others + by_level[..., level, None]], axis=2)
        return np.array([others[..., :-1] + by_level[..., :1], others[..., :0:-1]])

    def first_group(self, feature: int, division: int) -> Bools:
        bits: Bools = (2 * division + 1) >> np.arange(self.present.count) & 1 == 1
        return bits


@frozen(slots=False, eq=False, repr=False)
class Prefixes(Groupings):
    """Every prefix of each of some orders of the levels, `(features, orders, levels)`."""

    orders: Ints

    @property
    def each(self) -> int:
        return int(self.orders.shape[1]) * (self.present.count - 1)

    def combine(self, by_level: Floats) -> Floats:
        ranked = by_level[:, np.arange(len(self.orders))[:, None, None], self.orders]
        before = ranked[..., :-1].cumsum(axis=3)
        after = ranked[..., :0:-1].cumsum(axis=3)[..., ::-1]
        has_first = self.orders.argmin(axis=2)[..., None] <= np.arange(self.present.count - 1)
        return np.where(has_first, [before, after], [after, before])

    def first_group(self, feature: int, division: int) -> Bools:
        which, last = divmod(division, self.present.count - 1)
        inside = np.zeros(self.present.count, bool)
        inside[self.orders[feature, which, : last + 1]] = True
        return inside if inside[0] else ~inside

    def earliest(self, feature: int, tied: Ints) -> int:
        return int(
            min(tied[:MOST_TIES], key=lambda at: self.first_group(feature, at)[::-1].tobytes())
        )
