"""Correct parts as a user might write them. No checker may complain of one."""

from functools import partial

import numpy as np

import functree as ft


def gini(p):
    return 1 - (p**2).sum(axis=-1)


def entropy_that_warns(p):
    return -np.where(p > 0, p * np.log2(p), 0).sum(axis=-1)


def gini_gain(table):
    after = (table.shares * gini(table.proportions)).sum(axis=-1)
    return gini(table.parent / table.weight) - after


def log_likelihood(table):
    return -(table.weights * entropy_that_warns(table.proportions)).sum(axis=-1)


def between_squares(table):
    n, total = table.sums[..., 0], table.sums[..., 1]
    return np.where(table.weights > 0, total**2 / n, 0).sum(axis=-1)


def closures(view, criterion):
    def above(name, value):
        return lambda rows: np.where(rows.unknown(name), -1, rows[name] > value)

    tests = [above(name, x) for name in view.schema.continuous for x in np.unique(view[name])]
    return ft.score(view, criterion, tests)


def random_cuts(view, criterion):
    random, names = view.rng(0), view.schema.continuous
    cuts = {name: random.choice(np.nan_to_num(view[name])) for name in names}
    return ft.score(view, criterion, [ft.Threshold(name, cut) for name, cut in cuts.items()])


def inside_circle(view):
    radius = np.hypot(view["x"], view["y"])
    return np.where(np.isnan(radius), -1, radius > 1)


def to_depth(tree, depth=2):
    if not (tree.children and depth):
        return tree.leaf
    return ft.Split(tree.predicate, [to_depth(child, depth - 1) for child in tree.children])


def nearly_pure(tree):
    def step(node, below):
        return node.leaf if max(node.counts) >= 0.8 * node.weight else ft.with_children(node, below)

    return ft.fold(step, tree)


def regression_only(view):
    return ft.cart(view, impurity=ft.variance, max_depth=2)


class Range(ft.targets.Target):
    def statistics(self, view):
        return ft.Mean().statistics(view)

    def fit(self, view):
        return view.y.min(), view.y.max()


class Shrunk(ft.targets.Summed):
    def values(self, view):
        return abs(view.y)

    def prediction_of(self, sums):
        return sums[..., 1] / (sums[..., 0] + 1)

    def loss_of(self, sums):
        return -(sums[..., 1] ** 2) / (sums[..., 0] + 1)


class Model(ft.Mean):
    def fit(self, view):
        mean = super().fit(view)
        return lambda rows: np.full(len(rows), mean)


class Absolute(ft.ensemble.Loss):
    def losses(self, raw, view):
        return abs(raw - view.y)

    def gradients(self, raw, view):
        return np.sign(raw - view.y)


SOUND = {
    "loss": [Absolute()],
    "target": [Range(), Shrunk(), Model()],
    "impurity": [
        gini,
        entropy_that_warns,
        lambda p: 2 * (1 - (p**1.5).sum(axis=-1)),
        lambda p: 1e-30 * gini(p),
        lambda p: 1e30 * np.sqrt(gini(p)),
        lambda p: np.sqrt(p * (1 - p)).sum(axis=-1),
        lambda p: 2 * np.log(np.sqrt(p).sum(axis=-1)),
        lambda p: entropy_that_warns(p) / np.log2(p.shape[-1]),
        ft.impurity(task="regression")(
            lambda m: np.sqrt(ft.variance.of_proportions(m).clip(min=0))
        ),
    ],
    "criterion": [gini_gain, log_likelihood, between_squares, ft.ratio(gini_gain), ft.gain(gini)],
    "splitter": [closures, random_cuts, ft.binary],
    "selector": [lambda found: found[0]],
    "stop_rule": [lambda view, winner: view.depth >= 2],
    "predicate": [
        inside_circle,
        lambda view: (view["colour"] == "red") & (view["age"] > 17) | view.unknown("age"),
        lambda view: np.isin(view["colour"], ["red", "blue"]),
        lambda view: view.codes("size") % 2,
        lambda view: np.nan_to_num(view[0] - view[1]) > 0,
    ],
    "pruner": [lambda tree: tree, lambda tree: tree.leaf, to_depth, nearly_pure],
    "learner": [
        partial(ft.cart, max_depth=3),
        regression_only,
        partial(ft.cart, impurity=gini, max_depth=2),
        partial(ft.grow, splitter=closures, stop=ft.stop.max_depth(2)),
    ],
}
