"""An oblique tree with good defaults."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from functree.algorithms.classic import criterion_from, limits
from functree.core.common import TOLERANCE
from functree.core.errors import DataError, check_choice, check_number
from functree.core.view import View, check_view
from functree.growth.grow import grow
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Impurity, classification_error
from functree.parts.pruners.complexity import cost_complexity
from functree.parts.pruners.estimates import resubstitution
from functree.parts.pruners.tuning import alpha_scores
from functree.parts.splitters.combine import binary, concat
from functree.parts.splitters.oblique.climb import climb
from functree.parts.splitters.oblique.directions import (
    discriminant,
    least_squares,
    logistic,
    principal,
)
from functree.parts.splitters.oblique.linear import drop_terms, linear
from functree.parts.stop_rules import limits as rules
from functree.targets.classes import Majority
from functree.tree.edit import replace
from functree.tree.learner import Learner
from functree.tree.nodes import Tree
from functree.tree.walk import paths, route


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

    The folds depend on the order of the rows, and do not treat a row of weight 3 as three rows.

    - `view`: rows whose target is classes or one number.
    - `seed`: for the folds and the climbs.
    - `impurity`, `criterion`: what scores a split. Give one at most. The default is the gain in
      Gini impurity, or in variance.
    - `max_depth`: the most tests on a path.
    - `min_leaf`: the weight that each branch needs.
    - `prune`: whether to prune.
    - `folds`: how many folds choose the pruning.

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
    has_default_criterion = impurity is None and criterion is None
    if has_default_criterion and tree.schema.target == Majority():
        fewest_errors = {"criterion": gain(classification_error), "stop": stop | rules.max_depth(1)}
        return _redo_last_splits(tree, view, partial(learner, **fewest_errors))
    return tree


class _Subtree(NamedTuple):
    """A learner's `tree` as it would be if pruned at `alpha`, and its cross-validated error."""

    learner: Learner
    tree: Tree
    alpha: float
    leaves: int
    error: float
    standard_error: float


def _smallest_good(
    learners: list[Learner], view: View, folds: int, seed: int
) -> tuple[Learner, Tree]:
    """Of all the learners' subtrees, the smallest within one standard error of the least error."""
    options: list[_Subtree] = []
    for learner in learners:
        tree = learner(view)
        scores = alpha_scores(learner, view, folds=folds, seed=seed, tree=tree)
        columns = [scores[name] for name in ("alpha", "leaves", "error", "standard_error")]
        options += [_Subtree(learner, tree, *row) for row in zip(*columns, strict=True)]
    best = min(options, key=lambda option: option.error)
    enough = (best.error + best.standard_error) * (1 + TOLERANCE)
    good = [option for option in options if option.error <= enough]
    chosen = min(good, key=lambda option: option.leaves)
    return chosen.learner, cost_complexity(chosen.alpha)(chosen.tree)


def _redo_last_splits(tree: Tree, view: View, stump: Learner) -> Tree:
    """Gini chose each test to prepare for further splits. Where none follows, only errors count."""
    errors = resubstitution()
    path_at = [path for path, _ in paths(tree)]
    redone = tree
    for place, node, rows in route(tree, view):
        has_two_leaves = node.size == 3
        if has_two_leaves and errors(node):
            other = stump(rows)
            if errors(other) < errors(node) * (1 - TOLERANCE):
                redone = replace(redone, path_at[place], other)
    return redone
