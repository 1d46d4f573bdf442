"""Models, estimators and parts of every kind, in the second release's names alone.

`second.json.xz` holds what version 0.2.0 made of them. `record.py` says how it was written.
"""

import inspect
from functools import cache, partial

import numpy as np
from attrs import frozen

import functree as ft
from functree import sklearn as estimators

ROWS = 80
COSTS = [[0, 1, 2], [5, 0, 1], [1, 1, 0]]
SHALLOW = ft.stop.max_depth(3)


class Highest(ft.Mean):
    def fit(self, view):
        return float(view.y.max())


@frozen
class Totals(ft.targets.Summed):
    def values(self, view):
        return view.y[:, None]

    def prediction_of(self, sums):
        return sums[..., 1] / (sums[..., 0] + 1)

    def loss_of(self, sums):
        return sums[..., 0]


def balance(table):
    return table.shares.min(axis=-1)


def one_at_random(candidates):
    return candidates[candidates[0].view.rng(5).integers(len(candidates))]


TYPES = {"Highest": Highest, "Totals": Totals}


def table(seed, gaps):
    rng = np.random.default_rng(seed)
    columns = {name: rng.normal(size=ROWS).round(2) for name in "abc"}
    signal = columns["a"] + columns["b"] ** 2 + rng.normal(0, 0.5, ROWS)
    columns["colour"] = rng.choice(["red", "green", "blue", "grey"], ROWS).astype(object)
    columns["size"] = rng.choice(["S", "M", "L"], ROWS).astype(object)
    signal += (columns["colour"] == "red") + (columns["size"] == "L")
    columns["a"][rng.random(ROWS) < gaps] = np.nan
    columns["colour"][rng.random(ROWS) < gaps] = None
    return columns, signal.round(3)


def numeric(columns):
    return {name: columns[name] for name in "abc"}


@cache
def view(kind):
    columns, signal = table(0, gaps=0 if kind == "complete" else 0.1)
    three = np.array(["low", "middle", "high"])[np.digitize(signal, [0.7, 2])]
    mixed = partial(ft.dataset, ordinal={"size": ["S", "M", "L"]})
    match kind:
        case "complete":
            return ft.dataset(numeric(columns), three)
        case "classes":
            return mixed(columns, three)
        case "two":
            return mixed(columns, signal > 1.2)
        case "numbers":
            return mixed(columns, signal)
        case "weighted":
            return mixed(columns, signal, weights=1 + np.arange(ROWS) % 3 / 2)
        case "counts":
            return mixed(columns, np.abs(signal).round())
        case "outputs":
            return mixed(columns, np.c_[signal, columns["c"]])
        case "survival":
            times = np.exp(-signal / 2).round(3)
            return mixed(columns | {"seen": np.arange(ROWS) % 4 > 0}, times, event="seen")
        case "unsupervised":
            return mixed(columns, task="unsupervised")


NEW_ROWS = {name: column[:12] for name, column in table(1, gaps=0.2)[0].items()}


def by_hand(_):
    tests = [
        ft.Intervals("a", [-1, 0.5]),
        ft.IsMissing("a"),
        ft.MissingTo(ft.Threshold("a", 0), 1),
        ft.Levels("colour", [["red"], ["green", "blue"]]),
        ft.Linear({"b": 1, "c": -0.5}, 0.2),
        ft.Threshold(ft.Formula("*", ["b", "c"]), 0),
        ft.weka.TolerantThreshold("c", 1),
    ]
    tree = ft.Leaf(0.0)
    for number, test in enumerate(tests):
        others = [ft.Leaf(number + branch / 4) for branch in range(1, test.branches)]
        tree = ft.Split(test, [tree, *others])
    return tree


def on_products(data):
    products = ft.on_features(ft.thresholds, ft.pairwise(["a", "b", "c"], "*"))
    return ft.grow(data, splitter=products, stop=SHALLOW)


def with_empty_leaves(data):
    return ft.grow(data, splitter=ft.multiway)


def boosted_until_it_overfits(data, **options):
    train, held = ft.holdout(data)
    return ft.boost(train, validation=held, patience=2, rounds=30, rate=0.5, **options)


cart = partial(ft.cart, max_depth=3)
TREES = {
    "leaf": ("classes", partial(cart, max_depth=0)),
    "full": ("classes", ft.cart),
    "complete": ("complete", ft.cart),
    "scores": ("two", partial(cart, keep_scores=True)),
    "best_first": ("classes", partial(ft.cart, max_leaves=7)),
    "empty_leaves": ("classes", with_empty_leaves),
    "empty_leaves_of_numbers": ("numbers", with_empty_leaves),
    "mean": ("numbers", cart),
    "weighted": ("weighted", cart),
    "outputs": ("outputs", cart),
    "median": ("numbers", partial(cart, criterion=ft.absolute_error())),
    "poisson": ("counts", partial(cart, target=ft.targets.Poisson())),
    "costs": ("classes", partial(cart, target=ft.Costs(COSTS))),
    "centroid": ("unsupervised", partial(cart, target=ft.targets.Centroid(["b", "c"]))),
    "own_target": ("numbers", partial(cart, target=Highest())),
    "own_sums": ("numbers", partial(cart, target=Totals(), criterion=balance)),
    "survival": ("survival", partial(cart, min_leaf=8)),
    "brier": ("survival", lambda data: cart(data, target=ft.survival.Brier.of(data))),
    "scores_of_logrank": (
        "survival",
        lambda data: cart(data, target=ft.survival.LogRankScores.of(data)),
    ),
    "learn_missing": ("classes", partial(cart, splitter=ft.learn_missing())),
    "heaviest": ("classes", partial(cart, missing=ft.missing.heaviest)),
    "surrogates": ("classes", partial(cart, missing=ft.missing.surrogates())),
    "intervals": ("classes", partial(cart, splitter=ft.quantile_intervals(3))),
    "formulas": ("numbers", on_products),
    "random_cuts": ("classes", partial(cart, splitter=ft.ensemble.random_cuts(3))),
    "rng": ("classes", partial(ft.grow, select=one_at_random, stop=SHALLOW)),
    "c45": ("classes", ft.c45),
    "j48": ("classes", ft.j48),
    "rpart": ("weighted", ft.rpart),
    "ctree": ("numbers", ft.ctree),
    "ctree_of_survival": ("survival", ft.ctree),
    "oblique": ("complete", partial(ft.oblique, max_depth=2, folds=2)),
    "optimal": ("complete", partial(ft.optimal, max_depth=2, compiled=False)),
    "pruned": ("classes", lambda data: ft.prune.cost_complexity(0.02)(ft.cart(data))),
    "by_hand": ("numbers", by_hand),
}

# Later releases draw a forest's ties unless they are asked not to.
TIES = {"ties": "first"} if "ties" in inspect.signature(ft.forest).parameters else {}
forest = partial(ft.forest, learner=cart, size=5, seed=4, **TIES)
boost = partial(ft.boost, rounds=4, max_depth=2)
ENSEMBLES = {
    "forest": ("classes", partial(forest, learner=ft.cart)),
    "forest_of_all_features": ("complete", partial(forest, learner=ft.cart, features=1.0)),
    "forest_of_numbers": ("weighted", forest),
    "forest_of_outputs": ("outputs", forest),
    "forest_of_c45": ("classes", partial(forest, learner=ft.c45)),
    "forest_of_j48": ("classes", partial(forest, learner=ft.j48)),
    "forest_of_rpart": ("numbers", partial(forest, learner=ft.rpart)),
    "forest_of_costs": ("classes", partial(forest, learner=partial(cart, target=ft.Costs(COSTS)))),
    "forest_of_survival": ("survival", partial(forest, learner=partial(cart, min_leaf=10))),
    "forest_of_a_share": ("classes", partial(forest, share=0.6)),
    "honest_forest": ("numbers", partial(forest, honest=True, share=0.8)),
    "honest_forest_of_classes": ("classes", partial(forest, honest=True)),
    "extra_trees": (
        "classes",
        partial(forest, learner=partial(cart, splitter=ft.ensemble.random_cuts())),
    ),
    "forest_with_rng": (
        "two",
        partial(forest, learner=partial(ft.grow, select=one_at_random, stop=SHALLOW)),
    ),
    "boosted_numbers": ("weighted", boost),
    "boosted_outputs": ("outputs", boost),
    "boosted_two": ("two", boost),
    "boosted_classes": ("classes", boost),
    "boosted_draws": ("numbers", partial(boost, share=0.7, features=0.5, seed=2)),
    "boosted_best_first": ("numbers", partial(boost, max_depth=None, max_leaves=5)),
    "boosted_learn_missing": ("two", partial(boost, splitter=ft.learn_missing())),
    "boosted_with_validation": ("numbers", boosted_until_it_overfits),
}
MODELS = [*TREES, *ENSEMBLES]


def data_of(name):
    return view((TREES | ENSEMBLES)[name][0])


def grown(name, compiled):
    data = data_of(name)
    if name in ENSEMBLES:
        return ENSEMBLES[name][1](data, compiled=compiled)
    return TREES[name][1](ft.compiled(data) if compiled else data)


def readings(model, data):
    """What a user can read from a model, as numbers and text."""
    trees = getattr(model, "trees", [model])
    found = {"text": [ft.to_text(tree, full=True) for tree in trees]}
    if model.schema.task == "survival" and isinstance(trees[0].prediction, ft.targets.Curve):
        # Not their medians: those of this release were wrong where a curve is exactly a half.
        found["curves"] = ft.survival.curves(model, NEW_ROWS, [0.2, 0.5, 1]).tolist()
        del found["text"]
    else:
        found["predict"] = ft.predict(model, NEW_ROWS).tolist()
    if model.schema.classes:
        found["predict_proba"] = ft.predict_proba(model, NEW_ROWS).tolist()
    if isinstance(model, ft.ensemble.Forest):
        found["row_weights"] = ft.ensemble.row_weights(model, data)[:3].tolist()
        if model.schema.task != "survival":
            said = ft.out_of_bag(model, data, proba=bool(model.schema.classes))
            found["out_of_bag"] = said.tolist()
    return found


def parts():
    """Values that an estimator's parameters may hold."""
    data = view("complete")
    gain = ft.gain(ft.entropy)
    surrogate = ft.missing.Surrogate(ft.Threshold("b", 0), 0.9, 0.5, flipped=True)
    return [
        ft.tsallis(1.5),
        gain,
        ft.ratio(gain),
        ft.vetoed(gain, ft.stop.min_leaf(2).vetoes),
        ft.cost_sensitive(COSTS),
        ft.lookahead(gain),
        ft.on_views(max),
        ft.twoing(),
        ft.hellinger(),
        ft.chi_square(),
        ft.absolute_error(),
        ft.binary,
        ft.subsets(4),
        ft.learn_missing(),
        ft.quantile_intervals(3),
        ft.on_features(ft.thresholds, ft.pairwise(["a", "b"], "*")),
        ft.climb(ft.thresholds, jumps=2),
        ft.drop_terms(ft.linear(ft.directions.discriminant(), ft.directions.random(2, seed=1))),
        ft.linear(ft.directions.householder(), ft.directions.least_squares()),
        ft.linear(ft.directions.logistic(), ft.directions.principal()),
        ft.stop.max_depth(2) | ft.stop.min_split(4) | ft.stop.min_leaf(2),
        ft.stop.min_branches(2) | ft.stop.min_gain(0.1) | ft.stop.whole_rows(),
        ft.stop.min_rows(split=4, leaf=2),
        ft.stop.unless_significant(0.1),
        ft.stop.unless_improves(ft.estimate.pessimistic()),
        ft.stop.unless_improves(ft.estimate.validation(data)),
        ft.estimate.c45_bound(),
        ft.estimate.resubstitution(),
        ft.prune.cost_complexity(0.1, impurity=ft.gini),
        ft.prune.pessimistic(1),
        ft.prune.mdl(),
        ft.prune.upper_bound(),
        ft.prune.reduced_error(data),
        ft.prune.raising(data),
        ft.prune.error_based(data),
        ft.weka.FirstBestClass(),
        ft.weka.first_best_ratio(),
        ft.weka.information_gain(),
        ft.weka.mdl_corrected(ft.weka.thresholds),
        ft.weka.min_gap() | ft.weka.min_objects() | ft.weka.side_minimum(),
        ft.weka.snap_to_data(ft.best, data),
        ft.missing.surrogates(2),
        ft.missing.WithSurrogates(ft.Threshold("a", 0), [surrogate], 1),
        ft.rpart_parts.min_risk(1),
        ft.rpart_parts.subsets(every=True),
        ft.rpart_parts.surrogates(),
        ft.inference.by_test(ft.inference.cuts),
        ft.inference.min_share(0.1),
        ft.survival.logrank(),
        ft.ensemble.random_cuts(3),
        ft.ensemble.min_hessian(2),
        ft.ensemble.newton_gain(2),
        ft.ensemble.Newton(2),
        ft.ensemble.Squared(),
        ft.ensemble.Logistic(),
        ft.ensemble.Softmax(),
        estimators.Poisson(),
        ft.compiled(data, strict=True),
    ]


def unfitted():
    """Estimators by name, each with the kind of its data."""
    held = view("classes")
    extra_trees = partial(ft.cart, splitter=ft.ensemble.random_cuts(2), stop=SHALLOW)
    few = {"size": 3, "max_depth": 3}
    return {
        "tree": ("classes", estimators.TreeClassifier(max_depth=3, impurity=ft.tsallis(3))),
        "j48": ("classes", estimators.TreeClassifier(ft.j48)),
        "compiled": ("numbers", estimators.TreeRegressor(max_depth=3, compiled=True)),
        "pruned": ("classes", estimators.TreeClassifier(pruner=ft.prune.reduced_error(held))),
        "forest": ("classes", estimators.ForestClassifier(criterion=ft.twoing(), **few, **TIES)),
        "extra_trees": ("numbers", estimators.ForestRegressor(extra_trees, **few, **TIES)),
        "boosted": ("two", estimators.BoostingClassifier(rounds=3)),
        "boosted_loss": (
            "numbers",
            estimators.BoostingRegressor(loss=ft.ensemble.Squared(), rounds=3, share=0.8),
        ),
    }


def fitted(estimator, kind):
    data = view(kind)
    return estimator.fit({name: data[name] for name in data.schema.names}, data.y.tolist())


def estimator_readings(estimator):
    predict = getattr(estimator, "predict_proba", estimator.predict)
    return {
        "predict": predict(NEW_ROWS).tolist(),
        "importances": estimator.feature_importances_.tolist(),
    }


def draws():
    """The first number that `view.rng` gives at each node."""
    tree = cart(view("classes"))
    views = [ft.view_at(tree, view("classes"), path) for path in ([], [0], [1], [1, 0])]
    return [each.rng(7).random() for each in views]
