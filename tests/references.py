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
SURROGATES = sorted(path.stem for path in (FOLDER / "surrogates").glob("*.json"))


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

    # Several sets may share a file, each with some of its columns.
    names = [c["name"] for c in results["columns"]] + [results["target"], results["weight_column"]]
    return ft.dataset(
        {name: table[name] for name in names if name},
        results["target"],
        weights=results["weight_column"],
        classes=results.get("classes") or None,
        nominal=levels("nominal"),
        ordinal=levels("ordinal"),
        compiled=False,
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
    primary = primary_of(node)
    name = primary.feature
    assert name == expected["attribute"], path
    if "threshold" in expected:
        assert primary.value == pytest.approx(expected["threshold"], rel=1e-9), path
    elif rows.feature(name).kind == "nominal" or "surrogates" in expected:
        assert primary.groups == (tuple(expected["left"]), tuple(expected["right"])), path
    else:
        present = set(rows[name])
        for group, side in zip(primary.groups, ("left", "right"), strict=True):
            assert present & set(group) == present & set(expected[side]), path
    if "surrogates" in expected:
        assert node.prediction == same(expected["value"]), path
        assert node.notes["score"] * node.weight == same(expected["decrease"]), path
        assert_same_surrogates(node.predicate, expected, rows, path)
    if leaves_rows_behind(expected):
        return  # They go to our first child, so the nodes below hold other rows.
    parts = rows.partition(node.predicate)
    for branch, each in enumerate(zip(node.children, expected["children"], parts, strict=True)):
        assert_same_as_rpart(*each, (*path, branch))


def primary_of(split):
    test = split.predicate
    return test.primary if isinstance(test, ft.missing.WithSurrogates) else test


def assert_same_surrogates(test, expected, rows, path=()):
    waiting = test.primary(rows) < 0
    assert (~waiting).sum() == expected["known"], path
    if "majority" in expected:  # A tie, which is null there, goes to the first child here.
        assert test.majority == (expected["majority"] == "right"), path
    assert len(test.surrogates) == len(expected["surrogates"]), path
    for ours, theirs in zip(test.surrogates, expected["surrogates"], strict=True):
        assert ours.features == (theirs["attribute"],), path
        if "threshold" in theirs:
            assert ours.predicate.value == pytest.approx(theirs["threshold"], rel=1e-12), path
            assert ours.flipped == (theirs["below"] == "right"), path
        else:
            groups = ours.predicate.groups[:: -1 if ours.flipped else 1]
            assert groups == (tuple(theirs["left"]), tuple(theirs["right"])), path
        assert ours.agreement == same(theirs["agreement"]), path
        assert ours.adjusted == pytest.approx(theirs["adjusted"], rel=1e-9, abs=1e-9), path
        placed = waiting & (ours(rows) >= 0)
        assert placed.sum() == theirs["routed"], path
        waiting &= ~placed


def assert_same_fit_as_rpart(tree, results, rows):
    """The tree with its surrogates, the fitted value of each row, and the importances."""
    assert_same_as_rpart(tree, results["tree"], rows)
    fitted = [value for value in results["fitted"] if value is not None]
    assert ft.predict(tree, rows).tolist() == [*map(same, fitted)]
    total = sum(results["importance"].values())
    shares = {name: results["importance"].get(name, 0) / (total or 1) for name in rows.schema.names}
    assert ft.importances(tree, note="score") == pytest.approx(shares, rel=1e-9, abs=1e-9)


def rpart_nodes(node):
    return [node, *(each for child in node.get("children", ()) for each in rpart_nodes(child))]


def leaves_rows_behind(node):
    """Whether rpart kept some rows at this node, and sent them to neither child."""
    return "children" in node and sum(child["n"] for child in node["children"]) < node["n"]
