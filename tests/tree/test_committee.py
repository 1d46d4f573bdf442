"""An ensemble's answer is the sum of its trees' own, to the bit, under either router."""

import copy
import gc
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.tree.committee import Committee
from tests.helpers import in_python, under_each_engine
from tests.tree.test_send import CALLED, HELD_AS_RECORDS, random_tree, table


def mixed(seed, size, *, classes=0, outputs=0, levels=40):
    """Numbers and levels, with gaps in both."""
    rng = np.random.default_rng(seed)
    x, z = rng.integers(20, size=(2, size))
    level = rng.integers(levels, size=size)
    score = x / 20 + level % 3 + rng.random(size)
    columns = {"x": x, "z": z, "c": np.char.add("level ", level.astype(str))}
    columns = {name: list(np.where(rng.random(size) < 0.1, None, c)) for name, c in columns.items()}
    y = np.column_stack([score, -x]) if outputs else score
    return ft.dataset(columns, (score * 3).astype(int) % classes if classes else y)


def one_by_one(trees, view):
    ask = ft.predict_proba if trees[0].schema.classes else ft.predict
    return [ask(tree, in_python(view)) for tree in trees]


@pytest.mark.parametrize("tests", [HELD_AS_RECORDS, HELD_AS_RECORDS + CALLED])
@pytest.mark.parametrize(("gaps", "levels"), [(0, "abcd"), (0.2, "edcb")])
@pytest.mark.parametrize("size", [1, 5, 300])
def test_every_kind_of_test_and_empty_leaves(tests, gaps, levels, size):
    trees = [random_tree(seed, tests) for seed in range(6)]
    assert any(not leaf.weight for tree in trees for leaf in ft.leaves(tree))
    rows = table(9, 300, gaps, levels)
    rows = rows.filter(rows.rows >= 300 - size)
    expected = start = np.arange(float(size))
    for said in one_by_one(trees, rows):
        expected = expected + 0.3 * said
    for view in [in_python(rows), *under_each_engine(rows)]:
        assert Committee.of(trees).added_to(start, view, 0.3).tolist() == expected.tolist()
    assert start.tolist() == list(range(size))


@pytest.mark.parametrize("target", [{}, {"classes": 2}, {"classes": 5}, {"outputs": 2}])
@pytest.mark.parametrize(
    "learner",
    [
        ft.cart,
        partial(ft.cart, missing=ft.missing.fractions, max_depth=5),
        partial(ft.cart, splitter=ft.concat(ft.thresholds, ft.multiway), max_depth=4),
    ],
    ids=["default", "fractions", "multiway"],
)
@pytest.mark.parametrize("honest", [False, True])
def test_a_forest_gives_the_mean_of_the_trees_that_are_asked(target, learner, honest):
    model = ft.forest(mixed(0, 200, **target), learner, size=3, honest=honest)
    rows = mixed(1, 5000, levels=45, **target)  # More than a block, and with new levels.
    said = one_by_one(model.trees, rows)
    ask = ft.predict_proba if model.schema.classes else ft.predict
    asked = np.random.default_rng(2).random((3, len(rows))) < 0.5
    with np.errstate(invalid="ignore"):
        some = (sum(each.T * mask for each, mask in zip(said, asked, strict=True)) / sum(asked)).T
    for view in [in_python(rows), *under_each_engine(rows)]:
        np.testing.assert_array_equal(ask(model, view), sum(said) / 3)
        found = Committee.of(model.trees, model.schema.classes).mean(view, asked)
        np.testing.assert_array_equal(found, some)


def test_an_empty_leaf_answers_as_its_parent_whatever_it_holds():
    data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 2.0, 10.0, 12.0])
    for view in under_each_engine(data):
        tree = ft.refit(ft.cart(view), view.filter(view["x"] != 3))
        assert [leaf.weight for leaf in ft.leaves(tree)] == [1, 1, 0, 1]
        numbered = ft.with_predictions(tree, np.arange(7.0))
        assert ft.predict(ft.ensemble.Forest([numbered] * 2), view).tolist() == [2, 3, 4, 6]


def test_trees_on_other_features_and_classes_answer_together():
    data = mixed(0, 100, classes=3)
    few = ft.dataset({"z": [1, 2, 15, 16]}, [2, 2, 1, 1])
    first, second = ft.cart(data), ft.cart(few)
    expected = ft.predict_proba(first, data).copy()
    expected[:, 1:] += ft.predict_proba(second, data)
    found = ft.predict_proba(ft.ensemble.Forest([first, second]), data)
    np.testing.assert_array_equal(found, expected / 2)


def test_a_model_that_has_predicted_can_be_copied():
    data = mixed(0, 100)
    model = ft.boost(data, rounds=3)
    expected = ft.predict(model, data)
    twin = copy.deepcopy(model)
    assert twin == model
    del model
    gc.collect()
    assert ft.predict(twin, data).tolist() == expected.tolist()


def test_no_rows_get_no_answers():
    data = mixed(0, 100, classes=3)
    nothing = data.filter(np.zeros(100, bool))
    for model in ft.forest(data, size=2), ft.boost(data, rounds=2):
        assert ft.predict_proba(model, nothing).shape == (0, 3)
