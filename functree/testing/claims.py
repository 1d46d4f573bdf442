"""What the laws of several kinds of part have in common."""

import math
import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import FrozenInstanceError
from typing import Any

import numpy as np
from attrs import evolve, frozen
from attrs.exceptions import FrozenError

import functree as ft
from functree.core.protocols import Target
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import default_criterion
from functree.testing.sheet import Sheet

# Looser than the ties of growth: a part is not at fault for arithmetic that loses a few digits.
ROUNDING = 1e-8


def require_untouched(use: Callable[[], object], *inputs: Any) -> None:
    """Require that a call does not write to its inputs, nor try to."""
    before = [_contents(each) for each in inputs]
    try:
        use()
    except Exception as error:  # Any other error is for the next law to report.
        if "read-only" in str(error) or isinstance(error, FrozenError | FrozenInstanceError):
            raise AssertionError(f"It tried to write to its input: {error!r}.") from error
    if before != [_contents(each) for each in inputs]:
        raise AssertionError("It changed its input.")


def _contents(value: Any) -> object:
    if isinstance(value, ft.View):
        cached = [value.rows.tolist(), value.statistics.tolist(), value.summary]
        return Sheet.of(value), repr(value.schema), cached
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)


def require_repeatable(result: Callable[[], object], other_work: Callable[[], object]) -> None:
    """Require equal results, whatever the part did in between, and no use of a global generator."""
    with _global_generators_unused():
        first = result()
        second = result()
        other_work()
        third = result()
    for later in (second, third):
        if later != first:
            raise AssertionError(f"It gave\n{first}\nand then\n{later}")


@contextmanager
def _global_generators_unused() -> Iterator[None]:
    python = random.getstate()
    numpy = np.random.get_state()
    try:
        # Draw once. Otherwise a part that sets the seed it set last time would change nothing.
        random.random()
        np.random.random()
        before = random.getstate(), pickle.dumps(np.random.get_state())
        yield
        if before != (random.getstate(), pickle.dumps(np.random.get_state())):
            raise AssertionError("It draws from, or seeds, a global random generator.")
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def other_rows(view: ft.View) -> ft.View:
    """As many rows as a view has, with the same columns, but with the targets reversed."""
    sheet = Sheet.of(view)
    return evolve(sheet, y=sheet.y[::-1]).view()


def usable_criterion(target: Target) -> Criterion:
    """The usual criterion or, for a target that has none, one that prefers even splits."""
    try:
        return default_criterion(target)
    except ft.PartError:
        return _least_share


def _least_share(table: ft.Table) -> Any:
    return table.shares.min(axis=-1)


def require_true_summaries(tree: ft.Tree, train: ft.View) -> None:
    """Require each node to say of its training rows what `ft.refit` would."""
    true = ft.refit(tree, train)
    noise = ROUNDING * true.loss
    for (path, node), fresh in zip(ft.paths(tree), ft.nodes(true), strict=True):
        held = node.leaf
        due = fresh.leaf
        if not (
            ft.equivalent(held, due)
            and math.isclose(held.weight, due.weight, rel_tol=ROUNDING)
            and math.isclose(held.loss, due.loss, rel_tol=ROUNDING, abs_tol=noise)
        ):
            raise AssertionError(f"The node at {path} is\n{held!r}\nbut its rows give\n{due!r}")


@frozen
class _Routing:
    """Stands for a test by the branch that it gives each row."""

    taken: tuple[int, ...]

    def __call__(self, view: ft.View) -> Any:
        return np.array(self.taken)


def comparable(test: Any, view: ft.View, branches: int) -> Any:
    """A test as a value. Two closures are never equal, so they are known by what they do."""
    if type(test).__eq__ is not object.__eq__:  # type: ignore[comparison-overlap]
        return test
    return _Routing(tuple(view.branches(test, branches).tolist()))


def comparable_tree(tree: ft.Tree, view: ft.View) -> ft.Tree:
    """A tree in which every test is `comparable`, and a leaf's model is replaced by its answers."""

    def step(node: ft.Tree, below: tuple[ft.Tree, ...]) -> ft.Tree:
        leaf = node.leaf
        if callable(leaf.prediction):
            leaf = evolve(leaf, prediction=tuple(np.ravel(leaf.prediction(view)).tolist()))
        if isinstance(node, ft.Leaf):
            return leaf
        return ft.Split(comparable(node.predicate, view, len(below)), below, leaf)

    return ft.fold(step, tree)


def require_same_tree(a: ft.Tree, b: ft.Tree, view: ft.View, second: Callable[[], str]) -> None:
    """Require equivalent trees. `second` says where the second came from."""
    path = ft.first_difference(comparable_tree(a, view), comparable_tree(b, view))
    if path is not None:
        raise AssertionError(f"The trees part at node {path}.\n\n{a}\n\n{second()}\n\n{b}")
