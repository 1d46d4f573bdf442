"""Pickles of models and estimators name only what the manual names, so files may move."""

import copy
import io
import pickle
import pkgutil
from functools import partial

import pytest
from attrs import frozen

import functree as ft
from functree.tree.arrays import TreeArrays
from tests.engine.agreement import mixed
from tests.helpers import compiled
from tests.release.stored import NAMESPACES, recorded, unpickled
from tests.tools.storage.trees import FOURTH


def names_in(value):
    """What of this package a pickle of the value names."""
    named = set()

    def resolve(path):
        named.add(path)
        return pkgutil.resolve_name(path)

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("functree"):
                named.add(f"{module}:{name}")
            found = super().find_class(module, name)
            return resolve if found is pkgutil.resolve_name else found

    Reader(io.BytesIO(pickle.dumps(value))).load()
    return named


def assert_is_pickled_by_public_names(value):
    named = names_in(value)
    assert named
    for path in named:
        namespace, name = path.split(":")
        assert namespace.removeprefix("functree").removeprefix(".") in ["", *NAMESPACES], path
        assert name in pkgutil.resolve_name(namespace).__all__, path


@pytest.mark.parametrize("name", recorded("third")["models"])
def test_a_model_of_any_kind_names_only_public_names(name):
    for text in recorded("third")["models"][name]["pickles"].values():
        assert_is_pickled_by_public_names(unpickled(text))


@pytest.mark.parametrize("name", FOURTH)
def test_a_model_with_todays_settings_names_only_public_names(name):
    assert_is_pickled_by_public_names(FOURTH[name])
    assert pickle.loads(pickle.dumps(FOURTH[name])) == FOURTH[name]


# These two hold a whole table among their parameters, in a pruner.
@pytest.mark.parametrize(
    "name", [name for name in recorded("third")["estimators"] if not name.startswith("pruned")]
)
def test_an_estimator_names_only_public_names(name):
    assert_is_pickled_by_public_names(unpickled(recorded("third")["estimators"][name]["pickle"]))


def test_the_parts_within_an_estimators_parameters_do_too():
    from functree.sklearn import TreeClassifier

    criterion = ft.vetoed(ft.ratio(ft.gain(ft.entropy)), ft.stop.min_leaf(2).vetoes)
    learner = partial(ft.grow, splitter=ft.learn_missing(), stop=ft.stop.max_depth(2))
    estimator = TreeClassifier(learner, criterion=criterion, pruner=ft.prune.collapse)
    assert_is_pickled_by_public_names(estimator)
    assert repr(pickle.loads(pickle.dumps(estimator))) == repr(estimator)


class Unsavable:
    """A predicate that `dumps` could not make again from its arguments."""

    def __init__(self, half):
        self._cut = 2 * half

    def __call__(self, view):
        return view[0] > self._cut


@frozen(repr=False)
class Named(ft.ensemble.Forest):
    name: str = "mine"


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_whatever_can_be_pickled_may_be_in_a_model(protocol):
    view = mixed(0, 0)
    model = Named([ft.force(view, Unsavable(1), ft.cart)], name="yours")
    again = pickle.loads(pickle.dumps(model, protocol))
    assert (type(again), again.name) == (Named, "yours")
    assert (ft.predict(again, view) == ft.predict(model, view)).all()


def test_a_pickler_that_takes_lambdas_still_takes_them():
    cloudpickle = pytest.importorskip("cloudpickle")
    view = mixed(0, 0)
    tree = ft.force(view, lambda view: view[0] > 2, ft.cart)
    assert (ft.predict(pickle.loads(cloudpickle.dumps(tree)), view) == ft.predict(tree, view)).all()


def test_trees_that_shared_a_schema_still_do_and_are_still_for_the_kernel():
    view = compiled(mixed(0))
    first, second = pickle.loads(pickle.dumps([ft.cart(view), ft.cart(view, max_depth=1)]))
    assert first.schema is second.schema
    assert TreeArrays.of(first).compiled


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_is_equal(copier):
    model = FOURTH["packed_boosted"]
    for value in model, FOURTH["packed_forest"], model.trees[0], model.trees[0].leaf, model.schema:
        assert copier(value) == value


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_of_an_estimator_has_its_parameters_to_itself(copier):
    from functree.sklearn import TreeClassifier

    estimator = TreeClassifier(max_depth=2)
    assert copier(estimator).set_params(max_depth=3).learner is ft.cart
    assert estimator.max_depth == 2
