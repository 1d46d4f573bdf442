"""A view as plain lists, so that a law can change its rows or columns and make a view again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

import functree as ft
from functree.common import Name


@frozen
class Sheet:
    """The cells of each column, with None for unknown; the target; and the weights."""

    columns: Mapping[ft.Feature, Sequence[Any]]
    y: Sequence[Any]
    weights: Sequence[float]
    classes: Sequence[Any] = ()
    extras: Sequence[Name] = ()

    @classmethod
    def of(cls, view: ft.View) -> "Sheet":
        """Copy a view's rows."""
        extras = [name for name in view.store.columns if name not in view.schema.names]
        columns = {
            view.feature(name): [None if cell != cell else cell for cell in view[name].tolist()]
            for name in [*view.schema.names, *extras]
        }
        return cls(columns, view.y.tolist(), view.weights.tolist(), view.schema.classes, extras)

    def take(self, rows: Iterable[int]) -> "Sheet":
        """These rows, in this order, as often as they are listed."""
        rows = list(rows)
        columns = {feature: [cells[i] for i in rows] for feature, cells in self.columns.items()}
        y, weights = [self.y[i] for i in rows], [self.weights[i] for i in rows]
        return evolve(self, columns=columns, y=y, weights=weights)

    def weighted(self, weights: Iterable[float]) -> "Sheet":
        """The same rows with other weights."""
        return evolve(self, weights=list(weights))

    def with_column(self, feature: ft.Feature, cells: Iterable[Any]) -> "Sheet":
        """Replace a column, or add one at the end."""
        return evolve(self, columns={**self.columns, feature: list(cells)})

    def arguments(self) -> dict[str, Any]:
        """What `ft.dataset` needs. Every kind is declared, so that none is guessed."""
        levels: dict[str, dict[Name, Any]] = {"nominal": {}, "ordinal": {}}
        blank = []
        for feature, cells in self.columns.items():
            if feature.kind != "continuous":
                levels[feature.kind][feature.name] = list(feature.levels)
            elif all(cell is None for cell in cells):
                blank.append(feature.name)
        arguments = {
            "table": {feature.name: list(cells) for feature, cells in self.columns.items()},
            "target": list(self.y),
            "weights": None if set(self.weights) == {1} else list(self.weights),
            "classes": list(self.classes),
            "task": None if self.classes else "regression",
            "continuous": blank,
            **levels,
            "extras": [feature.name for feature in self.columns if feature.name in self.extras],
        }
        return {name: value for name, value in arguments.items() if value}

    def view(self) -> ft.View:
        """Read the lists into a view."""
        return ft.dataset(**self.arguments())
