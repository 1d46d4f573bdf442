"""Watching a predicate at work, to learn which columns it reads and what it compares them with."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import attrs
import numpy as np
from attrs import define, field

import functree as ft
from functree.core.common import Name
from functree.core.predicate import Predicate
from functree.testing.trial import quietly

_TESTS_FOR_NAN = (np.isnan, np.isfinite, np.nan_to_num)


@define
class Reading:
    """What a predicate did.

    - `columns`: those that it read.
    - `nominal`: those of them that it took for levels.
    - `minded`: those of which it asked whether a value is missing.
    - `constants`: the numbers and texts in its settings, or that it combined with a column.
    """

    columns: list[Name] = field(factory=list)
    nominal: set[Name] = field(factory=set)
    minded: set[Name] = field(factory=set)
    constants: list[Any] = field(factory=list)


def watch(predicate: Predicate) -> Reading:
    """Call a predicate on a view that has whatever column it asks for."""
    seen = Reading(constants=list(_constants(predicate)))

    class Everything(ft.View):
        def numbers(self, name: Name) -> Any:
            if isinstance(name, ft.Formula):
                return _Column.of(name(self), set(name.inputs), seen)
            if name not in seen.columns:
                seen.columns.append(name)
            return _Column.of(np.arange(len(self), dtype=float), {name}, seen)

        def __getitem__(self, name: Name) -> Any:
            return self.numbers(name)

        def feature(self, name: Name) -> ft.Feature:
            return ft.Feature(name, "nominal", "pq")

        def codes(self, name: Name) -> Any:
            seen.nominal.add(name)
            return np.asarray(self.numbers(name), np.intp) % 2

        def unknown(self, name: Name) -> Any:
            return np.isnan(self.numbers(name))

    rows = ft.dataset({"a": range(8)}, [0, 1] * 4)
    with quietly(), suppress(Exception):  # The laws report an error, and on real rows.
        predicate(Everything(rows.store, rows.schema, rows.rows, rows.weights))
    return seen


class _Column(np.ndarray[Any, Any]):
    """An array that knows which columns it was computed from, and notes what is done to it."""

    sources: set[Name]
    seen: Reading

    @classmethod
    def of(cls, values: Any, sources: set[Name], seen: Reading) -> "_Column":
        column: _Column = np.asarray(values).view(cls)
        column.sources = sources
        column.seen = seen
        return column

    def __array_finalize__(self, origin: Any) -> None:
        if isinstance(origin, _Column):
            self.sources = origin.sources
            self.seen = origin.seen

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return self._noted(
            ufunc if method == "__call__" else getattr(ufunc, method), inputs, options
        )

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        return self._noted(function, inputs, options)

    def _noted(self, function: Callable[..., Any], inputs: Any, options: Any) -> Any:
        sources: set[Name] = set()

        def plain(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return tuple(map(plain, value))
            if isinstance(value, _Column):
                sources.update(value.sources)
                return np.asarray(value)
            return value

        arguments = plain(inputs)
        options = {key: plain(x) for key, x in options.items()}
        constants = list(_constants(inputs))
        self.seen.constants += constants
        if function in _TESTS_FOR_NAN:
            self.seen.minded |= sources
        if any(isinstance(x, str) for x in constants):
            self.seen.nominal |= sources
        result = function(*arguments, **options)
        return _Column.of(result, sources, self.seen) if isinstance(result, np.ndarray) else result


def _constants(value: Any) -> Iterator[Any]:
    """The numbers and texts in a value, be it a collection or a part with settings."""
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, _Column):
        yield from _constants(np.ravel(value)[:32].tolist())
    elif isinstance(value, str | int | float):
        yield value
    elif isinstance(value, tuple | list):
        for each in value[:32]:
            yield from _constants(each)
    elif attrs.has(type(value)):
        yield from _constants(attrs.astuple(value, recurse=False))
