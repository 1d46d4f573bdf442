"""Which steps of a growth the kernel takes itself, and which it asks Python to take."""

from typing import Any, NamedTuple, NoReturn

import numpy as np

from functree.core.errors import part_name
from functree.core.forms import Bounds, Limits, Projections, Searches, kernel_form_of
from functree.core.formulas import Formula
from functree.core.target_form import form_of
from functree.core.view import View
from functree.engine.kernels import records
from functree.engine.outcomes import ALL_ASKED, Outcomes, has_plain_weight, outcomes_of
from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import Loop, compiled_loop
from functree.growth.decide import Parts
from functree.parts.stop_rules.rules import limits_of


class Plan(NamedTuple):
    """The form of each step that the kernel takes. None, or False, means that Python is asked.

    Once Python has a node's candidates, it takes all the later steps of deciding that node.
    """

    before: Limits | None
    searches: Searches | None
    selector: str | None
    routing: str | None
    after: Limits | None
    takes_priority: bool
    takes_interactions: bool = True
    takes_states: bool = True
    bounds: Bounds | None = None  # With the loop that gives a `Summed` node's value.
    value_loop: Loop | None = None

    @classmethod
    def of(cls, root: View, parts: Parts, outcomes: Outcomes) -> "Plan":
        searches = kernel_form_of(parts.splitter)
        can_score = not parts.criterion.reads_rows and has_plain_weight(root.schema.target)
        if not (isinstance(searches, Searches) and can_score):
            searches = None
        plan = cls(
            before=limits_of(parts.rule.acting_before),
            searches=searches,
            selector=_selector(parts, searches, outcomes),
            routing=_routing(root, parts, searches),
            after=limits_of(parts.rule.acting_after),
            takes_priority=kernel_form_of(parts.priority) == "weighted_score",
        )
        if parts.inherit is None and root.context.interactions is None:
            return plan
        return plan._with_constraints(root, parts, outcomes)

    def _with_constraints(self, root: View, parts: Parts, outcomes: Outcomes) -> "Plan":
        """The kernel keeps a constraint only where it makes every test, of one plain column."""
        searches = self.searches
        makes_tests = (
            searches is not None
            and not isinstance(searches.continuous, Projections)
            and None not in (self.selector, self.routing)
            and not any(isinstance(name, Formula) for name in root.schema.names)
        )
        plan = self._replace(
            takes_interactions=makes_tests or root.context.interactions is None,
            takes_states=parts.inherit is None,
        )
        bounds = kernel_form_of(parts.inherit)
        if not (isinstance(bounds, Bounds) and searches and makes_tests):
            return plan
        if searches.ordinal == "multiway" or outcomes.kind == records.GIVEN:
            return plan
        loop = None
        if outcomes.kind == records.VALUES:
            loop = _value_loop(root.schema.target, outcomes.width)
            if loop is None:
                return plan
        return plan._replace(takes_states=True, bounds=bounds, value_loop=loop)

    @property
    def shows_offers(self) -> bool:
        """Whether a part in Python gets the candidates or the winner, with all that they tell."""
        is_native = self.selector and self.routing and self.after
        return not (is_native and self.takes_priority and self.takes_states)

    def obstacle(self, root: View, parts: Parts, outcomes: Outcomes) -> str | None:
        """The first part that must be asked, in words."""
        target = root.schema.target
        criterion = parts.criterion
        takes: list[tuple[str, Any, Any]] = [
            ("criterion", criterion.criterion, not criterion.reads_rows),
            ("target", target, outcomes.is_native),
            ("splitter", parts.splitter, self.searches),
            ("selector", parts.select, self.selector),
            ("stop rule", parts.rule, self.before and self.after),
            ("routing", parts.missing, self.routing),
            ("priority", parts.priority, self.takes_priority),
            ("inheritance", parts.inherit, self.takes_states),
            ("constraint", root.context.interactions, self.takes_interactions),
        ]
        if form_of(target).all_from_sums and not outcomes.is_native:
            return "the target's numbers have gaps, vary by node, or are not one row for each row"
        for role, part, is_taken in takes:
            if not is_taken:
                return f"the {role} {part_name(part)} has no form there"
        return None


class _DependsOnNode(Exception):
    """A target has read something that differs from node to node, and not only from row to row."""


class _AnyNode(View):
    """The root's rows, standing for those of any node."""

    @property
    def depth(self) -> NoReturn:
        raise _DependsOnNode

    def rng(self, seed: int) -> NoReturn:
        raise _DependsOnNode


class _AnyNodeOfAnyState(_AnyNode):
    @property
    def state(self) -> NoReturn:
        raise _DependsOnNode


def outcomes_for(root: View, parts: Parts) -> Outcomes:
    """The kernel reads a target's values once, so it must ask one whose values vary by node."""
    rows = object.__new__(_AnyNode if parts.inherit is None else _AnyNodeOfAnyState)
    vars(rows).update(vars(root))
    try:
        return outcomes_of(rows)
    except _DependsOnNode:
        return ALL_ASKED


def _selector(parts: Parts, searches: Searches | None, outcomes: Outcomes) -> str | None:
    form = kernel_form_of(parts.select)
    if form == "best":
        return "best"
    # The kernel reads the split information from the sums of a test that shares unknown rows out.
    has_information = outcomes.kind != records.GIVEN and not (searches and searches.learns_missing)
    return "best_ratio" if form == "best_ratio" and has_information else None


def _routing(root: View, parts: Parts, searches: Searches | None) -> str | None:
    # A test of several columns is checked against `interactions` as it is routed.
    if root.context.interactions and searches and isinstance(searches.continuous, Projections):
        return None
    form = kernel_form_of(parts.missing)
    return form if form in ("fractions", "heaviest") else None


def _value_loop(target: Any, width: int) -> Loop | None:
    """A loop whose scale is `prediction_of` its totals, or None if that cannot be traced."""
    graph = Graph()
    try:
        with np.errstate(all="ignore"):
            value = target.prediction_of(graph.totals(np.arange(width)))
            return compiled_loop(graph.program(0, scale=value))
    except Exception:  # The veto calls it too, and so will report whatever is wrong.
        return None
