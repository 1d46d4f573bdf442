"""Every built-in part passes the laws of its kind. Each waiver has its reason beside it."""

from functools import partial

import pytest

import functree as ft
from functree.testing import laws
from functree.testing.brute_force import every_test
from functree.testing.strategies import views
from tests.testing.effort import effort
from tests.testing.learnable import gradients_and_hessians, learnable
from tests.testing.rows import (
    LEARNABLE,
    compiled,
    criterion,
    impurity,
    learner,
    loss,
    predicate,
    pruner,
    selector,
    splitter,
    stop_rule,
    target,
)


def every(*kinds):
    return partial(every_test, kinds=kinds)


REGULARISED = ft.ensemble.regularised_subsets
every_binary = every("thresholds", "ordinal_cuts", "subsets")


def every_side(view):
    sided = [ft.MissingTo(test, side) for test in every_binary(view) for side in (0, 1)]
    return [*sided, *map(ft.IsMissing, view.schema.names)]


def on_first_column(view):
    return view.schema.names[:1]


def binned_here(bins):
    return lambda view, criterion: ft.binned(view, bins)(view, criterion)


def constrained(view):
    """`cart` with both constraints, on whichever columns a view has."""
    monotone = dict.fromkeys(view.schema.continuous[:1], 1) or None
    return ft.cart(view, monotone=monotone, interactions=[view.schema.names[:2]], max_depth=3)


def loss_saved(parent, children):
    return parent.summary.loss - sum(child.summary.loss for child in children if len(child))


GINI = ft.gain(ft.gini)
ENTROPY = ft.gain(ft.entropy)
LIMITED = ft.vetoed(GINI, ft.stop.min_leaf(2).vetoes)
NUMBERS = views(kinds=["continuous"])
SMALL = views(task="classification", max_rows=8, max_features=2)
COSTS = [[0, 1, 2], [5, 0, 1], [1, 1, 0]]
WHOLE_ROWS = learnable(task="classification", weighted=False, missing=False)
THREE_CLASSES = views(task="classification", classes=3)
OUTPUTS = views(task="regression", outputs=3)
DIRECTIONS = ["discriminant", "logistic", "least_squares", "principal", "householder", "random"]
SLANTED = {
    "indifferent_to_duplicate_columns": "A ridge fit shares its weight between the copies.",
    "indifferent_to_increasing_transforms": "A line is no longer straight after one.",
}
STRONG = [
    laws.learner.indifferent_to_a_duplicate_column,
    laws.learner.indifferent_to_any_increasing_transform,
]
COUNTS_ROWS = {"weights_are_copies": "Its purpose is to count rows, whatever they weigh."}
COPIES = {"indifferent_to_duplicate_columns": "A copy of a column is kept, as its surrogate."}
WEKA_ROWS = {"weights_are_copies": "Weka wants twice the least side in rows, whatever they weigh."}
CLASSES = learnable(task="classification")
UNPRUNED = partial(ft.oblique, prune=False, max_depth=2)
slopes = partial(learnable, 14, kinds=["continuous"], max_features=3)
LOGISTIC = ft.linear(ft.directions.logistic())
NEWTON = ft.ensemble.newton_gain()
SLOPES = gradients_and_hessians()
UNDER_NEWTON = gradients_and_hessians(min_rows=8, max_rows=12).map(
    lambda view: view.as_root(NEWTON.target)
)
TIMES = ft.dataset(
    {"x": range(8), "e": [1, 0, 1, 1, 0, 1, 1, 1]}, [1, 2, 2, 3, 4, 6, 7, 9], event="e"
)
WEATHER = ft.datasets.weather()
COUNTS = ft.dataset({"x": range(6), "c": list("pqrpqr")}, [0.0, 1.0, 0.0, 7.0, 2.0, 300.0])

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
    criterion("survival.logrank", ft.survival.logrank(), data=views(task="survival")),
    criterion("ensemble.newton_gain", NEWTON, data=SLOPES),
    splitter("thresholds", ft.thresholds, enumeration=every("thresholds")),
    splitter("brute_thresholds", ft.brute_thresholds, enumeration=every("thresholds")),
    splitter("boundary_thresholds", ft.boundary_thresholds, enumeration=every("thresholds")),
    splitter("multiway", ft.multiway, enumeration=every("multiway")),
    splitter("ordinal_cuts", ft.ordinal_cuts, enumeration=every("ordinal_cuts")),
    splitter("subsets", ft.subsets(), enumeration=every("subsets")),
    splitter("subsets(2)", ft.subsets(2)),
    splitter("ensemble.regularised_subsets", REGULARISED(few=22), enumeration=every("subsets")),
    splitter(
        "ensemble.regularised_subsets(pooled)",
        REGULARISED(few=2, min_weight=2, penalty=0),
        waive={"matches_brute_force": "It never parts the light levels that it pools."},
    ),
    splitter(
        "ensemble.regularised_subsets(penalty)",
        REGULARISED(few=2),
        waive={"scores_truly": "Its purpose is to take a charge off the score."},
    ),
    splitter("rpart_parts.subsets", ft.rpart_parts.subsets()),
    splitter(
        "rpart_parts.subsets(every)",
        ft.rpart_parts.subsets(every=True),
        enumeration=every("subsets"),
    ),
    splitter("binary", ft.binary, enumeration=every_binary),
    splitter("learn_missing", ft.learn_missing(), enumeration=every_side),
    splitter("mdl_intervals", ft.mdl_intervals),
    splitter("quantile_intervals", ft.quantile_intervals(3)),
    splitter("on_features", ft.on_features(ft.binary, on_first_column)),
    *[
        splitter(f"linear({name})", ft.linear(getattr(ft.directions, name)()), data=NUMBERS)
        for name in DIRECTIONS
    ],
    splitter(
        "drop_terms",
        ft.drop_terms(ft.concat(ft.thresholds, LOGISTIC), cost=1),
        data=NUMBERS,
        examples=10,
    ),
    splitter("climb", ft.climb(ft.thresholds), data=NUMBERS, examples=10),
    splitter("weka.thresholds", ft.weka.thresholds, data=views(weighted=False)),
    splitter(
        "weka.thresholds(weighted)",
        ft.weka.thresholds,
        waive={"matches_brute_force": "A very light row moves a score by less than its EPSILON."},
    ),
    splitter(
        "weka.mdl_corrected",
        ft.weka.mdl_corrected(ft.weka.thresholds),
        waive={"scores_truly": "Its purpose is to take a charge off the score."},
    ),
    splitter("inference.cuts", ft.inference.cuts),
    splitter("inference.by_test", ft.inference.by_test(ft.binary, alpha=1)),
    splitter("ensemble.random_cuts", ft.ensemble.random_cuts()),
    splitter("ensemble.random_cuts(count)", ft.ensemble.random_cuts(count=3)),
    splitter("ensemble.random_projections", ft.ensemble.random_projections()),
    splitter("binned", ft.binned(WEATHER, bins=4), data=WEATHER),
    splitter("binned at each node", binned_here(255), enumeration=every_binary),
    splitter("binned(3) at each node", binned_here(3)),
    target("Majority", ft.Majority()),
    target("Costs", ft.Costs(COSTS), data=THREE_CLASSES),
    target("weka.FirstBestClass", ft.weka.FirstBestClass()),
    target("Mean", ft.Mean()),
    target("Mean of several outputs", ft.Mean(), data=OUTPUTS),
    target("Median", ft.Median()),
    target("Median of several outputs", ft.Median(), data=OUTPUTS),
    target("KaplanMeier", ft.targets.KaplanMeier()),
    target("Centroid", ft.targets.Centroid(["a"])),
    target("Poisson", ft.targets.Poisson(), data=COUNTS),
    target("Brier", ft.survival.Brier.of(TIMES), data=TIMES, also=[]),
    target("LogRankScores", ft.survival.LogRankScores.of(TIMES)),
    target("Newton", ft.ensemble.Newton(), data=SLOPES),
    loss("Squared", ft.ensemble.Squared()),
    loss("Squared of several outputs", ft.ensemble.Squared(), data=OUTPUTS),
    loss("Logistic", ft.ensemble.Logistic()),
    loss("Softmax", ft.ensemble.Softmax()),
    loss("Absolute", ft.ensemble.Absolute()),
    loss("Quantile", ft.ensemble.Quantile(0.8)),
    loss("Huber", ft.ensemble.Huber()),
    loss("Huber(delta)", ft.ensemble.Huber(0.5)),
    loss("Poisson", ft.ensemble.Poisson()),
    loss("Tweedie", ft.ensemble.Tweedie()),
    selector("best", ft.best),
    selector("best_ratio", ft.best_ratio),
    selector("weka.first_best_ratio", ft.weka.first_best_ratio(), criterion=ENTROPY),
    selector("weka.snap_to_data", ft.weka.snap_to_data(ft.best, WEATHER), data=WEATHER),
    stop_rule("max_depth", ft.stop.max_depth(2)),
    stop_rule("min_split", ft.stop.min_split(4)),
    stop_rule("min_leaf", ft.stop.min_leaf(2)),
    stop_rule("min_branches", ft.stop.min_branches(2)),
    stop_rule("min_rows", ft.stop.min_rows(split=5, leaf=2), waive=COUNTS_ROWS),
    stop_rule("whole_rows", ft.stop.whole_rows()),
    stop_rule("min_gain", ft.stop.min_gain(0.01)),
    stop_rule("unless_improves", ft.stop.unless_improves(ft.estimate.pessimistic()), data=CLASSES),
    stop_rule("unless_significant", ft.stop.unless_significant(0.3), data=CLASSES),
    stop_rule("any_of", ft.stop.min_leaf(1) | ft.stop.min_gain(0)),
    stop_rule("rpart_parts.min_risk", ft.rpart_parts.min_risk(1)),
    stop_rule("inference.min_share", ft.inference.min_share(0.2)),
    stop_rule("ensemble.min_hessian", ft.ensemble.min_hessian(2), data=UNDER_NEWTON),
    stop_rule("weka.min_objects", ft.weka.min_objects(), data=CLASSES),
    stop_rule("weka.side_minimum", ft.weka.side_minimum(), data=CLASSES, waive=WEKA_ROWS),
    stop_rule("weka.min_gap", ft.weka.min_gap()),
    predicate("Threshold", ft.Threshold("x", 0.1)),
    predicate("Threshold(Formula)", ft.Threshold(ft.Formula("/", ["x", "z"]), 1)),
    predicate("Intervals", ft.Intervals("x", [-1, 0.5, 3])),
    predicate("Levels", ft.Levels("colour", [["red", "blue"], ["green"], ["grey"]])),
    predicate("Levels of numbers", ft.Levels.each("doors", [2, 4])),
    predicate("exchange.Among", ft.exchange.Among("colour", ["red", "blue"])),
    predicate("IsMissing", ft.IsMissing("x")),
    predicate("MissingTo", ft.MissingTo(ft.Intervals("x", [0, 1]), 2)),
    predicate(
        "WithSurrogates",
        ft.missing.WithSurrogates(
            ft.Threshold("x", 0.1),
            [ft.missing.Surrogate(ft.Threshold("z", 0), 0.9, 0.5, flipped=True)],
            1,
        ),
    ),
    predicate("Linear", ft.Linear({"w": 0.1, "x": -0.7, "y": 1 / 3, "z": 3.3}, 0.2)),
    predicate("weka.TolerantThreshold", ft.weka.TolerantThreshold("x", 1)),
    pruner("collapse", ft.prune.collapse),
    pruner("cost_complexity(0)", ft.prune.cost_complexity(0)),
    pruner("cost_complexity(0.02)", ft.prune.cost_complexity(0.02)),
    pruner("cost_complexity(gini)", ft.prune.cost_complexity(0.02, impurity=ft.gini), data=CLASSES),
    pruner("pessimistic", ft.prune.pessimistic(), data=CLASSES),
    pruner("mdl", ft.prune.mdl(), data=CLASSES),
    pruner("upper_bound", ft.prune.upper_bound(), data=CLASSES),
    pruner("replacement", ft.prune.replacement(lambda tree: max(ft.depth(tree), 2), ties="keep")),
    pruner("reduced_error", make=lambda train, held: ft.prune.reduced_error(held)),
    pruner(
        "reduced_error(keep)",
        make=lambda _, held: ft.prune.reduced_error(held, ties="keep"),
        examples=20,
    ),
    pruner("raising", make=lambda train, held: ft.prune.raising(train)),
    pruner("error_based", make=lambda train, held: ft.prune.error_based(train), data=CLASSES),
    pruner(
        "error_based(no raising)",
        make=lambda t, _: ft.prune.error_based(t, raising=False),
        data=CLASSES,
    ),
    pruner("weka.collapse on whole rows", ft.weka.collapse, data=WHOLE_ROWS),
    pruner(
        "weka.collapse",
        ft.weka.collapse,
        waive={"idempotent": "Each pass may let another 0.001 of errors go, as in Weka."},
    ),
    learner("cart", ft.cart, also=STRONG, examples=6),
    learner(
        "cart(limits)",
        partial(ft.cart, max_depth=3, min_split=4, min_leaf=2, min_gain=0),
        also=STRONG,
    ),
    learner(
        "cart(absolute_error)",
        partial(ft.cart, criterion=ft.absolute_error(), max_depth=2),
        learnable(task="regression"),
    ),
    learner(
        "cart(surrogates)",
        partial(ft.cart, max_depth=3, missing=ft.missing.surrogates()),
        waive=COPIES,
    ),
    learner(
        "rpart",
        partial(ft.rpart, min_split=4, min_leaf=1),
        waive=COPIES | {"weights_are_copies": "rpart counts rows, whatever they weigh."},
    ),
    learner("cart(heaviest)", partial(ft.cart, max_depth=3, missing=ft.missing.heaviest)),
    learner(
        "cart(most_rows)",
        partial(ft.cart, max_depth=2, missing=ft.inference.most_rows),
        waive={"weights_are_copies": "As in partykit, a gap follows the most rows, not weight."},
    ),
    learner("cart(max_leaves)", partial(ft.cart, max_leaves=4), also=STRONG),
    learner(
        "cart(monotone, interactions)",
        constrained,
        learnable(task="regression"),
        waive={
            "indifferent_to_duplicate_columns": "The copy of a column is not constrained.",
            "indifferent_to_constant_columns": "The constraints here name the first columns.",
            "true_summaries": "A leaf's value is clipped to its bounds.",
        },
    ),
    learner("id3", ft.id3, CLASSES),
    learner("c45", ft.c45, CLASSES),
    learner("grow(learn_missing)", partial(ft.grow, splitter=ft.learn_missing()), examples=3),
    learner("optimal", partial(ft.optimal, max_depth=2), learnable(missing=False)),
    learner(
        "ctree",
        partial(ft.ctree, alpha=0.9, min_split=2, min_leaf=1),
        waive={
            "weights_are_copies": "As in partykit, a gap follows the most rows, not weight.",
            "indifferent_to_duplicate_columns": "A copy is one more test, and wins the tie.",
            "indifferent_to_increasing_transforms": "The test reads values, not their ranks.",
        },
    ),
    learner(
        "j48",
        ft.j48,
        CLASSES,
        waive={
            **WEKA_ROWS,
            "indifferent_to_increasing_transforms": "Weka does not cut gaps of under 1e-5.",
        },
    ),
    learner(
        "oblique",
        partial(ft.oblique, max_depth=2, folds=2),
        slopes(),
        examples=2,
        waive={
            "indifferent_to_row_order": "The folds are drawn by position.",
            "weights_are_copies": "Copies of a row can fall into different folds.",
            **SLANTED,
        },
    ),
    learner(
        "oblique(unpruned) for numbers",
        UNPRUNED,
        slopes(task="regression"),
        examples=2,
        waive=SLANTED,
    ),
    learner(
        "oblique(unpruned) for classes",
        UNPRUNED,
        slopes(task="classification"),
        examples=2,
        waive={
            "weights_are_copies": "`logistic` counts rows where they outnumber their weight.",
            **SLANTED,
        },
    ),
    *[compiled("impurity", x, getattr(ft, x)) for x in ("gini", "entropy", "variance")],
    compiled("criterion", "ratio", ft.ratio(ENTROPY)),
    compiled("criterion", "newton_gain", NEWTON, data=SLOPES),
    compiled("stop_rule", "min_leaf", ft.stop.min_leaf(2), data=LEARNABLE),
    compiled("stop_rule", "min_hessian", ft.ensemble.min_hessian(2), data=UNDER_NEWTON),
    compiled("target", "Costs", ft.Costs(COSTS), data=THREE_CLASSES),
    compiled("target", "Mean", ft.Mean()),
    compiled("learner", "c45", ft.c45, data=CLASSES),
    compiled("learner", "cart(max_leaves)", partial(ft.cart, max_leaves=4), data=LEARNABLE),
]


@pytest.mark.parametrize(("check", "examples"), TABLE)
def test_part_obeys_its_laws(check, examples):
    check(**effort(examples))
