"""The rounds of boosting: fit a tree to the derivatives of the loss, and add it to the scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from attrs import evolve, frozen

from functree.algorithms.ensembles.leaf_values import has_leaf_values, node_values
from functree.algorithms.ensembles.losses import Loss, NoLosses, checked, has_anothers_losses
from functree.algorithms.ensembles.newton import Newton
from functree.algorithms.ensembles.scores import Scores, scaled
from functree.core.common import TOLERANCE, Floats, Ints, read_only, weighted_sum
from functree.core.context import NO_DRAW, Draw
from functree.core.errors import DataError, warn
from functree.core.sampling import subsample
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.core.view import View, in_context
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import with_predictions
from functree.tree.edit import refit
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree
from functree.tree.predict import predict
from functree.tree.send import send

# Gains are made of squared gradients, which float64 holds only for sizes between these.
_SMALLEST = 1e-145
_LARGEST = 1e150


def blank_view(data: View, target: Newton) -> View:
    """The view for a round's learner. Each round supplies the outcomes, and a draw of its own."""
    schema = Schema(data.schema.features, (), target)
    size = max([int(data.rows[-1]) + 1, *(len(x.values) for x in data.store.columns.values())])
    outcomes = np.broadcast_to([0.0, 1.0], (size, 2))  # One for each of the table's rows.
    store = evolve(data.store, outcomes=outcomes, events=None)
    return in_context(evolve(data, store=store, schema=schema, path=None), draw=NO_DRAW)


@frozen(kw_only=True)
class Rounds:
    """What all the rounds of one fit share. `features` is None if every node is offered all."""

    data: View
    blank: View
    loss: Loss
    rate: float
    learners: tuple[Learner, ...]
    share: float
    features: int | None

    def trees(self, scores: Scores, seeds: Iterable[int], done: int) -> Iterator[Tree]:
        """One tree for each seed, starting from these scores, which `done` rounds have made."""
        noise = self._noise_of_losses(scores.raw)
        for number, seed in enumerate(seeds, done):
            tree, scores = self._round(scores, number, seed, noise)
            yield tree

    def _round(
        self, scores: Scores, number: int, seed: int, noise: float | None
    ) -> tuple[Tree, Scores]:
        """One more tree, and the scores after it."""
        if scores.loss is not self.loss:
            scores = Scores(self.loss, self.data, scores.raw)
        scores = scores.for_round()
        tree, steps, places = self._fitted(scores, number, seed)
        if noise is None:
            return tree, scores.after(steps)
        share, scores = scores.downhill(steps, places, noise)
        return tree if share == 1 else scaled(tree, share), scores

    def _fitted(self, scores: Scores, number: int, seed: int) -> tuple[Tree, Floats, Ints | slice]:
        """A round's tree, what it adds to each row's scores, and the places of its own rows."""
        slopes = self._with_derivatives(scores, seed, is_first=number == 0)
        Scores.derivatives.forget(scores)  # The view has a copy.
        rows, places = self._sample(slopes, seed)
        tree = self._grown(self.learners[number % len(self.learners)], rows, scores.raw)
        engine = rows.context.engine
        leaves = engine.leaves_of(tree, rows) if engine else None
        if has_leaf_values(scores.loss):
            tree = self._with_leaf_values(tree, scores, places, leaves)
        steps = self._steps(tree, leaves if rows is slopes else None)
        return tree, steps.reshape(scores.raw.shape), places

    def _steps(self, tree: Tree, leaves: Ints | None) -> Floats:
        """What a tree adds to each row's scores, given the rows' leaves if growth knows them."""
        arrays = TreeArrays.of(tree)
        is_held = form_of(arrays.schema.target).answers == "held"
        if leaves is None or arrays.predictions is None or not is_held:
            return self.rate * predict(tree, self.data)
        steps: Floats = (self.rate * arrays.predictions).take(leaves, axis=0)
        return steps

    def _noise_of_losses(self, raw: Floats) -> float | None:
        """How far rounding may move the total loss, or None if it cannot guard the rounds."""
        loss = self.loss.for_round(raw, self.data)
        try:
            losses = loss.losses(raw, self.data)
        except NoLosses:
            return None
        if np.shape(losses) != (len(raw),):
            warn(
                f"The losses of {type(loss).__name__} are not one number for each row, so "
                "nothing checks that a round does not raise them."
            )
            return None
        if has_anothers_losses(loss, raw, self.data):
            return None
        return TOLERANCE * weighted_sum(self.data.weights, 1 + np.abs(losses))

    def _with_derivatives(self, scores: Scores, seed: int, is_first: bool) -> View:
        """`blank.assign(target=derivatives)`, but without the cost of reading a table."""
        gradients = checked(self.loss, "gradients", scores.derivatives[0], scores.raw)
        hessians = checked(self.loss, "hessians", scores.derivatives[1], scores.raw)
        self._check_size(max(gradients.max(), -gradients.min()), is_first)
        blank = self.blank
        assert blank.store.outcomes is not None
        size = len(blank.store.outcomes)
        is_whole_table = len(blank) == size
        outcomes = (np.empty if is_whole_table else np.zeros)((2, scores.raw[0].size, size))
        rows = slice(None) if is_whole_table else blank.rows
        outcomes[0][:, rows] = gradients.T
        outcomes[1][:, rows] = hessians.T
        store = evolve(blank.store, outcomes=outcomes.reshape(-1, size).T)
        context = evolve(blank.context, draw=Draw(self.features, seed))
        return evolve(blank, store=store, context=context)

    def _check_size(self, size: float, is_first: bool) -> None:
        subject = f"The gradients of the loss {type(self.loss).__name__}"
        if size > min(_LARGEST, 1e3 * _LARGEST / self.data.weight**0.5):
            raise DataError(
                f"{subject} reach {size:g}, and their squares would be infinite. If the scores "
                "diverge, lower the rate. Otherwise rescale the target or the weights."
            )
        if is_first and 0 < size < _SMALLEST:
            raise DataError(
                f"{subject} are at most {size:g}. Their squares are too small for float64, so "
                "no split would show a gain. Rescale the target."
            )

    def _sample(self, slopes: View, seed: int) -> tuple[View, Ints | slice]:
        """A round's own rows, and their places in the data."""
        if self.share == 1:
            return slopes, slice(None)
        rows = subsample(slopes, self.share, seed=seed)
        return rows, slopes.rows.searchsorted(rows.rows)

    def _grown(self, learner: Learner, rows: View, raw: Floats) -> Tree:
        tree = learn(learner, rows)
        if tree.schema.task == "regression" and np.size(tree.prediction) == raw[0].size:
            return tree
        # The learner brought a target of its own, whose leaves hold no steps. Its tests are kept.
        return refit(tree, rows, target=self.blank.schema.target)

    def _with_leaf_values(
        self, tree: Tree, scores: Scores, places: Ints | slice, leaves: Ints | None
    ) -> Tree:
        """Give each leaf the loss's own value for the drawn rows that reach it."""
        rows = self.data
        if not isinstance(places, slice):
            rows = rows.filter(np.bincount(places, minlength=len(rows)) > 0)
        arrays = TreeArrays.of(tree)
        reached = send(arrays, rows) if leaves is None else leaves
        raw = read_only(scores.raw[places])
        return with_predictions(tree, node_values(scores.loss, arrays, reached, raw, rows))
