"""Immutable weighted views: which rows are here, and how much of each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from functree.common import Array, Bools, Floats, Ints, Name, extremes, lazy, read_only
from functree.core.formulas import Formula
from functree.core.order import Order
from functree.core.path import Step
from functree.core.schema import Feature, Schema
from functree.core.store import Store
from functree.errors import ArgumentError, DataError, PartError, call, part_name, some
from functree.reading.cells import check_weights, label_array
from functree.targets.numbers import Majority, Mean, Summary, Target

Predicate = Callable[["View"], ArrayLike]


@frozen(slots=False, eq=False, repr=False)
class View:
    """Some rows of a table, each with a positive weight. `dataset` makes one.

    A view shares its columns with the view that it came from, so making one is cheap.

    - `rows`: the rows' numbers in the table.
    - `weights`: their weights. Weight k is k copies, so a row of weight 0 is in no view.
    - `fractions`: how much of each row has arrived here, or None if all are whole.
    - `path`: the last of the splits that led here, or None at a root.
    - `unlabelled`: the rows that `dataset` left out for having no target.

    >>> data = ft.datasets.weather()
    >>> sunny = data.filter(data["outlook"] == "sunny")
    >>> sunny.rows, sunny["humidity"], sunny.y
    (array([ 0,  1,  7,  8, 10]), array([85., 90., 95., 70., 70.]),
     array(['no', 'no', 'no', 'yes', 'yes'], dtype=object))
    """

    store: Store
    schema: Schema
    rows: Ints
    weights: Floats
    fractions: Floats | None = None
    path: Step | None = None
    unlabelled: tuple[int, ...] = ()

    def __attrs_post_init__(self) -> None:
        read_only(self.rows)
        read_only(self.weights)
        if self.fractions is not None:
            read_only(self.fractions)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        features = some(self.schema.names)
        return f"<View of {len(self)} rows, weight {self.weight:g}, {self.schema.task}: {features}>"

    def __reduce__(self) -> tuple[Any, ...]:
        rows = (self.rows, self.weights, self.fractions)
        return View, (self.store, self.schema, *rows, self.path, self.unlabelled)

    # Reading

    def __getitem__(self, name: Name) -> Array:
        """A column: numbers with NaN for unknown, or levels with None."""
        if self.feature(name).kind == "continuous":
            return self.numbers(name)
        return self.store.column(name).levels.take(self.codes(name))

    def feature(self, name: Name) -> Feature:
        """The kind and the levels of a column, be it a feature or an extra."""
        return Feature(name) if isinstance(name, Formula) else self.store.column(name).feature

    def numbers(self, name: Name) -> Floats:
        """A column or formula as numbers, with NaN for unknown."""
        if isinstance(name, Formula):
            return name(self)
        column = self.store.column(name)
        values = column.values.take(self.rows)
        if column.feature.kind == "continuous":
            return values
        if not all(isinstance(level, int | float) for level in column.feature.levels):
            levels = some(column.feature.levels, 3)
            raise DataError(f"Column {name!r} must hold numbers here, but holds {levels}.")
        return np.array([*column.feature.levels, np.nan], float).take(values)

    def codes(self, name: Name) -> Ints:
        """A nominal or ordinal column as positions in its levels, with -1 for unknown."""
        column = self.store.column(name)
        if column.feature.kind == "continuous":
            raise DataError(f"Column {name!r} has no levels; declare it with nominal=[{name!r}].")
        return column.values.take(self.rows)

    def unknown(self, name: Name) -> Bools:
        """Which rows lack a value in a column."""
        if self.feature(name).kind == "continuous":
            return np.isnan(self.numbers(name))
        return self.codes(name) < 0

    @lazy
    def y(self) -> Array:
        """The target: labels as they were given, or numbers."""
        if self.schema.classes:
            return read_only(label_array(self.schema.classes).take(self.class_codes))
        return self._outcomes()

    @lazy
    def class_codes(self) -> Ints:
        """The position of each row's label in `schema.classes`."""
        if not self.schema.classes:
            raise DataError("This needs classes, but the task is regression.")
        return self._outcomes()

    def _outcomes(self) -> Array:
        if self.store.outcomes is None:
            raise DataError("Rows that are being predicted have no target to read.")
        return read_only(self.store.outcomes.take(self.rows))

    @lazy
    def weight(self) -> float:
        """The total weight."""
        return float(np.add.reduce(self.weights))

    @property
    def depth(self) -> int:
        """The number of splits between the root and this view."""
        return self.path.depth if self.path else 0

    def rng(self, seed: int) -> np.random.Generator:
        """A random generator that depends only on the seed and on the path to this view."""
        branches = [step.branch for step in self.path or ()]
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=branches))

    # What the target makes of the rows

    @lazy
    def summary(self) -> Summary:
        """The prediction, weight and loss of a leaf that holds these rows."""
        return self.schema.target.summarise(self)

    @lazy
    def statistics(self) -> Floats:
        """What criteria add up: `(rows, statistics)`."""
        target = self.schema.target
        statistics = np.asarray(call("target's", target.statistics, self), float)
        if statistics.ndim != 2 or len(statistics) != len(self.rows):
            expected = f"({len(self)} rows, statistics), not {statistics.shape}"
            raise PartError(f"The statistics of the target {target} must have shape {expected}.")
        return read_only(np.asfortranarray(statistics))

    @property
    def is_pure(self) -> bool:
        """Whether no split can help: there is one row or none, or one outcome and no loss."""
        if len(self.rows) < 2:
            return True
        if counts := self.summary.counts:
            return counts.count(0) >= len(counts) - 1
        return self.summary.loss == 0 and self.y.min() == self.y.max()

    @lazy
    def order(self) -> Order:
        """The continuous features in sorted order, inherited from the parent where possible."""
        if source := self.__dict__.pop("_source", None):
            parent_order, kept = source
            order: Order = parent_order.take(kept)
            return order
        names = self.schema.continuous
        slots = self.store.slots_of(names)
        if slots is None:
            return Order.of(np.array([self.numbers(name) for name in names]))
        return Order.of(self.store.matrix, slots, self.rows)

    # Making other views

    def filter(self, keep: ArrayLike | Predicate) -> "View":
        """The rows for which a mask, or a function of the view that gives one, is true."""
        mask = np.asarray(keep(self) if callable(keep) else keep)
        if mask.dtype != bool or mask.shape != self.rows.shape:
            raise ArgumentError(f"filter takes one boolean for each of the {len(self)} rows.")
        return self._subset(mask.nonzero()[0], self.path, self.weights[mask])

    def reweight(self, weights: ArrayLike) -> "View":
        """The same rows with new weights. Rows that are given 0 drop out."""
        new = check_weights(weights, len(self))
        kept = new.nonzero()[0]
        return self._subset(kept, self.path, new.take(kept))

    def select(self, names: Iterable[Name]) -> "View":
        """Make these the features, in this order: any of the columns, extras and formulas."""
        if isinstance(names, str):
            raise ArgumentError(f"select takes a list of names: [{names!r}].")
        schema = evolve(self.schema, features=[self.feature(name) for name in names])
        if len(schema.positions) < len(schema.names):
            raise ArgumentError(f"select names a column twice: {some(schema.names)}.")
        selected = self._alike(evolve(self, schema=schema), "summary", "statistics")
        ours = {name: at for at, name in enumerate(self.schema.continuous)}
        if self._has_order() and ours.keys() >= set(schema.continuous):
            selected.__dict__["order"] = self.order.select([ours[n] for n in schema.continuous])
        return selected

    def as_root(self, target: Target | None = None) -> "View":
        """The same rows at depth 0, optionally under another target."""
        if target is None or target == self.schema.target:
            return self._alike(evolve(self, path=None), "order")
        if not isinstance(target, Majority | Mean):
            raise PartError(f"target must be a Majority or a Mean, or a subclass, not {target!r}.")
        if target.task != self.schema.task:
            raise DataError(f"{target} is for {target.task}, but the task is {self.schema.task}.")
        return self._alike(evolve(self, schema=evolve(self.schema, target=target), path=None))

    def branches(self, predicate: Predicate, count: int) -> Ints:
        """Apply a predicate, and check that each row gets a branch below `count`, or -1."""
        branches = np.asarray(call("predicate", predicate, self))
        if branches.shape == self.rows.shape and branches.dtype.kind in "biu":
            low, high = extremes(branches) if len(branches) else (0, 0)
            if low >= -1 and high < count:
                return branches.astype(np.intp, copy=False)
        raise PartError(
            f"The predicate {part_name(predicate)} must give each of {len(self)} rows a whole "
            f"number from 0 to {count - 1}, or -1 for unknown; it gave {some(branches.flat, 5)}. "
            "One with more than two branches says how many in its attribute `branches`."
        )

    def partition(
        self,
        predicate: Predicate,
        *,
        count: int | None = None,
        shares: Sequence[float] | None = None,
    ) -> tuple["View", ...]:
        """One view for each branch. An unknown row enters them all, with a share of its weight.

        The shares follow the known weight in each branch, unless they are given.

        >>> melons = ft.datasets.watermelon_2a()
        >>> texture = ft.Levels.each("texture", ["clear", "hazy", "blurred"])
        >>> [round(part.weights[part.rows == 7].item() * 15) for part in melons.partition(texture)]
        [7, 5, 3]
        """
        shares = None if shares is None else list(shares)
        count = len(shares) if shares else count or getattr(predicate, "branches", 2)
        branches = self.branches(predicate, count)
        members = _members(branches, count)
        weights = [self.weights.take(kept) for kept in members]
        totals = [float(np.add.reduce(own)) for own in weights]
        depth, children = self.depth + 1, []
        if sum(map(len, members)) == len(branches):
            for branch, kept in enumerate(members):
                step = Step(self.path, predicate, branch, shares or totals, depth)
                children.append(self._subset(kept, step, weights[branch]))
                children[-1].__dict__["weight"] = totals[branch]
            return tuple(children)
        shares = shares or self.schema.target.shares(np.array(totals)).tolist()
        unknown = (branches < 0).nonzero()[0]
        for branch, (own, share) in enumerate(zip(members, shares, strict=True)):
            arriving = unknown[self.weights.take(unknown) * share > 0]
            kept = np.sort(np.concatenate([own, arriving]), kind="stable")
            part = np.where(branches.take(kept) < 0, share, 1.0)
            fractions = part if self.fractions is None else self.fractions.take(kept) * part
            step = Step(self.path, predicate, branch, shares, depth)
            children.append(self._subset(kept, step, self.weights.take(kept) * part, fractions))
        return tuple(children)

    def _subset(
        self, kept: Ints, path: Step | None, weights: Floats, fractions: Floats | None = None
    ) -> "View":
        if fractions is None and self.fractions is not None:
            fractions = self.fractions.take(kept)
        view = View(self.store, self.schema, self.rows.take(kept), weights, fractions, path)
        if order := self.__dict__.get("order"):
            view.__dict__["_source"] = (order, kept)
        return view

    def _has_order(self) -> bool:
        return "order" in self.__dict__ or "_source" in self.__dict__

    def _alike(self, other: "View", *cached: str) -> "View":
        other.__dict__.update({key: self.__dict__[key] for key in cached if key in self.__dict__})
        return other


def _members(branches: Ints, count: int) -> list[Ints]:
    """The rows of each branch."""
    if count <= 8:
        return [(branches == branch).nonzero()[0] for branch in range(count)]
    order = branches.argsort(kind="stable")
    return np.split(order, branches.take(order).searchsorted(np.arange(count)))[1:]


def check_view(name: str, view: object) -> None:
    """Require a view that has rows."""
    if not isinstance(view, View):
        raise PartError(
            f"{name} must be a view, not {type(view).__name__}; "
            "make one with ft.dataset(table, target=...)."
        )
    if not len(view):
        raise DataError(f"{name} has no rows.")
