"""The seven promises, as properties."""

import ast
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import views
from functree.tree.words import label_text
from tests import references
from tests.helpers import remake, table_of

classified = views(task="classification", max_rows=20)
recipes = pytest.mark.parametrize(
    "learner", [ft.cart, ft.id3, ft.c45, partial(ft.cart, min_leaf=2)]
)
seeds = st.integers(0, 2**16)


@given(views())
def test_pure_nothing_is_changed_and_nothing_can_be(view):
    before, state = pickle.dumps(view), np.random.get_state()[1].copy()
    tree = ft.cart(view)
    ft.predict(ft.prune.raising(view)(tree), view)
    assert pickle.dumps(view) == before
    assert (np.random.get_state()[1] == state).all()
    assert not any(x.flags.writeable for x in (view.rows, view.weights, view.y, view.statistics))
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        tree.leaf.weight = 0


@given(seeds, st.sampled_from("CF"))
def test_pure_the_callers_arrays_are_copied(seed, order):
    rng = np.random.default_rng(seed)
    x, y, w = np.asarray(rng.random((9, 2)), order=order), rng.random(9), rng.random(9)
    view, kept = ft.dataset(x, y, weights=w), ft.dataset(x.copy(), y.copy(), weights=w.copy())
    for array in (x, y, w):
        array[:] = 1
    assert ft.cart(view) == ft.cart(kept)


@given(views(kinds=["continuous"], min_rows=6), seeds)
def test_pure_a_nodes_draws_depend_on_its_path_alone(view, seed):
    splitter = ft.linear(ft.directions.random(2, seed=seed))
    tree = ft.grow(view, splitter=splitter, stop=ft.stop.max_depth(3))
    for path, node in reversed(list(ft.paths(tree))):
        if node.children and (rows := ft.view_at(tree, view, path)).fractions is None:
            assert ft.best(splitter(rows, default_gain(view))).predicate == node.predicate


def default_gain(view):
    return ft.gain(ft.gini if view.schema.classes else ft.variance)


@recipes
@given(classified, seeds)
def test_deterministic_in_any_order_of_the_rows(learner, view, seed):
    shuffled = remake(view, np.random.default_rng(seed).permutation(len(view)))
    assert ft.equivalent(learner(shuffled), learner(view))


@given(views(task="regression"), seeds)
def test_deterministic_for_regression(view, seed):
    shuffled = remake(view, np.random.default_rng(seed).permutation(len(view)))
    assert ft.equivalent(ft.cart(shuffled), ft.cart(view))


@given(st.permutations("abc"), st.permutations("xy"))
def test_deterministic_ties_go_to_the_first_column_threshold_and_class(names, classes):
    data = ft.dataset(dict.fromkeys(names, (0, 1, 2, 3)), list("xyyx"), classes=classes)
    tree = ft.cart(data)
    assert (tree.predicate, tree.prediction) == (ft.Threshold(names[0], 0.5), classes[0])


@recipes
@given(views(task="classification", weighted=False, missing=False, max_rows=20), seeds)
def test_weights_are_frequencies(learner, view, seed):
    copies = np.random.default_rng(seed).integers(4, size=len(view))
    copies[0] += 1
    repeated = remake(view, np.repeat(np.arange(len(view)), copies))
    assert ft.equivalent(learner(view.reweight(copies)), learner(repeated))


@given(views(), st.sampled_from([1e-12, 1 / 3, 1e12]))
def test_weights_can_all_be_scaled(view, factor):
    assert ft.equivalent(ft.cart(view.reweight(view.weights * factor)), ft.cart(view))


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_scale_free_any_two_values_are_separated(a, b):
    low, high = sorted([a, b])
    tree = ft.cart(ft.dataset({"x": [low, high]}, [0, 1]))
    assert tree.size == 1 if low == high else low <= tree.predicate.value < high


@given(seeds, st.integers(-300, 300), st.integers(-300, 300))
def test_scale_free_in_the_features_and_the_target(seed, x_power, y_power):
    x, y = np.random.default_rng(seed).integers(5, size=(2, 15, 2)) * 1.0
    views = ft.dataset(x, y[:, 0]), ft.dataset(x * 2.0**x_power, y[:, 0] * 2.0**y_power)
    plain, scaled = (ft.predict(ft.cart(view, max_depth=2), view) for view in views)
    assert (plain * 2.0**y_power == scaled).all()


@recipes
@given(classified)
def test_unknown_rows_conserve_weight_at_every_split(learner, view):
    for node in ft.nodes(learner(view)):
        if node.children:
            below = np.sum([child.counts for child in node.children], axis=0)
            assert below == pytest.approx(node.counts, rel=1e-9, abs=0)


@given(views())
def test_unknown_in_every_column_gives_the_roots_answer(view):
    tree = ft.cart(view)
    blank = [dict.fromkeys(view.schema.names)]
    answer = ft.predict_proba if view.schema.classes else ft.predict
    size = 1 if view.schema.classes else abs(view.y).max()
    assert answer(tree, blank) == pytest.approx(answer(tree.leaf, blank), abs=1e-9 * size)
    assert len(ft.leaves(tree)) <= len(view)


@given(st.integers(2, 5), seeds)
def test_a_split_of_no_gain_is_taken_unless_forbidden(bits, seed):
    x = np.random.default_rng(seed).permutation(2**bits)[:, None] >> np.arange(bits) & 1
    parity = ft.dataset(x, x.sum(axis=1) % 2)
    assert ft.error(ft.cart(parity), parity) == 0
    assert ft.cart(parity, min_gain=0).size == ft.id3(parity).size == ft.c45(parity).size == 1


@given(views(missing=False))
def test_every_split_separates_its_rows(view):
    for node in ft.nodes(ft.cart(view)):
        assert sum(child.weight > 0 for child in node.children) != 1


@given(views(), st.randoms())
def test_columns_go_by_name(view, random):
    tree, columns = ft.cart(view), [*table_of(view).items(), ("other", [None] * len(view))]
    random.shuffle(columns)
    assert (ft.predict(tree, dict(columns)) == ft.predict(tree, view)).all()


@pytest.mark.slow
@given(st.text(), st.lists(st.text() | st.integers(), min_size=2, max_size=2, unique=True))
def test_labels_and_text_come_back_as_given(name, labels):
    data = ft.dataset({name: labels}, labels, classes=labels, nominal=[name])
    tree = ft.loads(ft.dumps(ft.cart(data)))
    assert repr(ft.predict(tree, data).tolist()) == repr(labels)

    def shown(text):
        """As it is or, where that could not be read back, as a literal that can."""
        if text and text.isprintable() and text == text.strip():
            return text
        found = label_text(text)
        assert found == text or ast.literal_eval(found) == text
        return found

    for label in map(shown, map(str, labels)):
        assert f"{shown(name)} = {label} -> {label}" in str(tree)


@given(views(task="classification"))
def test_gini_as_a_users_function_gives_the_built_ins_tree(view):
    assert ft.cart(view, impurity=lambda p: 1 - (p**2).sum(axis=-1)) == ft.cart(view)


def test_threads_that_share_a_view_grow_the_serial_trees():
    def fresh():
        return references.as_view(*references.load("j48", "labor"))

    learners = [ft.cart, ft.c45, ft.j48, partial(ft.oblique, prune=False)] * 3
    shared = fresh()
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda learner: learner(shared), learners))
    assert together == [learner(fresh()) for learner in learners]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("when", [0, 1, 7])
def test_an_interrupt_or_an_exception_leaves_the_view_usable(fault, when):
    view, calls = references.as_view(*references.load("j48", "labor")), count()

    def failing(p):
        if next(calls) == when:
            raise fault
        return ft.gini(p)

    with pytest.raises(fault):
        ft.cart(view, impurity=failing)
    assert ft.cart(view) == ft.cart(references.view("j48", "labor"))
