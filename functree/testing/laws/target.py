"""The laws of a target. `view` holds rows of its task; each law puts them under the target."""

import math
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

import functree as ft
from functree.core.common import Floats
from functree.core.protocols import Summary, Target
from functree.core.target_form import form_of
from functree.testing.claims import (
    ROUNDING,
    other_rows,
    require_repeatable,
    require_untouched,
    usable_criterion,
)
from functree.testing.compiled import (
    on_each_engine,
    require_same_growth,
    require_same_when_compiled,
    shallow,
)
from functree.testing.contract import Contract
from functree.testing.examples import source
from functree.testing.sheet import NUMBER, Sheet

__all__ = [
    "LAWS",
    "compiled_equals_python",
    "declares_truly",
    "deterministic",
    "finite",
    "fits_best",
    "indifferent_to_row_order",
    "leaves_input_alone",
    "pure_only_if_alike",
    "same_tree_when_compiled",
    "statistics_add_up",
    "true_to_its_losses",
    "weights_are_copies",
]


def leaves_input_alone(target: Target, view: ft.View) -> None:
    """It does not write to the view."""
    for method in (target.statistics, target.summarise, target.is_pure):
        require_untouched(partial(method, view), view)


def finite(target: Target, view: ft.View) -> None:
    """Its statistics and its loss are finite, and what a leaf holds is an immutable value."""
    rows = view.as_root(target)
    if not (np.isfinite(rows.statistics).all() and math.isfinite(rows.summary.loss)):
        raise AssertionError(f"It gives {rows.statistics.tolist()} and {rows.summary}.")
    try:
        hash(rows.summary.prediction)
    except TypeError:
        raise AssertionError(f"It fits {rows.summary.prediction!r}; use tuples.") from None


def deterministic(target: Target, view: ft.View) -> None:
    """It gives the same statistics and the same leaf every time."""

    def result(view: ft.View) -> object:
        rows = view.as_root(target)
        return rows.statistics.tolist(), repr(_leaf(rows, view)), rows.is_pure

    require_repeatable(partial(result, view), partial(result, other_rows(view)))


def statistics_add_up(target: Target, view: ft.View) -> None:
    """From the statistics of any rows added together, it reads the weight of those rows."""
    statistics = view.as_root(target).statistics
    sums = np.array([statistics, statistics.cumsum(axis=0)])
    read = np.asarray(target.weight(sums))
    true = np.array([view.weights, view.weights.cumsum()])
    if read.shape != true.shape or not np.allclose(read, true, ROUNDING, 0):
        raise AssertionError(f"From {sums.tolist()} it reads {read.tolist()}, not {true.tolist()}.")


def indifferent_to_row_order(target: Target, view: ft.View) -> None:
    """The order of the rows changes neither a row's statistics nor the leaf."""
    sheet = Sheet.of(view).numbered()
    rows = np.arange(len(view))
    for order in (rows[::-1], np.roll(rows, 1)):
        _require_same(target, sheet, sheet.take(order))


def weights_are_copies(target: Target, view: ft.View) -> None:
    """A row of weight k is the same as k copies of it, and as two of weight k / 2."""
    for weighted, copied in Sheet.of(view).numbered().equal_weighings():
        _require_same(target, weighted, copied)


def true_to_its_losses(target: Target, view: ft.View) -> None:
    """A node has what `fit` gives, its rows' weight, and the weighted sum of their `losses`."""
    rows = view.as_root(target)
    fitted = target.fit(rows)
    loss = _loss(target, fitted, rows)
    due = rows.summary._replace(prediction=fitted, weight=rows.weight)
    due = due if loss is None else due._replace(loss=loss)
    if not _alike(_leaf(rows, rows), _leaf(rows, rows, due)):
        raise AssertionError(f"It gives\n{rows.summary}\nbut its fit and losses give\n{due}")
    # A grown tree's losses may come from shortcuts, and never pass through `summarise`.
    learner = shallow(target=target, criterion=usable_criterion(target))
    for root in on_each_engine(rows) if loss is not None else ():
        for at, node, reached in ft.route(learner(root), root):
            if target.fit(reached) is None:
                continue
            summed = _loss(target, node.prediction, reached) or 0.0
            noise = ROUNDING * (abs(due.loss) + rows.weight)
            if not math.isclose(node.loss, summed, rel_tol=ROUNDING, abs_tol=noise):
                raise AssertionError(f"Node {at} is {node.leaf!r}, but its rows lose {summed}.")


def pure_only_if_alike(target: Target, view: ft.View) -> None:
    """It calls rows pure, and so ends growth, only if no criterion could tell them apart."""
    root = view.as_root(target)
    for rows in (root, *_pairs(root)):
        each = _each(rows)
        if rows.is_pure and not _close(each, each[:1]):
            raise AssertionError(f"It calls the rows {rows.rows} pure, but gives {each.tolist()}.")


def declares_truly(target: Target, view: ft.View) -> None:
    """Its statistics are of the `statistics_kind` that it declares, on which searches rely."""
    root = view.as_root(target)
    each = _each(root)
    kind = form_of(target).statistics
    if kind == "classes":
        true = _close(each, np.eye(len(view.schema.classes))[view.class_codes])
    elif kind == "moments":
        z = each[:, 1::2] - np.average(each[:, 1::2], axis=0, weights=view.weights)
        true = _close(each[:, 1::2], z) and _close(each[:, 2::2], z * z)
    elif kind == "values":  # These are a row's own, whatever other rows are at the node.
        pairs = enumerate(_pairs(root))
        true = all(_close(_each(pair), each[at : at + 2]) for at, pair in pairs)
    else:
        return
    if not true:
        raise AssertionError(f"It declares {kind!r}, but a unit of each row has {each.tolist()}.")


def fits_best(target: Target, view: ft.View) -> None:
    """No other leaf has less loss on these rows than their own. Ask for it with `also=`."""
    root = view.as_root(target)
    own = _loss(target, target.fit(root), root)
    for rival in map(target.fit, _pairs(root)):
        loss = _loss(target, rival, root)
        if own is not None and loss is not None and loss < own - ROUNDING * abs(own):
            raise AssertionError(f"Its leaf is {root.summary}, but {rival!r} loses only {loss}.")


def same_tree_when_compiled(target: Target, view: ft.View) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(shallow(target=target, criterion=usable_criterion(target)), view)


def compiled_equals_python(target: Target, view: ft.View) -> None:
    """It runs as machine code, and gives what it gives in Python. Ask for it with `also=`."""
    require_same_growth(view, target=target)


LAWS = (
    leaves_input_alone,
    finite,
    deterministic,
    statistics_add_up,
    indifferent_to_row_order,
    weights_are_copies,
    true_to_its_losses,
    pure_only_if_alike,
    declares_truly,
    same_tree_when_compiled,
)
CONTRACT = Contract(
    "target",
    LAWS,
    at_work=lambda target, view: not view.as_root(target).is_pure,
    idle="called the rows pure",
)


def _each(view: ft.View) -> Floats:
    """The statistics of one unit of each row's weight."""
    return view.statistics / view.weights[:, None]


def _close(a: Floats, b: Floats) -> bool:
    """Equal up to rounding, statistic by statistic. One that should be 0 may be nearly so."""
    noise = ROUNDING * abs(a).max(axis=0) + 1e-14
    return a.shape[1] == b.shape[1] and bool((abs(a - b) <= noise).all())


def _pairs(view: ft.View) -> list[ft.View]:
    """Some small nodes: the first two rows, the second and third, and so on."""
    return [view.filter(np.isin(view.rows, pair)) for pair in pairwise(view.rows[:8])]


def _loss(target: Target, prediction: Any, view: ft.View) -> float | None:
    """The total of the rows' losses, or None if there is no fit or rows have no loss each."""
    with suppress(ft.PartError):
        if prediction is not None:
            return float(view.weights @ target.losses(prediction, view))
    return None


def _leaf(view: ft.View, probe: ft.View, summary: Summary | None = None) -> ft.Leaf:
    """A view's leaf. Two models are never equal, so one is known by what it says of `probe`."""
    said, weight, loss, counts = summary or view.summary
    said = tuple(np.ravel(said(probe)).tolist()) if callable(said) else said
    return ft.Leaf(said, weight, loss, view.schema, counts)


def _alike(a: ft.Leaf, b: ft.Leaf) -> bool:
    def sizes(leaf: ft.Leaf) -> Floats:
        return np.array([[leaf.weight, leaf.loss / leaf.weight]])

    return ft.equivalent(a, b) and _close(sizes(a), sizes(b))


def _require_same(target: Target, first: Sheet, second: Sheet) -> None:
    a, b = (sheet.view().as_root(target) for sheet in (first, second))
    origins = b[NUMBER.name].astype(int)
    if not _close(_each(a)[origins], _each(b)):
        one, other = (f"for a unit of each row {_each(rows).tolist()}" for rows in (a, b))
    elif not _alike(_leaf(a, a), _leaf(b, a)):
        one = str(a.summary)
        other = str(b.summary)
    else:
        return
    raise AssertionError(f"On {source(first)}\nit gives {one},\nbut on {source(second)}\n{other}.")
