"""Growing a tree once in Python and once in the kernel, and comparing the two."""

import math
from functools import partial
from typing import Any

from hypothesis import assume, reject

import functree as ft
from functree.core.errors import optional_import
from functree.core.view import in_context
from functree.engine.available import numba_fault
from functree.engine.clock import Clock
from functree.engine.switch import Compiled
from functree.testing.claims import ROUNDING, comparable_tree
from functree.testing.models import AnyLearner, require_same_model, trees_of
from functree.tree.learner import Learner
from functree.tree.model import AnyModel, Model


def in_python(view: ft.View) -> ft.View:
    """The same view without an engine."""
    return in_context(view, engine=None, compiled=False)


def on_each_engine(view: ft.View) -> list[ft.View]:
    """The view for Python and, where numba works, for the kernel."""
    return [in_python(view)] if numba_fault() else [in_python(view), ft.compiled(view)]


def shallow(**parts: Any) -> Learner:
    """The learner that grows three levels with these parts, and keeps its scores."""
    stop = ft.stop.any_of(parts.pop("stop", None), ft.stop.max_depth(3))
    return partial(ft.grow, stop=stop, keep_scores=True, **parts)


def require_same_when_compiled(learner: AnyLearner, view: ft.View) -> None:
    """Require Python's tree from a compiled view, whether the parts are native, traced or asked."""
    if numba_fault():
        return
    try:
        plain = learner(in_python(view))
    except Exception:  # Then there is no tree to compare with. Other laws report errors.
        return
    fast = learner(ft.compiled(view))
    if not _part_at_a_tie(plain, fast, view):
        require_same_model(plain, fast, view, lambda: "Compiled, it grows:")


def require_same_in_machine_code(learner: AnyLearner, view: ft.View) -> None:
    """Require that all of growth is in machine code, and gives Python's tree and scores."""
    optional_import("numba", "fast")
    plain = learner(in_python(view))
    clock = Clock()
    try:
        fast = learner(in_context(view, engine=Compiled(strict=True, clock=clock), compiled=True))
    except ft.PartError as error:
        if "float64" in str(error):  # These numbers are beyond the kernel, which proves nothing.
            reject()
        raise AssertionError(f"It does not compile: {error}") from None
    if not clock.seconds_growing:
        assume(any(tree.children for tree in trees_of(plain)))
        raise AssertionError("It does not compile: no view made from its own reaches `grow`.")
    require_same_model(plain, fast, view, lambda: "Compiled, it grows:")
    if isinstance(plain, Model) or isinstance(fast, Model):
        return
    noise = _noise(plain)
    for (path, node), twin in zip(ft.paths(plain), ft.nodes(fast), strict=True):
        if not math.isclose(_score(node), _score(twin), abs_tol=noise):
            raise AssertionError(
                f"The split at {path} scores {_score(node)}, but compiled it scores {_score(twin)}."
            )


def require_same_growth(view: ft.View, **part: Any) -> None:
    """The same, for `grow` with one part of its own."""
    require_same_in_machine_code(partial(ft.grow, keep_scores=True, **part), view)


def _part_at_a_tie(plain: AnyModel, fast: AnyModel, view: ft.View) -> bool:
    """Whether the trees first differ at two tests whose scores differ only by rounding."""
    if isinstance(plain, Model) or isinstance(fast, Model):
        return False
    trees = [comparable_tree(tree, view) for tree in (plain, fast)]
    path = ft.first_difference(*trees)
    if path is None:
        return False
    node, twin = (ft.subtree(tree, path) for tree in trees)
    if not (node.children and twin.children and ft.equivalent(node.leaf, twin.leaf)):
        return False
    node, twin = (ft.subtree(tree, path) for tree in (plain, fast))
    has_scores = isinstance(node, ft.Split) and "score" in node.notes
    return has_scores and math.isclose(_score(node), _score(twin), abs_tol=_noise(plain))


def _score(node: ft.Tree) -> float:
    return node.notes.get("score", 0.0) if isinstance(node, ft.Split) else 0.0


def _noise(tree: ft.Tree) -> float:
    """A score may be what rounding leaves of a difference between terms as large as these."""
    terms = [tree.loss / tree.weight, *map(_score, ft.nodes(tree))]
    return ROUNDING * max(map(abs, terms)) + 1e-12
