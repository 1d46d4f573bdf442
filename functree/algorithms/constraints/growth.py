"""Growing a tree under constraints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from attrs import evolve

from functree.algorithms.constraints.interactions import Interactions
from functree.algorithms.constraints.monotone import Monotone
from functree.core.common import Floats, Name
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.stop_rules.rules import Rule, any_of
from functree.tree.clipping import clipped
from functree.tree.nodes import Tree


def constrained(
    grow: Callable[..., Tree],
    root: View,
    stop: Rule,
    monotone: Mapping[Any, int] | None,
    interactions: Iterable[Iterable[Name]] | None,
) -> Tree:
    """Call `grow` with each constraint's veto, its state at the root, and its way of handing down.

    `Monotone` has the first entries of the state, and `Interactions` the last.
    """
    bounds = None if monotone is None else Monotone.of(monotone, root.schema)
    groups = None if interactions is None else Interactions.of(interactions, root.schema)
    constraints = [each for each in (bounds, groups) if each is not None]
    if not constraints:
        return grow(root, stop=stop)

    def inherit(view: View, winner: Candidate) -> Floats:
        return np.concatenate([each.inherit(view, winner) for each in constraints], axis=1)

    if bounds is not None:
        marks = tuple((feature.name, direction) for feature, direction in bounds.directions)
        root = evolve(root, schema=evolve(root.schema, monotone=marks))
    state = np.concatenate([each.state(root) for each in constraints])
    tree = grow(root, stop=any_of(stop, *constraints), inherit=inherit, state=state)
    return tree if bounds is None else clipped(tree, root)
