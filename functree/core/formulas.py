"""Constructed features: functions of columns that stand wherever a column's name can."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from itertools import combinations, permutations
from typing import Any, Protocol

import numpy as np
from attrs import field, frozen

from functree.core.common import Floats, Name, as_tuple
from functree.core.errors import PartError, call, check_choice, part_name

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


class Columns(Protocol):
    """What a formula reads of a view."""

    def numbers(self, name: Name) -> Floats: ...
    def __len__(self) -> int: ...


@frozen(cache_hash=True)
class Formula:
    """A continuous feature computed from columns: `function(*inputs)`.

    `function` is one of "+", "-", "*" and "/", or a function of whole columns. A result of NaN,
    such as 0/0, is unknown. A tree that tests a formula predicts from the original columns.

    >>> data = ft.dataset({"a": [1, 4], "b": [2, 0]}, ["no", "yes"])
    >>> data[ft.Formula("/", ["a", "b"])]
    array([0.5, inf])
    >>> print(ft.Formula(np.hypot, ["a", "b"]))
    hypot(a, b)
    """

    function: str | Callable[..., Any] = field()
    inputs: tuple[Name, ...] = field(converter=as_tuple)

    @function.validator
    def _check(self, _: object, function: object) -> None:
        if not callable(function):
            check_choice("A formula's function, unless it is callable,", function, OPERATORS)
            check_choice(f"The number of inputs of {function!r}", len(self.inputs), [2])

    def __call__(self, view: Columns) -> Floats:
        function = OPERATORS[self.function] if isinstance(self.function, str) else self.function
        with np.errstate(all="ignore"):
            values = call("formula", function, *map(view.numbers, self.inputs))
        if np.shape(values) != (len(view),):
            raise PartError(f"The formula {self} must give one number for each row.")
        return np.array(values, dtype=float)

    def __str__(self) -> str:
        inputs = [f"({n})" if isinstance(n, Formula) else name_text(n) for n in self.inputs]
        if isinstance(self.function, str):
            return f" {self.function} ".join(inputs)
        return f"{part_name(self.function)}({', '.join(inputs)})"


def pairwise(names: Iterable[Name], operators: Iterable[str] = "+-*/") -> tuple[Formula, ...]:
    """The sums, differences, products and ratios of every two columns.

    - `names`: the columns.
    - `operators`: any of "+", "-", "*" and "/".

    >>> [str(formula) for formula in ft.pairwise(["a", "b"], "+/")]
    ['a + b', 'a / b', 'b / a']
    """
    names = tuple(names)
    # b - a allows the same splits as a - b. Where signs vary, b / a and a / b differ.
    return tuple(
        Formula(symbol, pair)
        for symbol in operators
        for pair in (permutations if symbol == "/" else combinations)(names, 2)
    )


def name_text(name: Name) -> str:
    """Show a column's name; a bare number would read as a constant, so 3 is `x[3]`."""
    return f"x[{name}]" if isinstance(name, int) else str(name)


def input_names(names: tuple[Name, ...]) -> tuple[Name, ...]:
    """The columns that these features read, once each, with a formula replaced by its inputs."""
    if not any(isinstance(name, Formula) for name in names):
        return tuple(dict.fromkeys(names))
    inputs = (input_names(n.inputs) if isinstance(n, Formula) else (n,) for n in names)
    return tuple(dict.fromkeys(name for group in inputs for name in group))
