"""R's rpart."""

from __future__ import annotations

from functree.algorithms.classic import limits
from functree.algorithms.rpart import parts as rpart_parts
from functree.algorithms.rpart.parts import check_task
from functree.core.errors import check_number
from functree.core.view import View, check_view
from functree.growth.grow import grow
from functree.parts.pruners.complexity import cost_complexity
from functree.parts.splitters.axis.thresholds import thresholds
from functree.parts.splitters.combine import concat
from functree.parts.splitters.levels.splitters import ordinal_cuts
from functree.parts.stop_rules.limits import min_rows
from functree.parts.stop_rules.rules import Stop
from functree.tree.nodes import Tree


def rpart(
    view: View,
    *,
    cp: float = 0.01,
    min_split: int = 20,
    min_leaf: int = 7,
    surrogates: int = 5,
    max_depth: int | None = 30,
    stop: Stop | None = None,
) -> Tree:
    """CART as R's rpart runs it (Therneau and Atkinson): surrogates for gaps, and pruning by `cp`.

    Each split notes its score, so `importances(tree, note="score")` is rpart's variable importance,
    as shares.

    - `view`: rows whose target is classes or one number.
    - `cp`: a subtree stays if it saves more than this share of the root's loss for each leaf that
      it adds.
    - `min_split`: the rows that a node needs to be split, whatever they weigh.
    - `min_leaf`: the rows of known value that each branch needs.
    - `surrogates`: the most surrogates that a split keeps.
    - `max_depth`: the most tests on a path.
    - `stop`: a further stop rule.

    >>> test = ft.rpart(ft.datasets.weather(), min_split=10, min_leaf=5).predicate
    >>> test.primary
    Threshold(feature='humidity', value=82.5)
    >>> [(each.features, round(each.agreement, 2)) for each in test.surrogates]
    [(('temperature',), 0.79), (('outlook',), 0.57)]
    """
    check_view("view", view)
    check_task("rpart", view)
    check_number("min_split", min_split, whole=True)
    check_number("min_leaf", min_leaf, whole=True)
    check_number("surrogates", surrogates, whole=True)
    check_number("cp", cp, below=True)
    price = cp * view.summary.loss
    many_classes = bool(view.schema.classes and view.class_codes.max() > 1)
    tree = grow(
        view,
        splitter=concat(thresholds, ordinal_cuts, rpart_parts.subsets(every=many_classes)),
        stop=min_rows(split=min_split, leaf=min_leaf)
        | rpart_parts.min_risk(price)
        | limits(max_depth=max_depth, min_gain=0, stop=stop),
        missing=rpart_parts.surrogates(surrogates),
        keep_scores=True,
    )
    return cost_complexity(price / view.weight)(tree)
