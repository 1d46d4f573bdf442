"""What version 0.2.0 saved or pickled still opens, and what it grew is grown again."""

import importlib
import io
import json
import lzma
import pickle
import re
import subprocess
import sys
from functools import cache
from importlib.util import find_spec

import attrs
import numpy as np
import pytest

import functree as ft
from tests.release import second
from tests.release.record import RECORD

# The forests are so small that some rows are in every bag.
pytestmark = pytest.mark.filterwarnings("ignore:.* rows were given to every tree")
needs_numba = pytest.mark.skipif(not find_spec("numba"), reason="It needs numba.")
ROOT = RECORD.parents[2]
ADDRESS = re.compile(r" at 0x\w+")


@cache
def recorded():
    return json.loads(lzma.decompress(RECORD.read_bytes()))


def unpickled(text):
    return pickle.loads(text.encode("latin-1"))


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


def assert_is_as_recorded(model, name):
    record = recorded()["models"][name]
    assert_same_readings(second.readings(model, second.data_of(name)), record["readings"])
    saved = ft.loads(record["saved"], types=second.TYPES)
    for tree, expected in zip(trees_of(model), trees_of(saved), strict=True):
        assert ft.first_difference(tree, expected) is None
        losses = [node.loss for node in ft.nodes(expected)]
        assert [node.loss for node in ft.nodes(tree)] == pytest.approx(losses, abs=1e-9)


@pytest.mark.parametrize("name", second.MODELS)
def test_a_saved_or_pickled_model_opens_whole(name):
    record = recorded()["models"][name]
    saved = ft.loads(record["saved"], types=second.TYPES)
    assert_is_as_recorded(saved, name)
    assert unpickled(record["pickles"]["python"]) == saved
    for model in map(unpickled, set(record["pickles"].values())):
        assert_is_as_recorded(model, name)
        assert pickle.loads(pickle.dumps(model)) == model
        assert ft.loads(ft.dumps(model, types=second.TYPES), types=second.TYPES) == model


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs_numba)])
@pytest.mark.parametrize("name", second.MODELS)
def test_a_model_is_grown_again(name, compiled):
    assert_is_as_recorded(second.grown(name, compiled), name)


@pytest.mark.parametrize("name", recorded()["estimators"])
def test_a_pickled_estimator_predicts_and_has_every_parameter(name):
    record = recorded()["estimators"][name]
    estimator = unpickled(record["pickle"])
    assert_same_readings(second.estimator_readings(estimator), record["readings"])
    assert estimator.get_params().keys() == type(estimator)().get_params().keys()


@needs_numba
@pytest.mark.slow
@pytest.mark.parametrize("name", recorded()["estimators"])
def test_a_pickled_estimator_can_be_fitted_again(name):
    record = recorded()["estimators"][name]
    estimator = unpickled(record["pickle"])
    if isinstance(getattr(estimator, "model_", None), ft.ensemble.Forest):
        estimator.set_params(**second.TIES)
    second.fitted(estimator, second.unfitted()[name][0])
    assert_same_readings(second.estimator_readings(estimator), record["readings"])


def assert_same_value(found, expected):
    """Compare field by field, since a view or a bound method is equal only to itself."""
    assert type(found) is type(expected)
    if isinstance(expected, ft.View):
        assert found.context == expected.context
        assert ft.cart(found, max_depth=0) == ft.cart(expected, max_depth=0)
    elif hasattr(expected, "__self__") and attrs.has(type(expected.__self__)):
        assert_same_value(found.__self__, expected.__self__)
    elif attrs.has(type(expected)):
        for field in attrs.fields(type(expected)):
            assert_same_value(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same_value(*pair)
    else:
        assert found == expected


@needs_numba
def test_a_pickled_part_opens_and_prints_as_it_did():
    for record, expected in zip(recorded()["parts"], second.parts(), strict=True):
        part = unpickled(record["pickle"])
        assert_same_value(part, expected)
        assert ADDRESS.sub("", repr(part)) == ADDRESS.sub("", record["text"])


def test_every_pickled_public_function_or_class_is_found():
    for path, text in recorded()["names"].items():
        module, name = path.split(":")
        assert unpickled(text) is getattr(importlib.import_module(module), name), path


def test_a_nodes_random_numbers_are_the_same():
    assert second.draws() == recorded()["draws"]


def test_a_pickle_opens_in_a_process_that_has_not_imported_functree():
    record = recorded()["models"]["forest"]["pickles"]["compiled"]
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


# All that a new pickle of a model may name, apart from public classes and functions.
INTERNAL = {"assemble", "unpickled_tree", "Notes", "Bags"}


@pytest.mark.parametrize("name", second.MODELS)
def test_a_new_pickle_names_few_internal_things(name):
    named = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("functree"):
                named.add(name)
            return super().find_class(module, name)

    for text in recorded()["models"][name]["pickles"].values():
        Reader(io.BytesIO(pickle.dumps(unpickled(text)))).load()
    assert named - {path.partition(":")[2] for path in recorded()["names"]} <= INTERNAL
