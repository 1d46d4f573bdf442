import gzip
import json
from functools import cache
from pathlib import Path

import pytest

import functree as ft
from tests.release.cases import CASES, TYPES


@cache
def recorded():
    return json.loads(gzip.decompress(Path(__file__).with_name("trees.json.gz").read_bytes()))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_first_releases_tree_is_grown_again(case):
    learner, view = CASES[case]
    tree, expected = learner(view()), ft.loads(recorded()[case], types=TYPES)
    assert ft.first_difference(tree, expected) is None
    losses = [node.loss for node in ft.nodes(expected)]
    assert [node.loss for node in ft.nodes(tree)] == pytest.approx(losses, rel=1e-9, abs=1e-12)
