"""Choosing the column by a test, and only then its cut.

A test is any function from a view to a dict that gives each feature a pair `(statistic, p)`. It
leaves out the features that it cannot judge.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from attrs import evolve, field, frozen

from functree.algorithms.ctree.independence import Results, independence
from functree.core.common import TOLERANCE, Name
from functree.core.errors import PartError, a_part, call, number, part_name, some
from functree.core.view import View
from functree.parts.candidates import Candidates, Splitter, propose
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.significance import sidak

# Smaller p-values soon underflow to 0, so below this the statistic ranks them, as in partykit.
_NEGLIGIBLE = 1.5e-154


@frozen
class by_test:
    """Show a splitter only the feature that a test finds most related to the target.

    A test gives a column one chance however many cuts it has, so none is favoured for having many.
    Each of the m p-values is adjusted to 1 - (1 - p)^m. The split keeps the `statistic` and the
    adjusted `p` in its notes.

    - `splitter`: what cuts the chosen feature.
    - `test`: a function from a view to a dict of `(statistic, p)` by feature.
    - `alpha`: an adjusted p-value must be below this. With 1, every feature passes.
    - `tries`: if the best feature has no split, the next gets a turn, up to this many in all.

    >>> rng = np.random.default_rng(0)
    >>> x = rng.random((100, 3))
    >>> data = ft.dataset(x, x[:, 1] > 0.5)
    >>> tree = ft.cart(data, splitter=ft.inference.by_test(ft.binary))
    >>> tree.predicate.feature, tree.notes["p"] < 1e-10
    (1, True)
    """

    splitter: Splitter = field(validator=a_part)
    test: Callable[[View], Results] = field(default=independence(), validator=a_part, kw_only=True)
    alpha: float = field(default=0.05, validator=number(0, 1, above=True), kw_only=True)
    tries: int = field(default=2, validator=number(1, whole=True), kw_only=True)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        results = self.results(view)
        for name in islice(_strongest_first(results), self.tries):
            statistic, p = results[name]
            if p >= self.alpha and self.alpha < 1:
                break
            if found := propose(self.splitter, view.select([name]), criterion):
                earlier = found.notes or [{}] * len(found)
                notes = [{**each, "statistic": statistic, "p": p} for each in earlier]
                return evolve(found, notes=notes)
        return Candidates(view)

    def results(self, view: View) -> Results:
        """The statistic and the adjusted p-value of each feature that the test judges.

        >>> ft.inference.by_test(ft.binary).results(ft.datasets.weather())["outlook"]
        (3.293..., 0.575...)
        """
        found = call("test", self.test, view)
        if not isinstance(found, Mapping) or not found.keys() <= view.schema.positions.keys():
            raise PartError(
                f"The test {part_name(self.test)} must give a dict from the view's features to "
                f"pairs (statistic, p), not {some([found])}."
            )
        pairs = {x: self._checked(x, found[x]) for x in view.schema.names if x in found}
        return {name: (statistic, sidak(p, len(pairs))) for name, (statistic, p) in pairs.items()}

    def _checked(self, name: Name, pair: tuple[float, float]) -> tuple[float, float]:
        try:
            statistic, p = map(float, pair)
        except (TypeError, ValueError):
            statistic = p = math.nan
        if math.isnan(statistic) or not 0 <= p <= 1:
            raise PartError(
                f"The test {part_name(self.test)} must give a statistic and a p-value from 0 to 1, "
                f"but gave {some([pair])} for {name!r}. Leave out a feature that it cannot judge."
            )
        return statistic, p


def _strongest_first(results: Results) -> Iterator[Name]:
    """Rank by rising p, then by falling statistic, and then the last column first."""
    left = dict(results)
    floor = min((p for _, p in left.values()), default=0) + _NEGLIGIBLE
    while left:
        least = min(p for _, p in left.values())
        limit = max(floor, least) * (1 + TOLERANCE)
        tied = {name: statistic for name, (statistic, p) in left.items() if p <= limit}
        most = max(tied.values())
        name = next(x for x in reversed(tied) if math.isclose(tied[x], most, rel_tol=TOLERANCE))
        del left[name]
        yield name
