"""Every built-in part passes the laws of its kind. Each waiver has its reason beside it."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest

import functree as ft
from functree.testing import (
    check_criterion,
    check_impurity,
    check_learner,
    check_predicate,
    check_pruner,
    check_splitter,
)
from functree.testing.strategies import views
from tests.testing.effort import effort


def every_threshold(view):
    for name in view.schema.continuous:
        for value in np.unique(view[name][~view.unknown(name)]).tolist():
            yield ft.Threshold(name, value)


def every_multiway(view):
    return [ft.Levels.each(feature.name, feature.levels) for feature in view.schema.discrete]


def every_ordinal_cut(view):
    for feature in view.schema.discrete:
        for at in range(1, len(feature.levels)) if feature.kind == "ordinal" else ():
            yield ft.Levels(feature.name, [feature.levels[:at], feature.levels[at:]])


def every_subset(view):
    for feature in view.schema.discrete:
        for size in range(1, len(feature.levels) // 2 + 1) if feature.kind == "nominal" else ():
            for group in combinations(feature.levels, size):
                yield ft.Levels(feature.name, [group, set(feature.levels) - set(group)])


def every_binary(view):
    return [*every_threshold(view), *every_ordinal_cut(view), *every_subset(view)]


def every_side(view):
    sided = [ft.MissingTo(test, side) for test in every_binary(view) for side in (0, 1)]
    return [*sided, *map(ft.IsMissing, view.schema.names)]


def on_first_column(view):
    return view.schema.names[:1]


def loss_saved(parent, children):
    return parent.summary.loss - sum(child.summary.loss for child in children if len(child))


def row(check, name, part=None, *, waive=(), examples=None, **options):
    """`waive` maps laws to reasons. `examples` is for the default profile."""
    arguments = () if part is None else (part,)
    run = partial(check, *arguments, waive=list(waive), **options)
    kind = check.__name__.removeprefix("check_")
    return pytest.param(run, examples or EXAMPLES[kind], id=f"{kind}-{name}")


EXAMPLES = {
    "impurity": 40,
    "criterion": 12,
    "splitter": 16,
    "predicate": 8,
    "pruner": 14,
    "learner": 6,
}
impurity, criterion = partial(row, check_impurity), partial(row, check_criterion)
splitter, predicate = partial(row, check_splitter), partial(row, check_predicate)
pruner, learner = partial(row, check_pruner), partial(row, check_learner)

GINI, ENTROPY = ft.gain(ft.gini), ft.gain(ft.entropy)
LIMITED = ft.vetoed(GINI, ft.stop.min_leaf(2).vetoes)
NUMBERS = views(kinds=["continuous"])
SMALL = views(task="classification", max_rows=8, max_features=2)
COSTS = [[0, 1, 2], [5, 0, 1], [1, 1, 0]]
WHOLE_ROWS = views(task="classification", weighted=False, missing=False)
THREE_CLASSES = views(task="classification", classes=3)
DIRECTIONS = ["discriminant", "logistic", "least_squares", "principal", "householder", "random"]
SLANTED = {
    "indifferent_to_duplicate_columns": "A ridge fit shares its weight between the copies.",
    "indifferent_to_increasing_transforms": "A line is no longer straight after one.",
}
LOGISTIC = ft.linear(ft.directions.logistic())

TABLE = [
    impurity("gini", ft.gini),
    impurity("entropy", ft.entropy),
    impurity("classification_error", ft.classification_error),
    impurity("variance", ft.variance),
    *[impurity(f"tsallis({q})", ft.tsallis(q)) for q in (0.5, 1, 3)],
    criterion("gain(gini)", GINI),
    criterion("gain(entropy)", ENTROPY),
    criterion("gain(classification_error)", ft.gain(ft.classification_error)),
    criterion("gain(variance)", ft.gain(ft.variance)),
    criterion("ratio(gain(entropy))", ft.ratio(ENTROPY)),
    criterion("ratio(gain(variance))", ft.ratio(ft.gain(ft.variance))),
    criterion("twoing", ft.twoing()),
    criterion("hellinger", ft.hellinger()),
    criterion("chi_square", ft.chi_square()),
    criterion("split_information", ft.split_information),
    criterion("minus gini_index", lambda table: -ft.gini_index(table)),
    criterion("absolute_error", ft.absolute_error()),
    criterion("cost_sensitive", ft.cost_sensitive(COSTS), data=THREE_CLASSES),
    criterion("vetoed cuts", LIMITED, data=views(task="classification", kinds=["continuous"])),
    criterion(
        "vetoed",
        LIMITED,
        waive={"convex_shortcuts_are_exact": "Like rpart, `subsets` keeps to prefixes regardless."},
    ),
    criterion("on_views", ft.on_views(loss_saved), data=SMALL),
    criterion("lookahead", ft.lookahead(GINI), data=SMALL, examples=8),
    criterion("weka.information_gain", ft.weka.information_gain()),
    splitter("thresholds", ft.thresholds, enumeration=every_threshold),
    splitter("brute_thresholds", ft.brute_thresholds, enumeration=every_threshold),
    splitter("boundary_thresholds", ft.boundary_thresholds, enumeration=every_threshold),
    splitter("multiway", ft.multiway, enumeration=every_multiway),
    splitter("ordinal_cuts", ft.ordinal_cuts, enumeration=every_ordinal_cut),
    splitter("subsets", ft.subsets(), enumeration=every_subset),
    splitter("subsets(2)", ft.subsets(2)),
    splitter("binary", ft.binary, enumeration=every_binary),
    splitter("learn_missing", ft.learn_missing(), enumeration=every_side),
    splitter("mdl_intervals", ft.mdl_intervals),
    splitter("quantile_intervals", ft.quantile_intervals(3)),
    splitter("on_features", ft.on_features(ft.binary, on_first_column)),
    *[
        splitter(f"linear({name})", ft.linear(getattr(ft.directions, name)()), data=NUMBERS)
        for name in DIRECTIONS
    ],
    splitter("drop_terms", ft.drop_terms(ft.concat(ft.thresholds, LOGISTIC), cost=1), data=NUMBERS),
    splitter("climb", ft.climb(ft.thresholds), data=NUMBERS, examples=10),
    splitter("weka.thresholds", ft.weka.thresholds),
    splitter(
        "weka.mdl_corrected",
        ft.weka.mdl_corrected(ft.weka.thresholds),
        waive={"scores_truly": "Its purpose is to take a charge off the score."},
    ),
    predicate("Threshold", ft.Threshold("x", 0.1)),
    predicate("Threshold(Formula)", ft.Threshold(ft.Formula("/", ["x", "z"]), 1)),
    predicate("Intervals", ft.Intervals("x", [-1, 0.5, 3])),
    predicate("Levels", ft.Levels("colour", [["red", "blue"], ["green"], ["grey"]])),
    predicate("Levels of numbers", ft.Levels.each("doors", [2, 4])),
    predicate("IsMissing", ft.IsMissing("x")),
    predicate("MissingTo", ft.MissingTo(ft.Intervals("x", [0, 1]), 2)),
    predicate("Linear", ft.Linear({"w": 0.1, "x": -0.7, "y": 1 / 3, "z": 3.3}, 0.2)),
    predicate("weka.TolerantThreshold", ft.weka.TolerantThreshold("x", 1)),
    pruner("collapse", ft.prune.collapse),
    pruner("cost_complexity(0)", ft.prune.cost_complexity(0)),
    pruner("cost_complexity(0.02)", ft.prune.cost_complexity(0.02)),
    pruner("cost_complexity(gini)", ft.prune.cost_complexity(0.02, impurity=ft.gini)),
    pruner("pessimistic", ft.prune.pessimistic()),
    pruner("mdl", ft.prune.mdl()),
    pruner("upper_bound", ft.prune.upper_bound()),
    pruner("replacement", ft.prune.replacement(lambda tree: max(ft.depth(tree), 2), ties="keep")),
    pruner("reduced_error", make=lambda train, held: ft.prune.reduced_error(held)),
    pruner("reduced_error(keep)", make=lambda _, held: ft.prune.reduced_error(held, ties="keep")),
    pruner("raising", make=lambda train, held: ft.prune.raising(train)),
    pruner("error_based", make=lambda train, held: ft.prune.error_based(train)),
    pruner("error_based(no raising)", make=lambda t, _: ft.prune.error_based(t, raising=False)),
    pruner("weka.collapse on whole rows", ft.weka.collapse, data=WHOLE_ROWS),
    pruner(
        "weka.collapse",
        ft.weka.collapse,
        waive={"idempotent": "Each pass may let another 0.001 of errors go, as in Weka."},
    ),
    learner("cart", ft.cart),
    learner("cart(limits)", partial(ft.cart, max_depth=3, min_split=4, min_leaf=2, min_gain=0)),
    learner("cart(absolute_error)", partial(ft.cart, criterion=ft.absolute_error(), max_depth=2)),
    learner("optimal", partial(ft.optimal, max_depth=2), data=views(missing=False), examples=5),
    learner("id3", ft.id3),
    learner("c45", ft.c45),
    learner("grow(learn_missing)", partial(ft.grow, splitter=ft.learn_missing()), examples=4),
    learner(
        "j48",
        ft.j48,
        waive={
            "weights_are_copies": "Weka wants twice the least side in rows, whatever they weigh.",
            "indifferent_to_increasing_transforms": "Weka does not cut gaps of under 1e-5.",
        },
    ),
    learner(
        "oblique",
        ft.oblique,
        data=views(max_rows=10),
        examples=5,
        waive={
            "indifferent_to_row_order": "The folds are drawn by position.",
            "weights_are_copies": "Copies of a row can fall into different folds.",
            **SLANTED,
        },
    ),
    learner("oblique(unpruned)", partial(ft.oblique, prune=False), examples=5, waive=SLANTED),
]


@pytest.mark.parametrize(("check", "examples"), TABLE)
def test_part_obeys_its_laws(check, examples):
    check(**effort(examples))
