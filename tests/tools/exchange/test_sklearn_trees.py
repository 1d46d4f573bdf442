from itertools import product

import numpy as np
import pandas as pd
import pytest
import sklearn
from packaging.version import Version
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

import functree as ft
from functree.exchange import from_model
from tests import references

OLD = Version(sklearn.__version__) < Version("1.9")
# The warning is right in those versions, and is an error here in any other.
doubted_if_old = pytest.mark.filterwarnings(f"{'ignore' if OLD else 'error'}:.*before 1.9")


def awkward(seed, gaps):
    """Columns of several scales, one of them with values that float32 cannot tell apart."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(150, 4))
    y = np.exp((z.sum(axis=1) + rng.normal(size=150)) / 3)
    X = np.column_stack([z[:, 0], z[:, 1].round(1), 1e6 + z[:, 2] / 4, z[:, 3] * 1e20])
    if gaps:
        X[(y > 1.5) & (rng.random(150) < 0.7), 0] = np.nan
        X[rng.random(150) < 0.2, 1] = np.nan
    return X, y, rng.choice([0, 0.3, 1, 2.5], 150)


def probes(model, X):
    """At each split, a row that reaches it, with the tested cell missing or on every edge."""
    fitted = model.tree_
    rows = [X]
    reached = model.decision_path(X).toarray().argmax(axis=0)
    for at in np.isfinite(fitted.threshold).nonzero()[0]:
        if fitted.children_left[at] >= 0:
            near = np.float32(fitted.threshold[at])
            steps = np.array([np.nextafter(near, np.float32(end)) for end in (-np.inf, np.inf)])
            edges = np.array([fitted.threshold[at], *(steps.astype(float) + float(near)) / 2])
            cells = [np.nan, *edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf)]
            rows.append(np.tile(X[reached[at]], (len(cells), 1)))
            rows[-1][:, fitted.feature[at]] = cells
    return np.vstack(rows)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(criterion="entropy", class_weight="balanced", max_leaf_nodes=12),
        DecisionTreeClassifier(ccp_alpha=0.01),
        ExtraTreeClassifier(min_samples_leaf=2),
        DecisionTreeRegressor(),
        DecisionTreeRegressor(criterion="poisson", max_depth=5),
        ExtraTreeRegressor(),
    ],
    ids=str,
)
@doubted_if_old
def test_a_converted_tree_predicts_the_same_at_every_edge(model, weighted, gaps):
    X, y, weights = awkward(1, gaps)
    if classes := isinstance(model, DecisionTreeClassifier):
        y = np.array(["low", "mid", "high"])[np.digitize(y, [0.7, 1.4])]
    model = clone(model).set_params(random_state=0).fit(X, y, weights if weighted else None)
    tree = from_model(model)
    rows = probes(model, X)
    assert ft.predict(tree, rows).tolist() == model.predict(rows).tolist()
    if classes:
        assert ft.classes(tree).tolist() == model.classes_.tolist()
        np.testing.assert_allclose(
            ft.predict_proba(tree, rows), model.predict_proba(rows), 0, 1e-12
        )


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=4),
        DecisionTreeRegressor(max_depth=4),
        pytest.param(
            DecisionTreeRegressor(max_depth=4, criterion="absolute_error"),
            marks=pytest.mark.skipif(OLD, reason="the losses are wrong there, which is told"),
        ),
        DecisionTreeRegressor(max_depth=4, criterion="poisson"),
    ],
    ids=str,
)
def test_converted_nodes_hold_the_weights_and_losses_of_their_rows(model):
    X, y, weights = awkward(2, gaps=False)
    y = y > 1 if isinstance(model, DecisionTreeClassifier) else y
    tree = from_model(clone(model).set_params(random_state=0).fit(X, y, weights))
    fresh = ft.refit(tree, ft.dataset(X, y, weights=weights))
    sums = [[(node.weight, node.loss) for node in ft.nodes(each)] for each in (tree, fresh)]
    np.testing.assert_allclose(*sums, atol=1e-9)


@doubted_if_old
def test_a_split_on_missingness_alone():
    model = DecisionTreeClassifier().fit([[7], [7], [8], [np.nan], [np.nan]], [0, 0, 0, 1, 1])
    assert from_model(model).predicate == ft.IsMissing(0)


def test_a_near_tie_of_classes_goes_as_in_scikit_learn():
    model = DecisionTreeClassifier().fit([[0], [0]], ["a", "b"], sample_weight=[1, 1 + 1e-12])
    assert ft.predict(from_model(model), [[0]]).tolist() == model.predict([[0]]).tolist() == ["b"]


@doubted_if_old
def test_names_come_from_the_frame_or_the_caller(shop):
    X, y = pd.get_dummies(shop[0]), shop[1]
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    tree = from_model(model)
    assert ft.predict(tree, X[X.columns[::-1]]).tolist() == model.predict(X).tolist()
    unnamed = clone(model).fit(X.to_numpy(float), y)
    assert from_model(unnamed, names=X.columns) == tree
    assert from_model(unnamed).schema.names == (0, 1, 2, 3)


@doubted_if_old
def test_every_pruner_takes_a_converted_tree(shop):
    X, y = pd.get_dummies(shop[0]), shop[1]
    tree = from_model(DecisionTreeClassifier(random_state=0).fit(X[:100], y[:100]))
    train = ft.dataset(X[:100], y[:100])
    held = ft.dataset(X[100:], y[100:])
    for pruner in (
        ft.prune.reduced_error(held),
        ft.prune.pessimistic(1),
        ft.prune.mdl(),
        ft.prune.error_based(train),
        ft.prune.cost_complexity(0.02),
    ):
        assert 1 < pruner(tree).size < tree.size


@pytest.mark.parametrize(
    ("name", "model", "impurity"),
    [
        ("kyphosis", DecisionTreeClassifier(), ft.gini),
        ("diabetes", DecisionTreeClassifier(), ft.gini),
        ("diabetes", DecisionTreeClassifier(criterion="entropy"), ft.entropy),
        ("diabetes_weighted", DecisionTreeClassifier(min_samples_leaf=7), ft.gini),
        ("cpu", DecisionTreeRegressor(), ft.variance),
        ("cpu", DecisionTreeRegressor(criterion="absolute_error"), None),
    ],
)
def test_weakest_links_are_ccp_alphas_with_repeats_merged(name, model, impurity):
    data = references.view("rpart", name)
    given = np.column_stack([data[feature] for feature in data.schema.names]), data.y, data.weights
    model = clone(model).set_params(random_state=0)
    path = model.cost_complexity_pruning_path(*given)
    tree = from_model(model.fit(*given))
    alphas = path.ccp_alphas
    last = np.append(~np.isclose(alphas[1:], alphas[:-1], rtol=1e-7, atol=1e-10), True)
    sequence = ft.prune.weakest_links(tree, impurity=impurity)
    np.testing.assert_allclose(sequence.alphas, alphas[last], rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(sequence.risks, path.impurities[last], rtol=1e-7, atol=1e-10)
    between = np.mean(sequence.alphas[-4:-2])
    pruned = from_model(model.set_params(ccp_alpha=between).fit(*given))
    assert ft.prune.cost_complexity(between, impurity=impurity)(tree) == pruned


def test_a_deep_tree_converts():
    X, y = np.arange(1200.0)[:, None], np.arange(1200) % 2
    tree = from_model(DecisionTreeClassifier().fit(X, y))
    assert ft.depth(tree) == 1199
    assert (ft.predict(tree, X) == y).all()


def test_what_cannot_be_converted_is_refused():
    X, y = [[1], [2], [3]], [0, 1, 1]
    for model, message in [
        (RandomForestClassifier(), "not fitted"),
        (DecisionTreeClassifier(), "not fitted"),
        (DecisionTreeRegressor().fit(X, np.ones((3, 2))), "2 outputs"),
        (DecisionTreeRegressor(monotonic_cst=[1]).fit(X, y), "monotonic_cst"),
        (DecisionTreeClassifier().fit(X, y, sample_weight=[-1, 2, 2]), "negative weights"),
    ]:
        with pytest.raises(ft.FunctreeError, match=message):
            from_model(model)
    for names in (["a", "b"], "a"):
        with pytest.raises(ft.ArgumentError, match="names must list 1"):
            from_model(DecisionTreeClassifier().fit(X, y), names=names)


@doubted_if_old
def test_a_forest_converts_with_its_labels_and_names():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((60, 3)), columns=[*"abc"])
    y = (X["a"] * 3).astype(int) + 1
    X.iloc[::7, 0] = np.nan
    voters = RandomForestClassifier(5, random_state=0).fit(X, y)
    means = ExtraTreesRegressor(5, random_state=0).fit(X, y * 1.5)
    forest = from_model(voters)
    assert (forest.schema.names, forest.schema.classes) == (("a", "b", "c"), (1, 2, 3))
    assert ft.predict_proba(forest, X) == pytest.approx(voters.predict_proba(X))
    assert (ft.predict(forest, X) == voters.predict(X)).all()
    assert ft.predict(from_model(means), X) == pytest.approx(means.predict(X))
    member = from_model(voters.estimators_[0], names=X.columns, classes=voters.classes_)
    assert member == forest.trees[0]
    with pytest.raises(ft.ArgumentError, match="classes must list 3"):
        from_model(voters, classes=[1, 2])


def test_a_member_of_gradient_boosting_is_told_if_its_leaves_were_rescaled():
    X, y = np.arange(20.0)[:, None], np.arange(20.0) ** 2
    from_model(GradientBoostingRegressor(n_estimators=1).fit(X, y).estimators_[0, 0])
    member = GradientBoostingRegressor(n_estimators=1, loss="quantile").fit(X, y).estimators_[0, 0]
    with pytest.warns(ft.DataWarning, match="do not add up"):
        assert (ft.predict(from_model(member), X) == member.predict(X)).all()


def test_weighted_medians_of_an_old_scikit_learn_are_told(monkeypatch):
    model = DecisionTreeRegressor(criterion="absolute_error").fit([[1], [2]], [1, 2], [1, 3])
    monkeypatch.setattr("sklearn.__version__", "1.8.0")
    with pytest.warns(ft.DataWarning, match="before 1.9"):
        from_model(model)


categorical = pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="categorical splits came in scikit-learn 1.10",
)


@categorical
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")  # From a forest's fit.
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeRegressor(),
        ExtraTreeClassifier(),
        RandomForestClassifier(3),
        ExtraTreesRegressor(3),
    ],
    ids=str,
)
def test_categorical_splits_send_every_level_the_same_way(model, gaps):
    rng = np.random.default_rng(0)
    towns = [f"town {number}" for number in range(40)]
    X = pd.DataFrame(
        {"x": rng.random(400), "town": rng.choice(towns, 400), "floor": rng.choice([3, 7, 9], 400)}
    )
    if gaps:
        X = X.mask(rng.random(X.shape) < 0.15)
    y = (X["town"].isin(towns[::3]) | X["floor"].isna()) ^ (X["x"] > 0.8) ^ (rng.random(400) < 0.1)
    model = clone(model).set_params(random_state=0, categorical_features=["town", "floor"])
    converted = from_model(model.fit(X, y.astype(int)))
    assert [feature.name for feature in converted.schema.discrete] == ["town", "floor"]
    cells = product([0.1, 0.5, 0.9, np.nan], [*towns, "new", np.nan], [3, 7, 9, 8, np.nan])
    rows = pd.DataFrame(cells, columns=X.columns)
    np.testing.assert_allclose(ft.predict(converted, rows), model.predict(rows), 0, 1e-12)


@categorical
def test_a_member_of_a_categorical_forest_reads_codes():
    X = np.array([[10], [20], [30]] * 9)
    forest = RandomForestClassifier(1, categorical_features=[0], random_state=0)
    member = forest.fit(X, [0, 1, 0] * 9).estimators_[0]
    assert ft.predict(from_model(forest), X[:3]).tolist() == [0, 1, 0]
    assert ft.predict(from_model(member), [[0], [1], [2]]).tolist() == [0, 1, 0]


@categorical
def test_a_categorical_split_may_ask_only_whether_the_level_is_known():
    X = np.array([["a"], ["b"], [np.nan]], object)
    tree = from_model(DecisionTreeClassifier(categorical_features=[0]).fit(X, [0, 0, 1]))
    assert ft.predict(tree, np.vstack([X, [["new"]]])).tolist() == [0, 0, 1, 1]
    assert ft.loads(ft.dumps(tree)) == tree


@categorical
def test_none_as_a_level_is_refused():
    model = DecisionTreeClassifier(categorical_features=[0])
    with pytest.raises(ft.DataError, match="None for a level"):
        from_model(model.fit(np.array([["a"], [None]], object), [0, 1]))


def test_gaps_in_an_old_scikit_learn_are_told(monkeypatch):
    monkeypatch.setattr("sklearn.__version__", "1.8.0")
    y = [0, 1, 1, 1, 0]
    from_model(DecisionTreeClassifier().fit([[1], [2], [3], [4], [0]], y))
    with pytest.warns(ft.DataWarning, match="rows that have gaps"):
        from_model(DecisionTreeClassifier().fit([[1], [2], [3], [4], [np.nan]], y))
