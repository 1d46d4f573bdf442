"""The laws, in one module for each kind of part.

A law is a plain function of a part and an example. Its docstring makes a claim, and it raises an
`AssertionError` if the example refutes it. A module's `LAWS` bind every part of its kind, and the
`advice` in its `CONTRACT` only warns. Its other laws are asked for through `also=`.

>>> from functree.testing import laws
>>> laws.impurity.symmetric(lambda p: p[..., 0] * p[..., 1] ** 2, p=np.array([0.25, 0.75]))
Traceback (most recent call last):
AssertionError: It gives 0.140625 for [0.25, 0.75], but 0.046875 for [0.75, 0.25].
"""

from functree.testing.laws import (
    criterion,
    impurity,
    inherit,
    learner,
    loss,
    predicate,
    pruner,
    sample,
    selector,
    splitter,
    stop_rule,
    target,
)

__all__ = [
    "criterion",
    "impurity",
    "inherit",
    "learner",
    "loss",
    "predicate",
    "pruner",
    "sample",
    "selector",
    "splitter",
    "stop_rule",
    "target",
]
