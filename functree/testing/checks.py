"""The checkers. Each returns nothing, or raises an `AssertionError` with a small counterexample.

They share these options:

- `waive`: the names of laws to leave out.
- `also`: laws of your own. Each takes the part, and then any of its example's values by name.
- `data`: a strategy of views, or one view to resample. By default it is `strategies.views`, for
  the tasks that the part accepts.
- `examples` and `seed`: how many examples to try, and which.
"""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

import functree as ft
from functree.common import Floats
from functree.core.predicate import Predicate
from functree.core.view import check_view
from functree.criteria.base import Criterion, check_criterion_kind
from functree.criteria.gain import check_impurity_kind
from functree.criteria.impurity import Impurity
from functree.errors import ArgumentError, check_callable, check_choice
from functree.prune.replace import Pruner
from functree.search.candidates import Splitter
from functree.testing import domains, laws, shrink, strategies
from functree.testing.examples import Example, thaw, title
from functree.testing.laws.splitter import Enumeration
from functree.testing.run import Law, Subject, choose_laws, quietly, verify
from functree.tree.learner import Learner

Views = st.SearchStrategy[ft.View]
Data = Views | ft.View | None


def check_impurity(
    impurity: Impurity,
    *,
    classes: int | None = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 400,
    seed: int = 0,
) -> None:
    """Check `laws.impurity` on distributions `p` and `q`, of 2 to 12 classes unless told how many.

    >>> def costly_first(p):
    ...     return (p * (1 - p) * [5, 1, 1]).sum(axis=-1)
    >>> lopsided = ["symmetric", "greatest_when_uniform"]
    >>> check_impurity(costly_first, classes=3, waive=lopsided, examples=20)
    """
    __tracebackhide__ = True
    check_impurity_kind("impurity", impurity)
    chosen = choose_laws(laws.impurity.LAWS, waive, also)

    def pairs_like(p: Floats) -> st.SearchStrategy[Example]:
        # Entropies tend to bend the wrong way between a pure node and a well mixed one.
        pure, uniform = np.eye(len(p))[0], np.full(len(p), 1 / len(p))
        others = strategies.distributions(classes=len(p))
        return _named(p=p, q=others) | _named(p=st.sampled_from([p, p, uniform]), q=pure)

    pairs = strategies.distributions(classes=classes).flatmap(pairs_like)
    simpler = shrink.rounder_proportions if classes else shrink.fewer_proportions
    if getattr(impurity, "task", None) == "regression":
        pairs = _named(p=strategies.moments(), q=strategies.moments())
        simpler = shrink.rounder_moments
    verify(Subject("impurity", impurity), chosen, pairs, simpler, examples, seed)


def check_criterion(
    criterion: Criterion,
    *,
    binary: bool = False,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 150,
    seed: int = 0,
) -> None:
    """Check `laws.criterion` on a `view` and some `tests` of it.

    Pass `binary=True` for a criterion that is only ever meant to see two branches.

    >>> check_criterion(lambda table: table.weights.min(axis=-1), binary=True, examples=20)
    """
    __tracebackhide__ = True
    check_criterion_kind("criterion", criterion)
    check_choice("binary", binary, [True, False])
    chosen = choose_laws(laws.criterion.LAWS, waive, also)
    if binary:
        chosen = [law for law in chosen if law is not laws.criterion.indifferent_to_empty_branches]

    def allowed(tests: Iterable[Predicate]) -> list[Predicate]:
        return [test for test in tests if not binary or getattr(test, "branches", 2) == 2]

    def with_tests(view: ft.View) -> st.SearchStrategy[Example]:
        return _named(view=view, tests=st.tuples(*[strategies.predicates(view)] * 6).map(allowed))

    cases = _views(data, lambda: domains.task_of_criterion(criterion)).flatmap(with_tests)
    verify(Subject("criterion", criterion), chosen, cases, _simpler(data), examples, seed)


def check_splitter(
    splitter: Splitter,
    *,
    enumeration: Enumeration | None = None,
    criterion: Criterion | None = None,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 200,
    seed: int = 0,
) -> None:
    """Check `laws.splitter` on a `view` and a `criterion`, by default each of several.

    `enumeration(view)` lists every test that the splitter should consider. Without it, nothing
    can tell whether the splitter missed a better one.

    >>> def at_each_value(view):
    ...     columns = {name: view[name][~view.unknown(name)] for name in view.schema.continuous}
    ...     return [ft.Threshold(name, x) for name in columns for x in columns[name]]
    >>> check_splitter(ft.thresholds, enumeration=at_each_value, examples=20)
    """
    __tracebackhide__ = True
    check_callable("splitter", splitter)
    if enumeration is not None:
        check_callable("enumeration", enumeration)
    if criterion is not None:
        check_criterion_kind("criterion", criterion)
    chosen = choose_laws(laws.splitter.LAWS, waive, also)

    def criteria(view: ft.View) -> list[Criterion]:
        if criterion is not None:
            return [criterion]
        gains = [ft.gain(ft.gini), ft.gain(ft.entropy)] if view.schema.classes else []
        gains = gains or [ft.gain(ft.variance)]
        ratio = ft.ratio(gains[-1])  # It is not convex, so it shows up a shortcut that is assumed.
        return [*gains, ratio, ft.vetoed(ratio, ft.stop.min_rows(leaf=3).vetoes)]

    def task() -> str | None:
        if criterion is not None:
            return domains.task_of_criterion(criterion)
        return domains.task_of(lambda view: ft.propose(splitter, view, criteria(view)[0]))

    cases = _views(data, task).flatmap(
        lambda v: _named(view=v, criterion=st.sampled_from(criteria(v)), enumeration=enumeration)
    )
    tried = verify(Subject("splitter", splitter), chosen, cases, _simpler(data), examples, seed)
    with quietly():
        nodes = (x for x in map(thaw, tried) if not x["view"].is_pure)
        if not any(ft.propose(splitter, x["view"], x["criterion"]) for x in nodes):
            raise AssertionError(
                f"The splitter {title(splitter)} gave no candidate in {len(tried)} examples, so no "
                "law was put to the test. If it needs certain rows, pass them as data=."
            )


def check_predicate(
    predicate: Predicate,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 100,
    seed: int = 0,
) -> None:
    """Check `laws.predicate` on a `view`.

    By default the view has the columns that the predicate asks for, with values at and about the
    numbers and texts that it holds.

    >>> check_predicate(lambda view: view["age"] > view["age"].sum() / 2, examples=20)
    Traceback (most recent call last):
    AssertionError: The predicate <lambda> breaks the law same_alone_as_in_batch: ...
    """
    __tracebackhide__ = True
    check_callable("predicate", predicate)
    chosen = choose_laws(laws.predicate.LAWS, waive, also)
    cases = _named(view=_views(domains.views_for(predicate) if data is None else data))
    verify(Subject("predicate", predicate), chosen, cases, _simpler(data), examples, seed)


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

    For a pruner that needs rows, pass `make`, which builds it from `train` and `held`.

    >>> check_pruner(ft.prune.pessimistic(0.5), examples=5)
    >>> check_pruner(make=lambda train, held: ft.prune.reduced_error(held), examples=5)
    """
    __tracebackhide__ = True
    if (pruner is None) == (make is None):
        raise ArgumentError("Pass either a pruner, or make=lambda train, held: ... to build one.")
    subject = (
        Subject("pruner", pruner) if make is None else Subject("pruner", make, ("train", "held"))
    )
    check_callable("pruner" if make is None else "make", subject.part)
    chosen = choose_laws(laws.pruner.LAWS, waive, also)

    def prune(view: ft.View) -> object:
        return subject.make({"train": view, "held": view})(ft.cart(view))

    def with_tree(train: ft.View) -> st.SearchStrategy[Example]:
        grown = st.just(train).map(ft.cart)
        trees = strategies.trees(train) | strategies.trees(train, max_splits=40) | grown
        return _named(train=train, held=strategies.resamples(train), tree=trees)

    cases = _views(data, partial(domains.task_of, prune), max_rows=60).flatmap(with_tree)
    verify(subject, chosen, cases, _simpler(data), examples, seed)


def check_learner(
    learner: Learner,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 60,
    seed: int = 0,
) -> None:
    """Check `laws.learner` on a `view`.

    >>> check_learner(lambda view: ft.cart(view, stop=ft.stop.min_rows(leaf=2)), examples=10)
    Traceback (most recent call last):
    AssertionError: The learner <lambda> breaks the law weights_are_copies: ...
    """
    __tracebackhide__ = True
    check_callable("learner", learner)
    chosen = choose_laws(laws.learner.LAWS, waive, also)
    cases = _named(view=_views(data, partial(domains.task_of, learner), max_rows=32))
    verify(Subject("learner", learner), chosen, cases, _simpler(data), examples, seed)


def check_agreement(
    learner: Learner, other: Learner, *, data: Data = None, examples: int = 200, seed: int = 0
) -> None:
    """Check that two learners grow the same tree, or show a small data set and where they part.

    >>> check_agreement(ft.cart, lambda view: ft.cart(view, min_gain=0), examples=20)
    Traceback (most recent call last):
    AssertionError: ... The trees part at node ()...
    """
    __tracebackhide__ = True
    check_callable("learner", learner)
    check_callable("other", other)
    views = _views(data, partial(domains.task_of, lambda view: (learner(view), other(view))))
    cases, agrees = _named(view=views, other=other), laws.learner.agrees
    verify(Subject("learner", learner), [agrees], cases, _simpler(data), examples, seed)


def _named(**values: Any) -> st.SearchStrategy[Example]:
    """Examples in which each value is drawn if it is a strategy, and is otherwise as given."""
    drawn = [x if isinstance(x, st.SearchStrategy) else st.just(x) for x in values.values()]
    return st.tuples(*drawn).map(lambda each: dict(zip(values, each, strict=True)))


def _views(data: Data, task: Callable[[], str | None] = lambda: None, max_rows: int = 40) -> Views:
    if data is None:
        return strategies.views(task=task(), max_rows=max_rows)
    if isinstance(data, st.SearchStrategy):
        return data.map(_a_view)
    return strategies.resamples(_a_view(data), max_rows=max_rows)


def _a_view(view: ft.View) -> ft.View:
    check_view("data, or what it draws,", view)
    return view


def _simpler(data: Data) -> shrink.Simplifier:
    """A user's choice of classes stands: the part may be for that many only."""
    return shrink.fewer_classes if data is None else shrink.smaller_data
