"""Compare `ft.ctree` with partykit, or `ft.survival` with R's survival, on random tables."""

import argparse
import math
import sys
from collections import defaultdict

import numpy as np
import pytest

import functree as ft
from functree.algorithms.survival.concordance import harrell
from tests.reference import partykit
from tests.reference.compare import SAME, UNEXPLAINED


def ctree_job(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([15, 30, 60, 120, 120, 300, 300, 900]))
    columns, table, signal = [], {}, np.zeros(rows)
    for at in range(rng.integers(1, 7)):
        if not at or rng.random() > 0.1:  # Or else a copy of the last.
            column, cells, effect = _column(rng, rows)
            signal += effect * rng.choice([0, 1, 2, 2])
        gaps = rng.random(rows) < rng.choice([0, 0, 0, 0, 0.1, 0.1, 0.5])
        columns.append(column | {"name": f"a{at}"})
        table[f"a{at}"] = [None if gap else cell for gap, cell in zip(gaps, cells, strict=True)]
    signal += rng.normal(size=rows) * rng.choice([0.2, 0.5, 1.5])
    declaration = {"target": "y", "classes": None, "columns": columns, "weight_column": None}
    if seed % 3 == 0:
        count = rng.choice([2, 2, 3, 6])
        bands = np.quantile(signal, np.sort(rng.uniform(0.1, 0.9, count - 1)))
        declaration["classes"] = [f"c{code}" for code in range(count)]
        table["y"] = [f"c{code}" for code in bands.searchsorted(signal)]
    elif seed % 3 == 1:
        table["y"] = (signal.round(rng.choice([0, 2, 8])) + 0.5).tolist()
    else:
        declaration["event"] = "e"
        table["y"] = np.ceil(np.exp(signal / 2) * rng.choice([3, 100])).tolist()
        table["e"] = (rng.random(rows) < rng.choice([0.3, 0.7, 1])).astype(int).tolist()
    if rng.random() < 0.4:
        declaration["weight_column"] = "w"
        table["w"] = rng.integers(1, rng.choice([3, 5, 30]), rows).tolist()
    split, leaf = [(20, 7), (20, 7), (20, 7), (6, 2), (10, 8), (60, 25)][rng.integers(6)]
    alpha = float(rng.choice([0.01, 0.05, 0.05, 0.05, 0.4]))
    return declaration, table, {"alpha": alpha, "min_split": split, "min_leaf": leaf}


def _column(rng, rows):
    kind = str(rng.choice(["numeric", "numeric", "nominal", "ordinal"]))
    if kind == "numeric":
        values = (rng.normal(size=rows) * rng.choice([1, 4])).round(rng.choice([0, 1, 6]))
        return {"kind": kind}, values.tolist(), np.sin(values / values.std() * rng.uniform(0.5, 2))
    levels = [f"v{code}" for code in range(rng.choice([2, 3, 4, 6, 12]))]
    used = rng.permutation(len(levels))[: max(2, len(levels) - rng.integers(3))]
    codes = rng.choice(used, rows)
    effect = rng.normal(size=len(levels))[codes]
    return {"kind": kind, "levels": levels}, [levels[code] for code in codes], effect


def ctree_verdicts(seeds):
    jobs = list(map(ctree_job, seeds))
    for (declaration, table, options), fit in zip(jobs, partykit.run(jobs), strict=True):
        view = partykit.as_view(declaration, table)
        tree = ft.ctree(view, **options)
        if "error" in fit:
            yield {f"partykit fails: {fit['error']}"}
            continue
        found = set(_departures(tree, fit["tree"], partykit.scored(view), view, options))
        theirs = [partykit.value(each) for each in fit["fitted"]]
        if not found and ft.predict(tree, view).tolist() != theirs:
            found = {f"{UNEXPLAINED}: other fitted values"}
        yield found or {f"{SAME}, {'with' if tree.children else 'without'} a split"}


def _departures(node, theirs, rows, root, options):
    """Follow both trees down to where they part, and say why they do."""
    tests = {x: each for x, each in dict(theirs["tests"]).items() if each[0] is not None}
    if rows.weight >= options["min_split"] and not partykit.same_tests(rows, root, tests):
        ours = ft.inference.independence(root)(rows)
        for name in tests.keys() ^ ours.keys():
            if name in tests and tests[name][0] < 1e-6:
                yield "partykit tests a constant"
            elif name in ours and _variance(rows, name) < 1.5e-8:
                yield "partykit skips a variance under 1.5e-8"
            else:
                yield f"{UNEXPLAINED}: other columns are tested"
        if tests.keys() == ours.keys():
            yield f"{UNEXPLAINED}: other statistics"
    elif not node.children and "children" not in theirs:
        return
    elif "children" not in theirs:
        yield f"{UNEXPLAINED}: partykit stops"
    elif not node.children:
        statistic, p = tests[name := theirs["attribute"]]
        tied = any(x != name and tests[x] == [statistic, p] for x in tests)
        bonus = tied and options["alpha"] <= p < options["alpha"] + 0.001
        yield "partykit's tie-break passes alpha" if bonus else f"{UNEXPLAINED}: functree stops"
    elif not partykit.same_split(node, theirs, root):
        yield _tie(node, theirs, rows, tests) or f"{UNEXPLAINED}: another split"
    elif ("left", "right")[node.predicate.branch] != theirs["majority"]:
        yield f"{UNEXPLAINED}: gaps go the other way"
    else:
        parts = rows.partition(node.predicate)
        for each in zip(node.children, theirs["children"], parts, strict=True):
            yield from _departures(*each, root, options)


def _variance(rows, name):
    """The largest variance, over permutations, of a sum of weight x column x target."""
    rows = rows.filter(~rows.unknown(name))
    kind, target = rows.feature(name).kind, rows.schema.target
    g = rows[name] if kind == "continuous" else rows.codes(name)
    h = np.eye(len(rows.schema.classes))[rows.class_codes].T if rows.schema.classes else None
    g = g == np.unique(g)[:, None] if kind == "nominal" else g
    spreads = [
        np.cov(each, fweights=rows.weights.astype(int)).max()
        for each in (g, target.outcomes(rows) if h is None else h)
    ]
    return math.prod(spreads) * (rows.weight - 1)


def _tie(node, theirs, rows, tests):
    own, name = node.predicate.predicate, theirs["attribute"]
    if name != own.feature:
        return "two columns tie" if tests[name] == pytest.approx(tests[own.feature], 1e-9) else None
    if "threshold" in theirs:
        other = ft.Threshold(name, float(theirs["threshold"]))
    else:
        other = ft.Levels(name, [theirs["left"], theirs["right"]])
    criterion = ft.chi_square() if rows.schema.classes else ft.gain(ft.variance)
    return "two cuts tie" if math.isclose(*ft.score(rows, criterion, [own, other]).scores) else None


def survival_job(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([5, 12, 40, 150]))
    return {
        "time": rng.integers(1, rng.choice([4, 20, 1000]), rows).tolist(),
        "event": [1, *(rng.random(rows - 1) < rng.choice([0.2, 0.7, 1])).astype(int).tolist()],
        "weight": rng.integers(1, rng.choice([2, 5]), rows).tolist(),
        "x": [0, 1, *(None if x < 0 else x for x in rng.integers(-1, 9, rows - 2).tolist())],
        "group": [0, 1, *rng.integers(rng.choice([2, 3, 6]), size=rows - 2).tolist()],
        "score": rng.integers(rng.choice([3, 1000]), size=rows).tolist(),
    }


def survival_verdicts(seeds):
    jobs = list(map(survival_job, seeds))
    for table, theirs in zip(jobs, partykit.rscript("survdiff.R", jobs), strict=True):
        view = ft.dataset(table, "time", event="event", weights="weight", nominal=["group"])
        cuts = []

        def recorded(candidates, cuts=cuts):
            cuts += (scores := ft.survival.logrank()(candidates)).tolist()
            return scores

        ft.thresholds(view.select(["x"]), recorded)
        ours = [*ft.multiway(view, ft.survival.logrank()).scores, *cuts]
        expected = [theirs["levels"], *theirs["cuts"]]
        if theirs["concordance"] is not None:
            ours.append(harrell(view["score"], view.y, view.events, view.weights))
            expected.append(theirs["concordance"])
        yield {
            "survdiff fails on a variance of 0"
            if b is None
            else (SAME if a == pytest.approx(b, rel=1e-9, abs=1e-9) else UNEXPLAINED)
            for a, b in zip(ours, expected, strict=True)
        }


if __name__ == "__main__":
    programs = {"ctree": ctree_verdicts, "survival": survival_verdicts}
    parser = argparse.ArgumentParser("python -m tests.reference.against_r", description=__doc__)
    parser.add_argument("program", choices=programs)
    parser.add_argument("--tables", type=int, default=300, help="how many")
    parser.add_argument("--seed", type=int, default=0, help="the first table's; the rest count up")
    given = parser.parse_args()
    seeds, tally = range(given.seed, given.seed + given.tables), defaultdict(list)
    for seed, verdicts in zip(seeds, programs[given.program](seeds), strict=True):
        for verdict in verdicts:
            tally[verdict].append(seed)
    for verdict, found in sorted(tally.items(), key=lambda item: -len(item[1])):
        print(f"{len(found):5} {verdict}; first seeds {found[:5]}")
    sys.exit(any(verdict.startswith(UNEXPLAINED) for verdict in tally))
