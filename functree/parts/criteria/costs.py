"""The criterion for misclassification costs."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.common import Floats
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.counts import Counts
from functree.parts.criteria.gain import check_impurity_kind, gain
from functree.parts.criteria.impurity import Impurity, Measure, gini
from functree.parts.criteria.table import Table
from functree.targets.classes import CostMatrix, Costs, LabelledCosts, cost_matrix


@frozen(repr=False)
class cost_sensitive(Scorer):
    """Gain under Breiman's altered priors, with `Costs` for the leaves and for pruning.

    Each class counts in proportion to its row of the matrix, summed: the cost of mistaking it.

    >>> tree = ft.cart(ft.datasets.weather(), criterion=ft.cost_sensitive([[0, 1], [5, 0]]))
    >>> tree.prediction, tree.schema.target
    ('no', Costs(matrix=((0.0, 1.0), (5.0, 0.0))))
    """

    matrix: CostMatrix | LabelledCosts = field(converter=cost_matrix)
    impurity: Impurity = field(
        default=gini, validator=lambda _, __, f: check_impurity_kind("impurity", f)
    )

    @property
    def target(self) -> Costs:
        """Leaves of least expected cost."""
        return Costs(self.matrix)

    @property
    def convex(self) -> bool:
        """Whether the impurity declares that it is concave."""
        return Measure.of(self.impurity).concave

    @property
    def reads_rows(self) -> bool:
        """Whether the costs are labelled: only the view has the classes' names."""
        return isinstance(self.matrix, LabelledCosts)

    def scale(self, table: Table) -> float:
        """The parent's impurity under the altered priors."""
        return self._gain(table).scale(table)

    def score(self, table: Table) -> Floats:
        return self._gain(table).score(table)

    def _gain(self, table: Table) -> gain:
        costs = self.target
        if self.reads_rows and not isinstance(table, Counts):
            costs = costs.for_classes(table.view.schema.classes)
        return gain(partial(self._altered, costs))

    def _altered(self, costs: Costs, p: Floats) -> Any:
        altered = p * costs.array(p.shape[-1]).sum(axis=1)
        mass = altered.sum(axis=-1, keepdims=True)
        shares = np.where(mass > 0, altered / np.where(mass > 0, mass, 1), p)
        return mass[..., 0] * Measure.of(self.impurity)(shares, "classification")
