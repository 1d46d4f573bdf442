"""The loss and the test that only converted models need."""

from __future__ import annotations

from collections.abc import Hashable
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from functree.algorithms.ensembles.losses import Logistic, Loss
from functree.core.common import Floats, Ints, Name, as_tuple, lazy
from functree.core.errors import one_of
from functree.core.schema import Schema
from functree.core.view import View
from functree.tree.predicates import Levels
from functree.tree.words import levels_text


@frozen
class Objective(Loss):
    """Another library's loss for numbers. It turns raw scores into predictions, but cannot fit.

    - `name`: what that library calls it.
    - `link`: the raw score is the prediction's "identity", "log" or "logit". With "sorted", a
      row's predictions are its raw scores in rising order, so that quantiles do not cross.

    >>> ft.exchange.Objective("reg:gamma", "log").answer(np.zeros(1))
    array([1.])
    """

    name: str
    link: str = field(validator=one_of("identity", "log", "logit", "sorted"))

    def answer(self, raw: Floats) -> Floats:
        if self.link == "logit":
            return Logistic().answer(raw.ravel())[:, 1].reshape(raw.shape)
        if self.link == "sorted":
            return np.sort(raw, axis=1)
        return np.exp(raw) if self.link == "log" else raw


@frozen(slots=False, getstate_setstate=True)
class Among:
    """XGBoost's test of a nominal column. Unlike `Levels`, it does not take a new level for a gap.

    - `feature`: the column.
    - `levels`: those that take the second branch. All others take the first, new ones too.

    >>> ft.exchange.Among("outlook", ["overcast"])(ft.datasets.weather())[:4]
    array([0, 0, 1, 0])
    """

    branches: ClassVar[int] = 2
    feature: Name
    levels: tuple[Hashable, ...] = field(converter=as_tuple)

    @lazy
    def _listed(self) -> Levels:
        return Levels(self.feature, [self.levels])

    def __call__(self, view: View) -> Ints:
        is_listed = self._listed(view) == 0
        return np.where(view.unknown(self.feature), -1, is_listed)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        condition = levels_text(self.feature, self.levels, full=True)
        return condition if branch else f"not ({condition})"
