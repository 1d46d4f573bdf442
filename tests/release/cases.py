"""Every recipe and kind of part on the reference tables, in the first release's names alone.

`trees.json.gz` holds what commit b9bbd88 grew. Never record it again from a later commit.
"""

from functools import partial
from itertools import product

import numpy as np

import functree as ft
from tests import references

CLASSES = [("j48", name) for name in ("labor", "iris", "glass", "vote", "breast_cancer", "soybean")]
CLASSES += [("rpart", "cars_reliability"), ("rpart", "diabetes_weighted")]
NUMBERS = [("rpart", name) for name in ("cpu", "servo_weighted", "cars_price")]
SHALLOW = ft.stop.max_depth(3)


class Highest(ft.Mean):
    def fit(self, view):
        return float(view.y.max())


class even_splits(ft.stop.Rule):
    def vetoes(self, table):
        return table.shares.max(axis=-1) > 0.8


def flagged(p):
    return np.sqrt(p * (1 - p)).sum(axis=-1)


flagged.concave = True


def balance(table):
    return table.weights.min(axis=-1) / table.weight


def shallow(**parts):
    return partial(ft.grow, stop=SHALLOW, **parts)


def pruned(make):
    return lambda view: make(view)(ft.cart(view, max_depth=6))


def with_costs(view):
    count = len(view.schema.classes)
    costs = (1 - np.eye(count)) * np.arange(1, count + 1)[:, None]
    return ft.cart(view, criterion=ft.cost_sensitive(costs), max_depth=4)


def reduced_error(view):
    train, held = ft.holdout(view)
    return ft.prune.reduced_error(held)(ft.cart(train))


def validated(view):
    train, held = ft.holdout(view)
    return ft.cart(train, stop=ft.stop.unless_improves(ft.estimate.validation(held)))


def tuned(view):
    learner = partial(ft.cart, max_depth=4)
    return ft.prune.cost_complexity(ft.prune.choose_alpha(learner, view, folds=3))(learner(view))


def on_products(view):
    products = ft.on_features(ft.thresholds, ft.pairwise(view.schema.continuous[:3], "*"))
    return ft.grow(view, splitter=ft.concat(ft.binary, products), stop=SHALLOW)


ANY = {
    "cart": ft.cart,
    "limits": partial(ft.cart, min_leaf=3, min_split=10, min_gain=0.01),
    "min_rows": partial(ft.cart, stop=ft.stop.min_rows(split=20, leaf=7)),
    "own_rule": partial(ft.cart, stop=even_splits(), max_depth=4),
    "own_criterion": shallow(criterion=balance),
    "own_selector": shallow(select=lambda found: found[-1]),
    "boundaries": shallow(splitter=ft.concat(ft.boundary_thresholds, ft.multiway)),
    "quantiles": shallow(splitter=ft.concat(ft.quantile_intervals(3), ft.subsets(4))),
    "learn_missing": shallow(splitter=ft.learn_missing()),
    "formulas": on_products,
    "random": shallow(splitter=ft.concat(ft.binary, ft.linear(ft.directions.random(3, seed=1)))),
    "oblique": partial(ft.oblique, max_depth=2, folds=2),
    "bootstrap": lambda view: ft.cart(ft.bootstrap(view, seed=3), max_depth=5),
    "raising": pruned(ft.prune.raising),
    "pessimistic": pruned(lambda view: ft.prune.pessimistic(1)),
    "reduced_error": reduced_error,
    "unless_improves": validated,
    "tuned": tuned,
}
FOR_CLASSES = {
    "id3": partial(ft.id3, min_leaf=1),
    "c45": ft.c45,
    "j48": ft.j48,
    "entropy": partial(ft.cart, impurity=ft.entropy, max_depth=5),
    "tsallis": shallow(criterion=ft.gain(ft.tsallis(1.5))),
    "flagged": shallow(criterion=ft.gain(flagged)),
    "ratio": shallow(criterion=ft.ratio(ft.gain(ft.entropy))),
    "twoing": shallow(criterion=ft.twoing()),
    "hellinger": shallow(criterion=ft.hellinger()),
    "chi_square": partial(ft.cart, criterion=ft.chi_square(), stop=ft.stop.unless_significant()),
    "costs": with_costs,
    "mdl_intervals": shallow(splitter=ft.concat(ft.mdl_intervals, ft.multiway)),
    "mdl": pruned(lambda view: ft.prune.mdl()),
    "upper_bound": pruned(lambda view: ft.prune.upper_bound()),
}
FOR_NUMBERS = {
    "absolute_error": partial(ft.cart, criterion=ft.absolute_error(), max_depth=4),
    "median": partial(ft.cart, target=ft.Median(), max_depth=4),
    "own_target": partial(ft.cart, target=Highest(), max_depth=4),
    "lookahead": partial(ft.cart, criterion=ft.lookahead(ft.gain(ft.variance)), max_depth=1),
}
LEARNERS = ANY | FOR_CLASSES | FOR_NUMBERS
CASES = {
    f"{learner}-{table[1]}": (LEARNERS[learner], partial(references.view, *table))
    for learner, table in [
        *product(ANY | FOR_CLASSES, CLASSES),
        *product(ANY | FOR_NUMBERS, NUMBERS),
    ]
}
TYPES = {"Highest": Highest}
