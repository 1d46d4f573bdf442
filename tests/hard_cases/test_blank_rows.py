"""A blank row reaches every leaf. Many of them must not be listed all at once."""

import tracemalloc
from functools import cache

import numpy as np
import pytest

import functree as ft
from tests.helpers import in_python, under_each_engine

LEAVES = 2000
BLANK = 2000  # As one list, their four million fractions would take 96 MB.
BOUND = 70e6


@cache
def tree_and_rows():
    rng = np.random.default_rng(0)
    x = rng.random((LEAVES, 2))
    data = ft.dataset(x, x.sum(axis=1) + rng.random(LEAVES))
    mixed = np.concatenate([x, np.full((BLANK, 2), np.nan)])
    order = rng.permutation(len(mixed))
    y = np.concatenate([data.y, np.full(BLANK, 5.0)])
    return ft.cart(data), data, ft.dataset(mixed[order], y[order]), order >= LEAVES


def each_node(tree, read):
    return np.array([read(node) for node in ft.nodes(tree)])


def predict(tree, data, rows, is_blank):
    return ft.predict(tree, rows), np.where(is_blank, data.y.mean(), rows.y)


def forest(tree, data, rows, is_blank):
    return ft.predict(ft.ensemble.Forest([tree]), rows), np.where(is_blank, data.y.mean(), rows.y)


def apply(tree, data, rows, is_blank):
    found = ft.apply(tree, rows, lambda leaf: leaf.prediction**2)
    return found, np.where(is_blank, np.mean(data.y**2), rows.y**2)


def leaf_index(tree, data, rows, is_blank):
    said = np.array([leaf.prediction for leaf in ft.leaves(tree)])
    return said[ft.leaf_index(tree, rows)], np.where(is_blank, said[0], rows.y)


def node_sums(tree, data, rows, is_blank):
    expected = each_node(tree, lambda node: node.weight * (node.prediction + 5))
    return ft.node_sums(tree, rows, rows.y), expected


def refit(tree, data, rows, is_blank):
    found = each_node(ft.refit(tree, rows), lambda node: (node.weight, node.prediction))
    return found, each_node(tree, lambda node: (2 * node.weight, (node.prediction + 5) / 2))


def squared_error(tree, data, rows, is_blank):
    return ft.squared_error(tree, rows), (data.y.mean() - 5) ** 2 / 2


def validation(tree, data, rows, is_blank):
    return ft.estimate.validation(rows)(tree), np.mean((data.y - 5) ** 2) / 2


@pytest.mark.parametrize(
    "job", [predict, forest, apply, leaf_index, node_sums, refit, squared_error, validation]
)
@pytest.mark.parametrize("engine", ["python", "kernel"])
def test_blank_rows_take_little_memory(job, engine):
    tree, data, rows, is_blank = tree_and_rows()
    rows = in_python(rows) if engine == "python" else under_each_engine(rows)[-1]
    ft.predict(ft.ensemble.Forest([tree]), rows.filter(rows.rows < 9))  # Loads the kernels.
    ft.predict(tree, rows.filter(rows.rows < 9))
    tracemalloc.start()
    try:
        found, expected = job(tree, data, rows, is_blank)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(found, expected)
    assert peak < BOUND
