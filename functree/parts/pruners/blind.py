"""Which functions of a tree are known to learn from no rows."""

from typing import Any

from toolz.functoolz import Compose

from functree.parts.pruners import estimates
from functree.parts.pruners.complexity import cost_complexity
from functree.parts.pruners.replace import collapse, replacement

_FROM_THE_TREE = (
    estimates.resubstitution,
    estimates.pessimistic,
    estimates.mdl,
    estimates.upper_bound,
    estimates.c45_bound,
)


def reads_only_the_tree(f: Any) -> bool:
    """Whether f is a built-in pruner that takes no rows, or a `compose` of such pruners.

    Any other function, and any subclass, may hold rows where they cannot be seen.
    """
    if type(f) is Compose:
        return all(map(reads_only_the_tree, (f.first, *f.funcs)))
    if type(f) is replacement:
        return type(f.estimate) in _FROM_THE_TREE
    return f is collapse or type(f) is cost_complexity
