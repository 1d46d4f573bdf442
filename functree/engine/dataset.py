"""`dataset`, which reads a table and turns the engine on for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from functree.core.common import Name
from functree.core.view import View
from functree.engine.switch import with_default_engine
from functree.reading.training import Declared, read_dataset


def dataset(
    table: Any,
    target: Any = None,
    *,
    weights: Any = None,
    counts: Any = None,
    event: Any = None,
    task: Literal["classification", "regression", "survival", "unsupervised"] | None = None,
    classes: Sequence[Any] | None = None,
    nominal: Declared = (),
    ordinal: Declared = (),
    continuous: Iterable[Name] = (),
    drop: Iterable[Name] = (),
    extras: Iterable[Name] = (),
    max_classes: int | None = None,
    compiled: bool | None = None,
) -> View:
    """Copy a table into a view.

    - `table`: a pandas, polars or pyarrow table, a dict of columns, a list of rows, or an array,
      whose columns are named 0, 1, ...
    - `target`: a column's name, or its values. A list of names, or values of shape `(rows, k)`,
      are several numeric outputs. Rows without a target are left out, with a warning.
    - `weights`: a column's name, or its values. Rows of weight 0 are left out.
    - `counts`: a column's name, or its values: how many times each row occurs. The rows are
      repeated, so that folds and bootstraps can part them, up to 10 million rows and 100 million
      cells.
    - `event`: a column's name, or its values: 1, or 0 where censored. It makes the target a
      survival time.
    - `task`: by default, a float target means regression, and any other classification. Over 15
      different integers may be either, so they need it. For no target at all, pass "unsupervised".
    - `classes`: the classes in order. By default they are in declared order, or else sorted.
    - `nominal`, `ordinal`, `continuous`: the columns of each kind, as a list of names or a mapping
      from names to levels. By default, numbers and dates, also dates as text, are continuous; other
      text, booleans and categoricals are nominal; an ordered categorical is ordinal; and an
      identifier is an extra, with a warning.
    - `drop`: columns to ignore.
    - `extras`: columns to keep for parts to read, but not as features.
    - `max_classes`: the most classes to allow. The default is 1,000, or less for a long table.
    - `compiled`: whether trees are grown from it in machine code. By default they are, where numba
      works and rows times features is at least 2,000. False gives the Python definitions, in
      ensembles too. The trees are the same.

    >>> table = {"size": ["S", "L", "M"], "price": [3.5, None, 9], "sold": [True, False, True]}
    >>> data = ft.dataset(table, target="sold", ordinal={"size": ["S", "M", "L"]})
    >>> data
    <View of 3 rows, weight 3, classification: 'size', 'price'>
    >>> data["price"], data.codes("size")
    (array([3.5, nan, 9. ]), array([0, 2, 1]))
    """
    view = read_dataset(
        table,
        target,
        weights=weights,
        counts=counts,
        event=event,
        task=task,
        classes=classes,
        nominal=nominal,
        ordinal=ordinal,
        continuous=continuous,
        drop=drop,
        extras=extras,
        max_classes=max_classes,
    )
    return with_default_engine(view, compiled)
