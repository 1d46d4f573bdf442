"""The checker of the losses that boosting minimises."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

import functree as ft
from functree.algorithms.ensembles.losses import Loss, score_shape
from functree.core.errors import PartError
from functree.testing import domains, laws, strategies
from functree.testing.domains import Data
from functree.testing.engine import Examples
from functree.testing.examples import named, title
from functree.testing.sheet import Sheet
from functree.testing.trial import Law, quietly

_SCORES = st.lists(st.sampled_from([0, 1, -1, 0.5, -0.3, 2.7, -4, 9.0]), min_size=1, max_size=7)


def check_loss(
    loss: Loss,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 100,
    seed: int = 0,
) -> None:
    """Check `laws.loss` on a `view` of the task that `loss` declares, and `raw` scores for it.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_loss(ft.ensemble.Logistic(), examples=10)
    >>> class Unhalved(ft.ensemble.Squared):
    ...     def losses(self, raw, view):
    ...         return (raw - view.y) ** 2
    >>> check_loss(Unhalved(), examples=10)
    Traceback (most recent call last):
    AssertionError: The loss Unhalved() breaks the law gradients_are_its_slopes: ...
    """
    __tracebackhide__ = True
    if not isinstance(loss, Loss):
        raise PartError(f"loss must be an instance of ft.ensemble.Loss, not {title(loss)}.")
    if data is None and loss.task == "classification":
        data = strategies.views(task=loss.task, classes=_classes(loss))
    elif data is None and loss.task == "regression" and _refuses_negatives(loss):
        data = strategies.views(task=loss.task).map(_without_signs)

    def with_scores(view: ft.View) -> Examples:
        shape = score_shape(view)
        with suppress(Exception):  # As in boosting, its start says how many scores a row has.
            shape = np.shape(loss.for_data(view).start(view))
        raw = _SCORES.map(partial(np.array, dtype=float))
        return named(view=view, raw=raw.map(lambda each: np.resize(each, (len(view), *shape))))

    cases = domains.views(data, lambda: loss.task).flatmap(with_scores)
    laws.loss.CONTRACT.verify(loss, cases, waive, also, examples, seed)


def _refuses_negatives(loss: Loss) -> bool:
    """Whether it is a loss for counts, which says so of a negative outcome."""
    try:
        with quietly():
            ft.boost(ft.dataset({"a": [1, 2]}, [-1.0, 2.0]), loss=loss, rounds=1, compiled=False)
    except Exception as error:
        return isinstance(error, ft.DataError)
    return False


def _without_signs(view: ft.View) -> ft.View:
    return evolve(Sheet.of(view), y=abs(view.y).tolist()).view()


def _classes(loss: Loss) -> int | None:
    """2 or 3, if it can boost easy rows of only that many classes."""
    working = []
    for count in (2, 3):
        with quietly(), suppress(Exception):
            easy = ft.dataset({"a": range(12)}, np.arange(12) % count)
            ft.boost(easy, loss=loss, rounds=1, compiled=False)
            working.append(count)
    return working[0] if len(working) == 1 else None
