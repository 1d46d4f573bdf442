"""An oblique tree with good defaults."""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from typing import Any

from functree import stop as rules
from functree.algorithms.classic import criterion_from, limits
from functree.core.common import TOLERANCE
from functree.core.errors import DataError, check_choice, check_number
from functree.core.view import View, check_view
from functree.estimate import resubstitution
from functree.growth.grow import grow
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Impurity, classification_error
from functree.parts.splitters.combine import binary, concat
from functree.parts.splitters.oblique.climb import climb
from functree.parts.splitters.oblique.directions import (
    discriminant,
    least_squares,
    logistic,
    principal,
)
from functree.parts.splitters.oblique.linear import drop_terms, linear
from functree.parts.targets.classes import Majority
from functree.prune import alpha_scores, cost_complexity
from functree.tree.edit import replace, view_at
from functree.tree.learner import Learner
from functree.tree.nodes import Tree
from functree.tree.walk import paths


def oblique(
    view: View,
    *,
    seed: int = 0,
    impurity: Impurity | None = None,
    criterion: Criterion | None = None,
    max_depth: int | None = None,
    min_leaf: float = 0,
    prune: bool = True,
    folds: int = 5,
) -> Tree:
    """A tree of linear, axis and nominal tests, pruned by cross-validated cost complexity.

    At each node it fits directions, climbs from the best cut, and drops the terms that do not
    help. Linear tests can overfit, so the subtrees of `cart`'s tree compete in the pruning too.
    Under the default criterion, a split with only leaves below it is then redone for least error.

    The result is reproducible for one seed and one order of the rows. The folds depend on that
    order, and tell k copies of a row from one row of weight k.

    >>> x = np.random.default_rng(0).random((200, 2))
    >>> tree = ft.oblique(ft.dataset(x, x[:, 0] + x[:, 1] < 1))
    >>> ft.depth(tree), [round(weight, 1) for name, weight in tree.predicate.terms]
    (1, [1.0, 1.0])
    """
    check_view("view", view)
    check_choice("prune", prune, [True, False])
    check_number("folds", folds, 2, whole=True)
    if not view.schema.classes and (view.schema.task != "regression" or view.y.ndim > 1):
        raise DataError("oblique needs classes or one numeric target.")
    fitted = (logistic(), discriminant()) if view.schema.classes else (least_squares(),)
    lines = concat(binary, linear(*fitted, principal()))
    splitter = drop_terms(climb(lines, steps=12, cost=3, seed=seed), cost=0.5)
    stop = rules.whole_rows() | limits(max_depth=max_depth, min_leaf=min_leaf)
    straight = partial(grow, criterion=criterion_from(impurity, criterion), stop=stop)
    slanted = partial(straight, splitter=splitter)
    if not prune or view.is_pure:
        return slanted(view)
    learner, tree = _smallest_good([slanted, straight], view, min(folds, len(view)), seed)
    if impurity is None and criterion is None and tree.schema.target == Majority():
        fewest_errors = {"criterion": gain(classification_error), "stop": stop | rules.max_depth(1)}
        return _redo_last_splits(tree, view, partial(learner, **fewest_errors))
    return tree


def _smallest_good(
    learners: list[Learner], view: View, folds: int, seed: int
) -> tuple[Learner, Tree]:
    """Of all the learners' subtrees, the smallest within one standard error of the least error."""
    options: list[dict[str, Any]] = []
    for learner in learners:
        tree = learner(view)
        scores = alpha_scores(learner, view, folds=folds, seed=seed, tree=tree)
        rows = (dict(zip(scores, row, strict=True)) for row in zip(*scores.values(), strict=True))
        options += [{**row, "learner": learner, "tree": tree} for row in rows]
    least = min(options, key=itemgetter("error"))
    good = [each for each in options if each["error"] <= least["error"] + least["standard_error"]]
    chosen = min(good, key=itemgetter("leaves"))
    return chosen["learner"], cost_complexity(chosen["alpha"])(chosen["tree"])


def _redo_last_splits(tree: Tree, view: View, stump: Learner) -> Tree:
    """Gini chose each test to prepare for further splits. Where none follows, only errors count."""
    errors = resubstitution()
    for path, node in paths(tree):
        if node.size == 3 and errors(node):
            other = stump(view_at(tree, view, path))
            if errors(other) < errors(node) * (1 - TOLERANCE):
                tree = replace(tree, path, other)
    return tree
