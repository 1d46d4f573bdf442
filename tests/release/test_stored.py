"""What versions 0.2.0 and 0.3.0 saved or pickled opens whole, and answers as it did."""

import importlib
import pickle
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import attrs
import numpy as np
import pytest

import functree as ft
from tests.release import second, stored
from tests.release.stored import TYPES, recorded, unpickled

# The forests are so small that some rows are in every bag.
pytestmark = pytest.mark.filterwarnings("ignore:.* rows were given to every tree")
needs_numba = pytest.mark.skipif(not find_spec("numba"), reason="It needs numba.")
ROOT = Path(__file__).parents[2]
RELEASES = "second", "third"


def each_of(section):
    cases = [(release, name) for release in RELEASES for name in recorded(release)[section]]
    return pytest.mark.parametrize(("release", "name"), cases)


def trees_of(model):
    return getattr(model, "trees", [model])


def assert_same_text(found, expected):
    """The same words, and the same numbers but for the last of six digits, which may be a tie."""
    number = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
    assert number.sub("#", found) == number.sub("#", expected)
    numbers = [float(each) for each in number.findall(expected)]
    assert [float(each) for each in number.findall(found)] == pytest.approx(numbers, rel=1e-5)


def assert_same_readings(found, expected):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        if name == "text":
            assert_same_text("\n".join(found[name]), "\n".join(values))
        elif np.asarray(values).dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, rtol=1e-9, atol=1e-12, err_msg=name)
        else:
            assert found[name] == values, name


def assert_is_as_recorded(model, release, name):
    record = recorded(release)["models"][name]
    expected = dict(record["readings"])
    if release == "second":
        readings = second.readings(model, second.data_of(name))
    elif name == "monotone_forest":
        # Some of its leaves were clipped, so the release gave weights that miss its predictions.
        data = stored.view(record["data"])
        with pytest.raises(ft.ArgumentError, match="clipped the leaves"):
            ft.ensemble.row_weights(model, data, data)
        readings = stored.readings(model, data, has_row_weights=False)
        expected.pop("row_weights")
    else:
        readings = stored.readings(model, stored.view(record["data"]))
    assert_same_readings(readings, expected)
    saved = ft.loads(record["saved"], types=TYPES)
    for tree, saved_tree in zip(trees_of(model), trees_of(saved), strict=True):
        assert ft.first_difference(tree, saved_tree) is None
        losses = [node.loss for node in ft.nodes(saved_tree)]
        assert [node.loss for node in ft.nodes(tree)] == pytest.approx(losses, abs=1e-9)


@each_of("models")
def test_a_saved_or_pickled_model_opens_whole(release, name):
    record = recorded(release)["models"][name]
    saved = ft.loads(record["saved"], types=TYPES)
    pickles = [unpickled(text) for text in record["pickles"].values()]
    assert pickles[0] == saved
    for model in saved, *pickles:
        assert_is_as_recorded(model, release, name)
        assert pickle.loads(pickle.dumps(model)) == model
        assert ft.loads(ft.dumps(model, types=TYPES), types=TYPES) == model


@each_of("models")
def test_a_stored_model_that_is_stored_again_answers_as_it_did(release, name):
    model = unpickled([*recorded(release)["models"][name]["pickles"].values()][-1])
    again = ft.loads(ft.dumps(model, types=TYPES), types=TYPES)
    assert_is_as_recorded(pickle.loads(pickle.dumps(again)), release, name)


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_numba)])
@pytest.mark.parametrize("name", [name for name in second.TREES if name != "random_cuts"])
def test_a_single_tree_is_grown_as_it_was(name, compiled):
    assert_is_as_recorded(second.grown(name, compiled), "second", name)


@each_of("estimators")
def test_a_pickled_estimator_answers_as_it_did_and_has_every_parameter(release, name):
    record = recorded(release)["estimators"][name]
    estimator = unpickled(record["pickle"])
    read = second.estimator_readings if release == "second" else stored.estimator_readings
    for each in estimator, pickle.loads(pickle.dumps(estimator)):
        assert each.get_params(deep=False).keys() == type(each)().get_params(deep=False).keys()
        if "readings" in record:
            found = read(each)
            if isinstance(model := getattr(each, "model_", None), ft.ensemble.Forest):
                # The releases gave the model's importances, where today its trees' are averaged.
                found["importances"] = list(ft.importances(model).values())
            assert_same_readings(found, record["readings"])


@pytest.mark.parametrize(
    ("release", "name", "expected"),
    [
        ("second", "forest", {"n_estimators": 3, "max_features": "sqrt", "oob_score": False}),
        ("second", "extra_trees", {"max_features": 1 / 3, "min_weight_fraction_leaf": 0}),
        ("second", "boosted_loss", {"n_estimators": 3, "subsample": 0.8, "max_bins": None}),
        ("third", "default_tree", {"max_features": None, "min_weight_fraction_leaf": 0}),
        ("third", "weight_fraction", {"min_weight_fraction_leaf": 0.1}),
        ("third", "forest_of_our_names", {"n_estimators": 3, "max_features": 2, "share": 0.7}),
        ("third", "forest_of_their_names", {"n_estimators": 3, "max_features": "sqrt"}),
        ("third", "forest_of_all_features", {"max_features": None}),
        ("third", "boosted_of_our_names", {"learning_rate": 0.3, "max_features": 0.6}),
        ("third", "boosted_of_our_names", {"subsample": 0.8, "max_leaf_nodes": 3, "max_depth": 2}),
        ("third", "boosted_of_their_names", {"max_features": 2, "subsample": 0.8}),
        ("third", "boosted_bins", {"max_bins": 8, "learning_rate": 0.1}),
    ],
)
def test_a_pickled_estimator_has_its_settings_under_todays_names(release, name, expected):
    estimator = unpickled(recorded(release)["estimators"][name]["pickle"])
    assert expected.items() <= estimator.get_params().items()
    assert not vars(estimator).keys() & {"size", "rounds", "rate", "features", "ties", "bins"}


@needs_numba
@pytest.mark.parametrize("name", recorded("third")["estimators"])
def test_a_pickled_estimator_is_fitted_again_with_its_settings(name):
    from sklearn.base import clone

    record = recorded("third")["estimators"][name]
    estimator = unpickled(record["pickle"])
    again = stored.fitted(clone(estimator), record["data"])
    if hasattr(estimator, "tree_"):
        assert again.tree_.schema == estimator.tree_.schema
    else:
        size = 12 if name.endswith("out_of_bag") else 3
        assert len(again.model_.trees) == size
    if isinstance(getattr(estimator, "model_", None), ft.ensemble.Boosted):
        assert again.model_.rate == estimator.model_.rate
        assert type(again.model_.loss) is type(estimator.model_.loss)


def assert_has_every_field(value):
    if isinstance(value, ft.View):
        assert ft.cart(value, max_depth=1).weight == value.weight
    if attrs.has(type(value)):
        for field in attrs.fields(type(value)):
            assert_has_every_field(getattr(value, field.name))
    elif isinstance(value, tuple):
        for item in value:
            assert_has_every_field(item)


@needs_numba
@pytest.mark.parametrize("release", RELEASES)
def test_a_pickled_part_opens_with_its_settings(release):
    for record in recorded(release)["parts"]:
        part = unpickled(record["pickle"])
        assert_has_every_field(part)
        # It may have gained settings since, so only the words that it had must still be there.
        words = re.findall(r"[\w.]+", re.sub(r" at 0x\w+|count=None", "", record["text"]))
        assert set(words) <= set(re.findall(r"[\w.]+", repr(part))), record["text"]


@pytest.mark.parametrize("release", RELEASES)
def test_every_pickled_function_or_class_that_is_still_public_is_found(release):
    for path, text in recorded(release)["names"].items():
        module, name = path.split(":")
        if hasattr(namespace := importlib.import_module(module), name):
            assert unpickled(text) is getattr(namespace, name), path


def test_a_nodes_random_numbers_are_the_same():
    assert second.draws() == recorded("second")["draws"]


def test_a_pickle_opens_in_a_process_that_has_not_imported_functree():
    record = recorded("second")["models"]["forest"]["pickles"]["compiled"]
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    shown = subprocess.check_output(
        [sys.executable, "-c", code], input=record.encode("latin-1"), cwd=ROOT
    )
    assert shown.decode().strip() == str(unpickled(record))


def test_no_stand_in_for_a_former_module_hides_a_real_one():
    for name, module in [*sys.modules.items()]:
        if name.startswith("functree.") and not hasattr(module, "__file__"):
            path = ROOT.joinpath(*name.split("."))
            assert not path.with_suffix(".py").exists(), name
            assert not (path / "__init__.py").exists(), name
