"""Bottom-up subtree replacement, and the classic pruners that are cases of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import field, frozen

from functree.core.common import TOLERANCE
from functree.core.errors import a_part, number, one_of
from functree.core.view import View
from functree.parts.pruners import estimates
from functree.parts.stop_rules.preprune import estimate_of
from functree.tree.edit import cut
from functree.tree.nodes import Leaf, Tree, nodes
from functree.tree.walk import families, fold_distinct, paths, with_children

Pruner = Callable[[Tree], Tree]


@frozen
class replacement:
    """From the bottom up, make a split a leaf wherever that lowers the tree's estimate.

    - `estimate`: a function of a tree. An `Additive` takes one pass, and the result is the best of
      all prunings. Any other is called on the whole tree for every cut tried, in time nodes^2.
    - `ties`: whether an equal estimate means "prune" or "keep".
    - `slack`: favours the leaf by this many errors.

    >>> tree = ft.id3(ft.datasets.watermelon_2())
    >>> pruner = ft.prune.replacement(lambda t: max(ft.depth(t), 3), ties="keep")
    >>> ft.depth(tree), ft.depth(pruner(tree))
    (4, 3)
    """

    estimate: estimates.Estimate = field(validator=a_part)
    ties: str = field(default="prune", validator=one_of("prune", "keep"), kw_only=True)
    slack: float = field(default=0.0, validator=number(), kw_only=True)

    def __call__(self, tree: Tree) -> Tree:
        estimates.check_measurable(tree)
        if not isinstance(self.estimate, estimates.Additive):
            return self._by_trial(tree)
        costs = self.estimate.costs(tree)
        listed = list(nodes(tree))
        best = listed.copy()  # The best pruning of each subtree, and its cost.
        least = [as_leaf for as_leaf, _ in costs]
        for at, split, children in families(listed):
            as_leaf, test = costs[at]
            as_split = test + sum([least[child] for child in children])
            if self._prefers(as_leaf, as_split):
                best[at] = split.leaf
            else:
                best[at] = with_children(split, [best[child] for child in children])
                least[at] = as_split
        return best[0]

    def _prefers(self, as_leaf: float, as_split: float) -> bool:
        excess = as_leaf - as_split - self.slack
        noise = TOLERANCE * min(abs(as_leaf), abs(as_split))
        return excess <= noise if self.ties == "prune" else excess < -noise

    def _by_trial(self, tree: Tree) -> Tree:
        cost = estimate_of(self.estimate, tree)
        start = None
        while tree is not start:  # One cut may make another worth while.
            start = tree
            for path in [path for path, node in paths(tree) if node.children][::-1]:
                smaller = cut(tree, path)
                trial = estimate_of(self.estimate, smaller)
                if self._prefers(trial, cost):
                    tree = smaller
                    cost = trial
        return tree


def reduced_error(held: View, *, ties: str = "prune") -> replacement:
    """Quinlan's reduced-error pruning: the pruning with the least loss on held-out rows.

    - `held`: the held-out rows, with their targets.
    - `ties`: whether an equal estimate means "prune" or "keep".

    >>> train, held = ft.datasets.watermelon_holdout()
    >>> tree = ft.id3(train)
    >>> [len(ft.leaves(ft.prune.reduced_error(held, ties=t)(tree))) for t in ("keep", "prune")]
    [7, 3]
    """
    return replacement(estimates.validation(held), ties=ties)


def pessimistic(penalty: float = 0.5, *, ties: str = "prune") -> replacement:
    """Minimise errors + penalty x leaves.

    - `penalty`: the errors that each leaf is charged.
    - `ties`: whether an equal estimate means "prune" or "keep".

    >>> len(ft.leaves(ft.prune.pessimistic(1)(ft.id3(ft.datasets.watermelon_2()))))
    3
    """
    return replacement(estimates.pessimistic(penalty), ties=ties)


def mdl(attributes: int | None = None, *, ties: str = "prune") -> replacement:
    """Minimise the description length, `ft.estimate.mdl`. For classification.

    - `attributes`: how many a test chooses among. By default, the number of features.
    - `ties`: whether an equal estimate means "prune" or "keep".

    >>> len(ft.leaves(ft.prune.mdl()(ft.id3(ft.datasets.watermelon_2()))))
    4
    """
    return replacement(estimates.mdl(attributes), ties=ties)


def upper_bound(level: float = 0.25, *, ties: str = "prune") -> replacement:
    """Minimise the two-sided upper bound on errors, `ft.estimate.upper_bound`. For classification.

    - `level`: the probability that the interval leaves out. A lower one prunes more.
    - `ties`: whether an equal estimate means "prune" or "keep".

    >>> len(ft.leaves(ft.prune.upper_bound(0.05)(ft.id3(ft.datasets.watermelon_2()))))
    4
    """
    return replacement(estimates.upper_bound(level), ties=ties)


def collapse(tree: Tree) -> Tree:
    """Remove the splits of `tree` under which every leaf predicts what the split itself would.

    Class probabilities do change, as do the answers that average them over an unknown value.

    >>> tree = ft.cart(ft.datasets.tan_loan(), max_depth=1)
    >>> ft.depth(tree), ft.depth(ft.prune.collapse(tree))
    (1, 0)
    """

    def step(node: Tree, children: Sequence[Tree]) -> Tree:
        same = all(isinstance(c, Leaf) and c.prediction == node.prediction for c in children)
        return node.leaf if same else with_children(node, children)

    return fold_distinct(step, tree)
