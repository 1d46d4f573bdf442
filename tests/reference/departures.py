"""Finding where a tree of ours and one of rpart's part, and why."""

from fractions import Fraction
from functools import partial

import numpy as np

from tests import references

UNEXPLAINED = "UNEXPLAINED"
ONTO_A_VALUE = "rpart's midpoint rounds onto a value"


def departures(ours, theirs, view, root):
    """Walk both trees for as long as they divide the rows alike, and say why they part."""
    sizes = [theirs[key] for key in ("n", "weight", "risk")]
    if not np.allclose([len(view), ours.weight, ours.loss], sizes, rtol=1e-9, atol=1e-12):
        yield f"{UNEXPLAINED}: another weight or risk"
    test = ours.children and references.primary_of(ours)
    our_side = test(view) if test else np.zeros(len(view), int)
    their_side = _side(theirs, view)
    if (our_side != their_side).any():
        names = [test and test.feature, theirs.get("attribute")]
        if _is_on_a_value(theirs, view):
            yield ONTO_A_VALUE
        elif any(map(partial(_parts_tied_levels, view), names, (our_side, their_side))):
            yield "tied levels, sorted in another order"
        else:
            yield _why(view, our_side, their_side, root)
    elif ours.children:
        if test.feature != theirs["attribute"]:
            yield "tied splits"
            if "surrogates" in theirs:
                return
        elif "threshold" in theirs and not np.isclose(
            test.value, theirs["threshold"], 1e-12, 1e-15
        ):
            yield f"{UNEXPLAINED}: another threshold"
        if "surrogates" in theirs and (why := _why_placed_apart(ours.predicate, theirs, view)):
            yield why
            return
        parts = view.partition(ours.predicate)
        for each in zip(ours.children, theirs["children"], parts, strict=True):
            yield from departures(*each, root)
    elif view.schema.classes and ours.prediction != theirs["value"]:
        tied = np.isclose(ours.counts_in(view.schema.classes), max(ours.counts), rtol=1e-9, atol=0)
        yield "tied classes" if tied[view.schema.class_codes[theirs["value"]]] else UNEXPLAINED
    elif not view.schema.classes and not np.isclose(ours.prediction, theirs["value"], 1e-9, 1e-12):
        yield f"{UNEXPLAINED}: another mean"


def _side(node, view):
    """The branch of each row under one of rpart's splits or surrogates, with -1 for unknown."""
    if "attribute" not in node:
        return np.zeros(len(view), int)
    cells = view[node["attribute"]]
    if "threshold" in node:
        side = (cells >= node["threshold"]) ^ (node.get("below") == "right")
        return np.where(np.isnan(cells), -1, side)
    return np.array([(x in node["right"]) - (x not in node["left"] + node["right"]) for x in cells])


def _is_on_a_value(node, view):
    return "threshold" in node and node["threshold"] in view[node["attribute"]]


def _why_placed_apart(test, theirs, view):
    """Given that the primary tests agree: why the surrogates or the majority do not, if so."""
    primary = test.primary(view)
    totals = [view.weights[primary == branch].sum() for branch in (0, 1)]
    try:
        references.assert_same_surrogates(test, theirs, view)
    except AssertionError:
        if any(_is_on_a_value(each, view) for each in theirs["surrogates"]):
            return ONTO_A_VALUE
        # A surrogate that is left out agrees no better than the majority does.
        lists = (
            [x.agreement for x in test.surrogates],
            [x["agreement"] for x in theirs["surrogates"]],
        )
        padded = [(each + [max(totals) / sum(totals)] * 5)[:5] for each in lists]
        # With such weights, rpart's sums are exact, and it must settle every tie as we do.
        exact = not (view.weights * 4 % 1).any()
        if not exact and np.allclose(*padded, rtol=0, atol=2e-9):
            return "tied surrogates"
        return f"{UNEXPLAINED}: other surrogates"
    if references.leaves_rows_behind(theirs):
        tied = np.isclose(*totals, rtol=1e-12, atol=0)
        return "rpart leaves rows in a node" if tied else f"{UNEXPLAINED}: rows left in a node"
    if (test(view) == 0).sum() != theirs["children"][0]["n"]:
        if any(_is_on_a_value(each, view) for each in theirs["surrogates"]):
            return ONTO_A_VALUE
        tied = abs(totals[0] - totals[1]) <= 1e-9 * sum(totals)
        return "a tied majority" if tied else f"{UNEXPLAINED}: another majority"
    return None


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
        _impurity(view.filter(side >= 0)) - sum(_impurity(view.filter(side == x)) for x in (0, 1))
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
