"""Small things that several test modules need."""

import numpy as np
import pytest

import functree as ft
from functree.core.view import in_context
from functree.engine.available import numba_installed

GINI, ENTROPY, VARIANCE = ft.gain(ft.gini), ft.gain(ft.entropy), ft.gain(ft.variance)


def compiled(view, **options):
    """`ft.compiled`, which skips the test where there is no numba."""
    pytest.importorskip("numba")
    return ft.compiled(view, **options)


def in_python(view):
    """The view as `compiled=False` would have made it."""
    return in_context(view, engine=None, compiled=False)


def under_each_engine(view):
    view = in_context(view, engine=None)
    return [view, ft.compiled(view)] if numba_installed() else [view]


def table_of(view):
    return {name: view[name] for name in view.schema.names}


def remake(view, rows):
    """A new data set of some of a view's rows, with the same schema."""
    kinds = {
        kind: {f.name: f.levels or None for f in view.schema.features if f.kind == kind}
        for kind in ("continuous", "ordinal", "nominal")
    }
    table = {name: column[rows] for name, column in table_of(view).items()}
    options = {"task": view.schema.task, "classes": view.schema.classes or None, **kinds}
    return ft.dataset(table, view.y[rows], weights=view.weights[rows], **options)


def noisy(rows=60, seed=0, *, classes=2, columns=3, gaps=0.0, weighted=False):
    """Numbers whose sum decides the target, but for some noise. No classes means regression.

    However large it is, a single tree is grown from it in Python, as from a tiny table.
    """
    rng = np.random.default_rng(seed)
    x = rng.random((rows, columns))
    y = x.mean(axis=1) + rng.normal(0, 0.1, rows)
    if classes:
        y = y.argsort().argsort() * classes // rows
    x[rng.random(x.shape) < gaps] = np.nan
    weights = rng.uniform(0.2, 3, rows) if weighted else None
    task = "classification" if classes else "regression"
    return in_context(ft.dataset(x, y, weights=weights, task=task), engine=None)


def tables_seen(splitter, view):
    """The tables that a splitter shows its criterion."""
    seen = []
    splitter(view, lambda table: seen.append(table) or np.zeros(len(table)))
    return seen


def stump(left, right):
    """A split of x at 0 whose leaves have these weights by class."""
    leaves = [ft.Leaf.from_counts(dict(zip("ab", counts, strict=True))) for counts in (left, right)]
    return ft.Split(ft.Threshold("x", 0), leaves)
