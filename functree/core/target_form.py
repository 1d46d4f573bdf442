"""The form of a target: which of its methods are still those of a built-in target.

A shortcut does the work of some methods without calling them, as when the kernel adds up classes
in place of `statistics`. Each shortcut asks `form_of` whether it may, and none decides for itself.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from attrs import frozen

from functree.core.claims import is_as_recent, maker_of

Kind = TypeVar("Kind", bound=type)


@frozen(kw_only=True)
class Form:
    """What is known of a target without calling it. None means: call the method."""

    statistics: Literal["classes", "moments", "values"] | None = None
    summed: Literal["outcomes"] | None = None
    weight: Literal["first", "total"] | None = None
    leaves: Literal["heaviest", "counts", "adjusted", "mean", "sums", "curve"] | None = None
    loss: Literal["errors", "costs", "squared", "deviance", "brier", "sums"] | None = None
    purity: Literal["alike"] | None = None
    shares: Literal["proportional"] | None = None
    answers: Literal["held", "medians"] | None = None

    @property
    def leaves_from_sums(self) -> bool:
        """Whether a node's summary and shares follow from sums, and only like rows are pure."""
        if not (self.purity and self.shares):
            return False
        if self.leaves in ("heaviest", "counts"):
            return self.loss in ("errors", "costs")
        if self.leaves == "mean":
            return self.loss in ("squared", "deviance")
        return self.leaves == "sums" and self.loss == "sums"

    @property
    def all_from_sums(self) -> bool:
        """Whether its statistics are those same sums, so that growth need never call it."""
        is_summed = self.statistics == "classes" or self.summed or self.leaves == "sums"
        return self.leaves_from_sums and bool(is_summed)


# The methods behind each value of each field. A field has the first value for which they are all a
# built-in target's own.
_METHODS: dict[str, dict[str, tuple[str, ...]]] = {
    "summed": {
        # The statistics are the moments of `outcomes`, which are the same at every node.
        "outcomes": ("statistics", "weight", "outcomes"),
    },
    "weight": {
        "first": ("weight",),  # The first statistic is the weight.
        "total": ("weight",),  # The statistics add up to it.
    },
    "leaves": {
        "heaviest": ("fit", "summarise", "from_counts", "decide"),  # The first class on a tie.
        "counts": ("fit", "summarise", "from_counts"),  # The class that `decide` chooses.
        "adjusted": ("fit", "summarise"),  # Whatever `from_counts` makes of the weights by class.
        "mean": ("fit", "summarise", "outcomes"),
        "sums": ("fit", "summarise", "statistics", "weight"),  # What `prediction_of` gives.
        "curve": ("fit", "summarise"),
    },
    "loss": {
        "errors": ("has_loss", "losses", "cost"),
        "costs": ("has_loss", "losses"),  # Whatever `cost` says.
        "squared": ("has_loss", "losses"),
        "deviance": ("has_loss", "losses"),  # Poisson's.
        "brier": ("has_loss", "losses"),
        "sums": ("has_loss",),  # `loss_of`, unless a subclass has since replaced `losses` alone.
    },
    "purity": {
        "alike": ("is_pure",),  # Rows are pure only if they have one class, outcome or value.
    },
    "shares": {
        "proportional": ("shares",),  # An unknown row is divided as the known weight is.
    },
    "answers": {
        "held": ("answer",),  # `predict` gives what the leaf holds.
        "medians": ("answer", "blend"),  # It gives the median of the mean of the leaves' curves.
    },
}
# `statistics` is a fact of mathematics, so any target may state it, as its `statistics_kind`.
_BEHIND_STATISTICS = ("statistics", "weight")


class _Known(NamedTuple):
    """A value of a field, and the methods of a built-in target that give it, by name."""

    target: type
    field: str
    value: str
    methods: dict[str, Any]

    def holds_for(self, kind: type) -> bool:
        methods = self.methods.items()
        return issubclass(kind, self.target) and all(getattr(kind, x) is f for x, f in methods)


_known: list[_Known] = []


def built_in(*values: str) -> Callable[[Kind], Kind]:
    """Record that a target's methods, as they now stand, give these values of the table above."""

    def record(target: Kind) -> Kind:
        for field, options in _METHODS.items():
            for value in filter(values.__contains__, options):
                methods = {name: getattr(target, name) for name in options[value]}
                _known.append(_Known(target, field, value, methods))
        return target

    return record


def form_of(target: object) -> Form:
    """The form of a target, by the methods that its class has at this moment.

    >>> form = form_of(ft.Median())
    >>> form.statistics, form.leaves, form.loss
    ('moments', None, None)
    """
    kind: Any = type(target)
    return _resolve(kind, _reader_of(kind)(kind))


@lru_cache(maxsize=256)
def _reader_of(kind: Any) -> Callable[[type], Any]:
    """A function that fetches all that a class's form depends on."""
    names = {name for options in _METHODS.values() for names in options.values() for name in names}
    return attrgetter("statistics_kind", *[name for name in names if hasattr(kind, name)])


@lru_cache(maxsize=256)
def _resolve(kind: Any, attributes: Any) -> Form:
    """`attributes` is only for the cache: with a method that is assigned later, it is a new key."""
    fields: dict[str, Any] = {}
    for known in _known:
        if known.holds_for(kind):
            fields.setdefault(known.field, known.value)
    if fields.get("loss") == "sums" and not is_as_recent(kind, "loss_of", "losses"):
        del fields["loss"]
    maker = maker_of(kind, "statistics_kind")
    if all(getattr(kind, name) is getattr(maker, name, None) for name in _BEHIND_STATISTICS):
        fields["statistics"] = kind.statistics_kind
    return Form(**fields)
