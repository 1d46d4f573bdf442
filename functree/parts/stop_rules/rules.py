"""What a stop rule is, and how rules combine.

A stop rule is any function `(view, candidate) -> bool`, asked about a node's winning candidate;
true makes the node a leaf.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.claims import Claim, Declaring, inherits, overrides
from functree.core.common import Bools, lazy
from functree.core.errors import PartError, call, check_callable, part_name
from functree.core.forms import Limits
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.base import vetoes_of
from functree.parts.criteria.table import Table

Stop = Callable[[View, Candidate], bool]

_MOMENTS = ("before", "vetoes", "after", "__call__")


class Rule(Declaring):
    """A base for rules that can also act earlier. Override any of the three moments.

    >>> class nearly_pure(ft.stop.Rule):
    ...     def before(self, view):
    ...         return view.summary.loss <= 0.4 * view.weight
    >>> ft.depth(ft.cart(ft.datasets.weather(), stop=nearly_pure() | ft.stop.max_depth(3)))
    0
    """

    __slots__ = ()

    kernel_form: Any = Claim()
    """What `before` and `after` do, as `Limits`, if the kernel can do it for them."""

    sealed: Any = Claim()
    ignores_absent: Any = Claim()
    """These two are as for a `Scorer`, and about `vetoes`."""

    def before(self, view: View) -> bool:
        """Before the search: should the node be a leaf, whatever the candidates?"""
        return False

    def vetoes(self, table: Table) -> Bools | None:
        """During the search: which candidates are ruled out? The best of the others goes on."""
        return None

    def after(self, view: View, candidate: Candidate) -> bool:
        """After the search: should the node be a leaf, rather than take this winner?"""
        return False

    def __call__(self, view: View, candidate: Candidate) -> bool:
        if self.before(view) or self.after(view, candidate):
            return True
        vetoes = self.vetoes(candidate.table)
        return vetoes is not None and bool(vetoes[0])

    def __or__(self, other: Stop) -> any_of:
        return any_of(self, other)

    def __ror__(self, other: Stop) -> any_of:
        return any_of(other, self)


@frozen(slots=False, init=False, repr=False)
class any_of(Rule):
    """Stop when any of the rules says so. None stands for no rule.

    >>> ft.stop.any_of(ft.stop.max_depth(3), None) | ft.stop.min_leaf(5)
    any_of(max_depth(depth=3), min_leaf(weight=5))
    """

    rules: tuple[Stop, ...]

    def __init__(self, *rules: Stop | None) -> None:
        kept = [each for rule in rules if rule is not None for each in _members(rule)]
        self.__attrs_init__(tuple(kept))

    def __repr__(self) -> str:
        return f"any_of({', '.join(map(part_name, self.rules))})"

    @property
    def kernel_form(self) -> Limits | None:
        return limits_of([*self.acting_before, *self.acting_after])

    @lazy
    def acting_before(self) -> tuple[Rule, ...]:
        """The rules that act before the search."""
        return self._acting("before")

    @lazy
    def vetoing(self) -> tuple[Rule, ...]:
        """The rules that have vetoes."""
        return self._acting("vetoes")

    @lazy
    def acting_after(self) -> tuple[Stop, ...]:
        """The rules that act after the search."""
        return tuple([x for x in self.rules if _acts(x, "after") or _is_called(x)])

    def _acting(self, moment: str) -> tuple[Rule, ...]:
        return tuple([x for x in self.rules if isinstance(x, Rule) and _acts(x, moment)])

    @property
    def sealed(self) -> bool:
        return Vetoes(self.vetoing).sealed

    @property
    def ignores_absent(self) -> bool:
        return Vetoes(self.vetoing).ignores_absent

    @lazy
    def _befores(self) -> tuple[Callable[..., Any], ...]:
        return tuple(rule.before for rule in self.acting_before)

    @lazy
    def _afters(self) -> tuple[Callable[..., Any], ...]:
        methods = [rule.after for rule in self._acting("after")]
        return (*methods, *filter(_is_called, self.rules))

    def before(self, view: View) -> bool:
        return _any(self._befores, view)

    def vetoes(self, table: Table) -> Bools | None:
        return Vetoes(self.vetoing)(table)

    def after(self, view: View, candidate: Candidate) -> bool:
        return _any(self._afters, view, candidate)


@frozen
class Vetoes:
    """The vetoes of some rules as one veto, which makes the claims that they all make."""

    rules: tuple[Rule, ...]

    @property
    def sealed(self) -> bool:
        return all(rule.sealed for rule in self.rules)

    @property
    def ignores_absent(self) -> bool:
        return all(rule.ignores_absent for rule in self.rules)

    def __call__(self, table: Table) -> Bools | None:
        found = None
        for rule in self.rules:
            if (mask := vetoes_of(rule.vetoes, table)) is not None:
                found = mask if found is None else np.logical_or(found, mask)
        return found


def limits_of(rules: Iterable[Stop]) -> Limits | None:
    """The kernel form of some rules together, if each of them has one."""
    return Limits.of_all(rule.kernel_form if isinstance(rule, Rule) else None for rule in rules)


def _members(rule: Stop) -> tuple[Stop, ...]:
    """The rules that `any_of` holds, checked. A subclass that acts otherwise stays whole."""
    if isinstance(rule, any_of) and not overrides(type(rule), any_of):
        return rule.rules
    check_callable("A stop rule", rule)
    if isinstance(rule, Rule) and type(rule) is not Rule and inherits(rule, Rule, *_MOMENTS):
        raise PartError(f"The rule {type(rule).__name__} overrides none of {_MOMENTS}.")
    return (rule,)


def _acts(rule: Stop, moment: str) -> bool:
    return isinstance(rule, Rule) and getattr(type(rule), moment) is not getattr(Rule, moment)


def _is_called(rule: Stop) -> bool:
    """Whether it must be called as a plain function is."""
    return not isinstance(rule, Rule) or _acts(rule, "__call__")


def _any(rules: Iterable[Callable[..., Any]], *arguments: object) -> bool:
    for rule in rules:
        answer = call("stop rule", rule, *arguments)
        if answer is not False and not isinstance(answer, bool | np.bool_):
            raise PartError(
                f"The stop rule {part_name(rule)} must give True or False, not {answer!r}."
            )
        if answer:
            return True
    return False
