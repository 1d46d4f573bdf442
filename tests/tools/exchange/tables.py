"""Tables that are awkward to convert a model of, and the comparison with its source."""

import numpy as np
import pandas as pd

import functree as ft

TOWNS = [f"town {number}" for number in range(12)]


def numbers(seed=0, classes=0, gaps=True):
    """Columns of several scales, with ties, zeros, and values that float32 cannot tell apart."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(300, 4))
    y = np.exp((z.sum(axis=1) + rng.normal(size=300)) / 4)
    X = np.column_stack([z[:, 0], z[:, 1].round(), 1e6 + z[:, 2] / 4, z[:, 3] * 1e20])
    if gaps:
        X[(y > 1.5) & (rng.random(300) < 0.7), 0] = np.nan
        X[rng.random(300) < 0.2, 2] = np.nan
    return X, y.argsort().argsort() * classes // 300 if classes else y


def towns(seed=0, classes=0):
    """Levels of text and of numbers, with gaps, in an order that is not the sorted one."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "x": rng.random(400),
            "town": pd.Categorical(rng.choice(TOWNS, 400), TOWNS[::-1]),
            "floor": pd.Categorical(rng.choice([3, 7, 9], 400)),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.15)
    y = X["town"].isin(TOWNS[::3]) * 2.0 + X["town"].isna() + (X["floor"] == 7) + X["x"].fillna(0)
    y = (y + rng.normal(0, 0.5, 400)).to_numpy()
    return X, y.argsort().argsort() * classes // 400 if classes else y


def with_new_town(X):
    town = X["town"].cat.add_categories("new")
    return X.assign(town=town.mask(np.arange(len(X)) % 4 == 0, "new"))


def on_the_edges(model, X):
    """New rows, and copies with a cell that is missing, 0, or on or beside any threshold."""
    rows = [X]
    splits = [node for tree in model.trees for node in ft.nodes(tree) if node.children]
    tests = {getattr(split.predicate, "predicate", None) for split in splits} - {None}
    for test in tests:
        if np.isfinite(test.value):
            near = np.float32(test.value)
            steps = [float(np.nextafter(near, np.float32(end))) for end in (-np.inf, np.inf)]
            beside = [np.nextafter(test.value, end) for end in (-np.inf, np.inf)]
            for cell in (np.nan, 0, test.value, float(near), *steps, *beside):
                rows.append(X[:25].copy())
                rows[-1][:, test.feature] = cell
    return np.vstack(rows)


def assert_agrees(model, fitted, rows):
    if model.schema.classes:
        found = ft.predict_proba(model, rows)
        np.testing.assert_allclose(found, fitted.predict_proba(rows), rtol=0, atol=1e-5)
        assert ft.predict(model, rows).tolist() == fitted.predict(rows).tolist()
    else:
        found = ft.predict(model, rows)
        np.testing.assert_allclose(found, fitted.predict(rows), rtol=0, atol=1e-5)
