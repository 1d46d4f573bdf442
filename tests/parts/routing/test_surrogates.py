import json
import pickle
from itertools import pairwise, product

import numpy as np
import pytest

import functree as ft

SURROGATES = ft.missing.surrogates()


def table(seed, rows=60):
    """Columns of each kind, all noisy copies of one signal, with gaps."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=rows)
    a, b, c, o = signal + rng.normal(size=(4, rows)) * 0.4
    columns = {
        "a": a,
        "b": (-b).round(),
        "c": np.array(list("qprs"))[np.digitize(c, [-1, 0, 1])],
        "o": np.array(list("SMLX"))[np.digitize(o, [-1, 0, 1])],
    }
    gaps = {x: [None if rng.random() < 0.1 else v for v in columns[x].tolist()] for x in columns}
    return gaps, signal, rng.integers(1, 4, rows)


def view(seed):
    columns, signal, weights = table(seed)
    return ft.dataset(columns, signal > 0, weights=weights, ordinal={"o": list("SMLX")})


def all_sides(data, name):
    """Where each test of one column, in either direction, sends the rows."""
    if name == "c":
        for sides in product([0, 1], repeat=4):
            yield np.array([*sides, -1])[data.codes(name)]
        return
    values = np.where(data.unknown(name), np.nan, data.codes(name) if name == "o" else data[name])
    for low, _ in pairwise(np.unique(values[~np.isnan(values)])):
        yield from (np.where(np.isnan(values), -1, (values > low) ^ flip) for flip in (0, 1))


@pytest.mark.parametrize("seed", range(10))
def test_each_surrogate_is_its_columns_best_mimic(seed):
    data, primary = view(seed), ft.Threshold("a", 0)
    sent = primary(data)
    known = data.weights * (sent >= 0)

    def agreement(sides):
        return known @ (sides == sent) / known.sum()

    majority = max(map(agreement, (0, 1)))
    best = {x: max(map(agreement, all_sides(data, x))) for x in "bco"}
    ranked = sorted((x for x in best if best[x] > majority), key=lambda x: -best[x])
    test = SURROGATES(data, primary)
    assert [each.features[0] for each in test.surrogates] == ranked
    assert agreement(test.majority) == majority
    for each, name in zip(test.surrogates, ranked, strict=True):
        assert each.agreement == pytest.approx(best[name]) == agreement(each(data))
        assert each.adjusted == pytest.approx((best[name] - majority) / (1 - majority))
    assert ft.missing.surrogates(1)(data, primary).surrogates == test.surrogates[:1]


def oblique(data):
    splitter = ft.concat(ft.binary, ft.linear(ft.directions.discriminant()))
    return ft.cart(data, splitter=splitter, missing=SURROGATES, max_depth=3)


def cart(data):
    return ft.cart(data, missing=SURROGATES, max_depth=3)


@pytest.mark.parametrize("learner", [cart, oblique])
def test_prediction_places_each_row_whole_and_where_growth_did(learner):
    data = view(1)
    tree = learner(data)
    arrived = np.bincount(ft.leaf_index(tree, data), data.weights)
    assert arrived.tolist() == [leaf.weight for leaf in ft.leaves(tree)]
    assert all(rows.fractions is None for _, _, rows in ft.route(tree, data))


def test_a_matrix_is_predicted_as_a_table_is():
    columns, signal, _ = table(2)
    matrix = np.array([columns["a"], columns["b"]], float).T
    data = ft.dataset(matrix, signal)
    tree = cart(data)
    arrived = np.bincount(ft.leaf_index(tree, matrix))
    assert arrived.tolist() == [leaf.weight for leaf in ft.leaves(tree)]


def test_an_input_of_an_oblique_test_stands_in_for_it():
    test = SURROGATES(view(0), ft.Linear({"a": 1, "b": -0.1}, 0))
    assert test.surrogates[0].features == ("a",)


@pytest.mark.parametrize(
    "options", [{"target": ["y", "e"]}, {"target": "y", "event": "e"}, {"task": "unsupervised"}]
)
def test_any_task_will_do(options):
    columns, signal, weights = table(3)
    data = ft.dataset(columns | {"y": np.exp(signal), "e": (weights > 1) * 1.0}, **options)
    tree = ft.cart(data, missing=SURROGATES, min_leaf=15)
    assert any(node.predicate.surrogates for node in ft.nodes(tree) if node.children)
    assert all(leaf.weight % 1 == 0 for leaf in ft.leaves(tree))


def test_scaling_the_weights_changes_nothing():
    data = view(4)
    assert ft.equivalent(cart(data), cart(data.reweight(data.weights / 7e9)))


def test_a_tied_majority_is_the_first_branch():
    data = ft.dataset({"x": [1, 2, None]}, list("abb"), weights=[0.3, 0.1 + 0.2, 5])
    assert SURROGATES(data, ft.Threshold("x", 1.5))(data).tolist() == [0, 1, 0]


def test_a_multiway_test_is_refused():
    with pytest.raises(ft.PartError, match="two branches, but the test of 'outlook' has 3"):
        ft.grow(ft.datasets.weather(), splitter=ft.multiway, missing=SURROGATES)


@pytest.mark.parametrize("learner", [cart, oblique])
def test_a_tree_is_saved_with_its_agreements(learner):
    tree = learner(view(5))
    text = ft.dumps(tree)
    for again in ft.loads(text), pickle.loads(pickle.dumps(tree)):
        assert again == tree and hash(again) == hash(tree) and repr(again) == repr(tree)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *product(["primary", "surrogates", "predicate"], [None, 3, "a", [1]]),
        *product(["majority"], [2, -1, 0.5, True, None]),
        *product(["agreement", "adjusted"], [1.5, -0.1, "1", {"float": "nan"}]),
        *product(["flipped"], [2, None, "no"]),
    ],
)
def test_a_damaged_document_is_refused(field, value):
    test = SURROGATES(view(0), ft.Threshold("a", 0))
    document = json.loads(ft.dumps(ft.Split(test, [ft.Leaf(0), ft.Leaf(1)])))
    fields = document["nodes"][0]["predicate"]["fields"]
    (fields if field in fields else fields["surrogates"][0]["fields"])[field] = value
    with pytest.raises(ft.DataError, match="cannot be loaded"):
        ft.loads(json.dumps(document))


def test_two_rows_are_enough_for_a_surrogate():
    tree = ft.cart(ft.dataset({"a": [1, 2], "b": [9, 5]}, ["x", "y"]), missing=SURROGATES)
    assert list(ft.predict(tree, {"a": [None, None], "b": [10, 4]})) == ["x", "y"]


@pytest.mark.parametrize(("heavier", "tied_level"), [(0, 0), (1, 1), (None, 0)])
def test_a_level_that_divides_evenly_follows_its_column(heavier, tied_level):
    weights = [2 + (heavier == 0), 2 + (heavier == 1), 1, 1, 1]
    columns = {"x": [0, 1, 0, 1, None], "c": list("abttu")}
    data = ft.dataset(columns, [0, 1, 0, 1, 0], weights=weights)
    (found,) = SURROGATES(data, ft.Threshold("x", 0.5)).surrogates
    # The winner knows no row of the level "u", so that is in neither group.
    assert found.predicate.groups == [(("a", "t"), ("b",)), (("a",), ("b", "t"))][tied_level]


def test_rounding_never_puts_an_agreement_above_one():
    for seed in range(20):
        x, weights = np.random.default_rng(seed).random((2, 30))
        data = ft.dataset({"x": x, "copy": x}, x > 0.5, weights=weights)
        (found,) = SURROGATES(data, ft.Threshold("x", 0.5)).surrogates
        assert (
            1 - 1e-12
            < min(found.agreement, found.adjusted)
            <= max(found.agreement, found.adjusted)
            <= 1
        )
