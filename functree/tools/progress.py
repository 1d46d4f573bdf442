"""A progress bar for the growth of one tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from functree.core.common import Bools
from functree.core.errors import optional_import
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule, Stop, any_of


@contextmanager
def progress_bar(stop: Stop | None = None, **options: Any) -> Iterator[Rule]:
    """Wrap a stop rule, or none, so that a tqdm bar counts the splits that it lets through.

    The tree is the same as without it.

    - `stop`: the rule to wrap.
    - `options`: keywords for tqdm. The number of splits is not known in advance, so the bar shows
      a count and a rate unless you pass `total`.

    >>> with ft.progress_bar(ft.stop.max_depth(2), desc="weather") as stop:
    ...     tree = ft.cart(ft.datasets.weather(), stop=stop)
    >>> ft.depth(tree)
    2
    """
    rule = any_of(stop)
    tqdm = optional_import("tqdm.auto", "progress").tqdm
    with tqdm(**({"unit": " splits"} | options)) as bar:
        yield _counted(rule, bar.update)


@frozen
class _counted(Rule):
    rule: Rule
    tick: Callable[[], object]

    def before(self, view: View) -> bool:
        return self.rule.before(view)

    def vetoes(self, table: Table) -> Bools | None:
        return self.rule.vetoes(table)

    def after(self, view: View, candidate: Candidate) -> bool:
        stops = self.rule.after(view, candidate)
        if not stops:
            self.tick()
        return stops
