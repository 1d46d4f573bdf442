"""`dataset` turns the engine on by the size of the table, unless it is told otherwise."""

import logging
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import functree as ft
from functree.tree.arrays import TreeArrays

X = np.random.default_rng(0).random((200, 10))
Y = X[:, 0] > 0.5


def from_kernel(tree):
    return TreeArrays.of(tree).compiled


@pytest.mark.parametrize(
    ("rows", "compiled", "expected"),
    [(200, None, True), (199, None, False), (200, False, False), (20, True, True)],
)
def test_the_engine_is_on_from_2000_cells(rows, compiled, expected):
    data = ft.dataset(X[:rows], Y[:rows], compiled=compiled)
    assert from_kernel(ft.cart(data)) is expected
    assert from_kernel(ft.cart(ft.folds(data)[0][0])) is expected


@pytest.mark.parametrize("fit", [partial(ft.forest, size=1), partial(ft.boost, rounds=1)])
def test_an_ensemble_uses_the_engine_on_a_tiny_table_unless_it_was_declined(fit):
    engines = []

    def learner(view, **options):
        engines.append(view.context.engine is not None)
        return ft.cart(view, **options)

    tiny = partial(ft.dataset, X[:20], Y[:20])
    fit(tiny(), learner=learner)
    fit(tiny(compiled=False), learner=learner)
    fit(tiny(compiled=False), learner=learner, compiled=True)
    assert engines == [True, False, True]


def test_only_a_user_who_asked_for_the_engine_is_warned_by_it(caplog):
    def by_loop(p):
        return np.apply_along_axis(lambda row: 1 - sum(float(x) ** 2 for x in row), -1, p)

    learner = partial(ft.cart, impurity=by_loop, max_depth=1)
    with caplog.at_level(logging.INFO, "functree"):
        learner(ft.dataset(X, Y))
    assert "The search ran in Python" in caplog.text
    with pytest.warns(ft.DataWarning, match="The search ran in Python"):
        learner(ft.dataset(X, Y, compiled=True))


def test_reading_a_table_does_not_import_numba():
    code = "import sys, functree; functree.dataset([[0] * 50] * 50, [0] * 50); print(*sys.modules)"
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert "functree" in loaded
    assert "numba" not in loaded


def test_compiled_is_a_choice_of_three():
    with pytest.raises(ft.ArgumentError, match="compiled must be one of"):
        ft.dataset(X, Y, compiled="yes")
