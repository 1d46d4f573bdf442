"""Pickles that name this package's classes and functions as the manual does.

`pickle` names each by the file that defines it, so a file could never move. Here the name is
replaced by a stand-in, which unpickles as `pkgutil.resolve_name("functree.stop:max_depth")`.
Whatever is not ours is left to the pickler, so a user's parts fare as they would anywhere else.
"""

import operator
import sys
from collections.abc import Mapping
from functools import cache, partial
from pkgutil import resolve_name
from types import MethodType, ModuleType, NoneType
from typing import Any, Self, SupportsIndex

_PLAIN = frozenset([NoneType, bool, int, float, str, bytes])
_PROTOCOL = 2  # The first whose recipes serve classes with slots. Any protocol can write them.


class PickledByPublicNames:
    """A base for values that are pickled by public names, with all of ours that they hold."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return _in_public_names(super().__reduce_ex__(_PROTOCOL))

    def __copy__(self) -> Self:
        # `copy.copy` would otherwise leave the stand-ins in the copy.
        copied: Any = object.__new__(type(self))
        copied.__setstate__(self.__getstate__())
        return copied  # type: ignore[no-any-return]


class _StandIn:
    """Unpickles as what its recipe makes, which is the result of some `__reduce__`."""

    def __init__(self, *recipe: Any) -> None:
        self._recipe = recipe

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


def _in_public_names(recipe: Any) -> tuple[Any, ...]:
    make, arguments, *rest = recipe
    # Only an argument can be a stand-in, so the function that makes the value becomes one.
    return operator.call, _public((make, *arguments)), *map(_public, rest)


def _public(value: Any) -> Any:
    """The value, with a stand-in for each part of it that has a public name or a public class."""
    kind = type(value)
    if _needs_no_stand_in(kind):
        return value
    if kind is tuple or kind is list:
        # One that stays the same object is pickled once, however many values share it.
        is_done = all(map(_needs_no_stand_in, set(map(type, value))))
        return value if is_done else kind(map(_public, value))
    if kind is dict:
        return {_public(key): _public(item) for key, item in value.items()}
    names = _public_names("functree.sklearn" in sys.modules)
    if id(value) in names:
        return names[id(value)]
    owner = type(value.__self__) if kind is MethodType else kind
    if id(owner) in names or kind is partial:
        recipe = value.__reduce_ex__(_PROTOCOL)
        return value if isinstance(recipe, str) else _StandIn(*_in_public_names(recipe))
    return value


def _needs_no_stand_in(kind: type) -> bool:
    return kind in _PLAIN or issubclass(kind, PickledByPublicNames)


@cache
def _public_names(with_estimators: bool) -> Mapping[int, _StandIn]:
    """A stand-in for each public class and function, by its `id`."""
    namespaces = [sys.modules["functree"]]
    if with_estimators:
        namespaces.append(sys.modules["functree.sklearn"])
    names: dict[int, _StandIn] = {}
    for namespace in namespaces:
        for name in namespace.__all__:
            value = getattr(namespace, name)
            if isinstance(value, ModuleType):
                namespaces.append(value)
            elif callable(value):
                path = f"{namespace.__name__}:{name}"
                names.setdefault(id(value), _StandIn(resolve_name, (path,)))
    return names
