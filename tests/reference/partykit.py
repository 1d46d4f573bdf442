"""Running the real partykit, and comparing `ft.ctree` with what it gives."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import functree as ft
from tests import references

NAMES = sorted(path.stem for path in (references.FOLDER / "ctree").glob("*.json"))


def run(jobs):
    """Fit each `(declaration, table, options)`; the options are those of `ft.ctree`."""
    sent = [declaration | {"table": table, "options": each} for declaration, table, each in jobs]
    return rscript("partykit.R", sent)


def rscript(name, jobs):
    command = ["Rscript", Path(__file__).with_name(name)]
    return json.loads(subprocess.check_output(command, input=json.dumps(jobs), encoding="utf-8"))


def as_view(declaration, table):
    """Only the declared columns are features."""
    columns, event = declaration["columns"], declaration.get("event")

    def levels(kind):
        return {each["name"]: each["levels"] for each in columns if each["kind"] == kind}

    return ft.dataset(
        {each["name"]: table[each["name"]] for each in columns},
        table[declaration["target"]],
        compiled=False,
        task=None if declaration["classes"] or event else "regression",
        event=event and [int(cell) for cell in table[event]],
        weights=table.get(declaration["weight_column"]),
        classes=declaration["classes"],
        nominal=levels("nominal"),
        ordinal=levels("ordinal"),
    )


def scored(view):
    """The rows as `ctree` tests them."""
    censored = view.schema.task == "survival"
    return view.as_root(ft.survival.LogRankScores.of(view) if censored else None)


def value(recorded):
    """JSON has null for a median that is infinite."""
    return np.inf if recorded is None else references.same(recorded)


def same_tests(rows, root, expected):
    choice = ft.inference.by_test(ft.binary, test=ft.inference.independence(root))
    # partykit does not centre its columns, and so loses digits.
    return dict(choice.results(rows)) == {name: close(*each) for name, each in expected.items()}


def close(statistic, p):
    return pytest.approx(statistic, rel=1e-7, abs=1e-9), pytest.approx(p, rel=1e-6, abs=1e-300)


def same_split(split, expected, root):
    test = split.predicate.predicate
    if test.feature != expected["attribute"]:
        return False
    if "threshold" in expected:
        return test.value == float(expected["threshold"])
    occurring = set(root[test.feature])
    groups = [[level for level in group if level in occurring] for group in test.groups]
    return groups == [expected["left"], expected["right"]]
