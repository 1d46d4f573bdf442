"""The contracts beneath a view: what a target is, and what an engine is.

A view holds its target and its engine, so this module cannot name `View`; `view` is one throughout.
The other contracts are beside their parts: `Scorer`, `Rule`, and `core.predicate`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from functree.core.claims import inherits
from functree.core.common import Floats, add_by_bin, weighted_sum
from functree.core.errors import PartError, call, some
from functree.core.routing import in_proportion
from functree.core.target_form import built_in, form_of


class Summary(NamedTuple):
    """What a node keeps of its rows. `loss` is their total loss; `counts` is weight by class."""

    prediction: Any
    weight: float
    loss: float
    counts: tuple[float, ...] = ()


_LOSS_NAMES = {"errors": "errors", "squared": "squared error", "brier": "Brier score"}


@built_in("first", "proportional", "held")
class Target:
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

    statistics_kind: ClassVar[Any] = None
    """A claim of what `statistics` gives: "classes", "moments" about the node's mean, or weighted
    "values". It is not trusted in a subclass that overrides `statistics` or `weight`."""

    @property
    def loss_name(self) -> str | None:
        """Its loss in words, for printing. A subclass may set it."""
        return _LOSS_NAMES.get(form_of(self).loss or "")

    @property
    def has_loss(self) -> bool:
        """Whether it defines `losses` or `summarise`. Pruners and importances need a loss.

        A subclass may set it to False, to disown an inherited loss.
        """
        return not inherits(self, Target, "losses", "summarise")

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
    loss = total_loss(target, prediction, view)
    counts = add_by_bin(view.class_codes, view.weights, len(classes)).tolist() if classes else ()
    return Summary(prediction, view.weight, loss, tuple(counts))


def total_loss(target: Target, prediction: Any, view: Any) -> float:
    """The weighted sum of the rows' losses, or 0 where there is no prediction or no loss."""
    if prediction is None or not target.has_loss:
        return 0.0
    return weighted_sum(view.weights, call("target's", target.losses, prediction, view))


def no_loss(target: Target) -> PartError:
    """The error for whatever needs a loss that the target lacks."""
    name = type(target).__name__
    advice = target.instead_of_loss
    return PartError(f"This needs a loss, and the target {name} has none. {advice}")


class Engine(Protocol):
    """Another way to evaluate the same definitions. A view carries one; `ft.compiled` makes it."""

    def grow(self, root: Any, parts: Any) -> Any:
        """The tree that Python would grow, or None if the engine cannot run here."""

    def leaves_of(self, tree: Any, view: Any) -> Any:
        """Each row's leaf, by its place in preorder, if it just grew the tree on those rows."""

    def search(self, view: Any, criterion: Any, form: Any) -> Any:
        """The candidates of a splitter that has this form, or None to leave it to Python."""

    def sweep(self, view: Any, criterion: Any, values: Floats | None) -> Any:
        """The same for `sweep`: the score of every cut, the sorted values and the scale."""

    def score(self, table: Any, criterion: Any) -> Any:
        """The same for `score`: the scores of some `Branchings`, and their scale."""
