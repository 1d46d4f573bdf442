"""Every public argument is checked, and the error names it."""

import math
from functools import partial

import pytest

import functree as ft
from functree import directions, estimate, prune, stop

DATA = ft.datasets.weather()
TREE, GAIN = ft.cart(DATA), ft.gain(ft.gini)
NUMBERS = [-1, math.nan, "2", True, [1]]
WHOLE, SHARES, POSITIVE = [*NUMBERS, 1.5], [*NUMBERS, 0, 2], [*NUMBERS, 0, math.inf]
PARTS, FLAGS = ["gini", 3, ft.tsallis], ["no", None, 2]
VIEWS, TREES = [None, {"x": [1]}, TREE], [None, DATA, "tree"]
ON_DATA = {"view": DATA}
C45 = {"confidence": [*SHARES, 0.51], "min_leaf": NUMBERS, "prune": FLAGS, "raising": FLAGS}
TUNING = {"learner": PARTS, "view": VIEWS, "folds": [*WHOLE, 1, 15], "seed": WHOLE}

# Each function, some good arguments, and the bad values of each argument.
CALLS = [
    (ft.id3, ON_DATA, {"view": VIEWS, "max_depth": WHOLE, "min_leaf": NUMBERS, "stop": PARTS}),
    (ft.c45, ON_DATA, {"view": VIEWS, **C45, "max_splits": WHOLE}),
    (ft.j48, ON_DATA, {"view": VIEWS, **C45, "max_splits": WHOLE}),
    (ft.cart, ON_DATA, {"view": VIEWS, "max_depth": WHOLE, "min_gain": NUMBERS[1:]}),
    (ft.cart, ON_DATA, {"min_split": [*NUMBERS, None], "min_leaf": [*NUMBERS, None]}),
    (ft.cart, ON_DATA, {"impurity": [*PARTS, GAIN], "criterion": [*PARTS, ft.gini]}),
    (ft.oblique, ON_DATA, {"view": VIEWS, "seed": WHOLE, "folds": [*WHOLE, 1], "prune": FLAGS}),
    (ft.grow, ON_DATA, {"splitter": PARTS, "select": PARTS, "stop": PARTS, "target": PARTS}),
    (ft.holdout, ON_DATA, {"view": VIEWS, "share": [*SHARES, 1, 0.01], "seed": WHOLE}),
    (ft.folds, ON_DATA, {"view": VIEWS, "seed": [*WHOLE, None]}),
    (ft.bootstrap, ON_DATA, {"view": VIEWS, "seed": WHOLE}),
    (ft.predict, {"tree": TREE, "rows": DATA}, {"tree": TREES}),
    (ft.predict_proba, {"tree": TREE, "rows": DATA}, {"tree": TREES}),
    (ft.refit, {"tree": TREE, **ON_DATA}, {"tree": TREES, "view": VIEWS}),
    (ft.force, {**ON_DATA, "predicate": TREE.predicate, "learner": ft.cart}, {"learner": PARTS}),
    *(
        (f, {}, {"tree": TREES})
        for f in (ft.leaves, ft.depth, ft.classes, ft.dumps, prune.collapse)
    ),
    (ft.tsallis, {}, {"q": POSITIVE}),
    (ft.impurity, {}, {"task": ["ranking"], "concave": FLAGS}),
    (ft.gain, {}, {"impurity": [*PARTS, GAIN]}),
    (ft.ratio, {}, {"criterion": [*PARTS, ft.gini]}),
    (ft.lookahead, {"criterion": GAIN}, {"criterion": PARTS, "splitter": PARTS}),
    (ft.vetoed, {"criterion": GAIN}, {"veto": PARTS}),
    (ft.on_views, {}, {"function": PARTS}),
    (ft.cost_sensitive, {"matrix": [[0, 1], [1, 0]]}, {"impurity": [*PARTS, GAIN]}),
    (ft.subsets, {}, {"max_levels": [*WHOLE, 1, 23]}),
    (ft.quantile_intervals, {}, {"bins": [*WHOLE, 1]}),
    (ft.learn_missing, {}, {"splitter": PARTS}),
    (ft.on_features, {"splitter": ft.binary, "features": []}, {"splitter": PARTS, "features": "x"}),
    (ft.drop_terms, {"splitter": ft.binary}, {"splitter": PARTS, "cost": [*NUMBERS, math.inf]}),
    (ft.climb, {"splitter": ft.binary}, {"jumps": WHOLE, "restarts": WHOLE, "steps": [*WHOLE, 0]}),
    (ft.climb, {"splitter": ft.binary}, {"cost": [*NUMBERS, math.inf], "seed": WHOLE}),
    (directions.discriminant, {}, {"shrinkage": POSITIVE}),
    (directions.least_squares, {}, {"shrinkage": POSITIVE}),
    (directions.logistic, {}, {"penalty": POSITIVE}),
    (directions.random, {}, {"count": [*WHOLE, 0], "seed": WHOLE}),
    (stop.max_depth, {}, {"depth": WHOLE}),
    *((f, {}, {"weight": NUMBERS}) for f in (stop.min_split, stop.min_leaf, stop.min_branches)),
    (stop.min_rows, {}, {"split": WHOLE, "leaf": WHOLE}),
    (stop.min_gain, {}, {"gain": NUMBERS[1:]}),
    (stop.unless_improves, {"estimate": ft.depth}, {"estimate": PARTS, "ties": ["keep"]}),
    (stop.unless_significant, {}, {"level": SHARES, "corrected": FLAGS}),
    (estimate.c45_bound, {}, {"confidence": [*SHARES, 0.51]}),
    (estimate.validation, {}, {"view": VIEWS}),
    (prune.pessimistic, {}, {"penalty": [*NUMBERS, math.inf], "ties": ["split"]}),
    (prune.mdl, {}, {"attributes": [*WHOLE, 0]}),
    (prune.upper_bound, {}, {"level": SHARES}),
    (prune.replacement, {"estimate": ft.depth}, {"estimate": PARTS, "slack": NUMBERS}),
    (prune.raising, ON_DATA, {"view": VIEWS, "estimate": [ft.depth], "replace": FLAGS}),
    (prune.raising, ON_DATA, {"slack": NUMBERS, "tolerance": NUMBERS}),
    (prune.error_based, ON_DATA, {"view": VIEWS, "confidence": [*SHARES, 0.51], "slack": NUMBERS}),
    (prune.cost_complexity, {"alpha": 0}, {"alpha": NUMBERS, "impurity": [*PARTS, GAIN]}),
    (prune.weakest_links, {"tree": TREE}, {"tree": TREES, "impurity": [*PARTS, GAIN]}),
    (prune.weakest_links(TREE).at, {}, {"alpha": NUMBERS}),
    (prune.choose_alpha, {"learner": ft.cart, **ON_DATA}, {**TUNING, "one_se": FLAGS}),
]


@pytest.mark.parametrize(
    ("call", "name", "values"),
    [
        pytest.param(partial(function, **good), name, values, id=f"{function.__name__}-{name}")
        for function, good, bad in CALLS
        for name, values in bad.items()
    ],
)
def test_a_bad_argument_is_named(call, name, values):
    for value in values:
        with pytest.raises(ft.FunctreeError, match=name) as caught:
            call(**{name: value})
        assert isinstance(caught.value, ValueError | TypeError)


@pytest.mark.parametrize("make", [ft.concat, ft.linear, stop.any_of])
def test_each_of_several_parts_is_checked(make):
    with pytest.raises(ft.PartError, match="must be a function"):
        make("gini")


@pytest.mark.parametrize(
    "use",
    [
        lambda held: prune.reduced_error(held)(TREE),
        lambda held: prune.error_based(held)(TREE),
        lambda held: ft.cart(DATA, stop=stop.unless_improves(estimate.validation(held))),
        lambda held: ft.error(TREE, held),
        lambda held: ft.refit(TREE, held),
    ],
)
def test_a_view_of_another_table_is_refused(use):
    table = {name: DATA[name] for name in DATA.schema.names}
    for held, message in [
        (ft.datasets.tan_loan(), "no column 'outlook'"),
        (ft.dataset(table, DATA["humidity"]), "is for regression"),
        (ft.dataset(table, DATA.class_codes), "The tree's classes are"),
        (ft.dataset(table, [label.upper() for label in DATA.y]), "The tree's classes are"),
    ]:
        with pytest.raises(ft.DataError, match=message):
            use(held)
