"""Which steps of a growth the kernel takes itself, and which it asks Python to take."""

from typing import Any, NamedTuple, NoReturn

from functree.core.errors import part_name
from functree.core.forms import Limits, Searches, kernel_form_of
from functree.core.target_form import form_of
from functree.core.view import View
from functree.engine.kernels import records
from functree.engine.outcomes import ALL_ASKED, Outcomes, has_plain_weight, outcomes_of
from functree.growth.decide import Parts
from functree.parts.stop_rules.rules import limits_of


class Plan(NamedTuple):
    """The form of each step that the kernel takes. None, or False, means that Python is asked.

    Once Python has a node's candidates, it takes all the later steps of deciding that node.
    """

    outcomes: Outcomes
    before: Limits | None
    searches: Searches | None
    selector: str | None
    routing: str | None
    after: Limits | None
    takes_priority: bool

    @classmethod
    def of(cls, root: View, parts: Parts) -> "Plan":
        outcomes = _outcomes(root, parts)
        searches = kernel_form_of(parts.splitter)
        can_score = not parts.criterion.reads_rows and has_plain_weight(root.schema.target)
        if not (isinstance(searches, Searches) and can_score):
            searches = None
        return cls(
            outcomes=outcomes,
            before=limits_of(parts.rule.acting_before),
            searches=searches,
            selector=_selector(parts, searches, outcomes),
            routing=_routing(parts, searches),
            after=limits_of(parts.rule.acting_after),
            takes_priority=kernel_form_of(parts.priority) == "weighted_score",
        )

    def obstacle(self, root: View, parts: Parts) -> str | None:
        """The first part that must be asked, in words."""
        target = root.schema.target
        criterion = parts.criterion
        takes: list[tuple[str, Any, Any]] = [
            ("criterion", criterion.criterion, not criterion.reads_rows),
            ("target", target, self.outcomes.is_native),
            ("splitter", parts.splitter, self.searches),
            ("selector", parts.select, self.selector),
            ("stop rule", parts.rule, self.before and self.after),
            ("routing", parts.missing, self.routing),
            ("priority", parts.priority, self.takes_priority),
            ("inheritance", parts.inherit, parts.inherit is None),
        ]
        if form_of(target).all_from_sums and not self.outcomes.is_native:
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


def _outcomes(root: View, parts: Parts) -> Outcomes:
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


def _routing(parts: Parts, searches: Searches | None) -> str | None:
    form = kernel_form_of(parts.missing)
    if form == "fractions":
        return "fractions"
    # A node's record has room for one branch of unknown rows, and `learn_missing` takes that.
    is_free = not (searches and searches.learns_missing)
    return "heaviest" if form == "heaviest" and is_free else None
