import numpy as np
import pytest

import functree as ft
from tests import references
from tests.references import J48, assert_same_as_weka

TREES = [(name, key) for name in J48 for key in references.load("j48", name)[0]["trees"]]
ID3 = [(name, key) for name in J48 for key in references.load("j48", name)[0] if "id3" in key]


def test_no_reference_is_missed():
    assert (len(TREES), len(ID3)) == (88, 8)


@pytest.mark.parametrize(("name", "key"), TREES)
def test_j48_gives_wekas_tree(name, key):
    results, _ = references.load("j48", name)
    tree = ft.j48(references.view("j48", name), **results["options"][key])
    assert_same_as_weka(tree, results["trees"][key])


@pytest.mark.parametrize("name", J48)
def test_j48_gives_wekas_probabilities(name):
    results, table = references.load("j48", name)
    tree = ft.j48(references.view("j48", name), **results["options"]["default"])
    np.testing.assert_allclose(ft.predict_proba(tree, table), results["probabilities"], atol=1e-6)


@pytest.mark.parametrize(("name", "key"), ID3)
def test_id3_gives_wekas_tree(name, key):
    data = references.view("j48", name)
    complete = ~np.any([data.unknown(feature) for feature in data.schema.names], axis=0)
    unweighted = data.reweight(complete * 1.0)  # Weka's Id3 ignores weights.
    assert_same_as_weka(ft.id3(unweighted), references.load("j48", name)[0][key])
