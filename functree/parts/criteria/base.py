"""What a criterion is, and how a search calls one.

A criterion is any function from a `Table` to one score for each candidate. Higher is better,
scores may be negative, and -inf vetoes. It may also have:

- `scale(table)`: scores tie, and count as zero, within 1e-9 of this. The default is the largest
  finite score in size.
- `convex`: a promise that the best cut lies on a class boundary, and that for two classes or
  regression the best subset is a prefix of the sorted levels. It is never assumed.
- `target`: the target that goes with it, if that is not the default.

`Scorer` has all that a criterion can declare, and `as_scorer` makes any function one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from attrs import field, fields, frozen, has
from numpy.typing import ArrayLike

from functree.core.claims import Claim, Declaring, claim_of
from functree.core.common import Bools, Floats, as_floats, holds, lazy
from functree.core.errors import PartError, a_part, call, check_callable, part_name
from functree.core.view import View
from functree.parts.criteria.counts import Counts, of_one_node, plain_counts
from functree.parts.criteria.table import Table

Criterion = Callable[[Table], ArrayLike]


class Scorer(Declaring):
    """A base for criteria: give `score`, and the criterion also takes plain counts.

    >>> class purest_branch(ft.Scorer):
    ...     def score(self, table):
    ...         return table.proportions.max(axis=(1, 2))
    >>> purest_branch()([[3, 1], [2, 2]])
    0.75
    """

    __slots__ = ()

    convex: Any = Claim(False)
    """The best cut lies where the class changes, and the best subset is a prefix of the levels."""

    target: Any = None
    lower_is_better: Any = False

    reads_rows: Any = False
    """It needs more than sums, so the engine leaves the search to Python without a warning."""

    ignores_absent: Any = Claim()
    """It treats all classes alike, and those absent from a node make no difference to it."""

    sealed: Any = Claim()
    """It is a hashable value that reads nothing outside itself, so one trace serves every fit."""

    def scale(self, table: Table) -> Any:
        """The size against which scores tie; None means the largest of them."""
        return None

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
        if np.ndim(table) == 2:
            return self.score(Counts(sums, task=self.task)).item()
        return self._score_counts(sums)

    def _score_counts(self, sums: Floats) -> Floats:
        """Score `(candidates, branches, classes)`. The candidates need not have the same rows."""
        nodes = [sums] if of_one_node(sums) else list(sums)
        return np.concatenate([self.score(Counts(each, task=self.task)) for each in nodes])

    def __repr__(self) -> str:
        kind: type = type(self)
        settings = fields(kind) if has(kind) else ()
        shown = [part_name(getattr(self, setting.name)) for setting in settings if setting.repr]
        return f"{type(self).__name__}({', '.join(shown)})"


@frozen(repr=False)
class _Completed(Scorer):
    """A plain function as a `Scorer`, with whatever attributes it has been given."""

    function: Criterion
    task: str
    convex: bool
    target: Any
    lower_is_better: bool
    reads_rows: bool
    declared_scale: Callable[[Table], Any] | None

    def score(self, table: Table) -> Any:
        return self.function(table)

    def scale(self, table: Table) -> Any:
        return self.declared_scale and self.declared_scale(table)

    def __repr__(self) -> str:
        return part_name(self.function)


def as_scorer(criterion: Criterion) -> Scorer:
    """Complete a criterion. This is the one place that looks for a plain function's attributes."""
    if isinstance(criterion, Scorer):
        return criterion
    return _Completed(
        criterion,
        task=getattr(criterion, "task", "classification"),
        convex=bool(claim_of(criterion, "convex")),
        target=getattr(criterion, "target", None),
        lower_is_better=getattr(criterion, "lower_is_better", False),
        reads_rows=getattr(criterion, "reads_rows", False),
        declared_scale=getattr(criterion, "scale", None),
    )


def check_criterion_kind(name: str, criterion: object) -> None:
    """Require a callable that is not known to be an impurity, or to score the wrong way round."""
    if isinstance(criterion, str):
        raise PartError(
            f"{name} must be a function or a callable part, not {criterion!r}. To choose an "
            "impurity, pass impurity=ft.entropy to cart, or criterion=ft.gain(ft.entropy)."
        )
    check_callable(name, criterion)
    assert callable(criterion)
    if hasattr(criterion, "concave"):
        impurity = part_name(criterion)
        raise PartError(f"{name} is given the impurity {impurity}; pass ft.gain({impurity}).")
    if as_scorer(criterion).lower_is_better:
        raise PartError(
            f"{name} is given {part_name(criterion)}, for which lower is better, but the highest "
            "score wins. Pass a gain, such as ft.gain(ft.gini)."
        )


def a_criterion(_: Any, setting: Any, value: Any) -> None:
    """The attrs validator of `check_criterion_kind`."""
    check_criterion_kind(setting.name, value)


@frozen(slots=False, repr=False, getstate_setstate=True)
class Wrapper(Scorer):
    """A base for criteria that adjust another, and keep its task, target and scale."""

    criterion: Criterion = field(validator=a_criterion)

    @lazy
    def _inner(self) -> Scorer:
        return as_scorer(self.criterion)

    @property
    def task(self) -> str:
        return self._inner.task

    @property
    def target(self) -> Any:
        """The inner criterion's target, if it has one."""
        return self._inner.target

    @property
    def reads_rows(self) -> Any:
        return self._inner.reads_rows

    def scale(self, table: Table) -> Any:
        """The inner criterion's scale, if it has one."""
        return self._inner.scale(table)


def scores_of(criterion: Criterion, table: Table) -> Floats:
    """Call a criterion, and check what it returns."""
    if type(criterion) is vetoed:  # It checks its own parts.
        return criterion.score(table)
    try:
        scores = np.asanyarray(call("criterion", criterion, table))
    except TypeError as error:
        if "operand" in str(error) and type(table).__name__ in str(error):
            error.add_note("A criterion gets a table. If this is an impurity, wrap it in ft.gain.")
        raise
    if scores.shape != (len(table),) or scores.dtype.kind not in "fiub":
        raise PartError(
            f"The criterion {part_name(criterion)} must give one score for each candidate, shape "
            f"({len(table)},), but gave {scores.dtype} of shape {scores.shape}."
        )
    if not holds(scores < np.inf):
        raise PartError(
            f"The criterion {part_name(criterion)} gave NaN or +inf; each score must be finite, "
            "or -inf to veto. Mind branches of weight 0."
        )
    return as_floats(scores)


def scale_of(criterion: Criterion, table: Table, scores: Floats) -> float:
    """The size against which scores count as tied."""
    if (size := as_scorer(criterion).scale(table)) is None:
        return float(largest(scores))
    return abs(float(size))


def scales_of(criterion: Criterion, table: Table, grid: Floats) -> float | Floats:
    """The same for each row of scores, so that it does not matter which columns share a table."""
    size = as_scorer(criterion).scale(table)
    return largest(grid) if size is None else abs(float(size))


@singledispatch
def largest(scores: Floats) -> Any:
    """The default scale: the largest finite score in size, along the last axis.

    To the engine's tracer, which knows one candidate at a time, it is that candidate's own.
    """
    return abs(scores).max(axis=-1, initial=0, where=scores > -np.inf)


def vetoes_of(veto: Callable[[Table], Bools | None], table: Table) -> Bools | None:
    """Call a veto, and check what it returns."""
    if (answer := call("veto", veto, table)) is None:
        return None
    mask = np.asanyarray(answer)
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
        return bool(self._inner.convex)

    @property
    def sealed(self) -> bool:
        return bool(self._inner.sealed and claim_of(self.veto, "sealed"))

    @property
    def ignores_absent(self) -> bool:
        return bool(self._inner.ignores_absent and claim_of(self.veto, "ignores_absent"))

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

    reads_rows = True
    function: Callable[[View, tuple[View, ...]], float] = field(validator=a_part)

    def score(self, table: Table) -> Floats:
        parts = map(table.children, range(len(table)))
        return np.array([call("criterion", self.function, table.view, views) for views in parts])
