"""The checker of the samples that a forest grows its trees on."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from hypothesis import strategies as st

import functree as ft
from functree.algorithms.ensembles.samples import Sample
from functree.core.errors import check_callable
from functree.testing import domains, laws, strategies
from functree.testing.domains import Data
from functree.testing.examples import named
from functree.testing.trial import Law

_FEWEST_ROWS = 4  # Fewer may not be enough to divide, and no forest is grown on them.


def check_sample(
    sample: Sample,
    *,
    data: Data = None,
    waive: Collection[str] = (),
    also: Iterable[Law] = (),
    examples: int = 60,
    seed: int = 0,
) -> None:
    """Check `laws.sample` for a forest's `sample`, on a `view` of four rows or more and a `seed`.

    - `data`: a strategy of views, or a view to resample, if it needs rows of a certain kind.
    - `waive`, `also`: the names of laws to leave out, and laws to add.
    - `examples`, `seed`: how many examples to try, and which.

    >>> check_sample(lambda view, seed: ft.bootstrap(view, seed=seed), examples=10)
    >>> def centred(view, seed):
    ...     return ft.bootstrap(view.assign(target=view.y - view.y.mean()), seed=seed)
    >>> check_sample(centred, examples=10)
    Traceback (most recent call last):
    AssertionError: The sample centred breaks the law no_out_of_bag_row_reaches_its_tree: ...
    """
    __tracebackhide__ = True
    check_callable("sample", sample)
    if data is None:
        task = domains.task_of(lambda view: sample(view, 0))
        data = strategies.views(task=task, min_rows=_FEWEST_ROWS)
    views = domains.views(data).filter(_has_enough_rows)
    cases = named(view=views, seed=st.integers(0, 2**32 - 1))
    laws.sample.CONTRACT.verify(sample, cases, waive, also, examples, seed)


def _has_enough_rows(view: ft.View) -> bool:
    return len(view) >= _FEWEST_ROWS
