"""Claims: what a part says about itself, so that a shortcut can be taken in its place.

A part is always called, unless a claim says what may be done instead. A claim speaks only for the
class or the function that made it:

- A subclass loses it on overriding any method or property, apart from those that the claim is
  known to survive. A claim that is lost is None. The subclass may make it again.
- A wrapper does not gain it from `functools.wraps`.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Claim:
    """Marks an attribute of a `Declaring` class as a claim, and gives its value for that class.

    The value may be a property. `survives` names the methods that it does not depend on. A subclass
    makes the claim again by plain assignment, or with a property.
    """

    def __init__(self, value: Any = None, *, survives: Iterable[str] = ()) -> None:
        self.value = value
        self.survives = frozenset(survives)

    def __get__(self, instance: object, owner: type) -> Any:
        return self.value.__get__(instance, owner) if type(self.value) is property else self.value


class Declaring:
    """A base for classes that make claims. Each subclass keeps only those that still hold."""

    __slots__ = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        claims = _claims_of(cls)
        for name, claim in claims.items():
            maker = next(base for base in cls.__mro__ if name in vars(base))
            unforeseen = overrides(cls, maker) - claim.survives - claims.keys()
            if unforeseen and getattr(cls, name):
                setattr(cls, name, None)


def overrides(kind: type, base: type) -> frozenset[str]:
    """The methods and properties of a base class that a subclass has replaced."""
    return _overrides(kind, base)


@lru_cache(maxsize=1024)
def _overrides(kind: Any, base: Any) -> frozenset[str]:
    own = _attributes(kind)
    return frozenset(
        name
        for name, inherited in _attributes(base).items()
        if _is_behaviour(name, inherited) and own[name] is not inherited
    )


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
    was_copied = isinstance(value, Claim) or value is getattr(wrapped, name, None)
    return None if was_copied else value


def _claims_of(kind: type) -> dict[str, Claim]:
    return {
        name: value
        for base in reversed(kind.__mro__)
        for name, value in vars(base).items()
        if isinstance(value, Claim)
    }


def _attributes(kind: type) -> dict[str, Any]:
    return {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}


def _is_behaviour(name: str, value: object) -> bool:
    """Whether it is a method or a property. Settings are not, nor are printing and comparison."""
    if name.startswith("__") and name != "__call__":
        return False
    return hasattr(value, "__get__") and not isinstance(value, MemberDescriptorType | Claim)
