import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.evaluation import tuned
from tests.helpers import noisy

DATA = noisy(90, weighted=True)
SITES = DATA.assign(extras={"site": np.arange(90) // 5})
DEPTHS = {"max_depth": [0, 1, 3]}


def accuracy(model, view):
    return 1 - ft.error(model, view)


@pytest.mark.parametrize(
    ("metric", "best"), [(None, min), (ft.log_loss, min), (ft.auc, max), (accuracy, max)]
)
def test_it_fits_again_with_the_options_that_cross_validate_best(metric, best):
    grid = {**DEPTHS, "min_leaf": np.array([1, 9])}
    choices = [{"max_depth": depth, "min_leaf": size} for depth in (0, 1, 3) for size in (1, 9)]
    run = partial(ft.cross_validate, view=DATA, folds=5, seed=3, metric=metric)
    means = [run(partial(ft.cart, **choice)).error for choice in choices]
    learner = tuned(ft.cart, grid, metric=metric, seed=3)
    chosen = choices[means.index(best(means))]
    assert learner.choose(DATA) == chosen
    assert learner(DATA) == ft.cart(DATA, **chosen)
    depths, sizes, found, _ = learner.scores(DATA).values()
    assert (depths, sizes, found) == ((0, 0, 1, 1, 3, 3), (1, 9) * 3, tuple(means))


def test_grids_may_be_listed_and_the_earliest_wins_a_tie():
    learner = tuned(ft.cart, [{"max_depth": [0]}, {"max_leaves": [2]}, {"max_depth": [1]}], 3)
    assert learner.choose(DATA) == {"max_leaves": 2}
    assert learner.scores(DATA)["max_leaves"] == ("", 2, "")


def test_a_model_of_a_quantile_is_tuned_by_its_own_loss():
    learner = partial(ft.boost, loss=ft.ensemble.Quantile(0.95), rate=0.3, compiled=False)
    scores = tuned(learner, {"rounds": [0, 5]}, 2).scores(noisy(200, classes=0))
    assert scores.measure == "pinball loss at 0.95"
    assert scores["error"][1] < scores["error"][0]


def test_grouped_folds_within_grouped_folds_never_share_a_group():
    trained = {}
    measured = []

    def learner(view, max_depth):
        tree = ft.cart(view, max_depth=max_depth)
        trained[id(tree)] = tree, set(view["site"])
        return tree

    def metric(model, view):
        measured.append((trained[id(model)][1], set(view["site"])))
        return ft.error(model, view)

    metric.higher_is_better = False
    by_site = partial(ft.folds, k=3, groups="site")
    learners = {"cart": tuned(learner, DEPTHS, by_site, metric)}
    ft.compare(learners, {"a": SITES}, folds=by_site, metric=metric)
    assert [(len(train), len(held)) for train, held in measured] == ([(8, 4)] * 9 + [(12, 6)]) * 3
    assert not any(train & held for train, held in measured)


def test_an_estimator_is_tuned_as_scikit_learn_tunes_it():
    selection = pytest.importorskip("sklearn.model_selection")
    from sklearn.linear_model import Ridge

    data = noisy(40, classes=0, columns=12)
    x = np.column_stack([data[name] for name in data.schema.names])
    grid = {"alpha": [1e-6, 0.3, 100]}
    splitter = selection.KFold(4)
    search = selection.GridSearchCV(Ridge(), grid, cv=splitter, scoring="neg_mean_squared_error")
    search.fit(x, data.y)
    learner = tuned(Ridge(), grid, splitter)
    assert learner.scores(data)["error"] == pytest.approx(-search.cv_results_["mean_test_score"])
    assert ft.predict(learner(data), data) == pytest.approx(search.predict(x))


def test_it_is_a_value_and_gives_one_result_on_any_executor():
    learner = tuned(ft.cart, DEPTHS)
    assert pickle.loads(pickle.dumps(learner)) == learner
    with ThreadPoolExecutor(2) as pool:
        assert tuned(ft.cart, DEPTHS, executor=pool).scores(DATA) == learner.scores(DATA)


def test_folds_that_reach_beyond_the_rows_it_was_given_are_refused():
    learner = tuned(ft.cart, DEPTHS, iter(ft.folds(DATA, 3)))
    assert learner(DATA) == tuned(ft.cart, DEPTHS, 3)(DATA)
    with pytest.raises(ft.ArgumentError, match="would leak"):
        ft.cross_validate(learner, DATA)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": []}, "grid must be a dict"),
        ({"grid": [1, 2]}, "grid must be a dict"),
        ({"grid": {"max_depth": 3}}, "list of values.*'max_depth': 3"),
        ({"grid": {"max_depth": []}}, "list of values"),
        ({"grid": {"impurity": "gini"}}, "list of values"),
        ({"learner": "cart"}, "learner must be a function"),
        ({"metric": "auc"}, "metric must be a function"),
        ({"folds": 1}, "folds must be"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        tuned(**{"learner": ft.cart, "grid": DEPTHS, **options})(DATA)
