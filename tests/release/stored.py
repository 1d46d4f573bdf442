"""What the records of the releases need in order to be read: their tables and users' parts."""

import datetime as dt
import importlib
import json
import lzma
import pickle
from functools import cache
from pathlib import Path

import numpy as np
from attrs import frozen

import functree as ft
from tests.release import second

NAMESPACES = """
    stop estimate prune directions weka missing rpart_parts targets ensemble evaluation inference
    survival datasets sklearn exchange
""".split()  # noqa: SIM905


def path_of(release):
    return Path(__file__).with_name(f"{release}.json.xz")


@cache
def recorded(release):
    return json.loads(lzma.decompress(path_of(release).read_bytes()))


def pickled(value):
    """A pickle as text, with one character for each byte."""
    return pickle.dumps(value, protocol=4).decode("latin-1")


def unpickled(text):
    return pickle.loads(text.encode("latin-1"))


def public_callables():
    for path in ["functree", *(f"functree.{name}" for name in NAMESPACES)]:
        module = importlib.import_module(path)
        for name in module.__all__:
            if hasattr(getattr(module, name), "__qualname__"):
                yield f"{path}:{name}", getattr(module, name)


@frozen
class Ring:
    features = ("b", "c")
    radius: float

    def __call__(self, view):
        return np.hypot(view["b"], view["c"]) > self.radius


@frozen
class Line:
    level: float

    def __call__(self, view):
        return self.level + view["b"] / 10


class Lines(ft.Mean):
    def fit(self, view):
        return Line(float(view.y.mean()))


@frozen
class Halved(ft.ensemble.Squared):
    def answer(self, raw):
        return raw / 2


TYPES = second.TYPES | {"Ring": Ring, "Line": Line, "Lines": Lines, "Halved": Halved}


def _dates(count):
    start = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)
    return [start + dt.timedelta(days=day * 7 % 50) for day in range(count)]


NEW_ROWS = second.NEW_ROWS | {"when": _dates(12)}


@cache
def view(kind):
    columns, signal = second.table(0, gaps=0.1)
    match kind:
        case "named_outputs":
            return ft.dataset(columns | {"p": signal, "q": signal**2}, ["p", "q"])
        case "dates":
            return ft.dataset({"when": _dates(len(signal))}, signal > 1.2)
    return second.view(kind)


def readings(model, data, has_row_weights=True):
    """What a user can read from a model, as numbers and labels."""
    trees = getattr(model, "trees", [model])
    found = {}
    if trees and isinstance(trees[0].prediction, ft.targets.Curve):
        found["curves"] = ft.survival.curves(model, NEW_ROWS, [0.2, 0.5, 1])
    found["predict"] = ft.predict(model, NEW_ROWS)
    if model.schema.classes:
        found["predict_proba"] = ft.predict_proba(model, NEW_ROWS)
    if getattr(model, "bags", None):
        found["in_bag"] = ft.ensemble.in_bag(model, data)
        if has_row_weights:
            found["row_weights"] = ft.ensemble.row_weights(model, data, NEW_ROWS)[:2]
        found["out_of_bag"] = ft.out_of_bag(model, data, proba=bool(model.schema.classes))
    return {name: values.tolist() for name, values in found.items()}


def fitted(estimator, kind):
    data = view(kind)
    return estimator.fit({name: data[name] for name in data.schema.names}, data.y.tolist())


def estimator_readings(estimator):
    found = second.estimator_readings(estimator)
    for name in "classes_", "oob_score_", "oob_prediction_", "oob_decision_function_":
        if hasattr(estimator, name):
            found[name] = np.asarray(getattr(estimator, name)).tolist()
    return found
