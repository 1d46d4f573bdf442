"""The one way into the engine. Nothing here imports numba until a kernel is needed."""

from collections.abc import Callable
from typing import Any

from attrs import evolve, field, frozen

from functree.core.common import Floats
from functree.core.errors import FunctreeError, PartError, check_choice, optional_import, warn
from functree.core.order import Order
from functree.core.view import View, check_view, in_context
from functree.engine.available import numba_installed
from functree.growth.decide import Parts
from functree.tree.nodes import Tree

_STRICT = "With strict=True, growth must be wholly in the kernel"


def compiled(view: View, *, strict: bool = False) -> View:
    """The same view, on which growth and prediction run as machine code and give the same tree.

    Views made from it inherit that, so folds, pruners and your own learners gain too. It needs
    numba, from the extra `fast`. Impurities, criteria and vetoes are traced from their NumPy; one
    that cannot be runs in Python, with a warning. Python also drives any growth whose other parts
    the kernel does not know. With `strict`, either of those is a `PartError` instead.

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
    return in_context(view, engine=Compiled(strict))


def with_engine(view: View, wanted: bool | None) -> View:
    """Turn the engine on or off for one fit of many trees. None is on if numba is installed."""
    check_choice("compiled", wanted, [None, True, False])
    if wanted is False or not (wanted or numba_installed()):
        return in_context(view, engine=None)
    optional_import("numba", "fast")
    strict = isinstance(view.context.engine, Compiled) and view.context.engine.strict
    return in_context(view, engine=Compiled(strict, traces={}))


@frozen
class Compiled:
    """The engine that a view carries.

    Within an ensemble's fit it keeps `traces`, and within a growth that Python drives, a `sweeper`.
    """

    strict: bool
    traces: dict[Any, Any] | None = field(default=None, eq=False, repr=False)
    sweeper: Any = field(default=None, eq=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.strict, None if self.traces is None else {})

    def grow(self, root: View, parts: Parts, in_python: Callable[[View], Tree]) -> Tree:
        """Grow in the kernel if it can be done, and otherwise let Python drive."""
        optional_import("numba", "fast")
        from functree.engine.growth import Formless, grow_in_kernel
        from functree.engine.loops import Untraced
        from functree.engine.sweeps import Sweeper

        fault = reason = None
        try:
            if tree := grow_in_kernel(root, parts, self.traces):
                return tree
        except Formless as error:
            reason = str(error)
        except Untraced as error:
            # If the part is simply wrong, even strictness gives way to Python's own error.
            fault, reason = (
                error,
                None if isinstance(error.__cause__, FunctreeError) else str(error),
            )
        if self.strict and reason:
            raise PartError(f"{_STRICT}, but {reason}.")
        sweeper = Sweeper(parts, root.schema.target, self.traces)
        sweeper.fault = fault
        engine = evolve(self, sweeper=None if parts.criterion.reads_rows else sweeper)
        tree = in_python(in_context(root, engine=engine))
        # These come afterwards, so that a part that is simply wrong gets Python's error alone.
        if self.strict:
            reason = str(sweeper.fault or "a number there was too large or small for float64")
            raise PartError(f"{_STRICT}, but {reason}.")
        if sweeper.fault:
            warn(f"Growth ran in Python, which is slower, because {sweeper.fault}.")
        return tree

    def search(self, view: View, criterion: Any, form: Any) -> Any:
        return None

    def sweep(
        self, view: View, criterion: Any, order: Order, block: slice
    ) -> tuple[Floats, Floats] | None:
        """The scores of a block of columns' cuts, if the criterion is that of this growth."""
        if self.sweeper is None or criterion is not self.sweeper.parts.criterion:
            return None
        return self.sweeper.scores(view, order, block)  # type: ignore[no-any-return]
