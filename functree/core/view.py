"""Immutable weighted views: which rows are here, and how much of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike

from functree.core.arrays import check_weights, label_array
from functree.core.common import Array, Bools, Floats, Ints, Name, add_by_bin, lazy, read_only
from functree.core.context import NO_DRAW, Context
from functree.core.errors import ArgumentError, DataError, PartError, call, part_name, some
from functree.core.formulas import Formula
from functree.core.frames import pandas_frame
from functree.core.order import Order, is_small_part
from functree.core.path import Turn
from functree.core.predicate import Predicate, branch_count
from functree.core.protocols import Summary, Target
from functree.core.routing import members, with_unknown_rows
from functree.core.schema import Feature, Schema
from functree.core.store import Store

NO_STATE = read_only(np.empty(0))


@frozen(slots=False, eq=False, repr=False)
class View:
    """Some rows of a table, each with a positive weight. `dataset` makes one.

    A view shares its columns with the view that it came from, so making one is cheap.

    - `rows`: the rows' numbers in the table, in rising order.
    - `weights`: their weights. Weight k is k copies, so a row of weight 0 is in no view.
    - `fractions`: how much of each row has arrived here, or None if all are whole.
    - `path`: the last of the splits that led here, or None at a root.
    - `unlabelled`: the rows that `dataset` left out for having no target.
    - `state`: the numbers that the split above handed down; see `inherit` in `grow`.
    - `context`: what every view made from it inherits, such as the engine of `ft.compiled`.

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
    path: Turn | None = None
    unlabelled: tuple[int, ...] = ()
    state: Floats = field(default=NO_STATE, kw_only=True)
    context: Context = field(default=Context(), kw_only=True)
    # An order that covers these rows, and where in it they are. It only saves time.
    _inherited: tuple[Order, Ints | None] | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        read_only(self.rows)
        read_only(self.weights)
        if self.state is not NO_STATE:
            read_only(self.state)
        if self.fractions is not None:
            read_only(self.fractions)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        features = some(self.schema.names)
        return f"<View of {len(self)} rows, weight {self.weight:g}, {self.schema.task}: {features}>"

    def _repr_html_(self) -> str:
        from functree.tools.show.summaries import view_html

        return view_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        rows = (self.rows, self.weights, self.fractions)
        make = partial(View, state=self.state, context=self.context)
        return make, (self.store, self.schema, *rows, self.path, self.unlabelled)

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

    def to_frame(self) -> Any:
        """A pandas frame of the features, with their kinds, which `dataset` reads back as they are.

        Levels are categoricals, ordered for an ordinal feature. Dates have their zone. The index is
        that of the table, if it had one, and otherwise `rows`.

        >>> data = ft.datasets.weather()
        >>> data.filter(data["humidity"] > 91).to_frame()
          outlook  temperature  humidity  windy
        3   rainy         70.0      96.0  False
        7   sunny         72.0      95.0  False
        """
        features = [self.feature(name) for name in self.schema.names]
        values = [
            self.numbers(each.name) if each.kind == "continuous" else self.codes(each.name)
            for each in features
        ]
        index = self.rows if self.store.index is None else self.store.index[self.rows]
        return pandas_frame(features, values, index)

    @lazy
    def y(self) -> Array:
        """The target: labels as they were given, numbers, times, or `(rows, outputs)`."""
        if self.schema.classes:
            return read_only(label_array(self.schema.classes).take(self.class_codes))
        return self._outcomes()

    @lazy
    def class_codes(self) -> Ints:
        """The position of each row's label in `schema.classes`."""
        if not self.schema.classes:
            raise DataError(f"This needs classes, but the task is {self.schema.task}.")
        return self._outcomes()

    @lazy
    def events(self) -> Bools:
        """For survival: which of the times in `y` are events. The others are censored."""
        if self.store.events is None:
            raise DataError("This needs censored times; pass event= to dataset.")
        return read_only(self.store.events.take(self.rows))

    def _outcomes(self) -> Array:
        if self.store.outcomes is None:
            raise DataError("These rows have no target: they are unsupervised, or being predicted.")
        if len(self.rows) == len(self.store.outcomes):  # Rows rise, so these are all of them.
            return self.store.outcomes.view()
        return read_only(self.store.outcomes.take(self.rows, axis=0))

    @lazy
    def weight(self) -> float:
        """The total weight."""
        return float(np.add.reduce(self.weights))

    @property
    def depth(self) -> int:
        """The number of splits between the root and this view."""
        return self.path.depth if self.path else 0

    def rng(self, seed: int) -> np.random.Generator:
        """A random generator that depends only on the seed, the path here, and a forest's tree."""
        branches = [turn.branch for turn in self.path or ()]
        entropy = seed if self.context.draw is None else [seed, self.context.draw.seed, 1]
        return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=branches))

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
        """Whether no split can help: there is one row or none, or the target says so."""
        return len(self.rows) < 2 or bool(call("target's", self.schema.target.is_pure, self))

    @lazy
    def order(self) -> Order:
        """The continuous features in sorted order, from the parent or the store where possible."""
        names = self.schema.continuous
        matrix = self.store.matrix
        whole, kept = self._inherited or (None, None)
        if whole and (order := whole.select(names)):
            return order if kept is None else order.take(kept)
        slots = self.store.slots_of(names)
        if slots is None or is_small_part(len(self.rows), matrix.values.shape[1]):
            values = np.array([self.numbers(name) for name in names])
            return Order.of(names, values.reshape(len(names), len(self.rows)))
        return Order.of(names, matrix.values, slots, matrix.ranking).take(self.rows)

    # Making other views

    def filter(self, keep: ArrayLike | Predicate) -> View:
        """The rows for which a mask, or a function of the view that gives one, is true."""
        mask = np.asarray(keep(self) if callable(keep) else keep)
        if mask.dtype != bool or mask.shape != self.rows.shape:
            raise ArgumentError(f"filter takes one boolean for each of the {len(self)} rows.")
        self.store.check_order(self.rows, {"the mask": keep})
        return self._subset(mask.nonzero()[0], self.path, self.weights[mask])

    def reweight(self, weights: ArrayLike) -> View:
        """The same rows with new weights. Rows that are given 0 drop out."""
        new = check_weights(weights, len(self))
        kept = (new > 0).nonzero()[0]  # NumPy searches truths far more quickly than numbers.
        self.store.check_order(self.rows, {"weights": weights})
        return self._subset(kept, self.path, new.take(kept))

    def select(self, names: Iterable[Name]) -> View:
        """Make these the features, in this order: any of the columns, extras and formulas."""
        if isinstance(names, str):
            raise ArgumentError(f"select takes a list of names: [{names!r}].")
        schema = evolve(self.schema, features=[self.feature(name) for name in names])
        if len(schema.positions) < len(schema.names):
            raise ArgumentError(f"select names a column twice: {some(schema.names)}.")
        return self._with(schema=schema)

    def offered(self) -> View:
        """The view with only the features that a forest draws here, and `interactions` allows.

        `grow` passes this to its splitter. A learner that has its own recursion should search
        `view.offered()`, and then divide `view`.

        >>> data = ft.datasets.weather()
        >>> data.offered() is data
        True
        """
        draw = self.context.draw or NO_DRAW
        interactions = self.context.interactions
        is_drawn = draw.features_offered() is not None
        if not (is_drawn or interactions):
            return self
        names = self.schema.names
        allowed = interactions.allows(self.path, names) if interactions else [True] * len(names)
        if not is_drawn:
            return with_drawn(self, [at for at in range(len(names)) if allowed[at]])

        def may_split(at: int) -> bool:
            return allowed[at] and _varies(self, names[at])

        return with_drawn(self, draw.choose(node_key(self), len(names), may_split))

    def without(self, other: View) -> View:
        """The rows that are not in another view of the same table, such as a bootstrap sample.

        >>> data = ft.datasets.weather()
        >>> data.without(data.filter(data["humidity"] < 95)).rows
        array([3, 7])
        """
        if not isinstance(other, View) or other.store.matrix is not self.store.matrix:
            raise ArgumentError("without takes a view that came from the same call of dataset.")
        return self.filter(~np.isin(self.rows, other.rows))

    def assign(
        self,
        *,
        target: Any = None,
        task: str | None = None,
        extras: Mapping[Any, Any] | None = None,
        event: Any = None,
    ) -> View:
        """The same rows with a new target or more extra columns: one value for each row here.

        The values are read as `dataset` reads them. Nothing is sorted again.

        >>> data = ft.datasets.weather()
        >>> wetter = data.assign(target=data["humidity"] + 1, extras={"played": data.y})
        >>> wetter.schema.task, wetter.y[:2], wetter["played"][:2]
        ('regression', array([86., 91.]), array(['no', 'no'], dtype=object))
        """
        extras = {} if extras is None else extras
        store, schema = self.store.assign(self, target, task, extras, event)
        self.store.check_order(self.rows, {"target": target, "event": event, **extras})
        view = self._with(store=store, schema=schema)
        return evolve(view, inherited=None) if extras else view  # It may order an old extra.

    def as_root(self, target: Target | None = None) -> View:
        """The same rows at depth 0, optionally under another target."""
        if target is None or target == self.schema.target:
            return self._with(path=None)
        if not isinstance(target, Target):
            raise PartError(
                "target must be a Majority or a Mean, or any other ft.targets.Target, "
                f"not {target!r}."
            )
        if target.task != self.schema.task:
            raise DataError(f"{target} is for {target.task}, but the task is {self.schema.task}.")
        return self._with(schema=evolve(self.schema, target=target), path=None)

    def branches(self, predicate: Predicate, count: int) -> Ints:
        """Apply a predicate, and check that each row gets a branch below `count`, or -1."""
        branches = np.asarray(call("predicate", predicate, self))
        if branches.shape == self.rows.shape and branches.dtype.kind in "biu":
            taken = branches.astype(np.intp, copy=False)
            if not np.count_nonzero((taken < -1) | (taken >= count)):
                return taken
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
    ) -> tuple[View, ...]:
        """One view for each branch. An unknown row enters them all, with a share of its weight.

        The shares follow the known weight in each branch, unless they are given.

        >>> melons = ft.datasets.watermelon_2a()
        >>> texture = ft.Levels.each("texture", ["clear", "hazy", "blurred"])
        >>> [round(part.weights[part.rows == 7].item() * 15) for part in melons.partition(texture)]
        [7, 5, 3]
        """
        shares = None if shares is None else list(shares)
        count = len(shares) if shares else count or branch_count(predicate)
        parts, totals = divide(self, predicate, count, shares)

        def empty(branch: int) -> View:
            turn = Turn(self.path, predicate, branch, totals, self.depth + 1)
            return self._subset(self.rows[:0], turn, self.weights[:0])

        return tuple(parts[branch] if branch in parts else empty(branch) for branch in range(count))

    def _subset(
        self, kept: Ints, path: Turn | None, weights: Floats, fractions: Floats | None = None
    ) -> View:
        if fractions is None and self.fractions is not None:
            fractions = self.fractions.take(kept)
        order = View.order.peek(self)
        fields = (self.store, self.schema, self.rows.take(kept), weights, fractions, path)
        inherited = (order, kept) if order else None
        return View(*fields, state=self.state, context=self.context, inherited=inherited)

    def _with(self, **changes: Any) -> View:
        order = View.order.peek(self)
        kept: dict[str, Any] = {
            "store": self.store,
            "schema": self.schema,
            "rows": self.rows,
            "weights": self.weights,
            "fractions": self.fractions,
            "path": self.path,
            "unlabelled": self.unlabelled,
            "state": self.state,
            "context": self.context,
            "inherited": (order, None) if order else self._inherited,
        }
        return type(self)(**kept | changes)  # `evolve` would show in a small fit.


def node_key(view: View) -> int:
    """A hash of the view's path and, in an ensemble, of its tree."""
    branches = [turn.branch for turn in view.path or ()]
    return (view.context.draw or NO_DRAW).key(reversed(branches))


def with_drawn(view: View, drawn: Sequence[int]) -> View:
    """The view with only the features at these positions, which are in the order of their draw."""
    schema = view.schema
    context = view.context
    if context.draw and context.draw.count:
        precedence = tuple(map(schema.names.__getitem__, drawn))
        context = context.with_precedence(precedence)
    narrower = Schema(
        tuple(map(schema.features.__getitem__, sorted(drawn))),
        schema.classes,
        schema.target,
        outputs=schema.outputs,
    )
    rows = (view.rows, view.weights, view.fractions, view.path, view.unlabelled)
    order = View.order.peek(view)
    inherited = (order, None) if order else view._inherited
    return View(view.store, narrower, *rows, state=view.state, context=context, inherited=inherited)


def _varies(view: View, name: Name) -> bool:
    """Whether a column has two different values. A gap is one, if it may take a branch whole."""
    values = view.numbers(name) if view.feature(name).kind == "continuous" else view.codes(name)
    known = values[~view.unknown(name)]
    if 0 < len(known) < len(values) and not view.context.fractional:
        return True
    return bool((known != known[:1]).any())


def divide(
    view: View, predicate: Predicate, count: int, shares: Sequence[float] | None = None
) -> tuple[dict[int, View], Sequence[float]]:
    """`partition` without its empty views: the others by branch, and each branch's weight."""
    branches = view.branches(predicate, count)
    known = members(branches, count)
    totals = shares or add_by_bin(branches + 1, view.weights, count + 1)[1:].tolist()
    depth = view.depth + 1
    parts = {}
    if sum(map(len, known.values())) == len(branches):
        for branch, kept in known.items():
            turn = Turn(view.path, predicate, branch, totals, depth)
            parts[branch] = view._subset(kept, turn, view.weights.take(kept))
        return parts, totals
    shares = shares or view.schema.target.shares(np.array(totals)).tolist()
    for branch, kept, part in with_unknown_rows(known, branches, view.weights, shares):
        fractions = part if view.fractions is None else view.fractions.take(kept) * part
        turn = Turn(view.path, predicate, branch, shares, depth)
        parts[branch] = view._subset(kept, turn, view.weights.take(kept) * part, fractions)
    return parts, shares


def in_context(view: View, **changes: Any) -> View:
    """The same view with another engine, draw or way of routing."""
    return view._with(context=evolve(view.context, **changes))


def in_state(view: View, state: Floats) -> View:
    """The same view with another state."""
    return view._with(state=state)


def check_view(name: str, view: object) -> None:
    """Require a view that has rows."""
    if not isinstance(view, View):
        raise PartError(
            f"{name} must be a view, not {type(view).__name__}; "
            "make one with ft.dataset(table, target=...)."
        )
    if not len(view):
        raise DataError(f"{name} has no rows.")
