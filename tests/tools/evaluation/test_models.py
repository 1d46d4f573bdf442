"""The measures and cross-validation, on ensembles, a user's model and a user's folds."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import KFold

import functree as ft
from tests.helpers import noisy

stump = partial(ft.cart, max_depth=1)
forest = partial(ft.forest, learner=stump, size=3, compiled=False)


@pytest.mark.parametrize("classes", [2, 3])
def test_log_loss_and_auc_are_scikit_learns(classes):
    data = noisy(50, classes=classes, weighted=True)
    model = forest(data)
    by = {"sample_weight": data.weights}
    p = ft.predict_proba(model, data)
    assert ft.log_loss(model, data) == pytest.approx(metrics.log_loss(data.y, p, **by))
    area = metrics.roc_auc_score(data.y, p if classes > 2 else p[:, 1], multi_class="ovr", **by)
    assert ft.auc(model, data) == pytest.approx(area)


def test_a_class_that_the_model_never_saw_has_no_probability():
    model = ft.Leaf("a")
    data = ft.dataset({"x": [1, 2]}, ["a", "b"])
    assert ft.log_loss(model, data) == pytest.approx(-np.log(1e-15) / 2)
    assert ft.auc(model, data) == 0.5
    with pytest.raises(ft.DataError, match="two classes"):
        ft.auc(model, data.filter(data.y == "a"))


class Prior(ft.ensemble.Model):
    def __init__(self, view, scale=1):
        self.schema = view.schema
        self.shares = np.array(view.summary.counts) / view.weight * scale

    def predict_proba(self, view):
        return np.tile(self.shares, (len(view), 1))


def test_a_model_of_your_own_is_measured_and_checked():
    data = ft.datasets.weather()
    own, leaf = (
        ft.cross_validate(f, data, folds=3, metric=ft.log_loss)
        for f in (partial(Prior), partial(ft.cart, max_depth=0))
    )
    assert (own.errors, own.leaves) == (pytest.approx(leaf.errors), 0)
    assert ft.error(Prior(data), data) == pytest.approx(5 / 14)
    with pytest.raises(ft.PartError, match="add up to 1"):
        ft.predict_proba(Prior(data, 2), data)
    with pytest.raises(ft.PartError, match="lists none"):
        ft.importances(Prior(data))
    with pytest.raises(ft.PartError, match="needs a schema"):
        ft.predict(ft.ensemble.Model(), data)


@pytest.mark.parametrize(("classes", "target"), [(0, ft.Median()), (2, ft.Costs([[0, 1], [3, 0]]))])
def test_a_forest_is_measured_by_its_targets_own_loss(classes, target):
    data = noisy(30, classes=classes).select([0])  # A forest would draw the winner of a tie.
    learner = partial(stump, target=target)
    lone = partial(forest, learner=learner, size=1, share=1, features=1.0)
    assert ft.cross_validate(lone, data, folds=3).errors == pytest.approx(
        ft.cross_validate(learner, data, folds=3).errors
    )


def test_importances_add_the_falls_of_all_the_trees():
    model = forest(noisy(40, classes=0), size=6)
    falls = np.zeros(3)
    for tree in model.trees:
        falls[tree.predicate.feature] += tree.loss - sum(child.loss for child in tree.children)
    assert [*ft.importances(model).values()] == pytest.approx(falls / falls.sum())


def test_folds_of_your_own_as_views_places_or_a_function():
    data = noisy(30)
    run = partial(ft.cross_validate, stump, data)
    pairs = ft.folds(data, 3)
    places = [(train.rows, held.rows) for train, held in pairs]
    assert run(folds=3) == run(folds=pairs) == run(folds=places)
    assert run(folds=3, repeats=2) == run(folds=partial(ft.folds, k=3), repeats=2)
    assert len(run(folds=KFold(4).split(data.y)).errors) == 4
    assert "over 1 folds" in str(run(folds=[ft.holdout(data)]))
    for folds, message in [
        ([], "one pair"),
        ([1], "a pair"),
        ([([0], [30])], "0 to 29"),
        ([([0, 1], [1])], "also trains"),
        (ft.folds(noisy(30), 2), "another table"),
    ]:
        with pytest.raises(ft.ArgumentError, match=message):
            run(folds=folds)
    with pytest.raises(ft.ArgumentError, match="one view, once"):
        run(folds=pairs, repeats=2)


def test_a_group_stays_in_one_fold():
    data = noisy(30).assign(extras={"who": np.arange(30) % 7})
    pairs = ft.folds(data, 3, groups="who")
    assert sorted(row for _, held in pairs for row in held.rows) == [*range(30)]
    assert not any(set(train["who"]) & set(held["who"]) for train, held in pairs)
    assert [len(set(held["who"])) for _, held in ft.folds(data, 7, groups="who")] == [1] * 7
    with pytest.raises(ft.DataError, match="7 groups"):
        ft.folds(data, 8, groups="who")


def test_scores_by_fold_are_paired_across_learners():
    learners = {"stump": stump, "forest": forest}
    views = {"a": noisy(20), "b": noisy(20, 1)}
    report = ft.compare(learners, views, folds=2, repeats=2, by_fold=True)
    assert (report["data"], report["fold"]) == (tuple("aaaabbbb"), (0, 1, 2, 3) * 2)
    for name, learner in learners.items():
        assert report[name][4:] == ft.cross_validate(learner, views["b"], folds=2, repeats=2).errors


def test_balanced_classes_weigh_the_same_and_keep_their_rows_proportions():
    data = ft.dataset({"x": [1, 2, 3]}, list("aab"), weights=[1, 3, 8], classes=list("abc"))
    assert ft.evaluation.balanced(data).weights.tolist() == [1.5, 4.5, 6]


def test_shuffling_a_feature_that_matters_raises_the_error_out_of_bag_and_noise_does_not():
    rng = np.random.default_rng(0)
    x = rng.random((80, 2))
    data = ft.dataset(x, x[:, 0] + rng.normal(0, 0.3, 80))
    model = forest(data, learner=partial(ft.cart, max_depth=4), size=20)
    rises = partial(ft.evaluation.permutation_importances, model, data, repeats=2)
    fair = rises(out_of_bag=True)
    flattered = rises()
    assert fair[0] > 0.05 > 5 * fair[1]
    assert flattered[1] > fair[1] + 0.01


def test_a_splitter_is_drawn_anew_for_each_repeat_or_refused():
    run = partial(ft.cross_validate, ft.Leaf.of, noisy(30, classes=0))
    assert run(folds=KFold(3)) == run(folds=KFold(3).split(range(30)))
    assert len(set(run(folds=KFold(3, shuffle=True), repeats=2).errors)) == 6
    with pytest.raises(ft.ArgumentError, match="same folds in every repeat"):
        run(folds=KFold(3, shuffle=True, random_state=0), repeats=2)
