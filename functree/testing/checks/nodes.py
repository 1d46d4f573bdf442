"""The checkers of the parts that work on one node."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import partial

import numpy as np
from attrs import evolve
from hypothesis import strategies as st
from numpy.typing import ArrayLike

import functree as ft
from functree.core.common import Floats
from functree.core.errors import ArgumentError, PartError, check_callable, check_choice, some
from functree.core.predicate import Predicate, branch_count
from functree.core.protocols import Target
from functree.growth.decide import Inherit
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion, check_criterion_kind
from functree.parts.criteria.gain import check_impurity_kind, default_criterion
from functree.parts.criteria.impurity import Impurity, Measure
from functree.parts.selectors import Selector
from functree.parts.stop_rules.rules import Stop
from functree.testing import domains, laws, strategies
from functree.testing.domains import Data
from functree.testing.engine import Examples
from functree.testing.examples import named, title
from functree.testing.laws.splitter import Enumeration
from functree.testing.trial import Law
from functree.tree.arrays import as_numbers


def check_impurity(
    impurity: Impurity,
    *,
    classes: int | None = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 400,
    seed: int = 0,
) -> None:
    """Check `laws.impurity` on pairs of distributions, `p` and `q`.

    - `classes`: their number, if `impurity` is for that many only. By default, from 2 to 12.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> def costly_first(p):
    ...     return (p * (1 - p) * [5, 1, 1]).sum(axis=-1)
    >>> lopsided = ["symmetric", "greatest_when_uniform"]
    >>> check_impurity(costly_first, classes=3, waive=lopsided, examples=20)
    """
    __tracebackhide__ = True
    check_impurity_kind("impurity", impurity)

    def pairs_like(p: Floats) -> Examples:
        # Entropies tend to bend the wrong way between a pure node and a well mixed one.
        pure = np.eye(len(p))[0]
        uniform = np.full(len(p), 1 / len(p))
        others = strategies.distributions(classes=len(p))
        return named(p=p, q=others) | named(p=st.sampled_from([p, p, uniform]), q=pure)

    pairs = strategies.distributions(classes=classes).flatmap(pairs_like)
    if Measure.of(impurity).task == "regression":
        pairs = named(p=strategies.moments(), q=strategies.moments())
    laws.impurity.CONTRACT.verify(impurity, pairs, waive, also, examples, seed)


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

    - `binary`: whether `criterion` is only ever meant to see two branches.
    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_criterion(lambda table: table.weights.min(axis=-1), binary=True, examples=20)
    """
    __tracebackhide__ = True
    check_criterion_kind("criterion", criterion)
    check_choice("binary", binary, [True, False])
    contract = laws.criterion.CONTRACT
    if binary:  # An empty branch would be a third.
        contract = evolve(contract, moot=[laws.criterion.indifferent_to_empty_branches])

    def allowed(tests: Iterable[Predicate]) -> list[Predicate]:
        return [test for test in tests if not binary or branch_count(test) == 2]

    def with_tests(view: ft.View) -> Examples:
        return named(view=view, tests=_tests(view).map(allowed))

    cases = domains.views(data, lambda: domains.task_of_criterion(criterion)).flatmap(with_tests)
    contract.verify(criterion, cases, waive, also, examples, seed)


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

    - `enumeration`: a function that lists every test of a view that `splitter` should consider.
      Without it, a splitter that finds the best threshold, say, on easy rows gets a warning if it
      misses that on others.
    - `criterion`: the one to search by.
    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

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

    def criteria(view: ft.View) -> list[Criterion]:
        if criterion is not None:
            return [criterion]
        gains = [ft.gain(ft.gini), ft.gain(ft.entropy)] if view.schema.classes else []
        gains = gains or [ft.gain(ft.variance)]
        ratio = ft.ratio(gains[-1])  # It is not convex, so it shows up a shortcut that is assumed.
        return [*gains, ratio, ft.vetoed(ratio, ft.stop.min_rows(leaf=3).vetoes)]

    if criterion is None:
        task = domains.task_of(lambda view: ft.propose(splitter, view, criteria(view)[0]))
    else:
        task = domains.task_of_criterion(criterion)
    searched = [] if enumeration else domains.kinds_searched(splitter, criteria, task)

    def with_criterion(view: ft.View) -> Examples:
        drawn = st.sampled_from(criteria(view))
        return named(view=view, criterion=drawn, enumeration=enumeration, searched=searched)

    cases = domains.views(data, lambda: task).flatmap(with_criterion)
    laws.splitter.CONTRACT.verify(splitter, cases, waive, also, examples, seed, never_idle=True)


def check_selector(
    selector: Selector,
    *,
    criterion: Criterion | None = None,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 100,
    seed: int = 0,
) -> None:
    """Check `laws.selector` on a `view` and a `criterion`.

    - `criterion`: scores the candidates that `selector` is offered. By default, that of `grow`.
    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_selector(lambda found: found[int(np.argmax(found.scores))], examples=5)
    Traceback (most recent call last):
    AssertionError: The selector <lambda> breaks the law indifferent_to_rounding: ...
    """
    __tracebackhide__ = True
    check_callable("selector", selector)
    if criterion is not None:
        check_criterion_kind("criterion", criterion)

    def task() -> str | None:
        if criterion is not None:
            return domains.task_of_criterion(criterion)
        return domains.task_of(partial(ft.grow, select=selector))

    cases = domains.views(data, task).flatmap(
        lambda view: named(view=view, criterion=criterion or default_criterion(view.schema.target))
    )
    laws.selector.CONTRACT.verify(selector, cases, waive, also, examples, seed)


def check_stop_rule(
    stop_rule: Stop,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 60,
    seed: int = 0,
) -> None:
    """Check `laws.stop_rule` for `stop_rule`, on a `view` and some `tests` of it.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_stop_rule(lambda view, winner: view.weight < 3, examples=5)
    >>> check_stop_rule(lambda view, winner: len(view) < 3, examples=10)
    Traceback (most recent call last):
    AssertionError: The stop rule <lambda> breaks the law weights_are_copies: ...
    """
    __tracebackhide__ = True
    check_callable("stop_rule", stop_rule)
    views = domains.views(data, partial(domains.task_of, partial(ft.grow, stop=stop_rule)))
    cases = views.flatmap(lambda view: named(view=view, tests=_tests(view)))
    laws.stop_rule.CONTRACT.verify(stop_rule, cases, waive, also, examples, seed)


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

    By default the view has the columns that `predicate` asks for, with values at and about the
    numbers and texts that it holds.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_predicate(lambda view: view["age"] > view["age"].sum() / 2, examples=20)
    Traceback (most recent call last):
    AssertionError: The predicate <lambda> breaks the law same_alone_as_in_batch: ...
    """
    __tracebackhide__ = True
    check_callable("predicate", predicate)
    cases = named(view=domains.views(domains.views_for(predicate) if data is None else data))
    laws.predicate.CONTRACT.verify(predicate, cases, waive, also, examples, seed)


def check_target(
    target: Target,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 100,
    seed: int = 0,
) -> None:
    """Check `laws.target` on a `view` of the task that `target` declares.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_target(ft.Median(), examples=10)
    >>> class Unweighted(ft.Mean):
    ...     def fit(self, view):
    ...         return float(view.y.mean())
    >>> check_target(Unweighted(), examples=10)
    Traceback (most recent call last):
    AssertionError: The target Unweighted() breaks the law weights_are_copies: ...
    """
    __tracebackhide__ = True
    if not isinstance(target, Target):
        raise PartError(f"target must be an instance of ft.targets.Target, not {title(target)}.")
    cases = named(view=domains.views(data, lambda: target.task))
    laws.target.CONTRACT.verify(target, cases, waive, also, examples, seed)


def check_inherit(
    inherit: Inherit,
    *,
    state: ArrayLike,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 60,
    seed: int = 0,
) -> None:
    """Check `laws.inherit`, for a part `inherit`, on a `view` and a `state`.

    - `state`: the root's state, as for `ft.grow`.
    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_inherit(lambda view, winner: [view.state + view.weight] * 2, state=[0], examples=5)
    >>> check_inherit(lambda view, winner: [[len(view)]] * 2, state=[0], examples=20)
    Traceback (most recent call last):
    AssertionError: The inherit <lambda> breaks the law weights_are_copies: ...
    """
    __tracebackhide__ = True
    check_callable("inherit", inherit)
    numbers = as_numbers([state])
    if numbers is None or numbers.ndim != 2 or not numbers.size:
        raise ArgumentError(f"state must be a list of one or more numbers, not {some([state])}.")
    views = domains.views(
        data, partial(domains.task_of, partial(ft.grow, inherit=inherit, state=state))
    )
    cases = named(view=views, state=numbers[0].tolist())
    laws.inherit.CONTRACT.verify(inherit, cases, waive, also, examples, seed)


def _tests(view: ft.View) -> st.SearchStrategy[list[Predicate]]:
    return st.lists(strategies.predicates(view), min_size=1, max_size=8)
