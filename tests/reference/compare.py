"""Comparing functree with the real programs on random tables."""

import warnings
from collections import defaultdict
from fractions import Fraction
from functools import partial

import numpy as np

import functree as ft
from tests import references
from tests.reference import rpart, weka
from tests.reference.record import weakest_links
from tests.reference.tables import random_table

SAME = "same"
UNEXPLAINED = "UNEXPLAINED"


def j48_job(seed):
    rng = np.random.default_rng(seed)
    declaration, table = random_table(rng, gaps=True)
    options = {
        "confidence": float(rng.choice([0.01, 0.1, 0.25, 0.25, 0.4, 0.5])),
        "min_leaf": int(rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5, 10, 30])),
        "prune": bool(rng.random() < 0.7),
        "raising": bool(rng.random() < 0.7),
    }
    return declaration, table, options


def j48_verdicts(view, table, options, fit):
    tree = ft.j48(view, **options)
    try:
        references.assert_same_as_weka(tree, fit["tree"])
    except AssertionError:
        return {f"{UNEXPLAINED}: another tree"}
    # A share of under 1e-6 of an unknown row is never sent down, but Weka's split still counts it.
    found = {"Weka counts a share that it did not send"} if fit["unsent"] > 1e-9 else set()
    probabilities, theirs = ft.predict_proba(tree, table), np.array(fit["predictions"])
    if not np.allclose(probabilities, fit["probabilities"], rtol=0, atol=1e-6):
        found.add(
            "other probabilities, from that share"
            if found
            else f"{UNEXPLAINED}: other probabilities"
        )
    elif (ft.predict(tree, table) != ft.classes(tree)[theirs]).any():
        found.add(f"{UNEXPLAINED}: another prediction")
    return found or {SAME}


def rpart_job(seed):
    rng = np.random.default_rng(seed)
    # rpart sends a row with a gap down one branch, by design, and tries all subsets of levels.
    declaration, table = random_table(
        rng, gaps=False, regression=rng.random() < 0.4, ordinal=True, most_levels=10
    )
    if declaration["classes"] and len(set(table["y"]) - {None}) < 2:
        return rpart_job(rng.integers(2**32))  # rpart can fail on a table of one class.
    split, leaf = [(20, 7), (20, 7), (2, 1), (6, 2), (10, 5), (60, 25)][rng.integers(6)]
    controls = {"minsplit": split, "minbucket": leaf, "maxdepth": int(rng.choice([2, 5, 30, 30]))}
    return declaration, table, controls | {"xval": 0, "maxsurrogate": 0, "maxcompete": 0}


def rpart_fits(jobs):
    """The fit at cp = 0, and the tree as it was grown.

    A negative cp keeps the splits that save no errors. Regression needs none, as every gain lowers
    its risk, and under one rpart can stop splitting after it has searched a node of no risk.
    """
    pruned = rpart.run([(*job, controls | {"cp": 0}) for *job, controls in jobs])
    grown = rpart.run([(d, t, each | {"cp": -1 if d["classes"] else 0}) for d, t, each in jobs])
    return [fit | {"grown_tree": full["tree"]} for fit, full in zip(pruned, grown, strict=True)]


def rpart_verdicts(view, table, controls, fit):
    limits = ft.stop.min_rows(split=controls["minsplit"], leaf=controls["minbucket"])
    tree = ft.cart(view, max_depth=controls["maxdepth"], min_gain=0, stop=limits)
    reasons = set(_departures(tree, fit["grown_tree"], view, view))
    return reasons or set(_pruning_departures(tree, fit, view)) or {SAME}


def _pruning_departures(tree, fit, view):
    """Given that the grown trees agree."""
    sequence = ft.prune.weakest_links(tree)
    if tree.children and tree.loss:
        rows = weakest_links(fit["grown_tree"])[::-1]
        ours = np.array([sequence.alphas, sequence.risks]) * tree.weight / tree.loss
        theirs = [[row[key] for row in rows] for key in ("cp", "rel_error")]
        same_sizes = sequence.sizes == tuple(row["nsplit"] + 1 for row in rows)
        if not (same_sizes and np.allclose(ours, theirs, rtol=1e-6, atol=1e-12)):
            yield f"{UNEXPLAINED}: another pruning sequence"
    pruned = ft.prune.cost_complexity(0)(tree)
    if any(_departures(pruned, fit["tree"], view, view)):
        risk = sum(leaf.loss for leaf in ft.leaves(pruned))
        equal = np.isclose(risk, _risk(fit["tree"]), rtol=0, atol=1e-9 * tree.loss)
        yield "at cp = 0, a split that saves no risk" if equal else f"{UNEXPLAINED} at cp = 0"


def _risk(node):
    return sum(map(_risk, node["children"])) if "children" in node else node["risk"]


def _departures(ours, theirs, view, root):
    """Walk both trees for as long as they divide the rows alike, and say why they part."""
    sizes = [theirs[key] for key in ("n", "weight", "risk")]
    if not np.allclose([len(view), ours.weight, ours.loss], sizes, rtol=1e-9, atol=1e-12):
        yield f"{UNEXPLAINED}: another weight or risk"
    our_side = ours.predicate(view) if ours.children else np.zeros(len(view), int)
    their_side = _side(theirs, view)
    if (our_side != their_side).any():
        names = [ours.children and ours.predicate.feature, theirs.get("attribute")]
        if "threshold" in theirs and theirs["threshold"] in view[theirs["attribute"]]:
            yield "rpart's midpoint rounds onto a value"
        elif any(map(partial(_parts_tied_levels, view), names, (our_side, their_side))):
            yield "tied levels, sorted in another order"
        else:
            yield _why(view, our_side, their_side, root)
    elif ours.children:
        if ours.predicate.feature != theirs["attribute"]:
            yield "tied splits"
        elif "threshold" in theirs and not np.isclose(
            ours.predicate.value, theirs["threshold"], 1e-12, 1e-15
        ):
            yield f"{UNEXPLAINED}: another threshold"
        parts = view.partition(ours.predicate)
        for each in zip(ours.children, theirs["children"], parts, strict=True):
            yield from _departures(*each, root)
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


def _parts_tied_levels(view, name, side):
    """Whether a cut through the sorted levels falls between two of equal mean."""
    if not name or view.feature(name).kind != "nominal" or len(view.schema.classes) > 2:
        return False
    y, codes = view.class_codes if view.schema.classes else view.y, view.codes(name)
    first, second = (
        [np.average(y[codes == code], weights=view.weights[codes == code]) for code in set(part)]
        for part in (codes[side == 0], codes[side == 1])
    )
    return np.isclose(np.array(first)[:, None], second, rtol=1e-12, atol=0).any()


def _why(view, our_side, their_side, root):
    whole = _impurity(view)
    ours, theirs = (
        whole - _impurity(view.filter(side == 0)) - _impurity(view.filter(side == 1))
        for side in (our_side, their_side)
    )
    if abs(ours - theirs) <= whole * Fraction(1, 10**9):
        return "tied splits" if our_side.any() and their_side.any() else "a split of no gain"
    if not their_side.any() and ours < _impurity(root) * Fraction(1, 10**10):
        return "rpart refuses a gain of under 1e-10 of the root's impurity"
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


PROGRAMS = {
    "j48": (j48_job, weka.run, j48_verdicts),
    "rpart": (rpart_job, rpart_fits, rpart_verdicts),
}


def compare(program, seeds):
    """Print how many tables got each verdict, and count the verdicts that explain nothing."""
    make, run, judge = PROGRAMS[program]
    jobs, found, splits = [*map(make, seeds)], defaultdict(list), 0
    for seed, (declaration, table, options), fit in zip(seeds, jobs, run(jobs), strict=True):
        with warnings.catch_warnings(action="ignore", category=ft.DataWarning):
            view = references.as_view(declaration, table)
        for verdict in judge(view, table, options, fit):
            found[verdict].append(seed)
        splits += "children" in fit["tree"]
    print(f"{len(jobs)} tables, {splits} of them with a split. One may get several verdicts.")
    for verdict, listed in sorted(found.items(), key=lambda item: -len(item[1])):
        print(f"{len(listed):6}  {verdict}", f"(seeds {str(listed[:8])[1:-1]})" * (verdict != SAME))
    return sum(len(listed) for verdict, listed in found.items() if UNEXPLAINED in verdict)
