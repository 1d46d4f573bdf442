"""Samples: the parts that draw the rows for each tree of a forest."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import optional

from functree.core.common import Name
from functree.core.errors import ArgumentError, DataError, PartError, call, number, part_name, some
from functree.core.sampling import bootstrap, group_numbers, subsample
from functree.core.view import View, check_view

Sample = Callable[[View, int], View | tuple[View, View]]
"""From the rows and a seed to a tree's rows, or to a pair: to choose tests, and to fill leaves."""


@frozen
class by_row:
    """A bootstrap sample of the rows, or a share of them without replacement."""

    share: float | None = None

    def __call__(self, view: View, seed: int) -> View:
        if self.share is None:
            return bootstrap(view, seed=seed)
        return subsample(view, self.share, seed=seed)


@frozen
class by_weight:
    """Draw as many rows as there are, in proportion to weight. Each draw has the mean weight.

    A heavy row would be in every sample, and so have no answer out of bag. So it sits out just
    often enough to be missed by `least_out` of the samples, and is drawn more often in the others.
    """

    least_out: float

    def __call__(self, view: View, seed: int) -> View:
        rng = np.random.default_rng(seed)
        mean_weight = view.weight / len(view)
        missed = np.exp(-view.weights / mean_weight)
        heavy = np.flatnonzero(missed < self.least_out)
        takes_part = (1 - self.least_out) / (1 - missed[heavy])
        odds = view.weights.copy()
        odds[heavy] *= (rng.random(len(heavy)) < takes_part) / takes_part
        return view.reweight(rng.multinomial(len(view), odds / odds.sum()) * mean_weight)


@frozen
class by_group:
    """A forest's sample of whole groups, for rows that come in clusters, such as patients' visits.

    A row is then out of bag only with all of its group, so the out-of-bag error is that on new
    groups. Every group is equally likely. With `honest=True`, a group goes to one half whole.

    - `name`: a column, usually an extra, whose equal values make a group.
    - `share`: draw this share of the groups without replacement. By default it is a bootstrap: as
      many draws as there are groups, and a row's weight is multiplied by its group's draws.

    >>> table = {"x": range(6), "patient": list("aabbcc"), "y": [0.5] * 6}
    >>> data = ft.dataset(table, "y", extras=["patient"])
    >>> sample = ft.ensemble.by_group("patient", share=2 / 3)
    >>> len(set(sample(data, 0)["patient"])), len(ft.forest(data, size=3, sample=sample).trees)
    (2, 3)
    """

    name: Name
    share: float | None = field(default=None, validator=optional(number(0, 1, above=True)))

    def __call__(self, view: View, seed: int) -> View:
        check_view("view", view)
        groups = group_numbers(view, self.name)
        count = int(groups.max()) + 1
        rng = np.random.default_rng(seed)
        if self.share is None:
            chosen = rng.integers(count, size=count)
        else:
            chosen = rng.permutation(count)[: max(1, round(self.share * count))]
        times = np.bincount(chosen, minlength=count)
        return view.reweight(view.weights * times.take(groups))


@frozen
class halved:
    """The two halves of another sample, for an honest tree."""

    sample: Sample

    def __call__(self, view: View, seed: int) -> tuple[View, View]:
        whole, *more = drawn(self.sample, view, seed)
        if more:
            raise ArgumentError(
                f"honest=True halves each sample, but {part_name(self.sample)} already gives a "
                "pair. Leave honest out."
            )
        # Not `holdout`, which would let the outcomes decide which half a row is in.
        half = self.sample if isinstance(self.sample, by_group) else by_row()
        choosing = evolve(half, share=1 / 2)(whole, seed + 1)
        if len(choosing) == len(whole):
            unit = "groups" if isinstance(half, by_group) else "rows"
            raise DataError(f"An honest tree needs two {unit} at least, but its sample has one.")
        return choosing, whole.without(choosing)


@frozen
class thinned:
    """Another sample without some of its light rows, since weights cannot change a pure leaf.

    A row below a full weight stays with a chance in proportion to its own, and then has the full
    one. So its expected weight is unchanged. The full weight is sum(w^2) / sum(w), which leaves
    about the effective number of rows, but twice the mean at most, or an outlier would leave few.
    """

    sample: Sample

    def __call__(self, view: View, seed: int) -> View | tuple[View, View]:
        relative = view.weights / view.weights.mean()
        full = min(np.mean(relative**2), 2)
        chances = np.minimum(relative / full, 1)
        stays = np.random.default_rng([seed, 1]).random(len(view)) < chances
        factors = np.zeros(view.rows[-1] + 1)
        factors[view.rows[stays]] = 1 / chances[stays]

        def thin(given: View) -> View:
            weights = given.weights * factors.take(given.rows)
            return given.reweight(weights) if weights.any() else given

        first, *second = map(thin, drawn(self.sample, view, seed))
        return (first, second[0]) if second else first


def drawn(sample: Sample, view: View, seed: int) -> tuple[View, ...]:
    """Call a sample, and check that it gives one view or two. The last fills the leaves."""
    given = call("sample", sample, view, seed)
    views = tuple(given) if isinstance(given, tuple | list) and len(given) == 2 else (given,)
    if not all(isinstance(each, View) for each in views):
        raise PartError(
            f"The sample {part_name(sample)} must give a view or a pair of views, as view.filter "
            f"and view.reweight make them, but gave {some([given])}."
        )
    if not all(map(len, views)):
        raise PartError(f"The sample {part_name(sample)} gave a view with no rows.")
    return views
