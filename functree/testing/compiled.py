"""Growing once in Python and once in the kernel, with no quiet way back from the second."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from attrs import field, frozen
from hypothesis import assume, reject

import functree as ft
from functree.core.errors import optional_import
from functree.core.view import in_context
from functree.engine.switch import Compiled
from functree.growth.decide import Parts
from functree.testing.claims import ROUNDING, require_same_tree
from functree.tree.learner import Learner


@frozen
class _Witness(Compiled):
    """An engine that never lets Python drive, and keeps what it grew."""

    grown: list[ft.Tree] = field(factory=list, eq=False)

    def grow(self, root: ft.View, parts: Parts, in_python: Callable[[ft.View], ft.Tree]) -> ft.Tree:
        optional_import("numba", "fast")
        from functree.engine.growth import Formless, grow_in_kernel
        from functree.engine.loops import Untraced

        try:
            tree = grow_in_kernel(root, parts, None)
        except (Formless, Untraced) as error:
            raise AssertionError(f"It does not compile: {error}.") from None
        if tree is None:  # These numbers are beyond the kernel, so the example proves nothing.
            reject()
        self.grown.append(tree)
        return tree


def require_same_compiled(learner: Learner, view: ft.View) -> None:
    """Require that a learner grows in the kernel, and gets Python's tree with Python's scores."""
    engine = _Witness(strict=True)
    plain, fast = (learner(in_context(view, engine=each)) for each in (None, engine))
    if not engine.grown:
        assume(plain.children)
        raise AssertionError("It does not compile: no view made from its own reaches `grow`.")
    require_same_tree(plain, fast, view, lambda: "Compiled, it grows:")
    pairs = zip(ft.paths(plain), ft.nodes(fast), strict=True)
    scores = {
        at: (a.notes.get("score", 0), b.notes.get("score", 0))
        for (at, a), b in pairs
        if isinstance(a, ft.Split) and isinstance(b, ft.Split)
    }
    # A score may be the residue of a difference between terms as large as these.
    noise = ROUNDING * max([abs(plain.loss) / plain.weight, *(abs(a) for a, _ in scores.values())])
    for path, (a, b) in scores.items():
        if not math.isclose(a, b, abs_tol=noise + 1e-12):
            raise AssertionError(f"The split at {path} scores {a}, but compiled it scores {b}.")


def require_same_growth(view: ft.View, **part: Any) -> None:
    """The same, for `grow` with one part of its own."""
    require_same_compiled(partial(ft.grow, keep_scores=True, **part), view)
