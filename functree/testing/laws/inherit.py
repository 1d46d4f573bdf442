"""The laws of a part for `inherit=`. `state` is that of the root of a tree on `view`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import field, frozen

import functree as ft
from functree.core.common import Floats
from functree.engine.available import numba_fault
from functree.growth.decide import Inherit, states_below
from functree.parts.criteria.gain import default_criterion
from functree.testing.claims import ROUNDING, other_rows, require_repeatable, require_untouched
from functree.testing.compiled import in_python, shallow
from functree.testing.contract import Contract
from functree.testing.examples import source
from functree.testing.sheet import Sheet

__all__ = [
    "LAWS",
    "deterministic",
    "indifferent_to_row_order",
    "leaves_input_alone",
    "one_state_each",
    "same_tree_when_compiled",
    "weights_are_copies",
]

State = Sequence[float]
States = dict[tuple[int, ...], Floats]  # By the path to the node.


def leaves_input_alone(inherit: Inherit, view: ft.View, state: State) -> None:
    """It does not write to the view, nor to the state."""
    require_untouched(partial(_states, inherit, view, state), view)


def one_state_each(inherit: Inherit, view: ft.View, state: State) -> None:
    """It gives each branch as many numbers as the root has. They may be infinite, but not NaN."""

    def checked(node: ft.View, winner: ft.Candidate) -> Floats:
        try:
            states = states_below(node, winner, inherit)
        except ft.PartError as error:
            raise AssertionError(str(error)) from None
        if np.isnan(states).any():
            raise AssertionError(f"It gives {states.tolist()} for {winner.predicate}.")
        return states

    _states(checked, view, state)


def deterministic(inherit: Inherit, view: ft.View, state: State) -> None:
    """It gives the same states every time."""
    require_repeatable(
        lambda: {path: each.tobytes() for path, each in _states(inherit, view, state).items()},
        partial(_states, inherit, other_rows(view), state),
    )


def indifferent_to_row_order(inherit: Inherit, view: ft.View, state: State) -> None:
    """The order of the rows changes no state."""
    backwards = Sheet.of(view).take(range(len(view))[::-1]).view()
    _require_same(inherit, view, backwards, state, "with the rows reversed")


def weights_are_copies(inherit: Inherit, view: ft.View, state: State) -> None:
    """A row of weight k is the same as k copies of it, and as two of weight k / 2."""
    for weighted, copied in Sheet.of(view).equal_weighings():
        where = f"on {source(copied)}, and not {source(weighted)},"
        _require_same(inherit, weighted.view(), copied.view(), state, where)


def same_tree_when_compiled(inherit: Inherit, view: ft.View, state: State) -> None:
    """Compiled growth hands the same states to the same nodes."""
    if not numba_fault():
        _require_same(inherit, in_python(view), ft.compiled(view), state, "compiled")


def _is_called(inherit: Inherit, view: ft.View) -> bool:
    criterion = default_criterion(view.schema.target)
    return not view.is_pure and bool(ft.binary(view, criterion))


LAWS = (
    leaves_input_alone,
    one_state_each,
    deterministic,
    indifferent_to_row_order,
    weights_are_copies,
    same_tree_when_compiled,
)
CONTRACT = Contract("inherit", LAWS, at_work=_is_called, idle="had no split to work on")


@frozen(eq=False)
class _NotesStates(ft.stop.Rule):
    """A rule that never stops growth, and notes the state of each node that is not pure."""

    states: States = field(factory=dict)

    def before(self, view: ft.View) -> bool:
        path = [turn.branch for turn in view.path or ()]
        self.states[tuple(reversed(path))] = view.state.copy()
        return False


def _states(inherit: Inherit, view: ft.View, state: State) -> States:
    rule = _NotesStates()
    shallow(inherit=inherit, state=state, stop=rule)(view)
    return rule.states


def _require_same(
    inherit: Inherit, view: ft.View, other: ft.View, state: State, where: str
) -> None:
    states = _states(inherit, view, state)
    others = _states(inherit, other, state)
    # A state that should be 0 may be what rounding leaves of a sum of outcomes.
    outcome = abs(view.y).max() if view.schema.task == "regression" else 1
    for path in sorted(states.keys() & others.keys()):
        if not np.allclose(states[path], others[path], ROUNDING, ROUNDING * outcome, True):
            raise AssertionError(
                f"The node at {path} has the state {states[path].tolist()}, "
                f"but {where} it has {others[path].tolist()}."
            )
