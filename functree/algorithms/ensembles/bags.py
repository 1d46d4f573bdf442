"""Which rows each tree of a forest was given.

The built-in samples are drawn again from their seeds when they are needed, which costs no memory.
A user's sample may be a lambda that cannot be saved, so what it drew is kept.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen
from attrs.converters import optional as unless_none
from attrs.validators import deep_iterable, instance_of, optional

from functree.algorithms.ensembles.samples import Sample, by_row, by_weight, drawn, halved, thinned
from functree.core.common import Array, Floats, Ints, as_tuple
from functree.core.errors import ArgumentError, DataError, number, one_of
from functree.core.order import blocks
from functree.core.schema import Schema
from functree.core.view import View
from functree.reading.matching import known_codes

_WHOLE_NUMBERS: Any = deep_iterable(number(whole=True))


@frozen
class Bags:
    """A seed for each tree, how rows are drawn from it, and a checksum of the data drawn from.

    NumPy does not promise the same numbers from a seed in every version, so `checks` has a hash of
    each tree's rows. A stored forest may have none.
    """

    seeds: tuple[int, ...] = field(converter=as_tuple, validator=_WHOLE_NUMBERS)
    share: float | None = field(validator=optional(number(0, 1, above=True)))
    honest: bool = field(validator=one_of(True, False))
    checksum: int = field(validator=number(whole=True))
    by_weight: bool = field(default=False, validator=one_of(True, False))
    least_out: float = field(default=0.0, validator=number(0, 1 / 3))
    checks: tuple[int, ...] | None = field(
        default=None, converter=unless_none(as_tuple), validator=optional(_WHOLE_NUMBERS)
    )

    def __attrs_post_init__(self) -> None:
        if self.checks is not None and len(self.checks) != len(self.seeds):
            raise ArgumentError("A forest's bags must have one check for each seed.")

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, part: slice) -> Self:
        return evolve(self, seeds=self.seeds[part], checks=self.checks and self.checks[part])

    @property
    def sample(self) -> Sample:
        """The part that draws them."""
        is_weighted_bootstrap = self.by_weight and self.share is None
        rows: Sample = by_weight(self.least_out) if is_weighted_bootstrap else by_row(self.share)
        if self.honest:
            rows = halved(rows)
        return thinned(rows) if self.by_weight and not is_weighted_bootstrap else rows

    def views(self, data: View, tree: int) -> tuple[View, ...]:
        """What a tree was given: one view, or those that chose its tests and filled its leaves."""
        views = drawn(self.sample, data, self.seeds[tree])
        if self.checks is not None and check_of(data, views) != self.checks[tree]:
            raise DataError(
                f"The seed of tree {tree} no longer draws the rows that it was given, probably "
                "because the forest was grown under another version of NumPy. It still predicts, "
                "but this reading needs that version, or a forest that is grown again."
            )
        return views

    def seen(self, data: View) -> Iterator[Ints]:
        """For each tree, the table's rows that are not out of bag."""
        for tree in range(len(self)):
            yield np.concatenate([view.rows for view in self.views(data, tree)])


def check_of(data: View, views: Sequence[View]) -> int:
    """A hash of which of the data's rows are in each view."""
    total = 0
    for view in views:
        # This is `weights_in(data, view) > 0`, without moving the weights.
        is_drawn = np.zeros(max(data.rows[-1], view.rows[-1]) + 1, bool)
        is_drawn[view.rows] = True
        total = zlib.crc32(is_drawn.take(data.rows).data, total)
    return total


def _one_or_two_texts(_: object, __: object, sample: object) -> None:
    if not (isinstance(sample, tuple) and [*map(type, sample)] in ([bytes], [bytes, bytes])):
        raise ArgumentError("A kept sample must be one or two strings of bytes.")


@frozen
class KeptBags:
    """Each tree's one or two views, as `packed` gives them, and a checksum of the data.

    A tree may have been given only some rows of a group. Then `groups` has each row's group, as
    `packed_groups` gives them, since the other rows are not out of bag either.
    """

    samples: tuple[tuple[bytes, ...], ...] = field(
        converter=as_tuple, validator=deep_iterable(_one_or_two_texts), repr=False
    )
    checksum: int = field(validator=number(whole=True))
    groups: bytes | None = field(default=None, validator=optional(instance_of(bytes)), repr=False)

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, part: slice) -> Self:
        return evolve(self, samples=self.samples[part])

    def views(self, data: View, tree: int) -> tuple[View, ...]:
        """What a tree was given: one view, or those that chose its tests and filled its leaves."""
        return tuple(_unpacked(data, each) for each in self.samples[tree])

    def seen(self, data: View) -> Iterator[Ints]:
        """For each tree, the table's rows that are not out of bag."""
        groups: Array = np.arange(len(data))
        if self.groups is not None:
            groups = np.frombuffer(_inflated(self.groups, 4 * len(data)), "<u4")
        for tree in range(len(self)):
            given = sum(weights_in(data, view) for view in self.views(data, tree))
            yield data.rows[np.isin(groups, groups[given > 0])]


def bags_from(fields: Mapping[str, Any]) -> Bags | KeptBags:
    """Bags of either kind from their fields, which is how they are saved and pickled."""
    return KeptBags(**fields) if "samples" in fields else Bags(**fields)


def packed(data: View, views: Sequence[View]) -> tuple[bytes, ...] | None:
    """Each view, compressed: a byte for the times that each row was drawn, or else its weight.

    It is None if a view is more than some of the data's rows, with new weights. Rows that were
    made up, or given new targets, may carry what any of the others knew.
    """
    texts = []
    for view in views:
        if view.store is not data.store:
            return None
        weights = weights_in(data, view)
        if np.count_nonzero(weights) < len(view):
            return None
        with np.errstate(over="ignore"):
            times = np.rint(weights / data.weights).clip(max=255).astype(np.uint8)
        is_whole = np.array_equal(times * data.weights, weights)
        texts.append(zlib.compress(times.data if is_whole else weights.astype("<f8").data, 1))
    return tuple(texts)


def packed_groups(groups: Ints) -> bytes:
    """Each row's group, compressed."""
    return zlib.compress(groups.astype("<u4").data, 1)


def _unpacked(data: View, text: bytes) -> View:
    plain = _inflated(text, len(data), 8 * len(data))
    if len(plain) == len(data):
        return data.reweight(np.frombuffer(plain, np.uint8) * data.weights)
    return data.reweight(np.frombuffer(plain, "<f8"))


def _inflated(text: bytes, *lengths: int) -> bytes:
    """Undo the compression of what must have one of these lengths."""
    inflater = zlib.decompressobj()
    try:
        plain = inflater.decompress(text, max(lengths) + 1)
    except zlib.error as error:
        raise DataError(f"A sample that the forest keeps is damaged: {error}.") from None
    if not inflater.eof or len(plain) not in lengths:
        raise DataError("A sample that the forest keeps is damaged: it has the wrong length.")
    return plain


def weights_in(data: View, view: View) -> Floats:
    """For each of the data's rows, its weight in another view of the table, or 0."""
    by_table_row = np.zeros(max(data.rows[-1], view.rows[-1]) + 1)
    by_table_row[view.rows] = view.weights
    return by_table_row.take(data.rows)


def checksum(view: View, schema: Schema) -> int:
    """A hash of the weights and the features, in the order of the rows."""

    def cells(name: object) -> Array:
        feature = schema.feature(name)
        return view.numbers(name) if feature.kind == "continuous" else known_codes(view, feature)

    total = zlib.crc32(view.weights.astype("<f8").data)
    for block in blocks(len(schema.names), len(view)):
        columns = np.array([cells(name) for name in schema.names[block]], "<f8")
        np.nan_to_num(columns, copy=False, nan=np.pi)  # NaN has many patterns of bits.
        total = zlib.crc32(columns.data, total)
    return total
