"""Every kind of feature as ordered columns, so that every test is `rank <= cut`."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from functree.core.common import Array, Ints
from functree.core.errors import DataError, LimitError, some
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.core.view import View
from functree.parts.splitters.axis.thresholds import threshold_between
from functree.tree.predicates import Levels

MOST_LEVELS = 12


@frozen(eq=False)
class RankedColumn:
    """A feature, and its numbers or the codes of its levels in the order of their ranks."""

    feature: Feature
    values: Array

    def test(self, first: Ints, second: Ints) -> Predicate:
        """The test that `cart` would make between two branches, given the ranks of their rows."""
        name = self.feature.name
        levels = self.feature.levels
        below = self.values[first.max()].item()
        above = self.values[second.min()].item()
        if self.feature.kind == "continuous":
            return threshold_between(name, below, above)
        if self.feature.kind == "ordinal":
            cut = (below + above) // 2 + 1
            return Levels(name, [levels[:cut], levels[cut:]])
        groups = [np.unique(self.values[side]).tolist() for side in (first, second)]
        return Levels(name, [[levels[code] for code in group] for group in groups])


def ranked_columns(view: View) -> Iterator[tuple[RankedColumn, Ints]]:
    """Each column, with the rank of each row in it. A nominal feature gives several."""
    if gaps := [name for name in view.schema.names if view.unknown(name).any()]:
        raise DataError(
            f"optimal cannot take missing values, but there are some in {some(gaps)}. Its bounds "
            "do not hold for rows that go down both branches. Fill the gaps, or leave out those "
            "rows with view.filter or those columns with view.select."
        )
    for feature in view.schema.features:
        read = view.numbers if feature.kind == "continuous" else view.codes
        values, ranks = np.unique(read(feature.name), return_inverse=True)
        if feature.kind != "nominal":
            yield RankedColumn(feature, values), ranks
        elif len(values) <= MOST_LEVELS:
            for order in orders_of_levels(len(values)):
                yield RankedColumn(feature, values[order]), np.argsort(order)[ranks]
        else:
            raise LimitError(
                f"optimal tries every division of a nominal column's levels, up to {MOST_LEVELS} "
                f"levels, but {feature.name!r} has {len(values)}. Merge some levels, declare the "
                "column ordinal, or leave it out with view.select."
            )


def orders_of_levels(count: int) -> list[list[int]]:
    """A few orders of the levels, such that every division in two is a cut of one of them.

    The subsets of all levels but the last fall into symmetric chains (de Bruijn, van
    Ebbenhorst Tengbergen and Kruyswijk, 1951), in which each subset is the one before it and one
    more level. Ten levels have 511 divisions, and 126 chains.

    >>> orders_of_levels(4)
    [[0, 1, 2, 3], [1, 2, 0, 3], [2, 0, 1, 3]]
    """
    # A chain is its smallest subset, and the levels that join it one by one.
    chains: list[tuple[list[int], list[int]]] = [([], [])]
    for level in range(count - 1):
        longer = [(start, [*joining, level]) for start, joining in chains]
        shorter = [([*start, level], joining[:-1]) for start, joining in chains if joining]
        chains = longer + shorter
    heads = [start + joining for start, joining in chains]
    return [head + [level for level in range(count) if level not in head] for head in heads]
