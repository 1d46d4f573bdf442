"""The laws of a learner, which gives a tree or a model.

"The same tree" means `ft.equivalent`. Two models are the same if they answer alike for the rows.
"""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from attrs import evolve

import functree as ft
from functree.algorithms.ensembles.readings import bags_of
from functree.testing.claims import (
    comparable_tree,
    other_rows,
    require_repeatable,
    require_true_summaries,
    require_untouched,
)
from functree.testing.compiled import require_same_in_machine_code, require_same_when_compiled
from functree.testing.contract import Contract
from functree.testing.examples import source
from functree.testing.models import AnyLearner, answers_of, are_alike, require_same_model, trees_of
from functree.testing.sheet import Sheet
from functree.tree.model import Model

__all__ = [
    "LAWS",
    "agrees",
    "compiled_equals_python",
    "deterministic",
    "gives_a_tree",
    "indifferent_to_a_duplicate_column",
    "indifferent_to_any_increasing_transform",
    "indifferent_to_constant_columns",
    "indifferent_to_duplicate_columns",
    "indifferent_to_increasing_transforms",
    "indifferent_to_row_order",
    "indifferent_to_zero_weights",
    "leaves_input_alone",
    "same_tree_when_compiled",
    "true_summaries",
    "weights_are_copies",
]


def leaves_input_alone(learner: AnyLearner, view: ft.View) -> None:
    """It does not write to the view."""
    require_untouched(partial(learner, view), view)


def gives_a_tree(learner: AnyLearner, view: ft.View) -> None:
    """It gives a tree or a model, which can predict the training rows."""
    tree = learner(view)
    if not isinstance(tree, ft.Leaf | ft.Split | Model):
        raise AssertionError(f"It gives {tree!r}.")
    ft.predict(tree, view)


def deterministic(learner: AnyLearner, view: ft.View) -> None:
    """It gives the same tree every time."""

    def result() -> object:
        model = learner(view)
        trees = [comparable_tree(tree, view) for tree in trees_of(model)]
        return (trees, answers_of(model, view).tolist()) if isinstance(model, Model) else trees[0]

    require_repeatable(result, partial(learner, other_rows(view)))


def indifferent_to_row_order(learner: AnyLearner, view: ft.View) -> None:
    """Any order of the rows gives the same tree."""
    sheet = Sheet.of(view)
    # A sum of tenths depends on its order, and so does any tie that is left to rounding.
    weights = [weight * tenths / 10 for tenths in (3, 7) for weight in sheet.weights]
    for each in (sheet, sheet.take([*range(len(view))] * 2).weighted(weights)):
        rows = range(len(each.y))
        orders = (rows[::-1], Random(0).sample(rows, len(rows)))
        _require_same(learner, each, *map(each.take, orders))


def indifferent_to_zero_weights(learner: AnyLearner, view: ft.View) -> None:
    """Rows of weight 0 are as good as absent."""
    sheet = Sheet.of(view)
    count = len(view)
    padded = sheet.take([*range(count)] * 2).weighted([0] * count + [*sheet.weights])
    for feature, cells in sheet.columns.items():
        if feature.kind == "continuous":  # New values, which a threshold might be drawn to.
            moved = [None if x is None else x * 0.9 + 0.3 for x in cells]
            padded = padded.with_column(feature, [*moved, *cells])
    _require_same(learner, sheet, evolve(padded, y=[*sheet.y[::-1], *sheet.y]))


def weights_are_copies(learner: AnyLearner, view: ft.View) -> None:
    """A row of weight k is the same as k copies of it, and as two of weight k / 2."""
    for weighted, copied in Sheet.of(view).equal_weighings():
        _require_same(learner, weighted, copied)


def indifferent_to_duplicate_columns(learner: AnyLearner, view: ft.View) -> None:
    """Copies of the columns, placed after them, change nothing: ties go to the earliest."""
    sheet = Sheet.of(view)
    # All are copied, since a copy of just one would shift the mean gain that C4.5 goes by.
    _require_same(learner, sheet, sheet.with_copies(view.schema.features))


def indifferent_to_constant_columns(learner: AnyLearner, view: ft.View) -> None:
    """A column with one value in every row changes nothing."""
    sheet = Sheet.of(view)
    # Only of kinds that the learner is known to take.
    alike = {f.kind: evolve(f, name=f"constant {f.kind}") for f in view.schema.features}
    constants = {f: [f.levels[-1] if f.levels else 1.0] * len(view) for f in alike.values()}
    _require_same(learner, sheet, evolve(sheet, columns={**constants, **sheet.columns}))


def indifferent_to_increasing_transforms(learner: AnyLearner, view: ft.View) -> None:
    """Only the order of a column's values decides which training rows reach which leaf."""
    sheet = Sheet.of(view)
    # Subtree raising sends new rows past old thresholds, and a transform could move such a row to
    # the other side. So the first two transforms keep each value on its side of every midpoint.
    # The last does not, but there only one column varies, so no row meets a new threshold.
    rescaled = _recoded(sheet, lambda x, _, at: x * 2.0 ** (-60, 60)[at % 2])
    _require_same_partition(learner, sheet, rescaled)
    doubling = _recoded(sheet, lambda _, rank, __: 2.0**rank)
    _require_same_partition(learner, doubling, _recoded(doubling, lambda x, *_: x - 2.0**45))
    for feature in view.schema.features:
        if feature.name not in view.schema.continuous[:1]:
            doubling = doubling.with_column(feature, [doubling.columns[feature][0]] * len(view))
    _require_same_partition(learner, doubling, _recoded(doubling, lambda x, *_: -1 / x))


def true_summaries(learner: AnyLearner, view: ft.View) -> None:
    """Each node's prediction, weight and loss are those of the training rows that reach it."""
    model = learner(view)
    if isinstance(model, ft.ensemble.Forest):
        try:
            bags = bags_of(model, view)
        except ft.FunctreeError:  # It was grown on other rows, or does not know its samples.
            return
        for number, tree in enumerate(model.trees):
            require_true_summaries(tree, bags.views(view, number)[-1])
    elif not isinstance(model, Model) and model.schema.features:
        # Leaves that are written by hand claim nothing about any rows.
        require_true_summaries(model, view)


def indifferent_to_a_duplicate_column(learner: AnyLearner, view: ft.View) -> None:
    """A copy of any one column changes nothing. C4.5 fails this, so ask for it with `also=`."""
    sheet = Sheet.of(view)
    _require_same(learner, sheet, *(sheet.with_copies([f]) for f in view.schema.features))


def indifferent_to_any_increasing_transform(learner: AnyLearner, view: ft.View) -> None:
    """No increasing transform moves a training row. C4.5 fails this, so ask for it with `also=`."""
    sheet = Sheet.of(view)
    for transform in (lambda _, rank, __: 3.0**rank, lambda _, rank, __: -1 / (1 + rank)):
        _require_same_partition(learner, sheet, _recoded(sheet, transform))


def same_tree_when_compiled(learner: AnyLearner, view: ft.View) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(learner, view)


def compiled_equals_python(learner: AnyLearner, view: ft.View) -> None:
    """It runs as machine code, and gives what it gives in Python. Ask for it with `also=`."""
    require_same_in_machine_code(learner, view)


def agrees(learner: AnyLearner, view: ft.View, other: AnyLearner) -> None:
    """It grows the same tree as another learner. This is the law of `check_agreement`."""
    require_same_model(learner(view), other(view), view, lambda: "The other learner grows:")


def _splits(learner: AnyLearner, view: ft.View) -> bool:
    model = learner(view)
    if trees := trees_of(model):
        return any(tree.children for tree in trees)
    answers = answers_of(model, view).tolist()
    return any(answer != answers[0] for answer in answers)


LAWS = (
    leaves_input_alone,
    gives_a_tree,
    deterministic,
    indifferent_to_row_order,
    indifferent_to_zero_weights,
    weights_are_copies,
    indifferent_to_duplicate_columns,
    indifferent_to_constant_columns,
    indifferent_to_increasing_transforms,
    true_summaries,
    same_tree_when_compiled,
)
CONTRACT = Contract("learner", LAWS, at_work=_splits, idle="grew a single leaf")
# A forest's draws depend on the order and the number of rows and columns, and bins on the values.
ONLY_FOR_TREES = (
    indifferent_to_row_order,
    weights_are_copies,
    indifferent_to_duplicate_columns,
    indifferent_to_constant_columns,
    indifferent_to_increasing_transforms,
)
FOR_MODELS = evolve(
    CONTRACT, laws=[law for law in LAWS if law not in ONLY_FOR_TREES], on_request=ONLY_FOR_TREES
)
AGREEMENT = evolve(CONTRACT, laws=[agrees])


def _require_same(learner: AnyLearner, sheet: Sheet, *others: Sheet) -> None:
    tree = learner(sheet.view())
    for other in others:
        view = other.view()
        require_same_model(tree, learner(view), view, partial(_contrast, sheet, other))


def _contrast(first: Sheet, second: Sheet) -> str:
    return f"That is grown on {source(first)}\nand this on {source(second)}"


def _recoded(sheet: Sheet, recode: Callable[..., float]) -> Sheet:
    """Replace each number by `recode(value, its rank, its column's place)`."""
    for at, (feature, cells) in enumerate(sheet.columns.items()):
        if feature.kind == "continuous" and feature.name not in sheet.extras:
            values = sorted(set(cells) - {None})
            new = {x: recode(x, rank, at) for rank, x in enumerate(values)}
            if len(set(filter(math.isfinite, new.values()))) == len(values):
                sheet = sheet.with_column(feature, map(new.get, cells))
    return sheet


def _require_same_partition(learner: AnyLearner, first: Sheet, second: Sheet) -> None:
    views = first.view(), second.view()
    tree, other = map(learner, views)
    if isinstance(tree, Model) or isinstance(other, Model):
        answers = answers_of(tree, views[0]), answers_of(other, views[1])
        if not are_alike(*answers, views[0]):
            raise AssertionError(f"The answers are {answers}.\n\n{_contrast(first, second)}")
        return
    before = _rows_by_leaf(tree, views[0])
    after = _rows_by_leaf(other, views[1])
    if before != after:
        raise AssertionError(
            f"The leaves hold the rows {before}, and then {after}."
            f"\n\n{tree}\n\n{_contrast(first, second)}\n\n{other}"
        )


def _rows_by_leaf(tree: ft.Tree, view: ft.View) -> list[list[int]]:
    return sorted(rows.rows.tolist() for _, node, rows in ft.route(tree, view) if not node.children)
