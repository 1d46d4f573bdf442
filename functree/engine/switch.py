"""The one way into the engine. Nothing here imports numba until a kernel is needed."""

import time
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from attrs import evolve, field, frozen

from functree.core.common import Floats, Ints
from functree.core.errors import PartError, check_choice, optional_import
from functree.core.forms import Searches
from functree.core.view import View, check_view, in_context
from functree.engine.available import can_run, numba_fault, numba_installed
from functree.engine.clock import Clock
from functree.growth.decide import Parts
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.table import Branchings
from functree.tree.nodes import Tree

# A table of fewer cells grows its tree in Python sooner than numba is imported.
_FEWEST_CELLS = 2000


def compiled(view: View, *, strict: bool = False) -> View:
    """The same view, on which growth and prediction run as machine code and give the same tree.

    `dataset` does this by itself for all but tiny tables. Views made from it inherit that, so
    folds, pruners and your own learners gain too. Criteria and vetoes are traced from their NumPy.
    The kernel calls any other part of yours in Python, and takes the remaining steps itself. It
    needs numba, from the extra `fast`.

    - `view`: any view.
    - `strict`: raise a `PartError` if any step of growth would be taken in Python.

    >>> def tsallis(p):
    ...     return 2 * (1 - (p**1.5).sum(axis=-1))
    >>> data = ft.datasets.weather()
    >>> fast = ft.compiled(data, strict=True)
    >>> ft.equivalent(ft.cart(fast, impurity=tsallis), ft.cart(data, impurity=tsallis))
    True
    """
    check_view("view", view)
    check_choice("strict", strict, [True, False])
    optional_import("numba", "fast")
    return in_context(view, engine=Compiled(strict), compiled=True)


def with_default_engine(view: View, wanted: bool | None) -> View:
    """Turn the engine on or off for a new table. None is on, unless the table is tiny.

    This does not import numba. If it turns out to be broken, growth falls back to Python.
    """
    check_choice("compiled", wanted, [None, True, False])
    if wanted is not None:
        return compiled(view) if wanted else in_context(view, compiled=False)
    is_tiny = len(view) * len(view.schema.features) < _FEWEST_CELLS
    if is_tiny or not numba_installed():
        return view
    return in_context(view, engine=Compiled(strict=False))


def with_engine(view: View, wanted: bool | None) -> View:
    """Turn the engine on or off for one fit of many trees.

    None does as the user asked for the view. If they did not say, it is on where numba works,
    even for a tiny table, since many trees repay the import.
    """
    check_choice("compiled", wanted, [None, True, False])
    if wanted:
        optional_import("numba", "fast")
    if wanted is None:
        wanted = view.context.compiled
    engine = view.context.engine if isinstance(view.context.engine, Compiled) else Compiled(False)
    if wanted is not False and engine.can_run(asked=bool(wanted)):
        return in_context(view, engine=evolve(engine, traces=[], growers=[]), compiled=wanted)
    return in_context(view, engine=None, compiled=False)


@frozen
class Compiled:
    """The engine that a view carries.

    Within an ensemble's fit it keeps the `traces` and the `growers` that the trees share. Within a
    growth, `growing` holds what serves the searches that its parts call.
    """

    strict: bool
    traces: list[Any] | None = field(default=None, eq=False, repr=False)
    growers: list[Any] | None = field(default=None, eq=False, repr=False)
    growing: list[Any] = field(factory=list, eq=False, repr=False, kw_only=True)
    clock: Clock | None = field(default=None, eq=False, repr=False, kw_only=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.strict,) if self.traces is None else (self.strict, [], [])

    def can_run(self, asked: bool) -> bool:
        """Whether the kernels can run here. If they cannot, the user is told why."""
        if self.strict and (fault := numba_fault()):
            raise PartError(f"With strict=True, growth must be in the kernel, but {fault}.")
        return can_run("Growth", asked=asked)

    def grow(self, root: View, parts: Parts) -> Tree | None:
        """The tree that Python would grow, or None if the kernels cannot run here."""
        if not self.can_run(asked=bool(root.context.compiled)):
            return None
        grower = _grower().take(self.growers)
        start = time.perf_counter()
        try:
            tree: Tree = grower.grow(root, parts, self)
            return tree
        finally:
            grower.put_away(self.growers)
            if self.clock:
                self.clock.seconds_growing += time.perf_counter() - start

    def within_growth(self, guests: Any) -> "Compiled":
        """The engine of the views that a growth's parts are given."""
        return Compiled(self.strict, self.traces, growing=[guests])

    def leaves_of(self, tree: Tree, view: View) -> Ints | None:
        """Each row's leaf, if this fit has just grown the tree on these rows and divided none."""
        leaves: Ints | None = self.growers[-1].leaves_of(tree, view) if self.growers else None
        return leaves

    def search(self, view: View, criterion: Criterion, form: Searches) -> Any:
        """The candidates of a splitter that has this form, or None to leave it to Python."""
        return (calls := _calls()) and calls.search(view, criterion, form, self.growing)

    def sweep(self, view: View, criterion: Criterion, values: Floats | None) -> Any:
        """The same for `sweep`."""
        return (calls := _calls()) and calls.sweep(view, criterion, values, self.growing)

    def score(self, table: Branchings, criterion: Criterion) -> Any:
        """The same for `score`."""
        return (calls := _calls()) and calls.score(table, criterion, self.growing)


@cache
def _grower() -> Any:
    """Import it just once, for even a repeated import would show in a small fit."""
    from functree.engine.growth import Grower

    return Grower


@cache
def _calls() -> ModuleType | None:
    """The module that makes those searches, if the kernels can run here."""
    return None if numba_fault() else import_module("functree.engine.calls")
