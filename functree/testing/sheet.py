"""A view as plain lists, so that a law can change its rows or columns and make a view again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

import functree as ft
from functree.core.common import Name
from functree.core.protocols import Target

NUMBER = ft.Feature("number of the row")


@frozen
class Sheet:
    """The cells of each column, with None for unknown; the outcomes, None if there are none; and
    the weights. `events` are for survival, and `target` is None where it is the task's usual one.
    """

    columns: Mapping[ft.Feature, Sequence[Any]]
    y: Sequence[Any]
    weights: Sequence[float]
    classes: Sequence[Any] = ()
    extras: Sequence[Name] = ()
    events: Sequence[int] = ()
    target: Target | None = None

    @classmethod
    def of(cls, view: ft.View) -> "Sheet":
        """Copy a view's rows."""
        extras = [name for name in view.store.columns if name not in view.schema.names]
        columns = {
            view.feature(name): [None if cell != cell else cell for cell in view[name].tolist()]
            for name in [*view.schema.names, *extras]
        }
        task = view.schema.task
        target = view.schema.target
        y = [None] * len(view) if task == "unsupervised" else view.y.tolist()
        events = view.events.astype(int).tolist() if task == "survival" else ()
        own = None if target in (ft.Majority(), ft.Mean(), ft.targets.KaplanMeier()) else target
        return cls(columns, y, view.weights.tolist(), view.schema.classes, extras, events, own)

    def take(self, rows: Iterable[int]) -> "Sheet":
        """These rows, in this order, as often as they are listed."""
        rows = list(rows)
        columns = {feature: [cells[i] for i in rows] for feature, cells in self.columns.items()}
        y = [self.y[i] for i in rows]
        weights = [self.weights[i] for i in rows]
        events = [self.events[i] for i in rows] if self.events else ()
        return evolve(self, columns=columns, y=y, weights=weights, events=events)

    def weighted(self, weights: Iterable[float]) -> "Sheet":
        """The same rows with other weights."""
        return evolve(self, weights=list(weights))

    def with_column(self, feature: ft.Feature, cells: Iterable[Any]) -> "Sheet":
        """Replace a column, or add one at the end."""
        return evolve(self, columns={**self.columns, feature: list(cells)})

    def numbered(self) -> "Sheet":
        """With an extra column by which a row is known, wherever it and its copies are put."""
        sheet = self.with_column(NUMBER, range(len(self.y)))
        return evolve(sheet, extras=[*self.extras, NUMBER.name])

    def with_copies(self, features: Iterable[ft.Feature]) -> "Sheet":
        """Add a copy of each of these columns at the end, with a prime after its name."""
        copies = {evolve(f, name=f"{f.name}'"): self.columns[f] for f in features}
        return evolve(self, columns={**self.columns, **copies})

    def equal_weighings(self) -> list[tuple["Sheet", "Sheet"]]:
        """Pairs that say the same: whole weights and copies, and rows and their two halves."""
        counts = [int(w) if w in (2, 3, 4) else 1 + (i + 1) % 3 for i, w in enumerate(self.weights)]
        copies = self.take(at for at, count in enumerate(counts) for _ in range(count))
        halves = self.weighted(weight / 2 for weight in self.weights)
        return [
            (self.weighted(counts), copies.weighted([1] * sum(counts))),
            (self, halves.take([*range(len(counts))] * 2)),
        ]

    def arguments(self) -> dict[str, Any]:
        """What `ft.dataset` needs. Every kind is declared, so that none is guessed."""
        levels: dict[str, dict[Name, Any]] = {"nominal": {}, "ordinal": {}}
        blank = []
        for feature, cells in self.columns.items():
            if feature.kind != "continuous":
                levels[feature.kind][feature.name] = list(feature.levels)
            elif all(cell is None for cell in cells):
                blank.append(feature.name)
        task = "unsupervised" if self.y[0] is None else "regression"
        arguments = {
            "table": {feature.name: list(cells) for feature, cells in self.columns.items()},
            "target": None if self.y[0] is None else list(self.y),
            "event": list(self.events),
            "weights": None if set(self.weights) == {1} else list(self.weights),
            "classes": list(self.classes),
            "task": None if self.classes or self.events else task,
            "continuous": blank,
            **levels,
            "extras": [feature.name for feature in self.columns if feature.name in self.extras],
        }
        return {name: value for name, value in arguments.items() if value}

    def view(self) -> ft.View:
        """Read the lists into a view."""
        view = ft.dataset(**self.arguments())
        return view if self.target is None else view.as_root(self.target)
