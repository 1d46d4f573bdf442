"""Comparing functree with the real programs on random tables."""

import warnings
from collections import defaultdict
from functools import partial

import numpy as np

import functree as ft
from tests import references
from tests.reference import rpart, weka
from tests.reference.departures import UNEXPLAINED, departures
from tests.reference.record import weakest_links
from tests.reference.tables import random_table

SAME = "same"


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


def rpart_job(seed, gaps=False):
    rng = np.random.default_rng(seed)
    # Levels are few, since rpart tries all their subsets.
    declaration, table = random_table(
        rng, gaps=gaps, regression=rng.random() < 0.4, ordinal=True, most_levels=10
    )
    if declaration["classes"] and len(set(table["y"]) - {None}) < 2:
        return rpart_job(rng.integers(2**32), gaps)  # rpart can fail on a table of one class.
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
    reasons = set(departures(tree, fit["grown_tree"], view, view))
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
    if any(departures(pruned, fit["tree"], view, view)):
        risk = sum(leaf.loss for leaf in ft.leaves(pruned))
        equal = np.isclose(risk, _risk(fit["tree"]), rtol=0, atol=1e-9 * tree.loss)
        yield "at cp = 0, a split that saves no risk" if equal else f"{UNEXPLAINED} at cp = 0"


def _risk(node):
    return sum(map(_risk, node["children"])) if "children" in node else node["risk"]


def surrogates_job(seed, cp=0):
    declaration, table, controls = rpart_job(seed, gaps=True)
    # Not 2: with room for just two, rpart can lose the second when it finds a better first.
    count = int(np.random.default_rng(seed).choice([1, 3, 5, 5, 5]))
    return declaration, table, controls | {"maxsurrogate": count, "cp": cp}


def _our_rpart(view, controls, cp):
    names = {"min_split": "minsplit", "min_leaf": "minbucket", "max_depth": "maxdepth"}
    options = {ours: controls[theirs] for ours, theirs in names.items()}
    return ft.rpart(view, cp=cp, surrogates=controls["maxsurrogate"], **options)


def _is_same_fit(tree, fit, view):
    try:
        references.assert_same_fit_as_rpart(tree, fit, view)
    except AssertionError:
        return False
    return not any(map(references.leaves_rows_behind, references.rpart_nodes(fit["tree"])))


def surrogates_verdicts(view, table, controls, fit):
    tree = _our_rpart(view, controls, 0)
    if _is_same_fit(tree, fit, view):
        return {SAME}
    # The recipe, without its pruning.
    every = bool(view.schema.classes and view.class_codes.max() > 1)
    grown = ft.cart(
        view,
        splitter=ft.concat(ft.thresholds, ft.ordinal_cuts, ft.rpart_parts.subsets(every=every)),
        max_depth=controls["maxdepth"],
        min_gain=0,
        stop=ft.stop.min_rows(split=controls["minsplit"], leaf=controls["minbucket"]),
        missing=ft.rpart_parts.surrogates(controls["maxsurrogate"]),
    )
    return (
        set(departures(grown, fit["grown_tree"], view, view))
        or set(_pruning_departures(grown, fit, view))
        or {f"{UNEXPLAINED}: other scores, fitted values or importances"}
    )


def cp_fits(jobs):
    """The fit at rpart's default cp, and that at cp = 0."""
    full = rpart.run([(*job, controls | {"cp": 0}) for *job, controls in jobs])
    return [fit | {"full": each} for fit, each in zip(rpart.run(jobs), full, strict=True)]


def cp_verdicts(view, table, controls, fit):
    """Is rpart's tree the one that exact weakest-link pruning gives?"""
    if not _is_same_fit(_our_rpart(view, controls, 0), fit["full"], view):
        return {"left out, since the trees at cp = 0 differ"}
    tree = _our_rpart(view, controls, controls["cp"])
    if _is_same_fit(tree, fit, view):
        return {SAME if "children" in fit["full"]["tree"] else "no split to prune"}
    theirs = [
        node["risk"] for node in references.rpart_nodes(fit["tree"]) if "children" not in node
    ]
    ours, price = [leaf.loss for leaf in ft.leaves(tree)], controls["cp"] * tree.loss
    excess = sum(theirs) - sum(ours) + price * (len(theirs) - len(ours))
    if excess < -1e-9 * tree.loss:
        return {f"{UNEXPLAINED}: rpart's tree costs less"}
    size = "fewer" if len(theirs) < len(ours) else "more" if len(theirs) > len(ours) else "as many"
    return {
        f"rpart has {size} leaves, at {'a higher' if excess > 1e-9 * tree.loss else 'equal'} cost"
    }


PROGRAMS = {
    "j48": (j48_job, weka.run, j48_verdicts),
    "rpart": (rpart_job, rpart_fits, rpart_verdicts),
    "surrogates": (surrogates_job, rpart_fits, surrogates_verdicts),
    "cp": (partial(surrogates_job, cp=0.01), cp_fits, cp_verdicts),
}


def random_jobs(program, seeds):
    return {seed: PROGRAMS[program][0](seed) for seed in seeds}


def recorded_jobs():
    """The tables of rpart's recorded results, with its default controls."""
    controls = {"minsplit": 20, "minbucket": 7, "maxdepth": 30, "maxsurrogate": 5, "cp": 0.01}
    return {
        f"{folder}/{name}": (
            *references.load(folder, name),
            controls | {"xval": 0, "maxcompete": 0},
        )
        for folder, names in (("rpart", references.RPART), ("surrogates", references.SURROGATES))
        for name in names
    }


def compare(program, jobs):
    """Print how many tables got each verdict, and count the verdicts that explain nothing."""
    _, run, judge = PROGRAMS[program]
    found, splits, fits = defaultdict(list), 0, run(list(jobs.values()))
    for (seed, (declaration, table, options)), fit in zip(jobs.items(), fits, strict=True):
        with warnings.catch_warnings(action="ignore", category=ft.DataWarning):
            view = references.as_view(declaration, table)
        for verdict in judge(view, table, options, fit):
            found[verdict].append(seed)
        splits += "children" in fit["tree"]
    print(f"{len(jobs)} tables, {splits} of them with a split. One may get several verdicts.")
    for verdict, listed in sorted(found.items(), key=lambda item: -len(item[1])):
        print(
            f"{len(listed):6}  {verdict}", f"(such as {str(listed[:8])[1:-1]})" * (verdict != SAME)
        )
    return sum(len(listed) for verdict, listed in found.items() if UNEXPLAINED in verdict)
