"""The laws of a stop rule. Most are those of the learner that grows a few levels under it."""

import functree as ft
from functree.parts.stop_rules.rules import Stop
from functree.testing.claims import usable_criterion
from functree.testing.compiled import require_same_growth, require_same_when_compiled, shallow
from functree.testing.contract import Contract
from functree.testing.laws import criterion, learner
from functree.tree.learner import Learner

__all__ = [
    "LAWS",
    "compiled_equals_python",
    "deterministic",
    "gives_a_verdict",
    "indifferent_to_row_order",
    "leaves_input_alone",
    "same_alone_as_in_batch",
    "same_tree_when_compiled",
    "weights_are_copies",
]


def leaves_input_alone(stop_rule: Stop, view: ft.View) -> None:
    """It does not write to the view."""
    learner.leaves_input_alone(_growth(stop_rule), view)


def gives_a_verdict(stop_rule: Stop, view: ft.View) -> None:
    """It gives True or False for a node, and None or one boolean a candidate for its vetoes."""
    learner.gives_a_tree(_growth(stop_rule), view)


def deterministic(stop_rule: Stop, view: ft.View) -> None:
    """It stops at the same nodes every time."""
    learner.deterministic(_growth(stop_rule), view)


def same_alone_as_in_batch(stop_rule: Stop, view: ft.View, tests: criterion.Tests) -> None:
    """Whether it vetoes a candidate does not depend on the others that come with it."""
    vetoed = ft.vetoed(usable_criterion(view.schema.target), ft.stop.any_of(stop_rule).vetoes)
    criterion.same_alone_as_in_batch(vetoed, view, tests)


def indifferent_to_row_order(stop_rule: Stop, view: ft.View) -> None:
    """Any order of the rows gives the same tree."""
    learner.indifferent_to_row_order(_growth(stop_rule), view)


def weights_are_copies(stop_rule: Stop, view: ft.View) -> None:
    """A row of weight k is the same as k copies of it, and as two of weight k / 2."""
    # A low limit on rows would never bind in the top levels of a larger tree.
    for rows in (view.filter(view.rows <= view.rows[:4].max()), view):
        learner.weights_are_copies(_growth(stop_rule), rows)


def same_tree_when_compiled(stop_rule: Stop, view: ft.View) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(
        shallow(criterion=usable_criterion(view.schema.target), stop=stop_rule), view
    )


def compiled_equals_python(stop_rule: Stop, view: ft.View) -> None:
    """It runs as machine code, and gives what it gives in Python. Ask for it with `also=`."""
    require_same_growth(view, criterion=usable_criterion(view.schema.target), stop=stop_rule)


def _growth(stop_rule: Stop) -> Learner:
    stop = ft.stop.any_of(stop_rule, ft.stop.max_depth(3))
    return lambda view: ft.grow(view, criterion=usable_criterion(view.schema.target), stop=stop)


def _allows_a_split(stop_rule: Stop, view: ft.View) -> bool:
    return bool(_growth(stop_rule)(view).children)


LAWS = (
    leaves_input_alone,
    gives_a_verdict,
    deterministic,
    same_alone_as_in_batch,
    indifferent_to_row_order,
    weights_are_copies,
    same_tree_when_compiled,
)
CONTRACT = Contract("stop_rule", LAWS, at_work=_allows_a_split, idle="left a single leaf")
