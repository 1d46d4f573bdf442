"""Write `second.json.xz`. Only version 0.2.0 may do so, with numba and scikit-learn installed.

From a folder that holds these tests, and with that version on the path:

    python -m tests.release.record
"""

import importlib
import json
import lzma
import pickle
from pathlib import Path

import functree as ft
from tests.release import second

RECORD = Path(__file__).with_name("second.json.xz")
NAMESPACES = """
    stop estimate prune directions weka missing rpart_parts targets ensemble evaluation inference
    survival datasets sklearn
""".split()  # noqa: SIM905


def pickled(value):
    """A pickle as text, with one character for each byte."""
    return pickle.dumps(value, protocol=4).decode("latin-1")


def model_record(name):
    in_python = second.grown(name, compiled=False)
    compiled = second.grown(name, compiled=True)
    pickles = {"python": pickled(in_python), "compiled": pickled(compiled)}
    # A compiled tree builds its nodes when they are first read.
    second.readings(compiled, second.data_of(name))
    pickles["compiled_and_read"] = pickled(compiled)
    return {
        "saved": ft.dumps(in_python, types=second.TYPES),
        "pickles": pickles,
        "readings": second.readings(in_python, second.data_of(name)),
    }


def estimator_record(kind, estimator):
    second.fitted(estimator, kind)
    return {"pickle": pickled(estimator), "readings": second.estimator_readings(estimator)}


def public_callables():
    for path in ["functree", *(f"functree.{name}" for name in NAMESPACES)]:
        module = importlib.import_module(path)
        for name in module.__all__:
            if hasattr(getattr(module, name), "__qualname__"):
                yield f"{path}:{name}", getattr(module, name)


if __name__ == "__main__":
    if ft.__version__ != "0.2.0" or not hasattr(ft, "recipes"):
        raise SystemExit("This is not the release whose results are kept.")
    record = {
        "models": {name: model_record(name) for name in second.MODELS},
        "estimators": {name: estimator_record(*case) for name, case in second.unfitted().items()},
        "parts": [{"pickle": pickled(part), "text": repr(part)} for part in second.parts()],
        "names": {name: pickled(value) for name, value in public_callables()},
        "draws": second.draws(),
    }
    RECORD.write_bytes(lzma.compress(json.dumps(record).encode()))
