"""Models, estimators and parts of every kind, in the third release's names.

`third.json.xz` holds what version 0.3.0 made of them. Only that version can run this module, with
numba, scikit-learn, LightGBM and XGBoost installed. From a folder that holds these tests:

    python -m tests.release.third
"""

import json
import lzma
import warnings
from functools import partial

import lightgbm
import pandas as pd
import xgboost
from sklearn import ensemble as their_ensembles
from sklearn import tree as their_trees

import functree as ft
from functree import sklearn as estimators
from tests.release import second, stored
from tests.release.second import SHALLOW, boost, cart
from tests.release.stored import pickled, view

forest = partial(ft.forest, learner=cart, size=4, seed=4)
extra_tree = partial(cart, splitter=ft.ensemble.random_cuts(2))
MONOTONE = {"a": 1, "size": 1}
PAIRS = [["a", "b"], ["c", "colour"]]


def forest_of(**options):
    return partial(forest, learner=partial(cart, **options))


def forest_by_hand(data, compiled):
    return ft.ensemble.Forest([ft.c45(data), cart(data, max_depth=0)])


def pruned_forest(data, compiled):
    return forest(data, compiled=compiled).map(ft.prune.cost_complexity(0.02))[1:]


TREES = second.TREES | {
    "id3": ("classes", lambda data: ft.id3(data.select(["colour", "size"]))),
    "binned": ("numbers", lambda data: cart(data, splitter=ft.binned(data, 8))),
    "one_random_cut": ("classes", partial(cart, splitter=ft.ensemble.random_cuts(count=1))),
    "projections": ("complete", partial(cart, splitter=ft.ensemble.random_projections())),
    "monotone": ("numbers", partial(cart, monotone=MONOTONE)),
    "monotone_classes": ("two", partial(cart, monotone=MONOTONE)),
    "interactions": ("numbers", partial(cart, interactions=PAIRS)),
    "own_predicate": ("numbers", lambda data: ft.force(data, stored.Ring(1.0), cart)),
    "own_models": ("numbers", partial(cart, target=stored.Lines(), max_depth=2)),
    "named_outputs": ("named_outputs", cart),
    "dates": ("dates", ft.cart),
    "refitted": ("numbers", lambda data: ft.refit(cart(data), ft.bootstrap(data))),
}
ENSEMBLES = second.ENSEMBLES | {
    "forest_with_drawn_ties": ("classes", partial(forest, learner=ft.cart)),
    "forest_drawn_by_weight": ("weighted", partial(forest, draw_by_weight=True)),
    "forest_of_all_rows": ("numbers", partial(forest, share=1.0)),
    "honest_forest_drawn_by_weight": (
        "weighted",
        partial(forest, honest=True, draw_by_weight=True),
    ),
    "honest_forest_of_survival": ("survival", partial(forest, honest=True)),
    "forest_of_named_outputs": ("named_outputs", forest),
    "forest_of_heaviest": ("classes", forest_of(missing=ft.missing.heaviest)),
    "forest_of_projections": ("complete", forest_of(splitter=ft.ensemble.random_projections())),
    "forest_of_counts": ("counts", forest_of(target=ft.targets.Poisson())),
    "monotone_forest": ("numbers", forest_of(monotone=MONOTONE)),
    "forest_by_hand": ("classes", forest_by_hand),
    "pruned_forest": ("classes", pruned_forest),
    "boosted_absolute": ("numbers", partial(boost, loss=ft.ensemble.Absolute())),
    "boosted_quantile": ("numbers", partial(boost, loss=ft.ensemble.Quantile(0.8))),
    "boosted_huber": ("numbers", partial(boost, loss=ft.ensemble.Huber())),
    "boosted_huber_with_delta": ("numbers", partial(boost, loss=ft.ensemble.Huber(0.5))),
    "boosted_poisson": ("counts", partial(boost, loss=ft.ensemble.Poisson())),
    "boosted_own_loss": ("numbers", partial(boost, loss=stored.Halved())),
    "boosted_bins": ("two", partial(boost, bins=8)),
    "boosted_monotone": ("numbers", partial(boost, monotone=MONOTONE, interactions=PAIRS)),
    "boosted_constant": ("numbers", lambda data, compiled: boost(data, compiled=compiled)[:0]),
}


def converted():
    """Other libraries' models by name, each with the kind of its data."""
    few = {"n_estimators": 3, "max_depth": 2}
    quiet = few | {"verbose": -1, "min_child_samples": 5, "min_data_per_group": 5}
    levels = few | {"enable_categorical": True}
    sources = {
        "sklearn_tree": ("classes", their_trees.DecisionTreeClassifier(max_depth=3)),
        "sklearn_forest": ("numbers", their_ensembles.RandomForestRegressor(**few)),
        "sklearn_boosting": ("complete", their_ensembles.GradientBoostingClassifier(**few)),
        "sklearn_histograms": ("two", their_ensembles.HistGradientBoostingClassifier(max_iter=3)),
        "lightgbm": ("classes", lightgbm.LGBMClassifier(**quiet)),
        "lightgbm_poisson": ("counts", lightgbm.LGBMRegressor(objective="poisson", **quiet)),
        "xgboost": ("two", xgboost.XGBClassifier(**levels)),
        "xgboost_poisson": ("counts", xgboost.XGBRegressor(objective="count:poisson", **levels)),
    }
    for name, (kind, source) in sources.items():
        data = view(kind)
        frame = pd.DataFrame({column: data[column] for column in "abc"})
        if "gbm" in name or "xgb" in name:
            frame["colour"] = pd.Categorical(data["colour"])
        yield name, kind, ft.exchange.from_model(source.fit(frame, data.y.tolist()))


def unfitted():
    """Estimators by name, each with the kind of its data."""
    tree, tree_of_numbers = estimators.TreeClassifier, estimators.TreeRegressor
    forest = partial(estimators.ForestClassifier, max_depth=3)
    forest_of_numbers = partial(estimators.ForestRegressor, max_depth=3)
    boosted = partial(estimators.BoostingClassifier, max_depth=2)
    boosted_numbers = partial(estimators.BoostingRegressor, max_depth=2)
    on_counts = partial(cart, target=estimators.Poisson())
    on_bins = partial(cart, splitter=ft.binned(view("classes"), 8))
    held = ft.prune.reduced_error(ft.compiled(view("classes")))
    our_limits = {"min_split": 8, "min_leaf": 3, "min_gain": 0.001, "alpha": 0.002}
    their_limits = {"min_samples_split": 8, "min_samples_leaf": 3, "max_features": "sqrt"}
    our_rounds = {"rounds": 3, "rate": 0.3, "features": 0.6, "share": 0.8, "max_leaves": 3, "l2": 2}
    their_rounds = {"n_estimators": 3, "learning_rate": 0.3, "max_features": 2, "subsample": 0.8}
    return second.unfitted() | {
        "default_tree": ("classes", tree()),
        "our_limits": ("classes", tree(**our_limits)),
        "their_limits": ("numbers", tree_of_numbers(**their_limits)),
        "weight_fraction": ("numbers", tree_of_numbers(min_weight_fraction_leaf=0.1)),
        "roles": ("two", tree(max_depth=3, ordinal={"size": ["S", "M", "L"]}, drop=["c"])),
        "class_weight": ("classes", tree(max_depth=3, class_weight="balanced")),
        "poisson_by_name": ("counts", tree_of_numbers(max_depth=3, criterion="poisson")),
        "poisson_target": ("counts", tree_of_numbers(on_counts)),
        "constraints": ("numbers", tree_of_numbers(monotone={"a": 1}, interactions=PAIRS)),
        "one_extra_tree": ("classes", tree(extra_tree)),
        "partial": ("classes", tree(partial(ft.grow, stop=SHALLOW, missing=ft.missing.heaviest))),
        "pruned_on_bins": ("classes", tree(on_bins, pruner=held)),
        "forest_of_our_names": ("classes", forest(size=3, features=2, share=0.7, **our_limits)),
        "forest_of_their_names": ("classes", forest(n_estimators=3, **their_limits)),
        "forest_of_all_features": ("numbers", forest_of_numbers(size=3, max_features=None)),
        "forest_out_of_bag": ("two", forest(size=12, oob_score=True, class_weight="balanced")),
        "numbers_out_of_bag": ("numbers", forest_of_numbers(size=12, oob_score=True, n_jobs=2)),
        "honest_forest": ("numbers", forest_of_numbers(size=3, honest=True, compiled=False)),
        "drawn_by_weight": ("numbers", forest_of_numbers(size=3, draw_by_weight=True)),
        "boosted_of_our_names": ("classes", boosted(**our_rounds)),
        "boosted_of_their_names": ("two", boosted(**their_rounds)),
        "boosted_bins": ("numbers", boosted_numbers(rounds=3, bins=8, loss="huber")),
        "boosted_poisson": ("counts", boosted_numbers(rounds=3, loss=ft.ensemble.Poisson())),
        "not_fitted_forest": ("classes", forest(size=3)),
        "not_fitted_boosting": ("numbers", boosted_numbers(rounds=3)),
    }


def model_record(kind, **forms):
    model = next(iter(forms.values()))
    return {
        "data": kind,
        "saved": ft.dumps(model, types=stored.TYPES),
        "pickles": {form: pickled(each) for form, each in forms.items()},
        "readings": stored.readings(model, view(kind)),
    }


def model_records():
    for name, (kind, learner) in TREES.items():
        data = view(kind)
        yield name, model_record(kind, python=learner(data), compiled=learner(ft.compiled(data)))
    for name, (kind, learner) in ENSEMBLES.items():
        grown = partial(learner, view(kind))
        yield name, model_record(kind, python=grown(compiled=False), compiled=grown(compiled=True))
    for name, kind, model in converted():
        yield name, model_record(kind, converted=model)


def estimator_record(name, kind, estimator):
    if name.startswith("not_fitted"):
        return {"data": kind, "pickle": pickled(estimator)}
    stored.fitted(estimator, kind)
    readings = stored.estimator_readings(estimator)
    return {"data": kind, "pickle": pickled(estimator), "readings": readings}


def parts():
    """Values that an estimator's parameters may hold."""
    return [
        *second.parts(),
        ft.ensemble.random_cuts(3, count=2),
        ft.ensemble.random_projections(2),
        ft.ensemble.Absolute(),
        ft.ensemble.Huber(),
        ft.ensemble.Poisson(),
        ft.ensemble.Quantile(0.3),
        ft.binned(view("numbers"), 8),
    ]


if __name__ == "__main__":
    if ft.__version__ != "0.3.0" or not hasattr(ft.parts, "targets"):
        raise SystemExit("This is not the release whose results are kept.")
    warnings.filterwarnings("ignore", ".* rows were given to every tree")
    record = {
        "models": dict(model_records()),
        "estimators": {name: estimator_record(name, *case) for name, case in unfitted().items()},
        "parts": [{"pickle": pickled(part), "text": repr(part)} for part in parts()],
        "names": {name: pickled(value) for name, value in stored.public_callables()},
    }
    stored.path_of("third").write_bytes(lzma.compress(json.dumps(record).encode()))
