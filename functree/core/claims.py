"""Claims: what a part says about itself, so that a shortcut can be taken in its place.

A part is always called, unless a claim says what may be done instead. A claim speaks only for the
class or the function that made it:

- In a subclass that overrides any method or property, it is None. The subclass may make it again.
- A wrapper does not gain it from `functools.wraps`.

Overrides are looked for at each reading, so one that is assigned to the class later counts too.
"""

from collections.abc import Callable
from functools import lru_cache
from inspect import get_annotations
from operator import attrgetter
from types import MemberDescriptorType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Claim:
    """Marks an attribute of a `Declaring` class as a claim, and gives its value for that class.

    A subclass makes the claim again by plain assignment, or with a property.
    """

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __get__(self, instance: object, owner: type) -> Any:
        return self.value


class _Inherited:
    """Stands in a subclass for the claim of a base class, and gives it only while it holds."""

    def __init__(self, name: str, maker: type) -> None:
        self.name = name
        self.maker = maker

    def __get__(self, instance: object, owner: type) -> Any:
        value = vars(self.maker)[self.name]
        if value and overrides(owner, self.maker):
            return None
        return value.__get__(instance, owner) if isinstance(value, Claim | property) else value


class Declaring:
    """A base for classes that make claims. Each subclass has only those that still hold."""

    __slots__ = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in _claims_of(cls) - get_annotations(cls).keys():
            maker = maker_of(cls, name)
            is_a_field = isinstance(vars(maker)[name], MemberDescriptorType)
            if maker is not cls and not is_a_field:
                setattr(cls, name, _Inherited(name, maker))


def maker_of(kind: type, name: str) -> type:
    """The class, among a class and its bases, that gives it an attribute."""
    having = (base for base in kind.__mro__ if name in vars(base))
    return next(base for base in having if not isinstance(vars(base)[name], _Inherited))


def is_as_recent(kind: type, shortcut: str, method: str) -> bool:
    """Whether a class's shortcut for a method was written with that method, or after it."""
    return issubclass(maker_of(kind, shortcut), maker_of(kind, method))


def inherits(part: object, base: type, *names: str) -> bool:
    """Whether an instance of a base class has these methods from it, unchanged."""
    kind = type(part)
    methods_of = attrgetter(*names)
    return methods_of(kind) == methods_of(base)


def overrides(kind: type, base: type) -> frozenset[str]:
    """The methods and properties of a base class that a subclass has replaced."""
    if kind is base:
        return frozenset()
    names = _behaviour_of(base)
    return frozenset([x for x in names if _unbound(kind, x) is not _unbound(base, x)])


def declare(**claims: Any) -> Callable[[Function], Function]:
    """Give a function the attributes that a class would declare. It stays a plain function."""

    def mark(function: Function) -> Function:
        for name, value in {**claims, "_declared_by": function}.items():
            setattr(function, name, value)
        return function

    return mark


def claim_of(part: object, name: str) -> Any:
    """What any part claims under this name, be it a function or an object; or else None."""
    value = getattr(part, name, None)
    wrapped = getattr(part, "__wrapped__", None)
    if wrapped is None or getattr(part, "_declared_by", None) is part:
        return value
    was_copied = isinstance(value, Claim | _Inherited) or value is getattr(wrapped, name, None)
    return None if was_copied else value


def _claims_of(kind: type) -> set[str]:
    return {
        name
        for base in kind.__mro__
        for name, value in vars(base).items()
        if isinstance(value, Claim)
    }


@lru_cache(maxsize=1024)
def _behaviour_of(kind: Any) -> tuple[str, ...]:
    """The names of methods and properties, but not of claims, nor of printing and comparison."""
    attributes = {name: x for base in reversed(kind.__mro__) for name, x in vars(base).items()}
    claims = _claims_of(kind)
    return tuple(
        name
        for name, value in attributes.items()
        if name == "__call__" or not name.startswith("__")
        if name not in claims
        if hasattr(value, "__get__") and not isinstance(value, MemberDescriptorType)
    )


def _unbound(kind: type, name: str) -> object:
    """A class's attribute as it was written. `getattr` would bind a class method to the class."""
    for base in kind.__mro__:
        if name in (attributes := vars(base)):
            return attributes[name]
    return None
