"""Gradient boosting, of the second order."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from attrs import evolve

from functree.algorithms.classic import limits
from functree.algorithms.ensembles import newton
from functree.algorithms.ensembles.base import feature_count, tree_seeds
from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.early_stopping import read_validation, up_to_best
from functree.algorithms.ensembles.losses import Loss
from functree.algorithms.ensembles.newton_trees import NewtonTrees
from functree.algorithms.ensembles.rounds import Rounds, blank_view
from functree.algorithms.ensembles.scores import Scores
from functree.algorithms.ensembles.starting import check_scale, continued, first_model
from functree.core.common import Name, parameters_of, read_only
from functree.core.errors import ArgumentError, check_callable, check_number, some
from functree.core.parallel import watched
from functree.core.view import View, check_view
from functree.engine.switch import with_engine
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.routing.by_weight import Routing
from functree.parts.splitters.axis.binned import binned
from functree.parts.splitters.combine import binary
from functree.parts.splitters.levels.regularised import regularised_subsets
from functree.parts.stop_rules.rules import Stop
from functree.tree.learner import Learner
from functree.tree.metrics import Metric

_DEPTH = 3
_BINS = 255


def boost(
    data: View,
    *,
    loss: Loss | None = None,
    rounds: int = 100,
    rate: float = 0.1,
    max_depth: int | Literal["auto"] | None = "auto",
    max_leaves: int | None = None,
    min_leaf: float | None = None,
    l2: float = 1,
    min_hessian: float = 1,
    validation: View | None = None,
    patience: int = 10,
    features: float = 1.0,
    share: float = 1.0,
    seed: int = 0,
    splitter: Splitter | None = None,
    criterion: Criterion | None = None,
    stop: Stop | None = None,
    missing: Routing | None = None,
    progress: bool = False,
    compiled: bool | None = None,
    bins: int | None = _BINS,
    learner: Learner | Sequence[Learner] | None = None,
    monotone: Mapping[Any, int] | None = None,
    interactions: Iterable[Iterable[Name]] | None = None,
    start: Boosted | None = None,
    offset: Name = None,
    metric: Metric | None = None,
) -> Boosted:
    """Gradient boosting: from the best constant, each round adds `rate` x a tree of Newton steps.

    A leaf gives -G / (H + `l2`), where G and H are its sums of gradients and hessians, unless the
    loss has a `leaf_value`. A tree that would raise the loss on its own rows is halved until it
    does not.

    - `data`: the training rows.
    - `loss`: by default squared, logistic or softmax, by the task.
    - `rounds`, `rate`: the most trees, and the learning rate.
    - `l2`: the penalty on the size of a Newton step.
    - `validation`, `patience`: stop once so many rounds have not lowered the loss on this view,
      and keep the rounds up to the best. It must share no rows with the data.
    - `metric`: a measure `(model, view) -> number`, such as `ft.auc`, to stop by instead.
    - `offset`: the name of an extra column that is added to the raw score, in prediction too.
    - `start`: a boosted model to add `rounds` more trees to. Its loss, offset and `monotone`
      carry over. With the same other options, 5 rounds and then 5 more give the model of 10.
    - `share`: the share of the rows that each round draws, without replacement.
    - `features`: how many features each node is offered, or what share of them if it is a float.
    - `seed`: it decides those draws, and `view.rng`, which differs from round to round.
    - `progress`: show a tqdm bar.
    - `compiled`: whether to use the engine. By default it does where numba works, even on a
      tiny table, unless the view was made with `compiled=False`.
    - `learner`: any function from a view to a tree. The view's `y` holds the gradients and then the
      hessians, and its target is `Newton`. A list of learners takes turns, round by round. It
      takes the place of all the options below.

    By default each tree is grown by `cart`, and a split needs a positive gain:

    - `max_depth`, `max_leaves`: the size of a tree. With `max_leaves` it grows best first. The
      default depth is 3, or without limit if `max_leaves` is given.
    - `min_leaf`, `min_hessian`: the least weight, and the least H, in each branch.
    - `bins`: the splitter is `binned` with so many, and searches nominal features by
      `regularised_subsets`. With None it is `binary`, which tries every cut without restraint.
    - `monotone`: columns along which the raw score only rises (1) or only falls (-1).
    - `interactions`: groups of columns. The columns on any path lie within one group.
    - `splitter`, `criterion`, `stop`, `missing`: parts of your own. The criterion defaults to
      `newton_gain(l2)`. Without `missing`, each split learns a side for gaps.

    >>> data = ft.datasets.watermelon_3()
    >>> ft.error(ft.boost(data, rounds=20, min_hessian=0, compiled=False), data)
    0.0
    """
    check_view("data", data)
    check_number("rounds", rounds, whole=True)
    check_number("patience", patience, 1, whole=True)
    check_number("share", share, 0, 1, above=True)
    if start is None:
        model = first_model(data, loss, offset, rate)
    else:
        model, data = continued(start, data, loss, offset, rate)
        if monotone is None and learner is None:
            monotone = _constraint_of(model)
    held = read_validation(validation, data, metric)
    data = with_engine(data, compiled)
    raw = model.raw(data)

    blank = blank_view(data, newton.Newton(l2))
    options: dict[str, Any] = {
        "criterion": criterion,
        "max_leaves": max_leaves,
        "missing": missing,
        "monotone": monotone,
        "interactions": interactions,
    }
    if monotone and raw[0].size > 1:
        raise ArgumentError("monotone constrains a single raw score, but this loss has several.")
    if learner is not None:
        learners = _read_learners(learner)
        sizes = {"max_depth": max_depth, "min_leaf": min_leaf, "min_hessian": min_hessian}
        _refuse_beside("learner", splitter=splitter, stop=stop, **sizes, **options)
        _refuse_bins_beside("learner", bins)
    else:
        if max_depth == "auto":
            max_depth = _DEPTH if max_leaves is None else None
        rule = newton.min_hessian(min_hessian) | limits(
            max_depth, min_leaf=min_leaf or 0, stop=stop
        )
        usual = NewtonTrees.of(
            blank, splitter=_splitter(data, splitter, bins), stop=rule, **options
        )
        learners = (usual,)
        blank = usual.root

    count = feature_count(features, data)
    fit = Rounds(
        data=data,
        blank=blank,
        loss=model.loss,
        rate=rate,
        learners=learners,
        share=share,
        features=None if count == len(data.schema.names) else count,
    )
    check_scale(data, model.loss, raw, max(l2, min_hessian if learner is None else 0))
    done = len(model.trees)
    seeds = tree_seeds(seed, done + rounds)[done:]
    grown = fit.trees(Scores(model.loss, data, read_only(raw)), seeds, done)
    del raw  # The rounds let go of it after the first.
    trees = watched(grown, rounds, "round", progress)
    if held is not None:
        trees = up_to_best(model, trees, held, patience, metric)
    return evolve(model, trees=[*model.trees, *trees])


def _constraint_of(model: Boosted) -> dict[Name, int] | None:
    """The monotone constraint that all of a model's trees keep."""
    marks = [tree.schema.monotone for tree in model.trees] or [()]
    return dict(mark for mark in marks[0] if all(mark in others for others in marks)) or None


def _splitter(data: View, given: Splitter | None, bins: int | None) -> Splitter:
    if given is not None:
        _refuse_bins_beside("splitter", bins)
        return given
    return binary if bins is None else binned(data, bins, nominal=regularised_subsets())


def _refuse_bins_beside(winner: str, bins: int | None) -> None:
    if bins is not None:
        _refuse_beside(winner, bins=bins)


def _read_learners(given: Learner | Sequence[Learner]) -> tuple[Learner, ...]:
    learners = tuple(given) if isinstance(given, Sequence) and not callable(given) else (given,)
    if not learners:
        raise ArgumentError("learner must be a learner, or a list of one or more.")
    for learner in learners:
        check_callable("learner", learner)
    return learners


def _refuse_beside(winner: str, **options: object) -> None:
    """Require that options of `boost`, which another would override, are at their defaults."""
    parameters = parameters_of(boost)
    if given := [name for name, value in options.items() if value != parameters[name].default]:
        raise ArgumentError(
            f"{winner}= would override {some(given)}. Pass just one of them, and put all that you "
            "need into a learner or a splitter of your own."
        )
