"""What a part that reads views says it does, so that the engine's kernel can do it instead.

Such a part cannot be traced, so it has an attribute `kernel_form`. That is `Searches` for a
splitter, `Limits` for a stop rule, and "best" or "best_ratio" for a selector. Without one, or with
None, Python drives the growth.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple

from functree.core.protocols import Declaring


class Searches(NamedTuple):
    """How each kind of column is searched, if it is."""

    continuous: Literal["cuts"] | None = None
    ordinal: Literal["cuts", "multiway"] | None = None
    nominal: Literal["subsets", "multiway"] | None = None
    max_levels: int | None = None

    @classmethod
    @cache
    def of_all(cls, *forms: "Searches | None") -> "Searches | None":
        """The form of several splitters. The kernel makes one search of a column, and no more."""
        joined = cls()
        for form in forms:
            if form is None or any(a and b for a, b in zip(joined, form, strict=True)):
                return None
            joined = cls._make(a or b for a, b in zip(joined, form, strict=True))
        return joined


class Splitting(Declaring):
    """A base for splitters that have a form, which a subclass loses if it searches anew."""

    __slots__ = ()
    kernel_form: Any = None
    _rests_on: ClassVar[Mapping[str, tuple[str, ...]]] = {"kernel_form": ("__call__",)}


class Limits(NamedTuple):
    """What a stop rule does before and after the search. Its vetoes are traced."""

    max_depth: float = math.inf
    min_weight: float = 0.0
    min_rows: int = 0
    min_whole_rows: int = 0
    min_gain: float = -math.inf

    @classmethod
    def of_all(cls, forms: Iterable["Limits | None"]) -> "Limits | None":
        """The form of several rules: the strictest of each limit."""
        joined = cls()
        for form in forms:
            if form is None:
                return None
            joined = cls._make([min(joined[0], form[0]), *map(max, joined[1:], form[1:])])
        return joined


def kernel_form_of(part: object) -> Any:
    """The form of a splitter or a selector, if it declares one."""
    # `functools.wraps` copies a function's claims to a wrapper that may do anything.
    return None if hasattr(part, "__wrapped__") else getattr(part, "kernel_form", None)
