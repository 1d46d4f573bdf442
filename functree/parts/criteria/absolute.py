"""The criterion of absolute error."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from functree.core.common import Floats
from functree.core.errors import PartError
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.table import Table
from functree.targets.numbers import Median


@frozen(repr=False)
class absolute_error(Scorer):
    """The fall in mean absolute deviation from the median. It brings `Median` leaves with it.

    No fixed set of sums gives a median, so a threshold search takes time rows x distinct targets.

    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 4.0, 1.0, 9.0], weights=[1, 3, 3, 1])
    >>> ft.cart(data, criterion=ft.absolute_error()).predicate
    Threshold(feature='x', value=3.5)
    """

    target = Median()
    reads_rows = True

    @property
    def task(self) -> str:
        return "regression"

    def scale(self, table: Table) -> float:
        """The parent's mean absolute deviation."""
        return Median().summarise(table.view).loss / table.weight

    def score(self, table: Table) -> Floats:
        view = table.view
        if view.schema.task != "regression" or view.y.ndim > 1:
            task = view.schema.task.replace("regression", "several outputs")
            raise PartError(f"The criterion {self!r} is for regression, not {task}.")
        # Between two neighbouring targets, the rows on the lighter side cross the gap to reach the
        # median. So the total deviation is the sum over gaps of gap x min(below, above).
        values = np.unique(view.y)
        lows = values[:-1]
        gaps = np.diff(values)
        weights = table.weights[..., None]
        saved = np.zeros(len(table))
        step = max(1, 200_000 // max(weights.size, len(view) * len(table.tested)))
        for at in range(0, len(gaps), step):
            below = table.tally((view.y[:, None] <= lows[at : at + step]) * view.weights[:, None])
            above = weights - below
            together = np.minimum(below.sum(axis=1), above.sum(axis=1))
            saved += (together - np.minimum(below, above).sum(axis=1)) @ gaps[at : at + step]
        return saved / table.weight
