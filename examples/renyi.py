"""Checking an impurity

Is Rényi entropy a sound impurity? The checker finds that at order 5 it is not concave, and a law of
our own shows what that costs.

Paper: Rényi (1961), *On measures of entropy and information*.
"""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np

import functree as ft
from functree.testing import check_criterion, check_impurity


def renyi(p: np.ndarray) -> np.ndarray:
    return np.log2((p**5).sum(axis=-1)) / (1 - 5)


def complaint(check: Callable[..., None], part: object, **options: object) -> str:
    try:
        check(part, examples=50, **options)
    except AssertionError as error:
        return str(error)
    return "No law is broken."


# It is not concave,
report = complaint(check_impurity, renyi)
print(report, end="\n\n")
assert "breaks the law concave" in report

# though it obeys every other law.
check_impurity(renyi, waive=["concave"], examples=50)


# What that costs: a split can seem to lose information. This is a law of our own.
def never_negative(criterion: ft.Scorer, view: ft.View) -> None:
    """No split scores below zero."""
    for found in ft.binary(view, criterion):
        assert found.score > -1e-9, f"{found.table.sums[0].tolist()} scores {found.score:.4f}."


report = complaint(check_criterion, ft.gain(renyi), also=[never_negative])
print(report, end="\n\n")
assert "breaks the law never_negative" in report

# Shannon's entropy, the limit at order 1, has no such split.
report = complaint(check_criterion, ft.gain(ft.entropy), also=[never_negative])
print("gain(entropy):", report)
assert report == "No law is broken."

share = np.linspace(0, 1, 201)
proportions = np.column_stack([share, 1 - share])
_, ax = plt.subplots(layout="constrained")
ax.plot(share, ft.entropy(proportions), label="Shannon")
ax.plot(share, renyi(proportions), label="Rényi, order 5")
ax.set(xlabel="share of the first class", ylabel="bits")
ax.legend(loc="lower center")
plt.show()
