"""Check a part of your own against the laws of its kind. It needs the `testing` extra.

>>> from functree.testing import check_impurity
>>> check_impurity(lambda p: 1 - (p**2).sum(axis=-1), examples=20)
>>> check_impurity(lambda p: 2 - (p**2).sum(axis=-1), examples=5)
Traceback (most recent call last):
AssertionError: The impurity <lambda> breaks the law zero_when_pure: ...
"""

from functree.core.errors import optional_import

optional_import("hypothesis", "testing")

from functree.testing import laws, strategies  # noqa: E402
from functree.testing.checks.losses import check_loss  # noqa: E402
from functree.testing.checks.monotone import check_monotone  # noqa: E402
from functree.testing.checks.nodes import (  # noqa: E402
    check_criterion,
    check_impurity,
    check_inherit,
    check_predicate,
    check_selector,
    check_splitter,
    check_stop_rule,
    check_target,
)
from functree.testing.checks.samples import check_sample  # noqa: E402
from functree.testing.checks.trees import check_agreement, check_learner, check_pruner  # noqa: E402
from functree.testing.reference import naive_cart  # noqa: E402

__all__ = [
    "check_agreement",
    "check_criterion",
    "check_impurity",
    "check_inherit",
    "check_learner",
    "check_loss",
    "check_monotone",
    "check_predicate",
    "check_pruner",
    "check_sample",
    "check_selector",
    "check_splitter",
    "check_stop_rule",
    "check_target",
    "laws",
    "naive_cart",
    "strategies",
]
