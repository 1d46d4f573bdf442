"""Loading the results of Weka and rpart, and comparing trees with them."""

import csv
import json
from functools import cache
from pathlib import Path

import pytest

import functree as ft

FOLDER = Path(__file__).parent / "reference"
J48 = sorted(path.stem for path in (FOLDER / "j48").glob("*.json"))
RPART = sorted(path.stem for path in (FOLDER / "rpart").glob("*.json"))


@cache
def load(program, name):
    """The recorded results, and the table as a dict of columns."""
    results = json.loads((FOLDER / program / f"{name}.json").read_text("utf-8"))
    with (FOLDER / program / results["data"]).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    numeric = {column["name"] for column in results["columns"] if column["kind"] == "numeric"}
    numeric |= {results["weight_column"], None if results.get("classes") else results["target"]}
    table = {
        name: [
            (float if name in numeric else str)(row[name]) if row[name] else None for row in rows
        ]
        for name in rows[0]
    }
    return results, table


@cache
def view(program, name):
    return as_view(*load(program, name))


def as_view(results, table):
    def levels(kind):
        return {c["name"]: c["levels"] for c in results["columns"] if c["kind"] == kind}

    return ft.dataset(
        table,
        results["target"],
        weights=results["weight_column"],
        classes=results.get("classes") or None,
        nominal=levels("nominal"),
        ordinal=levels("ordinal"),
    )


def assert_same_as_weka(node, expected, path=()):
    if "children" not in expected:
        assert isinstance(node, ft.Leaf), path
        assert expected["label"] in (node.prediction, None), path  # Id3 labels no empty leaf.
        assert expected["label"] is not None or node.weight == 0, path
        assert node.weight == pytest.approx(expected["weight"], abs=1e-6), path
        assert node.loss == pytest.approx(expected["errors"], abs=1e-6), path
        return
    assert isinstance(node, ft.Split), path
    assert node.predicate.feature == expected["attribute"], path
    if "threshold" in expected:
        assert isinstance(node.predicate, ft.Threshold), path
        assert node.predicate.value == expected["threshold"], path
    else:
        assert node.predicate.groups == tuple((value,) for value in expected["values"]), path
    for branch, pair in enumerate(zip(node.children, expected["children"], strict=True)):
        assert_same_as_weka(*pair, (*path, branch))


def same(value):
    """A label exactly, or a number to nine digits."""
    return value if isinstance(value, str) else pytest.approx(value, rel=1e-9)


def assert_same_as_rpart(node, expected, rows, path=()):
    assert len(rows) == expected["n"], path
    assert node.weight == pytest.approx(expected["weight"], rel=1e-9), path
    assert node.loss == pytest.approx(expected["risk"], rel=1e-9), path
    if "children" not in expected:
        assert isinstance(node, ft.Leaf), path
        assert node.prediction == same(expected["value"]), path
        return
    assert isinstance(node, ft.Split), path
    name = node.predicate.feature
    assert name == expected["attribute"], path
    if "threshold" in expected:
        assert node.predicate.value == pytest.approx(expected["threshold"], rel=1e-9), path
    elif rows.feature(name).kind == "nominal":
        assert node.predicate.groups == (tuple(expected["left"]), tuple(expected["right"])), path
    else:
        present = set(rows[name])
        for group, side in zip(node.predicate.groups, ("left", "right"), strict=True):
            assert present & set(group) == present & set(expected[side]), path
    parts = rows.partition(node.predicate)
    for branch, each in enumerate(zip(node.children, expected["children"], parts, strict=True)):
        assert_same_as_rpart(*each, (*path, branch))
