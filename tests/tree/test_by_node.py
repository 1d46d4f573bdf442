import pickle

import numpy as np
import pytest

import functree as ft
from tests.engine.agreement import MULTIWAY, mixed
from tests.helpers import compiled

NUMBERS = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 2.0, 10.0, 12.0])
STUMP = ft.cart(NUMBERS, max_depth=1)
WEATHER = ft.datasets.weather()


@pytest.fixture(params=["python", "compiled"])
def engine(request):
    return compiled if request.param == "compiled" else lambda view: view


def predictions(tree):
    return [node.prediction for node in ft.nodes(tree)]


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("shape", [(), (2,), (2, 3)])
def test_sums_are_those_of_the_rows_that_route_gives(engine, gaps, shape):
    tree = ft.cart(engine(mixed(0)), splitter=MULTIWAY)
    view = ft.bootstrap(mixed(1, gaps=gaps))
    values = np.random.default_rng(0).normal(size=(len(view), *shape))
    expected = np.zeros((tree.size, *shape))
    for at, _, part in ft.route(tree, view):
        expected[at] = np.tensordot(part.weights, values[view.rows.searchsorted(part.rows)], 1)
    assert ft.node_sums(tree, view, values) == pytest.approx(expected)


def test_a_small_sum_keeps_its_digits_beside_a_huge_one():
    assert ft.node_sums(STUMP, NUMBERS, [1e30, 0, 1, 2]).tolist() == [1e30, 1e30, 3]


def test_sums_of_a_lone_leaf_and_of_no_rows():
    assert ft.node_sums(STUMP.leaf, NUMBERS, NUMBERS.y > 1).tolist() == [3]
    assert ft.node_sums(STUMP, NUMBERS.filter(NUMBERS.y < 0), []).tolist() == [0, 0, 0]


@pytest.mark.parametrize("values", [1, [1, 2], list("abcd"), [None] * 4])
def test_values_must_be_numbers_for_each_row(values):
    with pytest.raises(ft.ArgumentError, match="each of the view's 4 rows"):
        ft.node_sums(STUMP, NUMBERS, values)


@pytest.mark.parametrize("classes", [3, 0, -2])
def test_a_trees_own_predictions_give_the_same_tree(engine, classes):
    tree = ft.cart(engine(mixed(0, classes, gaps=0.1)), splitter=MULTIWAY, keep_scores=True)
    again = ft.with_predictions(tree, predictions(tree))
    assert again == tree
    assert ft.dumps(again) == ft.dumps(tree)


def test_new_numbers_are_predicted_saved_and_not_shared_with_the_caller(engine):
    tree = ft.cart(engine(NUMBERS), max_depth=1)
    numbers = np.array([[0, 0], [1, 2], [3, 4.0]])
    new = ft.with_predictions(tree, numbers)
    numbers += 1
    assert ft.predict(new, {"x": [1, 4, None]}).tolist() == [[1, 2], [3, 4], [2, 3]]
    assert predictions(new) == [(0, 0), (1, 2), (3, 4)]
    assert [(x.weight, x.loss) for x in ft.nodes(new)] == [(4, 104), (2, 2), (2, 2)]
    assert ft.loads(ft.dumps(new)) == pickle.loads(pickle.dumps(new)) == new
    assert predictions(tree) == [6, 1, 11]


@pytest.mark.parametrize("blank", [None, np.nan])
def test_a_blank_takes_its_parents_prediction(engine, blank):
    tree = ft.cart(engine(NUMBERS), max_depth=1)
    assert predictions(ft.with_predictions(tree, [5, blank, 7])) == [5, 5, 7]
    with pytest.raises(ft.ArgumentError, match="root has no parent"):
        ft.with_predictions(tree, [blank, 1, 2])


def test_new_labels_leave_the_probabilities(engine):
    tree = ft.cart(engine(WEATHER), max_depth=1)
    new = ft.with_predictions(tree, np.array(["no"] * 3))
    assert set(ft.predict(new, WEATHER)) == {"no"}
    assert (ft.predict_proba(new, WEATHER) == ft.predict_proba(tree, WEATHER)).all()


def test_leaves_can_be_given_models(engine):
    tree = ft.cart(engine(NUMBERS), max_depth=1)
    new = ft.with_predictions(tree, [0.0, lambda view: -view["x"], 7.0])
    assert ft.predict(new, NUMBERS).tolist() == [-1, -2, 7, 7]


@pytest.mark.parametrize(
    ("view", "given", "message"),
    [
        (NUMBERS, [1, 2], "3 nodes, splits included, but it has 2"),
        (NUMBERS, 1.0, "but it is 1.0"),
        (NUMBERS, np.zeros((3, 2, 2)), "has the shape"),
        (WEATHER, ["yes", "no", "maybe"], "'maybe', but the classes are"),
        (WEATHER, np.zeros((3, 2)), "predicts labels"),
    ],
)
def test_bad_predictions_are_refused(view, given, message):
    with pytest.raises(ft.ArgumentError, match=message):
        ft.with_predictions(ft.cart(view, max_depth=1), given)
