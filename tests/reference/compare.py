"""Comparing functree with the real programs on random tables."""

import warnings
from collections import defaultdict
from fractions import Fraction

import numpy as np

import functree as ft
from tests import references
from tests.reference import rpart, weka
from tests.reference.tables import random_table

SAME = "same"
UNEXPLAINED = "UNEXPLAINED"


def j48_job(seed):
    rng = np.random.default_rng(seed)
    declaration, table = random_table(rng, gaps=True)
    options = {
        "confidence": float(rng.choice([0.01, 0.1, 0.25, 0.25, 0.4, 0.5])),
        "min_leaf": int(rng.choice([1, 1, 2, 2, 2, 3, 5, 10, 30, 60])),
        "prune": bool(rng.random() < 0.7),
        "raising": bool(rng.random() < 0.7),
    }
    return declaration, table, options


def j48_verdict(view, table, options, fit):
    tree = ft.j48(view, **options)
    try:
        references.assert_same_as_weka(tree, fit["tree"])
    except AssertionError:
        return f"{UNEXPLAINED}: another tree"
    if not np.allclose(ft.predict_proba(tree, table), fit["probabilities"], rtol=0, atol=1e-6):
        return f"{UNEXPLAINED}: other probabilities"
    if (ft.predict(tree, table) != ft.classes(tree)[fit["predictions"]]).any():
        return f"{UNEXPLAINED}: other predictions"
    return SAME


def rpart_job(seed):
    rng = np.random.default_rng(seed)
    # rpart sends a row with a gap down one branch, by design, and tries all subsets of levels.
    declaration, table = random_table(
        rng, gaps=False, regression=rng.random() < 0.4, ordinal=True, most_levels=10
    )
    split, leaf = [(20, 7), (20, 7), (2, 1), (6, 2), (10, 5), (60, 25)][rng.integers(6)]
    controls = {"minsplit": split, "minbucket": leaf, "maxdepth": int(rng.choice([2, 5, 30, 30]))}
    return declaration, table, controls | {"cp": -1, "xval": 0, "maxsurrogate": 0, "maxcompete": 0}


def rpart_verdict(view, table, controls, fit):
    limits = ft.stop.min_rows(split=controls["minsplit"], leaf=controls["minbucket"])
    tree = ft.cart(view, max_depth=controls["maxdepth"], min_gain=0, stop=limits)
    return "; ".join(sorted(set(_departures(tree, fit["tree"], view)))) or SAME


def _departures(ours, theirs, view):
    """Walk both trees for as long as they divide the rows alike, and say why they part."""
    sizes = [theirs[key] for key in ("n", "weight", "risk")]
    if not np.allclose([len(view), ours.weight, ours.loss], sizes, rtol=1e-9, atol=1e-12):
        yield f"{UNEXPLAINED}: another weight or risk"
    our_side = ours.predicate(view) if ours.children else np.zeros(len(view), int)
    their_side = _side(theirs, view)
    if (our_side != their_side).any():
        yield _why(view, our_side, their_side)
    elif ours.children:
        cut = theirs.get("threshold")
        if cut is not None and not np.isclose(ours.predicate.value, cut, rtol=1e-12, atol=1e-15):
            if ours.predicate.feature == theirs["attribute"]:
                yield f"{UNEXPLAINED}: another threshold"
        if ours.predicate.feature != theirs["attribute"]:
            yield "tied splits"
        parts = view.partition(ours.predicate)
        for each in zip(ours.children, theirs["children"], parts, strict=True):
            yield from _departures(*each)
    elif view.schema.classes and ours.prediction != theirs["value"]:
        tied = np.isclose(ours.counts_in(view.schema.classes), max(ours.counts), rtol=1e-9, atol=0)
        yield "tied classes" if tied[view.schema.class_codes[theirs["value"]]] else UNEXPLAINED
    elif not view.schema.classes and not np.isclose(ours.prediction, theirs["value"], 1e-9, 1e-12):
        yield f"{UNEXPLAINED}: another mean"


def _side(node, view):
    if "children" not in node:
        return np.zeros(len(view), int)
    cells = view[node["attribute"]]
    return cells >= node["threshold"] if "threshold" in node else np.isin(cells, node["right"])


def _why(view, our_side, their_side):
    whole = _impurity(view)
    ours, theirs = (
        whole - _impurity(view.filter(side == 0)) - _impurity(view.filter(side == 1))
        for side in (our_side, their_side)
    )
    if abs(ours - theirs) <= whole * Fraction(1, 10**9):
        return "tied splits" if our_side.any() and their_side.any() else "a split of no gain"
    return f"{UNEXPLAINED}: {'our' if ours > theirs else 'their'} split gains more"


def _impurity(view):
    """Weight x Gini, or the sum of squares, without rounding."""
    rows = list(zip(map(Fraction, view.weights.tolist()), view.y.tolist(), strict=True))
    total = sum(w for w, _ in rows)
    if not total:
        return 0
    if classes := view.schema.classes:
        return total - sum(sum(w for w, y in rows if y == label) ** 2 for label in classes) / total
    mean = sum(w * Fraction(y) for w, y in rows) / total
    return sum(w * (Fraction(y) - mean) ** 2 for w, y in rows)


PROGRAMS = {"j48": (j48_job, weka.run, j48_verdict), "rpart": (rpart_job, rpart.run, rpart_verdict)}


def compare(program, seeds):
    """Print how many tables got each verdict, and count those that have no explanation."""
    make, run, judge = PROGRAMS[program]
    jobs, found, splits = [*map(make, seeds)], defaultdict(list), 0
    for seed, (declaration, table, options), fit in zip(seeds, jobs, run(jobs), strict=True):
        with warnings.catch_warnings(action="ignore", category=ft.DataWarning):
            view = references.as_view(declaration, table)
        found[judge(view, table, options, fit)].append(seed)
        splits += "children" in fit["tree"]
    print(f"{len(jobs)} tables, {splits} of them with a split")
    for verdict, listed in sorted(found.items(), key=lambda item: -len(item[1])):
        print(f"{len(listed):6}  {verdict}", f"(seeds {str(listed[:8])[1:-1]})" * (verdict != SAME))
    return sum(len(listed) for verdict, listed in found.items() if UNEXPLAINED in verdict)
