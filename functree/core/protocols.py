"""The contracts beneath a view: what a target is, and what an engine is.

A view holds its target and its engine, so this module cannot name `View`; `view` is one throughout.
The other contracts are beside their parts: `Scorer`, `Rule`, and `core.predicate`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from functree.core.claims import Claim, Declaring, overrides
from functree.core.common import Floats, add_by_bin, weighted_sum
from functree.core.errors import PartError, call, some
from functree.core.routing import in_proportion


class Summary(NamedTuple):
    """What a node keeps of its rows. `loss` is their total loss; `counts` is weight by class."""

    prediction: Any
    weight: float
    loss: float
    counts: tuple[float, ...] = ()


# The methods of the built-in targets. A claim about a target survives some of these, and no other.
ANSWERING = frozenset({"answer", "blend", "for_classes", "task", "lossless", "default_criterion"})
COUNTING = frozenset({"statistics", "weight"})
FITTING = frozenset({"fit", "summarise", "is_pure", "shares", "outcomes", "from_counts", "decide"})
JUDGING = frozenset({"losses", "cost"})
SUMMING = frozenset({"values", "prediction_of", "loss_of"})


class Target(Declaring):
    """The base of all targets. Give `statistics` and `fit`, and `losses` if there is a loss.

    >>> class Range(ft.targets.Target):
    ...     def statistics(self, view):
    ...         return ft.Mean().statistics(view)
    ...     def fit(self, view):
    ...         return range(int(view.y.min()), int(view.y.max()) + 1)
    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [1.0, 2.0, 7.0, 9.0])
    >>> tree = ft.cart(data, target=Range(), impurity=ft.variance, max_depth=1)
    >>> ft.predict(tree, {"x": [0, 5]}), ft.apply(tree, {"x": [None]}, lambda x: len(x.prediction))
    (array([range(1, 3), range(7, 10)], dtype=object), array([2.5]))
    """

    __slots__ = ()

    task: ClassVar[str] = "regression"
    """The kind of data that it is for: classification, regression, survival or unsupervised."""

    instead_of_loss: ClassVar[str] = (
        "Give it a method losses(prediction, view), or pass a measure of your own."
    )
    """The advice in the error that is raised where a loss is needed, and it has none."""

    default_criterion: ClassVar[Any] = None
    """The criterion for growth that is given none, if it is not the gain in Gini or variance."""

    loss_name: ClassVar[Any] = Claim(survives=ANSWERING | COUNTING | FITTING | SUMMING)
    """Its loss in words. "errors" and "squared error" claim just those losses."""

    statistics_kind: ClassVar[Any] = Claim(survives=ANSWERING | FITTING | JUDGING | SUMMING)
    """What `statistics` gives: "classes", "moments" about the node's mean, or weighted "values"."""

    follows_from_sums: ClassVar[Any] = Claim(survives=ANSWERING)
    """Its statistics, leaves, purity and shares are those of `Majority`, `Mean` or `Summed`."""

    @property
    def kernel_form(self) -> str | None:
        """The kind of sums from which the kernel can make its leaves, if there is one."""
        return self.statistics_kind if self.follows_from_sums else None

    @property
    def has_loss(self) -> bool:
        """Whether it defines `losses` or `summarise`. Pruners and importances need a loss."""
        return not self.lossless

    @property
    def lossless(self) -> bool:
        """The opposite of `has_loss`. A subclass may set it, to disown an inherited loss."""
        return overrides(type(self), Target).isdisjoint({"losses", "summarise"})

    def for_classes(self, classes: Sequence[Any]) -> Target:
        """The target that a schema with these classes holds. By default, this one."""
        return self

    def statistics(self, view: Any) -> Floats:
        """What criteria add up, weights included: `(rows, statistics)`."""
        raise PartError(f"The target {type(self).__name__} must define statistics(view).")

    def weight(self, sums: Floats) -> Floats:
        """Read the weight from sums of statistics. By default it is the first of them."""
        return sums[..., 0]

    def fit(self, view: Any) -> Any:
        """What a leaf of these rows holds: any immutable value, or None to answer as its parent."""
        raise PartError(f"The target {type(self).__name__} must define fit(view).")

    def losses(self, prediction: Any, view: Any) -> Floats:
        """The loss of each row under a leaf's prediction, before weighting."""
        raise no_loss(self)

    def is_pure(self, view: Any) -> bool:
        """Whether no split can help. By default: whether all rows have the same statistics."""
        each = view.statistics / view.weights[:, None]
        return bool(np.allclose(each, each[0], rtol=1e-15, atol=0))

    def summarise(self, view: Any) -> Summary:
        """Reduce the rows to what a node keeps."""
        return summary_under(self, call("target's", self.fit, view), view)

    def shares(self, known: Floats) -> Floats:
        """Divide an unknown row among branches, given the known weight in each."""
        return in_proportion(known)

    def answer(self, prediction: Any) -> Any:
        """What `predict` gives for a leaf's value. By default, that value."""
        return prediction

    def blend(self, predictions: Sequence[Any], shares: Sequence[float]) -> Any:
        """One value for a row that reaches several leaves. Numbers are averaged without it."""
        raise PartError(
            f"A row reaches several leaves, which hold {some(predictions, 2)}, and those cannot be "
            f"averaged. Use ft.apply, or give the target {type(self).__name__} a blend method."
        )


def summary_under(target: Target, prediction: Any, view: Any) -> Summary:
    """Summarise rows, given what their leaf predicts."""
    classes = view.schema.classes
    loss = 0.0
    if prediction is not None and target.has_loss:
        loss = weighted_sum(view.weights, call("target's", target.losses, prediction, view))
    counts = add_by_bin(view.class_codes, view.weights, len(classes)).tolist() if classes else ()
    return Summary(prediction, view.weight, loss, tuple(counts))


def no_loss(target: Target) -> PartError:
    """The error for whatever needs a loss that the target lacks."""
    name = type(target).__name__
    advice = target.instead_of_loss
    return PartError(f"This needs a loss, and the target {name} has none. {advice}")


class Engine(Protocol):
    """Another way to evaluate the same definitions. A view carries one; `ft.compiled` makes it."""

    def grow(self, root: Any, parts: Any) -> Any:
        """The tree that Python would grow, or None if the engine cannot run here."""

    def search(self, view: Any, criterion: Any, form: Any) -> Any:
        """The candidates of a splitter that has this form, or None to leave it to Python."""

    def sweep(self, view: Any, criterion: Any, values: Floats | None) -> Any:
        """The same for `sweep`: the score of every cut, the sorted values and the scale."""

    def score(self, table: Any, criterion: Any) -> Any:
        """The same for `score`: the scores of some `Branchings`, and their scale."""
