"""Kernel forms: how a part that reads views tells the engine that it can be done there.

A part gives its form as the claim `kernel_form`. A part that has none is asked, in Python.

| Part | Form |
|---|---|
| Splitter | `Searches` |
| Stop rule | `Limits` |
| Selector | "best" or "best_ratio" |
| Routing | "fractions" or "heaviest" |
| Priority | "weighted_score" |
| Inheritance | `Bounds` |

A target has a form of its own: see `target_form`.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from attrs import frozen

from functree.core.claims import Claim, Declaring, claim_of
from functree.core.common import Floats, Name


class Edges(NamedTuple):
    """Where one column may be cut: at `cuts[e]`, between the values `lows[e]` and `highs[e]`."""

    lows: Floats
    highs: Floats
    cuts: Floats


@frozen(slots=False, eq=False)
class Bins:
    """Cut each column only at its edges."""

    edges: Mapping[Name, Edges]


class DrawnCuts(NamedTuple):
    """Draw `count` tests of each column."""

    tests: int
    seed: int


class Projections(NamedTuple):
    """Draw sums of columns, and try every cut of each."""

    projections: int | None
    terms: int
    seed: int


class Pooling(NamedTuple):
    """The settings of `regularised_subsets`."""

    few: int
    min_weight: float
    smoothing: float
    penalty: float


class Searches(NamedTuple):
    """How each kind of column is searched, if it is, and whether gaps are tried on each side."""

    continuous: Literal["cuts"] | Bins | DrawnCuts | Projections | None = None
    ordinal: Literal["cuts", "multiway"] | DrawnCuts | None = None
    nominal: Literal["subsets", "multiway"] | Pooling | DrawnCuts | None = None
    max_levels: int | None = None
    learns_missing: bool = False

    @classmethod
    def of_all(cls, *forms: Any) -> "Searches | None":
        """The form of several splitters. The kernel makes one search of a column, and no more."""
        if not all(isinstance(form, Searches) for form in forms):
            return None
        if len(forms) > 1 and any(form.learns_missing for form in forms):
            return None
        joined: dict[str, Any] = {}
        for form in forms:
            given = {name: value for name, value in form._asdict().items() if value}
            if given.keys() & joined.keys():
                return None
            joined |= given
        return cls(**joined)


class Splitting(Declaring):
    """A base for splitters that have a form."""

    __slots__ = ()
    kernel_form: Any = Claim()


class Limits(NamedTuple):
    """What a stop rule does before and after the search. Its vetoes are traced."""

    max_depth: float = math.inf
    min_weight: float = 0.0
    min_rows: int = 0
    min_whole_rows: int = 0
    min_gain: float = -math.inf

    @classmethod
    def of_all(cls, forms: Iterable[Any]) -> "Limits | None":
        """The form of several rules: the strictest of each limit."""
        joined = NO_LIMITS
        for form in forms:
            if not isinstance(form, Limits):
                return None
            if joined is NO_LIMITS:
                joined = form
                continue
            joined = cls(
                min(joined.max_depth, form.max_depth),
                max(joined.min_weight, form.min_weight),
                max(joined.min_rows, form.min_rows),
                max(joined.min_whole_rows, form.min_whole_rows),
                max(joined.min_gain, form.min_gain),
            )
        return joined


NO_LIMITS = Limits()


class Bounds(NamedTuple):
    """Hand down a monotone tree's bounds. A sign is 1 if a test's second branch is the higher."""

    signs: Mapping[Name, int]


def kernel_form_of(part: object) -> Any:
    """The form that a part claims, or None."""
    return claim_of(part, "kernel_form")
