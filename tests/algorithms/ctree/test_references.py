"""`ft.ctree` against the recorded results of partykit."""

from functools import cache

import pytest

import functree as ft
from tests import references
from tests.reference import partykit

pytestmark = [
    pytest.mark.parametrize("name", partykit.NAMES),
    pytest.mark.filterwarnings("ignore:.*no target:functree.DataWarning"),
]


@cache
def fitted(name):
    results, table = references.load("ctree", name)
    view = partykit.as_view(results, table)
    return results, table, view, ft.ctree(view)


def test_every_node_statistic_and_p_value(name):
    results, _, view, tree = fitted(name)
    pending = [(tree, results["tree"], partykit.scored(view), "")]
    while pending:
        node, expected, rows, path = pending.pop()
        assert (node.weight, len(rows)) == (expected["weight"], expected["n"]), path
        if node.weight >= 20:
            assert partykit.same_tests(rows, view, expected["tests"] or {}), path
        if "children" not in expected:
            assert isinstance(node, ft.Leaf), path
            assert view.schema.target.answer(node.prediction) == partykit.value(expected["value"])
            continue
        assert partykit.same_split(node, expected, view), path
        assert ("left", "right")[node.predicate.branch] == expected["majority"], path
        notes = node.notes["statistic"], node.notes["p"]
        assert notes == partykit.close(*expected["tests"][expected["attribute"]]), path
        parts, paths = rows.partition(node.predicate), [path + "L", path + "R"]
        pending += zip(node.children, expected["children"], parts, paths, strict=True)


def test_fitted_values_and_rows_with_blanks(name):
    results, table, view, tree = fitted(name)
    expected = [partykit.value(results["fitted"][row]) for row in view.rows]
    assert ft.predict(tree, view).tolist() == expected
    probes = results["probes"]
    rows = {x: [None if x in p["blank"] else table[x][p["row"]] for p in probes] for x in table}
    assert ft.predict(tree, rows).tolist() == [partykit.value(p["value"]) for p in probes]
    if "scores" in results:
        scores = ft.survival.LogRankScores.of(view).outcomes(view)
        assert scores == pytest.approx(results["scores"], rel=1e-9)
