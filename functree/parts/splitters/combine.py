"""Making splitters from splitters."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from attrs import field, frozen

from functree.core.common import Name, lazy
from functree.core.errors import ArgumentError, a_part, call, check_callable, part_name
from functree.core.forms import Searches, Splitting, kernel_form_of
from functree.core.view import View
from functree.parts.candidates import Candidates, Splitter, by_engine, propose
from functree.parts.criteria.base import Criterion
from functree.parts.splitters.axis.thresholds import thresholds
from functree.parts.splitters.levels.splitters import ordinal_cuts, subsets


@frozen(slots=False, init=False, repr=False, getstate_setstate=True)
class concat(Splitting):
    """The candidates of several splitters. Ties go to the earliest column, then splitter.

    `binary`, CART's splitter, is `concat(thresholds, ordinal_cuts, subsets())`.

    >>> ft.concat(ft.thresholds, ft.multiway)(ft.datasets.weather(), ft.gain(ft.gini)).features
    ['outlook', 'temperature', 'humidity', 'windy']
    """

    splitters: tuple[Splitter, ...]

    def __init__(self, *splitters: Splitter) -> None:
        for splitter in splitters:
            check_callable("A splitter", splitter)
        self.__attrs_init__(splitters)

    @lazy
    def kernel_form(self) -> Any:
        return Searches.of_all(*map(kernel_form_of, self.splitters))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if (found := by_engine(view, criterion, self.kernel_form)) is not None:
            return found
        return Candidates.join(view, [propose(each, view, criterion) for each in self.splitters])

    def __repr__(self) -> str:
        return f"concat({', '.join(map(part_name, self.splitters))})"


binary = concat(thresholds, ordinal_cuts, subsets())
"""CART's splitter: the best test with two branches of each feature, whatever its kind."""

binary_levels = concat(ordinal_cuts, subsets())

Features = tuple[Name, ...] | Callable[[View], Iterable[Name]]


def _features(features: Iterable[Name] | Callable[[View], Iterable[Name]]) -> Features:
    if isinstance(features, str):
        raise ArgumentError(f"features takes a list of names: [{features!r}].")
    return features if callable(features) else tuple(features)


@frozen
class on_features:
    """Show a splitter other features: names and formulas, or a function from a view to some.

    >>> data = ft.dataset({"a": [-1, -2, 1, 2], "b": [-1, 2, -2, 1]}, [1, 0, 0, 1])
    >>> products = ft.on_features(ft.thresholds, ft.pairwise(["a", "b"], "*"))
    >>> print(ft.grow(data, splitter=ft.concat(ft.binary, products)).predicate.feature)
    a * b
    """

    splitter: Splitter = field(validator=a_part)
    features: Features = field(converter=_features)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        names = call("chooser", self.features, view) if callable(self.features) else self.features
        return propose(self.splitter, view.select(names), criterion).by_column(view)
