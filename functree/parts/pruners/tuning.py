"""Choosing cost complexity's alpha by cross-validation.

The folds are reproducible for one seed and one order of the rows. They depend on that order. A row
of weight 3 goes into one fold, whereas three copies of it may go into different ones.
"""

from __future__ import annotations

import math

import numpy as np

from functree.core.common import TOLERANCE
from functree.core.errors import check_choice, warn
from functree.core.folds import Folds, check_within, read_folds
from functree.core.report import Report
from functree.core.view import View, check_view
from functree.parts.criteria.impurity import Impurity
from functree.parts.pruners.complexity import weakest_links
from functree.parts.pruners.held_out import held_out_losses
from functree.parts.splitters.oblique.space import evidence
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree


def alpha_scores(
    learner: Learner,
    view: View,
    *,
    folds: Folds = 10,
    seed: int = 0,
    impurity: Impurity | None = None,
    tree: Tree | None = None,
) -> Report:
    """The cross-validated error of each subtree in the weakest-link sequence, like rpart's table.

    Each fold's tree is pruned at the geometric mean of the alphas between which the subtree is
    optimal. The result depends on the order of the rows, as `ft.folds` does.

    - `learner`: a function from a view to a tree.
    - `view`: the training rows.
    - `folds`, `seed`: as in `cross_validate`.
    - `impurity`: makes the risk weight x impurity. Without it, the risk is the training loss.
    - `tree`: `learner(view)`, if it has been grown already.

    >>> list(ft.prune.alpha_scores(ft.cart, ft.datasets.tan_customers()))
    ['alpha', 'leaves', 'risk', 'error', 'standard_error']
    """
    check_view("view", view)
    sequence = weakest_links(tree or learn(learner, view), impurity=impurity)
    roots = np.sqrt(sequence.alphas)
    typical = [*(roots[:-1] * roots[1:]).tolist(), np.inf]
    sums = np.zeros((2, len(sequence)))
    # In a unit near the root's error, so that the squares of squared errors stay in range.
    unit = math.ldexp(1, math.frexp(sequence.risks[-1])[1])
    pairs = read_folds(view, folds, seed)
    check_within(view, pairs)
    for train, held in pairs:
        own = weakest_links(learn(learner, train), impurity=impurity)
        places = [own.place(alpha) for alpha in typical]
        by_node = held_out_losses(own.tree, held, unit)
        sums += [own.over_leaves(losses)[places] for losses in by_node]
    error, mean_square = sums.clip(min=0) / sum(held.weight for _, held in pairs)
    variance = mean_square - np.where(error < np.inf, error, 0) ** 2
    standard_error = np.sqrt(variance.clip(min=0) / evidence(view))
    return Report(
        {
            "alpha": sequence.alphas,
            "leaves": sequence.sizes,
            "risk": sequence.risks,
            "error": (error * unit).tolist(),
            "standard_error": (standard_error * unit).tolist(),
        }
    )


def choose_alpha(
    learner: Learner,
    view: View,
    *,
    one_se: bool = False,
    folds: Folds = 10,
    seed: int = 0,
    impurity: Impurity | None = None,
    tree: Tree | None = None,
) -> float:
    """The alpha of the smallest subtree that has the least error in `alpha_scores`.

    The result depends on the order of the rows, as `ft.folds` does.

    - `learner`: a function from a view to a tree.
    - `view`: the training rows.
    - `folds`, `seed`: as in `cross_validate`.
    - `impurity`: makes the risk weight x impurity. Without it, the risk is the training loss.
    - `tree`: `learner(view)`, if it has been grown already.
    - `one_se`: take the smallest subtree within one standard error of the least.

    >>> data = ft.datasets.tan_customers()
    >>> alpha = ft.prune.choose_alpha(ft.cart, data, one_se=True)
    >>> len(ft.leaves(ft.prune.cost_complexity(alpha)(ft.cart(data))))
    2
    """
    check_choice("one_se", one_se, [True, False])
    scores = alpha_scores(learner, view, folds=folds, seed=seed, impurity=impurity, tree=tree)
    errors = np.array(scores["error"])
    if errors.min() == np.inf:
        warn(
            "Every subtree has an infinite loss on some held-out row, as when a leaf predicts a "
            "rate of 0, so the smallest is chosen. Use a target that shrinks its predictions."
        )
    spread = scores["standard_error"][errors.argmin()] if one_se else 0
    enough = errors.min() * (1 + TOLERANCE) + spread
    return float(scores["alpha"][(errors <= enough).nonzero()[0][-1]])
