"""What a table's columns mean, apart from their rows."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import deep_iterable, instance_of, optional

from functree.core.common import Name, as_tuple, lazy
from functree.core.errors import one_of
from functree.core.pickling import PickledByPublicNames
from functree.core.protocols import Target

Kind = Literal["continuous", "ordinal", "nominal"]
Unit = Literal["datetime", "timedelta"] | None
_SOURCES = "position", "codes", "category", "only category", "no category", "exact"


def _places(values: Sequence[Any]) -> Mapping[Any, int]:
    """Where each value stands. It is read-only, since many trees share one schema."""
    return MappingProxyType({value: place for place, value in enumerate(values)})


@frozen(slots=False, getstate_setstate=True, cache_hash=True)
class Feature(PickledByPublicNames):
    """A column's name and kind, with its levels in order if it is not continuous.

    Dates and time spans are continuous. They are held as seconds (since 1970, in UTC), and `unit`
    says how to show them. `zone` names the time zone of dates that have one. `spellings` has the
    ways in which the table typed each level that had stray spaces. In a converted model, `source`
    says how the other library read the column. Those two are no part of `==`.

    >>> ft.datasets.weather().schema.features[0]
    Feature(name='outlook', kind='nominal', levels=('sunny', 'overcast', 'rainy'), unit=None)
    """

    name: Name
    kind: Kind = field(default="continuous", validator=one_of("continuous", "ordinal", "nominal"))
    levels: tuple[Hashable, ...] = field(default=(), converter=as_tuple)
    unit: Unit = field(default=None, validator=one_of(None, "datetime", "timedelta"))
    zone: str | None = field(
        default=None, validator=optional(instance_of(str)), repr=False, kw_only=True
    )
    spellings: tuple[str, ...] = field(
        default=(),
        converter=as_tuple,
        validator=deep_iterable(instance_of(str)),
        eq=False,
        repr=False,
        kw_only=True,
    )
    source: tuple[str, ...] = field(
        default=(),
        converter=as_tuple,
        validator=deep_iterable(one_of(*_SOURCES)),
        eq=False,
        repr=False,
        kw_only=True,
    )

    @lazy
    def codes(self) -> Mapping[Hashable, int]:
        """The position of each level."""
        return _places(self.levels)


@frozen(slots=False, getstate_setstate=True)
class Schema(PickledByPublicNames):
    """The features, the classes and the target, shared by a view and the nodes grown from it.

    `classes` is empty but for classification. A hand-written tree has no `features`. `outputs`
    names the columns of a target that has several, if they had names. In a tree that was grown
    under `monotone=`, `monotone` pairs each such column with 1 or -1. Neither is part of `==`.

    >>> schema = ft.datasets.weather().schema
    >>> schema.names, schema.classes, schema.task
    (('outlook', 'temperature', 'humidity', 'windy'), ('yes', 'no'), 'classification')
    """

    features: tuple[Feature, ...] = field(converter=as_tuple)
    classes: tuple[Any, ...] = field(converter=as_tuple)
    target: Target
    outputs: tuple[Name, ...] = field(
        default=(), converter=as_tuple, eq=False, repr=False, kw_only=True
    )
    monotone: tuple[tuple[Name, int], ...] = field(default=(), eq=False, repr=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.classes and isinstance(self.target, Target):
            object.__setattr__(self, "target", self.target.for_classes(self.classes))

    @property
    def task(self) -> str:
        """One of "classification", "regression", "survival" or "unsupervised"."""
        return self.target.task

    @lazy
    def names(self) -> tuple[Name, ...]:
        """The features' names, in order."""
        return tuple([feature.name for feature in self.features])

    @lazy
    def continuous(self) -> tuple[Name, ...]:
        """The names of the continuous features."""
        return tuple(feature.name for feature in self.features if feature.kind == "continuous")

    @lazy
    def discrete(self) -> tuple[Feature, ...]:
        """The nominal and ordinal features."""
        return tuple(feature for feature in self.features if feature.kind != "continuous")

    @lazy
    def has_source(self) -> bool:
        """Whether another library's way of reading tables bears on some feature."""
        return any(feature.source for feature in self.features)

    @lazy
    def positions(self) -> Mapping[Name, int]:
        """The position of each feature, by name."""
        return _places(self.names)

    @lazy
    def class_codes(self) -> Mapping[Hashable, int]:
        """The position of each class."""
        return _places(self.classes)

    def feature(self, name: Name) -> Feature:
        """Describe a column; one that the schema does not list is taken to be continuous."""
        return self.features[self.positions[name]] if name in self.positions else Feature(name)
