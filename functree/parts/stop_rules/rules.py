"""What a stop rule is, and how rules combine.

A stop rule is any function `(view, candidate) -> bool`, asked about a node's winning candidate;
true makes the node a leaf.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from functree.core.common import Bools, lazy
from functree.core.errors import PartError, call, check_callable, part_name
from functree.core.forms import Limits
from functree.core.protocols import Declaring
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.base import vetoes_of
from functree.parts.criteria.table import Table

Stop = Callable[[View, Candidate], bool]


class Rule(Declaring):
    """A base for rules that can also act earlier. Override any of the three moments.

    >>> class nearly_pure(ft.stop.Rule):
    ...     def before(self, view):
    ...         return view.summary.loss <= 0.4 * view.weight
    >>> ft.depth(ft.cart(ft.datasets.weather(), stop=nearly_pure() | ft.stop.max_depth(3)))
    0
    """

    __slots__ = ()

    kernel_form: Any = Limits()
    """What `before` and `after` do, as `Limits`. Overriding either makes it None."""

    sealed: Any = True
    ignores_absent: Any = True
    """These two are as for a `Scorer`, and about `vetoes`."""

    # Which moments it leaves alone, so that those cost nothing at every node.
    _idle_before: ClassVar[bool | None] = True
    _idle_vetoes: ClassVar[bool | None] = True
    _idle_after: ClassVar[bool | None] = True
    _usual_call: ClassVar[bool | None] = True
    _rests_on: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "kernel_form": ("before", "after", "__call__"),
        "sealed": ("vetoes",),
        "ignores_absent": ("vetoes",),
        "_idle_before": ("before",),
        "_idle_vetoes": ("vetoes",),
        "_idle_after": ("after",),
        "_usual_call": ("__call__",),
    }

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

    def _is_idle(self) -> bool:
        """Whether it is a subclass that does nothing, which can only be a misspelt method."""
        idle = self._idle_before and self._idle_vetoes and self._idle_after and self._usual_call
        return bool(idle) and Rule in self.__class__.__mro__[1:]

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
        flat = [x for rule in rules for x in (rule.rules if isinstance(rule, any_of) else [rule])]
        kept = tuple(rule for rule in flat if rule is not None)
        for rule in kept:
            check_callable("A stop rule", rule)
            if isinstance(rule, Rule) and rule._is_idle():
                moments = ("before", "vetoes", "after", "__call__")
                raise PartError(f"The rule {type(rule).__name__} overrides none of {moments}.")
        self.__attrs_init__(kept)

    def __repr__(self) -> str:
        return f"any_of({', '.join(map(part_name, self.rules))})"

    @property
    def kernel_form(self) -> Limits | None:
        return Limits.of_all(x.kernel_form if isinstance(x, Rule) else None for x in self.rules)

    @lazy
    def vetoing(self) -> tuple[Rule, ...]:
        """The rules that have vetoes."""
        return tuple(x for x in self.rules if isinstance(x, Rule) and not x._idle_vetoes)

    @property
    def sealed(self) -> bool:
        return all(rule.sealed for rule in self.vetoing)

    @property
    def ignores_absent(self) -> bool:
        return all(rule.ignores_absent for rule in self.vetoing)

    @lazy
    def _moments(self) -> tuple[list[Callable[..., Any]], ...]:
        """What acts before, during and after the search. A plain function is asked last."""
        rules = [rule for rule in self.rules if isinstance(rule, Rule)]
        plain = [x for x in self.rules if not (isinstance(x, Rule) and x._usual_call)]
        return (
            [rule.before for rule in rules if not rule._idle_before],
            [rule.vetoes for rule in self.vetoing],
            [*(rule.after for rule in rules if not rule._idle_after), *plain],
        )

    def before(self, view: View) -> bool:
        return _any(self._moments[0], view)

    def vetoes(self, table: Table) -> Bools | None:
        found = None
        for rule in self._moments[1]:
            if (mask := vetoes_of(rule, table)) is not None:
                found = mask if found is None else np.logical_or(found, mask)
        return found

    def after(self, view: View, candidate: Candidate) -> bool:
        return _any(self._moments[2], view, candidate)


def _any(rules: list[Callable[..., Any]], *arguments: object) -> bool:
    for rule in rules:
        answer = call("stop rule", rule, *arguments)
        if answer is not False and not isinstance(answer, bool | np.bool_):
            raise PartError(
                f"The stop rule {part_name(rule)} must give True or False, not {answer!r}."
            )
        if answer:
            return True
    return False
