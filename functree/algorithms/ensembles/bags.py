"""Which rows each tree of a forest was given. They are drawn again when needed, not kept."""

import zlib

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, optional

from functree.core.common import Array, as_tuple
from functree.core.errors import ArgumentError, DataError, number, one_of
from functree.core.order import blocks
from functree.core.sampling import bootstrap, bootstrap_by_weight, subsample
from functree.core.schema import Schema
from functree.core.view import View


@frozen
class Bags:
    """A seed for each tree, how rows are drawn from it, and a checksum of the data drawn from."""

    seeds: tuple[int, ...] = field(converter=as_tuple, validator=deep_iterable(number(whole=True)))
    share: float | None = field(validator=optional(number(0, 1, above=True)))
    honest: bool = field(validator=one_of(True, False))
    checksum: int = field(validator=number(whole=True))
    by_weight: bool = field(default=False, validator=one_of(True, False))

    def __attrs_post_init__(self) -> None:
        if self.by_weight and self.share is not None:
            raise ArgumentError("draw_by_weight draws with replacement, so it cannot take share.")

    def sample(self, view: View, tree: int) -> View:
        """All the rows that a tree was given."""
        if self.by_weight:
            return bootstrap_by_weight(view, seed=self.seeds[tree])
        if self.share is None:
            return bootstrap(view, seed=self.seeds[tree])
        return subsample(view, self.share, seed=self.seeds[tree])

    def halves(self, view: View, tree: int) -> tuple[View, View]:
        """The rows that chose a tree's tests, and those in its leaves: the same, unless honest."""
        sample = self.sample(view, tree)
        if not self.honest:
            return sample, sample
        if len(sample) < 2:
            raise DataError("An honest tree needs two rows at least, but its sample has one.")
        # Not `holdout`, which would let the outcomes decide which half a row is in.
        choosing = subsample(sample, 1 / 2, seed=self.seeds[tree] + 1)
        return choosing, sample.without(choosing)


def checksum(view: View, schema: Schema) -> int:
    """A hash of the weights and the features, in the order of the rows."""

    def cells(name: object) -> Array:
        feature = schema.feature(name)
        if feature.kind == "continuous":
            return view.numbers(name)
        codes = [feature.codes.get(level, -1) for level in view.feature(name).levels]
        return np.array([*codes, -1]).take(view.codes(name))

    total = zlib.crc32(view.weights.astype("<f8").data)
    for block in blocks(len(schema.names), len(view)):
        columns = np.array([cells(name) for name in schema.names[block]], "<f8")
        np.nan_to_num(columns, copy=False, nan=np.pi)  # NaN has many patterns of bits.
        total = zlib.crc32(columns.data, total)
    return total
