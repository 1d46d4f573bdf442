"""The rounds of boosting: fit a tree to the derivatives of the loss, and add it to the scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from attrs import evolve, frozen

from functree.algorithms.constraints.monotone import Monotone
from functree.algorithms.ensembles.losses import Loss, NoLosses, checked, derivative, leaf_step
from functree.algorithms.ensembles.newton import Newton
from functree.algorithms.ensembles.scores import Scores
from functree.core.claims import overrides
from functree.core.common import Floats, Ints, read_only
from functree.core.context import Draw
from functree.core.errors import DataError, PartError, warn
from functree.core.sampling import subsample
from functree.core.schema import Schema
from functree.core.view import View, in_context
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import with_predictions
from functree.tree.edit import refit
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree, nodes
from functree.tree.walk import route

# Gains are made of squared gradients, which float64 holds only for sizes between these.
_SMALLEST = 1e-145
_LARGEST = 1e150

# By then the factor is 0 in float64.
_MOST_HALVINGS = 1100


@frozen(kw_only=True)
class Rounds:
    """What all the rounds of one fit share. `features` is None if every node is offered all."""

    data: View
    loss: Loss
    rate: float
    learner: Learner
    target: Newton
    share: float
    features: int | None
    monotone: Monotone | None

    def trees(self, raw: Floats, seeds: Iterable[int]) -> Iterator[Tree]:
        """One tree for each seed, starting from these raw scores."""
        scores = Scores(self.loss, self.data, read_only(raw))
        is_checked = self._has_losses(raw) and not self._has_anothers_losses(scores)
        blank = self._blank_view()
        for number, seed in enumerate(seeds):
            slopes = self._with_derivatives(blank, scores, is_first=number == 0)
            rows, places = self._sample(slopes, seed)
            tree = self._grown(in_context(rows, draw=Draw(self.features, seed)), scores.raw)
            if has_leaf_values(self.loss):
                tree = self._with_leaf_values(tree, scores.raw, places)
            if is_checked:
                tree, scores = self._downhill(tree, scores, places)
            else:
                scores = scores.after(tree, self.rate)
            yield tree

    def _has_losses(self, raw: Floats) -> bool:
        try:
            losses = self.loss.losses(raw, self.data)
        except NoLosses:
            return False
        is_by_row = np.shape(losses) == (len(raw),)
        if not is_by_row:
            warn(
                f"The losses of {type(self.loss).__name__} are not one number for each row, so "
                "nothing checks that a round does not raise them."
            )
        return is_by_row

    def _has_anothers_losses(self, scores: Scores) -> bool:
        """Whether the loss inherits `losses` from a class whose gradients it has changed."""
        for base in type(self.loss).__mro__:
            methods = vars(base)
            if "losses" in methods:
                if base is type(self.loss) or "gradients" not in methods:
                    return False
                inherited = methods["gradients"].__get__(self.loss)(scores.raw, self.data)
                return not np.array_equal(inherited, scores.gradients)
        return False

    def _blank_view(self) -> View:
        """The view for the learner, but for its outcomes, which each round supplies."""
        schema = Schema(self.data.schema.features, (), self.target)
        store = evolve(self.data.store, outcomes=None, events=None)
        view = evolve(self.data, store=store, schema=schema, path=None)
        # A loss's own leaf values would break a constraint that only the learner knows of.
        is_safe = self.monotone is not None or not has_leaf_values(self.loss)
        return in_context(view, keeps_leaves=is_safe)

    def _with_derivatives(self, blank: View, scores: Scores, is_first: bool) -> View:
        """`blank.assign(target=derivatives)`, but without the cost of reading a table."""
        gradients = checked(self.loss, "gradients", scores.gradients, scores.raw)
        hessians = derivative(self.loss, "hessians", scores.raw, self.data)
        self._check_size(max(gradients.max(), -gradients.min()), is_first)
        outcomes = np.column_stack([gradients, hessians])
        table_size = self._table_size()
        if len(outcomes) < table_size:
            in_table = np.zeros((table_size, outcomes.shape[1]))
            in_table[blank.rows] = outcomes
            outcomes = in_table
        return evolve(blank, store=evolve(blank.store, outcomes=outcomes))

    def _table_size(self) -> int:
        """The store holds outcomes for all the table's rows, of which the data may have some."""
        columns = self.data.store.columns.values()
        return max([int(self.data.rows[-1]) + 1, *(len(column.values) for column in columns)])

    def _check_size(self, size: float, is_first: bool) -> None:
        subject = f"The gradients of the loss {type(self.loss).__name__}"
        if size > min(_LARGEST, 1e3 * _LARGEST / self.data.weight**0.5):
            raise DataError(
                f"{subject} reach {size:g}, and their squares would be infinite. If the scores "
                "diverge, lower the rate. Otherwise rescale the target or the weights."
            )
        if is_first and 0 < size < _SMALLEST:
            warn(
                f"{subject} are at most {size:g}. Their squares are too small for float64, so "
                "splits will show no gain. Rescale the target."
            )

    def _sample(self, slopes: View, seed: int) -> tuple[View, Ints | slice]:
        """A round's own rows, and their places in the data."""
        if self.share == 1:
            return slopes, slice(None)
        rows = subsample(slopes, self.share, seed=seed)
        return rows, slopes.rows.searchsorted(rows.rows)

    def _grown(self, rows: View, raw: Floats) -> Tree:
        tree = learn(self.learner, rows)
        if tree.schema.task == "regression" and np.size(tree.prediction) == raw[0].size:
            return tree
        # The learner brought a target of its own, whose leaves hold no steps. Its tests are kept.
        return refit(tree, rows, target=self.target)

    def _with_leaf_values(self, tree: Tree, raw: Floats, places: Ints | slice) -> Tree:
        """Give each node the loss's own value for the rows that reach it."""
        is_drawn = np.zeros(len(raw), bool)
        is_drawn[places] = True
        steps = [node.prediction for node in nodes(tree)]
        values = steps.copy()
        for at, node, rows in route(tree, self.data.filter(is_drawn)):
            own_raw = read_only(raw[self.data.rows.searchsorted(rows.rows)])
            value = leaf_step(self.loss, own_raw, rows)
            # The nodes below come later, so only those that no row reaches keep this value.
            below = slice(at, at + node.size)
            if value is None:
                values[below] = steps[below]
            else:
                values[below] = [value.reshape(np.shape(node.prediction))] * node.size
        numbers = np.array(values, float)
        if self.monotone is not None:
            numbers = self.monotone.clipped(tree, numbers)
        return with_predictions(tree, numbers)

    def _downhill(self, tree: Tree, old: Scores, places: Ints | slice) -> tuple[Tree, Scores]:
        """Halve a tree until it does not raise its rows' loss. Give it, and the new scores."""
        for halvings in range(_MOST_HALVINGS):
            scaled = _scaled(tree, 0.5**halvings) if halvings else tree
            with np.errstate(all="ignore"):  # A step that is far too long may overflow.
                new = old.after(scaled, self.rate)
                if new.are_no_worse_than(old, places):
                    return scaled, new
        raise PartError(
            f"However short its step, a round raises the loss {type(self.loss).__name__}. Either "
            "a leaf's value is not finite, which a larger l2 mends, or the losses are random."
        )


def has_leaf_values(loss: Loss) -> bool:
    """Whether a loss may replace the Newton steps."""
    kind: type = type(loss)
    return "leaf_value" in overrides(kind, Loss)


def _scaled(tree: Tree, share: float) -> Tree:
    numbers = TreeArrays.of(tree).numbers
    if numbers is not None:
        return with_predictions(tree, numbers * share)
    return with_predictions(tree, [Scaled(node.prediction, share) for node in nodes(tree)])


@frozen
class Scaled:
    """A share of what a leaf's model predicts."""

    model: Callable[[View], Floats] | float
    share: float

    def __call__(self, view: View) -> Floats:
        said = self.model(view) if callable(self.model) else np.full(len(view), self.model)
        scaled: Floats = np.asarray(said, float) * self.share
        return scaled
