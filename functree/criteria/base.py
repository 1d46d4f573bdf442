"""What a criterion is, and how a search calls one.

A criterion is any function from a `Table` to one score for each candidate. Higher is better,
scores may be negative, and -inf vetoes. It may also have:

- `scale(table)`: scores tie, and count as zero, within 1e-9 of this. The default is the largest
  finite score in size.
- `convex`: a promise that the best cut lies on a class boundary, and that for two classes or
  regression the best subset is a prefix of the sorted levels. It is never assumed.
- `target`: the target that goes with it, if that is not the default.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import field, fields, frozen
from numpy.typing import ArrayLike

from functree.common import Bools, Floats
from functree.core.view import View
from functree.criteria.counts import Counts, of_one_node, plain_counts
from functree.criteria.table import Table
from functree.errors import PartError, a_part, call, check_callable, part_name

Criterion = Callable[[Table], ArrayLike]


class Scorer:
    """A base for criteria: give `score`, and the criterion also takes plain counts.

    >>> class purest_branch(ft.Scorer):
    ...     def score(self, table):
    ...         return table.proportions.max(axis=(1, 2))
    >>> purest_branch()([[3, 1], [2, 2]])
    0.75
    """

    __slots__ = ()

    @property
    def task(self) -> str:
        """How to read plain counts."""
        return "classification"

    def score(self, table: Table) -> Floats:
        """One score for each candidate."""
        raise NotImplementedError

    def __call__(self, table: Table | ArrayLike) -> Any:
        if isinstance(table, Table):
            return self.score(table)
        sums = plain_counts(table, self.task)
        nodes = [sums] if of_one_node(sums) else list(sums)
        scores = np.concatenate([self.score(Counts(each, task=self.task)) for each in nodes])
        return scores.item() if np.ndim(table) == 2 else scores

    def __repr__(self) -> str:
        settings = fields(type(self)) if hasattr(self, "__attrs_attrs__") else ()  # type: ignore[arg-type]
        shown = [part_name(getattr(self, setting.name)) for setting in settings if setting.repr]
        return f"{type(self).__name__}({', '.join(shown)})"


def check_criterion_kind(name: str, criterion: object) -> None:
    """Require a callable that is not known to be an impurity, or to score the wrong way round."""
    check_callable(name, criterion)
    if hasattr(criterion, "concave"):
        impurity = part_name(criterion)
        raise PartError(f"{name} is given the impurity {impurity}; pass ft.gain({impurity}).")
    if getattr(criterion, "lower_is_better", False):
        raise PartError(
            f"{name} is given {part_name(criterion)}, for which lower is better, but the highest "
            "score wins. Pass a gain, such as ft.gain(ft.gini)."
        )


def a_criterion(_: Any, setting: Any, value: Any) -> None:
    """The attrs validator of `check_criterion_kind`."""
    check_criterion_kind(setting.name, value)


@frozen(repr=False)
class Wrapper(Scorer):
    """A base for criteria that adjust another, and keep its task, target and scale."""

    criterion: Criterion = field(validator=a_criterion)

    @property
    def task(self) -> str:
        return getattr(self.criterion, "task", "classification")

    @property
    def target(self) -> Any:
        """The inner criterion's target, if it has one."""
        return getattr(self.criterion, "target", None)

    def scale(self, table: Table) -> float | None:
        """The inner criterion's scale, if it has one."""
        scale = getattr(self.criterion, "scale", None)
        return None if scale is None else scale(table)


def scores_of(criterion: Criterion, table: Table) -> Floats:
    """Call a criterion, and check what it returns."""
    if type(criterion) is vetoed:
        return criterion.score(table)  # It checks the criterion within.
    try:
        scores = np.asarray(call("criterion", criterion, table))
    except TypeError as error:
        if "operand" in str(error) and type(table).__name__ in str(error):
            error.add_note("A criterion gets a table. If this is an impurity, wrap it in ft.gain.")
        raise
    if scores.shape != (len(table),) or scores.dtype.kind not in "fiub":
        raise PartError(
            f"The criterion {part_name(criterion)} must give one score for each candidate, shape "
            f"({len(table)},), but gave {scores.dtype} of shape {scores.shape}."
        )
    if not scores.item(scores.argmax()) < np.inf:  # argmax finds a NaN too.
        raise PartError(
            f"The criterion {part_name(criterion)} gave NaN or +inf; each score must be finite, "
            "or -inf to veto. Mind branches of weight 0."
        )
    return scores.astype(float, copy=False)


def scale_of(criterion: Criterion, table: Table, scores: Floats) -> float:
    """The size against which scores count as tied."""
    scale = getattr(criterion, "scale", None)
    if scale is None or (size := scale(table)) is None:
        return float(abs(scores).max(initial=0, where=scores > -np.inf))
    return abs(float(size))


def vetoes_of(veto: Callable[[Table], Bools | None], table: Table) -> Bools | None:
    """Call a veto, and check what it returns."""
    if (answer := call("veto", veto, table)) is None:
        return None
    mask = np.asarray(answer)
    if mask.dtype != bool or mask.shape != (len(table),):
        raise PartError(
            f"The veto {part_name(veto)} must give None, or one boolean for each candidate, shape "
            f"({len(table)},), but gave {mask.dtype} of shape {mask.shape}."
        )
    return mask


@frozen(repr=False)
class vetoed(Wrapper):
    """A criterion that gives -inf wherever `veto(table)` is true; None vetoes nothing.

    >>> shallow = ft.vetoed(ft.gain(ft.gini), lambda table: table.features == "outlook")
    >>> ft.grow(ft.datasets.weather(), criterion=shallow).predicate.feature
    'humidity'
    """

    veto: Callable[[Table], Bools | None] = field(validator=a_part)

    @property
    def convex(self) -> bool:
        """As the inner criterion. Under a veto, only `subsets` may miss the best, as rpart does."""
        return getattr(self.criterion, "convex", False)

    def score(self, table: Table) -> Floats:
        scores = scores_of(self.criterion, table)
        forbidden = vetoes_of(self.veto, table)
        return scores if forbidden is None else np.where(forbidden, -np.inf, scores)


@frozen(repr=False)
class on_views(Scorer):
    """The slow path: a criterion from `function(parent, children)`, called on the views themselves.

    It costs a partition for every candidate, so a threshold search takes time n^2.

    >>> def fewer_errors(parent, children):
    ...     return parent.summary.loss - sum(child.summary.loss for child in children if len(child))
    >>> ft.grow(ft.datasets.tan_loan(), criterion=ft.on_views(fewer_errors)).weight
    10.0
    """

    function: Callable[[View, tuple[View, ...]], float] = field(validator=a_part)

    def score(self, table: Table) -> Floats:
        parts = map(table.children, range(len(table)))
        return np.array([call("criterion", self.function, table.view, views) for views in parts])
