"""The checkers of the parts that make whole trees."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial

from hypothesis import strategies as st

import functree as ft
from functree.core.errors import ArgumentError, check_callable
from functree.parts.pruners.replace import Pruner
from functree.testing import domains, laws, strategies
from functree.testing.domains import Data
from functree.testing.engine import Examples, explore
from functree.testing.examples import Example, named, thaw
from functree.testing.models import AnyLearner
from functree.testing.trial import Law, Subject, quietly
from functree.tree.model import Model


def check_pruner(
    pruner: Pruner | None = None,
    *,
    make: Callable[[ft.View, ft.View], Pruner] | None = None,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 150,
    seed: int = 0,
) -> None:
    """Check `laws.pruner` on a `tree`, the rows `train` that it was grown on, and `held` ones.

    - `make`: in place of a `pruner` that needs rows, a function of `train` and `held` to build it.
    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_pruner(ft.prune.pessimistic(0.5), examples=5)
    >>> check_pruner(make=lambda train, held: ft.prune.reduced_error(held), examples=5)
    """
    __tracebackhide__ = True
    if (pruner is None) == (make is None):
        raise ArgumentError("Pass either a pruner, or make=lambda train, held: ... to build one.")
    part = pruner if make is None else make
    needs = () if make is None else ("train", "held")
    check_callable("make" if needs else "pruner", part)

    def prune(view: ft.View) -> object:
        return Subject("pruner", part, needs).make({"train": view, "held": view})(ft.cart(view))

    def with_tree(train: ft.View) -> Examples:
        grown = st.just(train).map(ft.cart)
        trees = strategies.trees(train) | strategies.trees(train, max_splits=40) | grown
        return named(train=train, held=strategies.resamples(train), tree=trees)

    cases = domains.views(data, partial(domains.task_of, prune), max_rows=60).flatmap(with_tree)
    laws.pruner.CONTRACT.verify(part, cases, waive, also, examples, seed, needs=needs)


def check_learner(
    learner: AnyLearner,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 60,
    seed: int = 0,
) -> None:
    """Check `laws.learner` for `learner`, on a `view`.

    It may give a forest, a boosted model or any other `Model`. Then the laws in
    `laws.learner.ONLY_FOR_TREES`, which random draws and bins break, apply only through `also`.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_learner(lambda view: ft.cart(view, stop=ft.stop.min_rows(leaf=2)), examples=10)
    Traceback (most recent call last):
    AssertionError: The learner <lambda> breaks the law weights_are_copies: ...
    """
    __tracebackhide__ = True
    check_callable("learner", learner)
    cases = named(view=domains.views(data, partial(domains.task_of, learner), max_rows=32))
    contract = laws.learner.FOR_MODELS if _gives_models(learner, cases) else laws.learner.CONTRACT
    contract.verify(learner, cases, waive, also, examples, seed)


def _gives_models(learner: AnyLearner, cases: Examples) -> bool:
    """Whether it gives a `Model` for the first example that it takes."""
    results: list[object] = []

    def visit(example: Example) -> None:
        if not results:
            with suppress(Exception):
                results.append(learner(thaw(example)["view"]))

    with quietly():
        for attempt in range(5):
            if not results:
                explore(cases, f"kind {attempt}", visit)
    return any(isinstance(result, Model) for result in results)


def check_agreement(
    learner: AnyLearner, other: AnyLearner, *, data: Data = None, examples: int = 200, seed: int = 0
) -> None:
    """Check that `learner` and `other` grow the same tree, or show small data on which they part.

    - `data`: a strategy of views, or a view to resample, if they need rows of a certain kind.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_agreement(ft.cart, lambda view: ft.cart(view, min_gain=0), examples=20)
    Traceback (most recent call last):
    AssertionError: ... The trees part at node ()...
    """
    __tracebackhide__ = True
    check_callable("learner", learner)
    check_callable("other", other)
    views = domains.views(data, partial(domains.task_of, lambda view: (learner(view), other(view))))
    laws.learner.AGREEMENT.verify(learner, named(view=views, other=other), (), (), examples, seed)
