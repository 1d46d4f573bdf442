"""What a predicate is, and how its optional attributes are read.

A predicate is any function from a view to the branch of each row, with -1 for unknown; a boolean
result means branches 0 and 1. It may also have:

- `branches`: how many it has, if not two;
- `feature`, or `features` if there are several: the columns that it reads;
- `describe(branch, schema)`: the condition of one branch, in words.

A tree holds the user's own object, so these functions complete it instead of a wrapper.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from functree.core.common import Name
from functree.core.errors import call, part_name
from functree.core.schema import Schema

Predicate = Callable[[Any], ArrayLike]


def branch_count(predicate: Predicate, default: int = 2) -> int:
    """How many branches a predicate has."""
    return getattr(predicate, "branches", default)


def feature_of(predicate: Predicate) -> Name:
    """The one column that a predicate says it reads, or else None."""
    return getattr(predicate, "feature", None)


def features_of(predicate: Predicate) -> tuple[Name, ...]:
    """The columns that a predicate says it reads."""
    if hasattr(predicate, "feature"):
        return (predicate.feature,)
    return tuple(getattr(predicate, "features", ()))


def describe(predicate: Predicate, branch: int, schema: Schema) -> str:
    """Put one branch of any predicate in words.

    >>> ft.describe(ft.Threshold("age", 17.5), 1, ft.Leaf("adult").schema)
    'age > 17.5'
    """
    if hasattr(predicate, "describe"):
        return str(call("predicate's", predicate.describe, branch, schema))
    return f"{part_name(predicate)} = {branch}"
